//! From a surface and a pass to the description of their pipeline.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    BlendMode, Blending, CapStep, Detail, InstanceFetch, Layouts, MeshPass, Shading, SurfaceKey,
    mesh_program::mesh_program,
    vertex::{SENSED_INSTANCES, STREAMED_INSTANCES, STREAMS},
};
use crate::{
    asset::Topology,
    command::DebugView,
    render::{
        gpu::{DEPTH_FORMAT, HDR_FORMAT, PICTURE_FORMAT},
        pipelines::{DepthState, PipelineDesc, RenderState, UserShader},
    },
};

/// A normal and a depth: the target of the depth-normal pass. It holds the bits of floats, since not every OpenGL driver
/// lets wgpu draw to 32-bit floats.
pub const DATA_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// An instance's id, and the bits of its depth.
pub const ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;

/// Of the target that the draws of hits need. They write nothing to it.
pub const HIT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

/// A share of each pixel.
pub const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// The weighted sum of a pixel's blended fragments, and how much of it they cover.
pub const OIT_FORMATS: [wgpu::TextureFormat; 2] = [HDR_FORMAT, wgpu::TextureFormat::R16Float];

/// The test for reversed depth.
pub fn depth_test(writes: bool) -> DepthState {
    DepthState {
        format: DEPTH_FORMAT,
        compare: wgpu::CompareFunction::GreaterEqual,
        writes,
        bias: Default::default(),
        stencil: Default::default(),
    }
}

pub fn multisample(msaa: bool) -> wgpu::MultisampleState {
    wgpu::MultisampleState { count: if msaa { 4 } else { 1 }, ..Default::default() }
}

/// `surface` is a variant [in that pass](SurfaceKey::in_pass), and `user` its shader.
pub fn mesh_pipeline(
    layouts: &Layouts,
    surface: SurfaceKey,
    pass: MeshPass,
    fetch: InstanceFetch,
    view_depth: wgpu::TextureFormat,
    user: Option<Arc<UserShader>>,
) -> PipelineDesc {
    if pass == MeshPass::Hits {
        let groups = [Some(layouts.hits()), None, Some(layouts.material(surface.detail))];
        let bind_groups = Some(groups.into_iter().map(|layout| layout.cloned()).collect());
        let target = wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..HIT_FORMAT.into() };
        let state = RenderState { bind_groups, ..RenderState::with_targets([target]) };
        return PipelineDesc::render(mesh_program(surface, pass, InstanceFetch::Streamed, user), state);
    }
    let is_blended = surface.blending == Blending::Blended;
    let bind_groups = [
        Some(match pass {
            MeshPass::Shadow | MeshPass::Prepass { .. } | MeshPass::Ids { .. } | MeshPass::Channels { .. } => {
                &layouts.depth_view
            }
            MeshPass::Coverage => layouts.coverage_view(),
            _ if pass == MeshPass::OitDepths || pass.is_oit() => layouts.oit_view(),
            _ => &layouts.lit_view,
        }),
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
    let mut blend = is_blended.then(|| blend_state(surface.blend_mode));
    if pass.tints_lods() {
        blend.get_or_insert(wgpu::BlendState::REPLACE).color.src_factor = wgpu::BlendFactor::Constant;
    }
    let mut streams = STREAMS;
    if fetch == InstanceFetch::Sensed {
        streams[0] = SENSED_INSTANCES;
    } else if fetch == InstanceFetch::Streamed || pass.is_ids() {
        streams[0] = STREAMED_INSTANCES;
    }
    if let Some(instances) = streams[0].as_mut().filter(|_| surface.particles.is_some()) {
        // All its particles read the one instance that is the emitter.
        instances.array_stride = 0;
    }
    let target = match pass {
        MeshPass::Shadow | MeshPass::Channels { .. } | MeshPass::Coverage | MeshPass::Hits | MeshPass::OitDepths => {
            None
        }
        MeshPass::Ids { has_normals } => Some(if has_normals { DATA_FORMAT } else { ID_FORMAT }.into()),
        MeshPass::Exact { .. } => Some(wgpu::ColorTargetState { blend, ..MASK_FORMAT.into() }),
        MeshPass::DepthNormals | MeshPass::Cells => Some(DATA_FORMAT.into()),
        MeshPass::Forward(Shading { tone_mapping: Some(_), .. }) => Some(PICTURE_FORMAT.into()),
        MeshPass::Forward(_) | MeshPass::Edges { .. } => Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }),
        MeshPass::SolidDepth { .. } | MeshPass::Prepass { .. } => {
            Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..HDR_FORMAT.into() })
        }
    };
    let mut targets: SmallVec<[_; 7]> =
        [target].into_iter().chain(pass.channels().targets(wgpu::ColorWrites::ALL)).collect();
    if targets[..] == [None] {
        targets.clear();
    }
    if surface.cap.is_some_and(|step| !step.fills) {
        targets
            .iter_mut()
            .flatten()
            .for_each(|target| (target.blend, target.write_mask) = (None, wgpu::ColorWrites::empty()));
    }
    if pass.is_oit() {
        targets.extend(oit_targets().map(Some));
    }
    let state = RenderState {
        targets,
        bind_groups: Some(bind_groups.map(|layout| layout.cloned()).into()),
        vertex_buffers: streams[..if surface.detail == Detail::Plain { 2 } else { 3 }].into(),
        primitive,
        depth: Some(DepthState {
            format: if pass.has_view_depth() { view_depth } else { DEPTH_FORMAT },
            ..depth_state(surface, pass)
        }),
        multisample: multisample(matches!(
            pass,
            MeshPass::Forward(Shading { msaa: true, .. })
                | MeshPass::Edges { msaa: true }
                | MeshPass::Exact { msaa: true }
                | MeshPass::SolidDepth { msaa: true }
                | MeshPass::Prepass { msaa: true }
        )),
    };
    PipelineDesc::render(mesh_program(surface, pass, fetch, user), state)
}

/// After the picture's. Twin of `OitTargets` in `shaders/oit/colors.wgsl`.
fn oit_targets() -> [wgpu::ColorTargetState; 2] {
    let sum = blend_state(BlendMode::Add).color;
    let blends = [wgpu::BlendState { color: sum, alpha: sum }, blend_state(BlendMode::Over)];
    [0, 1].map(|target| wgpu::ColorTargetState { blend: Some(blends[target]), ..OIT_FORMATS[target].into() })
}

pub fn blend_state(mode: BlendMode) -> wgpu::BlendState {
    use wgpu::BlendFactor::{Dst, One, OneMinusSrcAlpha, Zero};
    let (src_factor, dst_factor) = match mode {
        BlendMode::Over => (One, OneMinusSrcAlpha),
        BlendMode::Add => (One, One),
        BlendMode::Multiply => (Dst, Zero),
    };
    let color = wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER }
}

fn depth_state(surface: SurfaceKey, pass: MeshPass) -> DepthState {
    let mut depth = depth_test(surface.depth.writes);
    if !surface.depth.tests {
        depth.compare = wgpu::CompareFunction::Always;
    }
    if let Some(CapStep { fills, .. }) = surface.cap {
        return cap_depth_state(depth, fills);
    }
    let mut push_back = |constant: i32, slope_scale: f32| {
        // wgpu allows no bias on lines and points.
        if surface.topology == Topology::Triangles {
            depth.bias.constant -= constant;
            depth.bias.slope_scale -= slope_scale;
        }
    };
    // A step is more than two tessellations of one plane differ by, and than the solid depth is pushed back.
    push_back(-64 * i32::from(surface.depth.bias), -0.1 * f32::from(surface.depth.bias));
    match pass {
        // By a pixel's worth of its slope, so that its own edges show.
        MeshPass::Forward(Shading { debug: Some(DebugView::Wireframe), .. }) => push_back(16, 1.5),
        // A little, since another vertex shader may round the same surface's depth differently.
        MeshPass::SolidDepth { .. } | MeshPass::Prepass { .. } => push_back(16, 0.05),
        // The other way, for the same reason.
        MeshPass::Exact { .. } => push_back(-16, 0.0),
        _ => {}
    }
    depth
}

/// The first step adds 1 for a front face and takes 1 for a back face. The second draws where that is not zero, and zeroes it.
fn cap_depth_state(depth: DepthState, fills: bool) -> DepthState {
    use wgpu::{
        CompareFunction::{Always, NotEqual},
        StencilOperation::{DecrementWrap, IncrementWrap, Keep, Zero},
    };
    let face = |compare, op| wgpu::StencilFaceState { compare, fail_op: Keep, depth_fail_op: op, pass_op: op };
    if fills {
        return DepthState { stencil: [face(NotEqual, Zero); 2], ..depth };
    }
    DepthState {
        compare: Always,
        writes: false,
        stencil: [face(Always, IncrementWrap), face(Always, DecrementWrap)],
        ..depth
    }
}
