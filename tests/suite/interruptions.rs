//! Ctrl-C, and a full disk.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use proscenium::capture::{Ending, Replay};

use crate::{
    display::Display,
    gltf_file::{File, write},
    support::*,
};

fn start(mut program: Command, line: &str) -> Owned {
    Owned(program.args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

fn await_bytes(file: &Path, least: u64) {
    let started = Instant::now();
    while !file.metadata().is_ok_and(|about| about.len() >= least) {
        assert!(started.elapsed() < Duration::from_secs(60), "{file:?} never came");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Returns what it said.
#[track_caller]
fn interrupt(mut program: Owned) -> String {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", program.0.id())]).status().unwrap().success());
    let said = std::io::read_to_string(program.0.stderr.take().unwrap()).unwrap();
    assert!(program.0.wait().unwrap().code() == Some(130) && !said.contains("panicked"), "{said}");
    said
}

fn ending(file: &Path) -> Ending {
    Replay::new(std::fs::File::open(file).unwrap()).unwrap().ending()
}

#[test]
fn ctrl_c_leaves_whole_pictures_and_captures() {
    let display = Display::start();
    let (folder, frames) = (display.folder(), display.folder().join("frames"));
    write(folder, "model.glb", File::square().sliding().glb());
    std::fs::create_dir(&frames).unwrap();
    for more in ["", " --record turn"] {
        let render = start(
            program(folder),
            &format!("render model.glb --turntable 100000 -o frames/#.png --size 200x200{more}"),
        );
        await_bytes(&frames.join("3.png"), 1);
        interrupt(render);
        for file in frames.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            assert_eq!(read_png(&file).width(), 200);
            std::fs::remove_file(file).unwrap();
        }
    }
    let viewer = start(display.program(), "view model.glb --size 200x200 --record seen");
    await_bytes(&folder.join("seen"), 1500);
    interrupt(viewer);
    assert_eq!([ending(&folder.join("turn")), ending(&folder.join("seen"))], [Ending::Complete; 2]);

    let bench = start(program(folder), "bench move --backend noop --frames 1000000");
    // Its second thread is the one that listens.
    while std::fs::read_dir(format!("/proc/{}/task", bench.0.id())).unwrap().count() < 2 {
        std::thread::sleep(Duration::from_millis(20));
    }
    interrupt(bench);
}

#[test]
fn ctrl_c_on_a_server_tells_its_clients() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = start(program(folder.path()), "serve Lobby --bind 127.0.0.1:0");
    let line = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let mut client = start(program(folder.path()), &format!("play {} --headless", line.rsplit(' ').next().unwrap()));
    let mut said = BufReader::new(client.0.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("Entered Lobby")));
    interrupt(server);
    assert!(said.find(|line| line.starts_with("warning")).unwrap().contains("the server has shut down"));
    interrupt(client);
}

/// A limit on a file's size stands in for it.
#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    if !is_own_process("trap '' XFSZ && ulimit -f 2") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let robot = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb");
    let old = write(folder.path(), "old", "as it was");
    for output in ["-o old", "-o /dev/null --profile old"] {
        let mut render = program(folder.path());
        render
            .args(["render", robot, "--size", "160x120"])
            .args(output.split(' '))
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        let done = render.output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(1) && said.contains("error: cannot write old: File too large"), "{said}");
        assert_eq!(
            (std::fs::read_to_string(&old).unwrap(), folder.path().read_dir().unwrap().count()),
            ("as it was".into(), 1)
        );
    }
}
