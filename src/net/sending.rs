//! When the server sends: its updates, its calls, and the last word on an actor.

use std::ops::{Bound, RangeBounds};

use super::{
    connection::{Connection, ConnectionId, Phase},
    message::{Call, NetId, ToClient, bytes_of},
    recorder::Recorder,
    sender::{Clients, Sender},
    state::Net,
    transport::{RELIABLE, UNRELIABLE},
};
use crate::world::World;

/// An update for more clients than this is spread over the frames until the next, so that all frames cost about the same.
const CLIENTS_AT_ONCE: usize = 32;

/// Works on the clients in a range, up to a count. No hook runs meanwhile, so the server can be out of the world.
fn with_clients(
    world: &mut World,
    (range, most): (impl RangeBounds<ConnectionId>, usize),
    work: impl FnOnce(&Sender<'_>, Clients<'_>),
) {
    let Some(mut server) = world.resource_mut::<Net>().server.take() else { return };
    if let Some(Net { watcher, .. }) = world.resource::<Net>() {
        let clients = server.connections.range_mut(range).take(most).map(|(&id, one)| {
            one.reserve(watcher.replicas.summaries.len());
            one.viewpoint = world.position(one.viewer).unwrap_or_default();
            (id, one)
        });
        let sender = Sender {
            replicas: &watcher.replicas,
            socket: &server.listener.socket,
            workers: &server.workers,
            classes: &server.classes,
            epoch: server.epoch,
            has_map: server.map.is_some(),
            now: server.now,
            game_time: world.time(),
        };
        work(&sender, clients.collect());
    }
    world.resource_mut::<Net>().server = Some(server);
}

/// On one client, or on all.
fn for_clients(world: &mut World, to: Option<ConnectionId>, work: impl Fn(&Sender<'_>, ConnectionId, &mut Connection)) {
    let bound = to.map_or(Bound::Unbounded, Bound::Included);
    with_clients(world, ((bound, bound), usize::MAX), |sender, clients| {
        clients.into_iter().for_each(|(id, one)| work(sender, id, one));
    });
}

/// Sends the latest update to up to this many of the clients that have yet to get it.
fn serve(world: &mut World, most: usize) {
    let net = world.resource_mut::<Net>();
    let (rate, Some(mut last)) =
        (net.tuning.bytes_per_second as f32, net.server.as_ref().map(|server| server.last_served))
    else {
        return;
    };
    let unserved = (last.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
    with_clients(world, (unserved, most), |sender, clients| {
        last = clients.last().map(|&(id, _)| id).or(last);
        sender.serve_all(clients, rate);
    });
    world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.last_served = last);
}

pub(super) fn send_frame(world: &mut World, seconds: f32) {
    let net = world.resource_mut::<Net>();
    net.since_update += seconds;
    let interval = net.tuning.update_rate.recip();
    let clients = net.server.as_ref().map_or(0, |server| server.connections.len());
    if !net.has_audience() {
        return;
    }
    // An interval of whole frames is met, whichever way their sum was rounded.
    if net.since_update + 1e-3 >= interval {
        net.since_update = 0.0;
        serve(world, usize::MAX);
        Net::with_watcher(world, |world, watcher| watcher.begin_update(world));
        Net::record(world, Recorder::write_update);
        world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.last_served = None);
    } else {
        let share = net.since_update / interval;
        Net::with_watcher(world, |world, watcher| watcher.gather_ahead(world, share));
    }
    serve(world, CLIENTS_AT_ONCE.max((clients as f32 * seconds / interval).ceil() as usize));
}

/// To one client, or to all that the actor is relevant to. The actor, and those in the arguments, go ahead of the call.
pub(super) fn send_call(world: &mut World, to: Option<ConnectionId>, channel: u8, call: Call) {
    let (actor, mentioned) = (call.actor, call.arguments.actors.clone());
    [actor].iter().chain(&mentioned).for_each(|&id| _ = gather(world, id));
    Net::record(world, |recorder, _, _| {
        if to.is_none() {
            recorder.note_call(call.clone());
        }
    });
    let message = bytes_of(&ToClient::Call(call));
    for_clients(world, to, |sender, id, one| {
        if one.phase == Phase::Joined && sender.bring_up_to_date(id, one, actor) {
            mentioned.iter().for_each(|&other| _ = sender.bring_up_to_date(id, one, other));
            match channel {
                UNRELIABLE => one.held_calls.push((actor, message.clone())),
                _ => one.send_bytes(channel, message.clone()),
            }
        }
    });
}

/// Looks for changes in one actor, if anybody is there to get them. Returns its slot then.
fn gather(world: &mut World, actor: NetId) -> Option<usize> {
    let net = world.resource_mut::<Net>();
    let slot = *net.watcher.replicas.slots.get(&actor).filter(|_| net.has_audience())?;
    Net::with_watcher(world, |world, watcher| watcher.gather(world, slot));
    Net::record(world, |recorder, _, watcher| recorder.note(watcher, slot));
    Some(slot)
}

/// Sends an actor's last values and its unreliable calls of this update, reliably, so that they precede its destruction.
pub(super) fn send_last_update(world: &mut World, actor: NetId) {
    let Some(slot) = gather(world, actor) else { return };
    for_clients(world, None, |sender, _, one| {
        let channel = one.channels[slot];
        if one.phase != Phase::Joined || channel.opened_by == 0 {
            return;
        }
        if sender.replicas.summaries[slot].has_changed_since(channel.acked, channel.ownership) {
            let mut bytes = bytes_of(&ToClient::LastValues(actor));
            sender.replicas.all[slot].write_fields(&mut bytes, Some(channel.acked), channel.ownership.is_owned);
            one.send_bytes(RELIABLE, bytes);
        }
        for (_, call) in one.held_calls.extract_if(.., |(called, _)| *called == actor).collect::<Vec<_>>() {
            one.send_bytes(RELIABLE, call);
        }
    });
}
