//! The rules. The arena's are set by the URL: `?Bots=3?Score=15?Seconds=90`.

use proscenium::{
    class::{Classes, SpawnClass},
    gameplay::{BaseMode, ControllerId, GameMode, GameState, Login, MatchState, Travel, Url},
    world::{Actor, ThisActor, World},
};

use super::profile;

/// How long the result is shown.
const RESULT_SECONDS: f32 = 4.0;

const MOST_BOTS: u32 = 64;

fn login<M: GameMode>(this: &mut ThisActor<'_, M>, request: &Login) -> Result<ControllerId, String> {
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
}

#[derive(Clone, Default)]
pub struct ArenaState {
    pub seconds_left: u32,
    pub winning_score: i32,
}

impl Actor for ArenaState {}
impl GameState for ArenaState {}

fn arena_state(world: &mut World) -> Option<&mut ArenaState> {
    world.actor_mut(world.game_state()?.actor())
}

#[derive(Clone, Default)]
struct ArenaMode {
    bots: u32,
    winning_score: u32,
    seconds_left: f32,
}

impl Actor for ArenaMode {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if this.as_mode().match_state(this.world) == Some(MatchState::InProgress) {
            this.seconds_left -= seconds;
        }
        let shown =
            ArenaState { seconds_left: this.seconds_left.ceil() as u32, winning_score: this.winning_score as i32 };
        arena_state(this.world).into_iter().for_each(|state| state.clone_from(&shown));
    }
}

impl GameMode for ArenaMode {
    fn init_game(this: &mut ThisActor<'_, Self>, url: &Url) {
        BaseMode::init_game(this, url);
        let number = |key, default: u32| url.option(key).and_then(|value| value.parse().ok()).unwrap_or(default);
        **this = Self {
            bots: number("Bots", 3).min(MOST_BOTS),
            winning_score: number("Score", 15).min(1_000_000),
            seconds_left: number("Seconds", 90) as f32,
        };
    }

    fn login(this: &mut ThisActor<'_, Self>, request: &Login) -> Result<ControllerId, String> {
        login(this, request)
    }

    fn handle_match_has_started(this: &mut ThisActor<'_, Self>) {
        BaseMode::handle_match_has_started(this);
        for _ in 0..this.bots {
            let bot =
                this.world.spawn_class(SpawnClass::new("Bot")).ok().and_then(|bot| ControllerId::of(this.world, bot));
            bot.into_iter().for_each(|bot| this.as_mode().restart_player(this.world, bot));
        }
    }

    fn ready_to_end_match(this: &mut ThisActor<'_, Self>) -> bool {
        let states = this.world.game_state().map(|state| state.player_states(this.world)).unwrap_or_default();
        this.seconds_left <= 0.0
            || states
                .iter()
                .filter_map(|state| state.get(this.world))
                .any(|state| state.score >= this.winning_score as i32)
    }

    fn handle_match_has_ended(this: &mut ThisActor<'_, Self>) {
        _ = this.world.set_timer(this.id(), RESULT_SECONDS, |world| world.server_travel("Lobby", Travel::Relative));
    }

    /// Otherwise the bots would be carried into the lobby.
    fn handle_leaving_map(this: &mut ThisActor<'_, Self>) {
        this.world.actors_of_class("Bot").collect::<Vec<_>>().into_iter().for_each(|bot| _ = this.world.destroy(bot));
    }
}

pub fn register(classes: &mut Classes) {
    let cast = |mode: &mut BaseMode| {
        (mode.controller_class, mode.player_state_class, mode.use_seamless_travel) = ("Pilot", "Profile", true);
        (mode.pawn_class, mode.hud_class) = (Some("Hero"), Some("SampleHud"));
    };
    classes.mode::<LobbyMode>("LobbyMode", "BaseMode").defaults(cast);
    classes
        .mode::<ArenaMode>("ArenaMode", "MatchMode")
        .defaults(cast)
        .defaults(|mode: &mut BaseMode| mode.game_state_class = "ArenaState");
    classes
        .game_state::<ArenaState>("ArenaState", "GameState")
        .replicated("seconds_left", |state: &mut ArenaState| &mut state.seconds_left)
        .replicated("winning_score", |state: &mut ArenaState| &mut state.winning_score);
}
