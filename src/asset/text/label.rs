use std::{fmt, sync::Arc};

use glam::{Vec2, Vec3, Vec4};

use super::Glyph;
use crate::asset::DrawSize;

/// A string that a `Font` has laid out.
pub struct Text {
    pub(crate) string: String,
    /// Each with its place on its baseline, in ems from the top left.
    pub(crate) glyphs: Vec<(Vec2, Arc<Glyph>)>,
    pub(crate) size: Vec2,
}

impl Text {
    /// What it was made from.
    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The width and height of its lines, in ems.
    pub fn size(&self) -> Vec2 {
        self.size
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Text").field(&self.string).finish()
    }
}

/// Text at a point of a scene. It faces the camera, and is drawn over the finished picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextLabel {
    /// What it says.
    pub text: Arc<Text>,
    /// In its proxy's space.
    pub position: Vec3,
    /// Of an em. The default is 14 pixels.
    pub size: DrawSize,
    /// Linear RGBA, untouched by exposure and tone mapping. The default is white.
    pub color: Vec4,
    /// That of a thin border, which keeps it readable on any background. The default is black.
    pub halo: Vec4,
    /// The place in its box that is at the point, from (0, 0) at the top left to (1, 1). The default is the middle of the
    /// bottom.
    pub anchor: Vec2,
    /// Whether it is left out while an opaque thing hides its point. That costs the view one more pass over what it shows.
    pub is_occluded: bool,
    /// Whether it is left out where it would overlap a label that comes before it. The default is true.
    pub is_thinned: bool,
    /// Labels come in order of this, from the greatest, and then from the nearest.
    pub priority: i32,
}

impl TextLabel {
    /// With the defaults.
    pub fn new(text: Arc<Text>, position: Vec3) -> Self {
        Self {
            text,
            position,
            size: DrawSize::Pixels(14.0),
            color: Vec4::ONE,
            halo: Vec4::W,
            anchor: Vec2::new(0.5, 1.0),
            is_occluded: false,
            is_thinned: true,
            priority: 0,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.position.is_finite()
            && self.size.is_valid()
            && (self.color + self.halo).is_finite()
            && self.anchor.is_finite()
    }
}
