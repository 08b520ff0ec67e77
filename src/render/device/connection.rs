use std::sync::{Arc, OnceLock};

use wgpu::{DownlevelFlags, Features};

use super::{Caps, caps::TIMESTAMPS, wanted_features, wanted_limits};
use crate::render::{AdapterInfo, Backend, RenderError, RendererOptions};

/// A device, and what is known of it.
#[derive(Clone)]
pub struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub caps: Caps,
    pub info: AdapterInfo,
    /// Where it came from, unless it is lent.
    pub origin: Option<(wgpu::Instance, wgpu::Adapter)>,
    /// Why it was lost, once that has happened to one of our own.
    pub loss: Arc<OnceLock<String>>,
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

pub fn instance(mut descriptor: wgpu::InstanceDescriptor, backends: wgpu::Backends) -> wgpu::Instance {
    descriptor.backends = backends;
    descriptor.backend_options.noop.enable = true;
    // Only our own kernel writes indirect draws, and no shader reads a draw's first vertex or instance, so wgpu's
    // pass that checks and patches them has nothing to do.
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    wgpu::Instance::new(descriptor)
}

impl Connection {
    pub fn lent(device: &wgpu::Device, queue: &wgpu::Queue, options: &RendererOptions) -> Result<Self, RenderError> {
        let (caps, info) = Caps::of(device, queue, options)?;
        Ok(Self { device: device.clone(), queue: queue.clone(), caps, info, origin: None, loss: Arc::default() })
    }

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
                    return Ok((Self::connect(&instance, adapter, options)?, surface));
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

    /// A new device in place of a lost one: on the same adapter, or if that is gone, on the best of its backend.
    pub fn reopen(
        instance: &wgpu::Instance,
        old: &wgpu::Adapter,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        let old = old.get_info();
        let adapters = pollster::block_on(instance.enumerate_adapters(old.backend.into())).into_iter();
        let best = adapters.min_by_key(|adapter| {
            let about = adapter.get_info();
            (about.name != old.name, slowness(about.device_type))
        });
        Self::connect(
            instance,
            best.ok_or(RenderError::NoAdapter { backend: options.backend, surface_error: None })?,
            options,
        )
    }

    fn connect(
        instance: &wgpu::Instance,
        adapter: wgpu::Adapter,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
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

        let loss = Arc::new(OnceLock::new());
        let told = loss.clone();
        device.set_device_lost_callback(move |_, why| _ = told.set(why));

        let multisamples = |format| adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let (mut caps, info) = Caps::of(&device, &queue, options)?;
        caps.has_msaa =
            multisamples(wgpu::TextureFormat::Rgba16Float) && multisamples(wgpu::TextureFormat::Depth32Float);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if info.is_software && options.tunes_heap {
            super::glibc::keep_freed_memory();
        }
        Ok(Self { device, queue, caps, info, origin: Some((instance.clone(), adapter)), loss })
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
