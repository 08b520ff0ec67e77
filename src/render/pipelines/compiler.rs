//! From a key to its pipeline, on any thread.

use std::sync::{Arc, OnceLock};

use super::{DEPTH_FORMAT, Kernel, Layouts, MeshPass, Program, Screen, Source, SurfaceKey, mesh};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Mesh(SurfaceKey, MeshPass),
    Screen(Screen),
    DepthEraser,
    Kernel(Kernel),
}

/// With the layout of its one bind group, if that comes from its shader.
pub(super) enum Built {
    Mesh(wgpu::RenderPipeline),
    Screen(wgpu::BindGroupLayout, wgpu::RenderPipeline),
    Kernel(wgpu::BindGroupLayout, wgpu::ComputePipeline),
}

/// A render pipeline, but for its shaders.
#[derive(Default)]
pub(super) struct RenderState<'a> {
    /// `None` takes the layout from the shaders.
    pub layout: Option<&'a wgpu::PipelineLayout>,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub target: Option<wgpu::ColorTargetState>,
    /// The depth test, and whether depth is also written.
    pub depth: Option<(wgpu::CompareFunction, bool)>,
    /// By a pixel's worth of its slope, so that its own edges show.
    pub is_pushed_back: bool,
    pub msaa: bool,
}

/// Its clones share their shader modules.
#[derive(Clone)]
pub(super) struct Compiler {
    pub device: wgpu::Device,
    pub layouts: Arc<Layouts>,
    pub streams_instances: bool,
    modules: Arc<[OnceLock<wgpu::ShaderModule>; Source::COUNT]>,
}

impl Compiler {
    pub fn new(device: &wgpu::Device, streams_instances: bool) -> Self {
        Self {
            device: device.clone(),
            layouts: Arc::new(Layouts::new(device)),
            streams_instances,
            modules: Arc::default(),
        }
    }

    pub fn build(&self, key: Key) -> Built {
        let _span = tracing::info_span!("build pipeline").entered();
        match key {
            Key::Mesh(surface, pass) => Built::Mesh(mesh::build(self, surface, pass)),
            Key::Screen(screen) => {
                let pipeline = self.render(&screen.program(), screen.state());
                Built::Screen(pipeline.get_bind_group_layout(0), pipeline)
            }
            Key::DepthEraser => {
                let program = Program {
                    source: Source::Resample,
                    entry_point: "fullscreen_vertex",
                    fragment: None,
                    constants: Vec::new(),
                };
                let state =
                    RenderState { depth: Some((wgpu::CompareFunction::Always, true)), ..RenderState::default() };
                Built::Mesh(self.render(&program, state))
            }
            Key::Kernel(kernel) => {
                let pipeline = self.compute(&kernel.program());
                Built::Kernel(pipeline.get_bind_group_layout(0), pipeline)
            }
        }
    }

    fn module(&self, source: Source) -> &wgpu::ShaderModule {
        self.modules[source as usize].get_or_init(|| {
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(&format!("{source:?}")),
                source: wgpu::ShaderSource::Wgsl(source.text().into()),
            })
        })
    }

    fn compute(&self, program: &Program) -> wgpu::ComputePipeline {
        let module = self.module(program.source);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.entry_point),
            layout: None,
            module,
            entry_point: Some(program.entry_point),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }

    pub fn render(&self, program: &Program, state: RenderState<'_>) -> wgpu::RenderPipeline {
        let module = self.module(program.source);
        let options = || wgpu::PipelineCompilationOptions { constants: &program.constants, ..Default::default() };
        let targets = [state.target];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{:?} {}", program.source, program.entry_point)),
            layout: state.layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(program.entry_point),
                compilation_options: options(),
                buffers: state.buffers,
            },
            fragment: program.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options(),
                targets: if targets[0].is_some() { &targets } else { &[] },
            }),
            primitive: state.primitive,
            depth_stencil: state.depth.map(|(test, writes)| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(test),
                stencil: wgpu::StencilState::default(),
                bias: match state.is_pushed_back {
                    true => wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 },
                    false => wgpu::DepthBiasState::default(),
                },
            }),
            multisample: wgpu::MultisampleState { count: if state.msaa { 4 } else { 1 }, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
