//! Ambient occlusion and one bounce of light for a still, from reflective shadow maps along directions that change
//! each frame. A reflective shadow map holds depth, and the light that its surfaces bounce.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec4};

use crate::{
    asset::{Aabb, Transform},
    command::Accumulation,
    render::{
        cull::Phase,
        gpu::{DEPTH_FORMAT, Gpu, TextureDesc, begin_pass, color_attachment, depth_attachment, set_tile},
        resources::LightSampler,
        shading::{DATA_FORMAT, MeshPass, Occlusion},
        view::{
            Access, LightingBindings, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings,
            orthographic,
        },
    },
};

/// Twins of the constants in `shaders/lighting/occlusion.wgsl`.
const MAPS: usize = 32;
const COLUMNS: u32 = 8;
const SIZE: u32 = 512;

/// Twin of `ReflectiveShadowMap` in `shaders/lighting/occlusion.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ReflectiveShadowMap {
    rows: [Vec4; 3],
    to_light: Vec3,
    normal_offset: f32,
    radiance: Vec3,
    solid_angle: f32,
}

pub struct ReflectiveShadowMaps {
    uniform: wgpu::Buffer,
    pipelines: MeshPipelines,
    lighting: LightingBindings,
}

impl Pass for ReflectiveShadowMaps {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let access = Access { reads: &[], writes: &[Resource::AmbientOcclusion, Resource::ReflectiveShadowUniform] };
        (settings.shading.occlusion == Occlusion::ReflectiveShadowMaps).then_some(access)
    }

    fn new(gpu: &Gpu) -> Self {
        let uniform = gpu.uniform::<[ReflectiveShadowMap; MAPS]>("reflective shadow maps");
        Self { uniform, pipelines: MeshPipelines::default(), lighting: LightingBindings::default() }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (view, camera) = (context.view, context.camera);
        let Some(Accumulation { sample, bounds }) = view.accumulation else { return };
        context.gpu.mark("reflective shadow maps");
        self.pipelines.prepare(MeshPass::ReflectiveShadow, &context.meshes);
        let lighting = self.lighting.bind(context);
        let size = UVec2::new(COLUMNS, MAPS as u32 / COLUMNS) * SIZE;
        let [atlas, depth] = [DATA_FORMAT, DEPTH_FORMAT].map(|format| {
            context.frame.create_target(context.gpu, TextureDesc::drawn("reflective shadow maps", size, format))
        });
        let sampler = context.environment.sampler.get_or_init(|| LightSampler::new(view.environment.as_deref()));
        let eye = Vec3::from(camera.eye());
        let bounds = Aabb { min: bounds.min - eye, max: bounds.max - eye };

        let mut maps = [ReflectiveShadowMap::zeroed(); MAPS];
        for (index, map) in (0u32..).zip(&mut maps) {
            let mut light = sampler.sample(lattice_point(index, sample));
            light.direction = view.environment_rotation * light.direction;
            let (clip_from_relative, texel) = fit(bounds, light.direction, sample);
            let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
            *map = ReflectiveShadowMap {
                rows: [(w + x) / 2.0, (w - y) / 2.0, z],
                to_light: light.direction,
                normal_offset: texel,
                radiance: light.radiance + view.ambient,
                solid_angle: light.density.recip(),
            };

            // The occluders' normals are flipped to face the receivers, which look along the direction.
            let mut uniform = context.view_uniform();
            (uniform.clip_from_relative, uniform.forward, uniform.perspective) =
                (clip_from_relative, light.direction, 0.0);
            uniform.camera = camera.seen_from(camera.origin(), camera.eye());
            context.set_camera(uniform);
            let PassContext { gpu, meshes, .. } = context;
            meshes.cull(gpu, &camera.caster_view(camera.eye(), clip_from_relative), Phase::All);
            let (color, depth) =
                (color_attachment(&atlas.view, index == 0), depth_attachment(&depth.view, index == 0, true));
            let mut pass = begin_pass(&mut gpu.encoder, "reflective shadow map", &[color], depth);
            set_tile(&mut pass, UVec2::new(index % COLUMNS, index / COLUMNS) * SIZE, SIZE);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
        }
        context.gpu.write(&self.uniform, 0, &maps);
        context.frame.set_texture(Resource::AmbientOcclusion, &atlas.view);
        context.frame.set_buffer(Resource::ReflectiveShadowUniform, &self.uniform);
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
