use glam::UVec2;

use crate::{command::SceneError, render::device::try_validated};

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

    /// Drops all that it holds of the device. [`configure`](Self::configure) comes before the next `acquire`.
    ///
    /// It is called after a `configure` that the device refused. It is also called when the device is lost, on the
    /// renderer's owner's thread: Direct3D 12 opens no new device on an adapter while anything of the old one lives.
    fn release(&mut self) {}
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

    pub fn release(&mut self) {
        self.swapchain.release();
        self.configured = None;
    }

    /// Whether the last frame was not shown, and the next would try again.
    pub fn is_unconfigured(&self) -> bool {
        self.configured.is_none()
    }

    pub fn acquire(
        &mut self,
        device: &wgpu::Device,
        size: UVec2,
        errors: &mut Vec<SceneError>,
    ) -> Option<wgpu::Texture> {
        loop {
            let is_fresh = self.configured.replace(size) != Some(size);
            if is_fresh && let Err(error) = try_validated(device, || self.swapchain.configure(device, size)) {
                errors.push(SceneError::SurfaceFailed(error.to_string()));
                self.release();
                return None;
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
