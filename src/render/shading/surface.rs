//! The key of a mesh pipeline: a surface variant, and a mesh pass.

use crate::{
    asset::{Material, Topology},
    command::DebugView,
};

/// In the order of drawing: opaque surfaces first, so that the depth test saves shading the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Blending {
    Opaque,
    Masked,
    Blended,
}

/// How much of a vertex and a material a surface reads. Each pays only for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Detail {
    Plain,
    /// Vertex colours.
    Colored,
    /// Those, and core glTF's textures.
    Textured,
    /// Those, and the extensions'.
    Layered,
}

impl Detail {
    pub fn bound_textures(self) -> usize {
        match self {
            Self::Plain | Self::Colored => 0,
            Self::Textured => 5,
            Self::Layered => 10,
        }
    }
}

/// The extensions that a material uses. Twins of the overrides in `shaders/material/layers.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Layers {
    /// A bit for each of [`Self::NAMES`].
    pub switches: u8,
    pub shared_textures: u8,
}

impl Layers {
    pub(super) const NAMES: [&str; 6] =
        ["TRANSMISSION", "CLEARCOAT", "SHEEN", "ANISOTROPY", "IRIDESCENCE", "DISPERSION"];

    pub fn of(material: &Material, shared_textures: usize) -> Self {
        let Material { transmission, clearcoat, sheen, anisotropy, iridescence, .. } = material;
        let strengths = [
            transmission.strength,
            clearcoat.strength,
            sheen.color.max_element(),
            anisotropy.strength,
            iridescence.strength,
            transmission.strength.min(transmission.thickness).min(transmission.dispersion),
        ];
        let switches =
            (0..).zip(strengths).map(|(bit, strength)| u8::from(strength > 0.0 && !material.unlit) << bit).sum();
        Self { switches, shared_textures: shared_textures as u8 }
    }

    pub fn transmits(self) -> bool {
        self.switches & 1 != 0
    }
}

/// The variant of a mesh section with its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SurfaceKey {
    pub blending: Blending,
    pub detail: Detail,
    /// Whether it has any core texture but the base colour's.
    pub is_mapped: bool,
    pub layers: Layers,
    pub topology: Topology,
    pub is_deformed: bool,
    /// Deformed, and by morph targets too.
    pub is_morphed: bool,
    pub is_unlit: bool,
    pub is_stroke: bool,
    pub is_double_sided: bool,
    /// Its transform turns triangles inside out.
    pub is_mirrored: bool,
}

/// The source of ambient visibility, besides the material's occlusion texture. Twin of `OCCLUSION` in
/// `shaders/lighting/occlusion.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Occlusion {
    #[default]
    None,
    Gtao,
    ReflectiveShadowMaps,
}

/// The settings of a view that change how it shades. No light changes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shading {
    pub msaa: bool,
    pub shadows: bool,
    pub local_shadows: bool,
    pub environment: bool,
    pub occlusion: Occlusion,
    pub debug: Option<DebugView>,
}

/// The kind of pass that draws a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshPass {
    Shadow,
    /// Normals and depth, for ambient occlusion.
    DepthNormals,
    /// Bounced light and depth.
    ReflectiveShadow,
    /// Instance ids and view depth. Its instances are always streamed.
    Ids,
    Forward(Shading),
    /// The depth of blended triangles where their alpha is 1, so that a solid part hides what is behind it.
    SolidDepth {
        msaa: bool,
    },
    /// A wireframe's lines, over its forward pass.
    Edges {
        msaa: bool,
    },
}

impl MeshPass {
    /// Each level of detail is tinted by the pass's blend constant, since no shader knows which it draws.
    pub fn tints_lods(self) -> bool {
        matches!(self, Self::Forward(Shading { debug: Some(DebugView::Lod), .. }))
    }
}

impl SurfaceKey {
    /// Whether it is blended or transmissive. It is then drawn in order of depth, and casts no shadow.
    pub fn is_see_through(self) -> bool {
        self.blending == Blending::Blended || self.layers.transmits()
    }

    /// Drops what makes no difference to a pass, so that more surfaces share a pipeline.
    pub fn in_pass(self, pass: MeshPass) -> Self {
        let layers = Layers::default();
        match pass {
            MeshPass::Forward(Shading { debug: Some(DebugView::Uvs), .. }) => {
                Self { detail: self.detail.max(Detail::Colored), ..self }
            }
            MeshPass::Forward(_) => self,
            MeshPass::Edges { .. } => Self { blending: Blending::Opaque, ..self.in_pass(MeshPass::DepthNormals) },
            MeshPass::DepthNormals | MeshPass::SolidDepth { .. } => {
                Self { layers, is_mapped: false, is_unlit: true, ..self }
            }
            // Both sides cast, so that an open or thin mesh leaks no light.
            MeshPass::ReflectiveShadow => Self { layers, is_double_sided: true, ..self },
            MeshPass::Ids if self.blending == Blending::Masked => self.in_pass(MeshPass::DepthNormals),
            MeshPass::Ids => {
                Self { blending: Blending::Opaque, detail: Detail::Plain, ..self.in_pass(MeshPass::DepthNormals) }
            }
            MeshPass::Shadow => {
                let detail = if self.blending == Blending::Masked { self.detail } else { Detail::Plain };
                Self { detail, is_double_sided: true, is_mirrored: false, ..self.in_pass(MeshPass::DepthNormals) }
            }
        }
    }

    pub fn reads_material(self, pass: MeshPass) -> bool {
        !matches!(pass, MeshPass::Shadow | MeshPass::Ids) || self.blending == Blending::Masked || self.is_stroke
    }
}
