//! What one client is sent: the actors that are relevant to it, the most urgent first, as far as its allowance goes.
//!
//! An update costs what has changed and what is sent, and a share of the actors for the sweep that tests relevance.

use glam::{Quat, Vec3};

use super::{
    connection::{Channel, Connection, ConnectionId, InFlight, Phase, Status},
    message::{NetId, Open, Ownership, ToClient, append, bytes_of},
    replicas::{JUMP, Replicas, Summary},
    socket::Socket,
    transport::{RELIABLE, UNRELIABLE, is_sliced},
    workers::Workers,
};
use crate::asset::Transform;

/// A state message ends past this many bytes, so that it nearly always fits one packet.
const MESSAGE_BYTES: usize = 1000;

/// An actor stays relevant this much farther out than it becomes so, so that one at the edge does not flicker.
const STICKINESS: f32 = 1.1;

/// At this many metres, an actor is half as urgent as one that is next to the viewer.
const HALF_URGENCY: f32 = 20.0;

/// An unused allowance is kept for this many seconds.
const SAVED_SECONDS: f32 = 0.1;
/// When both wait, new actors get this share of the allowance, and changes to known ones the rest.
const SHARE_OF_OPENS: f32 = 0.75;
/// The game time is sent this often, in seconds.
const CLOCK_INTERVAL: f64 = 0.2;

pub(super) type Clients<'a> = Vec<(ConnectionId, &'a mut Connection)>;

/// What all clients share. Serving one changes only its connection, so several can be served at once.
pub(super) struct Sender<'a> {
    pub replicas: &'a Replicas,
    pub socket: &'a Socket,
    pub workers: &'a Workers,
    pub classes: &'a [(&'static str, u32)],
    pub epoch: u32,
    pub has_map: bool,
    /// The server's own seconds, and the game's.
    pub now: f64,
    pub game_time: f64,
}

/// A client, as relevance sees it.
#[derive(Clone, Copy)]
struct Viewer {
    id: ConnectionId,
    position: Vec3,
}

impl Summary {
    fn ownership(&self, id: ConnectionId) -> Ownership {
        let is_owned = self.owner == Some(id);
        Ownership { is_owned, is_autonomous: is_owned && self.is_autonomous }
    }

    #[inline]
    fn is_relevant(&self, viewer: Viewer, status: Status) -> bool {
        let reach = self.reach * if status == Status::Absent { 1.0 } else { STICKINESS };
        (self.owner == Some(viewer.id)) | (self.position.distance_squared(viewer.position) <= reach * reach.abs())
    }

    fn urgency(&self, viewer: Viewer) -> f32 {
        let is_near = self.owner == Some(viewer.id) || self.reach.is_infinite();
        let distance = if is_near { 0.0 } else { self.position.distance(viewer.position) };
        self.priority * HALF_URGENCY / (HALF_URGENCY + distance)
    }

    pub fn has_changed_since(&self, version: u32, ownership: Ownership) -> bool {
        self.changed_at[usize::from(!ownership.is_owned)] > version
    }
}

impl Sender<'_> {
    /// Sends clients the latest update, each at this many bytes a second.
    pub fn serve_all(&self, clients: Clients<'_>, rate: f32) {
        let serve = |(id, one)| self.serve(id, one, rate);
        // A simulated link must see its datagrams in the same order in every run.
        if self.socket.is_simulated() {
            clients.into_iter().for_each(serve)
        } else {
            self.workers.for_each(clients, serve)
        }
    }

    fn serve(&self, id: ConnectionId, one: &mut Connection, rate: f32) {
        let seconds = (self.now - std::mem::replace(&mut one.updated_at, self.now)) as f32;
        one.allowance = (one.allowance + rate * seconds).min(rate * SAVED_SECONDS.max(seconds));
        if one.phase == Phase::Joined {
            if self.now >= one.clock_due {
                one.clock_due = self.now + CLOCK_INTERVAL;
                one.send_bytes(UNRELIABLE, bytes_of(&ToClient::Clock(self.game_time)));
            }
            let viewer = Viewer { id, position: one.viewpoint };
            self.review_relevance(viewer, one);
            let lost = one.give_up_on(self.now - 1.5 * one.peer.channels.rtt() - 0.1);
            lost.iter().chain(&self.replicas.latest.changed).for_each(|&slot| self.queue_update(viewer, one, slot));

            let mut room = one.allowance;
            room -= self.send_opens(id, one, if one.to_update.is_empty() { room } else { room * SHARE_OF_OPENS });
            room -= self.send_updates(viewer, one, room);
            self.send_opens(id, one, room);
        }
        let sent = self.flush(one);
        (one.allowance, one.bytes_sent) = (one.allowance - sent as f32, one.bytes_sent + sent as u64);
    }

    /// Opens an actor now if it is relevant, as of its last gathering. Returns whether the client has it.
    pub fn bring_up_to_date(&self, id: ConnectionId, one: &mut Connection, actor: NetId) -> bool {
        let Some(&slot) = self.replicas.slots.get(&actor) else { return false };
        let (summary, viewer) = (self.replicas.summaries[slot], Viewer { id, position: one.viewpoint });
        if one.channels[slot].opened_by != 0 {
            self.update_ownership(viewer, one, slot);
        } else if summary.is_relevant(viewer, Status::Absent) && self.may_open(one, &summary) {
            self.open(id, one, slot);
        }
        one.channels[slot].opened_by != 0
    }

    /// Puts this update on the wire, with the unreliable calls last. Returns how many bytes that took.
    fn flush(&self, one: &mut Connection) -> usize {
        let (mut sent, mut was_sliced) = (0, false);
        for (_, call) in std::mem::take(&mut one.held_calls) {
            if std::mem::replace(&mut was_sliced, is_sliced(&call)) || was_sliced {
                sent += one.peer.flush(self.socket);
            }
            one.send_bytes(UNRELIABLE, call);
        }
        sent + one.peer.flush(self.socket)
    }

    fn may_open(&self, one: &Connection, summary: &Summary) -> bool {
        self.has_map
            && one.loaded_epoch == Some(self.epoch)
            && summary.level.is_none_or(|level| one.visible_levels.contains(&level))
    }

    fn review_relevance(&self, viewer: Viewer, one: &mut Connection) {
        let last = one.last_viewpoint.replace(viewer.position).filter(|_| one.is_caught_up);
        let is_steady = last.is_some_and(|last| last.distance(viewer.position) <= JUMP);
        let sweep = if is_steady { self.replicas.sweep.clone() } else { 0..one.statuses.len() };
        let swept = self.replicas.summaries[sweep.clone()].iter().zip(&one.statuses[sweep.clone()]).zip(sweep);
        let crossing = swept
            .filter(|((summary, status), _)| summary.is_relevant(viewer, **status) == (**status == Status::Absent));
        let slots: Vec<_> =
            crossing.map(|(_, slot)| slot).chain(self.replicas.latest.stirred.iter().copied()).collect();
        slots.into_iter().for_each(|slot| self.review(viewer, one, slot));

        if !one.is_caught_up && self.has_map && one.loaded_epoch == Some(self.epoch) {
            let mut placed = self.replicas.all.iter().filter(|(_, replica)| replica.id.placement().is_some());
            // One that has not been gathered yet may turn out to be relevant.
            if !placed.any(|(slot, _)| {
                one.statuses[slot] == Status::Wanted || self.replicas.summaries[slot].changed_at[0] == 0
            }) {
                one.is_caught_up = true;
                one.send(&ToClient::CaughtUp { epoch: self.epoch, time: self.game_time });
            }
        }
    }

    /// Closes an actor that is no longer relevant, or queues one that has become so.
    fn review(&self, viewer: Viewer, one: &mut Connection, slot: usize) {
        let (summary, status) = (self.replicas.summaries[slot], one.statuses[slot]);
        match (summary.changed_at[0] != 0 && summary.is_relevant(viewer, status), status) {
            (true, Status::Open | Status::Due) => self.update_ownership(viewer, one, slot),
            (true, Status::Absent) if self.may_open(one, &summary) => {
                one.statuses[slot] = Status::Wanted;
                one.to_open.push(slot, summary.urgency(viewer));
            }
            (true, _) => {}
            (false, Status::Absent | Status::Wanted) => one.statuses[slot] = Status::Absent,
            (false, Status::Open | Status::Due) => {
                match summary.level {
                    // A placed actor stays on the client as it last was.
                    Some(_) => self.update_ownership(viewer, one, slot),
                    None => one.send(&ToClient::Destroy { actor: self.replicas.all[slot].id, is_transition: false }),
                }
                one.close_channel(slot);
            }
        }
    }

    #[inline]
    fn queue_update(&self, viewer: Viewer, one: &mut Connection, slot: usize) {
        if one.statuses[slot] == Status::Open {
            one.statuses[slot] = Status::Due;
            one.to_update.push_spread(slot, self.replicas.summaries[slot].urgency(viewer));
        }
    }

    /// Other properties are due to it then, so all are sent again.
    fn update_ownership(&self, viewer: Viewer, one: &mut Connection, slot: usize) {
        let ownership = self.replicas.summaries[slot].ownership(viewer.id);
        if one.channels[slot].ownership != ownership {
            one.send(&ToClient::Ownership(self.replicas.all[slot].id, ownership));
            one.channels[slot] = Channel { opened_by: one.reliable_sent, ownership, ..Channel::default() };
            self.queue_update(viewer, one, slot);
        }
    }

    /// Returns the message's length.
    fn open(&self, id: ConnectionId, one: &mut Connection, slot: usize) -> usize {
        let (replica, version) = (&self.replicas.all[slot], self.replicas.version);
        let (name, ownership) = (replica.class, self.replicas.summaries[slot].ownership(id));
        // A class that was registered after the client joined is not one that it knows.
        let Ok(class) = self.classes.binary_search_by_key(&name, |(known, _)| *known) else { return 0 };
        let Transform { translation, rotation, scale } = replica.transform;
        let mut bytes = Vec::with_capacity(64);
        append(
            &mut bytes,
            &ToClient::Open(Open {
                actor: replica.id,
                class: class as u16,
                ownership,
                version,
                translation: translation.into(),
                rotation: (rotation != Quat::IDENTITY).then(|| rotation.into()),
                scale: (scale != Vec3::ONE).then(|| scale.into()),
            }),
        );
        replica.write_fields(&mut bytes, None, ownership.is_owned);
        let length = bytes.len();
        one.send_bytes(RELIABLE, bytes);
        one.channels[slot] = Channel { opened_by: one.reliable_sent, acked: version, sent: version, ownership };
        one.statuses[slot] = Status::Open;
        length
    }

    /// Like the next, it stops once it has used this many bytes, and returns how many it has.
    fn send_opens(&self, id: ConnectionId, one: &mut Connection, room: f32) -> f32 {
        let mut used = 0.0;
        while used < room
            && let Some(slot) = one.to_open.pop()
        {
            if one.statuses[slot] == Status::Wanted {
                one.statuses[slot] = Status::Absent;
                if self.may_open(one, &self.replicas.summaries[slot]) {
                    used += self.open(id, one, slot) as f32;
                }
            }
        }
        used
    }

    fn send_updates(&self, viewer: Viewer, one: &mut Connection, room: f32) -> f32 {
        let (version, mut used, mut unconfirmed) = (self.replicas.version, 0.0, Vec::new());
        let mut message: Option<(Vec<u8>, InFlight)> = None;
        while used < room
            && let Some(slot) = one.to_update.pop()
        {
            if one.statuses[slot] != Status::Due {
                continue;
            }
            one.statuses[slot] = Status::Open;
            let channel = one.channels[slot];
            if !self.replicas.summaries[slot].has_changed_since(channel.sent, channel.ownership) {
                continue;
            }
            // An update must not overtake the message that opens its actor.
            if channel.opened_by > one.reliable_acked {
                unconfirmed.push(slot);
                continue;
            }
            let (bytes, record) = message.get_or_insert_with(|| {
                one.sequence += 1;
                let (epoch, sequence, mut bytes) = (self.epoch, one.sequence, Vec::with_capacity(MESSAGE_BYTES + 100));
                append(&mut bytes, &ToClient::State { epoch, sequence, version });
                (bytes, InFlight { sequence, version, sent_at: self.now, channels: Vec::with_capacity(64) })
            });
            let (replica, before) = (&self.replicas.all[slot], bytes.len());
            append(bytes, &replica.id);
            replica.write_fields(bytes, Some(channel.acked), channel.ownership.is_owned);
            one.channels[slot].sent = version;
            record.channels.push((slot as u32, channel.opened_by));
            used += (bytes.len() - before) as f32;
            self.post(one, message.take_if(|(bytes, _)| bytes.len() > MESSAGE_BYTES));
        }
        self.post(one, message);
        unconfirmed.into_iter().for_each(|slot| self.queue_update(viewer, one, slot));
        used
    }

    fn post(&self, one: &mut Connection, message: Option<(Vec<u8>, InFlight)>) {
        if let Some((bytes, record)) = message {
            one.send_bytes(UNRELIABLE, bytes);
            one.in_flight.push_back(record);
        }
    }
}
