//! A glTF mesh becomes one mesh, with a section for each primitive.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{Fault, Result, document::Document, error::look_up, geometry, json, lods, material::Converted, mend};
use crate::asset::{AlphaMode, Influences, Material, Mesh, MeshData, MeshPart, MorphTarget, Topology};

/// `None` for a mesh with nothing to draw.
pub(super) fn convert_all(
    document: &Document<'_>,
    materials: &[Converted],
    makes_lods: bool,
) -> Result<Vec<Option<MeshPart>>> {
    let meshes = document.json.meshes.par_iter().enumerate();
    // Gathered first, so that the error reported is the file's first and not the fastest thread's.
    let converted: Vec<_> = meshes
        .map(|(index, mesh)| document.progress.step(|| convert(document, index, mesh, materials, makes_lods)))
        .collect();
    converted.into_iter().collect()
}

fn convert(
    document: &Document<'_>,
    index: usize,
    mesh: &json::Mesh,
    materials: &[Converted],
    makes_lods: bool,
) -> Result<Option<MeshPart>> {
    let (mut data, mut used) = (MeshData::default(), Vec::new());
    let (own, default) = materials.split_at(materials.len() - 1);
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let place = format!("meshes[{index}].primitives[{number}]");
        if let Some(missing) = primitive.material.filter(|&material| material >= own.len()) {
            document.warn(format!("{place}: there is no materials[{missing}]; the default is used"));
        }
        let material = primitive.material.and_then(|material| own.get(material)).unwrap_or(&default[0]);
        // In each variant, and then in none.
        let mut choices = vec![material; document.json.extensions.variants.variants.len() + 1];
        for mapping in &primitive.extensions.variants.mappings {
            for &variant in &mapping.variants {
                look_up(&document.json.extensions.variants.variants, "variants", variant, &place)?;
                choices[variant] = look_up(own, "materials", mapping.material, &place)?;
            }
        }
        match convert_primitive(document, primitive, &choices, &place)? {
            Some(section) if used.is_empty() => data = section,
            Some(section) => data.append(&section),
            None => {
                document.warn(format!("{place}: it has no positions or too few indices, and is skipped"));
                continue;
            }
        }
        used.push(choices);
    }
    if used.is_empty() {
        return Ok(None);
    }
    if makes_lods {
        lods::add_lods(&mut data);
    }
    let morph_names = mesh.extras["targetNames"].as_array().into_iter().flatten();
    let morph_names = morph_names.map(|name| name.as_str().unwrap_or_default().into()).collect();
    let name = mesh.name.as_str().unwrap_or_default().into();
    let mesh = Mesh::new(data).map_err(|error| Fault::at(format_args!("meshes[{index}]"), error))?;
    let in_variant = |variant: usize| used.iter().map(|choices| choices[variant].material.clone()).collect();
    let variants: Arc<[Arc<[_]>]> = (0..used[0].len()).map(in_variant).collect();
    let mut part = MeshPart { name, morph_names, ..MeshPart::new(mesh, variants[variants.len() - 1].clone()) };
    if variants.len() > 1 {
        part.variants = variants;
    }
    Ok(Some(part))
}

/// Reads attributes that must all be as long as the positions.
struct Reader<'a> {
    document: &'a Document<'a>,
    place: &'a str,
    count: usize,
}

impl Reader<'_> {
    /// Empty if there is no such attribute, or if it does not fit the positions.
    fn read<T: Pod>(&self, attributes: &json::Attributes, name: &str) -> Result<Vec<T>> {
        let Self { document, place, count } = *self;
        let Some(&accessor) = attributes.get(name) else { return Ok(Vec::new()) };
        let (width, needed) = (document.width(accessor, place)?, size_of::<T>() / 4);
        if width != needed {
            document.warn(format!(
                "{place}: {name} has {width} numbers in each element, where {needed} are needed; it is ignored"
            ));
            return Ok(Vec::new());
        }
        let mut values = document.read(accessor, place)?;
        if values.len() != count {
            let (remedy, kept) = if values.len() > count { ("the rest are", count) } else { ("it is", 0) };
            document.warn(format!(
                "{place}: {name} has {} elements, and POSITION has {count}; {remedy} ignored",
                values.len()
            ));
            values.truncate(kept);
        }
        Ok(values)
    }

    fn colors(&self, attributes: &json::Attributes) -> Result<Vec<Vec4>> {
        let Some(&accessor) = attributes.get("COLOR_0") else { return Ok(Vec::new()) };
        let width = self.document.width(accessor, self.place)?;
        let json::Accessor { component_type, normalized, .. } = self.document.json.accessors[accessor];
        let full = match component_type {
            5121 if !normalized => 255.0,
            5123 if !normalized => 65_535.0,
            _ => 1.0,
        };
        if full != 1.0 {
            self.document
                .warn(format!("{}: COLOR_0 is not marked as normalized; it is read as if it were", self.place));
        }
        Ok(match width {
            3 => {
                self.read::<Vec3>(attributes, "COLOR_0")?.into_iter().map(|color| (color / full).extend(1.0)).collect()
            }
            _ => self.read::<Vec4>(attributes, "COLOR_0")?.into_iter().map(|color| color / full).collect(),
        })
    }

    fn influences(&self, attributes: &json::Attributes) -> Result<Vec<Vec<Influences>>> {
        let names = (0..).map(|set| (format!("JOINTS_{set}"), format!("WEIGHTS_{set}")));
        let sets =
            names.take_while(|(joints, weights)| attributes.contains_key(joints) && attributes.contains_key(weights));
        sets.map(|(joints, weights)| {
            let pairs = self.read::<[f32; 4]>(attributes, &joints)?.into_iter().zip(self.read(attributes, &weights)?);
            Ok(pairs
                .map(|(joints, weights)| Influences { joints: joints.map(|joint| joint as u16), weights })
                .collect())
        })
        .filter(|set| !set.as_ref().is_ok_and(Vec::is_empty))
        .collect()
    }
}

fn convert_primitive(
    document: &Document<'_>,
    primitive: &json::Primitive,
    choices: &[&Converted],
    place: &str,
) -> Result<Option<MeshData>> {
    let attributes = &primitive.attributes;
    let Some(&positions) = attributes.get("POSITION") else { return Ok(None) };
    let positions: Vec<Vec3> = document.read(positions, place)?;
    let count = positions.len();
    let indices = match primitive.indices {
        Some(indices) => document.numbers(indices, 1, place, |index| index as u32)?,
        None => (0..count as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(Fault::at(place, format_args!("an index is {index}, and there are only {count} vertices")));
    }
    let mode = primitive.mode.unwrap_or(4);
    if matches!((mode, indices.len() % 2, indices.len() % 3), (1, 1, _) | (4, _, 1..)) {
        document.warn(format!("{place}: its last line or triangle lacks a corner, and is left out"));
    }
    let (topology, indices) =
        as_list(mode, indices).map_err(|mode| Fault::at(place, format_args!("{mode} is not a mode")))?;
    if indices.is_empty() {
        return Ok(None);
    }

    let reader = Reader { document, place, count };
    let mut data = MeshData::new(topology, positions, indices);
    data.normals = reader.read(attributes, "NORMAL")?;
    // The specification has these ignored on a flat-shaded primitive.
    let if_smooth = |name| if data.normals.is_empty() { "" } else { name };
    let (normal, tangent) = (if_smooth("NORMAL"), if_smooth("TANGENT"));
    data.tangents = reader.read(attributes, tangent)?;
    let materials = || choices.iter().rev().map(|choice| &choice.material);
    for (slot, uvs) in data.uvs.iter_mut().enumerate() {
        let mut sets = choices.iter().rev().filter_map(|choice| choice.uv_sets[slot]);
        let Some(set) = sets.next().or((slot == 0).then_some(0)) else { continue };
        *uvs = reader.read(attributes, &format!("TEXCOORD_{set}"))?;
        if sets.any(|other| other != set) {
            document.warn(format!("{place}: its variants need more than two UV sets, and some get the wrong one"));
        }
    }
    if materials()
        .flat_map(|material| material.slots())
        .flatten()
        .any(|slot| data.uvs[usize::from(slot.uv_set)].is_empty())
    {
        document.warn(format!("{place}: it lacks the UVs that its material's textures need"));
    }
    data.colors = reader.colors(attributes)?;
    data.influences = reader.influences(attributes)?;
    for target in &primitive.targets {
        let (positions, normals, tangents) =
            (reader.read(target, "POSITION")?, reader.read(target, normal)?, reader.read(target, tangent)?);
        data.morph_targets.push(MorphTarget { positions, normals, tangents });
    }
    let morphed = primitive.targets.iter().flat_map(|target| target.keys());
    for name in morphed.filter(|name| name.starts_with("COLOR_") || name.starts_with("TEXCOORD_")) {
        document.warn(format!("{place}: morph targets of {name} are not applied"));
    }
    mend::primitive(&mut data, |what| document.warn(format!("{place}: {what}")));
    if data.indices.is_empty() {
        return Ok(None);
    }

    data = if primitive.indices.is_some() { geometry::without_unused_vertices(data) } else { geometry::welded(data) };
    if let Some(uv_set) = materials().find_map(|material| tangent_uv_set(material))
        && topology == Topology::Triangles
        && data.tangents.is_empty()
    {
        data = geometry::with_tangents(data, uv_set.into());
    }
    // A blended surface shows its triangles' order, and a small one fits any cache.
    if topology == Topology::Triangles
        && materials().all(|material| material.alpha_mode != AlphaMode::Blend)
        && data.positions.len() > 64
    {
        data = geometry::in_cache_order(data);
    }
    Ok(Some(data))
}

/// If the material needs tangents.
fn tangent_uv_set(material: &Material) -> Option<u8> {
    let slots = [&material.normal_texture, &material.clearcoat.normal_texture, &material.anisotropy.texture];
    slots.into_iter().flatten().map(|slot| slot.uv_set).next().or((material.anisotropy.strength > 0.0).then_some(0))
}

/// Turns strips, loops and fans into lists. The modes' numbers are OpenGL's.
fn as_list(mode: u32, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>), u32> {
    let strip = |indices: &[u32]| indices.windows(2).flatten().copied().collect();
    let (topology, mut list): (_, Vec<u32>) = match mode {
        0 => (Topology::Points, indices),
        1 => (Topology::Lines, indices),
        2 => {
            indices.extend(indices.first().copied());
            (Topology::Lines, strip(&indices))
        }
        3 => (Topology::Lines, strip(&indices)),
        4 => (Topology::Triangles, indices),
        5 => {
            let triangles = indices.windows(3).enumerate();
            (
                Topology::Triangles,
                triangles.flat_map(|(i, corners)| [corners[0], corners[1 + i % 2], corners[2 - i % 2]]).collect(),
            )
        }
        6 => {
            (Topology::Triangles, indices.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect())
        }
        _ => return Err(mode),
    };
    list.truncate(list.len() - list.len() % topology.corners());
    Ok((topology, list))
}
