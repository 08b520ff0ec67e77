//! From pinhole pictures to what a distorting lens or a lidar measures.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};
use smallvec::SmallVec;

use crate::{
    asset::Projection,
    command::Sensor,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, GpuBuffer, PICTURE_FORMAT, TextureDesc, begin_pass, fullscreen_program},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::Channel,
        view::{Access, Pass, PassContext, Resampling, Resource, Sensing, ViewSettings},
    },
};

pub static SHADER: Shader =
    shader!("common/math", "common/fullscreen", "sensors/channels", "sensors/distortion", "sensors/resample");

/// Twin of `Job` in `shaders/sensors/resample.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JobUniform {
    size: UVec2,
    source_size: Vec2,
    faces: u32,
    ray_count: u32,
    greatest_range: f32,
    padding: u32,
}

/// Twin of `Lens` in `shaders/sensors/distortion.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LensUniform {
    pixel_from_point: Vec4,
    numerator: Vec4,
    denominator: Vec4,
}

impl LensUniform {
    fn new(sensor: &Sensor, size: UVec2) -> Self {
        let distortion = sensor.distortion.unwrap_or_default();
        let ([k1, k2, k3, k4, k5, k6], [p1, p2]) = (distortion.radial, distortion.tangential);
        Self {
            pixel_from_point: pixel_from_point(&sensor.projection, size),
            numerator: Vec4::new(k1, k2, k3, p2),
            denominator: Vec4::new(k4, k5, k6, p1),
        }
    }
}

/// Twin of `Camera` in `shaders/sensors/resample.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CameraUniform {
    lens: LensUniform,
    previous_lens: LensUniform,
    source_from_ray: Vec4,
}

/// The scale and the offset from a point at a depth of 1, with Y down, to its pixel.
fn pixel_from_point(projection: &Projection, size: UVec2) -> Vec4 {
    let (plane, middle) = (projection.image_plane(size), size.as_vec2() / 2.0);
    let scale = middle / plane.half_extent;
    (scale, middle - plane.center * scale * Vec2::new(1.0, -1.0)).into()
}

pub struct Resample {
    job: wgpu::Buffer,
    /// Each camera's lenses, or a lidar's rays.
    table: GpuBuffer,
    draw: FullscreenDraw,
}

impl Pass for Resample {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let sensing = settings.sensing.filter(|sensing| sensing.resampling.is_some())?;
        let output: &[_] = if sensing.has_color { &[Resource::Picture] } else { &[Resource::Channels] };
        Some(Access { reads: output, writes: output })
    }

    fn new(gpu: &Gpu) -> Self {
        let job = gpu.uniform::<JobUniform>("resampling");
        Self { job, table: GpuBuffer::new(gpu, "lenses or rays"), draw: FullscreenDraw::default() }
    }

    fn record(&mut self, PassContext { gpu, view, settings, frame, shared, .. }: &mut PassContext<'_>) {
        let Some(sensing) = settings.sensing else { return };
        gpu.mark("resample");
        self.upload(gpu, sensing, view.size);
        let table = if sensing.lidar().is_some() { 9 } else { 8 };
        let bindings = [(0, Binding::Buffer(&self.job)), (table, self.table.bound())];
        let size = sensing.size * UVec2::new(1, sensing.capacity);

        if sensing.has_color {
            let source = frame.texture(Resource::Picture);
            let target = frame.create_target(gpu, TextureDesc::drawn("resampled", size, PICTURE_FORMAT).readable());
            let program = fullscreen_program(&SHADER, "lens_color");
            let desc = PipelineDesc::render(program, RenderState::with_targets([PICTURE_FORMAT]));
            self.draw.draw(gpu, desc, &[bindings[0], bindings[1], (7, Binding::Texture(&source))], &target.view);
            return frame.set_texture(Resource::Picture, &target.view);
        }
        let (sources, channels) = (frame.channels.clone(), sensing.channels.with(Channel::Slope, false));
        let source_of = |channel| Binding::Texture(sources.get(channel).unwrap_or(&shared.fallback_data));
        let bindings: SmallVec<[_; 8]> = bindings.into_iter().chain((1..).zip(Channel::ALL.map(source_of))).collect();
        let targets = frame.create_channels(gpu, channels, size);
        let fragment = if sensing.lidar().is_some() { "lidar_channels" } else { "lens_channels" };
        let states = [None].into_iter().chain(channels.targets(wgpu::ColorWrites::ALL)).collect();
        let desc = PipelineDesc::render(
            fullscreen_program(&SHADER, fragment),
            RenderState { targets: states, ..Default::default() },
        );
        let mut pass = begin_pass(&mut gpu.encoder, "resample", &targets.attachments(None), None);
        self.draw.record(&mut pass, &gpu.device, &mut gpu.pipelines, desc, &bindings);
    }
}

impl Resample {
    fn upload(&mut self, gpu: &mut Gpu, sensing: &Sensing<'_>, source_size: UVec2) {
        let mut job = JobUniform { size: sensing.size, source_size: source_size.as_vec2(), ..Zeroable::zeroed() };
        match sensing.resampling {
            Some(Resampling::Lenses { sensors, previous }) => {
                let cameras =
                    sensors.iter().zip(previous).zip(sensing.tiles).map(|((sensor, previous), tile)| CameraUniform {
                        lens: LensUniform::new(sensor, sensing.size),
                        previous_lens: LensUniform::new(previous, sensing.size),
                        source_from_ray: pixel_from_point(&tile.viewpoint.projection, source_size),
                    });
                self.table.upload(gpu, &cameras.collect::<Vec<_>>());
            }
            Some(Resampling::Lidar(lidar)) => {
                (job.faces, job.ray_count) = (lidar.faces.len() as u32, lidar.rays.len() as u32);
                job.greatest_range = lidar.range.end.min(f32::MAX);
                // The batches of one read follow each other.
                if sensing.first_sensor == 0 {
                    self.table.upload(gpu, &lidar.rays);
                }
            }
            None => {}
        }
        gpu.write(&self.job, 0, &[job]);
    }
}
