//! Clocks, memory, statistics and the JSON line.

use std::{
    fmt::{self, Display, Write},
    time::{Duration, Instant},
};

pub fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// A reading of the wall clock and of the CPU time of all the process's threads.
#[derive(Clone, Copy)]
pub struct Stamp {
    wall: Instant,
    cpu: Duration,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
}

impl Stamp {
    pub fn now() -> Self {
        Self { wall: Instant::now(), cpu: cpu_time::ProcessTime::now().as_duration() }
    }

    /// The cost since this stamp, which then moves up to now.
    pub fn lap(&mut self) -> Cost {
        let then = std::mem::replace(self, Self::now());
        Cost { wall_ms: ms(self.wall - then.wall), cpu_ms: ms(self.cpu - then.cpu) }
    }
}

/// Linux keeps the peak. Elsewhere, the present size stands in for it.
pub fn peak_memory_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak_kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    let present_kib = || memory_stats::memory_stats().expect("the system reports memory").physical_mem as f64 / 1024.0;
    peak_kib.unwrap_or_else(present_kib) / 1024.0
}

/// Nearest-rank percentile.
pub fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

/// A flat JSON object. Keys and texts must need no escaping.
#[derive(Default)]
pub struct Line(String);

impl Line {
    pub fn raw(&mut self, key: &str, value: impl Display) -> &mut Self {
        write!(self.0, ",\"{key}\":{value}").expect("writing to a string");
        self
    }

    pub fn text(&mut self, key: &str, value: &str) -> &mut Self {
        self.raw(key, format_args!("\"{value}\""))
    }

    pub fn real(&mut self, key: &str, value: f64) -> &mut Self {
        self.raw(key, format_args!("{value:.3}"))
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{{{}}}", self.0.trim_start_matches(','))
    }
}
