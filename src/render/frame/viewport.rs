use glam::UVec2;

use crate::{
    command::{PixelFormat, View},
    render::{
        gpu::{Gpu, TextureDesc, default_view, size_of_view},
        view::ViewState,
    },
};

/// The render thread's side of a viewport.
pub(super) struct Viewport {
    pub state: ViewState,
    pub format: PixelFormat,
    texture: Option<wgpu::TextureView>,
    /// Its last view, which is drawn again on a new device.
    pub view: Option<View>,
}

impl Viewport {
    pub fn new(format: PixelFormat) -> Self {
        Self { state: ViewState::default(), format, texture: None, view: None }
    }

    /// Its texture at this size, and whether that is a new one.
    pub fn texture(&mut self, gpu: &Gpu, size: UVec2) -> (wgpu::TextureView, bool) {
        self.texture.take_if(|texture| size_of_view(texture) != size);
        let format = match self.format {
            PixelFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
            PixelFormat::Rgba8UnormSrgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            PixelFormat::Bgra8Unorm => wgpu::TextureFormat::Bgra8Unorm,
            PixelFormat::Bgra8UnormSrgb => wgpu::TextureFormat::Bgra8UnormSrgb,
        };
        let (desc, is_new) = (TextureDesc::drawn("viewport", size, format).readable(), self.texture.is_none());
        (self.texture.get_or_insert_with(|| default_view(&gpu.texture(desc))).clone(), is_new)
    }
}
