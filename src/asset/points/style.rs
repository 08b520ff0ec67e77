use std::sync::Arc;

use super::Points;
use crate::asset::{Aabb, ColorScale, DrawSize};

/// How a point cloud is drawn. Its points are round and unlit, skip tone mapping, and cast no shadow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PointStyle {
    /// Each point's diameter, up to 256 pixels. The default is 2 pixels.
    pub size: DrawSize,
    /// Colours the points by the [field](super::Points::fields) of this name. Where they lack it, they are grey.
    pub field: Option<(Arc<str>, ColorScale)>,
    /// How strongly points are darkened beside nearer ones, which shows shape without normals. The default is 1, and with 0
    /// the picture has their very colours.
    pub eye_dome: f32,
    /// As for [a mesh](crate::command::DrawOptions::cut_groups).
    pub cut_groups: u8,
}

impl Default for PointStyle {
    fn default() -> Self {
        Self { size: DrawSize::Pixels(2.0), field: None, eye_dome: 1.0, cut_groups: 1 }
    }
}

impl PointStyle {
    pub(crate) fn is_valid(&self) -> bool {
        self.size.is_valid() && (0.0..=f32::MAX).contains(&self.eye_dome)
    }
}

/// Points with their style: a part of a model, an object of a scene, or a component.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PointCloud {
    /// In the order in which a hit numbers their points.
    pub pieces: Vec<Arc<Points>>,
    /// How they are drawn.
    pub style: PointStyle,
}

impl PointCloud {
    /// With the default style.
    pub fn new(pieces: Vec<Arc<Points>>) -> Self {
        Self { pieces, style: PointStyle::default() }
    }

    /// The box around all its points.
    pub fn bounds(&self) -> Aabb {
        self.pieces.iter().map(|piece| piece.bounds()).fold(Aabb::EMPTY, Aabb::union)
    }

    /// The least and greatest value of a [field](Points::fields); `None` if no piece has it.
    pub fn range_of(&self, field: &str) -> Option<[f32; 2]> {
        let pieces = self.pieces.iter().filter(|piece| !piece.bounds().is_empty());
        let ranges = pieces.filter_map(|piece| piece.fields().find(|(name, _)| *name == field));
        ranges.map(|(_, range)| range).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}
