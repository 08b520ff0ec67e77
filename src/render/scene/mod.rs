//! The render thread's side of each world: proxies, and the GPU buffers that mirror them.
//!
//! Every drawn thing is an *instance* in a slot of a [`Page`]: a static, skeletal or emitter proxy has one, an instanced proxy
//! many. Instances that can be drawn together belong to one [`Batch`].

mod apply;
mod apply_effects;
mod apply_unbatched;
mod batches;
mod binning;
mod cells;
mod cloud;
mod columns;
mod decals;
mod instance;
mod lights;
mod motion;
mod motion_tracking;
mod page;
mod particles;
mod partitions;
mod poses;
mod proxies;
mod queries;
mod refresh;
mod scenes;
mod shadow_invalidations;
mod slots;
mod snapshot;
mod store;
mod unbatched;

pub(super) use batches::{Batch, Batches, DrawCommand};
pub(super) use cells::CellTree;
pub(super) use cloud::{Cloud, Leaf};
use columns::{BLOCK, Owner};
pub(super) use decals::GpuDecal;
pub(super) use instance::InstanceInfo;
pub(super) use lights::{GpuLight, Lights, LocalCaster};
pub(super) use motion::SensedFacts;
use page::Slot;
pub(super) use page::{Draw, PAGE_SLOTS, Page};
pub(super) use partitions::is_shown_in;
pub(super) use scenes::Scenes;
pub(super) use store::Scene;
pub(super) use unbatched::Placement;
