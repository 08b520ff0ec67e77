//! A decal. It has no instance: its state is among the scene's decals.

use glam::Affine3;

use super::{Proxy, Snapshot, Style};
use crate::{
    command::{DecalAdd, SceneError},
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{Scene, Slot},
    },
};

/// Its key among the scene's decals.
#[derive(Clone, Copy)]
pub struct DecalProxy(pub u32);

impl Proxy for DecalProxy {
    fn slots(&self) -> &[Slot] {
        &[]
    }

    fn snapshot(&self, Snapshot { packet, id, scene_id, scene, .. }: Snapshot<'_>) {
        let placed = &scene.decals.placed[self.0 as usize];
        let (decal, transform) = (placed.decal.clone(), placed.transform.into());
        packet.decal_adds.push(DecalAdd { proxy: id, scene: scene_id, decal, transform });
    }

    /// The latest decal is on top.
    fn order(&self, scene: &Scene) -> u64 {
        scene.decals.placed[self.0 as usize].serial
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        scene.decals.placed[self.0 as usize].transform = (*transform).into();
    }

    fn origin(&self, scene: &Scene) -> Origin {
        scene.decals.placed[self.0 as usize].origin
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        scene.decals.placed[self.0 as usize].origin = origin;
    }

    fn partition(&self, scene: &Scene) -> u32 {
        scene.decals.placed[self.0 as usize].partition
    }

    fn set_partition(&mut self, scene: &mut Scene, partition: u32) {
        scene.decals.placed[self.0 as usize].partition = partition;
    }

    fn restyle(&mut self, _: &Gpu, _: &Resources, _: &mut Scene, _: Style) -> Result<(), SceneError> {
        unreachable!("the writer gives a decal no mesh")
    }

    fn remove(&mut self, scene: &mut Scene) {
        scene.decals.remove(self.0);
    }
}
