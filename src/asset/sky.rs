//! A clear sky, from the scattering of sunlight in the Earth's atmosphere.
//!
//! The coefficients are those of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique". Lengths are in kilometres.

use std::{f32::consts::PI, sync::Arc};

use glam::Vec3;

use super::{AssetError, Environment, Light, Shadow, Transform, environment::SunDisc};

const EARTH_RADIUS: f32 = 6360.0;
const ATMOSPHERE_RADIUS: f32 = 6460.0;
const EYE_RADIUS: f32 = EARTH_RADIUS + 0.2;

/// Each with its coefficient at sea level, and the height over which its density falls by e.
const RAYLEIGH: (Vec3, f32) = (Vec3::new(5.802e-3, 13.558e-3, 33.1e-3), 8.0);
const MIE: (f32, f32) = (3.996e-3, 1.2);
const MIE_ALBEDO: f32 = 0.9;
const MIE_ASYMMETRY: f32 = 0.8;
/// The absorption of the whole ozone layer straight up, and the height of its middle.
const OZONE: (Vec3, f32) = (Vec3::new(9.75e-3, 28.2e-3, 1.275e-3), 25.0);

/// Light that is scattered more than once is taken to be even, and this share of the sunlight for each steradian.
const MULTIPLE_SCATTERING: f32 = 0.045;

const ROWS: u32 = 128;
const STEPS: u32 = 24;

/// A physical sky and its sun. The world's +Y is up.
///
/// [`environment`](Self::environment) and [`sun`](Self::sun) together light a scene. The environment takes some tens of
/// milliseconds to make and filter, so move the sun in steps, and not in each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Towards the sun.
    pub sun_direction: Vec3,
    /// The sun's illuminance above the atmosphere, in lux. The real one's is 128,000; the default suits an exposure of 1.
    pub illuminance: f32,
    /// Multiplies the dust and mist in the air: 1 is very clear, and 20 is hazy.
    pub haze: f32,
    /// The linear colour of the land below the horizon.
    pub ground_color: Vec3,
}

impl Sky {
    /// A clear sky with the sun in this direction.
    pub fn new(sun_direction: Vec3) -> Self {
        Self { sun_direction, illuminance: 5.0, haze: 3.0, ground_color: Vec3::splat(0.25) }
    }

    /// The sunlight that reaches the ground, with shadows. It is to shine along the opposite of `sun_direction`.
    pub fn sun(&self) -> Light {
        let color = self.sunlight_at(EYE_RADIUS, self.to_sun().y);
        Light::directional(color, self.illuminance).with_shadow(Shadow::default())
    }

    /// The sky's light. As a background it shows the sun too, but the sun's light is left to [`sun`](Self::sun).
    pub fn environment(&self) -> Result<Arc<Environment>, AssetError> {
        let amounts = [self.illuminance, self.haze, self.ground_color.min_element(), self.sun_direction.length()];
        AssetError::check_finite("the sky's value", amounts.iter().map(|amount| (0.0..1e12).contains(amount)))?;
        let (to_sun, sun) = (self.to_sun(), self.sun());
        let zenith = self.radiance(Vec3::Y, Vec3::ZERO);
        let ground = self.ground_color * (sun.color * to_sun.y.max(0.0) / PI + zenith * 2.0);
        let sky = Environment::from_parallel_fn(ROWS, |direction| self.radiance(direction, ground) * self.illuminance)?;
        Ok(sky.with_sun(Some(SunDisc { direction: to_sun, illuminance: sun.color * sun.intensity })))
    }

    pub(crate) fn bits(&self) -> [u32; 8] {
        bytemuck::cast([self.sun_direction.extend(self.illuminance), self.ground_color.extend(self.haze)])
    }

    /// Aims [`sun`](Self::sun).
    pub(crate) fn sun_transform(self) -> Transform {
        Transform::IDENTITY.looking_along(-self.to_sun())
    }

    fn to_sun(self) -> Vec3 {
        self.sun_direction.normalize_or(Vec3::Y)
    }

    /// The share of sunlight that arrives at this distance from the Earth's centre, with the sun at this cosine from
    /// the zenith.
    fn sunlight_at(&self, radius: f32, cosine: f32) -> Vec3 {
        let lowest = if cosine < 0.0 { radius * (1.0 - cosine * cosine).sqrt() } else { radius };
        if lowest < EARTH_RADIUS {
            return Vec3::ZERO;
        }
        let ozone_sine = (radius / (EARTH_RADIUS + OZONE.1)).powi(2).min(0.995) * (1.0 - cosine * cosine);
        let depth = RAYLEIGH.0 * air_column(radius, cosine, RAYLEIGH.1)
            + MIE.0 * self.haze / MIE_ALBEDO * air_column(radius, cosine, MIE.1)
            + OZONE.0 / (1.0 - ozone_sine).sqrt();
        (-depth).exp()
    }

    /// For an illuminance of 1. `ground` is the radiance of the land.
    fn radiance(&self, direction: Vec3, ground: Vec3) -> Vec3 {
        let (to_sun, along) = (self.to_sun(), EYE_RADIUS * direction.y);
        let half_chord = |radius: f32| (along * along + (radius - EYE_RADIUS) * (radius + EYE_RADIUS)).sqrt();
        let to_ground = Some(-along - half_chord(EARTH_RADIUS)).filter(|&distance| distance > 0.0);
        let length = to_ground.unwrap_or(-along + half_chord(ATMOSPHERE_RADIUS));

        let (cosine, g) = (direction.dot(to_sun), MIE_ASYMMETRY);
        let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
        let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let (mut light, mut passed) = (Vec3::ZERO, Vec3::ONE);
        for step in 0..STEPS {
            // Steps are short near the eye, where the air is dense.
            let [near, far] = [step, step + 1].map(|step| (step as f32 / STEPS as f32).powi(2) * length);
            let point = Vec3::Y * EYE_RADIUS + direction * (near + far) / 2.0;
            let (radius, sun_cosine) = (point.length(), point.normalize().dot(to_sun));
            let density = |scale_height: f32| ((EARTH_RADIUS - radius) / scale_height).exp();
            let (air, dust) = (RAYLEIGH.0 * density(RAYLEIGH.1), MIE.0 * self.haze * density(MIE.1));
            // Scattered light comes from higher up, where the sun sets later.
            let glow = self.sunlight_at(radius + 12.0, sun_cosine) * (sun_cosine + 0.12).clamp(0.0, 1.0).sqrt();
            let scattered = self.sunlight_at(radius, sun_cosine) * (air * rayleigh_phase + dust * mie_phase)
                + glow * (air + dust) * MULTIPLE_SCATTERING;
            let extinction = air + dust / MIE_ALBEDO;
            let through = (extinction * (near - far)).exp();
            light += passed * scattered * (1.0 - through) / extinction;
            passed *= through;
        }
        light + to_ground.map_or(Vec3::ZERO, |_| ground * passed)
    }
}

impl Default for Sky {
    /// An afternoon.
    fn default() -> Self {
        Self::new(Vec3::new(-0.5, 0.6, 0.6))
    }
}

/// The length of sea-level air that equals a ray's whole way out of an exponential atmosphere. Schüler 2012, "An
/// Approximation to the Chapman Grazing-Incidence Function for Atmospheric Scattering".
fn air_column(radius: f32, cosine: f32, scale_height: f32) -> f32 {
    let outward = |radius: f32, cosine: f32| {
        let level = (PI / 2.0 * radius / scale_height).sqrt();
        scale_height * ((EARTH_RADIUS - radius) / scale_height).exp() * level / ((level - 1.0) * cosine + 1.0)
    };
    match cosine >= 0.0 {
        true => outward(radius, cosine),
        // The ray dips first. It is twice the way out from its lowest point, less the part behind its start.
        false => 2.0 * outward(radius * (1.0 - cosine * cosine).sqrt(), 0.0) - outward(radius, -cosine),
    }
}
