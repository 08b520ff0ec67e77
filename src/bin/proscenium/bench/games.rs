//! The workloads that run the whole engine: a crowd of AI characters, and a server with its clients.

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use proscenium::{
    asset::{Material, Transform},
    class::{Classes, SpawnClass},
    engine::{Config, Engine, Launch, Project},
    gameplay::{
        BaseMode, BaseViewportClient, CharacterMesh, Controller, ControllerId, LocalPlayerId, PawnId, Player,
        ThisObject, ViewportClient,
    },
    glam::{Vec2, Vec3},
    input::Event,
    level::{Map, Placement},
    render::Renderer,
    world::{Actor, ThisActor, World},
};
use serde_json::Value;

use super::{
    Stamp,
    measure::{Sample, report},
    plan::Plan,
};
use crate::demo::robot;

const FRAME: f32 = 1.0 / 60.0;

/// Walks from one random point to the next, around where it started.
#[derive(Clone, Default)]
struct Wanderer {
    home: Option<Vec3>,
}

impl Actor for Wanderer {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let controller = this.as_controller();
        if controller.goal(this.world).is_none()
            && controller.is_local(this.world)
            && controller.pawn(this.world).is_some()
        {
            let (here, angle) = (controller.focal_location(this.world), this.world.random() * std::f32::consts::TAU);
            let goal = *this.home.get_or_insert(here) + Vec3::new(angle.cos(), 0.0, angle.sin()) * 12.0;
            controller.move_to(this.world, goal, 1.0);
        }
    }
}

impl Controller for Wanderer {}

/// A replicated actor. One in ten circles for ever, and each changes its property every ten seconds.
#[derive(Clone, Default)]
struct Drone {
    number: usize,
    age: f32,
    charge: u32,
}

impl Actor for Drone {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if !this.world.has_authority(this.id()) {
            _ = this.world.set_tick(this.id(), proscenium::world::Tick::DISABLED);
            return;
        }
        this.age += seconds;
        this.charge = (this.age / 10.0 + this.number as f32 / 97.0) as u32;
        if this.number.is_multiple_of(10) {
            let (at, step) = (this.transform(), Vec2::from_angle(this.age) * 3.0 * seconds);
            this.set_transform(Transform { translation: at.translation + Vec3::new(step.x, 0.0, step.y), ..at });
        }
    }
}

/// Sees the whole field from above.
#[derive(Default)]
struct Overhead;

impl ViewportClient for Overhead {
    fn adjust_view(this: &mut ThisObject<'_, Self>, player: LocalPlayerId, view: &mut proscenium::command::View) {
        BaseViewportClient::adjust_view(this, player, view);
        let reach = this
            .world
            .actors_of_class("PlayerStart")
            .filter_map(|start| this.world.position(start).ok())
            .fold(0.0, |most: f32, at| most.max(at.x));
        view.world_from_view =
            Transform::from_xyz(0.0, 2.0 * reach + 30.0, 1.5 * reach + 20.0).looking_at(Vec3::ZERO).into();
    }
}

/// Evenly over a square of this side.
pub(super) fn spot(index: usize, count: usize, side: f32) -> Transform {
    let across = (count as f32).sqrt().ceil() as usize;
    let [x, z] = [index % across, index / across].map(|cell| ((cell as f32 + 0.5) / across as f32 - 0.5) * side);
    Transform::from_xyz(x, 0.0, z)
}

/// A floor with a start for each character, and between every four starts a step or a wall.
fn field(characters: usize, side: f32) -> Map {
    let (stone, half_pitch) =
        (Arc::new(Material::new(Vec3::splat(0.4))), side / (characters as f32).sqrt().ceil() / 2.0);
    let floor = Placement::block(Vec3::new(side + 40.0, 1.0, side + 40.0), stone.clone())
        .at(Transform::from_xyz(0.0, -0.5, 0.0));
    let obstacles = [0.3, 2.0].map(|height| Placement::block(Vec3::new(1.5, 2.0 * height, 1.5), stone.clone()));
    (0..characters).fold(Map::default().set("mode", "Field").with(floor), |map, index| {
        let start = spot(index, characters, side);
        let beside = Transform::from_translation(start.translation + Vec3::new(half_pitch, 0.0, half_pitch));
        let map = map.with(Placement::of_class("PlayerStart").at(start));
        if index.is_multiple_of(4) { map.with(obstacles[index / 4 % 2].clone().at(beside)) } else { map }
    })
}

pub(super) fn project(map: impl Fn() -> Map + Send + Sync + 'static, is_drawn: bool) -> Result<Project> {
    let robot = is_drawn.then(robot::character).transpose()?.map(Arc::new);
    let classes = move |classes: &mut Classes| {
        let robot = robot.clone();
        classes.viewport_client::<Overhead>("Overhead");
        classes.variant("Walker", "Character").defaults(|mesh: &mut CharacterMesh| mesh.model = robot);
        classes.controller::<Wanderer>("WanderingAi", "AiController");
        classes.controller::<Wanderer>("WanderingPlayer", "PlayerController");
        classes.variant("Field", "BaseMode").defaults(|mode: &mut BaseMode| {
            (mode.pawn_class, mode.controller_class) = (Some("Walker"), "WanderingPlayer")
        });
        classes
            .actor::<Drone>("Drone", "Actor")
            .replicates(|net| net.has_movement = true)
            .replicated("charge", |drone: &mut Drone| &mut drone.charge);
    };
    let mut config = Config::new("Field");
    config.classes.viewport_client = "Overhead".into();
    Ok(Project::new(config).with_module(("Bench", classes)).with_map("Field", map))
}

fn launch(url: String, seed: usize) -> Launch {
    let mut launch = Launch::default();
    (launch.url, launch.seed, launch.net.bind) =
        (Some(url), Some(seed as u64), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    launch
}

/// Refuses to report a run in which they stood still.
pub(super) fn check_walking(world: &World, count: usize) -> Result<()> {
    let pawns = world.controllers().into_iter().filter_map(|controller| controller.pawn(world));
    let speeds: Vec<_> = pawns.filter_map(|pawn| Some(pawn.movement(world)?.velocity().length())).collect();
    let mean = speeds.iter().sum::<f32>() / count as f32;
    ensure!(
        speeds.len() == count && (mean > 2.0 || count < 8),
        "{} of {count} characters are there, at {mean:.1} m/s",
        speeds.len()
    );
    Ok(())
}

/// The frames of `engine`, after a warm-up. What `between` does is not timed.
fn time(plan: &Plan<'_>, engine: &mut Engine, mut between: impl FnMut() -> Result<()>) -> Result<Vec<Sample>> {
    let (mut samples, started) = (Vec::new(), Instant::now());
    while samples.len() < plan.frames
        && (samples.len() < 3 || plan.args.seconds.is_none_or(|limit| started.elapsed().as_secs_f32() < limit))
    {
        between()?;
        let mut stamp = Stamp::now();
        engine.tick(FRAME)?;
        let (cost, stats) = (stamp.lap(), engine.renderer().map(|renderer| *renderer.stats()).unwrap_or_default());
        samples.push(Sample { cost, game: cost.wall, stats });
    }
    Ok(samples)
}

/// Gives a new character a new controller of a class.
pub(super) fn add_walker(world: &mut World, controller: SpawnClass<'_>, at: Transform) -> Result<()> {
    let (pawn, controller) = (world.spawn_class(SpawnClass::new("Walker").at(at))?, world.spawn_class(controller)?);
    let (controller, pawn) =
        ControllerId::of(world, controller).zip(PawnId::of(world, pawn)).context("a character is gone")?;
    controller.possess(world, pawn);
    Ok(())
}

/// An engine that draws the map `Field` from above.
pub(super) fn boot_spectator(plan: &Plan<'_>, project: Project) -> Result<Engine> {
    let renderer = Renderer::new(&plan.args.gpu.options())?;
    Ok(Engine::boot(project, &launch("?SpectatorOnly".into(), 1), Some(renderer))?)
}

/// Times an engine's characters after this many frames, which need not be drawn.
pub(super) fn time_characters(plan: &Plan<'_>, engine: &mut Engine, warm_up: usize) -> Result<Value> {
    (0..warm_up).try_for_each(|_| engine.tick(FRAME).map(drop))?;
    engine.handle(&Event::Resized(plan.size));
    (0..3).try_for_each(|_| engine.tick(FRAME).map(drop))?;
    let samples = time(plan, engine, || Ok(()))?;
    if let Some(file) = plan.args.screenshot.clone() {
        let (sender, picture) = std::sync::mpsc::channel();
        engine.world_mut().request_screenshot(move |image| _ = sender.send(image));
        engine.tick(FRAME)?;
        crate::output::write_png(&file, &picture.try_recv()?)?;
    }
    let adapter = engine.renderer().map(|renderer| renderer.adapter());
    let mut report = report(plan, adapter, (plan.n, "character frames/s"), &samples);
    report["frame_ms_mean"] = mean_ms(&samples).into();
    Ok(report)
}

fn mean_ms(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.cost.wall).sum::<Duration>().as_secs_f64() * 1e3 / samples.len() as f64
}

pub fn crowd(plan: &Plan<'_>) -> Result<Value> {
    let (count, side) = (plan.n, (plan.n as f32).sqrt() * 4.0);
    let mut engine = boot_spectator(plan, project(move || field(count, side), true)?)?;
    (0..count).try_for_each(|index| {
        add_walker(engine.world_mut(), SpawnClass::new("WanderingAi"), spot(index, count, side))
    })?;
    // Two seconds for them to spread out and meet.
    let report = time_characters(plan, &mut engine, 120)?;
    check_walking(engine.world(), count).map(|()| report)
}

pub fn server(plan: &Plan<'_>) -> Result<Value> {
    const SIDE: f32 = 400.0;
    let players = plan.args.players;
    let mut own = launch(format!("?MaxPlayers={players}"), 0);
    own.is_dedicated = true;
    let mut server = Engine::boot(project(move || field(players, SIDE), false)?, &own, None)?;
    for number in 0..plan.n {
        let drone =
            SpawnClass::new("Drone").at(spot(number, plan.n, SIDE)).with(|drone: &mut Drone| drone.number = number);
        server.world_mut().spawn_class(drone)?;
    }
    let address = server.world().listen_address().context("the server does not listen")?;
    let mut clients = Vec::new();
    let tick_clients =
        |clients: &mut Vec<Engine>| clients.iter_mut().try_for_each(|client| client.tick(FRAME).map(drop));
    // They join one a frame, and have four seconds to be sent their surroundings.
    for frame in 0..players + 240 {
        if frame < players {
            clients.push(Engine::boot(
                project(move || field(players, SIDE), false)?,
                &launch(address.to_string(), frame + 1),
                None,
            )?);
        }
        tick_clients(&mut clients)?;
        server.tick(FRAME)?;
    }
    let sent = |world: &World| -> Vec<u64> {
        let remote = world
            .controllers()
            .into_iter()
            .filter_map(|one| if let Some(Player::Remote(id)) = one.player(world) { Some(id) } else { None });
        remote.filter_map(|id| Some(world.net_stats(Some(id))?.bytes_to_client)).collect()
    };
    let before = sent(server.world());
    let samples = time(plan, &mut server, || Ok(tick_clients(&mut clients)?))?;
    check_walking(server.world(), players)?;
    let most = sent(server.world()).iter().zip(before).map(|(now, before)| now - before).max().unwrap_or(0);
    let mut report = report(plan, None, (plan.n + players, "actor frames/s"), &samples);

    report["players"] = players.into();
    report["frame_ms_mean"] = mean_ms(&samples).into();
    report["client_bytes_per_second"] = (most * 60 / samples.len() as u64).into();
    report["actors_per_client"] =
        (clients.iter().map(|client| client.world().actors_of_class("Drone").count()).sum::<usize>() / players).into();
    Ok(report)
}
