//! The last few frames on the game thread, the render thread and the GPU. A frame has one colour in all three.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use proscenium::{
    command::FrameStats,
    egui::{self, Align2, Color32, FontId, Rect},
};

use super::theme;

const KEPT_FRAMES: usize = 12;
const SHOWN_FRAMES: f32 = 5.5;
const LANES: [&str; 3] = ["Game thread", "Render thread", "GPU"];
const COLORS: [[u8; 3]; 4] = [[255, 176, 84], [96, 200, 170], [120, 160, 255], [232, 124, 178]];

/// A lane works from the start, and then waits until the end.
#[derive(Clone, Copy)]
struct Span {
    start: Instant,
    work: Duration,
    end: Instant,
}

struct Frame {
    number: u64,
    lanes: [Option<Span>; 3],
}

#[derive(Default)]
pub struct Timeline {
    frames: VecDeque<Frame>,
    /// Of the latest frame that drew the scene.
    pub stats: FrameStats,
}

impl Timeline {
    /// The game thread has just got back from ending a frame that draws the scene.
    pub fn add(&mut self, number: u64, start: Instant, work: Duration) {
        self.frames.push_back(Frame { number, lanes: [Some(Span { start, work, end: Instant::now() }), None, None] });
        self.frames.drain(..self.frames.len().saturating_sub(KEPT_FRAMES));
    }

    pub fn note(&mut self, stats: &FrameStats) {
        if let Some(frame) = self.frames.iter_mut().find(|frame| frame.number == stats.frame) {
            frame.lanes[1] = stats.render_span.map(|[start, end]| Span { start, work: stats.render_time, end });
            self.stats = *stats;
        }
        // The device's clock is its own. It starts on a frame when that is recorded and the one before is done.
        let Some((number, work)) = stats.gpu.and_then(|gpu| Some((gpu.frame, gpu.time?))) else { return };
        let Some(index) = self.frames.iter().position(|frame| frame.number == number) else { return };
        let free = index.checked_sub(1).and_then(|before| self.frames[before].lanes[2]).map(|span| span.end);
        let start = self.frames[index].lanes[1].map(|render| render.start + render.work).max(free);
        self.frames[index].lanes[2] = start.map(|start| Span { start, work, end: start + work });
    }

    fn median(&self, of: impl Fn(&Frame) -> Option<Duration>) -> Option<f32> {
        let mut times: Vec<_> = self.frames.iter().filter_map(of).collect();
        times.sort_unstable();
        times.get(times.len() / 2).map(Duration::as_secs_f32)
    }

    /// In seconds: the longest that a lane is taken up with a frame.
    pub fn frame_time(&self) -> Option<f32> {
        self.median(|frame| frame.lanes.iter().flatten().map(|span| span.end - span.start).max())
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        let font = FontId::proportional(12.0);
        let (whole, _) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
        let height = whole.height() / LANES.len() as f32;
        let latest = self.frames.iter().flat_map(|frame| frame.lanes).flatten().map(|span| span.end).max();
        for (lane, name) in LANES.into_iter().enumerate() {
            let top = whole.top() + lane as f32 * height;
            let track = Rect::from_x_y_ranges(whole.left() + 156.0..=whole.right(), top + 2.0..=top + height - 2.0);
            let work = self.median(|frame| frame.lanes[lane].map(|span| span.work));
            let work = work.map_or("–".into(), |seconds| format!("{:.1} ms", seconds * 1e3));
            ui.painter().text(
                [whole.left(), track.center().y].into(),
                Align2::LEFT_CENTER,
                name,
                font.clone(),
                theme::FAINT,
            );
            ui.painter().text(
                track.left_center() - egui::vec2(8.0, 0.0),
                Align2::RIGHT_CENTER,
                work,
                font.clone(),
                theme::TEXT,
            );
            ui.painter().rect_filled(track, 3, theme::WELL);
            let (Some(latest), Some(frame_time)) = (latest, self.frame_time()) else { continue };
            let x = |time: Instant| {
                track.right() - (latest - time).as_secs_f32() / (frame_time * SHOWN_FRAMES).max(1e-6) * track.width()
            };
            let painter = ui.painter_at(track);
            for (number, span) in self.frames.iter().filter_map(|frame| Some((frame.number, frame.lanes[lane]?))) {
                let [r, g, b] = COLORS[number as usize % COLORS.len()];
                let (start, worked, color) = (x(span.start), x(span.start + span.work), Color32::from_rgb(r, g, b));
                let wait = Rect::from_x_y_ranges(worked..=x(span.end), track.center().y - 1.0..=track.center().y + 1.0);
                let work = Rect::from_x_y_ranges(start..=(worked - 1.0).max(start + 2.0), track.y_range());
                painter.rect_filled(wait, 0, color.gamma_multiply(0.45));
                painter.rect_filled(work, 2, color);
                if work.width() > 40.0 {
                    painter.text(work.center(), Align2::CENTER_CENTER, number, font.clone(), theme::WELL);
                }
            }
        }
    }
}
