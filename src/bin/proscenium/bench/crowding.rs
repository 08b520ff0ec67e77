//! Many things on one actor, trigger or chain. Each must cost the same, however many the others are.

use std::sync::Arc;

use anyhow::{Result, ensure};
use proscenium::{
    asset::{Influences, Mesh, Transform, shapes},
    command::{Pose, Primitive, Writer},
    glam::{Affine3, Vec3},
    world::{Actor, ActorId, Channels, Collider, SceneComponent, Shape, Spawn, ThisActor, World},
};

use super::{
    api::{Api, Step},
    scenes::{self, Grid, cube_at},
};

fn in_world<A: Api>(mut step: impl FnMut(&mut World, u32) -> Result<()> + 'static) -> Step<A> {
    Box::new(move |api, _, _, frame| step(api.world()?, frame))
}

/// They are added, and then destroyed from the last to the first.
pub fn components<A: Api>(n: usize, world: &mut World) -> Result<Step<A>> {
    let actor = world.spawn(Spawn::actor(()))?;
    Ok(in_world(move |world, _| {
        let added = (0..n).map(|_| world.add_component(actor, SceneComponent, Transform::IDENTITY));
        let added = added.collect::<Result<Vec<_>, _>>()?;
        Ok(added.into_iter().rev().try_for_each(|component| world.destroy_component(component))?)
    }))
}

/// The trigger is moved over all the solids in one frame, and away in the next.
pub fn trigger<A: Api>(n: usize, world: &mut World) -> Result<Step<A>> {
    let (grid, ball) = (Grid::holding(n, 3), Shape::sphere(0.25));
    world.spawn_batch((0..n).map(|i| Spawn::component(Collider::solid(ball.clone())).at(grid.cube(i).1)))?;
    let away = Vec3::X * 3.0 * grid.width();
    let trigger =
        Spawn::component(Collider::trigger(Shape::cuboid(Vec3::splat(grid.width()))).with_channels(Channels::WORLD));
    let trigger = world.spawn(trigger.at(Transform::from_translation(away)))?;
    Ok(in_world(move |world, frame| {
        let was_over = frame % 2 == 0;
        ensure!(world.overlapping(trigger).count() == n * usize::from(was_over), "the trigger has missed solids");
        Ok(world.set_translation(trigger, if was_over { away } else { Vec3::ZERO })?)
    }))
}

/// All are set in each frame, and fire in it.
pub fn timers<A: Api>(n: usize, world: &mut World) -> Result<Step<A>> {
    let actor = world.spawn(Spawn::actor(()))?;
    Ok(in_world(move |world, _| Ok((0..n).try_for_each(|_| world.set_timer(actor, 0.0, |_| {}).map(drop))?)))
}

struct Ticker;

impl Actor for Ticker {
    fn tick(_: &mut ThisActor<'_, Self>, _: f32) {}
}

/// All are removed and added again in each frame.
pub fn prerequisites<A: Api>(n: usize, world: &mut World) -> Result<Step<A>> {
    let (last, others) = (world.spawn(Spawn::actor(Ticker))?, world.spawn_batch((0..n).map(|_| Spawn::actor(Ticker)))?);
    Ok(in_world(move |world, _| {
        others.iter().try_for_each(|&other| world.remove_tick_prerequisite(last, other))?;
        Ok(others.iter().try_for_each(|&other| world.add_tick_prerequisite(last, other))?)
    }))
}

/// In each frame the root moves, each link is asked where it is, and each is detached and attached again.
pub fn chain<A: Api>(n: usize, world: &mut World) -> Result<Step<A>> {
    let link = Transform::from_xyz(0.0, 0.0, 1.0);
    let links: Vec<ActorId> = world.spawn_batch((0..n).map(|_| Spawn::actor(()).at(link)))?;
    links.windows(2).try_for_each(|pair| world.attach(pair[1], pair[0]))?;
    Ok(in_world(move |world, frame| {
        world.set_translation(links[0], Vec3::X * frame as f32)?;
        for &link in &links {
            ensure!(world.position(link)?.x == frame as f32, "a link has been left behind");
        }
        for pair in links.windows(2) {
            world.detach(pair[1])?;
            world.attach(pair[1], pair[0])?;
            world.set_transform(pair[1], link)?;
        }
        Ok(())
    }))
}

fn skinned_cube() -> Result<Arc<Mesh>> {
    let mut data = shapes::cuboid(Vec3::ONE);
    data.influences = vec![vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; data.positions.len()]];
    Ok(Mesh::new(data)?)
}

/// Each skinned cube gets another material and a pose in each frame, straight through the writer.
pub fn restyle<A: Api>(n: usize, api: &mut A, writer: &mut Writer) -> Result<Step<A>> {
    let (grid, scene, mesh) = (Grid::holding(n, 3), api.scene()?, skinned_cube()?);
    let looks =
        [0, 1].map(|index| Primitive::new(writer.add_mesh(&mesh), &[writer.add_material(scenes::material(index, 2))]));
    let proxies = (0..n).map(|i| writer.add_skeletal(scene, &looks[0], cube_at(grid.cell(i)), Pose::default()));
    let proxies = proxies.collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move |_, writer, _, frame| {
        let joints = [Affine3::from_translation(scenes::lift(frame))];
        for &proxy in &proxies {
            writer.set_primitive(proxy, &looks[frame as usize % 2])?;
            writer.set_pose(proxy, Pose::new(&joints, &[]))?;
        }
        Ok(())
    }))
}

/// Every other skinned cube is replaced in each frame, which leaves as many gaps among the poses as there can be.
pub fn gaps<A: Api>(n: usize, api: &mut A, writer: &mut Writer) -> Result<Step<A>> {
    let (grid, scene) = (Grid::holding(n, 3), api.scene()?);
    let look = Primitive::new(writer.add_mesh(&skinned_cube()?), &[writer.add_material(scenes::material(0, 1))]);
    let add = move |writer: &mut Writer, i| writer.add_skeletal(scene, &look, cube_at(grid.cell(i)), Pose::default());
    let mut proxies = (0..n).map(|i| add(writer, i)).collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move |_, writer, _, _| {
        for (i, proxy) in proxies.iter_mut().enumerate().step_by(2) {
            writer.remove(*proxy)?;
            *proxy = add(writer, i)?;
        }
        Ok(())
    }))
}
