//! From polygons to triangles, and from corners to vertices.

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;

/// Appends a polygon's triangles, which keep its winding. It may be concave, as CAD programs' often are.
pub fn triangulate(corners: &[u32], positions: &[Vec3], indices: &mut Vec<u32>) {
    // A vertex that is not there is reported with the whole mesh.
    let at = |corner: usize| positions.get(corners[corner % corners.len()] as usize).copied().unwrap_or_default();
    if corners.len() > 3 {
        let normal: Vec3 = (1..corners.len()).map(|i| (at(i) - at(0)).cross(at(i + 1) - at(0))).sum();
        let is_concave = (0..corners.len()).any(|i| (at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) < 0.0);
        if let Some(normal) = normal.try_normalize().filter(|_| is_concave) {
            let (x, y) = normal.any_orthonormal_pair();
            let flat = (0..corners.len()).map(|i| [x, y].map(|axis| f64::from((at(i) - at(0)).dot(axis))));
            let mut ears = Vec::<usize>::new();
            earcut::Earcut::new().earcut(flat, &[], &mut ears);
            for &[a, b, c] in ears.as_chunks().0 {
                let is_turned = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) < 0.0;
                indices.extend(if is_turned { [a, c, b] } else { [a, b, c] }.map(|corner| corners[corner]));
            }
            return;
        }
    }
    indices.extend((2..corners.len()).flat_map(|i| [corners[0], corners[i - 1], corners[i]]));
}

/// Gives each distinct corner a vertex.
pub struct Welder<Corner> {
    vertices: FxHashMap<Corner, u32>,
}

impl<Corner: Eq + Hash> Welder<Corner> {
    pub fn new() -> Self {
        Self { vertices: FxHashMap::default() }
    }

    /// `add` is called for a corner that is new.
    pub fn vertex(&mut self, corner: Corner, add: impl FnOnce()) -> u32 {
        let next = self.vertices.len() as u32;
        *self.vertices.entry(corner).or_insert_with(|| {
            add();
            next
        })
    }
}
