//! What a particle emitter does.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Mesh, shapes};

/// The most particles that one emitter has alive.
pub(crate) const MAX_PARTICLES: u32 = 1 << 24;

/// The most of an emitter's periodic bursts that are alive together.
const MAX_LIVE_BURSTS: f32 = 1024.0;

const MAX_KEYS: usize = 16;

/// Where particles are born, around the emitter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum EmitterShape {
    /// At its origin.
    #[default]
    Point,
    /// Inside a ball of this radius.
    Sphere(f32),
    /// Inside a box with these edge lengths.
    Box(Vec3),
    /// On a disc of this radius in its XZ plane.
    Disc(f32),
}

/// How a particle holds its mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ParticleForm {
    /// The mesh's +Z faces the camera.
    #[default]
    Billboard,
    /// A billboard whose Y lies along its motion, and is longer by [`Emitter::stretch`]: sparks and rain.
    Streak,
    /// A strip through all particles in their order of birth, facing the camera: trails. The mesh must be a unit
    /// [quad](super::shapes::quad). All particles live for the longest lifetime, and V runs over it.
    Ribbon,
    /// The mesh tumbles about an axis of its own.
    Mesh,
}

/// How particles are born, move and look. A pair is a range from which each particle draws a value.
///
/// A particle's whole path follows from the seed, its number and its age, so it is the same at any frame rate. The rate
/// and the bursts affect only new particles; any other change affects the living ones too.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// Emitters with the same seed make the same particles.
    pub seed: u32,
    /// Particles a second.
    pub rate: f32,
    /// Particles that are born together at its start.
    pub burst: u32,
    /// The seconds after which that burst comes again.
    pub burst_interval: f32,
    /// The seconds after which it stops emitting.
    pub duration: f32,
    /// It starts as if it had been running for this many seconds.
    pub warm_up: f32,
    /// Where they are born. The emitter's scale multiplies it, as it does their speed and size.
    pub shape: EmitterShape,
    /// In seconds.
    pub lifetime: [f32; 2],
    /// At birth, in metres a second.
    pub speed: [f32; 2],
    /// The greatest angle between a particle's direction and the emitter's +Y, in radians. With π they go every way.
    pub spread: f32,
    /// An acceleration in the world, in m/s².
    pub gravity: Vec3,
    /// How fast they take on the wind's velocity, for each second.
    pub drag: f32,
    /// In the world, in metres a second. It acts through the drag.
    pub wind: Vec3,
    /// About how fast eddies carry them off their paths, in metres a second.
    pub turbulence: f32,
    /// The width of those eddies, in metres.
    pub eddy_size: f32,
    /// How fast they circle the emitter's Y axis, in radians a second.
    pub vortex: f32,
    /// Whether living particles move with the emitter. Otherwise it leaves them behind.
    pub is_local: bool,
    /// How they hold their mesh.
    pub form: ParticleForm,
    /// Multiplies the mesh's size.
    pub size: [f32; 2],
    /// How fast they turn, in radians a second. Unless both are zero, each starts at a random angle.
    pub spin: [f32; 2],
    /// A streak reaches back to where it was this many seconds ago.
    pub stretch: f32,
    /// Multiplies the size: 1 to 16 values, evenly spaced from birth to death.
    pub size_over_life: Vec<f32>,
    /// Multiplies the base colour, likewise. Linear RGBA, and RGB may be above 1.
    pub color_over_life: Vec<Vec4>,
    /// The columns and rows of a flip-book in the material's textures. It plays once in a life, row by row.
    pub flipbook: [u32; 2],
}

impl Default for Emitter {
    /// Ten white billboards a second, which rise for a second.
    fn default() -> Self {
        Self {
            seed: 0,
            rate: 10.0,
            burst: 0,
            burst_interval: f32::INFINITY,
            duration: f32::INFINITY,
            warm_up: 0.0,
            shape: EmitterShape::Point,
            lifetime: [1.0; 2],
            speed: [1.0; 2],
            spread: 0.0,
            gravity: Vec3::ZERO,
            drag: 0.0,
            wind: Vec3::ZERO,
            turbulence: 0.0,
            eddy_size: 1.0,
            vortex: 0.0,
            is_local: false,
            form: ParticleForm::Billboard,
            size: [0.1; 2],
            spin: [0.0; 2],
            stretch: 0.05,
            size_over_life: vec![1.0],
            color_over_life: vec![Vec4::ONE],
            flipbook: [1; 2],
        }
    }
}

impl EmitterShape {
    /// Half its size along each axis.
    pub(crate) fn extent(self) -> Vec3 {
        match self {
            Self::Point => Vec3::ZERO,
            Self::Sphere(radius) => Vec3::splat(radius),
            Self::Box(size) => size / 2.0,
            Self::Disc(radius) => Vec3::new(radius, 0.0, radius),
        }
    }
}

impl Emitter {
    /// A particle's mesh, unless it is given another.
    pub(crate) fn unit_quad() -> Arc<Mesh> {
        Mesh::new(shapes::quad(Vec2::ONE)).expect("the shape is valid")
    }

    pub(crate) fn longest_life(&self) -> f32 {
        self.lifetime[0].max(self.lifetime[1])
    }

    /// The first of its values that is out of range, if any.
    pub(crate) fn mistake(&self) -> Option<&'static str> {
        // Small enough that their products, which bound the particles, are finite.
        let are_tame = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= 1e6);
        let are_amounts = |numbers: &[f32]| are_tame(numbers) && numbers.iter().all(|&number| number >= 0.0);
        let has_keys = |count| (1..=MAX_KEYS).contains(&count);
        let bursts = self.longest_life() / self.burst_interval;
        let alive = self.rate * self.longest_life().min(self.duration) + self.burst as f32 * (bursts.floor() + 1.0);
        let forces = [self.gravity, self.wind, Vec3::new(self.turbulence, self.vortex, 0.0)];
        let checks = [
            ("emitter's lifetime", are_amounts(&self.lifetime) && self.lifetime.iter().all(|&life| life > 0.0)),
            ("emitter's duration or warm-up", self.duration >= 0.0 && are_amounts(&[self.warm_up])),
            (
                "emitter's burst interval (at most 1024 in a lifetime)",
                self.burst_interval > 0.0 && bursts <= MAX_LIVE_BURSTS,
            ),
            (
                "emitter's rate or burst (at most 16777216 alive)",
                (0.0..1e12).contains(&self.rate) && alive <= MAX_PARTICLES as f32,
            ),
            ("emitter's shape", are_amounts(&self.shape.extent().to_array())),
            (
                "emitter's speed, spread or spin",
                are_tame(&self.speed) && are_tame(&self.spin) && are_amounts(&[self.spread]),
            ),
            (
                "emitter's forces",
                are_tame(bytemuck::cast_slice(&forces)) && are_amounts(&[self.drag, self.eddy_size.recip()]),
            ),
            ("emitter's size or stretch", are_amounts(&self.size) && are_amounts(&[self.stretch])),
            (
                "emitter's size over life (1 to 16 values)",
                has_keys(self.size_over_life.len()) && are_amounts(&self.size_over_life),
            ),
            (
                "emitter's colour over life (1 to 16 values)",
                has_keys(self.color_over_life.len()) && are_amounts(bytemuck::cast_slice(&self.color_over_life)),
            ),
            ("emitter's flip-book (1 to 256 each way)", self.flipbook.iter().all(|count| (1..=256).contains(count))),
        ];
        checks.iter().find(|(_, is_valid)| !is_valid).map(|(what, _)| *what)
    }
}
