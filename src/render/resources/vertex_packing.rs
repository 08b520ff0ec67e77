//! A mesh's attributes in the formats that the GPU reads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use half::f16;

use crate::{
    asset::MeshData,
    command::VertexUpdate,
    render::shading::{DetailVertex, ShapeVertex},
};

/// A mesh's current attributes: its own, or those of the latest update that has them.
pub(super) struct Attributes<'a> {
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    tangents: &'a [Vec4],
    uvs: [&'a [Vec2]; 2],
    colors: &'a [Vec4],
}

impl<'a> Attributes<'a> {
    pub fn of(data: &'a MeshData, updates: &'a [VertexUpdate]) -> Self {
        fn latest<'a, T>(own: &'a [T], updated: impl DoubleEndedIterator<Item = &'a Vec<T>>) -> &'a [T] {
            updated.rev().find(|values| !values.is_empty()).map_or(own, Vec::as_slice)
        }
        let updates = || updates.iter().map(|update| &*update.vertices);
        Self {
            positions: latest(&data.positions, updates().map(|update| &update.positions)),
            normals: latest(&data.normals, updates().map(|update| &update.normals)),
            tangents: latest(&data.tangents, updates().map(|update| &update.tangents)),
            uvs: [0, 1].map(|set| latest(&data.uvs[set], updates().map(|update| &update.uvs[set]))),
            colors: latest(&data.colors, updates().map(|update| &update.colors)),
        }
    }

    /// Replaces `packed` with a range of vertices.
    pub fn pack_shapes(&self, vertices: Range<usize>, packed: &mut Vec<ShapeVertex>) {
        packed.clear();
        packed
            .extend(self.positions[vertices.clone()].iter().map(|&position| ShapeVertex { position, normal: [0; 4] }));
        let Some(normals) = self.normals.get(vertices) else { return };
        let ((fours, last), (packed_fours, packed_last)) = (normals.as_chunks(), packed.as_chunks_mut::<4>());
        for (packed, &normals) in packed_fours.iter_mut().zip(fours) {
            packed.iter_mut().zip(pack_normals(normals)).for_each(|(vertex, normal)| vertex.normal = normal);
        }
        let last = pack_normals(std::array::from_fn(|index| at(last, index)));
        packed_last.iter_mut().zip(last).for_each(|(vertex, normal)| vertex.normal = normal);
    }

    pub fn pack_details(&self, vertices: Range<usize>, packed: &mut Vec<DetailVertex>) {
        packed.clear();
        packed.extend(vertices.map(|vertex| {
            let tangent = at(self.tangents, vertex);
            DetailVertex {
                tangent: snorm(tangent.truncate().normalize_or_zero().extend(tangent.w.signum())),
                uvs: self.uvs.map(|uvs| at(uvs, vertex).into()),
                color: unorm(self.colors.get(vertex).copied().unwrap_or(Vec4::ONE)),
            }
        }));
    }
}

/// Normalises four normals at once, one in each SIMD lane. One that has no direction becomes zero.
#[inline]
fn pack_normals(normals: [Vec3; 4]) -> [[i16; 4]; 4] {
    let [a, b, c, d] = normals.map(|normal| normal.extend(0.0));
    let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } = Mat4::from_cols(a, b, c, d).transpose();
    let scale = (x * x + y * y + z * z).sqrt().recip();
    let has_direction = scale.is_finite_mask() & scale.cmpgt(Vec4::ZERO);
    let [x, y, z] = [x, y, z].map(|axis| Vec4::select(has_direction, axis * scale, Vec4::ZERO));
    let unit = Mat4::from_cols(x, y, z, Vec4::ZERO).transpose();
    [unit.x_axis, unit.y_axis, unit.z_axis, unit.w_axis].map(snorm)
}

/// Adding 1.5 × 2²³ rounds each number into its float's low bits, where `as` would check each one's range.
#[inline]
fn snorm(value: Vec4) -> [i16; 4] {
    bytemuck::cast::<_, [u32; 4]>(value * f32::from(i16::MAX) + 12_582_912.0).map(|bits| bits as i16)
}

/// Deformations are arrays of this: all vertices' influences, then each morph target's offsets.
pub(super) type Cell = [u32; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedInfluences {
    joints: [u16; 4],
    weights: [u16; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedOffsets {
    position: Vec3,
    normal: [f16; 3],
    tangent: [f16; 3],
}

const INFLUENCE_CELLS: usize = size_of::<PackedInfluences>() / size_of::<Cell>();

const OFFSET_CELLS: usize = size_of::<PackedOffsets>() / size_of::<Cell>();

const _: () = assert!(INFLUENCE_CELLS == 2 && OFFSET_CELLS == 3, "shaders/deform.wgsl steps by these");

/// The cells of the influences and of the first morph targets.
pub(super) fn deformation_cells(data: &MeshData, targets: usize) -> usize {
    data.positions.len() * (data.influences.len() * INFLUENCE_CELLS + targets * OFFSET_CELLS)
}

fn unorm(value: Vec4) -> [u16; 4] {
    (value * f32::from(u16::MAX)).round().to_array().map(|part| part as u16)
}

fn at<T: Copy + Default>(attribute: &[T], vertex: usize) -> T {
    attribute.get(vertex).copied().unwrap_or_default()
}

pub(super) fn pack_deformations(data: &MeshData) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(deformation_cells(data, data.morph_targets.len()) * size_of::<Cell>());
    let vertices = 0..data.positions.len();
    for vertex in vertices.clone() {
        let weights = |set: usize| Vec4::from(data.influences[set][vertex].weights).max(Vec4::ZERO);
        let total: f32 = (0..data.influences.len()).map(|set| weights(set).element_sum()).sum();
        for (set, influences) in data.influences.iter().enumerate() {
            let weights = unorm(weights(set) / total.max(f32::MIN_POSITIVE));
            // Files leave any number in a joint that has no weight, and the shader reads the first.
            let joints = std::array::from_fn(|i| if weights[i] > 0 { influences[vertex].joints[i] } else { 0 });
            bytes.extend(bytemuck::bytes_of(&PackedInfluences { joints, weights }));
        }
    }
    for target in &data.morph_targets {
        for vertex in vertices.clone() {
            let [normal, tangent] =
                [&target.normals, &target.tangents].map(|offsets| at(offsets, vertex).to_array().map(f16::from_f32));
            bytes.extend(bytemuck::bytes_of(&PackedOffsets {
                position: at(&target.positions, vertex),
                normal,
                tangent,
            }));
        }
    }
    bytes
}
