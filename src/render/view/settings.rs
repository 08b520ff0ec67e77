use std::borrow::Cow;

use glam::{Vec2, Vec3};

use super::Sensing;
use crate::{
    command::{Background, DebugView, Lighting, PathTracing, Region, ToneMapping, View},
    render::{device::Caps, scene::Scene, shading::Shading},
};

/// In ninths of a pixel. Each has a row and a column of its own, and each three in a row are far apart.
const JITTERS: [[f32; 2]; 9] = [
    [0.0, 0.0],
    [3.0, -4.0],
    [-3.0, 4.0],
    [-2.0, -2.0],
    [4.0, 2.0],
    [-1.0, 3.0],
    [1.0, -3.0],
    [-4.0, -1.0],
    [2.0, 1.0],
];

/// A view's effective settings, from which each pass decides whether it is on.
pub struct ViewSettings<'a> {
    pub view: Cow<'a, View>,
    pub shading: Shading,
    /// Whether any surface of the scene needs the depth-normal prepass.
    pub reads_scene_depth: bool,
    /// Whether the scene has these.
    pub has_see_through: bool,
    pub has_points: bool,
    pub has_text: bool,
    pub has_occluded_text: bool,
    /// `None` if it is only rasterised.
    pub tracing: Option<PathTracing>,
    /// With temporal antialiasing, how many pixels this frame's surfaces are shifted by.
    pub jitter: Option<Vec2>,
    /// Whether its output is read back, and so cannot be finished in a later frame.
    pub is_read: bool,
    /// Whether it is one of so many viewports that it must be sparing with memory.
    pub is_one_of_many: bool,
    /// The pixels whose ids are read, if that is what the view is drawn for.
    pub id_region: Option<Region>,
    pub sensing: Option<&'a Sensing<'a>>,
}

impl<'a> ViewSettings<'a> {
    pub(super) fn new(
        view: &'a View,
        scene: &Scene,
        caps: &Caps,
        is_read: bool,
        id_region: Option<Region>,
        sensing: Option<&'a Sensing<'a>>,
    ) -> Self {
        let mut view = without_effects_in_debug_views(view);
        if !view.cuts.is_empty() {
            let own = view.to_mut();
            (own.lighting, own.accumulation, own.occlusion_culling) = (Lighting::Direct, None, false);
        }
        let tracing = view.tracing().filter(|_| caps.has_compute);
        let is_bounced = view.lighting == Lighting::Bounced && tracing.is_none() && caps.has_compute;
        if tracing.is_some() || is_bounced {
            let own = view.to_mut();
            (own.ambient_occlusion, own.occlusion_culling) = (0.0, own.occlusion_culling && is_bounced);
        }
        let reads_scene_depth = scene.batches.surfaces().iter().any(|surface| surface.reads_scene_depth());
        let mut shading = Shading { is_bounced, ..shading_of(&view, scene, caps) };
        if let Some(sensing) = sensing {
            (shading.channels, shading.has_only_sun) = (sensing.channels, sensing.has_only_sun);
            shading.tone_mapping = sensing.skips_hdr.then_some(view.tone_mapping);
            shading.shadows &= scene.lights.has_casters();
            shading.local_shadows &= shading.shadows;
        }
        if tracing.is_some() && is_read && scene.batches.surfaces().iter().all(|surface| surface.is_traced()) {
            // Nothing will be rasterised, so nothing would read a shadow map.
            (shading.shadows, shading.local_shadows) = (false, false);
        }
        let texts = || scene.unbatched.texts().filter(|(placement, _)| placement.layers & view.layers != 0);
        Self {
            has_see_through: scene.batches.surfaces().iter().any(|surface| surface.is_see_through()),
            has_points: scene.unbatched.has_clouds(),
            has_text: texts().next().is_some(),
            has_occluded_text: texts().any(|(_, labels)| labels.iter().any(|label| label.is_occluded)),
            shading,
            view,
            reads_scene_depth,
            tracing,
            jitter: None,
            is_one_of_many: false,
            is_read,
            id_region,
            sensing,
        }
    }

    /// Takes the next of a view's places in the pixel, if it has temporal antialiasing. The first is the middle.
    pub(super) fn jittered(self, frames: &mut usize) -> Self {
        let is_on = self.view.temporal_antialiasing && self.tracing.is_none() && self.sensing.is_none();
        let jitter = is_on.then(|| JITTERS[*frames % JITTERS.len()].into()).map(|ninths: Vec2| ninths / 9.0);
        *frames = if is_on { frames.wrapping_add(1) } else { 0 };
        Self { jitter, ..self }
    }
}

/// Turns off the effects that would distort a debug view.
fn without_effects_in_debug_views(view: &View) -> Cow<'_, View> {
    let mut view = Cow::Borrowed(view);
    let replaces_light = view.debug.is_some_and(|debug| debug != DebugView::Bounds);
    if replaces_light {
        let own = view.to_mut();
        (own.tone_mapping, own.bloom, own.environment) = (ToneMapping::None, 0.0, None);
        (own.fog, own.auto_exposure, own.depth_of_field, own.color_grading) = (None, None, None, None);
        own.effects.clear();
        own.shadows &= own.debug == Some(DebugView::ShadowCascades);
        if own.background == Background::Environment {
            own.background = Background::Color(Vec3::splat(0.02));
        }
    }
    if replaces_light || view.culled_from.is_some() {
        let own = view.to_mut();
        (own.ambient_occlusion, own.occlusion_culling) = (0.0, false);
        (own.lighting, own.accumulation, own.temporal_antialiasing) = (Lighting::Direct, None, false);
    }
    view
}

fn shading_of(view: &View, scene: &Scene, caps: &Caps) -> Shading {
    Shading {
        msaa: view.msaa && caps.has_msaa,
        shadows: view.shadows,
        local_shadows: view.shadows && view.local_shadows,
        environment: view.environment.is_some(),
        fog: view.fog.is_some(),
        decals: scene.decals.are_used(),
        rect_lights: scene.lights.has_had_rects,
        debug: view.debug.filter(|&debug| debug != DebugView::Bounds),
        gtao: view.ambient_occlusion > 0.0,
        ..Shading::default()
    }
}
