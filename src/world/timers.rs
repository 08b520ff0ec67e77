use std::cmp::Reverse;

use super::{
    ActorId, World, WorldError,
    slots::Flags,
    timer_queue::{Callback, Timer},
};
use crate::command::Handle;

/// A timer that was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId(Handle);

/// A delay of whole frames is met, whichever way their sum was rounded.
const SLACK_NANOSECONDS: u64 = 10_000;

fn nanoseconds(seconds: impl Into<f64>) -> u64 {
    (seconds.into() * 1e9) as u64
}

impl World {
    /// Calls `callback` once, after this many seconds of game time, unless the actor ends play first.
    pub fn set_timer(
        &mut self,
        actor: ActorId,
        seconds: f32,
        callback: impl FnOnce(&mut World) + 'static,
    ) -> Result<TimerId, WorldError> {
        let mut callback = Some(callback);
        self.add_timer(
            actor,
            seconds,
            false,
            Box::new(move |world| callback.take().map_or((), |callback| callback(world))),
        )
    }

    /// Calls `callback` each time this many seconds of game time have passed, until the actor ends play. A long frame
    /// calls it several times; a period of zero, once a frame.
    pub fn set_looping_timer(
        &mut self,
        actor: ActorId,
        seconds: f32,
        callback: impl FnMut(&mut World) + 'static,
    ) -> Result<TimerId, WorldError> {
        self.add_timer(actor, seconds, true, Box::new(callback))
    }

    /// Stops a timer. Returns whether it was still set.
    pub fn clear_timer(&mut self, timer: TimerId) -> bool {
        let TimerId(key) = timer;
        let Some(timer) = self.timers.timers.remove(key) else { return false };
        if let Some(keys) = self.timers.by_actor.get_mut(&timer.actor) {
            keys.swap_remove(timer.place);
            if let Some(moved) = keys.get(timer.place) {
                self.timers.timers[moved.index].place = timer.place;
            }
        }
        true
    }

    fn add_timer(
        &mut self,
        actor: ActorId,
        seconds: f32,
        loops: bool,
        callback: Callback<Self>,
    ) -> Result<TimerId, WorldError> {
        let index = self.live_actor(actor)?;
        self.actors[index].flags.set(Flags::HAS_TIMERS, true);
        let due = nanoseconds(self.time()).saturating_add(nanoseconds(seconds));
        let timers = &mut self.timers;
        let keys = timers.by_actor.entry(actor).or_default();
        let key = timers.timers.insert(Timer {
            actor,
            place: keys.len(),
            period: loops.then(|| nanoseconds(seconds)),
            callback: Some(callback),
        });
        keys.push(key);
        timers.count += 1;
        timers.newly_set.push(Reverse((due, timers.count, key)));
        Ok(TimerId(key))
    }

    pub(super) fn fire_timers(&mut self) {
        let now = nanoseconds(self.time()) + SLACK_NANOSECONDS;
        self.timers.queue.extend(self.timers.newly_set.drain(..));
        while let Some(&Reverse((due, order, key))) = self.timers.queue.peek().filter(|next| next.0.0 <= now) {
            self.timers.queue.pop();
            let Some(timer) = self.timers.timers.get_mut(key) else { continue };
            let Some(mut callback) = timer.callback.take() else { continue };
            match timer.period {
                Some(period) if period > SLACK_NANOSECONDS => {
                    self.timers.queue.push(Reverse((due.saturating_add(period), order, key)))
                }
                Some(_) => self.timers.newly_set.push(Reverse((due, order, key))),
                None => _ = self.clear_timer(TimerId(key)),
            }
            callback(self);
            if let Some(timer) = self.timers.timers.get_mut(key) {
                timer.callback = Some(callback);
            }
        }
    }
}
