//! A scene and its look. Each call takes the scene's lock, and lets go of the GIL if it may have to wait.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use proscenium::{
    import::{ImportOptions, load_color_lut},
    render::{Backend, RendererOptions},
};
use pyo3::{exceptions::PyRuntimeError, prelude::*, sync::MutexExt};

use crate::{
    arrays::{Settings, apply},
    assets::{Environment, Shader},
    errors::{import_error, value_error},
    stage::Stage,
};

#[pyclass(frozen)]
pub struct Scene {
    /// `None` once it is closed.
    stage: Mutex<Option<Stage>>,
    process: u32,
}

impl Scene {
    /// A forked process has a copy of the renderer, but none of its threads.
    fn check_process(&self) -> PyResult<()> {
        let advice = "a scene cannot be used after a fork: start the process with multiprocessing's \"spawn\" method";
        if self.process == std::process::id() { Ok(()) } else { Err(PyRuntimeError::new_err(advice)) }
    }

    pub fn with<T>(&self, py: Python<'_>, work: impl FnOnce(&mut Stage) -> PyResult<T>) -> PyResult<T> {
        self.check_process()?;
        if_open(self.stage.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner), work)
    }

    pub fn without_gil<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Stage) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        self.check_process()?;
        py.detach(|| if_open(self.stage.lock().unwrap_or_else(PoisonError::into_inner), work))
    }
}

fn if_open<T>(mut stage: MutexGuard<'_, Option<Stage>>, work: impl FnOnce(&mut Stage) -> PyResult<T>) -> PyResult<T> {
    work(stage.as_mut().ok_or_else(|| value_error("the scene is closed"))?)
}

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python<'_>, backend: &str, adapter: Option<String>) -> PyResult<Self> {
        let mut options = RendererOptions::default();
        options.adapter = adapter;
        options.backend = match backend {
            "vulkan" => Backend::Vulkan,
            "metal" => Backend::Metal,
            "dx12" => Backend::Dx12,
            "gl" => Backend::Gl,
            "noop" => Backend::Noop,
            _ => Backend::Auto,
        };
        Ok(Self { stage: Some(py.detach(|| Stage::new(&options))?).into(), process: std::process::id() })
    }

    fn close(&self, py: Python<'_>) {
        if self.check_process().is_ok() {
            py.detach(|| drop(self.stage.lock().unwrap_or_else(PoisonError::into_inner).take()));
        }
    }

    fn adapter(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |stage| Ok(stage.renderer.adapter().name.clone()))
    }

    fn configure(&self, py: Python<'_>, settings: Settings) -> PyResult<()> {
        self.with(py, |stage| {
            let mut view = stage.view.clone();
            apply(&mut view, &settings).map(|()| stage.view = view)
        })
    }

    fn set_environment(&self, py: Python<'_>, environment: Option<PyRef<'_, Environment>>) -> PyResult<()> {
        self.with(py, |stage| {
            stage.view.environment = environment.map(|environment| environment.0.clone());
            Ok(())
        })
    }

    fn set_effects(&self, py: Python<'_>, effects: Vec<PyRef<'_, Shader>>) -> PyResult<()> {
        self.with(py, |stage| {
            stage.view.effects = effects.iter().map(|effect| effect.0.clone()).collect();
            Ok(())
        })
    }

    fn set_color_grading(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<()> {
        let table =
            path.map(|path| load_color_lut(path, &ImportOptions::default())).transpose().map_err(import_error)?;
        self.with(py, |stage| {
            stage.view.color_grading = table;
            Ok(())
        })
    }

    fn advance(&self, py: Python<'_>, seconds: f64) -> PyResult<()> {
        self.with(py, |stage| {
            stage.unsent_seconds += seconds;
            Ok(())
        })
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if self.check_process().is_err() {
            // Dropping it would wait for threads that this process does not have.
            std::mem::forget(self.stage.get_mut().unwrap_or_else(PoisonError::into_inner).take());
        }
    }
}
