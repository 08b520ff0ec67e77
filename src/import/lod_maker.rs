//! Levels of detail in the background.

use std::sync::{Arc, Weak};

use crossbeam_channel::{Receiver, TryRecvError};
use rustc_hash::FxHashSet;

use super::lods::make_lods;
use crate::asset::{Lods, Mesh};

/// Makes levels of detail on threads of its own, for meshes that are already being drawn. Dropping it stops them.
///
/// Load a large model without [`lods`](super::ImportOptions::lods), show it, and pass what this makes to
/// [`Writer::update_lods`](crate::command::Writer::update_lods).
#[derive(Debug)]
pub struct LodMaker {
    made: Receiver<(Arc<Mesh>, Arc<Lods>)>,
    is_done: bool,
    /// The threads go on while it is held.
    _interest: Arc<()>,
}

impl LodMaker {
    /// Starts on those of the meshes that have no levels of detail, and returns at once. In a browser it makes
    /// them first.
    pub fn start(meshes: impl IntoIterator<Item = Arc<Mesh>>) -> Self {
        let mut seen = FxHashSet::default();
        let is_new = |mesh: &Arc<Mesh>| mesh.data().lods.is_empty() && seen.insert(Arc::as_ptr(mesh));
        let meshes: Vec<_> = meshes.into_iter().filter(is_new).collect();
        let ((sender, made), interest) = (crossbeam_channel::unbounded(), Arc::new(()));
        // Not the global pool, where a frame's work would wait behind this. One core is left to the frames.
        let threads = std::thread::available_parallelism().map_or(1, |cores| usize::from(cores) - 1).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "lods".into()).build();
        for mesh in meshes {
            let (sender, interest): (_, Weak<()>) = (sender.clone(), Arc::downgrade(&interest));
            let make = move || {
                let is_wanted = || interest.strong_count() > 0;
                let lods = is_wanted().then(|| make_lods(mesh.data(), &is_wanted)).filter(|lods| lods.count() > 0);
                lods.into_iter().for_each(|lods| _ = sender.send((mesh.clone(), Arc::new(lods))));
            };
            match &pool {
                Ok(pool) => pool.spawn_fifo(make),
                Err(_) if cfg!(target_family = "wasm") => make(),
                Err(_) => rayon::spawn_fifo(make),
            }
        }
        Self { made, is_done: false, _interest: interest }
    }

    /// The next mesh whose levels are ready, if any is. It never waits. A mesh that would gain nothing never comes.
    pub fn take(&mut self) -> Option<(Arc<Mesh>, Arc<Lods>)> {
        self.made.try_recv().inspect_err(|error| self.is_done = *error == TryRecvError::Disconnected).ok()
    }

    /// Whether [`take`](Self::take) has found that no more will come.
    pub fn is_done(&self) -> bool {
        self.is_done
    }
}
