//! What drawing a view is made of: its camera, the [`Pass`] trait, the resources that passes hand to each other, and
//! the state that a view keeps between frames.

mod camera;
mod channel_targets;
mod context;
mod frame_resources;
mod lighting_bindings;
mod mesh_drawer;
mod mesh_pipelines;
mod mesh_recorder;
mod overlay_renderer;
mod pass;
mod point_composite;
mod sections;
mod sensing;
mod settings;
mod shared_bindings;
mod state;

pub(super) use camera::{Camera, CameraUniform, ViewUniform, Viewpoint, backdrop, orthographic, perspective};
pub(super) use channel_targets::ChannelTargets;
pub(super) use context::RenderContext;
pub(super) use frame_resources::{FrameResources, Resource};
pub(super) use lighting_bindings::{LightingBindings, ViewGroups};
pub(super) use mesh_drawer::{MeshDrawer, ShadowInputs};
pub(super) use mesh_pipelines::MeshPipelines;
pub(super) use mesh_recorder::{MeshRecorder, bind_tile};
#[cfg(test)]
pub(super) use overlay_renderer::OVERLAY;
pub(super) use pass::{Access, Pass, PassContext, PassKind};
#[cfg(test)]
pub(super) use point_composite::POINT_COMPOSITE;
pub(super) use point_composite::{PointComposite, point_program};
pub(super) use sensing::{MAX_TILES, Resampling, SeenObject, Sensing, Tile};
pub(super) use settings::ViewSettings;
pub(super) use shared_bindings::SharedBindings;
pub(super) use state::{Output, ViewState};
