use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{Compiler, HDR_FORMAT, Layouts, Program, RenderState, Source};
use crate::{
    asset::Topology,
    render::{
        cull::StreamedInstance,
        resources::{DetailVertex, ShapeVertex},
    },
};

/// In the order of drawing: opaque surfaces first, so that the depth test saves shading the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) enum Blending {
    Opaque,
    Masked,
    Blended,
}

/// How much of a vertex and a material a surface reads. A plain one pays for no texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) enum Detail {
    Plain,
    /// Vertex colours and the base colour's texture.
    Colored,
    /// Those, and the other four textures.
    Mapped,
}

/// What a pipeline must know of the thing that it draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) struct SurfaceKey {
    pub blending: Blending,
    pub detail: Detail,
    pub topology: Topology,
    pub is_deformed: bool,
    /// Deformed, and by morph targets too.
    pub is_morphed: bool,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    /// Its transform turns triangles inside out.
    pub is_mirrored: bool,
}

/// What a pipeline must know of the pass. These are settings of the view: no light changes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) enum MeshPass {
    Shadow,
    Forward { msaa: bool, shadows: bool, environment: bool },
}

impl SurfaceKey {
    /// Drops what makes no difference to a pass, so that more surfaces share a pipeline.
    pub fn in_pass(self, pass: MeshPass) -> Self {
        if pass != MeshPass::Shadow {
            return self;
        }
        // Both sides cast, so that an open or thin mesh leaks no light.
        let detail = if self.blending == Blending::Masked { Detail::Colored } else { Detail::Plain };
        Self { detail, is_unlit: true, is_double_sided: true, is_mirrored: false, ..self }
    }

    pub fn reads_material(self, pass: MeshPass) -> bool {
        pass != MeshPass::Shadow || self.blending == Blending::Masked
    }

    pub(super) fn program(self, pass: MeshPass, streams_instances: bool) -> Program {
        let (entry_point, fragment) = match (pass, self.detail) {
            (MeshPass::Shadow, Detail::Plain) => ("depth_vertex", None),
            (MeshPass::Shadow, _) => ("detailed_vertex", Some("masked_depth_fragment")),
            (_, Detail::Plain) => ("plain_vertex", Some("plain_fragment")),
            _ => ("detailed_vertex", Some("detailed_fragment")),
        };
        let switches = [
            ("DEFORMED", self.is_deformed),
            ("MORPHED", self.is_morphed),
            ("UNLIT", self.is_unlit),
            ("MASKED", self.blending == Blending::Masked),
            ("BLENDED", self.blending == Blending::Blended),
            ("MAPPED", self.detail == Detail::Mapped),
            ("SHADOWS", matches!(pass, MeshPass::Forward { shadows: true, .. })),
            ("ENVIRONMENT", matches!(pass, MeshPass::Forward { environment: true, .. })),
        ];
        Program {
            source: if streams_instances { Source::StreamedMesh } else { Source::Mesh },
            entry_point,
            fragment,
            constants: switches.map(|(name, on)| (name, on.into())).into(),
        }
    }
}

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

pub(super) fn build(
    compiler: &mut Compiler,
    layouts: &Layouts,
    surface: SurfaceKey,
    pass: MeshPass,
    streams_instances: bool,
) -> wgpu::RenderPipeline {
    let is_shadow = pass == MeshPass::Shadow;
    let is_blended = surface.blending == Blending::Blended;
    let layout = compiler.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("mesh"),
        bind_group_layouts: &[
            Some(if is_shadow { &layouts.depth_view } else { &layouts.lit_view }),
            Some(&layouts.page),
            surface.reads_material(pass).then_some(&layouts.material),
            Some(&layouts.deformations),
        ],
        immediate_size: 0,
    });
    let primitive = wgpu::PrimitiveState {
        topology: match surface.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        front_face: if surface.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: (!surface.is_double_sided).then_some(wgpu::Face::Back),
        ..Default::default()
    };
    let blend = is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mut streams = STREAMS;
    if streams_instances {
        streams[0] = STREAMED_INSTANCES;
    }
    let state = RenderState {
        layout: Some(&layout),
        buffers: if surface.detail == Detail::Plain { &streams[..2] } else { &streams },
        primitive,
        target: (!is_shadow).then(|| wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }),
        writes_depth: Some(!is_blended),
        msaa: matches!(pass, MeshPass::Forward { msaa: true, .. }),
    };
    compiler.render(&surface.program(pass, streams_instances), state)
}
