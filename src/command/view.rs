use std::{ops::Range, sync::Arc};

use glam::{Affine3A, DVec3, Quat, UVec2, Vec2, Vec3};

use super::{
    AutoExposure, Cut, DepthOfField, Edges, Fog, Grid, Lighting, Overlay, PathTracing, ProxyId, SceneId,
    is_valid_origin,
};
use crate::asset::{Aabb, ColorLut, Environment, Projection, ShaderInstance, Transform};

/// How light of any strength becomes colour that a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral: base colours stay true, and only highlights are compressed.
    #[default]
    Neutral,
    /// Stephen Hill's fit of ACES, at the exposure that three.js gives it: filmic contrast.
    Aces,
    /// AgX: bright colours fade to white without changing hue.
    Agx,
    /// Values above 1 are cut off.
    None,
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// This linear colour, untouched by exposure and tone mapping.
    Color(Vec3),
    /// The view's environment; black if it has none.
    Environment,
    /// Nothing. The picture has straight alpha.
    Transparent,
}

/// How [blended](crate::asset::AlphaMode::Blend) triangles are put in order. Transmissive surfaces, particles, lines and the
/// other blend modes are always sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transparency {
    /// For each pixel. The nearest eight layers are exact, and those behind them are averaged. OpenGL sorts in its place.
    #[default]
    PerPixel,
    /// By the middle of each object, on the CPU. Pixels cost less, but nested, crossing and concave things come out wrong.
    Sorted,
}

/// Something to show in place of the lit picture. Numbers are shown as bytes, with no exposure or tone mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugView {
    /// With textures, vertex colours and tints.
    BaseColor,
    /// In the world, after normal textures. A channel is 0 for -1, and 255 for 1.
    Normals,
    /// From black to white.
    Roughness,
    /// From black to white.
    Metalness,
    /// The first set: U in red and V in green, wrapped, with a checker in blue.
    Uvs,
    /// The edges of the triangles that are drawn. The device needs wgpu's `POLYGON_MODE_LINE`.
    Wireframe,
    /// The lit picture, with a box around each of the first 20,000 meshes in view. A posed one's is around its sphere.
    Bounds,
    /// Each mesh's level of detail: white for the finest, then blue, cyan, green, yellow, orange, red and magenta.
    Lod,
    /// How many point, spot and rectangular lights each cluster lists: grey for none, then from blue through green to red for 64.
    LightClusters,
    /// The first directional light's cascades: red, green, blue and yellow, with its shadows.
    ShadowCascades,
}

/// One of the frames that build up a still picture. It is another way to ask for [`Lighting::Traced`]: each frame adds 8
/// samples, and 8 frames make a clean still.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Accumulation {
    /// How many frames came before this one.
    pub sample: u32,
    /// Around the scene. It must be finite, and changes nothing.
    pub bounds: Aabb,
}

impl Accumulation {
    /// Takes its two fields.
    pub fn new(sample: u32, bounds: Aabb) -> Self {
        Self { sample, bounds }
    }
}

/// A line around what is selected. It shows through whatever is in front.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// What it goes around. Stale handles are skipped.
    pub proxies: Arc<[ProxyId]>,
    /// Linear, and untouched by exposure and tone mapping.
    pub color: Vec3,
    /// In pixels, up to 8.
    pub width: f32,
}

impl Outline {
    /// Orange, and two pixels wide.
    pub fn new(proxies: impl IntoIterator<Item = ProxyId>) -> Self {
        Self { proxies: proxies.into_iter().collect(), color: Vec3::new(1.0, 0.35, 0.0), width: 2.0 }
    }
}

/// A camera on a scene, and how its picture is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// What is drawn.
    pub scene: SceneId,
    /// Width and height in pixels. With no area, nothing is drawn.
    pub size: UVec2,
    /// Where the camera is. It looks along its -Z, and its scale is ignored.
    pub world_from_view: Affine3A,
    /// The lens.
    pub projection: Projection,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Applied after exposure.
    pub tone_mapping: ToneMapping,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Image-based light. It is filtered once, when first drawn, and kept until its last `Arc` is dropped.
    pub environment: Option<Arc<Environment>>,
    /// Turns the environment in the world.
    pub environment_rotation: Quat,
    /// Even light from every direction, in cd/m², added to the environment's.
    pub ambient: Vec3,
    /// One bit for each [layer](super::DrawOptions::layers) that it shows. The default is all.
    pub layers: u8,
    /// It costs a pass over what it goes around, and one over the picture.
    pub outline: Option<Outline>,
    /// Drawn last. With no [`layers`](Self::layers) and a plain background, it is all that the view costs.
    pub overlay: Option<Arc<Overlay>>,
    /// Whether edges get four samples a pixel.
    pub msaa: bool,
    /// Draws at this many times the width and height, as far as the device allows, and averages. For stills.
    pub supersampling: u32,
    /// Whether lights cast shadows.
    pub shadows: bool,
    /// Whether point, spot and rectangular lights are among those. Without it, each of them shades a little faster.
    pub local_shadows: bool,
    /// The distance in metres within which things on screen shade each other from the ambient and environment light.
    /// It costs a second pass over what is in view. 0 turns it off.
    pub ambient_occlusion: f32,
    /// The share of light, up to 1, that the lens spreads into a glow; 0.05 is gentle. 0 turns it off.
    pub bloom: f32,
    /// How many transmissive surfaces can be seen through each other. Each costs a copy of the picture, if that many
    /// are in view. With 0, they show only the background.
    pub refraction_layers: u32,
    /// Makes this frame a step of a still, in place of `lighting` and the count of samples.
    pub accumulation: Option<Accumulation>,
    /// The distances from the camera that shadows cover, in place of each light's own. A tight range is sharper.
    pub shadow_range: Option<Range<f32>>,
    /// Multiplies the resolution of each light's shadow maps.
    pub shadow_detail: f32,
    /// Multiplies screen sizes before a level of detail is chosen. Infinity always draws the finest.
    pub lod_scale: f32,
    /// Whether things hidden behind others are skipped. The picture is the same. It pays where most of the scene is
    /// hidden, costs a depth pyramid each frame, and only works with culling on the GPU.
    pub occlusion_culling: bool,
    /// Shown in place of the lit picture.
    pub debug: Option<DebugView>,
    /// Culls, and chooses levels of detail, as if the camera were here, and draws that frustum's edges: a way to look at
    /// culling from outside.
    pub culled_from: Option<Affine3A>,
    /// The point of the world, in double precision, that all the view's other positions are measured from: its cameras,
    /// a still's bounds, projected points and hits. Far from the world's zero, put it at or near the camera.
    pub origin: DVec3,
    /// The seconds that shaders read as `time`. With `None`, it is the [scene's](super::Writer::set_time) when the view
    /// is given to the writer.
    pub time: Option<f32>,
    /// Distance and height fog.
    pub fog: Option<Fog>,
    /// Applied before the depth of field and the effects.
    pub auto_exposure: Option<AutoExposure>,
    /// It costs a second pass over what is in view, and an expensive one over the picture.
    pub depth_of_field: Option<DepthOfField>,
    /// Users' post effects, in order. They come before bloom and tone mapping.
    pub effects: Vec<ShaderInstance>,
    /// Applied after tone mapping, to the background too.
    pub color_grading: Option<Arc<ColorLut>>,
    /// The [partition](super::Writer::set_partition) that it shows besides 0.
    pub partition: u32,
    /// How light gets from its sources to the picture.
    pub lighting: Lighting,
    /// Used if it is path-traced.
    pub path_tracing: PathTracing,
    /// The metres between the nearest probes of bounced light. A third of a room's height suits it.
    pub probe_spacing: f32,
    /// Whether shadow maps take in blended and transmissive surfaces, by how much light each stops. Rays always do.
    pub see_through_shadows: bool,
    /// Whether each frame is sampled at another place in the pixel, and blended with the view's earlier frames. It smooths
    /// highlights and cut-outs too, and costs a second pass over what is in view. Sensors and traced pictures ignore it.
    pub temporal_antialiasing: bool,
    /// How blended surfaces are put in order.
    pub transparency: Transparency,
    /// Section planes and boxes. Shadows, ids and outlines follow them. With any, the light is direct, and the CPU culls.
    pub cuts: Vec<Cut>,
    /// Creases and silhouettes, or a hidden-line drawing.
    pub edges: Option<Edges>,
    /// An endless grid.
    pub grid: Option<Grid>,
}

impl View {
    /// A view with the default lens, MSAA and shadows, on black, lit by the scene's lights alone.
    pub fn new(scene: SceneId, size: impl Into<UVec2>, world_from_view: impl Into<Affine3A>) -> Self {
        Self {
            scene,
            size: size.into(),
            world_from_view: world_from_view.into(),
            projection: Projection::default(),
            exposure: 1.0,
            tone_mapping: ToneMapping::default(),
            background: Background::Color(Vec3::ZERO),
            environment: None,
            ambient: Vec3::ZERO,
            environment_rotation: Quat::IDENTITY,
            layers: u8::MAX,
            outline: None,
            overlay: None,
            msaa: true,
            supersampling: 1,
            shadows: true,
            local_shadows: true,
            ambient_occlusion: 0.0,
            bloom: 0.0,
            refraction_layers: 1,
            accumulation: None,
            shadow_range: None,
            shadow_detail: 1.0,
            lod_scale: 1.0,
            occlusion_culling: false,
            debug: None,
            culled_from: None,
            origin: DVec3::ZERO,
            time: None,
            fog: None,
            auto_exposure: None,
            depth_of_field: None,
            effects: Vec::new(),
            color_grading: None,
            partition: 0,
            lighting: Lighting::Direct,
            path_tracing: PathTracing::default(),
            probe_spacing: 1.0,
            see_through_shadows: false,
            temporal_antialiasing: false,
            transparency: Transparency::PerPixel,
            cuts: Vec::new(),
            edges: None,
            grid: None,
        }
    }

    /// Where a point of the world is seen, in pixels from the top left; `None` if it is not in front of the near plane.
    /// The place may be outside the picture.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let camera = Transform::from(self.world_from_view);
        let seen = camera.rotation.inverse() * (point - camera.translation);
        let (pixel_size, axis) = self.pixel_grid(-seen.z);
        let pixel = Vec2::new(seen.x, -seen.y) / pixel_size + axis;
        (-seen.z >= self.projection.near_and_far().0).then_some(pixel)
    }

    /// The point of the world that is seen at a place in the picture, at this distance along the camera's axis.
    pub fn unproject(&self, pixel: Vec2, depth: f32) -> Vec3 {
        let (camera, (pixel_size, axis)) = (Transform::from(self.world_from_view), self.pixel_grid(depth));
        let across = (pixel - axis) * pixel_size;
        camera.translation + camera.rotation * Vec3::new(across.x, -across.y, -depth)
    }

    /// A pixel's size in metres at this depth, and where the camera's axis is in the picture.
    fn pixel_grid(&self, depth: f32) -> (Vec2, Vec2) {
        let height = match self.projection {
            Projection::Perspective { vertical_fov, .. } => 2.0 * (vertical_fov / 2.0).tan() * depth,
            Projection::Orthographic { height, .. } => height,
            Projection::Pinhole { focal_length, principal_point, .. } => {
                return (depth / focal_length, principal_point + 0.5);
            }
        };
        (Vec2::splat(height / self.size.y as f32), self.size.as_vec2() / 2.0)
    }

    /// The most that it may multiply light by, which decides how far a light without a range counts.
    pub(crate) fn greatest_exposure(&self) -> f32 {
        self.exposure * self.auto_exposure.map_or(1.0, |automatic| automatic.range[1].exp2())
    }

    pub(crate) fn needs_rays(&self) -> bool {
        self.lighting != Lighting::Direct || self.accumulation.is_some()
    }

    /// The settings that it is path-traced with, if it is.
    pub(crate) fn tracing(&self) -> Option<PathTracing> {
        let Some(Accumulation { sample, .. }) = self.accumulation else {
            return (self.lighting == Lighting::Traced).then_some(self.path_tracing);
        };
        let samples = sample.saturating_add(1).saturating_mul(8).min(PathTracing::MOST_SAMPLES);
        Some(PathTracing { samples, ..self.path_tracing })
    }

    /// The first of its parts that is out of range, if any.
    pub(crate) fn mistake(&self) -> Option<&'static str> {
        if !self.path_tracing.is_valid() {
            Some("count of samples or bounces")
        } else if self.cuts.len() > Cut::LIMIT || !self.cuts.iter().all(Cut::is_valid) {
            Some("list of cuts (at most 8, each with a direction)")
        } else if self.edges.is_some_and(|edges| !edges.is_valid()) {
            Some("style of edges (from 1 to 8 pixels wide)")
        } else if self.grid.is_some_and(|grid| !grid.is_valid()) {
            Some("grid")
        } else if self.is_valid() {
            Self::effects_mistake(self.fog, self.auto_exposure, self.depth_of_field)
        } else {
            Some("view")
        }
    }

    pub(crate) fn effects_mistake(
        fog: Option<Fog>,
        exposure: Option<AutoExposure>,
        lens: Option<DepthOfField>,
    ) -> Option<&'static str> {
        let checks = [
            ("fog", fog.is_none_or(|fog| fog.is_valid())),
            ("automatic exposure", exposure.is_none_or(|exposure| exposure.is_valid())),
            ("depth of field", lens.is_none_or(|lens| lens.is_valid())),
        ];
        checks.iter().find(|(_, is_valid)| !is_valid).map(|(what, _)| *what)
    }

    fn is_valid(&self) -> bool {
        let is_forward = |range: &Range<f32>| range.start < range.end && (range.end - range.start).is_finite();
        self.world_from_view.is_finite()
            && is_valid_origin(self.origin)
            && self.culled_from.is_none_or(|camera| camera.is_finite())
            && self.projection.is_valid()
            && (self.ambient * self.exposure * self.shadow_detail).is_finite()
            && self.exposure >= 0.0
            && self.time.is_none_or(f32::is_finite)
            && self.environment_rotation.is_normalized()
            && self.outline.as_ref().is_none_or(|outline| (outline.color * outline.width).is_finite())
            && self.lod_scale > 0.0
            && (1e-9..1e9).contains(&self.probe_spacing)
            && (0.0..f32::INFINITY).contains(&self.ambient_occlusion)
            && (0.0..=1.0).contains(&self.bloom)
            && self.accumulation.is_none_or(|one| one.bounds.radius().is_finite())
            && self.shadow_range.as_ref().is_none_or(is_forward)
    }
}
