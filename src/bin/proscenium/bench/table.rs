//! All workloads, each in a process of its own so that its start and its memory are its own, and their table.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use proscenium::render::Threading;
use serde_json::Value;

use super::plan::{BenchArgs, Plan, Workload, name_of};
use crate::{args, output, parse};

pub fn run_all(args: &BenchArgs) -> Result<()> {
    let mut runs: Vec<_> = listed_workloads(args).map(|workload| (workload, args.clone())).collect();
    let listed = runs.len();
    if !args.json {
        let mut other = args.clone();
        other.gpu.threading =
            if args.gpu.threading == Threading::Inline { Threading::Threaded } else { Threading::Inline };
        runs.extend([(Workload::Move, other), (Workload::Churn, BenchArgs { churn: Some(1), ..args.clone() })]);
    }
    let reports = run_each(&runs)?;
    if args.json {
        return reports.iter().try_for_each(output::result);
    }
    print(&reports[..listed])?;

    let rate = |name: &str, key: &str, value: Option<Value>| {
        let report = reports
            .iter()
            .find(|report| report["workload"] == name && value.as_ref().is_none_or(|value| report[key] == *value));
        report.and_then(|report| report["rate"].as_f64())
    };
    let comparisons = [
        (
            "The render thread: move is",
            rate("move", "threading", Some("threaded".into())),
            rate("move", "threading", Some("inline".into())),
            "inline",
        ),
        ("One call for a batch: add is", rate("add", "", None), rate("spawn", "", None), "with a call for each cube"),
        (
            "One packet for a batch: churn is",
            rate("churn", "", None),
            rate("churn", "changing", Some(1.into())),
            "with a packet for each cube",
        ),
    ];
    output::result("")?;
    for (what, with, without, other) in comparisons {
        if let (Some(with), Some(without)) = (with, without) {
            output::result(format_args!("{what} {:.2} times as fast as {other}.", with / without))?;
        }
    }
    Ok(())
}

/// All but the server, and those that the flags rule out.
pub fn listed_workloads(args: &BenchArgs) -> impl Iterator<Item = Workload> {
    let all = Workload::value_variants().iter().copied();
    all.filter(|&workload| workload != Workload::Server && Plan::new(args, workload).wrong_usage().is_none())
}

pub fn run_each(runs: &[(Workload, BenchArgs)]) -> Result<Vec<Value>> {
    let progress =
        ProgressBar::new(runs.len() as u64).with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?);
    let mut reports = Vec::new();
    for (workload, args) in runs {
        progress.set_message(name_of(*workload));
        reports.push(run_alone(*workload, args)?);
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(reports)
}

fn run_alone(workload: Workload, args: &BenchArgs) -> Result<Value> {
    let number = |number: Option<usize>| number.map(|number| number.to_string());
    let flags = [
        ("--n", number(args.n)),
        ("--frames", number(args.frames)),
        ("--seconds", args.seconds.or(args.frames.is_none().then_some(2.0)).map(|seconds| seconds.to_string())),
        ("--moving", number(args.moving)),
        ("--churn", number(args.churn)),
        ("--size", args.size.map(|size| format!("{}x{}", size.x, size.y))),
        ("--players", number(Some(args.players))),
        ("--lighting", Some(parse::name_in(args::LIGHTINGS, &args.lighting).into())),
        ("--camera", Some(name_of(args.camera))),
        ("--api", Some(name_of(args.api))),
        ("--backend", Some(parse::name_in(args::BACKENDS, &args.gpu.backend).into())),
        ("--culling", Some(parse::name_in(args::CULLINGS, &args.gpu.culling).into())),
        ("--threading", Some(parse::name_in(args::THREADINGS, &args.gpu.threading).into())),
        ("--adapter", args.gpu.adapter.clone()),
    ];
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["bench", &name_of(workload), "--json"]).args(args.gpu.occlusion.then_some("--occlusion"));
    command.args(flags.into_iter().filter_map(|(flag, value)| Some(format!("{flag}={}", value?))));
    if let Some(model) = &args.model {
        command.arg("--model").arg(model);
    }
    let done = command.stdin(Stdio::null()).output().context("cannot start a workload")?;
    ensure!(
        done.status.success(),
        "{}: {}",
        name_of(workload),
        String::from_utf8_lossy(&done.stderr).trim().trim_start_matches("error: ")
    );
    Ok(serde_json::from_slice(&done.stdout)?)
}

pub fn print(reports: &[Value]) -> Result<()> {
    let Some(first) = reports.first() else { return Ok(()) };
    let text = |key: &str| first[key].as_str().unwrap_or_default();
    let (adapter, backend, culling, threading, api) =
        (text("adapter"), text("backend"), text("culling"), text("threading"), text("api"));
    let drawing = if adapter.is_empty() {
        String::new()
    } else {
        format!("{adapter} ({backend}); culling: {culling}; {threading}; through {api}. ")
    };
    output::result(format_args!("{drawing}Times are in ms.\n"))?;
    output::result(row(
        ["workload", "n", "median", "p99", "game", "render", "GPU", "upload", "peak MiB", "rate"].map(Into::into)
    ))?;
    for report in reports {
        let number = |key: &str| report[key].as_f64();
        let time = |key| number(key).map_or("-".into(), |ms| format!("{ms:.*}", if ms < 10.0 { 3 } else { 1 }));
        let (name, n) = (report["workload"].as_str().unwrap_or_default(), number("n").unwrap_or_default());
        let rate = format!(
            "{} {}",
            short(number("rate").unwrap_or_default()),
            report["rate_unit"].as_str().unwrap_or_default()
        );
        let upload = short(number("upload_bytes").unwrap_or_default()) + "B";
        let memory = number("peak_rss_mib").map_or("-".into(), |peak| format!("{peak:.0}"));
        output::result(row([
            name.into(),
            n.to_string(),
            time("frame_ms_median"),
            time("frame_ms_p99"),
            time("game_ms"),
            time("render_ms"),
            time("gpu_ms"),
            upload,
            memory,
            rate,
        ]))?;
        if let Some((players, bytes)) = number("players").zip(number("client_bytes_per_second")) {
            output::result(format_args!("{:14}with {players} players, each sent at most {}B/s", "", short(bytes)))?;
        }
        if let Some(ms) = number("remove_ms").filter(|_| name == "add") {
            let mut cells: [String; 10] = Default::default();
            (cells[0], cells[1], cells[2], cells[9]) =
                ("remove".into(), n.to_string(), time("remove_ms"), format!("{} cubes removed/s", short(n / ms * 1e3)));
            output::result(row(cells))?;
        }
    }
    Ok(())
}

fn row([name, middle @ .., rate]: [String; 10]) -> String {
    format!("{name:<14}{}  {rate}", middle.map(|cell| format!("{cell:>9}")).concat())
}

fn short(number: f64) -> String {
    let (scale, prefix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(scale, _)| number >= *scale).unwrap_or((1.0, ""));
    format!("{:.*}{prefix}", usize::from(scale > 1.0), number / scale)
}
