//! What shots can hit, and the server's record of where it has been.

use std::collections::VecDeque;

use glam::{Affine3A, Vec3};

use super::NetworkManager;
use crate::{
    asset::Transform,
    net::NetMode,
    world::{Channels, Component, ComponentId, Shape, ThisComponent, Tick, TickGroup, World},
};

/// A component that [shots](World::trace_shot) can hit, and that blocks nothing. It ignores scale, and may ride on a joint.
///
/// An actor must have the same hit shapes, in the same order, on every machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HitShape {
    /// Its shape.
    pub shape: Shape,
    /// What it is to a shot's query. The default is [`Channels::PAWN`].
    pub channels: Channels,
    /// On a server: its poses with their game times, the oldest first.
    pub(super) history: VecDeque<(f64, Affine3A)>,
}

impl HitShape {
    /// Of this shape.
    pub fn new(shape: Shape) -> Self {
        Self { shape, channels: Channels::PAWN, history: VecDeque::new() }
    }
}

/// The registered ones.
#[derive(Default)]
pub(super) struct HitShapes(pub Vec<ComponentId>);

/// Without its scale.
pub(super) fn pose_of(world: &World, shape: ComponentId) -> Option<Affine3A> {
    Some(Transform::from(world.world_transform(shape).ok()?).with_scale(Vec3::ONE).into()).filter(Affine3A::is_finite)
}

impl Component for HitShape {
    /// After animation.
    const TICK: Tick = Tick::EVERY_FRAME.in_group(TickGroup::PostUpdateWork);

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<HitShapes>().0.push(id);
    }

    fn tick(this: &mut ThisComponent<'_, Self>, _: f32) {
        if !matches!(this.world.net_mode(), NetMode::ListenServer | NetMode::DedicatedServer) {
            return;
        }
        let (now, pose) = (this.world.time(), pose_of(this.world, this.id()));
        let oldest = now - f64::from(NetworkManager::of(this.world).rewind_seconds);
        while this.history.pop_front_if(|(time, _)| *time < oldest).is_some() {}
        this.history.extend(pose.map(|pose| (now, pose)));
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<HitShapes>().0.retain(|&listed| listed != id);
    }
}
