//! What the arena and the outpost share: a countdown, a result with its celebration, and the way back to the lobby.

use std::sync::Arc;

use proscenium::{
    animation::Montage,
    asset::{Model, Sound},
    class::{Classes, SpawnClass},
    gameplay::{
        BaseMode, ControllerId, GameMode, GameState, Login, MatchState, PawnId, PlayerStateId, SoundOptions,
        SpecialMove, Travel, Url,
    },
    net::Rpc,
    world::{Actor, ThisActor, World},
};

use super::{effects, lobby, profile::Profile, sounds::Sounds};

/// How long the result is shown.
const RESULT_SECONDS: f32 = 7.0;
const MOST_BOTS: u32 = 64;

/// What the HUD shows of a round.
#[derive(Clone, Default)]
pub struct RoundState {
    pub goal: String,
    /// The seconds until it starts.
    pub countdown: u32,
    /// How far it has come.
    pub progress: String,
    pub result: String,
    pub winners: Vec<PlayerStateId>,
    /// This machine's game time when the match last started or ended.
    pub changed_at: f64,
    sounds: Option<Sounds>,
}

const BEEP: Rpc<f32> = Rpc::multicast("beep").unreliable();

impl RoundState {
    pub fn of(world: &World) -> Option<&Self> {
        world.actor(world.game_state()?.actor())
    }

    /// On the server.
    pub fn edit(world: &mut World, edit: impl FnOnce(&mut Self)) {
        if let Some(own) = world.game_state().and_then(|state| world.actor_mut(state.actor())) {
            edit(own);
        }
    }

    fn play(this: &mut ThisActor<'_, Self>, sound: fn(&Sounds) -> &Arc<Sound>, pitch: f32) {
        if let Some(sound) = this.sounds.as_ref().map(sound).cloned() {
            this.world.start_sound(&sound, SoundOptions::default().with_pitch(pitch));
        }
    }
}

impl Actor for RoundState {}

impl GameState for RoundState {
    fn handle_match_has_started(this: &mut ThisActor<'_, Self>) {
        this.changed_at = this.world.time();
    }

    fn handle_match_has_ended(this: &mut ThisActor<'_, Self>) {
        this.changed_at = this.world.time();
        let own = this.world.local_controller(0).and_then(|own| own.player_state(this.world));
        let has_lost = this.winners.is_empty() || own.is_some_and(|own| !this.winners.contains(&own));
        Self::play(this, |sounds| &sounds.fanfare, if has_lost { 0.45 } else { 1.0 });
        for pawn in pawns_of(this.world, &this.winners) {
            _ = this.world.position(pawn).map(|at| effects::confetti(this.world, at, RESULT_SECONDS));
        }
    }
}

fn pawns_of(world: &World, players: &[PlayerStateId]) -> Vec<PawnId> {
    let pawns = world.actors_of_class("Pawn").filter_map(|actor| PawnId::of(world, actor));
    pawns.filter(|pawn| pawn.player_state(world).is_some_and(|state| players.contains(&state))).collect()
}

/// The special move of a winner.
pub struct Dance(Option<Montage>);

impl Dance {
    pub fn of(model: &Model) -> Self {
        Self(model.clip("Dance").map(Montage::new))
    }
}

impl SpecialMove for Dance {
    fn montage(&self) -> Option<&Montage> {
        self.0.as_ref()
    }

    fn locks_input(&self) -> bool {
        true
    }
}

pub fn number(url: &Url, key: &str, default: u32) -> u32 {
    url.option(key).and_then(|value| value.parse().ok()).unwrap_or(default)
}

/// A mode that extends it sets the goal, the bots and, before its match ends, the result.
#[derive(Clone, Default)]
pub struct RoundMode {
    pub bot_class: &'static str,
    pub bots: u32,
    countdown: f32,
}

impl Actor for RoundMode {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if this.as_mode().match_state(this.world) == Some(MatchState::WaitingToStart)
            && BaseMode::ready_to_start_match(this)
        {
            this.countdown -= seconds;
        }
        let shown = this.countdown.ceil() as u32;
        if let Some(state) =
            this.world.game_state().filter(|_| RoundState::of(this.world).is_some_and(|own| own.countdown != shown))
        {
            RoundState::edit(this.world, |own| own.countdown = shown);
            _ = this.world.call_rpc(state, BEEP, if shown == 0 { 2.0 } else { 1.0 });
        }
    }
}

impl GameMode for RoundMode {
    fn init_game(this: &mut ThisActor<'_, Self>, url: &Url) {
        BaseMode::init_game(this, url);
        this.countdown = number(url, "Countdown", 4) as f32;
    }

    fn login(this: &mut ThisActor<'_, Self>, request: &Login) -> Result<ControllerId, String> {
        lobby::login(this, request)
    }

    fn ready_to_start_match(this: &mut ThisActor<'_, Self>) -> bool {
        this.countdown <= 0.0 && BaseMode::ready_to_start_match(this)
    }

    fn handle_match_has_started(this: &mut ThisActor<'_, Self>) {
        BaseMode::handle_match_has_started(this);
        for _ in 0..this.bots.min(MOST_BOTS) {
            let bot = this
                .world
                .spawn_class(SpawnClass::new(this.bot_class))
                .ok()
                .and_then(|bot| ControllerId::of(this.world, bot));
            bot.into_iter().for_each(|bot| this.as_mode().restart_player(this.world, bot));
        }
    }

    fn handle_match_has_ended(this: &mut ThisActor<'_, Self>) {
        let RoundState { winners, result, .. } = RoundState::of(this.world).cloned().unwrap_or_default();
        this.world.print(format_args!("The round is over: {result:?}."));
        winners.iter().for_each(|winner| {
            this.world.actor_mut::<Profile>(winner.actor()).into_iter().for_each(|own| own.wins += 1)
        });
        let dance = move |world: &mut World| {
            let idle = pawns_of(world, &winners).into_iter().filter(|pawn| pawn.special_move(world) != Some("Dance"));
            for controller in idle.filter_map(|pawn| pawn.controller(world)).collect::<Vec<_>>() {
                _ = controller.server_dictate_special_move(world, Some("Dance"));
            }
        };
        _ = this.world.set_looping_timer(this.id(), 0.0, dance);
        _ = this.world.set_timer(this.id(), RESULT_SECONDS, |world| world.server_travel("Lobby", Travel::Relative));
    }

    /// Otherwise the bots would be carried along.
    fn handle_leaving_map(this: &mut ThisActor<'_, Self>) {
        let bots: Vec<_> = this.world.actors_of_class(this.bot_class).collect();
        bots.into_iter().for_each(|bot| _ = this.world.destroy(bot));
    }
}

pub fn register(classes: &mut Classes, sounds: &Sounds) {
    let sounds = sounds.clone();
    classes
        .mode::<RoundMode>("RoundMode", "MatchMode")
        .make_abstract()
        .defaults(lobby::cast)
        .defaults(|mode: &mut BaseMode| mode.game_state_class = "RoundState");
    classes
        .game_state::<RoundState>("RoundState", "GameState")
        .defaults(|own: &mut RoundState| own.sounds = Some(sounds))
        .replicated("goal", |own: &mut RoundState| &mut own.goal)
        .replicated("countdown", |own: &mut RoundState| &mut own.countdown)
        .replicated("progress", |own: &mut RoundState| &mut own.progress)
        .replicated("result", |own: &mut RoundState| &mut own.result)
        .replicated("winners", |own: &mut RoundState| &mut own.winners)
        .rpc(BEEP, |this, pitch| RoundState::play(this, |sounds| &sounds.beep, pitch));
}
