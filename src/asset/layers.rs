//! What glTF's material extensions add to a surface. Each does nothing by default, and then costs nothing.

use glam::Vec3;

use super::TextureSlot;

/// The strength and tint of a dielectric's reflection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Specular {
    /// Multiplies the reflection at every angle.
    pub strength: f32,
    /// Strength in A.
    pub texture: Option<TextureSlot>,
    /// Multiplies the reflection seen head on.
    pub color: Vec3,
    /// RGB, in sRGB.
    pub color_texture: Option<TextureSlot>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { strength: 1.0, texture: None, color: Vec3::ONE, color_texture: None }
    }
}

/// A clear varnish over everything else.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clearcoat {
    /// From 0 to 1.
    pub strength: f32,
    /// Strength in R.
    pub texture: Option<TextureSlot>,
    /// 0 for a mirror, 1 for matte.
    pub roughness: f32,
    /// Roughness in G.
    pub roughness_texture: Option<TextureSlot>,
    /// Without one, the coat is smooth over the bumps below it.
    pub normal_texture: Option<TextureSlot>,
    /// Multiplies the normal texture's X and Y.
    pub normal_scale: f32,
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            strength: 0.0,
            texture: None,
            roughness: 0.0,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
        }
    }
}

/// The glow of cloth's fibres at its edges.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sheen {
    /// Linear RGB; black is none.
    pub color: Vec3,
    /// RGB, in sRGB.
    pub color_texture: Option<TextureSlot>,
    /// 0 keeps it to the very edge.
    pub roughness: f32,
    /// Roughness in A.
    pub roughness_texture: Option<TextureSlot>,
}

/// Highlights stretched one way, as on brushed metal.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Anisotropy {
    /// From 0 to 1.
    pub strength: f32,
    /// The way that they stretch, in radians from the tangent towards the bitangent.
    pub rotation: f32,
    /// A direction in R and G, which `rotation` turns, and strength in B.
    pub texture: Option<TextureSlot>,
}

/// The colours of a thin film, as on a soap bubble.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Iridescence {
    /// From 0 to 1.
    pub strength: f32,
    /// Strength in R.
    pub texture: Option<TextureSlot>,
    /// The film's index of refraction.
    pub ior: f32,
    /// The least and the greatest, in nanometres. Without a texture it is the greatest.
    pub thickness: [f32; 2],
    /// The way from the least to the greatest, in G.
    pub thickness_texture: Option<TextureSlot>,
}

impl Default for Iridescence {
    fn default() -> Self {
        Self { strength: 0.0, texture: None, ior: 1.3, thickness: [100.0, 400.0], thickness_texture: None }
    }
}

/// Light that passes through, as in glass. Its shadow needs `View::see_through_shadows`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transmission {
    /// The share that passes, of the light that would have been scattered.
    pub strength: f32,
    /// Strength in R.
    pub texture: Option<TextureSlot>,
    /// In the mesh's own units. 0 is a thin wall, which bends no light.
    pub thickness: f32,
    /// Thickness in G.
    pub thickness_texture: Option<TextureSlot>,
    /// What white light has become after `attenuation_distance`.
    pub attenuation_color: Vec3,
    /// In metres.
    pub attenuation_distance: f32,
    /// How far a volume parts the colours: 20 over the Abbe number. 0 is not at all, and crown glass has 0.33.
    pub dispersion: f32,
}

impl Default for Transmission {
    fn default() -> Self {
        Self {
            strength: 0.0,
            texture: None,
            thickness: 0.0,
            thickness_texture: None,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
        }
    }
}
