use std::sync::Arc;

use glam::Vec4;

use super::AssetError;

/// What a channel animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Three values a key.
    Translation,
    /// Four values a key: a quaternion's X, Y, Z and W.
    Rotation,
    /// Three values a key.
    Scale,
    /// One value a key for each morph target.
    MorphWeights,
}

/// What happens between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// A key holds until the next.
    Step,
    /// A straight line, or the shorter arc for rotations.
    Linear,
    /// A Hermite spline. Each key has three parts: its incoming tangent, its value and its outgoing tangent.
    CubicSpline,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    pub(crate) node: usize,
    pub(crate) property: Property,
    pub(crate) interpolation: Interpolation,
    pub(crate) times: Arc<[f32]>,
    pub(crate) values: Vec<f32>,
    /// Numbers in one value.
    pub(crate) width: usize,
    /// The pose's values that it sets, in place of its node's morph weights.
    pub(crate) controls: Option<std::ops::Range<usize>>,
}

impl Channel {
    /// Times are in seconds and never fall. Channels that share their `times` are sampled faster.
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: Arc<[f32]>,
        mut values: Vec<f32>,
    ) -> Result<Self, AssetError> {
        if times.is_empty() {
            return Err(AssetError::Empty("the list of key times"));
        }
        AssetError::check_finite("key time", times.iter().map(|time| time.is_finite()))?;
        AssetError::check_finite("key value", values.iter().map(|value| value.is_finite()))?;
        if !times.is_sorted() {
            return Err(AssetError::Unordered("the key times"));
        }
        let parts = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => (values.len() / parts).max(1),
        };
        AssetError::check_length("an animation channel", values.len(), parts * width)?;
        if (property, interpolation) == (Property::Rotation, Interpolation::Linear) {
            // Once here, and not each time that they are mixed.
            values.as_chunks_mut().0.iter_mut().for_each(|key| *key = Vec4::from(*key).normalize_or(Vec4::W).into());
        }
        Ok(Self { node, property, interpolation, times, values, width, controls: None })
    }
}

/// An animation of a skeleton's nodes.
#[derive(Debug)]
pub struct Clip {
    name: String,
    channels: Vec<Channel>,
    duration: f32,
    events: Vec<(f32, String)>,
}

impl Clip {
    /// It lasts until its last key.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Arc<Self> {
        Self::with_events(name, channels, Vec::new())
    }

    /// With named moments, in seconds, for a special move to react to.
    pub fn with_events(name: impl Into<String>, channels: Vec<Channel>, mut events: Vec<(f32, String)>) -> Arc<Self> {
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Arc::new(Self { name: name.into(), channels, duration, events })
    }

    /// May be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Its named moments, in order.
    pub fn events(&self) -> &[(f32, String)] {
        &self.events
    }

    pub(crate) fn channels(&self) -> &[Channel] {
        &self.channels
    }
}
