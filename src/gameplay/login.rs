//! The mode's defaults for joining and leaving.

use std::net::SocketAddr;

use super::{
    BasePlayerState, ControllerId, GameEvent, ModeId, Player, Url, controller::CLIENT_CAP_BANDWIDTH, pause, rejoin,
};
use crate::{net::Net, world::World};

/// A player who asks to join.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Login {
    /// Its options and portal. A remote player's are whatever it chose to send.
    pub url: Url,
    /// Who it is.
    pub player: Player,
    /// A remote player's can be trusted only if the server demands connect tokens.
    pub unique_id: Option<u64>,
    /// Where a remote player is.
    pub address: Option<SocketAddr>,
}

impl Login {
    fn name(&self) -> Result<Option<String>, String> {
        BasePlayerState::clean_name(self.url.option("name").unwrap_or_default())
    }
}

impl ModeId {
    /// All of a login from `login` on.
    pub(crate) fn admit(self, world: &mut World, request: &Login) -> Result<ControllerId, String> {
        let before = world.controllers();
        let refuse = |world: &mut World| {
            // An override may refuse after the default has spawned the controller.
            let new = world.controllers().into_iter().filter(|one| !before.contains(one));
            new.filter(|one| one.is_player_controller(world))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|one| _ = world.destroy(one.0));
        };
        let controller = self.login(world, request).inspect_err(|_| refuse(world))?;
        world.log_hook(controller.0, "set_player");
        controller.bind(world, Some(request.player));
        let address = request.address.map(|address| address.ip());
        controller.player_state(world).map(|state| state.edit(world, |own| own.address = address));
        if matches!(request.player, Player::Remote(_)) {
            rejoin::restore(world, self, controller);
            pause::lift(world);
        }
        self.post_login(world, controller);
        Ok(controller)
    }
}

pub(super) fn pre_login(world: &mut World, mode: ModeId, request: &Login) -> Result<(), String> {
    let (name, address) = (request.name()?.unwrap_or_default(), request.address.map(|address| address.ip()));
    rejoin::evict_stalled_self(world, mode, request.unique_id, address, name);
    mode.session(world).map_or(Ok(()), |session| session.approve_login(world, request))
}

pub(super) fn login(world: &mut World, mode: ModeId, request: &Login) -> Result<ControllerId, String> {
    // Others may have joined while this one was loading.
    pre_login(world, mode, request)?;
    let (class, name) = (mode.get(world).map_or("", |own| own.controller_class), request.name()?);
    let player =
        ControllerId::spawn_for(world, class, request.player, Default::default()).map_err(|error| error.to_string())?;
    if let Some(state) = player.player_state(world).and_then(|state| state.get_mut(world)) {
        state.name = name.unwrap_or(std::mem::take(&mut state.name));
        state.spectator_only = request.url.is_set("SpectatorOnly");
    }
    mode.session(world).into_iter().for_each(|session| session.register_player(world, player, request.unique_id));
    let start = mode.find_player_start(world, player, &request.url.portal);
    player.edit(world, |own| own.start_spot = start);
    Ok(player)
}

pub(super) fn post_login(world: &mut World, mode: ModeId, player: ControllerId) {
    mode.generic_player_initialization(world, player);
    let net_speed = world.resource_mut::<Net>().tuning.bytes_per_second;
    _ = world.call_rpc(player, CLIENT_CAP_BANDWIDTH, net_speed);
    if mode.must_spectate(world, player) {
        player.client_spectate(world);
    } else if let Some(id) = player.player_state(world).and_then(|state| state.get(world)?.unique_id) {
        world.log_call(None, "GameInstance", "add_replay_user");
        let users = &mut world.game().replay_users;
        users.extend((!users.contains(&id)).then_some(id));
    }
    mode.session(world).into_iter().for_each(|session| session.post_login(world, player));
    world.broadcast(GameEvent::PostLogin(player));
    mode.handle_starting_new_player(world, player);
}

pub(super) fn generic_player_initialization(world: &mut World, mode: ModeId, controller: ControllerId) {
    if controller.is_player_controller(world) {
        mode.initialize_hud_for_player(world, controller);
    }
}

pub(super) fn initialize_hud_for_player(world: &mut World, mode: ModeId, player: ControllerId) {
    let class = mode.get(world).and_then(|own| own.hud_class);
    player.client_set_hud(world, class);
}

pub(super) fn must_spectate(world: &mut World, _: ModeId, player: ControllerId) -> bool {
    player.is_spectator_only(world)
}

pub(super) fn logout(world: &mut World, mode: ModeId, player: ControllerId) {
    world.broadcast(GameEvent::Logout(player));
    mode.session(world).into_iter().for_each(|session| session.notify_logout(world, player));
}
