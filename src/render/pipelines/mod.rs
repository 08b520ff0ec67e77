//! The registry of shaders and pipelines. It knows no feature: each user describes the pipelines that it needs.
//!
//! Equal descriptions share one pipeline, which is built on first use or on a compile thread, and freed a while
//! after its last [`Pipeline`] handle is dropped. A shader module is freed with its last pipeline.

mod compile_threads;
mod desc;
mod pipeline;
mod registry;
mod shader;
mod user_shader;

pub(super) use desc::{DepthState, Kernel, PipelineDesc, Program, RenderState};
pub(super) use pipeline::{Built, Pipeline};
pub(super) use registry::{PipelineSlot, Pipelines};
pub(super) use shader::{Module, Shader, Source, shader};
pub(super) use user_shader::{UserShader, UserShaders};
