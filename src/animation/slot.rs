//! The montages that play in one slot.

use std::sync::Arc;

use super::pose::LocalPose;
use crate::asset::{Clip, Skeleton};

#[derive(Clone, Debug)]
struct Playing {
    clip: Arc<Clip>,
    time: f32,
    weight: f32,
    fade_seconds: f32,
    is_stopped: bool,
}

/// The latest montage is last. Those before it are fading out.
#[derive(Clone, Debug, Default)]
pub(super) struct Slot(Vec<Playing>);

impl Slot {
    pub fn play(&mut self, clip: &Arc<Clip>, fade_seconds: f32) {
        self.stop();
        let (weight, fade_seconds) = if fade_seconds > 0.0 { (0.0, fade_seconds) } else { (1.0, 0.0) };
        self.0.push(Playing { clip: clip.clone(), time: 0.0, weight, fade_seconds, is_stopped: false });
    }

    pub fn stop(&mut self) {
        self.0.iter_mut().for_each(|one| one.is_stopped = true);
        self.0.retain(|one| one.fade_seconds > 0.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn advance(&mut self, seconds: f32) {
        self.0.retain_mut(|one| {
            one.time += seconds;
            one.is_stopped |= one.time >= one.clip.duration();
            let change = if one.fade_seconds > 0.0 { seconds / one.fade_seconds } else { 1.0 };
            one.weight = (one.weight + if one.is_stopped { -change } else { change }).clamp(0.0, 1.0);
            !one.is_stopped || one.weight > 0.0
        });
    }

    pub fn apply(&self, skeleton: &Skeleton, pose: &mut LocalPose, scratch: &mut LocalPose) {
        for one in &self.0 {
            scratch.copy_from(pose);
            scratch.sample(skeleton, &one.clip, one.time);
            pose.blend(scratch, one.weight);
        }
    }
}
