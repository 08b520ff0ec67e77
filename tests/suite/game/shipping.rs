//! What a game that ships asks of its window.

use proscenium::{
    input::{Button, Event, Key},
    render::Backend,
};

use super::{stage::*, wire::*};
use crate::support::{count_of, options};

fn drawn(project: Project, launch: &Launch, backend: Backend) -> Game {
    let renderer = Renderer::new(&options(|options| options.backend = backend)).unwrap();
    let mut game = Game::boot(project, launch, Some(renderer)).unwrap();
    game.engine.handle(&Event::Resized(UVec2::new(400, 100)));
    game
}

#[test]
fn the_cursor_follows_its_mode_and_a_console_that_is_off_never_opens() {
    let mut project = plain();
    project.config.console = Config::parse("", "version = 1\ndefault_map = 'Flat'\nconsole = false").unwrap().console;
    let mut game = drawn(project, &launch("Flat"), Backend::Noop);
    let (click, escape, f1) =
        (Event::Button(Button::Left, true), Event::Key(Key::Escape, true), Event::Key(Key::Function(1), true));
    let captures_after = |game: &mut Game, events: &[&Event]| {
        events.iter().for_each(|event| game.engine.handle(event));
        game.run(1);
        game.engine.captures_cursor()
    };
    assert!(!captures_after(&mut game, &[]));
    game.set_cursor_mode(CursorMode::Captured);
    assert_eq!(
        [&[][..], &[&escape], &[&click], &[&f1]].map(|events| captures_after(&mut game, events)),
        [true, false, true, true]
    );
    game.set_console_enabled(true);
    assert_eq!([&f1, &escape].map(|event| captures_after(&mut game, &[event])), [false, true]);
    game.set_cursor_mode(CursorMode::Free);
    assert_eq!([&[][..], &[&click]].map(|events| captures_after(&mut game, events)), [false; 2]);
    game.exec("fullscreen").unwrap();
    assert!(game.is_fullscreen());
}

#[test]
fn a_client_shows_a_sign_while_its_server_is_silent() {
    let mut party = Party::host(plain, "Flat");
    let mut own = launch("127.0.0.1");
    own.net = party.net.clone();
    party.clients.push(drawn(plain(), &own, Backend::Auto));
    party.run_until(|party| is_playing(&party.clients[0]));
    let yellow = |client: &mut Game| {
        let (sender, picture) = std::sync::mpsc::channel();
        client.request_screenshot(move |image| sender.send(image).unwrap());
        client.run(1);
        count_of(&picture.recv().unwrap(), [255, 255, 0])
    };
    assert_eq!(yellow(&mut party.clients[0]), 0);
    (0..4).for_each(|_| _ = party.clients[0].engine.tick(0.4).unwrap());
    assert!(yellow(&mut party.clients[0]) > 50);
}

#[test]
fn a_free_cursor_clicks_a_huds_button_and_passes_through_its_label() {
    let mut game = drawn(plain(), &launch("Flat"), Backend::Noop);
    let widget = |ui: &mut proscenium::egui::Ui, _: &mut World, _: HudId| {
        ui.button("Ready").clicked().then(|| note("ready"));
        ui.label("Waiting");
    };
    game.player().hud(&game).unwrap().add_widget(&mut game, "ready", widget);
    game.run(2);
    let mut click = |y| {
        let events = [true, false].map(|is_down| Event::Button(Button::Left, is_down));
        [Event::CursorMoved(Vec2::new(15.0, y))].iter().chain(&events).for_each(|event| game.engine.handle(event));
        game.run(3);
        (notes().len(), game.engine.captures_cursor())
    };
    assert_eq!([9.0, 28.0, 9.0].map(&mut click), [(1, false), (0, true), (0, true)]);
}
