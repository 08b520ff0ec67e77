//! What a class replicates, and what can be called on it.

use std::{any::Any, rc::Rc};

use serde::{Serialize, de::DeserializeOwned};

use super::message::Encoded;
use crate::world::{ActorId, PartPlace, World};

/// A field's index is a bit of a mask.
pub(super) const MOST_FIELDS: usize = 128;

/// Who gets a replicated property.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// Every client to which the actor is relevant.
    #[default]
    Always,
    /// The client that owns the actor.
    OwnerOnly,
    /// All others.
    SkipOwner,
    /// Every client, with the actor, and never again.
    InitialOnly,
}

/// The value that was last encoded.
#[derive(Default)]
pub(super) struct Shadow {
    value: Option<Box<dyn Any>>,
    place: PartPlace,
}

pub(super) trait Access {
    /// The value, if it is not the shadow's.
    fn take_change(&self, world: &mut World, actor: ActorId, shadow: &mut Shadow) -> Option<Encoded>;
    /// Returns whether the value is another now; `None` if the bytes are not one.
    fn apply(&self, world: &mut World, actor: ActorId, value: &Encoded) -> Option<bool>;
}

impl<Part: Any, T: Clone + PartialEq + Serialize + DeserializeOwned + 'static> Access for fn(&mut Part) -> &mut T {
    fn take_change(&self, world: &mut World, actor: ActorId, shadow: &mut Shadow) -> Option<Encoded> {
        let now = self(world.part_mut_at(actor, &mut shadow.place)?);
        let old = shadow.value.as_mut().and_then(|old| old.downcast_mut::<T>());
        match old {
            Some(old) if old == now => return None,
            Some(old) => old.clone_from(now),
            None => shadow.value = Some(Box::new(now.clone())),
        }
        Encoded::new(world, shadow.value.as_ref()?.downcast_ref::<T>()?).ok()
    }

    fn apply(&self, world: &mut World, actor: ActorId, value: &Encoded) -> Option<bool> {
        let value: T = value.value(world)?;
        Some(world.touch_part(actor).map(self).filter(|own| **own != value).map(|own| *own = value).is_some())
    }
}

pub(super) type OnRep = Rc<dyn Fn(&mut World, ActorId)>;

#[derive(Clone)]
pub(super) struct Field {
    pub name: &'static str,
    pub condition: Condition,
    pub access: Rc<dyn Access>,
    /// A parent class's come first.
    pub on_rep: Vec<OnRep>,
}

#[derive(Clone, Default)]
pub(super) struct Schema {
    pub fields: Vec<Field>,
    pub rpcs: Vec<Handler>,
    /// Other names whose indices cross the wire.
    pub names: Vec<&'static str>,
}

impl Schema {
    /// FNV-1a, which is the same on every machine and in every build.
    pub(super) fn digest(&self, class: &str) -> u32 {
        let names = self.fields.iter().map(|field| field.name).chain(self.rpcs.iter().map(|rpc| rpc.name));
        let bytes =
            [class].into_iter().chain(names).chain(self.names.iter().copied()).flat_map(|name| name.bytes().chain([0]));
        bytes.fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}

impl std::fmt::Debug for Schema {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.fields.iter().map(|field| field.name)).finish()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Server,
    Client,
    Multicast,
}

/// Returns whether the argument was valid.
type RunEncoded = Rc<dyn Fn(&mut World, ActorId, &Encoded) -> bool>;

#[derive(Clone)]
pub(super) struct Handler {
    pub name: &'static str,
    pub target: Target,
    /// Whether an actor still has the value or component that the call runs on.
    pub has_part: fn(&World, ActorId) -> bool,
    /// A `Run<T>`.
    pub typed: Rc<dyn Any>,
    pub encoded: RunEncoded,
}
