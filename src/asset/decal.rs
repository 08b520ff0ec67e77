use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{Material, Texture, TextureSlot};

/// A picture that is projected along -Z onto the surfaces in a unit cube around its origin. Its scale sizes that box.
///
/// Its alpha says how much of a surface it covers. Glass, and surfaces that read the scene behind them, take no decals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decal {
    /// Linear RGBA.
    pub color: Vec4,
    /// Multiplies the colour. Its top is towards +Y.
    pub color_texture: Option<Arc<Texture>>,
    /// How much of the surface's colour and metalness it replaces. With 0 it changes only the rest, as a puddle does.
    pub color_strength: f32,
    /// Tangent-space normals, +Y up. Without them the surface keeps its own.
    pub normal_texture: Option<Arc<Texture>>,
    /// With `None` the surface keeps its own.
    pub roughness: Option<f32>,
    /// Its G multiplies the roughness, as in glTF.
    pub roughness_texture: Option<Arc<Texture>>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Light given off, in cd/m², multiplied by the colour texture.
    pub emissive: Vec3,
    /// It has faded out on a surface that is turned this many radians away from its +Z.
    pub max_angle: f32,
    /// Where decals overlap, the greatest order is on top. Of equal ones, the latest is.
    pub order: i32,
}

impl Decal {
    /// A rectangle of this linear RGBA.
    pub fn new(color: Vec4) -> Self {
        Self {
            color,
            color_texture: None,
            color_strength: 1.0,
            normal_texture: None,
            roughness: None,
            roughness_texture: None,
            metallic: 0.0,
            emissive: Vec3::ZERO,
            max_angle: 80f32.to_radians(),
            order: 0,
        }
    }

    /// One that shows this picture.
    pub fn textured(texture: &Arc<Texture>) -> Self {
        Self { color_texture: Some(texture.clone()), ..Self::new(Vec4::ONE) }
    }

    /// Of its colour, normals and roughness.
    pub(crate) fn textures(&self) -> [Option<&Arc<Texture>>; 3] {
        [&self.color_texture, &self.normal_texture, &self.roughness_texture].map(Option::as_ref)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let factors = Vec4::new(self.color_strength, self.roughness.unwrap_or(0.0), self.metallic, self.max_angle);
        self.color.is_finite() && self.emissive.is_finite() && factors.is_finite()
    }
}

impl Default for Decal {
    fn default() -> Self {
        Self::new(Vec4::ONE)
    }
}

impl From<&Material> for Decal {
    /// With the material's colour, normals, roughness, metalness and emission.
    fn from(material: &Material) -> Self {
        let texture = |slot: &Option<TextureSlot>| slot.as_ref().map(|slot| slot.texture.clone());
        Self {
            color_texture: texture(&material.base_color_texture),
            normal_texture: texture(&material.normal_texture),
            roughness: Some(material.roughness),
            roughness_texture: texture(&material.metallic_roughness_texture),
            metallic: material.metallic,
            emissive: material.emissive * material.emissive_strength,
            ..Self::new(material.base_color)
        }
    }
}
