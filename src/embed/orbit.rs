use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_8, PI, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::{
    asset::{Aabb, Projection, Transform},
    command::View,
};

/// A side that a standard view is from. They follow an orbit's [`upright`](Orbit::upright): the front is +Z in a Y-up world,
/// and -Y in a Z-up one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    /// The corner between the front, the right and the top.
    Isometric,
}

impl Side {
    /// Each with its name.
    pub const ALL: &[(&str, Self)] = &[
        ("front", Self::Front),
        ("back", Self::Back),
        ("left", Self::Left),
        ("right", Self::Right),
        ("top", Self::Top),
        ("bottom", Self::Bottom),
        ("isometric", Self::Isometric),
    ];
}

/// A camera that circles a point. Drags are measured in view heights, with Y running down as on a screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// The point that it looks at.
    pub target: Vec3,
    /// Its angle around +Y, from +Z towards +X, in radians.
    pub theta: f32,
    /// Its angle down from +Y, in radians.
    pub phi: f32,
    /// Its distance from the target.
    pub radius: f32,
    /// Turns the +Y of the two angles to the world's up.
    pub upright: Quat,
}

impl Default for Orbit {
    /// A little to the right of the origin's front, and a little above.
    fn default() -> Self {
        Self::new(Vec3::ZERO, 30f32.to_radians(), 72f32.to_radians(), 5.0)
    }
}

impl Orbit {
    /// Turns +Y to +Z: an [`upright`](Self::upright) for a Z-up world, and the rotation that stands a glTF model in one.
    pub const Z_UP: Quat = Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

    /// With +Y up.
    pub fn new(target: Vec3, theta: f32, phi: f32, radius: f32) -> Self {
        Self { target, theta, phi, radius, upright: Quat::IDENTITY }
    }

    /// Puts a view's camera here and its environment upright, and sets its lens's range for this distance. An
    /// orthographic lens gets the height that one of 45° has at the target, so that zooming works on it too.
    pub fn aim(&self, view: &mut View) {
        (view.world_from_view, view.environment_rotation) = (self.transform().into(), self.upright);
        let reach = self.radius.max(1e-6);
        view.projection = match view.projection {
            Projection::Perspective { vertical_fov, .. } => Projection::perspective(vertical_fov, reach / 100.0),
            Projection::Orthographic { .. } => Projection::Orthographic {
                height: 2.0 * reach * FRAC_PI_8.tan(),
                near: -100.0 * reach,
                far: 100.0 * reach,
            },
            Projection::Pinhole { focal_length, principal_point, .. } => {
                Projection::Pinhole { focal_length, principal_point, near: reach / 100.0, far: f32::INFINITY }
            }
        };
    }

    /// Where the camera is.
    pub fn transform(&self) -> Transform {
        let rotation = self.upright * Quat::from_rotation_y(self.theta) * Quat::from_rotation_x(self.phi - PI / 2.0);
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

    /// Takes a standard view of its target.
    pub fn look_from(&mut self, side: Side) {
        let level = match side {
            Side::Front => Vec3::Z,
            Side::Back => Vec3::NEG_Z,
            Side::Left => Vec3::NEG_X,
            Side::Right => Vec3::X,
            Side::Top => Vec3::Y,
            Side::Bottom => Vec3::NEG_Y,
            Side::Isometric => Vec3::ONE,
        };
        self.look_from_direction(self.upright * level);
    }

    /// Goes to where this direction of the world points, from its target. From straight above, the front is at the bottom.
    pub fn look_from_direction(&mut self, direction: Vec3) {
        let level = (self.upright.inverse() * direction).normalize_or(Vec3::Z);
        let across = level.with_y(0.0).length();
        (self.theta, self.phi) = (if across > 1e-5 { level.x.atan2(level.z) } else { 0.0 }, across.atan2(level.y));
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
