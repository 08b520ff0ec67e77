//! What a view draws to make shapes and sizes readable: edges, and a grid.

use glam::{DVec3, Quat, Vec3, Vec4};

use super::is_valid_origin;

/// Lines along creases and silhouettes, and between objects. They are found in the picture, so none sinks into a face.
///
/// They cost one more pass over what is in view, or two if anything is see-through. With MSAA those have twice the size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edges {
    /// Linear RGBA, untouched by exposure and tone mapping. The edges of see-through things are fainter.
    pub color: Vec4,
    /// In pixels, from 1 to 8.
    pub width: f32,
    /// Faces that meet at more than this angle, in radians, make a crease.
    pub crease_angle: f32,
    /// Makes a hidden-line drawing: every face has this linear colour, and nothing is shaded.
    pub paper: Option<Vec3>,
}

impl Default for Edges {
    /// Black, one pixel wide, from 30°, over the shading.
    fn default() -> Self {
        Self { color: Vec4::W, width: 1.0, crease_angle: 30f32.to_radians(), paper: None }
    }
}

impl Edges {
    /// Black on white.
    pub fn hidden_line() -> Self {
        Self { paper: Some(Vec3::ONE), ..Self::default() }
    }

    pub(super) fn is_valid(&self) -> bool {
        (self.color * self.crease_angle).is_finite()
            && (1.0..=8.0).contains(&self.width)
            && self.paper.is_none_or(Vec3::is_finite)
    }
}

/// An endless grid. Its lines are powers of ten of metres apart, and finer ones fade in as the camera comes near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// A point where lines of every spacing cross. It is measured from the world's zero, whatever the view's origin.
    pub position: DVec3,
    /// Turns it from the XZ plane. An [orbit's `upright`](crate::embed::Orbit::upright) makes it level.
    pub rotation: Quat,
    /// Linear RGBA of the strongest lines, untouched by exposure.
    pub color: Vec4,
}

impl Default for Grid {
    /// Grey, through the world's zero, for +Y up.
    fn default() -> Self {
        Self { position: DVec3::ZERO, rotation: Quat::IDENTITY, color: Vec3::splat(0.35).extend(0.6) }
    }
}

impl Grid {
    pub(super) fn is_valid(&self) -> bool {
        is_valid_origin(self.position) && self.rotation.is_normalized() && self.color.is_finite()
    }
}
