//! What a view is told when it is drawn for sensors: a batch of cameras, each with a tile of one tall target.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::Viewpoint;
use crate::{
    command::{Lidar, Segmentation, Sensor},
    render::shading::Channels,
};

/// Cameras in one batch. Their uniforms share a buffer.
pub const MAX_TILES: usize = 128;

/// One pinhole picture.
#[derive(Clone, Copy)]
pub struct Tile {
    pub viewpoint: Viewpoint,
    /// At the last read, if flow is wanted and it was elsewhere.
    pub previous: Option<Viewpoint>,
}

/// How the tiles become the sensors' outputs, if they are not those already.
#[derive(Clone, Copy)]
pub enum Resampling<'a> {
    /// Each sensor has one tile. Both lists are as long as the batch.
    Lenses { sensors: &'a [Sensor], previous: &'a [Sensor] },
    /// Each sensor has a tile for each face.
    Lidar(&'a Lidar),
}

#[derive(Clone, Copy)]
pub struct Sensing<'a> {
    pub tiles: &'a [Tile],
    /// How many sensors the targets have room for. All batches of a read have the same, and so share their targets.
    pub capacity: u32,
    /// The index of the batch's first sensor in its read.
    pub first_sensor: u32,
    /// Of one sensor's output. The view has the size of a tile.
    pub size: UVec2,
    pub has_color: bool,
    /// Whether the forward pass can write the finished picture.
    pub skips_hdr: bool,
    /// Whether no camera has more light than one sun.
    pub has_only_sun: bool,
    pub channels: Channels,
    pub finds_boxes: bool,
    pub resampling: Option<Resampling<'a>>,
    pub seconds_since_last_read: f32,
}

impl Sensing<'_> {
    /// How many tiles the targets have room for.
    pub fn rows(&self) -> u32 {
        self.capacity * self.lidar().map_or(1, |lidar| lidar.faces.len() as u32)
    }

    /// How many of a tile's pixels make one of a camera's, on each side. Strokes are that much wider.
    pub fn oversampling(&self, tile_size: UVec2) -> f32 {
        if self.lidar().is_some() { 1.0 } else { tile_size.x as f32 / self.size.x as f32 }
    }

    pub fn lidar(&self) -> Option<&Lidar> {
        if let Some(Resampling::Lidar(lidar)) = self.resampling { Some(lidar) } else { None }
    }
}

/// One camera's view of one id. Twin of `SeenObject` in `shaders/sensors/objects.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SeenObject {
    pub tile: u32,
    pub sensor: u32,
    pub segmentation: Segmentation,
    pub corner: UVec2,
    pub size: UVec2,
    pub first_word: u32,
    pub covered: u32,
    pub unhidden: u32,
    pub area: u32,
    /// The box's first pixel, and the one after its last.
    pub start: UVec2,
    pub end: UVec2,
}
