//! Pipeline descriptions. They are plain values, and small ones need no allocation, so a pass can make its own each frame.

use smallvec::SmallVec;

use super::{Shader, Source};

/// One variant of a shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub source: Source,
    /// Of the vertex or compute stage.
    pub entry_point: &'static str,
    pub fragment: Option<&'static str>,
    /// The values of its `override` constants.
    pub constants: SmallVec<[(&'static str, u32); 6]>,
}

impl Program {
    pub fn new(source: impl Into<Source>, entry_point: &'static str, fragment: Option<&'static str>) -> Self {
        Self { source: source.into(), entry_point, fragment, constants: SmallVec::new() }
    }

    pub fn with_constant(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.constants.push((name, value.into()));
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthState {
    pub format: wgpu::TextureFormat,
    pub compare: wgpu::CompareFunction,
    pub writes: bool,
    pub bias: wgpu::DepthBiasState,
    /// For front faces, and for back faces.
    pub stencil: [wgpu::StencilFaceState; 2],
}

/// The fixed-function state of a render pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RenderState {
    /// `None` derives the layout of a single bind group from the shader.
    pub bind_groups: Option<SmallVec<[Option<wgpu::BindGroupLayout>; 4]>>,
    pub vertex_buffers: SmallVec<[Option<wgpu::VertexBufferLayout<'static>>; 3]>,
    pub primitive: wgpu::PrimitiveState,
    /// One for each colour attachment.
    pub targets: SmallVec<[Option<wgpu::ColorTargetState>; 7]>,
    pub depth: Option<DepthState>,
    pub multisample: wgpu::MultisampleState,
}

impl RenderState {
    /// Draws into these colour targets, with no depth test.
    pub fn with_targets(targets: impl IntoIterator<Item = impl Into<wgpu::ColorTargetState>>) -> Self {
        Self { targets: targets.into_iter().map(|target| Some(target.into())).collect(), ..Self::default() }
    }
}

/// The key of a pipeline in the registry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineDesc {
    pub program: Program,
    /// `None` for a compute pipeline.
    pub state: Option<RenderState>,
}

impl PipelineDesc {
    pub fn render(program: Program, state: RenderState) -> Self {
        Self { program, state: Some(state) }
    }

    pub fn compute(program: Program) -> Self {
        Self { program, state: None }
    }
}

/// A compute entry point that has no variants.
#[derive(Clone, Copy)]
pub struct Kernel(pub &'static Shader, pub &'static str);

impl From<Kernel> for PipelineDesc {
    fn from(Kernel(shader, entry_point): Kernel) -> Self {
        Self::compute(Program::new(shader, entry_point, None))
    }
}
