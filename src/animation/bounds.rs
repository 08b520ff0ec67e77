use glam::{Affine3, Affine3A, Vec3};

use super::Animator;
use crate::asset::{Aabb, MeshData, MeshPart, Model, PartKind};

/// The box around a model's shown scene in an animator's pose. It visits every vertex.
pub fn posed_bounds(model: &Model, animator: &Animator) -> Aabb {
    let is_shown = model.skeleton.shown_nodes(|node| model.skeleton.nodes()[node].is_hidden);
    let part_bounds = model.parts().iter().filter(|part| is_shown.get(part.node) == Some(&true)).filter_map(|part| {
        if let PartKind::Points(cloud) = &part.kind {
            return Some(cloud.bounds().transformed(&animator.model_from_node(part.node)?));
        }
        let PartKind::Mesh(shown) = &part.kind else { return None };
        let model_from_mesh =
            if shown.skin.is_none() { animator.model_from_node(part.node)? } else { Affine3A::IDENTITY };
        let posed = posed_positions(shown, part.node, animator);
        if shown.instances.is_empty() {
            return Some(Aabb::around(posed.map(|position| model_from_mesh.transform_point3(position))));
        }
        let own = Aabb::around(posed);
        shown.instances.iter().map(|instance| own.transformed(&(model_from_mesh * *instance))).reduce(Aabb::union)
    });
    part_bounds.fold(Aabb::EMPTY, Aabb::union)
}

/// Before its node's transform, and its instances'.
pub(crate) fn posed_mesh_bounds(part: &MeshPart, node: usize, animator: &Animator) -> Aabb {
    Aabb::around(posed_positions(part, node, animator))
}

fn posed_positions<'a>(part: &'a MeshPart, node: usize, animator: &'a Animator) -> impl Iterator<Item = Vec3> + 'a {
    let joints: Vec<_> = part.skin.iter().flat_map(|skin| animator.joint_matrices(skin)).collect();
    let (data, weights) = (part.mesh.data(), animator.morph_weights(node));
    (0..data.positions.len()).map(move |vertex| posed_position(data, vertex, &joints, weights))
}

/// Twin of `deform` in `shaders/mesh/deform.wgsl`.
fn posed_position(data: &MeshData, vertex: usize, joints: &[Affine3], morph_weights: &[f32]) -> Vec3 {
    let offsets = data.morph_targets.iter().zip(morph_weights);
    let morphed = data.positions[vertex]
        + offsets.filter_map(|(target, weight)| Some(*target.positions.get(vertex)? * *weight)).sum::<Vec3>();
    let (mut sum, mut total) = (Vec3::ZERO, 0.0);
    for influences in data.influences.iter().map(|set| set[vertex]) {
        for (joint, weight) in influences.joints.into_iter().zip(influences.weights) {
            if let Some(matrix) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                sum += matrix.transform_point3(morphed) * weight;
                total += weight;
            }
        }
    }
    if total > 0.0 { sum / total } else { morphed }
}
