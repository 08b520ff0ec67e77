//! Cameras and lidars that are read many at a time. `python/tests` checks their geometry against a ray caster.

use std::io::Cursor;

use proscenium::{
    asset::*,
    capture::Replay,
    command::*,
    glam::{DVec3, Quat, UVec2, Vec2, Vec3},
    render::{Backend, Culling},
};

use crate::{
    captures::{Disk, damage_commands, play, unpack},
    support::*,
};

fn all_outputs() -> Outputs {
    let mut all = Outputs::default();
    (all.color, all.depth, all.id, all.class_id, all.normal, all.flow, all.boxes) =
        (true, true, true, true, true, true, true);
    all
}

fn color_and_depth() -> Outputs {
    let mut outputs = Outputs::default();
    (outputs.color, outputs.depth) = (true, true);
    outputs
}

/// The rig's own flat camera.
fn flat(rig: &Rig, partition: u32) -> Sensor {
    let mut sensor = Sensor::new(DVec3::Z * 10.0, Quat::IDENTITY);
    (sensor.projection, sensor.partition) = (rig.view.projection, partition);
    sensor
}

fn pinhole(step: usize) -> Sensor {
    let turn = Quat::from_rotation_y(step as f32 * 0.05);
    let mut sensor = Sensor::new((turn * Vec3::Z * 7.0).into(), turn);
    let (focal_length, principal_point) = (Vec2::new(60.0, 55.0), Vec2::new(29.3, 34.1));
    sensor.projection = Projection::Pinhole { focal_length, principal_point, near: 0.1, far: 50.0 };
    sensor.partition = step as u32 % 3;
    sensor
}

#[track_caller]
fn read(rig: &mut Rig, sensors: &[Sensor], outputs: Outputs) -> SensorImages {
    let request = rig.renderer.writer().read_cameras(&rig.view, sensors, outputs).unwrap();
    rig.renderer.wait_for(request).unwrap()
}

/// The index of a point of the flat view, in one of its pictures.
fn sample(picture: usize, x: f32, y: f32) -> usize {
    (picture * 64 + (32.0 - y * 8.0) as usize) * 64 + (32.0 + x * 8.0) as usize
}

fn with_id(rig: &mut Rig, mesh: &std::sync::Arc<Mesh>, material: Material, place: Transform, id: u32) -> ProxyId {
    let proxy = rig.show(mesh, material, place);
    rig.writer().set_segmentation(proxy, Segmentation { id, class_id: id + 100 }).unwrap();
    proxy
}

/// Lit balls of many small triangles, in three partitions, before a wall. Returns one of them.
fn furnish(rig: &mut Rig) -> ProxyId {
    let (ball, sun) = (Mesh::new(shapes::sphere(0.5, 48)).unwrap(), Light::directional(Vec3::ONE, 2.0));
    rig.renderer.writer().add_light(rig.scene, &sun, Transform::IDENTITY.looking_along(-Vec3::ONE)).unwrap();
    with_id(rig, &square(5.0), Material::new(Vec3::splat(0.5)), Transform::from_xyz(0.0, 0.0, -1.0), 50);
    let balls = (0..9).map(|index| {
        let (column, row) = ((index % 3) as f32, (index / 3) as f32);
        let material = Material::new(Vec3::new(column, row, 1.0) / 2.0);
        let proxy = with_id(rig, &ball, material, at(column * 1.5 - 1.5, row * 1.5 - 1.5), index + 1);
        rig.writer().set_partition(proxy, index % 3).unwrap();
        proxy
    });
    balls.collect::<Vec<_>>()[0]
}

#[test]
fn a_camera_gives_the_views_picture_with_its_geometry_and_motion() {
    let mut rig = Rig::new();
    let plate = with_id(&mut rig, &square(2.0), unlit(RED), at(-1.0, 0.0), 7);
    with_id(&mut rig, &square(2.0), unlit(GREEN), Transform::from_xyz(1.0, 0.0, 3.0), 8);
    let camera = [flat(&rig, 0)];
    read(&mut rig, &camera, all_outputs());
    rig.writer().set_transform(plate, at(0.0, 1.0)).unwrap();
    let images = read(&mut rig, &camera, all_outputs());
    assert_eq!(images.color.as_flattened(), rig.picture().rgba);

    let found = |index: usize| (images.depth[index].round(), images.id[index], images.class_id[index]);
    let [red, green, nothing] = [sample(0, -0.5, 1.5), sample(0, 1.0, 0.0), sample(0, 3.0, 3.0)];
    assert_eq!([red, green, nothing].map(found), [(10.0, 7, 107), (7.0, 8, 108), (0.0, 0, 0)]);
    assert!(images.normal[red].abs_diff_eq(Vec3::Z, 1e-3) && images.normal[nothing] == Vec3::ZERO);
    assert!(images.flow[red].abs_diff_eq(Vec2::new(8.0, -8.0), 1e-2) && images.flow[green].length() < 1e-2);
    let boxes = images.boxes.iter().map(|own| (own.id, own.corner, own.size, own.area, own.visible_fraction));
    let side = UVec2::splat(16);
    assert_eq!(
        Vec::from_iter(boxes),
        [(7, UVec2::new(24, 16), side, 192, 0.75), (8, UVec2::new(32, 24), side, 256, 1.0)]
    );
}

#[test]
fn a_view_shows_its_own_partition_and_the_shared_one() {
    let mut rig = Rig::new();
    let proxies =
        [(RED, -2.0), (GREEN, 0.0), (BLUE, 2.0)].map(|(rgb, x)| rig.show(&square(1.0), unlit(rgb), at(x, 0.0)));
    (1..3).for_each(|index| rig.writer().set_partition(proxies[index], index as u32 * 1000).unwrap());
    for (partition, expected) in [(0, [RED, BLACK, BLACK]), (1000, [RED, GREEN, BLACK]), (2000, [RED, BLACK, BLUE])] {
        rig.view.partition = partition;
        assert_eq!(rig.colors([(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)]), expected);
    }
    rig.writer().remove(proxies[2]).unwrap();
    rig.show(&square(1.0), unlit(WHITE), at(2.0, 0.0));
    rig.view.partition = 1000;
    assert_eq!(rig.colors([(2.0, 0.0)]), [WHITE], "a slot that is used again is in no partition");
}

#[test]
fn many_cameras_see_what_each_would_alone_with_any_culling_backend_and_outputs() {
    let cameras: Vec<_> = (0..12).map(pinhole).collect();
    let mut reference = Rig::with(|options| options.culling = Culling::Off);
    furnish(&mut reference);
    let alone: Vec<_> = cameras.iter().map(|&camera| read(&mut reference, &[camera], all_outputs())).collect();
    assert!(alone[0].boxes.len() == 4 && alone[1].boxes.len() == 7);

    for (backend, culling) in
        [(Backend::Auto, Culling::Cpu), (Backend::Auto, Culling::Gpu), (Backend::Gl, Culling::Cpu)]
    {
        let mut rig = Rig::with(|options| (options.backend, options.culling) = (backend, culling));
        furnish(&mut rig);
        for outputs in [color_and_depth(), all_outputs()] {
            let together = read(&mut rig, &cameras, outputs);
            for (index, one) in alone.iter().enumerate() {
                let (own, case) = (index * 4096..(index + 1) * 4096, format!("{backend:?}, {culling:?}, {index}"));
                let colors = together.color[own.clone()].as_flattened();
                assert!(share_differing(colors, one.color.as_flattened(), 3) < 0.003, "{case}");
                let depths = together.depth[own.clone()].iter().zip(&one.depth);
                assert!(depths.filter(|(a, b)| (*a - *b).abs() > 5e-3).count() < 12, "{case}");
                if outputs.id {
                    assert!(together.id[own].iter().zip(&one.id).filter(|(a, b)| a != b).count() < 12, "{case}");
                    assert_eq!(together.boxes.iter().filter(|own| own.camera == index as u32).count(), one.boxes.len());
                }
            }
        }
        assert_eq!(rig.renderer.take_errors(), []);
    }
}

#[test]
fn glass_is_measured_and_cut_outs_and_glows_are_not() {
    let mut rig = Rig::new();
    with_id(&mut rig, &square(8.0), unlit(WHITE), at(0.0, 0.0), 1);
    let mut materials = [unlit(RED).blended(0.3), unlit(RED), unlit(RED), unlit(RED)];
    materials[1].transmission.strength = 1.0;
    (materials[2].alpha_mode, materials[2].base_color.w) = (AlphaMode::Mask(0.5), 0.2);
    materials[3].alpha_mode = AlphaMode::Add;
    for (index, material) in materials.into_iter().enumerate() {
        with_id(&mut rig, &square(1.0), material, Transform::from_xyz(index as f32 * 2.0 - 3.0, 0.0, 1.0), 2);
    }
    for count in [1, 10] {
        let cameras = vec![flat(&rig, 0); count];
        let images = read(&mut rig, &cameras, all_outputs());
        assert_eq!([-3.0, -1.0, 1.0, 3.0].map(|x| images.id[sample(count - 1, x, 0.0)]), [2, 2, 1, 1]);
    }
}

#[test]
fn ids_and_partitions_survive_a_lost_device() {
    let (mut rig, cameras) = (Rig::new(), [0, 1, 2].map(pinhole));
    furnish(&mut rig);
    let before = read(&mut rig, &cameras, all_outputs());
    rig.renderer.device().destroy();
    let after = read(&mut rig, &cameras, all_outputs());
    assert!(after.color == before.color && after.id == before.id && after.boxes == before.boxes);
    assert!(matches!(rig.renderer.take_errors()[..], [SceneError::DeviceLost(_)]));
}

#[test]
fn a_capture_keeps_partitions_and_sensors() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    let ball = furnish(&mut rig);
    rig.renderer.record(disk.clone()).unwrap();
    let (lidar, mut ranges) = (Lidar::new(vec![Vec3::NEG_Z, Vec3::X], 0.1..20.0, 0.01).unwrap(), Outputs::default());
    (ranges.depth, rig.view.projection) = (true, pinhole(0).projection);
    let mut bent = pinhole(1);
    bent.distortion = Distortion::from_opencv(&[-0.1, 0.0, 0.0, 0.0]);
    let mut draws = 0;
    let pictures = [1, 2].map(|partition| {
        rig.writer().set_partition(ball, partition).unwrap();
        rig.view.partition = partition;
        let cameras = rig.renderer.writer().read_cameras(&rig.view, &[pinhole(0), bent], all_outputs()).unwrap();
        let scan = rig.renderer.writer().scan(&rig.view, &lidar, &[pinhole(0)], ranges).unwrap();
        let picture = rig.picture();
        draws = rig.renderer.stats().draws;
        assert_eq!(rig.renderer.wait_for(cameras).unwrap().depth.len(), 2 * 4096);
        assert_eq!(rig.renderer.wait_for(scan).unwrap().depth.iter().map(|range| range.round()).sum::<f32>(), 8.0);
        picture
    });
    rig.renderer.stop_recording().unwrap();

    let (bytes, mut player) = (disk.bytes(), Rig::new().renderer);
    assert!(pictures[0] != pictures[1]);
    assert_eq!(play(&mut player, &mut Replay::new(Cursor::new(&bytes[..])).unwrap()), pictures);
    assert_eq!((player.take_errors(), player.stats().draws), (vec![], draws));

    let (mut small, disk) = (Rig::noop(), Disk::new());
    small.renderer.record(disk.clone()).unwrap();
    drop(small.renderer.writer().scan(&small.view, &lidar, &[pinhole(0)], ranges).unwrap());
    drop(small.renderer.writer().read_cameras(&small.view, &[bent], ranges).unwrap());
    small.frame();
    small.renderer.stop_recording().unwrap();
    damage_commands(2, &unpack(&disk.bytes()), 300);
}

#[test]
fn a_bad_sensor_is_refused_by_the_writer() {
    let mut rig = Rig::noop();
    let (mut lost, mut bent) = (flat(&rig, 0), flat(&rig, 0));
    (lost.position.x, bent.distortion) = (f64::NAN, Some(Distortion::default()));
    let cases = [(vec![lost], "pose"), (vec![bent], "orthographic"), (vec![flat(&rig, 0); 70_000], "at most")];
    for (sensors, cause) in cases {
        let refusal = rig.renderer.writer().read_cameras(&rig.view, &sensors, all_outputs()).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
    let lidar = Lidar::new(vec![Vec3::X], 0.1..9.0, 0.01).unwrap();
    assert!(rig.renderer.writer().scan(&rig.view, &lidar, &[], all_outputs()).is_err());
    assert!(
        Lidar::new(vec![Vec3::ZERO], 0.1..9.0, 0.01).is_err() && Lidar::new(vec![Vec3::X], 0.0..9.0, 0.01).is_err()
    );
    assert!(read(&mut rig, &[], all_outputs()).depth.is_empty());
}
