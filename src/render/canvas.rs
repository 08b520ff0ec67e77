//! Drawing one view into one texture.

use glam::UVec2;

use super::{
    gpu::{Gpu, TextureDesc, default_view, size_of_view},
    passes::{Camera, IdPass, OverlayPass, ViewPasses, debug},
    resources::Resources,
    scene::Scenes,
};
use crate::command::{Background, Feedback, PixelFormat, View};

/// All that views are drawn from and with.
pub(super) struct Studio {
    pub scenes: Scenes,
    pub resources: Resources,
    pub overlays: OverlayPass,
    pub gpu: Gpu,
}

/// What a window or a viewport keeps from frame to frame.
pub(super) struct Canvas {
    passes: ViewPasses,
    /// With the slots that it goes around.
    outline: Option<(IdPass, Vec<u32>)>,
    pub format: PixelFormat,
    texture: Option<wgpu::TextureView>,
    /// What it was last to show, which it shows again on a new device.
    pub view: Option<View>,
    pub is_incomplete: bool,
}

impl Canvas {
    pub fn new(studio: &Studio, format: PixelFormat) -> Self {
        Self {
            passes: ViewPasses::new(&studio.gpu, &studio.resources),
            outline: None,
            format,
            texture: None,
            view: None,
            is_incomplete: false,
        }
    }

    /// Its own texture at this size, and whether that is a new one.
    pub fn texture(&mut self, gpu: &Gpu, size: UVec2) -> (wgpu::TextureView, bool) {
        self.texture.take_if(|texture| size_of_view(texture) != size);
        let format = match self.format {
            PixelFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
            PixelFormat::Rgba8UnormSrgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            PixelFormat::Bgra8Unorm => wgpu::TextureFormat::Bgra8Unorm,
            PixelFormat::Bgra8UnormSrgb => wgpu::TextureFormat::Bgra8UnormSrgb,
        };
        let (shape, is_new) = (TextureDesc::drawn("viewport", size, format), self.texture.is_none());
        let usage = shape.usage | wgpu::TextureUsages::COPY_SRC;
        (self.texture.get_or_insert_with(|| default_view(&gpu.texture(TextureDesc { usage, ..shape }))).clone(), is_new)
    }

    pub fn draw(&mut self, studio: &mut Studio, view: &View, target: &wgpu::TextureView, feedback: &mut Feedback) {
        let _span = tracing::info_span!("draw").entered();
        let shortcuts = studio.resources.shortcuts.get();
        let backdrop = match view.background {
            Background::Color(color) if view.layers == 0 && view.overlay.is_some() => Some(color),
            _ => None,
        };
        match backdrop {
            Some(_) => feedback.stats.views_drawn += 1,
            None => self.draw_scene(studio, &debug::plain_enough(view), target, feedback),
        }
        if let Some(overlay) = view.overlay.as_ref().filter(|overlay| backdrop.is_some() || !overlay.is_empty()) {
            studio.overlays.draw(&mut studio.gpu, overlay, backdrop, target);
        }
        self.is_incomplete = studio.resources.shortcuts.get() != shortcuts;
    }

    fn draw_scene(&mut self, studio: &mut Studio, view: &View, target: &wgpu::TextureView, feedback: &mut Feedback) {
        let Studio { scenes, resources, overlays, gpu } = studio;
        let outline = view.outline.as_ref().filter(|outline| !outline.proxies.is_empty());
        self.outline.take_if(|_| outline.is_none());
        if let Some(outline) = outline {
            let (_, slots) = self.outline.get_or_insert_with(|| (IdPass::new(gpu), Vec::new()));
            scenes.list_slots(view.scene, &outline.proxies, slots);
        }
        if let Some(environment) = &view.environment {
            resources.environments.prepare(gpu, environment);
        }
        let Some(scene) = scenes.get_mut(view.scene) else { return };
        let camera = Camera::new(view, &gpu.caps, scene.batches.stroke_width);
        self.passes.draw(gpu, scene, resources, view, &camera, feedback);
        self.passes.finish(gpu, view, &camera, target);
        if let (Some(outline), Some((pass, slots))) = (outline, &mut self.outline) {
            pass.outline(gpu, (scene, resources), view, (outline, slots), target);
        }
        if let Some(lines) = debug::lines(view, &gpu.caps, scene, resources) {
            overlays.draw(gpu, &lines, None, target);
        }
        scenes.list_seen(view.scene, &camera.cull, &mut feedback.seen);
    }
}
