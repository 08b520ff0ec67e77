//! A match's replay. What opens is played, sought in, and played on.
#![no_main]

use proscenium::{
    class::Classes,
    engine::{Config, Engine, Launch, Project},
    level::Map,
    net::Rpc,
    world::Actor,
};

const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/replay-1/yard.replay");

#[derive(Clone, Default)]
struct Counter(u32);
impl Actor for Counter {}

/// Those that the fixture names.
fn register(classes: &mut Classes) {
    let counter = classes.actor::<Counter>("Counter", "Actor").replicated("count", |own: &mut Counter| &mut own.0);
    counter.rpc(Rpc::<u32>::multicast("ring"), |_, _| {});
    classes.variant("Relic", "Counter");
    classes.variant("Badge", "PlayerState");
}

fn plant() {
    // A short one mutates faster.
    for length in [1500, FIXTURE.len()] {
        proscenium_fuzz::plant("replay", &FIXTURE[..length]);
    }
}

libfuzzer_sys::fuzz_target!(init: plant(), |bytes: &[u8]| {
    let project = Project::new(Config::new("Flat")).with_module(("Fuzz", register));
    let project = project.with_map("Flat", Map::default).with_map("Yard", Map::default);
    let mut engine = Engine::boot(project, &Launch::default(), None).unwrap();
    if engine.world_mut().play_replay(proscenium_fuzz::write("input.replay", bytes)).is_err() {
        return;
    }
    engine.world_mut().set_replay_speed(16.0);
    for frame in 0..16 {
        if frame == 12 {
            engine.world_mut().seek_replay(2.0);
        }
        _ = engine.tick(0.05);
    }
});
