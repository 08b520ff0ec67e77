//! The renderer on a host's device, and beside other renderers.

use std::sync::Arc;

use proscenium::{
    asset::{ColorSpace, Environment, Light, Material, Shadow, Texture},
    command::{CommandError, Overlay, OverlayVertex, PixelFormat, SceneError, Viewport},
    glam::{UVec2, Vec2, Vec3},
    render::{self, Culling, Renderer},
    wgpu,
};

use crate::support::*;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Host {
    /// With default limits and no optional feature, unless it is generous.
    pub fn new(is_generous: bool) -> Self {
        Self::with(|wanted, adapter| {
            if is_generous {
                wanted.required_features = render::wanted_features(adapter);
                wanted.required_limits = render::wanted_limits(adapter);
            }
        })
    }

    fn with(edit: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>, &wgpu::Adapter)) -> Self {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let mut wanted = wgpu::DeviceDescriptor::default();
        edit(&mut wanted, &adapter);
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
        Self { device, queue }
    }

    pub fn rig(&self, culling: Culling) -> Rig {
        Rig::on(Renderer::for_device(&self.device, &self.queue, &options(|options| options.culling = culling)).unwrap())
    }

    /// The bytes of a viewport that is 64 pixels wide, by the host's own commands.
    pub fn read(&self, rig: &Rig, viewport: &Viewport) -> Vec<u8> {
        let texture = rig.renderer.texture(viewport).unwrap().texture();
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 256 * u64::from(texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }
}

pub fn draw(rig: &mut Rig, viewport: &Viewport) {
    rig.renderer.writer().draw_to(viewport, &rig.view).unwrap();
}

pub fn light_a_cube(rig: &mut Rig) {
    rig.look_from(Vec3::new(2.0, 3.0, 5.0), Vec3::ZERO);
    rig.show(&cube(), Material::new(Vec3::X), at(0.0, 0.0));
    rig.show(&square(8.0), Material::new(Vec3::ONE), proscenium::asset::Transform::from_xyz(0.0, 0.0, -1.0));
    let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Shadow::default());
    rig.renderer.writer().add_light(rig.scene, &sun, at(1.0, 0.0).looking_along(Vec3::NEG_ONE)).unwrap();
    (rig.view.msaa, rig.view.shadows, rig.view.ambient_occlusion, rig.view.bloom) = (true, true, 0.5, 0.05);
}

// EMBED-2
#[test]
fn any_device_of_a_host_gives_the_picture_that_our_own_does() {
    let mut own = Rig::new();
    light_a_cube(&mut own);
    let expected = own.picture();
    assert!(pixel(&expected, 32, 32)[0] > 100);
    for (is_generous, culling) in [(false, Culling::Cpu), (false, Culling::Gpu), (true, Culling::Gpu)] {
        let host = Host::new(is_generous);
        let mut rig = host.rig(culling);
        light_a_cube(&mut rig);
        let viewport = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
        draw(&mut rig, &viewport);
        rig.renderer.flush().unwrap();
        assert!(share_differing(&host.read(&rig, &viewport), &expected.rgba, 2) < 0.002);
        assert!(share_differing(&rig.picture().rgba, &expected.rgba, 2) < 0.002);
    }
}

// EMBED-3
#[test]
fn linear_one_half_is_188_in_every_format() {
    use PixelFormat::*;
    let host = Host::new(false);
    let mut rig = host.rig(Culling::Auto);
    rig.show(&square(8.0), Material::unlit(Vec3::new(0.5, 0.5, 0.0)), at(0.0, 0.0));
    let (rgb, bgr) = ([188, 188, 0], [0, 188, 188]);
    for (format, expected) in [(Rgba8Unorm, rgb), (Rgba8UnormSrgb, rgb), (Bgra8Unorm, bgr), (Bgra8UnormSrgb, bgr)] {
        let viewport = rig.writer().create_viewport(format);
        draw(&mut rig, &viewport);
        rig.renderer.flush().unwrap();
        assert_eq!(host.read(&rig, &viewport)[..3], expected, "{format:?}");
    }
}

// EMBED-1
#[test]
fn on_a_lent_device_nothing_is_submitted_but_by_the_hosts_calls() {
    let host = Host::new(false);
    let mut rig = host.rig(Culling::Auto);
    let viewport = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
    let square = rig.show(&square(8.0), unlit(WHITE), at(0.0, 0.0));
    draw(&mut rig, &viewport);
    rig.renderer.flush().unwrap();
    rig.writer().set_tint(square, [1.0, 0.0, 0.0, 1.0].into()).unwrap();
    draw(&mut rig, &viewport);
    rig.renderer.end_frame().unwrap();
    // Time enough for the render thread to submit, if it did.
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert_eq!(host.read(&rig, &viewport)[..3], WHITE);
    rig.renderer.flush().unwrap();
    assert_eq!(host.read(&rig, &viewport)[..3], RED);
}

// EMBED-4
#[test]
fn viewports_and_renderers_are_independent_and_leave_nothing_behind() {
    let host = Host::new(false);
    let [mut rig, mut other] = [(); 2].map(|()| host.rig(Culling::Auto));
    rig.show(&square(8.0), unlit(RED), at(0.0, 0.0));
    rig.show(&square(8.0), unlit(GREEN), at(8.0, 0.0));
    other.show(&square(8.0), unlit(BLUE), at(0.0, 0.0));
    let [kept, others] = [&mut rig, &mut other].map(|rig| rig.writer().create_viewport(PixelFormat::Rgba8Unorm));
    let mut beside = rig.view.clone();
    (beside.world_from_view.translation.x, beside.size.y) = (8.0, 16);
    let mut bytes = None;
    for _ in 0..10 {
        let reopened = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
        assert!(rig.renderer.texture(&reopened).is_none());
        draw(&mut rig, &kept);
        rig.writer().draw_to(&reopened, &beside).unwrap();
        draw(&mut other, &others);
        rig.renderer.flush().and(other.renderer.flush()).unwrap();
        assert_eq!(host.read(&rig, &kept), [255, 0, 0, 255].repeat(64 * 64));
        assert_eq!(host.read(&rig, &reopened)[128..131], GREEN);
        assert_eq!(host.read(&other, &others)[..3], BLUE);
        let stats = *rig.renderer.stats();
        assert_eq!((stats.viewports, stats.scene_bytes), (2, *bytes.get_or_insert(stats.scene_bytes)));
    }
    assert_eq!(rig.frame().viewports, 1);
    assert_eq!(rig.renderer.writer().draw_to(&others, &rig.view), Err(CommandError::StaleHandle("viewport")));
    drop(rig);
    assert_eq!(other.middle(), BLUE);
}

// EMBED-4
#[test]
fn an_environment_that_two_renderers_have_drawn_is_freed() {
    let (mut rigs, sky) = ([Rig::new(), Rig::new()], Environment::from_fn(4, |_| Vec3::ONE).unwrap());
    for rig in &mut rigs {
        rig.view.environment = Some(sky.clone());
        rig.frame();
        rig.view.environment = None;
        (0..4).for_each(|_| _ = rig.frame());
    }
    assert_eq!(Arc::strong_count(&sky), 1);
}

#[test]
fn an_overlay_is_drawn_up_to_the_buffer_limit_and_is_an_error_past_it() {
    const LIMIT: u64 = 16 << 20;
    let host = Host::with(|wanted, _| {
        wanted.required_limits.max_buffer_size = LIMIT;
        wanted.required_limits.max_storage_buffer_binding_size = LIMIT;
    });
    let (mut rig, white) = (host.rig(Culling::Auto), Texture::new(1, 1, vec![255; 4], ColorSpace::Srgb).unwrap());
    for (bytes, color) in [(LIMIT * 3 / 4, GREEN), (LIMIT + 100, BLACK)] {
        let corners = [Vec2::ZERO, Vec2::X * 200.0, Vec2::Y * 200.0];
        let corners = corners.map(|position| OverlayVertex { position, uv: Vec2::ZERO, color: [0, 255, 0, 255] });
        let (vertices, mut overlay) = (corners.repeat(bytes as usize / size_of_val(&corners)), Overlay::default());
        overlay.add_triangles(&white, &vertices, &[0, 1, 2], [UVec2::ZERO, UVec2::splat(64)]);
        rig.view.overlay = Some(overlay.into());
        assert_eq!(rig.middle(), color);
        assert_eq!(matches!(rig.renderer.take_errors()[..], [SceneError::BufferLimit { .. }]), color == BLACK);
    }
}

#[test]
fn a_frame_of_more_passes_than_one_submission_takes_is_drawn_whole() {
    let host = Host::new(false);
    let mut rig = host.rig(Culling::Auto);
    rig.show(&square(8.0), unlit(RED), at(0.0, 0.0));
    let viewports: Vec<_> = (0..300).map(|_| rig.writer().create_viewport(PixelFormat::Rgba8Unorm)).collect();
    viewports.iter().for_each(|viewport| draw(&mut rig, viewport));
    assert_eq!(rig.middle(), RED);
    assert!(viewports.iter().step_by(23).all(|viewport| host.read(&rig, viewport)[..3] == RED));
}

#[test]
fn a_device_with_timestamps_only_at_passes_gives_gpu_times() {
    let host = Host::with(|wanted, _| wanted.required_features = wgpu::Features::TIMESTAMP_QUERY);
    let options = options(|options| options.gpu_stats = true);
    let mut rig = Rig::on(Renderer::for_device(&host.device, &host.queue, &options).unwrap());
    light_a_cube(&mut rig);
    (0..3).for_each(|_| _ = rig.picture());
    let time = rig.renderer.stats().gpu.unwrap().time.unwrap();
    assert!(!time.is_zero() && time.as_secs() < 600, "{time:?}");
}

#[test]
fn a_read_does_not_stall_and_shows_the_frame_that_asked() {
    let mut rig = Rig::new();
    let square = rig.show(&square(8.0), unlit(WHITE), at(0.0, 0.0));
    let requests = [RED, GREEN, BLUE].map(|rgb| {
        let tint = Vec3::from(rgb.map(f32::from)) / 255.0;
        rig.writer().set_tint(square, tint.extend(1.0)).unwrap();
        let request = rig.renderer.writer().read_pixels(&rig.view).unwrap();
        rig.renderer.end_frame().unwrap();
        assert!(request.take().is_none(), "the frame is still with the render thread");
        request
    });
    let colors = requests.map(|request| color_at(&rig.renderer.wait_for(request).unwrap(), 0.0, 0.0));
    assert_eq!(colors, [RED, GREEN, BLUE]);
}

#[test]
fn without_default_features_no_window_ui_physics_or_network_crate_is_built() {
    let mut tree = std::process::Command::new(env!("CARGO"));
    tree.args(["tree", "--no-default-features", "--edges", "normal", "--prefix", "none"]);
    let tree = succeeded(tree.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap());
    let has = |name: &str| tree.lines().any(|line| line.starts_with(name));
    assert!(has("wgpu"));
    for name in ["winit", "egui", "eframe", "rapier", "parry", "renet", "kira", "gilrs", "image", "clap"] {
        assert!(!has(name), "{name}");
    }
}
