//! Telling apart the ways in which work on a device fails. Error scopes belong to a thread, so a host's own errors and
//! handlers are never touched. A browser answers them too late for these functions: see `browser.rs`.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::pin,
    task::{Context, Poll, Waker},
};

use wgpu::ErrorFilter;

use crate::command::SceneError;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Lost,
    OutOfMemory,
    /// The device refused what we asked of it, which is a bug.
    Refused(String),
}

/// Runs `work` inside error scopes. Device loss, out of memory and a driver's own errors take precedence over validation
/// errors, since they cause more of those.
pub fn with_error_scopes<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Fault> {
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    let [internal, validation, memory] = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    // wgpu panics when it waits on a device that is lost.
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let [memory, validation, internal] = [memory, validation, internal].map(error_of);
    match (outcome, memory, internal.or(validation)) {
        (Ok(result), None, None) => Ok(result),
        _ if is_lost(device) => Err(Fault::Lost),
        (_, Some(_), _) => Err(Fault::OutOfMemory),
        (Ok(_), _, Some(refusal)) => Err(Fault::Refused(refusal.to_string())),
        (Err(panic), ..) => resume_unwind(panic),
    }
}

pub fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<(), Fault> {
    with_error_scopes(device, || device.poll(how))?.map(drop).map_err(|error| fault_of(device, error))
}

/// An error that wgpu has returned may be the first sign of a loss.
pub fn fault_of(device: &wgpu::Device, error: impl ToString) -> Fault {
    if is_lost(device) { Fault::Lost } else { Fault::Refused(error.to_string()) }
}

/// A device has one callback for its loss, and that may be a host's. But only a lost one fails to make a buffer without
/// reporting an error.
pub fn is_lost(device: &wgpu::Device) -> bool {
    let probe = wgpu::BufferDescriptor {
        label: Some("probe"),
        size: wgpu::MAP_ALIGNMENT,
        usage: wgpu::BufferUsages::MAP_WRITE,
        mapped_at_creation: true,
    };
    try_allocate(device, "", || device.create_buffer(&probe))
        .is_ok_and(|buffer| buffer.get_mapped_range_mut(..).is_err())
}

/// Creates a resource whose allocation may fail without failing the frame. `make` may only create, and not use what it has created.
pub fn try_allocate<T>(device: &wgpu::Device, what: &'static str, make: impl FnOnce() -> T) -> Result<T, SceneError> {
    try_in_scope(device, ErrorFilter::OutOfMemory, make).map_err(|_| SceneError::OutOfMemory(what))
}

/// Runs work that the device may refuse without failing the frame.
pub fn try_validated<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
    try_in_scope(device, ErrorFilter::Validation, work)
}

fn try_in_scope<T>(device: &wgpu::Device, filter: ErrorFilter, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    let scope = device.push_error_scope(filter);
    let result = work();
    error_of(scope).map_or(Ok(result), Err)
}

/// The answer is there at once, and blocking for it would allocate.
fn error_of(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    }
}
