//! Results, messages and files.

use std::{
    collections::HashSet,
    fmt::Display,
    io::{self, Write},
    path::Path,
    time::Instant,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use proscenium::{
    command::Image,
    embed,
    render::{AdapterInfo, Renderer},
};

use crate::interrupt;

/// Prints a result. A reader that has stopped reading, as `head` does, is no failure.
pub fn result(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("standard output"),
        _ => Ok(()),
    }
}

/// Prints one line to standard error.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure.
    _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// A name in a file must not move the terminal's cursor.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|one| if one.is_control() && one != '\n' { one.escape_default().to_string() } else { one.into() })
        .collect()
}

/// Prints each warning once, and keeps the new ones for a window.
#[derive(Default)]
pub struct Warnings {
    known: HashSet<String>,
    pub new: Vec<String>,
}

impl Warnings {
    pub fn add(&mut self, warning: impl Display) {
        let warning = warning.to_string();
        if self.known.insert(warning.clone()) {
            note(format_args!("warning: {warning}"));
            self.new.push(warning);
        }
    }
}

/// Runs `work` with a capture under way, if there is a file for one.
pub fn recording<Owner>(
    file: Option<&Path>,
    owner: &mut Owner,
    renderer: fn(&mut Owner) -> &mut Renderer,
    work: impl FnOnce(&mut Owner) -> Result<()>,
) -> Result<()> {
    let Some(file) = file else { return work(owner) };
    let cannot = || format!("cannot write {}", file.display());
    renderer(owner).record(std::fs::File::create(file).with_context(cannot)?).with_context(cannot)?;
    interrupt::listen();
    work(owner).and(renderer(owner).stop_recording().with_context(cannot))
}

/// A bar that appears on a terminal once the work has taken a while, and goes when it is dropped.
pub struct Progress(ProgressBar, Instant);

impl Progress {
    pub fn new(what: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%").expect("the template is valid");
        Self(
            ProgressBar::new(1000).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear),
            Instant::now(),
        )
    }

    pub fn is_seen(&self) -> bool {
        !self.0.is_hidden()
    }

    pub fn show(&self, share: f32) {
        if self.1.elapsed().as_secs_f32() > 0.3 {
            self.0.set_position((share * 1000.0) as u64);
        }
    }
}

pub fn name_software_adapter(adapter: &AdapterInfo) {
    if adapter.is_software {
        note(format_args!("Drawing in software, on {}.", adapter.name));
    }
}

pub fn write_png(path: &Path, image: &Image) -> Result<()> {
    interrupt::put_off(|| embed::save_png(image, path)).with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    interrupt::put_off(|| embed::save_file(bytes, path)).with_context(|| format!("cannot write {}", path.display()))
}
