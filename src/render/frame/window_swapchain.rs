//! A window's surface as a swapchain.

use std::sync::Arc;

use glam::UVec2;
use wgpu::PresentMode;

use super::{Acquired, FrameCallbacks, SurfaceSource, Swapchain};
use crate::render::{RenderError, device::try_validated};

pub struct WindowSwapchain {
    // Declared before the surface, so that it is dropped first.
    current: Option<wgpu::SurfaceTexture>,
    /// `None` from its loss until the window's thread has made another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    /// What the surface was last configured with.
    device: Option<wgpu::Device>,
    /// Only Metal's surfaces and canvases can change devices.
    outlives_device: bool,
    source: Arc<SurfaceSource>,
}

impl WindowSwapchain {
    pub fn new(
        surface: wgpu::Surface<'static>,
        adapter: &wgpu::Adapter,
        source: Arc<SurfaceSource>,
        vsync: bool,
    ) -> Result<Self, RenderError> {
        use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let offered = surface.get_capabilities(adapter).formats;
        // The shader's own encoding makes a window's pixels equal a capture's.
        let first_of = |formats: [_; 2]| offered.iter().copied().find(|format| formats.contains(format));
        let format = first_of([Bgra8Unorm, Rgba8Unorm]).or(first_of([Bgra8UnormSrgb, Rgba8UnormSrgb]));
        let (Some(format), Some(default)) = (format, surface.get_default_config(adapter, 1, 1)) else {
            return Err(RenderError::Surface(format!("it offers no 8-bit format, only {offered:?}")));
        };
        // `AutoVsync` prefers `FifoRelaxed`, which tears after a late frame. Every surface has `Fifo`.
        let present_mode = if vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        // A page shows through a canvas's transparent background.
        let alpha_mode =
            if cfg!(target_family = "wasm") { wgpu::CompositeAlphaMode::PreMultiplied } else { default.alpha_mode };
        Ok(Self {
            current: None,
            surface: Some(surface),
            configuration: wgpu::SurfaceConfiguration { format, present_mode, alpha_mode, ..default },
            device: None,
            outlives_device: matches!(adapter.get_info().backend, wgpu::Backend::Metal | wgpu::Backend::BrowserWebGpu),
            source,
        })
    }

    fn replace_surface(&mut self) {
        // A window can have only one at a time.
        (self.current, self.surface, self.device) = (None, None, None);
        self.source.request();
    }
}

impl Swapchain for WindowSwapchain {
    fn configure(&mut self, device: &wgpu::Device, size: UVec2) {
        self.current = None;
        self.surface = self.surface.take().or_else(|| self.source.take());
        let Some(surface) = &self.surface else { return };
        self.device = Some(device.clone());
        (self.configuration.width, self.configuration.height) = size.into();
        surface.configure(device, &self.configuration);
    }

    fn acquire(&mut self) -> Acquired {
        use wgpu::CurrentSurfaceTexture as Current;
        let (Some(surface), Some(device)) = (&self.surface, &self.device) else { return Acquired::Outdated };
        if self.source.frame_callbacks.get().is_some_and(FrameCallbacks::is_hidden) {
            return Acquired::Unavailable;
        }
        // One that could not be presented is drawn again.
        if let Some(frame) = &self.current {
            return Acquired::Texture(frame.texture.clone());
        }
        match try_validated(device, || surface.get_current_texture()).unwrap_or(Current::Validation) {
            // A suboptimal one shows correctly, and the resize that usually caused it is on its way.
            Current::Success(frame) | Current::Suboptimal(frame) => {
                Acquired::Texture(self.current.insert(frame).texture.clone())
            }
            Current::Outdated => Acquired::Outdated,
            Current::Timeout | Current::Occluded => Acquired::Unavailable,
            Current::Lost | Current::Validation => {
                self.replace_surface();
                Acquired::Outdated
            }
        }
    }

    fn present(&mut self, queue: &wgpu::Queue) {
        if self.source.frame_callbacks.get().is_some_and(|callbacks| !callbacks.await_turn()) {
            return;
        }
        if let (Some(frame), Some(device)) = (self.current.take(), &self.device)
            && try_validated(device, || queue.present(frame)).is_err()
        {
            self.replace_surface();
        }
    }

    fn release(&mut self) {
        (self.current, self.device) = (None, None);
        if !self.outlives_device {
            self.replace_surface();
        }
    }
}
