//! The parts of a picture that labels have taken.

use glam::{UVec2, Vec2};

/// The side of a cell, in pixels.
const CELL: f32 = 2.0;

/// A bit for each cell.
#[derive(Default)]
pub(super) struct Occupancy {
    words: Vec<u64>,
    cells: UVec2,
}

impl Occupancy {
    pub fn reset(&mut self, size: UVec2) {
        self.cells = (size.as_vec2() / CELL).ceil().as_uvec2();
        self.words.clear();
        self.words.resize((self.cells.x.div_ceil(64) * self.cells.y) as usize, 0);
    }

    pub fn is_free(&self, corners: [Vec2; 2]) -> bool {
        Self::masks(self.cells, corners).all(|(word, mask)| self.words[word] & mask == 0)
    }

    pub fn take(&mut self, corners: [Vec2; 2]) {
        Self::masks(self.cells, corners).for_each(|(word, mask)| self.words[word] |= mask);
    }

    /// Each word that a rectangle touches, with its bits there.
    fn masks(cells: UVec2, corners: [Vec2; 2]) -> impl Iterator<Item = (usize, u64)> {
        let [first, last] = corners.map(|corner| (corner / CELL).as_uvec2().min(cells - 1));
        (first.y..=last.y).flat_map(move |row| {
            (first.x / 64..=last.x / 64).map(move |column| {
                let (from, to) = (first.x.saturating_sub(column * 64), (last.x - column * 64).min(63));
                ((row * cells.x.div_ceil(64) + column) as usize, u64::MAX << from & u64::MAX >> (63 - to))
            })
        })
    }
}
