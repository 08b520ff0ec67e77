//! Coarser levels of detail, by meshoptimizer. They are new indices over the same vertices.

use glam::{Vec3, Vec4};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::asset::{Aabb, Lod, MAX_LODS, MeshData, Topology};

/// A level is drawn while its error stays under one pixel of a view this wide.
const VIEW_PIXELS: f32 = 2048.0;

/// Below this many indices, a draw's fixed cost outweighs its triangles'.
const FEWEST_INDICES: usize = 3 * 128;

/// Normal, UV and colour, and how much a change in each counts beside a change in position.
const ATTRIBUTE_WEIGHTS: [f32; 8] = [0.5, 0.5, 0.5, 1.0, 1.0, 0.5, 0.5, 0.5];

pub(super) fn add_lods(data: &mut MeshData) {
    // What is flat at rest may be anything once it morphs.
    if data.indices.len() < 2 * FEWEST_INDICES || !data.morph_targets.is_empty() {
        return;
    }
    let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&data.positions), size_of::<Vec3>(), 0) else {
        return;
    };
    let attributes: Vec<_> = (0..data.positions.len()).flat_map(|vertex| attributes_of(data, vertex)).collect();
    let unlocked = vec![false; data.positions.len()];
    let diameter = Aabb::around(data.positions.iter().copied()).radius() * 2.0;
    // Even triangles keep the vertices that a skinned limb bends at.
    let evenness = if data.influences.is_empty() { SimplifyOptions::None } else { SimplifyOptions::Regularize };
    let options = SimplifyOptions::ErrorAbsolute | evenness;

    let mut finer: Vec<_> = data.sections.iter().map(|section| section.indices.clone()).collect();
    let mut error = 0.0;
    while data.lods.len() + 1 < MAX_LODS {
        let (first, before) = (data.indices.len(), finer.iter().map(ExactSizeIterator::len).sum::<usize>());
        let mut step_error = 0f32;
        for (range, section) in finer.iter_mut().zip(&data.sections) {
            if section.topology != Topology::Triangles || range.len() < FEWEST_INDICES {
                continue;
            }
            let (indices, mut section_error) = (&data.indices[range.start as usize..range.end as usize], 0.0);
            let (stride, target) = (size_of_val(&ATTRIBUTE_WEIGHTS), indices.len() / 6 * 3);
            let coarser = meshopt::simplify_with_attributes_and_locks(
                indices,
                &positions,
                &attributes,
                &ATTRIBUTE_WEIGHTS,
                stride,
                &unlocked,
                target,
                diameter / 8.0,
                options,
                Some(&mut section_error),
            );
            step_error = step_error.max(section_error);
            *range = data.indices.len() as u32..(data.indices.len() + coarser.len()) as u32;
            data.indices.extend(coarser);
        }
        // A level that saves less than a quarter is not worth its memory and its draws.
        if finer.iter().map(ExactSizeIterator::len).sum::<usize>() * 4 > before * 3 {
            data.indices.truncate(first);
            break;
        }
        // Each level is made from the one before, so their errors add up.
        error += step_error;
        data.lods.push(Lod { screen_size: (diameter / (error * VIEW_PIXELS)).min(f32::MAX), sections: finer.clone() });
    }
}

fn attributes_of(data: &MeshData, vertex: usize) -> [f32; 8] {
    let normal = data.normals.get(vertex).copied().unwrap_or_default();
    let uv = data.uvs[0].get(vertex).copied().unwrap_or_default();
    let color = data.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
        .map(|value| if value.is_finite() { value } else { 0.0 })
}
