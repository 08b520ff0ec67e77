//! The workloads of navigation: characters that cross a maze, and characters that press round one.

use std::sync::Arc;

use anyhow::{Result, ensure};
use proscenium::{
    asset::{Material, Transform},
    class::{Classes, SpawnClass},
    engine::Engine,
    gameplay::Controller,
    glam::{UVec2, Vec2Swizzles, Vec3},
    level::{Map, Placement},
    world::{Actor, ThisActor},
};
use serde_json::Value;

use super::{
    games::{add_walker, boot_spectator, check_walking, project, spot, time_characters},
    plan::Plan,
};

/// A cell of the maze is this many metres wide.
const CELL: f32 = 6.0;
/// This share of the walls that a perfect maze would keep is left out, so that not everybody needs the same passage.
const LOOPS: f32 = 0.3;

/// Walks between two points, and counts how that goes.
#[derive(Clone, Default)]
struct Commuter {
    /// It is heading for the first.
    ends: [Vec3; 2],
    radius: f32,
    /// Whether it gives its order anew in each frame, as one does who chases something.
    is_chasing: bool,
    arrivals: usize,
    failures: usize,
}

impl Actor for Commuter {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let (controller, goal, radius) = (this.as_controller(), this.ends[0], this.radius);
        if this.is_chasing || controller.goal(this.world).is_none() {
            controller.move_to(this.world, goal, radius);
        }
    }
}

impl Controller for Commuter {
    fn on_move_completed(this: &mut ThisActor<'_, Self>, has_arrived: bool) {
        this.arrivals += usize::from(has_arrived);
        this.failures += usize::from(!has_arrived);
        this.ends.rotate_left(has_arrived.into());
    }
}

/// A floor, with a start at its edge for the camera to frame.
fn ground(side: f32) -> Map {
    let floor = Placement::block(Vec3::new(side, 1.0, side), Material::new(Vec3::splat(0.4)));
    let start = Placement::of_class("PlayerStart").at(Transform::from_xyz(side / 2.0 - 10.0, 0.0, 0.0));
    Map::default().set("mode", "Field").with(floor.at(Transform::from_xyz(0.0, -0.5, 0.0))).with(start)
}

/// Kruskal's algorithm: walls are taken in random order, and one goes if the cells beside it are not yet joined.
fn maze_map(cells: u32) -> Map {
    let (mut dice, stone) = (fastrand::Rng::with_seed(1), Arc::new(Material::new(Vec3::splat(0.2))));
    let all = (0..cells * cells).map(|index| UVec2::new(index % cells, index / cells));
    let mut walls: Vec<_> = all.flat_map(|cell| [UVec2::X, UVec2::Y].map(|step| [cell, cell + step])).collect();
    walls.retain(|[_, next]| next.max_element() < cells);
    dice.shuffle(&mut walls);
    let mut regions = Vec::from_iter(0..cells * cells);
    walls.retain(|wall| {
        let [kept, joined] = wall.map(|cell| regions[(cell.y * cells + cell.x) as usize]);
        regions.iter_mut().filter(|region| **region == joined).for_each(|region| *region = kept);
        kept == joined && dice.f32() >= LOOPS
    });
    walls.into_iter().fold(ground(cells as f32 * CELL), |map, [cell, next]| {
        let (middle, size) =
            (((cell + next + 1).as_vec2() - cells as f32) * CELL / 2.0, (next - cell).yx().as_vec2() * CELL + 0.5);
        map.with(
            Placement::block(Vec3::new(size.x, 4.0, size.y), stone.clone())
                .at(Transform::from_xyz(middle.x, 0.0, middle.y)),
        )
    })
}

fn boot(plan: &Plan<'_>, map: impl Fn() -> Map + Send + Sync + 'static) -> Result<Engine> {
    let classes = |classes: &mut Classes| _ = classes.controller::<Commuter>("Commuter", "AiController");
    boot_spectator(plan, project(map, true)?.with_module(("Agents", classes)))
}

fn commuter(own: Commuter) -> SpawnClass<'static> {
    SpawnClass::new("Commuter").with(|default: &mut Commuter| *default = own)
}

pub fn maze(plan: &Plan<'_>) -> Result<Value> {
    // As much room for each as in `crowd`.
    let cells = ((plan.n as f32).sqrt() * 4.0 / CELL).round().max(3.0) as u32;
    let (mut engine, count) = (boot(plan, move || maze_map(cells))?, (cells * cells) as usize);
    for index in 0..plan.n {
        let within_cell = spot(index / count, plan.n.div_ceil(count), CELL - 1.5).translation;
        let start = spot(index % count, count, cells as f32 * CELL).translation + within_cell;
        let own = Commuter { ends: [start.with_x(-start.x), start], radius: 1.0, ..Commuter::default() };
        add_walker(engine.world_mut(), commuter(own), Transform::from_translation(start))?;
    }
    // Ten seconds for the mesh to be built, and for all to be on their way.
    let mut report = time_characters(plan, &mut engine, 600)?;
    let world = engine.world();
    check_walking(world, plan.n)?;
    let all = world.actors().filter_map(|actor| world.actor::<Commuter>(actor));
    let (arrivals, failures) = all.fold((0, 0), |sums, one| (sums.0 + one.arrivals, sums.1 + one.failures));
    (report["arrivals"], report["times_stuck"]) = (arrivals.into(), failures.into());
    Ok(report)
}

pub fn siege(plan: &Plan<'_>) -> Result<Value> {
    let side = (plan.n as f32).sqrt() * 2.0;
    let mut engine = boot(plan, move || ground(side + 20.0))?;
    let goal = Vec3::new(0.9, 0.0, 0.9);
    engine.world_mut().spawn_class(SpawnClass::new("Walker").at(Transform::from_translation(goal)))?;
    for index in 0..plan.n {
        // None can come as near as it wants to, so all keep pressing.
        let own = Commuter { ends: [goal; 2], radius: 0.1, is_chasing: true, ..Commuter::default() };
        add_walker(engine.world_mut(), commuter(own), spot(index, plan.n, side))?;
    }
    let report = time_characters(plan, &mut engine, 600)?;
    let world = engine.world();
    let places = world.actors_of_class("Walker").filter_map(|walker| world.position(walker).ok());
    let farthest = places.map(|place| place.distance(goal)).fold(0.0, f32::max);
    ensure!(farthest < 1.5 + 0.3 * side, "one is still {farthest:.1} m away");
    Ok(report)
}
