//! The view states of `read_pixels`. A read names no viewport, so its camera is recognised by its settings.
//!
//! One camera keeps one state however it moves. A second state is made only when a camera comes back after another has
//! taken its state, so cameras that are read in turn each keep their cached shadows.

use std::collections::VecDeque;

use glam::{Affine3A, DVec3, UVec2};

use crate::{
    asset::Projection,
    command::{SceneId, View},
    render::view::ViewState,
};

/// Each state may hold a shadow atlas, so their number is limited.
const MAX_STATES: usize = 8;
const MAX_EVICTED: usize = 32;

/// A state is dropped when it has been unused for this many frames, unless it was the last one used.
const IDLE_FRAMES: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
struct CameraKey {
    target: (SceneId, UVec2),
    pose: (DVec3, Affine3A, Projection, u8, u32),
}

struct Entry {
    camera: CameraKey,
    last_frame: u64,
    /// Whether its camera has come back after another was read. A moving camera then takes a different state.
    is_recurring: bool,
    state: ViewState,
}

#[derive(Default)]
pub(super) struct ReadStates {
    /// From the least recently used to the most.
    entries: Vec<Entry>,
    /// The latest cameras that lost their state to another.
    evicted: VecDeque<CameraKey>,
}

impl ReadStates {
    pub fn state_for(&mut self, view: &View, frame: u64) -> &mut ViewState {
        let camera = CameraKey {
            target: (view.scene, view.size),
            pose: (view.origin, view.world_from_view, view.projection, view.layers, view.partition),
        };
        let entry = match self.entries.iter().position(|entry| entry.camera == camera) {
            Some(index) => {
                let entry = self.entries.remove(index);
                Entry { is_recurring: entry.is_recurring || index < self.entries.len(), last_frame: frame, ..entry }
            }
            None => {
                let is_recurring = self.evicted.contains(&camera);
                Entry { camera, last_frame: frame, is_recurring, state: self.reuse_or_create(camera, is_recurring) }
            }
        };
        &mut self.entries.push_mut(entry).state
    }

    fn reuse_or_create(&mut self, camera: CameraKey, is_recurring: bool) -> ViewState {
        let has_same_target = |other: &CameraKey| other.target == camera.target;
        let has_lost_target = !self.entries.iter().any(|entry| has_same_target(&entry.camera))
            && self.evicted.iter().any(has_same_target);
        let index = match (is_recurring || has_lost_target, self.entries.len()) {
            (_, 0) | (true, ..MAX_STATES) => return ViewState::default(),
            // With more cameras than states, taking the oldest would evict each just before its turn.
            (true, count) => count - 1,
            (false, count) => {
                let cost =
                    |&index: &usize| (!has_same_target(&self.entries[index].camera), self.entries[index].is_recurring);
                (0..count).min_by_key(cost).unwrap_or(0)
            }
        };
        let entry = self.entries.remove(index);
        self.evicted.truncate(MAX_EVICTED - 1);
        self.evicted.push_front(entry.camera);
        entry.state
    }

    pub fn states(&self) -> impl Iterator<Item = &ViewState> {
        self.entries.iter().map(|entry| &entry.state)
    }

    pub fn free_idle(&mut self, frame: u64) {
        let idle = self.entries.partition_point(|entry| frame.saturating_sub(entry.last_frame) > IDLE_FRAMES);
        self.entries.drain(..idle.min(self.entries.len().saturating_sub(1)));
    }
}
