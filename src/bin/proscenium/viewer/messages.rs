//! Errors, warnings and news, over the scene until they are clicked away.

use std::time::{Duration, Instant};

use proscenium::egui::{self, Color32};

use super::theme;
use crate::output::{self, Warnings};

const MOST_SHOWN: usize = 4;
const NEWS_TIME: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Messages {
    pub warnings: Warnings,
    error: Option<String>,
    news: Option<(String, Instant)>,
}

impl Messages {
    pub fn fail(&mut self, error: &anyhow::Error) {
        output::note(format_args!("error: {error:#}"));
        self.error = Some(format!("{error:#}"));
    }

    pub fn tell(&mut self, news: String) {
        output::note(&news);
        self.news = Some((news, Instant::now()));
    }

    /// Returns whether some news has just grown old.
    pub fn expire(&mut self) -> bool {
        self.news.take_if(|(_, since)| since.elapsed() > NEWS_TIME).is_some()
    }

    pub fn show(&mut self, context: &egui::Context, scene: egui::Rect) {
        let warnings = &self.warnings.new;
        let more =
            warnings.len().checked_sub(MOST_SHOWN + 1).map(|more| format!("{} more are in the terminal.", more + 1));
        let lines = (self.error.iter().map(|error| (error, Color32::from_rgb(255, 130, 120))))
            .chain(
                warnings
                    .iter()
                    .take(MOST_SHOWN)
                    .chain(&more)
                    .map(|warning| (warning, Color32::from_rgb(245, 210, 110))),
            )
            .chain(self.news.iter().map(|(news, _)| (news, theme::TEXT)));
        if lines.clone().next().is_none() {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("messages")).pivot(egui::Align2::LEFT_BOTTOM).fade_in(false);
        let shown = area.fixed_pos(scene.left_bottom() + egui::vec2(10.0, -10.0)).show(context, |ui| {
            egui::Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| {
                ui.set_max_width((scene.width() - 40.0).max(60.0));
                lines.for_each(|(line, color)| _ = ui.colored_label(color, output::printable(line)));
            });
        });
        if shown.response.interact(egui::Sense::click()).on_hover_text("Click to dismiss").clicked() {
            (self.error, self.news, self.warnings.new) = Default::default();
        }
    }
}
