//! A steady frame allocates nothing in our code. wgpu does allocate, so each allocation is traced to its caller.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    backtrace::Backtrace,
    cell::Cell,
    sync::Mutex,
};

use proscenium::{
    animation::{Animator, Playback},
    asset::{Light, Material, Shadow, Transform},
    command::Instance,
    glam::Vec3,
    render::Culling,
    world::{Actor, InstancedMesh, Spawn, StaticMesh, ThisActor},
};

use crate::{animation::waving_model, support::*, threads::windowed};

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
}

static TRACES: Mutex<Vec<Backtrace>> = Mutex::new(Vec::new());

struct Watcher;

// SAFETY: every call goes on to the system's allocator unchanged. The default `realloc` comes through `alloc`.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // A panic holds the lock that a backtrace needs.
        if IS_WATCHED.replace(false) && !std::thread::panicking() {
            TRACES.lock().unwrap().push(Backtrace::force_capture());
            IS_WATCHED.set(true);
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System.alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static WATCHER: Watcher = Watcher;

/// Takes the traces so far, and returns those that reach our code before they reach a dependency's.
fn take_ours() -> (usize, Vec<String>) {
    let traces: Vec<_> = std::mem::take(&mut *TRACES.lock().unwrap()).iter().map(Backtrace::to_string).collect();
    let is_ours = |trace: &&String| {
        let mut functions = trace.lines().filter_map(|line| Some(line.split_once(": ")?.1.trim_start_matches('<')));
        functions
            .find(|function| {
                ["proscenium::", "wgpu", "crossbeam", "rayon"].iter().any(|name| function.starts_with(name))
            })
            .is_some_and(|function| function.starts_with("proscenium::"))
    };
    (traces.len(), traces.iter().filter(is_ours).cloned().collect())
}

struct Bobber;

impl Actor for Bobber {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let place = this.transform().translation.with_z((this.world.frame() % 8) as f32 * 0.05);
        this.set_transform(Transform::from_translation(place));
    }
}

#[test]
fn a_steady_frame_allocates_nothing_on_either_thread() {
    for culling in [Culling::Gpu, Culling::Cpu] {
        let (mut rig, strings) = windowed(|options| (options.culling, options.frame_lag) = (culling, false));
        (rig.view.shadows, rig.view.msaa) = (true, true);
        let (mesh, materials) =
            (cube(), [Material::default(), Material::default().blended(0.5)].map(std::sync::Arc::new));
        let place = |i: usize| at((i % 50) as f32 / 8.0 - 3.0, (i / 50) as f32 / 8.0 - 3.0);
        let world = &mut rig.world;
        for i in 0..1000 {
            world.spawn(Spawn::component(StaticMesh::new(&mesh, &materials[i % 2])).at(place(i))).unwrap();
            if i % 10 == 0 {
                let bobber = world
                    .spawn(Spawn::actor(Bobber).with_root(StaticMesh::new(&mesh, &materials[0])).at(place(i)))
                    .unwrap();
                world.add_component(bobber, Light::point(Vec3::ONE, 1.0).with_range(1.0), at(0.0, 0.0)).unwrap();
                world.set_looping_timer(bobber, 0.01, |_| {}).unwrap();
            }
        }
        world.spawn(Spawn::component(Light::directional(Vec3::ONE, 1.0).with_shadow(Shadow::default()))).unwrap();
        let field = world
            .spawn(Spawn::component(InstancedMesh::new(&mesh, &materials[0], vec![Instance::new(place(0)); 100])))
            .unwrap();
        let model = waving_model();
        let waver = world.spawn_model(&model, at(0.0, 0.0)).unwrap();
        world.component_mut::<Animator>(waver).unwrap().play(Playback::looping(&model.clips[0])).unwrap();
        let mut replaced = world.spawn(Spawn::actor(())).unwrap();

        let mut frames = |rig: &mut Rig, count| {
            for _ in 0..count {
                rig.world.destroy(replaced);
                replaced = rig.world.spawn(Spawn::component(StaticMesh::new(&mesh, &materials[0]))).unwrap();
                *rig.world.component_mut::<InstancedMesh>(field).unwrap().instance_mut(3).unwrap() =
                    Instance::new(place(1));
                rig.world.tick(0.02);
                rig.frame();
            }
        };
        frames(&mut rig, 32);
        strings.get().on_present = Some(|| IS_WATCHED.set(true));
        IS_WATCHED.set(true);
        frames(&mut rig, 5);
        strings.get().on_present = Some(|| IS_WATCHED.set(false));
        frames(&mut rig, 1);
        IS_WATCHED.set(false);
        let (all, ours) = take_ours();
        assert!(all > 0, "wgpu's own allocations on the render thread were not seen");
        assert!(ours.is_empty(), "{} allocations with {culling:?} culling, such as:\n{}", ours.len(), ours[0]);

        // The same watch does catch one of ours.
        IS_WATCHED.set(true);
        drop(proscenium::asset::shapes::cuboid(Vec3::ONE));
        IS_WATCHED.set(false);
        assert!(!take_ours().1.is_empty());
    }
}
