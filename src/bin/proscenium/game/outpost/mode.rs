//! The outpost's rules, which the URL sets: `?Waves=3?Allies=1?Reserves=5`.

use proscenium::{
    asset::{Aabb, Transform},
    class::{Classes, SpawnClass, WhenBlocked},
    gameplay::{BaseMode, CharacterMovement, ControllerId, GameMode, MatchState, PawnId, Url},
    world::{Actor, ThisActor, World},
};

use crate::game::{
    profile::standings,
    rounds::{RoundMode, RoundState, number},
};

/// The seconds before a wave, between two of its raiders, and before a trooper is back.
const WAVE_PAUSE: f32 = 3.0;
const RAIDER_INTERVAL: f32 = 0.5;
const RESPAWN_SECONDS: f32 = 3.0;

#[derive(Clone, Default)]
struct OutpostMode {
    waves: u32,
    /// Counting from 1.
    wave: u32,
    /// The raiders of this wave that have yet to come, and the seconds until the next.
    to_come: u32,
    next_in: f32,
    /// How many more times a trooper can come back.
    reserves: u32,
    /// Those who wait to come back, each with the seconds left.
    fallen: Vec<(ControllerId, f32)>,
}

fn count(world: &World, class: &str) -> u32 {
    world.actors_of_class(class).count() as u32
}

fn spawn_raider(world: &mut World) -> Option<()> {
    let gates: Vec<_> = world.actors_of_class("RaiderGate").collect();
    let gate = *gates.get((world.random() * gates.len() as f32) as usize)?;
    let at = Transform::from_translation(world.position(gate).ok()?);
    let pawn = world.spawn_class(SpawnClass::new("Raider").at(at).when_blocked(WhenBlocked::AdjustOrSpawn)).ok()?;
    let hunter = world.spawn_class(SpawnClass::new("Hunter")).ok()?;
    let (hunter, pawn) = ControllerId::of(world, hunter).zip(PawnId::of(world, pawn))?;
    hunter.possess(world, pawn).then_some(())
}

fn send_raiders(this: &mut ThisActor<'_, OutpostMode>, seconds: f32) {
    if this.to_come + count(this.world, "Raider") == 0 && this.wave < this.waves {
        this.wave += 1;
        let troopers = standings(this.world).len() as u32;
        (this.to_come, this.next_in) = ((2 + 2 * this.wave) * troopers.max(1), WAVE_PAUSE);
    }
    this.next_in -= seconds;
    if this.to_come > 0 && this.next_in <= 0.0 {
        (this.to_come, this.next_in) = (this.to_come - 1, RAIDER_INTERVAL);
        spawn_raider(this.world);
    }
}

fn bring_back_the_fallen(this: &mut ThisActor<'_, OutpostMode>, seconds: f32) {
    for controller in this.world.controllers() {
        // Without a start spot, the camera of one who falls stays where it was.
        controller.get_mut(this.world).into_iter().for_each(|own| own.start_spot = None);
        let has_fallen =
            controller.pawn(this.world).is_none() && this.fallen.iter().all(|(other, _)| *other != controller);
        if has_fallen && this.reserves > 0 && this.as_mode().player_can_restart(this.world, controller) {
            this.reserves -= 1;
            this.fallen.push((controller, RESPAWN_SECONDS));
        }
    }
    this.fallen.iter_mut().for_each(|(_, left)| *left -= seconds);
    for (controller, _) in this.fallen.extract_if(.., |(_, left)| *left <= 0.0).collect::<Vec<_>>() {
        this.as_mode().restart_player(this.world, controller);
    }
}

fn is_won(this: &ThisActor<'_, OutpostMode>) -> bool {
    this.wave == this.waves && this.to_come + count(this.world, "Raider") == 0
}

impl Actor for OutpostMode {
    /// Between the gates is all that anybody walks on.
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let gates =
            Aabb::around(this.world.actors_of_class("RaiderGate").filter_map(|gate| this.world.position(gate).ok()));
        let agent =
            this.world.class_defaults("Raider").and_then(|raider| Some(raider.get::<CharacterMovement>()?.nav_agent()));
        agent.into_iter().for_each(|agent| this.world.build_navigation(gates, agent));
    }

    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        RoundMode::tick(&mut this.as_parent(), seconds);
        if this.as_mode().match_state(this.world) == Some(MatchState::InProgress) {
            send_raiders(this, seconds);
            bring_back_the_fallen(this, seconds);
            let (wave, waves, raiders, reserves) =
                (this.wave, this.waves, this.to_come + count(this.world, "Raider"), this.reserves);
            let progress = format!("Wave {wave} of {waves} · Raiders: {raiders} · Reserves: {reserves}");
            RoundState::edit(this.world, |state| state.progress = progress);
        }
    }
}

impl GameMode for OutpostMode {
    fn init_game(this: &mut ThisActor<'_, Self>, url: &Url) {
        BaseMode::init_game(this, url);
        this.as_parent::<RoundMode>().bots = number(url, "Allies", 1);
        (this.waves, this.reserves) = (number(url, "Waves", 3).clamp(1, 1000), number(url, "Reserves", 5));
    }

    fn init_game_state(this: &mut ThisActor<'_, Self>) {
        let waves = if this.waves == 1 { "a wave".into() } else { format!("{} waves", this.waves) };
        RoundState::edit(this.world, |state| {
            state.goal = format!("Hold the outpost together against {waves} of raiders")
        });
    }

    fn ready_to_end_match(this: &mut ThisActor<'_, Self>) -> bool {
        is_won(this) || (this.reserves == 0 && this.fallen.is_empty() && count(this.world, "Trooper") == 0)
    }

    fn handle_match_has_ended(this: &mut ThisActor<'_, Self>) {
        let (result, winners) = match is_won(this) {
            true => ("The outpost stands", standings(this.world).into_iter().map(|(id, ..)| id).collect()),
            false => ("The outpost has fallen", Vec::new()),
        };
        RoundState::edit(this.world, |state| {
            (state.result, state.winners, state.progress) = (result.into(), winners, String::new())
        });
        BaseMode::handle_match_has_ended(this);
    }
}

pub fn register(classes: &mut Classes) {
    classes
        .mode::<OutpostMode>("OutpostMode", "RoundMode")
        .extends_parent()
        .defaults(|round: &mut RoundMode| round.bot_class = "Ally")
        .defaults(|mode: &mut BaseMode| (mode.pawn_class, mode.hud_class) = (Some("Trooper"), Some("ShooterHud")));
}
