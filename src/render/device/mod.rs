//! The adapter and device: opening them, their capabilities, their faults, and the queue.

#[cfg(not(target_family = "wasm"))]
mod adapters;
#[cfg(target_family = "wasm")]
mod browser;
mod caps;
mod connection;
mod fault;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc;
#[cfg(not(target_family = "wasm"))]
mod native;
mod pipeline_cache;
mod submitter;

#[cfg(target_family = "wasm")]
pub(super) use browser::{Opening, Verdict, instance};
pub(super) use caps::Caps;
pub use caps::{wanted_features, wanted_limits};
pub(super) use connection::Connection;
pub(super) use fault::{Fault, fault_of, poll, try_allocate, try_validated, with_error_scopes};
pub(super) use submitter::{Commands, Submitter};
#[cfg(not(target_family = "wasm"))]
pub(super) use {fault::is_lost, native::instance};
