use glam::UVec2;

pub const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Of a picture that is read back.
pub const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Depth is reversed, with 1 at the near plane: a float's precision then evens out over distance.
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A two-dimensional texture to make.
#[derive(Clone, Copy, PartialEq)]
pub struct TextureDesc {
    pub label: &'static str,
    pub size: UVec2,
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
    pub levels: u32,
    pub layers: u32,
    pub samples: u32,
}

impl TextureDesc {
    /// A texture that is uploaded, then sampled.
    pub fn sampled(label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self { label, size, format, usage, levels: 1, layers: 1, samples: 1 }
    }

    /// A texture that is drawn to, then sampled.
    pub fn drawn(label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self { usage, ..Self::sampled(label, size, format) }
    }

    /// A texture that a kernel writes, and that is then read.
    pub fn stored(label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING;
        Self { usage, ..Self::sampled(label, size, format) }
    }

    /// Also allows copying from it.
    pub fn readable(self) -> Self {
        Self { usage: self.usage | wgpu::TextureUsages::COPY_SRC, ..self }
    }

    pub(super) fn create(self, device: &wgpu::Device) -> wgpu::Texture {
        device.create_texture(&wgpu::TextureDescriptor {
            label: Some(self.label),
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: self.layers },
            mip_level_count: self.levels,
            sample_count: self.samples,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: self.usage,
            view_formats: &[],
        })
    }
}

pub fn default_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

pub fn array_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}

pub fn level_view(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() })
}

pub fn size_of_view(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    let level_size = |level| texture.size().mip_level_size(level, texture.dimension());
    let levels =
        (0..texture.mip_level_count()).map(|level| texture.format().theoretical_memory_footprint(level_size(level)));
    levels.sum::<u64>() * u64::from(texture.sample_count())
}
