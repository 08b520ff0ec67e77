use crate::{
    asset::{Mesh, Sphere},
    command::{Pose, SceneError},
    render::{
        gpu::{Gpu, GpuArray, RangeAllocator},
        resources::GpuMesh,
    },
};

pub(super) type Cell = [u32; 4];

const HEADER_CELLS: usize = 2;
const JOINT_CELLS: usize = 3;

/// The poses of a scene's skeletal meshes. Each is a block of cells, which `shaders/mesh/deform.wgsl` reads:
///
/// | Cells | Hold |
/// |---|---|
/// | 1 | the posed mesh's bounding sphere |
/// | 1 | its first vertex, where its influences are, their number of sets, and its number of active morph targets |
/// | 1 each | where an active morph target's offsets are, its weight, and its index |
/// | 3 each | a joint's matrix |
///
/// The cell before a block is the CPU's: the block's length, and whether the pose mirrors the mesh. An emitter has a
/// block too, which starts with its bounds: see `particles.rs`.
pub struct Poses {
    pub cells: GpuArray<Cell>,
    free: RangeAllocator,
}

impl Poses {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let room = gpu.caps.binding_bytes / size_of::<Cell>() as u64;
        Self { cells: GpuArray::new(gpu, "poses"), free: RangeAllocator::new(0..room as u32) }
    }

    /// The posed mesh's bounds, and whether the pose turns it inside out.
    pub fn shape(&self, block: u32) -> (Sphere, bool) {
        (bytemuck::cast(self.cells[block as usize]), self.cells[block as usize - 1][1] != 0)
    }

    /// The joints and morph weights that were written.
    pub fn read(&self, block: u32, mesh: &Mesh) -> (&[glam::Affine3], Vec<f32>) {
        let cells = &self.cells[block as usize..];
        let [.., influence_sets, morph_count] = cells[1];
        let (morph_cells, joint_cells) = cells[HEADER_CELLS..].split_at(morph_count as usize);
        let mut weights = vec![0.0; mesh.data().morph_targets.len()];
        morph_cells.iter().for_each(|&[_, weight, target, _]| weights[target as usize] = f32::from_bits(weight));
        let joint_count = if influence_sets == 0 { 0 } else { mesh.joint_count() };
        (bytemuck::cast_slice(&joint_cells[..JOINT_CELLS * joint_count]), weights)
    }

    pub(super) fn free(&mut self, block: u32) {
        self.free.free(block - 1..block + self.cells[block as usize - 1][0]);
    }

    /// A copy of a block; `None` if there is no room for one.
    pub(super) fn duplicate(&mut self, gpu: &Gpu, block: u32) -> Option<u32> {
        let (block, length) = (block as usize, self.cells[block as usize - 1][0] as usize);
        let copy = self.allocate(gpu, length).ok()? as usize;
        (0..=length).for_each(|cell| self.cells.set(copy - 1 + cell, self.cells[block - 1 + cell]));
        Some(copy as u32)
    }

    /// Writes a pose into a mesh's block, or into a new one that has room for any pose of it. Returns the block.
    pub(super) fn write(
        &mut self,
        gpu: &Gpu,
        block: Option<u32>,
        mesh: &Mesh,
        placed: &GpuMesh,
        pose: Pose<'_>,
        max_displacement: f32,
    ) -> Result<u32, SceneError> {
        let data = mesh.data();
        let length = HEADER_CELLS + data.morph_targets.len() + JOINT_CELLS * mesh.joint_count();
        let block = block.map_or_else(|| self.allocate(gpu, length), Ok)? as usize;

        let joints = &pose.joints[..pose.joints.len().min(mesh.joint_count())];
        let morphs =
            pose.morph_weights.iter().take(data.morph_targets.len()).enumerate().filter(|(_, weight)| **weight != 0.0);
        let morph_count = morphs.clone().count();
        let influence_sets = if joints.is_empty() { 0 } else { data.influences.len() as u32 };
        let is_inside_out = joints.first().is_some_and(|joint| joint.matrix3.determinant() < 0.0);

        let cells = self.cells.range_mut(block - 1..block + HEADER_CELLS + morph_count + JOINT_CELLS * joints.len());
        let (header, rest) = cells.split_at_mut(1 + HEADER_CELLS);
        let (morph_cells, joint_cells) = rest.split_at_mut(morph_count);
        header[0] = [length as u32, is_inside_out.into(), 0, 0];
        header[1] = bytemuck::cast(placed.bounds.posed_sphere(joints, pose.morph_weights).padded(max_displacement));
        header[2] = [placed.vertices.range.start, placed.influences_at(), influence_sets, morph_count as u32];
        for (cell, (target, weight)) in morph_cells.iter_mut().zip(morphs) {
            *cell = [placed.morph_target_at(data, target), weight.to_bits(), target as u32, 0];
        }
        joint_cells.copy_from_slice(bytemuck::cast_slice(joints));
        Ok(block as u32)
    }

    /// Writes an emitter's cells into its block, or into a new one if that is too small. Returns the block.
    pub(super) fn write_cells(&mut self, gpu: &Gpu, old: Option<u32>, cells: &[Cell]) -> Result<u32, SceneError> {
        let block = match old.filter(|&block| self.cells[block as usize - 1][0] as usize >= cells.len()) {
            Some(block) => block as usize,
            None => {
                let length = cells.len().next_power_of_two();
                let block = self.allocate(gpu, length)? as usize;
                self.cells.set(block - 1, [length as u32, 0, 0, 0]);
                old.into_iter().for_each(|old| self.free(old));
                block
            }
        };
        self.cells.range_mut(block..block + cells.len()).copy_from_slice(cells);
        Ok(block as u32)
    }

    fn allocate(&mut self, gpu: &Gpu, length: usize) -> Result<u32, SceneError> {
        let range = self.free.allocate(length as u32 + 1).ok_or_else(|| SceneError::BufferLimit {
            what: "a scene's poses",
            bytes: ((self.cells.len() + length + 1) * size_of::<Cell>()) as u64,
            limit: gpu.caps.binding_bytes,
        })?;
        self.cells.grow(range.end as usize);
        Ok(range.start + 1)
    }
}
