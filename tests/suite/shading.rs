//! Materials, lights and the finished picture, against values worked out by hand.

use std::f32::consts::PI;

use proscenium::{
    asset::{
        AlphaMode, ColorSpace, Environment, Filter, Light, Material, Mesh, MeshData, Texture, TextureSlot, Topology,
        Transform, shapes,
    },
    command::{Background, ToneMapping},
    glam::{Quat, Vec2, Vec3, Vec4},
    render::Culling,
};

use crate::support::*;

/// What a white, fully rough dielectric sends back for each lux, seen and lit head on: it scatters the 98.8% that its
/// coat lets in, and the coat reflects f0 / 4π, raised 3% by multiple scattering.
pub const MATTE: f32 = 0.988 / PI + 0.04 / (4.0 * PI) * 1.03;

pub fn matte() -> Material {
    Material::default().with_roughness(1.0)
}

pub fn light(rig: &mut Rig, light: Light, transform: Transform) {
    rig.renderer.writer().add_light(rig.scene, &light, transform).unwrap();
}

/// Its left half and its right half.
pub fn halves(left: [u8; 4], right: [u8; 4], color_space: ColorSpace) -> Option<TextureSlot> {
    let mut slot = TextureSlot::from(Texture::new(2, 1, [left, right].concat(), color_space).unwrap());
    slot.sampler.magnify = Filter::Nearest;
    Some(slot)
}

const SIDES: [(f32, f32); 2] = [(-1.0, 0.0), (1.0, 0.0)];

pub fn sides_of(material: Material, set_up: impl FnOnce(&mut Rig)) -> [[u8; 3]; 2] {
    let mut rig = Rig::new();
    rig.show(&square(4.0), material, at(0.0, 0.0));
    set_up(&mut rig);
    rig.colors(SIDES)
}

// PROXY-6
#[test]
fn punctual_lights_have_their_units() {
    let above = Transform::from_xyz(0.0625, -0.0625, 2.0);
    let cases = [
        (Light::directional(Vec3::ONE, 2.0), 2.0),
        (Light::point(Vec3::ONE, 6.0), 6.0 / 4.0),
        (Light::point(Vec3::ONE, 6.0).with_range(2.5), 6.0 / 4.0 * (1.0 - 0.8f32.powi(4)).powi(2)),
        (Light::spot(Vec3::ONE, 4.0, 0.2, 0.4), 1.0),
    ];
    for (lamp, lux) in cases {
        let mut rig = Rig::new();
        rig.show(&square(8.0), matte(), at(0.0, 0.0));
        light(&mut rig, lamp, above);
        assert_near(rig.middle(), [encoded(lux * MATTE); 3], 1);
        let is_spot = matches!(lamp.shape, proscenium::asset::LightShape::Spot { .. });
        assert_eq!(rig.colors([(1.1, 0.0)]) == [BLACK], is_spot);
    }
}

#[test]
fn clusters_lose_no_light() {
    // Exposure scales light linearly, so many faint lights on one spot must equal one strong one.
    let picture = |culling, copies: u32, has_perspective| {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.view.size = (200, 120).into();
        if has_perspective {
            rig.look_from(Vec3::new(1.0, -4.0, 1.5), Vec3::ZERO);
        }
        rig.show(&square(20.0), matte(), at(0.0, 0.0));
        for place in [Transform::from_xyz(-1.5, 1.0, 0.5), Transform::from_xyz(1.0, -3.2, 0.7)] {
            (0..copies)
                .for_each(|_| light(&mut rig, Light::point(Vec3::ONE, 1.0 / copies as f32).with_range(2.0), place));
        }
        rig.picture()
    };
    for has_perspective in [false, true] {
        let single = picture(Culling::Cpu, 1, has_perspective);
        assert!((1000..23_000).contains(&count_of(&single, BLACK)));
        for culling in [Culling::Cpu, Culling::Gpu] {
            assert_eq!(
                share_differing(&single.rgba, &picture(culling, 60, has_perspective).rgba, 1),
                0.0,
                "{culling:?}"
            );
        }
    }
}

#[test]
fn each_light_shines_whether_its_neighbours_are_in_view_out_of_it_or_gone() {
    let mut random = fastrand::Rng::with_seed(4);
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.show(&square(20.0), matte(), at(0.0, 0.0));
        let mut spots: [_; 49] = std::array::from_fn(|i| ((i % 7) as f32 - 3.0, (i / 7) as f32 - 3.0));
        random.shuffle(&mut spots);
        let lamp = Light::point(Vec3::ONE, 0.1).with_range(0.45);
        let lights = spots
            .map(|(x, y)| rig.renderer.writer().add_light(rig.scene, &lamp, Transform::from_xyz(x, y, 0.2)).unwrap());
        let stays = lights.map(|light| {
            let fate = random.u8(..4);
            match fate {
                0 => rig.writer().remove(light).unwrap(),
                1 => rig.writer().set_transform(light, at(0.0, 50.0)).unwrap(),
                _ => {}
            }
            fate > 1
        });
        assert_eq!(rig.colors(spots).map(|color| color != BLACK), stays, "{culling:?}");
        assert_eq!(rig.renderer.stats().lights_in_view, stays.iter().filter(|&&stays| stays).count() as u64);
    }
}

#[test]
fn a_white_surface_vanishes_in_a_white_furnace() {
    let mut rig = Rig::new();
    rig.view.environment = Some(Environment::from_fn(8, |_| Vec3::splat(0.5)).unwrap());
    rig.view.background = Background::Environment;
    let ball = Mesh::new(shapes::sphere(0.9, 24)).unwrap();
    for i in 0..12 {
        let material = Material::default().with_metallic((i / 4) as f32 / 2.0).with_roughness((i % 4) as f32 / 3.0);
        rig.show(&ball, material, at((i % 4) as f32 * 2.0 - 3.0, (i / 4) as f32 * 2.0 - 2.0));
    }
    let picture = rig.picture();
    assert_eq!(rig.renderer.stats().instances_considered, 12);
    assert_eq!(share_differing(&picture.rgba, &[188, 188, 188, 255].repeat(64 * 64), 1), 0.0);
}

#[test]
fn the_environment_lights_reflects_and_shows_from_the_right_side() {
    let mut rig = Rig::new();
    rig.view.environment =
        Some(Environment::from_fn(32, |direction| direction.map(|part| f32::from(part > 0.8))).unwrap());
    rig.view.background = Background::Environment;
    let ball = Mesh::new(shapes::sphere(3.0, 48)).unwrap();
    let mirror = rig.show(&ball, Material::default().with_metallic(1.0).with_roughness(0.0), at(0.0, 0.0));
    // A mirror ball shows what is beside it where its normal is at 45°.
    let seen = rig.colors([(2.12, 0.0), (0.0, 2.12), (0.0, 0.0), (-2.12, 0.0)]);
    seen.into_iter().zip([RED, GREEN, BLUE, BLACK]).for_each(|(found, expected)| assert_near(found, expected, 2));
    rig.writer().remove(mirror).unwrap();

    // A cap of half-angle θ gives a surface that faces it sin²θ of the whole sky's light.
    let diffuse = rig.show(&square(2.0), matte(), at(0.0, 0.0));
    assert!(rig.middle()[2].abs_diff(encoded(0.36)) <= 4);
    rig.writer().remove(diffuse).unwrap();
    for (direction, expected) in [(Vec3::X, RED), (Vec3::Y, GREEN), (Vec3::Z, BLUE)] {
        rig.look_from(Vec3::ZERO, direction);
        assert_eq!(rig.middle(), expected);
    }
}

#[test]
fn each_of_the_five_textures_does_its_job() {
    let sunlit = |rig: &mut Rig| {
        light(rig, Light::directional(Vec3::ONE, 2.0), Transform::IDENTITY.looking_along(Vec3::new(-1.0, 0.0, -1.0)))
    };
    let with = |edit: &dyn Fn(&mut Material)| {
        let mut material = matte();
        edit(&mut material);
        material
    };
    let (red, grey) = ([255, 0, 0, 255], [128, 128, 128, 255]);
    let colored =
        with(&|material| (material.base_color_texture, material.unlit) = (halves(red, grey, ColorSpace::Srgb), true));
    assert_eq!(sides_of(colored, |_| {}), [RED, [128; 3]]);

    let glowing = with(&|material| {
        (material.emissive_texture, material.emissive) = (halves(red, grey, ColorSpace::Srgb), Vec3::ONE)
    });
    assert_eq!(sides_of(glowing, |_| {}), [RED, [128; 3]]);

    let occluded = with(&|material| material.occlusion_texture = halves(red, grey, ColorSpace::Linear));
    let [open, shut] = sides_of(occluded, |rig| rig.view.ambient = Vec3::ONE);
    assert_near([open[0], shut[0], 0], [255, 188, 0], 1);

    // A smooth metal sends the sun past the eye; a rough dielectric scatters it.
    let packed = with(&|material| {
        (material.metallic_roughness_texture, material.metallic) =
            (halves([0, 10, 255, 255], [0, 255, 0, 255], ColorSpace::Linear), 1.0)
    });
    let [metal, rough] = sides_of(packed, sunlit);
    assert!(metal[0] < 5 && rough[0] > 170, "{metal:?} {rough:?}");

    // Tilted 45° away from the sun, and towards it. The square has no tangents, so its UVs give the frame.
    let bumped = with(&|material| {
        material.normal_texture = halves([37, 128, 218, 255], [218, 128, 218, 255], ColorSpace::Linear)
    });
    let [away, towards] = sides_of(bumped, sunlit);
    assert!(away[0] < 20 && towards[0].abs_diff(encoded(2.0 * MATTE)) <= 2, "{away:?} {towards:?}");
}

// FILE-9
#[test]
fn a_texture_has_its_own_uv_set_and_transform() {
    let mut data = shapes::quad(Vec2::splat(4.0));
    data.uvs[1] = data.uvs[0].iter().map(|uv| 1.0 - *uv).collect();
    let mesh = Mesh::new(data).unwrap();
    let mut rig = Rig::new();
    for (uv_set, shift, expected) in [(0, 0.0, [RED, BLUE]), (1, 0.0, [BLUE, RED]), (1, 0.5, [RED, BLUE])] {
        let mut material = unlit(WHITE);
        material.base_color_texture = halves([255, 0, 0, 255], [0, 0, 255, 255], ColorSpace::Srgb);
        let slot = material.base_color_texture.as_mut().unwrap();
        (slot.uv_set, slot.offset) = (uv_set, Vec2::X * shift);
        let proxy = rig.show(&mesh, material, at(0.0, 0.0));
        assert_eq!(rig.colors(SIDES), expected);
        rig.writer().remove(proxy).unwrap();
    }
}

// FILE-10
#[test]
fn a_far_checker_is_an_even_grey() {
    let texels = (0..256 * 256).flat_map(|i| if (i + i / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let mut material = unlit(WHITE);
    material.base_color_texture = Some(Texture::new(256, 256, texels.collect(), ColorSpace::Srgb).unwrap().into());
    sides_of(material, |_| {}).into_iter().for_each(|side| assert_near(side, [188; 3], 1));
}

#[test]
fn alpha_is_ignored_cuts_or_blends() {
    for (alpha_mode, expected) in
        [(AlphaMode::Opaque, [255, 255]), (AlphaMode::Mask(0.5), [0, 255]), (AlphaMode::Blend, [0.2, 0.8].map(encoded))]
    {
        let mut material = unlit(WHITE);
        (material.base_color_texture, material.alpha_mode) =
            (halves([255, 255, 255, 51], [255, 255, 255, 204], ColorSpace::Srgb), alpha_mode);
        let [left, right] = sides_of(material, |_| {});
        assert_near([left[0], right[0], 0], [expected[0], expected[1], 0], 1);
    }
}

// FILE-8
#[test]
fn back_faces_are_culled_or_lit_as_fronts_and_no_normals_means_flat() {
    let mut flat = shapes::quad(Vec2::splat(2.0));
    flat.normals.clear();
    let mut rig = Rig::new();
    light(&mut rig, Light::directional(Vec3::ONE, 1.0), Transform::IDENTITY);
    let mut both = matte();
    both.double_sided = true;
    let turned = |x| at(x, 0.0).with_rotation(Quat::from_rotation_y(PI));
    rig.show(&square(2.0), matte(), turned(-2.5));
    rig.show(&square(2.0), both, turned(0.0));
    rig.show(&Mesh::new(flat).unwrap(), matte(), at(2.5, 0.0));
    let [culled, back, flat] = rig.colors([(-2.5, 0.0), (0.0, 0.0), (2.5, 0.0)]);
    assert_eq!(culled, BLACK);
    [back, flat].into_iter().for_each(|lit| assert_near(lit, [encoded(MATTE); 3], 1));
}

// FILE-11
#[test]
fn lines_and_points_without_normals_show_their_color() {
    let mut rig = Rig::new();
    let ends = vec![Vec3::new(-2.0, 0.0625, 0.0), Vec3::new(2.0, 0.0625, 0.0)];
    rig.show(
        &Mesh::new(MeshData::new(Topology::Lines, ends.clone(), vec![0, 1])).unwrap(),
        Material::new(Vec3::X),
        at(0.0, 1.0),
    );
    rig.show(
        &Mesh::new(MeshData::new(Topology::Points, ends, vec![0, 1])).unwrap(),
        Material::new(Vec3::Y),
        at(0.0625, -1.0),
    );
    let picture = rig.picture();
    assert!((31..=33).contains(&count_of(&picture, RED)) && count_of(&picture, GREEN) == 2);
}

#[test]
fn msaa_and_supersampling_smooth_edges() {
    let mut rig = Rig::new();
    rig.show(&square(4.0), unlit(WHITE), at(0.0, 0.0).with_rotation(Quat::from_rotation_z(0.3)));
    let mut greys = |msaa, supersampling| {
        (rig.view.msaa, rig.view.supersampling) = (msaa, supersampling);
        let picture = rig.picture();
        64 * 64 - count_of(&picture, WHITE) - count_of(&picture, BLACK)
    };
    assert!(greys(false, 1) == 0 && greys(true, 1) > 60 && greys(false, 3) > 60);
}

#[test]
fn tone_mappers_follow_their_curves() {
    let mut rig = Rig::new();
    rig.view.exposure = 0.5;
    for (x, light) in [(-1.0, 0.36), (1.0, 4.0)] {
        rig.show(&square(2.0), Material::new(Vec3::ZERO).with_emissive(Vec3::splat(light)), at(x, 0.0));
    }
    // What each makes of 0.18 and of 2, in linear light.
    let curves = [
        (ToneMapping::None, [0.18, 1.0]),
        (ToneMapping::Neutral, [0.14, 0.96]),
        (ToneMapping::Aces, [0.2131, 0.8884]),
        (ToneMapping::Agx, [0.2145, 0.7435]),
    ];
    for (curve, expected) in curves {
        rig.view.tone_mapping = curve;
        rig.colors(SIDES)
            .into_iter()
            .zip(expected)
            .for_each(|(found, linear)| assert_near(found, [encoded(linear); 3], 1));
    }
}

#[test]
fn the_backdrop_is_untouched_and_transparency_is_straight() {
    let mut rig = Rig::new();
    (rig.view.tone_mapping, rig.view.background) = (ToneMapping::Aces, Background::Color(Vec3::splat(0.5)));
    assert_eq!(rig.middle(), [188; 3]);
    (rig.view.tone_mapping, rig.view.background) = (ToneMapping::None, Background::Transparent);
    let proxy = rig.show(&square(2.0), unlit(WHITE).blended(0.25), at(0.0, 0.0));
    rig.writer().set_tint(proxy, Vec4::new(1.0, 0.5, 0.0, 1.0)).unwrap();
    let picture = rig.picture();
    assert_eq!([pixel(&picture, 32, 32), pixel(&picture, 0, 0)], [[255, 188, 0, 64], [0; 4]]);
}
