//! Threads that build pipelines while frames go on.

use std::{
    sync::{Arc, Weak},
    thread::JoinHandle,
};

use crossbeam_channel::{Receiver, Sender};

use super::{
    Pipeline,
    pipeline::{Compiler, Entry},
};

/// Drivers hardly gain from more.
const MOST_THREADS: usize = 8;

pub(super) struct CompileThreads {
    sender: Option<Sender<Weak<Entry>>>,
    queue: Receiver<Weak<Entry>>,
    threads: Vec<JoinHandle<()>>,
}

impl CompileThreads {
    /// It leaves a core each to the game thread and the render thread, if there are more.
    pub fn start(compiler: &Compiler) -> Option<Self> {
        let (sender, queue) = crossbeam_channel::unbounded::<Weak<Entry>>();
        let start_one = |_| {
            let (inbox, compiler) = (queue.clone(), compiler.clone());
            let work =
                move || inbox.iter().filter_map(|entry| entry.upgrade()).for_each(|entry| _ = entry.build(&compiler));
            std::thread::Builder::new().name("pipelines".into()).spawn(work).ok()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores.saturating_sub(2).clamp(1, MOST_THREADS)).filter_map(start_one).collect();
        (!threads.is_empty()).then_some(Self { sender: Some(sender), queue, threads })
    }

    pub fn enqueue(&self, pipeline: &Pipeline) {
        _ = self.sender.as_ref().map(|sender| sender.send(Arc::downgrade(pipeline)));
    }
}

impl Drop for CompileThreads {
    /// A driver must not be left compiling while the process exits.
    fn drop(&mut self) {
        self.sender = None;
        self.queue.try_iter().for_each(drop);
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
