//! Splitting points into leaves, and ordering each from coarse to fine.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::chunk::{LEVELS, MISSING, POSITION_BITS, PointData, PointField, PointLeaf, PointParts, Points};
use crate::asset::{Aabb, AssetError, ColorScale, morton::spread_bits};

/// A frame visits every leaf, and draws each at one level of detail.
const LEAF_POINTS: usize = 16_384;

/// A point, and its number.
type Numbered = (Vec3, u32);

impl Points {
    /// Orders and packs the points, on all cores. Its work needs 16 bytes a point more, so make a huge cloud in pieces of a few
    /// million.
    pub fn new(data: &PointData) -> Result<Arc<Self>, AssetError> {
        let count = data.positions.len();
        AssetError::check_index("the number of points", count, u32::MAX as usize)?;
        AssetError::check_length(
            "the list of colours",
            data.colors.len(),
            if data.colors.is_empty() { 0 } else { count },
        )?;
        data.fields.iter().try_for_each(|(_, values)| AssetError::check_length("a field", values.len(), count))?;

        let mut points = Vec::with_capacity(count);
        points.extend(data.positions.iter().copied().zip(0..).filter(|(position, _)| position.is_finite()));
        let leaves = split(&mut points, 0);
        let of_leaf = |leaf: &PointLeaf| &points[leaf.points.start as usize..leaf.points.end as usize];
        let mut positions = Vec::with_capacity(points.len());
        for leaf in &leaves {
            positions.extend(of_leaf(leaf).iter().map(|&(position, _)| pack(position, leaf.bounds)));
        }
        let numbers: Vec<_> = points.iter().map(|&(_, number)| number).collect();
        let colored = if data.colors.is_empty() { &[][..] } else { &numbers };
        let colors = colored.par_iter().map(|&number| data.colors[number as usize]).collect();
        let fields = data.fields.par_iter().map(|(name, values)| pack_field(name, values, &numbers, &leaves)).collect();
        Self::from_parts(PointParts { count: count as u32, leaves, positions, numbers, colors, fields }).map(Arc::new)
    }
}

/// Halves the points along their longest side until they fit in leaves. `first` is the place of the first.
fn split(points: &mut [Numbered], first: u32) -> Vec<PointLeaf> {
    let bounds = Aabb::around(points.iter().map(|&(position, _)| position));
    if points.len() <= LEAF_POINTS {
        let leaf =
            PointLeaf { bounds, points: first..first + points.len() as u32, level_counts: order(points, bounds) };
        return if points.is_empty() { Vec::new() } else { vec![leaf] };
    }
    let (axis, half) = ((bounds.max - bounds.min).max_position(), points.len() / 2);
    points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = points.split_at_mut(half);
    let (mut leaves, rest) = rayon::join(|| split(low, first), || split(high, first + half as u32));
    leaves.extend(rest);
    leaves
}

/// Along a Morton curve, a point is the first of its cell from the level on at which its code differs from the last point's.
fn order(points: &mut [Numbered], bounds: Aabb) -> [u16; LEVELS] {
    let scale = f32::from(u16::MAX) / (bounds.max - bounds.min).max_element().max(f32::MIN_POSITIVE);
    let code = |position: Vec3| {
        let [x, y, z] = ((position - bounds.min) * scale).to_array().map(|steps| spread_bits(steps as u16));
        x << 2 | y << 1 | z
    };
    // The code is in the upper 48 bits.
    let mut keys: Vec<_> = points.iter().zip(0..).map(|(&(position, _), index)| code(position) << 16 | index).collect();
    keys.sort_unstable();
    let level_of = |place: usize| match place {
        0 => 0,
        _ => ((keys[place] ^ keys[place - 1]).leading_zeros() as usize + 1).min(LEVELS - 1),
    };
    let mut ends = [0; LEVELS];
    (0..keys.len()).for_each(|place| ends[level_of(place)] += 1);
    ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let unordered = points.to_vec();
    for (place, &key) in keys.iter().enumerate() {
        let end = &mut ends[level_of(place)];
        points[usize::from(*end)] = unordered[usize::from(key as u16)];
        *end += 1;
    }
    ends
}

fn pack(position: Vec3, Aabb { min, max }: Aabb) -> u64 {
    let share = (position - min) / (max - min).max(Vec3::splat(f32::MIN_POSITIVE));
    let steps = (share * ((1 << POSITION_BITS) - 1) as f32 + 0.5).as_u64vec3();
    steps.x | steps.y << POSITION_BITS | steps.z << (2 * POSITION_BITS)
}

fn pack_field(name: &str, values: &[f32], numbers: &[u32], leaves: &[PointLeaf]) -> PointField {
    let (mut scales, mut packed) = (Vec::with_capacity(leaves.len()), Vec::with_capacity(numbers.len()));
    for leaf in leaves {
        let numbers = &numbers[leaf.points.start as usize..leaf.points.end as usize];
        let own: Vec<_> = numbers.iter().map(|&number| values[number as usize]).collect();
        let [least, greatest] = ColorScale::range_of(own.iter().copied());
        // With a power of two as the step, whole numbers stay whole.
        let step = ((greatest - least) / f32::from(MISSING - 1)).max(f32::MIN_POSITIVE).log2().ceil().exp2();
        scales.push([least, step]);
        let pack = |&value: &f32| {
            if value.is_finite() { (((value - least) / step + 0.5) as u16).min(MISSING - 1) } else { MISSING }
        };
        packed.extend(own.iter().map(pack));
    }
    PointField { name: name.into(), range: ColorScale::range_of(values.iter().copied()), scales, values: packed }
}
