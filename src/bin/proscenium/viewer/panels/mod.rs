//! The panels around the scene.

mod bar;
mod inspection;
mod nodes;
mod selection;
mod settings;
mod shaders;
mod threads;

use anyhow::Result;
use proscenium::{
    egui::{self, Panel, ScrollArea},
    render::Renderer,
};
pub use threads::Switches;

use super::{keys::Action, state::State, theme, timeline::Timeline};

const LEFT: f32 = 250.0;
const RIGHT: f32 = 280.0;
const TOP: f32 = 32.0;
const BOTTOM: f32 = 126.0;

/// The points that they take at first, across and down.
pub const ROOM: [f32; 2] = [LEFT + RIGHT, TOP + BOTTOM];

pub struct Panels {
    pub switches: Switches,
    pub timeline: Timeline,
    /// Whether that panel has the place of the settings.
    pub is_inspecting: bool,
    thumbnails: selection::Thumbnails,
}

impl Panels {
    pub fn new(switches: Switches) -> Self {
        Self { switches, timeline: Timeline::default(), is_inspecting: false, thumbnails: Default::default() }
    }

    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        state: &mut State,
        renderer: &Renderer,
        actions: &mut Vec<Action>,
    ) -> Result<()> {
        Panel::top("bar")
            .exact_size(TOP)
            .show(ui, |ui| bar::show(ui, state, renderer.adapter(), self.is_inspecting, actions));
        Panel::bottom("threads")
            .exact_size(BOTTOM)
            .show(ui, |ui| threads::show(ui, &self.timeline, &mut self.switches));
        let left = Panel::left("scene").default_size(LEFT).size_range(180.0..=600.0).show(ui, |ui| {
            if let Some(swarm) = &mut state.swarm {
                settings::show_swarm(ui, swarm);
                return Ok(());
            }
            if let Some(place) = state.selection {
                let half = ui.available_height() * 0.55;
                Panel::bottom("selection").exact_size(half).frame(egui::Frame::NONE).show(ui, |ui| {
                    ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| selection::show(ui, state, place, &mut self.thumbnails));
                });
            }
            theme::heading(ui, "Nodes");
            nodes::show(ui, state)
        });
        let right = Panel::right("settings").default_size(RIGHT).size_range(240.0..=600.0).show(ui, |ui| {
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| {
                    if self.is_inspecting { inspection::show(ui, state, actions) } else { settings::show(ui, state) }
                })
                .inner
        });
        left.inner.and(right.inner)
    }
}

/// A bar over the scene while files load.
pub fn show_progress(context: &egui::Context, state: &State, scene: egui::Rect) {
    let models = state.opening.as_ref().map(|opening| (&opening.files[0], opening.progress()));
    let Some((file, share)) = models.or(state.opening_sky.as_ref().map(|sky| (&sky.file, 0.0))) else { return };
    let area = egui::Area::new(egui::Id::unique("progress")).pivot(egui::Align2::CENTER_TOP).fade_in(false);
    area.fixed_pos(scene.center_top() + egui::vec2(0.0, 16.0)).show(context, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
            ui.set_width(260.0);
            let name = theme::named(&file.file_name().unwrap_or_default().to_string_lossy(), "file", 0);
            ui.add(egui::Label::new(format!("Loading {name}")).truncate());
            ui.add(egui::ProgressBar::new(share).desired_height(6.0).fill(theme::ACCENT));
        });
    });
}
