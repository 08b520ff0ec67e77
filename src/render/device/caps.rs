//! What the renderer would like of a device, and what it does with the one that it has.

use wgpu::{
    Features,
    TextureFormat::{Depth32Float, Rg32Uint, Rgba16Float, Rgba32Uint},
};

use super::try_validated;
use crate::render::{AdapterInfo, Backend, Culling, RenderError, RendererOptions};

pub(super) const TIMESTAMPS: Features = Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

const DRAW_COUNT: Features = Features::MULTI_DRAW_INDIRECT_COUNT.union(Features::INDIRECT_FIRST_INSTANCE);

/// Those of an adapter's features that a renderer makes use of. It needs none of them.
///
/// They let many indirect draws be issued at once, keep Basis textures compressed, time frames on the device, draw
/// wireframes, and keep depth precise beside a stencil.
pub fn wanted_features(adapter: &wgpu::Adapter) -> Features {
    let compression =
        Features::TEXTURE_COMPRESSION_BC | Features::TEXTURE_COMPRESSION_ASTC | Features::TEXTURE_COMPRESSION_ETC2;
    let drawing = DRAW_COUNT | Features::POLYGON_MODE_LINE | Features::DEPTH32FLOAT_STENCIL8;
    adapter.features() & (drawing | compression | TIMESTAMPS)
}

/// WebGPU's default limits, which are enough, with room for larger meshes and textures where the adapter has it.
pub fn wanted_limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
    let offered = adapter.limits();
    wgpu::Limits {
        max_buffer_size: offered.max_buffer_size.min(MAX_BUFFER_BYTES),
        max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size.min(MAX_BUFFER_BYTES / 2),
        max_texture_dimension_2d: offered.max_texture_dimension_2d,
        ..wgpu::Limits::default().or_worse_values_from(&offered)
    }
}

/// Offsets into a buffer are 32 bits wide here.
const MAX_BUFFER_BYTES: u64 = 1 << 31;

/// What the device can do, and what the renderer has settled on doing with it.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    pub buffer_bytes: u64,
    pub binding_bytes: u64,
    pub texture_size: u32,
    /// Of a material's texture. It is lowered when the scenes do not fit in memory.
    pub material_size: u32,
    pub has_compute: bool,
    /// Whether an indirect draw can name its first instance, so that many are issued at once.
    pub has_first_instance: bool,
    /// Whether the number of indirect draws can come from a buffer too.
    pub has_draw_count: bool,
    /// Whether a texture's number of layers decides its kind, as on OpenGL: one is no array, and six are a cube.
    pub guesses_texture_kinds: bool,
    /// Whether a shader can read a depth texture's texels, which GL does not allow.
    pub reads_depth: bool,
    /// Whether compressed textures can be uploaded. wgpu pads their rows, and OpenGL reads them as if it had not.
    pub uploads_blocks: bool,
    /// Whether a pass's targets can differ in blending and write mask, which older OpenGL does not allow.
    pub has_independent_blend: bool,
    pub has_msaa: bool,
    /// Its best format with both depth and stencil.
    pub stencil_format: wgpu::TextureFormat,
    pub has_line_mode: bool,
    pub anisotropy: u16,
    /// Never [`Culling::Auto`].
    pub culling: Culling,
    /// Whether each pass copies its visible instances into a vertex buffer. A software rasteriser reads a storage
    /// buffer one number and one lane at a time, and an instance's attributes once for all its vertices.
    pub streams_instances: bool,
    /// Whether the CPU drops the instances and triangles that cover no pixel.
    pub culls_triangles: bool,
    /// Whether shaders run on the CPU.
    pub is_software: bool,
    /// With frame lag, how many frames the device may still have when the next is submitted. With one, a GPU never waits for the render
    /// thread. A software adapter needs the same cores, and gains nothing.
    pub queued_frames: usize,
    /// `None` leaves it to the scene.
    pub depth_prepass: Option<bool>,
    pub avoids_hitches: bool,
    pub measures: bool,
    pub timestamp_period: Option<f32>,
}

impl Caps {
    pub fn of(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        options: &RendererOptions,
    ) -> Result<(Self, AdapterInfo), RenderError> {
        let (about, limits, features) = (device.adapter_info(), device.limits(), device.features());
        let unsupported = |lacks| Err(RenderError::Unsupported { adapter: about.name.clone(), lacks });
        if limits.max_storage_buffers_per_shader_stage < 4 {
            return unsupported("storage buffers");
        }
        for (format, what) in [
            (Rgba16Float, "half-float render targets"),
            (Rgba32Uint, "integer render targets"),
            (Rg32Uint, "integer render targets"),
            (Depth32Float, "floating-point depth"),
        ] {
            if !can_draw_to(device, format, 1) {
                return unsupported(what);
            }
        }
        let has_compute =
            limits.max_compute_invocations_per_workgroup >= 64 && limits.max_storage_buffers_per_shader_stage >= 8;
        // The no-op device calls itself a CPU, but stands in for hardware.
        let (is_noop, is_gl) = (about.backend == wgpu::Backend::Noop, about.backend == wgpu::Backend::Gl);
        let is_software = about.device_type == wgpu::DeviceType::Cpu && !is_noop;
        let culling = match options.culling {
            Culling::Auto if has_compute && !is_software => Culling::Gpu,
            Culling::Auto => Culling::Cpu,
            Culling::Gpu if !has_compute => return unsupported("the compute shaders that culling on the GPU needs"),
            chosen => chosen,
        };
        let (measures, buffer_bytes) = (options.gpu_stats && !is_noop, limits.max_buffer_size.min(MAX_BUFFER_BYTES));
        let caps = Self {
            buffer_bytes,
            binding_bytes: limits.max_storage_buffer_binding_size.min(buffer_bytes),
            texture_size: limits.max_texture_dimension_2d,
            material_size: limits.max_texture_dimension_2d,
            has_compute,
            has_first_instance: features.contains(Features::INDIRECT_FIRST_INSTANCE) && !is_gl,
            has_draw_count: features.contains(DRAW_COUNT) && !is_gl,
            guesses_texture_kinds: is_gl,
            reads_depth: !is_gl,
            uploads_blocks: !is_gl,
            has_independent_blend: !is_gl,
            has_msaa: [Rgba16Float, Depth32Float].into_iter().all(|format| can_draw_to(device, format, 4)),
            stencil_format: match features.contains(Features::DEPTH32FLOAT_STENCIL8) {
                true => wgpu::TextureFormat::Depth32FloatStencil8,
                false => wgpu::TextureFormat::Depth24PlusStencil8,
            },
            has_line_mode: features.contains(Features::POLYGON_MODE_LINE),
            anisotropy: options.anisotropy.unwrap_or(if is_software { 1 } else { 16 }).clamp(1, 16),
            culling,
            streams_instances: is_software && culling != Culling::Gpu,
            culls_triangles: is_software && culling == Culling::Cpu,
            is_software,
            queued_frames: usize::from(!is_software),
            depth_prepass: options
                .depth_prepass
                .or((is_software || about.backend == wgpu::Backend::Metal).then_some(false)),
            avoids_hitches: options.avoids_hitches == Some(true),
            measures,
            timestamp_period: (measures && features.contains(Features::TIMESTAMP_QUERY))
                .then(|| queue.get_timestamp_period()),
        };
        Ok((caps, AdapterInfo { name: about.name, backend: backend_of(about.backend), is_software, culling }))
    }
}

/// Asks by trying, since a lent device comes without its adapter.
fn can_draw_to(device: &wgpu::Device, format: wgpu::TextureFormat, sample_count: u32) -> bool {
    let probe = wgpu::TextureDescriptor {
        label: Some("probe"),
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    try_validated(device, || device.create_texture(&probe)).is_ok()
}

fn backend_of(backend: wgpu::Backend) -> Backend {
    match backend {
        wgpu::Backend::Vulkan => Backend::Vulkan,
        wgpu::Backend::Metal => Backend::Metal,
        wgpu::Backend::Dx12 => Backend::Dx12,
        wgpu::Backend::Gl => Backend::Gl,
        wgpu::Backend::Noop => Backend::Noop,
        wgpu::Backend::BrowserWebGpu => Backend::WebGpu,
    }
}
