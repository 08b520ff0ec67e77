//! Reworking one primitive's vertices.

use std::hash::Hash;

use glam::Vec4;
use rustc_hash::FxHashMap;

use crate::asset::{MeshData, MorphTarget};

/// Primitives often share one long accessor, and each uses a little of it.
pub(super) fn without_unused_vertices(data: MeshData) -> MeshData {
    let mut is_used = vec![false; data.positions.len()];
    data.indices.iter().for_each(|&index| is_used[index as usize] = true);
    if is_used.contains(&false) { regrouped(&data, |_, vertex| vertex).0 } else { data }
}

/// Merges equal vertices, so that each is shaded once.
pub(super) fn welded(data: MeshData) -> MeshData {
    fn bytes<T: bytemuck::Pod>(attribute: &[T], vertex: usize) -> &[u8] {
        attribute.get(vertex).map_or(&[], bytemuck::bytes_of)
    }
    let key = |_, vertex: usize| {
        let mut key = [
            bytes(&data.positions, vertex),
            bytes(&data.normals, vertex),
            bytes(&data.tangents, vertex),
            bytes(&data.colors, vertex),
        ]
        .concat();
        data.uvs.iter().for_each(|uvs| key.extend(bytes(uvs, vertex)));
        data.influences.iter().for_each(|set| key.extend(bytes(set, vertex)));
        for MorphTarget { positions, normals, tangents } in &data.morph_targets {
            [positions, normals, tangents].into_iter().for_each(|offsets| key.extend(bytes(offsets, vertex)));
        }
        key
    };
    regrouped(&data, key).0
}

/// Orders triangles so that shared vertices are shaded once, and vertices as they are first used.
pub(super) fn in_cache_order(mut data: MeshData) -> MeshData {
    let unordered = data.indices.clone();
    optimesh::vcacheoptimizer::optimize_vertex_cache(&mut data.indices, &unordered, data.positions.len());
    regrouped(&data, |_, vertex| vertex).0
}

/// Adds MikkTSpace tangents, as the specification asks, splitting the vertices where they differ. Without normals or
/// UVs there are none to be had.
pub(super) fn with_tangents(data: MeshData, uv_set: usize) -> MeshData {
    if data.normals.is_empty() || data.uvs[uv_set].is_empty() {
        return data;
    }
    let mut corners = Corners { data: &data, uv_set, tangents: vec![Vec4::ZERO; data.indices.len()] };
    let Ok(()) = bevy_mikktspace::generate_tangents(&mut corners) else { return data };
    let tangents = corners.tangents;
    let (mut split, first_corners) =
        regrouped(&data, |corner, vertex| (vertex, tangents[corner].to_array().map(f32::to_bits)));
    split.tangents = first_corners.into_iter().map(|corner| tangents[corner]).collect();
    split
}

/// Gives all corners with equal keys one vertex. Also returns each new vertex's first corner.
fn regrouped<K: Eq + Hash>(data: &MeshData, key: impl Fn(usize, usize) -> K) -> (MeshData, Vec<usize>) {
    let (mut vertices, mut first_corners) = (FxHashMap::default(), Vec::new());
    vertices.reserve(data.positions.len());
    let corners = data.indices.iter().enumerate();
    let indices = corners.map(|(corner, &vertex)| {
        *vertices.entry(key(corner, vertex as usize)).or_insert_with(|| {
            first_corners.push(corner);
            first_corners.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    let kept: Vec<_> = first_corners.iter().map(|&corner| data.indices[corner] as usize).collect();
    let morph_targets = data.morph_targets.iter().map(|target| MorphTarget {
        positions: picked(&target.positions, &kept),
        normals: picked(&target.normals, &kept),
        tangents: picked(&target.tangents, &kept),
    });
    let regrouped = MeshData {
        positions: picked(&data.positions, &kept),
        normals: picked(&data.normals, &kept),
        tangents: picked(&data.tangents, &kept),
        uvs: data.uvs.each_ref().map(|uvs| picked(uvs, &kept)),
        colors: picked(&data.colors, &kept),
        influences: data.influences.iter().map(|set| picked(set, &kept)).collect(),
        morph_targets: morph_targets.collect(),
        indices,
        sections: data.sections.clone(),
        lods: Vec::new(),
    };
    (regrouped, first_corners)
}

fn picked<T: Copy>(attribute: &[T], vertices: &[usize]) -> Vec<T> {
    vertices.iter().map_while(|&vertex| attribute.get(vertex).copied()).collect()
}

struct Corners<'a> {
    data: &'a MeshData,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.data.indices[face * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.data.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.vertex(face, corner)].into()
    }

    /// MikkTSpace has V run up, as the tools that bake normal textures do.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.data.uvs[self.uv_set][self.vertex(face, corner)];
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded().into();
    }
}
