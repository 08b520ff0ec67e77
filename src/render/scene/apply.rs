//! Applying a packet: removes, then adds, then updates.

use glam::Affine3A;
use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use super::{InstanceInfo, Scene, Slot, batches::BatchKey, instanced::InstancedProxy};
use crate::{
    command::{Feedback, FramePacket, FrameStats, MaterialId, Pose, ProxyId, ProxyKind, SceneError, SceneId, Template},
    render::{cull::CullView, gpu::Gpu, resources::Resources},
};

/// Where a proxy's state is.
#[derive(Clone, Copy)]
enum Body {
    Static(Slot),
    Skeletal(Slot),
    /// A key of [`Scenes::instanced`].
    Instanced(u32),
    Light(u32),
}

#[derive(Clone, Copy)]
struct Proxy {
    generation: u32,
    scene: u32,
    body: Body,
}

/// By the handle's index.
#[derive(Default)]
struct Proxies {
    table: Vec<Option<Proxy>>,
    /// Static, skeletal, instanced and light.
    counts: [u64; 4],
}

impl Proxies {
    /// `None` if it has been removed, even when another has its slot by now.
    #[inline]
    fn get(&self, id: ProxyId) -> Option<(usize, Body)> {
        let proxy = self.table.get(id.0.slot())?.filter(|proxy| proxy.generation == id.0.generation)?;
        Some((proxy.scene as usize, proxy.body))
    }

    #[inline]
    fn insert(&mut self, id: ProxyId, scene: u32, body: Body) {
        if id.0.slot() >= self.table.len() {
            self.table.resize((id.0.slot() + 1).next_multiple_of(64), None);
        }
        self.table[id.0.slot()] = Some(Proxy { generation: id.0.generation, scene, body });
        *self.count_of(body) += 1;
    }

    #[inline]
    fn remove(&mut self, id: ProxyId) -> Option<(usize, Body)> {
        let (scene, body) = self.get(id)?;
        self.table[id.0.slot()] = None;
        *self.count_of(body) -= 1;
        Some((scene, body))
    }

    #[inline]
    fn count_of(&mut self, body: Body) -> &mut u64 {
        &mut self.counts[match body {
            Body::Static(_) => 0,
            Body::Skeletal(_) => 1,
            Body::Instanced(_) => 2,
            Body::Light(_) => 3,
        }]
    }
}

/// Every scene of a renderer, and every proxy in them.
#[derive(Default)]
pub(in crate::render) struct Scenes {
    scenes: Slab<Scene>,
    keys: FxHashMap<SceneId, u32>,
    proxies: Proxies,
    instanced: Slab<InstancedProxy>,
    watched: FxHashSet<ProxyId>,
    /// For each template of the packet at hand.
    resolved: Vec<Option<(u32, InstanceInfo)>>,
}

impl Scenes {
    pub fn get_mut(&mut self, id: SceneId) -> Option<&mut Scene> {
        self.scenes.get_mut(*self.keys.get(&id)? as usize)
    }

    pub fn apply_scene_updates(
        &mut self,
        gpu: &mut Gpu,
        resources: &mut Resources,
        packet: &FramePacket,
        feedback: &mut Feedback,
    ) {
        let Feedback { stats, errors, .. } = feedback;
        for &id in &packet.new_scenes {
            self.keys.insert(id, self.scenes.insert(Scene::new(gpu)) as u32);
        }
        resources.add(gpu, packet, errors);
        self.remove_proxies(packet, stats);
        self.batch_add_primitives(gpu, resources, packet, stats, errors);
        self.add_lights(gpu, packet, stats, errors);
        self.update_proxies(gpu, resources, packet, errors);
        stats.updated = (packet.transforms.len()
            + packet.tints.len()
            + packet.lights.len()
            + packet.poses.len()
            + packet.instances.len()) as u64;

        let upload = tracing::info_span!("upload").entered();
        self.scenes.iter_mut().for_each(|(_, scene)| scene.flush(gpu, resources));
        upload.exit();
        resources.release(packet);
        for key in packet.destroyed_scenes.iter().filter_map(|id| self.keys.remove(id)) {
            self.scenes.remove(key as usize);
        }
    }

    fn remove_proxies(&mut self, packet: &FramePacket, stats: &mut FrameStats) {
        for &id in &packet.removes {
            let Some((scene, body)) = self.proxies.remove(id) else { continue };
            let scene = &mut self.scenes[scene];
            match body {
                Body::Static(slot) | Body::Skeletal(slot) => scene.remove_instance(slot),
                Body::Instanced(key) => self.instanced.remove(key as usize).remove(scene),
                Body::Light(slot) => scene.lights.remove(slot),
            }
            if !self.watched.is_empty() {
                self.watched.remove(&id);
            }
            stats.removed += 1;
        }
    }

    /// Adds all of a frame's mesh proxies. Each group of like ones looks its batch up once, and their slots ascend.
    fn batch_add_primitives(
        &mut self,
        gpu: &Gpu,
        resources: &mut Resources,
        packet: &FramePacket,
        stats: &mut FrameStats,
        errors: &mut Vec<SceneError>,
    ) {
        let _span = tracing::info_span!("batch_add_primitives", count = packet.primitive_adds.len()).entered();
        self.resolved.clear();
        for template in &packet.templates {
            let resolved = self.resolve(resources, template, packet.materials(template), stats);
            self.resolved.push(resolved);
        }
        for add in &packet.primitive_adds {
            let Some((scene_key, info)) = self.resolved[add.template as usize] else { continue };
            let scene = &mut self.scenes[scene_key as usize];
            let template = &packet.templates[add.template as usize];
            let transform = Affine3A::from(add.transform);
            let body = match template.kind {
                ProxyKind::InstancedMesh => Body::Instanced(self.instanced.insert(InstancedProxy::new(
                    scene,
                    info,
                    template.options.tint.into(),
                    transform,
                )) as u32),
                ProxyKind::SkeletalMesh => {
                    let slot = scene.add_instance(gpu, info, &transform);
                    if let Err(error) = scene.pose_instance(gpu, resources, slot, Pose::default()) {
                        scene.remove_instance(slot);
                        errors.push(error);
                        continue;
                    }
                    Body::Skeletal(slot)
                }
                ProxyKind::StaticMesh | ProxyKind::Light => Body::Static(scene.add_instance(gpu, info, &transform)),
            };
            self.proxies.insert(add.proxy, scene_key, body);
            stats.added += 1;
        }
    }

    /// The scene of a template's adds, and their instances' info. `None` if its mesh was refused, which was reported.
    fn resolve(
        &mut self,
        resources: &mut Resources,
        template: &Template,
        materials: &[MaterialId],
        stats: &mut FrameStats,
    ) -> Option<(u32, InstanceInfo)> {
        let scene = *self.keys.get(&template.scene)?;
        let key = BatchKey {
            mesh: *resources.mesh_keys.get(&template.mesh)?,
            materials: materials.iter().map(|id| resources.material_keys.get(id).copied()).collect::<Option<_>>()?,
            is_deformed: template.kind == ProxyKind::SkeletalMesh,
        };
        let batches = &mut self.scenes[scene as usize].batches;
        let batch = batches.find_or_build(key, resources, &mut stats.draw_commands_built);
        Some((scene, InstanceInfo::new(batch, &batches[batch], &template.options)))
    }

    fn add_lights(&mut self, gpu: &Gpu, packet: &FramePacket, stats: &mut FrameStats, errors: &mut Vec<SceneError>) {
        for add in &packet.light_adds {
            let scene = self.keys[&add.scene];
            match self.scenes[scene as usize].lights.insert(gpu, add.light, &add.transform.into()) {
                Ok(slot) => {
                    self.proxies.insert(add.proxy, scene, Body::Light(slot));
                    stats.added += 1;
                }
                Err(error) => errors.push(error),
            }
        }
    }

    fn update_proxies(&mut self, gpu: &Gpu, resources: &Resources, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        let _span = tracing::info_span!("update proxies").entered();
        let Self { scenes, proxies, instanced, watched, .. } = self;
        for (id, transform) in &packet.transforms {
            let Some((scene, body)) = proxies.get(*id) else { continue };
            let (scene, transform) = (&mut scenes[scene], Affine3A::from(*transform));
            match body {
                Body::Static(slot) | Body::Skeletal(slot) => scene.move_instance(slot, &transform),
                Body::Instanced(key) => instanced[key as usize].set_transform(scene, transform),
                Body::Light(slot) => scene.lights.set_transform(slot, &transform),
            }
        }
        for &(id, tint) in &packet.tints {
            match proxies.get(id) {
                Some((scene, Body::Static(slot) | Body::Skeletal(slot))) => scenes[scene].tint_instance(slot, tint),
                Some((scene, Body::Instanced(key))) => {
                    instanced[key as usize].set_tint(&mut scenes[scene], tint.into())
                }
                _ => {}
            }
        }
        for &(id, light) in &packet.lights {
            if let Some((scene, Body::Light(slot))) = proxies.get(id) {
                scenes[scene].lights.set_light(slot, light);
            }
        }
        for (id, update) in &packet.poses {
            if let Some((scene, Body::Skeletal(slot))) = proxies.get(*id) {
                errors.extend(scenes[scene].pose_instance(gpu, resources, slot, packet.pose(update)).err());
            }
        }
        for &((id, index), instance) in &packet.instances {
            if let Some((scene, Body::Instanced(key))) = proxies.get(id) {
                instanced[key as usize].set(gpu, &mut scenes[scene], index as usize, instance);
            }
        }
        // Only a proxy's last count holds: what an earlier one cut off may have been written again.
        let counts = packet.instance_counts.iter().filter_map(|&(id, count)| match proxies.get(id)? {
            (scene, Body::Instanced(key)) => Some((scene, key as usize, count as usize)),
            _ => None,
        });
        counts.clone().for_each(|(_, key, count)| instanced[key].final_count = count);
        for (scene, key, _) in counts {
            let proxy = &mut instanced[key];
            proxy.truncate(&mut scenes[scene], proxy.final_count);
        }
        for &(id, watch) in packet.watches.iter().filter(|(id, _)| proxies.get(*id).is_some()) {
            if watch {
                watched.insert(id)
            } else {
                watched.remove(&id)
            };
        }
    }

    /// Lists the watched proxies that a view of this scene takes in.
    pub fn list_seen(&self, scene_id: SceneId, view: &CullView, seen: &mut Vec<ProxyId>) {
        let is_seen = |id: &ProxyId| {
            let Some((key, body)) = self.proxies.get(*id).filter(|(key, _)| self.keys[&scene_id] as usize == *key)
            else {
                return false;
            };
            let slots = match &body {
                Body::Static(slot) | Body::Skeletal(slot) => std::slice::from_ref(slot),
                Body::Instanced(proxy) => self.instanced[*proxy as usize].slots(),
                Body::Light(_) => &[],
            };
            let mut instances = slots.iter().map(|&slot| self.scenes[key].instance(slot));
            instances.any(|(info, sphere)| view.frustum.reaches(sphere) && view.admits(info, sphere))
        };
        seen.extend(self.watched.iter().copied().filter(is_seen));
    }

    pub fn count(&self, stats: &mut FrameStats) {
        [stats.static_meshes, stats.skeletal_meshes, stats.instanced_meshes, stats.lights] = self.proxies.counts;
        stats.scenes = self.scenes.len() as u64;
        for (_, scene) in &self.scenes {
            stats.instance_slots += scene.pages.iter().map(|page| page.len() as u64).sum::<u64>();
            stats.scene_bytes += scene.gpu_bytes();
        }
    }
}
