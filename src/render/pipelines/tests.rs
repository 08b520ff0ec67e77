//! Metal and Direct3D cannot run here, but their shaders can be written.

use naga::{
    ShaderStage,
    back::{hlsl, msl, pipeline_constants::process_overrides},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::*;
use crate::{
    asset::Topology,
    command::{DebugView::*, ToneMapping},
};

/// A mesh shader's overrides are constants that only switch code off, so a seeded sample of their thousands of
/// combinations stands for the rest: it has each pair of them many times over.
fn every_program() -> Vec<Program> {
    let mut programs: Vec<_> = Kernel::ALL.iter().map(|kernel| kernel.program()).collect();
    let resamples = [false, true].map(|blurs| Screen::Resample { blurs, mixes: false });
    let screens = [
        Screen::Sky { msaa: true },
        Screen::Prefilter,
        Screen::FindOpen,
        Screen::SmoothOpen,
        Screen::Outline(HDR_FORMAT),
        Screen::Overlay(HDR_FORMAT),
    ];
    programs.extend(screens.into_iter().chain(resamples).map(Screen::program));
    for curve in [ToneMapping::None, ToneMapping::Neutral, ToneMapping::Aces, ToneMapping::Agx] {
        for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
            for (supersampling, blooms) in [(1, false), (1, true), (3, false), (3, true)] {
                programs.push(Screen::ToneMap { curve, supersampling, format, blooms }.program());
            }
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    for blending in [Blending::Opaque, Blending::Masked, Blending::Blended] {
        for detail in [Detail::Plain, Detail::Colored, Detail::Textured, Detail::Layered] {
            for _ in 0..12 {
                let [is_mapped, is_deformed, is_morphed, is_unlit, shadows, local_shadows, environment, streams] =
                    std::array::from_fn(|_| random.bool());
                let layers = Layers { switches: random.u8(..32), shared_textures: random.u8(..=5) };
                let occlusion = [Occlusion::None, Occlusion::Screen, Occlusion::Maps][random.usize(..3)];
                let surface = SurfaceKey {
                    blending,
                    detail,
                    is_mapped,
                    layers,
                    topology: Topology::Triangles,
                    is_deformed,
                    is_morphed,
                    is_unlit,
                    is_stroke: detail == Detail::Plain && random.bool(),
                    is_double_sided: false,
                    is_mirrored: false,
                };
                let debug = [BaseColor, Normals, Uvs, Wireframe, LightClusters, ShadowCascades]
                    .get(random.usize(..18))
                    .copied();
                let forward =
                    MeshPass::Forward(Shading { msaa: true, shadows, local_shadows, environment, occlusion, debug });
                let edges = MeshPass::Edges { msaa: true };
                for pass in [MeshPass::Shadow, MeshPass::Shapes, MeshPass::Occluders, MeshPass::Ids, forward, edges] {
                    let program = surface.in_pass(pass).program(pass, streams);
                    if !programs.contains(&program) {
                        programs.push(program);
                    }
                }
            }
        }
    }
    programs
}

#[test]
fn every_variant_translates_to_msl_and_hlsl() {
    let mut modules = FxHashMap::default();
    for program in every_program() {
        let (module, info) = modules.entry(program.source).or_insert_with(|| {
            let text = program.source.text();
            let module =
                naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
            let info = Validator::new(
                ValidationFlags::all(),
                Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32,
            )
            .validate(&module);
            (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(text))))
        });
        let constants = program.constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        for name in [program.entry_point].into_iter().chain(program.fragment) {
            let stage: ShaderStage = module.entry_points.iter().find(|entry| entry.name == name).expect(name).stage;
            let (module, info) = process_overrides(module, info, Some((stage, name)), &constants).expect(name);
            let entry_point = Some((stage, name.to_owned()));

            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let only = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
            let (text, written) = msl::write_string(&module, &info, &options, &only).expect(name);
            assert!(written.entry_point_names.iter().all(Result::is_ok) && text.contains(name), "MSL of {program:?}");

            let (mut text, options, only) =
                (String::new(), hlsl::Options::default(), hlsl::PipelineOptions { entry_point });
            let written = hlsl::Writer::new(&mut text, &options, &only).write(&module, &info, None).expect(name);
            assert!(written.entry_point_names.iter().all(Result::is_ok) && text.contains(name), "HLSL of {program:?}");
        }
    }
    assert_eq!(modules.len(), Source::COUNT, "a source that no program uses");
}
