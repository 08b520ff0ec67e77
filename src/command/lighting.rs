//! How a view finds the light that reaches each surface.

/// How light gets from its sources to the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lighting {
    /// Rasterised: straight from the lights and the environment.
    #[default]
    Direct,
    /// Rasterised, with light that has bounced, light from emissive surfaces, and reflections, in real time.
    ///
    /// A picture that is read has converged. A window or a viewport traces a fixed number of paths in each frame, and is
    /// [incomplete](super::FrameStats::is_incomplete) until nothing has changed for 96 frames.
    Bounced,
    /// Path-traced, by the view's [`PathTracing`].
    ///
    /// A picture that is read has all its samples. A window or a viewport is [`Direct`](Self::Direct) in a frame in which
    /// its view or its scene changes, and gains a slice of samples in each other frame. Until it has them all, it is
    /// [incomplete](super::FrameStats::is_incomplete).
    Traced,
}

/// The settings of [`Lighting::Traced`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathTracing {
    /// Paths for each pixel, from 1 to 65,536. If nothing else has changed, a higher count goes on from the last picture.
    pub samples: u32,
    /// How many times a path may be scattered, from 1 to 200. With 1 there is only direct light.
    pub bounces: u32,
    /// Whether the noise that is left is filtered out.
    pub denoise: bool,
}

impl Default for PathTracing {
    fn default() -> Self {
        Self { samples: 64, bounces: 32, denoise: true }
    }
}

impl PathTracing {
    pub(crate) const MOST_SAMPLES: u32 = 1 << 16;

    pub(super) fn is_valid(&self) -> bool {
        (1..=Self::MOST_SAMPLES).contains(&self.samples) && (1..=200).contains(&self.bounces)
    }
}
