//! The packet, the batch add and culling, each by itself, on a device that runs no shader.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use proscenium::{
    asset::{Material, Mesh, Transform, shapes},
    command::{Primitive, ProxyId, SceneId, View},
    glam::Vec3,
    render::{Backend, Culling, Renderer, RendererOptions, Threading},
};

const COUNTS: [u32; 3] = [10_000, 100_000, 1_000_000];

struct Cubes {
    renderer: Renderer,
    scene: SceneId,
    cube: Primitive,
    places: Vec<Transform>,
}

impl Cubes {
    fn new(count: u32, culling: Culling) -> Self {
        let mut options = RendererOptions::default();
        (options.backend, options.threading, options.culling) = (Backend::Noop, Threading::Inline, culling);
        let mut renderer = Renderer::new(&options).unwrap();
        let writer = renderer.writer();
        let mesh = writer.add_mesh(&Mesh::new(shapes::cuboid(Vec3::splat(0.5))).unwrap());
        let cube = Primitive::new(mesh, &[writer.add_material(Material::default())]);
        let side = (count as f32).cbrt().ceil() as u32;
        let place =
            |i| Vec3::from([i % side, i / side % side, i / side / side].map(|cell| cell as f32)) - side as f32 / 2.0;
        let places = (0..count).map(place).map(Transform::from_translation).collect();
        Self { scene: writer.create_scene(), renderer, cube, places }
    }

    fn add(&mut self) -> Vec<ProxyId> {
        let proxies = self.renderer.writer().add_batch(self.scene, &self.cube, &self.places).unwrap();
        self.renderer.flush().unwrap();
        proxies
    }
}

/// Runs `measure` at each size. It sets up, and returns the work, which returns how long the part that counts took.
fn at_each_size<Work: FnMut() -> Duration>(criterion: &mut Criterion, name: &str, measure: impl Fn(u32) -> Work) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10);
    for count in COUNTS {
        let mut work = None;
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            let work = work.get_or_insert_with(|| measure(count));
            bencher.iter_custom(|times| (0..times).map(|_| work()).sum());
        });
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed(), result)
}

fn packet(criterion: &mut Criterion) {
    for (name, times_writing) in [("write a packet of moves", true), ("apply a packet of moves", false)] {
        at_each_size(criterion, name, |count| {
            let mut cubes = Cubes::new(count, Culling::Gpu);
            let moves: Vec<_> = cubes.add().into_iter().zip(cubes.places.clone()).collect();
            move || {
                let (writing, ()) = timed(|| cubes.renderer.writer().set_transforms(&moves).unwrap());
                let (applying, ()) = timed(|| cubes.renderer.flush().unwrap());
                if times_writing { writing } else { applying }
            }
        });
    }
}

fn batch_add(criterion: &mut Criterion) {
    at_each_size(criterion, "batch add", |count| {
        let mut cubes = Cubes::new(count, Culling::Gpu);
        move || {
            let (time, proxies) = timed(|| cubes.add());
            cubes.renderer.writer().remove_batch(&proxies).unwrap();
            cubes.renderer.flush().unwrap();
            time
        }
    });
}

/// From the middle of the cubes, so that the frustum cuts through cells.
fn culling(criterion: &mut Criterion) {
    for (name, culling) in [("cull cells and instances", Culling::Cpu), ("cull cells for the GPU", Culling::Gpu)] {
        at_each_size(criterion, name, |count| {
            let mut cubes = Cubes::new(count, culling);
            cubes.add();
            let view = View::new(cubes.scene, (256, 144), Transform::IDENTITY);
            move || {
                cubes.renderer.writer().draw(&view).unwrap();
                timed(|| cubes.renderer.flush().unwrap()).0
            }
        });
    }
}

criterion_group!(benches, packet, batch_add, culling);
criterion_main!(benches);
