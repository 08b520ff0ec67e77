//! A player's name, colour and record, from this machine to every other.

use std::any::Any;

use proscenium::{
    gameplay::{BasePlayerState, ControllerId, LocalPlayer, PlayerState, PlayerStateId, ThisObject, Url},
    net::Rpc,
    world::{Actor, ThisActor, World},
};

pub const SET_PROFILE: Rpc<(String, u16)> =
    Rpc::server("set_profile").validated(|(name, hue)| BasePlayerState::clean_name(name).is_ok() && *hue < 360);

/// What was chosen in the menu. It outlives maps and servers.
#[derive(Default)]
pub struct SamplePlayer {
    chosen: Option<(String, u16)>,
}

impl LocalPlayer for SamplePlayer {
    fn login_options(this: &mut ThisObject<'_, Self>, url: &mut Url) {
        if let Some((name, hue)) = &this.chosen {
            url.set_option("name", name);
            url.set_option("hue", &hue.to_string());
        }
    }
}

#[derive(Clone, Default)]
pub struct Profile {
    pub hue: u16,
    /// Over the rounds that are past.
    pub points: i32,
    pub wins: u32,
}

impl Actor for Profile {
    fn post_actor_created(this: &mut ThisActor<'_, Self>) {
        // The golden angle keeps any number of players apart.
        let id = this.as_player_state().get(this.world).map_or(0, |state| state.player_id);
        this.hue = ((id % 360 * 137 + 60) % 360) as u16;
    }
}

impl PlayerState for Profile {
    /// A travel zeroes the score, so it goes into the points first.
    fn reset(this: &mut ThisActor<'_, Self>) {
        this.points += this.as_player_state().get(this.world).map_or(0, |state| state.score);
        BasePlayerState::reset(this);
    }

    fn copy_properties(this: &mut ThisActor<'_, Self>, to: PlayerStateId) {
        BasePlayerState::copy_properties(this, to);
        let own = Self::clone(this);
        this.world.actor_mut::<Self>(to.actor()).into_iter().for_each(|new| new.clone_from(&own));
    }

    fn save_for_rejoin(this: &mut ThisActor<'_, Self>) -> Option<Box<dyn Any>> {
        Some(Box::new((this.points, this.wins)))
    }

    fn restore_after_rejoin(this: &mut ThisActor<'_, Self>, saved: Box<dyn Any>) {
        (this.points, this.wins) = saved.downcast().map(|saved| *saved).unwrap_or_default();
    }
}

/// Of the players and the bots, the best score first.
pub fn standings(world: &World) -> Vec<(PlayerStateId, &BasePlayerState, &Profile)> {
    let states = world.game_state().map(|state| state.player_states(world)).unwrap_or_default();
    let rows = states.into_iter().filter_map(|id| Some((id, id.get(world)?, world.actor::<Profile>(id.actor())?)));
    let mut rows: Vec<_> = rows.filter(|(_, state, _)| !state.spectator_only).collect();
    rows.sort_by_key(|(_, state, profile)| std::cmp::Reverse((state.score, profile.points)));
    rows
}

pub fn profile_of(world: &World, state: PlayerStateId) -> Option<(String, u16)> {
    Some((state.get(world)?.name.clone(), world.actor::<Profile>(state.actor())?.hue))
}

/// On the server.
pub fn set_hue(world: &mut World, state: Option<PlayerStateId>, hue: u16) {
    state
        .and_then(|state| world.actor_mut::<Profile>(state.actor()))
        .into_iter()
        .for_each(|profile| profile.hue = hue % 360);
}

/// On the player's machine.
pub fn choose_profile(world: &mut World, controller: ControllerId, name: &str, hue: u16) -> Result<(), String> {
    BasePlayerState::clean_name(name)?;
    if let Some(proscenium::gameplay::Player::Local(player)) = controller.player(world) {
        player.get_mut::<SamplePlayer>(world).into_iter().for_each(|own| own.chosen = Some((name.into(), hue)));
    }
    world.call_rpc(controller, SET_PROFILE, (name.into(), hue)).map_err(|error| error.to_string())
}
