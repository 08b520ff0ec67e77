//! Shadows of every kind of light and caster, and when their maps are drawn anew.

use std::{f32::consts::PI, sync::Arc};

use proscenium::{
    asset::{AlphaMode, ColorSpace, Light, Material, Mesh, Shadow, Transform, shapes},
    command::{Instance, Pose, SceneError},
    glam::{Affine3, Quat, Vec2, Vec3},
};

use crate::{
    animation::two_joint_strip,
    effects::chalk,
    layers::with,
    shading::{halves, light, matte},
    support::*,
};

#[test]
fn every_cascade_has_shadows_and_none_has_acne() {
    let mut rig = Rig::new();
    (rig.view.shadows, rig.view.shadow_detail, rig.view.size) = (true, 0.5, (128, 128).into());
    rig.show(&Mesh::new(shapes::plane(Vec2::splat(400.0))).unwrap(), matte(), at(0.0, 0.0));
    light(
        &mut rig,
        Light::directional(Vec3::ONE, 2.0).with_shadow(Shadow::default()),
        Transform::IDENTITY.looking_along(Vec3::new(1.0, -0.4, 0.0)),
    );
    rig.look_from(Vec3::new(0.0, 2.0, 12.0), Vec3::ZERO);
    let bare = rig.picture();
    rig.view.shadows = false;
    assert_eq!(share_differing(&bare.rgba, &rig.picture().rgba, 1), 0.0);

    // A masked sheet, half of it cut away, shadows the origin but not what is beside it.
    rig.view.shadows = true;
    let mut sheet = matte();
    (sheet.base_color_texture, sheet.alpha_mode) = (halves([255; 4], [0; 4], ColorSpace::Srgb), AlphaMode::Mask(0.5));
    rig.show(
        &square(16.0),
        sheet,
        Transform::from_xyz(-50.0, 20.0, -4.0).with_rotation(Quat::from_rotation_y(PI / 2.0)),
    );
    for distance in [3.0, 15.0, 35.0, 80.0] {
        let [dark, lit] = [0.0, -8.0].map(|z| {
            rig.look_from(Vec3::new(0.0, distance, z + 0.1), Vec3::Z * z);
            rig.middle()
        });
        assert!(dark == BLACK && lit[0] > 100, "at {distance} m: {dark:?} {lit:?}");
    }
}

/// A wall that fills the view.
fn walled() -> Rig {
    let mut rig = Rig::new();
    (rig.view.shadows, rig.view.shadow_detail) = (true, 0.5);
    rig.show(&square(8.0), matte(), at(0.0, 0.0));
    rig
}

fn lamps() -> [Light; 3] {
    [Light::point(Vec3::ONE, 900.0), Light::spot(Vec3::ONE, 900.0, 0.3, 0.4), Light::spot(Vec3::ONE, 900.0, 1.0, 1.5)]
        .map(|lamp| lamp.with_range(60.0).with_shadow(Shadow::default()))
}

#[test]
fn local_lights_cast_from_static_instanced_and_skinned_meshes_without_acne() {
    for lamp in lamps() {
        let mut rig = walled();
        light(&mut rig, lamp, Transform::from_xyz(0.0, 0.0, 24.0));
        let bare = rig.picture();
        // Behind the camera and half way to the lamp, so that their shadows are twice as far out.
        let behind = |x, y| Transform::from_xyz(x, y, 12.0);
        let (plain, strip) = (rig.primitive(&square(0.5), matte()), rig.primitive(&two_joint_strip(), matte()));
        rig.add(&plain, behind(-1.0, 1.0));
        let writer = rig.renderer.writer();
        writer.add_instanced(rig.scene, &plain, behind(0.0, 0.0), &[Instance::new(at(1.0, 1.0))]).unwrap();
        let joints = [Affine3::from_translation(Vec3::NEG_Y * 1.5); 2];
        writer.add_skeletal(rig.scene, &strip, behind(0.0, 0.0), Pose::new(&joints, &[])).unwrap();
        let [a, b, c, lit] = rig.colors([(-2.0, 2.0), (2.0, 2.0), (0.0, -2.0), (0.0, 3.5)]);
        assert!([a, b, c] == [BLACK; 3] && lit[0] > 150, "{lamp:?}: {a:?} {b:?} {c:?} {lit:?}");
        rig.view.local_shadows = false;
        assert_eq!(share_differing(&bare.rgba, &rig.picture().rgba, 1), 0.0, "{lamp:?}");
    }
}

#[test]
fn a_point_light_in_a_room_lights_every_wall_evenly_and_leaks_nowhere() {
    let mut rig = Rig::new();
    let mut walls = matte();
    walls.double_sided = true;
    rig.show(&cube(), walls, Transform::IDENTITY.with_scale(Vec3::splat(4.0)));
    rig.show(&cube(), matte(), Transform::IDENTITY.with_scale(Vec3::splat(4.2)));
    rig.show(&Mesh::new(shapes::plane(Vec2::splat(20.0))).unwrap(), matte(), at(0.0, -2.001));
    light(&mut rig, Light::point(Vec3::ONE, 5.0).with_shadow(Shadow::default()), Transform::from_xyz(1.2, -1.0, 0.3));
    let mut pictures = |eye, target| {
        rig.look_from(eye, target);
        [false, true].map(|shadows| {
            rig.view.shadows = shadows;
            rig.picture()
        })
    };
    for target in [Vec3::ONE, Vec3::NEG_ONE, Vec3::new(1.0, -1.0, -0.8), Vec3::new(-1.0, 0.5, 1.0)] {
        let [without, with] = pictures(Vec3::ZERO, target);
        assert!(count_of(&with, BLACK) == 0 && share_differing(&without.rgba, &with.rgba, 2) < 0.02, "{target}");
    }
    let [without, with] = pictures(Vec3::new(7.0, 3.0, 6.0), Vec3::NEG_Y);
    assert!(count_of(&without, BLACK) < 3000 && count_of(&with, BLACK) == 64 * 64, "{}", count_of(&with, BLACK));
}

#[test]
fn a_map_is_drawn_anew_only_when_something_in_it_has_changed() {
    let mut rig = walled();
    let lamp = rig.renderer.writer().add_light(rig.scene, &lamps()[1], Transform::from_xyz(0.0, 0.0, 24.0)).unwrap();
    let caster = rig.show(&square(0.5), matte(), Transform::from_xyz(1.0, 0.0, 12.0));
    let far_off = rig.show(&cube(), matte(), at(500.0, 0.0));
    assert_eq!([rig.frame().shadow_maps_drawn, rig.frame().shadow_maps_drawn], [1, 0]);
    for step in 0..1200 {
        rig.writer().set_transform(far_off, at(500.0, step as f32)).unwrap();
        rig.renderer.end_frame().unwrap();
        assert!(step % 300 != 0 || rig.frame().shadow_maps_drawn == 0, "what moves out of its sight changes nothing");
    }
    rig.view.world_from_view = Transform::from_xyz(1.0, 0.0, 10.0).into();
    assert_eq!((rig.colors([(1.0, 0.0)]), rig.renderer.stats().shadow_maps_drawn), ([BLACK], 0), "nor does the camera");

    rig.writer().set_transform(caster, at(300.0, 0.0)).unwrap();
    assert!(rig.colors([(1.0, 0.0)])[0][0] > 150, "the caster has left");
    rig.writer().set_transform(caster, Transform::from_xyz(0.0, 0.0, 12.0)).unwrap();
    assert_eq!(rig.colors([(-1.0, 0.0)]), [BLACK]);
    rig.writer().set_transform(lamp, Transform::from_xyz(-2.0, 0.0, 24.0)).unwrap();
    assert_eq!(rig.colors([(1.0, 0.0)]), [BLACK]);
    rig.writer().remove(caster).unwrap();
    assert!(rig.colors([(1.0, 0.0)])[0][0] > 150);

    light(&mut rig, Light::directional(Vec3::ONE, 1.0).with_shadow(Shadow::default()), Transform::IDENTITY);
    assert_eq!([rig.frame().shadow_maps_drawn, rig.frame().shadow_maps_drawn], [5, 0]);
}

#[test]
fn lights_past_the_maps_that_there_are_shine_without_and_are_reported() {
    let mut rig = walled();
    rig.view.shadow_detail = 0.05;
    (0..20).for_each(|_| light(&mut rig, lamps()[0], Transform::from_xyz(0.0, 0.0, 24.0)));
    rig.show(&square(0.5), matte(), Transform::from_xyz(0.0, 0.0, 12.0));
    assert_ne!(rig.middle(), BLACK);
    assert_eq!(rig.renderer.take_errors(), [SceneError::TooManyShadows { lights: 20, limit: 18 }]);
}

#[test]
fn a_near_crate_casts_its_shadow_however_far_the_shadows_reach() {
    let (mut rig, mut shadow) = (Rig::new(), Shadow::default());
    rig.look_from(Vec3::new(0.0, -3.0, 4.0), Vec3::ZERO);
    rig.show(&square(20_000.0), Material::new(Vec3::ONE), at(0.0, 0.0));
    rig.show(&cube(), unlit(WHITE), Transform::from_xyz(0.0, 0.0, 0.5));
    (rig.view.shadows, rig.view.shadow_range, shadow.distance) = (true, Some(0.05..14_000.0), 14_000.0);
    let sun = Light::directional(Vec3::ONE, 4.0).with_shadow(shadow);
    rig.renderer.writer().add_light(rig.scene, &sun, at(0.0, 0.0).looking_along(Vec3::new(1.0, 0.0, -1.0))).unwrap();
    let picture = rig.picture();
    let [lit, shaded] =
        [-1.0, 1.0].map(|x| rig.view.project(Vec3::X * x).unwrap().as_uvec2()).map(|at| pixel(&picture, at.x, at.y)[0]);
    assert!(lit > 200 && shaded < 20, "{lit} {shaded}");
}

/// A white wall, and a sun that has a pane behind the camera shade all of it.
fn behind_pane(pane: &Arc<Material>) -> Rig {
    let mut rig = Rig::new();
    (rig.view.shadows, rig.view.shadow_detail, rig.view.see_through_shadows) = (true, 0.25, true);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    light(&mut rig, Light::directional(Vec3::ONE, PI).with_shadow(Shadow::default()), Transform::IDENTITY);
    let pane = rig.primitive(&square(10.0), pane.clone());
    rig.add(&pane, Transform::from_xyz(0.0, 0.0, 12.0));
    rig
}

fn blended(alpha: f32) -> Material {
    with(matte(), |it| (it.base_color.w, it.alpha_mode) = (alpha, AlphaMode::Blend))
}

#[track_caller]
fn assert_even(rig: &mut Rig, linear: f32) {
    let picture = rig.picture();
    assert!(picture.rgba.chunks(4).all(|pixel| pixel[0].abs_diff(encoded(linear)) <= 1), "{:?}", rig.middle());
}

#[test]
fn a_blended_pane_casts_an_even_shadow_that_follows_its_alpha_if_the_view_asks() {
    let pane = Arc::new(blended(0.5));
    let mut rig = behind_pane(&pane);
    assert_even(&mut rig, 0.5);
    assert_eq!(rig.frame().shadow_maps_drawn, 0);
    for alpha in [0.0, 0.25, 0.75, 1.0] {
        rig.writer().update_material(&pane, blended(alpha)).unwrap();
        assert_even(&mut rig, 1.0 - alpha);
    }
    rig.view.see_through_shadows = false;
    assert_even(&mut rig, 1.0);
}

#[test]
fn glass_casts_a_shadow_as_dark_as_its_tint_and_a_glow_casts_none() {
    let glass = |tint, strength| {
        with(matte(), |it| (it.base_color, it.transmission.strength) = (Vec3::splat(tint).extend(1.0), strength))
    };
    let glow = with(matte(), |it| it.alpha_mode = AlphaMode::Add);
    for (pane, passed) in [(glass(1.0, 1.0), 1.0), (glass(0.25, 1.0), 0.25), (glass(1.0, 0.5), 0.5), (glow, 1.0)] {
        assert_even(&mut behind_pane(&pane.into()), passed);
    }
}
