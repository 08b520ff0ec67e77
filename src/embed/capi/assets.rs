//! The header's functions that make a model from arrays, and that update a model's assets in place.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::{ffi::c_char, sync::Arc};

use glam::{DVec3, Vec3};

use super::{
    arguments::{Outcome, given, text, values},
    context::{Context, with},
    types::*,
};
use crate::asset::{
    AlphaMode, ColorSpace, Material, Mesh, MeshData, MeshPart, Model, Node, Part, PartKind, Skeleton, Texture,
    Topology, Transform, Vertices,
};

/// The factors of a glTF material.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumMaterial {
    /// Linear RGB.
    color: ProsceniumVec3,
    /// Below 1, an opaque material is blended.
    alpha: f32,
    metallic: f32,
    roughness: f32,
    /// In candela a square metre.
    emissive: ProsceniumVec3,
}

pub(super) fn mesh_parts<'a>(
    context: &'a Context,
    model: ProsceniumModel,
) -> Outcome<impl Iterator<Item = &'a MeshPart>> {
    let (model, _) =
        context.models.get(unpacked(model)).ok_or("the model was unloaded, or belongs to another renderer")?;
    Ok(model.parts().iter().filter_map(|part| if let PartKind::Mesh(mesh) = &part.kind { Some(mesh) } else { None }))
}

/// Finds an asset by its name, or else by its index among the distinct ones.
fn find<'a, T>(what: &str, wanted: &str, all: impl Iterator<Item = (&'a str, &'a Arc<T>)>) -> Outcome<Arc<T>>
where
    T: 'a,
{
    let mut seen = rustc_hash::FxHashSet::default();
    let distinct: Vec<_> = all.filter(|(_, asset)| seen.insert(Arc::as_ptr(asset))).collect();
    let found =
        distinct.iter().find(|(name, _)| *name == wanted).or_else(|| distinct.get(wanted.parse::<usize>().ok()?));
    found.map(|(_, asset)| Arc::clone(asset)).ok_or_else(|| {
        let names: Vec<_> = distinct.iter().map(|(name, _)| name).take(64).collect();
        format!("the model has no {what} named {wanted:?}; it has {names:?}").into()
    })
}

pub(super) fn find_material(context: &Context, model: ProsceniumModel, wanted: &str) -> Outcome<Arc<Material>> {
    let materials = mesh_parts(context, model)?.flat_map(|part| part.materials.iter());
    find("material", wanted, materials.map(|material| (&*material.name, material)))
}

/// # Safety
/// The pointer is null, which gives no values, or leads to `count` values.
unsafe fn optional<T: bytemuck::Pod, Own: bytemuck::Pod>(pointer: *const T, count: usize) -> Vec<Own> {
    // SAFETY: the caller's promise.
    unsafe { values(pointer, count, "") }.map(bytemuck::pod_collect_to_vec).unwrap_or_default()
}

/// Makes a model of one white mesh of triangles, whose mesh and material are both named "0". `normals` and `uvs` may be
/// null; `uvs` has two numbers for each vertex. If both texture sides are above 0, it has a white base colour texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_create_model(
    renderer: ProsceniumRenderer,
    positions: *const ProsceniumVec3,
    normals: *const ProsceniumVec3,
    uvs: *const f32,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    texture_width: u32,
    texture_height: u32,
    out: Option<&mut ProsceniumModel>,
) -> bool {
    with(renderer, |context| {
        let (out, mut material) = (given(out, "out")?, Material::default());
        // SAFETY: the caller's promise.
        let (positions, indices) =
            unsafe { (values(positions, vertex_count, "positions")?, values(indices, index_count, "indices")?) };
        let mut data = MeshData::new(Topology::Triangles, bytemuck::pod_collect_to_vec(positions), indices.into());
        // SAFETY: the caller's promise.
        (data.normals, data.uvs[0]) = unsafe { (optional(normals, vertex_count), optional(uvs, vertex_count * 2)) };
        let limit = context.renderer.writer().texture_size;
        if texture_width.max(texture_height) > limit {
            return Err(
                format!("a {texture_width}x{texture_height} texture is past the device's limit of {limit}").into()
            );
        }
        if texture_width.min(texture_height) > 0 {
            let white = vec![255; texture_width as usize * texture_height as usize * 4];
            material.base_color_texture =
                Some(Texture::new(texture_width, texture_height, white, ColorSpace::Srgb)?.into());
        }
        let part = Part::new(0, PartKind::Mesh(MeshPart::new(Mesh::new(data)?, [material.into()])));
        let skeleton = Skeleton::new(vec![Node::new("", None, Transform::IDENTITY)])?;
        *out = packed(context.models.insert((Model::new(skeleton, vec![part]), DVec3::ZERO)));
        Ok(())
    })
}

/// Changes the factors of a model's material, in all objects of that model. `material` is its name, or its index as text.
/// A material that the model's clips animate does not follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_update_material(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    material: *const c_char,
    factors: Option<&ProsceniumMaterial>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let material = find_material(context, model, unsafe { text(material, "material") }?)?;
        let &ProsceniumMaterial { color, alpha, metallic, roughness, emissive } = given(factors, "factors")?;
        let (base_color, emissive) = (vector(color).extend(alpha), vector(emissive));
        if !(base_color.is_finite() && (emissive + Vec3::new(metallic, roughness, 0.0)).is_finite()) {
            return Err("a factor is not finite".into());
        }
        let current = context.materials.values(&material);
        // Blending that only an alpha below 1 has asked for ends with it.
        let alpha_mode = match (material.alpha_mode, current.alpha_mode) {
            (_, AlphaMode::Opaque) if alpha < 1.0 => AlphaMode::Blend,
            (AlphaMode::Opaque, AlphaMode::Blend) if alpha >= 1.0 && current.base_color.w < 1.0 => AlphaMode::Opaque,
            (_, mode) => mode,
        };
        let values =
            Material { base_color, metallic, roughness, emissive, emissive_strength: 1.0, alpha_mode, ..current };
        Ok(context.materials.update(&mut context.stage.scene, &material, values)?)
    })
}

/// Replaces a rectangle of a material's texture with `width * height * 4` bytes of RGBA, in rows from top to bottom.
/// `slot` is a name such as "base_color_texture", "normal_texture" or "emissive_texture".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_update_texture(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    material: *const c_char,
    slot: *const c_char,
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    rgba: *const u8,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (material, slot) = unsafe { (text(material, "material")?, text(slot, "slot")?) };
        let material = find_material(context, model, material)?;
        let Some((_, found)) = material.textures().find(|(name, _)| *name == slot) else {
            let names: Vec<_> = material.textures().map(|(name, _)| name).collect();
            return Err(format!("the material has no texture named {slot:?}; it has {names:?}").into());
        };
        // A region that is too large is refused below, before any of its bytes is read.
        let fits = glam::uvec2(width, height).cmple(found.texture.size()).all();
        // SAFETY: the caller's promise.
        let rgba = unsafe { values(rgba, if fits { width as usize * height as usize * 4 } else { 0 }, "rgba") }?;
        Ok(context.stage.scene.update_texture(&found.texture, (x, y), (width, height), rgba.to_vec())?)
    })
}

/// Replaces the positions and normals of a model's mesh, in all objects of that model. Either may be null, which keeps
/// it. `mesh` is its name, or its index as text, and `count` must be its number of vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_update_mesh(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    mesh: *const c_char,
    positions: *const ProsceniumVec3,
    normals: *const ProsceniumVec3,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (name, vertices) =
            unsafe { (text(mesh, "mesh")?, Vertices::new(optional(positions, count), optional(normals, count))) };
        let mesh = find("mesh", name, mesh_parts(context, model)?.map(|part| (&*part.name, &part.mesh)))?;
        Ok(context.stage.scene.update_mesh(&mesh, vertices)?)
    })
}
