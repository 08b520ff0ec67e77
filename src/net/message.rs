//! What crosses the wire, as postcard encodes it. An *epoch* counts the server's maps.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Any change to these types needs a new one. The first variant of each, and the greeting's first field, never change.
pub(super) const PROTOCOL: u32 = 2;

pub(super) fn wrong_protocol(theirs: u32) -> String {
    format!("the client speaks protocol {theirs}, and the server {PROTOCOL}")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Call {
    pub actor: NetId,
    pub rpc: u8,
    pub arguments: Encoded,
}

/// Which state messages have arrived, and how many reliable ones have been handled.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ack {
    pub latest: u32,
    /// Bit 0 is the latest, bit 1 the one before it.
    pub bits: u32,
    pub reliable: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToServer {
    Hello { protocol: u32, classes: Vec<u32>, options: String },
    Loaded { epoch: u32 },
    Level { epoch: u32, level: u16, is_visible: bool },
    Call(Call),
    Ack(Ack),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ownership {
    pub is_owned: bool,
    pub is_autonomous: bool,
}

/// Followed by the [fields](take_fields).
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Open {
    pub actor: NetId,
    pub class: u16,
    pub ownership: Ownership,
    pub version: u32,
    pub translation: [f32; 3],
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToClient {
    Closed(String),
    Welcome {
        epoch: u32,
        map: String,
    },
    Travel {
        epoch: u32,
        map: String,
    },
    Reconnect,
    /// Every placed actor that was relevant on arrival has been opened.
    CaughtUp {
        epoch: u32,
        time: f64,
    },
    Open(Open),
    /// Followed by the [fields](take_fields) that have changed, of an actor that is about to be destroyed.
    LastValues(NetId),
    Destroy {
        actor: NetId,
        is_transition: bool,
    },
    Ownership(NetId, Ownership),
    Call(Call),
    /// Followed to its end by actors, each with its [fields](take_fields).
    State {
        epoch: u32,
        sequence: u32,
        version: u32,
    },
    /// The server's game time.
    Clock(f64),
}

pub(super) fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("messages are plain data");
}

pub(super) fn bytes_of(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    bytes
}

pub(super) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}

/// A mask of indices, and then a value for each.
pub(super) fn take_fields(bytes: &mut &[u8]) -> Option<Vec<(usize, Encoded)>> {
    let mask: u128 = take(bytes)?;
    (0..128 - mask.leading_zeros() as usize)
        .filter(|index| mask >> index & 1 == 1)
        .map(|index| Some((index, take(bytes)?)))
        .collect()
}

/// Even for a spawned actor, with 0 for none. Odd for a placed one, which each machine finds in its own copy of the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct NetId(u64);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
/// A value, and the actors that it names.
pub(super) struct Encoded {
    pub actors: Vec<NetId>,
    pub bytes: Vec<u8>,
}

impl NetId {
    pub fn spawned(number: u64) -> Self {
        Self(number << 1)
    }

    pub fn placed((level, index): (u16, u32)) -> Self {
        Self(u64::from(level) << 33 | u64::from(index) << 1 | 1)
    }

    pub fn placement(self) -> Option<(u16, u32)> {
        (self.0 & 1 == 1).then_some(((self.0 >> 33) as u16, (self.0 >> 1) as u32))
    }
}
