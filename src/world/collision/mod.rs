//! Colliders, casts, overlaps and rigid bodies, on rapier and its parry.
//!
//! Casts and overlaps use two trees of our own, which are brought up to date before each query, so that they see what
//! was spawned or moved a line earlier. rapier's own world is made when something is first simulated.

mod queries;
#[cfg(feature = "gameplay")]
mod scenery;
mod simulation;

use std::sync::Arc;

use glam::Vec3;
use rapier3d::math::Pose;

use super::{
    Collider, Component, ComponentId, ThisComponent, Tick, World, WorldWarning,
    physics::{
        SAME_SCALE,
        colliders::{Collision, Entry},
        limits,
    },
    slots::NONE,
};
use crate::asset::Transform;
pub use queries::Query;

impl World {
    fn settled_transform(&self, component: u32) -> Transform {
        let from_origin = self.compose(component);
        self.add_origin(component, from_origin).into()
    }

    fn collider_key(&self, component: u32) -> Option<u32> {
        self.links_at(component).map(|links| links.collider).filter(|&key| key != NONE)
    }

    fn add_collider(&mut self, id: ComponentId) {
        let slot = &self.components[id.0.index];
        let Some(collider) = self.classes.get::<Collider>(slot.value).cloned() else { return };
        let actor = self.actor_id(self.actor_at(id.0.index));
        self.links_mut(id.0.index).collider = self.collision.entries.vacant_key() as u32;
        let key = self.collision.entries.insert(Entry {
            component: id,
            actor,
            unscaled: collider.shape.clone(),
            collider,
            scale: Vec3::ONE,
            pose: Pose::IDENTITY,
            is_placed: false,
            is_stale: false,
            is_unchecked: false,
            has_moved: false,
            overlaps: Default::default(),
            body: None,
        }) as u32;
        self.place_collider(key, true);
    }

    /// Gives a collider its component's pose and scale. What is past a limit is refused, and the old value stays.
    fn place_collider(&mut self, key: u32, is_changed: bool) {
        let component = self.collision.entries[key as usize].component;
        let transform = self.settled_transform(component.0.index);
        let entry = &mut self.collision.entries[key as usize];
        let pose = limits::pose_of(transform);
        let scale = match entry.collider.follows_scale {
            true if pose.is_ok() => transform.scale,
            true => entry.scale,
            false => Vec3::ONE,
        };
        let is_rescaled = (scale - entry.scale).abs().cmpgt(scale.abs() * SAME_SCALE).any();
        let is_reshaped = is_changed || is_rescaled || !entry.is_placed;
        let is_different = is_rescaled || !entry.is_placed || pose.is_ok_and(|pose| pose != entry.pose);
        if is_different {
            self.collision.note_scenery(key);
        }
        let entry = &mut self.collision.entries[key as usize];
        let mut refusal = pose.err();
        if is_reshaped {
            match entry.unscaled.at_scale(scale) {
                Ok(shape) => (entry.collider.shape, entry.scale) = (shape, scale),
                Err(why) => refusal = Some(why),
            }
        }
        let old = entry.pose;
        entry.pose = pose.unwrap_or(old);

        if entry.is_placed {
            let has_moved = entry.pose != old;
            entry.has_moved |= has_moved;
            if is_reshaped {
                self.collision.reshape_body(key);
            }
            if has_moved {
                self.collision.move_body(key);
            }
            if is_reshaped || has_moved {
                self.collision.put_in_tree(key);
            }
        } else if refusal.is_none() {
            entry.is_placed = true;
            self.collision.put_in_tree(key);
            self.collision.add_body(key);
        }
        if is_different {
            self.collision.note_scenery(key);
        }
        if let Some(why) = refusal {
            self.warn(WorldWarning::ColliderRefused { component, why });
        }
    }

    fn remove_collider(&mut self, component: u32) {
        let Some(key) = self.collider_key(component) else { return };
        self.links_mut(component).collider = NONE;
        let collision = &mut self.collision;
        if !collision.entries[key as usize].is_placed {
            collision.entries.remove(key as usize);
            return;
        }
        collision.note_scenery(key);
        collision.end_overlaps_of(key);
        collision.remove_body(key);
        let entry = collision.entries.remove(key as usize);
        if entry.collider.is_trigger { &mut collision.triggers } else { &mut collision.solids }.remove(key);
    }

    pub(super) fn note_collider_changed(&mut self, component: u32) {
        if self.collider_key(component).is_some() {
            self.collision.changed.push(self.component_id(component));
        }
    }

    /// Brings the trees up to date.
    pub(crate) fn sync_colliders(&mut self) {
        while let Some(id) = self.collision.changed.pop() {
            let Some(key) = self.components.get(id.0).and_then(|_| self.collider_key(id.0.index)) else { continue };
            let Some(now) = self.classes.get::<Collider>(self.components[id.0.index].value) else { continue };
            let entry = &self.collision.entries[key as usize];
            // Borrowing it mutably need not have changed what navigation sees.
            let is_different =
                now.channels != entry.collider.channels || !Arc::ptr_eq(&now.shape.0.0, &entry.unscaled.0.0);
            if is_different {
                self.collision.note_scenery(key);
            }
            let entry = &mut self.collision.entries[key as usize];
            if (now.is_trigger, now.mass.is_some()) == (entry.collider.is_trigger, entry.collider.mass.is_some()) {
                entry.unscaled = now.shape.clone();
                entry.collider = Collider { shape: entry.collider.shape.clone(), ..now.clone() };
                self.place_collider(key, true);
                if is_different {
                    self.collision.note_scenery(key);
                }
            } else {
                self.remove_collider(id.0.index);
                self.add_collider(id);
            }
        }
        while let Some(key) = self.collision.stale.pop() {
            let Some(entry) = self.collision.entries.get_mut(key as usize).filter(|entry| entry.is_stale) else {
                continue;
            };
            entry.is_stale = false;
            self.place_collider(key, false);
        }
    }

    /// Where a registered collider is, if it has moved since it registered.
    #[cfg(feature = "gameplay")]
    pub(crate) fn moving_pose(&self, collider: ComponentId) -> Option<Transform> {
        let key = self.components.get(collider.0).and_then(|_| self.collider_key(collider.0.index))?;
        let entry = Some(&self.collision.entries[key as usize]).filter(|entry| entry.has_moved)?;
        Some(Transform::from_translation(entry.pose.translation).with_rotation(entry.pose.rotation))
    }

    /// Runs the hit hooks of a mover and of what it ran into.
    #[cfg(feature = "gameplay")]
    pub(crate) fn report_hit(&mut self, mover: ComponentId, impact: super::Impact) {
        use super::hook::Hook;
        let Some(actor) = self.actor_of(mover) else { return };
        let mirrored = super::Impact { actor, component: mover, normal: -impact.normal, ..impact };
        self.collision.events.extend([(actor, Hook::Hit(impact)), (impact.actor, Hook::Hit(mirrored))]);
    }

    /// Simulates, and then runs the hooks of this frame's hits and overlaps.
    pub(super) fn run_physics(&mut self, seconds: f32) {
        if self.collision.entries.is_empty() && self.collision.events.is_empty() {
            return;
        }
        let _span = tracing::info_span!("physics").entered();
        self.sync_colliders();
        self.simulate(seconds);
        let Collision { solids, workspace, unchecked, .. } = &mut self.collision;
        // Moves wear a tree out.
        if unchecked.len() * 16 > solids.leaf_count() as usize {
            solids.optimize_incremental(workspace);
            solids.refit(workspace);
        }
        self.collision.update_overlaps();
        let mut events = std::mem::take(&mut self.collision.events);
        for (actor, hook) in events.drain(..) {
            if let Ok(actor) = self.live_actor(actor)
                && self.actors[actor].flags.has(super::slots::Flags::BEGUN)
            {
                self.actor_hook(actor, hook);
            }
        }
        events.append(&mut self.collision.events);
        self.collision.events = events;
    }
}

impl Component for Collider {
    const TICK: Tick = Tick::DISABLED;

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.add_collider(id);
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.remove_collider(id.0.index);
    }
}
