//! What decoders are asked, and what they answer.

/// A job's first number. Answers are made of `u32`s and bytes, in this machine's order.
pub(crate) mod job {
    /// Gives nothing, if the decoders are there.
    pub const PROBE: u32 = 0;
    /// Gives a KTX2 file's width, height and number of levels.
    #[cfg(any(feature = "import", feature = "basis"))]
    pub const BASIS_HEADER: u32 = 1;
    /// With a level and a [`Blocks`](super::Blocks). Gives that level.
    pub const BASIS_LEVEL: u32 = 2;
    /// With the most bytes to take, in KiB. Gives the RGBA rows, and after them the width and the height.
    #[cfg(feature = "import")]
    pub const WEBP: u32 = 3;
    /// With the most points or faces, and the most KiB. Gives [`DracoArray`](super::DracoArray)s, each before its bytes.
    #[cfg(feature = "import")]
    pub const DRACO: u32 = 4;
    /// Gives what checking a user's WGSL has found.
    pub const SHADER: u32 = 5;
}

/// What a Basis Universal texture is transcoded to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blocks {
    Rgba,
    Bc7,
    Astc,
    Etc2,
}

/// The indices of a Draco mesh, which come first, or one of its attributes.
#[cfg(feature = "import")]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct DracoArray {
    pub id: u32,
    /// As glTF numbers it.
    pub component_type: u32,
    pub components: u32,
    pub count: u32,
    pub bytes: u32,
}
