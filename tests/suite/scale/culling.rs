use fastrand::Rng;
use proscenium::{
    asset::{Influences, Material, Mesh, Transform, color, shapes},
    command::{Image, Pose, Primitive},
    glam::{Affine3, Quat, Vec3},
    render::Culling,
};

use super::on_square;
use crate::support::*;

fn hue(index: usize) -> Material {
    Material::unlit(color::hsl((index * 37 % 360) as f32, 1.0, 0.5))
}

#[test]
fn of_many_materials_only_those_in_view_are_drawn() {
    let pictures = [(Culling::Cpu, false), (Culling::Gpu, false), (Culling::Gpu, true)].map(|(culling, occludes)| {
        let (mut rig, cube) = (Rig::with(|options| options.culling = culling), cube());
        rig.view.occlusion_culling = occludes;
        let proxies: Vec<_> = (0..81 * 81).map(|i| rig.show(&cube, hue(i), on_square(i, 81, 2.0))).collect();
        let whole = rig.picture();
        assert!((25..=50).contains(&rig.frame().draws), "{culling:?}: {}", rig.frame().draws);
        rig.writer().remove(proxies[81 * 81 / 2]).unwrap();
        assert!(color_at(&whole, 0.0, 0.0) != BLACK && rig.middle() == BLACK);
        [whole, rig.picture()]
    });
    assert!(pictures.iter().all(|own| *own == pictures[0]));
}

#[test]
fn leaving_out_empty_indirect_draws_changes_no_pixel() {
    let picture = |culling, baseline_device| {
        let mut rig = Rig::with(|options| (options.culling, options.baseline_device) = (culling, baseline_device));
        rig.look_from(Vec3::new(0.0, -9.0, 4.0), Vec3::ZERO);
        rig.view.size = (128, 128).into();
        let materials = [0, 5].map(|index| rig.writer().add_material(hue(index)));
        // Each material has 200 draws, of which most are empty.
        for i in 0..200 {
            let mut ball = shapes::sphere(0.3 + i as f32 / 1000.0, 8);
            ball.append_lod(0.06, &shapes::cuboid(Vec3::splat(0.4)));
            let mesh = rig.writer().add_mesh(&Mesh::new(ball).unwrap());
            rig.add(&Primitive::new(mesh, &[materials[i % 2]]), on_square(i, 15, 1.2));
        }
        rig.picture()
    };
    let expected = picture(Culling::Cpu, false);
    assert!(count_of(&expected, BLACK) < 14_000);
    assert!(picture(Culling::Gpu, false) == expected && picture(Culling::Gpu, true) == expected);
}

#[test]
fn a_crowd_that_drifts_and_turns_inside_out_is_drawn_as_if_it_were_new() {
    const SIDE: usize = 80;
    // It creeps into the view from far to its left, and passes through a scale of zero.
    let place = |i: usize, frame: usize| {
        let home = on_square(i, SIDE, 0.5).translation + Vec3::X * (frame as f32 * 0.04 - 26.0);
        let scale = Vec3::new(0.3 - frame as f32 * 0.0035, 0.3, 0.3);
        Transform::from_translation(home).with_scale(scale)
    };
    let stage = |culling, frame| {
        let mut rig = Rig::with(|options| options.culling = culling);
        let primitive = rig.primitive(&square(1.0), unlit(RED));
        let proxies: Vec<_> = (0..SIDE * SIDE).map(|i| rig.add(&primitive, place(i, frame))).collect();
        (rig, proxies)
    };
    for culling in [Culling::Cpu, Culling::Gpu] {
        let (mut rig, proxies) = stage(culling, 0);
        let mut shown = 0;
        for frame in 1..=180 {
            let moves: Vec<_> = proxies.iter().enumerate().map(|(i, &proxy)| (proxy, place(i, frame))).collect();
            rig.writer().set_transforms(&moves).unwrap();
            rig.renderer.end_frame().unwrap();
            if frame % 12 == 0 {
                let expected = stage(Culling::Off, frame).0.picture();
                assert!(rig.picture() == expected, "{culling:?}, frame {frame}");
                shown += usize::from(count_of(&expected, RED) > 0);
            }
        }
        assert!((5..15).contains(&shown), "it must come into view on the way: {shown}");
    }
}

#[test]
fn dropping_what_covers_no_pixel_changes_no_pixel() {
    let picture = |culling| -> Image {
        let (mut rig, mut random) = (Rig::with(|options| options.culling = culling), Rng::with_seed(3));
        rig.look_from(Vec3::new(3.0, 2.0, 30.0), Vec3::ZERO);
        let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let mut place = |size: f32| Transform {
            translation: vector() * 24.0,
            rotation: Quat::from_scaled_axis(vector() * 6.0),
            scale: vector() * size,
        };
        let mut ball = shapes::sphere(1.0, 16);
        let bend = |position: &Vec3| Influences {
            joints: [0, 1, 0, 0],
            weights: [1.1 - position.y, 1.1 + position.y, 0.0, 0.0],
        };
        ball.influences = vec![ball.positions.iter().map(bend).collect()];
        let (speck, ball) =
            (rig.primitive(&cube(), unlit(RED)), rig.primitive(&Mesh::new(ball).unwrap(), unlit(GREEN)));
        (0..3000).for_each(|_| _ = rig.add(&speck, place(0.8)));
        for _ in 0..60 {
            let joints = [Affine3::IDENTITY, Affine3::from_rotation_translation(place(1.0).rotation, Vec3::X)];
            rig.renderer.writer().add_skeletal(rig.scene, &ball, place(3.0), Pose::new(&joints, &[])).unwrap();
        }
        rig.picture()
    };
    let expected = picture(Culling::Off);
    assert!(count_of(&expected, RED) > 200 && count_of(&expected, GREEN) > 100);
    assert!(picture(Culling::Cpu) == expected);
}
