//! Views that explain a picture. Their colours are in `shaders/passes/debug.wgsl`, and their lines are made here.

use std::borrow::Cow;

use glam::{Affine3A, Vec2, Vec3};

use super::Camera;
use crate::{
    asset::{Aabb, Projection},
    command::{Background, DebugView, Overlay, ToneMapping, View},
    render::{device::Caps, resources::Resources, scene::Scene},
};

const MAX_BOXES: usize = 20_000;

/// Linear RGB, for each level of detail.
pub(super) const LOD_COLORS: [[f64; 3]; 8] = [
    [1.0, 1.0, 1.0],
    [0.05, 0.2, 1.0],
    [0.0, 0.8, 0.8],
    [0.05, 0.8, 0.05],
    [1.0, 0.9, 0.0],
    [1.0, 0.3, 0.0],
    [1.0, 0.02, 0.02],
    [1.0, 0.02, 1.0],
];

/// The view without the passes that would change what it is to show.
pub fn plain_enough(view: &View) -> Cow<'_, View> {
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

/// The camera that a view culls with, if that is not its own.
pub(super) fn frozen_camera(view: &View, caps: &Caps, scene: &Scene) -> Option<Camera> {
    let frozen = View { world_from_view: view.culled_from?, ..view.clone() };
    Some(Camera::new(&frozen, caps, scene.batches.stroke_width))
}

/// The bounds and the frozen frustum, if the view has either.
pub fn lines(view: &View, caps: &Caps, scene: &Scene, resources: &Resources) -> Option<Overlay> {
    let (frozen, has_bounds) = (frozen_camera(view, caps, scene), view.debug == Some(DebugView::Bounds));
    let mut overlay = (frozen.is_some() || has_bounds).then(Overlay::default)?;
    if has_bounds {
        let cull = frozen.unwrap_or_else(|| Camera::new(view, caps, 0.0)).cull;
        let boxes = scene
            .instances()
            .filter(|(info, sphere, _)| cull.frustum.intersects(*sphere) && cull.admits(info, *sphere));
        let corners = boxes.take(MAX_BOXES).map(|(info, sphere, transform)| {
            let (center, mesh) = (Vec3::from(sphere.center()), scene.batches[info.batch()].mesh());
            match info.pose() {
                Some(_) => Aabb { min: center - sphere.radius(), max: center + sphere.radius() }.corners(),
                None => resources.meshes.held.asset(mesh).bounds().corners().map(|at| transform.transform_point3(at)),
            }
        });
        overlay.add_lines(view, corners.flat_map(edges), [60, 255, 120, 255], 1.0);
    }
    overlay.add_lines(
        view,
        view.culled_from.into_iter().flat_map(|at| edges(frustum(view, at))),
        [255, 210, 40, 255],
        2.0,
    );
    Some(overlay)
}

/// An endless one is drawn twice as deep as the view is far from it.
fn frustum(view: &View, world_from_view: Affine3A) -> [Vec3; 8] {
    let (near, far) = view.projection.near_and_far();
    let reach = world_from_view.translation.distance(view.world_from_view.translation) * 2.0;
    let far = if matches!(view.projection, Projection::Perspective { .. }) { far.min(near + reach) } else { far };
    let frozen = View { world_from_view, ..view.clone() };
    let corners = Aabb { min: Vec2::ZERO.extend(near), max: view.size.as_vec2().extend(far) }.corners();
    corners.map(|corner| frozen.unproject(corner.truncate(), corner.z))
}

/// Of a box whose corners differ along an axis where their indices differ in a bit.
fn edges(corners: [Vec3; 8]) -> impl Iterator<Item = [Vec3; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, corner | axis)));
    pairs.filter(|(from, to)| from != to).map(move |(from, to)| [corners[from], corners[to]])
}
