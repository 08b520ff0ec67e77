//! A client's estimate of its server's game time.

/// A reading that is off by more than this many seconds is taken at once. Others are smoothed, since packets jitter.
const JUMP_SECONDS: f64 = 0.2;
const SMOOTHING: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// The server's time in the packets that arrive now, less the client's own.
    offset: Option<f64>,
}

impl Clock {
    pub fn note(&mut self, server_time: f64, own_time: f64) {
        let reading = Some(server_time - own_time).filter(|reading| reading.is_finite());
        self.offset = match (self.offset, reading) {
            (Some(old), Some(new)) if (new - old).abs() < JUMP_SECONDS => Some(old + (new - old) * SMOOTHING),
            (old, new) => new.or(old),
        };
    }

    /// The server's time in what the client sees.
    pub fn seen_at(self, own_time: f64) -> f64 {
        own_time + self.offset.unwrap_or(0.0)
    }
}
