//! New surfaces for the render thread, made on the window's thread as macOS and Windows want.

use std::{
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, ThreadId},
};

use super::FrameCallbacks;

#[derive(Default)]
enum Order<S> {
    #[default]
    None,
    Placed,
    Ready(S),
    Failed(String),
}

/// The render thread orders a surface and comes back for it. It never waits, since the window's thread may be waiting
/// for it.
pub(crate) struct SurfaceSource<S = wgpu::Surface<'static>> {
    order: Mutex<Order<S>>,
    make: Box<dyn Fn() -> Result<S, String> + Send + Sync>,
    window_thread: ThreadId,
    /// Has the window's thread call [`Self::serve`]. Without it, the renderer's owner does.
    wake: OnceLock<Box<dyn Fn() + Send + Sync>>,
    /// On Wayland, if the window's thread passes them on.
    pub frame_callbacks: OnceLock<FrameCallbacks>,
}

impl<S> SurfaceSource<S> {
    /// Call it on the window's thread.
    pub fn new(make: impl Fn() -> Result<S, String> + Send + Sync + 'static) -> Self {
        Self {
            order: Mutex::default(),
            make: Box::new(make),
            window_thread: thread::current().id(),
            wake: OnceLock::new(),
            frame_callbacks: OnceLock::new(),
        }
    }

    #[cfg(any(feature = "window", test))]
    pub fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        _ = self.wake.set(Box::new(wake));
    }

    fn order(&self) -> MutexGuard<'_, Order<S>> {
        self.order.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn request(&self) {
        let mut order = self.order();
        if matches!(*order, Order::None) {
            *order = Order::Placed;
            self.wake.get().into_iter().for_each(|wake| wake());
        }
    }

    /// The new surface, if it is ready. Otherwise one is ordered.
    pub fn take(&self) -> Option<S> {
        let mut order = self.order();
        match std::mem::take(&mut *order) {
            Order::Ready(surface) => return Some(surface),
            other => *order = other,
        }
        drop(order);
        self.request();
        None
    }

    /// Makes the surface that has been ordered, if any.
    pub fn serve(&self) {
        let mut order = self.order();
        if matches!(*order, Order::Placed) {
            *order = (self.make)().map_or_else(Order::Failed, Order::Ready);
        }
    }

    /// The part of the renderer's owner, once a frame. Returns why the last surface could not be made.
    pub fn tend(&self) -> Option<String> {
        // With no way to the window's thread, only AppKit forbids making it here.
        let is_allowed = thread::current().id() == self.window_thread || !cfg!(target_vendor = "apple");
        if self.wake.get().is_none() && is_allowed {
            self.serve();
        }
        let mut order = self.order();
        match std::mem::take(&mut *order) {
            Order::Failed(why) => return Some(why),
            other => *order = other,
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| scope.spawn(work).join().unwrap())
    }

    #[test]
    fn a_surface_is_made_on_the_windows_thread_and_ordered_again_after_a_failure() {
        let has_failed = AtomicBool::new(false);
        let source = SurfaceSource::new(move || match has_failed.swap(true, Ordering::Relaxed) {
            false => Err("the window is busy".into()),
            true => Ok(thread::current().id()),
        });
        let (waker, wakes) = crossbeam_channel::unbounded();
        source.set_waker(move || waker.send(()).unwrap());

        for failure in [Some("the window is busy"), None] {
            assert_eq!(elsewhere(|| (source.take(), source.tend(), source.take())), (None, None, None));
            assert_eq!(wakes.try_iter().count(), 1);
            source.serve();
            assert_eq!(elsewhere(|| source.tend()).as_deref(), failure);
        }
        assert_eq!(elsewhere(|| source.take()), Some(thread::current().id()));
    }

    #[test]
    fn without_an_event_loop_of_ours_the_renderers_owner_makes_it() {
        let source = SurfaceSource::new(|| Ok(thread::current().id()));
        assert_eq!((elsewhere(|| source.take()), source.tend()), (None, None));
        assert_eq!(elsewhere(|| source.take()), Some(thread::current().id()));
    }
}
