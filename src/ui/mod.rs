//! egui for a game thread: it takes [`Event`]s, and fills an [`Overlay`] that the render thread draws.

mod events;

use std::sync::Arc;

use egui::{ColorImage, ImageData, TextureId, epaint::Primitive};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::{
    asset::{ColorSpace, Texture},
    command::{Overlay, OverlayVertex},
    input::{Event, TextRequests},
};

/// An egui context, with its input and its textures.
#[derive(Default)]
pub struct Interface {
    context: egui::Context,
    input: events::Input,
    time: f64,
    is_settled: bool,
    text_requests: TextRequests,
    images: FxHashMap<TextureId, (ColorImage, Arc<Texture>)>,
}

impl Interface {
    /// For its style and fonts, and to ask whether it wants the pointer or the keyboard.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// Whether the pointer is now over something of the last frame that takes clicks. egui's own answer is a frame old, and
    /// leaves out what is in no window or panel.
    #[cfg(feature = "gameplay")]
    pub(crate) fn is_over_control(&self) -> bool {
        self.context.interactive_rects_last_pass().iter().any(|rect| rect.contains(self.input.cursor))
    }

    /// Whether the last frame would look the same if it were run again with no event.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// What the text fields have asked for since the last call. `Stage::serve_text` does it in our own window.
    pub fn take_text_requests(&mut self) -> TextRequests {
        let caret = self.text_requests.caret;
        std::mem::replace(&mut self.text_requests, TextRequests { caret, ..TextRequests::default() })
    }

    /// Keeps an event for the next frame.
    pub fn handle(&mut self, event: &Event) {
        self.input.handle(event);
    }

    /// Runs a frame on a screen of this many pixels, and adds what it paints to an overlay.
    pub fn run(&mut self, size: UVec2, seconds: f32, overlay: &mut Overlay, show: impl FnMut(&mut egui::Ui)) {
        self.time += f64::from(seconds);
        let mut output = self.context.run_ui(self.input.take(size, self.time), show);
        self.is_settled = self.input.is_empty()
            && output.viewport_output.values().all(|viewport| viewport.repaint_delay.as_secs() > 1);
        for (id, deltas) in output.textures_delta.set.drain() {
            let mut image = self.images.remove(&id).map(|(image, _)| image).unwrap_or_default();
            for delta in deltas {
                let ImageData::Color(patch) = delta.image;
                match delta.pos {
                    Some(corner) => paste(&mut image, &patch, corner),
                    None => image = Arc::unwrap_or_clone(patch),
                }
            }
            let rgba = image.pixels().iter().flat_map(|pixel| pixel.to_array()).collect();
            let texture = Texture::new(image.width() as u32, image.height() as u32, rgba, ColorSpace::Linear);
            self.images.extend(texture.ok().map(|texture| (id, (image, texture))));
        }
        let scale = output.pixels_per_point;
        let in_pixels = |point: egui::Pos2| Vec2::new(point.x, point.y) * scale;
        let requests = &mut self.text_requests;
        requests.caret =
            output.platform_output.ime.map(|ime| [ime.cursor_rect.min, ime.cursor_rect.max].map(in_pixels));
        requests.wants_paste |= std::mem::take(&mut self.input.wants_paste) && requests.caret.is_some();
        for command in output.platform_output.commands.drain(..) {
            if let egui::OutputCommand::CopyText(text) = command {
                requests.copied = Some(text);
            }
        }

        for clipped in self.context.tessellate(std::mem::take(&mut output.shapes), scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let Some((_, texture)) = self.images.get(&mesh.texture_id) else { continue };
            let vertices = mesh.vertices.iter().map(|vertex| OverlayVertex {
                position: in_pixels(vertex.pos),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                color: vertex.color.to_array(),
            });
            let clip =
                [clipped.clip_rect.min, clipped.clip_rect.max].map(|corner| in_pixels(corner).round().as_uvec2());
            overlay.add_triangles(texture, &vertices.collect::<Vec<_>>(), &mesh.indices, clip);
        }
        output.textures_delta.free.drain().for_each(|id| _ = self.images.remove(&id));
    }
}

fn paste(image: &mut ColorImage, patch: &ColorImage, [left, top]: [usize; 2]) {
    let width = image.width().max(1);
    for (row, new) in image.pixels_mut().chunks_mut(width).skip(top).zip(patch.pixels().chunks(patch.width().max(1))) {
        row.iter_mut().skip(left).zip(new).for_each(|(old, new)| *old = *new);
    }
}

impl std::fmt::Debug for Interface {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interface").finish_non_exhaustive()
    }
}
