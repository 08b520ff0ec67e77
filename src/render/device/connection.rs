use std::sync::{Arc, OnceLock, Weak};

use wgpu::{DownlevelFlags, Features};

use super::{Caps, caps::TIMESTAMPS, pipeline_cache::PipelineCache, wanted_features, wanted_limits, with_error_scopes};
use crate::{
    asset::Shader,
    render::{AdapterInfo, RenderError, RendererOptions},
};

/// A device, and what is known of it.
#[derive(Clone)]
pub struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub caps: Caps,
    pub info: AdapterInfo,
    /// Where it came from, unless it is lent.
    pub origin: Option<(wgpu::Instance, wgpu::Adapter)>,
    pub pipeline_cache: Option<Arc<PipelineCache>>,
    /// Why it was lost, once that has happened to one of our own.
    pub loss: Arc<OnceLock<String>>,
    /// Users' shaders that it is already known to refuse.
    pub refused_shaders: Vec<Weak<Shader>>,
}

impl Connection {
    pub fn lent(device: &wgpu::Device, queue: &wgpu::Queue, options: &RendererOptions) -> Result<Self, RenderError> {
        let (caps, info) = Caps::of(device, queue, options)?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            caps,
            info,
            origin: None,
            pipeline_cache: None,
            loss: Arc::default(),
            refused_shaders: Vec::new(),
        })
    }

    pub(super) async fn connect(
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
        if options.pipeline_cache.is_some() && !options.baseline_device {
            features |= adapter.features() & Features::PIPELINE_CACHE;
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
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| RenderError::Device(error.to_string()))?;

        if about.backend == wgpu::Backend::Dx12 && !compiles_shaders(&device) {
            return Err(RenderError::Unsupported { adapter: about.name, lacks: "a shader compiler that works" });
        }

        let loss = Arc::new(OnceLock::new());
        let told = loss.clone();
        device.set_device_lost_callback(move |_, why| _ = told.set(why));

        let (caps, info) = Caps::of(&device, &queue, options)?;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if info.is_software && options.tunes_heap {
            super::glibc::keep_freed_memory();
        }
        let pipeline_cache =
            options.pipeline_cache.as_ref().and_then(|folder| PipelineCache::open(&device, folder)).map(Arc::new);
        let origin = Some((instance.clone(), adapter));
        Ok(Self { device, queue, caps, info, origin, pipeline_cache, loss, refused_shaders: Vec::new() })
    }
}

/// Direct3D's compiler is a library apart from the driver. Wine's is not complete, though its adapter claims to be a GPU.
fn compiles_shaders(device: &wgpu::Device) -> bool {
    const PROBE: &str = "
        @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(1) fn main() { atomicAdd(&count, 1u); }";
    let compile = || {
        let source = wgpu::ShaderSource::Wgsl(PROBE.into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("probe"),
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("probe"), source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    };
    with_error_scopes(device, compile).is_ok()
}
