//! Opening a device through a native driver, which blocks.

use super::{
    Connection,
    adapters::{Offer, backend_sets, may_have_gpu, shortlist, slowness},
};
use crate::render::{RenderError, RendererOptions};

pub fn instance(mut descriptor: wgpu::InstanceDescriptor, backends: wgpu::Backends) -> wgpu::Instance {
    descriptor.backends = backends;
    // By default that is DXC where `dxcompiler.dll` is found, and else FXC.
    descriptor.backend_options.dx12 = descriptor.backend_options.dx12.with_env();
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
        let (mut surfaces, mut failure) = (Vec::new(), None);
        let sets = backend_sets(options.backend).iter().filter_map(|&backends| {
            let (instance, surface) = prepare(backends).map_err(|error| failure = Some(error)).ok()?;
            let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
            adapters.retain(|adapter| surface.as_ref().is_none_or(|surface| adapter.is_surface_supported(surface)));
            let set = surfaces.len();
            surfaces.push(surface);
            let offer = |adapter: wgpu::Adapter| {
                let about = adapter.get_info();
                Offer { name: about.name, kind: about.device_type, adapter: (instance.clone(), adapter, set) }
            };
            Some(adapters.into_iter().map(offer).collect())
        });
        let offers = shortlist(sets, options.adapter.as_deref(), may_have_gpu);
        let surface_error = failure.map(|error| error.to_string());
        let no_adapter = RenderError::NoAdapter { backend: options.backend, surface_error };
        let offers = match (offers, &options.adapter) {
            (Err(offered), Some(asked)) if !offered.is_empty() => {
                return Err(RenderError::UnknownAdapter { asked: asked.clone(), offered });
            }
            (offers, _) => offers.unwrap_or_default(),
        };

        // An old GPU may lack what a software adapter has.
        let mut first_error = None;
        for Offer { adapter: (instance, adapter, set), .. } in offers {
            match pollster::block_on(Self::connect(&instance, adapter, options)) {
                Ok(connection) => return Ok((connection, surfaces.swap_remove(set))),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(first_error.unwrap_or(no_adapter))
    }

    /// A device that does nothing, to stand in while a lost one is let go of.
    pub fn stand_in(&self) -> Self {
        let (device, queue) = wgpu::Device::noop(&Default::default());
        Self { device, queue, origin: None, pipeline_cache: None, ..self.clone() }
    }

    /// A new device in place of a lost one: on the same adapter, or with `takes_any`, on the best of its backend.
    pub fn reopen(
        instance: &wgpu::Instance,
        old: &wgpu::AdapterInfo,
        takes_any: bool,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        let adapters = pollster::block_on(instance.enumerate_adapters(old.backend.into())).into_iter();
        let best = adapters.filter(|adapter| takes_any || adapter.get_info().name == old.name).min_by_key(|adapter| {
            let about = adapter.get_info();
            (about.name != old.name, slowness(about.device_type))
        });
        let best = best.ok_or(RenderError::NoAdapter { backend: options.backend, surface_error: None })?;
        pollster::block_on(Self::connect(instance, best, options))
    }
}
