//! One pawn's special moves on one machine: their tests, the pending slot, and their clips.

use std::rc::Rc;

use super::PawnId;
use crate::{
    animation::{Animator, Montage, Playback, UnknownNode},
    world::World,
};

const FADE_SECONDS: f32 = 0.1;

/// Something that a pawn does for a while, in place of all other such things: a roll, a slide, a climb.
///
/// One value serves all pawns of a class, so what belongs to one pawn is kept in that. Its hooks run on each machine
/// that runs the move. Register it with [`ClassBuilder::special_move`](crate::class::ClassBuilder::special_move).
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait SpecialMove: 'static {
    /// The clip that it plays, and ends with. Without one, it lasts until it is ended.
    fn montage(&self) -> Option<&Montage> {
        None
    }

    /// Whether a character ignores movement, jumping and crouching meanwhile.
    fn locks_input(&self) -> bool {
        false
    }

    /// Whether a character is crouched meanwhile.
    fn crouches(&self) -> bool {
        false
    }

    /// Whether it can start now. A forced request does not ask.
    fn can_do_special_move(&self, world: &mut World, pawn: PawnId) -> bool {
        true
    }

    /// On the server: whether to honour the owning client's force. Any client can claim it, so return `false` where the
    /// tests guard against cheating, as a cooldown does. The request then takes the tests.
    fn can_owner_force(&self, world: &World, pawn: PawnId) -> bool {
        true
    }

    /// While it runs: whether the new move may stop it midway.
    fn can_override_move_with(&self, world: &World, pawn: PawnId, new: &str) -> bool {
        false
    }

    /// Whether it may stop the running move midway.
    fn can_override_special_move(&self, world: &World, pawn: PawnId, old: &str) -> bool {
        false
    }

    /// While it runs, and neither of those two says yes: whether the new move may wait, and follow it.
    fn can_chain_move(&self, world: &World, pawn: PawnId, new: &str) -> bool {
        false
    }

    /// It has started.
    fn started(&self, world: &mut World, pawn: PawnId) {}

    /// It has run for this many seconds more.
    fn tick(&self, world: &mut World, pawn: PawnId, seconds: f32) {}

    /// Its clip has passed an event.
    fn on_event(&self, world: &mut World, pawn: PawnId, event: &str) {}

    /// It has ended. It is interrupted unless its clip has played out.
    fn ended(&self, world: &mut World, pawn: PawnId, is_interrupted: bool) {}
}

/// What came of a request, on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveOutcome {
    /// The move has started.
    Started,
    /// It waits for the running one.
    Pending,
    /// The running one has ended.
    Ended,
    /// There was nothing to end.
    Idle,
    /// It has only been sent to another machine.
    Sent,
}

/// Why a request changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum MoveError {
    #[error("there is no pawn")]
    NoPawn,
    #[error("the pawn has no special move named {0:?}")]
    Unknown(String),
    #[error("the special move cannot start now")]
    Rejected,
    #[error("{0} cannot be called on this machine, or not now")]
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug)]
struct Running {
    index: u8,
    /// `None` until its first step.
    time: Option<f32>,
    /// Tells it from a repeat of itself.
    serial: u32,
}

type Listed = (&'static str, Rc<dyn SpecialMove>);

#[derive(Clone, Default)]
pub(super) struct Moves {
    pub listed: Rc<Vec<Listed>>,
    running: Option<Running>,
    pending: Option<(u8, Route)>,
    serial: u32,
    /// What the animator played before.
    resumed: Option<Playback>,
    /// For other clients: the move, and a count that makes a repeat a change.
    pub published: (Option<u8>, u8),
    /// How many requests the owner has sent, and on the server, how many of them it has handled.
    pub requests: u8,
}

impl std::fmt::Debug for Moves {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Moves").field("running", &self.running).finish_non_exhaustive()
    }
}

impl PawnId {
    /// The name of the special move that is running.
    pub fn special_move(self, world: &World) -> Option<&'static str> {
        Some(self.listed(world, self.running_index(world)?)?.0)
    }

    /// And of the one that is to follow it.
    pub fn pending_special_move(self, world: &World) -> Option<&'static str> {
        Some(self.listed(world, self.get(world)?.moves.pending?.0)?.0)
    }

    /// The running move, and how long it has run.
    pub(super) fn running_move(self, world: &World) -> Option<(&dyn SpecialMove, f32)> {
        let moves = &self.get(world)?.moves;
        moves.running.map(|running| (&*moves.listed[usize::from(running.index)].1, running.time.unwrap_or(0.0)))
    }

    pub(super) fn running_index(self, world: &World) -> Option<u8> {
        Some(self.get(world)?.moves.running?.index)
    }

    fn listed(self, world: &World, index: u8) -> Option<Listed> {
        self.get(world)?.moves.listed.get(usize::from(index)).cloned()
    }

    pub(super) fn owner_may_force(self, world: &World, index: u8) -> bool {
        self.listed(world, index).is_some_and(|(_, listed)| listed.can_owner_force(world, self))
    }

    pub(super) fn move_index(self, world: &World, name: &str) -> Result<u8, MoveError> {
        let listed = &self.get(world).ok_or(MoveError::NoPawn)?.moves.listed;
        listed
            .iter()
            .position(|(own, _)| *own == name)
            .map(|index| index as u8)
            .ok_or_else(|| MoveError::Unknown(name.into()))
    }

    /// Starts a move here, or with `None` ends the running one, and then tells whom the route names.
    pub(super) fn request_move(
        self,
        world: &mut World,
        index: Option<u8>,
        is_forced: bool,
        route: Route,
    ) -> Result<MoveOutcome, MoveError> {
        let running =
            self.alive(world).ok_or(MoveError::NoPawn)?.running_index(world).and_then(|old| self.listed(world, old));
        let Some(index) = index else {
            return Ok(if running.is_some() { self.finish(world, true, route) } else { MoveOutcome::Idle });
        };
        let (name, new) = self.listed(world, index).ok_or_else(|| MoveError::Unknown(index.to_string()))?;
        let asked = |world: &mut World, hook, test: &dyn Fn(&mut World) -> bool| {
            world.log_call(Some(self.into()), name, hook);
            test(world)
        };
        if let Some((old_name, old)) = running.filter(|_| !is_forced)
            && !asked(world, "can_override_move_with", &|world| old.can_override_move_with(world, self, name))
            && !asked(world, "can_override_special_move", &|world| new.can_override_special_move(world, self, old_name))
        {
            let chains = asked(world, "can_chain_move", &|world| old.can_chain_move(world, self, name));
            return chains
                .then(|| self.edit(world, |own| own.moves.pending = Some((index, route))))
                .map(|_| MoveOutcome::Pending)
                .ok_or(MoveError::Rejected);
        }
        if !is_forced && !asked(world, "can_do_special_move", &|world| new.can_do_special_move(world, self)) {
            return Err(MoveError::Rejected);
        }
        self.edit(world, |own| own.moves.pending = None);
        self.stop(world, true);
        // The old move's last hook may have started a third, or destroyed the pawn.
        if self.running_index(world).is_some() || !world.is_alive(self) {
            return Err(MoveError::Rejected);
        }
        self.edit(world, |own| {
            let moves = &mut own.moves;
            moves.serial = moves.serial.wrapping_add(1);
            moves.running = Some(Running { index, time: None, serial: moves.serial });
        });
        new.montage().into_iter().for_each(|montage| self.play(world, montage, true));
        route.tell(world, self, Some(index), is_forced);
        world.log_call(Some(self.into()), name, "started");
        new.started(world, self);
        Ok(MoveOutcome::Started)
    }

    fn stop(self, world: &mut World, is_interrupted: bool) {
        let running = self.edit(world, |own| own.moves.running.take()).flatten();
        if let Some((name, old)) = running.and_then(|running| self.listed(world, running.index)) {
            old.montage().into_iter().for_each(|montage| self.play(world, montage, false));
            world.log_call(Some(self.into()), name, "ended");
            old.ended(world, self, is_interrupted);
        }
    }

    fn finish(self, world: &mut World, is_interrupted: bool, route: Route) -> MoveOutcome {
        let pending = self.edit(world, |own| own.moves.pending.take()).flatten();
        route.tell(world, self, None, false);
        self.stop(world, is_interrupted);
        if let Some((index, route)) = pending.filter(|_| self.running_index(world).is_none()) {
            _ = self.request_move(world, Some(index), false, route);
        }
        MoveOutcome::Ended
    }

    /// Starts a move's montage, or stops it.
    fn play(self, world: &mut World, montage: &Montage, starts: bool) {
        let Some(animator) = world.touch_part::<Animator>(self.0) else { return };
        let played = match (montage.slot().is_some() || animator.has_graph(), starts) {
            (true, true) => animator.play_montage(montage, FADE_SECONDS),
            (true, false) => animator.stop_montage(montage.slot()),
            (false, _) => self.replace_clip(world, starts.then(|| Playback::once(montage.clip()))).map_err(Into::into),
        };
        if let Some(error) = played.err().filter(|_| starts) {
            world.print_warning(format_args!("a special move's clip does not fit its pawn: {error}"));
        }
    }

    /// With `None`, it goes back to what it played before.
    fn replace_clip(self, world: &mut World, playback: Option<Playback>) -> Result<(), UnknownNode> {
        let Some(before) = world.part::<Animator>(self.0).map(|animator| animator.playback().cloned()) else {
            return Ok(());
        };
        let next = match playback {
            Some(_) => self.edit(world, |own| own.moves.resumed = before).and(playback),
            None => self.edit(world, |own| own.moves.resumed.take()).flatten(),
        };
        match (world.touch_part::<Animator>(self.0), next) {
            (Some(animator), Some(next)) => animator.cross_fade(next, FADE_SECONDS)?,
            (Some(animator), None) => animator.stop(),
            (None, _) => {}
        }
        Ok(())
    }
}

/// Moves the running move on: its events, its tick, and its end. Each machine sees a clip end by itself.
pub(super) fn advance(world: &mut World, pawn: PawnId, seconds: f32) {
    let Some(running) = pawn.get(world).and_then(|own| own.moves.running) else { return };
    let (Some((name, special_move)), now) = (pawn.listed(world, running.index), running.time.unwrap_or(0.0) + seconds)
    else {
        return;
    };
    let goes_on = |world: &World| {
        pawn.get(world).and_then(|own| own.moves.running).is_some_and(|own| own.serial == running.serial)
    };
    pawn.edit(world, |own| own.moves.running = Some(Running { time: Some(now), ..running }));
    let clip = special_move.montage().map(Montage::clip);
    for (time, event) in clip.iter().flat_map(|clip| clip.events()) {
        if running.time.is_none_or(|before| before < *time) && *time <= now && goes_on(world) {
            world.log_call(Some(pawn.into()), name, "on_event");
            special_move.on_event(world, pawn, event);
        }
    }
    if goes_on(world) {
        special_move.tick(world, pawn, seconds);
    }
    if clip.is_some_and(|clip| now >= clip.duration()) && goes_on(world) {
        let is_published =
            world.has_authority(pawn) && pawn.get(world).is_some_and(|own| own.moves.published.0.is_some());
        pawn.finish(world, false, if is_published { Route::Others } else { Route::Nobody });
    }
}

pub(super) fn abandon(world: &mut World, pawn: PawnId) {
    pawn.edit(world, |own| own.moves.pending = None);
    pawn.stop(world, true);
}

pub(super) fn on_rep(world: &mut World, pawn: PawnId) {
    let index = pawn.get(world).and_then(|own| own.moves.published.0);
    _ = pawn.request_move(world, index, true, Route::Nobody);
}

/// Who is told when a move starts or ends here.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    Nobody,
    /// From the server: every client but the owner.
    Others,
    /// From the server: every client.
    Everyone,
    /// From the owner.
    Server,
}
