//! The bar at the top.

use proscenium::{
    egui::{self, Ui},
    render::AdapterInfo,
};

use crate::viewer::{keys::Action, state::State, theme};

pub fn show(ui: &mut Ui, state: &State, adapter: &AdapterInfo, is_inspecting: bool, actions: &mut Vec<Action>) {
    ui.horizontal_centered(|ui| {
        ui.label(egui::RichText::new("Proscenium").color(theme::ACCENT).size(16.0));
        ui.add_space(8.0);
        let buttons = [
            ("Open", "O", Action::Open, false),
            ("Frame", "F", Action::Frame, false),
            ("Fly", "C", Action::ToggleFlying, state.camera.flies),
            ("Pause", "Space", Action::Pause, state.show.world.is_paused()),
            ("Screenshot", "P", Action::Screenshot, false),
            ("Hide panels", "Tab", Action::TogglePanels, false),
            ("Keys", "H", Action::ToggleKeys, false),
            ("Inspect", "I", Action::ToggleInspection, is_inspecting),
        ];
        for (name, key, action, is_on) in buttons {
            actions
                .extend(ui.add(egui::Button::new(name).selected(is_on)).on_hover_text(key).clicked().then_some(action));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let about = format!("{}, {:?}", adapter.name, adapter.backend);
            ui.add(egui::Label::new(egui::RichText::new(about).color(theme::FAINT)).truncate());
        });
    });
}
