//! Each example, built and run as a user would, and judged by its pixels.

use std::{
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
    time::{Duration, Instant},
};

use image::RgbaImage;

use crate::{display::Display, gltf_file::write, inspection::nested_cubes, support::*};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `cargo test` builds no examples when it is given a filter.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).args(["build", "--examples", "--all-features"]);
    succeeded(cargo.args((!cfg!(debug_assertions)).then_some("--release")).output().unwrap());
    Path::new(env!("CARGO_BIN_EXE_proscenium")).with_file_name("examples")
});

fn picture_from(example: &str) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    succeeded(Command::new(BUILT.join(example)).current_dir(&folder).output().unwrap());
    read_png(folder.path().join(example).with_extension("png"))
}

fn open(example: &str) -> (Display, Owned) {
    let display = Display::start();
    let child = display.command(BUILT.join(example)).stderr(Stdio::piped()).spawn().unwrap();
    (display, Owned(child))
}

#[test]
fn headless_frames_the_model() {
    let picture = picture_from("headless");
    let [left, top, right, bottom] = box_around(&picture, |rgb| rgb[0] > 150).unwrap();
    assert!(
        left > 150 && right < 490 && top > 5 && bottom < 475 && bottom - top > 280,
        "{left} {top} {right} {bottom}"
    );
}

#[test]
fn robot_fleet_leaves_a_trail_for_each_robot() {
    let picture = picture_from("robot_fleet");
    for number in 0..5 {
        let color = proscenium::asset::color::hsl(number as f32 * 72.0, 1.0, 0.5).to_array().map(encoded);
        let near = count_where(&picture, |rgb| (0..3).all(|channel| rgb[channel].abs_diff(color[channel]) < 40));
        assert!(near > 400, "robot {number} has {near} pixels");
    }
}

#[test]
fn actors_spin_in_a_window() {
    let (display, _example) = open("actors");
    let first = display.await_screen("actors", |screen| (0..3).all(|channel| count_tinted(screen, channel) > 2000));
    display.await_screen("actors-later", |screen| share_differing(screen, &first, 30) > 0.01);
}

#[test]
fn winit_host_draws_over_our_picture() {
    let (display, _example) = open("winit_host");
    let bar = |screen: &RgbaImage| box_around(screen, |rgb| rgb == [255, 255, 0]);
    display.await_screen("winit-host", |screen| bar(screen) == Some([0, 0, 639, 23]) && count_tinted(screen, 0) > 5000);
}

fn outlines(screen: &RgbaImage) -> [usize; 2] {
    let half = |left| image::imageops::crop_imm(screen, left, 0, 320, 400).to_image();
    [0, 320].map(|left| count_where(&half(left), |rgb| rgb == [255, encoded(0.35), 0]))
}

// EMBED-3, EMBED-4
#[test]
fn a_click_in_one_egui_panel_selects_in_both() {
    let (display, _example) = open("eframe_viewport");
    let screen = display.await_screen("panels", |screen| (0..3).all(|channel| count_tinted(screen, channel) > 500));
    assert_eq!(screen.get_pixel(630, 10).0, [188, 188, 188, 255]);
    assert_eq!(outlines(&screen), [0, 0]);
    display.xdotool("mousemove 482 200 sleep 0.3 click 1");
    display.await_screen("panels-selected", |screen| outlines(screen).iter().all(|&count| count > 50));
    display.xdotool("mousemove 620 20 sleep 0.3 click 1");
    display.await_screen("panels-deselected", |screen| outlines(screen) == [0, 0]);
}

#[test]
fn the_assembly_inspector_selects_a_part_and_cuts_the_pump_open() {
    assert!(include_str!("../../examples/assembly_inspector.rs").lines().count() < 200);
    let display = Display::of_size(900, 600);
    let _example = Owned(display.command(BUILT.join("assembly_inspector")).spawn().unwrap());
    let inside = |screen: &RgbaImage| image::imageops::crop_imm(screen, 490, 250, 160, 160).to_image();
    let brass = |screen: &RgbaImage| count_where(&inside(screen), |[r, g, b]| r > g && r / 2 > b && r < 250);
    display.await_screen("inspector", |screen| {
        count_where(screen, |[r, _, b]| b > 100 && b / 2 > r) > 10_000 && brass(screen) < 100
    });
    display.xdotool("mousemove 610 370 sleep 0.3 click 1");
    display
        .await_screen("inspector-selected", |screen| count_where(screen, |rgb| rgb == [255, encoded(0.35), 0]) > 100);
    display.xdotool("mousemove 58 11 sleep 0.3 mousedown 1");
    display.await_screen("inspector-cut", |screen| brass(screen) > 1500);
}

// EMBED-1, EMBED-2
#[test]
fn an_eframe_window_at_a_scale_of_one_and_a_half_survives_thirty_seconds_of_resizing() {
    let display = Display::start();
    let mut command = display.command(BUILT.join("eframe_viewport"));
    let mut example = Owned(command.env("WINIT_X11_SCALE_FACTOR", "1.5").stderr(Stdio::piped()).spawn().unwrap());
    display.await_screen("scaled", |screen| count_tinted(screen, 0) > 500);
    let window = display.take_window("^Viewports$");
    let (mut random, started) = (fastrand::Rng::with_seed(1), Instant::now());
    while started.elapsed() < Duration::from_secs(30) && example.0.try_wait().unwrap().is_none() {
        let step = |_| format!("windowsize {window} {} {} sleep 0.02", random.u32(1..400), random.u32(1..300));
        // It fails if the example has ended, whose own message says more.
        display.command("xdotool").args((0..50).map(step).collect::<Vec<_>>().join(" ").split(' ')).output().unwrap();
    }
    if example.0.try_wait().unwrap().is_some() {
        let mut message = String::new();
        example.0.stderr.take().unwrap().read_to_string(&mut message).unwrap();
        panic!("the example ended: {message}");
    }
    display.xdotool(&format!("windowsize {window} 600 450"));
    let grey = |screen: &RgbaImage| box_around(screen, |rgb| rgb == [188; 3]);
    display.await_screen("resized", |screen| grey(screen).is_some_and(|found| found[2..] == [599, 449]));
}

#[test]
fn the_header_is_what_cbindgen_makes() {
    let (root, mut made) = (Path::new(ROOT), Vec::new());
    let config = cbindgen::Config::from_file(root.join("include/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/embed/capi/mod.rs"));
    builder.generate().unwrap().write(&mut made);
    if std::env::var_os("PROSCENIUM_WRITE_HEADER").is_some() {
        std::fs::write(root.join("include/proscenium.h"), &made).unwrap();
    }
    assert!(std::fs::read(root.join("include/proscenium.h")).unwrap() == made, "run with PROSCENIUM_WRITE_HEADER=1");
}

/// Compiles a C example into a folder.
/// With `PROSCENIUM_C_PROGRAMS`, it is taken from that folder: `scripts/test-windows` gives those for Windows.
fn c_program_file(name: &str, folder: &Path) -> PathBuf {
    if let Some(built) = std::env::var_os("PROSCENIUM_C_PROGRAMS") {
        return Path::new(&built).join(name);
    }
    let (mut compile, built) = (Command::new("cc"), BUILT.display());
    compile.current_dir(ROOT).args([
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Iinclude",
        &format!("examples/c/{name}.c"),
    ]);
    compile.args([format!("-L{built}"), format!("-Wl,-rpath,{built}")]).args(["-lproscenium_c", "-o"]);
    succeeded(compile.arg(folder.join(name)).output().unwrap());
    folder.join(name)
}

fn c_program(name: &str, folder: &Path) -> Command {
    Command::new(c_program_file(name, folder))
}

#[test]
#[ignore = "needs the programs that scripts/test-windows builds"]
fn a_c_program_presents_to_its_win32_window() {
    let display = Display::start();
    let mut command = display.command(c_program_file("win32", display.folder()));
    let mut program = Owned(command.arg(format!("{ROOT}/assets/robot.glb")).spawn().unwrap());
    let first = display.await_screen("win32", |screen| count_tinted(screen, 2) > 1500);
    display.await_screen("win32-later", |screen| count_tinted(screen, 2) > 1500 && *screen != first);
    display.take_window("^Robot$");
    display.xdotool("keydown Escape");
    assert!(program.0.wait().unwrap().success());
}

#[test]
fn the_c_program_updates_its_assets_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let expected = [
        "made: grey grey",
        "texture: grey red",
        "material: green green",
        "mesh: green grey",
        "far away: grey green",
        "the update has 3 positions, and the asset has room for 4",
        "the model has no material named \"Silk\"; it has [\"\"]",
    ];
    assert_eq!(succeeded(c_program("flag", folder.path()).output().unwrap()).lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_c_program_uses_shaders_decals_particles_and_fog() {
    let folder = tempfile::tempdir().unwrap();
    let expected = [
        "shader: r--",
        "data: r-b",
        "decal: -g-",
        "particles: --b",
        "effect: r--",
        "reloaded: -g-",
        "fog: rg-",
        "paint:1:12: expected identifier",
        "paint has no parameter named \"colour\"; it has color: vec3f",
        "gravity: it takes three numbers",
        "panel: --b",
    ];
    let said = succeeded(c_program("looks", folder.path()).output().unwrap());
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    assert!(said.lines().zip(expected).all(|(line, start)| line.starts_with(start)), "{said}");
}

#[test]
fn the_c_program_inspects_a_model_and_a_scan() {
    let folder = tempfile::tempdir().unwrap();
    let expected = [
        "picked: Housing at z = 1.00",
        "cut: z = 0.75",
        "through the ghost: Core",
        "dragged: 1, leaving 0 hits",
        "the model has no node named \"Lid\"",
        "field: 1",
        "selected: 1, point 2 at x = 500003.00",
        "measured: 3.00 m",
        "label: 1",
        "the cloud has no field named \"cold\"",
        "there is no colour map named \"jet\"",
    ];
    let said = succeeded(
        c_program("inspect", folder.path()).arg(write(folder.path(), "a.obj", nested_cubes())).output().unwrap(),
    );
    assert!(
        said.lines().count() == expected.len()
            && said.lines().zip(expected).all(|(line, start)| line.starts_with(start)),
        "{said}"
    );
}

#[test]
fn the_c_program_reads_cameras_and_a_lidar_in_two_scenes() {
    let folder = tempfile::tempdir().unwrap();
    let expected = [
        "added: grey 1 at 4.00 m; grey 2 at 3.00 m; 2 boxes, the first 8x8",
        "moved: grey 1 at 2.00 m; grey 70 at 1.00 m; 2 boxes, the first 16x16",
        "second scene: red 1 at 8.00 m; red 1 at 8.00 m; 2 boxes, the first 4x4",
        "ranges: 2.010 0.000",
        "proscenium_camera clips the plate",
        "proscenium_look_at shows the plate",
        "room is 2, and 1024 pixels or rays are measured",
        "objects[0]: the object was removed, or belongs to another scene",
    ];
    assert_eq!(succeeded(c_program("sensors", folder.path()).output().unwrap()).lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_c_program_draws_picks_and_is_told_its_mistakes() {
    let folder = tempfile::tempdir().unwrap();
    let mut robot = c_program("robot", folder.path());
    let said = succeeded(robot.current_dir(&folder).arg(format!("{ROOT}/assets/robot.glb")).output().unwrap());
    let expected = [
        "picked the robot at a height of 0.8",
        "the object was removed",
        "the object was removed",
        "transform is null",
        "path is null",
        "the model has no node named \"Tail\"",
        "rgba is null, or has room for fewer than 307200 bytes",
        "the renderer handle is null, or was destroyed",
    ];
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    assert!(said.lines().zip(expected).all(|(line, start)| line.starts_with(start)), "{said}");
    let file = std::fs::read(folder.path().join("robot.pam")).unwrap();
    let picture = RgbaImage::from_vec(320, 240, file[file.len() - 320 * 240 * 4..].into()).unwrap();
    assert!(count_tinted(&picture, 0) > 1500 && count_tinted(&picture, 1) > 1000);
}

#[test]
fn the_python_script_presents_to_its_own_window() {
    let (display, library) = (Display::start(), BUILT.join("libproscenium_c.so"));
    let start = |frames: &str| {
        let mut python = display.command("python3");
        python.arg(format!("{ROOT}/examples/c/robot.py")).arg(&library).arg(format!("{ROOT}/assets/robot.glb"));
        Owned(python.arg(frames).spawn().unwrap())
    };
    assert!(start("3").0.wait().unwrap().success());
    let _script = start("100000");
    display.await_screen("python", |screen| count_tinted(screen, 2) > 1500);
}

#[test]
fn first_game_rolls_up_to_its_block() {
    let (display, _example) = open("first_game");
    let far =
        display.await_screen("first-game", |screen| count_tinted(screen, 0) > 300 && count_tinted(screen, 1) > 20_000);
    display.take_window("^First.game$");
    display.xdotool("key q");
    display.await_screen("first-game-rolled", |screen| count_tinted(screen, 0) > count_tinted(&far, 0) * 2);
}

#[test]
fn the_assets_are_what_their_generator_makes() {
    let folder = tempfile::tempdir().unwrap();
    succeeded(Command::new(BUILT.join("make-assets")).arg(folder.path()).output().unwrap());
    for name in
        ["robot.glb", "game/Lobby.glb", "game/Arena.glb", "game/Wing.glb", "game/Outpost.glb", "game/Trooper.glb"]
    {
        // Another system's sines may differ in their last digit.
        let [made, kept] = [folder.path(), &Path::new(ROOT).join("assets")].map(|folder| {
            let import = proscenium::import::load_gltf(folder.join(name), &Default::default()).unwrap();
            (import.contents, import.model.skeleton.nodes().len(), import.model.clips.len(), import.warnings)
        });
        assert!(made == kept && made.3.is_empty(), "{name}");
    }
}
