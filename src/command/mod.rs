//! All that the game thread and the render thread share.
//!
//! The game side describes changes to a [`Writer`], which checks them, mints handles and fills one packet a frame.
//! The render thread applies the packet and sends it back emptied, with [`FrameStats`] and any [`SceneError`].
//! Nothing else crosses.

mod error;
mod feedback;
mod handle;
mod packet;
mod proxy;
mod view;
mod writer;
mod writer_proxies;

pub use error::{CommandError, SceneError};
pub(crate) use feedback::Feedback;
pub use feedback::{Fence, FrameStats, GpuStats, Image};
pub(crate) use handle::{Handle, HandleTable};
pub use handle::{MaterialId, MeshId, ProxyId, SceneId};
pub(crate) use packet::{FramePacket, LightAdd, PoseUpdate, PrimitiveAdd, Template};
pub use proxy::{DrawOptions, Instance, Pose, Primitive, ProxyKind};
pub use view::{Accumulation, Background, ToneMapping, View};
pub use writer::Writer;
