//! Applying a packet's point clouds and text labels.

use super::{
    Scenes,
    proxies::{AnyProxy, UnbatchedProxy},
    unbatched::{Content, Placement},
};
use crate::{
    command::{FramePacket, FrameStats, ProxyId},
    render::gpu::Gpu,
};

impl Scenes {
    pub(super) fn apply_unbatched(&mut self, gpu: &Gpu, packet: &FramePacket, stats: &mut FrameStats) {
        for add in &packet.unbatched_adds {
            let scene = self.keys[&add.scene];
            let proxy = UnbatchedProxy::add(gpu, &mut self.scenes[scene as usize], add);
            self.proxies.insert(add.proxy, scene, AnyProxy::Unbatched(proxy));
            stats.added += 1;
        }
        for (id, style) in &packet.point_styles {
            if let Some((_, Content::Cloud(cloud))) = self.unbatched(*id) {
                cloud.set_style(style);
            }
        }
        for (id, points) in &packet.point_appends {
            if let Some((_, Content::Cloud(cloud))) = self.unbatched(*id) {
                cloud.append(points);
            }
        }
        for (id, labels) in &packet.text_labels {
            self.unbatched(*id).into_iter().for_each(|(_, content)| *content = Content::Text(labels.clone()));
        }
    }

    pub(super) fn unbatched(&mut self, id: ProxyId) -> Option<&mut (Placement, Content)> {
        let (scene, AnyProxy::Unbatched(proxy)) = self.proxies.get(id)? else { return None };
        Some(proxy.state(&mut self.scenes[scene]))
    }
}
