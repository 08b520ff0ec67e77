use glam::UVec4;
use half::f16;

use crate::{asset::MAX_LODS, command::DrawOptions};

/// All of an instance but its transform. A page stores its bits apart from the rest, its *extras*, which most instances
/// leave as they are.
///
/// ```text
/// bits:  31      | 30           | 29..27   | 26..24    | 23..1 | 0
///        blended | casts shadow | last LOD | first LOD | batch | mirrored
///                                                       \--- bucket ---/
/// ```
///
/// Mirrored instances need the opposite winding, so a batch has two *buckets*, which are drawn apart.
#[derive(Clone, Copy)]
pub struct InstanceInfo {
    tint: [f16; 4],
    pub bits: u32,
    pose: u32,
    /// The low 8 mantissa bits store the layer mask. They change the distance by about 0.003% at most.
    pub draw_distance: f32,
}

const _: () = assert!(MAX_LODS == 8);

const NO_POSE: u32 = u32::MAX;
const BLENDED: u32 = 1 << 31;
/// White, with no pose, at any distance, in the first layer. Extras are stored by the bits in which they differ from these, so
/// that zeros are the default. Twin of the one in `shaders/common/instance.wgsl`.
const DEFAULT_EXTRAS: UVec4 = UVec4::new(0x3c00_3c00, 0x3c00_3c00, NO_POSE, 0x7f7f_ff01);

impl InstanceInfo {
    pub const CASTS_SHADOW: u32 = 1 << 30;

    #[inline]
    pub(super) fn new(batch_key: u32, batch: &super::Batch, options: &DrawOptions) -> Self {
        // The mesh may get more levels later.
        let coarsest = MAX_LODS as u8 - 1;
        let [first, last] = options
            .forced_lod
            .map_or([options.min_lod, coarsest], |lod| [lod; 2])
            .map(|lod| u32::from(lod.min(coarsest)));
        let flags = (u32::from(batch.is_blended) * BLENDED)
            | (u32::from(options.casts_shadow && batch.stroke_width == 0.0) * Self::CASTS_SHADOW);
        let bits = flags | last << 27 | first << 24 | batch_key << 1;
        // Shaders may assume that no float is infinite.
        Self { tint: [f16::ONE; 4], bits, pose: NO_POSE, draw_distance: options.draw_distance.min(f32::MAX) }
            .with_tint(options.tint)
            .with_layers(options.layers)
    }

    #[inline(always)]
    pub(super) fn from_stored(bits: u32, extras: UVec4) -> Self {
        let UVec4 { x, y, z: pose, w } = extras ^ DEFAULT_EXTRAS;
        Self { tint: bytemuck::cast([x, y]), bits, pose, draw_distance: f32::from_bits(w) }
    }

    #[inline(always)]
    pub(super) fn extras(&self) -> UVec4 {
        let [tint_rg, tint_ba] = bytemuck::cast(self.tint);
        UVec4::new(tint_rg, tint_ba, self.pose, self.draw_distance.to_bits()) ^ DEFAULT_EXTRAS
    }

    /// The options that would recreate this info, but for those that its batch has.
    pub(super) fn options(&self) -> DrawOptions {
        let (finest, coarsest) = self.lod_range(MAX_LODS as u8);
        DrawOptions {
            tint: self.tint.map(f16::to_f32),
            draw_distance: self.draw_distance,
            casts_shadow: self.has(Self::CASTS_SHADOW),
            layers: self.layers(),
            min_lod: finest as u8,
            forced_lod: (finest == coarsest).then_some(finest as u8),
            ..DrawOptions::default()
        }
    }

    #[inline]
    pub(super) fn with_layers(self, layers: u8) -> Self {
        Self { draw_distance: f32::from_bits(self.draw_distance.to_bits() & !0xff | u32::from(layers)), ..self }
    }

    #[inline]
    pub fn is_drawn_at_any_distance(&self) -> bool {
        self.draw_distance > f32::MAX / 2.0
    }

    #[inline]
    pub fn layers(&self) -> u8 {
        self.draw_distance.to_bits() as u8
    }

    /// The words that a streamed instance carries: the tint, its index in its page, and the pose.
    #[inline]
    pub fn streamed(&self, index: usize) -> [u32; 4] {
        let [tint_rg, tint_ba] = bytemuck::cast(self.tint);
        [tint_rg, tint_ba, index as u32, self.pose]
    }

    #[inline]
    pub(super) fn with_tint(self, tint: [f32; 4]) -> Self {
        let half = |value: f32| f16::from_f32(value.clamp(0.0, f16::MAX.to_f32_const()));
        Self { tint: if tint == [1.0; 4] { [f16::ONE; 4] } else { tint.map(half) }, ..self }
    }

    #[inline]
    pub(super) fn has_tint_of(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.tint) == bytemuck::bytes_of(&other.tint)
    }

    pub(super) fn with_blended(self, is_blended: bool) -> Self {
        Self { bits: self.bits & !BLENDED | (u32::from(is_blended) * BLENDED), ..self }
    }

    /// For a new instance of another batch, of the same mesh.
    pub(super) fn in_batch(self, batch: u32) -> Self {
        Self { bits: self.bits & !0xff_ffff | batch << 1, pose: NO_POSE, ..self }
    }

    pub(super) fn with_pose(self, pose: u32) -> Self {
        Self { pose, ..self }
    }

    #[inline]
    pub(super) fn with_mirrored(self, is_mirrored: bool) -> Self {
        Self { bits: self.bits & !1 | u32::from(is_mirrored), ..self }
    }

    #[inline]
    pub fn bucket(&self) -> usize {
        (self.bits & 0xff_ffff) as usize
    }

    #[inline]
    pub fn batch(&self) -> u32 {
        self.bucket() as u32 >> 1
    }

    #[inline]
    pub fn is_mirrored(&self) -> bool {
        self.bits & 1 != 0
    }

    #[inline]
    pub fn is_blended(&self) -> bool {
        self.has(BLENDED)
    }

    #[inline]
    pub fn has(&self, bits: u32) -> bool {
        self.bits & bits == bits
    }

    /// The finest and the coarsest level of detail that it may be drawn at, if its mesh has this many.
    #[inline]
    pub fn lod_range(&self, count: u8) -> (usize, usize) {
        let level = |shift: u32| (self.bits >> shift & 7).min(u32::from(count) - 1) as usize;
        (level(24), level(27))
    }

    #[inline]
    pub fn pose(&self) -> Option<u32> {
        (self.pose != NO_POSE).then_some(self.pose)
    }
}
