//! A particle emitter: one instance, which is culled and sorted as a whole, and drawn once for each living particle.
//!
//! The instance's transform is only the emitter's position. All else is in its block of the scene's poses.

use std::sync::Arc;

use glam::{Affine3, DVec3};

use super::{Proxy, Snapshot, Style};
use crate::{
    asset::{Emitter, Sphere},
    command::{Place, ProxyKind, SceneError, SpawnHistory},
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{
            InstanceInfo, Owner, Scene, Slot,
            batches::Deformer,
            particles::{lay_out, particle_count},
            poses::Cell,
        },
    },
};

pub struct EmitterProxy {
    /// The key of its scene.
    pub scene: u32,
    slot: Slot,
    transform: Affine3,
    emitter: Arc<Emitter>,
    history: SpawnHistory,
    /// What has been asked for since the last advance.
    burst: u32,
    is_changed: bool,
    /// Those of its mesh when its own were last worked out.
    mesh_bounds: Sphere,
    /// As of the last advance.
    pub particle_count: u32,
}

fn position_of(transform: &Affine3) -> Affine3 {
    Affine3::from_translation(transform.translation)
}

impl EmitterProxy {
    /// Its settings follow in the same packet.
    pub fn add(gpu: &Gpu, scene: &mut Scene, proxy: u32, style: Style, transform: &Affine3) -> Self {
        Self {
            scene: style.scene,
            slot: scene.add_instance(gpu, Owner { proxy, instance: 0 }, style.info, &position_of(transform)),
            transform: *transform,
            emitter: Arc::default(),
            history: SpawnHistory::default(),
            burst: 0,
            is_changed: true,
            mesh_bounds: Sphere::default(),
            particle_count: 0,
        }
    }

    pub fn set_emitter(&mut self, emitter: &Arc<Emitter>) {
        (self.emitter, self.is_changed) = (emitter.clone(), true);
    }

    pub fn set_history(&mut self, history: &SpawnHistory) {
        (self.history, self.is_changed) = (history.clone(), true);
    }

    pub fn burst(&mut self, count: u32) {
        (self.burst, self.is_changed) = (self.burst.saturating_add(count), true);
    }

    /// Brings its particles to the scene's time. `cells` is scratch space.
    pub fn advance(
        &mut self,
        gpu: &Gpu,
        resources: &mut Resources,
        scene: &mut Scene,
        cells: &mut Vec<Cell>,
    ) -> Result<(), SceneError> {
        let (_, info, _) = scene.instance(self.slot);
        let is_changed = std::mem::take(&mut self.is_changed) || self.mesh_bounds != scene.batches[info.batch()].sphere;
        if !is_changed && self.history.now == scene.time {
            return Ok(());
        }
        let deformer = Deformer::Particles(self.emitter.form);
        if scene.batches[info.batch()].deformer() != deformer {
            let batch = scene.batches.with_deformer(info.batch(), deformer, resources);
            self.replace_instance(gpu, scene, info.in_batch(batch));
        }
        let position = DVec3::from(scene.origin(self.slot)) + self.transform.translation.as_dvec3();
        self.history.advance(&self.emitter, scene.time, Place { position, axes: self.transform.matrix3 });
        self.history.burst(std::mem::take(&mut self.burst));

        self.mesh_bounds = scene.batches[info.batch()].sphere;
        lay_out(cells, &self.emitter, &self.history, self.mesh_bounds.center().length() + self.mesh_bounds.radius());
        let count_before = std::mem::replace(&mut self.particle_count, particle_count(cells));
        if is_changed || count_before + self.particle_count > 0 {
            scene.set_emitter_block(gpu, self.slot, cells)
        } else {
            Ok(())
        }
    }

    /// The new one has no block yet.
    fn replace_instance(&mut self, gpu: &Gpu, scene: &mut Scene, info: InstanceInfo) {
        let ((owner, ..), origin) = (scene.instance(self.slot), scene.origin(self.slot));
        let slot = scene.add_instance(gpu, owner, info, &position_of(&self.transform));
        scene.set_origin(slot, origin);
        scene.set_partition(slot, scene.partition(self.slot));
        scene.remove_instance(std::mem::replace(&mut self.slot, slot));
    }
}

impl Proxy for EmitterProxy {
    fn slots(&self) -> &[Slot] {
        std::slice::from_ref(&self.slot)
    }

    fn snapshot(&self, mut snapshot: Snapshot<'_>) {
        let (_, info, _) = snapshot.scene.instance(self.slot);
        snapshot.add_primitive(ProxyKind::Emitter, info.batch(), info.options(), self.transform);
        snapshot.packet.emitters.push((snapshot.id, self.emitter.clone()));
        snapshot.packet.spawn_histories.push((snapshot.id, self.history.clone().into()));
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        (self.transform, self.is_changed) = (*transform, true);
        scene.move_instance(self.slot, &position_of(transform));
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        self.is_changed = true;
        scene.set_origin(self.slot, origin);
    }

    fn restyle(&mut self, gpu: &Gpu, _: &Resources, scene: &mut Scene, style: Style) -> Result<(), SceneError> {
        self.is_changed = true;
        self.replace_instance(gpu, scene, style.info);
        Ok(())
    }
}
