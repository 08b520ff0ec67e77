//! Culling, levels of detail, batching and the order of drawing.

use std::sync::Arc;

use proscenium::{
    asset::{Light, Material, Mesh, MeshData, Projection, Shadow, Topology, Transform},
    command::Instance,
    glam::{UVec2, Vec3, Vec4},
    render::Culling,
};

use crate::support::*;

/// What the view drew, as whichever processor culled it counted.
fn drawn(rig: &mut Rig) -> u64 {
    let stats = rig.frame();
    stats.instances_drawn.unwrap_or_else(|| stats.gpu.filter(|gpu| gpu.frame == stats.frame).unwrap().instances_drawn)
}

fn counting(culling: Culling) -> Rig {
    Rig::with(|options| (options.culling, options.gpu_stats) = (culling, true))
}

// PROXY-26
#[test]
fn a_view_skips_what_is_outside_it_or_too_far() {
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = counting(culling);
        let mut primitive = rig.primitive(&square(1.0), unlit(WHITE));
        for place in [
            at(0.0, 0.0),
            at(4.4, 0.0),
            at(5.0, 0.0),
            at(0.0, -5.0),
            Transform::from_xyz(0.0, 0.0, 11.0),
            Transform::from_xyz(0.0, 0.0, -11.0),
        ] {
            rig.add(&primitive, place);
        }
        assert_eq!(drawn(&mut rig), 2, "{culling:?}");
        for (distance, x) in [(9.0, -2.0), (10.0, 2.0)] {
            primitive.options.draw_distance = distance;
            rig.add(&primitive, at(x, 0.0));
        }
        assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0), (3.95, 0.0)]), [BLACK, WHITE, WHITE]);
    }
}

// PROXY-26
#[test]
fn whole_cells_are_rejected_in_whatever_order_things_were_added() {
    let mut rig = Rig::noop();
    let (primitive, mut random) = (rig.primitive(&cube(), Material::default()), fastrand::Rng::with_seed(1));
    let places: Vec<_> =
        (0..100_000).map(|_| at(random.f32() * 2000.0 - 1000.0, random.f32() * 2000.0 - 1000.0)).collect();
    let proxies = rig.renderer.writer().add_batch(rig.scene, &primitive, &places).unwrap();
    assert!((1..10_000).contains(&rig.frame().instances_considered));
    // Everything changes places.
    rig.writer().set_transforms(&proxies.into_iter().zip(places.into_iter().rev()).collect::<Vec<_>>()).unwrap();
    assert!((1..10_000).contains(&rig.frame().instances_considered));
}

// PROXY-26
#[test]
fn a_caster_off_screen_still_casts_into_view() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        (rig.view.shadows, rig.view.shadow_detail) = (true, 0.25);
        rig.show(&square(8.0), Material::default(), at(0.0, 0.0));
        let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Shadow::default());
        rig.renderer
            .writer()
            .add_light(rig.scene, &sun, Transform::IDENTITY.looking_along(Vec3::new(-1.0, 0.0, -1.0)))
            .unwrap();
        let mut caster = rig.primitive(&cube(), Material::default());
        rig.add(&caster, Transform::from_xyz(30.0, 2.0, 30.0));
        caster.options.casts_shadow = false;
        rig.add(&caster, Transform::from_xyz(30.0, -2.0, 30.0));
        let [shadowed, lit, beside] = rig.colors([(0.0, 2.0), (0.0, -2.0), (3.0, 2.0)]);
        assert!(shadowed == BLACK && lit[0] > 200 && beside == lit, "{culling:?}: {shadowed:?} {lit:?} {beside:?}");
    }
}

/// A square of side √2, and so a bounding sphere of diameter 2, that is red, then green, then blue.
fn three_levels() -> Arc<Mesh> {
    let level = |rgb: Vec3| {
        let mut data = square(2f32.sqrt()).data().clone();
        data.colors = vec![rgb.extend(1.0); 4];
        data
    };
    let mut data = level(Vec3::X);
    data.append_lod(0.2, &level(Vec3::Y));
    data.append_lod(0.1, &level(Vec3::Z));
    Mesh::new(data).unwrap()
}

// PROXY-27
#[test]
fn the_level_of_detail_follows_screen_size() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let mut primitive = rig.primitive(&three_levels(), unlit(WHITE));
        let mut proxy = rig.add(&primitive, at(0.0, 0.0));
        rig.view.projection = Projection::perspective(90f32.to_radians(), 0.1);
        // A square view of 90° is 2d across at a distance of d, so the screen size is 1/d.
        let from = |rig: &mut Rig, distance| {
            rig.view.world_from_view = Transform::from_xyz(0.0, 0.0, distance).into();
            rig.middle()
        };
        assert_eq!(
            [4.9, 5.1, 9.9, 10.1].map(|distance| from(&mut rig, distance)),
            [RED, GREEN, GREEN, BLUE],
            "{culling:?}"
        );
        assert_eq!((rig.renderer.stats().added, rig.renderer.stats().draw_commands_built), (0, 0));

        rig.view.size = UVec2::new(128, 64);
        assert_eq!([2.4, 2.6].map(|distance| from(&mut rig, distance)), [RED, GREEN], "the larger dimension counts");
        for (min_lod, forced_lod, expected) in
            [(1, None, [GREEN, BLUE]), (1, Some(0), [RED, RED]), (0, Some(7), [BLUE, BLUE])]
        {
            (primitive.options.min_lod, primitive.options.forced_lod) = (min_lod, forced_lod);
            rig.writer().remove(proxy).unwrap();
            proxy = rig.add(&primitive, at(0.0, 0.0));
            assert_eq!([2.0, 12.0].map(|distance| from(&mut rig, distance)), expected);
        }
    }
}

// PROXY-28
#[test]
fn draw_commands_are_built_once() {
    let mut rig = Rig::noop();
    let primitive = rig.primitive(&three_levels(), unlit(WHITE));
    let proxy = rig.add(&primitive, at(0.0, 0.0));
    assert_eq!(rig.frame().draw_commands_built, 3);
    assert_eq!(rig.frame().draw_commands_built, 0);
    rig.look_from(Vec3::splat(30.0), Vec3::ZERO);
    rig.writer().set_transform(proxy, at(1.0, 1.0)).unwrap();
    rig.add(&primitive, at(2.0, 0.0));
    let stats = rig.frame();
    assert_eq!((stats.draw_commands_built, stats.pipelines_built), (0, 0));
}

// PROXY-29
#[test]
fn equal_commands_merge_into_one_draw_with_the_same_picture() {
    let draw = |shares: bool| {
        let mut rig = Rig::new();
        let (mesh, material) = (square(0.5), Arc::new(unlit(GREEN)));
        for i in 0..36 {
            let primitive = rig.primitive(&mesh, if shares { material.clone() } else { Arc::new(unlit(GREEN)) });
            rig.add(&primitive, at((i % 6) as f32 - 3.0, (i / 6) as f32 - 3.0));
        }
        (rig.picture(), rig.renderer.stats().draws)
    };
    let ((merged, few), (apart, many)) = (draw(true), draw(false));
    assert_eq!((few, many, count_of(&merged, GREEN)), (1, 36, 36 * 16));
    assert_eq!(merged, apart);
}

// PROXY-29
#[test]
fn blended_things_are_drawn_from_back_to_front() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let mesh = square(2.0);
        let [red, blue] = [RED, BLUE].map(|rgb| rig.primitive(&mesh, unlit(rgb).blended(0.5)));
        for (primitive, z) in [(&red, 3.0), (&red, 1.0), (&blue, 2.0), (&blue, -1.0)] {
            rig.add(primitive, Transform::from_xyz(0.0, 0.0, z));
        }
        rig.show(&mesh, unlit(GREEN), at(0.0, 0.0));
        assert_near(rig.middle(), [0.625, 0.125, 0.25].map(encoded), 1);
    }
}

// FILE-5
#[test]
fn mirrored_instances_keep_their_faces_and_lighting() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.renderer.writer().add_light(rig.scene, &Light::directional(Vec3::ONE, 1.0), Transform::IDENTITY).unwrap();
        let primitive = rig.primitive(&square(1.0), Material::default());
        let scaled = |x, scale| Instance::new(at(x, 0.0).with_scale(Vec3::new(scale, 1.0, 1.0))).with_tint(Vec4::ONE);
        let field = rig
            .renderer
            .writer()
            .add_instanced(rig.scene, &primitive, at(0.0, 0.0), &[scaled(-2.0, 1.0), scaled(2.0, -1.0)])
            .unwrap();
        let [plain, mirrored] = rig.colors([(-2.0, 0.0), (2.0, 0.0)]);
        assert!(plain[0] > 100 && mirrored == plain);
        for (scale, expected) in [(0.0, BLACK), (1.0, plain), (-1.0, plain)] {
            rig.writer().set_instances(field, 1, &[scaled(2.0, scale)]).unwrap();
            assert_eq!(rig.colors([(2.0, 0.0)]), [expected]);
        }
    }
}

#[test]
fn occlusion_culling_draws_less_and_the_same_picture() {
    for msaa in [false, true] {
        let (mut plain, mut culled) = (counting(Culling::Gpu), counting(Culling::Gpu));
        culled.view.occlusion_culling = true;
        let walls = [&mut plain, &mut culled].map(|rig| {
            (rig.view.msaa, rig.view.size) = (msaa, UVec2::new(157, 93));
            let primitive = rig.primitive(&cube(), unlit(GREEN));
            let behind: Vec<_> = (0..400)
                .map(|i| Transform::from_xyz((i % 20) as f32 * 2.0 - 19.0, (i / 20) as f32 * 2.0 - 19.0, -40.0))
                .collect();
            rig.renderer.writer().add_batch(rig.scene, &primitive, &behind).unwrap();
            rig.show(&square(7.0), unlit(RED), at(0.0, 0.0))
        });
        // The wall and the camera both jump, so last frame's visibility is wrong each time.
        for (wall_x, eye_x) in [(0.0, 0.0), (0.0, 0.0), (3.0, 0.0), (3.0, -4.0), (50.0, 1.0), (0.0, 0.0), (0.0, 0.0)] {
            for (rig, wall) in [&mut plain, &mut culled].into_iter().zip(walls) {
                rig.writer().set_transform(wall, at(wall_x, 0.0)).unwrap();
                rig.look_from(Vec3::new(eye_x, 0.0, 10.0), Vec3::ZERO);
            }
            assert_eq!(culled.picture(), plain.picture());
        }
        let (all, fewer) = (drawn(&mut plain), drawn(&mut culled));
        assert!(all == 401 && fewer < 250, "{fewer} of {all}, with MSAA {msaa}");
    }
}

// FILE-12
#[test]
fn a_scene_far_from_the_origin_looks_the_same() {
    let picture = |origin: Vec3| {
        let mut rig = Rig::new();
        rig.renderer
            .writer()
            .add_light(rig.scene, &Light::point(Vec3::ONE, 9.0), Transform::from_translation(origin + 2.0))
            .unwrap();
        rig.show(&cube(), Material::default(), Transform::from_translation(origin));
        rig.look_from(origin + Vec3::new(1.0, 1.0, 2.0), origin);
        rig.picture()
    };
    let near = picture(Vec3::ZERO);
    assert!(count_of(&near, BLACK) < 3000);
    assert_eq!(share_differing(&near.rgba, &picture(Vec3::splat(100_000.0)).rgba, 1), 0.0);
}

// SCENE-3, PROXY-30
#[test]
fn instances_past_the_first_page_are_drawn_moved_and_removed() {
    const COUNT: usize = (1 << 20) + 100;
    let dot = Mesh::new(MeshData::new(Topology::Points, vec![Vec3::new(0.0625, -0.0625, 0.0)], vec![0])).unwrap();
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = Rig::with(|options| (options.culling, options.baseline_device) = (culling, true));
        let primitive = rig.primitive(&dot, unlit(WHITE));
        let places: Vec<_> =
            (0..COUNT).map(|i| at((i % 1024) as f32 / 512.0 - 3.0, (i / 1024) as f32 / 512.0)).collect();
        let proxies = rig.renderer.writer().add_batch(rig.scene, &primitive, &places).unwrap();
        rig.writer().set_transforms(&[(proxies[0], at(2.0, 2.0)), (proxies[COUNT - 1], at(2.0, -2.0))]).unwrap();
        assert_eq!(rig.colors([(2.0, 2.0), (2.0, -2.0), (-2.0, 1.0)]), [WHITE; 3], "{culling:?}");
        rig.writer().remove_batch(&proxies[1..]).unwrap();
        assert_eq!(count_of(&rig.picture(), WHITE), 1);
    }
}
