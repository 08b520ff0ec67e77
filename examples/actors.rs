//! A game thread with an actor type of its own, in a window.

use std::error::Error;

use proscenium::{
    app::{self, Stage, WindowOptions},
    asset::{Light, Material, Mesh, Shadow, Transform, shapes},
    glam::{Quat, Vec2, Vec3},
    world::{Actor, Camera, Spawn, StaticMesh, ThisActor, World},
};

struct Spinner {
    radians_a_second: f32,
}

impl Actor for Spinner {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        let (place, turn) = (this.transform(), Quat::from_rotation_y(this.radians_a_second * seconds));
        this.set_transform(place.with_rotation((turn * place.rotation).normalize()));
    }
}

fn game(mut stage: Stage) -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut world = World::new(stage.renderer.writer());
    let (cube, floor) = (Mesh::new(shapes::cuboid(Vec3::ONE))?, Mesh::new(shapes::plane(Vec2::splat(20.0)))?);
    world.spawn(Spawn::component(StaticMesh::new(&floor, Material::new(Vec3::splat(0.4)))))?;
    for (x, color) in [(-2.0, Vec3::X), (0.0, Vec3::Y), (2.0, Vec3::Z)] {
        let spinner = Spawn::actor(Spinner { radians_a_second: x + 1.0 });
        world.spawn(
            spinner.with_root(StaticMesh::new(&cube, Material::new(color))).at(Transform::from_xyz(x, 0.5, 0.0)),
        )?;
    }
    let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Shadow::default());
    world.spawn(Spawn::component(sun).at(Transform::from_xyz(1.0, 2.0, 1.5).looking_at(Vec3::ZERO)))?;
    let camera = world
        .spawn(Spawn::component(Camera::default()).at(Transform::from_xyz(0.0, 3.0, 6.0).looking_at(Vec3::ZERO)))?;

    while let Some(seconds) = stage.next_frame() {
        world.tick(seconds);
        world.send_render_updates(stage.renderer.writer());
        let mut view = world.view(camera, stage.size())?;
        view.ambient = Vec3::splat(0.1);
        stage.renderer.writer().draw(&view)?;
        stage.renderer.end_frame()?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut options = WindowOptions::new("Actors");
    (options.size, options.is_size_scaled) = ((640, 480).into(), true);
    app::run(&options, game)?
}
