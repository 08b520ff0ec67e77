//! Robots in a Z-up world, posed from a telemetry thread, with trails. No actors. It writes `robot_fleet.png`.

use std::{f32::consts::TAU, time::Duration};

use proscenium::{
    asset::{Transform, color},
    embed::{self, Orbit, Scene},
    glam::{Quat, Vec2, Vec3},
    import,
    render::Renderer,
};

const ROBOTS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = import::load_gltf_bytes("robot.glb", include_bytes!("../assets/robot.glb"), &Default::default())?.model;
    let mut renderer = Renderer::new(&Default::default())?;
    let mut scene = Scene::new(renderer.writer());
    let floor = scene.add_strokes(embed::grid(1.0, 5), Vec3::splat(0.2), 1.0);
    scene.set_transform(floor, Transform::IDENTITY.with_rotation(Orbit::Z_UP))?;

    let (mut robots, mut trails) = (Vec::new(), Vec::new());
    for number in 0..ROBOTS {
        let (robot, color) = (scene.add_model(&model, Transform::IDENTITY), color::hsl(number as f32 * 72.0, 1.0, 0.5));
        scene.set_tint(robot, color.extend(1.0))?;
        robots.push((robot, scene.joint(robot, "LeftShoulder")?));
        trails.push((scene.add_line(&[], color, 4.0), scene.joint(robot, "Hips")?));
    }

    let feed = scene.feed();
    let report = move |time: f32| {
        for (number, &(robot, shoulder)) in robots.iter().enumerate() {
            let angle = time + number as f32 / ROBOTS as f32 * TAU;
            let place =
                Transform::from_translation((Vec2::from_angle(angle) * (2.0 + number as f32 * 0.5)).extend(0.0));
            feed.set_transform(robot, place.with_rotation(Quat::from_rotation_z(angle + TAU / 2.0) * Orbit::Z_UP));
            feed.pose([(shoulder, shoulder.turned(Quat::from_rotation_z(1.5 + (angle * 4.0).sin())))]);
        }
    };
    report(0.0);
    let telemetry = std::thread::spawn(move || {
        for step in 1..=1000 {
            report(step as f32 / 500.0);
            std::thread::sleep(Duration::from_millis(1));
        }
    });

    // Nothing is drawn meanwhile, as when a window is hidden.
    while !telemetry.is_finished() {
        scene.update(renderer.writer(), 0.0)?;
        for &(trail, hips) in &trails {
            scene.extend_trail(trail, scene.world_from_joint(hips)?.translation.into(), 200)?;
        }
        renderer.end_frame()?;
        std::thread::sleep(Duration::from_millis(16));
    }
    scene.update(renderer.writer(), 0.0)?;
    let mut orbit = Orbit::new(Vec3::ZERO, 0.4, 1.0, 11.0);
    orbit.upright = Orbit::Z_UP;
    Ok(embed::save_png(&renderer.read_pixels(&scene.view((800, 500), &orbit))?, "robot_fleet.png")?)
}
