//! The adapter and device: opening them, their capabilities, their faults, and the queue.

mod adapters;
mod caps;
mod connection;
mod fault;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc;
mod pipeline_cache;
mod submitter;

pub(super) use caps::Caps;
pub use caps::{wanted_features, wanted_limits};
pub(super) use connection::{Connection, instance};
pub(super) use fault::{Fault, fault_of, is_lost, poll, try_allocate, try_validated, with_error_scopes};
pub(super) use submitter::{Commands, Submitter};
