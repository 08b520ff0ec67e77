//! A material as the kernels read it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::{
    asset::{Material, TextureSlot, Uses, Wrap},
    render::{
        resources::{Factors, placement},
        shading::{Blending, SurfaceKey},
    },
};

/// Twin of the one in `shaders/rays/scene.wgsl`.
const NO_BIN: u32 = u32::MAX;

/// Thin glass that is no rougher than this lets rays straight through.
const CLEAR_ROUGHNESS: f32 = 0.1;

/// The slots of the textures that may have a tile in the atlas: the base colour's and the emissive one.
pub const TILE_SLOTS: [usize; 2] = [0, 4];

/// What a material does to rays. Twins of the constants in `shaders/rays/scene.wgsl`.
#[derive(Clone, Copy, Default)]
pub struct Traits(u32);

impl Traits {
    /// No ray meets it.
    const HIDDEN: u32 = 1 << 8;
    /// The camera's rays pass it, since it is rasterised.
    const RASTERISED: u32 = 1 << 9;
    const MASKED: u32 = 1 << 10;
    const BLENDED: u32 = 1 << 11;
    const TRANSMISSIVE: u32 = 1 << 12;
    /// It refracts.
    const VOLUME: u32 = 1 << 13;
    /// It is thin and smooth, so what it transmits goes straight on.
    const CLEAR: u32 = 1 << 14;
    const DOUBLE_SIDED: u32 = 1 << 15;
    const UNLIT: u32 = 1 << 16;
    /// Its triangles are sampled as lights.
    const EMITTER: u32 = 1 << 17;
    /// Only its draw can tell how much light it lets through.
    const UNKNOWN_OPACITY: u32 = 1 << 18;

    pub fn of(material: &Material, surface: SurfaceKey) -> Self {
        let (transmits, is_thin) = (surface.layers.transmits(), material.transmission.thickness <= 0.0);
        let is_clear = transmits && is_thin && (material.roughness <= CLEAR_ROUGHNESS || material.ior == 1.0);
        let has_shader = surface.uses(Uses::SURFACE);
        let is_textured = material.transmission.texture.is_some() || material.metallic_roughness_texture.is_some();
        let has_alpha = surface.blending != Blending::Opaque || surface.cuts_out();
        let traits = [
            (Self::HIDDEN, !surface.stops_rays()),
            (Self::RASTERISED, !surface.is_traced()),
            (Self::MASKED, surface.blending == Blending::Masked),
            (Self::BLENDED, surface.blending == Blending::Blended),
            (Self::TRANSMISSIVE, transmits),
            (Self::VOLUME, transmits && !is_thin),
            (Self::CLEAR, is_clear),
            (Self::DOUBLE_SIDED, surface.is_double_sided),
            (Self::UNLIT, surface.is_unlit),
            (Self::EMITTER, emitted_power(material, surface) > 0.0),
            (Self::UNKNOWN_OPACITY, (has_shader && has_alpha) || (is_clear && (has_shader || is_textured))),
        ];
        Self(traits.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit).sum())
    }

    /// Which of [`TILE_SLOTS`] a kernel reads.
    pub fn tiles(self) -> [bool; 2] {
        [Self::MASKED | Self::BLENDED | Self::TRANSMISSIVE, Self::EMITTER].map(|any_of| self.0 & any_of != 0)
    }
}

/// Its triangles' share of the samples of emissive ones, for each square metre. It is 0 if only a shader knows what it emits:
/// bounced rays then find that by chance. Twin of the one in `shaders/rays/material_table.wgsl`.
pub fn emitted_power(material: &Material, surface: SurfaceKey) -> f32 {
    let is_known = surface.stops_rays() && !surface.is_unlit && !surface.uses(Uses::SURFACE);
    let power = (material.emissive * material.emissive_strength).max(Vec3::ZERO).element_sum();
    if is_known && power.is_finite() { power } else { 0.0 }
}

/// Whether its factors alone do not tell its surface.
pub fn needs_draw(material: &Material, surface: SurfaceKey) -> bool {
    let is_textured = material.slots().iter().any(Option::is_some);
    surface.stops_rays() && (is_textured || surface.uses(Uses::SURFACE) || material.anisotropy.strength > 0.0)
}

/// `shaders/rays/material_table.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialRecord {
    factors: Factors,
    /// With the tiles' wrap modes in the low byte.
    traits: u32,
    bin: u32,
    pub tiles: [u32; 2],
    uv_rows: [[Vec4; 2]; 2],
    uv_offsets: [[f32; 2]; 2],
}

const _: () = assert!(std::mem::offset_of!(MaterialRecord, traits) == 10 * 16 && size_of::<MaterialRecord>() == 256);

impl MaterialRecord {
    /// It has no tiles yet.
    pub fn new(material: &Material, traits: Traits, bin: Option<usize>) -> Self {
        let slots = TILE_SLOTS.map(|slot| material.slots()[slot]);
        let placements = slots.map(|slot| slot.map_or([Vec4::ZERO; 3], placement));
        let [base_wraps, emissive_wraps] = slots.map(|slot| slot.map_or(0, wrap_modes));
        Self {
            factors: Factors::new(material),
            traits: traits.0 | base_wraps | emissive_wraps << 4,
            bin: bin.map_or(NO_BIN, |bin| bin as u32),
            tiles: [0; 2],
            uv_rows: placements.map(|[u, v, _]| [u, v]),
            uv_offsets: placements.map(|[.., offset]| [offset.x, offset.y]),
        }
    }
}

fn wrap_modes(slot: &TextureSlot) -> u32 {
    let [u, v] = slot.sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::Mirror => 1,
        Wrap::Clamp => 2,
    });
    u | v << 2
}
