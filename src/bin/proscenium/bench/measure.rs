//! Running one workload against the clock.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use proscenium::{
    command::{FrameStats, View},
    render::{AdapterInfo, Culling, Renderer},
};
use serde_json::{Value, json};

use super::{
    api::Api,
    plan::{Camera, Plan, Workload, name_of},
    scenes,
    scenes::{Grid, MATERIALS},
    workloads,
    workloads::Running,
};
use crate::{args, output, parse};

const WARM_UP_FRAMES: usize = 10;

/// Frames that fill the pipeline again after the warm-up has drained it.
const REFILL_FRAMES: usize = 3;

/// A time limit never cuts a run shorter than this.
const FEWEST_FRAMES: usize = 3;

/// A reading of the wall clock, and of the CPU time of all the process's threads.
#[derive(Clone, Copy)]
pub struct Stamp(Instant, ProcessTime);

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    cpu: Duration,
}

impl Stamp {
    pub fn now() -> Self {
        Self(Instant::now(), ProcessTime::now())
    }

    /// The cost since this stamp, which then moves up to now.
    pub fn lap(&mut self) -> Cost {
        let then = std::mem::replace(self, Self::now());
        Cost { wall: self.0 - then.0, cpu: self.1.duration_since(then.1) }
    }
}

/// One timed frame.
pub struct Sample {
    pub cost: Cost,
    pub game: Duration,
    pub stats: FrameStats,
}

struct Bench<'a, A> {
    plan: &'a Plan<'a>,
    api: A,
    running: Running<A>,
    view: View,
    frame: u32,
    renderer: Renderer,
}

pub fn run<A: Api>(plan: &Plan<'_>, mut started: Stamp) -> Result<Value> {
    let mut options = plan.args.gpu.options();
    options.gpu_stats = true;
    // As a window does, where shaders are replaced.
    options.avoids_hitches = Some(plan.workload == Workload::Shaders);
    let mut renderer = Renderer::new(&options)?;
    let mut api = A::new(renderer.writer());
    let mut view = scenes::view(api.scene()?, plan.size);
    view.occlusion_culling = plan.args.gpu.occlusion;
    let running = workloads::set_up(plan, &mut api, renderer.writer(), &mut view)?;
    let mut bench = Bench { plan, api, running, view, frame: 0, renderer };

    let mut removes = Vec::new();
    let samples = match plan.workload {
        Workload::Startup => vec![bench.finished_frame(&mut started, bench.running.meshes)?],
        Workload::Lods => vec![bench.finished_frame(&mut Stamp::now(), bench.running.meshes)?],
        Workload::Add | Workload::Spawn => bench.time_adds(&mut removes)?,
        _ => bench.time_steady_frames()?,
    };
    let mut report = report(plan, Some(bench.renderer.adapter()), bench.running.work, &samples);
    if let Some(remove_ms) = milliseconds(&removes, 50, |sample| Some(sample.cost.wall)) {
        report["remove_ms"] = remove_ms.into();
    }
    if plan.workload == Workload::Points {
        report["drawn"] = percentile(samples.iter().map(|sample| sample.stats.points_drawn), 50).into();
    }
    report["scene_bytes"] = bench.renderer.stats().scene_bytes.into();
    report["shadow_maps_drawn"] = percentile(samples.iter().map(|sample| sample.stats.shadow_maps_drawn), 50).into();
    if let Some(time) = bench.running.copy_time {
        report["copy_ms"] = (time.as_secs_f64() * 1e3).into();
    }
    if let Some(file) = &plan.args.screenshot {
        // For the adding workloads, it shows the very frame in which the cubes were spawned.
        if !removes.is_empty() {
            bench.spawn(plan.n)?;
        }
        bench.write_frame()?;
        output::write_png(file, &bench.renderer.read_pixels(&bench.view)?)?;
    }
    // Freeing a million actors one by one would only keep the user waiting.
    std::mem::forget(bench.api);
    Ok(report)
}

impl<A: Api> Bench<'_, A> {
    /// The game thread's share of a frame.
    fn write_frame(&mut self) -> Result<()> {
        self.frame += 1;
        let writer = self.renderer.writer();
        (self.running.step)(&mut self.api, writer, &mut self.view, self.frame)?;
        self.api.finish_frame(writer, 1.0 / 60.0)?;
        Ok(writer.draw(&self.view)?)
    }

    /// One frame, until the device has finished it.
    fn finished_frame(&mut self, stamp: &mut Stamp, meshes: Option<usize>) -> Result<Sample> {
        self.write_frame()?;
        let game = stamp.0.elapsed();
        self.renderer.flush()?;
        let sample = Sample { cost: stamp.lap(), game, stats: *self.renderer.stats() };
        self.check(&sample.stats, meshes).map(|()| sample)
    }

    /// Refuses to report a frame that did less than the workload asks for.
    fn check(&mut self, stats: &FrameStats, meshes: Option<usize>) -> Result<()> {
        if let Some(error) = self.renderer.take_errors().pop() {
            return Err(error.into());
        }
        let views = if self.plan.workload == Workload::Viewports { self.plan.n as u64 } else { 1 };
        ensure!(stats.views_drawn == views, "frame {} was not drawn", stats.frame);
        let things = match self.plan.workload {
            Workload::Particles => stats.particles,
            Workload::Decals => stats.decals,
            Workload::Labels if self.plan.args.camera == Camera::All => stats.labels_drawn,
            Workload::Points if self.plan.args.camera == Camera::All && stats.points_drawn == 0 => 0,
            _ => self.plan.n as u64,
        };
        ensure!(things.abs_diff(self.plan.n as u64) <= 1, "frame {} had {things}, not {}", stats.frame, self.plan.n);
        let Some(meshes) = meshes.map(|meshes| meshes as u64) else { return Ok(()) };
        let measured = stats
            .gpu
            .filter(|gpu| gpu.frame == stats.frame || !matches!(self.plan.workload, Workload::Add | Workload::Spawn))
            .map(|gpu| gpu.instances_drawn);
        let is_exact = !self.view.occlusion_culling && self.renderer.adapter().culling != Culling::Off;
        match stats.instances_drawn.or(measured).filter(|_| is_exact) {
            Some(drawn) => ensure!(drawn == meshes, "frame {} drew {drawn} meshes, not {meshes}", stats.frame),
            // A device that runs no shader counts nothing: all that it should draw must at least have been sent to it.
            None => ensure!(
                stats.instances_considered >= meshes,
                "frame {} culled {} meshes, not {meshes}",
                stats.frame,
                stats.instances_considered
            ),
        }
        Ok(())
    }

    /// Repeats `work` this often, or until the time limit.
    fn repeat(&mut self, times: usize, mut work: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let limit = self.plan.args.seconds;
        for done in 0..times {
            if done >= FEWEST_FRAMES && limit.is_some_and(|limit| started.elapsed().as_secs_f32() > limit) {
                break;
            }
            work(self)?;
        }
        Ok(())
    }

    fn untimed_frames(&mut self, count: usize) -> Result<()> {
        self.repeat(count, |bench| bench.write_frame().and_then(|()| Ok(bench.renderer.end_frame()?)))
    }

    fn drained_frames(&mut self, count: usize) -> Result<()> {
        self.untimed_frames(count)?;
        Ok(self.renderer.flush()?)
    }

    fn time_steady_frames(&mut self) -> Result<Vec<Sample>> {
        self.drained_frames(1 + WARM_UP_FRAMES)?;
        self.untimed_frames(REFILL_FRAMES)?;
        let mut samples = Vec::with_capacity(self.plan.frames.min(1 << 16));
        let mut stamp = Stamp::now();
        self.repeat(self.plan.frames, |bench| {
            bench.write_frame()?;
            let game = stamp.0.elapsed();
            bench.renderer.end_frame()?;
            samples.push(Sample { cost: stamp.lap(), game, stats: *bench.renderer.stats() });
            Ok(())
        })?;
        self.renderer.flush()?;
        samples.iter().try_for_each(|sample| self.check(&sample.stats, self.running.meshes))?;
        Ok(samples)
    }

    fn spawn(&mut self, count: usize) -> Result<Vec<A::Id>> {
        let (grid, writer) = (Grid::holding(self.plan.n, 3), self.renderer.writer());
        let cubes = (0..count).map(|i| grid.cube(i));
        match self.plan.workload {
            Workload::Spawn => cubes.map(|cube| self.api.spawn(writer, cube)).collect(),
            _ => self.api.spawn_batch(writer, cubes),
        }
    }

    fn remove(&mut self, ids: Vec<A::Id>) -> Result<()> {
        ids.into_iter().try_for_each(|id| self.api.remove(self.renderer.writer(), id))
    }

    fn time_adds(&mut self, removes: &mut Vec<Sample>) -> Result<Vec<Sample>> {
        let few = self.spawn(MATERIALS.min(self.plan.n))?;
        self.drained_frames(1 + WARM_UP_FRAMES)?;
        self.remove(few)?;
        self.drained_frames(2)?;
        let mut adds = Vec::new();
        self.repeat(self.plan.frames, |bench| {
            let mut stamp = Stamp::now();
            let ids = bench.spawn(bench.plan.n)?;
            adds.push(bench.finished_frame(&mut stamp, bench.running.meshes)?);
            bench.drained_frames(2)?;

            let mut stamp = Stamp::now();
            bench.remove(ids)?;
            removes.push(bench.finished_frame(&mut stamp, Some(0))?);
            bench.drained_frames(2)
        })?;
        Ok(adds)
    }
}

fn milliseconds(samples: &[Sample], percent: usize, of: fn(&Sample) -> Option<Duration>) -> Option<f64> {
    percentile(samples.iter().filter_map(of), percent).map(|time| time.as_nanos() as f64 / 1e6)
}

pub fn report(
    plan: &Plan<'_>,
    adapter: Option<&AdapterInfo>,
    (work, unit): (usize, &str),
    samples: &[Sample],
) -> Value {
    let frame_ms = milliseconds(samples, 50, |sample| Some(sample.cost.wall));
    json!({
        "workload": name_of(plan.workload),
        "n": plan.n,
        "changing": plan.changing,
        "frames": samples.len(),
        "size": format!("{}x{}", plan.size.x, plan.size.y),
        "camera": name_of(plan.args.camera),
        "api": name_of(plan.args.api),
        "lighting": parse::name_in(args::LIGHTINGS, &plan.args.lighting),
        "adapter": adapter.map(|adapter| &adapter.name),
        "backend": adapter.map(|adapter| parse::name_in(args::BACKENDS, &adapter.backend)),
        "culling": adapter.map(|adapter| parse::name_in(args::CULLINGS, &adapter.culling)),
        "threading": parse::name_in(args::THREADINGS, &plan.args.gpu.threading),
        "frame_ms_median": frame_ms,
        "frame_ms_p99": milliseconds(samples, 99, |sample| Some(sample.cost.wall)),
        "cpu_ms": milliseconds(samples, 50, |sample| Some(sample.cost.cpu)),
        "game_ms": milliseconds(samples, 50, |sample| Some(sample.game)),
        "render_ms": milliseconds(samples, 50, |sample| Some(sample.stats.render_time)),
        "gpu_ms": milliseconds(samples, 50, |sample| sample.stats.gpu?.time),
        "upload_bytes": percentile(samples.iter().map(|sample| sample.stats.upload_bytes), 50),
        "draws": percentile(samples.iter().map(|sample| sample.stats.draws), 50),
        "pipeline_waits": samples.iter().map(|sample| sample.stats.pipelines_built).sum::<u64>(),
        "drawn": percentile(samples.iter().filter_map(|sample| sample.stats.instances_drawn.or(sample.stats.gpu.map(|gpu| gpu.instances_drawn))), 50),
        "rate": frame_ms.map(|ms| (work as f64 / ms * 1e3).round()),
        "rate_unit": unit,
        "peak_rss_mib": peak_memory().map(|bytes| (bytes as f64 / f64::from(1 << 20) * 10.0).round() / 10.0),
    })
}

/// By nearest rank.
fn percentile<T: Ord + Copy>(values: impl Iterator<Item = T>, percent: usize) -> Option<T> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

/// Linux keeps the peak. Elsewhere, the present size stands in for it.
fn peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<usize>().ok());
    kibibytes.map(|kibibytes| kibibytes * 1024).or_else(|| Some(memory_stats::memory_stats()?.physical_mem))
}
