//! For a still: what stands between the scene and its surroundings, seen from a few directions that change each frame.
//!
//! An occluder map is a shadow map along one direction that also holds the light that its surfaces bounce.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec4};

use super::{
    Camera,
    camera::{ViewUniform, orthographic},
    color_attachment, confine, depth_attachment,
    lit::Lit,
    meshes::{MeshRecorder, Stage},
};
use crate::{
    asset::{Aabb, Transform},
    command::Accumulation,
    render::{
        cull::Phase,
        gpu::{Gpu, TextureDesc, default_view},
        pipelines::{DEPTH_FORMAT, MeshPass, RECORD_FORMAT},
        resources::LightSampler,
    },
};

/// Twins of the constants in `shaders/lighting/occlusion.wgsl`.
pub(super) const MAPS: usize = 32;
const COLUMNS: u32 = 8;
const SIZE: u32 = 512;

/// Twin of `ReflectiveShadowMap` in `shaders/lighting/occlusion.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ReflectiveShadowMap {
    rows: [Vec4; 3],
    to_light: Vec3,
    lift: f32,
    radiance: Vec3,
    solid_angle: f32,
}

pub(super) struct Occluders {
    atlas: wgpu::TextureView,
    depth: wgpu::TextureView,
}

/// What one frame's maps are made from.
#[derive(Clone, Copy)]
pub(super) struct Still<'a> {
    pub accumulation: Accumulation,
    pub light: &'a LightSampler,
    pub ambient: Vec3,
    /// The environment's.
    pub rotation: Quat,
    pub camera: &'a Camera,
    pub view_uniform: ViewUniform,
}

impl Occluders {
    pub fn new(gpu: &Gpu) -> Self {
        let size = UVec2::new(COLUMNS, MAPS as u32 / COLUMNS) * SIZE;
        let [atlas, depth] = [RECORD_FORMAT, DEPTH_FORMAT]
            .map(|format| default_view(&gpu.texture(TextureDesc::drawn("occluders", size, format))));
        Self { atlas, depth }
    }

    /// Returns the atlas. The view's uniform is left as the last map had it.
    pub fn draw(
        &self,
        gpu: &mut Gpu,
        stage: &mut Stage<'_>,
        still: &Still<'_>,
        lit: &Lit,
        bindings: &wgpu::BindGroup,
    ) -> &wgpu::TextureView {
        gpu.mark("occluder maps");
        let (Still { accumulation: Accumulation { sample, bounds }, camera, .. }, mut maps) =
            (*still, [ReflectiveShadowMap::zeroed(); MAPS]);
        let eye = Vec3::from(camera.eye());
        for (index, map) in (0u32..).zip(&mut maps) {
            let mut light = still.light.sample(lattice_point(index, sample));
            light.direction = still.rotation * light.direction;
            let (clip_from_relative, texel) =
                fit(Aabb { min: bounds.min - eye, max: bounds.max - eye }, light.direction, sample);
            let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
            *map = ReflectiveShadowMap {
                rows: [(w + x) / 2.0, (w - y) / 2.0, z],
                to_light: light.direction,
                lift: texel,
                radiance: light.radiance + still.ambient,
                solid_angle: light.density.recip(),
            };

            // Its normals are turned to face those that it shades, which look along the direction.
            let mut uniform = still.view_uniform;
            (uniform.clip_from_relative, uniform.forward, uniform.perspective) =
                (clip_from_relative, light.direction, 0.0);
            gpu.write(&lit.view_uniform, 0, &[uniform]);
            stage.cull(gpu, &camera.caster_view(camera.eye(), clip_from_relative), Phase::All);
            let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("occluder map"),
                color_attachments: &[color_attachment(&self.atlas, index == 0)],
                depth_stencil_attachment: depth_attachment(&self.depth, index == 0, true),
                ..Default::default()
            });
            confine(&mut pass, UVec2::new(index % COLUMNS, index / COLUMNS) * SIZE, SIZE);
            stage.draw_solid(
                &mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Occluders, bindings),
                gpu.caps.has_first_instance,
            );
        }
        gpu.write(&lit.occluder_uniform, 0, &maps);
        &self.atlas
    }
}

/// Each frame's points are a Fibonacci lattice, and so are those of all frames together, nearly.
fn lattice_point(index: u32, sample: u32) -> Vec2 {
    let between = (sample.reverse_bits() as f64 / 2f64.powi(32) + 1.0 / 32.0).fract();
    let turn = f64::from(index) * 0.618_033_988_75 + f64::from(sample) * 0.754_877_666_25;
    Vec2::new(turn.fract() as f32, ((f64::from(index) + between) / MAPS as f64) as f32)
}

/// A projection along a direction around a box, and the size of its texels in metres.
///
/// It is mirrored, so that what faces the light counts as a back face, and is shaded as the side that is turned away.
fn fit(bounds: Aabb, to_light: Vec3, sample: u32) -> (Mat4, f32) {
    // Each frame's grid of texels is turned another way.
    let turn = Transform::IDENTITY.looking_along(-to_light).rotation * Quat::from_rotation_z(sample as f32 * 0.1);
    let light_from_relative = Mat4::from_quat(turn.inverse());
    let radius = bounds.radius().max(1e-6);
    let seen = Aabb::around(bounds.corners().map(|corner| light_from_relative.transform_point3(corner)));
    let half = ((seen.max - seen.min).truncate() / 2.0).max(Vec2::splat(radius / 100.0)) * 1.02;
    let clip_from_center = orthographic(half * Vec2::new(-1.0, 1.0), -radius * 4.0, radius * 1.1);
    (
        clip_from_center * Mat4::from_translation(-seen.center()) * light_from_relative,
        half.max_element() * 2.0 / SIZE as f32,
    )
}
