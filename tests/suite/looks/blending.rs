//! Additive and multiplied blending, a material's depth settings, and the scene behind a surface.

use proscenium::{
    asset::{AlphaMode, Transform},
    command::Background,
    command::Transparency,
    glam::{Quat, Vec3},
};

use super::*;

fn depth(z: f32) -> Transform {
    Transform::from_xyz(0.0, 0.0, z)
}

#[test]
fn add_and_multiply_do_so_over_surfaces_and_the_background_by_their_alpha() {
    let cases = [
        (AlphaMode::Add, 1.0, [0.9, 0.65, 0.4]),
        (AlphaMode::Add, 0.5, [0.65, 0.525, 0.4]),
        (AlphaMode::Multiply, 1.0, [0.2, 0.1, 0.0]),
        (AlphaMode::Multiply, 0.5, [0.3, 0.25, 0.2]),
    ];
    for (alpha_mode, alpha, expected) in cases {
        let mut rig = Rig::new();
        rig.view.background = Background::Color(Vec3::splat(0.4));
        rig.show(&square(2.0), Material::unlit(Vec3::splat(0.4)), depth(-1.0));
        let mut material = Material::unlit(Vec3::new(0.5, 0.25, 0.0)).blended(alpha);
        material.alpha_mode = alpha_mode;
        rig.show(&square(6.0), material, depth(0.0));
        for found in rig.colors([(0.0, 0.0), (2.0, 0.0)]) {
            assert_near(found, expected.map(encoded), 2);
        }
    }
}

#[test]
fn depth_is_tested_written_and_biased_as_the_material_says() {
    let with = |color, edit: fn(&mut Material)| {
        let mut material = unlit(color);
        edit(&mut material);
        material
    };
    let seen_with = |transparency, layers: Vec<(Material, Transform)>| {
        let mut rig = Rig::new();
        rig.view.transparency = transparency;
        layers.into_iter().for_each(|(material, place)| _ = rig.show(&square(4.0), material, place));
        rig.colors([(-1.0, 0.0), (1.0, 0.0)])
    };
    let seen = |layers| seen_with(Transparency::PerPixel, layers);
    let x_ray = with(RED, |material| material.depth.test = false);
    assert_eq!(
        seen(vec![(x_ray, depth(-3.0)), (unlit(BLUE), depth(0.0)), (unlit(GREEN).blended(1.0), depth(1.0))]),
        [RED; 2]
    );

    // Sorted, the green sheet is drawn last, and its right half is behind the red one.
    let crossing = || (unlit(GREEN).blended(1.0), depth(0.1).with_rotation(Quat::from_rotation_y(0.5)));
    let writing = with(RED, |material| (material.alpha_mode, material.depth.write) = (AlphaMode::Blend, Some(true)));
    let unwriting = with(RED, |material| material.depth.write = Some(false));
    for (red, sorted) in [(writing, [GREEN, RED]), (unwriting, [GREEN; 2])] {
        assert_eq!(seen_with(Transparency::Sorted, vec![(red.clone(), depth(0.0)), crossing()]), sorted);
        assert_eq!(seen(vec![(red, depth(0.0)), crossing()]), [GREEN, RED]);
    }

    let tilted = depth(0.0).with_rotation(Quat::from_rotation_y(0.7));
    let [front, back] =
        [with(RED, |material| material.depth.bias = 1), with(BLUE, |material| material.depth.bias = -1)];
    assert_eq!(seen(vec![(front.clone(), tilted), (unlit(GREEN), tilted)]), [RED; 2]);
    assert_eq!(seen(vec![(unlit(GREEN), tilted), (front, tilted)]), [RED; 2]);
    assert_eq!(seen(vec![(unlit(GREEN), tilted), (back, tilted)]), [GREEN; 2]);
}

#[test]
fn a_soft_surface_fades_as_it_nears_what_is_behind_it() {
    let mut rig = Rig::new();
    for (x, z) in [(-3.0, -0.5), (-1.0, -1.0), (1.0, -3.0)] {
        rig.show(&square(1.0), unlit(BLACK), Transform::from_xyz(x, 0.0, z));
    }
    let mut mist = unlit(WHITE).blended(1.0);
    mist.depth.fade = 2.0;
    rig.show(&square(8.0), mist, depth(0.0));
    for msaa in [false, true] {
        rig.view.msaa = msaa;
        for (found, share) in
            rig.colors([-3.0, -1.0, 1.0, 3.0].map(|x| (x, 0.0))).into_iter().zip([0.156, 0.5, 1.0, 1.0])
        {
            assert_near(found, grey(share), 2);
        }
    }
}

#[test]
fn a_surface_reads_the_colour_and_depth_of_the_scene_behind_it() {
    // It shows what is 2 m to its right, and in blue how deep that lies.
    let behind = "pixel_at((*s).screen_uv + vec2f(0.25, 0.0))";
    let source = painted(&format!("vec3f({behind}.color.rg, saturate(({behind}.depth - (*s).depth) / 4.0))"));
    for alpha_mode in [AlphaMode::Blend, AlphaMode::Opaque] {
        let mut rig = Rig::new();
        (rig.view.background, rig.view.msaa) = (Background::Color(Vec3::Y), true);
        rig.show(&square(2.0), unlit(RED), Transform::from_xyz(1.0, 0.0, -2.0));
        let mut water = shaded(&source);
        water.alpha_mode = alpha_mode;
        rig.show(&square(6.0), water, depth(0.0));
        let [over_square, over_nothing] = rig.colors([(-1.0, 0.0), (1.0, 0.0)]);
        assert_near(over_square, [255, 0, encoded(0.5)], 2);
        assert_eq!(over_nothing, [0, 255, 255]);
    }
}
