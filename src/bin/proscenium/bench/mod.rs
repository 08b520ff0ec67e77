//! `proscenium bench`: how many proxies a second can be added, moved, posed and drawn.

mod agents;
mod api;
mod cliffs;
mod crowding;
mod effects;
mod games;
mod inspection;
mod measure;
pub mod plan;
mod scaling;
mod scenes;
mod stream;
mod table;
mod workloads;

use anyhow::Result;
use clap::error::ErrorKind;
pub use measure::Stamp;
pub use plan::BenchArgs;
use plan::{ApiKind, Plan, Workload};

use crate::output;

pub fn run(args: &BenchArgs, started: Stamp) -> Result<()> {
    if args.scaling {
        return scaling::run(args);
    }
    let Some(workload) = args.workload else { return table::run_all(args) };
    let plan = Plan::new(args, workload);
    if let Some(problem) = plan.wrong_usage() {
        clap::Error::raw(ErrorKind::ValueValidation, problem + "\n").exit();
    }
    let report = match args.api {
        _ if workload == Workload::Crowd => games::crowd(&plan)?,
        _ if workload == Workload::Maze => agents::maze(&plan)?,
        _ if workload == Workload::Siege => agents::siege(&plan)?,
        _ if workload == Workload::Server => games::server(&plan)?,
        ApiKind::Actors => measure::run::<api::Actors>(&plan, started)?,
        ApiKind::Packets => measure::run::<api::Packets>(&plan, started)?,
    };
    if args.json { output::result(report) } else { table::print(&[report]) }
}
