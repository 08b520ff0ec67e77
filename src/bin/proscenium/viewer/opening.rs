//! Files on their way in, and files that have changed on disk.

use std::{
    path::{Path, PathBuf},
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Result, anyhow};
use proscenium::import::Loading;

use crate::{
    args::LookArgs,
    loaded::{Loaded, start_import},
    look::Sky,
    show::Subject,
};

/// Files are looked at this often, and reloaded once they are the same twice, so not while they are being written.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(300);

pub fn is_environment(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// They were on the command line, so their failure is the program's.
    Start,
    Open,
    Reload,
}

pub struct Opening {
    pub purpose: Purpose,
    pub args: LookArgs,
    pub files: Vec<PathBuf>,
    /// From before they were read, so that a change meanwhile is seen.
    pub watch: Watch,
    loads: Vec<Loading>,
}

impl Opening {
    pub fn start(files: Vec<PathBuf>, args: LookArgs, purpose: Purpose) -> Self {
        Self::start_with(files, args, purpose, false)
    }

    /// Without `makes_lods`, those are made once the models are shown.
    fn start_with(files: Vec<PathBuf>, args: LookArgs, purpose: Purpose, makes_lods: bool) -> Self {
        let watch = Watch::new(files.clone());
        let loads = files.iter().map(|file| start_import(file, &args.folders, makes_lods)).collect();
        Self { purpose, args, files, watch, loads }
    }

    pub fn progress(&self) -> f32 {
        self.loads.iter().map(Loading::progress).sum::<f32>() / self.loads.len() as f32
    }

    pub fn is_done(&self) -> bool {
        self.loads.iter().all(|load| load.progress() == 1.0)
    }

    pub fn finish(&mut self) -> Result<Vec<Loaded>> {
        let finish = |(load, file): (Loading, &PathBuf)| Loaded::new(file, load.finish()?, &self.args);
        let models: Vec<_> = self.loads.drain(..).zip(&self.files).map(finish).collect::<Result<_>>()?;
        models.iter().flat_map(|loaded| &loaded.companions).for_each(|file| self.watch.add(file.clone()));
        Ok(models)
    }
}

/// What the window opens with.
pub struct First {
    pub subject: Subject,
    pub watch: Watch,
    /// If they are not there yet.
    pub opening: Option<Opening>,
}

impl First {
    /// Waits for the files, if there is a patience for no longer than that.
    pub fn start(files: Vec<PathBuf>, args: &LookArgs, patience: Option<Duration>) -> Result<Self> {
        if files.is_empty() {
            return Ok(Self { subject: Subject::Demo, watch: Watch::new(files), opening: None });
        }
        let (mut opening, started) =
            (Opening::start_with(files, args.clone(), Purpose::Start, patience.is_none()), Instant::now());
        while let Some(patience) = patience.filter(|_| !opening.is_done()) {
            if started.elapsed() > patience {
                let (subject, watch) = (Subject::Models(Vec::new()), Watch::new(Vec::new()));
                return Ok(Self { subject, watch, opening: Some(opening) });
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(Self { subject: Subject::Models(opening.finish()?), watch: opening.watch, opening: None })
    }
}

pub struct OpeningSky {
    pub file: PathBuf,
    pub watch: Watch,
    thread: JoinHandle<Result<Sky>>,
}

impl OpeningSky {
    pub fn start(file: PathBuf) -> Self {
        let (watch, own) = (Watch::new(vec![file.clone()]), file.clone());
        Self { file, watch, thread: std::thread::spawn(move || Sky::load(&own)) }
    }

    pub fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<(Sky, Watch)> {
        Ok((self.thread.join().map_err(|_| anyhow!("{}: its reader panicked", self.file.display()))??, self.watch))
    }
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    file.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

/// It polls, which works alike on every file system, and with editors that save by renaming.
pub struct Watch {
    /// Each as it was loaded, and as it was last seen.
    files: Vec<(PathBuf, Stamp, Stamp)>,
    last_look: Instant,
}

impl Watch {
    pub fn new(files: Vec<PathBuf>) -> Self {
        let mut watch = Self { files: Vec::new(), last_look: Instant::now() };
        files.into_iter().for_each(|file| watch.add(file));
        watch
    }

    fn add(&mut self, file: PathBuf) {
        let now = stamp(&file);
        self.files.push((file, now, now));
    }

    pub fn first_file(&self) -> Option<&PathBuf> {
        self.files.first().map(|(file, ..)| file)
    }

    /// True once for each change.
    pub fn has_changed(&mut self) -> bool {
        if self.last_look.elapsed() < WATCH_INTERVAL {
            return false;
        }
        self.last_look = Instant::now();
        let mut is_steady = true;
        for (file, _, seen) in &mut self.files {
            is_steady &= std::mem::replace(seen, stamp(file)) == *seen;
        }
        let has_changed = is_steady && self.files.iter().any(|(_, loaded, seen)| loaded != seen);
        if has_changed {
            self.files.iter_mut().for_each(|(_, loaded, seen)| *loaded = *seen);
        }
        has_changed
    }
}
