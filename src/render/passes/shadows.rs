//! Shadow maps, as tiles of one atlas. A tile is drawn anew only when its view, or something in it, has changed.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3};

use super::{
    Camera,
    camera::ViewUniform,
    confine, depth_attachment,
    meshes::{MeshRecorder, Stage},
    shadow_atlas::{self, MIN_TILE_SIZE},
    shadow_views::{self, local_map_count, split_depth},
};
use crate::{
    asset::Shadow,
    command::{SceneError, SceneId, View},
    render::{
        cull::{CullView, Phase},
        gpu::{Binding, Gpu, TextureDesc, bind_group, default_view},
        pipelines::{DEPTH_FORMAT, MeshPass},
        scene::{Lights, LocalCaster, Scene},
    },
};

const MAX_SUNS: usize = 4;
const MAX_CASCADES: usize = 4;
const MAX_MAPS: usize = 128;
/// It takes 256 MiB. Maps that do not fit are halved.
const MAX_ATLAS_SIZE: u32 = 8192;

/// Twin of `ShadowMap` in `shaders/lighting/shadow.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapUniform {
    atlas_from_relative: Mat4,
    lift: f32,
    padding: [f32; 3],
}

/// Twin of `Shadows` in `shaders/lighting/shadow.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShadowUniform {
    maps: [MapUniform; MAX_MAPS],
    ends: [[f32; MAX_CASCADES]; MAX_SUNS],
    light_count: u32,
    atlas_size: f32,
    padding: [f32; 2],
}

#[derive(Clone, Copy)]
enum Subject {
    /// Against the light, and between two depths.
    Cascade(Vec3, f32, f32),
    /// With the number of its face.
    Local(LocalCaster, usize),
}

/// A map that this frame needs.
struct Wanted {
    /// In [`ShadowUniform::maps`].
    index: usize,
    subject: Subject,
    shadow: Shadow,
    size: u32,
}

/// What a part of the atlas shows.
#[derive(Clone, Copy, PartialEq)]
struct Tile {
    scene: SceneId,
    view: CullView,
    corner: UVec2,
    size: u32,
}

pub(super) struct Shadows {
    pub uniform: wgpu::Buffer,
    pub atlas: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    view_uniform: wgpu::Buffer,
    view_bindings: wgpu::BindGroup,
    casters: Vec<LocalCaster>,
    wanted: Vec<Wanted>,
    /// This frame's, and last frame's.
    tiles: [Vec<Tile>; 2],
    /// How many of each page's shadow_invalidations last frame's tiles had seen.
    seen: Vec<u64>,
}

fn new_atlas(gpu: &Gpu, size: u32) -> wgpu::TextureView {
    default_view(&gpu.texture(TextureDesc::drawn("shadow atlas", UVec2::splat(size), DEPTH_FORMAT)))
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
                &[(0, Binding::Buffer(&view_uniform))],
            ),
            view_uniform,
            casters: Vec::new(),
            wanted: Vec::new(),
            tiles: Default::default(),
            seen: Vec::new(),
        }
    }

    /// Returns how many maps it had to draw.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        stage: &mut Stage<'_>,
        view: &View,
        camera: &Camera,
        errors: &mut Vec<SceneError>,
    ) -> u64 {
        let _span = tracing::info_span!("shadows").entered();
        gpu.mark("shadows");
        let mut uniform = ShadowUniform::zeroed();
        self.wanted.clear();
        self.want_cascades(&mut uniform, &stage.scene.lights, view, camera, errors);
        if view.local_shadows {
            self.want_local_maps(gpu, &mut stage.scene.lights, view, camera, errors);
        }
        self.tiles.swap(0, 1);
        self.tiles[0].clear();
        let atlas_size = self.fit_atlas(gpu, view);
        uniform.atlas_size = atlas_size as f32;

        let mut drawn = 0;
        for (place, &Wanted { index, subject, shadow, size }) in self.wanted.iter().enumerate() {
            let (cull, texel) = match subject {
                Subject::Cascade(back, near, far) => shadow_views::cascade(camera, back, near, far, size),
                Subject::Local(light, face) => shadow_views::local(camera, &light, face, size, view.lod_scale),
            };
            let corner = shadow_atlas::corner_of(place, self.wanted.iter().map(|map| map.size));
            let half = size as f32 / 2.0 / uniform.atlas_size;
            let atlas_from_clip = Mat4::from_translation((corner.as_vec2() / uniform.atlas_size + half).extend(0.0))
                * Mat4::from_scale(Vec3::new(half, -half, 1.0));
            let own_from_relative = Mat4::from_translation((camera.eye() - cull.frustum.eye).into());
            let atlas_from_relative = atlas_from_clip * cull.clip_from_relative * own_from_relative;
            uniform.maps[index] =
                MapUniform { atlas_from_relative, lift: texel * shadow.normal_bias, padding: [0.0; 3] };

            let tile = Tile { scene: view.scene, view: cull, corner, size };
            let shortcuts = stage.resources.shortcuts.get();
            if !self.tiles[1].contains(&tile) || self.is_invalidated(stage.scene, &cull) {
                let mut light_view = camera.uniform(view, 0.0);
                (light_view.clip_from_relative, light_view.eye) = (cull.clip_from_relative, cull.frustum.eye.into());
                gpu.write(&self.view_uniform, 0, &[light_view]);
                self.draw_tile(gpu, stage, &tile);
                drawn += 1;
            }
            // One that lacks something is not worth keeping.
            self.tiles[0].extend((stage.resources.shortcuts.get() == shortcuts).then_some(tile));
        }
        self.seen.clear();
        self.seen.extend(stage.scene.pages.iter().map(|page| page.shadow_invalidations.count()));
        gpu.write(&self.uniform, 0, &[uniform]);
        drawn
    }

    fn want_cascades(
        &mut self,
        uniform: &mut ShadowUniform,
        lights: &Lights,
        view: &View,
        camera: &Camera,
        errors: &mut Vec<SceneError>,
    ) {
        let suns = lights.shadow_casters().count();
        if suns > MAX_SUNS {
            errors.push(SceneError::TooManyShadows { lights: suns, limit: MAX_SUNS });
        }
        uniform.light_count = suns.min(MAX_SUNS) as u32;
        for (sun, (shadow, back)) in lights.shadow_casters().take(MAX_SUNS).enumerate() {
            let range = view.shadow_range.clone().unwrap_or(0.0..shadow.distance);
            let near = range.start.max(camera.near);
            let far = range.end.min(camera.far).max(near + near.abs() * 1e-3 + 1e-9);
            let count = (shadow.cascades as usize).clamp(1, MAX_CASCADES);
            let split = |cascade: usize| split_depth(camera, near, far, cascade.min(count) as f32 / count as f32);
            uniform.ends[sun] = std::array::from_fn(|cascade| split(cascade + 1));
            self.wanted.extend((0..count).map(|cascade| Wanted {
                index: sun * MAX_CASCADES + cascade,
                subject: Subject::Cascade(back, split(cascade), split(cascade + 1)),
                shadow,
                size: shadow.resolution,
            }));
        }
    }

    /// For the lights that reach into the view: the nearest, if they are too many.
    fn want_local_maps(
        &mut self,
        gpu: &mut Gpu,
        lights: &mut Lights,
        view: &View,
        camera: &Camera,
        errors: &mut Vec<SceneError>,
    ) {
        self.casters.clear();
        self.casters.extend(
            lights
                .local_casters(view.exposure)
                .filter(|light| light.reach.radius() > 0.0 && camera.cull.frustum.intersects(light.reach)),
        );
        self.casters.sort_unstable_by_key(|light| (light.reach.center().distance(camera.eye()).to_bits(), light.slot));
        let (mut index, mut end) = (MAX_SUNS * MAX_CASCADES, MAX_SUNS * MAX_CASCADES);
        let fitting = self.casters.iter().take_while(|light| {
            end += local_map_count(light);
            end <= MAX_MAPS
        });
        let limit = fitting.count();
        if limit < self.casters.len() {
            errors.push(SceneError::TooManyShadows { lights: self.casters.len(), limit });
        }
        self.casters.truncate(limit);
        // So that each keeps its place in the atlas while the camera moves.
        self.casters.sort_unstable_by_key(|light| light.slot);
        for &light in &self.casters {
            let (count, shadow) = (local_map_count(&light), light.shadow);
            let size = shadow.resolution / if count == 1 { 2 } else { 4 };
            self.wanted.extend((0..count).map(|face| Wanted {
                index: index + face,
                subject: Subject::Local(light, face),
                shadow,
                size,
            }));
            index += count;
        }
        lights.assign_shadow_maps(gpu, |slot| {
            let first = self.wanted.iter().find_map(|map| match map.subject {
                Subject::Local(light, _) if light.slot == slot => {
                    Some(map.index * 2 + usize::from(local_map_count(&light) == 6))
                }
                _ => None,
            });
            first.unwrap_or(0) as u32
        });
    }

    /// Settles each map's size, and returns the atlas's.
    fn fit_atlas(&mut self, gpu: &Gpu, view: &View) -> u32 {
        let largest = 1 << gpu.caps.texture_size.min(MAX_ATLAS_SIZE).ilog2();
        for map in &mut self.wanted {
            map.size =
                ((map.size as f32 * view.shadow_detail) as u32).clamp(MIN_TILE_SIZE, largest).next_power_of_two();
        }
        let side = |wanted: &[Wanted]| shadow_atlas::side_for(wanted.iter().map(|map| map.size));
        while side(&self.wanted) > largest {
            self.wanted.iter_mut().for_each(|map| map.size = (map.size / 2).max(MIN_TILE_SIZE));
        }
        // It shrinks only when it is far too large, since lights come into view and leave it again.
        let (side, held) = (side(&self.wanted), self.atlas.texture().width());
        if side > held || (side * 4 < held && !self.wanted.is_empty()) {
            self.atlas = new_atlas(gpu, side);
            self.tiles[1].clear();
        }
        self.atlas.texture().width()
    }

    fn is_invalidated(&self, scene: &Scene, view: &CullView) -> bool {
        scene.pages.iter().enumerate().any(|(index, page)| {
            let since = page.shadow_invalidations.since(self.seen.get(index).copied().unwrap_or(0));
            since.is_none_or(|bounds| bounds.iter().any(|&sphere| view.frustum.intersects(sphere)))
        })
    }

    fn draw_tile(&self, gpu: &mut Gpu, stage: &mut Stage<'_>, tile: &Tile) {
        stage.cull(gpu, &tile.view, Phase::All);
        let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow map"),
            depth_stencil_attachment: depth_attachment(&self.atlas, false, true),
            ..Default::default()
        });
        confine(&mut pass, tile.corner, tile.size);
        pass.set_pipeline(gpu.pipelines.depth_eraser());
        pass.draw(0..3, 0..1);
        let mut recorder = MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Shadow, &self.view_bindings);
        stage.draw_solid(&mut recorder, gpu.caps.has_first_instance);
    }
}
