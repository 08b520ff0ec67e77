//! The arena's rules, which the URL sets: `?Bots=3?Score=15?Seconds=90`.

use proscenium::{
    class::Classes,
    gameplay::{BaseMode, GameMode, MatchState, Url},
    world::{Actor, ThisActor},
};

use super::{
    profile::standings,
    rounds::{RoundMode, RoundState, number},
};

#[derive(Clone, Default)]
struct ArenaMode {
    winning_score: i32,
    seconds_left: f32,
}

impl Actor for ArenaMode {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        RoundMode::tick(&mut this.as_parent(), seconds);
        if this.as_mode().match_state(this.world) == Some(MatchState::InProgress) {
            this.seconds_left -= seconds;
        }
        let (score, left) = (this.winning_score, this.seconds_left.ceil() as u32);
        RoundState::edit(this.world, |state| {
            state.progress = format!("First to {score} gems · {}:{:02}", left / 60, left % 60)
        });
    }
}

impl GameMode for ArenaMode {
    fn init_game(this: &mut ThisActor<'_, Self>, url: &Url) {
        BaseMode::init_game(this, url);
        this.as_parent::<RoundMode>().bots = number(url, "Bots", 3);
        **this = Self {
            winning_score: number(url, "Score", 15).min(1_000_000) as i32,
            seconds_left: number(url, "Seconds", 90) as f32,
        };
    }

    fn init_game_state(this: &mut ThisActor<'_, Self>) {
        let goal = format!("Be the first to collect {} gems", this.winning_score);
        RoundState::edit(this.world, |state| state.goal = goal);
    }

    fn ready_to_end_match(this: &mut ThisActor<'_, Self>) -> bool {
        this.seconds_left <= 0.0
            || standings(this.world).first().is_some_and(|(_, best, _)| best.score >= this.winning_score)
    }

    fn handle_match_has_ended(this: &mut ThisActor<'_, Self>) {
        let rows = standings(this.world);
        let best: Vec<_> =
            rows.iter().filter(|(_, state, _)| state.score > 0 && state.score == rows[0].1.score).collect();
        let result = match best[..] {
            [(_, winner, _)] => format!("{} wins!", winner.name),
            _ => "A draw".into(),
        };
        let winners = best.into_iter().map(|(id, ..)| *id).collect();
        RoundState::edit(this.world, |state| (state.result, state.winners) = (result, winners));
        BaseMode::handle_match_has_ended(this);
    }
}

pub fn register(classes: &mut Classes) {
    classes
        .mode::<ArenaMode>("ArenaMode", "RoundMode")
        .extends_parent()
        .defaults(|round: &mut RoundMode| round.bot_class = "Bot");
}
