use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{ProxyId, SceneError};
use crate::asset::Material;

/// A point in the stream of commands. The default was never begun, and is complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fence(pub(crate) u64);

/// A picture read back from the renderer.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Rows from top to bottom: sRGB with straight alpha.
    pub rgba: Vec<u8>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

/// What the device measured in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuStats {
    /// The frame that was measured, which is an earlier one than the frame that reports it.
    pub frame: u64,
    /// From its first command to its last, if the device has timestamps.
    pub time: Option<Duration>,
    /// The meshes and instances that its view drew.
    pub instances_drawn: u64,
}

/// What the render thread did with one packet, and what it holds afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The packet's number, counted from 1.
    pub frame: u64,
    /// Bytes of commands in it, assets aside.
    pub packet_bytes: u64,
    /// Proxies added.
    pub added: u64,
    /// Proxies removed.
    pub removed: u64,
    /// Transforms, tints, poses, instances, lights and assets changed in place.
    pub updated: u64,
    /// Draw commands that had to be built.
    pub draw_commands_built: u64,
    /// Pipelines that the frame had to wait for.
    pub pipelines_built: u64,
    /// Bytes of the scene that were uploaded: proxies and assets.
    pub scene_upload_bytes: u64,
    /// All bytes that were uploaded, with those that each view needs anew.
    pub upload_bytes: u64,

    /// Views drawn.
    pub views_drawn: u64,
    /// Whether the latest picture of the window, or of a viewport, lacks a surface, a texture's detail or traced samples
    /// that are still on their way. Whoever draws only on change is to draw again.
    pub is_incomplete: bool,
    /// Meshes and instances in the cells that the view reaches.
    pub instances_considered: u64,
    /// Meshes and instances drawn, shadows aside. `None` if the GPU culled: see [`Self::gpu`].
    pub instances_drawn: Option<u64>,
    /// Lights that reach into the view.
    pub lights_in_view: u64,
    /// Draws recorded, shadows included.
    pub draws: u64,

    /// Shadow maps drawn anew. One in which nothing has changed is kept.
    pub shadow_maps_drawn: u64,
    /// Paths traced. A picture in which nothing has changed is kept.
    pub paths_traced: u64,
    /// Scenes held.
    pub scenes: u64,
    /// Viewports held.
    pub viewports: u64,
    /// Static mesh proxies held.
    pub static_meshes: u64,
    /// Skeletal mesh proxies held.
    pub skeletal_meshes: u64,
    /// Instanced mesh proxies held.
    pub instanced_meshes: u64,
    /// Light proxies held.
    pub lights: u64,
    /// Emitter proxies held.
    pub emitters: u64,
    /// Particles that those have emitted within their longest lifetimes.
    pub particles: u64,
    /// Decal proxies held.
    pub decals: u64,
    /// Points in the clouds that are held.
    pub points: u64,
    /// Those that the views drew.
    pub points_drawn: u64,
    /// Text labels that the views drew, or left to the GPU to hide.
    pub labels_drawn: u64,
    /// Slots in use in the instance buffers: one for each mesh proxy, instance or emitter.
    pub instance_slots: u64,
    /// Meshes held.
    pub meshes: u64,
    /// Materials held.
    pub materials: u64,
    /// Textures held.
    pub textures: u64,
    /// Bytes of GPU memory that scenes, meshes, textures and views' shadow maps hold.
    pub scene_bytes: u64,
    /// Bytes of GPU memory in the intermediate render targets that all views share.
    pub target_bytes: u64,
    /// Pipelines held. Each is freed 600 frames after its last user.
    pub pipelines: u64,

    /// The render thread's time, without waits for the device or the window.
    pub render_time: Duration,
    /// When it started on the packet, and when it had submitted and presented it.
    pub render_span: Option<[Instant; 2]>,
    /// The latest measurements from the device, if the renderer was asked for them.
    pub gpu: Option<GpuStats>,
}

/// What comes back with an emptied packet.
#[derive(Debug, Default)]
pub(crate) struct Feedback {
    pub stats: FrameStats,
    /// The watched proxies that were in view.
    pub seen: Vec<ProxyId>,
    pub errors: Vec<SceneError>,
    /// The values that material updates have replaced, for the game thread to free. It allocated them, and freeing many
    /// on the render thread would have both threads wait for the allocator's lock.
    pub replaced_materials: Vec<Arc<Material>>,
}
