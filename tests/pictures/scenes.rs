//! The scenes. Together they use every pass, command and kind of asset, with a distinct value in each field.

use proscenium::{
    animation::{Animator, Playback},
    asset::*,
    command::*,
    embed,
    glam::{Affine3, Quat, UVec2, Vec2, Vec3, Vec4},
    world::World,
};

use crate::stage::{Result, SIZE, Script, Stage, shadow};

macro_rules! named {
    ($($scene:ident),* $(,)?) => { &[$((stringify!($scene), $scene)),*] };
}

pub const SCENES: &[(&str, Script)] = named![
    empty,
    sunlit,
    without_msaa,
    supersampled,
    orthographic,
    finite_far_plane,
    tone_curves,
    bloom,
    transparent_background,
    environment,
    point_shadows,
    spot_shadows,
    two_suns,
    many_lights,
    core_textures,
    samplers,
    compressed_texture,
    alpha_modes,
    specular,
    clearcoat,
    sheen,
    anisotropy,
    iridescence,
    glass,
    layers_of_glass,
    topologies,
    strokes,
    mirrored,
    levels_of_detail,
    draw_options,
    instances,
    skinned_and_morphed,
    updates,
    occlusion_culling,
    debug_views,
    frozen_frustum,
    outline,
    overlay,
    viewports,
    ids,
    embedded_robot,
    world_robot,
];

/// The first release cannot draw these on Mesa's OpenGL, so there is nothing to compare with there.
pub const FLOAT_TARGET_SCENES: &[(&str, Script)] = named![ambient_occlusion, accumulated_still];

fn xyz(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn still_life(stage: &mut Stage<'_>, edit: impl FnOnce(&mut View)) -> Result {
    stage.still_life()?;
    edit(&mut stage.view);
    stage.shoot()
}

fn empty(stage: &mut Stage<'_>) -> Result {
    stage.shoot()
}

fn sunlit(stage: &mut Stage<'_>) -> Result {
    still_life(stage, |_| {})?;
    // The cached shadow maps, then a changed range and detail.
    stage.shoot()?;
    (stage.view.shadow_range, stage.view.shadow_detail) = (Some(2.0..7.0), 0.25);
    stage.shoot()
}

fn without_msaa(stage: &mut Stage<'_>) -> Result {
    still_life(stage, |view| (view.msaa, view.shadows) = (false, false))
}

fn supersampled(stage: &mut Stage<'_>) -> Result {
    still_life(stage, |view| view.supersampling = 3)
}

fn orthographic(stage: &mut Stage<'_>) -> Result {
    still_life(stage, |view| view.projection = Projection::Orthographic { height: 3.5, near: 0.5, far: 7.5 })
}

fn finite_far_plane(stage: &mut Stage<'_>) -> Result {
    still_life(stage, |view| view.projection = Projection::Perspective { vertical_fov: 1.1, near: 3.5, far: 7.0 })
}

fn tone_curves(stage: &mut Stage<'_>) -> Result {
    stage.still_life()?;
    stage.view.exposure = 2.5;
    [ToneMapping::Aces, ToneMapping::Agx, ToneMapping::None].into_iter().try_for_each(|curve| {
        stage.view.tone_mapping = curve;
        stage.shoot()
    })
}

fn bloom(stage: &mut Stage<'_>) -> Result {
    let mut glowing = Material::new(Vec3::ZERO).with_emissive(Vec3::new(0.2, 0.6, 1.0));
    glowing.emissive_strength = 25.0;
    stage.add(&stage.props.ball, glowing, xyz(0.0, 1.6, 0.0).with_scale(Vec3::splat(0.3)))?;
    still_life(stage, |view| view.bloom = 0.2)
}

fn transparent_background(stage: &mut Stage<'_>) -> Result {
    stage.add(&stage.props.card, Material::unlit(Vec3::X).blended(0.5), xyz(0.0, 2.0, 0.0))?;
    still_life(stage, |view| view.background = Background::Transparent)
}

fn environment(stage: &mut Stage<'_>) -> Result {
    stage.view.environment = Some(stage.props.sky.clone());
    still_life(stage, |view| {
        (view.background, view.environment_rotation) = (Background::Environment, Quat::from_rotation_y(1.2))
    })
}

fn point_shadows(stage: &mut Stage<'_>) -> Result {
    let lamp = Light::point(Vec3::new(0.4, 0.6, 1.0), 30.0).with_range(7.0).with_shadow(shadow(1));
    stage.light(lamp, Vec3::new(0.0, 1.8, -1.0))?;
    still_life(stage, |_| {})?;
    stage.view.local_shadows = false;
    stage.shoot()
}

fn spot_shadows(stage: &mut Stage<'_>) -> Result {
    stage.light(Light::spot(Vec3::Y, 60.0, 0.3, 0.6).with_shadow(shadow(1)), Vec3::new(3.0, 3.0, 0.0))?;
    stage.light(Light::spot(Vec3::X, 20.0, 0.9, 1.3).with_shadow(shadow(1)), Vec3::new(0.0, 2.0, 2.0))?;
    still_life(stage, |_| {})
}

fn two_suns(stage: &mut Stage<'_>) -> Result {
    stage.light(Light::directional(Vec3::Z, 2.0).with_shadow(shadow(2)), Vec3::new(3.0, 2.0, -1.0))?;
    stage.light(Light::directional(Vec3::X, 0.5), Vec3::Z)?;
    still_life(stage, |_| {})
}

fn many_lights(stage: &mut Stage<'_>) -> Result {
    scatter_lamps(stage)?;
    still_life(stage, |view| view.exposure = 0.5)
}

fn scatter_lamps(stage: &mut Stage<'_>) -> Result {
    (0..150).try_for_each(|index| {
        let around = Vec2::from_angle(index as f32 * 2.4) * (index as f32).sqrt() * 0.4;
        let color = Vec3::new(index as f32 % 3.0, index as f32 % 5.0, index as f32 % 7.0) / 4.0;
        stage.light(Light::point(color, 0.4).with_range(1.0), Vec3::new(around.x, 0.3, around.y)).map(drop)
    })
}

fn placed(texture: &std::sync::Arc<Texture>, scale: f32) -> Option<TextureSlot> {
    let mut slot = TextureSlot::from(texture.clone());
    (slot.scale, slot.rotation, slot.offset) = (Vec2::new(scale, scale * 0.7), 0.3, Vec2::new(0.1, 0.25));
    Some(slot)
}

fn core_textures(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|material, props| {
        (material.base_color_texture, material.emissive_texture) =
            (placed(&props.colors, 2.0), placed(&props.colors, 5.0));
        (material.metallic_roughness_texture, material.metallic) = (placed(&props.numbers, 3.0), 0.8);
        (material.normal_texture, material.normal_scale) = (placed(&props.bumps, 4.0), 1.6);
        (material.occlusion_texture, material.occlusion_strength) = (placed(&props.numbers, 1.0), 0.65);
        (material.emissive, material.emissive_strength) = (Vec3::new(0.1, 0.05, 0.02), 2.0);
    })
}

fn samplers(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    let (nearest, linear) = (Filter::Nearest, Filter::Linear);
    let choices = [
        (nearest, linear, None, [Wrap::Mirror, Wrap::Clamp], 1.5),
        (linear, nearest, Some(nearest), [Wrap::Clamp, Wrap::Repeat], 4.0),
        (linear, linear, Some(linear), [Wrap::Repeat, Wrap::Mirror], 1.0),
    ];
    for (index, (magnify, minify, mipmap, wrap, scale)) in (0..).zip(choices) {
        let mut material = Material::default();
        (material.base_color_texture, material.normal_texture) =
            (placed(&stage.props.colors, scale), placed(&stage.props.bumps, 1.0));
        if let Some(TextureSlot { sampler, uv_set, .. }) = &mut material.base_color_texture {
            (sampler.magnify, sampler.minify, sampler.mipmap, sampler.wrap) = (magnify, minify, mipmap, wrap);
            *uv_set = index / 2;
        }
        stage.add(&stage.props.card, material, xyz(f32::from(index) * 1.5 - 1.5, 0.8, 0.5))?;
    }
    stage.shoot()
}

fn compressed_texture(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|material, props| material.base_color_texture = placed(&props.compressed, 2.0))
}

fn add_alpha_cards(stage: &mut Stage<'_>) -> Result {
    for (x, alpha_mode) in [(-1.0, AlphaMode::Mask(0.4)), (0.2, AlphaMode::Blend), (1.0, AlphaMode::Blend)] {
        let mut material = Material::new(Vec3::ONE).blended(0.9);
        (material.alpha_mode, material.double_sided) = (alpha_mode, true);
        material.base_color_texture = placed(&stage.props.colors, 1.0);
        stage.add(&stage.props.card, material, xyz(x, 1.2, 1.5 + x * 0.3).with_rotation(Quat::from_rotation_y(3.0)))?;
    }
    Ok(())
}

fn alpha_modes(stage: &mut Stage<'_>) -> Result {
    add_alpha_cards(stage)?;
    still_life(stage, |_| {})
}

fn specular(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|material, props| {
        (material.ior, material.roughness, material.glossiness_texture) = (2.4, 0.2, placed(&props.numbers, 2.0));
        (material.specular.strength, material.specular.texture) = (0.8, placed(&props.colors, 3.0));
        (material.specular.color, material.specular.color_texture) =
            (Vec3::new(0.5, 2.0, 3.0), placed(&props.colors, 1.0));
    })
}

fn clearcoat(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|Material { clearcoat, .. }, props| {
        (clearcoat.strength, clearcoat.texture) = (0.9, placed(&props.numbers, 1.0));
        (clearcoat.roughness, clearcoat.roughness_texture) = (0.3, placed(&props.numbers, 4.0));
        (clearcoat.normal_scale, clearcoat.normal_texture) = (1.7, placed(&props.bumps, 3.0));
    })
}

fn sheen(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|Material { sheen, .. }, props| {
        (sheen.color, sheen.color_texture) = (Vec3::new(0.4, 1.0, 0.9), placed(&props.colors, 2.0));
        (sheen.roughness, sheen.roughness_texture) = (0.6, placed(&props.numbers, 3.0));
    })
}

fn anisotropy(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|Material { anisotropy, metallic, roughness, .. }, props| {
        (*metallic, *roughness) = (1.0, 0.3);
        (anisotropy.strength, anisotropy.rotation, anisotropy.texture) = (0.9, 0.5, placed(&props.bumps, 1.0));
    })
}

fn iridescence(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|Material { iridescence, metallic, .. }, props| {
        (*metallic, iridescence.strength, iridescence.texture) = (0.7, 0.95, placed(&props.numbers, 1.0));
        (iridescence.ior, iridescence.thickness) = (1.8, [150.0, 700.0]);
        iridescence.thickness_texture = placed(&props.numbers, 2.0);
    })
}

fn glass(stage: &mut Stage<'_>) -> Result {
    stage.show_material(|Material { transmission, roughness, base_color, .. }, props| {
        (*roughness, *base_color) = (0.15, Vec4::ONE);
        (transmission.strength, transmission.texture) = (0.95, placed(&props.numbers, 0.5));
        (transmission.thickness, transmission.thickness_texture) = (0.6, placed(&props.numbers, 2.0));
        (transmission.attenuation_color, transmission.attenuation_distance) = (Vec3::new(0.3, 0.6, 0.9), 1.5);
    })
}

fn layers_of_glass(stage: &mut Stage<'_>) -> Result {
    stage.still_life()?;
    for (step, color) in
        [(0.0, Vec3::new(1.0, 0.5, 0.5)), (0.5, Vec3::new(0.5, 1.0, 0.5)), (1.0, Vec3::new(0.5, 0.5, 1.0))]
    {
        let mut pane = Material::new(color).with_roughness(0.1);
        pane.transmission.strength = 1.0;
        stage.add(&stage.props.card, pane, xyz(step, 1.0 + step * 0.3, 1.2 + step))?;
    }
    [0, 1, 3].into_iter().try_for_each(|layers| {
        stage.view.refraction_layers = layers;
        stage.shoot()
    })
}

fn topologies(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    let (mesh, scene) = (&stage.props.sketch, stage.scene);
    let writer = stage.writer();
    let materials = [Vec3::X, Vec3::Y, Vec3::Z].map(|color| writer.add_material(Material::new(color)));
    let primitive = Primitive::new(writer.add_mesh(mesh), &materials);
    writer.add(scene, &primitive, xyz(0.0, 1.1, 0.0))?;
    stage.shoot()
}

fn add_strokes(stage: &mut Stage<'_>) -> Result {
    let segments = [
        Instance::segment(Vec3::new(-2.0, 0.2, 1.0), Vec3::new(2.0, 1.5, -1.0)),
        Instance::segment(Vec3::Y * 1.8, Vec3::Y * 1.8).with_tint(Vec4::new(0.0, 1.0, 1.0, 1.0)),
        Instance::segment(Vec3::ZERO, Vec3::new(2.0, 2.0, 9.0)),
    ];
    let primitive = stage.primitive(&stage.props.stroke, Material::stroke(Vec3::new(1.0, 1.0, 0.2), 4.5));
    stage.renderer.writer().add_instanced(stage.scene, &primitive, Transform::IDENTITY, &segments)?;
    Ok(())
}

fn strokes(stage: &mut Stage<'_>) -> Result {
    add_strokes(stage)?;
    still_life(stage, |_| {})
}

fn mirrored(stage: &mut Stage<'_>) -> Result {
    stage.add(&stage.props.post, Material::new(Vec3::Z), xyz(0.0, 0.0, 1.5).with_scale(Vec3::new(-1.0, 0.6, 1.0)))?;
    still_life(stage, |_| {})
}

fn add_pebbles(stage: &mut Stage<'_>) -> Result {
    let primitive = stage.primitive(&stage.props.pebble, Material::new(Vec3::new(0.2, 0.5, 0.9)));
    let places: Vec<_> =
        (0..24).map(|index| xyz((index % 3) as f32 * 1.5 - 1.5, 0.4, 3.0 - (index / 3) as f32)).collect();
    stage.renderer.writer().add_batch(stage.scene, &primitive, &places)?;
    Ok(())
}

fn levels_of_detail(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    add_pebbles(stage)?;
    stage.shoot()?;
    stage.view.lod_scale = 2.5;
    stage.shoot()
}

fn draw_options(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    let edits: [fn(&mut DrawOptions); 6] = [
        |options| options.tint = [0.2, 1.0, 0.4, 1.0],
        |options| options.draw_distance = 3.0,
        |options| options.casts_shadow = false,
        |options| options.layers = 4,
        |options| options.min_lod = 2,
        |options| options.forced_lod = Some(1),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let mut primitive = stage.primitive(&stage.props.pebble, Material::default());
        edit(&mut primitive.options);
        let at = xyz((index % 3) as f32 * 1.5 - 1.5, 0.7, (index / 3) as f32 * 1.8).with_scale(Vec3::splat(1.5));
        stage.renderer.writer().add(stage.scene, &primitive, at)?;
    }
    stage.shoot()?;
    stage.view.layers = 3;
    stage.shoot()
}

fn instances(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    let one = |index: u16| {
        let at = xyz(f32::from(index % 60) * 0.2 - 6.0, 0.1, f32::from(index / 60) * 0.2 - 5.0)
            .with_scale(Vec3::splat(0.12));
        Instance::new(at).with_tint(Vec4::new(f32::from(index % 7) / 6.0, f32::from(index % 5) / 4.0, 0.5, 1.0))
    };
    let (primitive, field) =
        (stage.primitive(&stage.props.cube, Material::default()), Vec::from_iter((0..3000).map(one)));
    let proxy = stage.renderer.writer().add_instanced(stage.scene, &primitive, Transform::IDENTITY, &field)?;
    stage.shoot()?;
    stage.writer().truncate_instances(proxy, 1500)?;
    stage.writer().set_instances(
        proxy,
        1499,
        &[Instance::new(xyz(1.0, 0.5, 1.0)), Instance::new(xyz(-1.0, 0.5, 1.0))],
    )?;
    stage.writer().set_transform(proxy, xyz(0.0, 0.3, 0.0))?;
    stage.shoot()
}

fn add_post(stage: &mut Stage<'_>) -> Result<ProxyId> {
    let primitive = stage.primitive(&stage.props.post, Material::new(Vec3::new(0.2, 0.8, 0.6)));
    let joints = [Affine3::IDENTITY, Affine3::from_rotation_z(0.6)];
    Ok(stage.renderer.writer().add_skeletal(stage.scene, &primitive, xyz(0.0, 0.0, 1.0), Pose::new(&joints, &[0.2]))?)
}

fn skinned_and_morphed(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    let post = add_post(stage)?;
    stage.shoot()?;
    stage.writer().set_pose(post, Pose::new(&[], &[0.8, 1.5]))?;
    stage.shoot()
}

fn updates(stage: &mut Stage<'_>) -> Result {
    let [cube, ball] = stage.still_life()?;
    let lamp = stage.light(Light::point(Vec3::Z, 10.0), Vec3::new(0.0, 1.0, 2.0))?;
    stage.shoot()?;
    let (mesh, writer) = (&stage.props.pebble, stage.renderer.writer());
    let (mesh, material) = (writer.add_mesh(mesh), writer.add_material(Material::unlit(Vec3::new(1.0, 0.5, 0.0))));
    writer.set_primitive(ball, &Primitive::new(mesh, &[material]))?;
    writer.release_mesh(mesh).and(writer.release_material(material))?;
    writer.set_transform(cube, xyz(-0.5, 1.0, 1.0)).and(writer.set_tint(cube, Vec4::new(0.2, 6.0, 1.0, 1.0)))?;
    writer.set_light(lamp, &Light::point(Vec3::X, 15.0)).and(writer.set_transform(lamp, xyz(1.5, 1.0, 1.5)))?;
    stage.shoot()?;
    stage.writer().remove(cube).and(stage.writer().set_layers(ball, 0))?;
    stage.shoot()
}

fn occlusion_culling(stage: &mut Stage<'_>) -> Result {
    stage.ground()?;
    add_pebbles(stage)?;
    let wall = xyz(0.5, 1.0, 1.5).with_scale(Vec3::new(2.5, 2.0, 0.1));
    let wall = stage.add(&stage.props.cube, Material::default(), wall)?;
    stage.view.occlusion_culling = true;
    stage.shoot().and(stage.shoot())?;
    stage.writer().remove(wall)?;
    stage.view.msaa = false;
    stage.shoot()
}

fn debug_views(stage: &mut Stage<'_>) -> Result {
    use DebugView::*;
    stage.still_life()?;
    add_pebbles(stage).and(scatter_lamps(stage)).and(add_alpha_cards(stage))?;
    let views = [BaseColor, Normals, Roughness, Metalness, Uvs, Wireframe, Bounds, Lod, LightClusters, ShadowCascades];
    views.into_iter().try_for_each(|debug| {
        stage.view.debug = Some(debug);
        stage.shoot()
    })
}

fn frozen_frustum(stage: &mut Stage<'_>) -> Result {
    add_pebbles(stage)?;
    still_life(stage, |view| view.culled_from = Some(xyz(-1.0, 0.5, 1.0).looking_along(Vec3::NEG_Z).into()))
}

fn outline(stage: &mut Stage<'_>) -> Result {
    let mut outline = Outline::new([stage.still_life()?[0], add_post(stage)?]);
    (outline.color, outline.width) = (Vec3::new(0.1, 0.9, 1.0), 3.0);
    stage.view.outline = Some(outline);
    stage.shoot()
}

fn overlay(stage: &mut Stage<'_>) -> Result {
    let corner = |uv: Vec2| OverlayVertex { position: uv * 60.0 + 5.0, uv, color: [200, 180, 160, 220] };
    let mut overlay = Overlay::default();
    let clip = [UVec2::new(12, 8), UVec2::new(50, 40)];
    overlay.add_triangles(&stage.props.colors, &[Vec2::ZERO, Vec2::X, Vec2::Y].map(corner), &[0, 1, 2], clip);
    overlay.add_lines(&stage.view, [[Vec3::NEG_X, Vec3::ONE * 2.0]], [255, 0, 255, 255], 2.0);
    still_life(stage, |view| view.overlay = Some(overlay.into()))?;
    stage.view.layers = 0;
    stage.shoot()
}

fn viewports(stage: &mut Stage<'_>) -> Result {
    use PixelFormat::*;
    stage.still_life()?;
    let viewports =
        [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb].map(|format| stage.writer().create_viewport(format));
    let mut overlay = Overlay::default();
    for (index, viewport) in (0..).zip(&viewports) {
        let mut view = stage.view.clone();
        (view.size, view.world_from_view) =
            (SIZE / 2, xyz(index as f32 * 2.0 - 3.0, 2.0, 4.0).looking_at(Vec3::ZERO).into());
        stage.writer().draw_to(viewport, &view)?;
        let corner = UVec2::new(index % 2, index / 2) * SIZE / 2;
        overlay.add_viewport(viewport, [corner + 2, corner + SIZE / 2 - 2]);
    }
    stage.view.overlay = Some(overlay.into());
    stage.shoot()
}

fn ids(stage: &mut Stage<'_>) -> Result {
    stage.still_life()?;
    add_alpha_cards(stage).and(add_strokes(stage)).and(add_post(stage))?;
    stage.shoot_ids(true).and(stage.shoot_ids(false))
}

fn embedded_robot(stage: &mut Stage<'_>) -> Result {
    let (mut scene, robot) = (embed::Scene::new(stage.writer()), &stage.props.robot);
    let object = scene.add_model(robot, Transform::IDENTITY);
    scene.animator(object)?.play(Playback::looping(&robot.clips[1]))?;
    scene.add_strokes(embed::grid(0.5, 4), Vec3::splat(0.5), 1.0);
    for seconds in [0.0, 0.3] {
        scene.update(stage.writer(), seconds)?;
        stage.view = scene.framed_view(SIZE);
        stage.shoot()?;
    }
    Ok(scene.destroy(stage.writer())?)
}

fn world_robot(stage: &mut Stage<'_>) -> Result {
    let (mut world, robot) = (World::new(stage.writer()), &stage.props.robot);
    let actor = world.spawn_model(robot, xyz(1.0, 0.0, 1.5))?;
    world.component_mut::<Animator>(actor)?.play(Playback::looping(&robot.clips[1]))?;
    (stage.view.scene, stage.view.environment) = (world.scene()?, Some(stage.props.sky.clone()));
    for _ in 0..2 {
        world.tick(0.25);
        world.send_render_updates(stage.writer());
        stage.shoot()?;
    }
    Ok(stage.writer().destroy_scene(world.scene()?)?)
}

fn ambient_occlusion(stage: &mut Stage<'_>) -> Result {
    add_alpha_cards(stage)?;
    still_life(stage, |view| (view.ambient, view.ambient_occlusion) = (Vec3::splat(0.6), 0.8))
}

fn accumulated_still(stage: &mut Stage<'_>) -> Result {
    stage.still_life()?;
    (stage.view.environment, stage.view.msaa) = (Some(stage.props.sky.clone()), false);
    (0..2).try_for_each(|sample| {
        let bounds = Aabb { min: Vec3::new(-3.0, -0.1, -2.5), max: Vec3::new(2.5, 2.0, 3.0) };
        stage.view.accumulation = Some(Accumulation::new(sample, bounds));
        stage.shoot()
    })
}
