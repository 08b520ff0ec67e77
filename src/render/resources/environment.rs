use std::{
    f32::consts::PI,
    sync::{Arc, OnceLock, Weak},
};

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::environment_upload::Upload;
use crate::{
    asset::Environment,
    render::{
        gpu::{Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, default_view, fullscreen_program},
        pipelines::{PipelineDesc, RenderState, Shader, shader},
    },
};

pub static PREFILTER: Shader = shader!("common/math", "common/fullscreen", "common/brdf", "passes/prefilter");

/// How many samples each level of the specular cube takes, for roughness 0, 0.2 … 1. Zero sums the whole coarse
/// picture. The last level's index is `ROUGHEST_LEVEL` in `shaders/lighting/indirect.wgsl`.
const SAMPLES: [u32; 6] = [1, 48, 192, 0, 0, 0];

/// The level of the picture that is summed whole is at most this wide.
const COARSE_WIDTH: u32 = 64;

const DIFFUSE_SIZE: u32 = 16;

/// Twin of `Job` in `shaders/passes/prefilter.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PrefilterUniform {
    face: u32,
    face_size: f32,
    alpha: f32,
    samples: u32,
    coarse_level: u32,
    coarse_size: UVec2,
    texel_solid_angle: f32,
}

pub struct GpuEnvironment {
    pub picture: wgpu::TextureView,
    pub specular: wgpu::TextureView,
    pub diffuse: wgpu::TextureView,
    /// Multiplies the textures' values back into radiance.
    pub scale: f32,
    /// Made when rays first need it.
    pub importance_map: OnceLock<wgpu::TextureView>,
}

/// What one view was last lit by.
#[derive(Default)]
pub struct ShownEnvironment {
    shown: Option<Arc<GpuEnvironment>>,
    /// The one that is on its way to take that one's place.
    awaited: Weak<Environment>,
}

pub struct Environments {
    /// Weak, so that no renderer keeps an environment alive for another.
    held: Vec<(Weak<Environment>, Arc<GpuEnvironment>)>,
    uploads: Vec<(Weak<Environment>, Upload)>,
    /// Black, for a view that has none.
    none: GpuEnvironment,
    /// Repeats around the horizon, but not over the poles.
    pub sampler: wgpu::Sampler,
}

impl Environments {
    pub fn new(gpu: &Gpu) -> Self {
        let picture = default_view(&gpu.texture(TextureDesc::sampled("no environment", UVec2::ONE, HDR_FORMAT)));
        let cube = cube_view(&cube(gpu, 1, 1));
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("environment"),
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self {
            held: Vec::new(),
            uploads: Vec::new(),
            none: GpuEnvironment {
                picture,
                specular: cube.clone(),
                diffuse: cube,
                scale: 0.0,
                importance_map: Default::default(),
            },
            sampler,
        }
    }

    /// Uploads and filters an environment, if it is new. With `may_lag`, a view keeps the one that it has while a large one
    /// arrives over several frames. Returns whether it has the one that it wants.
    pub fn prepare(
        &mut self,
        gpu: &mut Gpu,
        wanted: Option<&Arc<Environment>>,
        own: &mut ShownEnvironment,
        may_lag: bool,
    ) -> bool {
        let awaited = std::mem::take(&mut own.awaited);
        let Some(environment) = wanted else {
            own.shown = None;
            return true;
        };
        let is_it = |weak: &Weak<Environment>| weak.as_ptr() == Arc::as_ptr(environment);
        if !self.held.iter().any(|(weak, _)| is_it(weak)) {
            let place = self.uploads.iter().position(|(weak, _)| is_it(weak));
            let mut upload = place.map_or_else(Upload::default, |place| self.uploads.swap_remove(place).1);
            // A view that changes them faster than they arrive would never get one.
            let has_budget = may_lag && own.shown.is_some() && (is_it(&awaited) || awaited.ptr_eq(&Weak::new()));
            let Some((picture, scale)) = upload.advance(gpu, environment, has_budget) else {
                own.awaited = Arc::downgrade(environment);
                self.uploads.push((own.awaited.clone(), upload));
                return false;
            };
            self.held.push((Arc::downgrade(environment), prefilter(gpu, &picture, scale, &self.sampler).into()));
        }
        own.shown = self.held.iter().find(|(weak, _)| is_it(weak)).map(|(_, held)| held.clone());
        true
    }

    pub fn get<'a>(&'a self, own: &'a ShownEnvironment) -> &'a GpuEnvironment {
        own.shown.as_deref().unwrap_or(&self.none)
    }

    pub fn free_unused(&mut self) {
        self.held.retain(|(environment, _)| environment.strong_count() > 0);
        self.uploads.retain(|(environment, _)| environment.strong_count() > 0);
    }
}

fn cube(gpu: &Gpu, size: u32, levels: u32) -> wgpu::Texture {
    gpu.texture(TextureDesc { levels, layers: 6, ..TextureDesc::drawn("environment", UVec2::splat(size), HDR_FORMAT) })
}

fn cube_view(cube: &wgpu::Texture) -> wgpu::TextureView {
    cube.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::Cube),
        ..Default::default()
    })
}

fn prefilter(gpu: &mut Gpu, picture: &wgpu::Texture, scale: f32, sampler: &wgpu::Sampler) -> GpuEnvironment {
    let _span = tracing::info_span!("prefilter environment").entered();
    let size = UVec2::new(picture.width(), picture.height());
    let coarse_level =
        (0..picture.mip_level_count() - 1).take_while(|level| size.x >> level > COARSE_WIDTH).count() as u32;
    let specular = cube(gpu, if size.x >= 1024 { 256 } else { 128 }, SAMPLES.len() as u32);
    let diffuse = cube(gpu, DIFFUSE_SIZE, 1);
    let picture = default_view(picture);

    let uniform = gpu.uniform::<PrefilterUniform>("prefilter");
    let bound = [(0, Binding::Buffer(&uniform)), (1, Binding::Texture(&picture)), (2, Binding::Sampler(sampler))];
    let pipeline = PipelineDesc::render(
        fullscreen_program(&PREFILTER, "fullscreen_fragment"),
        RenderState::with_targets([HDR_FORMAT]),
    );
    let mut draw = FullscreenDraw::default();
    let levels = (0..)
        .zip(SAMPLES)
        .map(|(level, samples)| (&specular, level, level as f32 / (SAMPLES.len() - 1) as f32, samples));
    for (cube, level, roughness, samples) in levels.chain([(&diffuse, 0, 1.0, 0)]) {
        for face in 0..6 {
            let job = PrefilterUniform {
                face,
                face_size: (cube.width() >> level) as f32,
                alpha: roughness * roughness,
                samples,
                coarse_level,
                coarse_size: (size >> coarse_level).max(UVec2::ONE),
                texel_solid_angle: 2.0 * PI * PI / (size.x as f32 * size.y as f32),
            };
            gpu.write(&uniform, 0, &[job]);
            let target = cube.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: face,
                array_layer_count: Some(1),
                ..Default::default()
            });
            draw.draw(gpu, pipeline.clone(), &bound, &target);
        }
    }
    GpuEnvironment {
        picture,
        specular: cube_view(&specular),
        diffuse: cube_view(&diffuse),
        scale,
        importance_map: Default::default(),
    }
}
