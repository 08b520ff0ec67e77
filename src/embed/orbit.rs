use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::asset::{Aabb, Transform};

/// A camera that circles a point. Drags are measured in view heights, with Y running down as on a screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The point that it looks at.
    pub target: Vec3,
    /// Its angle around +Y, from +Z towards +X, in radians.
    pub theta: f32,
    /// Its angle down from +Y, in radians.
    pub phi: f32,
    /// Its distance from the target.
    pub radius: f32,
}

impl Orbit {
    /// Where the camera is.
    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_rotation_y(self.theta) * Quat::from_rotation_x(self.phi - PI / 2.0);
        Transform::from_translation(self.target + rotation * Vec3::Z * self.radius).with_rotation(rotation)
    }

    /// Sets the radius so that a box is in view from this direction, with a margin. `aspect` is width over height.
    pub fn fit(&mut self, bounds: Aabb, vertical_fov: f32, aspect: f32) {
        const MARGIN: f32 = 1.1;
        let view_from_world = self.transform().rotation.inverse();
        let slope = Vec2::new(aspect, 1.0) * (vertical_fov / 2.0).tan() / MARGIN;
        let needed = bounds.corners().map(|corner| {
            let corner = view_from_world * (corner - self.target);
            corner.z + (corner.truncate().abs() / slope).max_element()
        });
        // Outside the bounding sphere, so that circling never cuts into the box.
        let radius = needed.into_iter().fold(bounds.radius() * MARGIN, f32::max);
        self.radius = if bounds.radius() > 0.0 { radius } else { 1.0 };
    }

    /// Turns the scene as if it were dragged: one view height is a whole turn.
    pub fn rotate(&mut self, drag: Vec2) {
        self.theta = (self.theta - drag.x * TAU).rem_euclid(TAU);
        self.phi = (self.phi - drag.y * TAU).clamp(0.0, PI);
    }

    /// Slides the camera so that the target follows the drag.
    pub fn pan(&mut self, drag: Vec2, vertical_fov: f32) {
        let view_height = 2.0 * self.radius * (vertical_fov / 2.0).tan();
        self.target += self.transform().rotation * Vec3::new(-drag.x, drag.y, 0.0) * view_height;
    }

    /// Moves closer by this many notches of a wheel, or farther if they are negative.
    pub fn zoom(&mut self, notches: f32) {
        self.radius = (self.radius * 0.88f32.powf(notches)).clamp(1e-9, 1e9);
    }
}
