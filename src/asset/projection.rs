/// A camera's lens. Its width follows from the shape of the view.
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
}

impl Projection {
    /// A perspective lens with no far limit.
    pub fn perspective(vertical_fov: f32, near: f32) -> Self {
        Self::Perspective { vertical_fov, near, far: f32::INFINITY }
    }

    pub(crate) fn near_and_far(&self) -> (f32, f32) {
        let (Self::Perspective { near, far, .. } | Self::Orthographic { near, far, .. }) = *self;
        (near, far)
    }

    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Perspective { vertical_fov, near, far } => {
                vertical_fov > 0.0 && vertical_fov < std::f32::consts::PI && near > 0.0 && far > near
            }
            Self::Orthographic { height, near, far } => height > 0.0 && far > near && (height + far - near).is_finite(),
        }
    }
}

/// 45°, from 10 cm on.
impl Default for Projection {
    fn default() -> Self {
        Self::perspective(std::f32::consts::FRAC_PI_4, 0.1)
    }
}
