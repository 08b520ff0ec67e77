//! What the engine does when a client comes, goes or arrives, and when its own server speaks.

use super::{
    context::{Joining, context},
    load, travel,
};
use crate::{
    gameplay::{GameEvent, Login, Player, Url},
    level::LevelEvent,
    net::{ConnectionId, Net, NetEvent},
    world::{EndPlayReason, World},
};

pub(super) fn receive(world: &mut World, seconds: f32) {
    let _span = tracing::info_span!("net receive").entered();
    Net::receive(world, seconds);
    while let Some(event) = Net::poll(world) {
        match event {
            NetEvent::Hello(id, options) => {
                greet(world, id, &options).err().into_iter().for_each(|reason| world.kick(id, &reason))
            }
            NetEvent::Loaded(id) => admit(world, id).err().into_iter().for_each(|reason| world.kick(id, &reason)),
            NetEvent::Left(id, reason) => see_off(world, id, &reason),
            from_server => follow(world, from_server).err().into_iter().for_each(|reason| {
                world.resource_mut::<Net>().client = None;
                load::fail(world, reason, true);
            }),
        }
    }
    Net::smooth(world, seconds);
    let is_caught_up = world.resource_mut::<Net>().client.as_ref().is_some_and(|client| client.is_caught_up());
    let has_begun = world.game_state().and_then(|state| state.get(world)).is_some_and(|state| state.has_begun_play());
    if is_caught_up && has_begun && std::mem::take(&mut context(world).awaits_play) {
        load::start_play(world);
    }
}

pub(super) fn send(world: &mut World, seconds: f32) {
    world.update_recording();
    if (world.resource_mut::<Net>().server.is_some() || world.is_recording()) && !world.is_travelling() {
        world.game_state().into_iter().for_each(|state| state.note_levels(world));
        world.update_pings(seconds);
    }
    Net::send(world, seconds);
}

/// A client's options reach the mode's login hooks, and nothing else.
fn greet(world: &mut World, id: ConnectionId, options: &str) -> Result<(), String> {
    let mut url = options.parse::<Url>().map_err(|error| error.to_string())?;
    (url.server, url.map) = (None, String::new());
    let Some(connection) = world.resource_mut::<Net>().server.as_mut().and_then(|server| server.connection(id)) else {
        return Ok(());
    };
    let login = Login {
        url,
        player: Player::Remote(id),
        unique_id: Some(connection.unique_id()),
        address: Some(connection.address()),
    };
    world.mode().ok_or("the server has no game")?.pre_login(world, &login)?;
    world.resource_mut::<Joining>().0.insert(id, login);
    world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.approve(id));
    Ok(())
}

fn admit(world: &mut World, id: ConnectionId) -> Result<(), String> {
    let Some(mode) = world.mode() else { return Ok(()) };
    if let Some(login) = world.resource_mut::<Joining>().0.remove(&id) {
        return mode.admit(world, &login).map(drop);
    }
    let carried = world.controllers().into_iter().find(|one| one.player(world) == Some(Player::Remote(id)));
    carried.into_iter().for_each(|controller| mode.receive_carried(world, controller));
    Ok(())
}

fn see_off(world: &mut World, id: ConnectionId, reason: &str) {
    world.resource_mut::<Joining>().0.remove(&id);
    world.print(format_args!("A client is gone: {reason}."));
    let own: Vec<_> = world.controllers().into_iter().filter(|&one| world.owning_connection(one) == Some(id)).collect();
    own.into_iter().for_each(|controller| _ = world.destroy(controller.actor()));
}

fn follow(world: &mut World, event: NetEvent) -> Result<(), String> {
    let mut url = world.game().url.clone();
    match event {
        NetEvent::Welcome(map) => {
            url.map = map;
            load::load_map(world, &url, true)
        }
        NetEvent::Travel(map) => {
            url.map = map;
            travel::begin(world, url).map_err(|error| error.to_string())
        }
        NetEvent::Reconnect => {
            load::end_world(world, EndPlayReason::LevelTransition, &Default::default());
            let Net { client, options, .. } = world.resource_mut();
            client.as_mut().map_or(Ok(()), |client| client.reconnect(options)).map_err(|error| error.to_string())
        }
        NetEvent::Closed(reason) => Err(format!("disconnected: {reason}")),
        NetEvent::Hello(..) | NetEvent::Loaded(_) | NetEvent::Left(..) => Ok(()),
    }
}

pub(super) fn on_level_event(world: &mut World, event: LevelEvent) {
    if let (LevelEvent::Shown(level, _) | LevelEvent::Hidden(level, _), Some(client)) =
        (&event, &mut world.resource_mut::<Net>().client)
    {
        client.report_level(*level, matches!(event, LevelEvent::Shown(..)));
    }
    Net::note_level_shown(world);
    if matches!(event, LevelEvent::Shown(..)) {
        Net::spawn_recorded(world);
    }
    world.broadcast(match event {
        LevelEvent::Shown(_, name) => GameEvent::LevelShown(name),
        LevelEvent::Hidden(_, name) => GameEvent::LevelHidden(name),
        LevelEvent::Warning(warning) => GameEvent::Warning(warning),
        LevelEvent::Failed(error) => GameEvent::Failure(error.to_string()),
    });
}
