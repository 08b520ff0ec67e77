use glam::{Affine3A, Vec4};

use super::{InstanceInfo, Owner, Scene, Slot};
use crate::{command::Instance, render::gpu::Gpu};

/// One mesh, many times. Each copy is an instance in the scene like any other.
pub(super) struct InstancedProxy {
    /// The index of its handle.
    proxy: u32,
    pub info: InstanceInfo,
    pub tint: Vec4,
    pub world_from_proxy: Affine3A,
    /// Kept, so that they can be placed again when the proxy moves.
    pub instances: Vec<Instance>,
    slots: Vec<Slot>,
    /// The count that the packet being applied ends with.
    pub final_count: usize,
}

impl InstancedProxy {
    pub fn new(scene: &mut Scene, proxy: u32, info: InstanceInfo, tint: Vec4, world_from_proxy: Affine3A) -> Self {
        // The proxy holds its batch even while it has no instance.
        scene.batches.retain(info.batch());
        Self { proxy, info, tint, world_from_proxy, instances: Vec::new(), slots: Vec::new(), final_count: 0 }
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Replaces an instance, or appends the next.
    #[inline]
    pub fn set(&mut self, gpu: &Gpu, scene: &mut Scene, index: usize, instance: Instance) {
        let transform = (self.world_from_proxy * instance.transform()).into();
        let tint = (self.tint * instance.tint()).into();
        let Some(&slot) = self.slots.get(index) else {
            self.slots.push(scene.add_instance(
                gpu,
                Owner { proxy: self.proxy, instance: index as u32 },
                self.info.with_tint(tint),
                &transform,
            ));
            self.instances.push(instance);
            return;
        };
        if std::mem::replace(&mut self.instances[index], instance).tint != instance.tint {
            scene.edit_instance(slot, |info| info.with_tint(tint));
        }
        scene.move_instance(slot, &transform);
    }

    pub fn truncate(&mut self, scene: &mut Scene, count: usize) {
        self.instances.truncate(count);
        self.slots.drain(self.instances.len()..).for_each(|slot| scene.remove_instance(slot));
    }

    pub fn set_transform(&mut self, scene: &mut Scene, world_from_proxy: Affine3A) {
        self.world_from_proxy = world_from_proxy;
        for (&slot, instance) in self.slots.iter().zip(&self.instances) {
            scene.move_instance(slot, &(world_from_proxy * instance.transform()).into());
        }
    }

    pub fn set_tint(&mut self, scene: &mut Scene, tint: Vec4) {
        self.tint = tint;
        for (&slot, instance) in self.slots.iter().zip(&self.instances) {
            scene.edit_instance(slot, |info| info.with_tint((tint * instance.tint()).into()));
        }
    }

    pub fn set_layers(&mut self, scene: &mut Scene, layers: u8) {
        self.info = self.info.with_layers(layers);
        self.slots.iter().for_each(|&slot| scene.edit_instance(slot, |info| info.with_layers(layers)));
    }

    pub fn restyle(&mut self, gpu: &Gpu, scene: &mut Scene, info: InstanceInfo, tint: Vec4) {
        let mut old = std::mem::replace(self, Self::new(scene, self.proxy, info, tint, self.world_from_proxy));
        let instances = std::mem::take(&mut old.instances);
        old.remove(scene);
        instances.into_iter().enumerate().for_each(|(index, instance)| self.set(gpu, scene, index, instance));
    }

    pub fn remove(mut self, scene: &mut Scene) {
        self.truncate(scene, 0);
        scene.batches.release(self.info.batch());
    }
}
