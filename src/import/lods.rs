//! Coarser levels of detail, by a port of meshoptimizer. They are new indices over the same vertices.
//!
//! Simplifying takes longer for each triangle the more there are. So a large section is cut into patches, which are
//! simplified apart, on all cores, with their borders held. Each level's patches are twice as wide, so the borders move.

use std::ops::Range;

use glam::{Vec3, Vec4};
use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SIMPLIFY_REGULARIZE, SIMPLIFY_SPARSE, SimplifyTarget,
    VertexData, simplify_with_attributes,
};
use rayon::prelude::*;

use crate::asset::{Aabb, Lod, Lods, MAX_LODS, MeshData, Section, Topology, morton::spread_bits};

/// A level is drawn while its error stays under one pixel of a view this wide.
const VIEW_PIXELS: f32 = 2048.0;
/// Below this many indices, a draw's fixed cost outweighs its triangles'.
const FEWEST_INDICES: usize = 3 * 128;
/// A patch has about this many, and a section with up to twice that is simplified whole.
const PATCH_INDICES: usize = 3 << 15;
/// Normal, UV and colour, and how much a change in each counts beside a change in position.
const ATTRIBUTE_WEIGHTS: [f32; 8] = [0.5, 0.5, 0.5, 1.0, 1.0, 0.5, 0.5, 0.5];

pub(super) fn add_lods(data: &mut MeshData) {
    let Lods { indices, levels } = make_lods(data, &|| true);
    data.indices.extend(indices);
    data.lods = levels;
}

/// It stops early, with what it has, once they are no longer wanted.
pub(super) fn make_lods(data: &MeshData, is_wanted: &(impl Fn() -> bool + Sync)) -> Lods {
    let mut lods = Lods::default();
    // What is flat at rest may be anything once it morphs.
    if data.indices.len() < 2 * FEWEST_INDICES || !data.morph_targets.is_empty() {
        return lods;
    }
    let simplifier = Simplifier::new(data);
    let mut finer: Vec<_> = data.sections.iter().map(|section| section.indices.clone()).collect();
    let (own, mut error) = (data.indices.len(), 0.0);
    while lods.levels.len() + 1 < MAX_LODS {
        let halve = |(range, section): (&Range<u32>, &Section)| {
            let (start, is_coarse) = (range.start as usize, range.start as usize >= own);
            (section.topology == Topology::Triangles && range.len() >= FEWEST_INDICES).then(|| match is_coarse {
                true => simplifier.halve(&lods.indices[start - own..][..range.len()], is_wanted),
                false => simplifier
                    .halve(&in_spatial_order(&simplifier, &data.indices[start..][..range.len() / 3 * 3]), is_wanted),
            })
        };
        let halved: Vec<_> = finer.par_iter().zip(&data.sections).map(halve).collect();

        let (first, before) = (lods.indices.len(), finer.iter().map(ExactSizeIterator::len).sum::<usize>());
        let mut step_error = 0f32;
        for (range, patches) in finer.iter_mut().zip(halved).filter_map(|(range, patches)| Some((range, patches?))) {
            range.start = (own + lods.indices.len()) as u32;
            for (coarser, patch_error) in patches {
                step_error = step_error.max(patch_error);
                lods.indices.extend(coarser);
            }
            range.end = (own + lods.indices.len()) as u32;
        }
        // A level that saves less than a quarter is not worth its memory and its draws.
        if finer.iter().map(ExactSizeIterator::len).sum::<usize>() * 4 > before * 3 || !is_wanted() {
            lods.indices.truncate(first);
            break;
        }
        // Each level is made from the one before, so their errors add up.
        error += step_error;
        let screen_size = (simplifier.bounds.radius() * 2.0 / (error * VIEW_PIXELS)).min(f32::MAX);
        lods.levels.push(Lod { screen_size, sections: finer.clone() });
    }
    lods
}

struct Simplifier<'a> {
    data: &'a MeshData,
    attributes: Vec<f32>,
    bounds: Aabb,
}

impl<'a> Simplifier<'a> {
    fn new(data: &'a MeshData) -> Self {
        Self {
            data,
            attributes: (0..data.positions.len()).flat_map(|vertex| attributes_of(data, vertex)).collect(),
            bounds: Aabb::around(data.positions.iter().copied()),
        }
    }

    /// Each patch's indices, and its error in metres.
    fn halve(&self, indices: &[u32], is_wanted: &(impl Fn() -> bool + Sync)) -> Vec<(Vec<u32>, f32)> {
        let patches = if indices.len() > 2 * PATCH_INDICES { indices.len().div_ceil(PATCH_INDICES) } else { 1 };
        // Looking at all the mesh's vertices does not pay for a small section either.
        let is_apart = patches > 1 || indices.len() * 64 < self.data.positions.len();
        let patches = indices.par_chunks((indices.len() / 3).div_ceil(patches) * 3).filter(|_| is_wanted());
        patches.map(|patch| self.simplify(patch, is_apart)).collect()
    }

    fn simplify(&self, indices: &[u32], is_apart: bool) -> (Vec<u32>, f32) {
        let (positions, mut weights) = (&self.data.positions, ATTRIBUTE_WEIGHTS);
        let mut options = SIMPLIFY_ERROR_ABSOLUTE;
        // Even triangles keep the vertices that a skinned limb bends at.
        if !self.data.influences.is_empty() {
            options |= SIMPLIFY_REGULARIZE;
        }
        if is_apart {
            options |= SIMPLIFY_SPARSE | SIMPLIFY_LOCK_BORDER;
            // The weights are relative to the size of what it looks at.
            let own = Aabb::around(indices.iter().map(|&index| positions[index as usize]));
            let [whole, own] = [self.bounds, own].map(|bounds| (bounds.max - bounds.min).max_element());
            weights = weights.map(|weight| weight * (whole / own).min(1e4));
        }
        let vertices = VertexData {
            positions: bytemuck::cast_slice(positions),
            count: positions.len(),
            stride: size_of::<Vec3>(),
        };
        let attributes = Attributes {
            data: &self.attributes,
            stride: size_of_val(&weights),
            weights: &weights,
            count: weights.len(),
        };
        let target = SimplifyTarget {
            target_index_count: indices.len() / 6 * 3,
            target_error: self.bounds.radius() / 4.0,
            options,
        };
        let mut coarser = vec![0; indices.len()];
        let (count, error) = simplify_with_attributes(&mut coarser, indices, &vertices, &attributes, None, &target);
        coarser.truncate(count);
        (coarser, error)
    }
}

/// The triangles along a Morton curve, so that any stretch of them is a patch. Few are left as they are.
fn in_spatial_order(&Simplifier { data, bounds, .. }: &Simplifier<'_>, indices: &[u32]) -> Vec<u32> {
    if indices.len() <= 2 * PATCH_INDICES {
        return indices.into();
    }
    let scale = 1023.0 / (bounds.max - bounds.min).max_element();
    let triangles: &[[u32; 3]] = indices.as_chunks().0;
    let key = |(number, corners): (usize, &[u32; 3])| {
        let cell = (data.positions[corners[0] as usize] - bounds.min) * scale;
        let [x, y, z] = cell.to_array().map(|steps| spread_bits(steps as u16));
        (x | y << 1 | z << 2) << 32 | number as u64
    };
    let mut keys: Vec<_> = triangles.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    keys.into_iter().flat_map(|key| triangles[key as u32 as usize]).collect()
}

fn attributes_of(data: &MeshData, vertex: usize) -> [f32; 8] {
    let normal = data.normals.get(vertex).copied().unwrap_or_default();
    let uv = data.uvs[0].get(vertex).copied().unwrap_or_default();
    let color = data.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
        .map(|value| if value.is_finite() { value } else { 0.0 })
}
