//! Light goes where the formulas say.

use std::f32::consts::{FRAC_PI_2, PI};

use proscenium::{
    asset::{Environment, Light, Material, Mesh, Shadow, Transform, shapes},
    command::{Background, Fog},
    glam::{Quat, Vec3},
};

use super::*;
use crate::{effects::chalk, shading::matte};

fn facing_down(z: f32) -> Transform {
    at_depth(0.0, 0.0, z).with_rotation(Quat::from_rotation_x(PI))
}

#[test]
fn no_material_makes_or_loses_light_in_a_white_furnace() {
    let glass = |thickness, roughness| {
        with(matte().with_roughness(roughness), |it| {
            (it.transmission.strength, it.transmission.thickness) = (1.0, thickness)
        })
    };
    let materials = [
        ("chalk", chalk(Vec3::ONE)),
        ("plastic", matte().with_roughness(0.3)),
        ("rough metal", matte().with_metallic(1.0)),
        ("mirror", matte().with_metallic(1.0).with_roughness(0.0)),
        ("brushed metal", with(matte().with_metallic(1.0).with_roughness(0.3), |it| it.anisotropy.strength = 0.3)),
        ("clearcoat", with(matte(), |it| it.clearcoat.strength = 1.0)),
        ("sheen", with(matte(), |it| (it.sheen.color, it.sheen.roughness) = (Vec3::ONE, 0.6))),
        ("thin glass", glass(0.0, 0.0)),
        ("frosted thin glass", glass(0.0, 0.3)),
        ("solid glass", glass(1.0, 0.0)),
        ("frosted solid glass", glass(1.0, 0.3)),
        ("blended", matte().blended(0.5)),
    ];
    let mut rig = traced(32);
    rig.view.environment = Some(Environment::from_fn(4, |_| Vec3::splat(0.25)).unwrap());
    (rig.view.ambient, rig.view.background) = (Vec3::splat(0.25), Background::Color(Vec3::splat(0.5)));
    // They stand close, so that light bounces between them.
    let (ball, place) = (Mesh::new(shapes::sphere(0.95, 32)).unwrap(), |i: usize| {
        ((i % 4) as f32 * 2.0 - 3.0, (i / 4) as f32 * 2.0 - 2.0)
    });
    for (index, (_, material)) in materials.iter().enumerate() {
        rig.show(&ball, material.clone(), at(place(index).0, place(index).1));
    }
    let picture = rig.picture();
    for (index, (name, _)) in materials.iter().enumerate() {
        assert_close(mean_around(&picture, place(index), 0.625), Vec3::splat(0.5), 0.015, name);
    }
}

#[test]
fn a_closed_glowing_box_has_the_sum_of_its_bounces() {
    let (mut rig, albedo, glow) = (traced(8), Vec3::new(0.3, 0.6, 0.85), 0.1);
    let walls = double_sided(chalk(albedo).with_emissive(Vec3::splat(glow)));
    rig.show(&cube(), walls, Transform::IDENTITY.with_scale(Vec3::new(3.0, 2.0, 4.0)));
    rig.look_from(Vec3::new(0.3, 0.2, 1.0), Vec3::ZERO);
    for bounces in [1, 3, 60] {
        rig.view.path_tracing.bounces = bounces;
        let expected = glow * (1.0 - albedo.powf(bounces as f32 + 1.0)) / (1.0 - albedo);
        assert_close(
            mean_around(&rig.picture(), (0.0, 0.0), 4.0) / expected,
            Vec3::ONE,
            0.015,
            &format!("{bounces} bounces"),
        );
    }
}

#[test]
fn one_bounce_is_the_direct_picture() {
    let mut rig = traced(256);
    rig.view.path_tracing.bounces = 1;
    let coated = with(Material::new(Vec3::new(0.1, 0.3, 0.1)), |it| {
        (it.clearcoat.strength, it.clearcoat.roughness) = (1.0, 0.4)
    });
    let velvet = with(chalk(Vec3::new(0.3, 0.1, 0.1)), |it| (it.sheen.color, it.sheen.roughness) = (Vec3::ONE, 0.5));
    let metal = Material::new(Vec3::new(0.9, 0.6, 0.3)).with_metallic(1.0).with_roughness(0.5);
    for (material, x, y) in
        [(Material::new(Vec3::splat(0.3)), -2.0, 2.0), (metal, 2.0, 2.0), (coated, -2.0, -2.0), (velvet, 2.0, -2.0)]
    {
        rig.show(&square(4.0), material, at(x, y));
    }
    rig.show(&square(1.0), chalk(Vec3::splat(0.2)), at_depth(0.0, 2.0, 1.0));
    add_sun(&mut rig);
    light(&mut rig, Light::point(Vec3::X, 3.0).with_range(4.0), at_depth(2.0, -1.0, 1.5));
    light(&mut rig, Light::spot(Vec3::Z, 9.0, 0.3, 0.7).with_shadow(Shadow::default()), at_depth(-1.0, -1.0, 3.0));
    rig.view.shadow_range = Some(5.0..15.0);

    let (direct, picture) = (direct_picture(&mut rig), rig.picture());
    assert!(color_at(&picture, -1.0, 2.0) == BLACK && color_at(&picture, -3.0, 2.0)[1] > 100);
    let share = share_differing(&direct.rgba, &picture.rgba, 3);
    assert!(share < 0.02, "{share} of the pixels differ");
}

#[test]
fn a_glowing_panel_lights_by_its_form_factor_and_only_from_its_front() {
    let mut rig = traced(16);
    rig.view.world_from_view = at_depth(0.0, 0.0, 1.0).into();
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    let panel = rig.show(&square(4.0), chalk(Vec3::ZERO).with_emissive(Vec3::ONE), facing_down(2.0));
    // Under the middle of a square whose half side is its height.
    let expected = 4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan();
    assert_close(mean_around(&rig.picture(), (0.0, 0.0), 0.25), Vec3::splat(expected), 0.01, "the front");
    rig.writer().set_transform(panel, at_depth(0.0, 0.0, 2.0)).unwrap();
    assert_eq!(rig.middle(), BLACK);
}

#[test]
fn no_light_gets_through_a_wall() {
    let mut rig = traced(4);
    rig.show(&cube(), double_sided(chalk(Vec3::ONE)), Transform::IDENTITY.with_scale(Vec3::splat(3.0)));
    (rig.view.environment, rig.view.exposure) = (Some(Environment::studio()), 1000.0);
    add_sun(&mut rig);
    rig.look_from(Vec3::ZERO, Vec3::new(1.0, 1.0, -1.0));
    assert_eq!(count_of(&rig.picture(), BLACK), 64 * 64);
}

#[test]
fn a_small_sun_in_a_turned_environment_has_its_light_and_its_shadow() {
    let mut texels = vec![Vec3::ZERO; 128 * 64];
    // One texel on the horizon, at +Z, whose solid angle is (π / 64)².
    texels[32 * 128 + 96] = Vec3::splat(0.5 * PI * 2f32.sqrt() / (PI / 64.0).powi(2));
    let mut rig = traced(16);
    rig.view.environment = Some(Environment::new(128, 64, texels).unwrap());
    rig.view.environment_rotation = Quat::from_rotation_y(FRAC_PI_2 / 2.0 + PI / 128.0);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    rig.show(&square(2.0), chalk(Vec3::ZERO), at_depth(0.0, 0.0, 2.0));
    let picture = rig.picture();
    assert_close(mean_around(&picture, (2.5, 0.0), 1.0), Vec3::splat(0.5), 0.01, "in the sun");
    assert_eq!(color_at(&picture, -2.0, 0.0), BLACK);
}

#[test]
fn each_of_many_lamps_gives_its_light() {
    let mut rig = traced(64);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    for index in 0..100 {
        let (color, place) =
            (Vec3::AXES[index % 3], at_depth((index % 10) as f32 - 4.5, (index / 10) as f32 - 4.5, 1.0));
        light(&mut rig, Light::point(color, 0.5).with_range(3.0), place);
    }
    let [direct, picture] =
        [direct_picture(&mut rig), rig.picture()].map(|picture| mean_around(&picture, (1.0, 1.0), 1.0));
    assert_close(picture / direct, Vec3::ONE, 0.03, "the ratio to the direct light");
}

#[test]
fn fog_hides_a_surface_as_it_does_a_rasterised_one() {
    let mut rig = traced(1);
    rig.view.fog = Some(with(Fog::default(), |fog| (fog.density, fog.color) = (0.1, Vec3::Z)));
    rig.show(&square(4.0), unlit(RED), at(0.0, 0.0));
    let (direct, picture) = (direct_picture(&mut rig), rig.picture());
    assert!(color_at(&picture, 0.0, 0.0)[2] > 100 && share_differing(&direct.rgba, &picture.rgba, 2) == 0.0);
}
