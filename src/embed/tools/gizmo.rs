//! Handles that move, turn and scale.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Quat, Vec2, Vec3};

use super::painter::{AXIS_COLORS, HIGHLIGHT, Painter, SHADOW, WHITE, faded};
use crate::{asset::Transform, command::View};

/// Of its arms, and how near the pointer must come to a handle, in points.
const LENGTH: f32 = 85.0;
const REACH: f32 = 9.0;
/// Along both arms, where the square for moving in their plane starts and ends.
const SQUARE: [f32; 2] = [0.25, 0.45];

/// What a [`Gizmo`]'s handles do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GizmoMode {
    /// Along an axis, or in the plane of two.
    #[default]
    Move,
    /// About an axis.
    Turn,
    /// Along an axis, or evenly from the middle.
    Scale,
}

/// Handles at a point of the world. It follows its own drags, and [reports](super::ToolEvents::moved) them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gizmo {
    /// What its handles do.
    pub mode: GizmoMode,
    /// What it turns and scales about. It is measured from the world's zero.
    pub position: DVec3,
    /// Turns its axes.
    pub rotation: Quat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Handle {
    Axis(usize),
    /// Across this axis.
    Plane(usize),
    Middle,
}

impl Gizmo {
    /// At a position and a rotation, such as a [part's pivot](crate::embed::Scene::pivot).
    pub fn new(mode: GizmoMode, (position, rotation): (DVec3, Quat)) -> Self {
        Self { mode, position, rotation }
    }

    fn center(&self, view: &View) -> Vec3 {
        (self.position - view.origin).as_vec3()
    }

    fn axis(&self, axis: usize) -> Vec3 {
        self.rotation * Vec3::AXES[axis % 3]
    }

    /// Each handle that can be used from here, with its outline on screen.
    fn handles(&self, view: &View, scale: f32) -> Vec<(Handle, Vec<Vec2>)> {
        let (center, camera) = (self.center(view), Transform::from(view.world_from_view));
        let Some(middle) = view.project(center) else { return Vec::new() };
        let depth = (center - camera.translation).dot(camera.rotation * Vec3::NEG_Z);
        let length = view.unproject(middle + Vec2::X * LENGTH * scale, depth).distance(center);
        let way = ray(view, middle).1;
        let outline = |points: &[Vec3]| {
            points.iter().map(|&point| view.project(center + point * length)).collect::<Option<Vec<_>>>()
        };

        let mut handles = Vec::from_iter((self.mode == GizmoMode::Scale).then(|| (Handle::Middle, vec![middle; 2])));
        for axis in 0..3 {
            let ([own, u, v], [near, far]) = ([0, 1, 2].map(|step| self.axis(axis + step)), SQUARE);
            let facing = own.dot(way).abs();
            if self.mode == GizmoMode::Turn {
                let ring =
                    (0..=48).map(|step| Vec2::from_angle(step as f32 * TAU / 48.0)).map(|at| u * at.x + v * at.y);
                handles.extend(outline(&ring.collect::<Vec<_>>()).map(|ring| (Handle::Axis(axis), ring)));
            } else if facing < 0.98 {
                handles.extend(outline(&[own * 0.15, own]).map(|arm| (Handle::Axis(axis), arm)));
            }
            if self.mode == GizmoMode::Move && facing > 0.2 {
                let corners =
                    [(near, near), (far, near), (far, far), (near, far), (near, near)].map(|(a, b)| u * a + v * b);
                handles.extend(outline(&corners).map(|square| (Handle::Plane(axis), square)));
            }
        }
        handles
    }

    pub(super) fn handle_at(&self, view: &View, scale: f32, pixel: Vec2) -> Option<Handle> {
        let distance_to = |ends: &[Vec2]| {
            let share = (pixel - ends[0]).dot(ends[1] - ends[0]) / ends[0].distance_squared(ends[1]).max(1e-6);
            pixel.distance(ends[0].lerp(ends[1], share.clamp(0.0, 1.0)))
        };
        let handles = self.handles(view, scale).into_iter();
        let distances =
            handles.map(|(handle, outline)| (handle, outline.windows(2).map(distance_to).fold(f32::MAX, f32::min)));
        distances.filter(|one| one.1 <= REACH * scale).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    /// Follows a drag of a handle between two pixels, and returns it as a transform of the world.
    pub(super) fn drag(&mut self, view: &View, handle: Handle, pixels: [Vec2; 2]) -> Option<DAffine3> {
        let (center, rotation) = (self.center(view), self.rotation.as_dquat().normalize());
        // Where each pixel's ray meets a plane through the middle, measured from there.
        let on_plane = |normal: Vec3| {
            let [from, to] = pixels.map(|pixel| {
                let (start, way) = ray(view, pixel);
                let distance = (center - start).dot(normal) / way.dot(normal);
                (distance > 0.0 || !view.projection.has_perspective()).then(|| start - center + way * distance)
            });
            from.zip(to)
        };
        let (middle, sight) = view.project(center).map(|middle| (middle, ray(view, middle).1))?;
        let along =
            |axis: Vec3| on_plane(sight.reject_from_normalized(axis)).map(|(from, to)| [from.dot(axis), to.dot(axis)]);
        let scaled = |factors: Vec3| {
            DAffine3::from_scale_rotation_translation(
                factors.clamp(Vec3::splat(0.1), Vec3::splat(10.0)).into(),
                rotation,
                DVec3::ZERO,
            ) * DAffine3::from_quat(rotation.inverse())
        };
        let step = match (self.mode, handle) {
            (_, Handle::Middle) => {
                scaled(Vec3::splat(((pixels[1] - pixels[0]).dot(Vec2::new(1.0, -1.0)) / 150.0).exp()))
            }
            (_, Handle::Plane(axis)) => {
                on_plane(self.axis(axis)).map(|(from, to)| DAffine3::from_translation((to - from).into()))?
            }
            (GizmoMode::Move, Handle::Axis(axis)) => along(self.axis(axis))
                .map(|[from, to]| DAffine3::from_translation((self.axis(axis) * (to - from)).into()))?,
            (GizmoMode::Scale, Handle::Axis(axis)) => {
                let [from, to] = along(self.axis(axis)).filter(|ends| ends[0] > 0.0 && ends[1] > 0.0)?;
                scaled(Vec3::ONE + Vec3::AXES[axis] * (to / from - 1.0))
            }
            // The angle on screen works for a ring that is seen edge on too.
            (GizmoMode::Turn, Handle::Axis(axis)) => {
                let [from, to] = pixels.map(|pixel| pixel - middle);
                let angle = from.perp_dot(to).atan2(from.dot(to)) * self.axis(axis).dot(sight).signum();
                self.rotation = (Quat::from_axis_angle(self.axis(axis), angle) * self.rotation).normalize();
                DAffine3::from_axis_angle(rotation * DVec3::AXES[axis], angle.into())
            }
        };
        let step = DAffine3::from_translation(self.position) * step * DAffine3::from_translation(-self.position);
        step.is_finite().then(|| self.position = step.transform_point3(self.position)).map(|()| step)
    }

    pub(super) fn paint(&self, painter: &mut Painter<'_>, view: &View, active: Option<Handle>) {
        for (handle, outline) in self.handles(view, painter.scale) {
            let own = if let Handle::Axis(axis) | Handle::Plane(axis) = handle { AXIS_COLORS[axis] } else { WHITE };
            let (color, tip) = (if active == Some(handle) { HIGHLIGHT } else { own }, outline[1]);
            if matches!(handle, Handle::Plane(_)) {
                painter.polygon(&outline[..4], faded(color, 0.6));
                continue;
            }
            for (width, color) in [(4.0, faded(SHADOW, 0.6)), (2.5, color)] {
                outline.windows(2).for_each(|ends| painter.line(ends[0], ends[1], width, color));
            }
            let (way, corner) =
                ((tip - outline[0]).normalize_or_zero() * painter.scale, Vec2::splat(5.0 * painter.scale));
            match self.mode {
                GizmoMode::Move => painter.polygon(
                    &[tip + way * 9.0, tip + way.perp() * 6.0 - way * 6.0, tip - way.perp() * 6.0 - way * 6.0],
                    color,
                ),
                GizmoMode::Scale => painter.rectangle(tip - corner, tip + corner, color),
                GizmoMode::Turn => {}
            }
        }
    }
}

/// Its start at the camera, and its direction.
fn ray(view: &View, pixel: Vec2) -> (Vec3, Vec3) {
    // With the eye at zero, the direction keeps its precision.
    let mut at_zero =
        View::new(view.scene, view.size, Transform { translation: Vec3::ZERO, ..view.world_from_view.into() });
    at_zero.projection = view.projection;
    let start = at_zero.unproject(pixel, 0.0);
    (start + Vec3::from(view.world_from_view.translation), (at_zero.unproject(pixel, 1.0) - start).normalize())
}
