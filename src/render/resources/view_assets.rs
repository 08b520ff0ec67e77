//! The GPU's copies of what only views name: their effects' textures, and their colour tables.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::texture::Textures;
use crate::{
    asset::{ColorLut, ShaderInstance},
    command::{FramePacket, SceneError},
    render::gpu::Gpu,
};

/// An effect's texture is kept for this many frames after its last view, since not every view is drawn in every frame.
const IDLE_FRAMES: u32 = 64;

/// Twin of the start of `Lut` in `shaders/passes/color_grading.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LutHeader {
    domain_min: Vec3,
    size: u32,
    domain_max: Vec3,
    is_3d: u32,
}

#[derive(Default)]
pub struct ViewAssets {
    /// For each texture's key, the frames since a view named it.
    textures: FxHashMap<u32, u32>,
    luts: Vec<(Weak<ColorLut>, wgpu::Buffer)>,
}

impl ViewAssets {
    /// Acquires what a packet's views need, and releases what none has needed for long.
    pub(super) fn update(
        &mut self,
        gpu: &mut Gpu,
        textures: &mut Textures,
        packet: &FramePacket,
        errors: &mut Vec<SceneError>,
    ) {
        let effects = packet.views().flat_map(|view| &view.effects);
        for slot in effects.flat_map(ShaderInstance::textures).filter_map(|(_, slot)| slot) {
            textures.sampler(gpu, slot.sampler);
            let Some(key) = textures.acquire(gpu, &slot.texture, errors) else { continue };
            if self.textures.insert(key, 0).is_some() {
                textures.release(key);
            }
        }
        self.textures.values_mut().for_each(|idle_frames| *idle_frames += 1);
        self.textures
            .extract_if(|_, idle_frames| *idle_frames > IDLE_FRAMES)
            .for_each(|(key, _)| textures.release(key));

        self.luts.retain(|(lut, _)| lut.strong_count() > 0);
        for lut in packet.views().filter_map(|view| view.color_grading.as_ref()) {
            if self.lut(lut).is_none() {
                self.luts.push((Arc::downgrade(lut), upload_lut(gpu, lut)));
            }
        }
    }

    pub fn lut(&self, lut: &Arc<ColorLut>) -> Option<&wgpu::Buffer> {
        self.luts.iter().find(|(held, _)| held.as_ptr() == Arc::as_ptr(lut)).map(|(_, buffer)| buffer)
    }
}

fn upload_lut(gpu: &mut Gpu, lut: &ColorLut) -> wgpu::Buffer {
    let (size, [domain_min, domain_max], entries) = lut.parts();
    let header = LutHeader { domain_min, size: size as u32, domain_max, is_3d: (entries.len() != size).into() };
    let header: [Vec4; 2] = bytemuck::cast(header);
    let cells: Vec<_> = header.into_iter().chain(entries.iter().map(|entry| entry.extend(1.0))).collect();
    let buffer = gpu.buffer("colour table", size_of_val(cells.as_slice()) as u64, wgpu::BufferUsages::STORAGE);
    gpu.write(&buffer, 0, &cells);
    buffer
}
