//! What the server does with its clients' messages. It trusts none of them.

use super::{
    ConnectionId, Net, NetEvent,
    connection::Phase,
    message::{PROTOCOL, ToClient, ToServer, take, wrong_protocol},
    replication::replicated_classes,
    rpc,
    server::Server,
    watcher::Watcher,
};
use crate::{level::Levels, world::World};

impl Server {
    pub(super) fn poll(world: &mut World) -> Option<NetEvent> {
        loop {
            let server = world.resource_mut::<Net>().server.as_mut()?;
            if let Some(event) = server.events.pop_front() {
                return Some(event);
            }
            let (id, bytes) = server.inbox.pop_front()?;
            if let Err(offence) = Self::handle(world, id, &bytes) {
                world.kick(id, &offence);
            }
        }
    }

    pub(super) fn handle(world: &mut World, id: ConnectionId, bytes: &[u8]) -> Result<(), String> {
        if let Some((0u32, protocol)) = take::<(u32, u32)>(&mut &*bytes)
            && protocol != PROTOCOL
        {
            return Err(wrong_protocol(protocol));
        }
        let message = take(&mut &*bytes).ok_or("a message could not be read")?;
        let classes = matches!(message, ToServer::Hello { .. }).then(|| replicated_classes(world));
        let levels = world.resource_mut::<Levels>().wanted().count();
        let Net { server: Some(server), watcher: Watcher { replicas, .. }, .. } = world.resource_mut::<Net>() else {
            return Ok(());
        };
        let Some(one) = server.connections.get_mut(&id) else { return Ok(()) };
        let shown = match (message, one.phase) {
            (_, Phase::Closing) => return Ok(()),
            (ToServer::Hello { classes: theirs, options, .. }, Phase::Greeting) => {
                server.classes = classes.unwrap_or_default();
                if !server.classes.iter().map(|(_, digest)| digest).eq(&theirs) {
                    let odd = server.classes.iter().find(|(_, digest)| !theirs.contains(digest));
                    let why =
                        odd.map_or("it has more".into(), |(name, _)| format!("its {name} is missing or different"));
                    return Err(format!("the client's replicated classes are not the server's: {why}"));
                }
                one.phase = Phase::Waiting;
                server.events.push_back(NetEvent::Hello(id, options));
                return Ok(());
            }
            (ToServer::Hello { .. }, _) => return Err("it said hello twice".into()),
            (ToServer::Loaded { epoch }, Phase::Loading | Phase::Joined)
                if epoch == server.epoch && one.loaded_epoch != Some(epoch) =>
            {
                (one.phase, one.loaded_epoch) = (Phase::Joined, Some(epoch));
                server.events.push_back(NetEvent::Loaded(id));
                0
            }
            // A client may be there before the server, which then cannot tell how many levels there are.
            (ToServer::Level { epoch, level, is_visible }, Phase::Joined) if epoch == server.epoch && level > 0 => {
                one.visible_levels.retain(|&listed| listed != level);
                if one.visible_levels.len() > if server.map.is_some() { levels } else { 1024 } {
                    return Err("it reported levels that the map does not have".into());
                }
                if !is_visible {
                    let in_level =
                        replicas.summaries.iter().enumerate().filter(|(_, summary)| summary.level == Some(level));
                    in_level.for_each(|(slot, _)| _ = one.close_channel(slot));
                    return Ok(());
                }
                level
            }
            (ToServer::Ack(ack), _) => {
                one.acknowledge(ack);
                return Ok(());
            }
            (ToServer::Call(call), Phase::Joined) => return rpc::receive(world, Some(id), &call),
            _ => return Ok(()),
        };
        one.visible_levels.push(shown);
        one.last_viewpoint = None;
        let destroyed = replicas
            .destroyed
            .iter()
            .filter(|id| server.map.is_some() && id.placement().is_some_and(|(level, _)| level == shown));
        destroyed.for_each(|&actor| one.send(&ToClient::Destroy { actor, is_transition: false }));
        Ok(())
    }
}
