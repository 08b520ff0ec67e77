//! A long run with churn, resizes and travel. `PROSCENIUM_SOAK_FRAMES` makes it longer, and `--nocapture` shows the memory.

use std::collections::VecDeque;

use proscenium::{
    asset::{ColorSpace, Light, Material, Shadow, Texture},
    input::Event,
    render::{Backend, Renderer},
    world::{Spawn, StaticMesh},
};

use super::stage::*;
use crate::support::{cube, options};

/// Frames in which it resizes, and travels there and back.
const ROUND: usize = 500;

// SCENE-2
#[test]
fn memory_stays_level() {
    let asked = std::env::var("PROSCENIUM_SOAK_FRAMES").ok().map(|frames| frames.parse::<usize>().unwrap());
    let renderer = Renderer::new(&options(|options| {
        options.backend = if asked.is_some() { Backend::Auto } else { Backend::Noop }
    }));
    let mut game = Game::boot(plain(), &launch("Flat"), Some(renderer.unwrap())).unwrap();
    let (rounds, mut standing, mut first) = (asked.unwrap_or(2000) / ROUND, VecDeque::new(), None);
    for round in 0..rounds {
        for frame in 0..ROUND {
            if frame % 50 == 0 {
                game.engine.handle(&Event::Resized((16 + frame as u32 / 10, 64 - frame as u32 / 10).into()));
            }
            if frame % (ROUND / 2) == 0 {
                game.travel(if frame == 0 { "Arena" } else { "Flat" });
                let sun = Light::directional(Vec3::ONE, 2.0).with_shadow(Shadow::default());
                for light in [sun, Light::directional(Vec3::ONE, 0.5), Light::point(Vec3::ONE, 5.0)] {
                    game.spawn(Spawn::component(light).at(xyz(0.0, 3.0, 0.0))).unwrap();
                }
            }
            for place in 0..5 {
                let texture = Texture::new(2, 2, vec![frame as u8; 16], ColorSpace::Srgb).unwrap();
                let mut material = Material::default();
                material.base_color_texture = Some(texture.into());
                let spawn = Spawn::component(StaticMesh::new(&cube(), material)).at(xyz(place as f32, 1.0, -5.0));
                standing.push_back(game.spawn(spawn).unwrap());
            }
            standing.drain(..standing.len().saturating_sub(100)).for_each(|actor| _ = game.destroy(actor));
            game.run(1);
            game.events();
        }
        notes();
        let (actors, renderer) = (game.actor_count() as u64, game.engine.renderer().unwrap());
        let stats = renderer.flush().map(|()| *renderer.stats()).unwrap();
        let held = [
            actors,
            stats.scenes,
            stats.instance_slots,
            stats.meshes,
            stats.materials,
            stats.textures,
            stats.scene_bytes,
        ];
        assert!(
            round == 0 || (held == *first.get_or_insert(held) && stats.textures == 100),
            "{held:?} after {first:?}"
        );
        if round % (rounds / 10).max(1) == 0 || round + 1 == rounds {
            let process = memory_stats::memory_stats().unwrap().physical_mem as f64 / f64::from(1 << 20);
            println!(
                "frame {}: the process has {process:.1} MiB, and the scene {} bytes",
                stats.frame, stats.scene_bytes
            );
        }
    }
}
