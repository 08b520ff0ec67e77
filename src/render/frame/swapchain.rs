use std::sync::Arc;

use glam::UVec2;

use super::WindowHandles;
use crate::render::RenderError;

/// The answer to asking a swapchain for a texture.
#[derive(Debug)]
#[non_exhaustive]
pub enum Acquired {
    /// Draw into this. It has the configured size, a colour format with 8 bits a channel, and can be a render
    /// attachment.
    Texture(wgpu::Texture),
    /// The swapchain is outdated or lost, and must be configured again.
    Outdated,
    /// There is none for now, as when a window is hidden. The frame is applied but not drawn.
    Unavailable,
}

/// Where finished frames go: a window, or whatever else hands out textures, such as a headset or a video encoder.
///
/// Its methods run on the render thread. It is dropped with its [`Renderer`](crate::render::Renderer), on that one's thread.
pub trait Swapchain: Send + 'static {
    /// Makes textures of this size from now on. It is called at most once a frame, and never with no area. After
    /// a loss it is called with the new device.
    fn configure(&mut self, device: &wgpu::Device, size: UVec2);

    /// Gives the texture for the next frame. It may block.
    fn acquire(&mut self) -> Acquired;

    /// Shows the acquired texture, whose drawing has been submitted to `queue`. It may block.
    fn present(&mut self, queue: &wgpu::Queue);
}

/// Keeps a swapchain at the size of the view.
pub struct Presenter {
    pub swapchain: Box<dyn Swapchain>,
    configured: Option<UVec2>,
}

impl Presenter {
    pub fn new(swapchain: impl Swapchain) -> Self {
        Self { swapchain: Box::new(swapchain), configured: None }
    }

    /// Has it configured anew, for a device that may be another.
    pub fn reset(self) -> Self {
        Self { configured: None, ..self }
    }

    pub fn acquire(&mut self, device: &wgpu::Device, size: UVec2) -> Option<wgpu::Texture> {
        loop {
            let is_fresh = self.configured.replace(size) != Some(size);
            if is_fresh {
                self.swapchain.configure(device, size);
            }
            match self.swapchain.acquire() {
                Acquired::Texture(texture) => return Some(texture),
                Acquired::Unavailable => return None,
                Acquired::Outdated => self.configured = None,
            }
            if is_fresh {
                return None;
            }
        }
    }
}

pub struct WindowSwapchain {
    // Declared before the surface, so that it is dropped first.
    current: Option<wgpu::SurfaceTexture>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    /// What the surface was last configured with.
    device: Option<wgpu::Device>,
    instance: wgpu::Instance,
    window: Arc<WindowHandles>,
}

impl WindowSwapchain {
    pub fn new(
        surface: wgpu::Surface<'static>,
        (instance, adapter): &(wgpu::Instance, wgpu::Adapter),
        window: Arc<WindowHandles>,
        vsync: bool,
    ) -> Result<Self, RenderError> {
        use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let offered = surface.get_capabilities(adapter).formats;
        // The shader's own encoding makes a window's pixels equal a capture's.
        let format = [Bgra8Unorm, Rgba8Unorm, Bgra8UnormSrgb, Rgba8UnormSrgb]
            .into_iter()
            .find(|format| offered.contains(format));
        let (Some(format), Some(default)) = (format, surface.get_default_config(adapter, 1, 1)) else {
            return Err(RenderError::Surface(format!("it offers no 8-bit format, only {offered:?}")));
        };
        let present_mode = if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        Ok(Self {
            current: None,
            surface,
            configuration: wgpu::SurfaceConfiguration { format, present_mode, ..default },
            device: None,
            instance: instance.clone(),
            window,
        })
    }
}

impl Swapchain for WindowSwapchain {
    fn configure(&mut self, device: &wgpu::Device, size: UVec2) {
        self.current = None;
        // Only Metal's surfaces can change devices.
        if self.device.as_ref().is_some_and(|old| old != device)
            && device.adapter_info().backend != wgpu::Backend::Metal
        {
            let Ok(surface) = self.instance.create_surface(self.window.clone()) else { return };
            self.surface = surface;
        }
        self.device = Some(device.clone());
        (self.configuration.width, self.configuration.height) = size.into();
        self.surface.configure(device, &self.configuration);
    }

    fn acquire(&mut self) -> Acquired {
        use wgpu::CurrentSurfaceTexture as Current;
        match self.surface.get_current_texture() {
            // A suboptimal one shows correctly, and the resize that usually caused it is on its way.
            Current::Success(frame) | Current::Suboptimal(frame) => {
                Acquired::Texture(self.current.insert(frame).texture.clone())
            }
            Current::Outdated | Current::Lost => Acquired::Outdated,
            Current::Timeout | Current::Occluded | Current::Validation => Acquired::Unavailable,
        }
    }

    fn present(&mut self, queue: &wgpu::Queue) {
        if let Some(frame) = self.current.take() {
            queue.present(frame);
        }
    }
}
