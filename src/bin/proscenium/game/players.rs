//! A player's controller, and the console commands for it.

use proscenium::{
    class::Classes,
    gameplay::{BaseController, BasePlayerState, Controller},
    world::{Actor, ThisActor},
};

use super::{
    bots::Brain,
    menu, outpost,
    profile::{Profile, SET_PROFILE, SamplePlayer, choose_profile, profile_of, set_hue},
};

#[derive(Clone, Default)]
struct Pilot {
    autopilot: Option<Brain>,
}

impl Actor for Pilot {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        let controller = this.as_controller();
        if let Some(mut brain) = this.autopilot.filter(|_| controller.is_local(this.world)) {
            if !outpost::fight(this.world, controller) {
                brain.think(this.world, controller, seconds);
            }
            this.autopilot = Some(brain);
        }
    }
}

impl Controller for Pilot {
    fn on_action(this: &mut ThisActor<'_, Self>, action: &str, is_pressed: bool) {
        match this.as_controller().hud(this.world) {
            Some(own) if action == "Menu" && is_pressed => menu::toggle(this.world, own),
            _ => BaseController::on_action(this, action, is_pressed),
        }
    }
}

pub fn register(classes: &mut Classes, has_autopilot: bool) {
    classes.local_player::<SamplePlayer>("SamplePlayer");
    classes
        .player_state::<Profile>("Profile", "PlayerState")
        .replicated("hue", |profile: &mut Profile| &mut profile.hue)
        .replicated("points", |profile: &mut Profile| &mut profile.points)
        .replicated("wins", |profile: &mut Profile| &mut profile.wins);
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
