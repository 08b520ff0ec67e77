//! A replay's file: a magic number, the version as a little-endian `u32`, and then frames as postcard encodes them.
//!
//! Classes, properties and calls are listed by name, so a replay outlives changes to the game.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::message::{Call, NetId};

pub(super) const MAGIC: &[u8; 8] = b"PRSCNRPL";
/// Any change to these types, or to the encoding of a built-in property or call, needs a new one, and a migration.
pub(super) const VERSION: u32 = 1;
/// A replay is held in memory while it plays.
pub(super) const MOST_BYTES: u64 = 2 << 30;

/// Why a match could not be recorded, or a replay played.
#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", file.display())]
#[non_exhaustive]
pub struct ReplayError {
    /// The replay's file.
    pub file: PathBuf,
    /// What is wrong.
    pub why: String,
}

impl ReplayError {
    pub(crate) fn new(file: &Path, why: impl ToString) -> Self {
        Self { file: file.into(), why: why.to_string() }
    }
}

/// What a server's update has brought.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame {
    /// The server's game time.
    pub time: f64,
    pub events: Vec<Event>,
}

/// `fields` are as in a state message, for a client that owns nothing.
#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    /// All actors end, and this map is loaded.
    Map(String),
    /// The unique id of a player who takes part.
    User(u64),
    /// The next class, counting from 0.
    Class {
        name: String,
        fields: Vec<String>,
        calls: Vec<String>,
    },
    Open {
        actor: NetId,
        class: u16,
        translation: [f32; 3],
        rotation: [f32; 4],
        scale: [f32; 3],
        fields: Vec<u8>,
    },
    Update {
        actor: NetId,
        fields: Vec<u8>,
    },
    Destroy(NetId),
    Call(Call),
    /// A sublevel is unloaded, and will have all its actors anew.
    Unload(u16),
}
