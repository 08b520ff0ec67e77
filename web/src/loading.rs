//! Models and environments, from files that the page's script has fetched.

use std::{
    any::Any,
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, Mutex, MutexGuard},
};

use proscenium::{
    asset::Decoders,
    import::{self, FileSource, ImportOptions},
};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::decoders::FetchedDecoders;

/// WebAssembly has 4 GiB of memory in all.
const FILE_BYTES: u64 = 1 << 30;
const DECODED_BYTES: u64 = 3 << 29;

/// `None` stands for a file that cannot be had.
#[derive(Debug, Default)]
struct Fetched {
    files: BTreeMap<PathBuf, Option<Arc<[u8]>>>,
    wanted: Vec<String>,
    wants_decoders: bool,
}

#[derive(Debug, Default)]
struct Source(Mutex<Fetched>);

impl Source {
    fn fetched(&self) -> MutexGuard<'_, Fetched> {
        self.0.lock().expect("there is one thread")
    }
}

impl FileSource for Source {
    fn read(&self, path: &Path) -> Option<Arc<[u8]>> {
        let Fetched { files, wanted, .. } = &mut *self.fetched();
        let ask = || {
            wanted.push(path.display().to_string());
            None
        };
        files.entry(path.into()).or_insert_with(ask).clone()
    }
}

impl Decoders for Source {
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
        self.fetched().wants_decoders |= !FetchedDecoders::have_come();
        FetchedDecoders.decode(job, file)
    }
}

/// A load cannot wait for a download. So it is tried with the files that there are, and again with those that it wanted.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Arc<Source>);

impl Drop for Files {
    /// Compressed textures hold on to the source as their decoders.
    fn drop(&mut self) {
        self.0.fetched().files.clear();
    }
}

#[wasm_bindgen]
pub struct Loaded {
    pub(crate) asset: Box<dyn Any>,
    about: Value,
}

#[wasm_bindgen]
impl Loaded {
    /// As JSON.
    pub fn about(&self) -> String {
        self.about.to_string()
    }
}

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = mostBytes)]
    pub fn most_bytes() -> f64 {
        FILE_BYTES as f64
    }

    pub fn insert(&self, path: &str, bytes: &[u8]) {
        self.0.fetched().files.insert(path.into(), Some(bytes.into()));
    }

    /// The paths that have been asked for in vain, each once.
    #[wasm_bindgen(js_name = takeWanted)]
    pub fn take_wanted(&self) -> Vec<String> {
        std::mem::take(&mut self.0.fetched().wanted)
    }

    #[wasm_bindgen(js_name = wantsDecoders)]
    pub fn wants_decoders(&self) -> bool {
        self.0.fetched().wants_decoders
    }

    fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.source = Some(self.0.clone());
        options.decoders = Some(self.0.clone());
        (options.root, options.recenters) = (Some("/".into()), true);
        (options.limits.file_bytes, options.limits.decoded_bytes) = (FILE_BYTES, DECODED_BYTES);
        options
    }

    pub fn model(&self, path: &str) -> Result<Loaded, JsError> {
        let import = import::load_model(path, &self.options())?;
        let model = &import.model;
        let clips = model.clips.iter().map(|clip| json!({ "name": clip.name(), "duration": clip.duration() }));
        let about = json!({
            "clips": clips.collect::<Value>(),
            "variants": model.variants,
            "up": model.up.to_array(),
            "warnings": import.warnings,
        });
        Ok(Loaded { asset: Box::new(Rc::new(import)), about })
    }

    pub fn environment(&self, path: &str) -> Result<Loaded, JsError> {
        let (environment, warnings) = import::load_environment_with_warnings(path, &self.options())?;
        Ok(Loaded { asset: Box::new(environment), about: json!({ "warnings": warnings }) })
    }
}
