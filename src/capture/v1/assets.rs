//! The assets of version 1. Each is made by its own constructor, and so checked.

use std::sync::Arc;

use super::wire::*;
use crate::{
    asset,
    capture::{error::Result, input::Input},
};

type Slot = Option<TextureSlot>;

structs! {
    Shadow { resolution: u32, cascades: u32, distance: f32, normal_bias: f32 } -> asset::Shadow = Default::default();
    Light { shape: LightShape, color: Vec3, intensity: f32, range: f32, shadow: Option<Shadow> }
        -> asset::Light = asset::Light::point(glam::Vec3::ONE, 1.0);
    Influences { joints: [u16; 4], weights: [f32; 4] } -> asset::Influences = Default::default();
    MorphTarget { positions: Vec<Vec3>, normals: Vec<Vec3>, tangents: Vec<Vec3> }
        -> asset::MorphTarget = Default::default();
    MeshData {
        positions: Vec<Vec3>, normals: Vec<Vec3>, tangents: Vec<Vec4>, uvs: [Vec<Vec2>; 2], colors: Vec<Vec4>,
        influences: Vec<Vec<Influences>>, morph_targets: Vec<MorphTarget>, indices: Vec<u32>, sections: Vec<Section>,
        lods: Vec<Lod>,
    } -> asset::MeshData = Default::default();
    Sampler { magnify: Filter, minify: Filter, mipmap: Option<Filter>, wrap: [Wrap; 2] }
        -> asset::Sampler = Default::default();
    Specular { strength: f32, texture: Slot, color: Vec3, color_texture: Slot } -> asset::Specular = Default::default();
    Clearcoat {
        strength: f32, texture: Slot, roughness: f32, roughness_texture: Slot, normal_texture: Slot, normal_scale: f32,
    } -> asset::Clearcoat = Default::default();
    Sheen { color: Vec3, color_texture: Slot, roughness: f32, roughness_texture: Slot }
        -> asset::Sheen = Default::default();
    Anisotropy { strength: f32, rotation: f32, texture: Slot } -> asset::Anisotropy = Default::default();
    Iridescence { strength: f32, texture: Slot, ior: f32, thickness: [f32; 2], thickness_texture: Slot }
        -> asset::Iridescence = Default::default();
    Transmission {
        strength: f32, texture: Slot, thickness: f32, thickness_texture: Slot, attenuation_color: Vec3,
        attenuation_distance: f32,
    } -> asset::Transmission = Default::default();
    MaterialData {
        base_color: Vec4, base_color_texture: Slot, metallic: f32, roughness: f32, metallic_roughness_texture: Slot,
        normal_texture: Slot, normal_scale: f32, occlusion_texture: Slot, occlusion_strength: f32, emissive: Vec3,
        emissive_texture: Slot, emissive_strength: f32, glossiness_texture: Slot, ior: f32, specular: Specular,
        clearcoat: Clearcoat, sheen: Sheen, anisotropy: Anisotropy, iridescence: Iridescence,
        transmission: Transmission, alpha_mode: AlphaMode, double_sided: Bool, unlit: Bool, stroke_width: f32,
    } -> asset::Material = Default::default();
}

records! {
    Aabb { min: Vec3, max: Vec3 } -> asset::Aabb = asset::Aabb { min, max };
    Section { indices: IndexRange, topology: Topology } -> asset::Section = asset::Section::new(indices, topology);
    Lod { screen_size: f32, sections: Vec<IndexRange> } -> asset::Lod = asset::Lod::new(screen_size, sections);
    TextureSlot { texture: Shared<Texture>, sampler: Sampler, uv_set: u8, scale: Vec2, rotation: f32, offset: Vec2 }
        -> asset::TextureSlot = asset::TextureSlot { sampler, uv_set, scale, rotation, offset, ..texture.into() };
    Mesh { data: MeshData } -> Arc<asset::Mesh> = asset::Mesh::new(data)?;
    Material { data: MaterialData } -> Arc<asset::Material> = Arc::new(data);
    Environment { size: UVec2, radiance: Vec<Vec3> }
        -> Arc<asset::Environment> = asset::Environment::new(size.x, size.y, radiance)?;
    // Without a size, the bytes are a KTX2 file.
    Texture { color_space: ColorSpace, size: Option<UVec2>, bytes: Vec<u8> } -> Arc<asset::Texture> = match size {
        Some(size) => asset::Texture::new(size.x, size.y, bytes, color_space)?,
        #[cfg(feature = "basis")]
        None => asset::Texture::from_basis(bytes, color_space)?,
        #[cfg(not(feature = "basis"))]
        None => return Err(crate::capture::CaptureError::MissingFeature("basis")),
    };
}

enums! {
    LightShape -> asset::LightShape { 0 Point, 1 Spot { inner_angle: f32, outer_angle: f32 }, 2 Directional }
    Projection -> asset::Projection {
        0 Perspective { vertical_fov: f32, near: f32, far: f32 },
        1 Orthographic { height: f32, near: f32, far: f32 },
    }
    Topology -> asset::Topology { 0 Triangles, 1 Lines, 2 Points }
    Filter -> asset::Filter { 0 Nearest, 1 Linear }
    Wrap -> asset::Wrap { 0 Repeat, 1 Mirror, 2 Clamp }
    ColorSpace -> asset::ColorSpace { 0 Srgb, 1 Linear }
    AlphaMode -> asset::AlphaMode { 0 Opaque, 1 Mask(f32), 2 Blend }
}
