use super::ProxyKind;

/// Why the writer refused a command. A refused command changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CommandError {
    #[error("the {0} handle was released, or belongs to another renderer")]
    StaleHandle(&'static str),
    #[error("the {0} holds NaN, infinity or a value out of range")]
    BadNumber(&'static str),
    #[error("the command needs another kind of proxy than {0:?}")]
    WrongKind(ProxyKind),
    #[error("{materials} materials were given for {sections} sections: give one for each, or one for all")]
    MaterialCount { materials: usize, sections: usize },
    #[error("the pose has {given} joints, and the mesh needs {needed}")]
    JointCount { given: usize, needed: usize },
    #[error("instance {first} would leave a gap after the {count} that there are")]
    InstanceGap { first: usize, count: usize },
    #[error("cannot read a {width}x{height} picture: each side must be from 1 to {limit} pixels")]
    ReadSize { width: u32, height: u32, limit: u32 },
    #[error("the asset cannot be updated: {0}")]
    BadUpdate(&'static str),
    #[error("the update has {found} {what}, and the asset has room for {expected}")]
    UpdateLength { what: &'static str, found: usize, expected: usize },
    #[error("there is no instance {index}, since there are only {count}")]
    NoSuchInstance { index: usize, count: usize },
    #[error("one of the view's effects is a shader with no `effect` function")]
    NotAnEffect,
    #[error("{0}")]
    BadSensor(&'static str),
}

/// Something that the render thread had to skip or reduce. The scene stays usable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SceneError {
    #[error("{what} need {bytes} bytes in one buffer, and the device allows {limit}: they are not drawn")]
    BufferLimit { what: &'static str, bytes: u64, limit: u64 },
    #[error("a {width}x{height} texture is past the device's limit of {limit}: it is drawn at a lower resolution")]
    TextureReduced { width: u32, height: u32, limit: u32 },
    #[error("a {width}x{height} view is past the device's limit of {limit}: it is not drawn")]
    ViewTooLarge { width: u32, height: u32, limit: u32 },
    #[error("{lights} lights in view cast shadows, and only {limit} of them get shadow maps")]
    TooManyShadows { lights: usize, limit: usize },
    #[error(
        "a material's shader and extensions have {textures} different textures, and only the first {limit} are used"
    )]
    TooManyTextures { textures: usize, limit: usize },
    #[error("a {width}x{height} compressed texture is damaged: it is drawn white")]
    TextureDamaged { width: u32, height: u32 },
    #[error("the device cannot draw triangles as lines: there is no wireframe")]
    NoWireframe,
    #[error("the device has no memory left for {0}: it is not drawn")]
    OutOfMemory(&'static str),
    /// On a device of its own, the renderer has moved to a new one. On a lent one, it waits for `set_device`.
    #[error("the graphics device was lost ({0}): the scenes move to a new one")]
    DeviceLost(String),
    #[error("the capture cannot be written, and ends here: {0}")]
    RecordingFailed(String),
    #[error("the device refused a pipeline of the shader {shader}, so what needs it is not drawn: {why}")]
    PipelineFailed { shader: String, why: String },
    #[error("a material with a stroke width is on another mesh than shapes::stroke: it is drawn without the width")]
    NotAStroke,
    #[error(
        "an overlay's {width}x{height} texture is compressed, or past the device's limit of {limit}: it is not drawn"
    )]
    OverlayTexture { width: u32, height: u32, limit: u32 },
    /// The renderer goes on, and tries again with a new surface in each frame.
    #[error("the window cannot be drawn to for now: {0}")]
    SurfaceFailed(String),
    /// Its materials are drawn without it, and as an effect it is skipped.
    #[error("the device refused the shader {shader}, so it is not used: {why}")]
    ShaderRefused { shader: String, why: String },
    #[error("decals have {textures} different textures, and only {limit} fit: the rest are drawn without")]
    TooManyDecalTextures { textures: usize, limit: usize },
    #[error("the device has no compute shaders: there are no boxes")]
    NoBoxes,
    #[error("the device has no compute shaders: the light is direct")]
    NoRays,
    #[error(
        "{wanted} samples are too many for one read of this size: the picture has {traced}, and another read goes on"
    )]
    TooManySamples { traced: u32, wanted: u32 },
}
