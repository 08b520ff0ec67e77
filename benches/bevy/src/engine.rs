//! A headless, pipelined Bevy app that is stepped by hand, one frame at a time.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::{
    app::{PluginsState, TerminalCtrlCHandlerPlugin},
    asset::UnapprovedPathMode,
    ecs::schedule::{MainThreadExecutor, ScheduleLabel, SingleThreadedExecutor},
    gltf::{GltfPlugin, GltfSkinnedMeshBoundsPolicy},
    light::cluster::GlobalClusterSettings,
    log::{Level, LogPlugin},
    pbr::PbrPlugin,
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderScheduleOrder, RenderStartup,
        batching::gpu_preprocessing::{GpuPreprocessingMode, GpuPreprocessingSupport},
        init_gpu_resource,
        render_resource::{CachedPipelineState, PipelineCache, TextureFormat},
        renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue, WgpuWrapper},
        settings::{RenderCreation, WgpuSettings},
        view::{
            RenderVisibleEntities,
            screenshot::{Screenshot, save_to_disk},
        },
    },
    tasks::{ComputeTaskPool, block_on},
    time::TimeUpdateStrategy,
    transform::systems::StaticTransformOptimizations,
    window::ExitCondition,
};

use crate::options::{Backend, Clustering, Draw, Options};

/// What the render thread reports about a frame that it has submitted.
#[derive(Clone, Copy)]
pub struct Rendered {
    /// Wall time of world sync and extraction, during which both threads are held.
    pub extract: Duration,
    /// Wall time of the render schedule. Its submits block while lavapipe is busy.
    pub render: Duration,
    /// Meshes that the render world passed on to the device.
    pub meshes: usize,
    pub pipelines_ready: bool,
}

pub struct Engine {
    pub app: App,
    pub target: Handle<Image>,
    reports: async_channel::Receiver<Rendered>,
    in_flight: usize,
}

#[derive(Resource)]
struct MainFinished(Instant);

#[derive(Resource)]
struct Probe {
    extract: Duration,
    render_started: Instant,
    reports: async_channel::Sender<Rendered>,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct BeforeRender;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterRender;

/// The heap setting that Proscenium makes on a software adapter: see `src/render/device/glibc.rs` there.
fn keep_freed_memory() {
    // SAFETY: neither call takes a pointer.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}

impl Engine {
    /// `configure` may add systems before the app is sealed.
    pub fn new(o: &Options, configure: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins(plugins(o))
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .insert_resource(MainFinished(Instant::now()))
            .add_systems(Last, |mut at: ResMut<MainFinished>| at.0 = Instant::now());
        if !o.static_opt {
            app.insert_resource(StaticTransformOptimizations::Disabled);
        }
        configure(&mut app);
        let reports = install_probe(app.sub_app_mut(RenderApp));
        if o.draw == Draw::Cpu {
            forbid_gpu_preprocessing(app.sub_app_mut(RenderApp));
        }

        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let adapter = world.resource::<RenderAdapterInfo>();
        if adapter.device_type == wgpu::DeviceType::Cpu && adapter.backend != wgpu::Backend::Noop {
            keep_freed_memory();
        }
        if o.clustering != Clustering::Gpu {
            world.resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
        }
        let image = Image::new_target_texture(o.size.0, o.size.1, TextureFormat::Rgba8UnormSrgb, None);
        let target = world.resource_mut::<Assets<Image>>().add(image);
        Self { app, target, reports, in_flight: 0 }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Simulates one frame and hands it to the render thread without waiting for it.
    /// Returns the wall time of the main schedule.
    pub fn step(&mut self) -> Duration {
        let start = Instant::now();
        self.app.update();
        assert!(self.app.should_exit().is_none(), "Bevy stopped rendering");
        self.in_flight += 1;
        self.app.world().resource::<MainFinished>().0 - start
    }

    /// Waits until every frame stepped so far has completed on the device.
    pub fn drain(&mut self) -> Vec<Rendered> {
        let world = self.app.world();
        let executor = &*world.resource::<MainThreadExecutor>().0;
        let (reports, count) = (&self.reports, std::mem::take(&mut self.in_flight));
        // Wait the way Bevy does, lending this thread to the render schedule.
        let mut results = ComputeTaskPool::get().scope_with_executor(true, Some(executor), |s| {
            s.spawn(async move {
                let mut frames = Vec::new();
                for _ in 0..count {
                    frames.push(reports.recv().await.expect("the render thread died"));
                }
                frames
            });
        });
        wait_for(world.resource(), None);
        results.remove(0)
    }

    /// One whole frame, from simulation to completion on the device.
    pub fn step_and_drain(&mut self) -> Rendered {
        self.step();
        self.drain().pop().expect("a frame was in flight")
    }

    /// Asks for the next frame to be written to `file`; see [`Self::finish_screenshots`].
    pub fn request_screenshot(&mut self, file: &Path) {
        let screenshot = Screenshot::image(self.target.clone());
        self.world().spawn(screenshot).observe(save_to_disk(file.to_owned()));
    }

    pub fn finish_screenshots(&mut self) {
        while self.world().query::<&Screenshot>().iter(self.app.world()).next().is_some() {
            self.step_and_drain();
        }
    }
}

fn plugins(o: &Options) -> impl PluginGroup {
    let mut pools = TaskPoolOptions::default();
    if let Some(threads) = o.threads {
        pools.compute.min_threads = threads;
        pools.compute.max_threads = threads;
    }
    DefaultPlugins
        .set(TaskPoolPlugin { task_pool_options: pools })
        .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            render_creation: match o.backend {
                Backend::Auto => device_of(wgpu::Backends::PRIMARY),
                Backend::Vulkan => device_of(wgpu::Backends::VULKAN),
                Backend::Metal => device_of(wgpu::Backends::METAL),
                Backend::Dx12 => device_of(wgpu::Backends::DX12),
                Backend::Gl => device_of(wgpu::Backends::GL),
                Backend::Noop => noop(),
            },
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .set(PbrPlugin { use_gpu_instance_buffer_builder: o.draw != Draw::Cpu, ..default() })
        .set(GltfPlugin {
            skinned_mesh_bounds_policy: if o.preset_bounds { GltfSkinnedMeshBoundsPolicy::BindPose } else { default() },
            ..default()
        })
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// No debug labels and no validation pass over indirect draws: wgpu's fastest setting.
const INSTANCE_FLAGS: wgpu::InstanceFlags = wgpu::InstanceFlags::empty();

fn device_of(backends: wgpu::Backends) -> RenderCreation {
    WgpuSettings { backends: Some(backends), instance_flags: INSTANCE_FLAGS, ..default() }.into()
}

/// A device that validates, records and copies buffers, but runs no shader.
/// It claims what a desktop GPU has, so that Bevy takes its desktop code paths.
fn noop() -> RenderCreation {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.flags = INSTANCE_FLAGS;
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default())).expect("noop adapter");
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features()
            - wgpu::Features::all_experimental_mask()
            - wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
            - wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
        required_limits: wgpu::Limits {
            max_bind_groups: 8,
            max_immediate_size: 256,
            max_buffer_size: 1 << 30,
            max_storage_buffer_binding_size: 1 << 30,
            max_storage_buffers_per_shader_stage: 1 << 16,
            max_storage_textures_per_shader_stage: 1 << 16,
            max_sampled_textures_per_shader_stage: 1 << 16,
            max_samplers_per_shader_stage: 1 << 16,
            max_binding_array_elements_per_shader_stage: 1 << 19,
            max_binding_array_sampler_elements_per_shader_stage: 1 << 16,
            ..default()
        },
        ..default()
    }))
    .expect("noop device");
    RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    )
}

/// Bevy's batching follows `GpuPreprocessingSupport`, not just `PbrPlugin`'s switch.
fn forbid_gpu_preprocessing(render_app: &mut SubApp) {
    const NONE: GpuPreprocessingSupport = GpuPreprocessingSupport { max_supported_mode: GpuPreprocessingMode::None };
    let forbid = |mut support: ResMut<GpuPreprocessingSupport>| *support = NONE;
    render_app
        .insert_resource(NONE)
        .add_systems(RenderStartup, forbid.after(init_gpu_resource::<GpuPreprocessingSupport>));
}

fn install_probe(render_app: &mut SubApp) -> async_channel::Receiver<Rendered> {
    let (reports, receiver) = async_channel::unbounded();
    let mut extract = render_app.take_extract().expect("the render app extracts");
    let mut after = Schedule::new(AfterRender);
    after.set_executor(SingleThreadedExecutor::new()).add_systems(end_frame);
    let mut before = Schedule::new(BeforeRender);
    before.set_executor(SingleThreadedExecutor::new());
    before.add_systems(|mut probe: ResMut<Probe>| probe.render_started = Instant::now());
    render_app
        .insert_resource(Probe { extract: Duration::ZERO, render_started: Instant::now(), reports })
        .add_schedule(before)
        .add_schedule(after)
        .set_extract(move |main, render| {
            let start = Instant::now();
            extract(main, render);
            render.resource_mut::<Probe>().extract = start.elapsed();
        });
    let mut order = render_app.world_mut().resource_mut::<RenderScheduleOrder>();
    order.insert_before(First, BeforeRender);
    order.insert_after(Render, AfterRender);
    receiver
}

/// Stands in for a swap chain: the render thread may be one frame ahead of the device.
fn end_frame(
    probe: Res<Probe>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    cache: Res<PipelineCache>,
    views: Query<&RenderVisibleEntities>,
    mut previous: Local<Option<wgpu::SubmissionIndex>>,
) {
    let report = Rendered {
        extract: probe.extract,
        render: probe.render_started.elapsed(),
        meshes: views
            .iter()
            .filter_map(|view| view.get::<Mesh3d>())
            .map(|list| list.entities_cpu_culling.len() + list.entities_gpu_culling.len())
            .sum(),
        pipelines_ready: cache.pipelines().all(|p| matches!(p.state, CachedPipelineState::Ok(_))),
    };
    if let Some(submission) = previous.replace(queue.submit([])) {
        wait_for(&device, Some(submission));
    }
    // The receiver is gone only when the process is exiting.
    let _ = probe.reports.try_send(report);
}

fn wait_for(device: &RenderDevice, submission_index: Option<wgpu::SubmissionIndex>) {
    device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).expect("device wait");
}
