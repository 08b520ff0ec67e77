//! Measuring between two picked points.

use glam::{DVec3, Vec2, Vec3};

use super::{
    legend::number,
    painter::{HIGHLIGHT, Painter, SHADOW},
};
use crate::command::View;

/// A line between two points of the world, with its length.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ruler {
    /// None, one or both ends, measured from the world's zero. A third click starts anew.
    pub points: Vec<DVec3>,
    /// What follows the number. The default is `m`.
    pub unit: String,
}

impl Default for Ruler {
    fn default() -> Self {
        Self { points: Vec::new(), unit: "m".into() }
    }
}

impl Ruler {
    /// `None` until it has both ends.
    pub fn length(&self) -> Option<f64> {
        self.points.first_chunk().map(|[from, to]: &[DVec3; 2]| from.distance(*to))
    }

    pub(super) fn add(&mut self, point: DVec3) {
        if self.points.len() >= 2 {
            self.points.clear();
        }
        self.points.push(point);
    }

    pub(super) fn paint(&self, painter: &mut Painter<'_>, view: &View) {
        let points: Vec<_> = self.points.iter().take(2).map(|point| (point - view.origin).as_vec3()).collect();
        let ends = <[Vec3; 2]>::try_from(&points[..]).ok().and_then(|ends| view.project_line(ends));
        for (width, color) in [(4.0, SHADOW), (2.0, HIGHLIGHT)] {
            ends.into_iter().for_each(|[from, to]| painter.line(from, to, width, color));
            points
                .iter()
                .filter_map(|&point| view.project(point))
                .for_each(|at| painter.dot(at, width / 2.0 + 3.0, color));
        }
        if let Some(([from, to], length)) = ends.zip(self.length()) {
            let (text, margin) =
                (format!("{} {}", number(length, length / 1e3), self.unit), Vec2::splat(40.0 * painter.scale));
            let at = from.midpoint(to).min(painter.size.as_vec2() - margin).max(margin);
            painter.text(text.trim_end(), at, Vec2::new(0.5, 1.15), HIGHLIGHT);
        }
    }
}
