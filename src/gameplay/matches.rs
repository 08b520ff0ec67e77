//! The match mode's state machine.

use MatchState::*;

use super::{ModeId, Travel, pause};
use crate::world::World;

/// Where a match is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum MatchState {
    /// Play has not begun.
    EnteringMap,
    /// Actors are in play, and players have no pawns yet.
    WaitingToStart,
    /// It is being played.
    InProgress,
    /// It is over.
    WaitingPostMatch,
    /// The server is travelling.
    LeavingMap,
    /// It was given up.
    Aborted,
}

/// Does nothing unless the match is in one of the states before.
fn change(world: &mut World, mode: ModeId, before: &[MatchState], state: MatchState) {
    if mode.match_state(world).is_none_or(|now| !before.contains(&now)) {
        return;
    }
    mode.edit(world, |own| own.match_state = Some(state));
    match state {
        EnteringMap => {}
        WaitingToStart => mode.handle_match_is_waiting_to_start(world),
        InProgress => mode.handle_match_has_started(world),
        WaitingPostMatch => mode.handle_match_has_ended(world),
        LeavingMap => mode.handle_leaving_map(world),
        Aborted => mode.handle_match_aborted(world),
    }
    // The handler may have moved the match on, and then the game state has heard of that.
    if let Some(game_state) = world.game_state().filter(|_| mode.match_state(world) == Some(state)) {
        game_state.edit(world, |own| own.match_state = Some(state));
        game_state.announce_match_state(world);
    }
}

fn begin_play(world: &mut World) {
    world.game_state().map(|state| state.edit(world, |own| own.has_begun_play = true));
    world.begin_play();
}

pub(super) fn start_play(world: &mut World, mode: ModeId) {
    if mode.match_state(world).is_none() {
        return begin_play(world);
    }
    change(world, mode, &[EnteringMap], WaitingToStart);
    poll(world, mode);
    // In case the match was ready a moment ago, and is no longer.
    begin_play(world);
}

pub(super) fn poll(world: &mut World, mode: ModeId) {
    match mode.match_state(world) {
        Some(WaitingToStart) if mode.ready_to_start_match(world) => mode.start_match(world),
        Some(InProgress) if world.has_begun_play() && mode.ready_to_end_match(world) => mode.end_match(world),
        _ => {}
    }
}

pub(super) fn ready_to_start_match(world: &mut World, mode: ModeId) -> bool {
    let is_present = |one: super::ControllerId| {
        one.player(world).is_some() && !one.is_spectator_only(world) && one.is_settled(world)
    };
    mode.get(world).is_some_and(|own| !own.delayed_start) && world.controllers().into_iter().any(is_present)
}

pub(super) fn start_match(world: &mut World, mode: ModeId) {
    change(world, mode, &[WaitingToStart], InProgress);
}

pub(super) fn end_match(world: &mut World, mode: ModeId) {
    change(world, mode, &[InProgress], WaitingPostMatch);
}

pub(super) fn abort_match(world: &mut World, mode: ModeId) {
    change(world, mode, &[WaitingToStart, InProgress], Aborted);
}

pub(super) fn restart_game(world: &mut World, _: ModeId) {
    let url = world.game().url.to_string();
    world.server_travel(&url, Travel::Absolute);
}

pub(super) fn handle_match_is_waiting_to_start(world: &mut World, mode: ModeId) {
    if !mode.ready_to_start_match(world) {
        begin_play(world);
    }
}

pub(super) fn handle_match_has_started(world: &mut World, mode: ModeId) {
    for player in world.controllers() {
        if player.player(world).is_some() && player.pawn(world).is_none() && mode.player_can_restart(world, player) {
            mode.restart_player(world, player);
        }
    }
    begin_play(world);
}

impl ModeId {
    pub(crate) fn leave_map(self, world: &mut World) {
        pause::lift(world);
        change(world, self, &[EnteringMap, WaitingToStart, InProgress, WaitingPostMatch, Aborted], LeavingMap);
    }
}
