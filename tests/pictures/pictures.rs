//! Draws a fixed set of scenes, so that `scripts/compare-pictures` can compare two builds byte for byte.
//!
//! `pictures draw FOLDER` writes every scene's pictures on Vulkan and OpenGL, with both kinds of culling.
//! `pictures store FOLDER` writes the files that a release must keep opening: see `tests/fixtures/README.md`.
//! `pictures replay FOLDER` writes each frame of each capture in it, for `scripts/test-web` to compare a browser with.
//!
//! It uses only the first release's API, so that it also builds against that release.

#[path = "../../assets/generator/glb.rs"]
#[expect(dead_code, reason = "the map has no skinned mesh")]
mod glb;
mod museum;
mod props;
mod scenes;
mod stage;
mod visit;

use std::{fs::File, path::Path};

use props::Props;
use proscenium::render::{Backend, Culling, Renderer, RendererOptions};
use scenes::{FLOAT_TARGET_SCENES, SCENES};
use stage::{Result, SIZE, Shot, Stage};

fn main() -> Result {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, folder] if command == "draw" => draw(folder.as_ref()),
        [command, folder] if command == "store" => store(folder.as_ref()),
        [command, folder] if command == "replay" => replay(folder.as_ref()),
        _ => Err("usage: pictures draw|store|replay FOLDER".into()),
    }
}

fn draw(folder: &Path) -> Result {
    let props = Props::new()?;
    for backend in [Backend::Vulkan, Backend::Gl] {
        for culling in [Culling::Cpu, Culling::Gpu] {
            let mut options = RendererOptions::default();
            (options.backend, options.culling) = (backend, culling);
            let mut renderer = Renderer::new(&options)?;
            let folder = folder.join(format!("{backend:?}-{culling:?}").to_lowercase());
            std::fs::create_dir_all(&folder)?;
            let extra = if backend == Backend::Gl { &[] } else { FLOAT_TARGET_SCENES };
            for (name, scene) in SCENES.iter().chain(extra) {
                let shots = Stage::run(&mut renderer, &props, *scene).map_err(|error| format!("{name}: {error}"))?;
                for (index, shot) in shots.iter().enumerate() {
                    let file = folder.join(format!("{name}-{index}"));
                    match shot {
                        Shot::Picture(image) => proscenium::embed::save_png(image, file.with_extension("png"))?,
                        Shot::Hits(text) => std::fs::write(file.with_extension("txt"), text)?,
                    }
                }
            }
        }
    }
    Ok(())
}

fn store(folder: &Path) -> Result {
    let (props, mut renderer) = (Props::new()?, Renderer::new(&RendererOptions::default())?);
    std::fs::create_dir_all(folder)?;
    renderer.record(File::create(folder.join("scenes.capture"))?)?;
    let mut strip = Vec::new();
    for (_, scene) in SCENES.iter().chain(FLOAT_TARGET_SCENES) {
        for shot in Stage::run(&mut renderer, &props, *scene)? {
            if let Shot::Picture(image) = shot {
                strip.extend(image.rgba);
            }
        }
    }
    renderer.stop_recording()?;
    let height = strip.len() as u32 / 4 / SIZE.x;
    image::save_buffer(folder.join("scenes.png"), &strip, SIZE.x, height, image::ColorType::Rgba8)?;
    museum::write(&folder.join("project"))?;
    let (_, picture) = visit::visit(&folder.join("project"))?;
    Ok(proscenium::embed::save_png(&picture, folder.join("museum.png"))?)
}

fn replay(folder: &Path) -> Result {
    for file in folder.read_dir()?.collect::<Vec<_>>() {
        let (file, mut renderer) = (file?.path(), Renderer::new(&RendererOptions::default())?);
        let mut replay = proscenium::capture::Replay::new(File::open(&file)?)?;
        while let Some(view) = replay.next_frame(renderer.writer())? {
            let picture = file.with_extension(format!("{}.png", replay.frame()));
            proscenium::embed::save_png(&renderer.read_pixels(&view)?, picture)?;
        }
    }
    Ok(())
}
