use std::sync::Arc;

use crate::asset::{ColorScale, DrawSize};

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
