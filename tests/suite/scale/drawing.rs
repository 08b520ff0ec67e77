use std::sync::Arc;

use proscenium::{
    asset::{ColorSpace, Light, Material, Shadow, Texture, Transform},
    command::{Overlay, OverlayVertex, PixelFormat, ProxyId},
    embed::Scene,
    glam::{UVec2, Vec2, Vec3},
    render::Culling,
};

use super::on_square;
use crate::support::*;

/// A wall under a sun and two lamps, with a cube in front of the left lamp. Its maps are of two sizes.
fn lamplit(mut rig: Rig, cube_y: f32) -> (Rig, ProxyId) {
    (rig.view.shadows, rig.view.local_shadows, rig.view.shadow_detail) = (true, true, 0.25);
    rig.show(&square(8.0), Material::new(Vec3::ONE), Transform::from_xyz(0.0, 0.0, -1.0));
    let mover = rig.show(&cube(), Material::new(Vec3::X), at(-2.0, cube_y));
    rig.show(&cube(), Material::new(Vec3::Y), at(2.5, 0.5));
    let lamp = Light::point(Vec3::ONE, 6.0).with_range(3.5).with_shadow(Shadow::default());
    let sun = Light::directional(Vec3::ONE, 0.5).with_shadow(Shadow::default());
    for (light, x) in [(lamp, -3.0), (lamp, 3.0), (sun, 0.0)] {
        rig.renderer.writer().add_light(rig.scene, &light, Transform::from_xyz(x, 0.0, 1.2)).unwrap();
    }
    (rig, mover)
}

#[test]
fn thousands_of_casters_that_move_far_away_redraw_no_shadow_map() {
    let (mut rig, mover) = lamplit(Rig::noop(), 0.0);
    let (primitive, far) = (rig.primitive(&cube(), unlit(RED)), |i, y| at(5000.0 + i as f32, y));
    let crowd: Vec<_> = (0..5000).map(|i| rig.add(&primitive, far(i, 0.0))).collect();
    assert_eq!(rig.frame().shadow_maps_drawn, 16);
    for moves_near in [false, true] {
        crowd.iter().enumerate().for_each(|(i, &proxy)| rig.writer().set_transform(proxy, far(i, 1.0)).unwrap());
        if moves_near {
            rig.writer().set_transform(mover, at(-2.0, 0.5)).unwrap();
        }
        let drawn = rig.frame().shadow_maps_drawn;
        assert!(if moves_near { (2..=10).contains(&drawn) } else { drawn == 0 }, "{drawn}");
    }
}

#[test]
fn maps_that_share_a_layer_are_kept_while_their_neighbours_are_drawn() {
    for culling in [Culling::Cpu, Culling::Gpu] {
        let rig = || Rig::with(|options| options.culling = culling);
        let (mut moved, mover) = lamplit(rig(), -1.0);
        let before = moved.picture();
        moved.writer().set_transform(mover, at(-2.0, 1.0)).unwrap();
        let after = moved.picture();
        assert!(moved.renderer.stats().shadow_maps_drawn < 16);
        assert!(after != before && after == lamplit(rig(), 1.0).0.picture(), "{culling:?}");
    }
}

#[test]
fn shadow_maps_are_counted_and_many_small_viewports_get_small_ones() {
    let mebibytes = [1, 30].map(|count| {
        let mut rig = Rig::noop();
        rig.view.shadows = true;
        let sun = Light::directional(Vec3::ONE, 1.0).with_shadow(Shadow::default());
        rig.renderer.writer().add_light(rig.scene, &sun, Transform::IDENTITY).unwrap();
        let viewports: Vec<_> = (0..count).map(|_| rig.writer().create_viewport(PixelFormat::Rgba8Unorm)).collect();
        viewports.iter().for_each(|viewport| rig.renderer.writer().draw_to(viewport, &rig.view).unwrap());
        rig.renderer.flush().unwrap();
        rig.renderer.stats().scene_bytes >> 20
    });
    assert_eq!(mebibytes, [64, 120]);
}

#[test]
fn a_depth_prepass_changes_no_pixel_and_comes_by_itself_with_costly_materials() {
    for (culling, msaa) in [(Culling::Cpu, false), (Culling::Gpu, true)] {
        let [without, with] = [false, true].map(|is_on| {
            let mut rig = Rig::with(|options| (options.culling, options.depth_prepass) = (culling, Some(is_on)));
            rig.look_from(Vec3::new(5.0, -4.0, 3.0), Vec3::ZERO);
            (rig.view.msaa, rig.view.ambient) = (msaa, Vec3::ONE);
            let mut coated = Material::new(Vec3::Z);
            coated.clearcoat.strength = 1.0;
            let looks =
                [Material::new(Vec3::X), coated, unlit(GREEN).blended(0.5)].map(|own| rig.primitive(&cube(), own));
            (0..49).for_each(|i| _ = rig.add(&looks[i % 3], on_square(i, 7, 0.9)));
            (rig.picture(), rig.frame().draws)
        });
        assert!(count_of(&with.0, BLACK) < 2500 && with.0 == without.0, "{culling:?}");
        assert_eq!(with.1, without.1 + 2);
    }

    let (mut rig, mut coated) = (Rig::noop(), Material::default());
    rig.show(&cube(), Material::default(), at(0.0, 0.0));
    assert_eq!(rig.frame().draws, 1);
    coated.clearcoat.strength = 1.0;
    rig.show(&cube(), coated, at(1.0, 0.0));
    assert_eq!(rig.frame().draws, 4);
}

#[test]
fn an_overlay_of_many_pieces_keeps_each_ones_texture_clip_and_order() {
    let colors = [RED, GREEN, BLUE, WHITE, [255, 255, 0], [0, 255, 255]];
    let textures = colors.map(|[r, g, b]| Texture::new(1, 1, vec![r, g, b, 255], ColorSpace::Srgb).unwrap());
    let (mut rig, mut overlay) = (Rig::new(), Overlay::default());
    // Each is two pixels wide, and the next covers half of it. The last row is clipped away.
    let texture_of = |i: u32| (if i < 2048 { i % 2 } else { i * 5 % 6 }) as usize;
    for i in 0..64 * 64 {
        let corner = UVec2::new(i % 64, i / 64).as_vec2();
        let vertex = |uv: Vec2| OverlayVertex { position: corner + uv * Vec2::new(2.0, 1.0), uv, color: [255; 4] };
        let clip = [UVec2::ZERO, UVec2::new(64, if i / 64 == 63 { 63 } else { 64 })];
        let vertices = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(vertex);
        overlay.add_triangles(&textures[texture_of(i)], &vertices, &[0, 1, 2, 0, 2, 3], clip);
    }
    rig.view.overlay = Some(Arc::new(overlay));
    let picture = rig.picture();
    for i in 0..64 * 64 {
        let expected = if i / 64 == 63 { BLACK } else { colors[texture_of(i)] };
        assert_eq!(pixel(&picture, i % 64, i / 64)[..3], expected, "piece {i}");
    }
}

#[test]
fn lines_of_all_colours_share_a_material_and_keep_their_colour() {
    let mut rig = Rig::new();
    let mut scene = Scene::new(rig.writer());
    rig.view.scene = scene.id();
    let ends = |y: f32| [Vec3::new(-3.0, y, 0.0), Vec3::new(3.0, y, 0.0)];
    let lines = [(Vec3::X, -2.0), (Vec3::Y, 0.0), (Vec3::new(1.0, 0.0, 1.0), 2.0)]
        .map(|(color, y)| scene.add_line(&ends(y), color, 4.0));
    scene.update(rig.writer(), 0.0).unwrap();
    scene.set_line(lines[1], &ends(1.0)).unwrap();
    scene.set_tint(lines[2], Vec3::Z.extend(1.0)).unwrap();
    scene.update(rig.writer(), 0.0).unwrap();
    assert_eq!(rig.colors([(0.0, -2.0), (0.0, 0.0), (0.0, 1.0), (0.0, 2.0)]), [RED, BLACK, GREEN, BLUE]);
    assert_eq!((rig.frame().materials, rig.frame().meshes), (1, 1));
}

#[test]
fn a_further_scene_uploads_no_studio_light() {
    let mut rig = Rig::noop();
    let [first, second] = [(); 2].map(|()| {
        let scene = Scene::new(rig.writer());
        rig.view = scene.framed_view((64, 64));
        let uploaded = rig.frame().upload_bytes;
        scene.destroy(rig.writer()).unwrap();
        uploaded
    });
    assert!(first > 256 << 10 && second < 32 << 10, "{first} {second}");
}
