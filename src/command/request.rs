//! Questions to the render thread, whose answers come later.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Hit, IdImage, Image, Region, SensorImages, SensorRead, View};

/// An answer that is on its way. The renderer delivers it in `end_frame`, `poll` or `flush`, once the device has
/// finished the frame in which it was asked for. Dropping it drops the answer. One for which the device has no memory
/// gets none, and [`SceneError::OutOfMemory`](super::SceneError::OutOfMemory) is reported.
#[derive(Debug)]
#[must_use]
pub struct Request<T>(Arc<Mutex<Option<T>>>, u64);

impl<T> Request<T> {
    pub(super) fn pair(frame: u64) -> [Self; 2] {
        let slot = Arc::<Mutex<_>>::default();
        [Self(slot.clone(), frame), Self(slot, frame)]
    }

    /// The one in which it was asked for.
    pub(crate) fn frame(&self) -> u64 {
        self.1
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
    Sensors(Request<SensorImages>),
}

pub(crate) enum Answer {
    Pixels(Image),
    Ids(Box<IdImage>),
    Sensors(SensorImages),
}

impl Reply {
    pub fn give(self, answer: Answer) {
        match (self, answer) {
            (Self::Pixels(request), Answer::Pixels(image)) => request.give(image),
            (Self::Ids(request), Answer::Ids(ids)) => request.give(*ids),
            (Self::Pick(request), Answer::Ids(ids)) => request.give(ids.hit(ids.region.origin)),
            (Self::Sensors(request), Answer::Sensors(images)) => request.give(images),
            _ => unreachable!("a read is answered in its own kind"),
        }
    }
}

/// The packet's end of a request.
#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub number: u64,
    pub view: View,
    pub subject: Subject,
}

/// What is read of a view.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Pixels,
    Ids(Region),
    Sensors(Arc<SensorRead>),
}
