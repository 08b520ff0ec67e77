//! Keys, pads, cameras, widgets, the console and sound.

use proscenium::{
    command::Image,
    egui,
    input::{Button, Event, Key, PadControl},
};

use super::stage::*;
use crate::support::{options, pixel};

fn key(character: char, is_down: bool) -> Event {
    Event::Key(Key::Character(character), is_down)
}

fn send(game: &mut Game, events: &[Event], frames: usize) {
    events.iter().for_each(|event| game.engine.handle(event));
    game.run(frames);
}

fn screenshot(game: &mut Game) -> Image {
    let (sender, picture) = std::sync::mpsc::channel();
    game.request_screenshot(move |image| sender.send(image).unwrap());
    game.run(1);
    picture.try_recv().unwrap()
}

fn drawn(project: Project, url: &str) -> Game {
    let mut game = Game::boot(project, &launch(url), Some(Renderer::new(&options(|_| {})).unwrap())).unwrap();
    send(&mut game, &[Event::Resized((200, 200).into())], 1);
    game
}

// LOGIN-9
#[test]
fn input_goes_through_the_viewport_and_the_controller_to_the_pawn() {
    trace_hooks();
    let mut game = Game::new(plain(), "#S0");
    game.hooks();
    send(&mut game, &[key('w', true)], 60);
    assert_order(&game.hooks(), "ViewportClient.route_input Pilot.on_axis Character.on_axis");
    assert!(game.place().z < -5.0);
    send(&mut game, &[Event::FocusLost], 30);
    assert_eq!(game.pawn().movement(&game).unwrap().velocity(), Vec3::ZERO);

    send(
        &mut game,
        &[
            key(' ', true),
            Event::Pad(0, PadControl::South, 1.0),
            key(' ', false),
            Event::Pad(0, PadControl::South, 0.0),
        ],
        10,
    );
    assert!(game.place().y > 0.3 && times(&game.hooks(), "Character.on_action") == 2);

    assert!(!game.engine.captures_cursor());
    send(&mut game, &[Event::Button(Button::Left, true), Event::MouseMoved(Vec2::new(100.0, -50.0))], 5);
    let own = game.player().get(&game).unwrap();
    assert!((own.yaw + 0.3).abs() < 1e-4 && (own.pitch - 0.15).abs() < 1e-4 && game.engine.captures_cursor());
    send(&mut game, &[Event::Key(Key::Escape, true)], 0);
    assert!(!game.engine.captures_cursor());
}

// WIN-10
#[test]
fn the_default_controls_go_by_position() {
    let mut game = Game::new(plain(), "#S0");
    game.run(30);
    let on_azerty = |position, letter, is_down| [Event::KeyPosition(Key::Character(position)), key(letter, is_down)];
    let start = game.place();
    send(&mut game, &on_azerty('z', 'w', true), 20);
    assert_eq!(game.place(), start);
    send(&mut game, &on_azerty('w', 'z', true), 20);
    assert!(game.place().z < start.z - 1.0);
    send(&mut game, &on_azerty('w', 'z', false), 30);
    assert_eq!(game.pawn().movement(&game).unwrap().velocity(), Vec3::ZERO);
    assert_eq!("keyW".parse(), Ok(Control::KeyPosition(Key::Character('w'))));
}

// LOGIN-9
#[test]
fn a_second_player_gets_the_gamepad_and_half_the_screen() {
    let mut game = drawn(plain(), "");
    game.exec("addplayer").unwrap();
    let (first, second) = (game.place(), game.local_controller(1).unwrap());
    send(&mut game, &[Event::Pad(0, PadControl::LeftY, 0.575), Event::Pad(0, PadControl::LeftX, 0.1)], 0);
    (0..6).for_each(|_| _ = game.engine.tick(0.1).unwrap());
    assert_at(second.pawn(&game).unwrap().movement(&game).unwrap().velocity(), [0.0, 0.0, -3.0], 0.01);
    assert_eq!(game.place(), first);

    game.player().set_control_rotation(&mut game, 0.0, 1.4);
    second.set_control_rotation(&mut game, 0.0, -1.4);
    let is_floor = |image: &Image| [10, 98, 101, 190].map(|y| pixel(image, 100, y)[2] < 50);
    assert_eq!(is_floor(&screenshot(&mut game)), [false, false, true, true]);
    game.exec("removeplayer").unwrap();
    assert_eq!(is_floor(&screenshot(&mut game)), [false; 4]);
}

#[test]
fn a_spring_arm_follows_from_behind_and_keeps_clear_of_walls() {
    let register = |classes: &mut Classes| {
        classes.variant("Followed", "Character").component(SpringArm::new(4.0), xyz(0.0, 1.0, 0.0));
        classes.variant("Film", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Followed"));
    };
    let mut game = Game::new(
        project(register).with_map("Test", || floor().with(block([2.0, 0.0, -9.0], [3.0, 3.0, 9.0]))),
        "Test?game=Film",
    );
    for (yaw, expected) in [(0.0, [0.0, 1.0, 4.0]), (90.0f32, [1.8, 1.0, 0.0]), (180.0, [0.0, 1.0, -4.0])] {
        game.player().set_control_rotation(&mut game, yaw.to_radians(), 0.0);
        game.run(60);
        assert_at(game.position(game.player().camera(&game).unwrap()).unwrap(), expected, 0.01);
    }
}

struct Menu(u8);

impl Widget for Menu {
    fn is_menu(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut egui::Ui, world: &mut World, hud: HudId) {
        let (area, response) = ui.allocate_exact_size(egui::vec2(50.0, 50.0), egui::Sense::click());
        ui.painter().rect_filled(area, 0, egui::Color32::from_rgb(self.0, 0, 0));
        self.0 = if response.hovered() { 99 } else { self.0 };
        response.clicked().then(|| hud.remove_widget(world, "menu"));
    }
}

#[derive(Clone, Default)]
struct Menus;
impl Hud for Menus {}
impl Actor for Menus {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        this.as_hud().add_widget(this.world, "menu", Menu(200));
    }
}

// HUD-4
#[test]
fn a_menu_is_drawn_takes_the_input_and_is_built_anew_after_travel() {
    let register = |classes: &mut Classes| {
        classes.hud::<Menus>("Menus", "Hud");
        classes.variant("Menued", "Rules").defaults(|mode: &mut BaseMode| mode.hud_class = Some("Menus"));
    };
    let mut game = drawn(project(register), "?game=Menued");
    let start = game.place();
    assert_eq!(pixel(&screenshot(&mut game), 25, 25), [200, 0, 0, 255]);
    send(&mut game, &[key('w', true), Event::CursorMoved(Vec2::splat(20.0))], 3);
    assert_eq!((pixel(&screenshot(&mut game), 25, 25)[0], game.place()), (99, start));
    send(&mut game, &[Event::Button(Button::Left, true), Event::Button(Button::Left, false)], 2);
    send(&mut game, &[key('w', true), Event::CursorMoved(Vec2::splat(150.0))], 3);
    assert!(pixel(&screenshot(&mut game), 25, 25)[2] > 100 && game.place() != start);
    game.travel("Other?game=Menued");
    assert_eq!(pixel(&screenshot(&mut game), 25, 25), [200, 0, 0, 255]);
}

#[test]
fn the_console_runs_what_is_typed_and_shows_statistics() {
    let register = |classes: &mut Classes| {
        classes.command("greet", |_, name| (!name.is_empty()).then(|| note(name)).ok_or("whom?".into()))
    };
    let mut game = drawn(project(register), "");
    send(&mut game, &[key('`', true), Event::Text('`'), key('`', false)], 2);
    send(
        &mut game,
        &"GREET 세계".chars().map(Event::Text).chain([Event::Key(Key::Enter, true)]).collect::<Vec<_>>(),
        2,
    );
    assert_eq!(notes(), ["세계"]);
    send(&mut game, &[Event::Key(Key::Escape, true)], 1);
    assert_eq!(
        [game.exec("greet"), game.exec("opne x")],
        [Err("greet: whom?".into()), Err(r#"there is no command named "opne"; the nearest is "open""#.into())]
    );
    let before = pixel(&screenshot(&mut game), 197, 197);
    game.exec("stat").unwrap();
    game.run(2);
    assert!(pixel(&screenshot(&mut game), 197, 197)[1] < before[1] / 2);
}

#[test]
fn sounds_are_handed_over_once_and_loops_follow_their_components() {
    let (mut game, sound) = (Game::new(plain(), "#S1"), Sound::new(8000, vec![0.0; 8]).unwrap());
    let emitter = game.spawn(Spawn::component(SoundEmitter::new(&sound, 9.0))).unwrap();
    game.play_sound(&sound, Some(Vec3::X));
    game.set_translation(emitter, Vec3::Z).unwrap();
    game.run(1);
    let audio = game.engine.audio();
    assert_eq!((audio.started[0].1, audio.looping[0].2, audio.listener.translation.x), (Some(Vec3::X), Vec3::Z, 4.0));
    game.destroy(emitter);
    game.run(1);
    assert!(game.engine.audio().started.is_empty() && game.engine.audio().looping.is_empty());
}

#[test]
fn the_post_process_of_a_pawn_is_for_its_own_player() {
    let painting = |color: &str| {
        let source = format!("fn effect(p: Pixel) -> vec4f {{ return vec4f({color}, 1.0); }}");
        let mut post_process = PostProcess::default();
        post_process.effects.push(ShaderInstance::new(&Shader::new("paint", &source).unwrap()));
        post_process
    };
    let mut game = drawn(plain(), "#S0");
    let (own, other) = (game.pawn().actor(), game.make("Character"));
    game.add_component(own, Camera::new(Projection::default()), Transform::IDENTITY).unwrap();
    game.add_component(own, painting("0.0, 1.0, 0.0"), Transform::IDENTITY).unwrap();
    game.add_component(other, painting("1.0, 0.0, 0.0"), Transform::IDENTITY).unwrap();
    let [r, g, ..] = crate::support::pixel(&screenshot(&mut game), 100, 150);
    assert!(g > 200 && r < 100, "{r} {g}");
}
