//! An emitter as `shaders/mesh/particles.wgsl` reads it: a block of the scene's poses.
//!
//! | Cells | Hold |
//! |---|---|
//! | 9 | [`EmitterCells`] |
//! | 1 each | the colours over life, then the sizes |
//! | 8 each | [`RunCells`], for each run that has living particles |

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Affine3A, Mat3, Vec3, Vec4};

use super::poses::Cell;
use crate::{
    asset::{Aabb, Emitter, EmitterShape, MAX_PARTICLES, ParticleForm, Sphere},
    command::{Place, Run, SpawnHistory},
};

/// How fast the eddies drift, in radians a second.
const EDDY_DRIFT: f64 = 0.7;

/// Twin of the constants in `shaders/mesh/particles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EmitterCells {
    bounds: Sphere,
    particle_count: u32,
    run_count: u32,
    first_run: u32,
    seed: u32,
    color_count: u32,
    size_count: u32,
    has_random_angle: u32,
    padding: u32,
    extent: Vec3,
    /// 0 is a box, 1 a ball and 2 a disc.
    shape: f32,
    lifetime: [f32; 2],
    speed: [f32; 2],
    size: [f32; 2],
    spin: [f32; 2],
    /// Gravity, and the drag's pull towards the wind.
    acceleration: Vec3,
    drag: f32,
    turbulence: f32,
    eddy_frequency: f32,
    eddy_phase: f32,
    vortex: f32,
    min_cosine: f32,
    stretch: f32,
    flipbook: [f32; 2],
}

/// The living particles of a [`Run`]. Twin of what `birth_of` reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RunCells {
    /// How many particles are drawn before them.
    first_index: u32,
    first_number: u32,
    is_burst: u32,
    count: u32,
    /// The first one's age, and how much younger each next one is.
    age: [f32; 2],
    /// How far the first one is between the two transforms, and how much farther each next one is.
    share: [f32; 2],
    /// Measured from where the emitter is now.
    transforms: [Affine3; 2],
}

impl RunCells {
    /// With at most `room` of its youngest particles. `None` if that leaves none.
    fn new(run: &Run, now: f64, life: f64, room: u32, transforms: [Affine3; 2]) -> Option<Self> {
        let (is_burst, age) = (run.rate == 0.0, now - run.times[0]);
        let interval = if is_burst { 0.0 } else { run.rate.recip() };
        let end = run.numbers[1].ceil();
        let oldest_alive = (run.numbers[0] + (age - life) * run.rate).floor() + f64::from(!is_burst);
        let first = run.numbers[0].ceil().max(oldest_alive).max(end - f64::from(room));
        let (delay, span) = ((first - run.numbers[0]) * interval, (run.times[1] - run.times[0]).max(1e-9));
        (end > first && (age < life || !is_burst)).then(|| Self {
            first_index: 0,
            first_number: first as u64 as u32,
            is_burst: is_burst.into(),
            count: (end - first) as u32,
            age: [(age - delay) as f32, interval.min(life) as f32],
            share: [(delay / span) as f32, (interval / span).min(1.0) as f32],
            transforms,
        })
    }
}

/// Replaces `cells` with an emitter's block. `mesh_reach` is how far a particle's mesh reaches from its own origin.
pub(super) fn lay_out(cells: &mut Vec<Cell>, emitter: &Emitter, history: &SpawnHistory, mesh_reach: f32) {
    let (here, life) = (history.place.unwrap_or_default(), emitter.longest_life());
    cells.clear();
    cells.resize(size_of::<EmitterCells>() / size_of::<Cell>(), [0; 4]);
    cells.extend(emitter.color_over_life.iter().map(|&color| bytemuck::cast::<_, Cell>(color)));
    cells.extend(emitter.size_over_life.iter().map(|&size| bytemuck::cast::<_, Cell>(Vec4::splat(size))));
    let first_run = cells.len() as u32;

    let (mut particle_count, mut run_count, mut births, mut scale) = (0, 0, Aabb::EMPTY, 0.0f32);
    for run in history.runs.iter().flatten() {
        let transforms = run.places.map(|place| {
            let Place { position, axes } = if emitter.is_local { here } else { place };
            Affine3 { matrix3: axes, translation: (position - here.position).as_vec3() }
        });
        let room = MAX_PARTICLES - particle_count;
        let Some(run) = RunCells::new(run, history.now, life.into(), room, transforms) else { continue };
        cells.extend_from_slice(bytemuck::cast_slice(&[RunCells { first_index: particle_count, ..run }]));
        (particle_count, run_count) = (particle_count + run.count, run_count + 1);
        births = births.union(Aabb::around(transforms.map(|transform| transform.translation)));
        scale = transforms.iter().fold(scale, |scale, transform| scale.max(greatest_stretch(transform.matrix3)));
    }

    let acceleration = emitter.gravity + emitter.wind * emitter.drag;
    let header = EmitterCells {
        bounds: bounds(emitter, acceleration, births, scale, mesh_reach),
        particle_count,
        run_count,
        first_run,
        seed: emitter.seed,
        color_count: emitter.color_over_life.len() as u32,
        size_count: emitter.size_over_life.len() as u32,
        has_random_angle: (emitter.spin != [0.0; 2]).into(),
        padding: 0,
        extent: emitter.shape.extent(),
        shape: match emitter.shape {
            EmitterShape::Point | EmitterShape::Box(_) => 0.0,
            EmitterShape::Sphere(_) => 1.0,
            EmitterShape::Disc(_) => 2.0,
        },
        lifetime: if emitter.form == ParticleForm::Ribbon { [life; 2] } else { emitter.lifetime },
        speed: emitter.speed,
        size: emitter.size,
        spin: emitter.spin,
        acceleration,
        drag: emitter.drag,
        turbulence: emitter.turbulence,
        eddy_frequency: std::f32::consts::PI / emitter.eddy_size,
        eddy_phase: ((history.now - history.start) * EDDY_DRIFT % TAU) as f32,
        vortex: emitter.vortex,
        min_cosine: emitter.spread.min(std::f32::consts::PI).cos(),
        stretch: emitter.stretch,
        flipbook: emitter.flipbook.map(|count| count as f32),
    };
    let header = [header];
    let header: &[Cell] = bytemuck::cast_slice(&header);
    cells[..header.len()].copy_from_slice(header);
}

/// How many particles a block draws.
pub(super) fn particle_count(block: &[Cell]) -> u32 {
    block[1][0]
}

fn greatest_stretch(axes: Mat3) -> f32 {
    Sphere(Vec4::W).transformed(&Affine3A::from_mat3(axes)).radius()
}

/// The distances that a velocity of 1 and an acceleration of 1 cover against drag. Twin of `travel` in
/// `shaders/mesh/particles.wgsl`.
fn travel(age: f64, drag: f64) -> [f32; 2] {
    let coasted = if drag * age < 1e-4 { age } else { -(-drag * age).exp_m1() / drag };
    [coasted as f32, if drag * age < 1e-4 { age * age / 2.0 } else { (age - coasted) / drag } as f32]
}

/// Around wherever a particle can get to that is born in `births`, at a scale of at most `scale`.
fn bounds(emitter: &Emitter, acceleration: Vec3, births: Aabb, scale: f32, mesh_reach: f32) -> Sphere {
    if births.is_empty() {
        return Sphere::default();
    }
    let greatest = |values: &[f32]| values.iter().fold(0.0, |greatest: f32, value| greatest.max(value.abs()));
    let life = emitter.longest_life();
    let [coasted, pulled] = travel(life.into(), emitter.drag.into());
    let size = greatest(&emitter.size) * greatest(&emitter.size_over_life) * mesh_reach;
    let own = emitter.shape.extent().length() + greatest(&emitter.speed) * coasted + size;
    let eddies = emitter.turbulence.abs() * life * 3f32.sqrt();
    let paths = births.union(Aabb { min: births.min + acceleration * pulled, max: births.max + acceleration * pulled });
    Sphere::new(paths.center().into(), (paths.radius() + own * scale + eddies).min(1e18))
}
