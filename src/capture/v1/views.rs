//! The handles and views of version 1.

use std::{ops::Range, sync::Arc};

use super::{
    assets::{Aabb, Environment, Projection, Texture},
    wire::*,
};
use crate::{
    capture::{CaptureError, error::Result, input::Input},
    command as live,
};

records! {
    Handle { index: u32, generation: u32 } -> live::Handle = live::Handle { index, generation };
    SceneId { handle: Handle } -> live::SceneId = live::SceneId(handle);
    MeshId { handle: Handle } -> live::MeshId = live::MeshId(handle);
    MaterialId { handle: Handle } -> live::MaterialId = live::MaterialId(handle);
    ProxyId { handle: Handle } -> live::ProxyId = live::ProxyId(handle);
    ViewportId { handle: Handle } -> live::ViewportId = live::ViewportId(handle);

    Camera { matrix: Affine } -> glam::Affine3A = matrix.into();
    Distances { start: f32, end: f32 } -> Range<f32> = start..end;
    Accumulation { sample: u32, bounds: Aabb } -> live::Accumulation = live::Accumulation::new(sample, bounds);
    Outline { proxies: Vec<ProxyId>, color: Vec3, width: f32 }
        -> live::Outline = live::Outline { color, width, ..live::Outline::new(proxies) };
    OverlayVertex { position: Vec2, uv: Vec2, color: [u8; 4] }
        -> live::OverlayVertex = live::OverlayVertex { position, uv, color };
    Sheet { picture: Picture, indices: IndexRange, clip: [UVec2; 2] }
        -> live::Sheet = live::Sheet { picture, indices, clip };
    Overlay { vertices: Vec<OverlayVertex>, indices: Vec<u32>, sheets: Vec<Sheet> }
        -> Arc<live::Overlay> = CaptureError::check_overlay(live::Overlay { vertices, indices, sheets })?;
}

structs! {
    View {
        scene: SceneId, size: UVec2, world_from_view: Camera, projection: Projection, exposure: f32,
        tone_mapping: ToneMapping, background: Background, environment: Option<Shared<Environment>>,
        environment_rotation: Quat, ambient: Vec3, layers: u8, outline: Option<Outline>, overlay: Option<Overlay>,
        msaa: Bool, supersampling: u32, shadows: Bool, local_shadows: Bool, ambient_occlusion: f32, bloom: f32,
        refraction_layers: u32, accumulation: Option<Accumulation>, shadow_range: Option<Distances>,
        shadow_detail: f32, lod_scale: f32, occlusion_culling: Bool, debug: Option<DebugView>,
        culled_from: Option<Camera>,
    } -> live::View = live::View {
        transparency: live::Transparency::Sorted,
        ..live::View::new(live::SceneId(bytemuck::Zeroable::zeroed()), (0, 0), glam::Affine3A::IDENTITY)
    };
}

enums! {
    ToneMapping -> live::ToneMapping { 0 Neutral, 1 Aces, 2 Agx, 3 None }
    Background -> live::Background { 0 Color(Vec3), 1 Environment, 2 Transparent }
    PixelFormat -> live::PixelFormat { 0 Rgba8Unorm, 1 Rgba8UnormSrgb, 2 Bgra8Unorm, 3 Bgra8UnormSrgb }
    Picture -> live::Picture { 0 White, 1 Texture(Shared<Texture>), 2 Viewport(ViewportId) }
    DebugView -> live::DebugView {
        0 BaseColor, 1 Normals, 2 Roughness, 3 Metalness, 4 Uvs, 5 Wireframe, 6 Bounds, 7 Lod, 8 LightClusters,
        9 ShadowCascades,
    }
}
