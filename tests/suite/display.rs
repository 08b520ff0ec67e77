//! An X server for one test, with ways to look at its screen and to press its keys.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use image::RgbaImage;

use crate::support::*;

pub struct Display {
    name: String,
    size: (u32, u32),
    folder: tempfile::TempDir,
    _server: Owned,
}

impl Display {
    pub fn start() -> Self {
        Self::of_size(640, 480)
    }

    pub fn of_size(width: u32, height: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-nocursor",
                "-screen",
                "0",
                &format!("{width}x{height}x24"),
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server =
            Owned(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the window tests need Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), size: (width, height), folder, _server: server }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn program(&self) -> Command {
        self.command(program_file())
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder()).env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn xdotool(&self, line: &str) -> String {
        succeeded(self.command("xdotool").args(line.split(' ')).output().expect("the window tests need xdotool"))
    }

    /// Waits for a window, and gives it the focus. It is moved to the corner, since Wine leaves room for a frame.
    pub fn take_window(&self, name: &str) -> String {
        let window = self.xdotool(&format!("search --sync --onlyvisible --name {name}")).trim().to_owned();
        self.xdotool(&format!("windowmove {window} 0 0 windowfocus {window}"));
        window
    }

    pub fn screen(&self) -> RgbaImage {
        let dump = std::fs::read(self.folder().join("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - (self.size.0 * self.size.1 * 4) as usize..]
            .chunks(4)
            .flat_map(|bgr| [bgr[2], bgr[1], bgr[0], 255]);
        RgbaImage::from_vec(self.size.0, self.size.1, pixels.collect()).unwrap()
    }

    #[track_caller]
    pub fn await_screen(&self, what: &str, is_right: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        await_picture(what, || self.screen(), is_right)
    }

    /// Waits on the box around what is white.
    #[track_caller]
    pub fn await_box(&self, what: &str, is_right: impl Fn([u32; 4]) -> bool) {
        self.await_screen(what, |screen| box_around(screen, |rgb| rgb == WHITE).is_some_and(&is_right));
    }
}

/// Returns the first screen that is right. The last one is kept in the target folder, to be looked at.
#[track_caller]
pub fn await_picture(what: &str, take: impl Fn() -> RgbaImage, is_right: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
    let started = Instant::now();
    loop {
        let screen = take();
        let is_late = started.elapsed() > Duration::from_secs(60);
        if is_late || is_right(&screen) {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(what).with_extension("png");
            screen.save(&file).unwrap();
            assert!(!is_late, "{what}: see {}", file.display());
            return screen;
        }
        thread::sleep(Duration::from_millis(20));
    }
}
