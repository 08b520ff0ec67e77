//! The tiles of one size of agent, and the ways from each polygon to the next.

use std::{
    hash::{Hash, Hasher},
    rc::Rc,
};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{
    agent::{CELL_HEIGHT, VoxelSize},
    tile::{self, Beyond, Edge, Polygon, tile_at},
};
use crate::asset::Aabb;

/// A tile that is built anew has another serial, so the ids of its old polygons mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PolygonId {
    serial: u32,
    index: u16,
}

/// A point of the mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub(super) polygon: PolygonId,
    pub point: Vec3,
}

/// How far from a point the mesh is looked for, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    across: f32,
    vertical: f32,
}

impl Reach {
    /// For one who stands on a floor, perhaps close to a wall.
    pub const UNDERFOOT: Self = Self { across: 1.0, vertical: 1.0 };
    /// For a goal, whose height may be a guess.
    pub const GOAL: Self = Self { across: 2.0, vertical: f32::INFINITY };
}

/// A way from one polygon into another: a portal, or a link.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub from: PolygonId,
    /// The polygon, and the point at which a search takes it to be entered.
    pub into: Spot,
    /// The right end and the left. For a link, both are its start.
    pub portal: [Vec3; 2],
    pub is_link: bool,
}

impl PartialEq for Crossing {
    fn eq(&self, other: &Self) -> bool {
        (self.from, self.into.polygon, self.is_link) == (other.from, other.into.polygon, other.is_link)
    }
}

impl Eq for Crossing {}

impl Hash for Crossing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.from, self.into.polygon).hash(state);
    }
}

struct Tile {
    serial: u32,
    place: IVec2,
    polygons: Vec<Polygon>,
}

impl Tile {
    fn polygons(&self) -> impl Iterator<Item = (PolygonId, &Polygon)> {
        (0..)
            .zip(&self.polygons)
            .filter(|(_, polygon)| !polygon.edges.is_empty())
            .map(|(index, polygon)| (PolygonId { serial: self.serial, index }, polygon))
    }
}

pub(super) struct NavMesh {
    pub size: VoxelSize,
    by_place: FxHashMap<IVec2, Rc<Tile>>,
    by_serial: FxHashMap<u32, Rc<Tile>>,
    /// The seconds for which agents have lately been held up in each polygon.
    pub jams: FxHashMap<PolygonId, f32>,
}

impl NavMesh {
    pub fn new(size: VoxelSize) -> Self {
        Self { size, by_place: FxHashMap::default(), by_serial: FxHashMap::default(), jams: FxHashMap::default() }
    }

    pub fn has_tile(&self, place: IVec2) -> bool {
        self.by_place.contains_key(&place)
    }

    pub fn add_tile(&mut self, place: IVec2, polygons: Vec<Polygon>, last_serial: &mut u32) {
        *last_serial += 1;
        let tile = Rc::new(Tile { serial: *last_serial, place, polygons });
        self.by_serial.insert(tile.serial, tile.clone());
        self.by_place.insert(place, tile);
    }

    /// Drops the tiles that scenery in this box can change. Returns whether there were any.
    pub fn invalidate(&mut self, bounds: Aabb) -> bool {
        let border = tile::border(self.size);
        let (min, max, before) = (tile_at(bounds.min - border), tile_at(bounds.max + border), self.by_place.len());
        let covered = (max - min + 1).as_i64vec2().element_product();
        let places: Vec<_> = match covered < before as i64 {
            true => tiles_between(min, max).collect(),
            false => self.by_place.keys().copied().filter(|place| place.clamp(min, max) == *place).collect(),
        };
        for tile in places.iter().filter_map(|place| self.by_place.remove(place)) {
            self.by_serial.remove(&tile.serial);
        }
        self.by_place.len() < before
    }
}

pub(super) fn tiles_between(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> {
    (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
}

/// What one frame, or one blocking call, may still spend.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    pub tiles: usize,
    /// Steps of searches. A search that has begun is finished, so this can be a debt.
    pub steps: isize,
}

/// A mesh, with the means to build the tiles that it lacks.
pub(crate) struct NavMeshView<'a> {
    pub(super) mesh: &'a mut NavMesh,
    pub(super) triangles: &'a dyn Fn(Aabb) -> Vec<[Vec3; 3]>,
    pub(super) is_inside_scenery: &'a dyn Fn(Vec3) -> bool,
    /// The starts and ends of the links, by the tiles near their starts.
    pub(super) links: &'a FxHashMap<IVec2, Vec<[Vec3; 2]>>,
    pub(super) last_serial: &'a mut u32,
    pub(super) failures: &'a mut Vec<String>,
    pub budget: &'a mut Budget,
    /// It counts the changes to the scenery and the links.
    pub version: u32,
    /// Whether a tile was wanted that the budget did not cover.
    pub is_starved: bool,
}

impl NavMeshView<'_> {
    fn tile(&mut self, place: IVec2) -> Option<Rc<Tile>> {
        if let Some(tile) = self.mesh.by_place.get(&place) {
            return Some(tile.clone());
        }
        if self.budget.tiles == 0 {
            self.is_starved = true;
            return None;
        }
        let triangles = (self.triangles)(tile::column_of(place, self.mesh.size));
        self.budget.tiles -= usize::from(!triangles.is_empty());
        let built = tile::build(place, self.mesh.size, &triangles);
        self.adopt(place, built.map_err(|error| error.to_string()));
        self.mesh.by_place.get(&place).cloned()
    }

    /// A tile that could not be built has no floor.
    pub(super) fn adopt(&mut self, place: IVec2, built: Result<Vec<Polygon>, String>) {
        let corner = place.as_vec2() * tile::TILE;
        let polygons = built.inspect_err(|why| self.failures.push(format!("at x {}, z {}: {why}", corner.x, corner.y)));
        let (mut polygons, lift) = (polygons.unwrap_or_default(), f32::from(self.mesh.size.height) * CELL_HEIGHT / 2.0);
        // Only surfaces are voxelised, so a large block has a floor inside.
        polygons
            .iter_mut()
            .filter(|polygon| (self.is_inside_scenery)(polygon.middle() + Vec3::Y * lift))
            .for_each(|polygon| polygon.edges.clear());
        self.mesh.add_tile(place, polygons, self.last_serial);
    }

    /// An agent has been held up here for this many seconds more.
    pub fn note_jam(&mut self, spot: Spot, seconds: f32) {
        *self.mesh.jams.entry(spot.polygon).or_default() += seconds;
    }

    pub(super) fn is_current(&self, polygon: PolygonId) -> bool {
        self.mesh.by_serial.contains_key(&polygon.serial)
    }

    /// The nearest point of the mesh.
    pub fn nearest(&mut self, point: Vec3, reach: Reach) -> Option<Spot> {
        point.is_finite().then_some(())?;
        let (mut best, own) = (None, tile_at(point));
        // A wide agent's mesh keeps farther from the walls.
        let mut across = reach.across + tile::border(self.mesh.size) - tile::border(super::NavAgent::default().into());
        let mut least = f32::INFINITY;
        let others = tiles_between(tile_at(point - across), tile_at(point + across)).filter(|&place| place != own);
        for place in [own].into_iter().chain(others) {
            let corners = [place, place + 1].map(|corner| corner.as_vec2() * tile::TILE);
            let is_near = |[min, max]: [glam::Vec2; 2], across: f32| {
                point.xz().clamp(min, max).distance_squared(point.xz()) <= across * across
            };
            let Some(tile) = is_near(corners, across).then(|| self.tile(place)).flatten() else { continue };
            for (polygon, shape) in tile.polygons() {
                if !is_near([shape.bounds.min.xz(), shape.bounds.max.xz()], across) {
                    continue;
                }
                let on = shape.nearest(point.xz());
                let distance = on.distance(point);
                if distance < least
                    && (on.y - point.y).abs() <= reach.vertical
                    && on.xz().distance(point.xz()) <= across
                {
                    (best, least, across) = (Some(Spot { polygon, point: on }), distance, across.min(distance));
                }
            }
        }
        best
    }

    /// The point of one polygon that is nearest over the ground.
    pub(super) fn nearest_in(&self, polygon: PolygonId, point: Vec3) -> Option<Vec3> {
        Some(self.mesh.by_serial.get(&polygon.serial)?.polygons[usize::from(polygon.index)].nearest(point.xz()))
    }

    /// Visits the ways out of a polygon. Each is entered at the right end of its portal, or at the end of its link.
    pub(super) fn crossings(&mut self, from: PolygonId, takes_links: bool, mut visit: impl FnMut(Crossing)) {
        let Some(tile) = self.mesh.by_serial.get(&from.serial).cloned() else { return };
        let own = &tile.polygons[usize::from(from.index)];
        let through = |polygon, portal: [Vec3; 2]| Crossing {
            from,
            into: Spot { polygon, point: portal[0] },
            portal,
            is_link: false,
        };
        for edge in &own.edges {
            match edge.beyond {
                Beyond::Wall => {}
                Beyond::Polygon(index) => visit(through(PolygonId { index, ..from }, edge.ends)),
                Beyond::Tile(step) => {
                    let (next, climb) = (self.tile(tile.place + step), f32::from(self.mesh.size.climb) * CELL_HEIGHT);
                    for (id, other) in next.iter().flat_map(|next| next.polygons()) {
                        let facing = other.edges.iter().filter(|other| other.beyond == Beyond::Tile(-step));
                        let is_level = |portal: &[Vec3; 2]| {
                            let middle = portal[0].midpoint(portal[1]).xz();
                            (own.height_at(middle) - other.height_at(middle)).abs() <= climb + 0.3
                        };
                        facing
                            .filter_map(|other| overlap(edge, other))
                            .filter(is_level)
                            .for_each(|portal| visit(through(id, portal)));
                    }
                }
            }
        }
        for &[start, end] in self.links.get(&tile.place).filter(|_| takes_links).into_iter().flatten() {
            if let Some(start) = self.nearest(start, Reach::UNDERFOOT).filter(|start| start.polygon == from)
                && let Some(into) = self.nearest(end, Reach::UNDERFOOT)
            {
                visit(Crossing { from, into, portal: [start.point; 2], is_link: true });
            }
        }
    }
}

/// The part of an edge that another runs along, the other way.
fn overlap(edge: &Edge, other: &Edge) -> Option<[Vec3; 2]> {
    let ([from, to], way) = (edge.ends, (edge.ends[1] - edge.ends[0]).xz());
    let [last, first] = other.ends.map(|end| ((end - from).xz().dot(way) / way.length_squared()).clamp(0.0, 1.0));
    ((last - first) * way.length() > 0.01).then(|| [first, last].map(|share| from.lerp(to, share)))
}
