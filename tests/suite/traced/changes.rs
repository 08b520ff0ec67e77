//! The BVH follows its scene, at a cost that follows the change.

use std::sync::Arc;

use proscenium::{
    asset::{Influences, Mesh, MorphTarget, Transform, Vertices, shapes},
    command::{Instance, Pose, ProxyId},
    glam::{Affine3, Affine3A, DVec3, Vec2, Vec3, Vec4},
};

use super::*;
use crate::effects::chalk;

#[test]
fn rays_see_what_is_rasterised_after_any_changes() {
    let (mut rig, mut random) = (traced(1), fastrand::Rng::with_seed(3));
    let (meshes, material) = ([square(0.5), square(1.0)], Arc::new(unlit(WHITE)));
    let primitives = meshes.each_ref().map(|mesh| rig.primitive(mesh, material.clone()));
    // Edges lie between pixels, and no two squares at one depth, so both ways give the same pixels.
    let mut depth = 0.0;
    let mut place = |random: &mut fastrand::Rng| {
        depth += 0.002;
        at_depth(
            random.i32(-30..30) as f32 / 8.0,
            random.i32(-30..30) as f32 / 8.0,
            if random.bool() { depth } else { -depth },
        )
    };
    let color = |random: &mut fastrand::Rng| Vec4::new(random.f32(), random.f32(), random.f32(), 1.0);
    let crowd = rig.renderer.writer().add_instanced(rig.scene, &primitives[0], Transform::IDENTITY, &[]).unwrap();
    let mut proxies: Vec<ProxyId> = Vec::new();
    for round in 0..40 {
        // Few changes edit the tree, and many have it built anew.
        for _ in 0..if round % 10 == 0 { 150 } else { 6 } {
            let (writer, index) = (rig.renderer.writer(), random.usize(..proxies.len().max(1)));
            match random.u8(..if proxies.is_empty() { 1 } else { 10 }) {
                0..3 => {
                    proxies.push(writer.add(rig.scene, &primitives[random.usize(..2)], place(&mut random)).unwrap())
                }
                3 => writer.remove(proxies.swap_remove(index)).unwrap(),
                4 | 5 => writer.set_transform(proxies[index], place(&mut random)).unwrap(),
                6 => writer.set_tint(proxies[index], color(&mut random)).unwrap(),
                7 => writer
                    .set_layers(proxies[index], random.u8(..2))
                    .and(writer.set_partition(proxies[index], random.u32(..2)))
                    .unwrap(),
                8 => writer.set_primitive(proxies[index], &primitives[random.usize(..2)]).unwrap(),
                _ => {
                    let instances: Vec<_> = (0..random.usize(..4))
                        .map(|_| Instance::new(place(&mut random)).with_tint(color(&mut random)))
                        .collect();
                    writer
                        .set_instances(crowd, 0, &instances)
                        .and(writer.truncate_instances(crowd, instances.len()))
                        .unwrap();
                }
            }
        }
        if round % 7 == 3 {
            let positions = shapes::quad(Vec2::splat(random.u8(1..4) as f32 / 4.0)).positions;
            rig.writer().update_mesh(&meshes[0], Vertices::new(positions, Vec::new())).unwrap();
            rig.writer().update_material(&material, unlit([255, random.u8(100..), 255])).unwrap();
        }
        let (direct, picture) = (direct_picture(&mut rig), rig.picture());
        assert!(
            count_of(&picture, BLACK) < 4000 && share_differing(&direct.rgba, &picture.rgba, 1) == 0.0,
            "round {round}"
        );
    }
}

#[test]
fn skinned_and_morphed_meshes_cast_their_posed_shadows() {
    let mut data = shapes::quad(Vec2::ONE);
    data.influences = vec![vec![Influences { joints: [0, 1, 0, 0], weights: [0.5, 0.5, 0.0, 0.0] }; 4]];
    data.morph_targets = vec![with(MorphTarget::default(), |target| target.positions = vec![Vec3::X; 4])];
    let mut rig = traced(1);
    add_sun(&mut rig);
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    let primitive = rig.primitive(&Mesh::new(data).unwrap(), unlit(RED));
    let rest = Pose::new(&[Affine3::IDENTITY; 2], &[0.0]);
    let [posed, _] = [0.0, -3.0]
        .map(|y| rig.renderer.writer().add_skeletal(rig.scene, &primitive, at_depth(0.0, y, 2.0), rest).unwrap());
    for (lift, weight) in [(0.0, 0.0), (2.0, 0.0), (1.0, 3.0)] {
        let joints = [Affine3::IDENTITY, Affine3::from_translation(Vec3::Y * 2.0 * lift)];
        rig.writer().set_pose(posed, Pose::new(&joints, &[weight])).unwrap();
        let picture = rig.picture();
        let colors = [(weight, lift), (weight - 2.0, lift), (0.0, -3.0)].map(|(x, y)| color_at(&picture, x, y));
        assert_eq!((colors, count_of(&picture, RED), count_of(&picture, BLACK)), ([RED, BLACK, RED], 128, 128));
    }
}

#[test]
fn a_material_that_begins_to_glow_lights_the_room() {
    let (mut rig, material) = (traced(4), Arc::new(double_sided(chalk(Vec3::ZERO))));
    rig.show(&square(8.0), chalk(Vec3::ONE), at(0.0, 0.0));
    // So small that a bounced ray would hardly ever find it.
    let lamp = rig.primitive(&square(0.01), material.clone());
    let proxy = rig.add(&lamp, at_depth(0.5, 0.0, 2.0));
    assert_eq!(rig.middle(), BLACK);
    rig.writer().update_material(&material, double_sided(chalk(Vec3::ZERO).with_emissive(Vec3::splat(1e5)))).unwrap();
    assert!(rig.middle()[0] > 200);
    rig.writer().set_transform(proxy, at_depth(0.0, 0.0, -2.0)).unwrap();
    assert_eq!(rig.middle(), BLACK);
}

#[test]
fn a_scene_far_from_the_worlds_zero_has_the_same_picture() {
    let mut rig = traced(4);
    add_sun(&mut rig);
    let proxies = [(8.0, 0.0), (1.0, 0.25)]
        .map(|(side, z)| rig.show(&square(side), chalk(Vec3::splat(0.5)), at_depth(0.0, 0.0, z)));
    let near = rig.picture();
    rig.view.origin = DVec3::new(4e6, -3e6, 5e6);
    for proxy in proxies {
        rig.renderer.writer().set_origin(proxy, rig.view.origin).unwrap();
    }
    assert!(rig.picture() == near && color_at(&near, -0.6, 0.0) != color_at(&near, 0.6, 0.0));
}

#[test]
fn the_bvh_is_built_on_demand_follows_the_change_and_is_freed() {
    let mut rig = Rig::noop();
    let primitive = rig.primitive(&cube(), chalk(Vec3::ONE));
    // A tenth of them are all in one place.
    let place = |i: u32| if i < 2000 { Vec3::ZERO } else { Vec3::new((i % 200) as f32, (i / 200) as f32, -50.0) * 2.0 };
    let places: Vec<_> = (0..20_000).map(|i| Affine3A::from_translation(place(i))).collect();
    let proxies = rig.renderer.writer().add_batch(rig.scene, &primitive, &places).unwrap();
    let before = rig.frame().scene_bytes;

    let mut rig = tracing(rig, 1);
    let built = rig.frame();
    assert!(built.scene_bytes > before + 20_000 * 200 && built.upload_bytes > 20_000 * 200);
    rig.writer().set_transform(proxies[7777], at(50.0, 9.0)).unwrap();
    rig.writer().remove(proxies[9999]).unwrap();
    let uploaded = rig.frame().upload_bytes;
    assert!(uploaded < 80_000, "{uploaded}");

    rig.view.lighting = Lighting::Direct;
    assert_eq!((0..70).map(|_| rig.frame().scene_bytes).min(), Some(before));
}

#[test]
fn thousands_of_instances_in_one_place_and_one_that_is_sheared_flat_are_all_seen() {
    let mut rig = traced(1);
    let (tile, stack) =
        (rig.primitive(&square(1.0), unlit(RED)), vec![proscenium::command::Instance::new(at(0.0, 0.0)); 5000]);
    rig.renderer.writer().add_instanced(rig.scene, &tile, at(-2.0, 0.0), &stack).unwrap();
    let flat = proscenium::glam::Affine3A::from_scale(Vec3::new(1.0, 1.0, 0.0))
        * proscenium::glam::Affine3A::from_rotation_y(0.5);
    let block = rig.primitive(&cube(), unlit(GREEN));
    rig.renderer
        .writer()
        .add(rig.scene, &block, proscenium::glam::Affine3A::from_translation(Vec3::X * 2.0) * flat)
        .unwrap();
    assert_eq!(rig.colors([(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)]), [RED, BLACK, GREEN]);
}
