//! Which parts of a mesh are closed, and so have an inside that a section can cap.

use std::hash::BuildHasher;

use glam::Vec3;

use super::{Aabb, MeshData, Topology};

/// Vertices are one if they round to the same of this many steps across the mesh.
const WELD_STEPS: f32 = 65_521.0;

/// The sections of each solid, with the largest first: each section that is closed alone, then all the others if they are
/// closed together.
pub(super) fn find(data: &MeshData, bounds: Aabb) -> Vec<Vec<usize>> {
    let scale = WELD_STEPS / (bounds.max - bounds.min).max_element().max(f32::MIN_POSITIVE);
    let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
    let key = |position: &Vec3| hasher.hash_one(((position - bounds.min) * scale).round().as_uvec3());
    let keys: Vec<_> = data.positions.iter().map(key).collect();

    // A closed surface runs along each edge as often in one direction as in the other. So any function of an edge that
    // changes its sign with the direction sums to zero, and one of hashes hardly ever does otherwise.
    let edge =
        |from: u64, to: u64| from.wrapping_mul(to.rotate_left(32)).wrapping_sub(to.wrapping_mul(from.rotate_left(32)));
    let imbalance = |section: usize| {
        let range = &data.sections[section].indices;
        let triangles = data.indices[range.start as usize..range.end as usize].as_chunks::<3>().0.iter();
        let corners = triangles.map(|corners| corners.map(|vertex| keys[vertex as usize]));
        corners.flat_map(|[a, b, c]| [edge(a, b), edge(b, c), edge(c, a)]).fold(0, u64::wrapping_add)
    };
    let sections = (0..data.sections.len()).filter(|&section| data.sections[section].topology == Topology::Triangles);
    let (closed, mut open): (Vec<_>, Vec<_>) =
        sections.map(|section| (section, imbalance(section))).partition(|(_, imbalance)| *imbalance == 0);

    let mut solids: Vec<_> = closed.into_iter().map(|(section, _)| vec![section]).collect();
    if !open.is_empty() && open.iter().map(|(_, imbalance)| *imbalance).fold(0, u64::wrapping_add) == 0 {
        open.sort_by_key(|&(section, _)| std::cmp::Reverse(data.sections[section].indices.len()));
        solids.push(open.into_iter().map(|(section, _)| section).collect());
    }
    solids
}
