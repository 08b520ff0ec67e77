//! Cascaded shadow maps for directional lights, as tiles of one atlas.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Camera,
    camera::{ViewUniform, orthographic},
    depth_attachment,
    meshes::{MeshRecorder, Stage},
};
use crate::{
    asset::{Shadow, Transform},
    command::{SceneError, View},
    render::{
        cull::{CullView, Phase},
        gpu::{Bound, Gpu, TextureShape, bind_group, whole_view},
        pipelines::{DEPTH_FORMAT, MeshPass},
    },
};

const MOST_LIGHTS: usize = 4;
const MOST_CASCADES: usize = 4;

/// Texels at a tile's edge that no receiver maps to, so that the filter and the bias stay inside it.
const BORDER: f32 = 6.0;

/// How far towards the light a cascade takes in casters, in its own radii. Reversed float depth is finest at the
/// receivers' end, so the length costs them nothing.
const CASTER_REACH: f32 = 256.0;

/// 0 spaces cascades evenly, 1 by equal ratios. Zhang et al. 2006, "Parallel-Split Shadow Maps".
const LOGARITHMIC_SHARE: f32 = 0.75;

/// Twin of `Cascade` in `shaders/shadow.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cascade {
    atlas_from_relative: Mat4,
    lift: f32,
    padding: [f32; 3],
}

/// Twin of `Shadows` in `shaders/shadow.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShadowUniform {
    cascades: [[Cascade; MOST_CASCADES]; MOST_LIGHTS],
    ends: [[f32; MOST_CASCADES]; MOST_LIGHTS],
    light_count: u32,
    atlas_size: f32,
    padding: [f32; 2],
}

pub(super) struct Shadows {
    pub uniform: wgpu::Buffer,
    pub atlas: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    view_uniform: wgpu::Buffer,
    view_bindings: wgpu::BindGroup,
}

fn new_atlas(gpu: &Gpu, size: u32) -> wgpu::TextureView {
    whole_view(&gpu.texture(TextureShape::drawn("shadow atlas", UVec2::splat(size), DEPTH_FORMAT)))
}

fn cascade_count(shadow: &Shadow) -> usize {
    (shadow.cascades as usize).clamp(1, MOST_CASCADES)
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Self {
        let view_uniform = gpu.uniform::<ViewUniform>("shadow view");
        Self {
            uniform: gpu.uniform::<ShadowUniform>("shadows"),
            atlas: new_atlas(gpu, 1),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadows"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            view_bindings: bind_group(
                &gpu.device,
                &gpu.pipelines.layouts.depth_view,
                &[(0, Bound::Buffer(&view_uniform))],
            ),
            view_uniform,
        }
    }

    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        stage: &mut Stage<'_>,
        view: &View,
        camera: &Camera,
        errors: &mut Vec<SceneError>,
    ) {
        let _span = tracing::info_span!("shadows").entered();
        let lights = stage.scene.lights.shadow_casters().count();
        if lights > MOST_LIGHTS {
            errors.push(SceneError::TooManyShadows { lights, limit: MOST_LIGHTS });
        }
        let casters: smallvec::SmallVec<[_; MOST_LIGHTS]> =
            stage.scene.lights.shadow_casters().take(MOST_LIGHTS).collect();
        let tile_count: usize = casters.iter().map(|(shadow, _)| cascade_count(shadow)).sum();
        let tiles_across = (tile_count as f32).sqrt().ceil().max(1.0) as u32;
        let resolution = |shadow: &Shadow| {
            ((shadow.resolution as f32 * view.shadow_detail) as u32).clamp(32, gpu.caps.texture_size / tiles_across)
        };
        let resolutions: smallvec::SmallVec<[_; MOST_LIGHTS]> =
            casters.iter().map(|(shadow, _)| resolution(shadow)).collect();
        let tile_size = resolutions.iter().copied().max().unwrap_or(1);
        let atlas_size = tile_size * tiles_across;
        if self.atlas.texture().width() != atlas_size {
            self.atlas = new_atlas(gpu, atlas_size);
        }

        let mut uniform =
            ShadowUniform { light_count: casters.len() as u32, atlas_size: atlas_size as f32, ..Zeroable::zeroed() };
        let mut tile = 0;
        for (light, (&(shadow, back), &resolution)) in casters.iter().zip(&resolutions).enumerate() {
            let range = view.shadow_range.clone().unwrap_or(0.0..shadow.distance);
            let near = range.start.max(camera.near);
            let far = range.end.min(camera.far).max(near + near.abs() * 1e-3 + 1e-9);
            let count = cascade_count(&shadow);
            let split = |cascade: usize| split_depth(camera, near, far, cascade.min(count) as f32 / count as f32);
            uniform.ends[light] = std::array::from_fn(|cascade| split(cascade + 1));
            for cascade in 0..count {
                let (clip_from_relative, texel) = fit(camera, back, split(cascade), split(cascade + 1), resolution);
                let corner = UVec2::new(tile % tiles_across, tile / tiles_across) * tile_size;
                let half = resolution as f32 / 2.0 / atlas_size as f32;
                let atlas_from_clip = Mat4::from_translation((corner.as_vec2() / atlas_size as f32 + half).extend(0.0))
                    * Mat4::from_scale(Vec3::new(half, -half, 1.0));
                uniform.cascades[light][cascade] = Cascade {
                    atlas_from_relative: atlas_from_clip * clip_from_relative,
                    lift: texel * shadow.normal_bias,
                    padding: [0.0; 3],
                };

                let mut light_view = camera.uniform(view, 0.0);
                light_view.clip_from_relative = clip_from_relative;
                gpu.write(&self.view_uniform, 0, &[light_view]);
                stage.cull(
                    gpu,
                    &CullView { frustum: camera.frustum(&clip_from_relative), is_shadow: true, ..camera.cull },
                    Phase::All,
                );
                self.draw_tile(gpu, stage, corner, resolution, tile == 0);
                tile += 1;
            }
        }
        gpu.write(&self.uniform, 0, &[uniform]);
    }

    fn draw_tile(&self, gpu: &mut Gpu, stage: &mut Stage<'_>, corner: UVec2, resolution: u32, is_first: bool) {
        let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow cascade"),
            depth_stencil_attachment: depth_attachment(&self.atlas, is_first, true),
            ..Default::default()
        });
        pass.set_viewport(corner.x as f32, corner.y as f32, resolution as f32, resolution as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner.x, corner.y, resolution, resolution);
        let mut recorder = MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Shadow, &self.view_bindings);
        stage.draw_indirect(&mut recorder, gpu.caps.has_first_instance);
        stage.draw_direct(&mut recorder, false);
    }
}

/// The depth a fraction of the way through the cascades.
fn split_depth(camera: &Camera, near: f32, far: f32, fraction: f32) -> f32 {
    let even = near + (far - near) * fraction;
    if !camera.cull.has_perspective || fraction == 0.0 {
        return even;
    }
    // From a near plane of centimetres, equal ratios would spend cascades on the air in front of the lens.
    let from = near.max(far / 100.0);
    even + (from * (far / from).powf(fraction) - even) * LOGARITHMIC_SHARE
}

/// A projection along the light around a slice of the view, and the size of its texels in metres.
///
/// It fits the slice's bounding sphere, whose size does not change as the camera turns, and moves by whole texels, so
/// the edges of shadows hold still. Valient 2008, "Stable Rendering of Cascaded Shadow Maps".
fn fit(camera: &Camera, back: Vec3, near: f32, far: f32, resolution: u32) -> (Mat4, f32) {
    let corner_squared = camera.half_extent.length_squared();
    let (depth, radius) = if camera.cull.has_perspective {
        let depth = ((near + far) / 2.0 * (1.0 + corner_squared)).min(far);
        (depth, ((far - depth).powi(2) + far * far * corner_squared).sqrt())
    } else {
        ((near + far) / 2.0, ((far - near).powi(2) / 4.0 + corner_squared).sqrt())
    };
    let texel = 2.0 * radius / (resolution as f32 - 2.0 * BORDER);
    let light_from_relative = Mat3A::from_quat(Transform::IDENTITY.looking_along(-back).rotation).transpose();
    let center = Vec3::from(light_from_relative * (camera.cull.forward * depth));
    // The grid of texels is fixed in the world, where the eye may be too far out for single precision.
    let eye = (light_from_relative.as_dmat3() * camera.eye().as_dvec3()).xy();
    let snapped: DVec2 = ((eye + center.xy().as_dvec2()) / f64::from(texel)).round() * f64::from(texel) - eye;
    let half = texel * resolution as f32 / 2.0;
    let clip_from_center = orthographic(Vec2::splat(half), -half * CASTER_REACH, half);
    (
        clip_from_center
            * Mat4::from_translation(-snapped.as_vec2().extend(center.z))
            * Mat4::from_mat3a(light_from_relative),
        texel,
    )
}
