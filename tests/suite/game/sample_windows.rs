//! The sample game, played in windows.

use super::sample::Running;
use crate::{display::Display, support::*};

fn in_window(display: &Display, name: &str, line: &str) -> Running {
    Running::start(display.program(), display.folder(), name, &format!("{line} --size 320x240 --vsync off"))
}

fn focus(display: &Display) {
    display.take_window("^Proscenium$");
    display.xdotool("mousemove 160 200");
}

#[test]
fn real_keys_walk_into_the_portal_roll_open_the_menu_and_quit_from_the_console() {
    let display = Display::start();
    let mut game = in_window(&display, "game", "play Lobby?Bots=0");
    game.expect("Hero.begin_play Hero.tick");
    focus(&display);
    display.await_screen("lobby", |screen| {
        count_where(screen, |[red, green, blue]| blue > 150 && blue > red && red > green) > 300
    });
    display.xdotool("keydown w");
    game.expect("Portal.begin_overlap ArenaMode.handle_match_has_started Hero.tick");
    display.xdotool("keyup w key shift");
    game.expect("Slide.started");
    display.xdotool("click 1 sleep 0.5 mousemove_relative 40 0 key q");
    game.expect("Pilot.on_axis Roll.started Roll.on_event Roll.ended");
    let is_in_menu = |screen: &image::RgbaImage| count_where(screen, |rgb| rgb == [27; 3]) > 5000;
    display.xdotool("key Escape");
    display.await_screen("menu", is_in_menu);
    display.xdotool("key Escape");
    display.await_screen("arena", |screen| !is_in_menu(screen));
    display.xdotool("key F1 sleep 1 type quit");
    display.xdotool("keydown Return");
    game.expect("Engine.exit Sample.shutdown_module");
    assert!(game.process.0.wait().unwrap().success());
}

#[test]
fn two_windows_show_each_others_character_rolling() {
    // Only the robots are lime or rose. Each round starts anew, since one that has rolled cannot see the other.
    let is_lime =
        |[red, green, blue]: [u8; 3]| green > 80 && (green / 3..green / 4 * 3).contains(&red) && blue < green / 3;
    let is_rose = |[red, green, blue]: [u8; 3]| red > 80 && (red / 3..red / 4 * 3).contains(&blue) && green < red / 4;
    for (roller, is_its_color) in [&is_lime as &dyn Fn([u8; 3]) -> bool, &is_rose].into_iter().enumerate() {
        let displays = [(); 2].map(|()| Display::start());
        let mut host = in_window(&displays[0], "host", "play Lobby?listen?hue=90");
        let guest = in_window(&displays[1], "guest", &format!("play {}?hue=330", host.address()));
        let mut games = [host, guest];
        games.iter_mut().for_each(|game| game.expect("Hero.begin_play Hero.begin_play Hero.tick"));
        let height = |screen: &image::RgbaImage| {
            let below_the_names = image::imageops::crop_imm(screen, 0, 125, 320, 70).to_image();
            let is_in_row = |y: &u32| {
                (0..320).filter(|&x| is_its_color(std::array::from_fn(|c| below_the_names[(x, *y)][c]))).count() > 4
            };
            (0..70).filter(is_in_row).count()
        };
        let watcher = &displays[1 - roller];
        watcher.await_screen(&format!("standing-{roller}"), |screen| height(screen) > 40);
        focus(&displays[roller]);
        displays[roller].xdotool("key q");
        watcher.await_screen(&format!("rolling-{roller}"), |screen| (5..36).contains(&height(screen)));
        games[1 - roller].expect("Roll.started Roll.ended");
    }
}
