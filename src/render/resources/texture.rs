use std::sync::Arc;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{
    cache::Cache,
    texels::{Progress, Upload},
};
use crate::{
    asset::{Filter, Sampler, Texture, Wrap},
    command::SceneError,
    render::{
        device::try_allocate,
        gpu::{Gpu, TextureDesc, default_view, level_view, texture_bytes},
    },
};

/// What a frame that avoids hitches uploads of textures: a millisecond or two of copying, and 1 GiB a second.
const FRAME_BUDGET: u64 = 16 << 20;

struct GpuTexture {
    texture: wgpu::Texture,
    /// Of all its levels, or meanwhile of a small one.
    view: Option<wgpu::TextureView>,
    upload: Option<Upload>,
}

pub struct Textures {
    held: Cache<Texture, GpuTexture>,
    /// Those with an upload, oldest first. A key may have been released since.
    uploading: Vec<u32>,
    bytes: u64,
    /// Stands in for a texture that a material does not have.
    white: wgpu::TextureView,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
}

impl Textures {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        let white = gpu.texture(TextureDesc::sampled("white", UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm));
        gpu.write_texture(&white, 0, &[255; 4]);
        Self {
            held: Cache::default(),
            uploading: Vec::new(),
            bytes: 0,
            white: default_view(&white),
            samplers: FxHashMap::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.held.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn view(&self, key: Option<u32>) -> &wgpu::TextureView {
        key.and_then(|key| self.held[key].view.as_ref()).unwrap_or(&self.white)
    }

    pub(super) fn is_uploading(&self, key: u32) -> bool {
        self.held[key].upload.is_some()
    }

    /// Its texels follow in [`Self::upload`]. `None` if the device cannot hold it, which is reported.
    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        errors: &mut Vec<SceneError>,
    ) -> Option<u32> {
        if let Some(key) = self.held.share(texture) {
            return Some(key);
        }
        let (UVec2 { x: width, y: height }, limit) = (texture.size(), gpu.caps.material_size);
        let skipped =
            (0..texture.level_count()).take_while(|&level| texture.level_size(level).max_element() > limit).count();
        if skipped > 0 {
            errors.push(SceneError::TextureReduced { width, height, limit });
        }
        if skipped == texture.level_count() {
            errors.push(SceneError::TextureDamaged { width, height });
            return None;
        }
        let upload = Upload::start(gpu, texture, skipped);
        let shape = TextureDesc::sampled("material", texture.level_size(skipped), upload.format);
        let shape = TextureDesc { levels: (texture.level_count() - skipped) as u32, ..shape };
        let copy =
            try_allocate(&gpu.device, "a texture", || gpu.texture(shape)).map_err(|error| errors.push(error)).ok()?;
        self.bytes += texture_bytes(&copy);
        let key = self.held.insert(texture, GpuTexture { texture: copy, view: None, upload: Some(upload) });
        self.uploading.push(key);
        Some(key)
    }

    pub(super) fn upload(&mut self, gpu: &mut Gpu, has_budget: bool, errors: &mut Vec<SceneError>) {
        let end = has_budget.then(|| gpu.uploaded() + FRAME_BUDGET);
        self.uploading.retain(|&key| {
            let Some(GpuTexture { texture, view, upload: slot }) = self.held.get_mut(key) else { return false };
            let Some(upload) = slot else { return false };
            match upload.advance(gpu, texture, end) {
                Progress::UnderWay if view.is_some() => {}
                Progress::UnderWay => {
                    *view = upload.write_placeholder(gpu, texture).map(|level| level_view(texture, level))
                }
                Progress::Whole => (*view, *slot) = (Some(default_view(texture)), None),
                Progress::Damaged => {
                    errors.push(SceneError::TextureDamaged { width: texture.width(), height: texture.height() });
                    (*view, *slot) = (None, None);
                }
            }
            slot.is_some()
        });
    }

    pub(super) fn release(&mut self, key: u32) {
        if let Some(copy) = self.held.release(key) {
            self.bytes -= texture_bytes(&copy.texture);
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
        let is_trilinear = Sampler { wrap: sampler.wrap, ..Sampler::default() } == sampler;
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
            anisotropy_clamp: if is_trilinear { gpu.caps.anisotropy } else { 1 },
            ..Default::default()
        };
        self.samplers.entry(sampler).or_insert_with(|| gpu.device.create_sampler(&descriptor)).clone()
    }
}
