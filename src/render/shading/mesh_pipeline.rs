//! From a surface and a pass to the description of their pipeline.

use super::{
    Blending, Detail, Layers, Layouts, MeshPass, Shading, SurfaceKey,
    vertex::{STREAMED_INSTANCES, STREAMS},
};
use crate::{
    asset::Topology,
    command::DebugView,
    render::{
        gpu::{DEPTH_FORMAT, HDR_FORMAT},
        pipelines::{DepthState, PipelineDesc, Program, RenderState, Shader, shader},
    },
};

/// A normal or a radiance, and a depth: the target of the depth-normal and reflective shadow passes. It holds
/// the bits of floats, since not every OpenGL driver lets wgpu draw to 32-bit floats.
pub const DATA_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// An instance's id, and the bits of its depth.
pub const ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;

macro_rules! mesh_shader {
    ($($instance_fetch:literal),+) => {
        shader!(
            "common/math", "common/origin",
            "common/view",
            "common/instance",
            "common/brdf",
            $($instance_fetch,)+
            "mesh/deform",
            "mesh/vertex",
            "material/material",
            "material/layers",
            "material/thin_film",
            "material/lobes",
            "lighting/shadow",
            "lighting/occlusion",
            "lighting/indirect",
            "lighting/lights",
            "passes/debug",
            "passes/stroke",
            "passes/ids",
            "passes/mesh_fragment",
        )
    };
}

/// How a vertex shader gets its instance.
#[derive(Clone, Copy, PartialEq)]
pub enum InstanceFetch {
    /// From the page's buffers, by its slot.
    Indexed,
    /// The same, with the page's origins too.
    IndexedWithOrigins,
    /// From a vertex buffer that the CPU fills, with origins already subtracted.
    Streamed,
}

static INDEXED: Shader = mesh_shader!("mesh/instance_indexed", "mesh/no_origins");
static INDEXED_WITH_ORIGINS: Shader = mesh_shader!("mesh/instance_indexed", "mesh/origins");
static STREAMED: Shader = mesh_shader!("mesh/instance_streamed");

/// The test for reversed depth.
pub fn depth_test(writes: bool) -> DepthState {
    DepthState { format: DEPTH_FORMAT, compare: wgpu::CompareFunction::GreaterEqual, writes, bias: Default::default() }
}

pub fn multisample(msaa: bool) -> wgpu::MultisampleState {
    wgpu::MultisampleState { count: if msaa { 4 } else { 1 }, ..Default::default() }
}

pub fn mesh_pipeline(layouts: &Layouts, surface: SurfaceKey, pass: MeshPass, fetch: InstanceFetch) -> PipelineDesc {
    let is_blended = surface.blending == Blending::Blended;
    let bind_groups = [
        Some(if matches!(pass, MeshPass::Shadow | MeshPass::Ids) { &layouts.depth_view } else { &layouts.lit_view }),
        Some(if fetch == InstanceFetch::IndexedWithOrigins { &layouts.page_with_origins } else { &layouts.page }),
        surface.reads_material(pass).then(|| layouts.material(surface.detail)),
        Some(&layouts.deformations),
    ];
    let draws_edges =
        matches!(pass, MeshPass::Edges { .. }) && surface.topology == Topology::Triangles && !surface.is_stroke;
    let primitive = wgpu::PrimitiveState {
        polygon_mode: if draws_edges { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
        topology: match surface.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        front_face: if surface.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: (!surface.is_double_sided).then_some(wgpu::Face::Back),
        ..Default::default()
    };
    let mut blend = is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    if pass.tints_lods() {
        blend.get_or_insert(wgpu::BlendState::REPLACE).color.src_factor = wgpu::BlendFactor::Constant;
    }
    let mut streams = STREAMS;
    if fetch == InstanceFetch::Streamed || pass == MeshPass::Ids {
        streams[0] = STREAMED_INSTANCES;
    }
    let target = match pass {
        MeshPass::Shadow => None,
        MeshPass::Ids => Some(ID_FORMAT.into()),
        MeshPass::DepthNormals | MeshPass::ReflectiveShadow => Some(DATA_FORMAT.into()),
        MeshPass::Forward(_) | MeshPass::Edges { .. } => Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }),
        MeshPass::SolidDepth { .. } => {
            Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..HDR_FORMAT.into() })
        }
    };
    let mut depth = depth_test(!is_blended);
    let is_under_wireframe = matches!(pass, MeshPass::Forward(Shading { debug: Some(DebugView::Wireframe), .. }));
    if is_under_wireframe && surface.topology == Topology::Triangles {
        // Pushed back by a pixel's worth of its slope, so that its own edges show.
        depth.bias = wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 };
    }
    if matches!(pass, MeshPass::SolidDepth { .. }) {
        // Pushed back a little, since another vertex shader may round the same surface's depth differently.
        depth.writes = true;
        depth.bias = wgpu::DepthBiasState { constant: -16, slope_scale: -0.05, clamp: 0.0 };
    }
    let state = RenderState {
        bind_groups: Some(bind_groups.map(|layout| layout.cloned()).into()),
        vertex_buffers: streams[..if surface.detail == Detail::Plain { 2 } else { 3 }].into(),
        primitive,
        depth: Some(depth),
        multisample: multisample(matches!(
            pass,
            MeshPass::Forward(Shading { msaa: true, .. })
                | MeshPass::Edges { msaa: true }
                | MeshPass::SolidDepth { msaa: true }
        )),
        ..RenderState::with_targets(target)
    };
    PipelineDesc::render(mesh_program(surface, pass, fetch), state)
}

pub fn mesh_program(surface: SurfaceKey, pass: MeshPass, fetch: InstanceFetch) -> Program {
    let (entry_point, fragment) = match (pass, surface.detail) {
        (MeshPass::Ids, _) if surface.is_stroke => ("stroke_vertex", Some("stroke_id_fragment")),
        (MeshPass::Ids, Detail::Plain) => ("plain_vertex", Some("id_fragment")),
        (MeshPass::Ids, _) => ("masked_id_vertex", Some("masked_id_fragment")),
        (MeshPass::Shadow, Detail::Plain) => ("depth_vertex", None),
        (MeshPass::Shadow, _) => ("colored_vertex", Some("masked_depth_fragment")),
        (MeshPass::SolidDepth { .. }, Detail::Plain) => ("plain_vertex", Some("plain_solid_fragment")),
        (MeshPass::SolidDepth { .. }, Detail::Colored) => ("colored_vertex", Some("colored_solid_fragment")),
        (MeshPass::SolidDepth { .. }, _) => ("colored_vertex", Some("textured_solid_fragment")),
        (MeshPass::DepthNormals | MeshPass::ReflectiveShadow, detail) => match detail {
            _ if surface.is_stroke => ("stroke_vertex", Some("stroke_record")),
            Detail::Plain => ("plain_vertex", Some("plain_record")),
            Detail::Colored => ("colored_vertex", Some("colored_record")),
            Detail::Textured if !surface.is_mapped => ("colored_vertex", Some("textured_record")),
            Detail::Textured | Detail::Layered => ("detailed_vertex", Some("mapped_record")),
        },
        _ if surface.is_stroke => ("stroke_vertex", Some("stroke_fragment")),
        (_, Detail::Plain) => ("plain_vertex", Some("plain_fragment")),
        (_, Detail::Colored) => ("colored_vertex", Some("colored_fragment")),
        (_, Detail::Textured) if surface.is_mapped => ("detailed_vertex", Some("mapped_fragment")),
        (_, Detail::Textured) => ("colored_vertex", Some("textured_fragment")),
        (_, Detail::Layered) => ("detailed_vertex", Some("layered_fragment")),
    };
    let (record, shading) = match pass {
        MeshPass::Shadow | MeshPass::Ids | MeshPass::Edges { .. } | MeshPass::SolidDepth { .. } => {
            (0, Shading::default())
        }
        MeshPass::DepthNormals => (1, Shading::default()),
        MeshPass::ReflectiveShadow => (2, Shading { environment: true, ..Shading::default() }),
        MeshPass::Forward(shading) => (0, shading),
    };
    let switches = [
        ("DEFORMED", surface.is_deformed),
        ("MORPHED", surface.is_morphed),
        ("UNLIT", surface.is_unlit),
        ("MASKED", surface.blending == Blending::Masked),
        ("BLENDED", surface.blending == Blending::Blended),
        ("MAPPED", surface.is_mapped),
        ("SHADOWS", shading.shadows),
        ("LOCAL_SHADOWS", shading.local_shadows),
        ("ENVIRONMENT", shading.environment),
    ];
    let layers = (0..).zip(Layers::NAMES).map(|(bit, name)| (name, surface.layers.switches >> bit & 1));
    let numbers = [
        ("RECORD", record),
        ("DEBUG", debug_number(pass)),
        ("OCCLUSION", shading.occlusion as u8),
        ("SHARED_TEXTURES", surface.layers.shared_textures),
    ];
    let constants = switches.map(|(name, on)| (name, on.into())).into_iter().chain(layers).chain(numbers);
    let shader = match fetch {
        _ if pass == MeshPass::Ids => &STREAMED,
        InstanceFetch::Streamed => &STREAMED,
        InstanceFetch::Indexed => &INDEXED,
        InstanceFetch::IndexedWithOrigins => &INDEXED_WITH_ORIGINS,
    };
    Program { shader, entry_point, fragment, constants: constants.map(|(name, value)| (name, value.into())).collect() }
}

/// Twin of `DEBUG` in `shaders/passes/debug.wgsl`.
fn debug_number(pass: MeshPass) -> u8 {
    match pass {
        MeshPass::Forward(Shading { debug: Some(debug), .. }) => debug as u8 + 1,
        MeshPass::Edges { .. } => 11,
        _ => 0,
    }
}
