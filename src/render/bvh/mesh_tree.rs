//! The bottom level: a tree over one mesh's triangles, in the mesh's space.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::{
    arena::{Arena, RECORD_CELLS, records_for},
    tree::{self, Child, Node, Reference},
};
use crate::{
    asset::{Aabb, Mesh, Topology},
    command::SceneError,
    render::{
        resources::{Attributes, pack_detail},
        shading::DetailVertex,
    },
};

/// Twin of the one in `shaders/common/packing.wgsl`.
const NO_NORMAL: u32 = 0x8000_8000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Corner {
    position: Vec3,
    normal: u32,
}

/// `shaders/rays/hit.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    corners: [Corner; 3],
    /// The cell of each corner's [`DetailVertex`], or 0 if the mesh has none.
    details: [u32; 3],
    pub section: u32,
}

impl Triangle {
    pub fn positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.position)
    }
}

/// A mesh's finest level of detail, with the vertices that it has now.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub mesh: &'a Mesh,
    pub attributes: Attributes<'a>,
    /// Whether its pose mirrors it.
    pub is_inside_out: bool,
}

impl Shape<'_> {
    /// Each with its section.
    fn triangles(&self) -> impl Iterator<Item = (u32, [u32; 3])> {
        let data = self.mesh.data();
        let sections = (0..).zip(&data.sections).filter(|(_, section)| section.topology == Topology::Triangles);
        sections.flat_map(|(number, section)| {
            let indices = &data.indices[section.indices.start as usize..section.indices.end as usize];
            indices.as_chunks().0.iter().map(move |&corners| (number, corners))
        })
    }

    fn detail_count(&self) -> usize {
        let Attributes { positions, tangents, uvs, colors, .. } = self.attributes;
        let is_bare = tangents.is_empty() && colors.is_empty() && uvs.iter().all(|set| set.is_empty());
        if is_bare { 0 } else { positions.len() }
    }
}

/// Its records are its nodes, its triangles, and then its vertices' details.
pub struct MeshTree {
    records: Range<u32>,
    pub triangles: Range<u32>,
    pub root: Child,
}

impl MeshTree {
    pub fn new(arena: &mut Arena, shape: Shape<'_>) -> Result<Self, SceneError> {
        let count = shape.triangles().count();
        let nodes = count.saturating_sub(1);
        let records = arena.allocate(nodes + count + records_for::<DetailVertex>(shape.detail_count()))?;
        let first_triangle = records.start + nodes as u32;
        let mut own = Self { triangles: first_triangle..first_triangle + count as u32, records, root: Child::NONE };
        own.write_vertices(arena, shape);
        let leaves: Vec<_> = own.triangles.clone().map(|record| fitted(arena, Reference::triangle(record))).collect();
        let mut nodes = own.records.clone();
        own.root = tree::build(arena, leaves, || nodes.next().expect("there is room for each node"));
        Ok(own)
    }

    /// Gives the same mesh other vertices. The nodes keep their triangles, and only their boxes change.
    pub fn refit(&mut self, arena: &mut Arena, shape: Shape<'_>) {
        self.write_vertices(arena, shape);
        for record in (self.records.start..self.triangles.start).rev() {
            let node = arena.get::<Node>(record).map(|child| fitted(arena, child.reference));
            arena.set(record, node);
        }
        if !self.triangles.is_empty() {
            self.root = fitted(arena, self.root.reference);
        }
    }

    pub fn free(self, arena: &mut Arena) {
        arena.free(self.records);
    }

    fn write_vertices(&self, arena: &mut Arena, shape: Shape<'_>) {
        const DETAIL_CELLS: u32 = (size_of::<DetailVertex>() / 16) as u32;
        let Attributes { positions, normals, .. } = shape.attributes;
        let details: Vec<_> = (0..shape.detail_count()).map(|vertex| pack_detail(&shape.attributes, vertex)).collect();
        arena.write(self.triangles.end, &details);

        let corner = |vertex: u32| Corner {
            position: positions[vertex as usize],
            normal: normals.get(vertex as usize).map_or(NO_NORMAL, |&normal| pack_direction(normal)),
        };
        let detail_cell = |vertex: u32| self.triangles.end * RECORD_CELLS + vertex * DETAIL_CELLS;
        for (record, (section, [a, b, c])) in self.triangles.clone().zip(shape.triangles()) {
            let vertices = if shape.is_inside_out { [a, c, b] } else { [a, b, c] };
            let details = if details.is_empty() { [0; 3] } else { vertices.map(detail_cell) };
            arena.set(record, Triangle { corners: vertices.map(corner), details, section });
        }
    }
}

/// A triangle or a node, with the box around what its record holds.
fn fitted(arena: &Arena, reference: Reference) -> Child {
    if reference.is_node() {
        Child::of_node(reference.record(), arena.get(reference.record()))
    } else {
        Child::new(reference, Aabb::around(arena.get::<Triangle>(reference.record()).positions()))
    }
}

/// Octahedral. Twin of the one in `shaders/common/packing.wgsl`.
fn pack_direction(direction: Vec3) -> u32 {
    let flat = direction.xy() / direction.abs().element_sum();
    let folded = if direction.z < 0.0 { (Vec2::ONE - flat.yx().abs()).copysign(flat) } else { flat };
    if flat.is_finite() { bytemuck::cast((folded * 32767.0).round().as_i16vec2()) } else { NO_NORMAL }
}
