//! Browsing, and the blocking load of a map.

use rustc_hash::FxHashSet;

use super::{
    address::parse_url,
    context::{context, forget_joining},
};
use crate::{
    gameplay::{GameEvent, Scope, Travel, Url, WorldSettings},
    level::{LevelState, Levels, Map, MapError, MapLibrary},
    net::{Client, Net, Server},
    world::{ActorId, EndPlayReason, World},
};

pub(super) fn resolve(world: &mut World, text: &str, travel: Travel) -> Result<Url, String> {
    let mut url = parse_url(text, world.resource_mut())?;
    if travel == Travel::Relative {
        url = url.inheriting(&world.game().url);
    }
    if url.server.is_none() && url.map.is_empty() {
        let default = parse_url(&context(world).config.default_map.clone(), world.resource_mut())?;
        (url.server, url.map) = (default.server.clone(), default.map.clone());
        url = url.inheriting(&default);
    }
    Ok(url)
}

pub(super) fn open(world: &mut World, text: &str, travel: Travel) {
    let engine = context(world).engine;
    if let Err(reason) = resolve(world, text, travel).and_then(|url| engine.browse(world, &url)) {
        fail(world, reason, false);
    }
}

/// If there is no world to stay in, or `is_lost` says that this one is of no use, it falls back on the default map.
pub(super) fn fail(world: &mut World, reason: String, is_lost: bool) {
    world.broadcast(GameEvent::Failure(reason.clone()));
    if world.game().map.is_some() && !is_lost {
        return;
    }
    if std::mem::replace(&mut context(world).is_falling_back, true) {
        return context(world).fatal = Some(reason);
    }
    world.game().map = None;
    open(world, "", Travel::Absolute);
    // A default that is a server has yet to prove itself.
    context(world).is_falling_back = world.resource_mut::<Net>().client.is_some();
}

pub(super) fn browse(world: &mut World, url: &Url) -> Result<(), String> {
    let Some((host, port)) = &url.server else { return load_map(world, url, false) };
    let Some(&player) = world.local_players().first() else {
        return Err("a dedicated server cannot join another".into());
    };
    let found = world.resource_mut::<Net>().options.resolver.address_of(host);
    let address = (found.map_err(|error| format!("cannot find {host}: {error}"))?, *port).into();
    let old = std::mem::replace(&mut world.game().url, url.clone());
    let mut options = player.login(world).url;
    (options.server, options.map) = (None, String::new());
    let client = Client::connect(world, address, options.to_string()).inspect_err(|_| world.game().url = old);
    let client = client.map_err(|error| error.to_string())?;
    leave_game(world);
    world.resource_mut::<Net>().client = Some(client);
    Ok(())
}

/// Makes way for a server's game, or a replay.
pub(super) fn leave_game(world: &mut World) {
    world.end_recording();
    leave_network(world, "the host has left");
    end_world(world, EndPlayReason::LevelTransition, &FxHashSet::default());
    world.local_players().into_iter().skip(1).for_each(|other| world.remove_local_player(other));
}

pub(super) fn leave_network(world: &mut World, reason: &str) {
    let net = world.resource_mut::<Net>();
    net.client = None;
    net.end_replay();
    net.server.take().into_iter().for_each(|server| server.shut_down(reason));
}

pub(super) fn end_world(world: &mut World, reason: EndPlayReason, carried: &FxHashSet<ActorId>) {
    let had_map = world.game().map.take().is_some();
    if carried.is_empty() {
        forget_joining(world);
        (context(world).journey, world.game().is_travelling) = (None, false);
    }
    context(world).awaits_play = false;
    world.log_call(None, "World", "destroy_world");
    world.forget_navigation();
    world.leave_map(reason, carried);
    world.resource_mut::<Levels>().clear();
    world.resource_mut::<Net>().leave_map();
    world.close_scope(Scope::World);
    if had_map {
        world.broadcast(GameEvent::WorldCleanup);
    }
}

/// A client keeps its connection if the server has named the map.
pub(super) fn load_map(world: &mut World, url: &Url, is_for_server: bool) -> Result<(), String> {
    load_map_then(world, url, is_for_server, |_| {})
}

/// The same, with a step just before play begins.
pub(super) fn load_map_then(
    world: &mut World,
    url: &Url,
    is_for_server: bool,
    before_play: impl FnOnce(&mut World),
) -> Result<(), String> {
    let found = world.resource_mut::<MapLibrary>().find(&url.map).map_err(|error| error.to_string())?;
    let net = world.resource_mut::<Net>();
    let listens = !is_for_server && (net.is_dedicated || url.is_set("listen"));
    let new_server = (listens && net.server.is_none())
        .then(|| Server::listen(&net.options))
        .transpose()
        .map_err(|error| error.to_string())?;
    world.log_call(None, "Engine", "load_map");
    world.broadcast(GameEvent::PreLoadMap(url.clone()));
    world.mode().into_iter().for_each(|mode| mode.leave_map(world));
    match &mut world.resource_mut::<Net>().server {
        Some(server) if listens => server.begin_hard_travel(),
        _ if is_for_server => {}
        _ => leave_network(world, "the host has left"),
    }
    end_world(world, EndPlayReason::LevelTransition, &FxHashSet::default());
    let net = world.resource_mut::<Net>();
    net.server = net.server.take().or(new_server);
    world.game().url = url.clone();
    let instance = world.game().instance;
    instance.preload_content(world, url);
    world.log_call(None, "World", "read_map");
    found
        .load()
        .and_then(|map| enter_map(world, &found.name, map, !is_for_server))
        .map_err(|error| error.to_string())?;
    context(world).is_falling_back = false;
    if let Some(mode) = world.mode() {
        world.resource_mut::<Net>().server.iter_mut().for_each(|server| server.arrive(&found.name));
        for player in world.local_players() {
            let login = player.login(world);
            mode.admit(world, &login)
                .err()
                .into_iter()
                .for_each(|why| world.print_warning(format_args!("a local player cannot join: {why}")));
        }
    }
    before_play(world);
    start_or_await_play(world);
    world.broadcast(GameEvent::PostLoadMap(found.name));
    Ok(())
}

/// From a map that has been read to actors that are initialized.
pub(super) fn enter_map(world: &mut World, name: &str, mut map: Map, has_mode: bool) -> Result<(), MapError> {
    let (sublevels, environment) = (std::mem::take(&mut map.sublevels), map.environment.take());
    let settings_class = context(world).config.classes.world_settings.clone();
    let (prepared, warnings) = map.prepare(world, Some(&settings_class))?;
    warnings.into_iter().for_each(|warning| world.print_warning(warning));
    let actors = world.place_map(prepared, sublevels);
    (world.game().map, world.game().settings) = (Some(name.into()), actors[0]);
    let settings = world.part_mut::<WorldSettings>(actors[0]).map(|settings| {
        settings.environment = environment.or(settings.environment.take());
        settings.gravity
    });

    world.log_call(None, "World", "init_world");
    world.set_gravity(settings.unwrap_or_default());
    world.open_scope(Scope::World);
    world.broadcast(GameEvent::WorldInit);
    let url = world.game().url.clone();
    if has_mode {
        spawn_mode(world, &url);
    }
    world.stream_always_loaded(LevelState::Loaded);

    world.log_call(None, "World", "initialize_actors_for_play");
    actors.iter().for_each(|&actor| _ = world.register_placed(actor, &mut usize::MAX.clone()));
    world.admit(&actors, false);
    world.stream_always_loaded(LevelState::Visible);
    world.mode().filter(|_| has_mode).into_iter().for_each(|mode| mode.init_game(world, &url));
    world.initialize_actors_for_play();
    Ok(())
}

fn spawn_mode(world: &mut World, url: &Url) {
    let (instance, default) = (world.game().instance, context(world).config.classes.default_mode.clone());
    let named = [
        url.option("game").map(Into::into),
        world.world_settings().and_then(|settings| settings.mode.clone()),
        Some(default),
    ];
    let known = named.into_iter().flatten().find_map(|name| {
        let class = world.class_of_kind(&name, "BaseMode");
        class.inspect_err(|error| world.print_warning(format_args!("a mode is passed over: {error}"))).ok()
    });
    let chosen = known.map_or("BaseMode", |class| class.name);
    let class = instance.override_mode_class(world, url, chosen).unwrap_or(chosen);
    if let Err(error) = world.spawn_of_kind("BaseMode", class, |spawn| spawn) {
        world.print_warning(format_args!("a plain BaseMode is used: {error}"));
        _ = world.spawn_of_kind("BaseMode", "BaseMode", |spawn| spawn);
    }
}

pub(super) fn start_or_await_play(world: &mut World) {
    if world.resource_mut::<Net>().client.is_none() {
        return start_play(world);
    }
    context(world).awaits_play = true;
    Client::report_loaded(world);
}

pub(super) fn start_play(world: &mut World) {
    world.log_call(None, "World", "begin_play");
    world.broadcast(GameEvent::WorldBeginPlay);
    world.begin_play_in_subsystems();
    match world.mode() {
        Some(mode) => mode.start_play(world),
        None => world.begin_play(),
    }
}
