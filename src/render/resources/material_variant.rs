//! The part of a material that pipelines and draw commands depend on. Any other change is only an upload.

use smallvec::SmallVec;

use super::material_uniform::{CORE, SHARED, is_same};
use crate::{
    asset::{AlphaMode, Material, SLOTS, TextureSlot, Topology, Uses},
    command::SceneError,
    render::{
        pipelines::UserShaders,
        shading::{BlendMode, Blending, DepthKey, Detail, Ghost, Layers, ShaderKey, SurfaceKey},
    },
};

/// From this alpha on, a blended surface writes depth. Twin of the constant in `mesh_fragment.wgsl`.
const SOLID_ALPHA: f32 = 0.98;

#[derive(Clone, Copy, PartialEq)]
pub struct MaterialVariant {
    /// Of rigid triangles with normals and no vertex colours.
    pub surface: SurfaceKey,
    /// Whether it is blended, but with a factor that lets its alpha be 1.
    pub may_be_solid: bool,
    pub stroke_width: f32,
    pub max_displacement: f32,
}

impl MaterialVariant {
    /// A surface with this material, on the geometry of another.
    pub fn on_geometry_of(&self, other: SurfaceKey, has_colors: bool) -> SurfaceKey {
        let SurfaceKey { topology, is_deformed, is_morphed, is_mirrored, particles, is_stroke, cut_groups, .. } = other;
        let surface = SurfaceKey {
            detail: self.surface.detail.max(if has_colors && !is_stroke { Detail::Colored } else { Detail::Plain }),
            is_unlit: self.surface.is_unlit || (other.is_unlit && topology != Topology::Triangles),
            topology,
            is_deformed,
            is_morphed,
            is_mirrored,
            particles,
            is_stroke,
            cut_groups,
            ..self.surface
        };
        if other.ghost == Ghost::No { surface } else { surface.ghosted() }
    }
}

pub(super) type BoundTextures<'a> = SmallVec<[Option<&'a TextureSlot>; SLOTS]>;

/// Returns a material's variant, and the textures that this binds.
pub(super) fn variant_of<'a>(
    material: &'a Material,
    shaders: &mut UserShaders,
    errors: &mut Vec<SceneError>,
) -> (MaterialVariant, BoundTextures<'a>) {
    let (all, is_stroke) = (material.slots(), material.stroke_width > 0.0);
    let shader = material.shader.as_ref().filter(|instance| instance.shader().is_material() && !is_stroke);
    let mut slots = BoundTextures::from_slice(&all[..CORE]);
    slots.extend(shader.iter().flat_map(|instance| instance.textures()).map(|(_, slot)| slot));
    let mut layers_have_textures = false;
    for slot in all[CORE..].iter().flatten().filter(|_| !material.unlit) {
        layers_have_textures = true;
        if !slots[CORE..].iter().flatten().any(|other| is_same(slot, other)) {
            slots.push(Some(slot));
        }
    }
    let shared = slots.len() - CORE;
    if shared > SHARED {
        errors.push(SceneError::TooManyTextures { textures: shared, limit: SHARED });
    }
    let layers = Layers::of(material, if layers_have_textures { shared.min(SHARED) } else { 0 });
    let (blending, blend_mode) = match material.alpha_mode {
        AlphaMode::Mask(_) if !is_stroke => (Blending::Masked, BlendMode::Over),
        AlphaMode::Opaque | AlphaMode::Mask(_) => (Blending::Opaque, BlendMode::Over),
        AlphaMode::Blend => (Blending::Blended, BlendMode::Over),
        AlphaMode::Add => (Blending::Blended, BlendMode::Add),
        AlphaMode::Multiply => (Blending::Blended, BlendMode::Multiply),
    };
    let is_blended = blending == Blending::Blended;
    let mut surface = SurfaceKey {
        blending,
        blend_mode,
        detail: match blending {
            _ if is_stroke => Detail::Plain,
            _ if layers != Layers::default() || shared > 0 => Detail::Layered,
            Blending::Opaque | Blending::Blended if slots.iter().all(Option::is_none) => Detail::Plain,
            _ => Detail::Textured,
        },
        layers,
        is_mapped: !material.unlit && !is_stroke && all[1..CORE].iter().any(Option::is_some),
        is_unlit: material.unlit,
        is_double_sided: material.double_sided,
        is_stroke,
        depth: DepthKey {
            tests: material.depth.test,
            writes: material.depth.write.unwrap_or(!is_blended),
            fades: is_blended && !is_stroke && material.depth.fade > 0.0,
            bias: material.depth.bias,
        },
        shader: shader
            .map(|instance| ShaderKey { id: shaders.register(instance.shader()).id, uses: instance.shader().uses() }),
        takes_decals: false,
        topology: Topology::Triangles,
        is_deformed: false,
        is_morphed: false,
        is_mirrored: false,
        particles: None,
        ghost: Ghost::No,
        cut_groups: 0,
        cap: None,
        is_exact: material.is_exact,
        has_instance_uvs: material.has_instance_uvs && !is_stroke,
    };
    // The atlas takes the binding of the scene's colour, and only light that is blended over can be replaced.
    surface.takes_decals = material.takes_decals
        && !(is_stroke || surface.reads_scene_color() || surface.reads_scene_depth() || blend_mode != BlendMode::Over);
    let has_usual_depth = material.depth.write.is_none() && surface.depth.tests && !surface.depth.fades;
    let variant = MaterialVariant {
        surface,
        may_be_solid: material.alpha_mode == AlphaMode::Blend
            && material.base_color.w >= SOLID_ALPHA
            && has_usual_depth,
        stroke_width: material.stroke_width.max(0.0),
        max_displacement: if surface.uses(Uses::VERTEX) { material.max_displacement.abs().min(1e9) } else { 0.0 },
    };
    slots.resize(surface.detail.bound_textures(), None);
    (variant, slots)
}
