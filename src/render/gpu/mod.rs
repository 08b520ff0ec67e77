//! Recording a frame for the device: uploads, read-backs, pooled targets, dispatches and full-screen draws.
//!
//! Nothing here touches the queue.

mod array;
mod attachments;
mod bind;
mod blur_chain;
mod buffer;
mod buffer_pool;
mod compute;
mod context;
mod encoder;
mod fullscreen;
mod index_set;
mod queries;
mod range_allocator;
mod readback;
mod readback_pool;
mod staging;
mod target_pool;
mod texture;
pub mod tile_packing;

pub(super) use array::{GpuArray, SCATTER};
pub(super) use attachments::{begin_pass, color_attachment, depth_attachment, operations, set_tile};
pub(super) use bind::{BindGroupCache, Binding, bind_group};
pub(super) use blur_chain::{BlurChain, RESAMPLE, Resample};
pub(super) use buffer::GpuBuffer;
pub(super) use buffer_pool::{Allocation, BufferPool};
pub(super) use compute::{Dispatch, WORKGROUP, Workgroups};
pub(super) use context::Gpu;
pub(super) use encoder::FrameEncoder;
pub(super) use fullscreen::{FullscreenDraw, fullscreen_program};
pub(super) use index_set::IndexSet;
pub(super) use range_allocator::RangeAllocator;
pub(super) use readback::Readback;
pub(super) use target_pool::Target;
pub(super) use texture::{
    DEPTH_FORMAT, HDR_FORMAT, PICTURE_FORMAT, TextureDesc, array_view, default_view, level_view, size_of_view,
    texture_bytes,
};
