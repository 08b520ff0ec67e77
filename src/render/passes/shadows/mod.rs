//! Shadow maps, as tiles of one atlas. A tile is drawn anew only when its view, or something in it, has changed.

mod atlas;
mod inputs;
mod views;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3};
use smallvec::SmallVec;
use views::{local_map_count, split_depth};

use self::{atlas::Atlas, inputs::InputValues};
use crate::{
    asset::{Shadow, Sphere},
    command::{Cut, SceneError, SceneId, View},
    render::{
        cull::{CullView, Phase},
        device::Caps,
        gpu::{
            FullscreenDraw, Gpu, RESAMPLE, begin_pass, depth_attachment, set_tile, texture_bytes,
            tile_packing::{self, MIN_TILE_SIZE},
        },
        pipelines::{DepthState, PipelineDesc, Program, RenderState},
        scene::{Lights, LocalCaster, Scene},
        shading::{MeshPass, SurfaceKey, depth_test},
        view::{Access, Camera, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings, ViewUniform},
    },
};

const MAX_SUNS: usize = 4;
const MAX_CASCADES: usize = 4;
const MAX_MAPS: usize = 128;
/// All maps together have at most the texels of one this large, which take 256 MiB. Maps that do not fit are halved.
const MAX_MAP_SIZE: u32 = 8192;
/// For one of many viewports, a map is at most this many times as wide as its view, unless it is small anyway.
const MAX_TEXELS_PER_PIXEL: u32 = 8;
const SMALL_MAP_SIZE: u32 = 512;

/// Twin of `ShadowMap` in `shaders/lighting/shadow.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapUniform {
    atlas_from_relative: Mat4,
    normal_offset: f32,
    layer: u32,
    padding: [f32; 2],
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
enum MapKind {
    /// Against the light, and between two depths.
    Cascade(Vec3, f32, f32),
    /// With the number of its face.
    Local(LocalCaster, usize),
}

/// A map that this frame needs.
#[derive(Clone, Copy)]
struct MapRequest {
    /// In [`ShadowUniform::maps`].
    index: usize,
    kind: MapKind,
    shadow: Shadow,
    size: u32,
}

/// What a part of the atlas shows.
#[derive(Clone, Copy, PartialEq)]
struct Tile {
    scene: SceneId,
    view: CullView,
    layer: u32,
    corner: UVec2,
    size: u32,
}

pub struct Shadows {
    uniform: wgpu::Buffer,
    /// History, so it is not pooled.
    atlas: Atlas,
    pipelines: MeshPipelines,
    clear_tile: FullscreenDraw,
    casters: Vec<LocalCaster>,
    requests: Vec<MapRequest>,
    /// The tiles that are valid after this frame, and after the last.
    tiles: Vec<(Tile, InputValues)>,
    cached_tiles: Vec<(Tile, InputValues)>,
    /// Those that this frame has to draw.
    stale_tiles: Vec<Tile>,
    /// Of those in the layer at hand.
    cameras: Vec<ViewUniform>,
    /// Those that the cached tiles were drawn with.
    cuts: Vec<Cut>,
    /// How many of each page's shadow invalidations the cached tiles have seen.
    seen: Vec<u64>,
}

/// Clears depth within the viewport, which a render pass's own clear cannot.
fn clear_tile_pipeline() -> PipelineDesc {
    let depth = DepthState { compare: wgpu::CompareFunction::Always, ..depth_test(true) };
    let state = RenderState { bind_groups: Some(Default::default()), depth: Some(depth), ..RenderState::default() };
    PipelineDesc::render(Program::new(&RESAMPLE, "fullscreen_vertex", None), state)
}

impl Pass for Shadows {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings
            .shading
            .shadows
            .then_some(Access { reads: &[], writes: &[Resource::ShadowAtlas, Resource::ShadowUniform] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<ShadowUniform>("shadows"),
            atlas: Atlas::new(gpu, 1, 1),
            pipelines: MeshPipelines::default(),
            clear_tile: FullscreenDraw::default(),
            casters: Vec::new(),
            requests: Vec::new(),
            tiles: Vec::new(),
            cached_tiles: Vec::new(),
            stale_tiles: Vec::new(),
            cameras: Vec::new(),
            cuts: Vec::new(),
            seen: Vec::new(),
        }
    }

    fn prewarm(_: &Caps) -> Vec<PipelineDesc> {
        vec![clear_tile_pipeline()]
    }

    fn gpu_bytes(&self) -> u64 {
        // Without maps, it is a placeholder of one texel.
        if self.atlas.side() > 1 { texture_bytes(self.atlas.view.texture()) } else { 0 }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let _span = tracing::info_span!("shadows").entered();
        let (view, camera, is_one_of_many) = (context.view, context.camera, context.settings.is_one_of_many);
        let PassContext { gpu, meshes, feedback, .. } = context;
        gpu.mark("shadows");
        self.pipelines.prepare(MeshPass::Shadow, meshes);
        let lights = &meshes.scene.lights;
        if lights.has_casters() {
            self.pipelines.prewarm(gpu, meshes);
            if view.see_through_shadows {
                self.pipelines.prewarm_where(gpu, meshes, SurfaceKey::casts_partial_shadow);
            }
        }
        let mut uniform = ShadowUniform::zeroed();
        self.requests.clear();
        self.request_cascades(&mut uniform, lights, view, camera, &mut feedback.errors);
        if view.local_shadows {
            self.request_local_maps(gpu, &mut meshes.scene.lights, view, camera, &mut feedback.errors);
        }
        std::mem::swap(&mut self.tiles, &mut self.cached_tiles);
        self.tiles.clear();
        if self.cuts != view.cuts {
            self.cuts.clone_from(&view.cuts);
            self.cached_tiles.clear();
        }
        uniform.atlas_size = self.fit_atlas(gpu, view, is_one_of_many) as f32;

        let mut is_touched = true;
        for place in 0..self.requests.len() {
            let MapRequest { index, kind, shadow, size } = self.requests[place];
            let (cull, texel) = match kind {
                MapKind::Cascade(back, near, far) => views::cascade(camera, back, near, far, size),
                MapKind::Local(light, face) => views::local(camera, &light, face, size, view.lod_scale),
            };
            let (layer, corner) =
                tile_packing::place_of(place, self.requests.iter().map(|map| map.size), self.atlas.side());
            let half = size as f32 / 2.0 / uniform.atlas_size;
            let atlas_from_clip = Mat4::from_translation((corner.as_vec2() / uniform.atlas_size + half).extend(0.0))
                * Mat4::from_scale(Vec3::new(half, -half, 1.0));
            let eye = camera.eye() + camera.origin().minus(&cull.origin.unwrap_or_default());
            let own_from_relative = Mat4::from_translation((eye - cull.frustum.eye).into());
            let atlas_from_relative = atlas_from_clip * cull.clip_from_relative * own_from_relative;
            uniform.maps[index] =
                MapUniform { atlas_from_relative, normal_offset: texel * shadow.normal_bias, layer, padding: [0.0; 2] };
            let cull = CullView { has_partial_casters: view.see_through_shadows, ..cull };
            let (tile, scene) = (Tile { scene: view.scene, view: cull, layer, corner, size }, &*context.meshes.scene);
            // One test for all of a light's faces.
            if let MapKind::Local(light, 0) = kind {
                let reach = camera.origin().to_world_sphere(light.reach);
                let touches = |one: Sphere| {
                    one.center().distance_squared(reach.center()) <= (one.radius() + reach.radius()).powi(2)
                };
                is_touched = self.has_changed(scene, touches);
            }
            let frustum = cull.world_frustum();
            match self.cached_tiles.iter().find(|(cached, inputs)| *cached == tile && inputs.are_current(context)) {
                Some(&cached) if !(is_touched && self.has_changed(scene, |one| frustum.intersects(one))) => {
                    self.tiles.push(cached)
                }
                _ => self.stale_tiles.push(tile),
            }
        }
        let mut stale = std::mem::take(&mut self.stale_tiles);
        stale.sort_unstable_by_key(|tile| tile.layer);
        stale.chunk_by(|a, b| a.layer == b.layer).for_each(|tiles| self.draw_layer(context, tiles));
        stale.clear();
        self.stale_tiles = stale;
        self.seen.clear();
        if !self.tiles.is_empty() {
            self.seen.extend(context.meshes.scene.pages.iter_mut().map(|page| page.shadow_invalidations.mark()));
        }
        context.gpu.write(&self.uniform, 0, &[uniform]);
        context.frame.set_texture(Resource::ShadowAtlas, &self.atlas.view);
        context.frame.set_buffer(Resource::ShadowUniform, &self.uniform);
    }
}

impl Shadows {
    fn request_cascades(
        &mut self,
        uniform: &mut ShadowUniform,
        lights: &Lights,
        view: &View,
        camera: &Camera,
        errors: &mut Vec<SceneError>,
    ) {
        let suns = lights.shadow_casters(view.partition).count();
        if suns > MAX_SUNS {
            errors.push(SceneError::TooManyShadows { lights: suns, limit: MAX_SUNS });
        }
        uniform.light_count = suns.min(MAX_SUNS) as u32;
        for (sun, (shadow, back)) in lights.shadow_casters(view.partition).take(MAX_SUNS).enumerate() {
            let range = view.shadow_range.clone().unwrap_or(0.0..shadow.distance);
            let near = range.start.max(camera.near);
            let far = range.end.min(camera.far).max(near + near.abs() * 1e-3 + 1e-9);
            let count = (shadow.cascades as usize).clamp(1, MAX_CASCADES);
            let split = |cascade: usize| split_depth(camera, near, far, cascade.min(count) as f32 / count as f32);
            uniform.ends[sun] = std::array::from_fn(|cascade| split(cascade + 1));
            self.requests.extend((0..count).map(|cascade| MapRequest {
                index: sun * MAX_CASCADES + cascade,
                kind: MapKind::Cascade(back, split(cascade), split(cascade + 1)),
                shadow,
                size: shadow.resolution,
            }));
        }
    }

    /// For the lights that reach into the view: the nearest, if they are too many.
    fn request_local_maps(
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
                .local_casters(view.greatest_exposure(), view.partition)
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
            self.requests.extend((0..count).map(|face| MapRequest {
                index: index + face,
                kind: MapKind::Local(light, face),
                shadow,
                size,
            }));
            index += count;
        }
        lights.assign_shadow_maps(gpu, |slot| {
            let first = self.requests.iter().find_map(|map| match map.kind {
                MapKind::Local(light, _) if light.slot == slot => {
                    Some(map.index * 2 + usize::from(local_map_count(&light) == 6))
                }
                _ => None,
            });
            first.unwrap_or(0) as u32
        });
    }

    /// Settles each map's size, and returns that of the atlas's layers.
    fn fit_atlas(&mut self, gpu: &Gpu, view: &View, is_one_of_many: bool) -> u32 {
        let visible = (view.size.max_element() * MAX_TEXELS_PER_PIXEL).next_power_of_two().max(SMALL_MAP_SIZE);
        let finest = if is_one_of_many { visible } else { u32::MAX };
        let largest = 1 << gpu.caps.texture_size.min(MAX_MAP_SIZE).ilog2();
        for map in &mut self.requests {
            let size = (map.size.min(finest) as f32 * view.shadow_detail) as u32;
            map.size = size.clamp(MIN_TILE_SIZE, largest).next_power_of_two();
        }
        let area = |requests: &[MapRequest]| tile_packing::area_of(requests.iter().map(|map| map.size));
        while area(&self.requests) > u64::from(MAX_MAP_SIZE).pow(2) {
            self.requests.iter_mut().for_each(|map| map.size = (map.size / 2).max(MIN_TILE_SIZE));
        }
        let side = self.requests.iter().map(|map| map.size).max().unwrap_or(1);
        if self.atlas.fit(gpu, side, area(&self.requests)) {
            self.cached_tiles.clear();
        }
        self.atlas.side()
    }

    /// Whether a caster has changed since the last frame, within bounds that `is_near` accepts.
    fn has_changed(&self, scene: &Scene, is_near: impl Fn(Sphere) -> bool) -> bool {
        scene.pages.iter().enumerate().any(|(index, page)| {
            let since = self.seen.get(index).and_then(|&mark| page.shadow_invalidations.since(mark));
            since.is_none_or(|bounds| bounds.iter().any(|&sphere| is_near(sphere)))
        })
    }

    /// Draws the stale tiles of one layer, in one render pass.
    fn draw_layer(&mut self, context: &mut PassContext<'_>, tiles: &[Tile]) {
        let uniform_of = |Tile { view, .. }: &Tile| {
            let mut uniform = context.view_uniform();
            (uniform.clip_from_relative, uniform.eye) = (view.clip_from_relative, view.frustum.eye.into());
            uniform.origin = view.origin.unwrap_or_default();
            uniform.camera = context.camera.seen_from(uniform.origin, view.frustum.eye);
            uniform
        };
        self.cameras.clear();
        self.cameras.extend(tiles.iter().map(uniform_of));
        context.write_cameras(&self.cameras);

        let PassContext { gpu, meshes, shared, feedback, .. } = context;
        match tiles {
            [only] => meshes.cull(gpu, &only.view, Phase::All),
            _ => meshes.cull_each(gpu, tiles.iter().map(|tile| &tile.view)),
        }
        let layer = tiles[0].layer;
        let clears = !self.tiles.iter().any(|(kept, _)| kept.layer == layer);
        let target = depth_attachment(&self.atlas.layers[layer as usize], clears, true);
        let mut pass = begin_pass(&mut gpu.encoder, "shadow maps", &[], target);
        let mut complete = SmallVec::<[_; MAX_MAPS]>::new();
        for (number, tile) in (0..).zip(tiles) {
            let incomplete_draws = meshes.incomplete_draws.get();
            meshes.shadow_inputs.take();
            set_tile(&mut pass, tile.corner, tile.size);
            if !clears {
                self.clear_tile.record(&mut pass, &gpu.device, &mut gpu.pipelines, clear_tile_pipeline(), &[]);
            }
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, &shared.depth_view)
                .draw_casters(number, tile.view.has_partial_casters);
            let used = meshes.shadow_inputs.get();
            // A tile that lacks a caster must not be cached.
            complete.push((meshes.incomplete_draws.get() == incomplete_draws && !used.particles).then_some(used));
        }
        drop(pass);
        feedback.stats.shadow_maps_drawn += tiles.len() as u64;
        let complete = tiles.iter().zip(complete);
        self.tiles.extend(complete.filter_map(|(&tile, used)| Some((tile, InputValues::now(context, used?)))));
    }
}
