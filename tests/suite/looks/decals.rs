//! Decals.

use proscenium::{
    asset::{ColorSpace, Decal, Light, Texture, Transform},
    command::{Instance, Pose, ProxyId},
    glam::{Affine3, Quat, Vec3, Vec4},
};

use super::*;
use crate::{
    animation::two_joint_strip,
    shading::{halves, light, matte},
};

fn paint(rig: &mut Rig, decal: &Decal, place: Transform, size: f32) -> ProxyId {
    rig.renderer.writer().add_decal(rig.scene, decal, place.with_scale(Vec3::new(size, size, 1.0))).unwrap()
}

fn flat(rgb: Vec3) -> Decal {
    Decal::new(rgb.extend(1.0))
}

#[test]
fn a_decal_lands_on_every_kind_of_mesh_in_its_box_and_on_nothing_else() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let mut bare = unlit(WHITE);
        bare.takes_decals = false;
        let (tile, strip) =
            (rig.primitive(&square(1.0), unlit(WHITE)), rig.primitive(&two_joint_strip(), unlit(WHITE)));
        rig.add(&tile, at(-2.0, 2.0));
        rig.renderer.writer().add_instanced(rig.scene, &tile, at(0.0, 2.0), &[Instance::new(at(0.0, 0.0))]).unwrap();
        let pose = [Affine3::from_translation(Vec3::X * 9.0); 2];
        rig.renderer.writer().add_skeletal(rig.scene, &strip, at(-7.0, 1.0), Pose::new(&pose, &[])).unwrap();
        rig.show(&square(1.0), shaded(&painted("vec3f(0.0, 0.0, 1.0)")), at(-2.0, 0.0));
        rig.show(&square(1.0), bare, at(0.0, 0.0));
        rig.add(&tile, Transform::from_xyz(2.0, 0.0, -0.6));
        rig.add(&tile, at(3.0, -2.0));
        rig.add(&tile, at(-2.0, -2.0).with_rotation(Quat::from_rotation_y(0.9)));
        let mut decal = flat(Vec3::X);
        decal.max_angle = 0.8;
        paint(&mut rig, &decal, at(0.0, 0.0), 6.0);
        assert_eq!(rig.colors([(-2.0, 2.0), (0.0, 2.0), (2.0, 2.0), (-2.0, 0.0), (2.7, -2.0)]), [RED; 5]);
        assert_eq!(
            rig.colors([(0.0, 0.0), (2.0, 0.0), (3.3, -2.0), (-2.0, -2.0), (1.0, 1.0)]),
            [WHITE, WHITE, WHITE, WHITE, BLACK]
        );
    }
}

#[test]
fn decals_blend_by_alpha_in_order_and_move_change_and_leave() {
    let mut rig = Rig::new();
    rig.show(&square(8.0), unlit(BLACK), at(0.0, 0.0));
    let (mut top, mut half) =
        (flat(Vec3::X), Decal::textured(&halves([0, 255, 0, 255], [0; 4], ColorSpace::Srgb).unwrap().texture));
    (top.order, half.color.w) = (1, 0.5);
    let red = paint(&mut rig, &top, at(-2.0, 2.0), 2.0);
    paint(&mut rig, &flat(Vec3::Z), at(0.0, 0.0), 7.0);
    let green = paint(&mut rig, &half, at(0.0, 0.0), 6.0);
    let points = [(-2.0, 2.0), (-2.5, -2.0), (2.5, -2.0)];
    let [first, mixed, last] = rig.colors(points);
    assert_eq!([first, last], [RED, BLUE]);
    assert_near(mixed, [0.0, 0.5, 0.5].map(encoded), 2);

    rig.writer().set_transform(red, at(2.5, -2.0)).and(rig.writer().set_decal(green, &flat(Vec3::Y))).unwrap();
    assert_eq!(rig.colors(points), [GREEN, GREEN, RED]);
    rig.writer().remove(green).unwrap();
    assert_eq!((rig.colors(points), rig.frame().decals), ([BLUE, BLUE, RED], 2));
    assert!(rig.writer().set_decal(red, &Decal::new(Vec4::NAN)).is_err());
}

#[test]
fn a_decal_is_lit_as_a_material_with_its_colour_normals_and_roughness_would_be() {
    let texel = |rgba: [u8; 4], space| Some(Texture::new(1, 1, rgba.into(), space).unwrap().into());
    let mut material = Material::new(Vec3::new(0.8, 0.4, 0.1)).with_roughness(0.8);
    (material.metallic, material.emissive) = (0.0, Vec3::Z * 0.2);
    material.normal_texture = texel([160, 180, 240, 255], ColorSpace::Linear);
    material.metallic_roughness_texture = texel([0, 128, 0, 255], ColorSpace::Linear);
    for towards in [Vec3::new(0.5, 0.8, 0.6), Vec3::new(-1.0, -0.2, 1.0)] {
        let mut rig = Rig::new();
        light(&mut rig, Light::directional(Vec3::ONE, 1.0), Transform::IDENTITY.looking_along(-towards));
        rig.show(&square(3.0), material.clone(), at(-2.0, 0.0));
        rig.show(&square(3.0), matte(), at(2.0, 0.0));
        paint(&mut rig, &Decal::from(&material), at(2.0, 0.0), 2.0);
        let [real, projected, bare] = rig.colors([(-2.0, 0.0), (2.0, 0.0), (3.3, 0.0)]);
        assert_near(projected, real, 4);
        assert!(bare[2].abs_diff(real[2]) > 10 || bare[1].abs_diff(real[1]) > 10);
    }
}

#[test]
fn ten_thousand_decals_add_no_draw_and_each_is_where_it_belongs() {
    let mut rig = Rig::new();
    rig.view.size = (400, 400).into();
    rig.show(&square(8.0), unlit(WHITE), at(0.0, 0.0));
    let draws = rig.frame().draws;
    let cells = || (0..10_000u32).map(|index| (index % 100, index / 100, (index + index / 100) as usize % 3));
    for (x, y, channel) in cells() {
        paint(&mut rig, &flat(Vec3::AXES[channel]), at(x as f32 * 0.08 - 3.96, 3.96 - y as f32 * 0.08), 0.06);
    }
    let (stats, picture) = (rig.frame(), rig.picture());
    assert_eq!((stats.draws, stats.decals), (draws, 10_000));
    assert!(cells().all(|(x, y, channel)| pixel(&picture, x * 4 + 2, y * 4 + 2)[..3] == [RED, GREEN, BLUE][channel]));
}
