//! The schema of views, with what is drawn over them.

use std::sync::Arc;

use super::{
    CaptureError,
    codec::{Decoder, Encoder, Result, Stored},
};
use crate::command::*;

structs! {
    Accumulation { sample, bounds }
    Outline { proxies, color, width }
    OverlayVertex { position, uv, color }
    Sheet { picture, indices, clip }
    Overlay { vertices, indices, sheets }
    View {
        scene, size, world_from_view, projection, exposure, tone_mapping, background, environment, environment_rotation,
        ambient, layers, outline, overlay, msaa, supersampling, shadows, local_shadows, ambient_occlusion, bloom,
        refraction_layers, accumulation, shadow_range, shadow_detail, lod_scale, occlusion_culling, debug, culled_from
    }
}

enums! {
    ToneMapping { 0 Neutral, 1 Aces, 2 Agx, 3 None }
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

    fn get(input: &mut Decoder) -> Result<Self> {
        let overlay: Overlay = input.get()?;
        let has_indices =
            |sheet: &Sheet| overlay.indices.get(sheet.indices.start as usize..sheet.indices.end as usize).is_some();
        let has_vertices = overlay.indices.iter().all(|&index| (index as usize) < overlay.vertices.len());
        if has_vertices && overlay.sheets.iter().all(has_indices) {
            Ok(Arc::new(overlay))
        } else {
            Err(CaptureError::damaged("an overlay names vertices that it does not have"))
        }
    }
}
