//! Transparency in the right order for each pixel.

use proscenium::{
    asset::{AlphaMode, Material, Mesh, Transform, shapes},
    command::{Instance, Outputs, Sensor, Transparency},
    glam::{DVec3, Quat, Vec3, Vec4},
    render::{Backend, Culling},
};

use crate::support::*;

/// Blends layers from back to front, over black.
fn sorted_sum(far_to_near: impl IntoIterator<Item = Vec4>) -> [u8; 3] {
    let sum = far_to_near.into_iter().fold(Vec3::ZERO, |behind, layer| behind.lerp(layer.truncate(), layer.w));
    sum.to_array().map(encoded)
}

fn sheet(color: Vec4) -> Material {
    let mut material = Material::unlit(color.truncate()).blended(color.w);
    material.double_sided = true;
    material
}

/// Instances of one sheet in a random order. Returns their tints from back to front.
fn add_stack(rig: &mut Rig, count: usize, most_alpha: f32, random: &mut fastrand::Rng) -> Vec<Vec4> {
    let tint = |_| Vec4::new(random.f32(), random.f32(), random.f32(), (0.05 + random.f32() * 0.95) * most_alpha);
    let tints: Vec<_> = (0..count).map(tint).collect();
    let place = |index| Transform::from_xyz(0.0, 0.0, index as f32 * 0.01).with_rotation(Quat::from_rotation_y(0.3));
    let mut instances: Vec<_> =
        tints.iter().enumerate().map(|(i, &tint)| Instance::new(place(i)).with_tint(tint)).collect();
    random.shuffle(&mut instances);
    let (primitive, scene) = (rig.primitive(&square(4.0), sheet(Vec4::ONE)), rig.scene);
    rig.writer().add_instanced(scene, &primitive, Transform::IDENTITY, &instances).unwrap();
    tints
}

#[test]
fn eight_layers_match_a_sorted_sum() {
    for (culling, msaa) in [(Culling::Cpu, true), (Culling::Gpu, false)] {
        let (mut rig, mut random) = (Rig::with(|options| options.culling = culling), fastrand::Rng::with_seed(8));
        rig.view.msaa = msaa;
        for round in 0..12 {
            rig.scene = rig.writer().create_scene();
            rig.view.scene = rig.scene;
            if round == 6 {
                rig.look_from(Vec3::Z * 10.0, Vec3::ZERO);
            }
            let expected = sorted_sum(add_stack(&mut rig, 8, [0.3, 0.95][round % 2], &mut random));
            // The middle is on the seam of each sheet's two triangles.
            rig.colors([(0.0, 0.0), (0.5, -1.0), (1.0, 1.0)])
                .into_iter()
                .for_each(|seen| assert_near(seen, expected, 2));
        }
    }
}

#[test]
fn more_layers_degrade_smoothly() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(9));
    for count in [9, 10, 12, 16, 32, 128] {
        rig.scene = rig.writer().create_scene();
        rig.view.scene = rig.scene;
        let expected = sorted_sum(add_stack(&mut rig, count, 0.5, &mut random));
        assert_near(rig.middle(), expected, 6);
    }
}

#[test]
fn crossing_sheets_swap_places_where_they_cross() {
    let [red, blue] = [Vec4::new(1.0, 0.0, 0.0, 0.7), Vec4::new(0.0, 0.0, 1.0, 0.7)];
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.view.occlusion_culling = true;
        rig.show(&square(6.0), sheet(red), at(0.0, 0.0).with_rotation(Quat::from_rotation_y(0.5)));
        rig.show(&square(6.0), sheet(blue), at(0.0, 0.0).with_rotation(Quat::from_rotation_y(-0.5)));
        for _ in 0..2 {
            let [left, right] = rig.colors([(-1.0, 0.0), (1.0, 0.0)]);
            assert_near(left, sorted_sum([blue, red]), 1);
            assert_near(right, sorted_sum([red, blue]), 1);
        }
        let mut sensors = [Sensor::new(DVec3::Z * 10.0, Quat::IDENTITY); 9];
        sensors.iter_mut().for_each(|sensor| sensor.projection = rig.view.projection);
        let (view, mut outputs) = (rig.view.clone(), Outputs::default());
        outputs.color = true;
        let request = rig.writer().read_cameras(&view, &sensors, outputs).unwrap();
        let picture = rig.picture();
        assert_eq!(
            share_differing(&request.take().unwrap().color.as_flattened()[8 * picture.rgba.len()..], &picture.rgba, 1),
            0.0
        );

        rig.view.transparency = Transparency::Sorted;
        let [left, right] = rig.colors([(-1.0, 0.0), (1.0, 0.0)]);
        assert!(left == right && left != BLACK);
    }
}

#[test]
fn a_curved_housing_shows_no_seams_and_keeps_its_part_from_every_side() {
    let (mut rig, housing, part) = (Rig::new(), Vec4::new(0.0, 0.0, 1.0, 0.4), Vec4::new(1.0, 0.0, 0.0, 0.6));
    rig.view.msaa = true;
    rig.show(&Mesh::new(shapes::sphere(3.0, 24)).unwrap(), sheet(housing), at(0.0, 0.0));
    rig.show(&Mesh::new(shapes::sphere(1.8, 16)).unwrap(), sheet(part), at(0.01, 0.0));
    for degrees in [-1.0f32, 1.0, 90.0] {
        rig.look_from(Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * 10.0, Vec3::ZERO);
        let picture = rig.picture();
        for (x, y) in (25..39).flat_map(|x| (25..39).map(move |y| (x, y))) {
            let [r, g, b, _] = pixel(&picture, x, y);
            assert_near([r, g, b], sorted_sum([housing, part, part, housing]), 2);
        }
    }
}

#[test]
fn blended_layers_are_on_the_right_side_of_glass_and_of_glows() {
    let (behind, in_front) = (Vec4::new(1.0, 0.0, 0.0, 0.8), Vec4::new(0.0, 0.0, 1.0, 0.5));
    let mut glass = Material::default().with_roughness(0.0);
    (glass.transmission.strength, glass.specular.strength) = (1.0, 0.0);
    let mut glow = Material::unlit(Vec3::Y);
    glow.alpha_mode = AlphaMode::Add;
    for (middle, green) in [(glass, 0), (glow, encoded(0.5))] {
        let mut rig = Rig::new();
        rig.show(&square(6.0), sheet(in_front), Transform::from_xyz(0.0, 0.0, 1.0));
        rig.show(&square(6.0), sheet(behind), Transform::from_xyz(0.0, 0.0, -1.0));
        rig.show(&square(2.0), middle, at(0.0, 0.0));
        let ([through, beside], expected) = (rig.colors([(0.0, 0.0), (2.0, 0.0)]), sorted_sum([behind, in_front]));
        assert_near(beside, expected, 1);
        assert_near(through, [expected[0], green, expected[2]], 2);
    }
}

#[test]
fn blended_objects_are_left_to_the_gpu_like_opaque_ones() {
    let frame_with = |material: Material| {
        let mut rig = Rig::with(|options| (options.backend, options.culling) = (Backend::Noop, Culling::Gpu));
        let (primitive, scene) = (rig.primitive(&cube(), material), rig.scene);
        let places: Vec<_> = (0..10_000).map(|index| at(index as f32 * 1e-4, 0.0)).collect();
        rig.writer().add_batch(scene, &primitive, &places).unwrap();
        rig.frame();
        rig.frame()
    };
    let (opaque, blended) = (frame_with(unlit(RED)), frame_with(unlit(RED).blended(0.5)));
    assert_eq!((blended.instances_drawn, blended.instances_considered), (None, 10_000));
    assert!(blended.upload_bytes < opaque.upload_bytes + 100 && blended.draws == 2 * opaque.draws);
}

#[test]
fn a_ghost_is_see_through_whatever_its_material() {
    let (mut rig, mut without_alpha, mut glass) =
        (Rig::new(), unlit(RED), Material::new(Vec3::ZERO).with_emissive(Vec3::X));
    (without_alpha.base_color.w, glass.transmission.strength) = (0.0, 1.0);
    rig.show(&square(8.0), unlit(GREEN), Transform::from_xyz(0.0, 0.0, -1.0));
    for (x, material) in [(-2.0, without_alpha), (2.0, glass)] {
        let mut primitive = rig.primitive(&square(2.0), material);
        (primitive.options.is_ghost, primitive.options.tint[3]) = (true, 0.25);
        rig.add(&primitive, at(x, 0.0));
        assert_near(rig.colors([(x, 0.0)])[0], [encoded(0.25), encoded(0.75), 0], 1);
    }
}
