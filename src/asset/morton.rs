//! Morton codes, which keep things that are near in space near in a list.

/// Puts two zeros between each two bits.
pub(crate) fn spread_bits(bits: u16) -> u64 {
    let masks = [
        (16, 0x0000_0000_ff00_00ff),
        (8, 0x0000_00f0_0f00_f00f),
        (4, 0x0000_0c30_c30c_30c3),
        (2, 0x0000_2492_4924_9249),
    ];
    masks.into_iter().fold(bits.into(), |bits: u64, (shift, mask)| (bits | bits << shift) & mask)
}
