//! Applying a packet: removes, then adds, then updates. Static meshes go by the loops of `proxies/runs.rs`.

use super::{
    InstanceInfo, Scene, Scenes,
    batches::{BatchKey, Deformer},
    proxies::{AnyProxy, EmitterProxy, InstancedMesh, LightProxy, Proxy, SkeletalMesh, Style, runs},
};
use crate::{
    asset::ParticleForm,
    command::{Feedback, FramePacket, FrameStats, MaterialId, ProxyId, ProxyKind, SceneError, Template},
    render::{gpu::Gpu, resources::Resources},
};

impl Scenes {
    pub fn apply_scene_updates(
        &mut self,
        gpu: &mut Gpu,
        resources: &mut Resources,
        packet: &mut FramePacket,
        feedback: &mut Feedback,
    ) {
        for &id in &packet.new_scenes {
            self.keys.insert(id, self.scenes.insert(Scene::new(gpu)) as u32);
        }
        resources.update(gpu, packet, &mut self.changed_assets, feedback);
        let Feedback { stats, errors, .. } = feedback;
        resources.add(gpu, packet, errors);
        let slots_before = self.slots();
        self.remember_motion(gpu, packet);
        self.remove_proxies(packet, stats);
        self.apply_decals(gpu, resources, packet, stats, errors);
        resources.upload(gpu, packet, errors);
        self.refresh_batches(gpu, resources, stats);
        self.batch_add_primitives(gpu, resources, packet, stats, errors);
        self.add_lights(gpu, packet, stats, errors);
        self.apply_unbatched(gpu, packet, stats);
        self.update_proxies(gpu, resources, packet, errors);
        self.apply_instance_data(packet);
        self.advance_emitters(gpu, resources, packet, errors);
        stats.updated = (packet.transforms.len()
            + packet.asset_updates.len()
            + packet.origins.len()
            + packet.tints.len()
            + packet.layers.len()
            + packet.partitions.len()
            + packet.segmentations.len()
            + packet.restyles.len()
            + packet.lights.len()
            + packet.poses.len()
            + packet.instance_data.len()
            + packet.decals.len()
            + packet.emitters.len()
            + packet.point_styles.len()
            + packet.point_appends.len()
            + packet.text_labels.len()
            + packet.instances.len()) as u64;

        if self.slots() > slots_before {
            packet.free_applied_load();
        }
        self.scenes.iter_mut().for_each(|(_, scene)| scene.free_emptied_batches(resources));
        resources.release(packet);
        let _span = tracing::info_span!("upload").entered();
        resources.meshes.go_on_uploading(gpu, &mut self.changed_assets.meshes);
        self.refresh_batches(gpu, resources, stats);
        self.scenes.iter_mut().for_each(|(_, scene)| scene.flush(gpu, resources));
    }

    /// Those of the assets that have changed since the last call.
    fn refresh_batches(&mut self, gpu: &Gpu, resources: &Resources, stats: &mut FrameStats) {
        let changed = &mut self.changed_assets;
        if !changed.meshes.is_empty() || !changed.materials.is_empty() {
            for (_, scene) in &mut self.scenes {
                stats.draw_commands_built += scene.refresh_batches(gpu, resources, changed) as u64;
            }
        }
        changed.meshes.clear();
        changed.materials.clear();
    }

    /// How many instances there is memory for.
    fn slots(&self) -> usize {
        self.scenes.iter().flat_map(|(_, scene)| &scene.pages).map(|page| page.capacity()).sum()
    }

    /// After the frame's reads, which may still name them.
    pub fn destroy_scenes(&mut self, packet: &FramePacket) {
        for key in packet.destroyed_scenes.iter().filter_map(|id| self.keys.remove(id)) {
            self.scenes.remove(key as usize);
            self.motions.retain(|&(own, _), _| own != key as usize);
        }
    }

    /// Updates to a proxy that has been removed are dropped.
    fn update(&mut self, id: ProxyId, update: impl FnOnce(&mut dyn Proxy, &mut Scene)) {
        if let Some((scene, proxy)) = self.proxies.proxy_mut(id) {
            update(proxy, &mut self.scenes[scene]);
        }
    }

    fn remove_proxies(&mut self, packet: &FramePacket, stats: &mut FrameStats) {
        if !self.watched.is_empty() {
            packet.removes.iter().for_each(|id| _ = self.watched.remove(id));
        }
        let mut rest = &packet.removes[..];
        while let Some(&id) = rest.first() {
            let count = match self.proxies.get(id) {
                Some((key, AnyProxy::Static(mesh))) => {
                    let page = mesh.0.split().0;
                    runs::remove(&mut self.scenes[key].pages[page], (key, page), &mut self.proxies, rest)
                }
                Some(_) => {
                    self.update(id, |proxy, scene| proxy.remove(scene));
                    self.proxies.remove(id);
                    1
                }
                None => 0,
            };
            stats.removed += count as u64;
            rest = &rest[count.max(1)..];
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
        self.styles.clear();
        for template in &packet.templates {
            let style = self.style_of(resources, template, packet.materials(template), stats);
            self.styles.push(style);
        }
        let mut rest = &packet.primitive_adds[..];
        while let Some(add) = rest.first() {
            let run = rest;
            rest = &run[1..];
            let Some(style) = self.styles[add.template as usize] else { continue };
            let (scene, owner) = (&mut self.scenes[style.scene as usize], add.proxy.0.index);
            let data = match style.kind {
                ProxyKind::StaticMesh => {
                    let page = scene.page_with_room(gpu);
                    let count = runs::add(
                        &mut scene.pages[page],
                        (style.scene, page),
                        &scene.batches,
                        &mut self.proxies,
                        &self.styles,
                        run,
                    );
                    stats.added += count as u64;
                    rest = &run[count..];
                    continue;
                }
                ProxyKind::SkeletalMesh => {
                    SkeletalMesh::add(gpu, resources, scene, owner, style, &add.transform).map(AnyProxy::Skeletal)
                }
                ProxyKind::InstancedMesh => {
                    let mesh = InstancedMesh::add(scene, owner, style, add.transform.into());
                    Ok(AnyProxy::Instanced(self.proxies.instanced.insert(mesh) as u32))
                }
                ProxyKind::Emitter => {
                    let emitter = EmitterProxy::add(gpu, scene, owner, style, &add.transform);
                    Ok(AnyProxy::Emitter(self.proxies.emitters.insert(emitter) as u32))
                }
                ProxyKind::Light | ProxyKind::Decal | ProxyKind::Points | ProxyKind::Labels => {
                    unreachable!("they have columns of their own")
                }
            };
            self.finish_add(add.proxy, style.scene, data, stats, errors);
        }
    }

    fn style_of(
        &mut self,
        resources: &mut Resources,
        template: &Template,
        materials: &[MaterialId],
        stats: &mut FrameStats,
    ) -> Option<Style> {
        let scene = *self.keys.get(&template.scene)?;
        let key = BatchKey {
            mesh: *resources.mesh_keys.get(&template.mesh)?,
            materials: materials.iter().map(|id| resources.material_keys.get(id).copied()).collect::<Option<_>>()?,
            deformer: match template.kind {
                ProxyKind::SkeletalMesh => Deformer::Pose,
                // An emitter of another form moves to another batch when it advances.
                ProxyKind::Emitter => Deformer::Particles(ParticleForm::default()),
                _ => Deformer::None,
            },
            is_ghost: template.options.is_ghost,
            cut_groups: template.options.cut_groups,
        };
        let batches = &mut self.scenes[scene as usize].batches;
        let batch = batches.find_or_build(key, resources, &mut stats.draw_commands_built);
        let info = InstanceInfo::new(batch, &batches[batch], &template.options);
        Some(Style { scene, kind: template.kind, info, tint: template.options.tint.into() })
    }

    fn add_lights(&mut self, gpu: &Gpu, packet: &FramePacket, stats: &mut FrameStats, errors: &mut Vec<SceneError>) {
        for add in &packet.light_adds {
            let scene = self.keys[&add.scene];
            let data = LightProxy::add(gpu, &mut self.scenes[scene as usize], add).map(AnyProxy::Light);
            self.finish_add(add.proxy, scene, data, stats, errors);
        }
    }

    fn finish_add(
        &mut self,
        id: ProxyId,
        scene: u32,
        data: Result<AnyProxy, SceneError>,
        stats: &mut FrameStats,
        errors: &mut Vec<SceneError>,
    ) {
        stats.added += u64::from(data.is_ok());
        errors.extend(data.map(|data| self.proxies.insert(id, scene, data)).err());
    }

    fn update_proxies(&mut self, gpu: &Gpu, resources: &Resources, packet: &FramePacket, errors: &mut Vec<SceneError>) {
        let _span = tracing::info_span!("update proxies").entered();
        for &(id, template) in &packet.restyles {
            let Some(style) = self.styles[template as usize] else { continue };
            self.update(id, |proxy, scene| {
                let (origin, partition) = (proxy.origin(scene), proxy.partition(scene));
                let data: Vec<_> = scene.instance_data(proxy.slots()).collect();
                errors.extend(proxy.restyle(gpu, resources, scene, style).err());
                proxy.set_origin(scene, origin);
                proxy.set_partition(scene, partition);
                data.into_iter().for_each(|(index, data)| scene.set_instance_data(proxy.slots()[index as usize], data));
            });
        }
        self.move_proxies(packet);
        for &(id, origin) in &packet.origins {
            self.update(id, |proxy, scene| proxy.set_origin(scene, origin.into()));
        }
        for &(id, tint) in &packet.tints {
            self.update(id, |proxy, scene| proxy.set_tint(scene, tint.into()));
        }
        for &(id, layers) in &packet.layers {
            self.update(id, |proxy, scene| proxy.set_layers(scene, layers));
        }
        for &(id, partition) in &packet.partitions {
            self.update(id, |proxy, scene| proxy.set_partition(scene, partition));
        }
        for &(id, segmentation) in &packet.segmentations {
            self.proxies.set_segmentation(id, segmentation);
            self.unbatched(id).into_iter().for_each(|(placement, _)| placement.segmentation = segmentation);
        }
        for &(id, light) in &packet.lights {
            if let Some((scene, AnyProxy::Light(proxy))) = self.proxies.get(id) {
                proxy.set_light(&mut self.scenes[scene], light);
            }
        }
        for (id, update) in &packet.poses {
            if let Some((scene, AnyProxy::Skeletal(mesh))) = self.proxies.get(*id) {
                errors.extend(mesh.set_pose(gpu, resources, &mut self.scenes[scene], packet.pose(update)).err());
            }
        }
        self.update_instances(gpu, packet);
        for &(id, watch) in packet.watches.iter().filter(|(id, _)| self.proxies.get(*id).is_some()) {
            if watch {
                self.watched.insert(id)
            } else {
                self.watched.remove(&id)
            };
        }
    }

    fn move_proxies(&mut self, packet: &FramePacket) {
        let mut rest = &packet.transforms[..];
        while let Some((id, transform)) = rest.first() {
            let count = if let Some((key, AnyProxy::Static(mesh))) = self.proxies.get(*id) {
                let page = mesh.0.split().0;
                runs::set_transforms(&mut self.scenes[key].pages[page], (key, page), &self.proxies, rest)
            } else {
                self.update(*id, |proxy, scene| proxy.set_transform(scene, transform));
                1
            };
            rest = &rest[count..];
        }
    }

    fn update_instances(&mut self, gpu: &Gpu, packet: &FramePacket) {
        let Self { scenes, proxies, .. } = self;
        for &((id, index), instance) in &packet.instances {
            if let Some((scene, AnyProxy::Instanced(key))) = proxies.get(id) {
                proxies.instanced[key as usize].set(gpu, &mut scenes[scene], index as usize, instance);
            }
        }
        // Only a proxy's last count holds: what an earlier one cut off may have been written again.
        for &(id, count) in &packet.instance_counts {
            if let Some((_, AnyProxy::Instanced(key))) = proxies.get(id) {
                proxies.instanced[key as usize].final_count = count as usize;
            }
        }
        for &(id, _) in &packet.instance_counts {
            if let Some((scene, AnyProxy::Instanced(key))) = proxies.get(id) {
                let mesh = &mut proxies.instanced[key as usize];
                mesh.truncate(&mut scenes[scene], mesh.final_count);
            }
        }
    }
}
