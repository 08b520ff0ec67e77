//! All that the game thread and the render thread share.
//!
//! The game side describes changes to a [`Writer`], which checks them, mints handles and fills one packet a frame.
//! The render thread applies the packet and sends it back emptied, with [`FrameStats`] and any [`SceneError`].
//! Nothing else crosses.

mod asset_update;
mod by_name;
pub(crate) mod checks;
mod cut;
mod distortion;
mod drafting;
mod error;
mod feedback;
mod handle;
mod hit;
mod lidar;
mod lighting;
mod overlay;
mod overlay_lines;
mod packet;
mod post_process;
mod proxy;
mod request;
mod sensor;
mod spawn_history;
mod view;
mod viewport;
mod writer;
mod writer_assets;
mod writer_effects;
mod writer_proxies;
mod writer_sensors;
mod writer_unbatched;
mod writer_views;

pub(crate) use asset_update::{AssetUpdate, Overwritten, TextureRegion, VertexUpdate};
pub use by_name::{SetByName, SettingError};
pub use cut::{Cut, CutShape};
pub use distortion::Distortion;
pub use drafting::{Edges, Grid};
pub use error::{CommandError, SceneError};
pub(crate) use feedback::Feedback;
pub use feedback::{Fence, FrameStats, GpuStats, Image};
pub(crate) use handle::{Handle, HandleTable, ViewportId};
pub use handle::{MaterialId, MeshId, ProxyId, SceneId};
pub use hit::{Hit, IdImage};
pub(crate) use hit::{PAGE_POINTS, PointPage, Region};
pub use lidar::Lidar;
pub use lighting::{Lighting, PathTracing};
pub(crate) use overlay::Picture;
pub(crate) use overlay::Sheet;
pub use overlay::{Overlay, OverlayVertex};
pub(crate) use packet::{DecalAdd, FramePacket, LightAdd, PrimitiveAdd, Template, UnbatchedAdd};
pub use post_process::{AutoExposure, DepthOfField, Fog};
pub(crate) use proxy::is_valid_origin;
pub use proxy::{DrawOptions, Instance, Pose, Primitive, ProxyKind, Segmentation};
pub use request::Request;
pub(crate) use request::{Answer, Read, Reply, Subject};
pub(crate) use sensor::SensorRead;
pub use sensor::{ObjectBox, Outputs, Sensor, SensorImages};
pub(crate) use spawn_history::{Place, Run, SpawnHistory};
pub use view::{Accumulation, Background, DebugView, Outline, ToneMapping, Transparency, View};
pub use viewport::{PixelFormat, Viewport};
pub(crate) use writer::Stock;
pub use writer::Writer;
pub(crate) use writer_effects::instance_field;
