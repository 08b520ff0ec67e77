use std::rc::Rc;

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{
    Condition, ConnectionId, Net, NetMode, Rounded, RoundedVec3,
    encoding::NetId,
    schema::{Access, Field, OnRep, Schema},
};
use crate::{
    asset::Transform,
    class::ActorInfo,
    world::{ActorId, Collider, Component, ThisComponent, Tick, World},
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

/// An actor's place and what it is attached to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Movement {
    pub parent: Option<ActorId>,
    translation: RoundedVec3<1000>,
    rotation: [Rounded<4096>; 4],
    scale: Option<RoundedVec3<1000>>,
}

impl Movement {
    pub fn of(world: &World, actor: ActorId) -> Option<Self> {
        let parent = world.parent(actor).and_then(|parent| world.actor_of(parent));
        // It is relative to the parent's root, whichever of its components it hangs from.
        let Transform { translation, rotation, scale } = match parent {
            Some(parent) => (world.world_transform(parent).ok()?.inverse() * world.world_transform(actor).ok()?).into(),
            None => world.transform(actor).ok()?,
        };
        let scale = Some(RoundedVec3(scale)).filter(|&scale| scale != RoundedVec3(Vec3::ONE));
        Some(Self { parent, translation: RoundedVec3(translation), rotation: rotation.to_array().map(Rounded), scale })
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
    pub(super) unannounced: u64,
    pub(super) owner: Option<ActorId>,
    pub(super) movement: Option<Movement>,
}

impl Replication {
    pub(super) fn new() -> Self {
        let field = |name, access: Rc<dyn Access>, on_rep: OnRep| Field {
            name,
            condition: Condition::Always,
            access,
            on_rep: vec![on_rep],
        };
        let owner: fn(&mut Self) -> &mut Option<ActorId> = |own| &mut own.owner;
        let movement: fn(&mut Self) -> &mut Option<Movement> = |own| &mut own.movement;
        let fields = vec![
            field("owner", Rc::new(owner), Rc::new(super::proxies::adopt_owner)),
            field("movement", Rc::new(movement), Rc::new(super::proxies::adopt_movement)),
        ];
        Self {
            is_on: true,
            is_always_relevant: false,
            is_owner_only: false,
            cull_distance: 150.0,
            priority: 1.0,
            has_movement: false,
            is_autonomous: false,
            connection: None,
            schema: Rc::new(Schema { fields, ..Schema::default() }),
            id: NetId::default(),
            role: Role::Authority,
            is_owned: false,
            unannounced: 0,
            owner: None,
            movement: None,
        }
    }
}

impl Component for Replication {
    const TICK: Tick = Tick::DISABLED;

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let actor = this.actor();
        let placed = this.world.part::<ActorInfo>(actor).and_then(|info| info.placed).map(NetId::placed);
        let (is_on, net) = (this.is_on, this.world.resource_mut::<Net>());
        match (placed, net.mode() == NetMode::Client) {
            _ if !is_on => {}
            (Some(id), true) => (this.id, this.role) = (id, Role::SimulatedProxy),
            (Some(id), false) => this.id = id,
            (None, true) => {}
            (None, false) => {
                net.spawned_count += 1;
                let id = NetId::spawned(net.spawned_count);
                net.spawned.insert(id, actor);
                this.id = id;
            }
        }
        if this.role != Role::Authority {
            this.world.protect(actor);
        }
    }

    fn initialize_component(this: &mut ThisComponent<'_, Self>) {
        let (actor, id) = (this.actor(), this.id);
        if this.role == Role::Authority && id != NetId::default() {
            let schema = this.schema.clone();
            this.world.resource_mut::<Net>().replicas.add(actor, id, schema);
        } else if this.role != Role::Authority && this.has_movement {
            // The server simulates it.
            for component in this.world.components(actor).collect::<Vec<_>>() {
                _ = this.world.component_mut::<Collider>(component).map(|collider| collider.mass = None);
            }
        }
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let (actor, id) = (this.actor(), this.id);
        let (is_destroyed, is_transition) = (!this.world.is_alive(actor), this.world.is_tearing_down());
        this.world.resource_mut::<Net>().forget(id, is_destroyed, is_transition);
    }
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
