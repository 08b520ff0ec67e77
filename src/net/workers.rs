//! The threads on which a crowded server serves its clients. The tick waits for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// Fewer clients are served sooner than other threads wake.
const LEAST_CLIENTS: usize = 24;
const MOST_THREADS: usize = 8;

/// A pool of its own, since a level that is loading can keep rayon's global one busy for many ticks. It starts on first use.
#[derive(Default)]
pub(super) struct Workers(OnceLock<Option<ThreadPool>>);

impl Workers {
    pub fn for_each<Client: Send>(&self, clients: Vec<Client>, serve: impl Fn(Client) + Send + Sync) {
        let pool = if clients.len() < LEAST_CLIENTS { &None } else { self.0.get_or_init(start) };
        match pool {
            Some(pool) => pool.install(|| clients.into_par_iter().for_each(serve)),
            None => clients.into_iter().for_each(serve),
        }
    }
}

fn start() -> Option<ThreadPool> {
    let threads =
        Some(std::thread::available_parallelism().ok()?.get().min(MOST_THREADS)).filter(|&count| count > 1)?;
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "net send".into()).build().ok()
}
