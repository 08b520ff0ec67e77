//! Stepping the rigid bodies, and moving their actors with them.

use std::sync::{Mutex, PoisonError};

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{
    ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBody, RigidBodySet, SoftBodySet, SoftBodyTearEvent,
};

use crate::{
    asset::Transform,
    world::physics::limits,
    world::{
        Impact, Object, World, WorldError,
        hook::Hook,
        physics::{Collider, bodies::is_simulated, colliders::Collision},
    },
};

/// A frame is simulated in equal steps of at most this many seconds.
const LONGEST_STEP: f32 = 1.0 / 55.0;

/// Past this many steps in a frame, bodies slow down rather than the game.
const MOST_STEPS: f32 = 8.0;

/// The keys of the pairs that have begun to touch, with the point, and the normal out of the first.
#[derive(Default)]
struct Touches(Mutex<Vec<([usize; 2], Vec3, Vec3)>>);

impl EventHandler for Touches {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let Some(pair) = pair.filter(|_| event.started()) else { return };
        let Some((manifold, contact)) = pair.find_deepest_contact() else { return };
        let [first, second] = [pair.collider1, pair.collider2].map(|collider| &colliders[collider]);
        let keys = [first.user_data as usize, second.user_data as usize];
        let touch = (keys, first.position().transform_point(contact.local_p1), manifold.data.normal);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(touch);
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

impl World {
    /// How fast bodies and characters fall, in m/s². The default is 9.8.
    pub fn gravity(&self) -> f32 {
        self.collision.bodies.gravity
    }

    /// Sets [`gravity`](Self::gravity). A number that is not finite counts as 0, and the limit is ±1e6.
    pub fn set_gravity(&mut self, gravity: f32) {
        self.collision.bodies.gravity = if gravity.is_finite() { gravity.clamp(-1e6, 1e6) } else { 0.0 };
    }

    /// A simulated collider's velocity. An actor stands for its first one.
    pub fn body_velocity(&mut self, collider: impl Into<Object>) -> Result<Vec3, WorldError> {
        Ok(self.body_of(collider.into())?.linvel())
    }

    /// Pushes a simulated collider at its centre, by this many N·s. An impulse that is not finite does nothing, and
    /// one of more than 1e12 N·s is refused.
    pub fn add_impulse(&mut self, collider: impl Into<Object>, impulse: Vec3) -> Result<(), WorldError> {
        let body = self.body_of(collider.into())?;
        if impulse.is_finite() {
            if impulse.length() > 1e12 {
                return Err(WorldError::ImpulseTooLarge);
            }
            body.apply_impulse(impulse, true);
        }
        Ok(())
    }

    fn body_of(&mut self, object: Object) -> Result<&mut RigidBody, WorldError> {
        self.sync_colliders();
        let first = match object {
            Object::Actor(actor) => self.find_component::<Collider>(actor).map_or(object, Object::from),
            Object::Component(_) => object,
        };
        let entry = self.collider_key(self.live_component(first)?).map(|key| &self.collision.entries[key as usize]);
        let body = entry.filter(|entry| is_simulated(&entry.collider)).and_then(|entry| entry.body);
        let found = body.zip(self.collision.bodies.rapier.as_mut()).map(|(body, rapier)| &mut rapier.bodies[body]);
        found.ok_or(WorldError::WrongComponent("simulated collider"))
    }

    pub(super) fn simulate(&mut self, seconds: f32) {
        let Collision { bodies, entries, events, .. } = &mut self.collision;
        let Some(rapier) = bodies.rapier.as_mut().filter(|_| seconds > 0.0 && bodies.simulated > 0) else { return };
        let (steps, touches) = ((seconds / LONGEST_STEP).ceil().min(MOST_STEPS), Touches::default());
        (rapier.gravity, rapier.integration_parameters.dt) =
            (Vec3::NEG_Y * bodies.gravity, (seconds / steps).min(LONGEST_STEP));
        // rapier would make a kinematic body's whole move in the first step, at many times its speed.
        let moves = bodies.driven.drain(..).filter_map(|handle| {
            rapier.bodies.get(handle).map(|body| (handle, *body.position(), *body.next_position()))
        });
        let moves: Vec<_> = moves.filter(|_| steps > 1.0).collect();
        for step in 1..=steps as u32 {
            for &(handle, from, to) in &moves {
                let pose = if step == steps as u32 { to } else { from.lerp(&to, step as f32 / steps) };
                rapier.bodies[handle].set_next_kinematic_position(pose);
            }
            rapier.step_with_events(&(), &touches);
        }
        for ([a, b], point, normal) in touches.0.into_inner().unwrap_or_else(PoisonError::into_inner) {
            for (own, other, normal) in [(a, b, -normal), (b, a, normal)] {
                let (actor, component) = (entries[other].actor, entries[other].component);
                events.push((entries[own].actor, Hook::Hit(Impact { actor, component, point, normal, distance: 0.0 })));
            }
        }
        let awake = rapier.active_bodies().filter(|(_, body)| body.is_dynamic());
        let awake = awake.map(|(_, body)| (body.user_data as u32, *body.position()));
        for (key, pose) in awake.filter(|(_, pose)| pose.is_finite()).collect::<Vec<_>>() {
            let entry = &mut self.collision.entries[key as usize];
            let old = std::mem::replace(&mut entry.pose, pose);
            let (actor, component, step) = (entry.actor, entry.component, pose * old.inverse());
            entry.has_moved = true;
            let Ok(root) = self.world_transform(actor).map(Transform::from) else { continue };
            let moved = Affine3A::from_rotation_translation(step.rotation, step.translation);
            let translation = moved.transform_point3(root.translation);
            _ = self.set_world_transform(
                actor,
                Transform { translation, rotation: (step.rotation * root.rotation).normalize(), ..root },
            );
            // The move is rapier's own, and must not go back to it as a teleport.
            let settled = limits::pose_of(self.settled_transform(component.0.index)).unwrap_or(pose);
            self.collision.entries[key as usize].pose = settled;
            self.collision.put_in_tree(key);
        }
        self.sync_colliders();
    }
}
