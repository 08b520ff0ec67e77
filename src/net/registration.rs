//! How an actor enters and leaves replication.

use std::rc::Rc;

use super::{
    Condition, Net, NetMode,
    message::NetId,
    replication::{Movement, Replication, Role},
    schema::{Access, Field, OnRep, Schema},
};
use crate::{
    class::ActorInfo,
    world::{ActorId, Collider, Component, ThisComponent, Tick},
};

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
            let (class, schema) = (this.world.class_name(actor).unwrap_or_default(), this.schema.clone());
            this.world.resource_mut::<Net>().watcher.add(actor, id, class, schema);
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
        if is_destroyed && !is_transition {
            super::sending::send_last_update(this.world, id);
        }
        this.world.resource_mut::<Net>().forget(id, is_destroyed, is_transition);
    }
}
