use std::sync::Arc;

use super::{
    cache::Cache,
    edits::Edits,
    vertex_packing::{Attributes, Cell, deformation_cells, pack_deformations},
};
use crate::{
    asset::{Mesh, MeshBounds, MeshData},
    command::{Overwritten, SceneError, VertexUpdate},
    render::{
        gpu::{Allocation, Binding, BufferPool, Gpu, bind_group},
        shading::{DetailVertex, Layouts, ShapeVertex},
    },
};

/// Where a mesh lies in the shared buffers.
pub struct GpuMesh {
    pub vertices: Allocation,
    /// They count from the start of the vertex page, so no draw needs a base vertex.
    pub indices: Allocation,
    pub deformations: Option<Allocation>,
    /// Of its current positions.
    pub bounds: Arc<MeshBounds>,
    /// That of [`Meshes`] when its vertices were last written.
    pub revision: u64,
}

impl GpuMesh {
    pub fn influences_at(&self) -> u32 {
        self.deformations.as_ref().map_or(0, |allocation| allocation.range.start)
    }

    pub fn morph_target_at(&self, data: &MeshData, target: usize) -> u32 {
        self.influences_at() + deformation_cells(data, target) as u32
    }
}

pub struct Meshes {
    pub held: Cache<Mesh, GpuMesh>,
    pub vertices: BufferPool,
    pub indices: BufferPool,
    /// Advances when any mesh's vertices are written.
    pub revision: u64,
    deformations: BufferPool,
    no_deformations: wgpu::BindGroup,
    /// Each updated mesh's updates that still count, from the oldest to the latest.
    pub(super) edits: Edits<Mesh, Vec<VertexUpdate>>,
}

impl Meshes {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        const VERTEX_STRIDES: [u64; 2] = [size_of::<ShapeVertex>() as u64, size_of::<DetailVertex>() as u64];
        let nothing = gpu.buffer("no deformations", 16, wgpu::BufferUsages::STORAGE);
        Self {
            held: Cache::default(),
            edits: Edits::default(),
            revision: 0,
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

    /// A held mesh's, as last updated.
    pub fn attributes(&self, key: u32) -> Attributes<'_> {
        let mesh = self.held.asset(key);
        Attributes::of(mesh.data(), self.edits.get(mesh).map_or(&[], Vec::as_slice))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.vertices.bytes() + self.indices.bytes() + self.deformations.bytes()
    }

    pub(super) fn acquire(&mut self, gpu: &mut Gpu, mesh: &Arc<Mesh>) -> Result<u32, SceneError> {
        if let Some(key) = self.held.share(mesh) {
            return Ok(key);
        }
        let (data, copy) = (mesh.data(), self.allocate(gpu, mesh)?);
        let indices: Vec<_> = data.indices.iter().map(|index| index + copy.vertices.range.start).collect();
        self.indices.write(gpu, &copy.indices, &indices);
        if let Some(allocation) = &copy.deformations {
            self.deformations.write(gpu, allocation, &pack_deformations(data));
        }
        let key = self.held.insert(mesh, copy);
        self.upload_vertices(gpu, mesh, key, true, true);
        Ok(key)
    }

    /// Returns the mesh's key if it is held, and its positions, UVs or colours have changed.
    pub(super) fn update(&mut self, gpu: &mut Gpu, mesh: &Arc<Mesh>, update: &VertexUpdate) -> Option<u32> {
        let (updates, mut overwritten) = (self.edits.get_or_insert_with(mesh, Vec::new), Overwritten::default());
        updates.push(update.clone());
        updates.reverse();
        updates.retain(|update| overwritten.add(&update.vertices));
        updates.reverse();

        let key = self.held.key_of(mesh)?;
        let [positions, normals, details @ ..] = update.vertices.lengths();
        self.upload_vertices(gpu, mesh, key, positions + normals > 0, details != [0; 4]);
        // UVs and colours decide where a masked material casts a shadow.
        let [_tangents, mask_inputs @ ..] = details;
        (positions > 0 || mask_inputs != [0; 3]).then_some(key)
    }

    /// Uploads either or both vertex streams from the mesh's current attributes.
    fn upload_vertices(&mut self, gpu: &mut Gpu, mesh: &Arc<Mesh>, key: u32, shapes: bool, details: bool) {
        let (updates, copy) = (self.edits.get(mesh).map_or(&[][..], Vec::as_slice), &mut self.held[key]);
        self.revision += 1;
        copy.revision = self.revision;
        if let Some(bounds) = updates.iter().rev().find_map(|update| update.bounds.clone()) {
            copy.bounds = bounds;
        }
        let (attributes, count) = (Attributes::of(mesh.data(), updates), mesh.data().positions.len());
        if shapes {
            let (buffer, offset) = self.vertices.locate(&copy.vertices, 0);
            gpu.write_with(buffer, offset, count, |range, out| attributes.pack_shapes(range, out));
        }
        if details {
            let (buffer, offset) = self.vertices.locate(&copy.vertices, 1);
            gpu.write_with(buffer, offset, count, |range, out| attributes.pack_details(range, out));
        }
    }

    /// Allocates all of a mesh's ranges, or none.
    fn allocate(&mut self, gpu: &Gpu, mesh: &Mesh) -> Result<GpuMesh, SceneError> {
        let data = mesh.data();
        let vertices = self.vertices.allocate(gpu, data.positions.len())?;
        let indices =
            self.indices.allocate(gpu, data.indices.len()).inspect_err(|_| self.vertices.free(vertices.clone()))?;
        let cells = deformation_cells(data, data.morph_targets.len());
        let deformations =
            (cells > 0).then(|| self.deformations.allocate(gpu, cells)).transpose().inspect_err(|_| {
                self.vertices.free(vertices.clone());
                self.indices.free(indices.clone());
            })?;
        Ok(GpuMesh { vertices, indices, deformations, bounds: mesh.culling_bounds().clone(), revision: 0 })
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
