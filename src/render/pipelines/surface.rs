//! What a mesh pipeline is made for: a kind of surface, in a kind of pass.

use super::{Program, Source};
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
    const NAMES: [&str; 5] = ["TRANSMISSION", "CLEARCOAT", "SHEEN", "ANISOTROPY", "IRIDESCENCE"];

    pub fn of(material: &Material, shared_textures: usize) -> Self {
        let Material { transmission, clearcoat, sheen, anisotropy, iridescence, .. } = material;
        let strengths = [
            transmission.strength,
            clearcoat.strength,
            sheen.color.max_element(),
            anisotropy.strength,
            iridescence.strength,
        ];
        let switches =
            (0..).zip(strengths).map(|(bit, strength)| u8::from(strength > 0.0 && !material.unlit) << bit).sum();
        Self { switches, shared_textures: shared_textures as u8 }
    }

    pub fn transmits(self) -> bool {
        self.switches & 1 != 0
    }
}

/// What a pipeline must know of the thing that it draws.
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

/// What shades a surface from the surrounding light, beside its own texture. Twin of `OCCLUSION` in
/// `shaders/lighting/occlusion.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Occlusion {
    #[default]
    None,
    Screen,
    Maps,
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

/// What a pipeline must know of the pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshPass {
    Shadow,
    /// Normals and depth, for ambient occlusion.
    Shapes,
    /// Bounced light and depth.
    Occluders,
    /// Which instance, and its depth. Its instances are always streamed.
    Ids,
    Forward(Shading),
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

    /// Twin of `DEBUG` in `shaders/passes/debug.wgsl`.
    fn debug_number(self) -> u8 {
        match self {
            Self::Forward(Shading { debug: Some(debug), .. }) => debug as u8 + 1,
            Self::Edges { .. } => 11,
            _ => 0,
        }
    }
}

impl SurfaceKey {
    /// Whether it shows what is behind it. It is then drawn in order of depth, and casts no shadow.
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
            MeshPass::Edges { .. } => Self { blending: Blending::Opaque, ..self.in_pass(MeshPass::Shapes) },
            MeshPass::Shapes => Self { layers, is_mapped: false, is_unlit: true, ..self },
            // Both sides cast, so that an open or thin mesh leaks no light.
            MeshPass::Occluders => Self { layers, is_double_sided: true, ..self },
            MeshPass::Ids if self.blending == Blending::Masked => self.in_pass(MeshPass::Shapes),
            MeshPass::Ids => {
                Self { blending: Blending::Opaque, detail: Detail::Plain, ..self.in_pass(MeshPass::Shapes) }
            }
            MeshPass::Shadow => {
                let detail = if self.blending == Blending::Masked { self.detail } else { Detail::Plain };
                Self { detail, is_double_sided: true, is_mirrored: false, ..self.in_pass(MeshPass::Shapes) }
            }
        }
    }

    pub fn reads_material(self, pass: MeshPass) -> bool {
        !matches!(pass, MeshPass::Shadow | MeshPass::Ids) || self.blending == Blending::Masked || self.is_stroke
    }

    pub(super) fn program(self, pass: MeshPass, streams_instances: bool) -> Program {
        let (entry_point, fragment) = match (pass, self.detail) {
            (MeshPass::Ids, _) if self.is_stroke => ("stroke_vertex", Some("stroke_id_fragment")),
            (MeshPass::Ids, Detail::Plain) => ("plain_vertex", Some("id_fragment")),
            (MeshPass::Ids, _) => ("masked_id_vertex", Some("masked_id_fragment")),
            (MeshPass::Shadow, Detail::Plain) => ("depth_vertex", None),
            (MeshPass::Shadow, _) => ("colored_vertex", Some("masked_depth_fragment")),
            _ if self.is_stroke => ("stroke_vertex", Some("stroke_fragment")),
            (_, Detail::Plain) => ("plain_vertex", Some("plain_fragment")),
            (_, Detail::Colored) => ("colored_vertex", Some("colored_fragment")),
            (_, Detail::Textured) if self.is_mapped => ("detailed_vertex", Some("mapped_fragment")),
            (_, Detail::Textured) => ("colored_vertex", Some("textured_fragment")),
            (_, Detail::Layered) => ("detailed_vertex", Some("layered_fragment")),
        };
        let (record, shading) = match pass {
            MeshPass::Shadow | MeshPass::Ids | MeshPass::Edges { .. } => (0, Shading::default()),
            MeshPass::Shapes => (1, Shading::default()),
            MeshPass::Occluders => (2, Shading { environment: true, ..Shading::default() }),
            MeshPass::Forward(shading) => (0, shading),
        };
        let switches = [
            ("DEFORMED", self.is_deformed),
            ("MORPHED", self.is_morphed),
            ("UNLIT", self.is_unlit),
            ("MASKED", self.blending == Blending::Masked),
            ("BLENDED", self.blending == Blending::Blended),
            ("MAPPED", self.is_mapped),
            ("SHADOWS", shading.shadows),
            ("LOCAL_SHADOWS", shading.local_shadows),
            ("ENVIRONMENT", shading.environment),
        ];
        let layers = (0..).zip(Layers::NAMES).map(|(bit, name)| (name, self.layers.switches >> bit & 1));
        let numbers = [
            ("RECORD", record),
            ("DEBUG", pass.debug_number()),
            ("OCCLUSION", shading.occlusion as u8),
            ("SHARED_TEXTURES", self.layers.shared_textures),
        ];
        let constants = switches.map(|(name, on)| (name, on.into())).into_iter().chain(layers).chain(numbers);
        let source = if streams_instances || pass == MeshPass::Ids { Source::StreamedMesh } else { Source::Mesh };
        Program {
            source,
            entry_point,
            fragment,
            constants: constants.map(|(name, value)| (name, value.into())).collect(),
        }
    }
}
