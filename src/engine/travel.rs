//! Requests to travel, and the two legs of a seamless one. Each map loads on another thread while the world ticks on.

use super::{
    context::{Journey, context},
    load,
};
use crate::{
    gameplay::{GameEvent, TravelRequest, Url},
    level::{Map, MapError, MapLibrary, MapLoad},
    net::{Net, NetMode},
    world::{EndPlayReason, World},
};

pub(super) fn update(world: &mut World) {
    // A second server travel waits for the first.
    let is_travelling = world.is_travelling();
    match world.game().request.take_if(|request| !is_travelling || !request.is_server_travel) {
        Some(TravelRequest { url, travel, is_server_travel: false }) => load::open(world, &url, travel),
        Some(request) => {
            server_travel(world, &request).err().into_iter().for_each(|reason| load::fail(world, reason, false))
        }
        None => {}
    }
    if let Some(journey) = context(world).journey.take_if(|journey| journey.load.is_finished())
        && let Err(error) = arrive(world, journey)
    {
        load::fail(world, error.to_string(), true);
    }
}

fn server_travel(world: &mut World, request: &TravelRequest) -> Result<(), String> {
    let url = load::resolve(world, &request.url, request.travel)?;
    if world.net_mode() == NetMode::Client || url.server.is_some() {
        return Err("only a server can take its players along, and only to a map".into());
    }
    if world.mode().and_then(|mode| mode.get(world)).is_some_and(|mode| mode.use_seamless_travel) {
        return begin(world, url).map_err(|error| error.to_string());
    }
    load::open(world, &request.url, request.travel);
    Ok(())
}

pub(super) fn begin(world: &mut World, url: Url) -> Result<(), MapError> {
    let transition = context(world).config.transition_map.clone();
    let library = world.resource_mut::<MapLibrary>();
    let (destination, transition) = (library.find(&url.map)?, transition.map(|name| library.find(&name)).transpose()?);
    world.log_call(None, "Engine", "seamless_travel");
    world.broadcast(GameEvent::PreLoadMap(url.clone()));
    world.mode().into_iter().for_each(|mode| mode.leave_map(world));
    world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.begin_travel(&destination.name));
    world.game().is_travelling = true;
    let name = transition.as_ref().map(|map| map.name.clone()).unwrap_or_default();
    let load = transition.map_or_else(|| MapLoad::Done(Box::new(Ok(Map::default()))), MapLoad::start);
    context(world).journey = Some(Journey { url, destination, transition: Some(name), load });
    Ok(())
}

fn arrive(world: &mut World, Journey { url, destination, transition, load }: Journey) -> Result<(), MapError> {
    let (map, is_final) = (load.finish()?, transition.is_none());
    let mut carried = world.actors_to_carry(!is_final);
    // With nobody at all, it would be taken for a hard travel.
    carried.insert(crate::world::ActorId::NONE);
    load::end_world(world, EndPlayReason::LevelTransition, &carried);
    let name = transition.unwrap_or(destination.name.clone());
    let has_mode = is_final && world.net_mode() != NetMode::Client;
    if is_final {
        (world.game().url, world.game().is_travelling) = (url.clone(), false);
    }
    load::enter_map(world, &name, map, has_mode)?;
    for controller in
        (0..world.local_players().len()).filter_map(|index| world.local_controller(index)).collect::<Vec<_>>()
    {
        controller.notify_loaded_world(world, &name, is_final);
    }
    if !is_final {
        world.begin_play_in_subsystems();
        world.begin_play();
        let load = MapLoad::start(destination.clone());
        context(world).journey = Some(Journey { url, destination, transition: None, load });
        return Ok(());
    }
    world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.arrive(&name));
    world.mode().into_iter().for_each(|mode| mode.post_seamless_travel(world));
    load::start_or_await_play(world);
    world.broadcast(GameEvent::PostLoadMap(name));
    Ok(())
}
