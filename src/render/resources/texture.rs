use std::sync::Arc;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use crate::{
    asset::{ColorSpace, Filter, Sampler, Texture, Wrap},
    command::SceneError,
    render::gpu::{Gpu, TextureShape, texture_bytes, whole_view},
};

pub(in crate::render) struct Textures {
    held: Cache<Texture, wgpu::TextureView>,
    bytes: u64,
    /// Stands in for a texture that a material does not have.
    white: wgpu::TextureView,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
}

impl Textures {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        let white = gpu.texture(TextureShape::sampled("white", UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm));
        gpu.write_texture(&white, 0, &[255; 4]);
        Self { held: Cache::default(), bytes: 0, white: whole_view(&white), samplers: FxHashMap::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.held.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn view(&self, key: Option<u32>) -> &wgpu::TextureView {
        key.map_or(&self.white, |key| &self.held[key])
    }

    pub(super) fn acquire(&mut self, gpu: &mut Gpu, texture: &Arc<Texture>, errors: &mut Vec<SceneError>) -> u32 {
        if let Some(key) = self.held.share(texture) {
            return key;
        }
        let limit = gpu.caps.texture_size;
        let skipped =
            (0..texture.levels().len()).take_while(|&level| texture.level_size(level).max_element() > limit).count();
        if skipped > 0 {
            errors.push(SceneError::TextureReduced { width: texture.size().x, height: texture.size().y, limit });
        }
        let format = match texture.color_space() {
            ColorSpace::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
        };
        let levels = &texture.levels()[skipped..];
        let shape = TextureShape::sampled("material", texture.level_size(skipped), format);
        let copy = gpu.texture(TextureShape { levels: levels.len() as u32, ..shape });
        (0..).zip(levels).for_each(|(level, texels)| gpu.write_texture(&copy, level, texels));
        self.bytes += texture_bytes(&copy);
        self.held.insert(texture, whole_view(&copy))
    }

    pub(super) fn release(&mut self, key: u32) {
        if let Some(view) = self.held.release(key) {
            self.bytes -= texture_bytes(view.texture());
        }
    }

    pub(super) fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        let filter =
            |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("material"),
            address_mode_u,
            address_mode_v,
            mag_filter: filter(sampler.magnify),
            min_filter: filter(sampler.minify),
            mipmap_filter: match sampler.mipmap {
                Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
                _ => wgpu::MipmapFilterMode::Nearest,
            },
            // A quarter rounds to level 0, and unlike zero still lets the sampler tell minifying from magnifying.
            lod_max_clamp: if sampler.mipmap.is_some() { 32.0 } else { 0.25 },
            ..Default::default()
        };
        self.samplers.entry(sampler).or_insert_with(|| gpu.device.create_sampler(&descriptor)).clone()
    }
}
