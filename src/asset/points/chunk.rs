//! Points as they are kept: 12 bytes each, 3 more for a colour, and 2 for each field.

use std::{fmt, ops::Range};

use glam::{UVec3, Vec3};

use crate::asset::{Aabb, AssetError};

/// Bits of each coordinate, within its leaf's box.
pub(super) const POSITION_BITS: u32 = 21;
/// The grids of a leaf. Each halves the cells of the last along one axis.
pub(crate) const LEVELS: usize = 48;
/// What a field has for NaN.
pub(super) const MISSING: u16 = u16::MAX;
const AXES: [&str; 3] = ["x", "y", "z"];

/// The makings of [`Points`]. Each list is empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PointData {
    /// In metres. For survey coordinates, measure them from the [proxy's origin](crate::command::Writer::set_origin). A point
    /// that is not finite, as a scanner gives for a miss, is left out and keeps its number.
    pub positions: Vec<Vec3>,
    /// In sRGB. Without any, the points are white.
    pub colors: Vec<[u8; 3]>,
    /// Named values, for [a colour scale](super::PointStyle::field). They keep 16 bits of their range among neighbours.
    pub fields: Vec<(String, Vec<f32>)>,
}

impl PointData {
    /// White points without fields.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }
}

#[derive(Clone)]
pub(crate) struct PointLeaf {
    pub bounds: Aabb,
    pub points: Range<u32>,
    /// How many points fill each grid. The first grid is one cell, as wide as the box's longest side.
    pub level_counts: [u16; LEVELS],
}

#[derive(Clone)]
pub(crate) struct PointField {
    pub name: String,
    pub range: [f32; 2],
    /// For each leaf, its least value and the step between two.
    pub scales: Vec<[f32; 2]>,
    pub values: Vec<u16>,
}

/// All that [`Points`] holds. The lists are in the order of the leaves.
#[derive(Clone, Default)]
pub(crate) struct PointParts {
    /// With those that were left out.
    pub count: u32,
    pub leaves: Vec<PointLeaf>,
    pub positions: Vec<u64>,
    /// Where each was in its [`PointData`].
    pub numbers: Vec<u32>,
    pub colors: Vec<[u8; 3]>,
    pub fields: Vec<PointField>,
}

/// Points that are ordered for levels of detail: a whole cloud, or one piece of a scan.
pub struct Points {
    pub(crate) parts: PointParts,
    bounds: Aabb,
}

impl Points {
    /// Checks that the parts fit each other.
    pub(crate) fn from_parts(parts: PointParts) -> Result<Self, AssetError> {
        let (count, mut bounds) = (parts.positions.len(), Aabb::EMPTY);
        AssetError::check_length("the list of points' numbers", parts.numbers.len(), count)?;
        AssetError::check_length(
            "the list of colours",
            parts.colors.len(),
            if parts.colors.is_empty() { 0 } else { count },
        )?;
        for field in &parts.fields {
            AssetError::check_length("a field", field.values.len(), count)?;
            AssetError::check_length("a field's list of scales", field.scales.len(), parts.leaves.len())?;
        }
        for leaf in &parts.leaves {
            AssetError::check_index("a leaf's last point", (leaf.points.end as usize).wrapping_sub(1), count)?;
            AssetError::check_index("a leaf's first point", leaf.points.start as usize, leaf.points.end as usize)?;
            bounds = bounds.union(leaf.bounds);
        }
        AssetError::check_finite(
            "leaf",
            parts.leaves.iter().map(|leaf| (leaf.bounds.max - leaf.bounds.min).is_finite()),
        )?;
        Ok(Self { parts, bounds })
    }

    /// How many it was made from.
    pub fn len(&self) -> usize {
        self.parts.count as usize
    }

    /// Whether that was none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The box around them.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The name of each field, with its least and greatest value. The last three are the coordinates `x`, `y` and `z`.
    pub fn fields(&self) -> impl Iterator<Item = (&str, [f32; 2])> {
        let axes = (0..3).map(|axis| (AXES[axis], [self.bounds.min[axis], self.bounds.max[axis]]));
        self.parts.fields.iter().map(|field| (&*field.name, field.range)).chain(axes)
    }

    /// Of the point at this place in the lists, which is in this leaf.
    #[inline]
    pub(crate) fn position(&self, leaf: usize, point: usize) -> Vec3 {
        let (Aabb { min, max }, bits) = (self.parts.leaves[leaf].bounds, self.parts.positions[point]);
        let last = (1 << POSITION_BITS) - 1;
        let steps = UVec3::from([0, 1, 2].map(|axis| (bits >> (axis * POSITION_BITS)) as u32 & last));
        min + (max - min) * (steps.as_vec3() / last as f32)
    }

    /// Of the field with this index in [`Self::fields`].
    #[inline]
    pub(crate) fn value(&self, field: usize, leaf: usize, point: usize) -> f32 {
        let Some(PointField { scales, values, .. }) = self.parts.fields.get(field) else {
            return self.position(leaf, point)[field - self.parts.fields.len()];
        };
        let [least, step] = scales[leaf];
        if values[point] == MISSING { f32::NAN } else { least + f32::from(values[point]) * step }
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Points({})", self.len())
    }
}
