//! One mesh, drawn many times. Each copy is an instance in the scene like any other.

use glam::{Affine3, Affine3A, Vec4};
use smallvec::SmallVec;

use super::{Proxy, Snapshot, Style};
use crate::{
    command::{DrawOptions, Instance, ProxyKind, SceneError},
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{InstanceInfo, Owner, Scene, Slot},
    },
};

pub struct InstancedMesh {
    /// The index of its handle.
    proxy: u32,
    info: InstanceInfo,
    tint: Vec4,
    world_from_proxy: Affine3A,
    origin: Origin,
    partition: u32,
    /// The instances as they were given. Until the proxy has a transform or a tint, the page has them so, and this is `None`.
    given: Option<Vec<Instance>>,
    slots: SmallVec<[Slot; 4]>,
    /// The count that the packet being applied ends with.
    pub final_count: usize,
}

impl InstancedMesh {
    /// It starts with no instance.
    pub fn add(scene: &mut Scene, proxy: u32, Style { info, tint, .. }: Style, world_from_proxy: Affine3A) -> Self {
        // The proxy holds its batch even while it has no instance.
        scene.batches.retain(info.batch());
        Self {
            proxy,
            info,
            tint,
            world_from_proxy,
            origin: Origin::default(),
            partition: 0,
            given: (world_from_proxy != Affine3A::IDENTITY || tint != Vec4::ONE).then(Vec::new),
            slots: SmallVec::new(),
            final_count: 0,
        }
    }

    /// Replaces an instance, or appends the next.
    #[inline]
    pub fn set(&mut self, gpu: &Gpu, scene: &mut Scene, index: usize, instance: Instance) {
        let (transform, tint) = match &mut self.given {
            Some(given) => {
                if index < given.len() {
                    given[index] = instance
                } else {
                    given.push(instance)
                }
                ((self.world_from_proxy * instance.transform()).into(), (self.tint * instance.tint()).into())
            }
            None => (instance.transform, instance.tint),
        };
        let info = self.info.with_tint(tint);
        let Some(&slot) = self.slots.get(index) else {
            let slot = scene.add_instance(gpu, Owner { proxy: self.proxy, instance: index as u32 }, info, &transform);
            scene.set_origin(slot, self.origin);
            scene.set_partition(slot, self.partition);
            return self.slots.push(slot);
        };
        if !scene.info(slot).has_tint_of(&info) {
            scene.edit_instance(slot, |info| info.with_tint(tint));
        }
        scene.move_instance(slot, &transform);
    }

    fn given(&self, scene: &Scene, index: usize) -> Instance {
        let in_page = || {
            let (_, info, transform) = scene.instance(self.slots[index]);
            Instance { transform, tint: info.options().tint }
        };
        self.given.as_ref().map_or_else(in_page, |given| given[index])
    }

    fn take_given(&mut self, scene: &Scene) -> Vec<Instance> {
        self.given.take().unwrap_or_else(|| (0..self.slots.len()).map(|index| self.given(scene, index)).collect())
    }

    pub fn truncate(&mut self, scene: &mut Scene, count: usize) {
        self.given.iter_mut().for_each(|given| given.truncate(count));
        self.slots.drain(count.min(self.slots.len())..).for_each(|slot| scene.remove_instance(slot));
    }
}

impl Proxy for InstancedMesh {
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    fn snapshot(&self, mut snapshot: Snapshot<'_>) {
        let options = DrawOptions { tint: self.tint.into(), ..self.info.options() };
        snapshot.add_primitive(ProxyKind::InstancedMesh, self.info.batch(), options, self.world_from_proxy.into());
        let row = |index: usize| ((snapshot.id, index as u32), self.given(snapshot.scene, index));
        snapshot.packet.instances.extend((0..self.slots.len()).map(row));
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        self.world_from_proxy = (*transform).into();
        let given = self.take_given(scene);
        for (&slot, instance) in self.slots.iter().zip(&*self.given.insert(given)) {
            scene.move_instance(slot, &(self.world_from_proxy * instance.transform()).into());
        }
    }

    fn origin(&self, _: &Scene) -> Origin {
        self.origin
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        self.origin = origin;
        self.slots.iter().for_each(|&slot| scene.set_origin(slot, origin));
    }

    fn partition(&self, _: &Scene) -> u32 {
        self.partition
    }

    fn set_partition(&mut self, scene: &mut Scene, partition: u32) {
        self.partition = partition;
        self.slots.iter().for_each(|&slot| scene.set_partition(slot, partition));
    }

    fn set_tint(&mut self, scene: &mut Scene, tint: Vec4) {
        self.tint = tint;
        let given = self.take_given(scene);
        for (&slot, instance) in self.slots.iter().zip(&*self.given.insert(given)) {
            scene.edit_instance(slot, |info| info.with_tint((tint * instance.tint()).into()));
        }
    }

    fn set_layers(&mut self, scene: &mut Scene, layers: u8) {
        self.info = self.info.with_layers(layers);
        self.slots.iter().for_each(|&slot| scene.edit_instance(slot, |info| info.with_layers(layers)));
    }

    fn restyle(&mut self, gpu: &Gpu, _: &Resources, scene: &mut Scene, style: Style) -> Result<(), SceneError> {
        let mut old = std::mem::replace(self, Self::add(scene, self.proxy, style, self.world_from_proxy));
        let instances = old.take_given(scene);
        old.remove(scene);
        instances.into_iter().enumerate().for_each(|(index, instance)| self.set(gpu, scene, index, instance));
        Ok(())
    }

    fn remove(&mut self, scene: &mut Scene) {
        self.truncate(scene, 0);
        scene.batches.release(self.info.batch());
    }
}
