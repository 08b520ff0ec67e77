//! The schema of assets. Each is made anew by its own constructor, and so checked.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::codec::{Encoder, Shared, Stored};
use crate::{
    asset::*,
    capture::{error::Result, input::Input},
};

records! {
    Aabb { min, max }
    Influences { joints, weights }
}

structs! {
    Shadow { 1 resolution = 2048, 2 cascades = 4, 3 distance = 100.0, 4 normal_bias = 2.0, 5 near = 0.0 }
    Light { 1 shape, 2 color = Vec3::ONE, 3 intensity, 4 range = f32::INFINITY, 5 shadow = None }
    Section { 1 indices, 2 topology = Topology::Triangles }
    Lod { 1 screen_size, 2 sections }
    Lods { 1 indices, 2 levels }
    MorphTarget { 1 positions = vec![], 2 normals = vec![], 3 tangents = vec![] }
    MeshData {
        1 positions, 2 normals = vec![], 3 tangents = vec![], 4 uvs = [vec![], vec![]], 5 colors = vec![],
        6 influences = vec![], 7 morph_targets = vec![], 8 indices, 9 sections, 10 lods = vec![],
    }
    Sampler {
        1 magnify = Filter::Linear, 2 minify = Filter::Linear, 3 mipmap = Some(Filter::Linear),
        4 wrap = [Wrap::Repeat; 2],
    }
    TextureSlot { 1 texture, 2 sampler, 3 uv_set = 0, 4 scale = Vec2::ONE, 5 rotation = 0.0, 6 offset = Vec2::ZERO }
    Specular { 1 strength = 1.0, 2 texture = None, 3 color = Vec3::ONE, 4 color_texture = None }
    Clearcoat {
        1 strength = 0.0, 2 texture = None, 3 roughness = 0.0, 4 roughness_texture = None, 5 normal_texture = None,
        6 normal_scale = 1.0,
    }
    Sheen { 1 color = Vec3::ZERO, 2 color_texture = None, 3 roughness = 0.0, 4 roughness_texture = None }
    Anisotropy { 1 strength = 0.0, 2 rotation = 0.0, 3 texture = None }
    Iridescence {
        1 strength = 0.0, 2 texture = None, 3 ior = 1.3, 4 thickness = [100.0, 400.0], 5 thickness_texture = None,
    }
    Transmission {
        1 strength = 0.0, 2 texture = None, 3 thickness = 0.0, 4 thickness_texture = None,
        5 attenuation_color = Vec3::ONE, 6 attenuation_distance = f32::INFINITY, 7 dispersion = 0.0,
    }
    Material {
        1 base_color = Vec4::ONE, 2 base_color_texture = None, 3 metallic = 0.0, 4 roughness = 0.5,
        5 metallic_roughness_texture = None, 6 normal_texture = None, 7 normal_scale = 1.0, 8 occlusion_texture = None,
        9 occlusion_strength = 1.0, 10 emissive = Vec3::ZERO, 11 emissive_texture = None, 12 emissive_strength = 1.0,
        13 glossiness_texture = None, 14 ior = 1.5, 15 specular, 16 clearcoat, 17 sheen, 18 anisotropy, 19 iridescence,
        20 transmission, 21 alpha_mode = AlphaMode::Opaque, 22 double_sided = false, 23 unlit = false,
        24 stroke_width = 0.0, 25 depth = Depth { test: true, write: None, bias: 0, fade: 0.0 }, 26 takes_decals = true,
        27 shader = None, 28 max_displacement = 0.0, 29 is_exact = false, 30 has_instance_uvs = false;
        unstored name
    }
    Vertices {
        1 positions = vec![], 2 normals = vec![], 3 tangents = vec![], 4 uvs = [vec![], vec![]], 5 colors = vec![],
    }
    Depth { 1 test = true, 2 write = None, 3 bias = 0, 4 fade = 0.0 }
    SunDisc { 1 direction, 2 illuminance }
    EnvironmentData { 1 size, 2 radiance, 3 sun = None }
    TextureData { 1 color_space, 2 size = None, 3 bytes, 4 alpha_mode = AlphaMode::Opaque }
}

unshared!(Box<Material>, Arc<Vertices>, Arc<Lods>, Arc<Vec<u8>>);

struct EnvironmentData {
    size: UVec2,
    radiance: Vec<Vec3>,
    sun: Option<SunDisc>,
}

struct TextureData {
    color_space: ColorSpace,
    /// `None` if the bytes are a KTX2 file, and not rows of RGBA.
    size: Option<UVec2>,
    bytes: Vec<u8>,
    alpha_mode: AlphaMode,
}

enums! {
    LightShape { 0 Point, 1 Spot { inner_angle, outer_angle }, 2 Directional, 3 Rect { width, height } }
    Projection {
        0 Perspective { vertical_fov, near, far }, 1 Orthographic { height, near, far },
        2 Pinhole { focal_length, principal_point, near, far },
    }
    Topology { 0 Triangles, 1 Lines, 2 Points }
    Filter { 0 Nearest, 1 Linear }
    Wrap { 0 Repeat, 1 Mirror, 2 Clamp }
    ColorSpace { 0 Srgb, 1 Linear }
    AlphaMode { 0 Opaque, 1 Mask(cutoff), 2 Blend, 3 Add, 4 Multiply }
}

impl Shared for Mesh {
    fn put_whole(&self, out: &mut Encoder) {
        self.data().put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        Ok(Self::new(input.get()?)?)
    }
}

impl Shared for Material {
    fn put_whole(&self, out: &mut Encoder) {
        self.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        input.get().map(Arc::new)
    }
}

impl Shared for Environment {
    fn put_whole(&self, out: &mut Encoder) {
        EnvironmentData { size: self.size(), radiance: self.radiance().into(), sun: self.sun() }.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        let EnvironmentData { size, radiance, sun } = input.get()?;
        Ok(Self::new(size.x, size.y, radiance)?.with_sun(sun))
    }
}

impl Shared for Texture {
    fn put_whole(&self, out: &mut Encoder) {
        let bytes = match self.texels() {
            Texels::Rgba(levels) => levels[0].clone(),
            Texels::Basis(file, _) => file.clone(),
        };
        let size = self.rgba().map(|_| self.size());
        TextureData { color_space: self.color_space(), size, bytes, alpha_mode: self.alpha_mode() }.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        let TextureData { color_space, size, bytes, alpha_mode } = input.get()?;
        match size {
            Some(size) => Ok(Self::new(size.x, size.y, bytes, color_space)?.for_alpha_mode(alpha_mode)),
            #[cfg(feature = "basis")]
            None => Ok(Self::from_basis(bytes, color_space)?),
            #[cfg(not(feature = "basis"))]
            None => Err(crate::capture::CaptureError::MissingFeature("basis")),
        }
    }
}
