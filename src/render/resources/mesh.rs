use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use half::f16;

use super::cache::Cache;
use crate::{
    asset::{Mesh, MeshData},
    command::SceneError,
    render::{
        gpu::{Allocation, Binding, BufferPool, Gpu, bind_group},
        shading::{DetailVertex, Layouts, ShapeVertex},
    },
};

/// Deformations are arrays of this: all vertices' influences, then each morph target's offsets.
type Cell = [u32; 2];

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

/// Where a mesh lies in the shared buffers.
pub struct GpuMesh {
    pub vertices: Allocation,
    /// They count from the start of the vertex page, so no draw needs a base vertex.
    pub indices: Allocation,
    pub deformations: Option<Allocation>,
}

impl GpuMesh {
    pub fn influences_at(&self) -> u32 {
        self.deformations.as_ref().map_or(0, |allocation| allocation.range.start)
    }

    pub fn morph_target_at(&self, data: &MeshData, target: usize) -> u32 {
        self.influences_at() + deformation_cells(data, target) as u32
    }
}

/// The cells of the influences and of the first morph targets.
fn deformation_cells(data: &MeshData, targets: usize) -> usize {
    data.positions.len() * (data.influences.len() * INFLUENCE_CELLS + targets * OFFSET_CELLS)
}

pub struct Meshes {
    pub held: Cache<Mesh, GpuMesh>,
    pub vertices: BufferPool,
    pub indices: BufferPool,
    deformations: BufferPool,
    no_deformations: wgpu::BindGroup,
}

impl Meshes {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        const VERTEX_STRIDES: [u64; 2] = [size_of::<ShapeVertex>() as u64, size_of::<DetailVertex>() as u64];
        let nothing = gpu.buffer("no deformations", 16, wgpu::BufferUsages::STORAGE);
        Self {
            held: Cache::default(),
            vertices: BufferPool::new("a mesh's vertices", &VERTEX_STRIDES, wgpu::BufferUsages::VERTEX),
            indices: BufferPool::new("a mesh's indices", &[4], wgpu::BufferUsages::INDEX),
            deformations: BufferPool::storage(
                "a mesh's skin and morph targets",
                &[size_of::<Cell>() as u64],
                &layouts.deformations,
            ),
            no_deformations: bind_group(&gpu.device, &layouts.deformations, &[(0, Binding::Buffer(&nothing))]),
        }
    }

    pub fn deformation_bindings(&self, page: Option<u16>) -> &wgpu::BindGroup {
        page.and_then(|page| self.deformations.page(page).bindings.as_ref()).unwrap_or(&self.no_deformations)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.vertices.bytes() + self.indices.bytes() + self.deformations.bytes()
    }

    pub(super) fn acquire(&mut self, gpu: &mut Gpu, mesh: &Arc<Mesh>) -> Result<u32, SceneError> {
        if let Some(key) = self.held.share(mesh) {
            return Ok(key);
        }
        let data = mesh.data();
        let GpuMesh { vertices, indices, deformations } = self.allocate(gpu, data)?;
        let (shapes, details): (Vec<_>, Vec<_>) =
            (0..data.positions.len()).map(|vertex| pack_vertex(data, vertex)).unzip();
        self.vertices.write(gpu, &vertices, 0, &shapes);
        self.vertices.write(gpu, &vertices, 1, &details);
        self.indices.write(
            gpu,
            &indices,
            0,
            &data.indices.iter().map(|index| index + vertices.range.start).collect::<Vec<_>>(),
        );
        if let Some(allocation) = &deformations {
            self.deformations.write(gpu, allocation, 0, &pack_deformations(data));
        }
        Ok(self.held.insert(mesh, GpuMesh { vertices, indices, deformations }))
    }

    /// All its room, or none.
    fn allocate(&mut self, gpu: &Gpu, data: &MeshData) -> Result<GpuMesh, SceneError> {
        let vertices = self.vertices.allocate(gpu, data.positions.len())?;
        let indices =
            self.indices.allocate(gpu, data.indices.len()).inspect_err(|_| self.vertices.free(vertices.clone()))?;
        let cells = deformation_cells(data, data.morph_targets.len());
        let deformations =
            (cells > 0).then(|| self.deformations.allocate(gpu, cells)).transpose().inspect_err(|_| {
                self.vertices.free(vertices.clone());
                self.indices.free(indices.clone());
            })?;
        Ok(GpuMesh { vertices, indices, deformations })
    }

    pub fn release(&mut self, key: u32) {
        let Some(mesh) = self.held.release(key) else { return };
        self.vertices.free(mesh.vertices);
        self.indices.free(mesh.indices);
        if let Some(allocation) = mesh.deformations {
            self.deformations.free(allocation);
        }
    }
}

fn snorm(value: Vec4) -> [i16; 4] {
    (value * f32::from(i16::MAX)).round().to_array().map(|part| part as i16)
}

fn unorm(value: Vec4) -> [u16; 4] {
    (value * f32::from(u16::MAX)).round().to_array().map(|part| part as u16)
}

fn at<T: Copy + Default>(attribute: &[T], vertex: usize) -> T {
    attribute.get(vertex).copied().unwrap_or_default()
}

fn pack_vertex(data: &MeshData, vertex: usize) -> (ShapeVertex, DetailVertex) {
    let tangent = at(&data.tangents, vertex);
    let shape = ShapeVertex {
        position: data.positions[vertex],
        normal: snorm(at(&data.normals, vertex).normalize_or_zero().extend(0.0)),
    };
    let detail = DetailVertex {
        tangent: snorm(tangent.truncate().normalize_or_zero().extend(tangent.w.signum())),
        uvs: data.uvs.each_ref().map(|uvs| at(uvs, vertex).into()),
        color: unorm(data.colors.get(vertex).copied().unwrap_or(Vec4::ONE)),
    };
    (shape, detail)
}

fn pack_deformations(data: &MeshData) -> Vec<u8> {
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
