//! Applying a packet: removes, then adds, then updates. Static meshes go by runs: see `runs.rs`.

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use super::{
    InstanceInfo, Owner, Scene,
    batches::BatchKey,
    instanced::InstancedProxy,
    proxies::{Body, Proxies},
    runs,
};
use crate::{
    command::{Feedback, FramePacket, FrameStats, MaterialId, Pose, ProxyId, ProxyKind, SceneError, SceneId, Template},
    render::{gpu::Gpu, resources::Resources},
};

/// Every scene of a renderer, and every proxy in them.
#[derive(Default)]
pub struct Scenes {
    pub(super) scenes: Slab<Scene>,
    pub(super) keys: FxHashMap<SceneId, u32>,
    pub(super) proxies: Proxies,
    pub(super) instanced: Slab<InstancedProxy>,
    pub(super) watched: FxHashSet<ProxyId>,
    /// For each template of the packet at hand.
    resolved: Vec<runs::Resolved>,
}

impl Scenes {
    pub fn iter(&self) -> impl Iterator<Item = (SceneId, &Scene)> {
        self.keys.iter().map(|(&id, &key)| (id, &self.scenes[key as usize]))
    }

    pub fn get_mut(&mut self, id: SceneId) -> Option<&mut Scene> {
        self.scenes.get_mut(*self.keys.get(&id)? as usize)
    }

    pub fn apply_scene_updates(
        &mut self,
        gpu: &mut Gpu,
        resources: &mut Resources,
        packet: &mut FramePacket,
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
        self.restyle_proxies(gpu, resources, packet, errors);
        self.update_proxies(gpu, resources, packet, errors);
        stats.updated = (packet.transforms.len()
            + packet.tints.len()
            + packet.layers.len()
            + packet.restyles.len()
            + packet.lights.len()
            + packet.poses.len()
            + packet.instances.len()) as u64;

        packet.free_applied_load();
        let upload = tracing::info_span!("upload").entered();
        self.scenes.iter_mut().for_each(|(_, scene)| scene.flush(gpu, resources));
        upload.exit();
        resources.release(packet);
    }

    /// After the frame's reads, which may still name them.
    pub fn destroy_scenes(&mut self, packet: &FramePacket) {
        for key in packet.destroyed_scenes.iter().filter_map(|id| self.keys.remove(id)) {
            self.scenes.remove(key as usize);
        }
    }

    fn remove_proxies(&mut self, packet: &FramePacket, stats: &mut FrameStats) {
        if !self.watched.is_empty() {
            packet.removes.iter().for_each(|id| _ = self.watched.remove(id));
        }
        let mut rest = &packet.removes[..];
        while let Some(&id) = rest.first() {
            if let Some((key, Body::Static(slot))) = self.proxies.get(id) {
                let (Scene { pages, batches, .. }, page) = (&mut self.scenes[key], slot.split().0);
                let count = runs::remove(&mut pages[page], (key, page), batches, &mut self.proxies, rest);
                stats.removed += count as u64;
                rest = &rest[count..];
                continue;
            }
            rest = &rest[1..];
            let Some((scene, body)) = self.proxies.remove(id) else { continue };
            let scene = &mut self.scenes[scene];
            match body {
                Body::Static(slot) | Body::Skeletal(slot) => scene.remove_instance(slot),
                Body::Instanced(key) => self.instanced.remove(key as usize).remove(scene),
                Body::Light(slot) => scene.lights.remove(slot),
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
        let mut rest = &packet.primitive_adds[..];
        while let Some(add) = rest.first() {
            let run = rest;
            rest = &run[1..];
            let Some((scene_key, kind, info)) = self.resolved[add.template as usize] else { continue };
            let scene = &mut self.scenes[scene_key as usize];
            let transform = &add.transform;
            let body = match kind {
                ProxyKind::InstancedMesh => Body::Instanced(self.instanced.insert(InstancedProxy::new(
                    scene,
                    add.proxy.0.index,
                    info,
                    packet.templates[add.template as usize].options.tint.into(),
                    (*transform).into(),
                )) as u32),
                ProxyKind::SkeletalMesh => {
                    let slot =
                        scene.add_instance(gpu, Owner { proxy: add.proxy.0.index, instance: 0 }, info, transform);
                    if let Err(error) = scene.pose_instance(gpu, resources, slot, Pose::default()) {
                        scene.remove_instance(slot);
                        errors.push(error);
                        continue;
                    }
                    Body::Skeletal(slot)
                }
                ProxyKind::StaticMesh | ProxyKind::Light => {
                    let page = scene.page_with_room(gpu);
                    let count = runs::add(
                        &mut scene.pages[page],
                        (scene_key, page),
                        &mut scene.batches,
                        &mut self.proxies,
                        &self.resolved,
                        run,
                    );
                    stats.added += count as u64;
                    rest = &run[count..];
                    continue;
                }
            };
            self.proxies.insert(add.proxy, scene_key, body);
            stats.added += 1;
        }
    }

    fn resolve(
        &mut self,
        resources: &mut Resources,
        template: &Template,
        materials: &[MaterialId],
        stats: &mut FrameStats,
    ) -> runs::Resolved {
        let scene = *self.keys.get(&template.scene)?;
        let key = BatchKey {
            mesh: *resources.mesh_keys.get(&template.mesh)?,
            materials: materials.iter().map(|id| resources.material_keys.get(id).copied()).collect::<Option<_>>()?,
            is_deformed: template.kind == ProxyKind::SkeletalMesh,
        };
        let batches = &mut self.scenes[scene as usize].batches;
        let batch = batches.find_or_build(key, resources, &mut stats.draw_commands_built);
        Some((scene, template.kind, InstanceInfo::new(batch, &batches[batch], &template.options)))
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

    fn restyle_proxies(
        &mut self,
        gpu: &Gpu,
        resources: &Resources,
        packet: &FramePacket,
        errors: &mut Vec<SceneError>,
    ) {
        for &(id, template) in &packet.restyles {
            let (Some((_, body)), Some((key, kind, info))) = (self.proxies.get(id), self.resolved[template as usize])
            else {
                continue;
            };
            let scene = &mut self.scenes[key as usize];
            let old = match body {
                Body::Static(slot) | Body::Skeletal(slot) => slot,
                Body::Instanced(proxy) => {
                    self.instanced[proxy as usize].restyle(
                        gpu,
                        scene,
                        info,
                        packet.templates[template as usize].options.tint.into(),
                    );
                    continue;
                }
                Body::Light(_) => continue,
            };
            let (page, index) = old.split();
            let (owner, transform) = (scene.pages[page].owners[index], scene.pages[page].transforms[index]);
            let (new, is_skeletal) =
                (scene.add_instance(gpu, owner, info, &transform), kind == ProxyKind::SkeletalMesh);
            if is_skeletal && let Err(error) = scene.pose_instance(gpu, resources, new, Pose::default()) {
                scene.remove_instance(new);
                errors.push(error);
                continue;
            }
            scene.remove_instance(old);
            self.proxies.remove(id);
            self.proxies.insert(id, key, if is_skeletal { Body::Skeletal(new) } else { Body::Static(new) });
        }
    }

    fn update_proxies(&mut self, gpu: &Gpu, resources: &Resources, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        let _span = tracing::info_span!("update proxies").entered();
        let Self { scenes, proxies, instanced, watched, .. } = self;
        let mut rest = &packet.transforms[..];
        while let Some((id, transform)) = rest.first() {
            let run = rest;
            rest = &run[1..];
            let Some((key, body)) = proxies.get(*id) else { continue };
            let scene = &mut scenes[key];
            match body {
                Body::Static(slot) => {
                    let page = slot.split().0;
                    rest = &run[runs::shift(&mut scene.pages[page], (key, page), &scene.batches, proxies, run)..];
                }
                Body::Skeletal(slot) => scene.move_instance(slot, transform),
                Body::Instanced(key) => instanced[key as usize].set_transform(scene, (*transform).into()),
                Body::Light(slot) => scene.lights.set_transform(slot, &(*transform).into()),
            }
        }
        for &(id, tint) in &packet.tints {
            match proxies.get(id) {
                Some((scene, Body::Static(slot) | Body::Skeletal(slot))) => {
                    scenes[scene].edit_instance(slot, |info| info.with_tint(tint))
                }
                Some((scene, Body::Instanced(key))) => {
                    instanced[key as usize].set_tint(&mut scenes[scene], tint.into())
                }
                _ => {}
            }
        }
        for &(id, layers) in &packet.layers {
            match proxies.get(id) {
                Some((scene, Body::Static(slot) | Body::Skeletal(slot))) => {
                    scenes[scene].edit_instance(slot, |info| info.with_layers(layers))
                }
                Some((scene, Body::Instanced(key))) => instanced[key as usize].set_layers(&mut scenes[scene], layers),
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
}
