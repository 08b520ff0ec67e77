//! What the owning client and the server each remember of a character's moves.

use std::collections::VecDeque;

use super::{
    boarding::Boarding,
    messages::{Move, Verdict},
    motion::Step,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Prediction {
    /// Each with its stamp, and the step that it came to.
    pub saved: VecDeque<(u64, Move, Step)>,
    pub stamp: u64,
    pub sent_stamp: u64,
    pub answered: u64,
    pub unspent_seconds: f32,
    pub corrections: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Judge {
    pub stamp: u64,
    /// The seconds of moves that the client may still make; `None` before its first tick.
    pub allowance: Option<f32>,
    pub idle_for: f32,
    pub verdict: Option<Verdict>,
    pub since_verdict: f32,
    pub boarding: Boarding,
    /// The seconds for which the two have disagreed about a floor.
    pub in_doubt: f32,
    pub corrections: u32,
}
