//! Finding maps by name, and loading them.

use std::{path::PathBuf, sync::Arc, thread::JoinHandle};

use super::{Map, MapError};
use crate::{
    class::nearest,
    import::{ImportLimits, ImportOptions, folded, load_gltf, load_gltf_bytes},
};

/// Where a map comes from.
#[derive(Clone)]
#[non_exhaustive]
pub enum MapSource {
    /// A glTF file.
    File(PathBuf),
    /// A glTF file that is compiled in.
    Bytes(&'static [u8]),
    /// Code, which may run on another thread.
    Built(Arc<dyn Fn() -> Map + Send + Sync>),
}

impl<F: Fn() -> Map + Send + Sync + 'static> From<F> for MapSource {
    fn from(build: F) -> Self {
        Self::Built(Arc::new(build))
    }
}

impl std::fmt::Debug for MapSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(file) => write!(f, "File({})", file.display()),
            Self::Bytes(bytes) => write!(f, "Bytes({})", bytes.len()),
            Self::Built(_) => f.write_str("Built"),
        }
    }
}

/// A map that is known by name, and not loaded yet.
#[derive(Clone)]
pub(crate) struct FoundMap {
    /// As the library spells it.
    pub name: String,
    source: MapSource,
    limits: ImportLimits,
}

impl FoundMap {
    pub fn load(&self) -> Result<Map, MapError> {
        let (name, options) = (&self.name, ImportOptions { limits: self.limits, ..ImportOptions::default() });
        match &self.source {
            MapSource::File(file) => {
                let beside = file.parent().map(|folder| (folder, &options));
                Map::from_gltf(&file.display().to_string(), beside, load_gltf(file, &options)?)
            }
            MapSource::Bytes(bytes) => Map::from_gltf(name, None, load_gltf_bytes(name, bytes, &options)?),
            MapSource::Built(build) => Ok(Map { file: name.into(), ..build() }),
        }
    }
}

#[derive(Default)]
pub(crate) struct MapLibrary {
    pub folder: Option<PathBuf>,
    pub listed: Vec<(String, MapSource)>,
    pub limits: ImportLimits,
}

impl MapLibrary {
    fn all(&self) -> Vec<(String, MapSource)> {
        let entries = self.folder.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let is_gltf = |file: &PathBuf| {
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("glb") || end.eq_ignore_ascii_case("gltf"))
        };
        let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_gltf).collect();
        files.sort();
        let files =
            files.into_iter().filter_map(|file| Some((file.file_stem()?.to_str()?.into(), MapSource::File(file))));
        files.chain(self.listed.iter().cloned()).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.all().into_iter().map(|(name, _)| name).collect()
    }

    /// A name is only ever compared, and never joined to a path: a server may have chosen it.
    pub fn find(&self, name: &str) -> Result<FoundMap, MapError> {
        let all = self.all();
        let lower = folded(name);
        let stem = lower.strip_suffix(".glb").or(lower.strip_suffix(".gltf")).unwrap_or(&lower);
        let found = all.iter().find(|(known, _)| known == name).or(all.iter().find(|(known, _)| folded(known) == stem));
        found.cloned().map(|(name, source)| FoundMap { name, source, limits: self.limits }).ok_or_else(|| {
            MapError::Missing { name: name.into(), nearest: nearest(name, all.iter().map(|(known, _)| known)) }
        })
    }
}

/// A map that is loading on a thread of its own. Dropping it lets the load run out unseen.
pub(crate) enum MapLoad {
    Running(JoinHandle<Result<Map, MapError>>),
    Done(Box<Result<Map, MapError>>),
}

impl MapLoad {
    pub fn start(map: FoundMap) -> Self {
        let own = map.clone();
        let thread = std::thread::Builder::new().name("load map".into()).spawn(move || own.load());
        thread.map_or_else(|_| Self::Done(Box::new(map.load())), Self::Running)
    }

    pub fn is_finished(&self) -> bool {
        !matches!(self, Self::Running(thread) if !thread.is_finished())
    }

    pub fn finish(self) -> Result<Map, MapError> {
        match self {
            Self::Running(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Self::Done(map) => *map,
        }
    }
}
