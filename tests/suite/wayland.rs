//! Windows on Wayland, each on a Weston of its own with a scale of 2.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use image::RgbaImage;

use crate::{
    display::{Display, await_picture},
    gltf_file::{File, write},
    support::*,
};

const DESKTOP: [u8; 3] = [0, 0, 128];
const SETTINGS: &str =
    "[shell]\npanel-position=none\nbackground-color=0xff000080\nstartup-animation=none\nlocking=false\n";

/// A white square of 60 pixels, on green, in the middle of a window of 320 × 240.
const SQUARE: &str = "view model.glb --size 320x240 --orbit 0,90,4 --fov 90 --tonemap none --env none --quality fast --background 00ff00";

struct Weston {
    folder: tempfile::TempDir,
    _server: Owned,
}

impl Weston {
    /// Its screen has 800 × 600 pixels. The software renderer of Weston 10 crashes on it.
    fn headless(more: &str) -> Self {
        Self::start(Command::new("weston"), &format!("--backend=headless-backend.so --use-gl {more}"))
    }

    /// A headless one has no mouse and no keyboard, so this one takes those of an X server.
    fn inside(display: &Display) -> Self {
        Self::start(display.command("weston"), "--backend=x11-backend.so --idle-time=0")
    }

    fn start(mut server: Command, line: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "model.glb", File::square().glb());
        let settings = write(folder.path(), "weston.ini", SETTINGS);
        server.args("--socket=wayland --debug --scale=2 --width=400 --height=300".split(' ')).args(line.split(' '));
        server
            .arg(format!("--config={}", settings.display()))
            .env("XDG_RUNTIME_DIR", folder.path())
            .stderr(Stdio::null());
        let server = Owned(server.spawn().expect("the Wayland tests need weston"));
        let started = Instant::now();
        while !folder.path().join("wayland").exists() {
            assert!(started.elapsed() < Duration::from_secs(60), "weston did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        Self { folder, _server: server }
    }

    fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn client(&self, mut command: Command) -> Command {
        command.current_dir(self.folder()).env("XDG_RUNTIME_DIR", self.folder()).env("WAYLAND_DISPLAY", "wayland");
        command
    }

    fn program(&self, line: &str) -> Command {
        let mut program = self.client(program(self.folder()));
        program.args(line.split(' '));
        program
    }

    fn screen(&self) -> RgbaImage {
        succeeded(self.client(Command::new("weston-screenshooter")).output().unwrap());
        let mut files = self.folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let file = files.find(|file| file.to_string_lossy().contains("wayland-screenshot")).unwrap();
        let screen = read_png(&file);
        std::fs::remove_file(file).unwrap();
        screen
    }
}

fn window_in(screen: &RgbaImage) -> Option<[u32; 4]> {
    box_around(screen, |rgb| rgb == GREEN)
}

/// From the window's corner.
fn square_in(screen: &RgbaImage) -> Option<[u32; 4]> {
    let [left, top, right, bottom] = window_in(screen)?;
    let window = image::imageops::crop_imm(screen, left, top, right - left + 1, bottom - top + 1).to_image();
    box_around(&window, |rgb| rgb == WHITE)
}

#[track_caller]
fn await_exit(mut program: Owned) {
    let started = Instant::now();
    while program.0.try_wait().unwrap().is_none() {
        assert!(started.elapsed() < Duration::from_secs(60), "it does not quit");
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(program.0.wait().unwrap().success());
}

const HOME: Option<[u32; 4]> = Some([130, 90, 189, 149]);

#[test]
fn a_window_has_the_pixels_that_it_asks_for_and_shows_what_render_draws() {
    let weston = Weston::headless("--idle-time=0");
    // Were it taken as it is, half of this size would be no whole number of points.
    let viewer = Owned(weston.program(&SQUARE.replace("320x240", "319x239")).stderr(Stdio::null()).spawn().unwrap());
    await_picture("wayland-opening", || weston.screen(), |screen| square_in(screen) == HOME);
    drop(viewer);

    write(weston.folder(), "sliding.glb", File::square().sliding().glb());
    let run = |line: &str| {
        succeeded(weston.program(&format!("{line} --size 160x90 --quality fast")).output().unwrap());
        read_png(weston.folder().join("out.png"))
    };
    let camera = "sliding.glb --orbit 0,90,8 --target 0,0,0";
    let rendered = run(&format!("render {camera} -o out.png --time 0.5"));
    for more in ["--vsync on", "--vsync off", "--backend gl"] {
        let played = run(&format!("view {camera} --frames 30 --screenshot out.png {more}"));
        assert!(share_differing(&played, &rendered, 8) < 0.002, "{more}");
    }
}

// WIN-4
#[test]
fn a_hidden_window_runs_its_frames_serves_its_client_and_quits() {
    // A screen that sleeps asks for no frames, as for a window that is minimised.
    let weston = Weston::headless("--idle-time=1");
    std::thread::sleep(Duration::from_secs(4));
    let line = "play Lobby?listen --bind 127.0.0.1:0 --size 64x64";
    let mut host = Owned(weston.program(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let listening = BufReader::new(host.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let line = format!("play {} --headless", listening.rsplit(' ').next().unwrap());
    let mut client = Owned(weston.program(&line).stderr(Stdio::piped()).spawn().unwrap());
    assert!(
        BufReader::new(client.0.stderr.as_mut().unwrap()).lines().any(|line| line.unwrap().contains("Entered Lobby"))
    );

    let mut viewer = weston.program(&format!("{SQUARE} --frames 60 --screenshot out.png"));
    let log = weston.folder().join("requests");
    let viewer = Owned(viewer.env("WAYLAND_DEBUG", "1").stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap());
    await_exit(viewer);
    assert_eq!(square_in(&read_png(weston.folder().join("out.png"))), HOME);
    assert!(std::fs::read_to_string(log).unwrap().matches(".frame(").count() < 10, "the window was not hidden");
}

// WIN-2
#[test]
fn the_viewer_follows_the_mouse_and_keys_and_comes_back_from_being_minimised() {
    let display = Display::of_size(800, 600);
    let weston = Weston::inside(&display);
    display.await_screen("wayland-desktop", |screen| count_where(screen, |rgb| rgb == DESKTOP) > 400_000);
    // Weston adds up the pointer's steps, and may miss where it starts. A sweep into a corner makes the two agree.
    display.xdotool("mousemove 799 599 sleep 0.3 mousemove 0 0 sleep 0.3 mousemove 799 0");
    let viewer = Owned(weston.program(SQUARE).stderr(Stdio::null()).spawn().unwrap());
    let screen = display.await_screen("wayland-nested", |screen| square_in(screen) == HOME);
    let [left, top, right, _] = window_in(&screen).unwrap();
    let await_square = |what: &str, is_right: &dyn Fn([u32; 4]) -> bool| {
        // The cursor has white in it.
        display.xdotool("sleep 0.3 mousemove 799 0");
        display.await_screen(&format!("wayland-{what}"), |screen| square_in(screen).is_some_and(is_right));
    };

    let (x, y) = (left + 160, top + 120);
    let drag = format!("mousemove {x} {y} sleep 0.3 mousedown 3 mousemove {} {} sleep 0.3 mouseup 3", x + 30, y + 16);
    display.xdotool(&format!("search --class weston windowfocus {drag}"));
    await_square("panning", &|found| found == [160, 106, 219, 165]);
    display.xdotool(&format!("mousemove {x} {y} sleep 0.3 click --repeat 3 4"));
    await_square("zooming", &|[left, _, right, _]| right - left > 64);

    // The title bar ends with the buttons that minimise, maximise and close.
    display.xdotool(&format!("mousemove {} {} sleep 0.3 click 1", right - 120, top - 24));
    display.await_screen("wayland-minimised", |screen| window_in(screen).is_none());
    display.xdotool("sleep 1 key super+Tab sleep 0.5 key f");
    await_square("restored", &|found| Some(found) == HOME);

    display.xdotool(&format!("mousemove {} {} sleep 0.3 click 1", right - 72, top - 24));
    await_square("maximised", &|[left, top, right, bottom]| {
        right - left > 120 && (right - left).abs_diff(bottom - top) < 2
    });
    display.xdotool("mousemove 768 32 sleep 0.3 click 1");
    await_exit(viewer);
}
