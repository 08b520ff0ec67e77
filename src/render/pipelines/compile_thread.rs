//! A thread that builds pipelines while frames go on.

use std::{
    sync::{Arc, Weak},
    thread::JoinHandle,
};

use crossbeam_channel::{Receiver, Sender};

use super::{Pipeline, pipeline::Entry};

pub(super) struct CompileThread {
    sender: Option<Sender<Weak<Entry>>>,
    queue: Receiver<Weak<Entry>>,
    thread: Option<JoinHandle<()>>,
}

impl CompileThread {
    pub fn start(device: wgpu::Device) -> Option<Self> {
        let (sender, queue) = crossbeam_channel::unbounded::<Weak<Entry>>();
        let inbox = queue.clone();
        let work = move || inbox.iter().filter_map(|entry| entry.upgrade()).for_each(|entry| _ = entry.build(&device));
        let thread = std::thread::Builder::new().name("pipelines".into()).spawn(work).ok()?;
        Some(Self { sender: Some(sender), queue, thread: Some(thread) })
    }

    pub fn enqueue(&self, pipeline: &Pipeline) {
        _ = self.sender.as_ref().map(|sender| sender.send(Arc::downgrade(pipeline)));
    }
}

impl Drop for CompileThread {
    /// A driver must not be left compiling while the process exits.
    fn drop(&mut self) {
        self.sender = None;
        self.queue.try_iter().for_each(drop);
        _ = self.thread.take().map(JoinHandle::join);
    }
}
