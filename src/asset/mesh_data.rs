use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// What a section's indices join into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Two indices each, one pixel wide.
    Lines,
    /// One index each, one pixel large.
    Points,
}

impl Topology {
    /// Indices in one triangle, line or point.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// The part of a mesh that one material covers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// A range of [`MeshData::indices`].
    pub indices: Range<u32>,
    /// What they join into.
    pub topology: Topology,
}

impl Section {
    /// These indices, joined in this way.
    pub fn new(indices: Range<u32>, topology: Topology) -> Self {
        Self { indices, topology }
    }
}

/// A coarser version of a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lod {
    /// It is drawn while the bounding sphere's projected diameter, over the view's larger dimension, is below this.
    pub screen_size: f32,
    /// A range of [`MeshData::indices`] for each section.
    pub sections: Vec<Range<u32>>,
}

impl Lod {
    /// These ranges, below this size.
    pub fn new(screen_size: f32, sections: Vec<Range<u32>>) -> Self {
        Self { screen_size, sections }
    }
}

/// Four joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Influences {
    /// Indices into the pose's joints.
    pub joints: [u16; 4],
    /// Their shares. A vertex's weights need not sum to one; if all are zero, no joint moves it.
    pub weights: [f32; 4],
}

/// Offsets that a morph weight of one adds to each vertex. An empty list adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to positions.
    pub positions: Vec<Vec3>,
    /// Added to normals.
    pub normals: Vec<Vec3>,
    /// Added to tangents.
    pub tangents: Vec<Vec3>,
}

/// The makings of a [`Mesh`](super::Mesh). Each vertex attribute is empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Where there are none, or they are zero, triangles are shaded flat, and lines and points are unlit.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`. Where there are none, a normal map follows each triangle's UVs.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA in `0..=1`, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// Any number of sets of four joints.
    pub influences: Vec<Vec<Influences>>,
    /// Any number of morph targets.
    pub morph_targets: Vec<MorphTarget>,
    /// The indices of all sections and levels of detail.
    pub indices: Vec<u32>,
    /// The sections at full detail.
    pub sections: Vec<Section>,
    /// Coarser levels, from fine to coarse.
    pub lods: Vec<Lod>,
}

impl MeshData {
    /// One section of the given topology.
    pub fn new(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        let sections = vec![Section { indices: 0..indices.len() as u32, topology }];
        Self { positions, indices, sections, ..Self::default() }
    }

    /// Adds another mesh's sections after these. Levels of detail are dropped: add them last.
    pub fn append(&mut self, other: &Self) {
        let first = self.append_vertices_and_indices(other);
        self.lods.clear();
        self.sections.extend(
            other.sections.iter().map(|section| Section { indices: shifted(&section.indices, first), ..*section }),
        );
    }

    /// Adds another mesh, with as many sections, as the coarsest level of detail.
    pub fn append_lod(&mut self, screen_size: f32, other: &Self) {
        let first = self.append_vertices_and_indices(other);
        let sections = other.sections.iter().map(|section| shifted(&section.indices, first)).collect();
        self.lods.push(Lod { screen_size, sections });
    }

    /// Moves the vertices. The transform should not mirror, as triangles keep their winding.
    #[must_use]
    pub fn transformed(mut self, transform: impl Into<Affine3A>) -> Self {
        let matrix = transform.into();
        let normal_matrix = matrix.matrix3.inverse().transpose();
        for position in &mut self.positions {
            *position = matrix.transform_point3(*position);
        }
        for normal in &mut self.normals {
            *normal = (normal_matrix * *normal).normalize_or_zero();
        }
        for tangent in &mut self.tangents {
            *tangent = (matrix.matrix3 * tangent.truncate()).normalize_or_zero().extend(tangent.w);
        }
        for target in &mut self.morph_targets {
            target.normals.iter_mut().for_each(|offset| *offset = normal_matrix * *offset);
            target
                .positions
                .iter_mut()
                .chain(&mut target.tangents)
                .for_each(|offset| *offset = matrix.matrix3 * *offset);
        }
        self
    }

    /// Returns where the other mesh's indices start.
    fn append_vertices_and_indices(&mut self, other: &Self) -> u32 {
        let counts = (self.positions.len(), other.positions.len());
        self.positions.extend(&other.positions);
        append_attribute(&mut self.normals, &other.normals, counts, Vec3::ZERO);
        append_attribute(&mut self.tangents, &other.tangents, counts, Vec4::ZERO);
        append_attribute(&mut self.colors, &other.colors, counts, Vec4::ONE);
        for (ours, theirs) in self.uvs.iter_mut().zip(&other.uvs) {
            append_attribute(ours, theirs, counts, Vec2::ZERO);
        }
        self.influences.resize(self.influences.len().max(other.influences.len()), Vec::new());
        for (set, ours) in self.influences.iter_mut().enumerate() {
            let theirs = other.influences.get(set).map_or(&[][..], Vec::as_slice);
            append_attribute(ours, theirs, counts, Influences::default());
        }
        let still = MorphTarget::default();
        self.morph_targets.resize(self.morph_targets.len().max(other.morph_targets.len()), still.clone());
        for (target, ours) in self.morph_targets.iter_mut().enumerate() {
            let theirs = other.morph_targets.get(target).unwrap_or(&still);
            append_attribute(&mut ours.positions, &theirs.positions, counts, Vec3::ZERO);
            append_attribute(&mut ours.normals, &theirs.normals, counts, Vec3::ZERO);
            append_attribute(&mut ours.tangents, &theirs.tangents, counts, Vec3::ZERO);
        }
        let first = self.indices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| index.saturating_add(counts.0 as u32)));
        first
    }
}

fn shifted(range: &Range<u32>, by: u32) -> Range<u32> {
    range.start + by..range.end + by
}

/// An attribute that only one side has is filled in for the other.
fn append_attribute<T: Copy>(ours: &mut Vec<T>, theirs: &[T], (our_count, their_count): (usize, usize), absent: T) {
    if ours.is_empty() && theirs.is_empty() {
        return;
    }
    if ours.is_empty() {
        ours.resize(our_count, absent);
    }
    if theirs.is_empty() { ours.extend(std::iter::repeat_n(absent, their_count)) } else { ours.extend(theirs) }
}
