//! A light. It has no instance: its state is in a slot of the scene's lights.

use glam::{Affine3, Affine3A};

use super::{Proxy, Snapshot, Style};
use crate::{
    asset::Light,
    command::{LightAdd, SceneError},
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{Scene, Slot},
    },
};

#[derive(Clone, Copy)]
pub struct LightProxy(u32);

impl LightProxy {
    pub fn add(gpu: &Gpu, scene: &mut Scene, add: &LightAdd) -> Result<Self, SceneError> {
        scene.lights.insert(gpu, add.light, &add.transform.into()).map(Self)
    }

    pub fn set_light(self, scene: &mut Scene, light: Light) {
        scene.lights.set_light(self.0, light);
    }
}

impl Proxy for LightProxy {
    fn slots(&self) -> &[Slot] {
        &[]
    }

    fn snapshot(&self, Snapshot { packet, id, scene_id, scene, .. }: Snapshot<'_>) {
        let add = |(light, transform): (Light, Affine3A)| LightAdd {
            proxy: id,
            scene: scene_id,
            light,
            transform: transform.into(),
        };
        packet.light_adds.extend(scene.lights.get(self.0).map(add));
    }

    /// Lights are summed in the order of their slots.
    fn order(&self, _: &Scene) -> u64 {
        self.0.into()
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        scene.lights.set_transform(self.0, &(*transform).into());
    }

    fn origin(&self, scene: &Scene) -> Origin {
        scene.lights.origin(self.0)
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        scene.lights.set_origin(self.0, origin);
    }

    fn partition(&self, scene: &Scene) -> u32 {
        scene.lights.partition(self.0)
    }

    fn set_partition(&mut self, scene: &mut Scene, partition: u32) {
        scene.lights.set_partition(self.0, partition);
    }

    fn restyle(&mut self, _: &Gpu, _: &Resources, _: &mut Scene, _: Style) -> Result<(), SceneError> {
        unreachable!("the writer gives a light no mesh")
    }

    fn remove(&mut self, scene: &mut Scene) {
        scene.lights.remove(self.0);
    }
}
