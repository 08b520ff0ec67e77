//! A capture in a window, to play and to step through.

use std::{fs::File, sync::Arc, time::Duration};

use anyhow::Result;
use proscenium::{
    app,
    app::{Stage, WindowOptions},
    capture::Replay,
    command::{Background, FrameStats, Overlay, PixelFormat, View},
    egui,
    glam::{Affine3A, UVec2, Vec2, Vec3},
    input::{Event, Key},
};

use super::{messages::Messages, theme};
use crate::{
    capture::{ReplayArgs, flaw, seek},
    output,
};

/// A capture keeps no times, so it plays at 60 frames a second at most.
const FRAME_SECONDS: f32 = 1.0 / 60.0;

pub fn play_capture(replay: Replay<File>, args: &ReplayArgs) -> Result<()> {
    let mut options = WindowOptions::new(super::state::title(std::slice::from_ref(&args.capture)));
    (options.renderer, options.is_size_scaled) = (args.gpu.window_options(), true);
    options.renderer.avoids_hitches = Some(false);
    let transport =
        Transport { wanted: args.frame.unwrap_or(1), last: replay.frame_count(), plays: args.frame.is_none() };
    app::run(&options, move |stage| run(stage, replay, transport))?
}

struct Transport {
    wanted: u64,
    last: u64,
    plays: bool,
}

impl Transport {
    fn toggle(&mut self) {
        self.plays ^= true;
        if self.plays && self.wanted == self.last {
            self.wanted = 1;
        }
    }

    fn stop_at(&mut self, frame: u64) {
        (self.wanted, self.plays) = (frame.clamp(1, self.last), false);
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Character(' ') => self.toggle(),
            Key::Left => self.stop_at(self.wanted - 1),
            Key::Right => self.stop_at(self.wanted + 1),
            Key::Home => self.stop_at(1),
            Key::End => self.stop_at(self.last),
            _ => {}
        }
    }

    fn show(&mut self, ui: &mut egui::Ui, stats: &FrameStats) {
        ui.horizontal_centered(|ui| {
            let mut frame = self.wanted;
            if ui.add_sized([52.0, 20.0], egui::Button::new(if self.plays { "Pause" } else { "Play" })).on_hover_text("Space").clicked() {
                self.toggle();
            }
            for (name, key) in [("Back", Key::Left), ("Step", Key::Right)] {
                if ui.button(name).on_hover_text(format!("{key:?}")).clicked() {
                    self.press(key);
                }
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 560.0).max(60.0);
            if ui.add(egui::Slider::new(&mut frame, 1..=self.last).suffix(format!(" of {}", self.last))).changed() {
                self.stop_at(frame);
            }
            let FrameStats { added, removed, updated, draws, render_time, .. } = stats;
            let about = format!("{added} added, {removed} removed, {updated} updated, {draws} draws, {render_time:.1?} on the render thread");
            ui.add(egui::Label::new(egui::RichText::new(about).color(theme::FAINT)).truncate());
        });
    }
}

fn run(mut stage: Stage, mut replay: Replay<File>, mut transport: Transport) -> Result<()> {
    output::name_software_adapter(stage.renderer.adapter());
    let (mut interface, mut messages) = (theme::interface(), Messages::default());
    messages.warnings.new.extend(flaw(&replay).map(|flaw| format!("The capture: {flaw}.")));
    let writer = stage.renderer.writer();
    let (viewport, own_scene) = (writer.create_viewport(PixelFormat::Rgba8Unorm), writer.create_scene());
    let (mut recorded_size, mut stats, mut waited, mut is_settled) = (UVec2::ONE, FrameStats::default(), 0.0, false);
    while let Some(seconds) = stage.next_frame() {
        for event in stage.events() {
            match *event {
                Event::Key(Key::Escape, true) => return Ok(()),
                Event::Key(key, true) => transport.press(key),
                Event::Key(..) => {}
                _ => interface.handle(event),
            }
        }
        waited += seconds;
        if transport.plays && waited >= FRAME_SECONDS * 0.9 && transport.wanted == replay.frame() {
            (transport.wanted, waited) = ((transport.wanted + 1).min(transport.last), 0.0);
            transport.plays = transport.wanted < transport.last;
        }
        let (size, is_idle, renderer) = (stage.size(), stage.events().is_empty(), &mut stage.renderer);
        let is_new = transport.wanted != replay.frame();
        if is_new {
            let view = seek(&mut replay, renderer, transport.wanted)?;
            renderer.writer().draw_to(&viewport, &view)?;
            let fence = renderer.writer().fence();
            renderer.wait(fence)?;
            (recorded_size, stats) = (view.size, *renderer.stats());
        }
        renderer.take_errors().into_iter().for_each(|error| messages.warnings.add(error));
        let (mut widgets, mut room) = (Overlay::default(), egui::Rect::ZERO);
        interface.run(size, seconds, &mut widgets, |ui| {
            egui::Panel::bottom("transport").exact_size(36.0).show(ui, |ui| transport.show(ui, &stats));
            room = ui.available_rect_before_wrap();
            messages.show(ui.ctx(), room);
        });
        let room = Vec2::new(room.width(), room.height()) * interface.context().pixels_per_point();
        let shown = recorded_size.as_vec2() * (room / recorded_size.as_vec2()).min_element().min(1.0);
        let (corner, mut overlay) = (((room - shown) / 2.0).as_uvec2(), Overlay::default());
        overlay.add_viewport(&viewport, [corner, corner + shown.as_uvec2()]);
        overlay.append(&widgets);
        let mut whole = View::new(own_scene, size, Affine3A::IDENTITY);
        (whole.layers, whole.background, whole.overlay) =
            (0, Background::Color(Vec3::splat(0.005)), Some(Arc::new(overlay)));
        renderer.writer().draw(&whole)?;
        renderer.end_frame()?;
        let is_at_rest = is_idle && !is_new && !transport.plays && interface.is_settled();
        if std::mem::replace(&mut is_settled, is_at_rest) && is_at_rest {
            stage.wait_for_input(Duration::from_secs(3600));
        }
    }
    Ok(())
}
