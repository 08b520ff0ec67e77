//! Reading what a model's URIs name, and nothing outside the folder that it may read.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};

use super::{Fault, Result, json};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Files {
    /// What URIs are relative to.
    folder: PathBuf,
    /// What may be read.
    root: Option<PathBuf>,
    /// What has been read, or was looked for.
    named: Mutex<BTreeSet<PathBuf>>,
}

fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Files {
    pub fn beside(model: &Path, root: Option<&Path>) -> Self {
        let folder = real(model.parent().unwrap_or(Path::new("")));
        Self { root: Some(root.map_or_else(|| folder.clone(), real)), folder, named: Mutex::default() }
    }

    pub fn within(root: Option<&Path>) -> Self {
        Self { root: root.map(real), folder: root.map(real).unwrap_or_default(), named: Mutex::default() }
    }

    pub fn named(&self) -> Vec<PathBuf> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn buffers<'a>(&self, buffers: &[json::Buffer], binary: Option<&'a [u8]>) -> Result<Vec<Cow<'a, [u8]>>> {
        let read = |(index, buffer): (usize, &json::Buffer)| match &buffer.uri {
            // It only repeats what is compressed, and is often not shipped.
            _ if buffer.extensions.get().is_some_and(|meshopt| meshopt.fallback) => Ok(Cow::Borrowed(&[][..])),
            Some(uri) => self.read(uri).map(Cow::Owned).map_err(|why| Fault::at(format_args!("buffers[{index}]"), why)),
            // Without data it may be an extension's stand-in. Whatever reads it is told that it is too short.
            None => Ok(Cow::Borrowed(binary.filter(|_| index == 0).unwrap_or_default())),
        };
        buffers.iter().enumerate().map(read).collect()
    }

    /// The error names the URI.
    pub fn read(&self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            return match data.split_once(',') {
                Some((kind, data)) if kind.ends_with(";base64") => {
                    BASE64.decode(data.trim()).map_err(|error| format!("its data URI is damaged: {error}"))
                }
                Some((_, data)) => Ok(percent_encoding::percent_decode_str(data).collect()),
                None => Err("its data URI has no data".into()),
            };
        }
        let local = uri.strip_prefix("file://").unwrap_or(uri);
        if local.contains("://") || local.starts_with("//") || local.starts_with("\\\\") {
            return Err(format!("{uri:?} is remote, and is never fetched"));
        }
        let root = self.root.as_ref().ok_or_else(|| format!("{uri:?} names a file, and no folder may be read"))?;
        // Many exporters do not escape, so a name that looks escaped may be meant as it stands.
        let spellings = [percent_encoding::percent_decode_str(local).decode_utf8_lossy(), local.into()];
        let found = spellings.iter().find_map(|spelling| self.find(Path::new(&spelling.replace('\\', "/"))));
        let named = found.clone().unwrap_or_else(|| self.folder.join(&*spellings[0]));
        self.named.lock().unwrap_or_else(PoisonError::into_inner).insert(named);
        let path = found
            .and_then(|path| path.canonicalize().ok())
            .filter(|path| path.is_file())
            .ok_or_else(|| format!("{uri:?} was not found"))?;
        if !path.starts_with(root) {
            return Err(format!("{uri:?} is outside {}, the folder that may be read", root.display()));
        }
        std::fs::read(path).map_err(|error| format!("{uri:?}: {error}"))
    }

    /// Files made on Windows and macOS often have another letter case on disk than in the URI.
    fn find(&self, relative: &Path) -> Option<PathBuf> {
        relative.components().try_fold(self.folder.clone(), |folder, component| {
            let exact = folder.join(component);
            let Component::Normal(name) = component else { return Some(exact) };
            if exact.exists() {
                return Some(exact);
            }
            let name = name.to_string_lossy().to_lowercase();
            let entries = std::fs::read_dir(folder).ok()?.flatten();
            entries
                .filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == name)
                .map(|entry| entry.path())
                .min()
        })
    }
}
