/// How a material's surfaces meet the depth buffer.
///
/// One that does not test or write depth is drawn with the blended ones. It casts no shadow, unless it tests depth and is
/// blended or transmissive itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// Whether nearer things hide it. Without the test it is drawn after all else.
    pub test: bool,
    /// Whether it hides what is drawn after it. With `None` it does where it is opaque.
    pub write: Option<bool>,
    /// Of surfaces in one plane, the one with the greatest bias is seen. It applies to triangles.
    pub bias: i8,
    /// A blended surface fades out as it comes within this many metres of the opaque things behind it: soft particles,
    /// mist, shores. It costs the view a depth prepass. 0 turns it off.
    pub fade: f32,
}

impl Default for Depth {
    fn default() -> Self {
        Self { test: true, write: None, bias: 0, fade: 0.0 }
    }
}
