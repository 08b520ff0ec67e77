//! Views that explain a picture.

use proscenium::{
    asset::*,
    command::{DebugView, SceneError, ToneMapping},
    glam::{Quat, Vec2, Vec3},
    render::Culling,
};

use crate::support::*;

fn strongest(rgb: [u8; 3]) -> usize {
    (0..3).max_by_key(|&channel| rgb[channel]).unwrap()
}

#[test]
fn a_surface_shows_its_numbers_as_bytes_whatever_the_light_and_the_curve() {
    let mut rig = Rig::new();
    (rig.view.tone_mapping, rig.view.exposure, rig.view.bloom) = (ToneMapping::Aces, 9.0, 0.5);
    let material = Material::new(color::hex(0x40_80_c0)).with_roughness(0.25).with_metallic(0.75);
    rig.show(&square(8.0), material, at(0.0, 0.0).with_rotation(Quat::from_rotation_y(0.6)));
    for (debug, expected) in [
        (DebugView::BaseColor, [0x40, 0x80, 0xc0]),
        (DebugView::Normals, [199, 128, 233]),
        (DebugView::Roughness, [64; 3]),
        (DebugView::Metalness, [191; 3]),
    ] {
        rig.view.debug = Some(debug);
        assert_near(rig.middle(), expected, 1);
    }
    rig.view.debug = Some(DebugView::Uvs);
    let [u, v, _] = rig.colors([(1.65, 2.0)])[0];
    assert_near([u, v, 0], [191, 64, 0], 4);
}

#[test]
fn a_wireframe_has_the_edges_that_are_in_sight_and_bounds_are_boxes() {
    let mut rig = Rig::new();
    let bright_in_row = |rig: &mut Rig| {
        let picture = rig.picture();
        (0..64).filter(|&x| pixel(&picture, x, 28)[1] > 200).count()
    };
    rig.show(&square(4.1), unlit(RED), at(0.0, 0.0));
    rig.show(&square(2.0), unlit(RED), Transform::from_xyz(0.0, 0.0, -1.0));
    rig.view.debug = Some(DebugView::Wireframe);
    assert_eq!(bright_in_row(&mut rig), 3, "two sides and a diagonal, and nothing of the square behind");
    rig.view.debug = Some(DebugView::Bounds);
    assert_eq!((bright_in_row(&mut rig), rig.middle()), (4, RED));

    let mut weak = Rig::with(|options| options.baseline_device = true);
    weak.view.debug = Some(DebugView::Wireframe);
    weak.frame();
    assert_eq!(weak.renderer.take_errors(), [SceneError::NoWireframe]);
}

#[test]
fn levels_of_detail_and_a_frozen_frustum_show_what_either_culler_chose() {
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = Rig::with(|options| options.culling = culling);
        let mut data = shapes::quad(Vec2::ONE);
        data.append_lod(0.25, &data.clone());
        let primitive = rig.primitive(&Mesh::new(data).unwrap(), unlit(RED));
        rig.add(&primitive, at(-2.0, 0.0).with_scale(Vec3::splat(2.0)));
        rig.add(&primitive, at(2.0, 0.0));
        rig.view.debug = Some(DebugView::Lod);
        let [finest, coarser] = rig.colors([(-2.0, 0.0), (2.0, 0.0)]);
        assert_eq!((finest, strongest(coarser)), (WHITE, 2));
        assert!(coarser[0] < 100);

        (rig.view.debug, rig.view.culled_from) = (None, Some(Transform::from_xyz(5.0, 0.0, 10.0).into()));
        assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0), (1.0, 2.0)]), [BLACK, RED, [255, 210, 40]]);
    }
}

#[test]
fn clusters_are_coloured_by_their_lights_and_cascades_by_their_order() {
    let mut rig = Rig::new();
    let (scene, floor) = (rig.scene, at(0.0, 0.0).with_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)));
    rig.view.size = (256, 256).into();
    let wall = rig.show(&square(8.0), Material::default(), at(0.0, 0.0));
    for x in [-3.0].into_iter().chain([3.0; 64]) {
        rig.writer().add_light(scene, &Light::point(Vec3::ONE, 1.0).with_range(0.3), at(x, 3.0)).unwrap();
    }
    rig.view.debug = Some(DebugView::LightClusters);
    let [one, many, none] = rig.colors([(-3.0, 3.0), (3.0, 3.0), (0.0, -3.0)]);
    assert_eq!((strongest(one), strongest(many), none[0]), (2, 0, none[2]));

    rig.writer().remove(wall).unwrap();
    rig.show(&square(400.0), Material::default(), floor);
    rig.writer().add_light(scene, &Light::directional(Vec3::ONE, 1.0).with_shadow(Shadow::default()), floor).unwrap();
    rig.look_from(Vec3::Y * 1.5, Vec3::NEG_Z * 10.0);
    (rig.view.debug, rig.view.shadows) = (Some(DebugView::ShadowCascades), true);
    let picture = rig.picture();
    let colored = (0..256).rev().map(|y| pixel(&picture, 128, y)).filter(|rgba| rgba[..2] != rgba[1..3]);
    let mut order: Vec<_> =
        colored.map(|[r, g, b, _]| if r.min(g) / 2 > b { 3 } else { strongest([r, g, b]) }).collect();
    order.dedup();
    assert_eq!(order, [0, 1, 2, 3]);
}

#[test]
fn the_program_renders_each_of_them_differently() {
    let folder = tempfile::tempdir().unwrap();
    let mut pictures = Vec::new();
    for view in
        "base-color normals roughness metalness wireframe bounds skeleton lod clusters cascades frustum".split(' ')
    {
        let line = format!("-o out.png --size 96x96 --quality fast --env none --debug {view}");
        let robot = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb");
        succeeded(program(folder.path()).args(["render", robot]).args(line.split(' ')).output().unwrap());
        let picture = read_png(folder.path().join("out.png"));
        assert!(!pictures.contains(&picture), "{view}");
        pictures.push(picture);
    }
    assert!(count_where(&pictures[6], |rgb| rgb == [40, 220, 255]) > 30, "bones");
}
