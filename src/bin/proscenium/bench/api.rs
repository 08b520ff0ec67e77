//! The two ways of making the same changes.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use proscenium::{
    animation::{Animator, Playback},
    asset::{Light, Material, Mesh, Model, PartKind, Skin, Texture, Transform, Vertices},
    command::{Instance, Pose, Primitive, ProxyId, SceneId, View, Writer},
    glam::{Affine3, Affine3A},
    world::{ActorId, InstancedMesh, Spawn, StaticMesh, World},
};

/// A look's index, and a place.
pub type Placed = (usize, Transform);

/// One frame's changes. It is given the frame's number.
pub type Step<A> = Box<dyn FnMut(&mut A, &mut Writer, &mut View, u32) -> Result<()>>;

pub trait Api: 'static {
    type Id: Copy;

    fn new(writer: &mut Writer) -> Self;
    fn scene(&self) -> Result<SceneId>;
    fn world(&mut self) -> Result<&mut World>;
    /// Looks are numbered from 0 as they are added.
    fn add_look(&mut self, writer: &mut Writer, mesh: &Arc<Mesh>, material: &Arc<Material>);
    fn spawn(&mut self, writer: &mut Writer, placed: Placed) -> Result<Self::Id>;
    fn spawn_batch(&mut self, writer: &mut Writer, placed: impl Iterator<Item = Placed>) -> Result<Vec<Self::Id>>;
    fn spawn_light(&mut self, writer: &mut Writer, light: Light, transform: Transform) -> Result<()>;
    fn spawn_instanced(&mut self, writer: &mut Writer, look: usize, instances: Vec<Instance>) -> Result<Self::Id>;
    fn spawn_character(
        &mut self,
        writer: &mut Writer,
        model: &Model,
        transform: Transform,
        playback: Playback,
    ) -> Result<()>;
    fn set_transform(&mut self, writer: &mut Writer, id: Self::Id, transform: Transform) -> Result<()>;
    fn set_instances(
        &mut self,
        writer: &mut Writer,
        id: Self::Id,
        edits: impl Iterator<Item = (usize, Instance)>,
    ) -> Result<()>;
    fn update_material(&mut self, writer: &mut Writer, material: &Arc<Material>, values: Material) -> Result<()>;
    fn update_texture(&mut self, writer: &mut Writer, texture: &Arc<Texture>, rgba: Arc<Vec<u8>>) -> Result<()>;
    fn update_mesh(&mut self, writer: &mut Writer, mesh: &Arc<Mesh>, vertices: Arc<Vertices>) -> Result<()>;
    fn remove(&mut self, writer: &mut Writer, id: Self::Id) -> Result<()>;
    fn finish_frame(&mut self, writer: &mut Writer, seconds: f32) -> Result<()>;
}

pub struct Actors {
    world: World,
    looks: Vec<(Arc<Mesh>, Arc<Material>)>,
}

fn cube(looks: &[(Arc<Mesh>, Arc<Material>)], (look, transform): Placed) -> Spawn<(), StaticMesh> {
    Spawn::component(StaticMesh::new(&looks[look].0, &looks[look].1)).at(transform)
}

impl Api for Actors {
    type Id = ActorId;

    fn new(writer: &mut Writer) -> Self {
        Self { world: World::new(writer), looks: Vec::new() }
    }

    fn scene(&self) -> Result<SceneId> {
        Ok(self.world.scene()?)
    }

    fn world(&mut self) -> Result<&mut World> {
        Ok(&mut self.world)
    }

    fn add_look(&mut self, _: &mut Writer, mesh: &Arc<Mesh>, material: &Arc<Material>) {
        self.looks.push((mesh.clone(), material.clone()));
    }

    fn spawn(&mut self, _: &mut Writer, placed: Placed) -> Result<ActorId> {
        Ok(self.world.spawn(cube(&self.looks, placed))?)
    }

    fn spawn_batch(&mut self, _: &mut Writer, placed: impl Iterator<Item = Placed>) -> Result<Vec<ActorId>> {
        Ok(self.world.spawn_batch(placed.map(|placed| cube(&self.looks, placed)))?)
    }

    fn spawn_light(&mut self, _: &mut Writer, light: Light, transform: Transform) -> Result<()> {
        self.world.spawn(Spawn::component(light).at(transform))?;
        Ok(())
    }

    fn spawn_instanced(&mut self, _: &mut Writer, look: usize, instances: Vec<Instance>) -> Result<ActorId> {
        let (mesh, material) = &self.looks[look];
        Ok(self.world.spawn(Spawn::component(InstancedMesh::new(mesh, material, instances)))?)
    }

    fn spawn_character(
        &mut self,
        _: &mut Writer,
        model: &Model,
        transform: Transform,
        playback: Playback,
    ) -> Result<()> {
        let actor = self.world.spawn_model(model, transform)?;
        Ok(self.world.component_mut::<Animator>(actor)?.play(playback)?)
    }

    #[inline(always)]
    fn set_transform(&mut self, _: &mut Writer, id: ActorId, transform: Transform) -> Result<()> {
        Ok(self.world.set_transform(id, transform)?)
    }

    fn set_instances(
        &mut self,
        _: &mut Writer,
        id: ActorId,
        edits: impl Iterator<Item = (usize, Instance)>,
    ) -> Result<()> {
        let mesh = self.world.component_mut::<InstancedMesh>(id)?;
        for (index, instance) in edits {
            *mesh.instance_mut(index).context("no such instance")? = instance;
        }
        Ok(())
    }

    #[inline(always)]
    fn remove(&mut self, _: &mut Writer, id: ActorId) -> Result<()> {
        self.world.destroy(id).then_some(()).context("no such actor")
    }

    fn update_material(&mut self, _: &mut Writer, material: &Arc<Material>, values: Material) -> Result<()> {
        Ok(self.world.update_material(material, values)?)
    }

    fn update_texture(&mut self, _: &mut Writer, texture: &Arc<Texture>, rgba: Arc<Vec<u8>>) -> Result<()> {
        Ok(self.world.update_texture(texture, (0, 0), texture.size(), rgba)?)
    }

    fn update_mesh(&mut self, _: &mut Writer, mesh: &Arc<Mesh>, vertices: Arc<Vertices>) -> Result<()> {
        Ok(self.world.update_mesh(mesh, vertices)?)
    }

    fn finish_frame(&mut self, writer: &mut Writer, seconds: f32) -> Result<()> {
        self.world.tick(seconds);
        self.world.send_render_updates(writer);
        self.world.take_warnings().pop().map_or(Ok(()), |warning| Err(warning.into()))
    }
}

struct Character {
    animator: Animator,
    transform: Affine3A,
    /// Each with its node and its skin.
    parts: Vec<(ProxyId, usize, Option<Arc<Skin>>)>,
}

pub struct Packets {
    scene: SceneId,
    looks: Vec<Primitive>,
    characters: Vec<Character>,
    joints: Vec<Affine3>,
}

impl Api for Packets {
    type Id = ProxyId;

    fn new(writer: &mut Writer) -> Self {
        Self { scene: writer.create_scene(), looks: Vec::new(), characters: Vec::new(), joints: Vec::new() }
    }

    fn scene(&self) -> Result<SceneId> {
        Ok(self.scene)
    }

    fn world(&mut self) -> Result<&mut World> {
        bail!("packets have no world")
    }

    fn add_look(&mut self, writer: &mut Writer, mesh: &Arc<Mesh>, material: &Arc<Material>) {
        self.looks.push(Primitive::new(writer.add_mesh(mesh), &[writer.add_material(material.clone())]));
    }

    fn spawn(&mut self, writer: &mut Writer, (look, transform): Placed) -> Result<ProxyId> {
        Ok(writer.add(self.scene, &self.looks[look], transform)?)
    }

    fn spawn_batch(&mut self, writer: &mut Writer, placed: impl Iterator<Item = Placed>) -> Result<Vec<ProxyId>> {
        placed.map(|placed| self.spawn(writer, placed)).collect()
    }

    fn spawn_light(&mut self, writer: &mut Writer, light: Light, transform: Transform) -> Result<()> {
        writer.add_light(self.scene, &light, transform)?;
        Ok(())
    }

    fn spawn_instanced(&mut self, writer: &mut Writer, look: usize, instances: Vec<Instance>) -> Result<ProxyId> {
        Ok(writer.add_instanced(self.scene, &self.looks[look], Transform::IDENTITY, &instances)?)
    }

    fn spawn_character(
        &mut self,
        writer: &mut Writer,
        model: &Model,
        transform: Transform,
        playback: Playback,
    ) -> Result<()> {
        let mut character =
            Character { animator: Animator::new(&model.skeleton), transform: transform.into(), parts: Vec::new() };
        character.animator.play(playback)?;
        for part in model.parts() {
            let PartKind::Mesh(shown) = &part.kind else { continue };
            let materials: Vec<_> =
                shown.materials.iter().map(|material| writer.add_material(material.clone())).collect();
            let primitive = Primitive::new(writer.add_mesh(&shown.mesh), &materials);
            character.parts.push((
                writer.add_skeletal(self.scene, &primitive, transform, Pose::default())?,
                part.node,
                shown.skin.clone(),
            ));
        }
        self.characters.push(character);
        Ok(())
    }

    #[inline(always)]
    fn set_transform(&mut self, writer: &mut Writer, id: ProxyId, transform: Transform) -> Result<()> {
        Ok(writer.set_transform(id, transform)?)
    }

    fn set_instances(
        &mut self,
        writer: &mut Writer,
        id: ProxyId,
        mut edits: impl Iterator<Item = (usize, Instance)>,
    ) -> Result<()> {
        Ok(edits.try_for_each(|(index, instance)| writer.set_instances(id, index, &[instance]))?)
    }

    fn remove(&mut self, writer: &mut Writer, id: ProxyId) -> Result<()> {
        Ok(writer.remove(id)?)
    }

    fn update_material(&mut self, writer: &mut Writer, material: &Arc<Material>, values: Material) -> Result<()> {
        Ok(writer.update_material(material, values)?)
    }

    fn update_texture(&mut self, writer: &mut Writer, texture: &Arc<Texture>, rgba: Arc<Vec<u8>>) -> Result<()> {
        Ok(writer.update_texture(texture, (0, 0), texture.size(), rgba)?)
    }

    fn update_mesh(&mut self, writer: &mut Writer, mesh: &Arc<Mesh>, vertices: Arc<Vertices>) -> Result<()> {
        Ok(writer.update_mesh(mesh, vertices)?)
    }

    fn finish_frame(&mut self, writer: &mut Writer, seconds: f32) -> Result<()> {
        for Character { animator, transform, parts } in &mut self.characters {
            animator.advance(seconds);
            animator.update();
            for (proxy, node, skin) in parts {
                self.joints.clear();
                match skin {
                    Some(skin) => self.joints.extend(animator.joint_matrices(skin)),
                    None => writer
                        .set_transform(*proxy, *transform * animator.model_from_node(*node).unwrap_or_default())?,
                }
                writer.set_pose(*proxy, Pose::new(&self.joints, animator.morph_weights(*node)))?;
            }
        }
        Ok(())
    }
}
