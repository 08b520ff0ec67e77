//! A game's values as bytes, and its actors as ids that mean the same on every machine.
//!
//! serde passes no context, so the actors in a value travel beside its bytes: while one value is encoded or decoded,
//! this thread has a list of them, and the bytes hold places in that list.

use std::cell::RefCell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use super::{
    Net, Replication,
    message::{Encoded, NetId},
};
use crate::{
    class::ActorInfo,
    level::Levels,
    world::{ActorId, World},
};

thread_local! {
    static ACTORS: RefCell<Option<Vec<ActorId>>> = const { RefCell::new(None) };
}

const ONLY_ON_THE_WIRE: &str = "an actor's handle can only be replicated";

/// As a replicated property or an argument of a call. Where the actor does not exist, it arrives as [`ActorId::NONE`].
impl Serialize for ActorId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = ACTORS.with_borrow_mut(|actors| {
            let actors = actors.as_mut()?;
            actors.push(*self);
            Some(actors.len() - 1)
        });
        place.ok_or_else(|| serde::ser::Error::custom(ONLY_ON_THE_WIRE))?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ActorId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let place = usize::deserialize(deserializer)?;
        let actor = ACTORS.with_borrow(|actors| actors.as_ref()?.get(place).copied());
        actor.ok_or_else(|| serde::de::Error::custom(ONLY_ON_THE_WIRE))
    }
}

impl NetId {
    pub fn of(world: &World, actor: ActorId) -> Self {
        let placed = world.part::<ActorInfo>(actor).and_then(|info| info.placed).map(Self::placed);
        placed.or_else(|| Some(world.part::<Replication>(actor)?.id)).unwrap_or_default()
    }

    pub fn actor(self, world: &World) -> Option<ActorId> {
        let actor = match self.placement() {
            Some(key) => world.resource::<Levels>()?.actor(key),
            None => world.resource::<Net>()?.spawned.get(&self).copied(),
        };
        actor.filter(|&actor| world.is_alive(actor))
    }
}

impl Encoded {
    pub fn new(world: &World, value: &impl Serialize) -> Result<Self, postcard::Error> {
        ACTORS.set(Some(Vec::new()));
        let (bytes, actors) = (postcard::to_allocvec(value), ACTORS.take().unwrap_or_default());
        Ok(Self { actors: actors.into_iter().map(|actor| NetId::of(world, actor)).collect(), bytes: bytes? })
    }

    pub fn value<T: DeserializeOwned>(&self, world: &World) -> Option<T> {
        ACTORS.set(Some(self.actors.iter().map(|id| id.actor(world).unwrap_or(ActorId::NONE)).collect()));
        let value = postcard::from_bytes(&self.bytes).ok();
        ACTORS.set(None);
        value
    }
}
