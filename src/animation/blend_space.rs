//! Clips that are blended by a point on a line or in a plane, and play in step.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::error::AnimationError;
use crate::asset::Clip;

#[derive(Clone, Debug)]
pub(super) struct Sample {
    point: Vec2,
    pub clip: Arc<Clip>,
    /// The share of the clip that has passed when the common cycle starts.
    offset: f32,
}

impl Sample {
    pub fn time_at(&self, phase: f32) -> f32 {
        let share = phase + self.offset;
        self.clip.duration() * if share > 1.0 { share - 1.0 } else { share }
    }
}

/// Clips at points, such as a walk at 2 m/s and a run at 6. Between the points, they are blended.
///
/// All clips go through their cycles together, at the weighted mean of their lengths, so the feet stay in step.
#[derive(Clone, Debug)]
pub struct BlendSpace {
    /// The parameters that give the point's x and y.
    pub(super) axes: [Option<&'static str>; 2],
    pub(super) samples: Vec<Sample>,
}

impl BlendSpace {
    /// Along one parameter. Past either end, the clip at that end plays alone.
    pub fn line<'a>(
        parameter: &'static str,
        clips: impl IntoIterator<Item = (f32, &'a Arc<Clip>)>,
    ) -> Result<Self, AnimationError> {
        Self::new([Some(parameter), None], clips.into_iter().map(|(x, clip)| (Vec2::new(x, 0.0), clip)))
    }

    /// Over two parameters. The points need not form a grid.
    pub fn plane<'a>(
        parameters: [&'static str; 2],
        clips: impl IntoIterator<Item = (Vec2, &'a Arc<Clip>)>,
    ) -> Result<Self, AnimationError> {
        Self::new(parameters.map(Some), clips.into_iter())
    }

    /// Lines the clips up at an event, such as the left foot's landing. A clip without it is lined up at its start.
    #[must_use]
    pub fn synced_at(mut self, event: &str) -> Self {
        for Sample { clip, offset, .. } in &mut self.samples {
            let time = clip.events().iter().find(|(_, name)| name == event).map(|(time, _)| *time);
            *offset =
                time.filter(|_| clip.duration() > 0.0).map_or(0.0, |time| (time / clip.duration()).clamp(0.0, 1.0));
        }
        self
    }

    fn new<'a>(
        axes: [Option<&'static str>; 2],
        clips: impl Iterator<Item = (Vec2, &'a Arc<Clip>)>,
    ) -> Result<Self, AnimationError> {
        let samples: Vec<_> = clips.map(|(point, clip)| Sample { point, clip: clip.clone(), offset: 0.0 }).collect();
        let is_sound = |(index, one): (usize, &Sample)| {
            one.point.is_finite() && samples[..index].iter().all(|other| other.point.distance_squared(one.point) > 0.0)
        };
        let is_valid = !samples.is_empty() && samples.iter().enumerate().all(is_sound);
        is_valid.then_some(Self { axes, samples }).ok_or(AnimationError::BadBlendSpace)
    }

    /// The clips that count at a point, with weights that sum to 1.
    ///
    /// Gradient band interpolation: Johansen 2009, "Automated Semi-Procedural Animation for Character Locomotion".
    /// On a line it is linear between neighbours.
    pub(super) fn weights(&self, point: Vec2) -> SmallVec<[(&Sample, f32); 8]> {
        let influence = |own: &Sample| {
            let others = self.samples.iter().map(|other| other.point - own.point).filter(|way| *way != Vec2::ZERO);
            others.map(|way| 1.0 - (point - own.point).dot(way) / way.length_squared()).fold(1.0, f32::min)
        };
        let mut weights: SmallVec<[_; 8]> =
            self.samples.iter().map(|sample| (sample, influence(sample))).filter(|(_, weight)| *weight > 0.0).collect();
        let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
        weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        weights
    }
}

/// A space of one clip.
impl From<&Arc<Clip>> for BlendSpace {
    fn from(clip: &Arc<Clip>) -> Self {
        Self { axes: [None; 2], samples: vec![Sample { point: Vec2::ZERO, clip: clip.clone(), offset: 0.0 }] }
    }
}
