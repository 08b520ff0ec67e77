//! Materials, textures and meshes that are updated in place.

use std::{io::Cursor, sync::Arc};

use proscenium::{
    asset::*,
    capture::Replay,
    command::*,
    embed,
    glam::{Affine3, UVec2, Vec2, Vec3, Vec4},
    render::{Backend, Culling},
    world::{Spawn, StaticMesh},
};

use crate::{animation::two_joint_strip, layers::with, support::*};

fn solid(size: UVec2, [r, g, b]: [u8; 3]) -> Vec<u8> {
    [r, g, b, 255].repeat(size.element_product() as usize)
}

fn texture(size: UVec2, color: [u8; 3]) -> Arc<Texture> {
    Texture::new(size.x, size.y, solid(size, color), ColorSpace::Srgb).unwrap()
}

fn textured(texture: &Arc<Texture>) -> Material {
    with(unlit(WHITE), |material| material.base_color_texture = Some(texture.clone().into()))
}

fn shifted(mesh: &Mesh, by: Vec3) -> Vertices {
    Vertices::new(mesh.data().positions.iter().map(|position| position + by).collect(), Vec::new())
}

#[track_caller]
fn assert_nothing_rebuilt(rig: &Rig) {
    let FrameStats { added, removed, draw_commands_built, updated, .. } = *rig.renderer.stats();
    assert_eq!(([added, removed, draw_commands_built], updated > 0), ([0; 3], true));
}

/// A floor and a sun, with a camera that sees the shadow of what stands at the origin.
fn sunlit(culling: Culling) -> Rig {
    let mut rig = Rig::with(|options| options.culling = culling);
    rig.show(&square(12.0), Material::default(), Transform::from_xyz(0.0, 0.0, -2.0));
    let mut shadow = Shadow::default();
    (shadow.resolution, shadow.cascades, shadow.distance) = (256, 1, 20.0);
    let sun = Light::directional(Vec3::ONE, 2.0).with_shadow(shadow);
    rig.renderer.writer().add_light(rig.scene, &sun, Transform::IDENTITY.looking_along(Vec3::NEG_ONE)).unwrap();
    rig.view.shadows = true;
    rig
}

#[test]
fn a_colour_changes_for_every_user_of_the_material_and_rebuilds_nothing() {
    let (mut rig, shared, mesh) = (Rig::new(), Arc::new(unlit(RED)), square(1.0));
    let primitive = rig.primitive(&mesh, shared.clone());
    rig.add(&primitive, at(-2.0, 0.0));
    let actor = rig.world.spawn(Spawn::component(StaticMesh::new(&mesh, &shared))).unwrap();
    rig.show(&mesh, unlit(RED), at(2.0, 0.0));
    let points = [(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)];
    assert_eq!(rig.colors(points), [RED; 3]);
    let proxy = rig.world.scene_data(actor).unwrap().proxy;

    rig.writer().update_material(&shared, unlit(GREEN)).unwrap();
    assert_eq!(rig.colors(points), [GREEN, GREEN, RED]);
    assert_nothing_rebuilt(&rig);
    rig.world.update_material(&shared, unlit(BLUE)).unwrap();
    assert_eq!(rig.colors(points), [BLUE, BLUE, RED]);
    assert_nothing_rebuilt(&rig);
    assert_eq!(rig.world.scene_data(actor).unwrap().proxy, proxy);
}

#[test]
fn any_change_of_material_draws_as_a_new_material_would() {
    let holes = Texture::new(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 0], ColorSpace::Srgb).unwrap();
    let masked = |cutoff| with(textured(&holes), |material| material.alpha_mode = AlphaMode::Mask(cutoff));
    let materials = [
        Material::new(Vec3::X),
        Material::new(Vec3::Y).blended(0.5),
        textured(&holes),
        masked(0.3),
        masked(0.9),
        textured(&texture(UVec2::ONE, BLUE)),
        with(Material::default(), |material| material.transmission.strength = 1.0),
        with(Material::new(Vec3::Z), |material| material.clearcoat.strength = 1.0),
    ];
    let populate = |rig: &mut Rig, material: Arc<Material>| {
        let primitive = rig.primitive(&square(2.0), material);
        let field =
            rig.renderer.writer().add_instanced(rig.scene, &primitive, at(2.0, 2.0), &[Instance::new(at(0.0, 0.0))]);
        [rig.add(&primitive, at(0.0, 0.0)), field.unwrap()]
    };
    for culling in [Culling::Cpu, Culling::Gpu] {
        let (mut updated, mut fresh, identity) = (sunlit(culling), sunlit(culling), Arc::new(Material::default()));
        let [_, field] = populate(&mut updated, identity.clone());
        let mut random = fastrand::Rng::with_seed(3);
        for index in (0..materials.len()).chain((0..12).map(|_| random.usize(..materials.len()))) {
            updated.picture();
            updated.writer().update_material(&identity, materials[index].clone()).unwrap();
            let proxies = populate(&mut fresh, materials[index].clone().into());
            // An instance that is added later must follow the material too.
            for (rig, field) in [(&mut updated, field), (&mut fresh, proxies[1])] {
                rig.writer().set_instances(field, 1, &[Instance::new(at(-4.0, 0.0))]).unwrap();
            }
            assert!(updated.picture() == fresh.picture(), "material {index} with {culling:?} culling");
            updated.writer().truncate_instances(field, 1).and(fresh.writer().remove_batch(&proxies)).unwrap();
        }
        updated.writer().update_material(&identity, Material::default()).unwrap();
        assert_eq!(updated.frame().textures, 0, "the textures of earlier values are freed");
    }
}

#[test]
fn a_region_of_a_texture_changes_with_its_mipmaps() {
    for backend in [Backend::Auto, Backend::Gl] {
        let (size, mut rig) = (UVec2::new(100, 63), Rig::with(|options| options.backend = backend));
        let (picture, mut expected) =
            (texture(size, RED), image::RgbaImage::from_vec(size.x, size.y, solid(size, RED)).unwrap());
        // From magnified down to a few texels of the smallest levels.
        let show = |rig: &mut Rig, texture: &Arc<Texture>| {
            [(5.0, -1.5, 1.5), (2.0, 2.5, 2.5), (0.75, 2.5, 0.0), (0.25, 2.5, -2.0)]
                .map(|(side, x, y)| rig.show(&square(side), textured(texture), at(x, y)))
        };
        show(&mut rig, &picture);
        let mut fresh = Rig::with(|options| options.backend = backend);
        rig.picture();
        for (origin, region, color) in [
            ((0, 0), (50, 63), GREEN),
            ((71, 40), (29, 23), BLUE),
            ((0, 0), (100, 63), WHITE),
            ((3, 5), (33, 21), BLACK),
        ] {
            let rgba = solid(region.into(), color);
            let patch = image::RgbaImage::from_vec(region.0, region.1, rgba.clone()).unwrap();
            image::imageops::replace(&mut expected, &patch, origin.0.into(), origin.1.into());
            rig.writer().update_texture(&picture, origin, region, rgba).unwrap();
            let proxies = show(&mut fresh, &Texture::new(size.x, size.y, expected.to_vec(), ColorSpace::Srgb).unwrap());
            assert_eq!(
                share_differing(&rig.picture().rgba, &fresh.picture().rgba, 4),
                0.0,
                "{origin:?} on {backend:?}"
            );
            assert_nothing_rebuilt(&rig);
            fresh.writer().remove_batch(&proxies).unwrap();
        }
        assert!(rig.renderer.stats().scene_upload_bytes < 33 * 21 * 5, "only the region is uploaded");
    }
}

#[test]
fn an_overlay_shows_an_updated_texture_and_so_does_one_past_the_size_limit() {
    let mut rig = Rig::with(|options| options.baseline_device = true);
    let (wide, small) = (texture(UVec2::new(9000, 1), RED), texture(UVec2::ONE, RED));
    rig.show(&square(2.0), textured(&wide), at(0.0, 0.0));
    let corner = |x, y| OverlayVertex { position: Vec2::new(x, y), uv: Vec2::ZERO, color: [255; 4] };
    let mut overlay = Overlay::default();
    overlay.add_triangles(
        &small,
        &[corner(0.0, 0.0), corner(30.0, 0.0), corner(0.0, 30.0)],
        &[0, 1, 2],
        [UVec2::ZERO, UVec2::MAX],
    );
    rig.view.overlay = Some(overlay.into());
    for color in [GREEN, BLUE] {
        for texture in [&wide, &small] {
            rig.writer().update_texture(texture, (0, 0), texture.size(), solid(texture.size(), color)).unwrap();
        }
        assert_eq!(rig.colors([(0.0, 0.0), (-3.5, 3.5)]), [color; 2]);
    }
}

#[test]
fn moved_vertices_are_culled_shadowed_and_picked_as_a_new_mesh_would_be() {
    let (ball, strip) = (shapes::sphere(0.7, 9), two_joint_strip().data().clone());
    let populate = |rig: &mut Rig, [ball, strip]: &[Arc<Mesh>; 2]| {
        let [ball, strip] = [ball, strip].map(|mesh| rig.primitive(mesh, Material::new(Vec3::X)));
        let joints = [Affine3::IDENTITY, Affine3::from_translation(Vec3::Y)];
        let posed = rig.renderer.writer().add_skeletal(rig.scene, &strip, at(-41.0, -2.0), Pose::new(&joints, &[]));
        [rig.add(&ball, at(-40.0, 0.0)), rig.add(&ball, at(-38.0, 2.0)), posed.unwrap()]
    };
    for culling in [Culling::Cpu, Culling::Gpu] {
        let (mut updated, mut fresh) = (sunlit(culling), sunlit(culling));
        let meshes = [&ball, &strip].map(|data| Mesh::new(data.clone()).unwrap());
        let proxies = populate(&mut updated, &meshes);
        let empty = updated.picture();
        // All start far out of view, so stale bounds would cull them.
        for shift in [Vec3::X * 40.0, Vec3::new(39.0, -1.0, 0.5)] {
            let moved = meshes.each_ref().map(|mesh| {
                let mut vertices = shifted(mesh, shift);
                vertices.normals = mesh.data().normals.iter().map(|normal| normal * 2.0 + shift.normalize()).collect();
                updated.writer().update_mesh(mesh, vertices.clone()).unwrap();
                Mesh::new(with(mesh.data().clone(), |data| {
                    (data.positions, data.normals) = (vertices.positions, vertices.normals)
                }))
                .unwrap()
            });
            let (added, picture) = (populate(&mut fresh, &moved), updated.picture());
            assert!(picture != empty && picture == fresh.picture(), "{shift} with {culling:?} culling");
            assert_nothing_rebuilt(&updated);
            fresh.writer().remove_batch(&added).unwrap();
        }
        let pick = updated.renderer.writer().pick(&updated.view, (24, 40), true).unwrap();
        assert_eq!(updated.renderer.wait_for(pick).unwrap().map(|hit| hit.proxy), Some(proxies[0]));
        assert_eq!(updated.frame().shadow_maps_drawn, 0, "shadows are cached again once the mesh is still");
    }
}

#[test]
fn an_update_keeps_the_attributes_that_it_leaves_out() {
    let (mut rig, mesh) =
        (Rig::new(), Mesh::new(with(shapes::quad(Vec2::ONE), |data| data.colors = vec![Vec4::ONE; 4])).unwrap());
    rig.show(&mesh, unlit(WHITE), at(0.0, 0.0));
    let green = with(Vertices::default(), |vertices| vertices.colors = vec![Vec4::new(0.0, 1.0, 0.0, 1.0); 4]);
    rig.writer().update_mesh(&mesh, shifted(&mesh, Vec3::X * 2.0)).unwrap();
    assert_eq!(rig.colors([(0.0, 0.0), (2.0, 0.0)]), [BLACK, WHITE]);
    rig.writer().update_mesh(&mesh, green).unwrap();
    assert_eq!(rig.colors([(0.0, 0.0), (2.0, 0.0)]), [BLACK, GREEN]);
}

/// Updates one of each through a scene of objects. They show as green at the left, and as blue at the right.
fn update_objects(rig: &mut Rig) -> (embed::Scene, [embed::ObjectId; 2]) {
    let (mut scene, picture) = (embed::Scene::new(rig.writer()), texture(UVec2::splat(4), RED));
    let (mesh, plain) = (square(1.0), Arc::new(unlit(RED)));
    let objects =
        [scene.add_mesh(&mesh, plain.clone(), at(-2.0, 0.0)), scene.add_mesh(&mesh, textured(&picture), at(2.0, 0.0))];
    scene.update(rig.writer(), 0.0).and(scene.update_material(&plain, unlit(GREEN))).unwrap();
    scene.update_texture(&picture, (0, 0), (4, 3), solid(UVec2::new(4, 3), BLUE)).unwrap();
    scene.update_mesh(&mesh, shifted(&mesh, Vec3::Y * 2.0)).and(scene.update(rig.writer(), 0.0)).unwrap();
    rig.view.scene = scene.id();
    (scene, objects)
}

#[test]
fn updates_last_while_nothing_uses_the_asset_and_through_a_device_loss() {
    let mut rig = Rig::new();
    let (mut scene, objects) = update_objects(&mut rig);
    let expected = rig.picture();
    assert_eq!([(-2.0, 2.0), (2.0, 2.0), (2.0, 0.0)].map(|(x, y)| color_at(&expected, x, y)), [GREEN, BLUE, BLACK]);
    for layers in [0, 1] {
        objects.iter().for_each(|&object| scene.set_layers(object, layers).unwrap());
        scene.update(rig.writer(), 0.0).unwrap();
        assert_eq!((0..70).map(|_| rig.frame().meshes).max(), Some(layers.into()));
    }
    assert!(rig.picture() == expected);
    rig.renderer.device().destroy();
    assert!(rig.picture() == expected);
}

#[test]
fn a_capture_has_the_updates_from_before_and_after_it_began() {
    for begins_first in [true, false] {
        let (mut rig, file) = (Rig::new(), tempfile::NamedTempFile::new().unwrap());
        let record = |rig: &mut Rig| {
            rig.renderer.flush().map(|()| rig.renderer.record(file.reopen().unwrap()).unwrap()).unwrap()
        };
        begins_first.then(|| record(&mut rig));
        let _scene = update_objects(&mut rig);
        (!begins_first).then(|| record(&mut rig));
        let expected = rig.picture();
        drop(rig);
        let (mut replay, mut player) =
            (Replay::new(Cursor::new(std::fs::read(&file).unwrap())).unwrap(), Rig::new().renderer);
        let view = replay.next_frame(player.writer()).unwrap().unwrap();
        assert!(count_of(&expected, GREEN) > 0 && player.read_pixels(&view).unwrap() == expected);
    }
}

#[test]
fn the_renderer_lets_go_of_an_updates_bytes_when_its_asset_is_dropped() {
    let (mut rig, picture, rgba) = (Rig::noop(), texture(UVec2::ONE, RED), Arc::new(vec![0; 4]));
    rig.writer().update_texture(&picture, (0, 0), (1, 1), rgba.clone()).unwrap();
    let mut holders_after_a_while = || (0..70).map(|_| (rig.frame(), Arc::strong_count(&rgba)).1).min().unwrap();
    assert_eq!(holders_after_a_while(), 2);
    drop(picture);
    assert_eq!(holders_after_a_while(), 1);
}

#[test]
fn a_wrong_update_is_refused_with_its_cause_and_changes_nothing() {
    let (mut rig, picture, mesh) = (Rig::new(), texture(UVec2::new(4, 2), RED), square(2.0));
    let material = Arc::new(textured(&picture));
    let primitive = rig.primitive(&mesh, material.clone());
    rig.add(&primitive, at(0.0, 0.0));
    let writer = rig.writer();
    for (refusal, cause) in [
        (writer.update_texture(&picture, (3, 0), (2, 1), vec![0; 8]), "reaches outside the texture"),
        (writer.update_texture(&picture, (u32::MAX, 0), (2, 1), vec![0; 8]), "reaches outside the texture"),
        (writer.update_texture(&picture, (0, 0), (0, 1), vec![]), "the region is empty"),
        (
            writer.update_texture(&picture, (0, 0), (2, 1), vec![0; 6]),
            "has 6 bytes of RGBA, and the asset has room for 8",
        ),
        (
            writer.update_mesh(&mesh, Vertices::new(vec![Vec3::ZERO; 3], vec![])),
            "has 3 positions, and the asset has room for 4",
        ),
        (
            writer.update_mesh(&mesh, with(Vertices::default(), |it| it.colors = vec![Vec4::ZERO; 4])),
            "has 4 colours, and the asset has room for 0",
        ),
        (writer.update_mesh(&mesh, shifted(&mesh, Vec3::NAN)), "positions holds NaN"),
        (writer.update_material(&material, Material::stroke(Vec3::Y, 2.0)), "cannot become a stroke"),
    ] {
        assert!(refusal.unwrap_err().to_string().contains(cause), "{refusal:?}");
    }
    assert_eq!(rig.middle(), RED);
}

#[test]
fn the_shadow_of_a_masked_mesh_follows_its_vertex_colours() {
    let colors = |alpha: f32| vec![Vec4::new(1.0, 1.0, 1.0, alpha); square(1.0).data().positions.len()];
    let [(mut rig, mesh), (mut fresh, _)] = [1.0, 0.0].map(|alpha| {
        let mut rig = sunlit(Culling::Cpu);
        let mesh = Mesh::new(with(square(1.0).data().clone(), |data| data.colors = colors(alpha))).unwrap();
        let material = with(Material::default(), |material| material.alpha_mode = AlphaMode::Mask(0.5));
        rig.show(&mesh, material, Transform::IDENTITY);
        (rig, mesh)
    });
    let solid = rig.picture();
    rig.writer().update_mesh(&mesh, with(Vertices::default(), |vertices| vertices.colors = colors(0.0))).unwrap();
    let cut_out = rig.picture();
    assert!(cut_out != solid && cut_out == fresh.picture());
}
