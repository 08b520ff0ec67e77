//! A world's meshes and links, kept in step with its scenery.

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use super::{
    agent::NavAgent,
    mesh::{Budget, NavMesh, NavMeshView, tiles_between},
    tile::tile_at,
};
use crate::{
    asset::Aabb,
    world::{ComponentId, World, WorldWarning},
};

/// What the agents of a world may spend in a frame: some milliseconds on tiles, and about one on searches.
const FRAME_BUDGET: Budget = Budget { tiles: 2, steps: 4000 };
/// A solid that changes twice within this many seconds is in motion, and is left out until it has rested as long.
const REST_SECONDS: f64 = 0.25;
/// Two thirds of a jam are forgotten in this many seconds.
const JAM_SECONDS: f32 = 3.0;

/// A piece of scenery that has lately changed.
struct Unsettled {
    /// The frame and the game time of the last change, and the box then.
    frame: u64,
    time: f64,
    bounds: Aabb,
    is_in_motion: bool,
}

#[derive(Default)]
pub(crate) struct Navigation {
    meshes: Vec<NavMesh>,
    unsettled: FxHashMap<ComponentId, Unsettled>,
    links_by_component: FxHashMap<ComponentId, Vec<[Vec3; 2]>>,
    links_by_tile: FxHashMap<IVec2, Vec<[Vec3; 2]>>,
    last_serial: u32,
    version: u32,
    budget: Budget,
}

impl Navigation {
    /// Takes in the frame's changes to the scenery, and renews the budget. Until a mesh is used, it does nothing.
    pub fn begin_frame(world: &mut World, seconds: f32) {
        let own = world.resource_mut::<Self>();
        let kept = (-seconds / JAM_SECONDS).exp();
        own.meshes.iter_mut().for_each(|mesh| {
            mesh.jams.retain(|_, held| {
                *held *= kept;
                *held > 0.05
            })
        });
        own.budget = Budget { steps: FRAME_BUDGET.steps + own.budget.steps.min(0), ..FRAME_BUDGET };
        if !own.meshes.is_empty() {
            Self::take_changes(world);
        }
    }

    /// The next map has other scenery.
    pub fn leave_map(world: &mut World) {
        let own = world.resource_mut::<Self>();
        (own.meshes, own.unsettled, own.version) = (Vec::new(), FxHashMap::default(), own.version + 1);
        world.forget_scenery_changes();
    }

    pub fn can_search(world: &World) -> bool {
        world.resource::<Self>().is_some_and(|own| own.budget.steps > 0)
    }

    fn take_changes(world: &mut World) {
        let (changes, frame, time) = (world.take_scenery_changes(), world.frame(), world.time());
        let own = world.resource_mut::<Self>();
        let mut boxes = Vec::new();
        for change in changes {
            let new = Unsettled { frame, time, bounds: change.bounds, is_in_motion: false };
            let old = own.unsettled.get(&change.component);
            let is_in_motion = old.is_some_and(|old| old.is_in_motion || old.frame != frame);
            boxes.extend(old.is_none_or(|old| !old.is_in_motion).then_some(change.bounds));
            own.unsettled.insert(change.component, Unsettled { is_in_motion, ..new });
        }
        let rested = own.unsettled.extract_if(|_, one| time - one.time > REST_SECONDS);
        boxes.extend(rested.filter(|(_, one)| one.is_in_motion).map(|(_, one)| one.bounds));
        boxes.into_iter().for_each(|bounds| own.invalidate(bounds));
    }

    fn invalidate(&mut self, bounds: Aabb) {
        for mesh in &mut self.meshes {
            self.version += u32::from(mesh.invalidate(bounds));
        }
    }

    /// Replaces the starts and ends that a component gives.
    pub(super) fn set_link(&mut self, component: ComponentId, mut ways: Vec<[Vec3; 2]>) {
        // A start may be a little off the mesh, and nearest to that of the next tile.
        let tiles_of = |start: Vec3| tiles_between(tile_at(start - 1.0), tile_at(start + 1.0));
        ways.retain(|way| way.iter().all(|end| end.is_finite()));
        let old = self.links_by_component.remove(&component).unwrap_or_default();
        for (way, tile) in old.iter().flat_map(|way| tiles_of(way[0]).map(move |tile| (way, tile))) {
            let listed = self.links_by_tile.entry(tile).or_default();
            listed.iter().position(|other| other == way).map(|index| listed.remove(index));
        }
        for &way in &ways {
            tiles_of(way[0]).for_each(|tile| self.links_by_tile.entry(tile).or_default().push(way));
        }
        // So that the paths through there are searched again.
        old.iter().chain(&ways).for_each(|way| self.invalidate(Aabb::around([way[0]])));
        self.links_by_component.extend((!ways.is_empty()).then_some((component, ways)));
    }

    /// Works on an agent's mesh, within the frame's budget. With `tiles`, it is a call that waits for up to as many.
    pub fn with_mesh<T>(
        world: &mut World,
        agent: NavAgent,
        tiles: Option<usize>,
        work: impl FnOnce(&mut NavMeshView<'_>) -> T,
    ) -> T {
        if tiles.is_some() || world.resource_mut::<Self>().meshes.is_empty() {
            Self::take_changes(world);
        }
        let (mut own, size, mut failures) = (std::mem::take(world.resource_mut::<Self>()), agent.into(), Vec::new());
        let mesh = match own.meshes.iter().position(|mesh| mesh.size == size) {
            Some(index) => &mut own.meshes[index],
            None => own.meshes.push_mut(NavMesh::new(size)),
        };
        let is_in_motion = |component| own.unsettled.get(&component).is_some_and(|one| one.is_in_motion);
        let mut of_call = tiles.map(|tiles| Budget { tiles, steps: 0 });
        let result = work(&mut NavMeshView {
            mesh,
            triangles: &|column| world.scenery_triangles(column, is_in_motion),
            is_inside_scenery: &|point| world.is_inside_scenery(point, is_in_motion),
            links: &own.links_by_tile,
            last_serial: &mut own.last_serial,
            failures: &mut failures,
            budget: of_call.as_mut().unwrap_or(&mut own.budget),
            version: own.version,
            is_starved: false,
        });
        *world.resource_mut() = own;
        failures.into_iter().for_each(|why| world.warn(WorldWarning::NoNavigation { why }));
        result
    }
}
