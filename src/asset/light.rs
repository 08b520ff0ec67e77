use glam::Vec3;

/// Where a light's rays go.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightShape {
    /// From a point, every way.
    Point,
    /// From a point, in a cone around -Z.
    Spot {
        /// The angle from the axis, in radians, at which it starts to fade.
        inner_angle: f32,
        /// The angle from the axis at which it is gone.
        outer_angle: f32,
    },
    /// In parallel along -Z, as from the sun.
    Directional,
    /// From the -Z side of a rectangle, which is equally bright from all directions. It shows only in reflections.
    Rect {
        /// Along X, in metres.
        width: f32,
        /// Along Y.
        height: f32,
    },
}

/// How a light's shadow maps are made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadow {
    /// Texels along one side of each cascade. A spot light's map has half as many, and each of a point light's six a
    /// quarter. While there are more than eight viewports, small ones get smaller maps.
    pub resolution: u32,
    /// How many maps, from 1 to 4, share a directional light's distance. More are sharper, and each draws the scene.
    pub cascades: u32,
    /// How far from the camera a directional light's shadows reach, in metres.
    pub distance: f32,
    /// How far a lit point is lifted off its surface, in texels. Less brings acne; more parts shadows from feet.
    pub normal_bias: f32,
    /// What is nearer than this to any but a directional light, in metres, casts no shadow: its bulb, for one.
    pub near: f32,
}

impl Default for Shadow {
    fn default() -> Self {
        Self { resolution: 2048, cascades: 4, distance: 100.0, normal_bias: 2.0, near: 0.0 }
    }
}

/// A light, in glTF's units. Scale does not change it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where its rays go.
    pub shape: LightShape,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light. For the others it is candela, along the axis.
    pub intensity: f32,
    /// The distance in metres by which any but a directional light has faded to nothing. Short ranges are cheap.
    pub range: f32,
    /// Whether and how it casts shadows.
    pub shadow: Option<Shadow>,
}

impl Light {
    /// A point light of unlimited range.
    pub fn point(color: Vec3, candela: f32) -> Self {
        Self { shape: LightShape::Point, color, intensity: candela, range: f32::INFINITY, shadow: None }
    }

    /// A spot light of unlimited range. The angles are from the axis, in radians.
    pub fn spot(color: Vec3, candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self { shape: LightShape::Spot { inner_angle, outer_angle }, ..Self::point(color, candela) }
    }

    /// A directional light without shadows.
    pub fn directional(color: Vec3, lux: f32) -> Self {
        Self { shape: LightShape::Directional, ..Self::point(color, lux) }
    }

    /// A rectangular area light of unlimited range. Its luminance is `candela` over its area.
    pub fn rect(color: Vec3, candela: f32, width: f32, height: f32) -> Self {
        Self { shape: LightShape::Rect { width, height }, ..Self::point(color, candela) }
    }

    /// Sets [`Self::range`].
    #[must_use]
    pub fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Makes it cast shadows.
    #[must_use]
    pub fn with_shadow(self, shadow: Shadow) -> Self {
        Self { shadow: Some(shadow), ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let has_shape = match self.shape {
            LightShape::Spot { inner_angle, outer_angle } => inner_angle.is_finite() && outer_angle.is_finite(),
            LightShape::Rect { width, height } => [width, height].iter().all(|side| (1e-6..1e9).contains(side)),
            _ => true,
        };
        let has_reach =
            |shadow: Shadow| shadow.distance > 0.0 && (shadow.distance + shadow.normal_bias + shadow.near).is_finite();
        has_shape && (self.color * self.intensity).is_finite() && self.range > 0.0 && self.shadow.is_none_or(has_reach)
    }
}
