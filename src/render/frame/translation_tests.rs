//! Metal and Direct3D cannot run here, but their shaders can be written.

use std::collections::BTreeSet;

use naga::{
    back::{hlsl, msl, pipeline_constants::process_overrides},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use crate::{
    asset::{self, ParticleForm, Topology},
    command::DebugView::*,
    render::{
        cull, gpu, passes,
        pipelines::{Program, Shader, Source, UserShaders},
        resources,
        shading::{
            BlendMode, Blending, Channel, Channels, DepthKey, Detail, InstanceFetch, Layers, MeshPass, ShaderKey,
            Shading, SurfaceKey, mesh_program,
        },
        tracer, view,
    },
};

/// One that needs no general entry point, one that does, and one that uses everything.
const USERS_SHADERS: [&str; 3] = [
    "fn vertex(v: ptr<function, Vertex>) { (*v).position.y += (*v).time; }",
    "fn surface(s: ptr<function, Surface>) { if (*s).uv.x > 0.5 { discard; } }",
    "struct Params { amount: f32 }
    var picture: texture_2d<f32>;
    fn vertex(v: ptr<function, Vertex>) { (*v).custom = textureSampleLevel(picture, picture_sampler, (*v).uv, 0.0); }
    fn surface(s: ptr<function, Surface>) { (*s).roughness = pixel_at((*s).screen_uv).depth + (*s).instance_data.x; }
    fn lighting(s: Surface, light: Light) -> vec3f { return light.color * params.amount; }
    fn effect(p: Pixel) -> vec4f { return textureSample(picture, picture_sampler, pixel_at(p.uv).normal.xy); }",
];

fn shaders_besides_meshes() -> Vec<Source> {
    let joined: [&[_]; 2] = [
        &[&tracer::KERNELS, &tracer::NO_PROBES],
        &[&tracer::KERNELS, &tracer::PROBES, &passes::bounced::UPDATE, &passes::bounced::GATHER],
    ];
    let whole: Vec<&'static Shader> = vec![
        cull::CULL_KERNELS[0].0,
        &cull::DEPTH_PYRAMID,
        gpu::SCATTER.0,
        &gpu::RESAMPLE,
        &passes::auto_exposure::SHADER,
        &passes::bounced::PACK,
        &passes::depth_of_field::SHADER,
        &passes::edges::SHADER,
        &passes::forward::grid::SHADER,
        &passes::forward::oit::COMPOSITE,
        &passes::forward::sky::SKY,
        &passes::forward::traced::SHADER,
        &passes::gtao::SHADER,
        &passes::light_clusters::SHADER,
        &passes::outline::SHADER,
        &passes::path_trace::DEVELOP,
        &passes::path_trace::SHADER,
        &passes::sensors::boxes::SHADER,
        &passes::sensors::resample::SHADER,
        &passes::taa::SHADER,
        &passes::points::SHADER,
        &passes::text::SHADER,
        &passes::tone_map::GRADED,
        &super::premultiply::SHADER,
        &resources::MIPMAP,
        &resources::PREFILTER,
        &tracer::SCHEDULE,
        &tracer::WAVELET,
        &view::OVERLAY,
        &view::POINT_COMPOSITE,
    ];
    whole.into_iter().map(Source::from).chain(joined.map(|parts| Source { parts: parts.into(), user: None })).collect()
}

/// A mesh shader's overrides are constants that only switch code off, so a seeded sample of their thousands of
/// combinations stands for the rest: it has each pair of them many times over.
fn mesh_programs() -> Vec<Program> {
    let mut registry = UserShaders::default();
    let users = USERS_SHADERS.map(|source| {
        let shader = asset::Shader::new("test", source).unwrap();
        (registry.register(&shader).clone(), shader.uses())
    });
    let mut programs = vec![passes::effects::effect_program(users[2].0.clone())];
    let mut random = fastrand::Rng::with_seed(1);
    for blending in [Blending::Opaque, Blending::Masked, Blending::Blended] {
        for detail in [Detail::Plain, Detail::Colored, Detail::Textured, Detail::Layered] {
            for _ in 0..12 {
                let [
                    is_mapped,
                    is_deformed,
                    is_morphed,
                    is_unlit,
                    shadows,
                    local_shadows,
                    environment,
                    fog,
                    decals,
                    fades,
                ] = std::array::from_fn(|_| random.bool());
                let fetch = [InstanceFetch::Indexed, InstanceFetch::IndexedWithOrigins, InstanceFetch::Streamed]
                    [random.usize(..3)];
                let layers = Layers { switches: random.u8(..64), shared_textures: random.u8(..=5) };
                let (user, is_stroke) = (users.get(random.usize(..9)), detail == Detail::Plain && random.bool());
                // Only this layout has a user's textures.
                let user = user.filter(|user| !is_stroke && (detail == Detail::Layered || user.0 != users[2].0));
                let forms = [ParticleForm::Billboard, ParticleForm::Streak, ParticleForm::Ribbon, ParticleForm::Mesh];
                let surface = SurfaceKey {
                    blend_mode: [BlendMode::Over, BlendMode::Add, BlendMode::Multiply][random.usize(..3)],
                    depth: DepthKey { fades, ..DepthKey::OPAQUE },
                    takes_decals: true,
                    particles: forms.get(random.usize(..20)).copied().filter(|_| !is_stroke),
                    shader: user.map(|(user, uses)| ShaderKey { id: user.id, uses: *uses }),
                    blending,
                    detail,
                    is_mapped,
                    layers,
                    topology: Topology::Triangles,
                    is_deformed,
                    is_morphed,
                    is_unlit,
                    is_stroke,
                    is_double_sided: false,
                    is_mirrored: false,
                    ghost: Default::default(),
                    cut_groups: random.u8(..2),
                    cap: None,
                    is_exact: false,
                    has_instance_uvs: !is_stroke && random.u8(..8) == 0,
                };
                let debug = [BaseColor, Normals, Uvs, Wireframe, LightClusters, ShadowCascades]
                    .get(random.usize(..18))
                    .copied();
                let channels = Channels::default().with(Channel::Depth, true).with(Channel::Flow, random.bool());
                let shading = Shading {
                    is_oit: false,
                    msaa: true,
                    shadows,
                    local_shadows,
                    environment,
                    fog,
                    decals,
                    rect_lights: random.bool(),
                    gtao: random.bool(),
                    is_bounced: random.bool(),
                    debug,
                    has_only_sun: random.bool(),
                    tone_mapping: (random.u8(..8) == 0).then(Default::default),
                    channels: if random.u8(..4) == 0 { channels } else { Channels::default() },
                };
                let oit = Shading { is_oit: true, tone_mapping: None, channels: Channels::default(), ..shading };
                let forward = MeshPass::Forward(if !is_stroke && random.u8(..4) == 0 { oit } else { shading });
                let edges = MeshPass::Edges { msaa: true };
                for pass in [
                    MeshPass::Shadow,
                    [MeshPass::DepthNormals, MeshPass::Cells][usize::from(fog)],
                    MeshPass::Hits,
                    MeshPass::Ids { has_normals: false },
                    forward,
                    if surface.is_in_prepass() && fog {
                        MeshPass::Prepass { msaa: true }
                    } else {
                        MeshPass::SolidDepth { msaa: true }
                    },
                    [edges, MeshPass::OitDepths, MeshPass::Exact { msaa: true }][random.usize(..3)],
                    [MeshPass::Channels { channels, is_lidar: random.bool() }, MeshPass::Coverage][random.usize(..2)],
                ] {
                    let fetch = if pass.is_sensed() { InstanceFetch::Sensed } else { fetch };
                    let step = crate::render::shading::CapStep { fills: random.bool(), is_on_holes: random.bool() };
                    let can_be_cap = surface.cut_groups != 0 && !is_stroke && pass.has_view_depth() && !pass.is_oit();
                    let variant =
                        if can_be_cap && random.bool() { surface.as_cap(step) } else { surface }.in_pass(pass);
                    let program =
                        mesh_program(variant, pass, fetch, variant.shader.and(user).map(|user| user.0.clone()));
                    if !programs.contains(&program) {
                        programs.push(program);
                    }
                }
            }
        }
    }
    programs
}

fn parse(source: &Source) -> (naga::Module, ModuleInfo) {
    let text = source.text();
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text))))
}

fn translate((module, info): &(naga::Module, ModuleInfo), name: &str, constants: &[(&str, u32)]) {
    let values = constants.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect();
    let stage = module.entry_points.iter().find(|entry| entry.name == name).expect(name).stage;
    let (module, info) = process_overrides(module, info, Some((stage, name)), &values).expect(name);
    let entry_point = Some((stage, name.to_owned()));

    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let only = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
    let (text, written) = msl::write_string(&module, &info, &options, &only).expect(name);
    assert!(
        written.entry_point_names.iter().all(Result::is_ok) && text.contains(name),
        "MSL of {name} with {constants:?}"
    );

    let (mut text, options, only) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions { entry_point });
    let written = hlsl::Writer::new(&mut text, &options, &only).write(&module, &info, None).expect(name);
    assert!(
        written.entry_point_names.iter().all(Result::is_ok) && text.contains(name),
        "HLSL of {name} with {constants:?}"
    );
}

#[test]
fn every_shader_translates_to_msl_and_hlsl() {
    #[allow(clippy::mutable_key_type, reason = "a user's shader is hashed by its id alone")]
    let mut parsed = rustc_hash::FxHashMap::default();
    for program in mesh_programs() {
        let module = parsed.entry(program.source.clone()).or_insert_with_key(parse);
        [program.entry_point]
            .into_iter()
            .chain(program.fragment)
            .for_each(|name| translate(module, name, &program.constants));
    }
    for shader in shaders_besides_meshes() {
        let module = &*parsed.entry(shader).or_insert_with_key(parse);
        let overrides: Vec<_> =
            module.0.overrides.iter().filter_map(|(_, constant)| constant.name.as_deref()).collect();
        for entry in &module.0.entry_points {
            translate(module, &entry.name, &[]);
            for value in 1..=3 {
                translate(module, &entry.name, &overrides.iter().map(|&name| (name, value)).collect::<Vec<_>>());
            }
        }
    }

    let translated: BTreeSet<_> = parsed.keys().flat_map(Source::modules).map(|module| module.path).collect();
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap().flatten();
    let files = folders.flat_map(|folder| {
        folder.path().read_dir().unwrap().flatten().map(move |file| (folder.file_name(), file.path()))
    });
    for (folder, file) in files {
        let path = format!("{}/{}", folder.display(), file.file_stem().unwrap().display());
        assert!(translated.contains(path.as_str()), "no shader in this test includes {path}");
    }
}
