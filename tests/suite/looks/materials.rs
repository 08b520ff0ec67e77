//! Users' `vertex`, `surface` and `lighting` functions.

use std::sync::Arc;

use proscenium::{
    asset::{AlphaMode, ColorSpace, Light, Shadow, Transform},
    command::{Instance, Outline, Pose, SceneError},
    glam::{Affine3, Mat4, UVec2, Vec2, Vec3, Vec4},
    render::{Backend, Culling},
};

use super::*;
use crate::{
    animation::two_joint_strip,
    embedding::Host,
    hitches::{frames_until_complete, hurried},
    shading::{halves, light, matte},
};

#[test]
fn a_shader_that_changes_nothing_gives_the_built_in_picture() {
    let mut textured = Material::new(Vec3::new(0.9, 0.5, 0.2)).with_roughness(0.3);
    textured.base_color_texture = halves([255; 4], [40, 200, 255, 0], ColorSpace::Srgb);
    let (mut coated, mut masked, mut glass) = (textured.clone(), textured.clone(), textured.clone());
    (coated.clearcoat.strength, masked.alpha_mode, glass.transmission.strength) = (1.0, AlphaMode::Mask(0.5), 0.8);
    let mut rig = Rig::new();
    crate::embedding::light_a_cube(&mut rig);
    for material in [matte(), textured.clone(), coated, masked, glass, textured.blended(0.5)] {
        let with_shader = material.clone().with_shader(shader(&(vertex("") + &surface(""))));
        let [plain, hooked] = [material, with_shader].map(|material| {
            let proxy = rig.show(&cube(), material, Transform::from_xyz(0.5, 0.5, 1.5));
            let picture = rig.picture();
            rig.writer().remove(proxy).unwrap();
            picture
        });
        assert!(plain != rig.picture() && share_differing(&plain.rgba, &hooked.rgba, 1) == 0.0);
    }
}

// SHADER-1
#[test]
fn shadows_ids_depths_picks_and_outlines_follow_a_moved_and_cut_surface() {
    // The square moves 2 m left and 1 m nearer, and its upper half goes.
    let moved = vertex("(*v).position += vec3f(-2.0, 0.0, 1.0);");
    let cuts = [
        (AlphaMode::Mask(0.5), "(*s).base_color.a = (*s).uv.y;"),
        (AlphaMode::Opaque, "if (*s).uv.y < 0.5 { discard; }"),
    ];
    for (culling, (alpha_mode, cut)) in [Culling::Cpu, Culling::Gpu].into_iter().zip(cuts) {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.view.shadows = true;
        let wall = rig.show(&square(8.0), matte(), Transform::from_xyz(0.0, 0.0, -3.0));
        let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Shadow::default());
        light(&mut rig, sun, Transform::IDENTITY.looking_along(Vec3::new(1.0, 0.0, -1.0)));
        let mut material = unlit(GREEN).with_shader(shader(&(moved.clone() + &surface(cut))));
        (material.alpha_mode, material.max_displacement) = (alpha_mode, 3.0);
        let proxy = rig.show(&square(2.0), material, at(0.0, 0.0));

        let [kept, cut, left, shadow, no_shadow] =
            rig.colors([(-2.0, -0.5), (-2.0, 0.5), (0.0, -0.5), (1.5, -0.5), (1.5, 0.5)]);
        assert_eq!([kept, shadow], [GREEN, BLACK]);
        assert!(cut[0] > 100 && cut == left && cut == no_shadow, "{cut:?} {left:?} {no_shadow:?}");

        let request = rig.renderer.writer().read_ids(&rig.view, false).unwrap();
        let ids = rig.renderer.wait_for(request).unwrap();
        let hits = [(16, 36), (16, 28), (32, 36)].map(|pixel| ids.hit(pixel).map(|hit| (hit.proxy, hit.depth.round())));
        assert_eq!(hits, [(proxy, 9.0), (wall, 13.0), (wall, 13.0)].map(Some));
        let request = rig.renderer.writer().pick(&rig.view, UVec2::new(16, 36), false).unwrap();
        assert_eq!(rig.renderer.wait_for(request).unwrap().map(|hit| hit.proxy), Some(proxy));

        let mut outline = Outline::new([proxy]);
        outline.color = Vec3::X;
        rig.view.outline = Some(outline);
        assert_eq!(rig.colors([(-2.0, 0.05), (-2.0, 1.05), (0.0, -1.05)]), [RED, cut, cut]);

        (rig.view.outline, rig.view.effects) = (None, vec![shader(&effect("vec3f(f32(p.depth < 9.5))"))]);
        assert_eq!(rig.colors([(-2.0, -0.5), (-2.0, 0.5), (0.0, -0.5)]), [WHITE, BLACK, BLACK]);
    }
}

// SHADER-1
#[test]
fn a_kept_shadow_map_follows_time_parameters_and_instance_data() {
    let mut rig = with_own_clock(Rig::new());
    (rig.view.shadows, rig.view.local_shadows) = (true, true);
    rig.show(&square(8.0), matte(), Transform::from_xyz(0.0, 0.0, -3.0));
    light(&mut rig, Light::point(Vec3::ONE, 300.0).with_shadow(Shadow::default()), Transform::from_xyz(0.0, 0.0, 3.0));
    let moved = vertex("(*v).position.x += params.x + (*v).time + (*v).instance_data.x;");
    let mut material = shaded(&format!("struct Params {{ x: f32 }} {moved}"));
    material.max_displacement = 3.0;
    let shared = Arc::new(material.clone());
    let primitive = rig.primitive(&square(0.5), shared.clone());
    let proxy = rig.add(&primitive, at(0.0, 1.0));
    // The shadow is twice as far out as its caster.
    let shadowed =
        |rig: &mut Rig| rig.colors([0.0, 1.0, 2.0, 3.0].map(|x| (x, 2.0))).iter().position(|&rgb| rgb == BLACK);
    assert_eq!(shadowed(&mut rig), Some(0));
    rig.renderer.writer().set_time(rig.scene, 0.5).unwrap();
    assert_eq!(shadowed(&mut rig), Some(1));
    material.shader.as_mut().unwrap().set("x", 0.5).unwrap();
    rig.writer().update_material(&shared, material).unwrap();
    assert_eq!(shadowed(&mut rig), Some(2));
    rig.writer().set_instance_data(proxy, 0, &[Vec4::splat(0.5)]).unwrap();
    assert_eq!(shadowed(&mut rig), Some(3));
}

// SHADER-2
#[test]
fn every_kind_of_mesh_is_drawn_where_its_shader_moves_it_from_outside_the_view() {
    let source = vertex("(*v).position.x -= 20.0; (*v).custom = (*v).instance_data;")
        + &painted("(*s).custom.rgb * (*s).color.rgb");
    for (backend, culling) in
        CULLINGS.map(|culling| (Backend::Vulkan, culling)).into_iter().chain([(Backend::Gl, Culling::Cpu)])
    {
        let mut rig = Rig::with(|options| (options.backend, options.culling) = (backend, culling));
        let mut material = shaded(&source);
        material.max_displacement = 20.0;
        let (tile, strip) =
            (rig.primitive(&square(1.0), material.clone()), rig.primitive(&two_joint_strip(), material));
        let (scene, writer) = (rig.scene, rig.renderer.writer());
        let lone = writer.add(scene, &tile, at(17.0, 3.0)).unwrap();
        let many =
            writer.add_instanced(scene, &tile, at(20.0, -3.0), &[0.0, 2.0].map(|x| Instance::new(at(x, 0.0)))).unwrap();
        let pose = [Affine3::from_translation(Vec3::X * 2.0); 2];
        let posed = writer.add_skeletal(scene, &strip, at(20.0, 0.0), Pose::new(&pose, &[])).unwrap();
        writer.set_instance_data(lone, 0, &[Vec4::X]).and(writer.set_instance_data(posed, 0, &[Vec4::ONE])).unwrap();
        writer.set_instance_data(many, 0, &[Vec4::Y, Vec4::Z]).unwrap();
        assert!(writer.set_instance_data(many, 1, &[Vec4::Y; 2]).unwrap_err().to_string().contains("only 2"));
        let found = rig.colors([(-3.0, 3.0), (0.0, -3.0), (2.0, -3.0), (2.0, 1.0), (0.0, 1.0)]);
        assert_eq!(found, [RED, GREEN, BLUE, WHITE, BLACK], "{backend:?} {culling:?}");
    }
}

#[test]
fn a_shader_reads_what_the_contract_names() {
    let cases = [
        ("", "vec3f((*s).uv, 0.0)", Vec3::new(0.765, 0.265, 0.0)),
        ("(*v).uv = vec2f(0.5);", "vec3f((*s).uv, 0.0)", Vec3::new(0.5, 0.5, 0.0)),
        ("", "(*s).world_position / 4.0", Vec3::new(0.515, 0.235, 0.5)),
        ("(*v).custom = (*v).world_from_model[3];", "(*s).custom.xyz / 4.0", Vec3::new(0.25, 0.0, 0.5)),
        ("(*v).normal = vec3f(0.6, 0.0, 0.8);", "(*s).normal", Vec3::new(0.6, 0.0, 0.8)),
        ("(*v).color.g = 0.5;", "(*s).base_color.rgb", Vec3::new(1.0, 0.5, 1.0)),
        ("", "(*s).view_direction", Vec3::Z),
        ("", "vec3f((*s).time, f32((*s).front_facing), (*s).depth / 10.0)", Vec3::new(0.25, 1.0, 0.8)),
        ("", "vec3f((*s).screen_uv, 0.0)", Vec3::new(0.758, 0.383, 0.0)),
        ("", "screen_from_world((*s).world_position) / vec3f(1.0, 1.0, 10.0)", Vec3::new(0.758, 0.383, 0.8)),
    ];
    let mut rig = Rig::new();
    rig.view.time = Some(0.25);
    for (change, color, expected) in cases {
        let proxy =
            rig.show(&square(4.0), shaded(&(vertex(change) + &painted(color))), Transform::from_xyz(1.0, 0.0, 2.0));
        let found = rig.colors([(2.0, 1.0)])[0];
        assert!(found.iter().zip(expected.to_array()).all(|(a, b)| a.abs_diff(encoded(b)) <= 2), "{color}: {found:?}");
        rig.writer().remove(proxy).unwrap();
    }
}

// SHADER-4
#[test]
fn parameters_textures_and_instance_data_change_with_no_pipeline_or_proxy_built() {
    let source = "struct Params { on: u32, tint: vec3f, shift: vec2f, turn: mat4x4f }\nvar map: texture_2d<f32>;\n"
        .to_owned()
        + &painted(
            "(params.turn * vec4f(params.tint * f32(params.on), 1.0)).rgb
                * textureSample(map, map_sampler, (*s).uv + params.shift).rgb + (*s).instance_data.rgb",
        );
    let (mut rig, mut values) = (Rig::new(), shaded(&source));
    let material = Arc::new(values.clone());
    let primitive = rig.primitive(&square(4.0), material.clone());
    let proxy = rig.add(&primitive, at(0.0, 0.0));
    rig.show(&square(1.0), unlit(WHITE), at(3.0, 3.0));
    let sides = |rig: &mut Rig| {
        let stats = rig.frame();
        ([stats.pipelines_built, stats.added, stats.draw_commands_built], rig.colors([(-1.0, 0.0), (1.0, 0.0)]))
    };
    assert_eq!(sides(&mut rig).1, [BLACK; 2]);
    let mut edit = |rig: &mut Rig, edit: &dyn Fn(&mut ShaderInstance)| {
        edit(values.shader.as_mut().unwrap());
        rig.writer().update_material(&material, values.clone()).unwrap();
    };
    edit(&mut rig, &|shader| {
        shader.set("on", 1u32).and(shader.set("tint", Vec3::ONE)).and(shader.set("turn", Mat4::IDENTITY)).unwrap();
    });
    assert_eq!(sides(&mut rig), ([0; 3], [WHITE; 2]));
    let map = halves([255, 0, 0, 255], [0, 0, 0, 255], ColorSpace::Srgb).unwrap();
    edit(&mut rig, &|shader| shader.set_texture("map", map.clone()).unwrap());
    assert_eq!(sides(&mut rig).1, [RED, BLACK]);
    edit(&mut rig, &|shader| shader.set("shift", Vec2::X / 2.0).unwrap());
    assert_eq!(sides(&mut rig), ([0; 3], [BLACK, RED]));
    rig.writer().set_instance_data(proxy, 0, &[Vec4::Z]).unwrap();
    assert_eq!(sides(&mut rig), ([0; 3], [BLUE, [255, 0, 255]]));
}

// SHADER-5
#[test]
fn a_shader_that_the_device_refuses_fails_alone_and_once() {
    // OpenGL ties each texture to one sampler.
    let maps = "var a: texture_2d<f32>; var b: texture_2d<f32>;";
    let twice = "textureSample(a, a_sampler, vec2f()).rgb * textureSample(a, b_sampler, vec2f()).rgb * 0.0";
    let mut rig = Rig::with(|options| options.backend = Backend::Gl);
    let refused = format!("{maps} {} {}", vertex("(*v).position.y += 2.0;"), painted(twice));
    let proxy = rig.show(&square(2.0), unlit(RED).with_shader(shader(&refused)), at(-2.0, 0.0));
    rig.show(&square(2.0), shaded(&painted("vec3f(0.0, 1.0, 0.0)")), at(2.0, 0.0));
    rig.view.effects = vec![shader(&format!("{maps} {}", effect(twice)))];
    for _ in 0..3 {
        assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [RED, GREEN]);
    }
    let request = rig.renderer.writer().pick(&rig.view, UVec2::new(16, 32), false).unwrap();
    assert_eq!(rig.renderer.wait_for(request).unwrap().map(|hit| hit.proxy), Some(proxy));
    let errors = rig.renderer.take_errors();
    let is_refusal =
        |error: &SceneError| matches!(error, SceneError::ShaderRefused { shader, .. } if shader == "test.wgsl");
    assert!(errors.len() == 2 && errors.iter().all(is_refusal), "{errors:?}");
}

// SHADER-6
#[test]
fn the_last_good_shader_draws_until_its_replacement_is_built_and_is_then_freed() {
    let host = Host::new(true);
    let (mut rig, viewport) = hurried(&host, Culling::Cpu);
    let material = Arc::new(unlit(WHITE));
    let primitive = rig.primitive(&square(4.0), material.clone());
    rig.add(&primitive, at(0.0, 0.0));
    frames_until_complete(&mut rig, &viewport);
    let middle = |rig: &Rig| <[u8; 3]>::try_from(&host.read(rig, &viewport)[(32 * 64 + 32) * 4..][..3]).unwrap();
    let (mut shown, mut held) = (WHITE, Vec::new());
    for color in [RED, GREEN, BLUE, RED, GREEN] {
        let [r, g, b] = color.map(|channel| channel / 255);
        rig.writer().update_material(&material, shaded(&painted(&format!("vec3f({r}, {g}, {b})")))).unwrap();
        rig.view.effects = vec![shader(&effect("p.color.rgb"))];
        crate::embedding::draw(&mut rig, &viewport);
        rig.renderer.end_frame().unwrap();
        let first = *rig.renderer.stats();
        assert!(first.is_incomplete && first.pipelines_built == 0 && middle(&rig) == shown, "{first:?}");
        let frames = frames_until_complete(&mut rig, &viewport);
        assert!(frames.iter().all(|frame| frame.pipelines_built == 0) && middle(&rig) == color);
        shown = color;
        held.extend((0..3).map(|_| frames_until_complete(&mut rig, &viewport)[0].pipelines).last());
    }
    assert!(held.iter().all(|&count| count <= held[0]), "{held:?}");
}

// SHADER-8
#[test]
fn a_scene_keeps_no_pipeline_or_byte_for_what_it_does_not_use() {
    let mut rig = with_own_clock(Rig::new());
    rig.show(&square(2.0), matte(), at(0.0, 0.0));
    let settled = |rig: &mut Rig| {
        let stats = (0..4).map(|_| rig.frame()).last().unwrap();
        (stats.pipelines, stats.draws, stats.scene_upload_bytes, stats.target_bytes)
    };
    let before = (settled(&mut rig), rig.picture());
    let (mesh, material) =
        (rig.writer().add_mesh(&square(1.0)), rig.writer().add_material(shaded(&painted("vec3f(1.0)"))));
    let proxy = rig.add(&proscenium::command::Primitive::new(mesh, &[material]), at(2.0, 0.0));
    assert!(settled(&mut rig).0 > before.0.0);
    rig.writer().remove(proxy).and(rig.writer().release_material(material)).unwrap();
    rig.renderer.writer().set_time(rig.scene, 5.0).unwrap();
    assert_eq!((settled(&mut rig), rig.picture()), before);
}

#[test]
fn a_lighting_function_is_called_for_each_light_with_its_direction_colour_and_shadow() {
    let source = "fn lighting(s: Surface, light: Light) -> vec3f {
        return light.color * step(0.6, dot(s.normal, light.direction)) * mix(0.25, 1.0, light.shadow);
    }";
    let mut rig = Rig::new();
    rig.view.shadows = true;
    rig.show(&square(8.0), matte().with_shader(shader(source)), at(0.0, 0.0));
    rig.show(&square(1.0), unlit(BLUE), Transform::from_xyz(-3.0, 3.0, 2.0));
    let sun = Light::directional(Vec3::X, 1.0).with_shadow(Shadow::default());
    light(&mut rig, sun, Transform::IDENTITY.looking_along(Vec3::new(1.0, 0.0, -1.0)));
    light(&mut rig, Light::point(Vec3::Y, 0.5), Transform::from_xyz(2.0, -2.0, 1.0));
    let [lit, shadowed, under_lamp, beside_lamp] = rig.colors([(2.0, 3.0), (-1.0, 3.0), (2.0, -2.0), (0.0, -2.0)]);
    assert_eq!([lit, shadowed, beside_lamp], [RED, [encoded(0.25), 0, 0], RED]);
    assert_near(under_lamp, [255, encoded(0.5), 0], 3);
}

#[test]
fn a_lighting_function_is_not_called_beyond_a_lights_range_and_occlusion_holds_at_any_quality() {
    let source = "fn lighting(s: Surface, light: Light) -> vec3f { return vec3f(1.0, 0.0, 0.0); }".to_owned();
    let (mut rig, mut lamp) = (Rig::new(), Light::point(Vec3::ONE, 1.0));
    (lamp.range, rig.view.environment) = (1.0, Some(proscenium::asset::Environment::studio()));
    rig.show(&square(8.0), matte().with_shader(shader(&(source + &surface("(*s).occlusion = 0.0;")))), at(0.0, 0.0));
    light(&mut rig, lamp, Transform::from_xyz(0.0, 0.0, 0.1));
    for accumulation in [None, Some(proscenium::command::Accumulation::new(0, square(8.0).bounds()))] {
        rig.view.accumulation = accumulation;
        assert_eq!(rig.colors([(0.5, 0.0), (0.85, 0.85), (-0.85, -0.85)]), [RED, BLACK, BLACK]);
    }
}

// SHADER-1
#[test]
fn a_cut_that_depends_on_the_camera_is_the_same_to_shadows_and_picks() {
    let mut rig = Rig::new();
    (rig.view.shadows, rig.view.local_shadows) = (true, true);
    let wall = rig.show(&square(8.0), matte(), Transform::from_xyz(0.0, 0.0, -3.0));
    light(&mut rig, Light::point(Vec3::ONE, 300.0).with_shadow(Shadow::default()), Transform::from_xyz(0.0, 0.0, 3.0));
    let cut = surface("if (*s).screen_uv.x < 0.5 || (*s).depth < 9.0 { discard; }");
    let sheet = rig.show(&square(3.0), shaded(&cut), at(0.0, 0.0));
    let shadowed = |rig: &mut Rig| rig.colors([(-2.5, 0.0), (2.5, 0.0)]).map(|rgb| rgb == BLACK);
    assert_eq!(shadowed(&mut rig), [false, true]);
    for (x, proxy) in [(26, wall), (38, sheet)] {
        let request = rig.renderer.writer().pick(&rig.view, UVec2::new(x, 32), false).unwrap();
        assert_eq!(rig.renderer.wait_for(request).unwrap().map(|hit| hit.proxy), Some(proxy));
    }
    rig.view.world_from_view.translation.z = 8.0;
    assert_eq!(shadowed(&mut rig), [false; 2]);
}
