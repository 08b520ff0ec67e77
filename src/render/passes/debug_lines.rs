//! Debug lines over the finished picture: bounding boxes, and the edges of a frozen frustum.

use glam::{Affine3A, Vec2, Vec3};

use crate::{
    asset::Aabb,
    command::{DebugView, Overlay, View},
    render::{
        gpu::Gpu,
        pipelines::PipelineSlot,
        view::{Access, Camera, Pass, PassContext, Resource, ViewSettings},
    },
};

const MAX_BOXES: usize = 20_000;

pub struct DebugLines(PipelineSlot);

impl Pass for DebugLines {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let is_on = settings.view.culled_from.is_some() || settings.view.debug == Some(DebugView::Bounds);
        is_on.then_some(Access { reads: &[Resource::Picture], writes: &[Resource::Picture] })
    }

    fn new(_: &Gpu) -> Self {
        Self(PipelineSlot::default())
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (view, mut lines) = (context.view, Overlay::default());
        if view.debug == Some(DebugView::Bounds) {
            add_bounds(context, &mut lines);
        }
        lines.add_lines(
            view,
            view.culled_from.into_iter().flat_map(|at| edges(frustum(view, at))),
            [255, 210, 40, 255],
            2.0,
        );
        context.overlays.draw(
            context.gpu,
            context.resources,
            &mut self.0,
            &lines,
            None,
            &context.frame.texture(Resource::Picture),
        );
    }
}

fn add_bounds(PassContext { gpu, view, meshes, resources, .. }: &PassContext<'_>, lines: &mut Overlay) {
    let scene = &*meshes.scene;
    let frozen = Camera::frozen(view, &gpu.caps, scene.batches.stroke_width);
    let cull = frozen.unwrap_or_else(|| Camera::new(view, &gpu.caps, 0.0)).cull;
    let visible = scene.instances().filter(|&(page, index)| cull.sees(page, index));
    let corners = visible.take(MAX_BOXES).map(|(page, index)| {
        let (info, sphere, transform) = (page.info(index), cull.sphere_of(page, index), cull.transform_of(page, index));
        let (center, mesh) = (Vec3::from(sphere.center()), scene.batches[info.batch()].mesh());
        match info.pose() {
            Some(_) => Aabb { min: center - sphere.radius(), max: center + sphere.radius() }.corners(),
            None => resources.meshes.held[mesh].bounds.aabb.corners().map(|at| transform.transform_point3(at)),
        }
    });
    lines.add_lines(view, corners.flat_map(edges), [60, 255, 120, 255], 1.0);
}

/// The corners of a frozen frustum. An infinite one is cut off at twice its distance from the view's camera.
fn frustum(view: &View, world_from_view: Affine3A) -> [Vec3; 8] {
    let (near, far) = view.projection.near_and_far();
    let reach = world_from_view.translation.distance(view.world_from_view.translation) * 2.0;
    let far = if view.projection.has_perspective() { far.min(near + reach) } else { far };
    let frozen = View { world_from_view, ..view.clone() };
    let corners = Aabb { min: Vec2::ZERO.extend(near), max: view.size.as_vec2().extend(far) }.corners();
    corners.map(|corner| frozen.unproject(corner.truncate(), corner.z))
}

/// The twelve edges of a box. Each bit of a corner's index stands for one axis.
fn edges(corners: [Vec3; 8]) -> impl Iterator<Item = [Vec3; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, corner | axis)));
    pairs.filter(|(from, to)| from != to).map(move |(from, to)| [corners[from], corners[to]])
}
