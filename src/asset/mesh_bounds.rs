use glam::{Affine3, Vec3, Vec3A};

use super::{Aabb, MeshData, Section, Sphere};

/// What culling and sorting need to know of a mesh's vertices.
#[derive(Debug)]
pub(crate) struct MeshBounds {
    pub aabb: Aabb,
    pub sphere: Sphere,
    pub section_centers: Vec<Vec3>,
    /// Each joint that moves any vertex, with a sphere around those.
    joint_spheres: Vec<(usize, Sphere)>,
    has_unweighted_vertices: bool,
    /// The farthest that each morph target moves a vertex.
    morph_reach: Vec<f32>,
}

impl MeshBounds {
    pub fn of(data: &MeshData) -> Self {
        let morph_reach = data.morph_targets.iter().map(|target| farthest(&target.positions, Vec3::ZERO));
        Self::measure(data, &data.positions, morph_reach.collect(), |section, _| {
            center_of(data, &data.positions, section)
        })
    }

    /// The bounds of the same mesh with other positions.
    pub fn moved_to(&self, data: &MeshData, positions: &[Vec3]) -> Self {
        // A lone section is taken to use every vertex, which saves a walk over the indices.
        let center = |section: &Section, aabb: Aabb| {
            if data.sections.len() == 1 { aabb.center() } else { center_of(data, positions, section) }
        };
        Self::measure(data, positions, self.morph_reach.clone(), center)
    }

    fn measure(
        data: &MeshData,
        positions: &[Vec3],
        morph_reach: Vec<f32>,
        center: impl Fn(&Section, Aabb) -> Vec3,
    ) -> Self {
        let (min, max) = positions.iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), &position| {
            (min.min(position.into()), max.max(position.into()))
        });
        let aabb = Aabb { min: min.into(), max: max.into() };
        let (joint_spheres, has_unweighted_vertices) = measure_joints(data, positions);
        Self {
            aabb,
            // A transform may multiply it by as much again.
            sphere: Sphere::new(aabb.center().into(), farthest(positions, aabb.center())).within(1e15),
            section_centers: data.sections.iter().map(|section| center(section, aabb)).collect(),
            joint_spheres,
            has_unweighted_vertices,
            morph_reach,
        }
    }

    pub fn joint_count(&self) -> usize {
        self.joint_spheres.last().map_or(0, |(joint, _)| joint + 1)
    }

    /// A sphere around the posed mesh, found without touching a vertex: a skinned vertex is a weighted mean of points
    /// that each lie in one joint's sphere.
    pub fn posed_sphere(&self, joints: &[Affine3], morph_weights: &[f32]) -> Sphere {
        let reach: f32 = self.morph_reach.iter().zip(morph_weights).map(|(reach, weight)| reach * weight.abs()).sum();
        let morphed = |sphere: Sphere| Sphere::new(sphere.center(), sphere.radius() + reach);
        if joints.is_empty() || self.joint_spheres.is_empty() {
            return morphed(self.sphere);
        }
        let mut around =
            if self.has_unweighted_vertices { morphed(self.sphere).union_with(Sphere::NO_BOX) } else { Sphere::NO_BOX };
        for four in self.joint_spheres.chunks(4) {
            let lanes: [_; 4] = std::array::from_fn(|lane| four[lane.min(four.len() - 1)]);
            let matrices = lanes.map(|(joint, _)| joints.get(joint).unwrap_or(&Affine3::IDENTITY));
            let (moved, _) = Sphere::transform_four(lanes.map(|(_, sphere)| sphere.padded(reach)), matrices);
            around = moved.iter().fold(around, |around, sphere| sphere.union_with(around));
        }
        let [min, max] = around;
        Sphere::new(min.midpoint(max), min.distance(max) / 2.0)
    }
}

fn center_of(data: &MeshData, positions: &[Vec3], section: &Section) -> Vec3 {
    let indices = &data.indices[section.indices.start as usize..section.indices.end as usize];
    Aabb::around(indices.iter().map(|&index| positions[index as usize])).center()
}

/// The greatest distance of any point from a centre.
fn farthest(points: &[Vec3], center: Vec3) -> f32 {
    // Floats that are not negative are ordered as their bits, and a maximum of integers is vectorised.
    let squared = points.iter().map(|&point| (point - center).length_squared().to_bits() as i32).fold(0, i32::max);
    f32::from_bits(squared as u32).sqrt()
}

/// Returns the joints' spheres, and whether any vertex has no joint.
fn measure_joints(data: &MeshData, positions: &[Vec3]) -> (Vec<(usize, Sphere)>, bool) {
    if data.influences.is_empty() {
        return (Vec::new(), true);
    }
    let mut boxes = Vec::new();
    let mut has_unweighted_vertices = false;
    for (vertex, &position) in positions.iter().enumerate() {
        let influences = data.influences.iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
        let mut is_weighted = false;
        for joint in influences.filter(|(_, weight)| *weight > 0.0).map(|(joint, _)| usize::from(joint)) {
            boxes.resize(boxes.len().max(joint + 1), Aabb::EMPTY);
            boxes[joint] = boxes[joint].union(Aabb { min: position, max: position });
            is_weighted = true;
        }
        has_unweighted_vertices |= !is_weighted;
    }
    let used = boxes.into_iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
    (
        used.map(|(joint, bounds)| (joint, Sphere::new(bounds.center().into(), bounds.radius()))).collect(),
        has_unweighted_vertices,
    )
}
