//! One object of a [`Scene`](super::Scene), and its way to proxies.

use std::{ops::Range, sync::Arc};

use glam::{Affine3, Affine3A, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::ObjectId;
use crate::{
    animation::{Animator, Change, Controls},
    asset::{Aabb, Content, MeshPart, Model, Robot, Transform},
    command::{CommandError, Instance, Label, Pose, Primitive, ProxyId, SceneId, Writer},
};

/// A mesh, light, camera, emitter or decal of an object. It has at most one proxy.
#[derive(Debug)]
pub(super) struct Piece {
    pub content: Content,
    node: Option<usize>,
    /// If it is instanced.
    pub instances: Option<Vec<Instance>>,
    /// Those of them that have not been sent.
    pub edited: Range<usize>,
    pub proxy: Option<ProxyId>,
    is_shown: bool,
    /// Its mesh or materials have changed.
    pub is_restyled: bool,
    /// Its light, emitter or decal has changed.
    pub is_retuned: bool,
    /// The particles that it is to make at once.
    pub burst: u32,
}

#[derive(Debug)]
pub(super) struct Object {
    pub transform: Transform,
    pub origin: DVec3,
    pub tint: Vec4,
    pub layers: u8,
    pub label: Label,
    pub partition: u32,
    pub pieces: Vec<Piece>,
    /// For its first instances, and those of them that have not been sent.
    pub data: Vec<Vec4>,
    pub edited_data: Range<usize>,
    pub animator: Option<Animator>,
    pub robot: Option<Arc<Robot>>,
    /// Whether its animator has worked out a pose that has not been sent.
    pub is_posed: bool,
    controls: Option<Controls>,
    /// Of a trail: its last point, and the index of its next segment.
    pub trail: Option<(Vec3, usize)>,
    pub is_listed: bool,
    /// The transform, tint and layers that its proxies have.
    sent: Option<(Transform, Vec4, u8)>,
    sent_origin: DVec3,
    sent_label: Label,
    sent_partition: u32,
}

/// What an object's changes are written with.
pub(super) struct SendContext<'a> {
    pub writer: &'a mut Writer,
    pub scene: SceneId,
    pub owners: &'a mut FxHashMap<ProxyId, ObjectId>,
    pub joints: &'a mut Vec<Affine3>,
}

/// Only what has changed is sent, so that what the host has set through the writer stays.
#[derive(Clone, Copy)]
struct Changes {
    is_posed: bool,
    is_moved: bool,
    is_tinted: bool,
    is_relayered: bool,
}

impl Piece {
    pub fn new(content: Content, node: Option<usize>, instances: Option<Vec<Instance>>) -> Self {
        Self {
            content,
            node,
            instances,
            edited: 0..0,
            proxy: None,
            is_shown: true,
            is_restyled: false,
            is_retuned: false,
            burst: 0,
        }
    }

    /// How many instances it has that can have data.
    pub fn instance_count(&self) -> Option<usize> {
        let has_instances = self.content.mesh().is_some() && !matches!(self.content, Content::Emitter(..));
        has_instances.then(|| self.instances.as_ref().map_or(1, Vec::len))
    }

    fn place(&self, animator: Option<&Animator>) -> Affine3A {
        self.node
            .filter(|_| self.content.follows_node())
            .and_then(|node| animator?.model_from_node(node))
            .unwrap_or_default()
    }
}

impl Object {
    pub fn new(pieces: Vec<Piece>, transform: Transform) -> Self {
        Self {
            transform,
            origin: DVec3::ZERO,
            tint: Vec4::ONE,
            layers: 1,
            label: Label::default(),
            partition: 0,
            pieces,
            data: Vec::new(),
            edited_data: 0..0,
            animator: None,
            robot: None,
            is_posed: false,
            controls: None,
            trail: None,
            is_listed: false,
            sent: None,
            sent_origin: DVec3::ZERO,
            sent_label: Label::default(),
            sent_partition: 0,
        }
    }

    pub fn of_model(model: &Model, transform: Transform) -> Self {
        let pieces = model.parts().iter().map(|part| {
            let content = model.content_of(part, true);
            let instances = match &content {
                Content::InstancedMesh(mesh) => Some(mesh.instances.iter().copied().map(Instance::new).collect()),
                _ => None,
            };
            Piece::new(content, Some(part.node), instances)
        });
        Self {
            animator: Some(Animator::new(&model.skeleton)),
            robot: model.robot.clone(),
            controls: Controls::of(model),
            ..Self::new(pieces.collect(), transform)
        }
    }

    /// Its transform, measured from a point of the world in place of its own origin.
    pub fn place_from(&self, point: DVec3) -> Affine3A {
        let translation = (self.origin - point + self.transform.translation.as_dvec3()).as_vec3();
        Transform { translation, ..self.transform }.into()
    }

    /// As of its last pose, measured from a point of the world.
    pub fn bounds_from(&self, point: DVec3) -> Aabb {
        let boxes =
            self.pieces.iter().filter(|piece| piece.is_shown && piece.instance_count().is_some()).filter_map(|piece| {
                let part = piece.content.mesh()?;
                let posed = self
                    .animator
                    .as_ref()
                    .zip(piece.node)
                    .map(|(animator, node)| crate::animation::posed_mesh_bounds(part, node, animator));
                let (corners, place) = (
                    posed.unwrap_or(part.mesh.bounds()).corners(),
                    self.place_from(point) * piece.place(self.animator.as_ref()),
                );
                let once = [Instance::new(Affine3A::IDENTITY)];
                let places =
                    piece.instances.as_deref().unwrap_or(&once).iter().map(|instance| place * instance.transform());
                Some(Aabb::around(places.flat_map(|place| corners.map(|corner| place.transform_point3(corner)))))
            });
        boxes.fold(Aabb::EMPTY, Aabb::union)
    }

    /// Sends all that has changed. A piece that is refused is skipped, and the first refusal returned.
    pub fn send(&mut self, id: ObjectId, context: &mut SendContext<'_>) -> Result<(), CommandError> {
        let is_posed = self.animator.as_mut().is_some_and(Animator::update) | std::mem::take(&mut self.is_posed);
        if let (Some(controls), Some(animator)) = (&mut self.controls, &self.animator) {
            // No clip animates the width of a stroke, so the writer refuses none.
            let update_material = |material: &_, values| _ = context.writer.update_material(material, values);
            controls.update(animator, update_material, |index, change| {
                let piece = &mut self.pieces[index];
                match (change, &mut piece.content) {
                    (Change::Shown(is_shown), _) => piece.is_shown = is_shown,
                    (Change::Materials(materials), content) => {
                        if let Some(mesh) = content.mesh_mut() {
                            (mesh.materials, piece.is_restyled) = (materials.into(), true);
                        }
                    }
                    (Change::Light(light), Content::Light(own)) => (*own, piece.is_retuned) = (light, true),
                    _ => {}
                }
            });
        }
        let old = self.sent.replace((self.transform, self.tint, self.layers));
        let is_moved = is_posed || old.is_none_or(|(transform, ..)| transform != self.transform);
        let changes = Changes {
            is_posed,
            is_moved,
            is_tinted: old.is_none_or(|(_, tint, _)| tint != self.tint),
            is_relayered: old.is_none_or(|(.., layers)| layers != self.layers),
        };
        let mut sent = Ok(());
        for index in 0..self.pieces.len() {
            sent = sent.and(self.send_piece(index, id, context, changes));
        }
        (self.sent_origin, self.edited_data) = (self.origin, 0..0);
        (self.sent_label, self.sent_partition) = (self.label, self.partition);
        sent
    }

    fn send_piece(
        &mut self,
        index: usize,
        id: ObjectId,
        context: &mut SendContext<'_>,
        Changes { is_posed, is_moved, is_tinted, is_relayered }: Changes,
    ) -> Result<(), CommandError> {
        let (SendContext { writer, scene, owners, joints }, piece, animator) =
            (context, &mut self.pieces[index], self.animator.as_ref());
        let is_shown = piece.is_shown && self.layers != 0;
        if let Some(proxy) = piece.proxy.take_if(|_| !is_shown) {
            owners.remove(&proxy);
            writer.remove(proxy)?;
        }
        let (place, is_new) = (Affine3A::from(self.transform) * piece.place(animator), piece.proxy.is_none());
        let is_restyled = std::mem::take(&mut piece.is_restyled);
        let is_retuned = std::mem::take(&mut piece.is_retuned) && !is_new;
        let burst = std::mem::take(&mut piece.burst);
        let proxy = match (&piece.content, piece.proxy) {
            _ if !is_shown => return Ok(()),
            (Content::Camera(_), _) => return Ok(()),
            (Content::Light(light), None) => writer.add_light(*scene, light, place)?,
            (Content::Decal(decal), None) => writer.add_decal(*scene, decal, place)?,
            (Content::Light(_) | Content::Decal(_), Some(proxy)) => proxy,
            (_, Some(proxy)) if !is_restyled => proxy,
            (
                Content::StaticMesh(part)
                | Content::SkeletalMesh(part, _)
                | Content::InstancedMesh(part)
                | Content::Emitter(part, _),
                proxy,
            ) => with_primitive(writer, part, |writer, mut primitive| {
                (primitive.options.tint, primitive.options.layers) = (self.tint.into(), self.layers);
                match (proxy, &piece.content) {
                    (Some(proxy), _) => writer.set_primitive(proxy, &primitive).map(|()| proxy),
                    (None, Content::InstancedMesh(_)) => writer.add_instanced(*scene, &primitive, place, &[]),
                    (None, Content::SkeletalMesh(_, weights)) => {
                        writer.add_skeletal(*scene, &primitive, place, Pose::new(&[], weights))
                    }
                    (None, Content::Emitter(_, emitter)) => writer.add_emitter(*scene, &primitive, emitter, place),
                    (None, _) => writer.add(*scene, &primitive, place),
                }
            })?,
        };
        if is_new {
            (piece.proxy, piece.edited) = (Some(proxy), 0..piece.instances.as_ref().map_or(0, Vec::len));
            owners.insert(proxy, id);
        }
        match &piece.content {
            Content::Light(light) if is_retuned => writer.set_light(proxy, light)?,
            Content::Decal(decal) if is_retuned => writer.set_decal(proxy, decal)?,
            Content::Emitter(_, emitter) if is_retuned => writer.set_emitter(proxy, emitter)?,
            _ => {}
        }
        if burst > 0 {
            writer.burst(proxy, burst)?;
        }
        if self.origin != if is_new { DVec3::ZERO } else { self.sent_origin } {
            writer.set_origin(proxy, self.origin)?;
        }
        if self.partition != if is_new { 0 } else { self.sent_partition } {
            writer.set_partition(proxy, self.partition)?;
        }
        // A place can still be refused, as the product of its parts. That must not cost the changes after it.
        let moved = if is_moved && !is_new { writer.set_transform(proxy, place) } else { Ok(()) };
        let Some(part) = piece.content.mesh() else { return moved };
        if self.label != if is_new { Label::default() } else { self.sent_label } {
            writer.set_label(proxy, self.label)?;
        }
        if is_tinted && !is_new {
            writer.set_tint(proxy, self.tint)?;
        }
        if is_relayered && !is_new {
            writer.set_layers(proxy, self.layers)?;
        }
        if let Some(instances) = &piece.instances {
            writer.truncate_instances(proxy, instances.len())?;
            writer.set_instances(proxy, piece.edited.start, &instances[piece.edited.clone()])?;
            piece.edited = 0..0;
        } else if let (Content::SkeletalMesh(..), Some(animator), Some(node)) = (&piece.content, animator, piece.node)
            && (is_new || is_posed || is_restyled)
        {
            joints.clear();
            joints.extend(part.skin.iter().flat_map(|skin| animator.joint_matrices(skin)));
            writer.set_pose(proxy, Pose { joints, morph_weights: animator.morph_weights(node) })?;
        }
        let edited = if is_new { 0..self.data.len() } else { self.edited_data.clone() };
        let edited = edited.start..edited.end.min(piece.instance_count().unwrap_or(0));
        if !edited.is_empty() {
            writer.set_instance_data(proxy, edited.start, &self.data[edited])?;
        }
        moved
    }
}

/// The handles are given up at once: a proxy keeps its own mesh and materials.
fn with_primitive(
    writer: &mut Writer,
    part: &MeshPart,
    send: impl FnOnce(&mut Writer, Primitive) -> Result<ProxyId, CommandError>,
) -> Result<ProxyId, CommandError> {
    let mesh = writer.add_mesh(&part.mesh);
    let materials: Vec<_> = part.materials.iter().map(|material| writer.add_material(Arc::clone(material))).collect();
    let sent = send(writer, Primitive::new(mesh, &materials));
    writer.release_mesh(mesh)?;
    materials.into_iter().try_for_each(|material| writer.release_material(material))?;
    sent
}
