//! Inverse kinematics: turning nodes so that a limb reaches a point, or a node faces one.

use glam::{Affine3A, Quat, Vec3};

use super::graph_player::share;
use crate::asset::{Skeleton, Transform};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Solver {
    TwoBone { pole: Vec3 },
    LookAt { axis: Vec3, max_angle: f32 },
}

/// A goal for one node, which is met after all clips. Its points are in the model's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ik {
    solver: Solver,
    target: Vec3,
    weight: f32,
}

impl Ik {
    /// For a hand or a foot. Its parent and grandparent turn so that it reaches the target, or points at one that is too
    /// far. The elbow or knee bends towards `pole`.
    pub fn two_bone(target: Vec3, pole: Vec3) -> Self {
        Self { solver: Solver::TwoBone { pole }, target, weight: 1.0 }
    }

    /// For a head or a turret. It turns its own `axis` towards the target, by at most this many radians.
    pub fn look_at(target: Vec3, axis: Vec3, max_angle: f32) -> Self {
        Self { solver: Solver::LookAt { axis, max_angle }, target, weight: 1.0 }
    }

    /// Makes only this share of the turn, to fade it in or out.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight: share(weight), ..self }
    }

    pub(super) fn fits(&self, skeleton: &Skeleton, node: usize) -> bool {
        matches!(self.solver, Solver::LookAt { .. }) || limb_of(skeleton, node).is_some()
    }

    /// Changes local rotations. `model_from_node` is the pose before that. A goal that is not finite does nothing.
    pub(super) fn solve(&self, node: usize, skeleton: &Skeleton, model_from_node: &[Affine3A], pose: &mut [Transform]) {
        // The turn is between two directions in the model, and the node's rotation is in its parent.
        let mut turn = |node: usize, from: Vec3, to: Vec3, max_angle: f32| {
            let parent = skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| model_from_node[parent]);
            let [from, to] = [from, to].map(|way| (parent.matrix3.inverse() * way).try_normalize());
            let Some((from, to)) = from.zip(to) else { return };
            let whole = Quat::IDENTITY.rotate_towards(Quat::from_rotation_arc(from, to), max_angle.max(0.0));
            pose[node].rotation = (Quat::IDENTITY.slerp(whole, self.weight) * pose[node].rotation).normalize();
        };
        let position = |node: usize| Vec3::from(model_from_node[node].translation);
        match (self.solver, limb_of(skeleton, node)) {
            (Solver::LookAt { axis, max_angle }, _) => {
                turn(node, model_from_node[node].transform_vector3(axis), self.target - position(node), max_angle);
            }
            (Solver::TwoBone { pole }, Some([upper, lower])) => {
                let [root, joint, end] = [upper, lower, node].map(position);
                let Some([new_joint, new_end]) = bend([root, joint, end], self.target, pole) else { return };
                let Some((from, to)) = (joint - root).try_normalize().zip((new_joint - root).try_normalize()) else {
                    return;
                };
                // The lower bone is carried along by the upper one's turn.
                let carried = Quat::from_rotation_arc(from, to);
                turn(upper, from, to, f32::MAX);
                turn(lower, end - joint, carried.inverse() * (new_end - new_joint), f32::MAX);
            }
            (Solver::TwoBone { .. }, None) => {}
        }
    }
}

/// A node's grandparent and parent.
fn limb_of(skeleton: &Skeleton, node: usize) -> Option<[usize; 2]> {
    let lower = skeleton.nodes()[node].parent?;
    Some([skeleton.nodes()[lower].parent?, lower])
}

/// The new places of a limb's joint and end, by the law of cosines.
fn bend([root, joint, end]: [Vec3; 3], target: Vec3, pole: Vec3) -> Option<[Vec3; 2]> {
    let (upper, lower, forward) = (root.distance(joint), joint.distance(end), (target - root).try_normalize()?);
    let reach = root.distance(target).min(upper + lower).max((upper - lower).abs());
    let along = (upper * upper - lower * lower + reach * reach) / (2.0 * reach);
    let side = |point: Vec3| (point - root).reject_from_normalized(forward).try_normalize();
    let side = side(pole).or(side(joint)).unwrap_or(forward.any_orthonormal_vector());
    Some([root + forward * along + side * (upper * upper - along * along).max(0.0).sqrt(), root + forward * reach])
}
