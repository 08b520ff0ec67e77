//! All scenes as one packet, which makes them again in an empty renderer.

use glam::{Affine3, Affine3A, Vec3A};
use rustc_hash::FxHashMap;

use super::{InstanceInfo, Scene, Scenes, proxies::Body};
use crate::{
    command::{
        DrawOptions, FramePacket, Handle, LightAdd, MaterialId, MeshId, PrimitiveAdd, ProxyKind, SceneId, Template,
    },
    render::resources::Resources,
};

/// An asset may be in use with its handles all released. The packet gives each a handle that no writer mints, and
/// releases that again.
fn lent(key: u32) -> Handle {
    Handle { index: u32::MAX, generation: key }
}

impl Scenes {
    pub fn snapshot(&self, resources: &Resources) -> Box<FramePacket> {
        let mut packet = Box::<FramePacket>::default();
        snapshot_assets(resources, &mut packet);
        let ids: FxHashMap<_, _> = self.keys.iter().map(|(&id, &key)| (key as usize, id)).collect();
        packet.new_scenes.extend(self.scenes.iter().map(|(key, _)| ids[&key]));
        let mut proxies: Vec<_> = self.proxies.iter().collect();
        // In the order of their slots, which is the order of drawing where depths are equal, and of adding up lights.
        proxies.sort_by_key(|&(_, _, body)| match body {
            Body::Static(slot) | Body::Skeletal(slot) => slot.0,
            Body::Instanced(key) => self.instanced[key as usize].slots().first().map_or(0, |slot| slot.0),
            Body::Light(slot) => slot,
        });
        for (proxy, key, body) in proxies {
            let (scene, id) = (&self.scenes[key], ids[&key]);
            let (kind, info, options, transform) = match body {
                Body::Light(slot) => {
                    packet.light_adds.extend(scene.lights.get(slot).map(|(light, position, back)| {
                        let at = Affine3A::from_cols(Vec3A::X, Vec3A::Y, back.into(), position.into());
                        LightAdd { proxy, scene: id, light, transform: at.into() }
                    }));
                    continue;
                }
                Body::Instanced(key) => {
                    let own = &self.instanced[key as usize];
                    packet.instances.extend((0..).map(|index| (proxy, index)).zip(own.instances.iter().copied()));
                    let options = DrawOptions { tint: own.tint.into(), ..own.info.options() };
                    (ProxyKind::InstancedMesh, own.info, options, Affine3::from(own.world_from_proxy))
                }
                Body::Static(slot) | Body::Skeletal(slot) => {
                    let (page, index) = slot.split();
                    let info = scene.pages[page].infos[index];
                    if let Some(block) = info.pose() {
                        let mesh = resources.meshes.held.asset(scene.batches[info.batch()].mesh());
                        let (joints, morph_weights) = scene.poses.read(block, mesh);
                        packet.push_pose(proxy, crate::command::Pose { joints, morph_weights: &morph_weights });
                    }
                    let kind = if info.pose().is_some() { ProxyKind::SkeletalMesh } else { ProxyKind::StaticMesh };
                    (kind, info, info.options(), scene.pages[page].transforms[index])
                }
            };
            let template = template(&mut packet, (id, scene), kind, &info, options);
            packet.primitive_adds.push(PrimitiveAdd { proxy, template, transform });
        }
        packet.watches.extend(self.watched.iter().map(|&proxy| (proxy, true)));
        packet
    }
}

fn snapshot_assets(resources: &Resources, packet: &mut FramePacket) {
    let (meshes, materials) = (&resources.meshes.held, &resources.materials.held);
    packet.released_meshes.extend(meshes.keys().map(|key| MeshId(lent(key))));
    packet.released_materials.extend(materials.keys().map(|key| MaterialId(lent(key))));
    let of_meshes = meshes.keys().map(|key| (MeshId(lent(key)), key));
    let of_meshes = of_meshes.chain(resources.mesh_keys.iter().map(|(&id, &key)| (id, key)));
    packet.new_meshes.extend(of_meshes.map(|(id, key)| (id, meshes.asset(key).clone())));
    let of_materials = materials.keys().map(|key| (MaterialId(lent(key)), key));
    let of_materials = of_materials.chain(resources.material_keys.iter().map(|(&id, &key)| (id, key)));
    packet.new_materials.extend(of_materials.map(|(id, key)| (id, materials.asset(key).clone())));
}

fn template(
    packet: &mut FramePacket,
    (id, scene): (SceneId, &Scene),
    kind: ProxyKind,
    info: &InstanceInfo,
    options: DrawOptions,
) -> u32 {
    let batch = &scene.batches[info.batch()];
    let materials: smallvec::SmallVec<[_; 4]> = batch.materials().iter().map(|&key| MaterialId(lent(key))).collect();
    packet.push_template(
        Template { scene: id, kind, mesh: MeshId(lent(batch.mesh())), materials: 0..0, options },
        &materials,
    )
}
