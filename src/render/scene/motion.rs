//! Where things were before: for a sensor's flow, and for the motion vectors of temporal antialiasing.

use std::sync::Arc;

use glam::{Affine3, UVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Page, Scene, proxies::Proxies};
use crate::{
    command::{Segmentation, Sensor, SensorRead},
    render::geometry::Origin,
};

/// An instance as it was.
#[derive(Clone, Copy)]
pub struct Previous {
    pub transform: Affine3,
    pub origin: Origin,
    /// A copy of its pose's block, if it has been posed since.
    pub pose: Option<u32>,
}

/// What motion is measured from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Since {
    /// The last read of a scene's cameras.
    Read,
    /// The last frame that drew the scene with temporal antialiasing.
    Frame,
}

/// What has moved in one scene.
#[derive(Default)]
pub struct Motion {
    /// Those of the last frame that had any, with their sizes.
    pub(super) reads: Vec<(UVec2, Arc<SensorRead>)>,
    pub time: f32,
    pub(super) is_tracked: bool,
    /// For how many packets no view has used it.
    pub(super) idle_frames: u32,
    /// Each instance of the proxies that have changed, by the index of the handle.
    pub(super) moved: FxHashMap<u32, SmallVec<[Previous; 1]>>,
}

impl Motion {
    /// The cameras that are paired with as many of this size.
    pub fn cameras_before(&self, size: UVec2, count: usize) -> Option<&[Sensor]> {
        let is_like = |(own, read): &&(UVec2, Arc<SensorRead>)| *own == size && read.sensors.len() == count;
        self.reads.iter().find(is_like).map(|(_, read)| &read.sensors[..])
    }

    pub(super) fn forget_all(&mut self, scene: &mut Scene) {
        let poses = self.moved.drain().flat_map(|(_, kept)| kept).filter_map(|previous| previous.pose);
        poses.for_each(|block| scene.poses.free(block));
    }

    pub(super) fn forget(&mut self, scene: &mut Scene, proxy: u32) {
        let poses = self.moved.remove(&proxy).into_iter().flatten().filter_map(|previous| previous.pose);
        poses.for_each(|block| scene.poses.free(block));
    }
}

/// What sensors need to know of a scene's instances, beyond the scene itself.
#[derive(Clone, Copy)]
pub struct SensedFacts<'a> {
    /// `None` if no segmentation is wanted.
    pub(super) proxies: Option<&'a Proxies>,
    pub(super) motion: Option<&'a Motion>,
}

impl SensedFacts<'_> {
    #[inline]
    pub fn segmentation(&self, page: &Page, index: usize) -> Segmentation {
        self.proxies
            .map_or_else(Segmentation::default, |proxies| proxies.segmentation(proxies.at(page.owner(index).proxy).0))
    }

    /// `None` if it has not moved.
    #[inline]
    pub fn previous(&self, page: &Page, index: usize) -> Option<&Previous> {
        self.motion?.moved.get(&page.owner(index).proxy)?.get(page.owner(index).instance as usize)
    }
}
