/// The graphics API to draw with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan, Metal or Direct3D 12; failing a hardware adapter of those, OpenGL. In a browser, WebGPU.
    #[default]
    Auto,
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL 4.3 or OpenGL ES 3.1.
    Gl,
    /// A device that checks, records and copies, but runs no shader. It leaves the CPU's share of a frame.
    Noop,
    /// A browser's WebGPU.
    WebGpu,
}

/// Where single instances are culled. Every choice gives the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Culling {
    /// On the GPU, unless the adapter is software or has no compute shaders.
    #[default]
    Auto,
    /// With SIMD on the render thread.
    Cpu,
    /// In a compute shader, into indirect draws.
    Gpu,
    /// Nothing is tested against the frustum. Draw distances and levels of detail still hold.
    Off,
}

/// Where packets are applied and drawn. Both choices give the same pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threading {
    /// On a render thread. A browser has none to give, so there it is [`Inline`](Self::Inline).
    #[default]
    Threaded,
    /// In the call that ends the frame.
    Inline,
}

/// How a [`Renderer`](super::Renderer) is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RendererOptions {
    /// The graphics API.
    pub backend: Backend,
    /// A part of an adapter's name, or its index from the fastest on. `None` takes the fastest.
    pub adapter: Option<String>,
    /// Where instances are culled.
    pub culling: Culling,
    /// Whether there is a render thread.
    pub threading: Threading,
    /// Whether the game may run one frame ahead of the render thread. That overlaps their work, for one more frame
    /// between input and picture; without it they take turns. With it, a GPU may also be one more frame behind, and so never
    /// waits for work.
    pub frame_lag: bool,
    /// Whether a window waits for the display.
    pub vsync: bool,
    /// Whether a frame goes on without what would hold it up. A new kind of surface then appears once another thread has
    /// built its pipeline, and textures start coarse and arrive at 16 MiB a frame. Until then
    /// [`FrameStats::is_incomplete`](crate::command::FrameStats::is_incomplete) asks for more frames. A frame that is
    /// read or flushed always waits. `None` is on for a window or a swapchain.
    pub avoids_hitches: Option<bool>,
    /// How many samples, from 1 to 16, keep a texture sharp at a slant. `None` is 16, but 1 on a software adapter.
    pub anisotropy: Option<u16>,
    /// Whether opaque surfaces are first drawn as depth alone, so that hidden pixels are not shaded. The picture is the same.
    /// `None` does so for scenes with costly materials or many lights, except on a software adapter, and on Metal, whose GPUs
    /// skip hidden surfaces by themselves.
    pub depth_prepass: Option<bool>,
    /// A folder in which compiled pipelines are kept between runs, on Vulkan. Other backends' drivers keep their own. Use one
    /// that only your program writes to: the driver trusts what it finds there. It is not used on a host's device.
    pub pipeline_cache: Option<std::path::PathBuf>,
    /// Whether frames are measured on the device, for [`FrameStats::gpu`](crate::command::FrameStats::gpu).
    pub gpu_stats: bool,
    /// Asks for no more than WebGPU promises: default limits and no optional feature. It shows how a scene fares on
    /// the weakest device.
    pub baseline_device: bool,
    /// Whether opening a software adapter makes glibc's `malloc` keep freed memory, which saves the driver page faults in
    /// every frame. That setting holds for the whole process, so a host that tunes its own heap clears this. It does
    /// nothing with another C library, on a hardware adapter, or on a host's device.
    pub tunes_heap: bool,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            backend: Backend::Auto,
            adapter: None,
            culling: Culling::Auto,
            threading: Threading::Threaded,
            frame_lag: true,
            vsync: true,
            avoids_hitches: None,
            anisotropy: None,
            depth_prepass: None,
            pipeline_cache: None,
            gpu_stats: false,
            baseline_device: false,
            tunes_heap: true,
        }
    }
}

/// What a renderer draws with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// As its driver gives it.
    pub name: String,
    /// The API that it is driven through.
    pub backend: Backend,
    /// Whether it draws on the CPU.
    pub is_software: bool,
    /// Where instances are culled: never [`Culling::Auto`].
    pub culling: Culling,
}
