//! One pipeline, built by whichever thread needs it first.

use std::sync::{Arc, OnceLock, atomic::AtomicBool};

use super::{PipelineDesc, RenderState};
#[cfg(target_family = "wasm")]
use crate::render::device::Verdict;
use crate::render::device::{Fault, with_error_scopes};

/// A handle that keeps a pipeline in the registry.
pub type Pipeline = Arc<Entry>;

/// A shader's module, created for its first pipeline.
pub(super) type SharedModule = OnceLock<wgpu::ShaderModule>;

/// What pipelines are built with.
#[derive(Clone)]
pub(super) struct Compiler {
    pub device: wgpu::Device,
    pub cache: Option<wgpu::PipelineCache>,
    #[cfg(target_family = "wasm")]
    pub verdicts: Arc<std::sync::Mutex<Vec<Verdict>>>,
}

enum Raw {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// A pipeline that is ready for use.
pub struct Built {
    raw: Raw,
    derived_layout: Option<wgpu::BindGroupLayout>,
}

impl Built {
    pub fn render(&self) -> &wgpu::RenderPipeline {
        let Raw::Render(pipeline) = &self.raw else { unreachable!("it was described as a compute pipeline") };
        pipeline
    }

    pub fn compute(&self) -> &wgpu::ComputePipeline {
        let Raw::Compute(pipeline) = &self.raw else { unreachable!("it was described as a render pipeline") };
        pipeline
    }

    /// The layout of its one bind group, as derived from the shader.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        self.derived_layout.as_ref().expect("it was described without bind group layouts")
    }
}

pub struct Entry {
    pub(super) desc: PipelineDesc,
    module: Arc<SharedModule>,
    pub(super) outcome: OnceLock<Result<Built, Fault>>,
    pub(super) is_queued: AtomicBool,
    pub(super) is_reported: AtomicBool,
}

impl Entry {
    pub(super) fn new(desc: PipelineDesc, module: Arc<SharedModule>) -> Self {
        Self { desc, module, outcome: OnceLock::new(), is_queued: false.into(), is_reported: false.into() }
    }

    pub fn has_user_shader(&self) -> bool {
        self.desc.program.source.user.is_some()
    }

    pub fn has_refused_shader(&self) -> bool {
        self.desc.program.source.user.as_ref().is_some_and(|user| user.is_refused())
    }

    /// Builds it, or waits for the thread that is doing so. Its own error scopes keep a failure out of the frame's.
    pub(super) fn build(&self, compiler: &Compiler) -> &Result<Built, Fault> {
        self.outcome.get_or_init(|| {
            let _span = tracing::info_span!("build pipeline").entered();
            #[cfg(target_family = "wasm")]
            if let Some(user) = &self.desc.program.source.user {
                return self.create_on_trust(compiler, user);
            }
            with_error_scopes(&compiler.device, || self.create(compiler))
        })
    }

    /// It is used before the browser has said whether it takes it. If it does not, the renderer starts over without.
    #[cfg(target_family = "wasm")]
    fn create_on_trust(&self, compiler: &Compiler, user: &super::UserShader) -> Result<Built, Fault> {
        if user.is_refused() {
            return Err(Fault::Refused("it has been refused before".into()));
        }
        let (built, verdict) = Verdict::on(&compiler.device, || self.create(compiler));
        compiler
            .verdicts
            .lock()
            .expect("there is one thread")
            .push(Verdict { shader: Some(user.asset.clone()), ..verdict });
        Ok(built)
    }

    fn create(&self, compiler @ Compiler { device, cache, .. }: &Compiler) -> Built {
        let PipelineDesc { program, state } = &self.desc;
        let module = self.module.get_or_init(|| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(program.source.label()),
                source: wgpu::ShaderSource::Wgsl(program.source.text().into()),
            })
        });
        let constants: Vec<_> = program.constants.iter().map(|&(name, value)| (name, value.into())).collect();
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        if let Some(state) = state {
            let pipeline = self.create_render(compiler, module, options, state);
            let derived_layout = state.bind_groups.is_none().then(|| pipeline.get_bind_group_layout(0));
            return Built { raw: Raw::Render(pipeline), derived_layout };
        }
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.entry_point),
            layout: None,
            module,
            entry_point: Some(program.entry_point),
            compilation_options: options,
            cache: cache.as_ref(),
        });
        Built { derived_layout: Some(pipeline.get_bind_group_layout(0)), raw: Raw::Compute(pipeline) }
    }

    fn create_render(
        &self,
        Compiler { device, cache, .. }: &Compiler,
        module: &wgpu::ShaderModule,
        options: wgpu::PipelineCompilationOptions<'_>,
        state: &RenderState,
    ) -> wgpu::RenderPipeline {
        let program = &self.desc.program;
        let label = Some(program.source.label());
        let layout = state.bind_groups.as_ref().map(|groups| {
            let bind_group_layouts = &groups.iter().map(Option::as_ref).collect::<Vec<_>>();
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts,
                immediate_size: 0,
            })
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: layout.as_ref(),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(program.entry_point),
                compilation_options: options.clone(),
                buffers: &state.vertex_buffers,
            },
            fragment: program.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options,
                targets: &state.targets,
            }),
            primitive: state.primitive,
            depth_stencil: state.depth.map(|depth| wgpu::DepthStencilState {
                format: depth.format,
                depth_write_enabled: Some(depth.writes),
                depth_compare: Some(depth.compare),
                stencil: wgpu::StencilState {
                    front: depth.stencil[0],
                    back: depth.stencil[1],
                    read_mask: 0xff,
                    write_mask: 0xff,
                },
                bias: depth.bias,
            }),
            multisample: state.multisample,
            multiview_mask: None,
            cache: cache.as_ref(),
        })
    }
}
