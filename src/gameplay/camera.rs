//! A local player's camera.

use glam::{UVec2, Vec3};

use super::{CharacterMesh, ControllerId, PawnId};
use crate::{
    asset::{Projection, Transform},
    command::View,
    world::{Camera, Channels, Component, Query, Shape, Spawn, World},
};

/// A component that holds a player's camera behind its place, along the control rotation, and clear of the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpringArm {
    /// In metres.
    pub length: f32,
    /// The camera keeps this far from walls.
    pub probe_radius: f32,
    /// The seconds in which it catches up on two thirds of a move, or grows back after a wall.
    pub lag: f32,
    /// Where it pivoted in the last frame, and how long it was.
    last: Option<(Vec3, f32)>,
}

impl SpringArm {
    /// Of this length.
    pub fn new(length: f32) -> Self {
        Self { length, probe_radius: 0.2, lag: 0.06, last: None }
    }
}

impl Component for SpringArm {
    const HAS_HOOKS: bool = false;
}

pub(super) fn spawn_camera(world: &mut World, controller: ControllerId) {
    let (lens, at) = (Camera::new(Projection::perspective(1.05, 0.1)), controller.focal_location(world));
    let camera = world.spawn(Spawn::component(lens).at(Transform::from_translation(at)).owned_by(controller.0));
    controller.edit(world, |own| own.camera = camera.unwrap_or_default());
}

impl World {
    pub(crate) fn update_cameras(&mut self, seconds: f32) {
        for index in 0..self.game().seats.len() {
            let Some(controller) = self.local_controller(index) else { continue };
            let at = controller.calc_camera(self, seconds);
            controller.camera(self).map(|camera| self.set_world_transform(camera, at));
        }
    }
}

pub(super) fn calc_camera(world: &mut World, controller: ControllerId, seconds: f32) -> Transform {
    let rotation = controller.get(world).map(|own| own.control_rotation()).unwrap_or_default();
    let Some(pawn) = controller.pawn(world).or(controller.spectator_pawn(world)) else {
        // It waits above where it is to start, or stays where it was.
        let spot = controller.get(world).and_then(|own| world.position(own.start_spot?).ok());
        let last = controller.camera(world).and_then(|camera| world.position(camera).ok()).unwrap_or_default();
        return Transform::from_translation(spot.map_or(last, |spot| spot + Vec3::Y * 2.0)).with_rotation(rotation);
    };
    // A correction moves the capsule at once, and the mesh and the camera slowly.
    let smoothing = world.part::<CharacterMesh>(pawn.0).map_or(Vec3::ZERO, |mesh| mesh.offset);
    let Some((id, arm)) = world.part_id::<SpringArm>(pawn.0).zip(world.part::<SpringArm>(pawn.0).cloned()) else {
        let own = world.part_id::<Camera>(pawn.0).and_then(|camera| world.world_transform(camera).ok());
        let eyes =
            controller.focal_location(world) + smoothing + Vec3::Y * pawn.get(world).map_or(0.0, |own| own.eye_height);
        return own.map_or(Transform::from_translation(eyes).with_rotation(rotation), Transform::from);
    };
    let (target, share) =
        (world.position(id).unwrap_or_default() + smoothing, 1.0 - (-seconds / arm.lag.max(1e-6)).exp());
    let (last, length) =
        arm.last.filter(|(last, _)| last.distance(target) < arm.length).unwrap_or((target, arm.length));
    let (pivot, back) = (last.lerp(target, share), rotation * Vec3::Z);
    let (probe, walls) = (Shape::sphere(arm.probe_radius), Query::of(Channels::WORLD).ignoring(pawn));
    let wall = world.cast_shape(&probe, Transform::from_translation(pivot), pivot + back * arm.length, walls);
    let length = (length + (arm.length - length) * share).min(wall.map_or(arm.length, |wall| wall.distance));
    world.part_mut::<SpringArm>(pawn.0).into_iter().for_each(|arm| arm.last = Some((pivot, length)));
    Transform::from_translation(pivot + back * length).with_rotation(rotation)
}

impl ControllerId {
    /// The view of its camera. The [`PostProcess`](crate::world::PostProcess) of a pawn is for that pawn's player alone.
    pub(crate) fn view(self, world: &World, size: UVec2) -> Option<View> {
        let (camera, pawn) = (self.camera(world)?, self.pawn(world).or(self.spectator_pawn(world)));
        let mut view = world.bare_view(camera.into(), size).ok()?;
        world.apply_view_components_with(&mut view, |actor| {
            let is_for_all = PawnId(actor).get(world).is_none() && !world.has_camera(actor);
            is_for_all || actor == camera || pawn == Some(PawnId(actor))
        });
        Some(view)
    }
}
