//! Keeping each scene's [`Motion`](super::motion::Motion) up to date.
//!
//! Nothing is kept for a packet unless it asks for flow, or the last read did, or it only scans and so may be followed by
//! one that does.

use std::sync::Arc;

use super::{Scenes, motion::Previous};
use crate::{
    command::{FramePacket, Read, SensorRead, Subject},
    render::gpu::Gpu,
};

fn sensor_reads(packet: &FramePacket) -> impl Iterator<Item = (&Read, &Arc<SensorRead>)> {
    packet
        .reads
        .iter()
        .filter_map(|read| if let Subject::Sensors(own) = &read.subject { Some((read, own)) } else { None })
}

impl Scenes {
    /// Keeps what the packet is about to change.
    pub(super) fn remember_motion(&mut self, gpu: &Gpu, packet: &FramePacket) {
        let Self { scenes, keys, proxies, motions, .. } = self;
        for (read, _) in sensor_reads(packet).filter(|(_, own)| own.outputs.flow || own.lidar.is_some()) {
            let motion = keys.get(&read.view.scene).and_then(|&key| motions.get_mut(&(key as usize)));
            motion.into_iter().for_each(|motion| motion.is_tracked = true);
        }
        if !motions.values().any(|motion| motion.is_tracked) {
            return;
        }
        let moves = packet.transforms.iter().map(|row| row.0).chain(packet.origins.iter().map(|row| row.0));
        let moves = moves.chain(packet.instances.iter().map(|row| row.0.0)).map(|id| (id, false));
        for (id, is_posed) in moves.chain(packet.poses.iter().map(|row| (row.0, true))) {
            let Some((key, proxy)) = proxies.proxy(id) else { continue };
            let Some(motion) = motions.get_mut(&key).filter(|motion| motion.is_tracked) else { continue };
            let scene = &mut scenes[key];
            let as_it_is =
                |&slot| Previous { transform: scene.instance(slot).2, origin: scene.origin(slot), pose: None };
            let kept = motion.moved.entry(id.0.index).or_insert_with(|| proxy.slots().iter().map(as_it_is).collect());
            if is_posed && kept[0].pose.is_none() {
                kept[0].pose =
                    scene.instance(proxy.slots()[0]).1.pose().and_then(|block| scene.poses.duplicate(gpu, block));
            }
        }
        // A restyled proxy's pose is that of another mesh.
        let reposed = packet.restyles.iter().map(|row| row.0).filter(|id| packet.poses.iter().any(|row| row.0 == *id));
        for id in packet.removes.iter().copied().chain(reposed) {
            if let Some((key, _)) = proxies.get(id) {
                motions.entry(key).and_modify(|motion| motion.forget(&mut scenes[key], id.0.index));
            }
        }
    }

    /// Makes this frame the last read of each scene whose cameras it has read.
    pub fn restart_motion(&mut self, packet: &FramePacket) {
        let cameras = || sensor_reads(packet).filter(|(_, own)| own.lidar.is_none());
        for &key in cameras().filter_map(|(read, _)| self.keys.get(&read.view.scene)) {
            let motion = self.motions.entry(key as usize).or_default();
            let poses = motion.moved.drain().flat_map(|(_, kept)| kept).filter_map(|previous| previous.pose);
            poses.for_each(|block| self.scenes[key as usize].poses.free(block));
            motion.reads.clear();
            motion.is_tracked = false;
        }
        for (Read { view, .. }, own) in cameras() {
            let Some(motion) = self.keys.get(&view.scene).and_then(|&key| self.motions.get_mut(&(key as usize))) else {
                continue;
            };
            motion.reads.push((view.size, own.clone()));
            motion.time = view.time.unwrap_or(0.0);
            motion.is_tracked |= own.outputs.flow;
        }
    }
}
