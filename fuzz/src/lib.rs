//! What the targets share.

use std::{cell::RefCell, path::PathBuf, sync::LazyLock};

use proscenium::{
    animation::Playback,
    asset::{Model, Transform},
    embed::Scene,
    import::ImportOptions,
    render::{Backend, Renderer, RendererOptions, Threading},
};

/// Lends a renderer that checks every command and runs no shader. What it is given must leave it working.
pub fn with_renderer(work: impl FnOnce(&mut Renderer)) {
    thread_local!(static RENDERER: RefCell<Renderer> = {
        let mut options = RendererOptions::default();
        (options.backend, options.threading) = (Backend::Noop, Threading::Inline);
        Renderer::new(&options).unwrap().into()
    });
    RENDERER.with_borrow_mut(|renderer| {
        work(renderer);
        renderer.flush().unwrap();
        renderer.take_errors();
    });
}

/// Where `cargo fuzz run` looks for a target's seeds.
pub fn corpus(target: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "corpus", target].iter().collect()
}

pub fn plant(target: &str, seed: &[u8]) {
    let folder = corpus(target);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(format!("{:08x}", crc32fast::hash(seed))), seed).unwrap();
}

/// Writes a file into this process's own folder.
pub fn write(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let file = FOLDER.path().join(name);
    std::fs::write(&file, bytes).unwrap();
    file
}

/// JSON, a zero and a buffer are made a GLB, so that no mutation has to keep its lengths right. All else is a whole file.
pub fn gltf_of(bytes: &[u8]) -> Vec<u8> {
    let Some(end) = bytes.iter().position(|&byte| byte == 0).filter(|_| bytes[0] == b'{') else { return bytes.into() };
    let (json, buffer) = (&bytes[..end], &bytes[end + 1..]);
    let word = |value: usize| (value as u32).to_le_bytes();
    let length = word(28 + json.len() + buffer.len());
    [&b"glTF"[..], &word(2), &length, &word(json.len()), b"JSON", json, &word(buffer.len()), b"BIN\0", buffer].concat()
}

/// With limits that keep a run short.
pub fn import_options() -> ImportOptions {
    let mut options = ImportOptions::default();
    (options.limits.decoded_bytes, options.limits.image_bytes) = (16 << 20, 1 << 20);
    options
}

pub fn play_and_draw(model: &Model) {
    with_renderer(|renderer| {
        let mut scene = Scene::new(renderer.writer());
        let object = scene.add_model(model, Transform::IDENTITY);
        for clip in model.clips.iter().take(2) {
            _ = scene.animator(object).map(|animator| animator.cross_fade(Playback::looping(clip), 0.5));
            _ = scene.update(renderer.writer(), 0.3);
        }
        _ = scene.update(renderer.writer(), 0.3);
        _ = renderer.writer().draw(&scene.framed_view((16, 16)));
        renderer.end_frame().unwrap();
        scene.destroy(renderer.writer()).unwrap();
    });
}
