//! A browser's device. It is opened without blocking, and tells of its errors only after the calls have returned.

use std::{pin::Pin, sync::Weak};

use wgpu::ErrorFilter;

use super::Connection;
use crate::{
    asset::Shader,
    render::{Backend, RenderError, RendererOptions},
};

/// A device that has been asked for.
pub type Opening = Pin<Box<dyn Future<Output = Result<Connection, RenderError>>>>;

/// What the browser will say of some work.
pub struct Verdict {
    pub error: Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>,
    /// If the work was building a pipeline of a user's shader.
    pub shader: Option<Weak<Shader>>,
}

impl Verdict {
    /// Internal errors are left to the browser's console: wgpu panics on one.
    pub fn on<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> (T, Self) {
        let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory].map(|filter| device.push_error_scope(filter));
        let result = work();
        let [validation, memory] = scopes;
        let (memory, validation) = (memory.pop(), validation.pop());
        (result, Self { error: Box::pin(async { memory.await.or(validation.await) }), shader: None })
    }
}

/// `None` if the browser has no WebGPU, where wgpu would panic.
pub async fn instance() -> Option<wgpu::Instance> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::util::is_browser_webgpu_supported().await.then(|| wgpu::Instance::new(descriptor))
}

impl Connection {
    /// A browser offers one adapter, so [`RendererOptions::adapter`] is not used.
    pub async fn request(instance: Option<wgpu::Instance>, options: RendererOptions) -> Result<Self, RenderError> {
        let no_adapter = || RenderError::NoAdapter { backend: options.backend, surface_error: None };
        let instance = instance.filter(|_| matches!(options.backend, Backend::Auto | Backend::WebGpu));
        let instance = instance.ok_or_else(no_adapter)?;
        let fastest = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&fastest).await.map_err(|_| no_adapter())?;
        Self::connect(&instance, adapter, &options).await
    }
}
