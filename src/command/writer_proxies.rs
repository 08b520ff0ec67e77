//! The writer's commands on proxies.

use glam::{Affine3, Affine3A, DVec3, Vec4};

use super::{
    CommandError, Instance, LightAdd, Pose, Primitive, PrimitiveAdd, ProxyId, ProxyKind, SceneId, Segmentation,
    Template, Writer,
    checks::{check_instances, check_light, check_pose, check_tint, check_transform},
    is_valid_origin,
    writer::ProxyFacts,
};
use crate::asset::Light;

#[inline(always)]
fn pack(matrix: impl Into<Affine3A>) -> Affine3 {
    matrix.into().into()
}

impl Writer {
    /// Adds a static mesh proxy. A frame's adds reach the scene as one batch, however they were written.
    #[inline]
    pub fn add(
        &mut self,
        scene: SceneId,
        primitive: &Primitive,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        self.add_primitive(scene, ProxyKind::StaticMesh, primitive, transform.into())
    }

    /// Adds a static mesh proxy at each transform. If one is refused, none is added.
    pub fn add_batch(
        &mut self,
        scene: SceneId,
        primitive: &Primitive,
        transforms: &[impl Into<Affine3A> + Copy],
    ) -> Result<Vec<ProxyId>, CommandError> {
        transforms.iter().try_for_each(|&transform| check_transform(&pack(transform)))?;
        let template = self.template(scene, ProxyKind::StaticMesh, primitive)?;
        self.reserve(transforms.len());
        transforms.iter().map(|&transform| self.add_from_template(template, pack(transform))).collect()
    }

    /// Adds a skeletal mesh proxy.
    pub fn add_skeletal(
        &mut self,
        scene: SceneId,
        primitive: &Primitive,
        transform: impl Into<Affine3A>,
        pose: Pose<'_>,
    ) -> Result<ProxyId, CommandError> {
        let joints = self.meshes.get(primitive.mesh.0).ok_or(CommandError::StaleHandle("mesh"))?.joints;
        check_pose(pose, joints)?;
        let proxy = self.add_primitive(scene, ProxyKind::SkeletalMesh, primitive, transform.into())?;
        self.counts[proxy.0.slot()] = joints;
        self.set_pose(proxy, pose).map(|()| proxy)
    }

    /// Adds an instanced mesh proxy. Each instance is culled and given a level of detail by itself.
    pub fn add_instanced(
        &mut self,
        scene: SceneId,
        primitive: &Primitive,
        transform: impl Into<Affine3A>,
        instances: &[Instance],
    ) -> Result<ProxyId, CommandError> {
        check_instances(instances)?;
        let proxy = self.add_primitive(scene, ProxyKind::InstancedMesh, primitive, transform.into())?;
        self.set_instances(proxy, 0, instances).map(|()| proxy)
    }

    /// Adds a light proxy.
    pub fn add_light(
        &mut self,
        scene: SceneId,
        light: &Light,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        check_light(light)?;
        let transform = pack(transform);
        check_transform(&transform)?;
        self.scenes.get(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        let proxy = self.mint(scene, ProxyKind::Light);
        self.packet.light_adds.push(LightAdd { proxy, scene, light: *light, transform });
        Ok(proxy)
    }

    /// Removes a proxy of any kind. Its handle is stale from now on.
    #[inline(always)]
    pub fn remove(&mut self, proxy: ProxyId) -> Result<(), CommandError> {
        self.proxies.remove(proxy.0).ok_or(CommandError::StaleHandle("proxy"))?;
        if !self.watched.is_empty() {
            self.watched.remove(&proxy);
        }
        self.packet.removes.push(proxy);
        Ok(())
    }

    /// Removes each proxy. Stale ones are skipped, and the first of them is the error.
    pub fn remove_batch(&mut self, proxies: &[ProxyId]) -> Result<(), CommandError> {
        every(proxies.iter().map(|&proxy| self.remove(proxy)))
    }

    /// The same, with no error.
    pub(crate) fn remove_live(&mut self, proxies: impl Iterator<Item = ProxyId>) {
        let first = self.packet.removes.len();
        self.packet.removes.extend(proxies);
        let kept = self.proxies.remove_each(&mut self.packet.removes[first..], |proxy| proxy.0);
        self.packet.removes.truncate(first + kept);
        if !self.watched.is_empty() {
            self.packet.removes[first..].iter().for_each(|proxy| _ = self.watched.remove(proxy));
        }
    }

    /// Moves a proxy of any kind. Moving an instanced mesh uploads all its instances.
    #[inline]
    pub fn set_transform(&mut self, proxy: ProxyId, transform: impl Into<Affine3A>) -> Result<(), CommandError> {
        self.facts(proxy)?;
        self.move_live_proxy(proxy, pack(transform))
    }

    /// Without a look at the handle. The render thread drops a stale one's move.
    #[inline(always)]
    pub(crate) fn move_live_proxy(&mut self, proxy: ProxyId, transform: Affine3) -> Result<(), CommandError> {
        check_transform(&transform)?;
        self.packet.transforms.push((proxy, transform));
        Ok(())
    }

    /// Moves each proxy. Refused moves are skipped, and the first of them is the error.
    pub fn set_transforms(&mut self, moves: &[(ProxyId, impl Into<Affine3A> + Copy)]) -> Result<(), CommandError> {
        every(moves.iter().map(|&(proxy, transform)| self.set_transform(proxy, transform)))
    }

    /// The same for matrices that are packed already, as they are made: the quickest way to move many.
    #[inline]
    pub fn set_packed_transforms(
        &mut self,
        moves: impl IntoIterator<Item = (ProxyId, Affine3)>,
    ) -> Result<(), CommandError> {
        let mut outcome = Ok(());
        for (proxy, transform) in moves {
            if let Err(error) = self.facts(proxy).map(drop).and_then(|()| self.move_live_proxy(proxy, transform)) {
                outcome = outcome.and(Err(error));
            }
        }
        outcome
    }

    /// Sets the point of the world, in double precision, that a proxy's transform is measured from. The default is zero.
    ///
    /// With a [view's origin](super::View::origin) nearby, the proxy is drawn as exactly as at the world's zero. Each
    /// coordinate may be up to 10⁹ m.
    pub fn set_origin(&mut self, proxy: ProxyId, origin: DVec3) -> Result<(), CommandError> {
        self.facts(proxy)?;
        is_valid_origin(origin)
            .then(|| self.packet.origins.push((proxy, origin)))
            .ok_or(CommandError::BadNumber("origin"))
    }

    /// Changes the linear RGBA that the colours of a mesh, a point cloud or a set of labels are multiplied by.
    pub fn set_tint(&mut self, proxy: ProxyId, tint: Vec4) -> Result<(), CommandError> {
        self.check_drawn(proxy)?;
        check_tint(tint.into())?;
        self.packet.tints.push((proxy, tint.into()));
        Ok(())
    }

    /// Changes the [layers](super::DrawOptions::layers) that a mesh, a point cloud or a set of labels is in.
    pub fn set_layers(&mut self, proxy: ProxyId, layers: u8) -> Result<(), CommandError> {
        self.check_drawn(proxy)?;
        self.packet.layers.push((proxy, layers));
        Ok(())
    }

    /// Moves a proxy of any kind to a partition of its scene. The default is 0, which every view shows. Any other is shown
    /// only by [its own views](super::View::partition), and costs the others nothing: so one scene can hold thousands of
    /// copies of a robot's world, all in the same place. Its meshes are culled one by one, on the CPU.
    pub fn set_partition(&mut self, proxy: ProxyId, partition: u32) -> Result<(), CommandError> {
        self.facts(proxy)?;
        self.packet.partitions.push((proxy, partition));
        Ok(())
    }

    /// Sets what sensors report of a mesh and all its instances, or of a point cloud.
    pub fn set_segmentation(&mut self, proxy: ProxyId, segmentation: Segmentation) -> Result<(), CommandError> {
        self.check_drawn(proxy)?;
        self.packet.segmentations.push((proxy, segmentation));
        Ok(())
    }

    /// Gives a mesh proxy another mesh, other materials and other options, before this frame's other updates. It keeps
    /// its handle, place and instances. A skeletal mesh is unposed until its next pose.
    pub fn set_primitive(&mut self, proxy: ProxyId, primitive: &Primitive) -> Result<(), CommandError> {
        let (kind, scene) = self.mesh_facts(proxy).map(|facts| (facts.kind, facts.scene()))?;
        let template = self.template(SceneId(self.scenes.handle_at(scene)), kind, primitive)?;
        if kind == ProxyKind::SkeletalMesh {
            self.counts[proxy.0.slot()] = self.meshes[primitive.mesh.0.index].joints;
            self.restyled.insert(proxy, self.packet.poses.len());
        }
        self.packet.restyles.push((proxy, template));
        Ok(())
    }

    /// Poses a skeletal mesh. Its bounds follow.
    pub fn set_pose(&mut self, proxy: ProxyId, pose: Pose<'_>) -> Result<(), CommandError> {
        check_pose(pose, self.count_of(proxy, ProxyKind::SkeletalMesh)?)?;
        self.packet.push_pose(proxy, pose);
        Ok(())
    }

    /// Replaces an instanced mesh's instances from `first` on, adding those that go past its end.
    pub fn set_instances(&mut self, proxy: ProxyId, first: usize, instances: &[Instance]) -> Result<(), CommandError> {
        check_instances(instances)?;
        let count = self.count_of(proxy, ProxyKind::InstancedMesh)? as usize;
        if first > count {
            return Err(CommandError::InstanceGap { first, count });
        }
        let edits = instances.iter().zip(first as u32..).map(|(instance, index)| ((proxy, index), *instance));
        self.packet.instances.extend(edits);
        self.set_instance_count(proxy, count, count.max(first + instances.len()));
        Ok(())
    }

    /// Drops an instanced mesh's instances past the first `count`.
    pub fn truncate_instances(&mut self, proxy: ProxyId, count: usize) -> Result<(), CommandError> {
        let old = self.count_of(proxy, ProxyKind::InstancedMesh)? as usize;
        self.set_instance_count(proxy, old, old.min(count));
        Ok(())
    }

    /// Changes a light in place.
    pub fn set_light(&mut self, proxy: ProxyId, light: &Light) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Light)?;
        check_light(light)?;
        self.packet.lights.push((proxy, *light));
        Ok(())
    }

    /// Starts or stops keeping [`last_in_view`](Self::last_in_view) for a mesh proxy. It costs a test each frame.
    pub fn watch_visibility(&mut self, proxy: ProxyId, watch: bool) -> Result<(), CommandError> {
        self.mesh_facts(proxy)?;
        if watch {
            self.watched.entry(proxy).or_default();
        } else {
            self.watched.remove(&proxy);
        }
        self.packet.watches.push((proxy, watch));
        Ok(())
    }

    /// The last frame, of those that have come back, in which a watched proxy's bounds were in view.
    pub fn last_in_view(&self, proxy: ProxyId) -> Option<u64> {
        self.watched.get(&proxy).copied().flatten()
    }

    pub(crate) fn reserve(&mut self, adds: usize) {
        self.proxies.reserve(adds);
        self.packet.primitive_adds.reserve(adds);
    }

    /// Checks and writes what a group of adds will share. The index holds until the frame ends.
    pub(crate) fn template(
        &mut self,
        scene: SceneId,
        kind: ProxyKind,
        primitive: &Primitive,
    ) -> Result<u32, CommandError> {
        let Primitive { mesh, ref materials, options } = *primitive;
        self.scenes.get(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        let sections = self.meshes.get(mesh.0).ok_or(CommandError::StaleHandle("mesh"))?.sections;
        if materials.len() != 1 && materials.len() != sections {
            return Err(CommandError::MaterialCount { materials: materials.len(), sections });
        }
        if materials.iter().any(|material| self.materials.get(material.0).is_none()) {
            return Err(CommandError::StaleHandle("material"));
        }
        if options.draw_distance.is_nan() {
            return Err(CommandError::BadNumber("draw distance"));
        }
        check_tint(options.tint)?;
        Ok(self.packet.push_template(Template { scene, kind, mesh, materials: 0..0, options }, materials))
    }

    #[inline(always)]
    pub(crate) fn add_from_template(&mut self, template: u32, transform: Affine3) -> Result<ProxyId, CommandError> {
        check_transform(&transform)?;
        let Template { scene, kind, .. } = self.packet.templates[template as usize];
        let proxy = self.mint(scene, kind);
        self.packet.primitive_adds.push(PrimitiveAdd { proxy, template, transform });
        Ok(proxy)
    }

    pub(super) fn add_primitive(
        &mut self,
        scene: SceneId,
        kind: ProxyKind,
        primitive: &Primitive,
        transform: Affine3A,
    ) -> Result<ProxyId, CommandError> {
        let template = self.template(scene, kind, primitive)?;
        self.add_from_template(template, transform.into())
    }

    #[inline(always)]
    pub(super) fn mint(&mut self, scene: SceneId, kind: ProxyKind) -> ProxyId {
        let proxy = self.proxies.insert(ProxyFacts::new(kind, scene));
        if matches!(kind, ProxyKind::SkeletalMesh | ProxyKind::InstancedMesh | ProxyKind::Points) {
            self.counts.resize(self.counts.len().max(proxy.slot() + 1), 0);
            self.counts[proxy.slot()] = 0;
        }
        ProxyId(proxy)
    }

    #[inline]
    pub(super) fn facts(&self, proxy: ProxyId) -> Result<&ProxyFacts, CommandError> {
        self.proxies.get(proxy.0).ok_or(CommandError::StaleHandle("proxy"))
    }

    fn check_drawn(&self, proxy: ProxyId) -> Result<(), CommandError> {
        let kind = self.facts(proxy)?.kind;
        if kind.is_drawn() { Ok(()) } else { Err(CommandError::WrongKind(kind)) }
    }

    fn mesh_facts(&self, proxy: ProxyId) -> Result<&ProxyFacts, CommandError> {
        let facts = self.facts(proxy)?;
        if facts.kind.has_mesh() { Ok(facts) } else { Err(CommandError::WrongKind(facts.kind)) }
    }

    pub(super) fn count_of(&self, proxy: ProxyId, kind: ProxyKind) -> Result<u32, CommandError> {
        self.check_kind(proxy, kind).map(|()| self.counts[proxy.0.slot()])
    }

    pub(super) fn check_kind(&self, proxy: ProxyId, kind: ProxyKind) -> Result<(), CommandError> {
        let own = self.facts(proxy)?.kind;
        if own == kind { Ok(()) } else { Err(CommandError::WrongKind(own)) }
    }

    fn set_instance_count(&mut self, proxy: ProxyId, old: usize, new: usize) {
        if old != new {
            self.counts[proxy.0.slot()] = new as u32;
            self.packet.instance_counts.push((proxy, new as u32));
        }
    }
}

/// Runs all the commands, and returns the first error.
fn every(results: impl Iterator<Item = Result<(), CommandError>>) -> Result<(), CommandError> {
    results.reduce(Result::and).unwrap_or(Ok(()))
}
