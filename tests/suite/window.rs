//! Real windows, each on an X server of its own.

use std::{
    process::Stdio,
    sync::{Arc, Mutex},
    thread::{self, ThreadId},
};

use proscenium::{command::SceneError, render::Renderer, wgpu::rwh};

use crate::{
    display::Display,
    gltf_file::{File, write},
    support::*,
};

// WIN-2
#[test]
fn the_viewer_orbits_pans_zooms_resizes_and_quits() {
    let display = Display::start();
    write(display.folder(), "model.glb", File::square().glb());
    let line = "view model.glb --size 320x240 --orbit 0,90,4 --fov 90 --tonemap none --env none --quality fast";
    let mut viewer = Owned(display.program().args(line.split(' ')).stderr(Stdio::null()).spawn().unwrap());
    let home = [130, 90, 189, 149];
    let window = display.take_window("model.glb.-.Proscenium");
    display.await_box("opening", |found| found == home);

    display.xdotool("mousemove 160 120 mousedown 3 mousemove 190 135 mouseup 3");
    display.await_box("panning", |found| found == [160, 105, 219, 164]);
    display.xdotool("key f");
    display.await_box("resetting", |found| found == home);
    display.xdotool("click --repeat 3 4");
    display.await_box("zooming", |[left, _, right, _]| right - left > 80);
    display.xdotool("key f");
    display.await_box("resetting-again", |found| found == home);
    display.xdotool("mousemove 160 120 mousedown 1 mousemove 200 120 mouseup 1");
    display.await_box("orbiting", |[left, top, right, bottom]| right - left < 40 && bottom - top > 60);

    let storm: Vec<_> =
        (0..1000).map(|i| format!("windowsize {window} {} {}", 1 + i * 7 % 600, 1 + i * 13 % 400)).collect();
    display.xdotool(&format!("key f {} windowsize {window} 480 480", storm.join(" ")));
    display.await_box("resizing", |found| found == [180, 180, 299, 299]);
    display.xdotool("keydown Escape");
    assert!(viewer.0.wait().unwrap().success());
}

#[test]
fn a_window_plays_the_first_clip_and_the_demo_runs_on_both_backends() {
    let display = Display::start();
    let run = |line: &str| {
        succeeded(display.program().args(line.split(' ')).args(["--size", "160x90"]).output().unwrap());
        read_png(display.folder().join("out.png"))
    };
    write(display.folder(), "model.glb", File::square().sliding().glb());
    let camera = "--orbit 0,90,8 --target 0,0,0 --quality fast";
    let played = run(&format!("view model.glb --frames 30 --screenshot out.png --vsync off {camera}"));
    assert_eq!(played, run(&format!("render model.glb -o out.png --time 0.5 {camera}")));
    assert_ne!(played, run(&format!("render model.glb -o out.png {camera}")));

    let [vulkan, gl] = ["vulkan", "gl"]
        .map(|backend| run(&format!("--frames 3 --screenshot out.png --quality fast --backend {backend}")));
    assert!(share_differing(&vulkan, &gl, 8) < 0.02);
}

#[test]
#[cfg(feature = "sound")]
fn a_game_with_no_sound_card_says_so_in_one_line() {
    let display = Display::start();
    // ALSA then knows of no device, whatever this machine has.
    let config = write(display.folder(), "alsa.conf", "");
    let line = "play --frames 2 --size 64x64";
    let output = display.program().env("ALSA_CONFIG_PATH", config).args(line.split(' ')).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !said.contains("ALSA") && said.matches("no sound").count() == 1, "{said}");
}

/// A window that notes the threads on which its handle is asked for, and on which it is dropped.
#[derive(Debug)]
struct Watched(winit::window::Window, Arc<Mutex<Vec<ThreadId>>>);

impl rwh::HasWindowHandle for Watched {
    fn window_handle(&self) -> Result<rwh::WindowHandle<'_>, rwh::HandleError> {
        self.1.lock().unwrap().push(thread::current().id());
        self.0.window_handle()
    }
}

impl rwh::HasDisplayHandle for Watched {
    fn display_handle(&self) -> Result<rwh::DisplayHandle<'_>, rwh::HandleError> {
        self.0.display_handle()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(thread::current().id());
    }
}

// WIN-3, WIN-8
#[test]
fn a_window_is_asked_for_its_handle_and_dropped_on_its_own_thread_even_when_the_device_is_lost() {
    // winit takes its display from the environment, and starts once in a process.
    let display = Display::start();
    if !is_own_process(&format!("export DISPLAY={}", display.name())) {
        return;
    }
    use winit::platform::x11::EventLoopBuilderExtX11;
    let event_loop = winit::event_loop::EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let threads = Arc::new(Mutex::new(Vec::new()));
    #[expect(deprecated, reason = "the loop is never run")]
    let window = event_loop.create_window(winit::window::Window::default_attributes()).unwrap();
    let renderer = Renderer::for_window(Arc::new(Watched(window, threads.clone())), &options(|_| {})).unwrap();
    let game = thread::spawn(|| {
        let mut rig = Rig::on(renderer);
        rig.view.size = (800, 600).into();
        assert_eq!([rig.frame().views_drawn, rig.frame().views_drawn], [1, 1]);
        rig.renderer.device().destroy();
        rig.frame();
        assert!(matches!(rig.renderer.take_errors()[..], [SceneError::DeviceLost(_)]));
        assert_eq!([rig.frame().views_drawn, rig.frame().views_drawn], [1, 1]);
        rig.renderer
    });
    let renderer = game.join().unwrap();
    let asked = threads.lock().unwrap().len();
    drop(renderer);
    assert!(asked > 0);
    assert_eq!(*threads.lock().unwrap(), vec![thread::current().id(); asked + 1]);
}
