//! From a glTF file to a PNG: `cargo run --example headless [MODEL [OUT.png]]`.

use proscenium::{asset::Transform, embed, import, render::Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb").into());
    let model = import::load_gltf(file, &Default::default())?.model;

    let mut renderer = Renderer::new(&Default::default())?;
    let mut scene = embed::Scene::new(renderer.writer());
    scene.add_model(&model, Transform::IDENTITY);
    scene.update(renderer.writer(), 0.0)?;
    let image = renderer.read_pixels(&scene.framed_view((640, 480)))?;
    Ok(embed::save_png(&image, arguments.next().unwrap_or("headless.png".into()))?)
}
