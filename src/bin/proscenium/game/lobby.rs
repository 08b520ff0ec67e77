//! The rules of the lobby, and what all modes of the sample share.

use proscenium::{
    class::Classes,
    gameplay::{BaseMode, ControllerId, GameMode, Login},
    net::NetMode,
    world::{Actor, ThisActor},
};

use super::profile::{self, Profile};

pub fn cast(mode: &mut BaseMode) {
    (mode.controller_class, mode.player_state_class, mode.use_seamless_travel) = ("Pilot", "Profile", true);
    (mode.pawn_class, mode.hud_class) = (Some("Hero"), Some("SampleHud"));
}

pub fn login<M: GameMode>(this: &mut ThisActor<'_, M>, request: &Login) -> Result<ControllerId, String> {
    let player = BaseMode::login(this, request)?;
    if let Some(hue) = request.url.option("hue").and_then(|hue| hue.parse().ok()) {
        let state = player.player_state(this.world);
        profile::set_hue(this.world, state, hue);
    }
    Ok(player)
}

#[derive(Clone, Default)]
struct LobbyMode;

impl Actor for LobbyMode {}

impl GameMode for LobbyMode {
    fn login(this: &mut ThisActor<'_, Self>, request: &Login) -> Result<ControllerId, String> {
        login(this, request)
    }

    /// A server's log is its only scoreboard.
    fn handle_starting_new_player(this: &mut ThisActor<'_, Self>, player: ControllerId) {
        BaseMode::handle_starting_new_player(this, player);
        let state = player.player_state(this.world).filter(|_| this.world.net_mode() == NetMode::DedicatedServer);
        let record = state.and_then(|state| state.get(this.world).zip(this.world.actor::<Profile>(state.actor())));
        if let Some((state, Profile { points: points @ 1.., wins, .. })) = record {
            this.world.print(format!("{:?} is back. Points: {points}. Wins: {wins}.", state.name));
        }
    }
}

pub fn register(classes: &mut Classes) {
    classes.mode::<LobbyMode>("LobbyMode", "BaseMode").defaults(cast);
}
