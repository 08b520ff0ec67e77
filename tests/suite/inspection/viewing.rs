//! The viewer's tools for inspection.

use image::{RgbaImage, imageops::crop_imm};

use super::program::write_cubes;
use crate::{display::Display, support::*, viewer};

#[test]
fn the_viewer_cuts_selects_isolates_moves_and_measures() {
    let display = Display::of_size(1280, 720);
    write_cubes(display.folder());
    let _viewer = viewer::open(&display, "view a.obj --size 1280x720 --side front");
    let scene = |screen: &RgbaImage| crop_imm(screen, 252, 150, 746, 440).to_image();
    let tinted = |screen: &RgbaImage| [0, 1].map(|channel| count_tinted(&scene(screen), channel));
    let [whole, _] = tinted(&display.await_screen("inspect", |screen| tinted(screen)[0] > 30_000));
    display.xdotool("mousemove 624 400 key i");
    display.await_screen("inspect-cube", |screen| screen.get_pixel(935, 75)[2] > 180);
    viewer::click(&display, 1018, 195);
    display
        .await_screen("inspect-cut", |screen| tinted(screen)[0] < whole * 6 / 10 && tinted(screen)[0] > whole * 4 / 10);

    display.xdotool("mousemove 900 540 sleep 0.3 keydown ctrl mousedown 1 mousemove 600 400 mousemove 300 440 sleep 0.3 mouseup 1 keyup ctrl");
    let chosen_rows = |screen: &RgbaImage| [82, 102].map(|top| viewer::highlighted(screen, 150, top) > 500);
    display.await_screen("inspect-selected", |screen| {
        chosen_rows(screen) == [true, false] && viewer::orange(screen) > 300
    });
    viewer::click(&display, 120, 110);
    display.await_screen("inspect-core", |screen| chosen_rows(screen) == [false, true]);
    display.xdotool("mousemove 800 500 key l");
    let core = display.await_screen("inspect-isolated", |screen| tinted(screen)[0] < 3000 && tinted(screen)[1] > 3000);

    let top_of =
        |screen: &RgbaImage| box_around(&scene(screen), |[r, g, _]| g > 60 && r < g / 2).map_or(0, |found| found[1]);
    display.xdotool("key g");
    display.await_screen("inspect-gizmo", |screen| count_where(&scene(screen), |rgb| rgb == [235, 80, 80]) > 50);
    display.xdotool("mousemove 625 250 sleep 0.3 mousedown 1 mousemove 625 280 mousemove 625 310 sleep 0.3 mouseup 1");
    display.await_screen("inspect-moved", |screen| top_of(screen).abs_diff(top_of(&core) + 70) < 5);

    display.xdotool("key g g g m");
    display.await_screen("inspect-measuring", |screen| viewer::highlighted(screen, 1012, 466) > 300);
    viewer::click(&display, 580, 340);
    display.await_screen("inspect-marked", |screen| screen.get_pixel(580, 340).0[..3] == [255, 210, 60]);
    viewer::click(&display, 580, 400);
    display.await_screen("inspect-measured", |screen| screen.get_pixel(580, 385).0[..3] == [255, 210, 60]);
}
