//! Runs one workload on headless Bevy and prints one JSON line. See `docs/performance.md`.

mod engine;
mod measure;
mod options;
mod scene;

use std::process::ExitCode;

use bevy::{prelude::*, tasks::ComputeTaskPool};

use engine::{Engine, Rendered};
use measure::{Cost, Line, Stamp, median, ms, peak_memory_mib, percentile};
use options::{Draw, Options, USAGE, View, Workload};
use scene::Cubes;

fn main() -> ExitCode {
    let started = Stamp::now();
    let o = match Options::parse(std::env::args().skip(1)) {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}\n{USAGE}");
            return ExitCode::from(2);
        }
    };

    let mut engine = Engine::new(&o, |app| match o.workload {
        Workload::Move => _ = app.add_systems(Update, scene::move_cubes),
        Workload::Churn => _ = app.add_systems(Update, scene::churn_cubes),
        _ => {}
    });
    let cubes = Cubes::new(engine.world(), &o);
    populate(&mut engine, &o, &cubes);

    let mut line = describe(&o);
    match o.workload {
        Workload::Startup => time_startup(&mut engine, &o, started, &mut line),
        Workload::Add => time_add(&mut engine, &o, &cubes, &mut line),
        _ => time_steady(&mut engine, &o, &mut line),
    }
    engine.finish_screenshots();
    println!("{line}");
    ExitCode::SUCCESS
}

fn populate(engine: &mut Engine, o: &Options, cubes: &Cubes) {
    let mut eye = cubes.eye();
    let world = engine.world();
    if o.workload != Workload::Lights {
        scene::spawn_sun(world);
    }
    match o.workload {
        Workload::Add => {}
        Workload::Startup | Workload::Idle => _ = cubes.spawn(world, 0..o.n),
        Workload::Move => scene::spawn_movers(world, cubes, o.n, o.changing),
        Workload::Churn => scene::spawn_churn(world, cubes.clone(), o.n, o.changing),
        Workload::Lights => eye = scene::spawn_lights(world, cubes, o.n),
        Workload::Skinned => eye = scene::spawn_characters(engine, o.n, o.model.as_deref()),
    }
    scene::spawn_camera(engine, o, eye);
}

fn describe(o: &Options) -> Line {
    let mut line = Line::default();
    line.text("workload", o.workload.name())
        .raw("n", o.n)
        .raw("changing", o.changing)
        .raw("frames", o.frames)
        .text("size", &format!("{}x{}", o.size.0, o.size.1))
        .text("camera", o.view.name())
        .text("backend", o.backend.name())
        .text("draw", o.draw.name())
        .text("clustering", o.clustering.name())
        .raw("z_slices", o.z_slices)
        .raw("threads", ComputeTaskPool::get().thread_num())
        .raw("preset_bounds", o.preset_bounds)
        .raw("static_opt", o.static_opt);
    line
}

/// Steps until a frame has had all its pipelines and, if any are in view, some meshes.
fn first_complete_frame(engine: &mut Engine, o: &Options, mut before: impl FnMut(&mut Engine)) {
    for _ in 0..1000 {
        before(engine);
        let frame = engine.step_and_drain();
        if frame.pipelines_ready && (frame.meshes > 0 || o.view == View::Away) {
            return;
        }
    }
    panic!("no complete frame among the first 1000");
}

fn warm_up(engine: &mut Engine, o: &Options) {
    first_complete_frame(engine, o, |_| {});
    for _ in 0..o.warmup {
        engine.step();
    }
    engine.drain();
}

fn screenshot_next_frame(engine: &mut Engine, o: &Options) {
    if let Some(file) = &o.screenshot {
        engine.request_screenshot(file);
    }
}

/// Refuses to report a frame that did less than the workload asks for.
fn check(frame: &Rendered, o: &Options, meshes: usize) {
    assert!(frame.pipelines_ready, "a pipeline was not ready in a timed frame");
    if o.view == View::All {
        assert_eq!(frame.meshes, meshes, "meshes in view");
    } else if o.draw != Draw::GpuCull {
        assert_eq!(frame.meshes, 0, "meshes in view");
    }
}

fn time_startup(engine: &mut Engine, o: &Options, mut started: Stamp, line: &mut Line) {
    first_complete_frame(engine, o, |engine| screenshot_next_frame(engine, o));
    let cost = started.lap();
    line.real("frame_ms_median", cost.wall_ms).real("cpu_ms", cost.cpu_ms);
    report_memory(line);
}

fn time_add(engine: &mut Engine, o: &Options, cubes: &Cubes, line: &mut Line) {
    let despawn = |engine: &mut Engine, entities: Vec<Entity>| {
        for entity in entities {
            engine.world().despawn(entity);
        }
    };
    let settle = |engine: &mut Engine| (0..2).for_each(|_| _ = engine.step_and_drain());

    let samples = cubes.spawn(engine.world(), 0..scene::MATERIALS.min(o.n));
    warm_up(engine, o);
    despawn(engine, samples);
    settle(engine);

    let (mut adds, mut removes, mut spawn_ms) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..o.frames {
        let mut stamp = Stamp::now();
        let entities = cubes.spawn(engine.world(), 0..o.n);
        spawn_ms.push({ stamp }.lap().wall_ms);
        let frame = engine.step_and_drain();
        adds.push(stamp.lap());
        check(&frame, o, o.n);
        settle(engine);

        let mut stamp = Stamp::now();
        despawn(engine, entities);
        let frame = engine.step_and_drain();
        removes.push(stamp.lap());
        check(&frame, o, 0);
        settle(engine);
    }

    let add_ms = report_costs(line, &adds);
    let remove_ms = median(removes.iter().map(|c| c.wall_ms));
    line.real("first_add_ms", adds[0].wall_ms)
        .real("spawn_call_ms", median(spawn_ms.into_iter()))
        .real("remove_ms", remove_ms)
        .real("remove_cpu_ms", median(removes.iter().map(|c| c.cpu_ms)))
        .real("removed_per_s", o.n as f64 / remove_ms * 1e3);
    report_rate(line, o.n, add_ms, "cubes added/s");
    report_memory(line);

    // The picture is of the very frame in which the cubes were spawned.
    if o.screenshot.is_some() {
        cubes.spawn(engine.world(), 0..o.n);
        screenshot_next_frame(engine, o);
    }
}

fn time_steady(engine: &mut Engine, o: &Options, line: &mut Line) {
    // Frames that fill the pipeline again after the warm-up has drained it.
    const REFILL: usize = 3;
    warm_up(engine, o);
    (0..REFILL).for_each(|_| _ = engine.step());

    let (mut costs, mut main_ms) = (Vec::new(), Vec::new());
    let mut stamp = Stamp::now();
    for _ in 0..o.frames {
        main_ms.push(ms(engine.step()));
        costs.push(stamp.lap());
    }
    let frames = engine.drain().split_off(REFILL);

    let (meshes, work, unit) = match o.workload {
        Workload::Move => (o.n, o.changing, "cubes moved/s"),
        Workload::Churn => (o.n, o.changing, "cubes replaced/s"),
        Workload::Skinned => (scene::count_meshes(engine.world()), o.n, "character frames/s"),
        Workload::Lights => (scene::CUBES_AMONG_LIGHTS + 1, o.n, "light frames/s"),
        _ => (o.n, o.n, "cube frames/s"),
    };
    frames.iter().for_each(|frame| check(frame, o, meshes));

    let frame_ms = report_costs(line, &costs);
    line.real("main_ms", median(main_ms.into_iter()))
        .real("extract_ms", median(frames.iter().map(|f| ms(f.extract))))
        .real("render_ms", median(frames.iter().map(|f| ms(f.render))));
    report_rate(line, work, frame_ms, unit);
    report_memory(line);
    screenshot_next_frame(engine, o);
}

/// Returns the median wall time.
fn report_costs(line: &mut Line, costs: &[Cost]) -> f64 {
    let wall = || costs.iter().map(|c| c.wall_ms);
    let cpu = || costs.iter().map(|c| c.cpu_ms);
    line.real("frame_ms_median", median(wall()))
        .real("frame_ms_p99", percentile(wall(), 99))
        .real("frame_ms_mean", wall().sum::<f64>() / costs.len() as f64)
        .real("cpu_ms", median(cpu()))
        .real("cpu_ms_mean", cpu().sum::<f64>() / costs.len() as f64);
    median(wall())
}

fn report_rate(line: &mut Line, work: usize, frame_ms: f64, unit: &str) {
    line.real("rate", work as f64 / frame_ms * 1e3).text("rate_unit", unit);
}

fn report_memory(line: &mut Line) {
    line.real("peak_rss_mib", peak_memory_mib());
}
