//! A point cloud or a set of labels. It has no instance: its state is among the scene's unbatched things.

use glam::{Affine3, Vec4};

use super::{Proxy, Snapshot, Style};
use crate::{
    command::{ProxyKind, SceneError, UnbatchedAdd},
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{
            Scene, Slot,
            cloud::Cloud,
            unbatched::{Content, Placement},
        },
    },
};

/// Its key there.
#[derive(Clone, Copy)]
pub struct UnbatchedProxy(u32);

impl UnbatchedProxy {
    pub fn add(gpu: &Gpu, scene: &mut Scene, add: &UnbatchedAdd) -> Self {
        let placement = Placement {
            id: add.proxy,
            transform: add.transform.into(),
            origin: Origin::default(),
            partition: 0,
            layers: 1,
            tint: Vec4::ONE,
            segmentation: Default::default(),
        };
        let is_cloud = add.kind == ProxyKind::Points;
        let content = if is_cloud { Content::Cloud(Cloud::new(gpu).into()) } else { Content::Text([].into()) };
        Self(scene.unbatched.0.insert((placement, content)) as u32)
    }

    fn placement(self, scene: &Scene) -> &Placement {
        &scene.unbatched.0[self.0 as usize].0
    }

    pub(in crate::render::scene) fn state(self, scene: &mut Scene) -> &mut (Placement, Content) {
        &mut scene.unbatched.0[self.0 as usize]
    }
}

impl Proxy for UnbatchedProxy {
    fn slots(&self) -> &[Slot] {
        &[]
    }

    fn snapshot(&self, Snapshot { packet, id, scene_id, scene, .. }: Snapshot<'_>) {
        let (placement, content) = &scene.unbatched.0[self.0 as usize];
        let kind = match content {
            Content::Cloud(cloud) => {
                packet.point_styles.push((id, cloud.style.clone()));
                packet.point_appends.extend(cloud.chunks.iter().map(|points| (id, points.clone())));
                ProxyKind::Points
            }
            Content::Text(labels) => {
                packet.text_labels.push((id, labels.clone()));
                ProxyKind::Labels
            }
        };
        packet.unbatched_adds.push(UnbatchedAdd {
            proxy: id,
            scene: scene_id,
            kind,
            transform: placement.transform.into(),
        });
        packet.tints.push((id, placement.tint.into()));
        packet.layers.push((id, placement.layers));
    }

    fn order(&self, _: &Scene) -> u64 {
        self.0.into()
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        self.state(scene).0.transform = (*transform).into();
    }

    fn origin(&self, scene: &Scene) -> Origin {
        self.placement(scene).origin
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        self.state(scene).0.origin = origin;
    }

    fn partition(&self, scene: &Scene) -> u32 {
        self.placement(scene).partition
    }

    fn set_partition(&mut self, scene: &mut Scene, partition: u32) {
        self.state(scene).0.partition = partition;
    }

    fn set_tint(&mut self, scene: &mut Scene, tint: Vec4) {
        self.state(scene).0.tint = tint;
    }

    fn set_layers(&mut self, scene: &mut Scene, layers: u8) {
        self.state(scene).0.layers = layers;
    }

    fn restyle(&mut self, _: &Gpu, _: &Resources, _: &mut Scene, _: Style) -> Result<(), SceneError> {
        unreachable!("the writer gives it no mesh")
    }

    fn remove(&mut self, scene: &mut Scene) {
        scene.unbatched.0.remove(self.0 as usize);
    }
}
