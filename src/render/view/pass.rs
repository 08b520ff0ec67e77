//! The interface of a pass, and the choice of the passes that a frame needs.

use glam::UVec2;
use smallvec::SmallVec;

use super::{
    Camera, Resource, Tile, ViewSettings, ViewUniform, camera::FogUniform, frame_resources::FrameResources,
    mesh_drawer::MeshDrawer, overlay_renderer::OverlayRenderer, sections::CutViewUniform,
    shared_bindings::SharedBindings,
};
use crate::{
    command::{Feedback, View},
    render::{
        bvh::RayScene,
        device::Caps,
        gpu::Gpu,
        pipelines::PipelineDesc,
        resources::{GpuEnvironment, Resources},
    },
};

/// What a pass reads and writes. One that draws over a resource lists it as both.
#[derive(Clone, Copy)]
pub struct Access {
    pub reads: &'static [Resource],
    pub writes: &'static [Resource],
}

/// One step in drawing a view.
///
/// Each view has its own value of a pass, which holds its history and caches. The value is made in the first frame that
/// runs the pass, and dropped in the first that does not.
pub trait Pass: Send + 'static {
    /// `None` if the view's settings turn the pass off. It also does not run if nothing reads what it writes.
    fn declare(settings: &ViewSettings<'_>) -> Option<Access>
    where
        Self: Sized;

    fn new(gpu: &Gpu) -> Self
    where
        Self: Sized;

    /// The pipelines to build ahead of use, because new content, such as a first light, could need them in any frame.
    fn prewarm(_: &Caps) -> Vec<PipelineDesc>
    where
        Self: Sized,
    {
        Vec::new()
    }

    /// Of the copies of the scene that it keeps, such as shadow maps.
    fn gpu_bytes(&self) -> u64 {
        0
    }

    fn record(&mut self, context: &mut PassContext<'_>);
}

/// An entry of the pass list.
pub struct PassKind {
    declare: fn(&ViewSettings<'_>) -> Option<Access>,
    pub(super) create: fn(&Gpu) -> Box<dyn Pass>,
    pub prewarm: fn(&Caps) -> Vec<PipelineDesc>,
}

impl PassKind {
    pub const fn of<P: Pass>() -> Self {
        Self { declare: P::declare, create: |gpu| Box::new(P::new(gpu)), prewarm: P::prewarm }
    }
}

/// For each entry of a pass list, its access if it has a part in making the outputs.
pub(super) fn plan(
    passes: &[PassKind],
    settings: &ViewSettings<'_>,
    outputs: &[Resource],
) -> SmallVec<[Option<Access>; 32]> {
    let mut needed = SmallVec::<[Resource; 32]>::from_slice(outputs);
    let from_the_last = passes.iter().rev().map(|pass| {
        let access = (pass.declare)(settings).filter(|access| access.writes.iter().any(|one| needed.contains(one)))?;
        needed.retain(|one| !access.writes.contains(one));
        needed.extend_from_slice(access.reads);
        Some(access)
    });
    let mut plan: SmallVec<_> = from_the_last.collect();
    plan.reverse();
    plan
}

/// All that a pass records with.
pub struct PassContext<'a> {
    pub gpu: &'a mut Gpu,
    pub settings: &'a ViewSettings<'a>,
    pub view: &'a View,
    /// The first of `cameras`.
    pub camera: &'a Camera,
    /// One for each tile. Only sensors have more than one.
    pub cameras: &'a [Camera],
    pub frame: &'a mut FrameResources,
    pub meshes: MeshDrawer<'a>,
    /// If the view traces rays.
    pub ray_scene: Option<&'a RayScene>,
    pub resources: &'a Resources,
    pub environment: &'a GpuEnvironment,
    pub shared: &'a SharedBindings,
    pub overlays: &'a mut OverlayRenderer,
    /// The slots of the instances that the view outlines.
    pub selection: &'a [u32],
    pub feedback: &'a mut Feedback,
}

impl PassContext<'_> {
    /// The uniform of the view's own camera.
    pub fn view_uniform(&self) -> ViewUniform {
        self.uniform_of(0)
    }

    /// Sets the camera of the draws that follow.
    pub fn set_camera(&mut self, uniform: ViewUniform) {
        self.write_cameras(&[uniform]);
    }

    /// Sets the view's own cameras, one for each tile.
    pub fn set_cameras(&mut self, edit: impl Fn(ViewUniform) -> ViewUniform) {
        let uniforms: SmallVec<[_; 1]> = (0..self.cameras.len()).map(|tile| edit(self.uniform_of(tile))).collect();
        self.write_cameras(&uniforms);
    }

    /// Sets those of the draws that follow, one for each tile.
    pub fn write_cameras(&mut self, uniforms: &[ViewUniform]) {
        if self.view.cuts.is_empty() {
            return self.gpu.write(&self.shared.view_uniform, 0, uniforms);
        }
        let uniforms: Vec<_> = uniforms.iter().map(|&view| CutViewUniform::new(view, &self.view.cuts)).collect();
        self.gpu.write(&self.shared.view_uniform, 0, &uniforms);
    }

    /// What shading reads for the light that comes from the surroundings.
    pub fn indirect_light(&self) -> Resource {
        if self.settings.shading.is_bounced { Resource::GatheredLight } else { Resource::AmbientOcclusion }
    }

    /// Of a target that all tiles are drawn to.
    pub fn target_size(&self) -> UVec2 {
        self.camera.cull.size * UVec2::new(1, self.meshes.tile_rows)
    }

    /// That of one tile's camera.
    pub fn uniform_of(&self, tile: usize) -> ViewUniform {
        let camera = &self.cameras[tile];
        let mut uniform = camera.uniform(self.view, self.environment.scale);
        if let Some(fog) = &self.view.fog {
            let up = self.view.environment_rotation * glam::Vec3::Y;
            uniform.fog = FogUniform::new(fog, camera, up, self.meshes.scene.lights.sun(camera.cull.partition));
        }
        if let Some(sensing) = self.settings.sensing {
            let Tile { viewpoint, previous } = &sensing.tiles[tile];
            if let Some(previous) = previous {
                uniform.previous_clip_from_relative = previous.clip_from_relative_to(viewpoint, self.view.size);
            }
            if let Some(sun) = self.meshes.scene.lights.sun(viewpoint.partition).filter(|_| sensing.has_only_sun) {
                (uniform.to_only_light, uniform.only_light) = sun;
            }
            uniform.top = (tile as u32 * camera.cull.size.y) as f32;
            uniform.supersampling *= sensing.oversampling(self.view.size);
            uniform.seconds_since_last_read = sensing.seconds_since_last_read;
            uniform.least_range = sensing.lidar().map_or(0.0, |lidar| lidar.range.start);
        }
        uniform
    }
}
