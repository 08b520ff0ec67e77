//! Reading what a model's URIs name, and nothing outside the folder that it may read.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};

use super::{Fault, ImportOptions, Result, json, storage::Storage};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Files {
    pub storage: Storage,
    /// What URIs are relative to.
    folder: PathBuf,
    /// What may be read.
    root: Option<PathBuf>,
    most_bytes: u64,
    /// What has been read, or was looked for.
    named: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    pub fn beside(model: &Path, options: &ImportOptions) -> Self {
        let own = Self::within(options);
        let folder = own.storage.real(model.parent().unwrap_or(Path::new("")));
        Self { root: own.root.or_else(|| Some(folder.clone())), folder, ..own }
    }

    pub fn within(options: &ImportOptions) -> Self {
        let storage = Storage::of(&options.source);
        let root = options.root.as_deref().map(|root| storage.real(root));
        Self {
            storage,
            folder: root.clone().unwrap_or_default(),
            root,
            most_bytes: options.limits.file_bytes,
            named: Mutex::default(),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// For URIs that are relative to another folder, with another root.
    pub fn moved(&self, folder: &Path, root: Option<&Path>) -> Self {
        let (folder, root) = (self.storage.real(folder), root.map(|root| self.storage.real(root)));
        Self { storage: self.storage.clone(), folder, root, most_bytes: self.most_bytes, named: Mutex::default() }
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
        self.storage
            .read(&self.locate(uri)?, self.most_bytes)
            .map_err(|fault| fault.in_file(format!("{uri:?}").as_ref()).to_string())
    }

    /// Of a file that may be read, and else 0.
    pub fn size_of(&self, uri: &str) -> u64 {
        let size = self.locate(uri).ok().and_then(|path| self.storage.size(&path));
        size.filter(|&size| size <= self.most_bytes).unwrap_or(0)
    }

    pub fn locate(&self, uri: &str) -> Result<PathBuf, String> {
        if uri.starts_with("data:") {
            return Err("a data URI is no file".into());
        }
        let local = uri.strip_prefix("file://").unwrap_or(uri);
        if local.contains("://") || local.starts_with("//") || local.starts_with("\\\\") {
            return Err(format!("{uri:?} is remote, and is never fetched"));
        }
        let root = self.root.as_ref().ok_or_else(|| format!("{uri:?} names a file, and no folder may be read"))?;
        // Many exporters do not escape, so a name that looks escaped may be meant as it stands.
        let spellings = [percent_encoding::percent_decode_str(local).decode_utf8_lossy(), local.into()];
        let find = |spelling: &Cow<'_, str>| self.storage.find(&self.folder, Path::new(&spelling.replace('\\', "/")));
        let found = spellings.iter().find_map(find);
        let named = found.clone().unwrap_or_else(|| self.folder.join(&*spellings[0]));
        self.named.lock().unwrap_or_else(PoisonError::into_inner).insert(named);
        let path =
            found.and_then(|path| self.storage.real_file(&path)).ok_or_else(|| format!("{uri:?} was not found"))?;
        if !path.starts_with(root) {
            return Err(format!("{uri:?} is outside {}, the folder that may be read", root.display()));
        }
        Ok(path)
    }
}
