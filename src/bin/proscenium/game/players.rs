//! A player's name and colour, from this machine to every other.

use proscenium::{
    class::Classes,
    gameplay::{
        BaseController, BasePlayerState, Controller, ControllerId, LocalPlayer, PlayerState, PlayerStateId, ThisObject,
        Url,
    },
    net::Rpc,
    world::{Actor, ThisActor, World},
};

use super::{bots::Brain, hud};

const SET_PROFILE: Rpc<(String, u16)> =
    Rpc::server("set_profile").validated(|(name, hue)| BasePlayerState::clean_name(name).is_ok() && *hue < 360);

/// What was chosen in the menu. It outlives maps and servers.
#[derive(Default)]
struct SamplePlayer {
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
}

impl Actor for Profile {
    fn post_actor_created(this: &mut ThisActor<'_, Self>) {
        // The golden angle keeps any number of players apart.
        let id = this.as_player_state().get(this.world).map_or(0, |state| state.player_id);
        this.hue = ((id % 360 * 137 + 60) % 360) as u16;
    }
}

impl PlayerState for Profile {
    fn copy_properties(this: &mut ThisActor<'_, Self>, to: PlayerStateId) {
        BasePlayerState::copy_properties(this, to);
        let hue = this.hue;
        this.world.actor_mut::<Self>(to.actor()).into_iter().for_each(|new| new.hue = hue);
    }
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

#[derive(Clone, Default)]
struct Pilot {
    autopilot: Option<Brain>,
}

impl Actor for Pilot {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        let controller = this.as_controller();
        if let Some(mut brain) = this.autopilot.filter(|_| controller.is_local(this.world)) {
            brain.think(this.world, controller, seconds);
            this.autopilot = Some(brain);
        }
    }
}

impl Controller for Pilot {
    fn on_action(this: &mut ThisActor<'_, Self>, action: &str, is_pressed: bool) {
        match this.as_controller().hud(this.world) {
            Some(own) if action == "Menu" && is_pressed => hud::toggle_menu(this.world, own),
            _ => BaseController::on_action(this, action, is_pressed),
        }
    }
}

pub fn register(classes: &mut Classes, has_autopilot: bool) {
    classes.local_player::<SamplePlayer>("SamplePlayer");
    classes
        .player_state::<Profile>("Profile", "PlayerState")
        .replicated("hue", |profile: &mut Profile| &mut profile.hue);
    classes
        .controller::<Pilot>("Pilot", "PlayerController")
        .defaults(move |pilot: &mut Pilot| pilot.autopilot = has_autopilot.then(Brain::default))
        .rpc(SET_PROFILE, |this, (name, hue)| {
            let state = this.as_controller().player_state(this.world);
            set_hue(this.world, state, hue);
            if let (Some(state), Ok(Some(name))) =
                (state.and_then(|state| state.get_mut(this.world)), BasePlayerState::clean_name(&name))
            {
                state.name = name;
            }
        });
    classes.command("name", |world, name| {
        let controller = world.local_controller(0).ok_or("there is no player")?;
        let (_, hue) =
            controller.player_state(world).and_then(|state| profile_of(world, state)).ok_or("there is no player")?;
        choose_profile(world, controller, name, hue)
    });
    classes.command("move", |world, name| {
        let controller = world.local_controller(0).ok_or("there is no player")?;
        controller.do_special_move(world, name, false).map(drop).map_err(|error| error.to_string())
    });
}
