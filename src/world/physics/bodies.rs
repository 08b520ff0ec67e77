//! Rigid bodies. From the first on, every solid has a twin in rapier's world.
//!
//! After the last, that world is not stepped, but is kept for the next until keeping it has cost as much as making it again.

use rapier3d::prelude::{ActiveEvents, ColliderBuilder, RigidBodyBuilder, RigidBodyType};

use super::{Collider, colliders::Collision};

pub(in crate::world) fn is_simulated(collider: &Collider) -> bool {
    collider.mass.is_some() && !collider.is_trigger
}

/// NaN becomes the least.
fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}

fn twin_of(collider: &Collider, key: u32) -> ColliderBuilder {
    let twin = ColliderBuilder::new(collider.shape.0.clone()).user_data(key.into());
    let twin = twin.friction(within(collider.friction, 0.0, 1e3)).restitution(within(collider.restitution, 0.0, 1e3));
    match collider.mass {
        Some(mass) => twin.mass(within(mass, 1e-3, 1e12)).active_events(ActiveEvents::COLLISION_EVENTS),
        None => twin,
    }
}

impl Collision {
    pub(in crate::world) fn add_body(&mut self, key: u32) {
        self.bodies.simulated += usize::from(is_simulated(&self.entries[key as usize].collider));
        if self.bodies.simulated > 0 && self.bodies.rapier.is_none() {
            (self.bodies.rapier, self.bodies.idle_changes) = (Some(Box::default()), 0);
            let all: Vec<_> =
                self.entries.iter().filter(|(_, entry)| entry.is_placed).map(|(key, _)| key as u32).collect();
            all.into_iter().for_each(|key| self.add_twin(key));
        } else {
            self.add_twin(key);
            self.note_change();
        }
    }

    fn note_change(&mut self) {
        let bodies = &mut self.bodies;
        bodies.idle_changes = if bodies.simulated == 0 { bodies.idle_changes + 1 } else { 0 };
        if bodies.idle_changes > self.entries.len() && bodies.rapier.take().is_some() {
            self.entries.iter_mut().for_each(|(_, entry)| entry.body = None);
            bodies.driven.clear();
        }
    }

    fn add_twin(&mut self, key: u32) {
        let entry = &mut self.entries[key as usize];
        let Some(rapier) = self.bodies.rapier.as_mut().filter(|_| !entry.collider.is_trigger) else { return };
        let body = if is_simulated(&entry.collider) { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
        entry.body = Some(rapier.insert(body.pose(entry.pose).user_data(key.into()), twin_of(&entry.collider, key)).0);
    }

    pub(in crate::world) fn remove_body(&mut self, key: u32) {
        let entry = &mut self.entries[key as usize];
        if let (Some(body), Some(rapier)) = (entry.body.take(), &mut self.bodies.rapier) {
            rapier.remove_body(body);
        }
        self.bodies.simulated -= usize::from(is_simulated(&entry.collider));
        // No step will make these moves now, and a later one would fling whatever is there by then.
        if let Some(rapier) = self.bodies.rapier.as_mut().filter(|_| self.bodies.simulated == 0) {
            for handle in self.bodies.driven.drain(..) {
                rapier
                    .bodies
                    .get_mut(handle)
                    .into_iter()
                    .for_each(|body| body.set_position(*body.next_position(), false));
            }
        }
        self.note_change();
    }

    pub(in crate::world) fn reshape_body(&mut self, key: u32) {
        let entry = &self.entries[key as usize];
        if let (Some(body), Some(rapier)) = (entry.body, &mut self.bodies.rapier) {
            rapier.remove_collider(rapier.bodies[body].colliders()[0]);
            rapier.insert_collider(twin_of(&entry.collider, key), Some(body));
        }
        self.note_change();
    }

    /// What the game moves pushes bodies aside. A body that it moves is teleported.
    pub(in crate::world) fn move_body(&mut self, key: u32) {
        let entry = &self.entries[key as usize];
        let (Some(handle), Some(rapier)) = (entry.body, &mut self.bodies.rapier) else { return };
        let body = &mut rapier.bodies[handle];
        if body.is_dynamic() {
            return body.set_position(entry.pose, true);
        }
        if self.bodies.simulated == 0 {
            body.set_position(entry.pose, false);
            return self.note_change();
        }
        if body.is_fixed() {
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
        }
        if body.position() == body.next_position() {
            self.bodies.driven.push(handle);
        }
        // A jump is no motion, and would fling whatever is near.
        if body.translation().distance(entry.pose.translation) > 2.0 {
            body.set_position(entry.pose, true);
        }
        body.set_next_kinematic_position(entry.pose);
    }
}
