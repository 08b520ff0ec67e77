//! What the targets share.

use std::cell::RefCell;

use proscenium::render::{Backend, Renderer, RendererOptions, Threading};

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

/// Puts a seed where `cargo fuzz run` looks.
pub fn plant(target: &str, seed: &[u8]) {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(format!("{:08x}", crc32fast::hash(seed))), seed).unwrap();
}
