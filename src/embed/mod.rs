//! What a host needs beside the renderer, whatever its window system: a [`Scene`] of objects without actors, an
//! [`Orbit`] camera, and with their features, an egui `Panel` and the C API.

#[cfg(feature = "capi")]
mod capi;
mod feed;
mod object;
mod orbit;
#[cfg(feature = "egui")]
mod panel;
mod scene;
mod strokes;

pub use feed::Feed;
pub use orbit::Orbit;
#[cfg(feature = "egui")]
pub use panel::{Panel, PanelResponse};
pub use scene::{Joint, ObjectError, ObjectId, Scene};
pub use strokes::grid;

/// Writes a picture to a PNG file.
#[cfg(feature = "import")]
pub fn save_png(image: &crate::command::Image, path: impl AsRef<std::path::Path>) -> std::io::Result<()> {
    let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    image::save_buffer_with_format(path, &image.rgba, image.width, image.height, color, format)
        .map_err(std::io::Error::other)
}
