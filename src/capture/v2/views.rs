//! The schema of views, with what is drawn over them.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::codec::{Encoder, Stored};
use crate::{
    capture::{CaptureError, error::Result, input::Input},
    command::*,
};

records! {
    OverlayVertex { position, uv, color }
}

structs! {
    Accumulation { 1 sample, 2 bounds }
    Outline { 1 proxies, 2 color, 3 width }
    Sheet { 1 picture, 2 indices, 3 clip }
    Overlay { 1 vertices, 2 indices, 3 sheets }
    Region { 1 origin, 2 size, 3 has_see_through }
    Fog { 1 color, 2 density, 3 start, 4 height, 5 thickness, 6 sun_glow }
    AutoExposure { 1 compensation, 2 range, 3 adaptation_time }
    DepthOfField { 1 focus_distance, 2 aperture }
    Cut { 1 shape, 2 position, 3 rotation, 4 groups, 5 is_capped }
    Edges { 1 color, 2 width, 3 crease_angle, 4 paper }
    Grid { 1 position, 2 rotation, 3 color }
    PathTracing { 1 samples, 2 bounces, 3 denoise }
    View {
        1 scene, 2 size, 3 world_from_view, 4 projection, 5 exposure = 1.0, 6 tone_mapping = ToneMapping::Neutral,
        7 background = Background::Color(Vec3::ZERO), 8 environment = None, 9 environment_rotation = Quat::IDENTITY,
        10 ambient = Vec3::ZERO, 11 layers = u8::MAX, 12 outline = None, 13 overlay = None, 14 msaa = true,
        15 supersampling = 1, 16 shadows = true, 17 local_shadows = true, 18 ambient_occlusion = 0.0, 19 bloom = 0.0,
        20 refraction_layers = 1, 21 accumulation = None, 22 shadow_range = None, 23 shadow_detail = 1.0,
        24 lod_scale = 1.0, 25 occlusion_culling = false, 26 debug = None, 27 culled_from = None,
        28 origin = DVec3::ZERO, 29 time = Some(0.0), 30 fog = None, 31 auto_exposure = None, 32 depth_of_field = None,
        33 effects = vec![], 34 color_grading = None, 35 partition = 0, 36 lighting = Lighting::Direct,
        37 path_tracing = PathTracing { samples: 64, bounces: 32, denoise: true }, 38 probe_spacing = 1.0,
        39 see_through_shadows = false, 40 temporal_antialiasing = false, 41 transparency = Transparency::Sorted,
        42 cuts = vec![], 43 edges = None, 44 grid = None,
    }
}

enums! {
    ToneMapping { 0 Neutral, 1 Aces, 2 Agx, 3 None }
    CutShape { 0 Plane, 1 Box(size), 2 Hole(size) }
    Transparency { 0 PerPixel, 1 Sorted }
    Lighting { 0 Direct, 1 Bounced, 2 Traced }
    Background { 0 Color(color), 1 Environment, 2 Transparent }
    PixelFormat { 0 Rgba8Unorm, 1 Rgba8UnormSrgb, 2 Bgra8Unorm, 3 Bgra8UnormSrgb }
    Picture { 0 White, 1 Texture(texture), 2 Viewport(viewport) }
    DebugView {
        0 BaseColor, 1 Normals, 2 Roughness, 3 Metalness, 4 Uvs, 5 Wireframe, 6 Bounds, 7 Lod, 8 LightClusters,
        9 ShadowCascades,
    }
}

conversions! {
    Arc<[ProxyId]> as Vec<ProxyId>: |proxies| proxies.to_vec(), Arc::from;
}

/// It is written whole each time, since most last a frame.
impl Stored for Arc<Overlay> {
    fn put(&self, out: &mut Encoder) {
        Overlay::put(self, out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        CaptureError::check_overlay(input.get()?)
    }
}
