use std::sync::{Arc, OnceLock, Weak};

use rustc_hash::FxHashMap;

use super::{
    CommandError, Fence, FramePacket, HandleTable, MaterialId, MeshId, ProxyId, ProxyKind, Reply, SceneId, ViewportId,
};
use crate::asset::{Environment, Material, Mesh};

/// Assets that are made when they are first asked for.
#[derive(Debug, Default)]
pub(crate) struct Stock {
    pub studio: OnceLock<Arc<Environment>>,
    pub stroke: OnceLock<Arc<Mesh>>,
}

/// What the writer must know of a scene.
#[derive(Debug, Default)]
pub(super) struct SceneFacts {
    pub time: f64,
    pub has_had_emitters: bool,
}

/// What the writer must know of a mesh to check commands.
#[derive(Debug)]
pub(super) struct MeshFacts {
    pub sections: usize,
    pub joints: u32,
}

/// What the writer must know of a proxy to check commands.
#[derive(Debug)]
pub(super) struct ProxyFacts {
    pub kind: ProxyKind,
    /// The low bytes of the scene's index, since there may be millions of these.
    scene: [u8; 3],
}

impl ProxyFacts {
    #[inline(always)]
    pub fn new(kind: ProxyKind, scene: SceneId) -> Self {
        let [scene @ .., _] = scene.0.index.to_le_bytes();
        Self { kind, scene }
    }

    pub fn scene(&self) -> u32 {
        let [low, middle, high] = self.scene;
        u32::from_le_bytes([low, middle, high, 0])
    }
}

/// Fills a renderer's packets, on the game thread.
///
/// No call waits: handles are minted here, and the render thread builds what they name later. Each command is checked
/// at once, so a mistake is an error at the line that made it. All of a frame's commands take effect together: removes,
/// then adds, then updates, of which the last for each proxy wins.
#[derive(Debug)]
pub struct Writer {
    pub(super) packet: Box<FramePacket>,
    pub(super) scenes: HandleTable<SceneFacts>,
    pub(super) meshes: HandleTable<MeshFacts>,
    pub(super) materials: HandleTable<()>,
    pub(super) proxies: HandleTable<ProxyFacts>,
    /// By a proxy's index: the joints that a skeletal mesh needs, the instances that an instanced one has, or a cloud's
    /// points. It ends after the last proxy of such a kind.
    pub(super) counts: Vec<u32>,
    /// The skeletal meshes that have got another mesh in this packet, and how many poses it had then.
    pub(super) restyled: FxHashMap<ProxyId, usize>,
    /// What the scenes of `embed` share, so that each is uploaded and filtered once.
    pub(crate) stock: Arc<Stock>,
    /// The last frame in which each watched proxy was in view.
    pub(super) watched: FxHashMap<ProxyId, Option<u64>>,
    pub(super) viewports: HandleTable<Weak<ViewportId>>,
    /// How many reads have been asked for, and where the answers to the open ones go.
    pub(super) reads: u64,
    pub(super) replies: FxHashMap<u64, Reply>,
    pub(crate) texture_size: u32,
}

impl Writer {
    pub(crate) fn new(texture_size: u32) -> Self {
        let mut packet = Box::<FramePacket>::default();
        packet.frame = 1;
        Self {
            packet,
            scenes: HandleTable::default(),
            meshes: HandleTable::default(),
            materials: HandleTable::default(),
            proxies: HandleTable::default(),
            counts: Vec::new(),
            restyled: FxHashMap::default(),
            stock: Arc::default(),
            watched: FxHashMap::default(),
            viewports: HandleTable::default(),
            reads: 0,
            replies: FxHashMap::default(),
            texture_size,
        }
    }

    /// The number of the frame that is being written.
    pub fn frame(&self) -> u64 {
        self.packet.frame
    }

    /// A fence that completes when every command written so far has been applied.
    pub fn fence(&self) -> Fence {
        Fence(self.packet.frame - u64::from(self.packet.is_empty()))
    }

    /// Makes an empty scene.
    pub fn create_scene(&mut self) -> SceneId {
        let scene = SceneId(self.scenes.insert(SceneFacts::default()));
        self.packet.new_scenes.push(scene);
        scene
    }

    /// Removes a scene's proxies, then the scene.
    pub fn destroy_scene(&mut self, scene: SceneId) -> Result<(), CommandError> {
        self.scenes.remove(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        let in_scene = self.proxies.iter().filter(|(_, facts)| facts.scene() == scene.0.index);
        self.remove_batch(&in_scene.map(|(proxy, _)| ProxyId(proxy)).collect::<Vec<_>>())?;
        self.packet.view.take_if(|view| view.scene == scene);
        self.packet.draws.retain(|(_, view)| view.scene != scene);
        self.packet.destroyed_scenes.push(scene);
        Ok(())
    }

    /// Uploads a mesh, unless the renderer already holds this `Arc`.
    pub fn add_mesh(&mut self, mesh: &Arc<Mesh>) -> MeshId {
        let facts = MeshFacts { sections: mesh.data().sections.len(), joints: mesh.joint_count() as u32 };
        let id = MeshId(self.meshes.insert(facts));
        self.packet.new_meshes.push((id, mesh.clone()));
        id
    }

    /// Gives up a mesh's handle. The mesh is freed once its last proxy is gone.
    pub fn release_mesh(&mut self, mesh: MeshId) -> Result<(), CommandError> {
        self.meshes.remove(mesh.0).ok_or(CommandError::StaleHandle("mesh"))?;
        self.packet.released_meshes.push(mesh);
        Ok(())
    }

    /// Uploads a material and its textures, unless the renderer already holds them.
    pub fn add_material(&mut self, material: impl Into<Arc<Material>>) -> MaterialId {
        let id = MaterialId(self.materials.insert(()));
        self.packet.new_materials.push((id, material.into()));
        id
    }

    /// Gives up a material's handle. The material is freed once its last proxy is gone.
    pub fn release_material(&mut self, material: MaterialId) -> Result<(), CommandError> {
        self.materials.remove(material.0).ok_or(CommandError::StaleHandle("material"))?;
        self.packet.released_materials.push(material);
        Ok(())
    }

    pub(crate) fn holds(&self, scene: SceneId) -> bool {
        self.scenes.get(scene.0).is_some()
    }

    /// Hands over the filled packet, and goes on in an empty one.
    pub(crate) fn swap_packet(&mut self, mut empty: Box<FramePacket>) -> Box<FramePacket> {
        self.drop_stale_poses();
        self.packet.cancel_dead_adds(|proxy| self.proxies.get(proxy.0).is_some());
        self.close_dropped_viewports();
        empty.frame = self.packet.frame + 1;
        std::mem::replace(&mut self.packet, empty)
    }

    /// Goes on in a packet that has come back, if nothing has been written yet, and returns the one left over. The
    /// same two packets then take turns, with their memory grown and in the cache.
    pub(crate) fn reuse_packet(&mut self, mut returned: Box<FramePacket>) -> Box<FramePacket> {
        if self.packet.is_empty() {
            returned.frame = self.packet.frame;
            std::mem::swap(&mut self.packet, &mut returned);
        }
        returned
    }

    pub(crate) fn wait_for_device(&mut self) {
        self.packet.waits_for_device = true;
    }

    pub(crate) fn compact_packet(&mut self) {
        self.drop_stale_poses();
        self.packet.compact(|proxy| self.proxies.get(proxy.0).is_some());
    }

    /// Those that were written for a mesh that their proxy no longer has.
    fn drop_stale_poses(&mut self) {
        if !self.restyled.is_empty() {
            let mut rows = 0..;
            self.packet.poses.retain(|(proxy, _)| rows.next() >= self.restyled.get(proxy).copied());
            self.restyled.clear();
        }
    }

    pub(crate) fn note_seen(&mut self, frame: u64, seen: impl Iterator<Item = ProxyId>) {
        for proxy in seen {
            self.watched.entry(proxy).and_modify(|last| *last = Some(frame));
        }
    }
}
