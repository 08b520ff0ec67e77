//! Keeping each scene's [`Motion`](super::motion::Motion) up to date.
//!
//! Nothing is kept for sensors unless a packet asks for flow, or the last read did, or it only scans and so may be followed by
//! one that does. Nothing is kept for frames unless a view has lately had temporal antialiasing.

use std::sync::Arc;

use super::{
    Scenes,
    motion::{Previous, Since},
    proxies::AnyProxy,
};
use crate::{
    command::{FramePacket, Read, SceneId, SensorRead, Subject},
    render::gpu::Gpu,
};

/// Motion since a frame is given up after this many packets without a view that uses it.
const IDLE_FRAMES: u32 = 64;

/// The scenes that it draws with temporal antialiasing.
fn temporal_scenes(packet: &FramePacket) -> impl Iterator<Item = SceneId> {
    let reads = packet.reads.iter().filter(|read| matches!(read.subject, Subject::Pixels)).map(|read| &read.view);
    let views = packet.view.iter().chain(packet.draws.iter().map(|(_, view)| view)).chain(reads);
    views.filter(|view| view.temporal_antialiasing).map(|view| view.scene)
}

fn sensor_reads(packet: &FramePacket) -> impl Iterator<Item = (&Read, &Arc<SensorRead>)> {
    packet
        .reads
        .iter()
        .filter_map(|read| if let Subject::Sensors(own) = &read.subject { Some((read, own)) } else { None })
}

impl Scenes {
    /// Keeps what the packet is about to change.
    pub(super) fn remember_motion(&mut self, gpu: &Gpu, packet: &FramePacket) {
        let Self { keys, motions, .. } = self;
        for (read, _) in sensor_reads(packet).filter(|(_, own)| own.outputs.flow || own.lidar.is_some()) {
            let motion = keys.get(&read.view.scene).and_then(|&key| motions.get_mut(&(key as usize, Since::Read)));
            motion.into_iter().for_each(|motion| motion.is_tracked = true);
        }
        for &key in temporal_scenes(packet).filter_map(|id| keys.get(&id)) {
            let motion = motions.entry((key as usize, Since::Frame)).or_default();
            (motion.is_tracked, motion.idle_frames) = (true, 0);
        }
        for since in [Since::Read, Since::Frame] {
            if self.motions.iter().any(|(&(_, own), motion)| own == since && motion.is_tracked) {
                self.remember_since(gpu, packet, since);
            }
        }
    }

    fn remember_since(&mut self, gpu: &Gpu, packet: &FramePacket, since: Since) {
        let Self { scenes, proxies, motions, .. } = self;
        let moves = packet.transforms.iter().map(|row| row.0).chain(packet.origins.iter().map(|row| row.0));
        let moves = moves.chain(packet.instances.iter().map(|row| row.0.0)).map(|id| (id, false));
        for (id, is_posed) in moves.chain(packet.poses.iter().map(|row| (row.0, true))) {
            let Some((key, proxy)) = proxies.proxy(id) else { continue };
            let Some(motion) = motions.get_mut(&(key, since)).filter(|motion| motion.is_tracked) else { continue };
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
        let reposed = packet
            .restyles
            .iter()
            .map(|row| row.0)
            .filter(|&id| matches!(proxies.get(id), Some((_, AnyProxy::Skeletal(_)))));
        for id in packet.removes.iter().copied().chain(reposed) {
            if let Some((key, _)) = proxies.get(id) {
                motions.entry((key, since)).and_modify(|motion| motion.forget(&mut scenes[key], id.0.index));
            }
        }
    }

    /// Has motion start from here, in each scene where this frame has used it.
    pub fn restart_motion(&mut self, packet: &FramePacket) {
        self.motions.retain(|&(key, since), motion| {
            if since == Since::Frame {
                if matches!(motion.idle_frames, 0 | IDLE_FRAMES) {
                    motion.forget_all(&mut self.scenes[key]);
                }
                motion.idle_frames += 1;
            }
            motion.idle_frames <= IDLE_FRAMES
        });
        let cameras = || sensor_reads(packet).filter(|(_, own)| own.lidar.is_none());
        for &key in cameras().filter_map(|(read, _)| self.keys.get(&read.view.scene)) {
            let motion = self.motions.entry((key as usize, Since::Read)).or_default();
            motion.forget_all(&mut self.scenes[key as usize]);
            motion.reads.clear();
            motion.is_tracked = false;
        }
        for (Read { view, .. }, own) in cameras() {
            let Some(motion) =
                self.keys.get(&view.scene).and_then(|&key| self.motions.get_mut(&(key as usize, Since::Read)))
            else {
                continue;
            };
            motion.reads.push((view.size, own.clone()));
            motion.time = view.time.unwrap_or(0.0);
            motion.is_tracked |= own.outputs.flow;
        }
    }
}
