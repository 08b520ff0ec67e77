use std::borrow::Cow;

use glam::Vec3;

use crate::{
    command::{Background, DebugView, Region, ToneMapping, View},
    render::{
        device::Caps,
        shading::{Occlusion, Shading},
    },
};

/// A view's effective settings, from which each pass decides whether it is on.
pub struct ViewSettings<'a> {
    pub view: Cow<'a, View>,
    pub shading: Shading,
    /// The pixels whose ids are read, if that is what the view is drawn for.
    pub id_region: Option<Region>,
}

impl<'a> ViewSettings<'a> {
    pub(super) fn new(view: &'a View, caps: &Caps, id_region: Option<Region>) -> Self {
        let view = without_effects_in_debug_views(view);
        Self { shading: shading_of(&view, caps), view, id_region }
    }
}

/// Turns off the effects that would distort a debug view.
fn without_effects_in_debug_views(view: &View) -> Cow<'_, View> {
    let mut view = Cow::Borrowed(view);
    let replaces_light = view.debug.is_some_and(|debug| debug != DebugView::Bounds);
    if replaces_light {
        let own = view.to_mut();
        (own.tone_mapping, own.bloom, own.environment) = (ToneMapping::None, 0.0, None);
        own.shadows &= own.debug == Some(DebugView::ShadowCascades);
        if own.background == Background::Environment {
            own.background = Background::Color(Vec3::splat(0.02));
        }
    }
    if replaces_light || view.culled_from.is_some() {
        let own = view.to_mut();
        (own.ambient_occlusion, own.accumulation, own.occlusion_culling) = (0.0, None, false);
    }
    view
}

fn shading_of(view: &View, caps: &Caps) -> Shading {
    Shading {
        msaa: view.msaa && caps.has_msaa,
        shadows: view.shadows,
        local_shadows: view.shadows && view.local_shadows,
        environment: view.environment.is_some(),
        debug: view.debug.filter(|&debug| debug != DebugView::Bounds),
        occlusion: match view.accumulation {
            Some(_) => Occlusion::ReflectiveShadowMaps,
            None if view.ambient_occlusion > 0.0 => Occlusion::Gtao,
            None => Occlusion::None,
        },
    }
}
