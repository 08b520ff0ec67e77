//! Lines and points: those of a mesh, and strokes with a width in pixels.

use proscenium::{
    asset::{Mesh, MeshData, Projection, Topology, Transform},
    command::{Background, CommandError, SceneError},
    embed::Orbit,
    glam::{Quat, Vec2, Vec3},
};

use crate::{
    objects::{stage, update},
    support::*,
};

#[test]
fn lines_and_points_keep_their_width_in_pixels_at_any_distance() {
    for culling in CULLINGS {
        let (mut rig, mut scene) = stage(Rig::with(|options| options.culling = culling));
        rig.look_from(Vec3::ZERO, Vec3::NEG_Z);
        let (line, cloud) = (scene.add_line(&[], Vec3::X, 6.0), scene.add_points(&[], Vec3::Y, 10.0));
        for distance in [1.0, 500.0] {
            let place = |x: f32, y: f32| rig.view.unproject(Vec2::new(x, y), distance);
            scene.set_line(line, &[place(-50.0, 10.0), place(30.0, 10.0), place(150.0, 10.0)]).unwrap();
            // The second dot's middle is out of view.
            scene.set_points(cloud, &[place(32.0, 40.0), place(-1.0, 40.0)]).unwrap();
            update(&mut rig, &mut scene, 0.0);
            let picture = rig.picture();
            assert_eq!(count_of(&picture, RED), 6 * 64);
            assert!((104..116).contains(&count_of(&picture, GREEN)), "{}", count_of(&picture, GREEN));
        }
        scene.set_line(line, &[Vec3::new(0.0, -0.2, -5.0), Vec3::new(0.0, -0.2, 5.0)]).unwrap();
        update(&mut rig, &mut scene, 0.0);
        let picture = rig.picture();
        assert_eq!([pixel(&picture, 32, 63)[0], pixel(&picture, 32, 10)[0]], [255, 0], "a line from behind the eye");
    }
}

#[test]
fn a_trail_drops_its_oldest_segment_and_uploads_only_its_newest() {
    let (mut rig, mut scene) = stage(Rig::new());
    let trail = scene.add_line(&[], Vec3::X, 2.0);
    for step in -30..=30 {
        scene.extend_trail(trail, Vec3::X * step as f32 / 10.0, 20).unwrap();
        let stats = update(&mut rig, &mut scene, 0.0);
        assert!(step < 0 || (stats.updated, stats.instance_slots) == (1, 20), "{stats:?}");
    }
    assert_eq!(rig.colors([(0.5, 0.0), (1.5, 0.0), (2.9, 0.0)]), [BLACK, RED, RED]);
}

// EMBED-6
#[test]
fn a_trail_skips_a_point_that_is_not_a_number() {
    let (mut rig, mut scene) = stage(Rig::new());
    let trail = scene.add_line(&[], Vec3::X, 2.0);
    [-3.0, -1.0, f32::NAN, 1.0].into_iter().for_each(|x| scene.extend_trail(trail, Vec3::X * x, 20).unwrap());
    assert_eq!(scene.update(rig.writer(), 0.0), Err(CommandError::BadNumber("transform")));
    scene.extend_trail(trail, Vec3::X * 3.0, 20).unwrap();
    update(&mut rig, &mut scene, 0.0);
    assert_eq!(rig.colors([(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)]), [RED; 3]);
}

// EMBED-7
#[test]
fn a_line_is_hidden_just_behind_a_plate_and_whole_on_a_slope() {
    for projection in [Rig::noop().view.projection, Projection::default()] {
        let (mut rig, mut scene) = stage(Rig::new());
        (rig.view.projection, rig.view.size) = (projection, (400, 400).into());
        Orbit::new(Vec3::ZERO, 0.0, std::f32::consts::FRAC_PI_2, 5.0).aim(&mut rig.view);
        let plate = scene.add_mesh(&square(3.0), unlit(WHITE), Transform::IDENTITY);
        let line = scene.add_line(&[Vec3::new(-1.0, 0.0, -0.09), Vec3::new(1.0, 0.0, -0.09)], Vec3::X, 6.0);
        update(&mut rig, &mut scene, 0.0);
        let request = rig.renderer.writer().pick(&rig.view, (200, 200), true).unwrap();
        let hit = rig.renderer.wait_for(request).unwrap().unwrap();
        assert_eq!((count_of(&rig.picture(), RED), scene.object_of(hit.proxy)), (0, Some(plate)));

        scene.set_line(line, &[Vec3::NEG_X, Vec3::X]).unwrap();
        for degrees in [0.0, 30.0, -55.0f32] {
            let slope = Quat::from_rotation_x(degrees.to_radians());
            scene.set_transform(plate, Transform::IDENTITY.with_rotation(slope)).unwrap();
            update(&mut rig, &mut scene, 0.0);
            let picture = rig.picture();
            assert_eq!((0..400).filter(|&y| pixel(&picture, 200, y)[..3] == RED).count(), 6, "{degrees}");
        }
    }
}

fn dots() -> MeshData {
    let places = (0..25).map(|index| Vec3::new((index % 5) as f32 - 2.03, (index / 5) as f32 - 1.91, 0.0));
    MeshData::new(Topology::Points, places.collect(), (0..25).collect())
}

#[test]
fn a_stroke_width_on_another_mesh_is_an_error_and_the_mesh_is_drawn_without_it() {
    let (mut rig, mut material) = (Rig::new(), unlit(RED));
    material.stroke_width = 5.0;
    rig.show(&Mesh::new(dots()).unwrap(), material, at(0.0, 0.0));
    assert_eq!((count_of(&rig.picture(), RED), rig.renderer.take_errors()), (25, vec![SceneError::NotAStroke]));
}

// FILE-11
#[test]
fn a_meshs_points_and_lines_are_a_pixel_wide_under_supersampling() {
    let line = MeshData::new(Topology::Lines, vec![Vec3::new(-2.0, 0.3, 0.0), Vec3::new(2.0, 0.3, 0.0)], vec![0, 1]);
    for (data, pixels) in [(dots(), 25.0), (line, 32.0)] {
        for (supersampling, culling) in (1..).zip(CULLINGS) {
            let mut rig = Rig::with(|options| options.culling = culling);
            (rig.view.supersampling, rig.view.background) = (supersampling, Background::Transparent);
            rig.show(&Mesh::new(data.clone()).unwrap(), unlit(RED), at(0.0, 0.0));
            let covered: f32 = rig.picture().rgba.chunks(4).map(|pixel| f32::from(pixel[3]) / 255.0).sum();
            assert!((covered / pixels - 1.0).abs() < 0.1, "{covered} at {supersampling}");
        }
    }
}
