//! A mesh's attributes in the formats that the GPU reads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec2, Vec3, Vec4};
use half::f16;
use wgpu::WriteOnly;

use crate::{
    asset::MeshData,
    command::VertexUpdate,
    render::shading::{DetailVertex, ShapeVertex},
};

/// A mesh's current attributes: its own, or those of the latest update that has them.
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    pub positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub tangents: &'a [Vec4],
    pub uvs: [&'a [Vec2]; 2],
    pub colors: &'a [Vec4],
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

    pub fn pack_shapes(&self, vertices: Range<usize>, out: WriteOnly<'_, [[u8; size_of::<ShapeVertex>()]]>) {
        let vertex = |position: Vec3, normal: [i16; 4]| bytemuck::cast(ShapeVertex { position, normal });
        let positions = &self.positions[vertices.clone()];
        let Some(normals) = self.normals.get(vertices) else {
            return out.write_iter(positions.iter().map(|&position| vertex(position, [0; 4])));
        };
        let ((positions, last_positions), (normals, last_normals)) = (positions.as_chunks(), normals.as_chunks());
        let (out, last_out) = out.into_chunks::<4>();
        for (out, (&[a, b, c, d], normals)) in out.into_iter().zip(positions.iter().zip(normals)) {
            let packed = pack_normals(normals);
            out.write([vertex(a, packed[0]), vertex(b, packed[1]), vertex(c, packed[2]), vertex(d, packed[3])]);
        }
        let last = last_positions.iter().zip(last_normals);
        last_out.write_iter(last.map(|(&position, &normal)| vertex(position, pack_normals(&[normal; 4])[0])));
    }

    pub fn pack_details(&self, vertices: Range<usize>, out: WriteOnly<'_, [[u8; size_of::<DetailVertex>()]]>) {
        out.write_iter(vertices.map(|vertex| bytemuck::cast(pack_detail(self, vertex))));
    }
}

#[inline]
pub fn pack_detail(attributes: &Attributes<'_>, vertex: usize) -> DetailVertex {
    let tangent = at(attributes.tangents, vertex);
    DetailVertex {
        tangent: snorm(tangent.truncate().normalize_or_zero().extend(tangent.w.signum())).as_i16vec4().into(),
        uvs: attributes.uvs.map(|uvs| at(uvs, vertex).into()),
        color: unorm(attributes.colors.get(vertex).copied().unwrap_or(Vec4::ONE)),
    }
}

/// Normalises four normals at once, one in each SIMD lane. One that has no direction becomes zero.
#[inline(always)]
fn pack_normals([a, b, c, d]: &[Vec3; 4]) -> [[i16; 4]; 4] {
    let (x, y, z) = (Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y), Vec4::new(a.z, b.z, c.z, d.z));
    let scale = (x * x + y * y + z * z).sqrt().recip();
    let has_direction = scale.cmplt(Vec4::INFINITY) & scale.cmpgt(Vec4::ZERO);
    let pack = |axis: Vec4| snorm(Vec4::select(has_direction, axis * scale, Vec4::ZERO));
    let (xy, z) = (pack(x) | pack(y) << 16u32, pack(z));
    bytemuck::cast([xy.x, z.x, xy.y, z.y, xy.z, z.z, xy.w, z.w])
}

/// Each in the low 16 bits. Adding 1.5 × 2²³ rounds a number into them, where `as` would check each one's range.
#[inline(always)]
fn snorm(value: Vec4) -> UVec4 {
    bytemuck::cast::<_, UVec4>(value * f32::from(i16::MAX) + 12_582_912.0) & 0xffff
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

const _: () = assert!(INFLUENCE_CELLS == 2 && OFFSET_CELLS == 3, "shaders/mesh/deform.wgsl steps by these");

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
