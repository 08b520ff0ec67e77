use std::sync::{Arc, Weak};

use glam::{Affine3, DVec3, UVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    Feed, Joint, ObjectId, Orbit,
    object::Object,
    piece::{Piece, SendContext},
};
use crate::{
    animation::Animator,
    asset::{Aabb, Content, Environment, Light, Material, Mesh, MeshPart, Model, Transform, color},
    command::{
        AssetUpdate, Background, CommandError, HandleTable, Instance, Outline, ProxyId, SceneId, Segmentation, Stock,
        View, Writer,
        checks::{check_instances, check_light, check_tint, check_transform},
        is_valid_origin,
    },
};

/// Why a scene refused a call. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ObjectError {
    #[error("the object was removed, or belongs to another scene")]
    Gone,
    #[error("the object is not {0}")]
    WrongKind(&'static str),
    #[error("the model has no node named {name:?}; it has {known:?}")]
    UnknownNode { name: String, known: Vec<String> },
    #[error("the origin is not finite, or is more than 1e9 m out")]
    BadOrigin,
    #[error("{given} values were given, and the robot has {joints} free joints")]
    JointCount { given: usize, joints: usize },
    #[error("{given} values were given, and the object has {vertices} vertices and {instances} instances")]
    FieldLength { given: usize, vertices: usize, instances: usize },
}

/// Objects that are placed, posed and tinted, for a host that has no use for actors.
///
/// Its methods only note what changed. [`update`](Self::update) writes all of that to a packet, once a frame, and
/// visits only the objects that changed or are playing a clip. End it with [`destroy`](Self::destroy).
///
/// ```
/// use proscenium::{asset::*, embed::Scene, glam::Vec3, render::Renderer};
///
/// let mut renderer = Renderer::new(&Default::default())?;
/// let mut scene = Scene::new(renderer.writer());
/// let cube = scene.add_mesh(&Mesh::new(shapes::cuboid(Vec3::ONE))?, Material::new(Vec3::X), Transform::IDENTITY);
/// scene.update(renderer.writer(), 0.0)?;
///
/// let pick = renderer.writer().pick(&scene.framed_view((64, 64)), (32, 32), true)?;
/// renderer.flush()?;
/// assert_eq!(pick.take().flatten().and_then(|hit| scene.object_of(hit.proxy)), Some(cube));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Scene {
    id: SceneId,
    pub(super) objects: HandleTable<Object>,
    /// Changed, or playing.
    listed: Vec<ObjectId>,
    removed: Vec<ProxyId>,
    pub(super) owners: FxHashMap<ProxyId, (ObjectId, Option<usize>)>,
    pub(super) asset_updates: Vec<AssetUpdate>,
    /// The first value that was skipped since the last update.
    refusal: Result<(), CommandError>,
    feed: Feed,
    joints: Vec<Affine3>,
    instances: Vec<Instance>,
    /// A white stroke material for each width, by its bits, while any object has it.
    pub(super) stroke_materials: FxHashMap<u32, Weak<Material>>,
    /// With the object that is its sun.
    pub(super) sky: Option<(Arc<Environment>, ObjectId)>,
    time: f64,
    pub(super) stock: Arc<Stock>,
}

impl Scene {
    /// An empty scene in this writer's renderer.
    pub fn new(writer: &mut Writer) -> Self {
        Self {
            id: writer.create_scene(),
            objects: HandleTable::default(),
            listed: Vec::new(),
            removed: Vec::new(),
            owners: FxHashMap::default(),
            asset_updates: Vec::new(),
            refusal: Ok(()),
            feed: Feed::default(),
            joints: Vec::new(),
            instances: Vec::new(),
            stroke_materials: FxHashMap::default(),
            sky: None,
            time: 0.0,
            stock: writer.stock.clone(),
        }
    }

    /// For views, and for proxies that the host adds through the writer itself.
    pub fn id(&self) -> SceneId {
        self.id
    }

    /// The seconds of all updates so far: the [clock](Writer::set_time) of its particles and shaders.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Adds a model's shown scene, with its lights.
    pub fn add_model(&mut self, model: &Model, transform: Transform) -> ObjectId {
        self.insert(Object::of_model(model, transform))
    }

    /// Adds one mesh.
    pub fn add_mesh(&mut self, mesh: &Arc<Mesh>, material: impl Into<Arc<Material>>, transform: Transform) -> ObjectId {
        self.insert(Object::new(vec![Piece::new(Content::StaticMesh(part(mesh, material)), None, None)], transform))
    }

    /// Adds a mesh at many places.
    pub fn add_instances(
        &mut self,
        mesh: &Arc<Mesh>,
        material: impl Into<Arc<Material>>,
        mut instances: Vec<Instance>,
    ) -> ObjectId {
        if !self.accepts(check_instances(&instances)) {
            instances.clear();
        }
        self.insert(Object::new(
            vec![Piece::new(Content::InstancedMesh(part(mesh, material)), None, Some(instances))],
            Transform::IDENTITY,
        ))
    }

    /// Adds a light. It shines along its -Z.
    pub fn add_light(&mut self, light: Light, transform: Transform) -> ObjectId {
        self.insert(Object::new(vec![Piece::new(Content::Light(light), None, None)], transform))
    }

    /// Removes an object of any kind.
    pub fn remove(&mut self, object: ObjectId) -> Result<(), ObjectError> {
        let object = self.objects.remove(object.0).ok_or(ObjectError::Gone)?;
        for proxy in object.pieces.iter().filter_map(|piece| piece.proxy) {
            self.owners.remove(&proxy);
            self.removed.push(proxy);
        }
        Ok(())
    }

    /// Moves an object of any kind.
    pub fn set_transform(&mut self, object: ObjectId, transform: Transform) -> Result<(), ObjectError> {
        self.edit_if(check_place(transform), object, |object| object.transform = transform)
    }

    /// Sets the point of the world, in double precision, that an object's transform is measured from: see
    /// [`Writer::set_origin`]. Bounds and joints are still given in single precision, from the world's zero.
    pub fn set_origin(&mut self, object: ObjectId, origin: DVec3) -> Result<(), ObjectError> {
        if !is_valid_origin(origin) {
            return Err(ObjectError::BadOrigin);
        }
        self.edit(object).map(|object| object.origin = origin)
    }

    /// Sets the linear RGBA that an object's base colours are multiplied by.
    pub fn set_tint(&mut self, object: ObjectId, tint: Vec4) -> Result<(), ObjectError> {
        self.edit_if(check_tint(tint.into()), object, |object| object.tint = tint)
    }

    /// Sets the [layers](crate::command::DrawOptions::layers) that an object is in. 0 hides it, and its lights too.
    pub fn set_layers(&mut self, object: ObjectId, layers: u8) -> Result<(), ObjectError> {
        self.edit(object).map(|object| object.layers = layers)
    }

    /// Sets what [sensors](Writer::read_cameras) report of all an object's meshes.
    pub fn set_segmentation(&mut self, object: ObjectId, segmentation: Segmentation) -> Result<(), ObjectError> {
        self.edit(object).map(|object| object.segmentation = segmentation)
    }

    /// Moves an object of any kind to a [partition](Writer::set_partition).
    pub fn set_partition(&mut self, object: ObjectId, partition: u32) -> Result<(), ObjectError> {
        self.edit(object).map(|object| object.partition = partition)
    }

    /// Replaces the mesh and material of what [`add_mesh`](Self::add_mesh), [`add_instances`](Self::add_instances) or
    /// [`add_emitter`](Self::add_emitter) added. Only assets that the renderer does not hold yet are uploaded.
    pub fn set_mesh(
        &mut self,
        object: ObjectId,
        mesh: &Arc<Mesh>,
        material: impl Into<Arc<Material>>,
    ) -> Result<(), ObjectError> {
        let piece = self.only_piece(object, "one mesh", |piece| piece.content.mesh().is_some())?;
        let Some(own) = piece.content.mesh_mut() else { return Ok(()) };
        (*own, piece.is_restyled) = (part(mesh, material), true);
        if std::mem::replace(&mut piece.color, Vec3::ONE) != Vec3::ONE {
            piece.edited = 0..piece.instances.as_ref().map_or(0, Vec::len);
        }
        self.edit(object).map(|object| object.has_vertex_field = false)
    }

    /// Replaces what [`add_light`](Self::add_light) added.
    pub fn set_light(&mut self, object: ObjectId, light: Light) -> Result<(), ObjectError> {
        self.only_piece(object, "a light", |piece| matches!(piece.content, Content::Light(_)))?;
        self.edit_if(check_light(&light), object, |object| {
            let piece = &mut object.pieces[0];
            (piece.content, piece.is_retuned) = (Content::Light(light), true);
        })
    }

    /// Replaces all of an object's instances, lines or points.
    pub fn set_instances(&mut self, object: ObjectId, instances: Vec<Instance>) -> Result<(), ObjectError> {
        self.only_piece(object, "made of instances", |piece| piece.instances.is_some())?;
        self.edit_if(check_instances(&instances), object, |object| {
            let piece = &mut object.pieces[0];
            object.data.truncate(instances.len());
            object.edited_data.end = object.edited_data.end.min(object.data.len());
            (piece.edited, piece.instances, object.trail) = (0..instances.len(), Some(instances), None);
        })
    }

    /// A way to move and pose objects from other threads.
    pub fn feed(&self) -> Feed {
        self.feed.clone()
    }

    /// Takes in the feed, moves clips and the clock on by this many seconds, and writes what has changed. A value that
    /// the writer would refuse, such as a transform with NaN, has been skipped as if it were never set. The first is the
    /// error.
    pub fn update(&mut self, writer: &mut Writer, seconds: f32) -> Result<(), CommandError> {
        for ((object, node), transform) in self.feed.clone().latest().drain() {
            _ = match node {
                Some(node) => self.pose(Joint { object, node, rest: transform }, transform),
                None => self.set_transform(object, transform),
            };
        }
        writer.update_assets(self.asset_updates.drain(..));
        let mut sent = std::mem::replace(&mut self.refusal, Ok(())).and(writer.remove_batch(&self.removed));
        self.removed.clear();
        let seconds = if seconds.is_finite() { seconds } else { 0.0 };
        if seconds != 0.0 && writer.set_time(self.id, self.time + f64::from(seconds)).is_ok() {
            self.time += f64::from(seconds);
        }
        let mut context = SendContext {
            writer,
            scene: self.id,
            owners: &mut self.owners,
            joints: &mut self.joints,
            instances: &mut self.instances,
            primitives: Default::default(),
        };
        self.listed.retain(|&id| {
            let Some(object) = self.objects.get_mut(id.0) else { return false };
            object.animator.iter_mut().for_each(|animator| animator.advance(seconds));
            sent = sent.and(object.send(id, &mut context));
            object.is_listed = object.animator.as_deref().is_some_and(Animator::is_playing);
            object.is_listed
        });
        context.primitives.release(context.writer);
        sent
    }

    /// Removes all that is in it from the renderer.
    pub fn destroy(self, writer: &mut Writer) -> Result<(), CommandError> {
        writer.destroy_scene(self.id)
    }

    /// The object that a proxy is a part of, while it is in the scene.
    pub fn object_of(&self, proxy: ProxyId) -> Option<ObjectId> {
        self.owners.get(&proxy).map(|(object, _)| *object)
    }

    /// An outline for [`View::outline`], around these objects as of the last update.
    pub fn outline(&self, objects: impl IntoIterator<Item = ObjectId>) -> Outline {
        let objects = objects.into_iter().filter_map(|object| self.objects.get(object.0));
        Outline::new(objects.flat_map(|object| &object.pieces).filter_map(|piece| piece.proxy))
    }

    /// The box around one object in the world. It visits each vertex of a model's deformed meshes.
    pub fn bounds_of(&self, object: ObjectId) -> Result<Aabb, ObjectError> {
        self.objects.get(object.0).map(|object| object.bounds_from(DVec3::ZERO, |_| true)).ok_or(ObjectError::Gone)
    }

    /// The box around all of them.
    pub fn bounds(&self) -> Aabb {
        self.bounds_from(DVec3::ZERO)
    }

    /// The same, measured from a point of the world: for survey coordinates, from a view's origin.
    pub fn bounds_from(&self, point: DVec3) -> Aabb {
        self.objects
            .iter()
            .map(|(_, object)| object.bounds_from(point, |piece| !piece.is_hidden()))
            .fold(Aabb::EMPTY, Aabb::union)
    }

    /// A view from an orbit, under the [sky](Self::set_sky), or else lit by [`Environment::studio`], on grey.
    pub fn view(&self, size: impl Into<UVec2>, orbit: &Orbit) -> View {
        let mut view = View::new(self.id, size, Transform::IDENTITY);
        (view.environment, view.background) = match &self.sky {
            Some((sky, _)) => (Some(sky.clone()), Background::Environment),
            None => (
                Some(self.stock.studio.get_or_init(Environment::studio).clone()),
                Background::Color(color::hex(0x3c_3f_44)),
            ),
        };
        orbit.aim(&mut view);
        view
    }

    /// Such a view of all that is in the scene. It has the origin of the first mesh or cloud.
    pub fn framed_view(&self, size: impl Into<UVec2>) -> View {
        let mut meshes = self.objects.iter().filter(|(_, object)| {
            object
                .pieces
                .iter()
                .any(|piece| piece.content.mesh().is_some() || matches!(piece.content, Content::Points(_)))
        });
        let origin = meshes.next().map_or(DVec3::ZERO, |(_, object)| object.origin);
        let (size, bounds) = (size.into(), self.bounds_from(origin));
        let mut orbit = Orbit { target: bounds.center(), ..Orbit::default() };
        orbit.fit(bounds, std::f32::consts::FRAC_PI_4, size.x as f32 / size.y.max(1) as f32);
        View { origin, ..self.view(size, &orbit) }
    }

    pub(super) fn insert(&mut self, mut object: Object) -> ObjectId {
        object.is_listed = true;
        let id = ObjectId(self.objects.insert(object));
        self.listed.push(id);
        id
    }

    pub(super) fn edit(&mut self, id: ObjectId) -> Result<&mut Object, ObjectError> {
        let object = self.objects.get_mut(id.0).ok_or(ObjectError::Gone)?;
        if !std::mem::replace(&mut object.is_listed, true) {
            self.listed.push(id);
        }
        Ok(object)
    }

    /// Returns whether a value has passed its check. If not, the next update reports that.
    pub(super) fn accepts(&mut self, check: Result<(), CommandError>) -> bool {
        self.refusal = self.refusal.and(check);
        check.is_ok()
    }

    pub(super) fn edit_if(
        &mut self,
        check: Result<(), CommandError>,
        id: ObjectId,
        change: impl FnOnce(&mut Object),
    ) -> Result<(), ObjectError> {
        self.objects.get(id.0).ok_or(ObjectError::Gone)?;
        if self.accepts(check) { self.edit(id).map(change) } else { Ok(()) }
    }

    pub(super) fn only_piece(
        &mut self,
        id: ObjectId,
        what: &'static str,
        is_right: fn(&Piece) -> bool,
    ) -> Result<&mut Piece, ObjectError> {
        let object = self.edit(id)?;
        let is_model = object.animator.is_some();
        object.pieces.first_mut().filter(|piece| !is_model && is_right(piece)).ok_or(ObjectError::WrongKind(what))
    }
}

pub(super) fn check_place(transform: Transform) -> Result<(), CommandError> {
    check_transform(&transform.to_packed_affine())
}

fn part(mesh: &Arc<Mesh>, material: impl Into<Arc<Material>>) -> MeshPart {
    MeshPart::new(mesh.clone(), [material.into()])
}
