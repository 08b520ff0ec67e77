//! Questions to the render thread, whose answers come later.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Hit, IdImage, Image, Region, View};

/// An answer that is on its way. The renderer delivers it in `end_frame`, `poll` or `flush`, once the device has
/// finished the frame in which it was asked for. Dropping it drops the answer. One for which the device has no memory
/// gets none, and [`SceneError::OutOfMemory`](super::SceneError::OutOfMemory) is reported.
#[derive(Debug)]
#[must_use]
pub struct Request<T>(Arc<Mutex<Option<T>>>);

impl<T> Request<T> {
    pub(super) fn pair() -> [Self; 2] {
        let slot = Arc::<Mutex<_>>::default();
        [Self(slot.clone()), Self(slot)]
    }

    /// The answer, once. It never waits.
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn give(&self, answer: T) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(answer);
    }
}

/// The writer's end of a request.
#[derive(Debug)]
pub(crate) enum Reply {
    Pixels(Request<Image>),
    Ids(Request<IdImage>),
    Pick(Request<Option<Hit>>),
}

pub(crate) enum Answer {
    Pixels(Image),
    Ids(Box<IdImage>),
}

impl Reply {
    pub fn give(self, answer: Answer) {
        match (self, answer) {
            (Self::Pixels(request), Answer::Pixels(image)) => request.give(image),
            (Self::Ids(request), Answer::Ids(ids)) => request.give(*ids),
            (Self::Pick(request), Answer::Ids(ids)) => request.give(ids.hit(ids.region.origin)),
            _ => unreachable!("a read is answered in its own kind"),
        }
    }
}

/// The packet's end of a request.
#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub number: u64,
    pub view: View,
    /// With none, the picture is read.
    pub ids: Option<Region>,
}
