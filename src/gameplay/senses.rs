//! Sight and hearing.

use glam::{Quat, Vec3};

use super::{ControllerId, PawnId, Stimulus};
use crate::world::{ActorId, Channels, Component, ComponentId, Query, ThisComponent, Tick, World};

/// A component that lets a controller see and hear from its pawn. It looks five times a second, and tells
/// [`Controller::on_stimulus`](super::Controller::on_stimulus). Distances are in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Senses {
    /// It sees an actor within this distance whose solid's middle is not behind scenery.
    pub sight_range: f32,
    /// The whole angle of its sight in radians, about the way that its pawn faces. An actor that it already sees is
    /// followed beyond that.
    pub field_of_view: f32,
    /// It sees only solids of these channels. Give its foes a bit of their own, so that it spends no rays on its friends.
    pub sees: Channels,
    /// It hears a noise of loudness 1 within this distance, through walls too.
    pub hearing_range: f32,
    seen: Vec<(ActorId, Vec3)>,
}

impl Default for Senses {
    fn default() -> Self {
        Self { sight_range: 30.0, field_of_view: 2.1, sees: Channels::PAWN, hearing_range: 20.0, seen: Vec::new() }
    }
}

impl Senses {
    /// The actors in sight, each with its place when it last looked.
    pub fn seen(&self) -> &[(ActorId, Vec3)] {
        &self.seen
    }

    fn look(&self, world: &World, pawn: PawnId) -> Option<Vec<(ActorId, Vec3)>> {
        let eye = world.position(pawn).ok()? + Vec3::Y * pawn.get(world)?.eye_height;
        let facing: Quat = world.transform(pawn).ok()?.rotation;
        let mut seen: Vec<(ActorId, Vec3)> = Vec::new();
        world.solids_around(eye, self.sight_range, Query::of(self.sees).ignoring(pawn), |actor, centre| {
            let is_in = |list: &[(ActorId, Vec3)]| list.iter().any(|(listed, _)| *listed == actor);
            let is_ahead = (facing * Vec3::NEG_Z).angle_between((centre - eye).with_y(0.0)) <= self.field_of_view / 2.0;
            let is_hidden =
                || world.ray(eye, centre, Query::of(Channels::WORLD)).is_some_and(|wall| wall.actor != actor);
            if (is_ahead || is_in(&self.seen)) && !is_in(&seen) && !is_hidden() {
                seen.push((actor, world.position(actor).unwrap_or(centre)));
            }
        });
        Some(seen)
    }
}

#[derive(Default)]
struct Listeners(Vec<ComponentId>);

impl Component for Senses {
    const TICK: Tick = Tick::EVERY_FRAME.with_interval(0.2);

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<Listeners>().0.push(id);
    }

    fn tick(this: &mut ThisComponent<'_, Self>, _: f32) {
        let controller = ControllerId(this.actor());
        this.world.sync_colliders();
        let new = controller.pawn(this.world).and_then(|pawn| this.look(this.world, pawn)).unwrap_or_default();
        let old = std::mem::replace(&mut this.seen, new.clone());
        let only_in = |own: &[(ActorId, Vec3)], other: &[(ActorId, Vec3)], stimulus: fn(ActorId, Vec3) -> Stimulus| {
            let own = own.iter().filter(|(actor, _)| other.iter().all(|(other, _)| other != actor));
            own.map(|&(actor, place)| stimulus(actor, place)).collect::<Vec<_>>()
        };
        for stimulus in [only_in(&old, &new, Stimulus::Lost), only_in(&new, &old, Stimulus::Seen)].concat() {
            controller.on_stimulus(this.world, stimulus);
        }
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<Listeners>().0.retain(|&listed| listed != id);
    }
}

impl World {
    /// Tells each controller whose [`Senses`] are within their hearing range times `loudness`. It plays no sound, and
    /// nobody hears its own pawn.
    pub fn make_noise(&mut self, source: ActorId, place: Vec3, loudness: f32) {
        let hears = |&senses: &ComponentId| {
            let (range, controller) =
                (self.component::<Senses>(senses).ok()?.hearing_range, ControllerId(self.actor_of(senses)?));
            let pawn = controller.pawn(self).filter(|pawn| pawn.0 != source)?;
            (self.position(pawn).ok()?.distance(place) <= range * loudness).then_some(controller)
        };
        let all = self.resource::<Listeners>().into_iter().flat_map(|listeners| &listeners.0);
        for controller in all.filter_map(hears).collect::<Vec<_>>() {
            controller.on_stimulus(self, Stimulus::Heard(source, place));
        }
    }
}
