//! What the workloads put in the world. `docs/performance.md` defines the same in words.

use std::{
    collections::VecDeque,
    f32::consts::{FRAC_PI_2, FRAC_PI_8},
    ops::Range,
    path::Path,
};

use bevy::{
    camera::{
        RenderTarget,
        primitives::Aabb,
        visibility::{NoAutoAabb, NoCpuCulling},
    },
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::bundle::NoBundleEffect,
    gltf::Gltf,
    light::cluster::ClusterConfig,
    prelude::*,
    render::view::NoIndirectDrawing,
};

use crate::{
    engine::Engine,
    options::{Clustering, Draw, Options, View},
};

const PITCH: f32 = 2.0;
pub const MATERIALS: usize = 16;
pub const CUBES_AMONG_LIGHTS: usize = 1000;

/// The smallest `side` for which `side.pow(dimensions) >= n`.
fn side_for(n: usize, dimensions: u32) -> usize {
    (1..).find(|side: &usize| side.pow(dimensions) >= n).expect("the range is endless")
}

fn centred(cell: usize, side: usize) -> f32 {
    cell as f32 - (side - 1) as f32 / 2.0
}

fn square_cell(i: usize, side: usize, pitch: f32, y: f32) -> Vec3 {
    vec3(centred(i % side, side) * pitch, y, centred(i / side, side) * pitch)
}

/// The shared cube assets, and the cubic grid that cubes stand on.
#[derive(Resource, Clone)]
pub struct Cubes {
    mesh: Handle<Mesh>,
    materials: Vec<Handle<StandardMaterial>>,
    side: usize,
    preset_bounds: bool,
    gpu_cull: bool,
}

impl Cubes {
    pub fn new(world: &mut World, o: &Options) -> Self {
        let colour = |i| Color::hsl(i as f32 * 360.0 / MATERIALS as f32, 0.7, 0.5);
        Self {
            mesh: world.add_asset(Cuboid::from_length(1.0)),
            materials: (0..MATERIALS).map(|i| world.add_asset(colour(i))).collect(),
            side: side_for(o.n, 3),
            preset_bounds: o.preset_bounds,
            gpu_cull: o.draw == Draw::GpuCull,
        }
    }

    fn cell(&self, i: usize) -> Vec3 {
        let s = self.side;
        vec3(centred(i % s, s), centred(i / s % s, s), centred(i / (s * s), s)) * PITCH
    }

    fn cube(&self, i: usize, at: Vec3) -> impl Bundle<Effect: NoBundleEffect> + use<> {
        (
            Mesh3d(self.mesh.clone()),
            MeshMaterial3d(self.materials[i % MATERIALS].clone()),
            Transform::from_translation(at).with_scale(Vec3::splat(0.5)),
        )
    }

    /// One `spawn_batch`, with the tuning components in the bundle from the start.
    fn spawn_tuned<B: Bundle<Effect: NoBundleEffect>>(
        &self,
        world: &mut World,
        cubes: impl Iterator<Item = B>,
    ) -> Vec<Entity> {
        let bounds = || (Aabb::from_min_max(Vec3::splat(-0.5), Vec3::splat(0.5)), NoAutoAabb);
        match (self.preset_bounds, self.gpu_cull) {
            (false, false) => world.spawn_batch(cubes).collect(),
            (false, true) => world.spawn_batch(cubes.map(|c| (c, NoCpuCulling))).collect(),
            (true, false) => world.spawn_batch(cubes.map(|c| (c, bounds()))).collect(),
            (true, true) => world.spawn_batch(cubes.map(|c| (c, bounds(), NoCpuCulling))).collect(),
        }
    }

    pub fn spawn(&self, world: &mut World, cells: Range<usize>) -> Vec<Entity> {
        self.spawn_tuned(world, cells.map(|i| self.cube(i, self.cell(i))))
    }

    /// Where the grid's bounding sphere just fits the vertical field of view.
    pub fn eye(&self) -> Vec3 {
        let radius = self.side as f32 * PITCH / 2.0 * 3f32.sqrt();
        vec3(0.5, 0.4, 1.0).normalize() * radius / FRAC_PI_8.sin()
    }
}

/// Where a square of this width on the ground is wholly in a 16:9 view.
fn eye_over_square(width: f32) -> Vec3 {
    vec3(0.0, 0.9, 0.9) * width
}

pub fn spawn_camera(engine: &mut Engine, o: &Options, eye: Vec3) {
    let focus = match o.view {
        View::All => Vec3::ZERO,
        View::Away => eye * 2.0,
    };
    let clusters = match o.clustering {
        Clustering::None => ClusterConfig::None,
        _ => ClusterConfig::FixedZ { total: 4096, z_slices: o.z_slices, z_config: default(), dynamic_resizing: true },
    };
    let target = RenderTarget::Image(engine.target.clone().into());
    let mut camera = engine.world().spawn((
        Camera3d::default(),
        target,
        Projection::Perspective(PerspectiveProjection { far: 10_000.0, ..default() }),
        Transform::from_translation(eye).looking_at(focus, Vec3::Y),
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        clusters,
    ));
    if matches!(o.draw, Draw::Cpu | Draw::Direct) {
        camera.insert(NoIndirectDrawing);
    }
}

pub fn spawn_sun(world: &mut World) {
    world.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: false, ..default() },
        Transform::default().looking_to(vec3(-0.3, -1.0, -0.6), Vec3::Y),
    ));
}

#[derive(Component)]
pub struct Mover {
    home_y: f32,
}

/// Spawns `n` cubes, of which `moving`, evenly spread, are movers.
pub fn spawn_movers(world: &mut World, cubes: &Cubes, n: usize, moving: usize) {
    let stride = n / moving;
    let (movers, still): (Vec<_>, Vec<_>) = (0..n).partition(|i| i % stride == 0 && i / stride < moving);
    let cube = |i| cubes.cube(i, cubes.cell(i));
    let mover = |i| (cube(i), Mover { home_y: cubes.cell(i).y });
    cubes.spawn_tuned(world, still.into_iter().map(cube));
    cubes.spawn_tuned(world, movers.into_iter().map(mover));
}

pub fn move_cubes(mut movers: Query<(&mut Transform, &Mover)>, mut frame: Local<u32>) {
    *frame += 1;
    let lift = 0.25 * (*frame as f32 * 0.1).sin();
    movers.par_iter_mut().for_each(|(mut at, mover)| at.translation.y = mover.home_y + lift);
}

#[derive(Resource)]
pub struct Churn {
    cubes: Cubes,
    /// Oldest first; the oldest stands in cell `next_cell`.
    standing: VecDeque<Entity>,
    next_cell: usize,
    per_frame: usize,
}

pub fn spawn_churn(world: &mut World, cubes: Cubes, n: usize, per_frame: usize) {
    let standing = cubes.spawn(world, 0..n).into();
    world.insert_resource(Churn { cubes, standing, next_cell: 0, per_frame });
}

pub fn churn_cubes(world: &mut World) {
    world.resource_scope(|world, churn: Mut<Churn>| {
        let Churn { cubes, standing, next_cell, per_frame } = churn.into_inner();
        let n = standing.len();
        for entity in standing.drain(..*per_frame) {
            world.despawn(entity);
        }
        let cells = (*next_cell..*next_cell + *per_frame).map(|i| i % n);
        standing.extend(cubes.spawn_tuned(world, cells.map(|i| cubes.cube(i, cubes.cell(i)))));
        *next_cell = (*next_cell + *per_frame) % n;
    });
}

/// Returns the camera position.
pub fn spawn_characters(engine: &mut Engine, n: usize, model: Option<&Path>) -> Vec3 {
    let robot = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/robot.glb"));
    let (model, scale) = model.map_or((robot, 1.0), |model| (model, 0.01));
    let server = engine.world().resource::<AssetServer>().clone();
    let file: Handle<Gltf> = server.load(model.canonicalize().expect("--model must exist"));
    while !server.is_loaded_with_dependencies(&file) {
        assert!(!server.load_state(&file).is_failed(), "--model did not load");
        engine.step_and_drain();
    }

    let world = engine.world();
    let gltf = world.resource::<Assets<Gltf>>().get(&file).expect("loaded");
    let scene = gltf.scenes[0].clone();
    let clip = gltf.named_animations.get("Run").expect("a clip named Run").clone();
    let duration = world.resource::<Assets<AnimationClip>>().get(&clip).expect("loaded").duration();
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph: Handle<AnimationGraph> = world.add_asset(graph);

    let side = side_for(n, 2);
    world.spawn_batch((0..n).map(|i| {
        let at = Transform::from_translation(square_cell(i, side, PITCH, 0.0));
        let side_on = Quat::from_rotation_y(FRAC_PI_2);
        (WorldAssetRoot(scene.clone()), at.with_rotation(side_on).with_scale(Vec3::splat(scale)))
    }));
    let mut players = world.query::<(Entity, &mut AnimationPlayer)>();
    while players.iter(engine.world()).count() < n {
        engine.step_and_drain();
    }

    let world = engine.world();
    let mut graphs = Vec::new();
    for (i, (entity, mut player)) in players.iter_mut(world).enumerate() {
        player.play(node).repeat().set_seek_time(duration * i as f32 / n as f32);
        graphs.push((entity, AnimationGraphHandle(graph.clone())));
    }
    world.insert_batch(graphs);
    eye_over_square(side as f32 * PITCH)
}

pub fn count_meshes(world: &mut World) -> usize {
    world.query::<&Mesh3d>().iter(world).count()
}

/// Returns the camera position.
pub fn spawn_lights(world: &mut World, cubes: &Cubes, n: usize) -> Vec3 {
    let side = side_for(n, 2);
    let width = side as f32 * PITCH;
    world.spawn_batch((0..n).map(|i| {
        let color = Color::hsl((i * 137 % 360) as f32, 1.0, 0.5);
        (
            PointLight { color, intensity: 20_000.0, range: 3.0, ..default() },
            Transform::from_translation(square_cell(i, side, PITCH, 1.0)),
        )
    }));

    let floor = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(width / 2.0))));
    let grey = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.8, 0.8, 0.8)));
    world.spawn((floor, grey));

    let row = side_for(CUBES_AMONG_LIGHTS, 2);
    let place = |i| square_cell(i, row, width / row as f32, 0.25);
    cubes.spawn_tuned(world, (0..CUBES_AMONG_LIGHTS).map(|i| cubes.cube(i, place(i))));
    eye_over_square(width)
}
