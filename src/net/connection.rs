//! What the server knows of one client.

use std::{collections::VecDeque, net::SocketAddr, num::NonZeroU32};

use glam::Vec3;

use super::{
    fair_queue::FairQueue,
    message::{Ack, NetId, Ownership, ToClient, bytes_of},
    transport::{Peer, RELIABLE},
};
use crate::world::ActorId;

/// A client, as its server knows it. A number is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(super) NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// It has not said hello.
    Greeting,
    /// It has, and waits to be told a map.
    Waiting,
    /// It has been told one.
    Loading,
    /// It has loaded one, and has a player.
    Joined,
    /// It has been told to go.
    Closing,
}

/// One actor on one client.
#[derive(Clone, Copy, Default)]
pub(super) struct Channel {
    /// The number of the reliable message that opened it, or last changed its ownership; 0 if it is closed.
    pub opened_by: u32,
    /// The version that the client is known to have, and the one that is on its way.
    pub acked: u32,
    pub sent: u32,
    pub ownership: Ownership,
}

/// Where an actor is on its way to a client. It is kept apart from the channel, since every update reads many.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    #[default]
    Absent,
    /// It is in the queue of those to open.
    Wanted,
    Open,
    /// It is open, and in the queue of those to update.
    Due,
}

/// A state message that is on its way.
pub(super) struct InFlight {
    pub sequence: u32,
    pub version: u32,
    pub sent_at: f64,
    /// Each one's slot, and its `opened_by`.
    pub channels: Vec<(u32, u32)>,
}

pub(crate) struct Connection {
    pub(super) peer: Peer,
    /// Relevance is measured from this actor.
    pub viewer: ActorId,
    /// Where that is, as of the update or the call that is being sent.
    pub(super) viewpoint: Vec3,
    pub(super) phase: Phase,
    /// When it entered its phase, or was told to travel.
    pub(super) since: f64,
    pub(super) loaded_epoch: Option<u32>,
    pub(super) is_caught_up: bool,
    pub(super) visible_levels: Vec<u16>,
    /// By the slots of the replicas.
    pub(super) channels: Vec<Channel>,
    pub(super) statuses: Vec<Status>,
    /// An entry whose slot has another status by now is passed over.
    pub(super) to_open: FairQueue,
    pub(super) to_update: FairQueue,
    /// Where its viewer was in its last update; `None` if all actors are to be looked at anew.
    pub(super) last_viewpoint: Option<Vec3>,
    /// When it had that update.
    pub(super) updated_at: f64,
    pub(super) reliable_sent: u32,
    pub(super) reliable_acked: u32,
    pub(super) sequence: u32,
    pub(super) in_flight: VecDeque<InFlight>,
    /// Unreliable calls with their actors. They wait here for the next update, in case the actor is destroyed first.
    pub(super) held_calls: Vec<(NetId, Vec<u8>)>,
    /// Bytes that it may still be sent. It can be in debt.
    pub(super) allowance: f32,
    pub(super) bytes_sent: u64,
    /// When it is next to be told the game time.
    pub(super) clock_due: f64,
    /// Messages that it may still send.
    pub(super) credit: f32,
}

impl Connection {
    pub(super) fn new(peer: Peer, since: f64, credit: f32) -> Self {
        Self {
            peer,
            viewer: ActorId::NONE,
            viewpoint: Vec3::ZERO,
            phase: Phase::Greeting,
            since,
            loaded_epoch: None,
            is_caught_up: false,
            visible_levels: Vec::new(),
            channels: Vec::new(),
            statuses: Vec::new(),
            to_open: FairQueue::default(),
            to_update: FairQueue::default(),
            last_viewpoint: None,
            updated_at: since,
            reliable_sent: 0,
            reliable_acked: 0,
            sequence: 0,
            in_flight: VecDeque::new(),
            held_calls: Vec::new(),
            allowance: 0.0,
            bytes_sent: 0,
            clock_due: 0.0,
            credit,
        }
    }

    /// Only a server's key vouches for it.
    pub fn unique_id(&self) -> u64 {
        self.peer.unique_id
    }

    pub fn address(&self) -> SocketAddr {
        self.peer.address
    }

    pub(super) fn send(&mut self, message: &ToClient) {
        self.send_bytes(RELIABLE, bytes_of(message));
    }

    pub(super) fn send_bytes(&mut self, channel: u8, bytes: Vec<u8>) {
        self.reliable_sent += u32::from(channel == RELIABLE);
        self.peer.channels.send_message(channel, bytes);
    }

    /// Makes room for this many slots.
    pub(super) fn reserve(&mut self, slots: usize) {
        self.channels.resize(slots, Channel::default());
        self.statuses.resize(slots, Status::Absent);
    }

    /// Returns whether it was open.
    pub(super) fn close_channel(&mut self, slot: usize) -> bool {
        let Some(status) = self.statuses.get_mut(slot) else { return false };
        *status = Status::Absent;
        std::mem::take(&mut self.channels[slot]).opened_by != 0
    }

    pub(super) fn acknowledge(&mut self, Ack { latest, bits, reliable }: Ack) {
        self.reliable_acked = self.reliable_acked.max(reliable.min(self.reliable_sent));
        self.in_flight.retain(|message| {
            let has_arrived = latest
                .checked_sub(message.sequence)
                .and_then(|age| bits.checked_shr(age))
                .is_some_and(|bits| bits & 1 == 1);
            for &(slot, opened_by) in message.channels.iter().filter(|_| has_arrived) {
                let channel = &mut self.channels[slot as usize];
                if channel.opened_by == opened_by {
                    channel.acked = channel.acked.max(message.version);
                }
            }
            !has_arrived
        });
    }

    /// What was sent before this time and has not arrived is to be sent again, with its values as they are by then.
    /// Returns those slots.
    pub(super) fn give_up_on(&mut self, time: f64) -> Vec<usize> {
        let mut slots = Vec::new();
        while let Some(lost) = self.in_flight.pop_front_if(|message| message.sent_at < time) {
            for (slot, opened_by) in lost.channels {
                let channel = &mut self.channels[slot as usize];
                if (channel.opened_by, channel.sent) == (opened_by, lost.version) {
                    channel.sent = channel.acked;
                    slots.push(slot as usize);
                }
            }
        }
        slots
    }
}
