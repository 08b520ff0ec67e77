//! From Proscenium's errors to Python's usual exceptions.

use std::fmt::Display;

use proscenium::{import::ImportError, render::RenderError};
use pyo3::{
    PyErr,
    exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError},
};

pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn import_error(error: ImportError) -> PyErr {
    match &error {
        // From its number, Python picks `FileNotFoundError` and the like.
        ImportError::Io { file, error: io } => match io.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => PyOSError::new_err((number, io.kind().to_string(), file.clone().into_os_string())),
            None => std::io::Error::new(io.kind(), error.to_string()).into(),
        },
        _ => value_error(error),
    }
}

pub fn render_error(error: RenderError) -> PyErr {
    match error {
        RenderError::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        RenderError::Command(_) | RenderError::UnknownAdapter { .. } => value_error(error),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}
