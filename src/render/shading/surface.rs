//! The key of a mesh pipeline: a surface variant, and a mesh pass.

use std::num::NonZeroU32;

use super::{Channel, Channels};
use crate::{
    asset::{Material, ParticleForm, Topology, Uses},
    command::{DebugView, ToneMapping},
};

/// In the order of drawing: opaque surfaces first, so that the depth test saves shading the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Blending {
    Opaque,
    Masked,
    Blended,
}

/// How a blended surface meets what is behind it. Twin of `BLEND_MODE` in `shaders/passes/mesh_fragment.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BlendMode {
    #[default]
    Over,
    Add,
    Multiply,
}

/// What a pipeline needs of a material's [`Depth`](crate::asset::Depth).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DepthKey {
    pub tests: bool,
    pub writes: bool,
    pub fades: bool,
    pub bias: i8,
}

impl DepthKey {
    pub const OPAQUE: Self = Self { tests: true, writes: true, fades: false, bias: 0 };
}

/// Whether a surface is blended only because its proxy is a ghost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ghost {
    #[default]
    No,
    OfOpaque,
    /// Of a material whose alpha counts.
    WithAlpha,
}

/// One of the draws that make a solid's cut face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CapStep {
    /// Whether it draws the cap. The step before that counts faces in the stencil buffer.
    pub fills: bool,
    pub is_on_holes: bool,
}

/// A user's shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShaderKey {
    /// In the registry.
    pub id: NonZeroU32,
    pub uses: Uses,
}

/// How much of a vertex and a material a surface reads. Each pays only for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Detail {
    Plain,
    /// Vertex colours.
    Colored,
    /// Those, and core glTF's textures.
    Textured,
    /// Those, and the extensions' or a user's shader's.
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

/// The extensions that a material uses. Twins of the overrides in `shaders/material/surface.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Layers {
    /// A bit for each of [`Self::NAMES`].
    pub switches: u8,
    pub shared_textures: u8,
}

impl Layers {
    const NAMES: [&str; 6] = ["TRANSMISSION", "CLEARCOAT", "SHEEN", "ANISOTROPY", "IRIDESCENCE", "DISPERSION"];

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

    /// Each override's name and value.
    pub fn constants(self) -> impl Iterator<Item = (&'static str, bool)> {
        (0..).zip(Self::NAMES).map(move |(bit, name)| (name, self.switches >> bit & 1 != 0))
    }

    fn without_transmission(self) -> Self {
        Self { switches: self.switches & 0b01_1110, ..self }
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
    pub blend_mode: BlendMode,
    pub depth: DepthKey,
    pub takes_decals: bool,
    /// If it is drawn for each of an emitter's particles.
    pub particles: Option<ParticleForm>,
    pub shader: Option<ShaderKey>,
    pub ghost: Ghost,
    /// Of its proxy. A pipeline has only those that some cut of the view applies to.
    pub cut_groups: u8,
    pub cap: Option<CapStep>,
    /// Whether its colour skips tone mapping.
    pub is_exact: bool,
    pub has_instance_uvs: bool,
}

/// The settings of a view that change how it shades. No light changes them but the first rectangular one, and those of a
/// sensor, which can wait for a pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shading {
    pub msaa: bool,
    pub shadows: bool,
    pub local_shadows: bool,
    pub environment: bool,
    pub fog: bool,
    /// Whether the scene has had decals, and rectangular lights.
    pub decals: bool,
    pub rect_lights: bool,
    pub gtao: bool,
    /// Whether gathered light takes the place of the environment's.
    pub is_bounced: bool,
    pub debug: Option<DebugView>,
    /// Whether it draws to the targets of order-independent transparency.
    pub is_oit: bool,
    /// A sensor's, if they are written beside the colour.
    pub channels: Channels,
    /// Whether a sensor has no light but one sun at most, which is then read from its view.
    pub has_only_sun: bool,
    /// For a sensor whose finished picture is written at once.
    pub tone_mapping: Option<ToneMapping>,
}

/// The kind of pass that draws a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshPass {
    Shadow,
    /// Normals and depth, for ambient occlusion, soft edges and post effects.
    DepthNormals,
    /// Both normals, the roughness and the depth, for the cells of a final gather.
    Cells,
    /// A material at the points where rays have met it. It draws no mesh.
    Hits,
    /// Instance ids and view depth. Its instances are always streamed.
    Ids {
        has_normals: bool,
    },
    /// Depth alone, at the start of the forward pass, so that hidden surfaces are not shaded.
    Prepass {
        msaa: bool,
    },
    Forward(Shading),
    /// The depth of blended triangles where their alpha is 1, so that a solid part hides what is behind it.
    SolidDepth {
        msaa: bool,
    },
    /// The depths and alphas of blended surfaces, into the lists of order-independent transparency.
    OitDepths,
    /// How much of each pixel skips tone mapping. It is drawn over the forward pass's depth.
    Exact {
        msaa: bool,
    },
    /// A wireframe's lines, over its forward pass.
    Edges {
        msaa: bool,
    },
    /// A sensor's channels, with no colour.
    Channels {
        channels: Channels,
        is_lidar: bool,
    },
    /// The pixels that each object would cover if nothing hid it.
    Coverage,
}

impl MeshPass {
    pub fn channels(self) -> Channels {
        match self {
            Self::Forward(Shading { channels, .. }) | Self::Channels { channels, .. } => channels,
            _ => Channels::default(),
        }
    }

    /// Whether it has the entry points of `shaders/sensors/`.
    pub fn is_sensed(self) -> bool {
        matches!(self, Self::Coverage | Self::Forward(Shading { tone_mapping: Some(_), .. }))
            || !self.channels().is_empty()
    }

    pub fn is_ids(self) -> bool {
        matches!(self, Self::Ids { .. })
    }

    /// Whether its depth buffer is the view's, which has a stencil if there are caps.
    pub fn has_view_depth(self) -> bool {
        !matches!(self, Self::Shadow | Self::Cells | Self::Hits | Self::OitDepths | Self::Coverage)
    }

    pub fn is_oit(self) -> bool {
        matches!(self, Self::Forward(Shading { is_oit: true, .. }))
    }

    /// Each level of detail is tinted by the pass's blend constant, since no shader knows which it draws.
    pub fn tints_lods(self) -> bool {
        matches!(self, Self::Forward(Shading { debug: Some(DebugView::Lod), .. }))
    }
}

impl SurfaceKey {
    /// Whether its shader has or reads this.
    #[inline]
    pub fn uses(self, uses: Uses) -> bool {
        self.shader.is_some_and(|shader| shader.uses.has(uses))
    }

    /// Whether it needs a copy of what has been drawn behind it.
    pub fn reads_scene_color(self) -> bool {
        self.layers.transmits() || self.uses(Uses::PIXEL_AT)
    }

    /// Whether it needs the depth-normal prepass.
    pub fn reads_scene_depth(self) -> bool {
        self.depth.fades || (self.uses(Uses::PIXEL_AT) && self.uses(Uses::GEOMETRY))
    }

    /// Whether what is behind it must be drawn first. It is then drawn in order of depth.
    pub fn is_see_through(self) -> bool {
        self.blending == Blending::Blended || self.reads_scene_color() || !(self.depth.tests && self.depth.writes)
    }

    /// Whether a view can blend it in the right order for each pixel. Any other see-through surface is sorted.
    pub fn is_order_independent(self) -> bool {
        self.blending == Blending::Blended
            && self.covers_with_triangles()
            && !self.depth.writes
            && !self.layers.transmits()
    }

    pub fn is_always_sorted(self) -> bool {
        self.is_see_through() && !self.is_order_independent()
    }

    /// The same surface, blended.
    pub fn ghosted(self) -> Self {
        Self {
            ghost: if self.blending == Blending::Opaque { Ghost::OfOpaque } else { Ghost::WithAlpha },
            blending: Blending::Blended,
            layers: self.layers.without_transmission(),
            depth: DepthKey { writes: false, ..self.depth },
            ..self
        }
    }

    /// The cap of a solid that has this surface.
    pub fn as_cap(self, step: CapStep) -> Self {
        let is_blended = self.is_see_through();
        Self {
            cap: Some(step),
            blending: if is_blended { Blending::Blended } else { Blending::Opaque },
            depth: DepthKey { tests: self.depth.tests, writes: !is_blended, ..DepthKey::OPAQUE },
            layers: Layers::default(),
            is_double_sided: true,
            takes_decals: false,
            shader: self.shader.filter(|_| self.uses(Uses::VERTEX) && !self.uses(Uses::PIXEL_AT)),
            ..self
        }
    }

    /// Whether a sensor's channels show it. Smoke and glows are not things.
    pub fn is_sensed(self) -> bool {
        self.blend_mode == BlendMode::Over && !(self.particles.is_some() && self.is_see_through())
    }

    pub fn stops_rays(self) -> bool {
        self.covers_with_triangles() && self.ghost == Ghost::No
    }

    /// Whether it is made of triangles that cover what is behind them.
    fn covers_with_triangles(self) -> bool {
        let is_solid = self.topology == Topology::Triangles && !self.is_stroke && self.particles.is_none();
        let is_effect =
            self.blend_mode != BlendMode::Over || !self.depth.tests || self.depth.fades || self.uses(Uses::PIXEL_AT);
        is_solid && !is_effect
    }

    /// Whether it stops a share of the light. No other see-through surface is in any shadow map.
    pub fn casts_partial_shadow(self) -> bool {
        (self.blending == Blending::Blended || self.layers.transmits()) && self.stops_rays()
    }

    /// Whether a traced picture shows it. Any other surface is rasterised over that picture.
    pub fn is_traced(self) -> bool {
        self.stops_rays()
            && !(self.uses(Uses::VERTEX) || self.uses(Uses::LIGHTING) || self.is_exact || self.has_instance_uvs)
    }

    /// Whether it is triangles that only a transform and a pose place.
    pub fn is_plain_triangles(self) -> bool {
        self.topology == Topology::Triangles && !self.is_stroke && self.particles.is_none() && !self.uses(Uses::VERTEX)
    }

    /// Whether the depth prepass draws it: it needs no material to say where it is.
    pub fn is_in_prepass(self) -> bool {
        self.is_plain_triangles() && !self.is_see_through() && !self.cuts_out() && !self.is_mirrored
    }

    /// Whether shading a hidden pixel of it wastes more than drawing its triangles twice would.
    pub fn is_costly(self) -> bool {
        self.is_mapped || self.detail == Detail::Layered || self.shader.is_some()
    }

    /// Whether it may drop fragments.
    pub fn cuts_out(self) -> bool {
        self.blending == Blending::Masked || self.uses(Uses::DISCARD)
    }

    /// Whether its shader has a part in where it is.
    pub fn is_shaped_by_shader(self) -> bool {
        self.uses(Uses::VERTEX) || (self.uses(Uses::SURFACE) && self.cuts_out())
    }

    /// Whether its shadow may depend on the camera.
    pub fn is_shaped_by_camera(self) -> bool {
        self.uses(Uses::SCREEN_FROM_WORLD)
            || (self.uses(Uses::CAMERA) && (self.cuts_out() || self.casts_partial_shadow()))
    }

    /// Whether a pass draws it with the entry points of `shaders/passes/general.wgsl`.
    pub fn is_general(self, pass: MeshPass) -> bool {
        // The usual entry points of these passes have too little of a surface to call a shader with.
        let needs_alpha = match pass {
            MeshPass::Shadow | MeshPass::Ids { .. } => self.cuts_out(),
            MeshPass::SolidDepth { .. } => true,
            _ => false,
        };
        // A sensor has only these and the plain ones.
        let needs_detail = match pass {
            MeshPass::Hits => true,
            MeshPass::Shadow if self.casts_partial_shadow() => true,
            _ if self.is_stroke => false,
            _ if pass.channels().has(Channel::Flow) => true,
            _ if self.detail == Detail::Plain => false,
            MeshPass::Forward(shading) => pass.is_sensed() || shading.is_oit,
            _ => pass.is_sensed() && (self.blending != Blending::Opaque || self.cuts_out()),
        };
        self.particles.is_some()
            || self.cap.is_some()
            || (self.has_instance_uvs && matches!(pass, MeshPass::Forward(_)))
            || needs_detail
            || self.uses(Uses::ATTRIBUTES)
            || (needs_alpha && self.uses(Uses::SURFACE))
    }

    /// Drops what makes no difference to a pass, so that more surfaces share a pipeline.
    pub fn in_pass(self, pass: MeshPass) -> Self {
        let surface = match pass {
            MeshPass::Forward(_) if self.cap.is_some() => self,
            MeshPass::Exact { .. } => {
                let surface = self.unshaded(true);
                Self { depth: DepthKey { tests: self.depth.tests, writes: false, ..surface.depth }, ..surface }
            }
            _ if self.cap.is_some() => Self { blending: Blending::Opaque, ..self.unshaded(true) },
            MeshPass::Forward(shading) => {
                let least = if shading.debug == Some(DebugView::Uvs) { Detail::Colored } else { Detail::Plain };
                Self { detail: self.detail.max(least), takes_decals: self.takes_decals && shading.decals, ..self }
            }
            MeshPass::Edges { .. } => Self { blending: Blending::Opaque, ..self.unshaded(self.is_shaped_by_shader()) },
            MeshPass::Prepass { .. } => Self { has_instance_uvs: false, ..self.coverage_only() },
            MeshPass::DepthNormals => self.unshaded(self.is_shaped_by_shader()),
            MeshPass::SolidDepth { .. } => self.unshaded(true),
            MeshPass::OitDepths => {
                // The dividers come last, and only the nearest of them counts.
                let depth = DepthKey { writes: !self.is_order_independent(), ..self.unshaded(true).depth };
                Self { depth, ..self.unshaded(true) }
            }
            MeshPass::Cells => Self { is_mapped: self.is_mapped, is_unlit: self.is_unlit, ..self.unshaded(true) },
            MeshPass::Hits => Self {
                blending: Blending::Opaque,
                is_mapped: self.is_mapped,
                layers: self.layers,
                topology: Topology::Triangles,
                is_deformed: false,
                is_morphed: false,
                is_double_sided: false,
                is_mirrored: false,
                depth: DepthKey::OPAQUE,
                particles: None,
                ..self.unshaded(true)
            },
            MeshPass::Ids { .. } => {
                let coverage = self.coverage_only();
                // What is drawn over all else is also picked through it.
                Self { depth: DepthKey { tests: self.depth.tests, ..coverage.depth }, ..coverage }
            }
            MeshPass::Channels { .. } | MeshPass::Coverage => {
                let surface = self.unshaded(self.is_shaped_by_shader() || self.blending != Blending::Opaque);
                let is_coverage = pass == MeshPass::Coverage;
                let depth = DepthKey { tests: self.depth.tests && !is_coverage, writes: !is_coverage, ..surface.depth };
                Self { depth, ..surface }
            }
            MeshPass::Shadow if self.casts_partial_shadow() => Self {
                is_mapped: self.is_mapped,
                layers: self.layers,
                is_double_sided: true,
                depth: DepthKey::OPAQUE,
                ..self.unshaded(true)
            },
            MeshPass::Shadow => {
                Self { is_double_sided: true, is_mirrored: false, depth: DepthKey::OPAQUE, ..self.coverage_only() }
            }
        };
        let least = if surface.is_general(pass) { Detail::Colored } else { Detail::Plain };
        Self { detail: surface.detail.max(least), is_exact: false, ..surface }
    }

    /// Without what only lighting and blending need.
    fn unshaded(self, keeps_shader: bool) -> Self {
        let shader = self.shader.filter(|_| keeps_shader);
        Self {
            layers: Layers::default(),
            // A shader may make its alpha from any texture.
            is_mapped: self.is_mapped && shader.is_some(),
            is_unlit: true,
            blend_mode: BlendMode::Over,
            depth: DepthKey { bias: self.depth.bias, ..DepthKey::OPAQUE },
            takes_decals: false,
            shader,
            ..self
        }
    }

    /// With only what decides which pixels it covers.
    fn coverage_only(self) -> Self {
        let surface = self.unshaded(self.is_shaped_by_shader());
        let blending = if self.blending == Blending::Masked { Blending::Masked } else { Blending::Opaque };
        // The detail also says which bind group its material has.
        Self {
            blending,
            detail: if self.binds_material_for_coverage() { self.detail } else { Detail::Plain },
            ..surface
        }
    }

    fn binds_material_for_coverage(self) -> bool {
        self.blending == Blending::Masked || self.is_stroke || self.particles.is_some() || self.is_shaped_by_shader()
    }

    pub fn reads_material(self, pass: MeshPass) -> bool {
        match pass {
            _ if self.cap.is_some() => true,
            MeshPass::Shadow => self.binds_material_for_coverage() || self.casts_partial_shadow(),
            MeshPass::Ids { .. } | MeshPass::Prepass { .. } => self.binds_material_for_coverage(),
            _ => true,
        }
    }
}
