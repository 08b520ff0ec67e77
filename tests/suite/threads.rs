//! Fences, frame lag, and a window that misbehaves. The swapchain here is one that the tests hold the strings of.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, ThreadId},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};
use proscenium::{
    app::Stage,
    asset::Material,
    command::{Fence, Instance, Pose, Primitive, SceneError},
    glam::{Affine3, UVec2, Vec3, Vec4},
    input::{Event, Key},
    render::{Acquired, Backend, RenderError, Renderer, RendererOptions, Swapchain, Threading},
    wgpu,
    world::{Spawn, StaticMesh},
};

use crate::{animation::two_joint_strip, support::*};

#[derive(Default)]
pub struct Screen {
    configured: Vec<UVec2>,
    pub presented: usize,
    /// How many acquires are to fail.
    outdated: usize,
    is_hidden: bool,
    /// How many configures the device is to refuse.
    refused: usize,
    pub released: usize,
    /// Each present waits for a message, until the sender is dropped.
    gate: Option<Receiver<()>>,
    pub on_present: Option<fn()>,
    used_on: Option<ThreadId>,
    dropped_on: Option<ThreadId>,
}

#[derive(Clone, Default)]
pub struct Strings(Arc<Mutex<Screen>>);

impl Strings {
    pub fn get(&self) -> MutexGuard<'_, Screen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn gate(&self) -> Sender<()> {
        let (opener, gate) = crossbeam_channel::unbounded();
        self.get().gate = Some(gate);
        opener
    }
}

struct Puppet(Strings, Option<wgpu::Texture>);

impl Swapchain for Puppet {
    fn configure(&mut self, device: &wgpu::Device, size: UVec2) {
        let mut screen = self.0.get();
        screen.configured.push(size);
        let size = if screen.refused > 0 { UVec2::ZERO } else { size };
        screen.refused = screen.refused.saturating_sub(1);
        self.1 = Some(device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Bgra8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        }));
    }

    fn acquire(&mut self) -> Acquired {
        let mut screen = self.0.get();
        if let Some(left) = screen.outdated.checked_sub(1) {
            screen.outdated = left;
            return Acquired::Outdated;
        }
        if screen.is_hidden { Acquired::Unavailable } else { Acquired::Texture(self.1.clone().unwrap()) }
    }

    fn present(&mut self, _: &wgpu::Queue) {
        let (gate, on_present) = Some(self.0.get()).map(|screen| (screen.gate.clone(), screen.on_present)).unwrap();
        _ = gate.map(|gate| gate.recv());
        on_present.inspect(|on_present| on_present());
        let mut screen = self.0.get();
        screen.presented += 1;
        screen.used_on = Some(thread::current().id());
    }

    fn release(&mut self) {
        self.0.get().released += 1;
        self.1 = None;
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        self.0.get().dropped_on = Some(thread::current().id());
    }
}

pub fn windowed(edit: impl FnOnce(&mut RendererOptions)) -> (Rig, Strings) {
    let strings = Strings::default();
    let options = options(|options| {
        options.backend = Backend::Noop;
        edit(options);
    });
    (Rig::on(Renderer::for_swapchain(Puppet(strings.clone(), None), &options).unwrap()), strings)
}

pub fn end_drawn_frame(rig: &mut Rig) -> Result<(), RenderError> {
    rig.renderer.writer().draw(&rig.view)?;
    rig.renderer.end_frame()
}

// PROXY-21
#[test]
fn a_fence_completes_when_its_commands_have_run() {
    let (mut rig, strings) = windowed(|_| {});
    assert!(rig.renderer.is_complete(Fence::default()).unwrap());
    let opener = strings.gate();
    rig.show(&cube(), Material::default(), at(0.0, 0.0));
    let first = rig.writer().fence();
    assert!(!rig.renderer.is_complete(first).unwrap(), "it has not been sent");
    end_drawn_frame(&mut rig).unwrap();
    assert!(!rig.renderer.is_complete(first).unwrap(), "the render thread is held");
    drop(opener);
    while !rig.renderer.is_complete(first).unwrap() {
        thread::yield_now();
    }
    assert_eq!(rig.renderer.stats().static_meshes, 1);

    rig.show(&cube(), Material::default(), at(0.0, 0.0));
    let second = rig.writer().fence();
    rig.renderer.wait(second).unwrap();
    assert_eq!(rig.renderer.stats().static_meshes, 2);
}

// PROXY-22, WIN-7
#[test]
fn a_slow_renderer_trails_by_the_lag_and_no_more() {
    for (threading, frame_lag, lag) in
        [(Threading::Threaded, true, 1), (Threading::Threaded, false, 0), (Threading::Inline, true, 0)]
    {
        let (mut rig, strings) = windowed(|options| (options.threading, options.frame_lag) = (threading, frame_lag));
        strings.get().on_present = Some(|| thread::sleep(Duration::from_millis(50)));
        for frame in 1..=4 {
            end_drawn_frame(&mut rig).unwrap();
            assert_eq!(rig.renderer.stats().frame, frame - lag);
            assert!(strings.get().presented as u64 >= frame - lag);
        }
        assert_eq!(strings.get().used_on == Some(thread::current().id()), threading == Threading::Inline);
    }
}

// WIN-7
#[test]
fn input_is_sampled_after_the_wait() {
    let (rig, strings) = windowed(|options| options.frame_lag = false);
    let (mut stage, events) = Stage::new(rig.renderer, UVec2::splat(8));
    let opener = strings.gate();
    stage.next_frame().unwrap();
    stage.renderer.writer().draw(&rig.view).unwrap();
    let pressed = Event::Key(Key::Character('w'), true);
    thread::scope(|scope| {
        // The key goes down before the render thread lets the game go.
        scope.spawn(|| (events.send(pressed), drop(opener)));
        stage.renderer.end_frame().unwrap();
    });
    stage.next_frame().unwrap();
    assert_eq!(stage.events(), [pressed]);
}

// WIN-1
#[test]
fn packets_apply_at_any_size_and_drawing_resumes() {
    let (mut rig, strings) = windowed(|_| {});
    let sizes = [((0, 0), 0), ((800, 0), 0), ((1, 1), 1), ((100_000, 600), 0), ((800, 600), 1)];
    for (count, (size, views_drawn)) in (1..).zip(sizes) {
        rig.view.size = size.into();
        rig.show(&cube(), Material::default(), at(0.0, 0.0));
        let stats = rig.frame();
        assert_eq!((stats.static_meshes, stats.views_drawn), (count, views_drawn), "{size:?}");
    }
    assert_eq!(strings.get().configured, [UVec2::ONE, UVec2::new(800, 600)]);
    assert_eq!(rig.renderer.take_errors(), [SceneError::ViewTooLarge { width: 100_000, height: 600, limit: 8192 }]);
}

// WIN-2
#[test]
fn the_latest_of_many_resizes_wins_and_an_outdated_surface_is_retried() {
    let (mut rig, strings) = windowed(|_| {});
    let (mut stage, events) = Stage::new(rig.renderer, UVec2::splat(8));
    let mut frame = || {
        stage.next_frame().unwrap();
        rig.view.size = stage.size();
        stage.renderer.writer().draw(&rig.view).unwrap();
        stage.renderer.flush().unwrap();
        Some(strings.get()).map(|screen| (screen.configured.len(), screen.presented)).unwrap()
    };
    (1..=1000).for_each(|side| events.send(Event::Resized(UVec2::splat(side))));
    assert_eq!([frame(), frame()], [(1, 1), (1, 2)]);
    assert_eq!(strings.get().configured, [UVec2::splat(1000)]);
    strings.get().outdated = 1;
    assert_eq!(frame(), (2, 3), "it is configured again, and shown in the same frame");
    strings.get().outdated = 3;
    assert_eq!([frame(), frame(), frame()], [(3, 3), (4, 3), (5, 4)], "one configure a frame");
}

// WIN-9
#[test]
fn a_refused_configure_is_reported_and_tried_again() {
    let (mut rig, strings) = windowed(|_| {});
    strings.get().refused = 2;
    let frames = [(); 3].map(|()| rig.frame()).map(|stats| (stats.views_drawn, stats.is_incomplete));
    assert_eq!((frames, strings.get().released), ([(0, true), (0, true), (1, false)], 2));
    assert!(matches!(rig.renderer.take_errors()[..], [SceneError::SurfaceFailed(_), ..]));
}

// WIN-4, PROXY-17
#[test]
fn a_hidden_window_still_has_its_packets_applied() {
    let (mut rig, strings) = windowed(|_| {});
    strings.get().is_hidden = true;
    rig.show(&cube(), Material::default(), at(0.0, 0.0));
    assert_eq!((rig.frame().static_meshes, strings.get().presented), (1, 0));
}

// WIN-4, PROXY-22
#[test]
fn a_host_ticks_on_in_bounded_memory_while_present_blocks() {
    let (mut rig, strings) = windowed(|options| options.backend = Backend::Auto);
    let opener = strings.gate();
    let (scene, mesh, white) = (rig.scene, square(1.0), Arc::new(unlit(WHITE)));
    let (plain, strip) = (rig.primitive(&mesh, white.clone()), rig.primitive(&two_joint_strip(), white));
    let mover = rig.add(&plain, at(0.0, 0.0));
    let field = rig.writer().add_instanced(scene, &plain, at(0.0, -3.0), &[]).unwrap();
    let posed = rig.writer().add_skeletal(scene, &strip, at(0.0, 0.0), Pose::default()).unwrap();
    let (mut fleeting, mut actor, mut sent) = (None, None, 0);
    for frame in 1..=600 {
        let x = frame as f32 / 200.0;
        actor.map(|actor| rig.world.destroy(actor));
        actor =
            Some(rig.world.spawn(Spawn::component(StaticMesh::new(&square(1.0), unlit(BLUE))).at(at(x, 1.0))).unwrap());
        rig.world.send_render_updates(rig.renderer.writer());
        let writer = rig.renderer.writer();
        writer.set_transform(mover, at(x, 3.0)).unwrap();
        writer.set_tint(mover, Vec4::new(0.0, x / 3.0, 0.0, 1.0)).unwrap();
        writer.truncate_instances(field, 0).unwrap();
        writer.set_instances(field, 0, &[Instance::new(at(-x, 0.0)), Instance::new(at(x, 0.0))]).unwrap();
        writer.set_pose(posed, Pose::new(&[Affine3::from_translation(Vec3::X * -x); 2], &[])).unwrap();
        let (mesh, material) = (writer.add_mesh(&mesh), writer.add_material(unlit(RED)));
        let added = writer.add(scene, &Primitive::new(mesh, &[material]), at(x, -1.0)).unwrap();
        writer.remove_batch(fleeting.replace(added).as_slice()).unwrap();
        writer.release_mesh(mesh).and(writer.release_material(material)).unwrap();
        writer.draw(&rig.view).unwrap();
        sent += u32::from(rig.renderer.end_frame_within(Duration::from_micros(100)).unwrap());
    }
    assert_eq!(sent, 2);
    drop(opener);
    let picture = rig.picture();
    let stats = rig.renderer.stats();
    assert!(stats.packet_bytes < 2000 && stats.materials == 3, "{stats:?}");
    let places = [(3.0, 3.0), (3.0, 1.0), (3.0, -1.0), (3.0, -3.0), (-3.0, -3.0), (-3.0, 1.0), (0.0, 1.0)];
    assert_eq!(places.map(|(x, y)| color_at(&picture, x, y)), [GREEN, BLUE, RED, WHITE, WHITE, WHITE, BLACK]);
}

// WIN-5
#[test]
fn the_game_needs_no_event_and_makes_no_jump_after_a_stall() {
    let (mut stage, events) = Stage::new(Rig::noop().renderer, UVec2::splat(8));
    // The event thread says nothing all this while.
    assert!((0..100).all(|_| stage.next_frame().is_some()));
    thread::sleep(Duration::from_secs(1));
    assert_eq!(stage.next_frame(), Some(0.25));
    let started = std::time::Instant::now();
    let after: f32 = (0..3).filter_map(|_| stage.next_frame()).sum();
    assert!(after <= started.elapsed().as_secs_f32() + 0.25, "the lost time is not made up");
    events.send(Event::CloseRequested);
    assert_eq!(stage.next_frame(), None);
}

// WIN-6, PROXY-25, WIN-3
#[test]
fn quitting_with_packets_in_flight_finishes_them() {
    for _ in 0..100 {
        let (mut rig, strings) = windowed(|_| {});
        (0..3).for_each(|_| end_drawn_frame(&mut rig).unwrap());
        drop(rig);
        assert_eq!(
            Some(strings.get()).map(|screen| (screen.presented, screen.dropped_on)),
            Some((3, Some(thread::current().id())))
        );
    }
}

// WIN-6, PROXY-25
#[test]
fn a_panic_on_the_render_thread_is_an_error_in_every_wait() {
    let (mut rig, strings) = windowed(|_| {});
    strings.get().on_present = Some(|| panic!("the driver fell over"));
    let error = end_drawn_frame(&mut rig).and_then(|()| rig.renderer.flush()).unwrap_err();
    assert!(matches!(&error, RenderError::ThreadStopped(why) if why.contains("the driver fell over")), "{error}");
    let fence = rig.writer().fence();
    assert!(
        rig.renderer.end_frame().is_err()
            && rig.renderer.wait(fence).is_err()
            && rig.renderer.read_pixels(&rig.view).is_err()
    );
}

/// Every other test relies on this to show that wgpu found nothing wrong.
#[test]
fn a_validation_error_is_an_error() {
    struct Undrawable(Option<wgpu::Device>);
    impl Swapchain for Undrawable {
        fn configure(&mut self, device: &wgpu::Device, _: UVec2) {
            self.0 = Some(device.clone());
        }
        fn acquire(&mut self) -> Acquired {
            let usage = wgpu::BufferUsages::empty();
            _ = self.0.as_ref().unwrap().create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 4,
                usage,
                mapped_at_creation: false,
            });
            Acquired::Unavailable
        }
        fn present(&mut self, _: &wgpu::Queue) {}
    }
    let mut rig =
        Rig::on(Renderer::for_swapchain(Undrawable(None), &options(|options| options.frame_lag = false)).unwrap());
    assert!(matches!(end_drawn_frame(&mut rig), Err(RenderError::Device(_))));
}
