use std::sync::Arc;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{
    cache::Cache,
    edits::Edits,
    mipmaps::MipGenerator,
    texels::{Progress, Upload},
    turnover::Turnover,
};
use crate::{
    asset::{AlphaMode, ColorSpace, Filter, Sampler, Texture, TextureSlot, Wrap},
    command::{SceneError, TextureRegion},
    render::{
        device::try_allocate,
        gpu::{Gpu, TextureDesc, default_view, level_view, size_of_view, texture_bytes},
    },
};

/// What a frame that avoids hitches uploads of textures: a millisecond or two of copying, and 1 GiB a second.
const FRAME_BUDGET: u64 = 16 << 20;

struct GpuTexture {
    texture: wgpu::Texture,
    /// A view of all its levels, or during the upload, of one small level as a placeholder.
    view: Option<wgpu::TextureView>,
    upload: Option<Upload>,
    /// If it was made to be updated in place.
    mipmaps: Option<MipGenerator>,
    /// The frame in which it was acquired.
    created: u64,
    skips_budget: bool,
    /// If it shows a picture in place of its own texels: that picture, and the revision of it that was copied.
    copied: Option<(wgpu::TextureView, u64)>,
    /// Advances when its contents change.
    revision: u64,
}

impl GpuTexture {
    fn new(texture: wgpu::Texture) -> Self {
        Self {
            texture,
            view: None,
            upload: None,
            mipmaps: None,
            created: 0,
            skips_budget: false,
            copied: None,
            revision: 0,
        }
    }

    /// Its texels follow in [`Textures::upload`].
    fn immutable(gpu: &Gpu, texture: &Arc<Texture>, errors: &mut Vec<SceneError>) -> Option<Self> {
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
        let desc = TextureDesc::sampled("material", texture.level_size(skipped), upload.format);
        let desc = TextureDesc { levels: (texture.level_count() - skipped) as u32, ..desc };
        let texture =
            try_allocate(&gpu.device, "a texture", || gpu.texture(desc)).map_err(|error| errors.push(error)).ok()?;
        Some(Self { upload: Some(upload), ..Self::new(texture) })
    }

    /// An empty one that can be drawn to, for its mipmaps.
    fn drawable(gpu: &Gpu, asset: &Texture, size: UVec2) -> Result<Self, SceneError> {
        let format = match asset.color_space() {
            ColorSpace::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
        };
        let desc = TextureDesc::sampled("material", size, format);
        let usage = desc.usage | wgpu::TextureUsages::RENDER_ATTACHMENT;
        let desc = TextureDesc { levels: size.max_element().ilog2() + 1, usage, ..desc };
        let texture = try_allocate(&gpu.device, "a texture", || gpu.texture(desc))?;
        let mipmaps = MipGenerator::new(&texture, asset.alpha_mode() != AlphaMode::Opaque);
        Ok(Self { view: Some(default_view(&texture)), mipmaps: Some(mipmaps), ..Self::new(texture) })
    }

    /// It is uploaded at once.
    fn updatable(gpu: &mut Gpu, asset: &Texture, rgba: &[u8]) -> Result<Self, SceneError> {
        let mut copy = Self::drawable(gpu, asset, asset.size())?;
        gpu.write_texture(&copy.texture, 0, rgba);
        copy.mipmaps.iter_mut().for_each(|mipmaps| mipmaps.generate(gpu, UVec2::ZERO, asset.size()));
        Ok(copy)
    }
}

pub struct Textures {
    held: Cache<Texture, GpuTexture>,
    /// The rows of each updated texture, at full size.
    pub edits: Edits<Texture, Arc<Vec<u8>>>,
    /// Those with an upload, oldest first. A key may have been released since.
    uploading: Vec<u32>,
    turnover: Turnover,
    bytes: u64,
    /// Bound in place of a texture that a material does not have.
    white: wgpu::TextureView,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
}

impl Textures {
    pub(super) fn new(gpu: &mut Gpu) -> Self {
        let white = gpu.texture(TextureDesc::sampled("white", UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm));
        gpu.write_texture(&white, 0, &[255; 4]);
        Self {
            held: Cache::default(),
            edits: Edits::default(),
            uploading: Vec::new(),
            turnover: Turnover::default(),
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

    /// The view and sampler of an effect's texture, and whether it is still being uploaded.
    pub fn bound(&self, slot: Option<&TextureSlot>) -> (&wgpu::TextureView, Option<&wgpu::Sampler>, bool) {
        let key = slot.and_then(|slot| self.key_of(&slot.texture));
        let sampler = slot.and_then(|slot| self.samplers.get(&slot.sampler));
        (self.view(key), sampler, key.is_some_and(|key| self.is_uploading(key)))
    }

    pub(super) fn size(&self, key: u32) -> UVec2 {
        UVec2::new(self.held[key].texture.width(), self.held[key].texture.height())
    }

    pub(super) fn revision(&self, key: u32) -> u64 {
        self.held[key].revision
    }

    pub(super) fn key_of(&self, texture: &Arc<Texture>) -> Option<u32> {
        self.held.key_of(texture)
    }

    pub(super) fn is_uploading(&self, key: u32) -> bool {
        self.held[key].upload.is_some()
    }

    /// `None` if the device cannot hold it, which is reported.
    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        errors: &mut Vec<SceneError>,
    ) -> Option<u32> {
        if let Some(key) = self.held.share(texture) {
            return Some(key);
        }
        let mut copy = self.create(gpu, texture, errors)?;
        (copy.created, copy.skips_budget) = (self.turnover.frame, self.turnover.claim(texture.size()));
        self.bytes += texture_bytes(&copy.texture);
        let key = self.held.insert(texture, copy);
        self.uploading.push(key);
        Some(key)
    }

    fn create(&self, gpu: &mut Gpu, texture: &Arc<Texture>, errors: &mut Vec<SceneError>) -> Option<GpuTexture> {
        let size = texture.size();
        match self.edits.get(texture) {
            None => GpuTexture::immutable(gpu, texture, errors),
            Some(rgba) if size.max_element() <= gpu.caps.material_size => {
                GpuTexture::updatable(gpu, texture, rgba).map_err(|error| errors.push(error)).ok()
            }
            // The device cannot hold the first level, so the CPU must make the mipmaps.
            Some(rgba) => GpuTexture::immutable(
                gpu,
                &Texture::new(size.x, size.y, rgba.to_vec(), texture.color_space())
                    .ok()?
                    .for_alpha_mode(texture.alpha_mode()),
                errors,
            ),
        }
    }

    /// If the texture is held, returns its key, and whether its GPU texture had to be replaced.
    pub(super) fn update(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        region: &TextureRegion,
        errors: &mut Vec<SceneError>,
    ) -> Option<(u32, bool)> {
        self.record_edit(texture, region);
        let key = self.held.key_of(texture)?;
        match &mut self.held[key] {
            GpuTexture { copied: Some(_), .. } => None,
            GpuTexture { texture, mipmaps: Some(mipmaps), revision, .. } => {
                gpu.write_region(texture, 0, region.origin, region.size, &region.rgba);
                mipmaps.generate(gpu, region.origin, region.size);
                *revision += 1;
                Some((key, false))
            }
            _ => self.create(gpu, texture, errors).map(|new| (self.replace(key, new), true)),
        }
    }

    /// Copies a revision of a picture into a texture, if that is held and does not have it yet. Then returns its key, and
    /// whether its GPU texture had to be replaced.
    pub(super) fn copy_picture(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        (picture, revision): (&wgpu::TextureView, u64),
        errors: &mut Vec<SceneError>,
    ) -> Option<(u32, bool)> {
        let (key, copied) = (self.held.key_of(texture)?, Some((picture.clone(), revision)));
        let is_replaced = self.held[key].copied.is_none() || self.size(key) != size_of_view(picture);
        if is_replaced {
            let new = GpuTexture::drawable(gpu, texture, size_of_view(picture));
            self.replace(key, new.map_err(|error| errors.push(error)).ok()?);
        }
        let sampler = self.sampler(gpu, Sampler::default());
        let copy = &mut self.held[key];
        copy.mipmaps.as_mut().filter(|_| copy.copied != copied)?.fill_from(gpu, picture, &sampler);
        (copy.copied, copy.revision) = (copied, copy.revision + 1);
        Some((key, is_replaced))
    }

    /// Undoes that. Returns the texture's key if its GPU texture had to be replaced.
    pub(super) fn restore(
        &mut self,
        gpu: &mut Gpu,
        texture: &Arc<Texture>,
        errors: &mut Vec<SceneError>,
    ) -> Option<u32> {
        let key = self.held.key_of(texture).filter(|&key| self.held[key].copied.is_some())?;
        self.create(gpu, texture, errors).map(|new| self.replace(key, new))
    }

    fn replace(&mut self, key: u32, new: GpuTexture) -> u32 {
        let new = GpuTexture { revision: self.held[key].revision + 1, ..new };
        self.bytes += texture_bytes(&new.texture);
        self.bytes -= texture_bytes(&std::mem::replace(&mut self.held[key], new).texture);
        self.uploading.push(key);
        key
    }

    fn record_edit(&mut self, texture: &Arc<Texture>, TextureRegion { origin, size, rgba }: &TextureRegion) {
        if *size == texture.size() {
            return self.edits.get_or_insert_with(texture, || rgba.clone()).clone_from(rgba);
        }
        let whole = self.edits.get_or_insert_with(texture, || texture.rgba().unwrap_or_default().to_vec().into());
        let rows = Arc::make_mut(whole).chunks_mut(texture.size().x as usize * 4).skip(origin.y as usize);
        for (row, new) in rows.zip(rgba.chunks(size.x as usize * 4)) {
            row[origin.x as usize * 4..][..new.len()].copy_from_slice(new);
        }
    }

    pub(super) fn upload(&mut self, gpu: &mut Gpu, has_budget: bool, errors: &mut Vec<SceneError>) {
        self.turnover.end_frame();
        let end = has_budget.then(|| gpu.uploaded() + FRAME_BUDGET);
        self.uploading.retain(|&key| {
            let Some(GpuTexture { texture, view, upload: slot, skips_budget, revision, .. }) = self.held.get_mut(key)
            else {
                return false;
            };
            let Some(upload) = slot else { return false };
            let view_before = view.clone();
            match upload.advance(gpu, texture, end.filter(|_| !*skips_budget)) {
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
            *revision += u64::from(*view != view_before);
            slot.is_some()
        });
    }

    pub(super) fn release(&mut self, key: u32) {
        let size = self.held.asset(key).size();
        if let Some(copy) = self.held.release(key) {
            self.turnover.note_release(size, copy.created);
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
