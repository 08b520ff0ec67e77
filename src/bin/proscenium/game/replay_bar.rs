//! The controls of a replay.

use proscenium::{
    egui::{self, Align, Layout, Ui},
    gameplay::{HudId, Travel, Widget},
    world::World,
};

use super::drawing::plate;

#[derive(Default)]
pub struct ReplayBar {
    /// Where the slider is while it is held. A seek loads the map, so it waits for the release.
    held_at: Option<f32>,
}

impl Widget for ReplayBar {
    fn show(&mut self, ui: &mut Ui, world: &mut World, _: HudId) {
        let Some((length, seconds, speed)) = world.replay().map(|own| (own.info.seconds, own.seconds, own.speed))
        else {
            return;
        };
        let row = |ui: &mut Ui| {
            for (label, own) in [("Hold", 0.0), ("¼×", 0.25), ("1×", 1.0), ("4×", 4.0)] {
                if ui.selectable_label(speed == own, label).clicked() {
                    world.set_replay_speed(own);
                }
            }
            if ui.button("Leave").clicked() {
                world.open_url("", Travel::Absolute);
            }
            let mut at = self.held_at.unwrap_or(seconds);
            ui.spacing_mut().slider_width = (ui.available_width() - 90.0).max(20.0);
            let slider = ui.add(egui::Slider::new(&mut at, 0.0..=length).show_value(false));
            let clock = |seconds: f32| format!("{}:{:02}", seconds as u32 / 60, seconds as u32 % 60);
            ui.label(format!("{} / {}", clock(at), clock(length)));
            if slider.is_pointer_button_down_on() {
                self.held_at = Some(at);
            } else if self.held_at.take().is_some() || slider.changed() {
                world.seek_replay(at);
            }
        };
        ui.with_layout(Layout::bottom_up(Align::Min), |ui| plate(ui, |ui| ui.horizontal(row)));
    }
}
