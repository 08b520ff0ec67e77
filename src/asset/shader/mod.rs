//! Users' shaders. Their source is checked against a small contract, then renamed so that it can join the engine's.

mod check;
mod compiled;
mod contract;
mod findings;
mod hints;
mod instance;
mod link;
mod param;
mod tokens;

pub(crate) use check::{MAX_PARAM_BYTES, MAX_TEXTURES as MAX_SHADER_TEXTURES};
pub use compiled::Shader;
pub(crate) use compiled::Uses;
pub(super) use findings::write_findings;
pub use instance::ShaderInstance;
pub use param::{ParamType, ParamValue};
