//! A model's parts in a [`Scene`]: finding, styling, outlining and moving its nodes.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};

use super::{Joint, ObjectError, ObjectId, PartStyle, Scene, object::Object, piece::Piece};
use crate::{
    asset::{Aabb, Node},
    command::{CommandError, Outline, ProxyId, checks::check_tint},
};

/// A whole object, or a model's node with all below it. Both convert into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PartId {
    pub(super) object: ObjectId,
    pub(super) node: Option<usize>,
}

impl From<ObjectId> for PartId {
    fn from(object: ObjectId) -> Self {
        Self { object, node: None }
    }
}

impl From<Joint> for PartId {
    fn from(joint: Joint) -> Self {
        Self { object: joint.object, node: Some(joint.node) }
    }
}

impl PartId {
    /// The object that it is, or is in.
    pub fn object(&self) -> ObjectId {
        self.object
    }

    /// Its index in the model's [nodes](crate::asset::Skeleton::nodes), unless it is the whole.
    pub fn node(&self) -> Option<usize> {
        self.node
    }
}

impl Object {
    fn nodes(&self) -> &[Node] {
        self.animator.as_deref().map_or(&[], |animator| animator.skeleton().nodes())
    }

    /// Tells whether a piece is at or below any of these parts.
    fn branches(&self, roots: &[PartId]) -> impl Fn(&Piece) -> bool + use<> {
        let (mut is_root, mut is_whole) = (vec![false; self.nodes().len()], false);
        roots.iter().for_each(|root| *root.node.and_then(|node| is_root.get_mut(node)).unwrap_or(&mut is_whole) = true);
        let is_outside = self.animator.as_deref().map(|animator| animator.skeleton().shown_nodes(|node| is_root[node]));
        move |piece| {
            is_whole || piece.node.zip(is_outside.as_ref()).is_some_and(|(node, all)| all.get(node) == Some(&false))
        }
    }

    fn world_from_model(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * Affine3A::from(self.transform).as_daffine3()
    }
}

impl Scene {
    pub(super) fn object_with(&self, part: PartId) -> Result<&Object, ObjectError> {
        let has_node = |object: &&Object| part.node.is_none_or(|node| node < object.nodes().len());
        self.objects.get(part.object.0).filter(has_node).ok_or(ObjectError::Gone)
    }

    /// The node that a [hit's proxy](crate::command::Hit::proxy) stands at, or its object if that is no model.
    pub fn part_of(&self, proxy: ProxyId) -> Option<PartId> {
        self.owners.get(&proxy).map(|&(object, node)| PartId { object, node })
    }

    /// All of a model's nodes, in the order of their indices. Any other object has none.
    pub fn parts(&self, object: ObjectId) -> Result<impl Iterator<Item = PartId> + use<>, ObjectError> {
        Ok((0..self.object_with(object.into())?.nodes().len()).map(move |node| PartId { object, node: Some(node) }))
    }

    /// A node's name, or if it has none, that of the nearest above it that has: a robot's link. It is empty for a whole object.
    pub fn part_name(&self, part: impl Into<PartId>) -> Result<&str, ObjectError> {
        let part = part.into();
        let nodes = self.object_with(part)?.nodes();
        let mut names =
            std::iter::successors(part.node, |&node| nodes[node].parent).map(|node| nodes[node].name.as_str());
        Ok(names.find(|name| !name.is_empty()).unwrap_or_default())
    }

    /// The style that a part was given itself.
    pub fn style(&self, part: impl Into<PartId>) -> Result<PartStyle, ObjectError> {
        let part = part.into();
        Ok(self.object_with(part)?.styles.get(&part.node).cloned().unwrap_or_default())
    }

    /// Hides, tints, restyles or ghosts a part. Other objects of the same model are not touched, and nothing is copied.
    pub fn set_style(&mut self, part: impl Into<PartId>, style: PartStyle) -> Result<(), ObjectError> {
        let part = part.into();
        self.object_with(part)?;
        self.edit_if(check_tint(style.whole_tint().into()), part.object, |object| {
            object.styles.insert(part.node, style);
            object.has_new_styles = true;
        })
    }

    /// Changes some of a part's style: `scene.edit_style(part, |style| style.ghost = Some(0.2))`.
    pub fn edit_style(
        &mut self,
        part: impl Into<PartId>,
        edit: impl FnOnce(&mut PartStyle),
    ) -> Result<(), ObjectError> {
        let part = part.into();
        let mut style = self.style(part)?;
        edit(&mut style);
        self.set_style(part, style)
    }

    /// An outline for [`View::outline`](crate::command::View::outline), around these parts' meshes as of the last update.
    pub fn outline_parts(&self, parts: impl IntoIterator<Item = PartId>) -> Outline {
        let mut parts: Vec<_> = parts.into_iter().filter(|&part| self.object_with(part).is_ok()).collect();
        parts.sort_by_key(|part| part.object.0);
        Outline::new(parts.chunk_by(|a, b| a.object == b.object).flat_map(|parts| {
            let object = &self.objects[parts[0].object.0.index];
            let is_wanted = object.branches(parts);
            object.pieces.iter().filter(move |piece| is_wanted(piece)).filter_map(|piece| piece.proxy)
        }))
    }

    /// The box around a part, measured from a point of the world.
    pub fn part_bounds(&self, part: impl Into<PartId>, origin: DVec3) -> Result<Aabb, ObjectError> {
        let part = part.into();
        self.object_with(part).map(|object| object.bounds_from(origin, object.branches(&[part])))
    }

    /// The middle of a part's box in the world, and how the part is turned: where a gizmo for it goes.
    pub fn pivot(&self, part: impl Into<PartId>) -> Result<(DVec3, Quat), ObjectError> {
        let part = part.into();
        let object = self.object_with(part)?;
        let model_from_node =
            part.node.and_then(|node| object.animator.as_deref()?.model_from_node(node)).unwrap_or_default();
        let (_, rotation, place) =
            (object.world_from_model() * model_from_node.as_daffine3()).to_scale_rotation_translation();
        let bounds = self.part_bounds(part, object.origin)?;
        let middle = if bounds.is_empty() { place } else { object.origin + bounds.center().as_dvec3() };
        Ok((middle, if rotation.is_finite() { rotation.normalize() } else { DQuat::IDENTITY }.as_quat()))
    }

    /// Moves, turns and scales a part by a transform of the world, such as a gizmo's step. A node is then held there, as by
    /// [`pose`](Self::pose).
    pub fn move_part(&mut self, part: impl Into<PartId>, step: DAffine3) -> Result<(), ObjectError> {
        let part = part.into();
        self.object_with(part)?;
        let object = self.edit(part.object)?;
        let world_from_model = object.world_from_model();
        let Some(node) = part.node else {
            let moved = DAffine3::from_translation(-object.origin) * step * world_from_model;
            return self.set_transform(part.object, moved.as_affine3a().into());
        };
        // The step is about where the part is seen, and an exploded view has shifted that.
        let is_below = object.branches(&[part]);
        let shift = object.pieces.iter().find(|piece| is_below(piece)).map_or(Vec3::ZERO, |piece| piece.shift);
        let world_from_model = world_from_model * DAffine3::from_translation(shift.into());
        let Node { parent, rest, .. } = object.nodes()[node];
        let animator = object.animator.as_deref_mut().ok_or(ObjectError::Gone)?;
        object.is_posed |= animator.update();
        let in_world = |node: Option<usize>| {
            world_from_model * node.and_then(|node| animator.model_from_node(node)).unwrap_or_default().as_daffine3()
        };
        let moved = in_world(parent).inverse() * step * in_world(Some(node));
        self.pose(Joint { object: part.object, node, rest }, moved.as_affine3a().into())
    }

    /// Moves each of a model's meshes away from the model's middle, by this many times its distance. 0 puts them back.
    pub fn explode(&mut self, object: ObjectId, amount: f32) -> Result<(), ObjectError> {
        let check = if amount.is_finite() { Ok(()) } else { Err(CommandError::BadNumber("explosion")) };
        self.edit_if(check, object, |object| {
            object.animator.iter_mut().for_each(|animator| _ = animator.update());
            object.pieces.iter_mut().for_each(|piece| piece.shift = Vec3::ZERO);
            let boxes: Vec<_> = object
                .pieces
                .iter()
                .map(|piece| piece.bounds(Affine3A::IDENTITY, object.animator.as_deref()))
                .collect();
            let middle = boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union).center();
            for (piece, bounds) in object.pieces.iter_mut().zip(boxes).filter(|(_, bounds)| !bounds.is_empty()) {
                piece.shift = (bounds.center() - middle) * amount;
            }
            object.is_posed = true;
        })
    }
}
