use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{
    Blending, Compiler, Detail, HDR_FORMAT, ID_FORMAT, MeshPass, RECORD_FORMAT, RenderState, Shading, SurfaceKey,
};
use crate::{
    asset::Topology,
    command::DebugView,
    render::{
        cull::StreamedInstance,
        resources::{DetailVertex, ShapeVertex},
    },
};

const fn stream<T>(step_mode: VertexStepMode, attributes: &[wgpu::VertexAttribute]) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// The pass's list of visible slots, then the two streams of a vertex.
const STREAMS: [Option<VertexBufferLayout<'static>>; 3] = [
    stream::<u32>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32]),
    stream::<ShapeVertex>(VertexStepMode::Vertex, &vertex_attr_array![1 => Float32x3, 2 => Snorm16x4]),
    stream::<DetailVertex>(VertexStepMode::Vertex, &vertex_attr_array![3 => Snorm16x4, 4 => Float32x4, 5 => Unorm16x4]),
];

/// In place of the list of slots: the transform, then the tint, bits and pose.
const STREAMED_INSTANCES: Option<VertexBufferLayout<'static>> = stream::<StreamedInstance>(
    VertexStepMode::Instance,
    &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x4],
);

pub(super) fn build(compiler: &Compiler, surface: SurfaceKey, pass: MeshPass) -> wgpu::RenderPipeline {
    let (layouts, streams_instances) = (&compiler.layouts, compiler.streams_instances);
    let is_unlit = matches!(pass, MeshPass::Shadow | MeshPass::Ids);
    let is_blended = surface.blending == Blending::Blended;
    let layout = compiler.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("mesh"),
        bind_group_layouts: &[
            Some(if is_unlit { &layouts.depth_view } else { &layouts.lit_view }),
            Some(&layouts.page),
            surface.reads_material(pass).then(|| layouts.material(surface.detail)),
            Some(&layouts.deformations),
        ],
        immediate_size: 0,
    });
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
    if streams_instances || pass == MeshPass::Ids {
        streams[0] = STREAMED_INSTANCES;
    }
    let state = RenderState {
        layout: Some(&layout),
        buffers: if surface.detail == Detail::Plain { &streams[..2] } else { &streams },
        primitive,
        target: match pass {
            MeshPass::Shadow => None,
            MeshPass::Ids => Some(ID_FORMAT.into()),
            MeshPass::Shapes | MeshPass::Occluders => Some(RECORD_FORMAT.into()),
            MeshPass::Forward(_) | MeshPass::Edges { .. } => {
                Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })
            }
        },
        depth: Some((wgpu::CompareFunction::GreaterEqual, !is_blended)),
        msaa: matches!(pass, MeshPass::Forward(Shading { msaa: true, .. }) | MeshPass::Edges { msaa: true }),
        is_pushed_back: surface.topology == Topology::Triangles
            && matches!(pass, MeshPass::Forward(Shading { debug: Some(DebugView::Wireframe), .. })),
    };
    compiler.render(&surface.program(pass, streams_instances), state)
}
