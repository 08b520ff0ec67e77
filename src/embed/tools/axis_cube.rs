//! A cube in the top right corner that turns with the world. A click on a face, an edge or a corner looks from there.

use glam::{Quat, Vec2, Vec3};

use super::painter::{AXIS_COLORS, HIGHLIGHT, Painter, WHITE, faded};
use crate::{asset::Transform, command::View};

/// Half its side, and from the picture's corner to its middle, in points.
const HALF_SIDE: f32 = 24.0;
const INSET: f32 = 54.0;
/// Past this share of the way to its rim, a face counts as an edge.
const RIM: f32 = 0.62;

pub(super) struct AxisCube {
    center: Vec2,
    half_side: f32,
    world_from_view: Quat,
}

impl AxisCube {
    pub fn new(view: &View, scale: f32) -> Self {
        let center = Vec2::new(view.size.x as f32 - INSET * scale, INSET * scale);
        Self { center, half_side: HALF_SIDE * scale, world_from_view: Transform::from(view.world_from_view).rotation }
    }

    /// The axis and the normal of each face that is seen.
    fn faces(&self) -> impl Iterator<Item = (usize, Vec3)> + use<> {
        let back = self.world_from_view * Vec3::Z;
        (0..3)
            .filter(move |&axis| back[axis].abs() > 0.02)
            .map(move |axis| (axis, Vec3::AXES[axis] * back[axis].signum()))
    }

    fn project(&self, point: Vec3) -> Vec2 {
        self.center + (self.world_from_view.inverse() * point).truncate() * Vec2::new(1.0, -1.0) * self.half_side
    }

    /// The direction of the face, edge or corner at a pixel.
    pub fn direction_at(&self, pixel: Vec2) -> Option<Vec3> {
        let start = self.world_from_view * ((pixel - self.center) * Vec2::new(1.0, -1.0) / self.half_side).extend(0.0);
        let back = self.world_from_view * Vec3::Z;
        let mut hits = self.faces().map(|(_, normal)| start + back * (1.0 - start.dot(normal)) / back.dot(normal));
        let hit = hits.find(|hit| hit.abs().max_element() <= 1.001)?;
        Some(hit.map(|part| if part.abs() > RIM { part.signum() } else { 0.0 }))
    }

    pub fn paint(&self, painter: &mut Painter<'_>, hovered: Option<Vec3>) {
        let back = self.world_from_view * Vec3::Z;
        for (axis, normal) in self.faces() {
            let quad = |min: Vec3, max: Vec3| {
                let with = |a: Vec3, b: Vec3| normal + Vec3::AXES[(axis + 1) % 3] * a + Vec3::AXES[(axis + 2) % 3] * b;
                [with(min, min), with(max, min), with(max, max), with(min, max)].map(|corner| self.project(corner))
            };
            let [r, g, b, _] = faded(AXIS_COLORS[axis], 0.45 + 0.4 * back.dot(normal));
            painter.polygon(&quad(Vec3::NEG_ONE, Vec3::ONE), [r, g, b, 255]);
            if let Some(hovered) = hovered.filter(|hovered| hovered.dot(normal) > 0.0) {
                let end = |side: f32| {
                    hovered.map(|part| {
                        if part == side {
                            side
                        } else if part == 0.0 {
                            side * RIM
                        } else {
                            -side * RIM
                        }
                    })
                };
                painter.polygon(&quad(end(-1.0), end(1.0)), faded(HIGHLIGHT, 0.7));
            }
            if back.dot(normal) > 0.25 {
                let name = [["X", "Y", "Z"], ["-X", "-Y", "-Z"]][usize::from(normal[axis] < 0.0)][axis];
                painter.text(name, self.project(normal), Vec2::splat(0.5), WHITE);
            }
        }
    }
}
