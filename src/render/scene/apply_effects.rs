//! Applying a packet's decals, emitters and instance data.

use super::{
    Scenes,
    proxies::{AnyProxy, DecalProxy, EmitterProxy},
};
use crate::{
    command::{FramePacket, FrameStats, ProxyId, SceneError},
    render::{gpu::Gpu, resources::Resources},
};

impl Scenes {
    /// Adds and changes them. Their textures are uploaded with the frame's others, so this comes before that.
    pub(super) fn apply_decals(
        &mut self,
        gpu: &mut Gpu,
        resources: &mut Resources,
        packet: &FramePacket,
        stats: &mut FrameStats,
        errors: &mut Vec<SceneError>,
    ) {
        for add in &packet.decal_adds {
            let (scene, textures) = (self.keys[&add.scene], resources.acquire_decal_textures(gpu, &add.decal, errors));
            let key = self.scenes[scene as usize].decals.insert(add.decal.clone(), textures, add.transform.into());
            self.proxies.insert(add.proxy, scene, AnyProxy::Decal(DecalProxy(key)));
            stats.added += 1;
        }
        for (id, decal) in &packet.decals {
            if let Some((scene, AnyProxy::Decal(DecalProxy(key)))) = self.proxies.get(*id) {
                let textures = resources.acquire_decal_textures(gpu, decal, errors);
                self.scenes[scene].decals.replace(key, decal.clone(), textures);
            }
        }
    }

    pub(super) fn apply_instance_data(&mut self, packet: &FramePacket) {
        for &((id, index), data) in &packet.instance_data {
            // The instance may have been dropped later in the frame.
            let found =
                self.proxies.proxy(id).and_then(|(scene, proxy)| Some((scene, *proxy.slots().get(index as usize)?)));
            found.into_iter().for_each(|(scene, slot)| self.scenes[scene].set_instance_data(slot, data));
        }
    }

    /// Brings all particles to their scenes' times, once for all views.
    pub(super) fn advance_emitters(
        &mut self,
        gpu: &Gpu,
        resources: &mut Resources,
        packet: &FramePacket,
        errors: &mut Vec<SceneError>,
    ) {
        for (id, time) in &packet.scene_times {
            self.get_mut(*id).into_iter().for_each(|scene| scene.time = *time);
        }
        packet.emitters.iter().for_each(|(id, emitter)| self.edit_emitter(*id, |proxy| proxy.set_emitter(emitter)));
        packet.spawn_histories.iter().for_each(|(id, past)| self.edit_emitter(*id, |proxy| proxy.set_history(past)));
        packet.bursts.iter().for_each(|&(id, count)| self.edit_emitter(id, |proxy| proxy.burst(count)));
        for (_, emitter) in &mut self.proxies.emitters {
            let scene = &mut self.scenes[emitter.scene as usize];
            errors.extend(emitter.advance(gpu, resources, scene, &mut self.emitter_cells).err());
        }
    }

    fn edit_emitter(&mut self, id: ProxyId, edit: impl FnOnce(&mut EmitterProxy)) {
        if let Some((_, AnyProxy::Emitter(key))) = self.proxies.get(id) {
            edit(&mut self.proxies.emitters[key as usize]);
        }
    }
}
