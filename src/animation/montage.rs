use std::sync::Arc;

use glam::Vec3;

use super::pose::translation_at;
use crate::asset::{Channel, Clip, Property};

/// A clip that plays once, as for a special move. It may have a node's motion taken out of it, to move the character instead.
#[derive(Clone, Debug)]
pub struct Montage {
    clip: Arc<Clip>,
    root: Option<Channel>,
    slot: Option<&'static str>,
}

impl Montage {
    /// Plays a clip as it is.
    pub fn new(clip: &Arc<Clip>) -> Self {
        Self { clip: clip.clone(), root: None, slot: None }
    }

    /// Takes out the translation of a node at the top of the model. If the clip has none, it has no root motion.
    pub fn with_root_motion(clip: &Arc<Clip>, root: usize) -> Self {
        let is_root = |channel: &Channel| (channel.node, channel.property) == (root, Property::Translation);
        let mut channels = clip.channels().to_vec();
        let root = channels.iter_mut().find(|channel| is_root(channel)).map(|channel| {
            let (moving, start) = (channel.clone(), translation_at(channel, 0.0));
            // It keeps its keys, which may be what gives the clip its length.
            (channel.values, channel.interpolation) =
                (start.to_array().repeat(channel.times.len()), crate::asset::Interpolation::Step);
            moving
        });
        Self { clip: Clip::with_events(clip.name(), channels, clip.events().into()), root, slot: None }
    }

    /// Adds a named moment to the clip's own.
    #[must_use]
    pub fn with_event(self, seconds: f32, name: &str) -> Self {
        let events = self.clip.events().iter().cloned().chain([(seconds, name.into())]).collect();
        Self { clip: Clip::with_events(self.clip.name(), self.clip.channels().into(), events), ..self }
    }

    /// Has it play in the [`Layer`](super::Layer) of this name, and not on the whole body.
    #[must_use]
    pub fn in_slot(self, layer: &'static str) -> Self {
        Self { slot: Some(layer), ..self }
    }

    /// The layer that it plays in.
    pub fn slot(&self) -> Option<&'static str> {
        self.slot
    }

    /// What the animator plays.
    pub fn clip(&self) -> &Arc<Clip> {
        &self.clip
    }

    /// How far the root goes between two times, in the model's space. `None` without root motion.
    pub fn root_motion(&self, from: f32, to: f32) -> Option<Vec3> {
        self.root.as_ref().map(|root| translation_at(root, to) - translation_at(root, from))
    }

    /// Whether the root also moves up or down.
    pub fn leaves_the_ground(&self) -> bool {
        let rises = |&time: &f32| self.root_motion(0.0, time).is_some_and(|moved| moved.y.abs() > 0.01);
        self.root.as_ref().is_some_and(|root| root.times.iter().any(rises))
    }
}
