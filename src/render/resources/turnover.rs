//! Recognises a texture that is replaced again and again, as a video's frames are.
//!
//! Within the upload budget, each would be dropped before it had arrived. So one that is released young lets the next
//! of its size skip the budget.

use glam::UVec2;

/// A texture that is released within this many frames is young. Its successor is expected for as long again.
const YOUNG_FRAMES: u64 = 30;
/// So that dropping a half-loaded model does not let the next one skip the budget.
const MOST_STREAMS: usize = 8;

#[derive(Default)]
pub(super) struct Turnover {
    pub frame: u64,
    /// The sizes of young textures, with the frames in which they were released.
    released: Vec<(UVec2, u64)>,
}

impl Turnover {
    pub fn end_frame(&mut self) {
        self.frame += 1;
        self.released.retain(|(_, frame)| self.frame - frame <= YOUNG_FRAMES);
    }

    pub fn note_release(&mut self, size: UVec2, created: u64) {
        if self.frame - created <= YOUNG_FRAMES && self.released.len() < MOST_STREAMS {
            self.released.push((size, self.frame));
        }
    }

    /// Whether a new texture takes the place of a young one.
    pub fn claim(&mut self, size: UVec2) -> bool {
        self.released
            .iter()
            .position(|&(released, _)| released == size)
            .map(|place| self.released.remove(place))
            .is_some()
    }
}
