//! When a tick hook runs.

/// The parts of a frame, in order. One ends before the next starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TickGroup {
    /// Before physics.
    #[default]
    PrePhysics,
    /// For what does not care whether physics has run.
    DuringPhysics,
    /// After physics.
    PostPhysics,
    /// After timers and animation: the frame's last word.
    PostUpdateWork,
}

/// When and how often a tick hook runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// The earliest group in which it runs. A prerequisite can move it to a later one.
    pub group: TickGroup,
    /// The least time between two runs, in seconds.
    pub interval: f32,
    /// Whether it runs while the world is paused.
    pub while_paused: bool,
    /// Whether it runs at all.
    pub is_enabled: bool,
}

impl Tick {
    /// Each frame, before physics, unless the world is paused.
    pub const EVERY_FRAME: Self =
        Self { group: TickGroup::PrePhysics, interval: 0.0, while_paused: false, is_enabled: true };

    /// Not at all.
    pub const DISABLED: Self = Self { is_enabled: false, ..Self::EVERY_FRAME };

    /// Sets [`Self::group`].
    #[must_use]
    pub const fn in_group(self, group: TickGroup) -> Self {
        Self { group, ..self }
    }

    /// Sets [`Self::interval`].
    #[must_use]
    pub const fn with_interval(self, interval: f32) -> Self {
        Self { interval, ..self }
    }

    /// Makes it run while the world is paused.
    #[must_use]
    pub const fn even_while_paused(self) -> Self {
        Self { while_paused: true, ..self }
    }
}
