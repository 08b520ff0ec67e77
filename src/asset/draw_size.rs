/// How large a point or a label is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DrawSize {
    /// The same at any distance.
    Pixels(f32),
    /// As a thing of this size in the world would be. No transform scales it.
    Metres(f32),
}

impl DrawSize {
    /// Where a pixel is this many metres wide.
    pub(crate) fn in_pixels(self, pixel_size: f32) -> f32 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Metres(metres) => metres / pixel_size,
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        (0.0..1e9).contains(&self.in_pixels(1.0))
    }
}
