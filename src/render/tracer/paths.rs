//! What all of the tracer's steps share: the paths of a slice, their queues, and the kernels' code.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::render::{
    bvh::{RayScene, SceneUniform},
    gpu::{Binding, Gpu, GpuBuffer},
    pipelines::{PipelineDesc, Program, Shader, Source, shader},
    resources::importance_map,
    view::PassContext,
};

pub static KERNELS: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/instance",
    "common/packing",
    "common/brdf",
    "common/falloff",
    "common/atlas",
    "common/fog",
    "material/surface",
    "material/thin_film",
    "material/lobes",
    "rays/scene",
    "rays/hit",
    "rays/material_table",
    "rays/traversal",
    "rays/random",
    "rays/paths",
    "rays/bins",
    "rays/environment",
    "rays/lights",
    "rays/bsdf",
    "rays/extend",
    "rays/scatter",
);

/// [`KERNELS`] needs one of these two beside it.
pub static PROBES: Shader = shader!("rays/guides", "rays/probes", "rays/screen");
pub static NO_PROBES: Shader = shader!("rays/no_probes");

pub static SCHEDULE: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/instance",
    "common/packing",
    "material/surface",
    "rays/scene",
    "rays/hit",
    "rays/paths",
    "rays/bins",
    "rays/schedule"
);

/// An entry point of these parts, with the overrides that suit the view and its scene. `constants` take the place of those.
pub fn kernel(
    context: &PassContext<'_>,
    parts: &[&'static Shader],
    entry_point: &'static str,
    constants: &[(&'static str, bool)],
) -> PipelineDesc {
    let of_view = [("ENVIRONMENT", context.view.environment.is_some()), ("FOG", context.view.fog.is_some())];
    let usual = context.ray_scene.into_iter().flat_map(RayScene::constants).chain(of_view);
    let all = usual.filter(|(name, _)| constants.iter().all(|(own, _)| own != name)).chain(constants.iter().copied());
    let program = Program::new(Source { parts: parts.into(), user: None }, entry_point, None);
    PipelineDesc::compute(all.fold(program, |program, (name, on)| program.with_constant(name, on)))
}

/// Of `Path` in `shaders/rays/paths.wgsl`.
const PATH_BYTES: usize = 128;

/// In exposed light. It is far past white, so that only the rarest paths lose anything.
const BRIGHTEST_BOUNCE: f32 = 64.0;

/// Some samples of some pixels, which are traced together.
#[derive(Clone)]
pub struct Slice {
    pub pixels: Range<u32>,
    pub samples: Range<u32>,
    pub bounces: u32,
}

impl Slice {
    pub fn path_count(&self) -> u32 {
        (self.pixels.len() * self.samples.len()) as u32
    }
}

/// Twin of `Slice` in `shaders/rays/paths.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SliceUniform {
    first_pixel: u32,
    pixel_count: u32,
    first_sample: u32,
    sample_count: u32,
    bounces: u32,
    capacity: u32,
    near: f32,
    far: f32,
    shadows: u32,
    brightest_bounce: f32,
    bin_count: u32,
    padding: u32,
}

/// Its methods give each buffer with its binding.
pub struct Paths {
    scene: wgpu::Buffer,
    slice: wgpu::Buffer,
    paths: GpuBuffer,
    queues: GpuBuffer,
    /// How many workgroups the queue that is being taken needs.
    pub(super) workgroups: wgpu::Buffer,
}

impl Paths {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            scene: gpu.uniform::<SceneUniform>("ray scene"),
            slice: gpu.uniform::<SliceUniform>("slice"),
            paths: GpuBuffer::new(gpu, "paths"),
            queues: GpuBuffer::new(gpu, "path queues"),
            workgroups: gpu.buffer("workgroups", 12, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT),
        }
    }

    /// Makes room for a slice, and describes it to the kernels.
    pub fn begin(
        &mut self,
        PassContext { gpu, view, camera, ray_scene, environment, .. }: &mut PassContext<'_>,
        slice: &Slice,
    ) {
        let Some(rays) = ray_scene else { return };
        if let Some(asset) = &view.environment {
            environment.importance_map.get_or_init(|| importance_map(gpu, asset));
        }
        let count = slice.path_count();
        self.paths.reserve(gpu, count as usize * PATH_BYTES);
        self.queues.reserve(gpu, (2 + 2 * count as usize) * size_of::<u32>());
        // The last slice may have run out of waves with paths still queued.
        gpu.write(self.queues.raw(), 0, &[0u32; 2]);
        let uniform = SliceUniform {
            first_pixel: slice.pixels.start,
            pixel_count: slice.pixels.len() as u32,
            first_sample: slice.samples.start,
            sample_count: slice.samples.len() as u32,
            bounces: slice.bounces,
            capacity: count,
            near: camera.near,
            far: camera.far.min(1e30),
            shadows: u32::from(view.shadows) | u32::from(view.shadows && view.local_shadows) << 1,
            // Automatic exposure comes later, so what is bright is not known yet.
            brightest_bounce: if view.auto_exposure.is_some() { 1e30 } else { BRIGHTEST_BOUNCE },
            bin_count: rays.bin_count(),
            padding: 0,
        };
        gpu.write(&self.slice, 0, &[uniform]);
        gpu.write(&self.scene, 0, &[rays.uniform(view, camera.origin(), camera.eye())]);
    }

    /// What every kernel that traces rays and reads lights binds.
    pub fn for_tracing<'a, 'frame: 'a>(
        &'a self,
        context: &PassContext<'frame>,
        rays: &'a RayScene,
    ) -> [(u32, Binding<'a>); 11] {
        let PassContext { resources, environment, shared, .. } = *context;
        [
            (0, shared.view()),
            (8, Binding::Sampler(&shared.sampler)),
            self.scene(),
            (21, Binding::Texture(rays.records())),
            (22, Binding::Texture(rays.atlas().unwrap_or(&shared.fallback_color))),
            self.slice(),
            self.states(),
            self.queues(),
            (31, Binding::Texture(&environment.picture)),
            (32, Binding::Sampler(&resources.environments.sampler)),
            (33, Binding::Texture(environment.importance_map.get().unwrap_or(&shared.fallback_data))),
        ]
    }

    pub fn scene(&self) -> (u32, Binding<'_>) {
        (20, Binding::Buffer(&self.scene))
    }

    pub fn slice(&self) -> (u32, Binding<'_>) {
        (23, Binding::Buffer(&self.slice))
    }

    pub fn states(&self) -> (u32, Binding<'_>) {
        (24, self.paths.bound())
    }

    pub fn queues(&self) -> (u32, Binding<'_>) {
        (25, self.queues.bound())
    }
}
