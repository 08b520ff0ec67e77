use std::sync::{Arc, OnceLock};

use wgpu::{DownlevelFlags, Features};

use crate::render::{AdapterInfo, Backend, Culling, RenderError, RendererOptions};

/// What the device can do, and what the renderer has settled on doing with it.
#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct Caps {
    pub buffer_bytes: u64,
    pub binding_bytes: u64,
    pub texture_size: u32,
    pub has_compute: bool,
    /// Whether an indirect draw can name its first instance, so that many are issued at once.
    pub has_first_instance: bool,
    /// Whether a shader can read a depth texture's texels, which GL does not allow.
    pub reads_depth: bool,
    pub has_msaa: bool,
    pub anisotropy: u16,
    /// Never [`Culling::Auto`].
    pub culling: Culling,
    /// Whether each pass copies its visible instances into a vertex buffer. A software rasteriser reads a storage
    /// buffer one number and one lane at a time, and an instance's attributes once for all its vertices.
    pub streams_instances: bool,
    pub measures: bool,
    pub timestamp_period: Option<f32>,
}

/// A device of our own.
pub(in crate::render) struct Connection {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub caps: Caps,
    pub info: AdapterInfo,
    /// The first error that the device reported.
    pub failure: Arc<OnceLock<String>>,
}

/// The backends to try, in turn. GL comes last and alone, since merely listing its adapters is slow.
fn backend_sets(backend: Backend) -> &'static [wgpu::Backends] {
    match backend {
        Backend::Auto => &[wgpu::Backends::PRIMARY, wgpu::Backends::GL],
        Backend::Vulkan => &[wgpu::Backends::VULKAN],
        Backend::Metal => &[wgpu::Backends::METAL],
        Backend::Dx12 => &[wgpu::Backends::DX12],
        Backend::Gl => &[wgpu::Backends::GL],
        Backend::Noop => &[wgpu::Backends::NOOP],
    }
}

pub(in crate::render) fn instance(
    mut descriptor: wgpu::InstanceDescriptor,
    backends: wgpu::Backends,
) -> wgpu::Instance {
    descriptor.backends = backends;
    descriptor.backend_options.noop.enable = true;
    // Only our own kernel writes indirect draws, and no shader reads a draw's first vertex or instance, so wgpu's
    // pass that checks and patches them has nothing to do.
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    wgpu::Instance::new(descriptor)
}

impl Connection {
    /// Opens the best adapter. `prepare` makes an instance of some backends and, for a window, its surface.
    pub fn open(
        options: &RendererOptions,
        prepare: impl Fn(wgpu::Backends) -> Result<(wgpu::Instance, Option<wgpu::Surface<'static>>), RenderError>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>), RenderError> {
        let (mut offered, mut failure) = (Vec::new(), None);
        for &backends in backend_sets(options.backend) {
            let Ok((instance, surface)) = prepare(backends).map_err(|error| failure = Some(error)) else { continue };
            let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
            adapters.retain(|adapter| surface.as_ref().is_none_or(|surface| adapter.is_surface_supported(surface)));
            adapters.sort_by_key(|adapter| slowness(adapter.get_info().device_type));
            for adapter in adapters {
                let name = adapter.get_info().name;
                let is_asked_for = |asked: &String| match asked.parse::<usize>() {
                    Ok(index) => index == offered.len(),
                    Err(_) => name.to_lowercase().contains(&asked.to_lowercase()),
                };
                if options.adapter.as_ref().is_none_or(is_asked_for) {
                    return Ok((Self::connect(adapter, options)?, surface));
                }
                offered.push(format!("{}: {name}", offered.len()));
            }
        }
        Err(match &options.adapter {
            Some(asked) if !offered.is_empty() => RenderError::UnknownAdapter { asked: asked.clone(), offered },
            _ => RenderError::NoAdapter {
                backend: options.backend,
                surface_error: failure.map(|error| error.to_string()),
            },
        })
    }

    fn connect(adapter: wgpu::Adapter, options: &RendererOptions) -> Result<Self, RenderError> {
        let about = adapter.get_info();
        let downlevel = adapter.get_downlevel_capabilities().flags;
        let unsupported = |lacks| RenderError::Unsupported { adapter: about.name.clone(), lacks };
        let offered = adapter.limits();
        if !downlevel.contains(DownlevelFlags::VERTEX_STORAGE | DownlevelFlags::FRAGMENT_STORAGE)
            || offered.max_storage_buffers_per_shader_stage < 4
        {
            return Err(unsupported("storage buffers"));
        }
        let has_compute = downlevel.contains(DownlevelFlags::COMPUTE_SHADERS | DownlevelFlags::INDIRECT_EXECUTION)
            && offered.max_storage_buffers_per_shader_stage >= 8;
        // The no-op device calls itself a CPU, but stands in for hardware.
        let is_noop = about.backend == wgpu::Backend::Noop;
        let is_software = about.device_type == wgpu::DeviceType::Cpu && !is_noop;
        let culling = match options.culling {
            Culling::Auto if has_compute && !is_software => Culling::Gpu,
            Culling::Auto => Culling::Cpu,
            Culling::Gpu if !has_compute => {
                return Err(unsupported("the compute shaders that culling on the GPU needs"));
            }
            chosen => chosen,
        };

        if is_software {
            keep_freed_memory();
        }
        let measures = options.gpu_stats && !is_noop;
        let timestamps = Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let compression =
            Features::TEXTURE_COMPRESSION_BC | Features::TEXTURE_COMPRESSION_ASTC | Features::TEXTURE_COMPRESSION_ETC2;
        let wanted =
            Features::INDIRECT_FIRST_INSTANCE | compression | if measures { timestamps } else { Features::empty() };
        let features = if options.baseline_device { Features::empty() } else { adapter.features() & wanted };
        let mut limits = wgpu::Limits::default().or_worse_values_from(&offered);
        if !options.baseline_device && !is_noop {
            // Offsets into a buffer are 32 bits wide here.
            limits.max_buffer_size = offered.max_buffer_size.min(1 << 31);
            limits.max_storage_buffer_binding_size = offered.max_storage_buffer_binding_size.min(1 << 30);
            limits.max_texture_dimension_2d = offered.max_texture_dimension_2d;
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("proscenium"),
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| RenderError::Device(error.to_string()))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("it was lost: {why}")));

        let multisamples = |format| adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let caps = Caps {
            buffer_bytes: limits.max_buffer_size,
            binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            texture_size: limits.max_texture_dimension_2d,
            has_compute,
            has_first_instance: features.contains(Features::INDIRECT_FIRST_INSTANCE)
                && about.backend != wgpu::Backend::Gl,
            reads_depth: about.backend != wgpu::Backend::Gl,
            has_msaa: multisamples(wgpu::TextureFormat::Rgba16Float) && multisamples(wgpu::TextureFormat::Depth32Float),
            anisotropy: options.anisotropy.unwrap_or(if is_software { 1 } else { 16 }).clamp(1, 16),
            culling,
            streams_instances: is_software && culling != Culling::Gpu,
            measures,
            timestamp_period: features.contains(timestamps).then(|| queue.get_timestamp_period()),
        };
        let info = AdapterInfo { name: about.name, backend: backend_of(about.backend), is_software, culling };
        Ok(Self { adapter, device, queue, caps, info, failure })
    }
}

/// Mesa's software rasteriser frees its triangle bins after every frame, and glibc hands them back to the kernel, so a
/// quarter of a frame goes on page faults. Freeing one large block, untouched, makes glibc keep twice that much: see
/// `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    if cfg!(target_env = "gnu") {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    }
}

fn slowness(kind: wgpu::DeviceType) -> u8 {
    match kind {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu => 2,
        wgpu::DeviceType::Other => 3,
        wgpu::DeviceType::Cpu => 4,
    }
}

fn backend_of(backend: wgpu::Backend) -> Backend {
    match backend {
        wgpu::Backend::Vulkan => Backend::Vulkan,
        wgpu::Backend::Metal => Backend::Metal,
        wgpu::Backend::Dx12 => Backend::Dx12,
        wgpu::Backend::Gl => Backend::Gl,
        wgpu::Backend::Noop => Backend::Noop,
        wgpu::Backend::BrowserWebGpu => Backend::Auto,
    }
}
