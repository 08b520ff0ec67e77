use std::{collections::VecDeque, ops::Range, sync::Arc};

use super::{
    cache::Cache,
    edits::Edits,
    vertex_packing::{Attributes, Cell, deformation_cells, pack_deformations},
};
use crate::{
    asset::{Lod, Lods, Mesh, MeshBounds, MeshData},
    command::{Overwritten, SceneError, VertexUpdate},
    render::{
        gpu::{Allocation, Binding, BufferPool, Gpu, bind_group},
        shading::{DetailVertex, Layouts, ShapeVertex},
    },
};

/// What a frame that avoids hitches uploads of new meshes, besides twice what it frees: a mesh that takes another's place
/// must not leave a gap.
const FRAME_BUDGET: u64 = 16 << 20;
/// A mesh is uploaded in pieces of this many indices, or vertices.
const PIECE: usize = 1 << 16;

/// What a mesh's upload goes on with.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Next {
    Deformations,
    Indices(usize),
    Vertices(usize),
    /// Those of its late levels of detail. It can be drawn from here on.
    LateIndices(usize),
    Nothing,
}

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
    late_lods: Option<(Arc<Lods>, Allocation)>,
    next: Next,
}

impl GpuMesh {
    /// The coarser levels that it can be drawn at.
    pub fn lods<'a>(&'a self, data: &'a MeshData) -> &'a [Lod] {
        self.late_lods.as_ref().filter(|_| self.next == Next::Nothing).map_or(&data.lods, |(lods, _)| &lods.levels)
    }

    /// The index page of one of its sections, and the range there. That is empty until the mesh has been uploaded.
    pub fn indices_of(&self, data: &MeshData, lod: usize, section: usize) -> (u16, Range<u32>) {
        let range = lod
            .checked_sub(1)
            .map_or(&data.sections[section].indices, |coarser| &self.lods(data)[coarser].sections[section]);
        let late = self.late_lods.as_ref().zip(range.start.checked_sub(data.indices.len() as u32));
        let (allocation, first) =
            late.map_or((&self.indices, range.start), |((_, allocation), first)| (allocation, first));
        let count = if self.can_be_drawn() { range.len() as u32 } else { 0 };
        (allocation.page, allocation.range.start + first..allocation.range.start + first + count)
    }

    fn can_be_drawn(&self) -> bool {
        self.next >= Next::LateIndices(0)
    }

    fn bytes(&self) -> u64 {
        (self.vertices.range.len() * (size_of::<ShapeVertex>() + size_of::<DetailVertex>())
            + self.indices.range.len() * 4) as u64
    }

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
    pub(super) late_lods: Edits<Mesh, Arc<Lods>>,
    /// The keys of those whose upload is not finished, from the oldest on.
    uploading: VecDeque<u32>,
    /// How many more bytes this frame may upload.
    budget: u64,
}

impl Meshes {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        const VERTEX_STRIDES: [u64; 2] = [size_of::<ShapeVertex>() as u64, size_of::<DetailVertex>() as u64];
        let nothing = gpu.buffer("no deformations", 16, wgpu::BufferUsages::STORAGE);
        Self {
            held: Cache::default(),
            edits: Edits::default(),
            late_lods: Edits::default(),
            uploading: VecDeque::new(),
            budget: 0,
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

    /// The indices that a draw of a held mesh reads, counted from its first vertex.
    pub fn indices_at(&self, key: u32, page: u16, first: u32, count: u32) -> &[u32] {
        let placed = &self.held[key];
        let late = placed.late_lods.as_ref().filter(|(_, own)| own.page == page && own.range.contains(&first));
        let own = (&self.held.asset(key).data().indices, &placed.indices);
        let (indices, allocation) = late.map_or(own, |(lods, allocation)| (&lods.indices, allocation));
        &indices[(first - allocation.range.start) as usize..][..count as usize]
    }

    pub fn is_uploading(&self) -> bool {
        !self.uploading.is_empty()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.vertices.bytes() + self.indices.bytes() + self.deformations.bytes()
    }

    pub(super) fn begin_frame(&mut self, has_budget: bool) {
        self.budget = if has_budget { FRAME_BUDGET } else { u64::MAX };
    }

    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        mesh: &Arc<Mesh>,
        errors: &mut Vec<SceneError>,
    ) -> Result<u32, SceneError> {
        if let Some(key) = self.held.share(mesh) {
            return Ok(key);
        }
        let copy = self.allocate(gpu, mesh)?;
        let key = self.held.insert(mesh, copy);
        self.note_new_vertices(key);
        self.allocate_late_lods(gpu, key, errors);
        // A small one does not wait behind large ones.
        if self.held[key].bytes() > self.budget || !self.advance(gpu, key) {
            self.uploading.push_back(key);
        }
        Ok(key)
    }

    /// Returns the mesh's key if it is held.
    pub(super) fn update_lods(
        &mut self,
        gpu: &Gpu,
        mesh: &Arc<Mesh>,
        lods: &Arc<Lods>,
        errors: &mut Vec<SceneError>,
    ) -> Option<u32> {
        *self.late_lods.get_or_insert_with(mesh, Arc::default) = lods.clone();
        let key = self.held.key_of(mesh)?;
        self.allocate_late_lods(gpu, key, errors);
        let next = &mut self.held[key].next;
        if *next == Next::Nothing {
            self.uploading.push_back(key);
        }
        if *next > Next::LateIndices(0) {
            *next = Next::LateIndices(0);
        }
        Some(key)
    }

    /// Without room for them, the mesh is drawn in full.
    fn allocate_late_lods(&mut self, gpu: &Gpu, key: u32, errors: &mut Vec<SceneError>) {
        self.held[key].late_lods.take().into_iter().for_each(|(_, old)| self.indices.free(old));
        let Some(lods) = self.late_lods.get(self.held.asset(key)).filter(|lods| !lods.indices.is_empty()) else {
            return;
        };
        match self.indices.allocate(gpu, lods.indices.len()) {
            Ok(allocation) => self.held[key].late_lods = Some((lods.clone(), allocation)),
            Err(error) => errors.push(error),
        }
    }

    /// Spends what is left of the frame's budget, and lists the meshes that can now be drawn otherwise.
    pub fn go_on_uploading(&mut self, gpu: &mut Gpu, changed: &mut Vec<u32>) {
        while let Some(&key) = self.uploading.front() {
            let was_drawn = self.held[key].can_be_drawn();
            let is_finished = self.advance(gpu, key);
            changed.extend((is_finished || was_drawn != self.held[key].can_be_drawn()).then_some(key));
            if !is_finished {
                break;
            }
            self.uploading.pop_front();
        }
        changed.sort_unstable();
    }

    /// Uploads pieces while the budget lasts. Returns whether none is left.
    fn advance(&mut self, gpu: &mut Gpu, key: u32) -> bool {
        while self.held[key].next != Next::Nothing && self.budget > 0 {
            let before = gpu.uploaded();
            self.held[key].next = self.upload_piece(gpu, key);
            self.budget = self.budget.saturating_sub(gpu.uploaded() - before);
        }
        self.held[key].next == Next::Nothing
    }

    fn upload_piece(&self, gpu: &mut Gpu, key: u32) -> Next {
        let (data, placed) = (self.held.asset(key).data(), &self.held[key]);
        let write_indices = |gpu: &mut Gpu, indices: &[u32], allocation: &Allocation, first: usize| {
            let (piece, (buffer, offset)) =
                (&indices[first..indices.len().min(first + PIECE)], self.indices.locate(allocation, 0));
            gpu.write_with(buffer, offset + 4 * first as u64, piece.len(), |range, out| {
                out.write_iter(piece[range].iter().map(|index| (index + placed.vertices.range.start).to_ne_bytes()));
            });
            Some(first + PIECE).filter(|&next| next < indices.len())
        };
        match (placed.next, &placed.late_lods) {
            (Next::Deformations, _) => {
                placed.deformations.iter().for_each(|own| self.deformations.write(gpu, own, &pack_deformations(data)));
                Next::Indices(0)
            }
            (Next::Indices(first), _) => {
                write_indices(gpu, &data.indices, &placed.indices, first).map_or(Next::Vertices(0), Next::Indices)
            }
            (Next::Vertices(first), late_lods) => {
                let end = data.positions.len().min(first + PIECE);
                self.write_vertices(gpu, key, first..end, true, true);
                match late_lods {
                    _ if end < data.positions.len() => Next::Vertices(end),
                    Some(_) => Next::LateIndices(0),
                    None => Next::Nothing,
                }
            }
            (Next::LateIndices(first), Some((lods, allocation))) => {
                write_indices(gpu, &lods.indices, allocation, first).map_or(Next::Nothing, Next::LateIndices)
            }
            _ => Next::Nothing,
        }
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
        self.note_new_vertices(key);
        self.write_vertices(gpu, key, 0..mesh.data().positions.len(), positions + normals > 0, details != [0; 4]);
        // UVs and colours decide where a masked material casts a shadow.
        let [_tangents, mask_inputs @ ..] = details;
        (positions > 0 || mask_inputs != [0; 3]).then_some(key)
    }

    fn note_new_vertices(&mut self, key: u32) {
        let (updates, copy) =
            (self.edits.get(self.held.asset(key)).map_or(&[][..], Vec::as_slice), &mut self.held[key]);
        self.revision += 1;
        copy.revision = self.revision;
        if let Some(bounds) = updates.iter().rev().find_map(|update| update.bounds.clone()) {
            copy.bounds = bounds;
        }
    }

    /// Uploads a range of either or both vertex streams from the mesh's current attributes.
    fn write_vertices(&self, gpu: &mut Gpu, key: u32, vertices: Range<usize>, shapes: bool, details: bool) {
        let (attributes, first) = (self.attributes(key), vertices.start);
        let in_mesh = |range: Range<usize>| first + range.start..first + range.end;
        if shapes {
            let (buffer, offset) = self.vertices.locate(&self.held[key].vertices, 0);
            let offset = offset + (first * size_of::<ShapeVertex>()) as u64;
            gpu.write_with(buffer, offset, vertices.len(), |range, out| attributes.pack_shapes(in_mesh(range), out));
        }
        if details {
            let (buffer, offset) = self.vertices.locate(&self.held[key].vertices, 1);
            let offset = offset + (first * size_of::<DetailVertex>()) as u64;
            gpu.write_with(buffer, offset, vertices.len(), |range, out| attributes.pack_details(in_mesh(range), out));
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
        Ok(GpuMesh {
            vertices,
            indices,
            deformations,
            bounds: mesh.culling_bounds().clone(),
            revision: 0,
            late_lods: None,
            next: Next::Deformations,
        })
    }

    pub fn release(&mut self, key: u32) {
        let Some(mesh) = self.held.release(key) else { return };
        if mesh.next == Next::Nothing {
            self.budget = self.budget.saturating_add(2 * mesh.bytes());
        } else {
            // Or else meshes that each last one frame would never arrive.
            self.budget = u64::MAX;
            self.uploading.retain(|&listed| listed != key);
        }
        mesh.late_lods.into_iter().for_each(|(_, allocation)| self.indices.free(allocation));
        self.vertices.free(mesh.vertices);
        self.indices.free(mesh.indices);
        if let Some(allocation) = mesh.deformations {
            self.deformations.free(allocation);
        }
    }
}
