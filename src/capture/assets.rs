//! The schema of assets. Each is made anew by its own constructor, and so checked.

use std::sync::Arc;

use glam::UVec2;

use super::codec::{Decoder, Encoder, Result, Shared, Stored};
use crate::asset::*;

structs! {
    Aabb { min, max }
    Shadow { resolution, cascades, distance, normal_bias }
    Light { shape, color, intensity, range, shadow }
    Section { indices, topology }
    Lod { screen_size, sections }
    Influences { joints, weights }
    MorphTarget { positions, normals, tangents }
    MeshData { positions, normals, tangents, uvs, colors, influences, morph_targets, indices, sections, lods }
    Sampler { magnify, minify, mipmap, wrap }
    TextureSlot { texture, sampler, uv_set, scale, rotation, offset }
    Specular { strength, texture, color, color_texture }
    Clearcoat { strength, texture, roughness, roughness_texture, normal_texture, normal_scale }
    Sheen { color, color_texture, roughness, roughness_texture }
    Anisotropy { strength, rotation, texture }
    Iridescence { strength, texture, ior, thickness, thickness_texture }
    Transmission { strength, texture, thickness, thickness_texture, attenuation_color, attenuation_distance }
    Material {
        base_color, base_color_texture, metallic, roughness, metallic_roughness_texture, normal_texture, normal_scale,
        occlusion_texture, occlusion_strength, emissive, emissive_texture, emissive_strength, glossiness_texture, ior,
        specular, clearcoat, sheen, anisotropy, iridescence, transmission, alpha_mode, double_sided, unlit, stroke_width;
        unstored name
    }
}

enums! {
    LightShape { 0 Point, 1 Spot { inner_angle, outer_angle }, 2 Directional }
    Projection { 0 Perspective { vertical_fov, near, far }, 1 Orthographic { height, near, far } }
    Topology { 0 Triangles, 1 Lines, 2 Points }
    Filter { 0 Nearest, 1 Linear }
    Wrap { 0 Repeat, 1 Mirror, 2 Clamp }
    ColorSpace { 0 Srgb, 1 Linear }
    AlphaMode { 0 Opaque, 1 Mask(cutoff), 2 Blend }
}

impl Shared for Mesh {
    fn put_whole(&self, out: &mut Encoder) {
        self.data().put(out);
    }

    fn get_whole(input: &mut Decoder) -> Result<Arc<Self>> {
        Ok(Self::new(input.get()?)?)
    }
}

impl Shared for Material {
    fn put_whole(&self, out: &mut Encoder) {
        self.put(out);
    }

    fn get_whole(input: &mut Decoder) -> Result<Arc<Self>> {
        input.get().map(Arc::new)
    }
}

impl Shared for Environment {
    fn put_whole(&self, out: &mut Encoder) {
        self.size().put(out);
        out.put_slice(self.radiance());
    }

    fn get_whole(input: &mut Decoder) -> Result<Arc<Self>> {
        let size: UVec2 = input.get()?;
        Ok(Self::new(size.x, size.y, input.get()?)?)
    }
}

/// Its colour space, its size unless it is Basis Universal, and its rows or its KTX2 file.
impl Shared for Texture {
    fn put_whole(&self, out: &mut Encoder) {
        (self.color_space(), self.rgba().map(|_| self.size())).put(out);
        match self.texels() {
            Texels::Rgba(levels) => levels[0].put(out),
            #[cfg(feature = "basis")]
            Texels::Basis(file) => file.put(out),
        }
    }

    fn get_whole(input: &mut Decoder) -> Result<Arc<Self>> {
        let (color_space, size): (_, Option<UVec2>) = input.get()?;
        match size {
            Some(size) => Ok(Self::new(size.x, size.y, input.get()?, color_space)?),
            #[cfg(feature = "basis")]
            None => Ok(Self::from_basis(input.get()?, color_space)?),
            #[cfg(not(feature = "basis"))]
            None => Err(super::CaptureError::MissingFeature("basis")),
        }
    }
}
