use glam::{UVec2, Vec2};

/// A camera's lens. But for a pinhole's, its width follows from the shape of the view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The full angle from bottom to top, in radians.
        vertical_fov: f32,
        /// Nothing nearer is drawn.
        near: f32,
        /// Nothing farther is drawn. It may be infinite, at no loss of precision.
        far: f32,
    },
    /// Distance does not change size.
    Orthographic {
        /// The metres seen from bottom to top.
        height: f32,
        /// Nothing nearer is drawn.
        near: f32,
        /// Nothing farther is drawn.
        far: f32,
    },
    /// A calibrated camera, in the view's pixels and as OpenCV has it: X runs right and Y down, and the centre of the
    /// first pixel is (0, 0). Like the others, it looks along its -Z with +Y up.
    Pinhole {
        /// `fx` and `fy`.
        focal_length: Vec2,
        /// `cx` and `cy`: where the camera's axis meets the picture.
        principal_point: Vec2,
        /// Nothing nearer is drawn.
        near: f32,
        /// Nothing farther is drawn. It may be infinite.
        far: f32,
    },
}

/// The rectangle that a lens shows: at a depth of 1 if it has perspective, with X to the right and Y up.
#[derive(Clone, Copy)]
pub(crate) struct ImagePlane {
    pub center: Vec2,
    pub half_extent: Vec2,
}

impl Projection {
    /// A perspective lens with no far limit.
    pub fn perspective(vertical_fov: f32, near: f32) -> Self {
        Self::Perspective { vertical_fov, near, far: f32::INFINITY }
    }

    pub(crate) fn near_and_far(&self) -> (f32, f32) {
        let (Self::Perspective { near, far, .. }
        | Self::Orthographic { near, far, .. }
        | Self::Pinhole { near, far, .. }) = *self;
        (near, far)
    }

    pub(crate) fn has_perspective(&self) -> bool {
        !matches!(self, Self::Orthographic { .. })
    }

    pub(crate) fn image_plane(&self, size: UVec2) -> ImagePlane {
        let size = size.as_vec2();
        let centered =
            |half_height| ImagePlane { center: Vec2::ZERO, half_extent: Vec2::new(size.x / size.y, 1.0) * half_height };
        match *self {
            Self::Perspective { vertical_fov, .. } => centered((vertical_fov / 2.0).tan()),
            Self::Orthographic { height, .. } => centered(height / 2.0),
            Self::Pinhole { focal_length, principal_point, .. } => ImagePlane {
                center: ((size - 1.0) / 2.0 - principal_point) / focal_length * Vec2::new(1.0, -1.0),
                half_extent: size / 2.0 / focal_length,
            },
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Perspective { vertical_fov, near, far } => {
                vertical_fov > 0.0 && vertical_fov < std::f32::consts::PI && near > 0.0 && far > near
            }
            Self::Orthographic { height, near, far } => height > 0.0 && far > near && (height + far - near).is_finite(),
            Self::Pinhole { focal_length, principal_point, near, far } => {
                let is_in_range = focal_length.min_element() > 1e-6 && (focal_length * principal_point).is_finite();
                is_in_range && near > 0.0 && far > near
            }
        }
    }
}

/// 45°, from 10 cm on.
impl Default for Projection {
    fn default() -> Self {
        Self::perspective(std::f32::consts::FRAC_PI_4, 0.1)
    }
}
