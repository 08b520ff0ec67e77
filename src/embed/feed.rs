use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{Joint, ObjectId};
use crate::asset::Transform;

/// The latest transform of each object, and of each of its nodes.
type Latest = FxHashMap<(ObjectId, Option<usize>), Transform>;

/// Moves and poses a [`Scene`](super::Scene)'s objects from any thread.
///
/// Only the latest value for each object and joint is kept until the scene's next update, so it takes no more memory
/// however long that is. Values for objects that are gone are dropped.
#[derive(Clone, Debug, Default)]
pub struct Feed(Arc<Mutex<Latest>>);

impl Feed {
    /// As [`Scene::set_transform`](super::Scene::set_transform).
    pub fn set_transform(&self, object: ObjectId, transform: Transform) {
        self.latest().insert((object, None), transform);
    }

    /// As [`Scene::pose`](super::Scene::pose), for joints that are to change in the same frame.
    pub fn pose(&self, joints: impl IntoIterator<Item = (Joint, Transform)>) {
        self.latest()
            .extend(joints.into_iter().map(|(joint, transform)| ((joint.object, Some(joint.node)), transform)));
    }

    /// How many values are waiting.
    pub fn waiting(&self) -> usize {
        self.latest().len()
    }

    pub(super) fn latest(&self) -> MutexGuard<'_, Latest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
