//! Text. A font shapes a string into glyph outlines on the game thread, so the renderer and captures need no font.

#[cfg(feature = "text")]
mod font;
mod glyph;
mod label;

#[cfg(feature = "text")]
pub use font::Font;
pub(crate) use glyph::{GLYPH_TEXELS, Glyph};
pub use label::{Text, TextLabel};
