//! A thread that builds pipelines while frames go on.

use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};

use super::{Built, Compiler, Key};
use crate::render::device::with_error_scopes;

pub(super) struct CompileThread {
    orders: Option<Sender<Key>>,
    not_begun: Receiver<Key>,
    /// `None` for one that failed. Whoever needs it then builds it again, and meets the fault in its own frame.
    pub finished: Receiver<(Key, Option<Built>)>,
    thread: Option<JoinHandle<()>>,
}

impl CompileThread {
    pub fn start(compiler: Compiler) -> Option<Self> {
        let ((orders, not_begun), (outbox, finished)) =
            (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        let inbox = not_begun.clone();
        let work = move || {
            inbox.iter().for_each(|key| {
                _ = outbox.send((key, with_error_scopes(&compiler.device, || compiler.build(key)).ok()))
            })
        };
        let thread = std::thread::Builder::new().name("pipelines".into()).spawn(work).ok()?;
        Some(Self { orders: Some(orders), not_begun, finished, thread: Some(thread) })
    }

    pub fn order(&self, key: Key) {
        _ = self.orders.as_ref().map(|orders| orders.send(key));
    }

    /// Takes an order back, unless work on it has begun.
    pub fn cancel(&self, key: Key) -> bool {
        let waiting: Vec<_> = self.not_begun.try_iter().collect();
        waiting.iter().filter(|&&other| other != key).for_each(|&other| self.order(other));
        waiting.contains(&key)
    }
}

impl Drop for CompileThread {
    /// A driver must not be left compiling while the process exits.
    fn drop(&mut self) {
        self.orders = None;
        self.not_begun.try_iter().for_each(drop);
        _ = self.thread.take().map(JoinHandle::join);
    }
}
