//! Models in a world: spawning them, advancing their animators, and moving what follows those.

use std::sync::Mutex;

use super::{
    ActorId, Camera, ComponentId, InstancedMesh, Object, Particles, SkeletalMesh, Spawn, StaticMesh, World, WorldError,
    slots::{Flags, NONE},
};
use crate::{
    animation::{Animator, Change, Controls},
    asset::{Content, Light, MeshPart, Model, Transform},
    command::{AssetUpdate, Instance, Pose},
};

/// One task poses at least this many animators: tens of microseconds of work, about what waking a thread costs.
const ANIMATORS_PER_TASK: usize = 64;
/// Each task takes this many at a time, so that all end at about the same time.
const ANIMATORS_PER_TURN: usize = 8;

impl World {
    /// Spawns a model's shown scene as one actor. Its root is an [`Animator`], with a component for each part.
    pub fn spawn_model(&mut self, model: &Model, transform: Transform) -> Result<ActorId, WorldError> {
        let actor = self.spawn(Spawn::component(Animator::new(&model.skeleton)).at(transform))?;
        self.add_parts(actor.into(), model).inspect_err(|_| _ = self.destroy(actor))?;
        Ok(actor)
    }

    /// Adds a model's shown scene to `parent`'s actor. Returns its [`Animator`], which carries the parts.
    pub fn add_model(
        &mut self,
        parent: impl Into<Object>,
        model: &Model,
        transform: Transform,
    ) -> Result<ComponentId, WorldError> {
        let animator = self.add_component(parent, Animator::new(&model.skeleton), transform)?;
        self.add_parts(animator.into(), model)?;
        Ok(animator)
    }

    fn add_parts(&mut self, animator: Object, model: &Model) -> Result<(), WorldError> {
        let parts = model.parts().iter().map(|part| {
            let content = model.content_of(part, true);
            let follows_node = content.follows_node();
            let component = self.add_content(animator, content, Transform::IDENTITY, Some(part.node))?;
            if follows_node {
                self.attach_to_node(component, animator, part.node)?;
            }
            Ok(component)
        });
        let parts = parts.collect::<Result<_, WorldError>>()?;
        if let Some(controls) = Controls::of(model) {
            let animator = self.live_component(animator)?;
            self.posing.controls.insert(animator, (controls, parts));
            self.note_reposed(animator);
        }
        Ok(())
    }

    /// Adds the component for a part of a model. With `animated_node`, the parent is the animator that poses it.
    pub(crate) fn add_content(
        &mut self,
        parent: Object,
        content: Content,
        at: Transform,
        animated_node: Option<usize>,
    ) -> Result<ComponentId, WorldError> {
        match content {
            Content::Light(light) => self.add_component(parent, light, at),
            Content::Decal(decal) => self.add_component(parent, *decal, at),
            Content::Points(cloud) => self.add_component(parent, cloud, at),
            Content::Text(_) => unreachable!("no model or map has labels"),
            Content::Emitter(MeshPart { mesh, materials, .. }, emitter) => {
                self.add_component(parent, Particles::of_mesh(*emitter, &mesh, &materials), at)
            }
            Content::Camera(lens) => self.add_component(parent, Camera::new(lens), at),
            Content::StaticMesh(MeshPart { mesh, materials, .. }) => {
                self.add_component(parent, StaticMesh::new(&mesh, &materials), at)
            }
            Content::InstancedMesh(MeshPart { mesh, materials, instances, .. }) => {
                let instances = instances.into_iter().map(Instance::new).collect();
                self.add_component(parent, InstancedMesh::new(&mesh, &materials, instances), at)
            }
            Content::SkeletalMesh(MeshPart { mesh, materials, skin, .. }, morph_weights) => {
                let mut skeletal = SkeletalMesh::new(&mesh, &materials);
                match animated_node {
                    Some(node) => skeletal = skeletal.following(skin, node),
                    None => skeletal.set_pose(Pose::new(&[], &morph_weights)),
                }
                self.add_component(parent, skeletal, at)
            }
        }
    }

    pub(super) fn note_reposed(&mut self, component: u32) {
        if self.components[component].flags.set(Flags::REPOSED, true) {
            self.posing.reposed.push(self.component_id(component));
        }
    }

    /// Works out the poses that code has changed, and lists the animators that it has started.
    pub(super) fn update_reposed(&mut self) {
        while let Some(id) = self.posing.reposed.pop() {
            let Some(slot) = self.components.get_mut(id.0) else { continue };
            let Some(animator) = self.classes.get_mut::<Animator>(&mut slot.value) else { continue };
            slot.flags.set(Flags::REPOSED, false);
            animator.update();
            if animator.is_playing() && slot.flags.set(Flags::PLAYING, true) {
                self.posing.playing.push(id);
            }
            self.follow(id.0.index);
        }
    }

    pub(super) fn animate(&mut self, seconds: f32) {
        self.update_reposed();
        let mut playing = std::mem::take(&mut self.posing.playing);
        playing.retain(|id| self.components.get(id.0).is_some());
        if !playing.is_empty() {
            let _span = tracing::info_span!("animate").entered();
            self.advance_animators(&playing, seconds);
            playing.retain(|id| {
                self.follow(id.0.index);
                let slot = &mut self.components[id.0.index];
                let is_playing = self.classes.get::<Animator>(slot.value).is_some_and(Animator::is_playing);
                slot.flags.set(Flags::PLAYING, is_playing);
                is_playing
            });
        }
        self.posing.playing = playing;
    }

    fn advance_animators(&mut self, playing: &[ComponentId], seconds: f32) {
        let class = self.classes.of_component::<Animator>();
        let animators = &mut self.classes.store_mut::<Animator>(class).items;
        let step = |animator: &mut Option<Animator>| {
            if let Some(animator) = animator {
                animator.advance(seconds);
                animator.update();
            }
        };
        // Where most animators play, the whole store is shared out: stepping a still one does nothing.
        if playing.len() >= 2 * ANIMATORS_PER_TASK && playing.len() * 16 >= animators.len() {
            let turns = Mutex::new(animators.chunks_mut(ANIMATORS_PER_TURN));
            let work = || std::iter::from_fn(|| turns.lock().ok()?.next()).flatten().for_each(step);
            // This thread works too, and does not sleep while others wake.
            rayon::in_place_scope(|scope| {
                let tasks = rayon::current_num_threads().min(playing.len() / ANIMATORS_PER_TASK);
                (1..tasks).for_each(|_| scope.spawn(|_| work()));
                work();
            });
        } else {
            playing.iter().for_each(|id| step(&mut animators[self.components[id.0.index].value.item()]));
        }
    }

    fn apply_controls(&mut self, component: u32) {
        let Some((controls, parts)) = self.posing.controls.get_mut(&component) else { return };
        let Some(animator) = self.classes.get::<Animator>(self.components[component].value) else { return };
        let mut changes = Vec::new();
        let update_material = |material: &_, values| {
            if let Some(link) = &mut self.scene {
                link.asset_updates.extend(AssetUpdate::material(material, values));
            }
        };
        controls.update(animator, update_material, |part, change| changes.push((parts[part], change)));
        for (part, change) in changes {
            // The game may have destroyed the part.
            _ = match change {
                Change::Shown(is_shown) => self.set_visible(part, is_shown),
                Change::Materials(materials) => self.appearance_mut(part).map(|own| own.set_materials(materials)),
                Change::Light(light) => self.component_mut::<Light>(part).map(|own| *own = light),
                Change::Lens(lens) => self.component_mut::<Camera>(part).map(|own| own.projection = lens),
            };
        }
    }

    /// Marks what an animator's new pose moves: the components on its nodes, and its skeletal meshes.
    fn follow(&mut self, component: u32) {
        if !self.posing.controls.is_empty() {
            self.apply_controls(component);
        }
        let mut next = self.links_at(component).map_or(NONE, |links| links.first_child);
        while next != NONE {
            let child = next;
            let links = &mut self.links[self.components[child].links as usize];
            next = links.next_sibling;
            if let Some(socket) = &mut links.socket {
                let animator = self.classes.get::<Animator>(self.components[component].value);
                let moved = animator.and_then(|animator| animator.model_from_node(socket.node));
                if let Some(moved) = moved.filter(|moved| *moved != socket.parent_from_node) {
                    socket.parent_from_node = moved;
                    self.mark_moved(child);
                }
            }
            if self.components[child].proxy_kind == Some(crate::command::ProxyKind::SkeletalMesh) {
                self.mark(child, Flags::POSED);
            }
        }
    }
}
