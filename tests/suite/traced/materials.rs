//! What each kind of material does to rays.

use std::f32::consts::PI;

use proscenium::{
    asset::{AlphaMode, ColorSpace, Material, Mesh, Transform, shapes},
    command::{Background, Instance},
    glam::{Quat, Vec2, Vec3, Vec4},
};

use super::*;
use crate::{
    effects::chalk,
    looks::{shader, surface, vertex},
    shading::{halves, matte},
};

fn glass(color: Vec3, thickness: f32) -> Material {
    with(Material::new(color).with_roughness(0.0), |it| {
        (it.transmission.strength, it.transmission.thickness) = (1.0, thickness)
    })
}

/// A mirror fills the view, and shows a square with this material that is behind the camera. It is turned over from top to
/// bottom.
fn in_a_mirror(material: Material) -> Rig {
    let mut rig = traced(4);
    rig.show(&square(8.0), Material::new(Vec3::ONE).with_metallic(1.0).with_roughness(0.0), at(0.0, 0.0));
    rig.show(&square(4.0), material, at_depth(0.0, 0.0, 11.0).with_rotation(Quat::from_rotation_x(PI)));
    rig
}

#[test]
fn a_mirror_shows_the_textures_and_shaders_of_what_is_behind_the_camera() {
    let textured =
        with(unlit(WHITE), |it| it.base_color_texture = halves([255, 0, 0, 255], [0, 0, 255, 255], ColorSpace::Srgb));
    let source = "if (*s).uv.x < 0.5 { discard; } (*s).emissive = vec3f(0.0, f32(fwidth((*s).uv.x) > 0.0), 0.0);";
    for (material, expected) in
        [(textured, [RED, BLUE]), (chalk(Vec3::ZERO).with_shader(shader(&surface(source))), [BLACK, GREEN])]
    {
        let [left, right, beside] = in_a_mirror(material).colors([(-1.0, 0.0), (1.0, 0.0), (3.0, 0.0)]);
        assert_near(left, expected[0], 2);
        assert_near(right, expected[1], 2);
        assert_eq!(beside, BLACK);
    }
}

#[test]
fn maps_colours_and_sides_are_the_rasterisers() {
    let mut rig = traced(16);
    rig.view.path_tracing.bounces = 1;
    add_sun(&mut rig);
    let bumped = with(chalk(Vec3::splat(0.5)), |it| {
        it.normal_texture = halves([200, 128, 230, 255], [128, 60, 230, 255], ColorSpace::Linear)
    });
    let mapped = with(matte().with_metallic(1.0), |it| {
        it.metallic_roughness_texture = halves([0, 150, 255, 255], [0, 255, 0, 255], ColorSpace::Linear)
    });
    let colored =
        Mesh::new(with(shapes::quad(Vec2::splat(2.0)), |data| data.colors = vec![Vec4::new(0.8, 0.4, 0.2, 1.0); 4]))
            .unwrap();
    let turned = |x, y| at(x, y).with_rotation(Quat::from_rotation_y(PI));
    rig.show(&square(2.0), bumped.clone(), at(-3.0, 2.0));
    rig.show(&square(2.0), bumped.clone(), at(0.0, 2.0).with_scale(Vec3::new(-1.0, 1.0, 1.0)));
    rig.show(&square(2.0), double_sided(bumped), turned(3.0, 2.0));
    rig.show(&square(2.0), mapped, at(-3.0, -0.5));
    let tinted = rig.show(&colored, chalk(Vec3::ONE), at(0.0, -0.5));
    rig.writer().set_tint(tinted, Vec4::new(0.5, 1.0, 1.0, 1.0)).unwrap();
    rig.show(&square(2.0), chalk(Vec3::ONE), turned(3.0, -0.5));
    rig.show(&square(2.0), chalk(Vec3::Y), at(0.0, -3.0).with_scale(Vec3::new(1.0, 1.0, 0.0)));

    let (direct, picture) = (direct_picture(&mut rig), rig.picture());
    assert!(color_at(&picture, 3.0, -0.5) == BLACK && color_at(&picture, 0.0, -3.0)[1] > 250);
    assert_eq!(share_differing(&direct.rgba, &picture.rgba, 3), 0.0);
}

#[test]
fn masks_blends_and_thin_glass_let_their_share_of_the_light_through() {
    let masked = with(chalk(Vec3::ZERO), |it| {
        (it.alpha_mode, it.base_color_texture) = (AlphaMode::Mask(0.5), halves([0; 4], [255; 4], ColorSpace::Srgb))
    });
    let mut rig = traced(16);
    rig.view.path_tracing.bounces = 1;
    add_sun(&mut rig);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    for (material, y) in
        [(masked, 2.5), (chalk(Vec3::ZERO).blended(0.75), 0.0), (glass(Vec3::new(1.0, 0.5, 0.0), 0.0), -2.5)]
    {
        rig.show(&square(2.0), material, at_depth(2.0, y, 4.0));
    }
    let picture = rig.picture();
    // In the shadows, and then through the things themselves.
    for x in [-2.0, 2.0] {
        assert_eq!([color_at(&picture, x - 0.5, 2.5), color_at(&picture, x + 0.5, 2.5)], [WHITE, BLACK]);
        assert_close(mean_around(&picture, (x, 0.0), 0.75), Vec3::splat(0.25), 0.01, "blended");
        assert_close(mean_around(&picture, (x, -2.5), 0.75), Vec3::new(0.96, 0.48, 0.0), 0.015, "glass");
    }
}

#[test]
fn a_blended_sheet_in_the_plane_of_a_wall_lies_on_it() {
    let mut rig = traced(16);
    rig.show(&square(8.0), unlit(BLUE), at(0.0, 0.0));
    rig.show(&square(4.0), unlit(RED).blended(0.5), at(0.0, 0.0));
    assert_close(mean_around(&rig.picture(), (0.0, 0.0), 1.5), Vec3::new(0.5, 0.0, 0.5), 0.01, "the sheet");
}

#[test]
fn a_slab_shifts_by_snells_law_and_absorbs_by_beers() {
    let mut rig = traced(32);
    rig.show(&square(8.0), unlit(WHITE), at_depth(4.0, 0.0, -6.0));
    let tinted = with(glass(Vec3::ONE, 0.01), |it| {
        (it.transmission.attenuation_color, it.transmission.attenuation_distance) = (Vec3::new(1.0, 0.5, 0.25), 2.0);
        it.specular.strength = 0.0;
    });
    let (tilt, thickness) = (PI / 4.0, 2.0);
    rig.show(
        &cube(),
        tinted,
        at(0.0, 0.0).with_rotation(Quat::from_rotation_y(tilt)).with_scale(Vec3::new(8.0, 4.0, thickness)),
    );
    let inside = (tilt.sin() / 1.5).asin();
    let (length, shift) = (thickness / inside.cos(), thickness * (tilt - inside).sin() / inside.cos());

    let picture = rig.picture();
    assert!(color_at(&picture, shift - 0.15, 0.0) == BLACK && color_at(&picture, shift + 0.15, 0.0)[0] > 240);
    assert_close(
        mean_around(&picture, (1.5, 0.0), 0.5),
        Vec3::new(1.0, 0.5, 0.25).powf(length / 2.0),
        0.015,
        "through it",
    );
}

#[test]
fn a_shaders_and_a_textures_emission_light_the_room_as_a_factor_does() {
    let glowing = chalk(Vec3::ZERO).with_emissive(Vec3::ONE);
    let textured = with(glowing.clone(), |it| it.emissive_texture = halves([255; 4], [0, 0, 0, 255], ColorSpace::Srgb));
    let shaded = chalk(Vec3::ZERO).with_shader(shader(&surface("(*s).emissive = vec3f(1.0);")));
    let [plain, half, by_shader] = [glowing, textured, shaded].map(|material| {
        let mut rig = traced(32);
        rig.view.world_from_view = at_depth(0.0, 0.0, 1.0).into();
        rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
        rig.show(&square(4.0), material, at_depth(0.0, 0.0, 2.0).with_rotation(Quat::from_rotation_x(PI)));
        mean_around(&rig.picture(), (0.0, 0.0), 1.0)
    });
    assert_close(half / plain, Vec3::splat(0.5), 0.02, "half of a texture");
    assert_close(by_shader / plain, Vec3::ONE, 0.02, "a shader");
}

#[test]
fn what_rays_cannot_show_is_rasterised_at_its_depth() {
    let mut rig = traced(4);
    rig.view.background = Background::Transparent;
    rig.show(&square(4.0), unlit(BLUE), at(0.0, 0.0));
    let stroke = rig.primitive(&Mesh::new(shapes::stroke()).unwrap(), Material::stroke(Vec3::X, 4.0));
    let segments =
        [(1.0, 1.0), (0.0, -1.0)].map(|(y, z)| Instance::segment(Vec3::new(-3.5, y, z), Vec3::new(3.5, y, z)));
    rig.renderer.writer().add_instanced(rig.scene, &stroke, Transform::IDENTITY, &segments).unwrap();
    let lowered =
        with(unlit(GREEN).with_shader(shader(&vertex("(*v).position.y -= 1.0;"))), |it| it.max_displacement = 1.0);
    rig.show(&square(0.5), lowered, at_depth(0.0, 0.0, 1.0));
    let picture = rig.picture();
    let colors = [(0.0, 1.0), (0.0, 0.0), (3.0, 0.0), (0.0, -1.0)].map(|(x, y)| color_at(&picture, x, y));
    assert_eq!((colors, pixel(&picture, 0, 0)), ([RED, BLUE, RED, GREEN], [0; 4]));
}
