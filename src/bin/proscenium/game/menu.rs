//! The menu. While it is open, a player who is alone has paused the game.

use proscenium::{
    egui::{self, Ui},
    gameplay::{HudId, Travel, Widget},
    net::NetMode,
    world::World,
};

use super::{drawing::swatch, profile};

struct Menu {
    name: String,
    hue: u16,
    address: String,
}

pub fn toggle(world: &mut World, hud: HudId) {
    let is_open = hud.has_widget(world, "menu");
    hud.controller(world).into_iter().for_each(|player| player.request_pause(world, !is_open));
    if is_open {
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
        let area = egui::Rect::from_center_size(ui.max_rect().center(), egui::vec2(280.0, 310.0));
        ui.scope_builder(egui::UiBuilder::new().max_rect(area), |ui| {
            egui::Frame::window(ui.style()).inner_margin(12).show(ui, |ui| self.show_items(ui, world, hud))
        });
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            toggle(world, hud);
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
        let (mut volume, mut is_fullscreen) = (world.volume(), world.is_fullscreen());
        ui.horizontal(|ui| {
            ui.checkbox(&mut is_fullscreen, "Fullscreen");
            ui.add(egui::Slider::new(&mut volume, 0.0..=1.0).show_value(false).text("Volume"));
        });
        world.set_volume(volume);
        world.set_fullscreen(is_fullscreen);
        if let Some(mode) = world.mode().filter(|mode| mode.match_state(world).is_some())
            && wide(ui, "Restart the round")
        {
            mode.restart_game(world);
        }
        if wide(ui, "Resume") {
            toggle(world, hud);
        }
        if wide(ui, "Quit") {
            world.request_exit();
        }
    }
}
