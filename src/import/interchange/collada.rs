//! COLLADA's static meshes, as robots use them. Its nodes and its unit are applied to the vertices.

use std::{collections::hash_map::Entry, sync::Arc};

use glam::{Affine3A, Mat4, Vec3};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::{
    collada_materials,
    collada_meshes::{self, Ids},
    reader::{Piece, Reader, text_of},
    xml,
};
use crate::{
    asset::{Material, MeshData, Topology},
    import::{Result, files::Files, limits},
};

/// With the way that is up.
pub fn read(reader: &mut Reader<'_>, bytes: &[u8], files: &Files) -> Result<(Vec<Piece>, Vec3)> {
    reader.spend(bytes.len() as u64 * 4)?;
    xml::with_root(&text_of(bytes), "COLLADA", |root| {
        let up = match xml::find(root, &["asset", "up_axis"]).and_then(|axis| axis.text()).map(str::trim) {
            Some("Z_UP") => Vec3::Z,
            Some("X_UP") => Vec3::X,
            _ => Vec3::Y,
        };
        let ids = Ids::of(root);
        let placed = placed_geometries(reader, root, &ids)?;
        Ok((pieces_of(reader, files, &ids, &placed)?, up))
    })
}

/// Each `<instance_geometry>` of the scene, with its place in metres.
fn placed_geometries<'a, 'text>(
    reader: &mut Reader<'_>,
    root: Node<'a, 'text>,
    ids: &Ids<'a, 'text>,
) -> Result<Vec<(Node<'a, 'text>, Affine3A)>> {
    let [unit] = xml::floats_or(xml::find(root, &["asset", "unit"]), "meter", [1.0])?;
    let scene = match xml::find(root, &["scene", "instance_visual_scene"]) {
        Some(instance) => Some(ids.instanced(instance)?),
        None => xml::find(root, &["library_visual_scenes", "visual_scene"]),
    };
    let (mut placed, mut visits) = (Vec::new(), 0);
    let mut waiting = Vec::from_iter(scene.map(|scene| (scene, Affine3A::from_scale(Vec3::splat(unit)))));
    while let Some((node, mut place)) = waiting.pop() {
        for child in node.children().filter(Node::is_element) {
            // Nodes may instance each other in a circle.
            visits += 1;
            limits::check("nodes or more", visits, reader.options.limits.nodes)?;
            place *= step_of(child)?;
        }
        for child in node.children() {
            match child.tag_name().name() {
                "node" => waiting.push((child, place)),
                "instance_node" => waiting.push((ids.instanced(child)?, place)),
                "instance_geometry" => placed.push((child, place)),
                "instance_controller" => reader.warn("its skinned meshes are not supported, and are left out"),
                _ => {}
            }
        }
    }
    Ok(placed)
}

/// The identity for an element that is no transform.
fn step_of(element: Node<'_, '_>) -> Result<Affine3A> {
    let text = element.text().unwrap_or_default();
    Ok(match element.tag_name().name() {
        "matrix" => Affine3A::from_mat4(Mat4::from_cols_array(&xml::floats(element, text)?).transpose()),
        "translate" => Affine3A::from_translation(xml::floats(element, text)?.into()),
        "scale" => Affine3A::from_scale(xml::floats(element, text)?.into()),
        "rotate" => {
            let [x, y, z, degrees] = xml::floats(element, text)?;
            Vec3::new(x, y, z)
                .try_normalize()
                .map_or(Affine3A::IDENTITY, |axis| Affine3A::from_axis_angle(axis, degrees.to_radians()))
        }
        _ => Affine3A::IDENTITY,
    })
}

fn pieces_of(
    reader: &mut Reader<'_>,
    files: &Files,
    ids: &Ids<'_, '_>,
    placed: &[(Node<'_, '_>, Affine3A)],
) -> Result<Vec<Piece>> {
    let mut geometries = FxHashMap::default();
    // All are counted before any is copied, so that a file of endless instances is refused at once.
    for &(instance, _) in placed {
        let geometry = ids.instanced(instance)?;
        if let Entry::Vacant(entry) = geometries.entry(geometry.id()) {
            entry.insert(collada_meshes::read(reader, ids, geometry)?);
        }
        let bytes = geometries[&geometry.id()]
            .iter()
            .map(|(_, data)| 1024 + data.positions.len() * 48 + data.indices.len() * 4);
        reader.spend(bytes.sum::<usize>() as u64)?;
    }

    let (mut pieces, mut materials) = (Vec::new(), FxHashMap::<_, Arc<Material>>::default());
    for &(instance, place) in placed {
        let geometry = ids.instanced(instance)?;
        let name = instance.parent().and_then(|node| node.attribute("name")).unwrap_or_default();
        for (symbol, data) in &geometries[&geometry.id()] {
            let bound = instance
                .descendants()
                .find(|node| node.has_tag_name("instance_material") && node.attribute("symbol") == *symbol);
            let material = match bound
                .and_then(|bound| bound.attribute("target"))
                .or(*symbol)
                .and_then(|url| ids.get(url, &["material"]))
            {
                Some(node) if materials.contains_key(&node.id()) => materials.get(&node.id()).cloned(),
                Some(node) => {
                    let material = collada_materials::read(reader, files, ids, node)?;
                    material.map(|material| materials.entry(node.id()).or_insert(material.into()).clone())
                }
                None => None,
            };
            pieces.extend(reader.piece(name, moved(data.clone(), place), material)?);
        }
    }
    Ok(pieces)
}

/// It still faces outwards if the place mirrors it.
fn moved(mut data: MeshData, place: Affine3A) -> MeshData {
    if place.matrix3.determinant() < 0.0 && data.sections[0].topology == Topology::Triangles {
        data.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.reverse());
    }
    data.transformed(place)
}
