//! Where files come from: the disk, or a caller's source.

use std::{
    fmt::Debug,
    fs::File,
    io::{BufRead, BufReader, Cursor, Read, Seek},
    panic::RefUnwindSafe,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use unicode_normalization::UnicodeNormalization;

use super::{Fault, Result, limits};

/// Files that are not on a disk, such as downloads or the entries of an archive: see
/// [`ImportOptions::source`](super::ImportOptions::source).
pub trait FileSource: Debug + Send + Sync + RefUnwindSafe {
    /// `None` if there is no such file. The path starts with `/`, and has no `.` or `..`. A load may ask more than once.
    fn read(&self, path: &Path) -> Option<Arc<[u8]>>;
}

/// A file's name without the differences that Windows and macOS ignore.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub(super) trait Reader: BufRead + Seek {}

impl<T: BufRead + Seek> Reader for T {}

#[derive(Clone)]
pub(super) enum Storage {
    Disk,
    Source(Arc<dyn FileSource>),
}

impl Storage {
    pub fn of(source: &Option<Arc<dyn FileSource>>) -> Self {
        source.clone().map_or(Self::Disk, Self::Source)
    }

    /// The one spelling that a path has.
    pub fn real(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned()),
            Self::Source(_) => path.components().fold(PathBuf::from("/"), |mut real, component| {
                match component {
                    Component::Normal(name) => real.push(name),
                    Component::ParentDir => _ = real.pop(),
                    _ => {}
                }
                real
            }),
        }
    }

    /// The same, but only of a file whose links can all be followed, so that it can be tested against a folder.
    pub fn real_file(&self, path: &Path) -> Option<PathBuf> {
        let real = match self {
            Self::Disk => path.canonicalize().ok()?,
            Self::Source(_) => self.real(path),
        };
        self.size(&real).map(|_| real)
    }

    /// `None` unless it is a file.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self {
            Self::Disk => path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()),
            Self::Source(source) => source.read(&self.real(path)).map(|bytes| bytes.len() as u64),
        }
    }

    /// A source does not say which folders it has.
    pub fn may_be_folder(&self, path: &Path) -> bool {
        matches!(self, Self::Source(_)) || path.is_dir()
    }

    /// For reading a header.
    pub fn open(&self, path: &Path) -> Option<Box<dyn Reader>> {
        Some(match self {
            Self::Disk => Box::new(BufReader::new(File::open(path).ok()?)),
            Self::Source(source) => Box::new(Cursor::new(source.read(&self.real(path))?)),
        })
    }

    /// A pipe or a device has no size, and is read only as far as the limit.
    pub fn read(&self, path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
        if let Self::Source(source) = self {
            let bytes = source.read(&self.real(path)).ok_or(Fault::Io(std::io::ErrorKind::NotFound.into()))?;
            return limits::check("bytes", bytes.len() as u64, most_bytes).map(|()| bytes.to_vec());
        }
        let file = File::open(path).map_err(Fault::Io)?;
        let (size, mut bytes) = (file.metadata().map_err(Fault::Io)?.len(), Vec::new());
        limits::check("bytes", size, most_bytes)?;
        bytes.try_reserve_exact(size as usize).map_err(|error| Fault::Io(error.into()))?;
        file.take(most_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(Fault::Io)?;
        limits::check("bytes or more", bytes.len() as u64, most_bytes).map(|()| bytes)
    }

    /// Files made on Windows and macOS often have another letter case on disk than in a URI, or decomposed accents.
    pub fn find(&self, folder: &Path, relative: &Path) -> Option<PathBuf> {
        if let Self::Source(_) = self {
            return Some(self.real(&folder.join(relative))).filter(|path| self.size(path).is_some());
        }
        // A browser has no disk, and is spared Unicode's tables.
        if cfg!(target_family = "wasm") {
            return None;
        }
        relative.components().try_fold(folder.to_owned(), |folder, component| {
            let exact = folder.join(component);
            let Component::Normal(name) = component else { return Some(exact) };
            if exact.exists() {
                return Some(exact);
            }
            let name = folded(&name.to_string_lossy());
            let entries = std::fs::read_dir(folder).ok()?.flatten();
            entries.filter(|entry| folded(&entry.file_name().to_string_lossy()) == name).map(|entry| entry.path()).min()
        })
    }
}
