//! The panel at the bottom: the timeline, its switches, and what the last frame carried.

use proscenium::{
    command::FrameStats,
    egui::{self, RichText, Ui},
};

use crate::viewer::{
    theme::{self, bytes, count},
    timeline::Timeline,
};

#[derive(Clone, Copy, PartialEq)]
pub struct Switches {
    pub is_threaded: bool,
    pub has_frame_lag: bool,
}

pub fn show(ui: &mut Ui, timeline: &Timeline, switches: &mut Switches) {
    if ui.available_width() > 850.0 {
        let counters = egui::Panel::right("counters").exact_size(470.0).resizable(false).show_separator_line(false);
        counters
            .frame(egui::Frame::NONE.inner_margin(egui::Margin { left: 16, top: 6, ..Default::default() }))
            .show(ui, |ui| show_counters(ui, &timeline.stats));
    }
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.checkbox(&mut switches.is_threaded, "Render thread")
            .on_hover_text("Off, the game thread draws its own packets.");
        ui.add_enabled(switches.is_threaded, egui::Checkbox::new(&mut switches.has_frame_lag, "Frame lag"))
            .on_hover_text("On, the game works on a frame while the one before is drawn. Off, the two take turns.");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let time =
                timeline.frame_time().map(|seconds| format!("{:.1} ms a frame. ", seconds * 1e3)).unwrap_or_default();
            ui.add(
                egui::Label::new(
                    RichText::new(time + "A colour is a frame; a bar is work, a line a wait.").color(theme::FAINT),
                )
                .truncate(),
            );
        });
    });
    timeline.show(ui);
}

fn show_counters(ui: &mut Ui, stats: &FrameStats) {
    let drawn = stats.instances_drawn.or(stats.gpu.map(|gpu| gpu.instances_drawn));
    let columns = [
        [
            ("Static", count(stats.static_meshes)),
            ("Skeletal", count(stats.skeletal_meshes)),
            ("Instanced", count(stats.instanced_meshes)),
            ("Lights", count(stats.lights)),
            ("Instances", count(stats.instance_slots)),
        ],
        [
            ("Added", count(stats.added)),
            ("Removed", count(stats.removed)),
            ("Updated", count(stats.updated)),
            ("Packet", bytes(stats.packet_bytes)),
            ("Uploaded", bytes(stats.upload_bytes)),
        ],
        [
            ("In view", drawn.map_or("–".into(), count)),
            ("Draws", count(stats.draws)),
            ("Shadow maps", count(stats.shadow_maps_drawn)),
            ("Scene", bytes(stats.scene_bytes)),
            ("Process", memory_stats::memory_stats().map_or("–".into(), |memory| bytes(memory.physical_mem as u64))),
        ],
    ];
    ui.spacing_mut().item_spacing = [16.0, 4.0].into();
    ui.columns(columns.len(), |uis| {
        for (ui, (name, value)) in
            columns.into_iter().enumerate().flat_map(|(index, rows)| rows.map(|row| (index, row)))
        {
            egui::Sides::new().show(&mut uis[ui], |ui| ui.colored_label(theme::FAINT, name), |ui| ui.label(value));
        }
    });
}
