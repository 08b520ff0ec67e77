//! Shaders, their variants, and the pipelines made from them. Each is built once and kept.

mod layouts;
mod mesh;
mod programs;
mod surface;
#[cfg(test)]
mod tests;

use layouts::Layouts;
pub(super) use programs::{Kernel, Screen};
use programs::{Program, Source};
use rustc_hash::FxHashMap;
pub(super) use surface::{Blending, Detail, Layers, MeshPass, Occlusion, Shading, SurfaceKey};

pub(super) const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Three numbers and a depth, for passes that record something else than a picture.
pub(super) const RECORD_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// A pixel's open share and its depth.
pub(super) const OPENNESS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Float;
/// An instance's id, and the bits of its depth.
pub(super) const ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;
/// Depth is reversed, with 1 at the near plane: a float's precision then evens out over distance.
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) struct Pipelines {
    pub layouts: Layouts,
    compiler: Compiler,
    streams_instances: bool,
    depth_eraser: Option<wgpu::RenderPipeline>,
    meshes: FxHashMap<(SurfaceKey, MeshPass), wgpu::RenderPipeline>,
    screens: FxHashMap<Screen, (wgpu::RenderPipeline, wgpu::BindGroupLayout)>,
    kernels: FxHashMap<Kernel, (wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, streams_instances: bool) -> Self {
        Self {
            streams_instances,
            depth_eraser: None,
            layouts: Layouts::new(device),
            compiler: Compiler { device: device.clone(), modules: FxHashMap::default() },
            meshes: FxHashMap::default(),
            screens: FxHashMap::default(),
            kernels: FxHashMap::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.meshes.len() + self.screens.len() + self.kernels.len()
    }

    pub fn mesh(&mut self, surface: SurfaceKey, pass: MeshPass) -> &wgpu::RenderPipeline {
        let surface = surface.in_pass(pass);
        self.meshes
            .entry((surface, pass))
            .or_insert_with(|| mesh::build(&mut self.compiler, &self.layouts, surface, pass, self.streams_instances))
    }

    /// The pipeline, and the layout of its one bind group.
    pub fn screen(&mut self, screen: Screen) -> (&wgpu::RenderPipeline, &wgpu::BindGroupLayout) {
        let (pipeline, layout) = self.screens.entry(screen).or_insert_with(|| {
            let pipeline = self.compiler.render(&screen.program(), screen.state());
            let layout = pipeline.get_bind_group_layout(0);
            (pipeline, layout)
        });
        (pipeline, layout)
    }

    /// Clears a depth target within the viewport, which a pass's own clear cannot.
    pub fn depth_eraser(&mut self) -> &wgpu::RenderPipeline {
        self.depth_eraser.get_or_insert_with(|| {
            let program = Program {
                source: Source::Resample,
                entry_point: "screen_vertex",
                fragment: None,
                constants: Vec::new(),
            };
            self.compiler.render(
                &program,
                RenderState { depth: Some((wgpu::CompareFunction::Always, true)), ..RenderState::default() },
            )
        })
    }

    /// The pipeline, and the layout of its one bind group.
    pub fn kernel(&mut self, kernel: Kernel) -> (&wgpu::ComputePipeline, &wgpu::BindGroupLayout) {
        let (pipeline, layout) = self.kernels.entry(kernel).or_insert_with(|| {
            let pipeline = self.compiler.compute(&kernel.program());
            let layout = pipeline.get_bind_group_layout(0);
            (pipeline, layout)
        });
        (pipeline, layout)
    }
}

/// A render pipeline, but for its shaders.
#[derive(Default)]
struct RenderState<'a> {
    /// `None` takes the layout from the shaders.
    layout: Option<&'a wgpu::PipelineLayout>,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
    target: Option<wgpu::ColorTargetState>,
    /// The depth test, and whether depth is also written.
    depth: Option<(wgpu::CompareFunction, bool)>,
    /// By a pixel's worth of its slope, so that its own edges show.
    is_pushed_back: bool,
    msaa: bool,
}

struct Compiler {
    device: wgpu::Device,
    modules: FxHashMap<Source, wgpu::ShaderModule>,
}

impl Compiler {
    fn module(&mut self, source: Source) -> wgpu::ShaderModule {
        let module = self.modules.entry(source).or_insert_with(|| {
            let source_text = wgpu::ShaderSource::Wgsl(source.text().into());
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(&format!("{source:?}")),
                source: source_text,
            })
        });
        module.clone()
    }

    fn compute(&mut self, program: &Program) -> wgpu::ComputePipeline {
        let _span = tracing::info_span!("build pipeline").entered();
        let module = self.module(program.source);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.entry_point),
            layout: None,
            module: &module,
            entry_point: Some(program.entry_point),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }

    fn render(&mut self, program: &Program, state: RenderState<'_>) -> wgpu::RenderPipeline {
        let _span = tracing::info_span!("build pipeline").entered();
        let module = &self.module(program.source);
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
