//! When and where an emitter's living particles were born. With the emitter's settings, that is their whole state.

use glam::{DVec3, Mat3};

use crate::asset::{Emitter, MAX_PARTICLES};

/// A moving emitter's path is kept in at most about this many straight pieces.
const PIECES_IN_A_LIFE: f64 = 128.0;

/// Where an emitter is in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub position: DVec3,
    pub axes: Mat3,
}

/// Particles with consecutive numbers, born at even steps while the emitter moved in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    /// It has the whole numbers from the first of these to just before the second.
    pub numbers: [f64; 2],
    /// When it started and ended. For a burst they are equal.
    pub times: [f64; 2],
    /// Particles a second, and 0 for a burst.
    pub rate: f64,
    pub places: [Place; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SpawnHistory {
    /// The scene's time when the emitter was added, and as of the last advance.
    pub start: f64,
    pub now: f64,
    /// `None` before the first advance.
    pub place: Option<Place>,
    /// The runs of the steady stream, and those of bursts, from the oldest. Each kind numbers its own particles, so
    /// that no number depends on how time was stepped. The last of each is kept when it has died, for its numbers.
    pub runs: [Vec<Run>; 2],
}

impl SpawnHistory {
    /// Emits up to this time, by which the emitter has reached this place. If time has gone back, it starts over.
    pub fn advance(&mut self, emitter: &Emitter, now: f64, place: Place) {
        if self.place.is_none() || now < self.now {
            let start = if self.place.is_some() { self.start.min(now) } else { now };
            *self = Self { start, now: f64::NEG_INFINITY, ..Self::default() };
        }
        let (begin, life) = (self.start - f64::from(emitter.warm_up), f64::from(emitter.longest_life()));
        let end = begin + f64::from(emitter.duration);
        let places = [self.place.unwrap_or(place), place];
        self.emit_stream(emitter.rate.into(), [self.now.max(begin), now.min(end)], places, life);

        // Only the bursts that are still alive, since time may have leapt.
        let (interval, after) = (f64::from(emitter.burst_interval).min(1e30), self.now.max(now - life));
        let first = if after < begin { 0.0 } else { ((after - begin) / interval).floor() + 1.0 };
        let due = ((now.min(end) - begin) / interval).floor() + 1.0 - first;
        for nth in (0..due as u32).map(|later| first + f64::from(later)).filter(|_| emitter.burst > 0) {
            let time = begin + nth * interval;
            let to_go = ((now - time) / (now - self.now).max(1e-9)).min(1.0);
            let position = place.position.lerp(places[0].position, to_go);
            self.emit_burst(emitter.burst, nth * f64::from(emitter.burst), time, Place { position, ..place });
        }
        (self.now, self.place) = (now, Some(place));
        for runs in &mut self.runs {
            let dead = runs.partition_point(|run| run.times[1] <= now - life);
            runs.drain(..dead.min(runs.len().saturating_sub(1)));
        }
    }

    /// Emits this many at once, as of the last advance.
    pub fn burst(&mut self, count: u32) {
        if let Some(place) = self.place.filter(|_| count > 0) {
            self.emit_burst(count.min(MAX_PARTICLES), 0.0, self.now, place);
        }
    }

    fn emit_burst(&mut self, count: u32, least_number: f64, time: f64, place: Place) {
        let bursts = &mut self.runs[1];
        let first = bursts.last().map_or(0.0, |last| last.numbers[1]).max(least_number);
        bursts.push(Run {
            numbers: [first, first + f64::from(count)],
            times: [time; 2],
            rate: 0.0,
            places: [place; 2],
        });
    }

    fn emit_stream(&mut self, rate: f64, [from, to]: [f64; 2], places: [Place; 2], life: f64) {
        if rate == 0.0 || to <= from {
            return;
        }
        let stream = &mut self.runs[0];
        let can_go_on = |last: &Run| {
            let is_still = last.places == [places[1]; 2];
            last.rate == rate && last.times[1] == from && (is_still || to - last.times[0] < life / PIECES_IN_A_LIFE)
        };
        if !stream.last().is_some_and(can_go_on) {
            let first = stream.last().map_or(0.0, |last| last.numbers[1]);
            stream.push(Run { numbers: [first; 2], times: [from; 2], rate, places });
        }
        if let Some(run) = stream.last_mut() {
            (run.numbers[1], run.times[1], run.places[1]) =
                (run.numbers[0] + rate * (to - run.times[0]), to, places[1]);
        }
    }

    /// For one that was read from a file.
    #[cfg(feature = "capture")]
    pub fn is_valid(&self) -> bool {
        let is_tame = |place: &Place| {
            place.position.abs().max_element() < 1e16 && (place.axes * 1e20).is_finite() && place.position.is_finite()
        };
        let is_sound = |run: &Run| {
            let numbers = run.numbers.iter().chain(&run.times).chain([&run.rate]);
            numbers.into_iter().all(|number| number.is_finite()) && run.places.iter().all(is_tame)
        };
        (self.start + self.now).is_finite()
            && self.place.iter().all(is_tame)
            && self.runs.iter().flatten().all(is_sound)
    }
}
