//! `bench --scaling`: whether ten times the work takes more than ten times as long.

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    plan::{BenchArgs, Plan},
    table::{listed_workloads, run_each},
};
use crate::output;

const FACTOR: usize = 10;
/// Work that outgrows the CPU's caches takes up to twice as long for each thing, whatever is done.
const FLAGGED_GROWTH: f64 = 2.0 * FACTOR as f64;

pub fn run(args: &BenchArgs) -> Result<()> {
    let workloads: Vec<_> = args.workload.map_or_else(|| listed_workloads(args).collect(), |workload| vec![workload]);
    let runs = workloads.into_iter().flat_map(|workload| {
        let times = |count: usize| count * FACTOR;
        let n = Some(times(Plan::new(args, workload).n));
        let larger = BenchArgs { n, moving: args.moving.map(times), churn: args.churn.map(times), ..args.clone() };
        [(workload, args.clone()), (workload, larger)]
    });
    let reports = run_each(&runs.collect::<Vec<_>>())?;

    if !args.json {
        output::result(format_args!("{:14}{:>9}{:>11}{:>11}{:>8}", "workload", "n", "ms", "ms at 10n", "growth"))?;
    }
    let mut flagged = Vec::new();
    for pair @ [small, _] in reports.as_chunks::<2>().0 {
        let name = small["workload"].as_str().context("a report has no workload")?;
        let removes = (name == "add").then_some(("remove", "remove_ms"));
        for (name, key) in [(name, "frame_ms_median")].into_iter().chain(removes) {
            let [ms, larger_ms] = pair.each_ref().map(|report| report[key].as_f64().context("a report has no time"));
            let (n, ms, larger_ms) = (&small["n"], ms?, larger_ms?);
            let (growth, is_flagged) = (larger_ms / ms, larger_ms > ms * FLAGGED_GROWTH);
            flagged.extend(is_flagged.then_some(name));
            if args.json {
                output::result(
                    json!({ "workload": name, "n": n, "ms": ms, "ms_at_10n": larger_ms, "growth": growth, "flagged": is_flagged }),
                )?;
            } else {
                let flag = if is_flagged { "  !" } else { "" };
                output::result(format_args!(
                    "{name:14}{:>9}{ms:11.3}{larger_ms:11.3}{growth:8.1}{flag}",
                    n.to_string()
                ))?;
            }
        }
    }
    match &flagged[..] {
        _ if args.json => Ok(()),
        [] => output::result(format_args!("\nNone took more than {FLAGGED_GROWTH} times as long.")),
        _ => output::result(format_args!(
            "\nThese took more than {FLAGGED_GROWTH} times as long: {}.",
            flagged.join(", ")
        )),
    }
}
