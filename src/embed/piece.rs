//! One piece of an object, and its way to a proxy.

use std::{ops::Range, sync::Arc};

use glam::{Affine3, Affine3A, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ObjectId, PartStyle};
use crate::{
    animation::{Animator, posed_mesh_bounds},
    asset::{Aabb, Content, Material, Mesh},
    command::{CommandError, DrawOptions, Instance, Pose, Primitive, ProxyId, SceneId, Segmentation, Writer},
};

/// A mesh, light, camera, emitter, decal, point cloud or set of labels. It has at most one proxy.
#[derive(Debug)]
pub(super) struct Piece {
    pub content: Content,
    pub node: Option<usize>,
    /// If it is instanced.
    pub instances: Option<Vec<Instance>>,
    /// Those of them that have not been sent.
    pub edited: Range<usize>,
    pub proxy: Option<ProxyId>,
    /// By its model's clips.
    pub is_shown: bool,
    /// Its mesh or materials have changed.
    pub is_restyled: bool,
    /// Its light, emitter, decal, labels or style of points have changed.
    pub is_retuned: bool,
    /// The particles that it is to make at once.
    pub burst: u32,
    /// How far an exploded view has moved it, in its model.
    pub shift: Vec3,
    /// Of strokes, which share a white material. It multiplies each instance's tint.
    pub color: Vec3,
    /// `None` stands for the default.
    style: Option<Box<PartStyle>>,
    sent: Sent,
}

/// What a proxy has been given. Only changes are sent, so that what the host has set through the writer stays.
#[derive(Clone, Copy, Debug)]
struct Sent {
    origin: DVec3,
    tint: Vec4,
    layers: u8,
    segmentation: Segmentation,
    partition: u32,
    /// Of a cloud's pieces.
    point_count: usize,
}

impl Default for Sent {
    fn default() -> Self {
        Self {
            origin: DVec3::ZERO,
            tint: Vec4::ONE,
            layers: 1,
            segmentation: Segmentation::default(),
            partition: 0,
            point_count: 0,
        }
    }
}

/// What an object's changes are written with.
pub(super) struct SendContext<'a> {
    pub writer: &'a mut Writer,
    pub scene: SceneId,
    /// Each proxy's object, and its node there.
    pub owners: &'a mut FxHashMap<ProxyId, (ObjectId, Option<usize>)>,
    pub joints: &'a mut Vec<Affine3>,
    pub primitives: LatestPrimitive,
    /// Scratch space for strokes in their colour.
    pub instances: &'a mut Vec<Instance>,
}

/// The handles of the last mesh and materials that were added, which the next piece often has too. A proxy keeps its own
/// mesh and materials, so they can be given up at any time.
#[derive(Default)]
pub(super) struct LatestPrimitive(Option<(SmallVec<[usize; 4]>, Primitive)>);

impl LatestPrimitive {
    fn get(&mut self, writer: &mut Writer, mesh: &Arc<Mesh>, materials: &[Arc<Material>]) -> &mut Primitive {
        // The packet holds the assets, so no other can have their addresses yet.
        let addresses = || materials.iter().map(|own| Arc::as_ptr(own).addr()).chain([Arc::as_ptr(mesh).addr()]);
        if self.0.as_ref().is_some_and(|(held, _)| !held.iter().copied().eq(addresses())) {
            self.release(writer);
        }
        let (_, primitive) = self.0.get_or_insert_with(|| {
            let materials: SmallVec<[_; 4]> =
                materials.iter().map(|own| writer.add_material(Arc::clone(own))).collect();
            (addresses().collect(), Primitive::new(writer.add_mesh(mesh), &materials))
        });
        primitive
    }

    pub fn release(&mut self, writer: &mut Writer) {
        if let Some((_, primitive)) = self.0.take() {
            _ = writer.release_mesh(primitive.mesh);
            primitive.materials.into_iter().for_each(|material| _ = writer.release_material(material));
        }
    }
}

/// What all the pieces of an object share.
pub(super) struct Inherited<'a> {
    pub id: ObjectId,
    pub animator: Option<&'a Animator>,
    pub transform: Affine3A,
    pub is_posed: bool,
    pub is_moved: bool,
    pub origin: DVec3,
    pub tint: Vec4,
    pub layers: u8,
    pub segmentation: Segmentation,
    pub partition: u32,
    pub data: &'a [Vec4],
    pub edited_data: Range<usize>,
}

/// Returns whether the value is new.
fn note<T: PartialEq + Copy>(sent: &mut T, value: T) -> bool {
    std::mem::replace(sent, value) != value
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
            shift: Vec3::ZERO,
            color: Vec3::ONE,
            style: None,
            sent: Sent::default(),
        }
    }

    /// How many instances it has that can have data.
    pub fn instance_count(&self) -> Option<usize> {
        let has_instances = self.content.mesh().is_some() && !matches!(self.content, Content::Emitter(..));
        has_instances.then(|| self.instances.as_ref().map_or(1, Vec::len))
    }

    pub fn is_hidden(&self) -> bool {
        self.style.as_ref().is_some_and(|style| style.is_hidden)
    }

    pub fn set_style(&mut self, style: &PartStyle) {
        let own = self.style.get_or_insert_default();
        self.is_restyled |= !own.has_primitive_of(style);
        (**own).clone_from(style);
    }

    fn place(&self, animator: Option<&Animator>) -> Affine3A {
        let node = self.node.filter(|_| self.content.follows_node());
        let mut place = node.and_then(|node| animator?.model_from_node(node)).unwrap_or_default();
        place.translation += self.shift.to_vec3a();
        place
    }

    /// In the space that `transform` leads to from its object's. It is empty for all but a mesh and a cloud.
    pub fn bounds(&self, transform: Affine3A, animator: Option<&Animator>) -> Aabb {
        let own = match (&self.content, self.content.mesh(), animator.zip(self.node)) {
            (Content::Points(cloud), ..) => cloud.bounds(),
            (Content::Emitter(..), ..) | (_, None, _) => Aabb::EMPTY,
            (Content::SkeletalMesh(..), Some(part), Some((animator, node))) => posed_mesh_bounds(part, node, animator),
            (_, Some(part), _) => part.mesh.bounds(),
        };
        let (place, once) = (transform * self.place(animator), [Instance::new(Affine3A::IDENTITY)]);
        let places = self.instances.as_deref().unwrap_or(&once).iter().map(|instance| place * instance.transform());
        places.map(|place| own.transformed(&place)).fold(Aabb::EMPTY, Aabb::union)
    }

    pub fn send(&mut self, object: &Inherited<'_>, context: &mut SendContext<'_>) -> Result<(), CommandError> {
        // A light or a decal has no layers to be hidden by.
        let is_drawn = !matches!(self.content, Content::Light(_) | Content::Decal(_));
        let is_shown = self.is_shown && object.layers != 0 && (is_drawn || !self.is_hidden());
        if let Some(proxy) = self.proxy.take_if(|_| !is_shown) {
            context.owners.remove(&proxy);
            context.writer.remove(proxy)?;
        }
        let (place, is_new) = (object.transform * self.place(object.animator), self.proxy.is_none());
        let (is_restyled, is_retuned) = (std::mem::take(&mut self.is_restyled), std::mem::take(&mut self.is_retuned));
        let burst = std::mem::take(&mut self.burst);
        if !is_shown || matches!(self.content, Content::Camera(_)) {
            return Ok(());
        }
        let tint = self.style.as_ref().map_or(object.tint, |style| object.tint * style.whole_tint());
        let layers = if self.is_hidden() { 0 } else { object.layers };
        if is_new {
            (self.sent, self.edited) = (Sent::default(), 0..self.instances.as_ref().map_or(0, Vec::len));
        }
        let proxy = match self.proxy {
            Some(proxy) if !is_restyled || self.content.mesh().is_none() => proxy,
            _ => self.add_or_restyle(context, place, tint, layers)?,
        };
        if self.proxy.replace(proxy).is_none() {
            context.owners.insert(proxy, (object.id, self.node));
        }

        let writer = &mut *context.writer;
        if is_retuned && !is_new {
            self.retune(writer, proxy)?;
        }
        if burst > 0 {
            writer.burst(proxy, burst)?;
        }
        if note(&mut self.sent.origin, object.origin) {
            writer.set_origin(proxy, object.origin)?;
        }
        if note(&mut self.sent.partition, object.partition) {
            writer.set_partition(proxy, object.partition)?;
        }
        // A place can still be refused, as the product of its parts. That must not cost the changes after it.
        let moved = if object.is_moved && !is_new { writer.set_transform(proxy, place) } else { Ok(()) };
        if is_drawn && note(&mut self.sent.segmentation, object.segmentation) {
            writer.set_segmentation(proxy, object.segmentation)?;
        }
        if is_drawn && note(&mut self.sent.tint, tint) {
            writer.set_tint(proxy, tint)?;
        }
        if is_drawn && note(&mut self.sent.layers, layers) {
            writer.set_layers(proxy, layers)?;
        }
        self.send_contents(object, context, proxy, is_new, is_restyled).and(moved)
    }

    fn add_or_restyle(
        &mut self,
        SendContext { writer, scene, primitives, .. }: &mut SendContext<'_>,
        place: Affine3A,
        tint: Vec4,
        layers: u8,
    ) -> Result<ProxyId, CommandError> {
        let part = match &self.content {
            Content::Light(light) => return writer.add_light(*scene, light, place),
            Content::Decal(decal) => return writer.add_decal(*scene, decal, place),
            Content::Points(cloud) => return writer.add_point_cloud(*scene, &cloud.style, place),
            Content::Text(labels) => return writer.add_labels(*scene, labels.clone(), place),
            content => content.mesh().expect("a camera gets no proxy"),
        };
        let style = self.style.as_deref();
        // A stroke's mesh is nothing without its own material.
        let material = style
            .and_then(|style| style.material.as_ref())
            .filter(|_| part.materials.iter().all(|own| own.stroke_width <= 0.0));
        (self.sent.tint, self.sent.layers) = (tint, layers);
        let primitive = primitives.get(writer, &part.mesh, material.map_or(&part.materials, std::slice::from_ref));
        let is_ghost = style.is_some_and(|style| style.ghost.is_some());
        let options = DrawOptions { tint: tint.into(), layers, is_ghost, ..DrawOptions::default() };
        let cut_groups = style.and_then(|style| style.cut_groups).unwrap_or(options.cut_groups);
        primitive.options = DrawOptions { cut_groups, ..options };
        match (self.proxy, &self.content) {
            (Some(proxy), _) => writer.set_primitive(proxy, primitive).map(|()| proxy),
            (None, Content::InstancedMesh(_)) => writer.add_instanced(*scene, primitive, place, &[]),
            (None, Content::SkeletalMesh(_, weights)) => {
                writer.add_skeletal(*scene, primitive, place, Pose::new(&[], weights))
            }
            (None, Content::Emitter(_, emitter)) => writer.add_emitter(*scene, primitive, emitter, place),
            (None, _) => writer.add(*scene, primitive, place),
        }
    }

    fn retune(&self, writer: &mut Writer, proxy: ProxyId) -> Result<(), CommandError> {
        match &self.content {
            Content::Light(light) => writer.set_light(proxy, light),
            Content::Decal(decal) => writer.set_decal(proxy, decal),
            Content::Emitter(_, emitter) => writer.set_emitter(proxy, emitter),
            Content::Points(cloud) => writer.set_point_style(proxy, &cloud.style),
            Content::Text(labels) => writer.set_labels(proxy, labels.clone()),
            _ => Ok(()),
        }
    }

    /// Its points, instances, pose and data.
    fn send_contents(
        &mut self,
        object: &Inherited<'_>,
        SendContext { writer, joints, instances: colored, .. }: &mut SendContext<'_>,
        proxy: ProxyId,
        is_new: bool,
        is_restyled: bool,
    ) -> Result<(), CommandError> {
        match (&self.content, &self.instances, object.animator.zip(self.node)) {
            (Content::Points(cloud), ..) => {
                let sent = std::mem::replace(&mut self.sent.point_count, cloud.pieces.len());
                cloud.pieces[sent..].iter().try_for_each(|points| writer.append_points(proxy, points))?;
            }
            (_, Some(instances), _) => {
                writer.truncate_instances(proxy, instances.len())?;
                let mut edited = &instances[self.edited.clone()];
                if self.color != Vec3::ONE {
                    colored.clear();
                    colored.extend(edited.iter().map(|own| own.with_tint(own.tint() * self.color.extend(1.0))));
                    edited = colored;
                }
                writer.set_instances(proxy, self.edited.start, edited)?;
                self.edited = 0..0;
            }
            (Content::SkeletalMesh(part, _), _, Some((animator, node))) if is_new || is_restyled || object.is_posed => {
                joints.clear();
                joints.extend(part.skin.iter().flat_map(|skin| animator.joint_matrices(skin)));
                writer.set_pose(proxy, Pose { joints, morph_weights: animator.morph_weights(node) })?;
            }
            _ => {}
        }
        let edited = if is_new { 0..object.data.len() } else { object.edited_data.clone() };
        let edited = edited.start..edited.end.min(self.instance_count().unwrap_or(0));
        if edited.is_empty() { Ok(()) } else { writer.set_instance_data(proxy, edited.start, &object.data[edited]) }
    }
}
