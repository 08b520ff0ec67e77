use std::{borrow::Cow, sync::Arc};

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use crate::{
    asset::{ColorSpace, Filter, Sampler, Texels, Texture, Wrap},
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

    /// `None` if it is damaged, which is reported.
    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        errors: &mut Vec<SceneError>,
    ) -> Option<u32> {
        if let Some(key) = self.held.share(texture) {
            return Some(key);
        }
        let (UVec2 { x: width, y: height }, limit) = (texture.size(), gpu.caps.texture_size);
        let skipped =
            (0..texture.level_count()).take_while(|&level| texture.level_size(level).max_element() > limit).count();
        if skipped > 0 {
            errors.push(SceneError::TextureReduced { width, height, limit });
        }
        let Some((mut format, levels)) = device_levels(gpu, texture, skipped).filter(|(_, levels)| !levels.is_empty())
        else {
            errors.push(SceneError::TextureDamaged { width, height });
            return None;
        };
        if texture.color_space() == ColorSpace::Srgb {
            format = format.add_srgb_suffix();
        }
        let shape = TextureShape::sampled("material", texture.level_size(skipped), format);
        let copy = gpu.texture(TextureShape { levels: levels.len() as u32, ..shape });
        (0..).zip(levels.iter()).for_each(|(level, texels)| gpu.write_texture(&copy, level, texels));
        self.bytes += texture_bytes(&copy);
        Some(self.held.insert(texture, whole_view(&copy)))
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

/// The levels from `first` on, in a format that the device reads.
#[cfg_attr(not(feature = "basis"), expect(unused_variables, reason = "every device reads RGBA"))]
fn device_levels<'a>(
    gpu: &Gpu,
    texture: &'a Texture,
    first: usize,
) -> Option<(wgpu::TextureFormat, Cow<'a, [Vec<u8>]>)> {
    match texture.texels() {
        Texels::Rgba(levels) => Some((wgpu::TextureFormat::Rgba8Unorm, levels[first..].into())),
        #[cfg(feature = "basis")]
        Texels::Basis(ktx2) => {
            use basisu::TargetFormat as Target;
            use rayon::prelude::*;
            use wgpu::TextureFormat as Format;
            let astc = Format::Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm };
            let compressed = [
                (Format::Bc7RgbaUnorm, Target::Bc7Rgba),
                (astc, Target::Astc4x4Rgba),
                (Format::Etc2Rgba8Unorm, Target::Etc2Rgba),
            ];
            let is_whole_blocks = texture.level_size(first) % 4 == UVec2::ZERO;
            let is_usable = |(format, _): &(Format, _)| {
                is_whole_blocks && gpu.device.features().contains(format.required_features())
            };
            let (format, target) =
                compressed.into_iter().find(is_usable).unwrap_or((Format::Rgba8Unorm, Target::Rgba32));
            let transcode = |level: usize| {
                let texels = basisu::Transcoder::new(ktx2)
                    .ok()?
                    .transcode(level as u32, target, basisu::DecodeFlags::NONE)
                    .ok()?;
                let (width, height) = texture.level_size(level).into();
                let bytes =
                    format.theoretical_memory_footprint(wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
                (texels.len() as u64 == bytes).then_some(texels)
            };
            Some((
                format,
                (first..texture.level_count()).into_par_iter().map(transcode).collect::<Option<Vec<_>>>()?.into(),
            ))
        }
    }
}
