//! The joints of a robot: each turns or slides one node by a single number.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{AssetError, Skeleton, Transform};

/// A joint that a robot can move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RobotJoint {
    /// The joint's own, which need not be its node's.
    pub name: String,
    /// The link that it moves. At a value of 0, that is at rest.
    pub node: usize,
    /// In the node's space.
    pub axis: Vec3,
    /// Whether it slides along its axis, in metres. If not, it turns about it, in radians.
    pub is_prismatic: bool,
    /// The least and greatest value that it is meant for. Nothing holds it to them.
    pub limits: [f32; 2],
}

impl RobotJoint {
    /// One that turns without limits.
    pub fn new(name: impl Into<String>, node: usize, axis: Vec3) -> Self {
        Self { name: name.into(), node, axis, is_prismatic: false, limits: [f32::NEG_INFINITY, f32::INFINITY] }
    }

    pub(crate) fn pose(&self, rest: Transform, value: f32) -> Transform {
        let axis = self.axis.normalize_or_zero();
        if self.is_prismatic {
            Transform { translation: rest.translation + rest.rotation * axis * value, ..rest }
        } else {
            rest.with_rotation(rest.rotation * Quat::from_scaled_axis(axis * value))
        }
    }
}

/// A joint that follows another, as a gripper's second finger does.
#[derive(Clone, Debug, PartialEq)]
pub struct Mimic {
    /// The one that follows.
    pub joint: RobotJoint,
    /// The index of the free joint that it follows.
    pub leader: usize,
    /// Its value is the leader's times this.
    pub multiplier: f32,
}

/// A skeleton's joints, in the order in which their values are given.
#[derive(Debug)]
pub struct Robot {
    skeleton: Arc<Skeleton>,
    joints: Vec<RobotJoint>,
    mimics: Vec<Mimic>,
}

impl Robot {
    /// Takes the free joints, and those that follow them.
    pub fn new(skeleton: &Arc<Skeleton>, joints: Vec<RobotJoint>, mimics: Vec<Mimic>) -> Result<Arc<Self>, AssetError> {
        for joint in joints.iter().chain(mimics.iter().map(|mimic| &mimic.joint)) {
            AssetError::check_index("a joint's node", joint.node, skeleton.nodes().len())?;
        }
        mimics
            .iter()
            .try_for_each(|mimic| AssetError::check_index("a mimic joint's leader", mimic.leader, joints.len()))?;
        Ok(Arc::new(Self { skeleton: skeleton.clone(), joints, mimics }))
    }

    /// The free joints.
    pub fn joints(&self) -> &[RobotJoint] {
        &self.joints
    }

    /// Each moved node's place in its parent, given a value for each free joint. Those left out are 0.
    pub fn poses(&self, values: &[f32]) -> impl Iterator<Item = (usize, Transform)> {
        let value = |index: usize| values.get(index).copied().unwrap_or(0.0);
        let free = self.joints.iter().enumerate().map(move |(index, joint)| (joint, value(index)));
        let following = self.mimics.iter().map(move |mimic| (&mimic.joint, value(mimic.leader) * mimic.multiplier));
        free.chain(following)
            .map(|(joint, value)| (joint.node, joint.pose(self.skeleton.nodes()[joint.node].rest, value)))
    }
}
