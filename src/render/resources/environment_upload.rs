//! An environment's picture on its way to the GPU: as half floats with mipmaps, less the levels that the device cannot hold.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use glam::{UVec2, Vec3};
use half::f16;

use super::{background::in_background, equirect::halve};
use crate::{
    asset::Environment,
    render::gpu::{Gpu, HDR_FORMAT, TextureDesc},
};

/// A picture is scaled down until its brightest texel is this, which a half float holds.
const MAX_RADIANCE: f32 = 32_768.0;
/// With a budget, a picture of more texels than this is converted by another thread, and uploaded at this many bytes a frame.
const SMALL_TEXELS: u32 = 512 * 256;
const FRAME_BUDGET: u64 = 16 << 20;

struct Levels {
    size: UVec2,
    /// Multiplies the texels back into radiance.
    scale: f32,
    texels: Vec<Vec<[f16; 4]>>,
}

impl Levels {
    fn of(environment: &Environment, largest: u32) -> Self {
        let (radiance, mut size) = (environment.radiance(), environment.size());
        let scale = (radiance.iter().map(|texel| texel.max_element()).fold(0.0, f32::max) / MAX_RADIANCE).max(1.0);
        let mut texels: Vec<_> = radiance.iter().map(|texel| texel.max(Vec3::ZERO) / scale).collect();
        while size.max_element() > largest {
            (texels, size) = halve(&texels, size);
        }
        let mut levels = Self { size, scale, texels: Vec::new() };
        for _ in 0..=size.max_element().ilog2() {
            levels.texels.push(texels.iter().map(|texel| texel.extend(1.0).to_array().map(f16::from_f32)).collect());
            (texels, size) = halve(&texels, size);
        }
        levels
    }
}

#[derive(Default)]
pub(super) struct Upload {
    converting: Option<Receiver<Levels>>,
    converted: Option<(Levels, wgpu::Texture)>,
    /// Where the next frame goes on.
    level: u32,
    row: u32,
}

impl Upload {
    /// Returns the texture and its scale once it is whole, which without a budget is at once.
    pub fn advance(
        &mut self,
        gpu: &mut Gpu,
        environment: &Arc<Environment>,
        has_budget: bool,
    ) -> Option<(wgpu::Texture, f32)> {
        if self.converted.is_none() {
            let levels = self.convert(environment, gpu.caps.texture_size, has_budget)?;
            let desc = TextureDesc::sampled("environment", levels.size, HDR_FORMAT);
            let texture = gpu.texture(TextureDesc { levels: levels.texels.len() as u32, ..desc });
            self.converted = Some((levels, texture));
        }
        let ((levels, texture), end) = (self.converted.as_ref()?, has_budget.then(|| gpu.uploaded() + FRAME_BUDGET));
        while let Some(texels) = levels.texels.get(self.level as usize) {
            let most = end.map_or(Some(u64::MAX), |end| end.checked_sub(gpu.uploaded() + 1))?;
            let next = gpu.write_rows(texture, self.level, bytemuck::cast_slice(texels), self.row, most);
            (self.level, self.row) = next.map_or((self.level + 1, 0), |row| (self.level, row));
        }
        Some((texture.clone(), levels.scale))
    }

    fn convert(&mut self, environment: &Arc<Environment>, largest: u32, has_budget: bool) -> Option<Levels> {
        if !has_budget || environment.size().element_product() <= SMALL_TEXELS {
            let converted = self.converting.take().and_then(|thread| thread.try_recv().ok());
            return converted.or_else(|| Some(Levels::of(environment, largest)));
        }
        let converting = self.converting.get_or_insert_with(|| {
            let ((sender, receiver), environment) = (crossbeam_channel::bounded(1), environment.clone());
            in_background(move || _ = sender.send(Levels::of(&environment, largest)));
            receiver
        });
        converting.try_recv().ok()
    }
}
