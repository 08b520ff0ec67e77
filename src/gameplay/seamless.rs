//! The framework's part in a seamless travel: who is carried, and what becomes of controllers on arrival.

use rustc_hash::FxHashSet;

use super::{ControllerId, ModeId, Player, PlayerStateId};
use crate::{
    asset::Transform,
    class::ActorInfo,
    net::Net,
    world::{ActorId, World},
};

impl World {
    /// The actors that go on to the next map. Their controllers are marked as not handled yet.
    pub(crate) fn actors_to_carry(&mut self, to_transition: bool) -> FxHashSet<ActorId> {
        let (mut asked, mut carried) = (Vec::new(), FxHashSet::default());
        if let Some(mode) = self.mode() {
            mode.get_seamless_travel_actor_list(self, to_transition, &mut asked);
            carried.extend(mode.with_helpers(self).filter(|_| to_transition));
        }
        for controller in self.controllers() {
            if self.mode().is_none() {
                controller.get_seamless_travel_actor_list(self, to_transition, &mut asked);
            }
            if controller.is_player_controller(self) || controller.player_state(self).is_some() {
                carried.extend(
                    controller
                        .edit(self, |own| {
                            own.is_carried = true;
                            [controller.0, own.hud.0, own.camera]
                        })
                        .into_iter()
                        .flatten(),
                );
            }
        }
        carried.extend(self.player_states().into_iter().map(PlayerStateId::actor));
        // On a client, the server says when each of its actors ends.
        asked.extend(self.actors().filter(|&actor| !self.has_authority(actor)));
        let is_placed = |actor| self.part::<ActorInfo>(actor).is_some_and(|info| info.placed.is_some());
        carried.extend(asked.into_iter().filter(|&actor| !is_placed(actor)));
        carried
    }
}

impl ModeId {
    /// Handles a carried controller, once, if its machine has arrived.
    pub(crate) fn receive_carried(self, world: &mut World, controller: ControllerId) {
        let has_arrived = match controller.player(world) {
            Some(Player::Remote(connection)) => {
                world.resource_mut::<Net>().server.as_ref().is_some_and(|server| server.has_loaded(connection))
            }
            _ => true,
        };
        let is_due = controller.get(world).is_some_and(|own| own.is_carried && !own.is_swap_pending);
        if has_arrived && is_due && world.is_alive(controller) {
            controller.edit(world, |own| own.is_carried = false);
            self.handle_seamless_travel_player(world, controller);
        }
    }
}

pub(super) fn post_seamless_travel(world: &mut World, mode: ModeId) {
    world.controllers().into_iter().for_each(|controller| mode.receive_carried(world, controller));
}

pub(super) fn travel_controller_class(world: &mut World, mode: ModeId, _: ControllerId) -> Option<&'static str> {
    Some(mode.get(world)?.controller_class)
}

pub(super) fn handle_seamless_travel_player(
    world: &mut World,
    mode: ModeId,
    old: ControllerId,
) -> Option<ControllerId> {
    let is_player = old.is_player_controller(world);
    let class = if is_player { mode.travel_controller_class(world, old) } else { None };
    let is_kept = !is_player || (mode.match_state(world).is_some() && class == world.class_name(old.0));
    let controller = match old.player(world) {
        _ if is_kept => {
            let state = old.player_state(world);
            state.into_iter().for_each(|state| hand_over_state(world, state, old, true));
            old
        }
        Some(player) => swap(world, mode, old, player, class.unwrap_or_default())?,
        None => {
            world.destroy(old.0);
            old
        }
    };
    mode.init_seamless_travel_player(world, controller);
    mode.generic_player_initialization(world, controller);
    if is_player {
        if controller.is_spectator_only(world) {
            controller.client_spectate(world);
        }
        mode.handle_starting_new_player(world, controller);
    }
    Some(controller)
}

fn swap(world: &mut World, mode: ModeId, old: ControllerId, player: Player, class: &str) -> Option<ControllerId> {
    let (at, yaw, pitch) = (old.focal_location(world), old.get(world)?.yaw, old.get(world)?.pitch);
    let at = Transform::from_translation(at).with_rotation(old.get(world)?.control_rotation());
    let new = ControllerId::spawn_for(world, class, player, at).inspect_err(|error| {
        let name = old
            .player_state(world)
            .and_then(|state| state.get(world))
            .map(|state| state.name.clone())
            .unwrap_or_default();
        let old_class = world.class_name(old.0).unwrap_or_default();
        world.print_warning(format_args!("{name:?} loses its {old_class}, and gets no new controller: {error}"));
        world.destroy(old.0);
    });
    let new = new.ok()?;
    new.edit(world, |own| (own.yaw, own.pitch) = (yaw, pitch));
    old.seamless_travel_to(world, new);
    new.seamless_travel_from(world, old);
    mode.swap_player_controllers(world, old, new);
    Some(new)
}

/// Copies a player state into the controller's own, or into a new one, and destroys it.
pub(super) fn hand_over_state(world: &mut World, old: PlayerStateId, controller: ControllerId, needs_new: bool) {
    old.reset(world);
    if needs_new {
        controller.init_player_state(world);
    }
    if let Some(new) = controller.player_state(world).filter(|&new| new != old) {
        old.seamless_travel_to(world, new);
        world.destroy(old.0);
    }
}

pub(super) fn swap_player_controllers(world: &mut World, _: ModeId, old: ControllerId, new: ControllerId) {
    let Some(player) = old.player(world) else { return };
    // A remote one keeps its connection until the client has let go of it.
    old.edit(world, |own| (own.player, own.is_swap_pending) = (None, matches!(player, Player::Remote(_))));
    new.bind(world, Some(player));
    if matches!(player, Player::Local(_)) {
        world.destroy(old.0);
    }
}

pub(super) fn init_seamless_travel_player(world: &mut World, mode: ModeId, controller: ControllerId) {
    let portal = world.game().url.portal.clone();
    controller.edit(world, |own| own.start_spot = None);
    let start = mode.find_player_start(world, controller, &portal);
    controller.edit(world, |own| own.start_spot = start);
    controller.post_seamless_travel(world);
}
