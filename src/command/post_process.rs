//! A view's fog, and the built-in effects of its lens.

use glam::Vec3;

/// Fog that thickens with distance, and may thin with height. It covers the background too, unless that is transparent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The linear light of thick fog, in cd/m².
    pub color: Vec3,
    /// How much light it takes for each metre. At 1 / `density` metres it hides 63%.
    pub density: f32,
    /// The distance from the camera at which it begins, in metres.
    pub start: f32,
    /// The height at which it has that density. Up is +Y, turned by the view's `environment_rotation`.
    pub height: f32,
    /// It thins by a factor of e over this many metres up. With infinity it is even.
    pub thickness: f32,
    /// The share of the first directional light that it scatters, mostly as a glow around that light.
    pub sun_glow: f32,
}

impl Fog {
    /// Even fog.
    pub fn new(color: Vec3, density: f32) -> Self {
        Self { color, density, start: 0.0, height: 0.0, thickness: f32::INFINITY, sun_glow: 0.0 }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let amounts = [self.color.min_element(), self.color.element_sum(), self.density, self.start, self.sun_glow];
        amounts.iter().all(|amount| (0.0..f32::INFINITY).contains(amount))
            && self.height.is_finite()
            && self.thickness >= 1e-6
    }
}

impl Default for Fog {
    /// A light grey haze.
    fn default() -> Self {
        Self::new(Vec3::splat(0.5), 0.02)
    }
}

/// The blur of a thin lens. It follows the depth of opaque surfaces, and reaches 2% of the picture's height at most.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepthOfField {
    /// The depth that is sharp, in metres.
    pub focus_distance: f32,
    /// The diameter of the lens's opening, in metres: its focal length over its f-number.
    pub aperture: f32,
}

impl DepthOfField {
    /// Takes its two fields.
    pub fn new(focus_distance: f32, aperture: f32) -> Self {
        Self { focus_distance, aperture }
    }

    pub(crate) fn is_valid(&self) -> bool {
        (1e-6..1e9).contains(&self.focus_distance) && (0.0..1e9).contains(&self.aperture)
    }
}

impl Default for DepthOfField {
    /// A 50 mm lens at f/2, focused at 5 m.
    fn default() -> Self {
        Self::new(5.0, 0.025)
    }
}

/// Brings the picture's geometric mean to middle grey, on top of the view's own exposure. It scales unlit surfaces too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AutoExposure {
    /// Stops that are added to the metered exposure.
    pub compensation: f32,
    /// The least and the most stops that it applies.
    pub range: [f32; 2],
    /// The seconds of the view's time in which it goes 63% of the way. While that time stands still, it adapts at once.
    pub adaptation_time: f32,
}

impl Default for AutoExposure {
    fn default() -> Self {
        Self { compensation: 0.0, range: [-16.0, 8.0], adaptation_time: 0.7 }
    }
}

impl AutoExposure {
    pub(crate) fn is_valid(&self) -> bool {
        let [min, max] = self.range;
        [self.compensation, min, max].iter().all(|stops| stops.abs() <= 64.0)
            && min <= max
            && self.adaptation_time >= 0.0
    }
}
