use std::sync::Arc;

use super::ViewportId;

/// How a viewport's pixels are stored. In all of them the bytes are sRGB with straight alpha; the formats differ in
/// the order of channels, and in whether a sampler decodes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are wgpu's names")]
pub enum PixelFormat {
    #[default]
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Bgra8Unorm,
    Bgra8UnormSrgb,
}

/// A texture that views are drawn into, with shadow maps and targets of its own. Dropping it frees them.
#[derive(Debug)]
pub struct Viewport(pub(crate) Arc<ViewportId>);
