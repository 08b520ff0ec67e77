use proscenium::{
    asset::color,
    class::Classes,
    egui,
    egui::{Align, Color32, Layout, RichText, Ui},
    gameplay::{Hud, HudId, MatchState, Travel, Widget},
    net::NetMode,
    world::{Actor, ThisActor, World},
};

use super::{hero, modes::ArenaState, profile};

const KEYS: &str = "WASD move · mouse or arrows look · Space jump · C crouch · Q roll · Shift slide · E mantle · Esc menu · F1 console";

#[derive(Clone, Default)]
struct SampleHud;

impl Actor for SampleHud {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let hud = this.as_hud();
        hud.add_widget(this.world, "scores", show_scores);
        hud.add_widget(this.world, "banner", show_banner);
        hud.add_widget(this.world, "keys", |ui: &mut Ui, _: &mut World, _| {
            ui.with_layout(Layout::bottom_up(Align::Min), |ui| {
                plate(ui, |ui| ui.label(RichText::new(KEYS).small().color(Color32::WHITE)))
            });
        });
    }
}

impl Hud for SampleHud {}

fn plate<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) {
    egui::Frame::NONE
        .fill(Color32::from_black_alpha(170))
        .corner_radius(6)
        .inner_margin(8)
        .outer_margin(8)
        .show(ui, contents);
}

fn swatch(hue: u16) -> Color32 {
    let [r, g, b] = hero::color_of(hue).to_array().map(|part| (color::srgb_from_linear(part) * 255.0) as u8);
    Color32::from_rgb(r, g, b)
}

/// Each player's score, name and hue, the best first.
fn standings(world: &World) -> Vec<(i32, String, u16)> {
    let states = world.game_state().map(|state| state.player_states(world)).unwrap_or_default();
    let rows = states.into_iter().filter_map(|state| profile::profile_of(world, state).zip(state.get(world)));
    let mut rows: Vec<_> = rows.map(|((name, hue), state)| (state.score, name, hue)).collect();
    rows.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    rows
}

fn arena(world: &World) -> Option<&ArenaState> {
    world.actor(world.game_state()?.actor())
}

fn show_scores(ui: &mut Ui, world: &mut World, _: HudId) {
    let rows = standings(world);
    if rows.is_empty() {
        return;
    }
    plate(ui, |ui| {
        for (score, name, hue) in rows.into_iter().take(10) {
            let text = if arena(world).is_some() { format!("{score:2}  {name}") } else { name };
            ui.label(RichText::new(text).size(15.0).color(swatch(hue)));
        }
    });
}

fn show_banner(ui: &mut Ui, world: &mut World, _: HudId) {
    let state = world.game_state().and_then(|state| state.get(world)?.match_state());
    let text = match (arena(world), state) {
        _ if world.is_travelling() => "Travelling…".into(),
        (_, Some(MatchState::WaitingPostMatch)) => {
            standings(world).first().map(|(_, name, _)| format!("{name} wins")).unwrap_or_default()
        }
        (Some(ArenaState { seconds_left, winning_score }), _) => {
            format!("First to {winning_score} · {}:{:02}", seconds_left / 60, seconds_left % 60)
        }
        _ if world.actors_of_class("Portal").next().is_some() => "Pick a colour, then take the portal".into(),
        _ => return,
    };
    let text = ui.painter().layout(text, egui::FontId::proportional(17.0), Color32::WHITE, ui.max_rect().width() / 2.0);
    let area = egui::Align2::RIGHT_TOP.anchor_size(ui.max_rect().right_top() + egui::vec2(-16.0, 16.0), text.size());
    ui.painter().rect_filled(area.expand(8.0), 6, Color32::from_black_alpha(170));
    ui.painter().galley(area.min, text, Color32::WHITE);
}

struct Menu {
    name: String,
    hue: u16,
    address: String,
}

pub fn toggle_menu(world: &mut World, hud: HudId) {
    if hud.has_widget(world, "menu") {
        return hud.remove_widget(world, "menu");
    }
    let state = hud.controller(world).and_then(|controller| controller.player_state(world));
    let (name, hue) = state.and_then(|state| profile::profile_of(world, state)).unwrap_or_default();
    hud.add_widget(world, "menu", Menu { name, hue, address: "127.0.0.1:7777".into() });
}

impl Widget for Menu {
    fn is_menu(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World, hud: HudId) {
        let area = egui::Rect::from_center_size(ui.max_rect().center(), egui::vec2(280.0, 250.0));
        ui.scope_builder(egui::UiBuilder::new().max_rect(area), |ui| {
            egui::Frame::window(ui.style()).inner_margin(12).show(ui, |ui| self.show_items(ui, world, hud))
        });
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            hud.remove_widget(world, "menu");
        }
    }
}

impl Menu {
    fn show_items(&mut self, ui: &mut Ui, world: &mut World, hud: HudId) {
        let mut is_changed =
            ui.add(egui::TextEdit::singleline(&mut self.name).char_limit(32).hint_text("Name")).changed();
        ui.horizontal(|ui| {
            for hue in (0..360).step_by(60) {
                if ui.add(egui::Button::new("").fill(swatch(hue)).min_size(egui::vec2(35.0, 22.0))).clicked() {
                    (self.hue, is_changed) = (hue, true);
                }
            }
        });
        let chosen = hud
            .controller(world)
            .filter(|_| is_changed)
            .map(|controller| profile::choose_profile(world, controller, &self.name, self.hue));
        chosen.and_then(Result::err).into_iter().for_each(|error| world.print(error));
        ui.separator();
        ui.add(egui::TextEdit::singleline(&mut self.address).hint_text("HOST:PORT"));
        let wide =
            |ui: &mut Ui, text: &str| ui.add_sized([ui.available_width(), 22.0], egui::Button::new(text)).clicked();
        if wide(ui, "Join this server") {
            world.open_url(&format!("{}/", self.address.trim()), Travel::Absolute);
        }
        match world.listen_address() {
            Some(address) => _ = ui.label(format!("Hosting on {address}")),
            None if wide(ui, "Host a game") => world.open_url("Lobby?listen", Travel::Absolute),
            None => {}
        }
        if world.net_mode() != NetMode::Standalone && wide(ui, "Leave") {
            world.open_url("Lobby", Travel::Absolute);
        }
        ui.separator();
        if wide(ui, "Resume") {
            hud.remove_widget(world, "menu");
        }
        if wide(ui, "Quit") {
            world.request_exit();
        }
    }
}

pub fn register(classes: &mut Classes) {
    classes.hud::<SampleHud>("SampleHud", "Hud");
}
