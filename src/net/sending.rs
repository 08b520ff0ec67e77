//! What each client is sent: the actors that are relevant to it, the most urgent first, as far as its allowance goes.

use glam::{Quat, Vec3};

use super::{
    ConnectionId, Net, Server,
    connection::{Channel, Connection, InFlight, Phase},
    message::{NetId, Open, Ownership, ToClient, append, bytes_of},
    replicas::{Replicas, Summary},
    transport::{RELIABLE, ServerTransport, UNRELIABLE, is_sliced},
};
use crate::{asset::Transform, world::World};

/// A state message ends past this many bytes, so that it nearly always fits one packet.
const MESSAGE_BYTES: usize = 1000;

/// An actor stays relevant this much farther out than it becomes so, so that one at the edge does not flicker.
const STICKINESS: f32 = 1.1;

/// At this many metres, an actor is half as urgent as one that is next to the viewer.
const HALF_URGENCY: f32 = 20.0;

/// An unused allowance is kept for this many seconds.
const SAVED_SECONDS: f32 = 0.1;
/// The game time is sent this often, in seconds.
const CLOCK_INTERVAL: f64 = 0.2;

struct Sender<'a> {
    world: &'a mut World,
    replicas: &'a mut Replicas,
    transport: &'a mut ServerTransport,
    classes: &'a [(&'static str, u32)],
    epoch: u32,
    has_map: bool,
    now: f64,
}

/// No hook runs meanwhile, so the server can be out of the world.
fn for_each_client(
    world: &mut World,
    gathers: bool,
    mut work: impl FnMut(&mut Sender<'_>, ConnectionId, &mut Connection),
) {
    let net = world.resource_mut::<Net>();
    let Some(mut server) = net.server.take() else { return };
    let mut replicas = std::mem::take(&mut net.replicas);
    if gathers && !server.connections.is_empty() {
        replicas.gather(world, None);
    }
    let Server { transport, connections, classes, epoch, map, now, .. } = &mut server;
    let mut sender =
        Sender { world, replicas: &mut replicas, transport, classes, epoch: *epoch, has_map: map.is_some(), now: *now };
    for (&id, one) in connections {
        one.channels.resize(sender.replicas.summaries.len(), Channel::default());
        work(&mut sender, id, one);
    }
    let net = world.resource_mut::<Net>();
    (net.server, net.replicas) = (Some(server), replicas);
}

pub(super) fn send_frame(world: &mut World, seconds: f32) {
    let Net { server: Some(server), tuning, .. } = world.resource_mut::<Net>() else { return };
    server.since_update += seconds;
    // An interval of whole frames is met, whichever way their sum was rounded.
    if server.since_update + 1e-3 < tuning.update_rate.recip() {
        return;
    }
    let (rate, seconds, mut urgent) =
        (tuning.bytes_per_second as f32, std::mem::take(&mut server.since_update), Vec::new());
    for_each_client(world, true, |sender, id, one| {
        one.allowance = (one.allowance + rate * seconds).min(rate * SAVED_SECONDS.max(seconds));
        if one.phase == Phase::Joined {
            one.give_up_on(sender.now - 1.5 * sender.transport.channels.rtt(one.session) - 0.1);
            if sender.now >= one.clock_due {
                one.clock_due = sender.now + CLOCK_INTERVAL;
                one.send_bytes(sender.transport, UNRELIABLE, bytes_of(&ToClient::Clock(sender.world.time())));
            }
            sender.list_urgent(id, one, &mut urgent);
            sender.send_urgent(id, one, &mut urgent);
        }
        let sent = sender.flush(one);
        (one.allowance, one.bytes_sent) = (one.allowance - sent as f32, one.bytes_sent + sent as u64);
    });
}

/// To one client, or to all that the actor is relevant to. The actor, and those in the arguments, go ahead of the call.
pub(super) fn send_call(
    world: &mut World,
    to: Option<ConnectionId>,
    mentioned: &[NetId],
    actor: NetId,
    channel: u8,
    message: &[u8],
) {
    for_each_client(world, false, |sender, id, one| {
        if one.phase == Phase::Joined && to.is_none_or(|to| to == id) && sender.bring_up_to_date(id, one, actor) {
            mentioned.iter().for_each(|&other| _ = sender.bring_up_to_date(id, one, other));
            match channel {
                UNRELIABLE => one.held_calls.push((actor, message.into())),
                _ => one.send_bytes(sender.transport, channel, message.into()),
            }
        }
    });
}

/// Sends an actor's last values and its unreliable calls of this update, reliably, so that they precede its destruction.
pub(super) fn send_last_update(world: &mut World, actor: NetId) {
    let Net { server: Some(server), replicas, .. } = world.resource_mut::<Net>() else { return };
    let Some(&slot) = replicas.slots.get(&actor).filter(|_| !server.connections.is_empty()) else { return };
    let mut is_gathered = false;
    for_each_client(world, false, |sender, _, one| {
        let channel = one.channels[slot];
        if one.phase != Phase::Joined || channel.opened_by == 0 {
            return;
        }
        if !std::mem::replace(&mut is_gathered, true) {
            sender.replicas.gather(sender.world, Some(slot));
        }
        let is_owner = channel.ownership.is_owned;
        if sender.replicas.summaries[slot].changed_at[usize::from(!is_owner)] > channel.acked {
            let mut bytes = bytes_of(&ToClient::LastValues(actor));
            sender.replicas.all[slot].write_fields(&mut bytes, Some(channel.acked), is_owner);
            one.send_bytes(sender.transport, RELIABLE, bytes);
        }
        for (_, call) in one.held_calls.extract_if(.., |(called, _)| *called == actor).collect::<Vec<_>>() {
            one.send_bytes(sender.transport, RELIABLE, call);
        }
    });
}

impl Summary {
    fn ownership(&self, id: ConnectionId) -> Ownership {
        let is_owned = self.owner == Some(id);
        Ownership { is_owned, is_autonomous: is_owned && self.is_autonomous }
    }

    #[inline]
    fn is_relevant(&self, id: ConnectionId, distance_squared: f32, is_open: bool) -> bool {
        let reach = if is_open { self.reach * STICKINESS } else { self.reach };
        self.owner == Some(id) || distance_squared <= reach * reach.abs()
    }
}

impl Sender<'_> {
    /// Puts this update on the wire, with the unreliable calls last. Returns how many bytes that took.
    fn flush(&mut self, one: &mut Connection) -> usize {
        let (mut sent, mut was_sliced) = (0, false);
        for (_, call) in std::mem::take(&mut one.held_calls) {
            if std::mem::replace(&mut was_sliced, is_sliced(&call)) || was_sliced {
                sent += self.transport.flush(one.session);
            }
            one.send_bytes(self.transport, UNRELIABLE, call);
        }
        sent + self.transport.flush(one.session)
    }

    fn may_open(&self, one: &Connection, summary: &Summary) -> bool {
        self.has_map
            && one.loaded_epoch == Some(self.epoch)
            && summary.level.is_none_or(|level| one.visible_levels.contains(&level))
    }

    /// Returns whether the client has the actor.
    fn bring_up_to_date(&mut self, id: ConnectionId, one: &mut Connection, actor: NetId) -> bool {
        let Some(&slot) = self.replicas.slots.get(&actor) else { return false };
        self.replicas.gather(self.world, Some(slot));
        let summary = self.replicas.summaries[slot];
        let distance = summary.position.distance_squared(self.world.position(one.viewer).unwrap_or_default());
        if one.channels[slot].opened_by != 0 {
            self.update_ownership(one, slot, summary.ownership(id));
        } else if summary.is_relevant(id, distance, false) && self.may_open(one, &summary) {
            self.open(id, one, slot);
        }
        one.channels[slot].opened_by != 0
    }

    /// Returns the message's length.
    fn open(&mut self, id: ConnectionId, one: &mut Connection, slot: usize) -> usize {
        let (replica, version) = (&self.replicas.all[slot], self.replicas.version);
        let (name, ownership) = (self.world.class_name(replica.actor), self.replicas.summaries[slot].ownership(id));
        // A class that was registered after the client joined is not one that it knows.
        let Ok(class) = self.classes.binary_search_by_key(&name, |(known, _)| Some(*known)) else { return 0 };
        let at = self.world.parent(replica.actor).map_or(self.world.transform(replica.actor), |_| {
            self.world.world_transform(replica.actor).map(Transform::from)
        });
        let Transform { translation, rotation, scale } = at.unwrap_or_default();
        let mut bytes = bytes_of(&ToClient::Open(Open {
            actor: replica.id,
            class: class as u16,
            ownership,
            version,
            translation: translation.into(),
            rotation: (rotation != Quat::IDENTITY).then(|| rotation.into()),
            scale: (scale != Vec3::ONE).then(|| scale.into()),
        }));
        replica.write_fields(&mut bytes, None, ownership.is_owned);
        let length = bytes.len();
        one.send_bytes(self.transport, RELIABLE, bytes);
        one.channels[slot] =
            Channel { opened_by: one.reliable_sent, acked: version, sent: version, waited: 0, ownership };
        length
    }

    /// Other properties are due to it then, so all are sent again.
    #[inline]
    fn update_ownership(&mut self, one: &mut Connection, slot: usize, ownership: Ownership) {
        if one.channels[slot].ownership != ownership {
            one.send(self.transport, &ToClient::Ownership(self.replicas.all[slot].id, ownership));
            one.channels[slot] = Channel { opened_by: one.reliable_sent, ownership, ..Channel::default() };
        }
    }

    /// Closes what is no longer relevant, and lists the slots that have something to send.
    fn list_urgent(&mut self, id: ConnectionId, one: &mut Connection, urgent: &mut Vec<(f32, usize)>) {
        let (viewer, mut lacks_placed) = (self.world.position(one.viewer).unwrap_or_default(), false);
        urgent.clear();
        for slot in 0..one.channels.len() {
            let (summary, is_open) = (self.replicas.summaries[slot], one.channels[slot].opened_by != 0);
            let distance = summary.position.distance_squared(viewer);
            if summary.changed_at[0] == 0 || !summary.is_relevant(id, distance, is_open) {
                if is_open {
                    self.close(one, slot, summary.level.is_some(), summary.ownership(id));
                }
                continue;
            }
            let is_due = if is_open {
                self.update_ownership(one, slot, summary.ownership(id));
                let channel = &one.channels[slot];
                channel.opened_by <= one.reliable_acked
                    && summary.changed_at[usize::from(!channel.ownership.is_owned)] > channel.sent
            } else {
                self.may_open(one, &summary)
            };
            if is_due {
                let channel = &mut one.channels[slot];
                channel.waited = channel.waited.saturating_add(1);
                let is_near = summary.owner == Some(id) || summary.reach.is_infinite();
                let nearness = if is_near { 1.0 } else { HALF_URGENCY / (HALF_URGENCY + distance.sqrt()) };
                urgent.push((summary.priority * nearness * f32::from(channel.waited), slot));
                lacks_placed |= !is_open && summary.level.is_some();
            }
        }
        if !one.is_caught_up && !lacks_placed && self.has_map && one.loaded_epoch == Some(self.epoch) {
            one.is_caught_up = true;
            one.send(self.transport, &ToClient::CaughtUp { epoch: self.epoch, time: self.world.time() });
        }
    }

    /// A placed actor stays on the client as it last was.
    fn close(&mut self, one: &mut Connection, slot: usize, is_placed: bool, ownership: Ownership) {
        if is_placed {
            self.update_ownership(one, slot, ownership);
        } else {
            one.send(self.transport, &ToClient::Destroy { actor: self.replicas.all[slot].id, is_transition: false });
        }
        one.channels[slot] = Channel::default();
    }

    fn send_urgent(&mut self, id: ConnectionId, one: &mut Connection, urgent: &mut [(f32, usize)]) {
        urgent.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (version, mut room) = (self.replicas.version, one.allowance);
        let mut message: Option<(Vec<u8>, InFlight)> = None;
        for &(_, slot) in &*urgent {
            if room <= 0.0 {
                break;
            }
            if one.channels[slot].opened_by == 0 {
                room -= self.open(id, one, slot) as f32;
                continue;
            }
            let (bytes, record) = message.get_or_insert_with(|| {
                one.sequence += 1;
                let (epoch, sequence) = (self.epoch, one.sequence);
                (
                    bytes_of(&ToClient::State { epoch, sequence, version }),
                    InFlight { sequence, version, sent_at: self.now, channels: Vec::new() },
                )
            });
            let (replica, channel, before) = (&self.replicas.all[slot], &mut one.channels[slot], bytes.len());
            append(bytes, &replica.id);
            replica.write_fields(bytes, Some(channel.acked), channel.ownership.is_owned);
            (channel.sent, channel.waited) = (version, 0);
            record.channels.push((slot, channel.opened_by));
            room -= (bytes.len() - before) as f32;
            self.post(one, message.take_if(|(bytes, _)| bytes.len() > MESSAGE_BYTES));
        }
        self.post(one, message);
    }

    fn post(&mut self, one: &mut Connection, message: Option<(Vec<u8>, InFlight)>) {
        if let Some((bytes, record)) = message {
            one.send_bytes(self.transport, UNRELIABLE, bytes);
            one.in_flight.push_back(record);
        }
    }
}
