//! A glTF file as a map. What loads is played for a few frames.
#![no_main]

use proscenium::{
    engine::{Config, Engine, Launch, Project},
    level::MapSource,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = proscenium_fuzz::write("Level.glb", &proscenium_fuzz::gltf_of(bytes));
    let mut config = Config::new("Level");
    config.import_limits = proscenium_fuzz::import_options().limits;
    let project = Project::new(config).with_map("Level", MapSource::File(file));
    let Ok(mut engine) = Engine::boot(project, &Launch::default(), None) else { return };
    (0..3).for_each(|_| _ = engine.tick(0.05));
});
