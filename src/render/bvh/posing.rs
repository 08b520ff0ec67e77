//! Morphing and skinning on the CPU, for a posed mesh's own tree. Twin of `shaders/mesh/deform.wgsl`.

use glam::{Affine3, Mat3, Vec3, Vec4};

use crate::{asset::MeshData, render::resources::Attributes};

#[derive(Default)]
pub struct PosedVertices {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
}

impl PosedVertices {
    /// Returns the attributes in this pose.
    pub fn pose<'a>(
        &'a mut self,
        data: &MeshData,
        rest: Attributes<'a>,
        joints: &[Affine3],
        weights: &[f32],
    ) -> Attributes<'a> {
        rest.positions.clone_into(&mut self.positions);
        rest.normals.clone_into(&mut self.normals);
        rest.tangents.clone_into(&mut self.tangents);
        for (target, &weight) in data.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            self.positions.iter_mut().zip(&target.positions).for_each(|(own, offset)| *own += offset * weight);
            self.normals.iter_mut().zip(&target.normals).for_each(|(own, offset)| *own += offset * weight);
            self.tangents
                .iter_mut()
                .zip(&target.tangents)
                .for_each(|(own, offset)| *own += offset.extend(0.0) * weight);
        }
        for vertex in 0..self.positions.len() {
            if let Some(skin) = skin_of(data, vertex, joints) {
                self.skin(vertex, skin);
            }
        }
        // A builder cannot sort what is not finite.
        self.positions.iter_mut().filter(|position| !position.is_finite()).for_each(|position| *position = Vec3::ZERO);
        Attributes { positions: &self.positions, normals: &self.normals, tangents: &self.tangents, ..rest }
    }

    fn skin(&mut self, vertex: usize, Affine3 { matrix3, translation }: Affine3) {
        let (Mat3 { x_axis: x, y_axis: y, z_axis: z }, handedness) = (matrix3, matrix3.determinant().signum());
        self.positions[vertex] = matrix3 * self.positions[vertex] + translation;
        if let Some(normal) = self.normals.get_mut(vertex) {
            *normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal * handedness;
        }
        if let Some(tangent) = self.tangents.get_mut(vertex) {
            *tangent = (matrix3 * tangent.truncate()).extend(tangent.w * handedness);
        }
    }
}

/// The weighted mean of a vertex's joints, if it has any.
fn skin_of(data: &MeshData, vertex: usize, joints: &[Affine3]) -> Option<Affine3> {
    let influences = data.influences.iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
    let (mut axes, mut translation, mut total) = (Mat3::ZERO, Vec3::ZERO, 0.0);
    for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0) {
        let joint = joints.get(usize::from(joint))?;
        (axes, translation, total) =
            (axes + joint.matrix3 * weight, translation + joint.translation * weight, total + weight);
    }
    (total > 0.0).then(|| Affine3 { matrix3: axes / total, translation: translation / total })
}
