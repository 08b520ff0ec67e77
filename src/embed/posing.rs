//! Clips, nodes and robots' joints in a [`Scene`].

use glam::{Affine3A, DAffine3, DVec3};

use super::{Joint, ObjectError, ObjectId, Scene, object::Object, scene::check_place};
use crate::{animation::Animator, asset::Transform, command::CommandError};

impl Scene {
    /// A model's animator, to play its clips.
    pub fn animator(&mut self, object: ObjectId) -> Result<&mut Animator, ObjectError> {
        self.edit(object)?.animator.as_deref_mut().ok_or(ObjectError::WrongKind("a model"))
    }

    /// A model's first node of this name.
    pub fn joint(&self, object: ObjectId, name: &str) -> Result<Joint, ObjectError> {
        let animator = self.objects.get(object.0).ok_or(ObjectError::Gone)?.animator.as_deref();
        let skeleton = animator.ok_or(ObjectError::WrongKind("a model"))?.skeleton();
        let known =
            || skeleton.nodes().iter().map(|node| node.name.clone()).filter(|name| !name.is_empty()).take(64).collect();
        let node = skeleton.find(name).ok_or_else(|| ObjectError::UnknownNode { name: name.into(), known: known() })?;
        Ok(Joint { object, node, rest: skeleton.nodes()[node].rest })
    }

    /// Holds a joint at this place in its parent, whatever the clips say.
    pub fn pose(&mut self, joint: Joint, transform: Transform) -> Result<(), ObjectError> {
        self.animator(joint.object)?;
        if !self.accepts(check_place(transform).map_err(|_| CommandError::BadNumber("pose"))) {
            return Ok(());
        }
        self.animator(joint.object)?.pose_node(joint.node, Some(transform)).map_err(|_| ObjectError::Gone)
    }

    /// Where a joint is in the world, as of the last update.
    pub fn world_from_joint(&self, joint: Joint) -> Result<Affine3A, ObjectError> {
        let place = |object: &Object| {
            Some(object.place_from(DVec3::ZERO) * object.animator.as_deref()?.model_from_node(joint.node)?)
        };
        self.objects.get(joint.object.0).and_then(place).ok_or(ObjectError::Gone)
    }

    /// The same after all changes so far, and in double precision: where to put a camera that a robot carries.
    pub fn locate(&mut self, joint: Joint) -> Result<DAffine3, ObjectError> {
        let object = self.edit(joint.object)?;
        let animator = object.animator.as_deref_mut().ok_or(ObjectError::Gone)?;
        object.is_posed |= animator.update();
        let model_from_node = animator.model_from_node(joint.node).ok_or(ObjectError::Gone)?;
        let world_from_model =
            DAffine3::from_translation(object.origin) * Affine3A::from(object.transform).as_daffine3();
        Ok(world_from_model * model_from_node.as_daffine3())
    }

    /// Poses a robot, with a value for each of its [free joints](crate::asset::Robot::joints).
    pub fn set_joints(&mut self, object: ObjectId, values: &[f32]) -> Result<(), ObjectError> {
        let robot = self.edit(object)?.robot.clone().ok_or(ObjectError::WrongKind("a robot"))?;
        if values.len() != robot.joints().len() {
            return Err(ObjectError::JointCount { given: values.len(), joints: robot.joints().len() });
        }
        let is_finite = values.iter().all(|value| value.is_finite());
        if self.accepts(if is_finite { Ok(()) } else { Err(CommandError::BadNumber("pose")) }) {
            let animator = self.animator(object)?;
            robot.poses(values).for_each(|(node, transform)| _ = animator.pose_node(node, Some(transform)));
        }
        Ok(())
    }
}
