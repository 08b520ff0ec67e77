use super::Shape;

/// Kinds of solid thing, as bits. A game may give the upper 24 meanings of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channels(pub u32);

impl Channels {
    /// Floors, walls and platforms.
    pub const WORLD: Self = Self(1);
    /// Characters.
    pub const PAWN: Self = Self(2);
    /// Simulated bodies.
    pub const BODY: Self = Self(4);
    /// No kind.
    pub const NONE: Self = Self(0);
    /// Every kind.
    pub const ALL: Self = Self(u32::MAX);

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Channels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A component that blocks, or that senses what enters it. It follows its transform, and the scale too if it is
/// [`scaled`](Self::scaled).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collider {
    /// Its shape.
    pub shape: Shape,
    /// What a solid is, or what a trigger senses.
    pub channels: Channels,
    /// Whether it blocks nothing, and runs the overlap hooks.
    pub is_trigger: bool,
    /// Whether characters swim in this trigger.
    pub is_water: bool,
    /// With a mass, in kilograms, a solid is simulated, and takes its whole actor along.
    pub mass: Option<f32>,
    /// Of a simulated contact.
    pub friction: f32,
    /// The share of its speed that a body keeps in a bounce.
    pub restitution: f32,
    /// Whether its shape grows with its component's scale in the world. Otherwise the shape is in metres. Changing the
    /// scale of a mesh or a hull rebuilds it.
    pub follows_scale: bool,
}

impl Collider {
    /// A part of the world, which moves only when it is moved.
    pub fn solid(shape: Shape) -> Self {
        let channels = Channels::WORLD;
        Self {
            shape,
            channels,
            is_trigger: false,
            is_water: false,
            mass: None,
            friction: 0.6,
            restitution: 0.0,
            follows_scale: false,
        }
    }

    /// A rigid body of this many kilograms.
    pub fn simulated(shape: Shape, mass: f32) -> Self {
        Self { channels: Channels::BODY, mass: Some(mass), ..Self::solid(shape) }
    }

    /// Senses characters and bodies.
    pub fn trigger(shape: Shape) -> Self {
        Self { channels: Channels::PAWN | Channels::BODY, is_trigger: true, ..Self::solid(shape) }
    }

    /// A trigger in which characters swim.
    pub fn water(shape: Shape) -> Self {
        Self { is_water: true, ..Self::trigger(shape) }
    }

    /// Sets [`Self::follows_scale`].
    #[must_use]
    pub fn scaled(self) -> Self {
        Self { follows_scale: true, ..self }
    }

    /// Sets [`Self::channels`].
    #[must_use]
    pub fn with_channels(self, channels: Channels) -> Self {
        Self { channels, ..self }
    }
}
