//! OpenGL draws what Vulkan does.

use std::io::Cursor;

use proscenium::{
    capture::Replay,
    render::{Backend, Culling},
};

use crate::support::*;

#[test]
fn every_pass_gives_vulkans_picture() {
    let pictures = |backend, culling| {
        let mut renderer = Rig::with(|options| (options.backend, options.culling) = (backend, culling)).renderer;
        // It has a frame for each pass and each kind of material.
        let mut replay = Replay::new(Cursor::new(include_bytes!("../fixtures/release-1/scenes.capture"))).unwrap();
        let next = || replay.next_frame(renderer.writer()).unwrap().map(|view| renderer.read_pixels(&view).unwrap());
        std::iter::from_fn(next).collect::<Vec<_>>()
    };
    let (vulkan, gl) = (pictures(Backend::Vulkan, Culling::Cpu), pictures(Backend::Gl, Culling::Gpu));
    let shares = vulkan.iter().zip(&gl).map(|(vulkan, gl)| share_differing(&vulkan.rgba, &gl.rgba, 24));
    let unlike: Vec<_> = shares.enumerate().filter(|&(_, share)| share > 0.03).collect();
    assert!(gl.len() > 60 && unlike.is_empty(), "{unlike:?}");
}

#[test]
fn the_program_renders_at_every_quality() {
    let folder = tempfile::tempdir().unwrap();
    for quality in ["fast", "default", "best"] {
        let [vulkan, gl] = ["vulkan", "gl"].map(|backend| {
            let line = format!("-o out.png --size 64x64 --quality {quality} --backend {backend}");
            let robot = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb");
            succeeded(program(folder.path()).args(["render", robot]).args(line.split(' ')).output().unwrap());
            read_png(folder.path().join("out.png"))
        });
        assert!(gl.pixels().filter(|&&pixel| pixel != gl[(0, 0)]).count() > 200, "{quality}");
        assert!(share_differing(&vulkan, &gl, 24) < 0.03, "{quality}");
    }
}
