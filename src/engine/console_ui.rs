//! The engine's own widgets: the console, the statistics, and word of a failure.

use egui::{Align2, Color32, RichText};

use crate::{
    command::FrameStats,
    gameplay::Console,
    net::{NetMode, NetStats},
    world::World,
};

const SHOWN_LINES: usize = 10;
const FAILURE_SECONDS: f32 = 8.0;

#[derive(Default)]
pub(super) struct ConsoleUi {
    pub is_open: bool,
    line: String,
    last_line: String,
    /// With the seconds for which it still shows.
    failure: Option<(String, f32)>,
    mean_frame: f32,
}

fn panel(ui: &egui::Ui, name: &str, corner: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique(name))
        .anchor(corner, egui::Vec2::ZERO)
        .order(egui::Order::Foreground)
        .fade_in(false);
    area.show(ui.ctx(), |ui| egui::Frame::NONE.fill(Color32::from_black_alpha(210)).inner_margin(8).show(ui, contents));
}

impl ConsoleUi {
    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World, stats: &FrameStats, seconds: f32) {
        self.mean_frame += (seconds - self.mean_frame) * 0.1;
        let failure = world.resource_mut::<Console>().failure.take().map(|reason| (reason, FAILURE_SECONDS));
        self.failure = failure
            .or(self.failure.take())
            .map(|(reason, left)| (reason, left - seconds))
            .filter(|(_, left)| *left > 0.0);
        let width = (ui.max_rect().width() - 16.0).max(0.0);
        if let Some((reason, _)) = &self.failure {
            panel(ui, "failure", Align2::CENTER_BOTTOM, |ui| {
                ui.set_width(width);
                ui.colored_label(Color32::LIGHT_RED, reason);
            });
        }
        if world.net_mode() == NetMode::Client && world.local_controller(0).is_none() {
            ui.painter().text(
                ui.max_rect().center(),
                Align2::CENTER_CENTER,
                "Connecting…",
                egui::FontId::proportional(20.0),
                Color32::WHITE,
            );
        }
        if let Some(stats) = world.net_stats(None).filter(NetStats::is_stalled) {
            panel(ui, "stall", Align2::CENTER_CENTER, |ui| {
                let text = format!("The server has not answered for {:.0} s", stats.silence);
                ui.add(egui::Label::new(RichText::new(text).size(18.0).color(Color32::YELLOW)).extend());
            });
        }
        if world.resource_mut::<Console>().shows_stats {
            panel(ui, "stats", Align2::RIGHT_BOTTOM, |ui| {
                _ = ui.add(
                    egui::Label::new(RichText::new(self.stats(world, stats)).monospace().color(Color32::WHITE))
                        .extend(),
                )
            });
        }
        if self.is_open {
            panel(ui, "console", Align2::CENTER_TOP, |ui| self.show_console(ui, world, width));
        }
    }

    fn stats(&self, world: &World, stats: &FrameStats) -> String {
        let proxies = stats.static_meshes + stats.skeletal_meshes + stats.instanced_meshes + stats.lights;
        let (frame, render) = (self.mean_frame * 1e3, stats.render_time.as_secs_f32() * 1e3);
        let net = world
            .net_stats(None)
            .map(|net| format!("\nping    {:.0} ms, {:.0}% lost", net.round_trip * 1e3, net.loss * 100.0));
        let (actors, draws, net) = (world.actor_count(), stats.draws, net.unwrap_or_default());
        format!(
            "frame   {frame:.1} ms\nrender  {render:.1} ms\nactors  {actors}\nproxies {proxies}\ndraws   {draws}{net}"
        )
    }

    fn show_console(&mut self, ui: &mut egui::Ui, world: &mut World, width: f32) {
        ui.set_width(width);
        let lines = &world.resource_mut::<Console>().lines;
        for (line, is_trouble) in lines.iter().skip(lines.len().saturating_sub(SHOWN_LINES)) {
            ui.label(RichText::new(line).monospace().color(if *is_trouble {
                Color32::LIGHT_RED
            } else {
                Color32::LIGHT_GRAY
            }));
        }
        if ui.input(|input| input.key_pressed(egui::Key::ArrowUp)) {
            self.line.clone_from(&self.last_line);
        }
        // It has the keys from its first frame on, so that nothing that is typed at once is lost.
        let id = egui::Id::unique("console line");
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.add(egui::TextEdit::singleline(&mut self.line).id(id).code_editor().desired_width(width).hint_text("help"));
        if ui.input(|input| input.key_pressed(egui::Key::Enter)) && !self.line.trim().is_empty() {
            self.last_line = std::mem::take(&mut self.line);
            world.print(format_args!("> {}", self.last_line));
            // An error has been printed.
            _ = world.exec(&self.last_line);
        }
    }
}
