//! What every kind of proxy does.

use glam::{Affine3, Vec4};
use smallvec::SmallVec;

use crate::{
    command::{
        DrawOptions, FramePacket, Handle, MaterialId, MeshId, PrimitiveAdd, ProxyId, ProxyKind, SceneError, SceneId,
        Template,
    },
    render::{
        geometry::Origin,
        gpu::Gpu,
        resources::Resources,
        scene::{InstanceInfo, Scene, Slot},
    },
};

/// A packet's template with its batch looked up: how a mesh proxy's instances start out.
#[derive(Clone, Copy)]
pub struct Style {
    pub scene: u32,
    pub kind: ProxyKind,
    pub info: InstanceInfo,
    /// At full precision, which the info does not keep.
    pub tint: Vec4,
}

/// The default methods suit a proxy whose whole state is in its instances.
pub trait Proxy {
    /// Its instances.
    fn slots(&self) -> &[Slot];

    /// Writes the commands that would add it again.
    fn snapshot(&self, snapshot: Snapshot<'_>);

    /// Its place in a snapshot. Slot order decides the order of drawing at equal depth, so a snapshot must keep it.
    fn order(&self, _: &Scene) -> u64 {
        self.slots().first().map_or(0, |slot| slot.0.into())
    }

    fn set_transform(&mut self, scene: &mut Scene, transform: &Affine3) {
        self.slots().iter().for_each(|&slot| scene.move_instance(slot, transform));
    }

    fn origin(&self, scene: &Scene) -> Origin {
        self.slots().first().map_or_else(Origin::default, |&slot| scene.origin(slot))
    }

    fn set_origin(&mut self, scene: &mut Scene, origin: Origin) {
        self.slots().iter().for_each(|&slot| scene.set_origin(slot, origin));
    }

    fn partition(&self, scene: &Scene) -> u32 {
        self.slots().first().map_or(0, |&slot| scene.partition(slot))
    }

    fn set_partition(&mut self, scene: &mut Scene, partition: u32) {
        self.slots().iter().for_each(|&slot| scene.set_partition(slot, partition));
    }

    fn set_tint(&mut self, scene: &mut Scene, tint: Vec4) {
        self.slots().iter().for_each(|&slot| scene.edit_instance(slot, |info| info.with_tint(tint.into())));
    }

    fn set_layers(&mut self, scene: &mut Scene, layers: u8) {
        self.slots().iter().for_each(|&slot| scene.edit_instance(slot, |info| info.with_layers(layers)));
    }

    /// Gives it another mesh, materials and options. It may lose its origin, partition and data. After an error it is as it was.
    fn restyle(&mut self, gpu: &Gpu, resources: &Resources, scene: &mut Scene, style: Style) -> Result<(), SceneError>;

    fn remove(&mut self, scene: &mut Scene) {
        self.slots().iter().for_each(|&slot| scene.remove_instance(slot));
    }
}

/// The packet that one proxy is being written to.
pub struct Snapshot<'a> {
    pub packet: &'a mut FramePacket,
    pub id: ProxyId,
    pub scene_id: SceneId,
    pub scene: &'a Scene,
    pub resources: &'a Resources,
}

impl Snapshot<'_> {
    /// An asset may be in use with all its handles released. A snapshot gives each a handle that no writer mints, and
    /// releases that again.
    pub fn temporary_handle(key: u32) -> Handle {
        Handle { index: u32::MAX, generation: key }
    }

    /// Writes the add of a mesh proxy.
    pub fn add_primitive(&mut self, kind: ProxyKind, batch: u32, options: DrawOptions, transform: Affine3) {
        let batch = &self.scene.batches[batch];
        let materials: SmallVec<[_; 4]> =
            batch.materials().iter().map(|&key| MaterialId(Self::temporary_handle(key))).collect();
        let (mesh, options) = (MeshId(Self::temporary_handle(batch.mesh())), batch.with_shared_options(options));
        let template = self
            .packet
            .push_template(Template { scene: self.scene_id, kind, mesh, materials: 0..0, options }, &materials);
        self.packet.primitive_adds.push(PrimitiveAdd { proxy: self.id, template, transform });
    }

    /// Writes the add of a proxy that is one instance.
    pub fn add_instance(&mut self, kind: ProxyKind, slot: Slot) {
        let (_, info, transform) = self.scene.instance(slot);
        self.add_primitive(kind, info.batch(), info.options(), transform);
    }
}
