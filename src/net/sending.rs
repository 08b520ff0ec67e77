//! When the server sends: its updates, its calls, and the last word on an actor.

use super::{
    connection::{Connection, ConnectionId, Phase},
    message::{Call, NetId, ToClient, bytes_of},
    recorder::Recorder,
    sender::Sender,
    server::Server,
    state::Net,
    transport::{RELIABLE, UNRELIABLE},
};
use crate::world::World;

/// An update for more clients than this is spread over the frames until the next, so that all frames cost about the same.
const CLIENTS_AT_ONCE: usize = 32;

/// Works on the clients that `choose` names. No hook runs meanwhile, so the server can be out of the world.
fn for_clients<Ids: IntoIterator<Item = ConnectionId>>(
    world: &mut World,
    choose: impl FnOnce(&mut Server) -> Ids,
    mut work: impl FnMut(&mut Sender<'_>, ConnectionId, &mut Connection),
) {
    Net::with_replicas(world, |world, replicas| {
        let Some(mut server) = world.resource_mut::<Net>().server.take() else { return };
        let ids = choose(&mut server);
        let Server { transport, connections, classes, epoch, map, now, .. } = &mut *server;
        let mut sender =
            Sender { world, replicas, transport, classes, epoch: *epoch, has_map: map.is_some(), now: *now };
        for id in ids {
            if let Some(one) = connections.get_mut(&id) {
                one.reserve(sender.replicas.summaries.len());
                work(&mut sender, id, one);
            }
        }
        world.resource_mut::<Net>().server = Some(server);
    });
}

fn everyone(server: &mut Server) -> Vec<ConnectionId> {
    server.connections.keys().copied().collect()
}

pub(super) fn send_frame(world: &mut World, seconds: f32) {
    let net = world.resource_mut::<Net>();
    net.since_update += seconds;
    let (rate, interval) = (net.tuning.bytes_per_second as f32, net.tuning.update_rate.recip());
    let clients = net.server.as_ref().map_or(0, |server| server.connections.len());
    let serve = |world: &mut World, most: usize| {
        let next = |server: &mut Server| server.unserved.drain(..most.min(server.unserved.len())).collect::<Vec<_>>();
        for_clients(world, next, |sender, id, one| sender.serve(id, one, rate));
    };
    if !net.has_audience() {
        return;
    }
    // An interval of whole frames is met, whichever way their sum was rounded.
    if net.since_update + 1e-3 >= interval {
        net.since_update = 0.0;
        serve(world, usize::MAX);
        Net::with_replicas(world, |world, replicas| replicas.begin_update(world));
        Net::record(world, Recorder::write_update);
        world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.unserved = everyone(server).into());
    } else {
        let share = net.since_update / interval;
        Net::with_replicas(world, |world, replicas| replicas.gather_ahead(world, share));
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
    for_clients(
        world,
        |server| to.map_or_else(|| everyone(server), |to| vec![to]),
        |sender, id, one| {
            if one.phase == Phase::Joined && sender.bring_up_to_date(id, one, actor) {
                mentioned.iter().for_each(|&other| _ = sender.bring_up_to_date(id, one, other));
                match channel {
                    UNRELIABLE => one.held_calls.push((actor, message.clone())),
                    _ => one.send_bytes(sender.transport, channel, message.clone()),
                }
            }
        },
    );
}

/// Looks for changes in one actor, if anybody is there to get them. Returns its slot then.
fn gather(world: &mut World, actor: NetId) -> Option<usize> {
    let net = world.resource_mut::<Net>();
    let slot = *net.replicas.slots.get(&actor).filter(|_| net.has_audience())?;
    Net::with_replicas(world, |world, replicas| replicas.gather(world, slot));
    Net::record(world, |recorder, world, replicas| recorder.note(world, replicas, slot));
    Some(slot)
}

/// Sends an actor's last values and its unreliable calls of this update, reliably, so that they precede its destruction.
pub(super) fn send_last_update(world: &mut World, actor: NetId) {
    let Some(slot) = gather(world, actor) else { return };
    for_clients(world, everyone, |sender, _, one| {
        let channel = one.channels[slot];
        if one.phase != Phase::Joined || channel.opened_by == 0 {
            return;
        }
        if sender.replicas.summaries[slot].has_changed_since(channel.acked, channel.ownership) {
            let mut bytes = bytes_of(&ToClient::LastValues(actor));
            sender.replicas.all[slot].write_fields(&mut bytes, Some(channel.acked), channel.ownership.is_owned);
            one.send_bytes(sender.transport, RELIABLE, bytes);
        }
        for (_, call) in one.held_calls.extract_if(.., |(called, _)| *called == actor).collect::<Vec<_>>() {
            one.send_bytes(sender.transport, RELIABLE, call);
        }
    });
}
