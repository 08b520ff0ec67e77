//! Meshes made by turning a profile.

use proscenium::asset::{MeshData, shapes};

/// Pieces of triangles as one section.
pub fn joined(pieces: &[MeshData]) -> MeshData {
    let mut whole = MeshData::default();
    pieces.iter().for_each(|piece| whole.append(piece));
    whole.sections.truncate(1);
    whole.sections.iter_mut().for_each(|section| section.indices = 0..whole.indices.len() as u32);
    whole
}

/// A profile of (radius, height) points, turned around the Y axis.
pub fn turned(profile: &[(f32, f32)], segments: u32) -> MeshData {
    shapes::lathe(&profile.iter().map(|&point| point.into()).collect::<Vec<_>>(), segments)
}

/// The same, with a crease at every point.
pub fn stepped(profile: &[(f32, f32)], segments: u32) -> MeshData {
    turned(&profile.windows(2).flatten().copied().collect::<Vec<_>>(), segments)
}
