//! A mesh that is drawn once. Packets add, move and remove these by the loops of `runs.rs`.

use super::{Proxy, Snapshot, Style};
use crate::{
    command::{ProxyKind, SceneError},
    render::{
        gpu::Gpu,
        resources::Resources,
        scene::{Scene, Slot},
    },
};

#[derive(Clone, Copy)]
pub struct StaticMesh(pub Slot);

impl Proxy for StaticMesh {
    fn slots(&self) -> &[Slot] {
        std::slice::from_ref(&self.0)
    }

    fn snapshot(&self, mut snapshot: Snapshot<'_>) {
        snapshot.add_instance(ProxyKind::StaticMesh, self.0);
    }

    fn restyle(&mut self, gpu: &Gpu, _: &Resources, scene: &mut Scene, style: Style) -> Result<(), SceneError> {
        let (owner, _, transform) = scene.instance(self.0);
        let new = Self(scene.add_instance(gpu, owner, style.info, &transform));
        std::mem::replace(self, new).remove(scene);
        Ok(())
    }
}
