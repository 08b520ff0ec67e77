use std::rc::Rc;

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{ConnectionId, Rounded, RoundedVec3, message::NetId, schema::Schema};
use crate::{
    asset::Transform,
    class::ClassTable,
    world::{ActorId, ComponentId, World},
};

/// Who decides an actor's state, as one machine sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// This machine: it is the server, or the actor does not replicate.
    #[default]
    Authority,
    /// The server; but this client controls it, and may run ahead.
    AutonomousProxy,
    /// The server.
    SimulatedProxy,
}

/// The owner and the movement, which are the first fields of every class.
pub(super) const BUILT_IN_FIELDS: usize = 2;

/// An actor's place and what it is attached to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Movement {
    pub parent: Option<ActorId>,
    /// Which of the parent's animators it hangs from, and which node of that one.
    pub node: Option<(usize, usize)>,
    translation: RoundedVec3<1000>,
    rotation: [Rounded<4096>; 4],
    scale: Option<RoundedVec3<1000>>,
}

impl Movement {
    pub fn of(world: &World, actor: ActorId) -> Option<Self> {
        let parent = world.parent(actor).and_then(|parent| world.actor_of(parent));
        // It is relative to the node that carries it, or else to the parent's root.
        let (node, Transform { translation, rotation, scale }) = match (parent, world.node_mount(actor)) {
            (Some(parent), Some(((animator, node), node_from_actor))) => {
                (Some((world.animators(parent).position(|own| own == animator)?, node)), node_from_actor.into())
            }
            (Some(parent), None) => {
                (None, (world.world_transform(parent).ok()?.inverse() * world.world_transform(actor).ok()?).into())
            }
            (None, _) => (None, world.transform(actor).ok()?),
        };
        let scale = Some(RoundedVec3(scale)).filter(|&scale| scale != RoundedVec3(Vec3::ONE));
        let (translation, rotation) = (RoundedVec3(translation), rotation.to_array().map(Rounded));
        Some(Self { parent, node, translation, rotation, scale })
    }

    /// The animator and node that it hangs from, if this machine has them.
    pub fn node_in(&self, world: &World) -> Option<(ComponentId, usize)> {
        let (place, node) = self.node?;
        let animator = world.animators(self.parent?).nth(place)?;
        world.has_node(animator, node).then_some((animator, node))
    }

    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_vec4(Vec4::from(self.rotation.map(|part| part.0)).normalize_or(Vec4::W));
        Transform { translation: self.translation.0, rotation, scale: self.scale.map_or(Vec3::ONE, |scale| scale.0) }
    }
}

/// The component of an actor that the server replicates. A class gets it from
/// [`ClassBuilder::replicates`](crate::class::ClassBuilder::replicates).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replication {
    /// Whether it replicates at all. It is read when the actor is spawned.
    pub is_on: bool,
    /// Whether every client has it, at any distance.
    pub is_always_relevant: bool,
    /// Whether only the client that owns it has it.
    pub is_owner_only: bool,
    /// Otherwise, a client has it within this many metres of its pawn.
    pub cull_distance: f32,
    /// When there is not room for all changes, its own are sent this many times as often.
    pub priority: f32,
    /// Whether its place and attachment replicate, smoothed on clients.
    pub has_movement: bool,
    /// Whether its owning client controls it.
    pub(crate) is_autonomous: bool,
    /// Of an actor at the top of an owner chain.
    pub(crate) connection: Option<ConnectionId>,
    pub(super) schema: Rc<Schema>,
    pub(super) id: NetId,
    pub(super) role: Role,
    /// On a client.
    pub(super) is_owned: bool,
    /// On a client, the fields whose hooks wait until the actor is formed.
    pub(super) unannounced: u128,
    pub(super) owner: Option<ActorId>,
    pub(super) movement: Option<Movement>,
}

impl World {
    /// Who decides an actor's state.
    pub fn role(&self, actor: impl Into<ActorId>) -> Role {
        self.part::<Replication>(actor.into()).map_or(Role::Authority, |own| own.role)
    }

    /// Whether this machine does.
    pub fn has_authority(&self, actor: impl Into<ActorId>) -> bool {
        self.role(actor) == Role::Authority
    }

    /// On the server, the role that an actor has on its owning client. On a client, the server's.
    pub fn remote_role(&self, actor: impl Into<ActorId>) -> Role {
        match self.part::<Replication>(actor.into()) {
            Some(own) if own.role != Role::Authority => Role::Authority,
            Some(own) if own.is_autonomous => Role::AutonomousProxy,
            _ => Role::SimulatedProxy,
        }
    }

    /// On the server, the connection of the actor at the top of an actor's chain of owners.
    pub fn owning_connection(&self, actor: impl Into<ActorId>) -> Option<ConnectionId> {
        let top = std::iter::successors(Some(actor.into()), |&actor| self.owner(actor)).last()?;
        self.part::<Replication>(top)?.connection
    }

    /// Whether this is the client that owns an actor.
    pub fn is_owning_client(&self, actor: impl Into<ActorId>) -> bool {
        self.part::<Replication>(actor.into()).is_some_and(|own| own.is_owned)
    }
}

/// The classes that replicate, in the order of their names, each with a digest of its schema.
pub(super) fn replicated_classes(world: &mut World) -> Vec<(&'static str, u32)> {
    let classes = world.resource_mut::<ClassTable>().0.values();
    let digests =
        classes.filter_map(|class| Some((class.name, class.defaults.get::<Replication>()?.schema.digest(class.name))));
    let mut digests: Vec<_> = digests.collect();
    digests.sort_unstable();
    digests
}
