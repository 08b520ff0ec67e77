//! A snapshot: one packet that recreates all scenes in an empty renderer.

use rustc_hash::FxHashMap;

use super::{Scenes, proxies::Snapshot};
use crate::{
    command::{FramePacket, MaterialId, MeshId, Segmentation},
    render::resources::Resources,
};

impl Scenes {
    pub fn snapshot(&self, resources: &Resources) -> Box<FramePacket> {
        let mut packet = Box::<FramePacket>::default();
        snapshot_assets(resources, &mut packet);
        let ids: FxHashMap<_, _> = self.keys.iter().map(|(&id, &key)| (key as usize, id)).collect();
        packet.new_scenes.extend(self.scenes.iter().map(|(key, _)| ids[&key]));
        packet.scene_times.extend(self.scenes.iter().map(|(key, scene)| (ids[&key], scene.time)));
        let mut proxies: Vec<_> = self.proxies.ids().filter_map(|id| Some((id, self.proxies.proxy(id)?))).collect();
        proxies.sort_by_cached_key(|(_, (scene, proxy))| proxy.order(&self.scenes[*scene]));
        for (id, (scene, proxy)) in proxies {
            let origin = proxy.origin(&self.scenes[scene]);
            packet.origins.extend((!origin.is_zero()).then(|| (id, origin.into())));
            let (partition, segmentation) = (proxy.partition(&self.scenes[scene]), self.proxies.segmentation(id));
            packet.partitions.extend((partition != 0).then_some((id, partition)));
            packet.segmentations.extend((segmentation != Segmentation::default()).then_some((id, segmentation)));
            let data = self.scenes[scene].instance_data(proxy.slots());
            packet.instance_data.extend(data.map(|(index, data)| ((id, index), data)));
            proxy.snapshot(Snapshot {
                packet: &mut packet,
                id,
                scene_id: ids[&scene],
                scene: &self.scenes[scene],
                resources,
            });
        }
        packet.watches.extend(self.watched.iter().map(|&proxy| (proxy, true)));

        // Every field is named, so a new column does not compile until it is snapshotted, or listed as needing no row.
        let FramePacket {
            // Written above, or by the proxies.
            new_scenes: _,
            asset_updates: _,
            new_meshes: _,
            new_materials: _,
            templates: _,
            material_lists: _,
            primitive_adds: _,
            light_adds: _,
            origins: _,
            partitions: _,
            segmentations: _,
            poses: _,
            joints: _,
            morph_weights: _,
            instances: _,
            instance_data: _,
            scene_times: _,
            texture_sources: _,
            decal_adds: _,
            emitters: _,
            spawn_histories: _,
            unbatched_adds: _,
            point_styles: _,
            point_appends: _,
            text_labels: _,
            watches: _,
            released_meshes: _,
            released_materials: _,
            // Folded into the adds.
            removes: _,
            restyles: _,
            transforms: _,
            layers: _,
            tints: _,
            lights: _,
            decals: _,
            bursts: _,
            instance_counts: _,
            destroyed_scenes: _,
            // Left to the frame runner.
            new_viewports: _,
            closed_viewports: _,
            draws: _,
            reads: _,
            view: _,
            frame: _,
            waits_for_device: _,
            has_frame_lag: _,
            feedback: _,
            roomy_frames: _,
        } = *packet;
        packet
    }
}

fn snapshot_assets(resources: &Resources, packet: &mut FramePacket) {
    resources.snapshot_updates(packet);
    let (meshes, materials) = (&resources.meshes.held, &resources.materials.held);
    packet.released_meshes.extend(meshes.keys().map(|key| MeshId(Snapshot::temporary_handle(key))));
    packet.released_materials.extend(materials.keys().map(|key| MaterialId(Snapshot::temporary_handle(key))));
    let of_meshes = meshes.keys().map(|key| (MeshId(Snapshot::temporary_handle(key)), key));
    let of_meshes = of_meshes.chain(resources.mesh_keys.iter().map(|(&id, &key)| (id, key)));
    packet.new_meshes.extend(of_meshes.map(|(id, key)| (id, meshes.asset(key).clone())));
    let of_materials = materials.keys().map(|key| (MaterialId(Snapshot::temporary_handle(key)), key));
    let of_materials = of_materials.chain(resources.material_keys.iter().map(|(&id, &key)| (id, key)));
    packet.new_materials.extend(of_materials.map(|(id, key)| (id, materials.asset(key).clone())));
}
