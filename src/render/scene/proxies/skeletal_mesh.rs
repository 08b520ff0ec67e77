//! A mesh that joints and morph weights deform: one instance, with a block in the scene's poses.

use glam::Affine3;

use super::{Proxy, Snapshot, Style};
use crate::{
    command::{Pose, ProxyKind, SceneError},
    render::{
        gpu::Gpu,
        resources::Resources,
        scene::{Owner, Scene, Slot},
    },
};

#[derive(Clone, Copy)]
pub struct SkeletalMesh(Slot);

impl SkeletalMesh {
    /// It starts unposed.
    pub fn add(
        gpu: &Gpu,
        resources: &Resources,
        scene: &mut Scene,
        proxy: u32,
        style: Style,
        transform: &Affine3,
    ) -> Result<Self, SceneError> {
        let mut mesh = Self(scene.add_instance(gpu, Owner { proxy, instance: 0 }, style.info, transform));
        mesh.set_pose(gpu, resources, scene, Pose::default()).inspect_err(|_| mesh.remove(scene))?;
        Ok(mesh)
    }

    pub fn set_pose(
        self,
        gpu: &Gpu,
        resources: &Resources,
        scene: &mut Scene,
        pose: Pose<'_>,
    ) -> Result<(), SceneError> {
        scene.pose_instance(gpu, resources, self.0, pose)
    }
}

impl Proxy for SkeletalMesh {
    fn slots(&self) -> &[Slot] {
        std::slice::from_ref(&self.0)
    }

    fn snapshot(&self, mut snapshot: Snapshot<'_>) {
        snapshot.add_instance(ProxyKind::SkeletalMesh, self.0);
        let (scene, (_, info, _)) = (snapshot.scene, snapshot.scene.instance(self.0));
        let mesh = snapshot.resources.meshes.held.asset(scene.batches[info.batch()].mesh());
        if let Some((joints, morph_weights)) = info.pose().map(|block| scene.poses.read(block, mesh)) {
            snapshot.packet.push_pose(snapshot.id, Pose::new(joints, &morph_weights));
        }
    }

    fn restyle(&mut self, gpu: &Gpu, resources: &Resources, scene: &mut Scene, style: Style) -> Result<(), SceneError> {
        let (owner, _, transform) = scene.instance(self.0);
        let new = Self::add(gpu, resources, scene, owner.proxy, style, &transform)?;
        std::mem::replace(self, new).remove(scene);
        Ok(())
    }
}
