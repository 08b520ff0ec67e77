use std::{
    f32::consts::PI,
    sync::{Arc, Weak},
};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use half::f16;

use super::equirect::halve;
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

/// A picture is scaled down until its brightest texel is this, which a half float holds.
const MAX_RADIANCE: f32 = 32_768.0;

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
    pub importance_map: std::cell::OnceCell<wgpu::TextureView>,
}

pub struct Environments {
    /// Weak, so that no renderer keeps an environment alive for another.
    held: Vec<(Weak<Environment>, GpuEnvironment)>,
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

    /// Filters the environment, if it is new.
    pub fn prepare(&mut self, gpu: &mut Gpu, environment: &Arc<Environment>) {
        if self.find(environment).is_none() {
            self.held.push((Arc::downgrade(environment), prefilter(gpu, environment, &self.sampler)));
        }
    }

    pub fn get(&self, environment: Option<&Arc<Environment>>) -> &GpuEnvironment {
        environment.and_then(|environment| self.find(environment)).unwrap_or(&self.none)
    }

    pub fn free_unused(&mut self) {
        self.held.retain(|(environment, _)| environment.strong_count() > 0);
    }

    fn find(&self, environment: &Arc<Environment>) -> Option<&GpuEnvironment> {
        self.held.iter().find(|held| held.0.as_ptr() == Arc::as_ptr(environment)).map(|held| &held.1)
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

fn prefilter(gpu: &mut Gpu, environment: &Environment, sampler: &wgpu::Sampler) -> GpuEnvironment {
    let _span = tracing::info_span!("prefilter environment").entered();
    let scale =
        (environment.radiance().iter().map(|texel| texel.max_element()).fold(0.0, f32::max) / MAX_RADIANCE).max(1.0);
    let picture = upload_picture(gpu, environment, scale);
    let size = UVec2::new(picture.width(), picture.height());
    let coarse_level =
        (0..picture.mip_level_count() - 1).take_while(|level| size.x >> level > COARSE_WIDTH).count() as u32;
    let specular = cube(gpu, if size.x >= 1024 { 256 } else { 128 }, SAMPLES.len() as u32);
    let diffuse = cube(gpu, DIFFUSE_SIZE, 1);
    let picture = default_view(&picture);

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

/// With mipmaps, less those levels that the device cannot hold.
fn upload_picture(gpu: &mut Gpu, environment: &Environment, scale: f32) -> wgpu::Texture {
    let mut size = environment.size();
    let mut texels: Vec<_> = environment.radiance().iter().map(|texel| texel.max(Vec3::ZERO) / scale).collect();
    while size.max_element() > gpu.caps.texture_size {
        (texels, size) = halve(&texels, size);
    }
    let levels = size.max_element().ilog2() + 1;
    let picture = gpu.texture(TextureDesc { levels, ..TextureDesc::sampled("environment", size, HDR_FORMAT) });
    for level in 0..levels {
        let halves: Vec<_> = texels.iter().map(|texel| texel.extend(1.0).to_array().map(f16::from_f32)).collect();
        gpu.write_texture(&picture, level, bytemuck::cast_slice(&halves));
        (texels, size) = halve(&texels, size);
    }
    picture
}
