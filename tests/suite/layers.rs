//! What glTF's material extensions add to a surface.

use std::f32::consts::{FRAC_PI_2, PI};

use proscenium::{
    asset::{ColorSpace, Environment, Light, Material, Mesh, Transform, shapes},
    command::{Background, SceneError},
    glam::{Quat, Vec3},
};

use crate::{
    shading::{halves, light, matte, sides_of},
    support::*,
};

pub fn with<T>(mut value: T, edit: impl FnOnce(&mut T)) -> T {
    edit(&mut value);
    value
}

fn black_mirror() -> Material {
    Material::new(Vec3::ZERO).with_roughness(0.0)
}

/// What its left and right sides reflect head on, in even light of this strength.
fn reflected(material: Material, light: f32) -> [[u8; 3]; 2] {
    sides_of(material, |rig| rig.view.ambient = Vec3::splat(light))
}

const NONE: [u8; 4] = [0; 4];
const FULL: [u8; 4] = [255; 4];

#[test]
fn ior_and_specular_set_what_a_dielectric_reflects() {
    assert_near(reflected(black_mirror(), 10.0)[0], [encoded(0.4); 3], 1);
    assert_near(reflected(with(black_mirror(), |it| it.ior = 3.0), 2.0)[0], [encoded(0.5); 3], 1);
    let tinted = with(black_mirror(), |it| {
        (it.specular.strength, it.specular.color) = (0.5, Vec3::new(2.0, 1.0, 0.0));
        it.specular.texture = halves(NONE, FULL, ColorSpace::Srgb);
    });
    let [none, full] = reflected(tinted, 10.0);
    assert_eq!(none, BLACK);
    assert_near(full, [0.4, 0.2, 0.0].map(encoded), 1);
}

#[test]
fn a_clearcoat_reflects_over_its_base_with_its_own_roughness_and_normal() {
    let coated = with(matte(), |it| {
        (it.base_color, it.specular.strength, it.emissive) = (Vec3::ZERO.extend(1.0), 0.0, Vec3::X * 0.5);
        (it.clearcoat.strength, it.clearcoat.texture) = (1.0, halves(NONE, FULL, ColorSpace::Linear));
    });
    let [bare, glossy] = reflected(coated.clone(), 5.0);
    assert_near(bare, [encoded(0.5), 0, 0], 1);
    assert_near(glossy, [0.5 * 0.96 + 0.2, 0.2, 0.2].map(encoded), 1);

    // Head on, GGX gives f0 / (4π α²) for each lux.
    let rough = with(coated, |it| (it.clearcoat.roughness, it.clearcoat.texture) = (0.4, None));
    let bumped = with(rough, |it| {
        it.clearcoat.normal_texture = halves([128, 128, 255, 255], [218, 128, 218, 255], ColorSpace::Linear)
    });
    let [flat, tilted] = sides_of(bumped, |rig| light(rig, Light::directional(Vec3::ONE, 4.0), Transform::IDENTITY));
    assert!(
        flat[1].abs_diff(encoded(4.0 * 0.04 / (4.0 * PI * 0.4f32.powi(4)))) <= 2 && tilted[1] < 15,
        "{flat:?} {tilted:?}"
    );
}

#[test]
fn sheen_brightens_the_rim() {
    let velvet = with(matte(), |it| {
        (it.base_color, it.specular.strength) = (Vec3::ZERO.extend(1.0), 0.0);
        (it.sheen.color, it.sheen.roughness) = (Vec3::X, 0.5);
    });
    for is_sunlit in [false, true] {
        let mut rig = Rig::new();
        rig.show(&Mesh::new(shapes::sphere(3.0, 48)).unwrap(), velvet.clone(), at(0.0, 0.0));
        if is_sunlit {
            light(&mut rig, Light::directional(Vec3::ONE, 3.0), Transform::IDENTITY);
        } else {
            rig.view.ambient = Vec3::ONE;
        }
        let [middle, rim] = rig.colors([(0.0, 0.0), (2.7, 0.0)]);
        assert!(rim[0] > middle[0] + 40 && rim[1] == 0, "{middle:?} {rim:?}");
    }
}

#[test]
fn anisotropy_stretches_a_highlight_along_its_direction() {
    for (rotation, is_sunlit) in [(0.0, true), (FRAC_PI_2, true), (0.0, false), (FRAC_PI_2, false)] {
        let mut rig = Rig::new();
        let brushed = with(Material::default().with_metallic(1.0).with_roughness(0.2), |it| {
            (it.anisotropy.strength, it.anisotropy.rotation) = (0.7, rotation)
        });
        rig.show(&Mesh::new(shapes::sphere(3.0, 48)).unwrap(), brushed, at(0.0, 0.0));
        if is_sunlit {
            light(&mut rig, Light::directional(Vec3::ONE, 1.0), Transform::IDENTITY);
        } else {
            rig.view.environment =
                Some(Environment::from_fn(32, |direction| Vec3::splat(f32::from(direction.z > 0.95) * 3.0)).unwrap());
        }
        let [beside, above] = rig.colors([(1.2, 0.0), (0.0, 1.2)]).map(|color| i32::from(color[0]));
        assert!(
            (beside - above) * if rotation == 0.0 { 1 } else { -1 } > 60,
            "{rotation} {is_sunlit}: {beside} {above}"
        );
    }
}

#[test]
fn a_thin_film_reflects_the_colours_that_fit_it() {
    // On a denser base, a film of index n cancels the wavelength 4nd, and keeps 2nd.
    let filmed = |nanometres| {
        with(black_mirror(), |it| {
            (it.ior, it.iridescence.strength, it.iridescence.thickness[1]) = (1.7, 1.0, nanometres)
        })
    };
    let [none, quarter_wave, half_wave] = [0.0, 105.0, 210.0].map(|nanometres| reflected(filmed(nanometres), 10.0)[0]);
    assert_near(none, [encoded(10.0 * (0.7f32 / 2.7).powi(2)); 3], 3);
    assert!(quarter_wave[1] < 60 && quarter_wave[2] > quarter_wave[1], "{quarter_wave:?}");
    assert!(half_wave[1] > 200 && half_wave[2] + 20 < half_wave[1], "{half_wave:?}");
}

fn glass() -> Material {
    with(Material::default().with_roughness(0.0), |it| (it.transmission.strength, it.specular.strength) = (1.0, 0.0))
}

/// White to the left of the middle, and black to the right.
fn before_an_edge() -> Rig {
    let mut rig = Rig::new();
    rig.show(&square(8.0), unlit(WHITE), Transform::from_xyz(-4.0, 0.0, -5.0));
    rig
}

#[test]
fn glass_tints_blurs_bends_and_absorbs_what_is_behind_it() {
    let through = |material, turn: f32, x: f32| {
        let mut rig = before_an_edge();
        rig.view.msaa = true;
        rig.show(
            &square(3.0),
            material,
            at(0.0, 0.0).with_rotation(Quat::from_rotation_y(turn)).with_scale(Vec3::splat(2.0)),
        );
        rig.colors([(-x, 0.0), (x, 0.0)])
    };
    assert_eq!(through(with(glass(), |it| it.base_color.x = 0.5), 0.0, 0.3), [[188, 255, 255], BLACK]);
    let [left, right] = through(glass().with_roughness(0.6), 0.0, 0.3);
    assert!((190..245).contains(&left[0]) && (100..186).contains(&right[0]), "{left:?} {right:?}");

    // At 45° the ray turns 16.9°, and in 2 m of glass goes 0.58 m sideways.
    let thick = with(glass(), |it| it.transmission.thickness = 1.0);
    assert_eq!(through(thick.clone(), PI / 4.0, 0.4), [WHITE; 2]);
    assert_eq!(through(thick.clone(), PI / 4.0, 0.8), [WHITE, BLACK]);
    let green = with(thick, |it| {
        (it.transmission.attenuation_color, it.transmission.attenuation_distance) = (Vec3::new(0.5, 1.0, 0.0), 1.0)
    });
    assert_near(through(green, 0.0, 0.3)[0], [encoded(0.25), 255, 0], 1);
}

#[test]
fn glass_shows_as_many_layers_as_the_view_allows_and_else_the_backdrop() {
    let mut rig = before_an_edge();
    rig.view.background = Background::Color(Vec3::splat(0.5));
    rig.show(&square(4.0), with(glass(), |it| it.base_color.x = 0.0), at(0.0, 0.0));
    rig.show(&square(4.0), with(glass(), |it| it.base_color.y = 0.0), Transform::from_xyz(0.0, 0.0, 1.0));
    let seen = [0, 1, 2].map(|layers| {
        rig.view.refraction_layers = layers;
        rig.colors([(-1.0, 0.0)])[0]
    });
    assert_eq!(seen, [[188, 0, 188], [255, 0, 255], BLUE]);
}

#[test]
fn no_layer_makes_or_loses_light_in_a_white_furnace() {
    let mut rig = Rig::with(|options| options.baseline_device = true);
    rig.view.environment = Some(Environment::from_fn(8, |_| Vec3::splat(0.5)).unwrap());
    rig.view.background = Background::Environment;
    let layers: [fn(&mut Material); 6] = [
        |it| (it.clearcoat.strength, it.clearcoat.roughness) = (1.0, 0.3),
        |it| (it.sheen.color, it.sheen.roughness) = (Vec3::ONE, 0.6),
        |it| (it.anisotropy.strength, it.metallic) = (0.8, 1.0),
        |it| (it.transmission.strength, it.transmission.thickness) = (1.0, 0.5),
        |it| (it.ior, it.specular.strength) = (2.4, 0.6),
        |it| (it.clearcoat.strength, it.sheen.color, it.transmission.strength) = (0.5, Vec3::splat(0.5), 0.5),
    ];
    let ball = Mesh::new(shapes::sphere(1.2, 24)).unwrap();
    for (i, layer) in layers.into_iter().enumerate() {
        rig.show(&ball, with(Material::default(), layer), at((i % 3) as f32 * 2.5 - 2.5, (i / 3) as f32 * 3.0 - 1.5));
    }
    assert_eq!(share_differing(&rig.picture().rgba, &[188, 188, 188, 255].repeat(64 * 64), 1), 0.0);
    assert_eq!(rig.renderer.stats().instances_considered, 6);
}

#[test]
fn layers_share_five_textures_and_more_are_reported() {
    let texture = || halves(FULL, FULL, ColorSpace::Linear);
    let one = texture();
    for (has_sixth, errors) in [(false, vec![]), (true, vec![SceneError::TooManyTextures { textures: 6, limit: 5 }])] {
        let mut rig = Rig::noop();
        let material = with(matte(), |it| {
            (it.specular.texture, it.specular.color_texture, it.clearcoat.texture) =
                (one.clone(), one.clone(), texture());
            (it.sheen.color_texture, it.anisotropy.texture, it.iridescence.texture) = (texture(), texture(), texture());
            it.transmission.texture = if has_sixth { texture() } else { one.clone() };
        });
        rig.show(&cube(), material, at(0.0, 0.0));
        assert_eq!((rig.frame().textures, rig.renderer.take_errors()), (5, errors));
    }
}

#[test]
fn dispersion_bends_blue_more_than_red() {
    let fringe = |dispersion| {
        let mut rig = before_an_edge();
        let prism = with(glass(), |it| (it.transmission.thickness, it.transmission.dispersion) = (2.0, dispersion));
        rig.show(&square(6.0), prism, at(0.0, 0.0).with_rotation(Quat::from_rotation_y(PI / 4.0)));
        let picture = rig.picture();
        (0..64).map(|x| pixel(&picture, x, 32)).map(|[r, _, b, _]| i32::from(b) - i32::from(r)).max().unwrap()
    };
    assert!(fringe(0.0) == 0 && fringe(10.0) > 200, "{}", fringe(10.0));
}
