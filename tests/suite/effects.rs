//! The passes that can be turned off, and stills.

use std::f32::consts::FRAC_PI_2;

use proscenium::{
    asset::{Aabb, ColorSpace, Environment, Material, Mesh, Texture, Transform, shapes},
    command::{Accumulation, Background, Image},
    glam::{Quat, Vec2, Vec3},
};

use crate::{layers::with, shading::matte, support::*};

pub fn chalk(color: Vec3) -> Material {
    with(matte(), |it| (it.base_color, it.specular.strength) = (color.extend(1.0), 0.0))
}

/// A wall, and a side wall that stands out from its middle, seen edge on.
fn corner(wall: Material, side: Material) -> Rig {
    let mut rig = Rig::new();
    rig.show(&square(8.0), wall, at(0.0, 0.0));
    rig.show(&cube(), side, Transform::from_xyz(-2.0, 0.0, 0.25).with_scale(Vec3::new(4.0, 8.0, 0.5)));
    rig
}

#[test]
fn ambient_occlusion_darkens_a_corner_and_no_flat_surface() {
    for msaa in [false, true] {
        let mut rig = corner(chalk(Vec3::splat(0.2)), chalk(Vec3::splat(0.2)));
        (rig.view.ambient, rig.view.msaa) = (Vec3::splat(2.5), msaa);
        let points = [(0.2, 0.0), (3.0, 0.0), (-2.0, 0.0)];
        let (without, pipelines) = (rig.colors(points), rig.renderer.stats().pipelines_built);
        rig.view.ambient_occlusion = 1.5;
        let [near, far, top] = rig.colors(points);
        assert_eq!((without, pipelines), ([[188; 3]; 3], 2), "off, it builds nothing");
        assert!((130..178).contains(&near[0]) && far == [188; 3] && top == [188; 3], "{near:?} {far:?} {top:?}");
    }
}

#[test]
fn bloom_spreads_light_and_makes_none() {
    let mut rig = Rig::new();
    rig.show(&square(0.5), chalk(Vec3::ZERO).with_emissive(Vec3::splat(50.0)), at(0.0, 0.0));
    assert_eq!(rig.colors([(0.6, 0.0)]), [BLACK]);
    rig.view.bloom = 0.1;
    let [near, far] = rig.colors([(0.6, 0.0), (1.4, 0.0)]);
    assert!(near[0] > far[0] + 20 && far[0] > 0, "{near:?} {far:?}");
    rig.show(&square(9.0), chalk(Vec3::ZERO).with_emissive(Vec3::splat(0.5)), Transform::from_xyz(0.0, 0.0, 1.0));
    assert_eq!(share_differing(&rig.picture().rgba, &[188, 188, 188, 255].repeat(64 * 64), 1), 0.0);
}

#[test]
fn anisotropic_filtering_keeps_stripes_at_a_slant() {
    let [blurred, sharp] = [1, 16].map(|samples| {
        let mut rig = Rig::with(|options| options.anisotropy = Some(samples));
        let stripes = (0..64 * 64).flat_map(|i| if i % 16 < 8 { [255; 4] } else { [0, 0, 0, 255] });
        let striped = with(unlit(WHITE), |it| {
            it.base_color_texture = Some(Texture::new(64, 64, stripes.collect(), ColorSpace::Srgb).unwrap().into())
        });
        rig.show(&square(8.0), striped, at(0.0, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2 - 0.06)));
        let [white, black] = rig.colors([(0.5, 0.0), (1.5, 0.0)]);
        i32::from(white[0]) - i32::from(black[0])
    });
    assert!(blurred < 30 && sharp > 120, "{blurred} {sharp}");
}

#[test]
fn a_sun_past_the_range_of_half_floats_keeps_its_light() {
    // One texel on the horizon, whose solid angle is (π / 64)².
    let mut texels = vec![Vec3::ZERO; 128 * 64];
    texels[32 * 128 + 96] = Vec3::splat(2e6);
    let mut rig = Rig::new();
    rig.view.environment = Some(Environment::new(128, 64, texels).unwrap());
    rig.view.exposure = 0.5 * std::f32::consts::PI / (2e6 * (std::f32::consts::PI / 64.0).powi(2));
    rig.show(&square(2.0), chalk(Vec3::ONE), at(0.0, 0.0));
    assert_near(rig.middle(), [188; 3], 2);
}

fn still(rig: &mut Rig, samples: u32) -> Image {
    let bounds = Aabb { min: Vec3::new(-4.0, -4.0, -1.0), max: Vec3::new(4.0, 4.0, 3.0) };
    let pictures = (0..samples).map(|sample| {
        rig.view.accumulation = Some(Accumulation::new(sample, bounds));
        rig.picture()
    });
    pictures.fold(None, |_, latest| Some(latest)).unwrap()
}

/// A roof with a radius of 1.5, at that height over the middle of a wall, is in the way of half the light there. The
/// camera is under it.
fn roofed(wall: Material, roof: Material) -> Rig {
    let mut rig = Rig::new();
    rig.view.world_from_view = Transform::from_xyz(0.0, 0.0, 1.0).into();
    rig.show(&square(8.0), wall, at(0.0, 0.0));
    let disc = Mesh::new(shapes::lathe(&[Vec2::X * 1.5, Vec2::ZERO], 32)).unwrap();
    rig.show(
        &disc,
        with(roof, |it| it.double_sided = true),
        Transform::from_xyz(0.0, 0.0, 1.5).with_rotation(Quat::from_rotation_x(FRAC_PI_2)),
    );
    rig
}

#[test]
fn a_still_has_the_occlusion_bounce_and_emission_of_what_is_off_screen() {
    let cases = [
        (chalk(Vec3::ZERO), [0.25; 3]),
        (chalk(Vec3::X), [0.5, 0.25, 0.25]),
        (chalk(Vec3::ZERO).with_emissive(Vec3::Z), [0.25, 0.25, 0.75]),
    ];
    for (roof, expected) in cases {
        let mut rig = roofed(chalk(Vec3::ONE), roof);
        rig.view.ambient = Vec3::splat(0.5);
        assert_near(color_at(&still(&mut rig, 4), 0.0, 0.0), expected.map(encoded), 6);
    }
}

#[test]
fn a_still_has_the_shadow_of_a_sun_in_the_environment() {
    let mut rig = roofed(chalk(Vec3::ONE), chalk(Vec3::ZERO));
    let to_sun = Vec3::new(1.0, 0.0, 1.0).normalize();
    rig.view.environment = Some(
        Environment::from_fn(64, |direction| Vec3::splat(f32::from(direction.dot(to_sun) > 0.995) * 70.0)).unwrap(),
    );
    let (unshadowed, picture) = (rig.colors([(2.0, 0.0)])[0], still(&mut rig, 2));
    assert!(unshadowed[0] > 150);
    assert_near(color_at(&picture, -1.5, 0.0), BLACK, 3);
    assert_near(color_at(&picture, 2.0, 0.0), unshadowed, 1);
}

#[test]
fn a_stills_samples_smooth_its_edges_and_the_first_starts_anew() {
    let mut rig = Rig::new();
    rig.view.background = Background::Transparent;
    // Its edge is in the middle of a pixel.
    let proxy = rig.show(&square(2.0), unlit(WHITE), at(0.0625, 0.0));
    assert!((96..=160).contains(&pixel(&still(&mut rig, 8), 40, 32)[3]));
    rig.writer().remove(proxy).unwrap();
    assert_eq!(pixel(&still(&mut rig, 1), 32, 32), [0; 4]);
}
