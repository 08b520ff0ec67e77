//! Temporal antialiasing. Each picture that is read is one frame.

use proscenium::{
    asset::{ColorSpace, Filter, Material, Texture, TextureSlot, Transform},
    command::{Image, Instance, Pose},
    glam::{Affine3, Quat, Vec3},
};

use crate::{
    animation::two_joint_strip,
    layers::with,
    looks::{shader, vertex},
    support::*,
};

fn temporal(mut rig: Rig) -> Rig {
    rig.view.temporal_antialiasing = true;
    rig
}

fn settled(rig: &mut Rig) -> Image {
    (0..18).map(|_| rig.picture()).last().unwrap()
}

/// The mean difference in linear light.
fn error(a: &Image, b: &Image) -> f32 {
    let linear = |byte: u8| proscenium::asset::color::linear_from_srgb(f32::from(byte) / 255.0);
    a.rgba.iter().zip(&b.rgba).map(|(&a, &b)| (linear(a) - linear(b)).abs()).sum::<f32>() / a.rgba.len() as f32
}

/// The errors of a picture, and of one with no antialiasing, against a supersampled one.
fn errors(rig: &mut Rig, picture: &Image) -> [f32; 2] {
    rig.view.temporal_antialiasing = false;
    let aliased = rig.picture();
    (rig.view.supersampling, rig.view.msaa) = (4, true);
    let reference = rig.picture();
    [error(picture, &reference), error(&aliased, &reference)]
}

fn tilted(x: f32) -> Transform {
    at(x, 0.0).with_rotation(Quat::from_rotation_z(0.3))
}

#[test]
fn a_still_edge_converges_on_its_coverage_and_then_asks_for_no_more_frames() {
    for culling in CULLINGS {
        let mut rig = temporal(Rig::with(|options| options.culling = culling));
        rig.show(&square(4.0), unlit(WHITE), tilted(0.0));
        assert_eq!((0..100).take_while(|_| rig.frame().is_incomplete).count(), 36);
        rig.view.ambient = Vec3::ONE;
        assert_eq!((0..100).take_while(|_| rig.frame().is_incomplete).count(), 36);
        let picture = rig.picture();
        let [smoothed, aliased] = errors(&mut rig, &picture);
        assert!(smoothed < aliased / 3.0, "{smoothed} {aliased}");
    }
}

/// Calls the test for each way in which a white thing can move, with a function that puts it at an x.
fn for_each_mover(test: impl Fn(&str, &mut Rig, &dyn Fn(&mut Rig, f32))) {
    let white = |mesh| {
        let mut rig = temporal(Rig::new());
        (rig.primitive(&mesh, unlit(WHITE)), rig)
    };
    let (primitive, mut rig) = white(square(2.0));
    let proxy = rig.add(&primitive, tilted(0.0));
    test("static", &mut rig, &|rig, x| rig.writer().set_transform(proxy, tilted(x)).unwrap());

    let (primitive, mut rig) = white(square(2.0));
    let proxy = rig
        .renderer
        .writer()
        .add_instanced(rig.scene, &primitive, at(0.0, 0.0), &[Instance::new(tilted(0.0))])
        .unwrap();
    test("instanced", &mut rig, &|rig, x| rig.writer().set_instances(proxy, 0, &[Instance::new(tilted(x))]).unwrap());

    let (primitive, mut rig) = white(two_joint_strip());
    let joints = |x| [Affine3::from_rotation_translation(tilted(x).rotation, Vec3::X * x); 2];
    let proxy =
        rig.renderer.writer().add_skeletal(rig.scene, &primitive, at(0.0, 0.0), Pose::new(&joints(0.0), &[])).unwrap();
    test("skinned", &mut rig, &|rig, x| rig.writer().set_pose(proxy, Pose::new(&joints(x), &[])).unwrap());

    let mut rig = temporal(Rig::new());
    let sliding = unlit(WHITE).with_shader(shader(&vertex("(*v).position += vec3f(0.955, -0.296, 0.0) * (*v).time;")));
    rig.show(&square(2.0), sliding, tilted(0.0));
    test("displaced", &mut rig, &|rig, x| rig.view.time = Some(x));
}

/// It goes 2.4 pixels a frame.
fn after_crossing(rig: &mut Rig, place: &dyn Fn(&mut Rig, f32)) -> Image {
    (0..14).map(|frame| (place(rig, frame as f32 * 0.3 - 2.0), rig.picture()).1).last().unwrap()
}

#[test]
fn the_history_follows_whatever_moves() {
    for_each_mover(|kind, rig, place| {
        let picture = after_crossing(rig, place);
        let [smoothed, aliased] = errors(rig, &picture);
        assert!(smoothed < aliased * 0.85, "{kind}: {smoothed} {aliased}");
    });
}

#[test]
fn the_history_follows_the_camera() {
    let mut rig = temporal(Rig::new());
    rig.show(&square(4.0), unlit(WHITE), tilted(0.0));
    let picture = after_crossing(&mut rig, &|rig, x| rig.look_from(Vec3::new(x, 0.0, 9.0), Vec3::X * x / 2.0));
    let [smoothed, aliased] = errors(&mut rig, &picture);
    assert!(smoothed < aliased * 0.7, "{smoothed} {aliased}");
}

#[test]
fn what_travels_with_the_camera_keeps_its_history() {
    let mut rig = temporal(Rig::new());
    let proxy = rig.show(&square(2.0), unlit(WHITE), tilted(0.0));
    let picture = after_crossing(&mut rig, &|rig, step| {
        rig.look_from(Vec3::Z * (4.0 - step), Vec3::Z * -10.0);
        rig.writer()
            .set_transform(proxy, Transform::from_xyz(0.0, 0.0, -step).with_rotation(tilted(0.0).rotation))
            .unwrap();
    });
    let [smoothed, aliased] = errors(&mut rig, &picture);
    assert!(smoothed < aliased / 2.0, "{smoothed} {aliased}");
}

/// Each pixel's neighbours are red, green, blue and black, so clamping to them would let a white ghost stay.
fn confetti() -> Material {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]];
    let texels = (0..64 * 64).flat_map(|i: usize| colors[i % 2 + i / 64 % 2 * 2]).collect();
    let mut slot = TextureSlot::from(Texture::new(64, 64, texels, ColorSpace::Srgb).unwrap());
    (slot.sampler.magnify, slot.sampler.minify) = (Filter::Nearest, Filter::Nearest);
    with(unlit(WHITE), |it| it.base_color_texture = Some(slot))
}

#[test]
fn nothing_leaves_a_ghost_on_a_patterned_background() {
    for_each_mover(|kind, rig, place| {
        // So near that only their motion tells the two apart.
        rig.show(&square(8.0), confetti(), Transform::from_xyz(0.0, 0.0, -0.01));
        let picture = after_crossing(rig, place);
        let trail = (8..34).flat_map(|x| (16..40).map(move |y| (x, y)));
        let whitest = trail.map(|(x, y)| *pixel(&picture, x, y)[..3].iter().min().unwrap()).max();
        assert_eq!(whitest, Some(0), "{kind}");
    });
}

#[test]
fn what_is_removed_or_recoloured_is_gone_in_the_next_frame() {
    let mut rig = temporal(Rig::new());
    rig.show(&square(8.0), confetti(), Transform::from_xyz(0.0, 0.0, -2.0));
    let proxy = rig.show(&square(2.0), unlit(WHITE), at(0.0, 0.0));
    settled(&mut rig);
    rig.writer().set_tint(proxy, Vec3::X.extend(1.0)).unwrap();
    assert_eq!(rig.middle(), RED);
    rig.writer().remove(proxy).unwrap();
    let picture = rig.picture();
    assert!(count_of(&picture, RED).abs_diff(32 * 32) < 40 && count_of(&picture, BLACK).abs_diff(32 * 32) < 40);
}

#[test]
fn turning_it_off_frees_what_it_kept() {
    let mut rig = Rig::noop();
    rig.show(&square(2.0), unlit(WHITE), at(0.0, 0.0));
    let bytes = [false, true, false].map(|is_on| {
        rig.view.temporal_antialiasing = is_on;
        (0..4).map(|_| rig.frame().target_bytes).last()
    });
    assert!(bytes[1] > bytes[0] && bytes[2] == bytes[0], "{bytes:?}");
}
