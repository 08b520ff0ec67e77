//! A host that owns the window, the device and the loop, and draws a pass of its own over the renderer's picture.

use std::{error::Error, sync::Arc, time::Instant};

use proscenium::{
    animation::Playback,
    asset::Transform,
    command::{PixelFormat, Viewport},
    embed::{Orbit, Scene},
    glam::Vec3,
    import,
    render::{self, Renderer},
    wgpu,
};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

/// The host's pass: our picture, under a yellow bar.
const SHADER: &str = "
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2(i & 1, i >> 1)) * 4 - 1, 0, 1);
    }
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return select(textureLoad(picture, vec2u(at.xy), 0), vec4f(1, 1, 0, 1), at.y < 24);
    }";

struct Host {
    renderer: Renderer,
    scene: Scene,
    viewport: Viewport,
    last_frame: Instant,
    pipeline: wgpu::RenderPipeline,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    window: Arc<Window>,
}

impl Host {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let attributes =
            Window::default_attributes().with_title("Host").with_inner_size(winit::dpi::LogicalSize::new(640, 480));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let wishes = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wishes))?;
        let (required_features, required_limits) = (render::wanted_features(&adapter), render::wanted_limits(&adapter));
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        }))?;
        let mut configuration =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw to the window")?;
        configuration.format = configuration.format.add_srgb_suffix();
        surface.configure(&device, &configuration);

        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        let targets = &[Some(configuration.format.into())];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            label: None,
            layout: None,
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });

        let mut renderer = Renderer::for_device(&device, &queue, &Default::default())?;
        let viewport = renderer.writer().create_viewport(PixelFormat::Rgba8UnormSrgb);
        let mut scene = Scene::new(renderer.writer());
        let model =
            import::load_gltf_bytes("robot.glb", include_bytes!("../assets/robot.glb"), &Default::default())?.model;
        let robot = scene.add_model(&model, Transform::IDENTITY);
        scene.set_tint(robot, [1.0, 0.02, 0.02, 1.0].into())?;
        scene.animator(robot)?.play(Playback::looping(model.clip("Dance").ok_or("no such clip")?))?;
        Ok(Self {
            renderer,
            scene,
            viewport,
            last_frame: Instant::now(),
            pipeline,
            surface,
            configuration,
            device,
            queue,
            window,
        })
    }

    fn draw(&mut self) -> Result<(), Box<dyn Error>> {
        let (width, height) = self.window.inner_size().into();
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.scene.update(self.renderer.writer(), seconds)?;
        let view = self.scene.view((width, height), &Orbit::new(Vec3::Y * 0.8, 0.4, 1.3, 3.0));
        self.renderer.writer().draw_to(&self.viewport, &view)?;
        self.renderer.end_frame()?;

        let Some(picture) = self.renderer.texture(&self.viewport).filter(|_| width * height > 0) else { return Ok(()) };
        if (self.configuration.width, self.configuration.height) != (width, height) {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.device, &self.configuration);
        }
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            self.surface.configure(&self.device, &self.configuration);
            return Ok(());
        };
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(picture) }];
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries,
        });
        let (mut encoder, view) =
            (self.device.create_command_encoder(&Default::default()), &frame.texture.create_view(&Default::default()));
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App(Option<Host>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Host::new(event_loop).expect("the host starts"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, Some(host)) => {
                host.draw().expect("the frame is drawn");
                host.window.request_redraw();
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.0 = None;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
