//! `move_to`: when a pawn has arrived or is stuck, and whose turn it is to search for a path.

use std::collections::VecDeque;

use glam::{Vec3, Vec3Swizzles};

use super::{
    ControllerId, MovementMode, PawnId, avoidance,
    route::{Heading, Route},
};
use crate::{nav::Navigation, world::World};

/// A pawn that has come no nearer for this many seconds is stuck. On a path it waits longer, since others may be in the way.
const PATIENCE: f32 = 1.0;
const PATIENCE_ON_A_PATH: f32 = 3.0;
/// Less than this, in metres, is no nearer.
const PROGRESS: f32 = 0.1;
/// A character holds its course for this many seconds at most before it looks at its path and at the others again.
const LONGEST_COURSE: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Goal {
    point: Vec3,
    radius: f32,
    route: Route,
    is_queued: bool,
    /// The movement input that it holds, for how many seconds it is to, and for how many it has.
    course: Vec3,
    course_seconds: f32,
    held_for: f32,
    /// The point that it heads for, and the nearest that it has been to that.
    target: Vec3,
    nearest: f32,
    stuck_for: f32,
}

/// The controllers that wait for a search, the first to ask first.
#[derive(Default)]
struct Searches(VecDeque<ControllerId>);

impl ControllerId {
    /// Takes its pawn to a point, until that is within a radius or the pawn is stuck. Call it again to follow a moving one.
    ///
    /// A character that walks follows a path over the navigation mesh, and avoids other characters. From where no path
    /// leads any nearer, it heads straight for the point, as any other pawn does.
    pub fn move_to(self, world: &mut World, point: Vec3, radius: f32) {
        self.edit(world, |own| {
            let goal = own.goal.get_or_insert_with(|| {
                let (route, course) = Default::default();
                let (target, nearest) = (point, f32::INFINITY);
                Box::new(Goal {
                    point,
                    radius,
                    route,
                    is_queued: false,
                    course,
                    course_seconds: 0.0,
                    held_for: 0.0,
                    target,
                    nearest,
                    stuck_for: 0.0,
                })
            });
            if goal.route.retarget(point) {
                goal.course_seconds = 0.0;
            }
            (goal.point, goal.radius, goal.nearest, goal.stuck_for) = (point, radius, f32::INFINITY, 0.0);
        });
    }

    /// Gives that up.
    pub fn stop_moving(self, world: &mut World) {
        self.edit(world, |own| own.goal = None);
    }

    /// Where it is steering to.
    pub fn goal(self, world: &World) -> Option<Vec3> {
        Some(self.get(world)?.goal.as_ref()?.point)
    }
}

impl Goal {
    fn note_progress(&mut self, here: Vec3, target: Vec3, seconds: f32) {
        let distance = here.distance(target);
        if std::mem::replace(&mut self.target, target).distance_squared(target) > PROGRESS * PROGRESS {
            self.nearest = distance;
        }
        self.stuck_for += seconds;
        if distance < self.nearest - PROGRESS {
            (self.nearest, self.stuck_for) = (distance, 0.0);
        }
    }

    /// Returns the ends of a link that the pawn is to take now.
    fn set_course(
        &mut self,
        world: &mut World,
        controller: ControllerId,
        pawn: PawnId,
        here: Vec3,
    ) -> Option<[Vec3; 2]> {
        let elapsed = std::mem::take(&mut self.held_for);
        if self.route.wants_search(self.point, self.stuck_for > PATIENCE, elapsed) && !self.is_queued {
            if world.resource_mut::<Searches>().0.is_empty() && Navigation::can_search(world) {
                self.route.search(world, pawn, self.point);
            } else {
                self.is_queued = true;
                world.resource_mut::<Searches>().0.push_back(controller);
            }
        }
        let (target, share_of_speed) = match self.route.heading(world, pawn, here, self.point, elapsed) {
            Heading::Wait => {
                (self.course, self.course_seconds, self.stuck_for) = (Vec3::ZERO, 0.0, 0.0);
                return None;
            }
            Heading::Link(ends) => {
                (self.course, self.course_seconds, self.stuck_for) = (Vec3::ZERO, LONGEST_COURSE, 0.0);
                return Some(ends);
            }
            Heading::To(target, share_of_speed) => (target, share_of_speed),
        };
        let (way, speed) = ((target - here).with_y(0.0), pawn.movement(world)?.walk_speed);
        self.course = way.normalize_or_zero() * share_of_speed;
        if controller.get(world)?.avoids_others {
            self.course = avoidance::avoid(world, pawn, self.course, self.point, LONGEST_COURSE);
        }
        // Some hold theirs for less, or all that set out together would choose again in the same frame.
        self.course_seconds =
            (way.length() / speed / 2.0).min(LONGEST_COURSE * (1.0 - 0.3 * (here.x + here.z).rem_euclid(1.0)));
        if self.route.is_stale && !self.is_queued {
            self.course_seconds = 0.0;
        }
        self.note_progress(here.with_y(0.0), target.with_y(0.0), 0.0);
        None
    }
}

pub(super) fn steer(world: &mut World, controller: ControllerId, seconds: f32) {
    let Some(pawn) = controller.pawn(world) else { return };
    let Some(mut goal) = controller.edit(world, |own| own.goal.take()).flatten() else { return };
    let (mode, here) = (pawn.movement(world).map(|own| own.mode()), world.position(pawn).unwrap_or(goal.point));
    let is_on_foot = matches!(mode, Some(MovementMode::Walking | MovementMode::Falling));
    let distance = if is_on_foot { here.xz().distance(goal.point.xz()) } else { here.distance(goal.point) };
    let has_arrived = distance <= goal.radius && (!is_on_foot || goal.route.may_end_at(here, goal.point, goal.radius));

    let mut link = None;
    goal.held_for += seconds;
    match mode {
        _ if has_arrived => {}
        Some(MovementMode::Walking) => {
            goal.stuck_for += seconds;
            link = (goal.held_for >= goal.course_seconds)
                .then(|| goal.set_course(world, controller, pawn, here))
                .flatten();
        }
        Some(MovementMode::Falling) if goal.route.is_on_path() => {
            let is_wedged = pawn.movement(world).is_some_and(|own| own.velocity().y.abs() < 1.0);
            goal.stuck_for += if is_wedged { seconds } else { 0.0 };
        }
        _ => {
            let [here, point] = [here, goal.point].map(|place| if is_on_foot { place.with_y(0.0) } else { place });
            (goal.course, goal.course_seconds) = ((point - here).normalize_or_zero(), 0.0);
            goal.note_progress(here, point, seconds);
        }
    }

    let patience = if goal.route.is_on_path() && is_on_foot { PATIENCE_ON_A_PATH } else { PATIENCE };
    if has_arrived || goal.stuck_for >= patience || !distance.is_finite() {
        return controller.on_move_completed(world, has_arrived);
    }
    pawn.add_movement_input(world, goal.course);
    controller.edit(world, |own| own.goal = Some(goal));
    link.into_iter().for_each(|[start, end]| controller.take_link(world, start, end));
}

/// Launches the pawn on an arc that peaks half a metre above the higher end.
pub(super) fn take_link(world: &mut World, controller: ControllerId, start: Vec3, end: Vec3) {
    let (Some(pawn), gravity) = (controller.pawn(world), world.gravity()) else { return };
    let here = world.position(pawn).unwrap_or(start);
    let peak = here.y.max(end.y) + 0.5 + 0.1 * here.xz().distance(end.xz());
    let [rise, fall] = [here, end].map(|foot| (2.0 * (peak - foot.y) / gravity).sqrt());
    pawn.launch(world, ((end - here) / (rise + fall)).with_y(gravity * rise));
}

impl World {
    /// Before the world's tick: brings the meshes up to date, and runs the searches that wait, as far as the budget goes.
    pub(crate) fn update_navigation(&mut self, seconds: f32) {
        Navigation::begin_frame(self, seconds);
        while Navigation::can_search(self)
            && let Some(controller) = self.resource_mut::<Searches>().0.pop_front()
        {
            let Some(mut goal) = controller.edit(self, |own| own.goal.take()).flatten() else { continue };
            if let Some(pawn) = controller.pawn(self).filter(|_| goal.is_queued) {
                goal.route.search(self, pawn, goal.point);
            }
            (goal.is_queued, goal.course_seconds) = (false, 0.0);
            controller.edit(self, |own| own.goal = Some(goal));
        }
    }

    /// The meshes end with their map.
    pub(crate) fn forget_navigation(&mut self) {
        Navigation::leave_map(self);
    }
}
