//! Packing square tiles, whose sides are powers of two, into a square.

use glam::UVec2;

/// A tile is never made smaller than this.
pub const MIN_TILE_SIZE: u32 = 32;

/// The side of the smallest atlas that has room for tiles of these sizes.
pub fn side_for(sizes: impl Iterator<Item = u32>) -> u32 {
    ((area_of(sizes) as f64).sqrt().ceil() as u32).next_power_of_two()
}

/// The corner of the tile with this index. Tiles lie along a Z-order curve from the largest to the smallest, so each
/// starts at a multiple of its own area, and none leaves a gap.
pub fn corner_of(index: usize, sizes: impl Iterator<Item = u32> + Clone) -> UVec2 {
    place_of(index, sizes, 1 << 16).1
}

/// The same, with the layer, where the curve goes on from one layer with this side to the next.
pub fn place_of(index: usize, sizes: impl Iterator<Item = u32> + Clone, side: u32) -> (u32, UVec2) {
    let own = sizes.clone().nth(index).unwrap_or(0);
    let before = sizes.enumerate().filter(|&(other, size)| size > own || (size == own && other < index));
    let (total, layer_area) = (area_of(before.map(|(_, size)| size)), u64::from(side).pow(2));
    let along = total % layer_area;
    let every_other_bit = |first: u32| (0..16).map(|bit| (along >> (2 * bit + first) & 1) << bit).sum::<u64>() as u32;
    ((total / layer_area) as u32, UVec2::new(every_other_bit(0), every_other_bit(1)))
}

pub fn area_of(sizes: impl Iterator<Item = u32>) -> u64 {
    sizes.map(|size| u64::from(size).pow(2)).sum()
}
