use std::{fmt, ops::Range, sync::Arc};

use glam::{Affine3, Vec3, Vec3A};

use super::{Aabb, AssetError, MeshData, Sphere, Topology, unpack_affine};

/// Levels of detail in one mesh, the full one included. At half the triangles a level, the last has under 1%.
pub(crate) const MAX_LODS: usize = 8;

/// Checked geometry, with its bounds.
pub struct Mesh {
    data: MeshData,
    bounds: Aabb,
    sphere: Sphere,
    section_centers: Vec<Vec3>,
    /// Around the vertices that each joint moves, if it moves any.
    joint_spheres: Vec<Option<Sphere>>,
    has_unweighted_vertices: bool,
    /// The farthest that each morph target moves a vertex.
    morph_reach: Vec<f32>,
}

impl Mesh {
    /// Checks the data and measures it.
    pub fn new(data: MeshData) -> Result<Arc<Self>, AssetError> {
        check_vertices(&data)?;
        check_indices(&data)?;
        let bounds = Aabb::around(data.positions.iter().copied());
        let center = bounds.center();
        let radius = longest(data.positions.iter().map(|position| *position - center));
        let section_centers = data.sections.iter().map(|section| {
            let indices = &data.indices[section.indices.start as usize..section.indices.end as usize];
            Aabb::around(indices.iter().map(|&index| data.positions[index as usize])).center()
        });
        let (joint_spheres, has_unweighted_vertices) = measure_joints(&data);
        Ok(Arc::new(Self {
            bounds,
            // A transform may multiply it by as much again.
            sphere: Sphere::new(center.into(), radius).within(1e15),
            section_centers: section_centers.collect(),
            joint_spheres,
            has_unweighted_vertices,
            morph_reach: data.morph_targets.iter().map(|target| longest(target.positions.iter().copied())).collect(),
            data,
        }))
    }

    /// What it was made from.
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The box around its vertices, unposed.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// How many joints a pose must have to skin it.
    pub fn joint_count(&self) -> usize {
        self.joint_spheres.len()
    }

    /// How many triangles it has at full detail.
    pub fn triangle_count(&self) -> usize {
        let sections = self.data.sections.iter().filter(|section| section.topology == Topology::Triangles);
        sections.map(|section| section.indices.len() / 3).sum()
    }

    pub(crate) fn sphere(&self) -> Sphere {
        self.sphere
    }

    pub(crate) fn section_center(&self, section: usize) -> Vec3 {
        self.section_centers[section]
    }

    pub(crate) fn lod_count(&self) -> usize {
        self.data.lods.len() + 1
    }

    pub(crate) fn index_range(&self, lod: usize, section: usize) -> Range<u32> {
        match lod {
            0 => self.data.sections[section].indices.clone(),
            _ => self.data.lods[lod - 1].sections[section].clone(),
        }
    }

    /// A sphere around the posed mesh, found without touching a vertex: a skinned vertex is a weighted mean of points
    /// that each lie in one joint's sphere.
    pub(crate) fn posed_sphere(&self, joints: &[Affine3], morph_weights: &[f32]) -> Sphere {
        let reach: f32 = self.morph_reach.iter().zip(morph_weights).map(|(reach, weight)| reach * weight.abs()).sum();
        let morphed = |sphere: Sphere| Sphere::new(sphere.center(), sphere.radius() + reach);
        if joints.is_empty() || self.joint_spheres.is_empty() {
            return morphed(self.sphere);
        }
        let moved = self
            .joint_spheres
            .iter()
            .zip(joints)
            .filter_map(|(sphere, joint)| sphere.map(|sphere| morphed(sphere).transformed(&unpack_affine(joint))));
        let unmoved = self.has_unweighted_vertices.then(|| morphed(self.sphere));
        let (min, max) = moved.chain(unmoved).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), sphere| {
            (min.min(sphere.center() - sphere.radius()), max.max(sphere.center() + sphere.radius()))
        });
        Sphere::new(min.midpoint(max), min.distance(max) / 2.0)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (vertices, sections) = (self.data.positions.len(), self.data.sections.len());
        f.debug_struct("Mesh").field("vertices", &vertices).field("sections", &sections).finish_non_exhaustive()
    }
}

fn longest(vectors: impl Iterator<Item = Vec3>) -> f32 {
    vectors.map(Vec3::length_squared).fold(0.0, f32::max).sqrt()
}

fn check_vertices(data: &MeshData) -> Result<(), AssetError> {
    let count = data.positions.len();
    if count == 0 {
        return Err(AssetError::Empty("the list of positions"));
    }
    let optional = |what, found| if found == 0 { Ok(()) } else { AssetError::check_length(what, found, count) };
    AssetError::check_finite("position", data.positions.iter().map(|position| position.is_finite()))?;
    optional("the list of normals", data.normals.len())?;
    optional("the list of tangents", data.tangents.len())?;
    optional("the list of colours", data.colors.len())?;
    data.uvs.iter().try_for_each(|uvs| optional("a set of UVs", uvs.len()))?;
    for set in &data.influences {
        AssetError::check_length("a set of influences", set.len(), count)?;
        AssetError::check_finite("joint weight", set.iter().map(|one| one.weights.iter().all(|w| w.is_finite())))?;
    }
    for target in &data.morph_targets {
        for offsets in [&target.positions, &target.normals, &target.tangents] {
            optional("a morph target", offsets.len())?;
            AssetError::check_finite("morph offset", offsets.iter().map(|offset| offset.is_finite()))?;
        }
    }
    Ok(())
}

fn check_indices(data: &MeshData) -> Result<(), AssetError> {
    let Some(&greatest) = data.indices.iter().max().filter(|_| !data.sections.is_empty()) else {
        return Err(AssetError::Empty("the list of indices or sections"));
    };
    AssetError::check_index("a vertex index", greatest as usize, data.positions.len())?;
    if data.lods.len() >= MAX_LODS {
        return Err(AssetError::TooManyLods { found: data.lods.len() + 1, limit: MAX_LODS });
    }
    if !data.lods.is_sorted_by(|finer, coarser| finer.screen_size >= coarser.screen_size) {
        return Err(AssetError::Unordered("the screen sizes of the levels of detail"));
    }
    for lod in &data.lods {
        AssetError::check_length("a level of detail's list of sections", lod.sections.len(), data.sections.len())?;
    }
    let full = data.sections.iter().map(|section| &section.indices);
    for range in full.chain(data.lods.iter().flat_map(|lod| &lod.sections)) {
        if range.start > range.end {
            return Err(AssetError::Unordered("the ends of a section"));
        }
        AssetError::check_index("a section's last index", range.end.saturating_sub(1) as usize, data.indices.len())?;
    }
    Ok(())
}

/// Returns each joint's sphere, and whether any vertex has no joint.
fn measure_joints(data: &MeshData) -> (Vec<Option<Sphere>>, bool) {
    let mut boxes = Vec::new();
    let mut has_unweighted_vertices = false;
    for (vertex, &position) in data.positions.iter().enumerate() {
        let influences = data.influences.iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
        let mut is_weighted = false;
        for joint in influences.filter(|(_, weight)| *weight > 0.0).map(|(joint, _)| usize::from(joint)) {
            boxes.resize(boxes.len().max(joint + 1), Aabb::EMPTY);
            boxes[joint] = boxes[joint].union(Aabb { min: position, max: position });
            is_weighted = true;
        }
        has_unweighted_vertices |= !is_weighted;
    }
    let sphere = |bounds: Aabb| (!bounds.is_empty()).then(|| Sphere::new(bounds.center().into(), bounds.radius()));
    (boxes.into_iter().map(sphere).collect(), has_unweighted_vertices)
}
