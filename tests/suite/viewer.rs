//! The viewer and the replay window, worked by mouse and keys.

use std::{
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use image::{RgbaImage, imageops::crop_imm};
use serde_json::json;

use crate::{
    display::Display,
    gltf_file::{File, write},
    support::*,
};

/// A white square on the left, and one of this colour on the right.
fn two_squares(color: [f32; 4]) -> Vec<u8> {
    let mut file = File::square();
    let (mut material, mut mesh) = (file.json["materials"][0].clone(), file.json["meshes"][0].clone());
    material["pbrMetallicRoughness"] = json!({ "baseColorFactor": color });
    mesh["primitives"][0]["material"] = json!(1);
    file.json["materials"].as_array_mut().unwrap().push(material);
    file.json["meshes"].as_array_mut().unwrap().push(mesh);
    file.json["nodes"] = json!([
        { "name": "Квадрат", "mesh": 0, "translation": [-2, 0, 0] },
        { "name": "四角 사각형", "mesh": 1, "translation": [2, 0, 0] },
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.glb()
}

/// What the panels leave of a window of 1280 × 720.
fn scene(screen: &RgbaImage) -> RgbaImage {
    crop_imm(screen, 252, 34, 746, 558).to_image()
}

fn square_of(screen: &RgbaImage, color: [u8; 3]) -> Option<[u32; 4]> {
    let scene = scene(screen);
    box_around(&scene, |rgb| rgb == color).filter(|_| count_where(&scene, |rgb| rgb == color) > 3000)
}

/// Of the selection's outline.
pub fn orange(screen: &RgbaImage) -> usize {
    count_where(&scene(screen), |[r, g, b]| r > 200 && (100..200).contains(&g) && b < 60)
}

/// The pixels of a control that have the colour of what is chosen.
pub fn highlighted(screen: &RgbaImage, left: u32, top: u32) -> usize {
    count_where(&crop_imm(screen, left, top, 60, 16).to_image(), |rgb| rgb == [138, 84, 28])
}

pub fn open(display: &Display, line: &str) -> Owned {
    let program = Owned(display.program().args(line.split(' ')).stderr(Stdio::null()).spawn().unwrap());
    display.take_window("Proscenium");
    program
}

pub fn click(display: &Display, x: u32, y: u32) {
    display.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1"));
}

#[test]
fn a_user_selects_hides_saves_opens_and_replays() {
    let display = Display::of_size(1280, 720);
    let folder = display.folder();
    write(folder, "model.glb", two_squares([1.0, 0.0, 0.0, 1.0]));
    write(folder, "other.glb", two_squares([0.0, 0.0, 1.0, 1.0]));
    let mut viewer = open(&display, "view model.glb --orbit 0,90,8 --tonemap none --env none --record run");
    let first =
        display.await_screen("viewer-opened", |screen| square_of(screen, WHITE).and(square_of(screen, RED)).is_some());
    assert_eq!(orange(&first), 0);

    // A packet would make the capture longer.
    let (length, started) = (|| folder.join("run").metadata().unwrap().len(), Instant::now());
    while Some(length()).inspect(|_| sleep(Duration::from_secs(2))) != Some(length()) {
        assert!(started.elapsed().as_secs() < 60, "a still scene goes on being drawn");
    }

    let [left, top, right, bottom] = square_of(&first, RED).unwrap();
    click(&display, 252 + (left + right) / 2, 34 + (top + bottom) / 2);
    display.await_screen("viewer-selected", |screen| orange(screen) > 500);
    click(&display, 18, 91);
    display.await_screen("viewer-hidden", |screen| square_of(screen, WHITE).is_none());
    display.xdotool("mousemove 300 100 mousedown 3 sleep 0.3 mousemove 300 160 sleep 0.3 mouseup 3");
    let moved = [left, top + 60, right, bottom + 60];
    let is_moved = |found: [u32; 4]| found.iter().zip(moved).all(|(a, b)| a.abs_diff(b) <= 4);
    display.await_screen("viewer-panned", |screen| square_of(screen, RED).is_some_and(is_moved));

    write(folder, "model.glb", two_squares([0.0, 1.0, 0.0, 1.0]));
    let reloaded = display.await_screen("viewer-reloaded", |screen| square_of(screen, GREEN).is_some_and(is_moved));
    assert!(square_of(&reloaded, WHITE).is_none() && orange(&reloaded) > 500);
    write(folder, "model.glb", "no model");
    let has_error = |screen: &RgbaImage| count_where(&scene(screen), |[r, g, b]| r > 180 && g < 140 && b > 70) > 40;
    assert!(!has_error(&reloaded) && square_of(&display.await_screen("viewer-error", has_error), GREEN).is_some());

    display.xdotool("key p");
    display.await_screen("viewer-saved", |_| folder.join("proscenium-001.png").exists());
    assert!(count_where(&read_png(folder.join("proscenium-001.png")), |rgb| rgb == GREEN) > 3000);

    // The key repeats while it is held, and must type nothing into the dialog that it opened.
    display.xdotool("keydown o");
    display.await_screen("viewer-dialog", |screen| square_of(screen, GREEN).is_none());
    display.xdotool("sleep 1.5 keyup o key o t h e r Return");
    display.await_screen("viewer-other", |screen| square_of(screen, BLUE).is_some());
    click(&display, 1112, 94);
    display.await_screen("viewer-turned", |screen| highlighted(screen, 1104, 86) < 60);
    display.xdotool("key h");
    display.await_screen("viewer-keys", |screen| square_of(screen, BLUE).is_none());
    display.xdotool("key Escape");
    display.await_screen("viewer-keys-closed", |screen| square_of(screen, BLUE).is_some());
    display.xdotool("key Tab");
    let is_bare =
        |screen: &RgbaImage| screen[(5, 300)] == screen[(640, 100)] && count_where(screen, |rgb| rgb == BLUE) > 3000;
    display.await_screen("viewer-bare", is_bare);
    display.xdotool("keydown Escape");
    assert!(viewer.0.wait().unwrap().success());
    display.xdotool("keyup Escape");

    std::fs::remove_file(folder.join("other.glb")).unwrap();
    let mut player = open(&display, "replay run --frame 1");
    let shows = |color| move |screen: &RgbaImage| count_where(screen, |rgb| rgb == color) > 3000;
    display.await_screen("replay-first", shows(RED));
    display.xdotool("key End");
    display.await_screen("replay-last", shows(BLUE));
    display.xdotool("key Home Right");
    display.await_screen("replay-rewound", shows(RED));
    display.xdotool("keydown Escape");
    assert!(player.0.wait().unwrap().success());
}

#[test]
fn a_shader_is_reloaded_as_it_is_saved_and_has_a_control_for_its_parameter() {
    let display = Display::of_size(1280, 720);
    let save = |color: &str| {
        let body = format!("(*s).base_color = vec4f({color}, 1.0);");
        let source = format!("struct Params {{ on: f32 }} fn surface(s: ptr<function, Surface>) {{ {body} }}");
        write(display.folder(), "paint.wgsl", source);
    };
    write(display.folder(), "model.glb", File::square().glb());
    save("params.on, 0.0, 0.0");
    let _viewer = open(&display, "view model.glb --orbit 0,90,8 --tonemap none --material paint.wgsl --param on=1");
    display.await_screen("shader-opened", |screen| square_of(screen, RED).is_some());

    let has_error = |screen: &RgbaImage| count_where(&scene(screen), |[r, g, b]| r > 180 && g < 140 && b > 70) > 40;
    save("oops");
    assert!(square_of(&display.await_screen("shader-error", has_error), RED).is_some());
    save("0.0, params.on, 1.0 - params.on");
    display.await_screen("shader-reloaded", |screen| square_of(screen, GREEN).is_some() && !has_error(screen));

    click(&display, 1124, 70);
    // The number takes keys only from the frame after the click, which shows it selected.
    display.await_screen("shader-editing", |screen| highlighted(screen, 1104, 62) > 60);
    display.xdotool("key 0 Return");
    display.await_screen("shader-set", |screen| square_of(screen, BLUE).is_some());
}
