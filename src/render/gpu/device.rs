use std::sync::{Arc, OnceLock};

use wgpu::{DownlevelFlags, Features};

use super::{Caps, caps::TIMESTAMPS, wanted_features, wanted_limits};
use crate::render::{AdapterInfo, Backend, RenderError, RendererOptions};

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
        if !adapter
            .get_downlevel_capabilities()
            .flags
            .contains(DownlevelFlags::VERTEX_STORAGE | DownlevelFlags::FRAGMENT_STORAGE)
        {
            return Err(RenderError::Unsupported { adapter: about.name, lacks: "storage buffers" });
        }
        let mut features = if options.baseline_device { Features::empty() } else { wanted_features(&adapter) };
        if !options.gpu_stats {
            features.remove(TIMESTAMPS);
        }
        let limits = if options.baseline_device || about.backend == wgpu::Backend::Noop {
            wgpu::Limits::default().or_worse_values_from(&adapter.limits())
        } else {
            wanted_limits(&adapter)
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("proscenium"),
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| RenderError::Device(error.to_string()))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("it was lost: {why}")));

        let multisamples = |format| adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let (mut caps, info) = Caps::of(&device, &queue, options)?;
        caps.has_msaa =
            multisamples(wgpu::TextureFormat::Rgba16Float) && multisamples(wgpu::TextureFormat::Depth32Float);
        Ok(Self { adapter, device, queue, caps, info, failure })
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
