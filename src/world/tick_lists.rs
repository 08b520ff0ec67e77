//! Who ticks, in which group, and how far each has come in this frame.

use rustc_hash::FxHashMap;

use super::{
    Object,
    ordered_set::OrderedSet,
    tick::{Tick, TickGroup},
};
use crate::command::{Handle, HandleTable};

/// How far a tick has come in the frame of its stamp.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// Its prerequisites are being run.
    Waiting,
    /// A prerequisite is in a later group than this one.
    PutOff(TickGroup),
    Done,
}

pub(super) struct Entry {
    pub object: Object,
    pub settings: Tick,
    /// Whether its owner is in play, and if a component, registered and active.
    pub is_ready: bool,
    /// The groups whose lists name it. A list drops it when it finds it no longer belongs.
    pub listed: [bool; 4],
    pub stamp: (u64, Progress),
    /// `None` before its first run.
    pub since_last_run: Option<f32>,
    /// Boxed, since few have any.
    pub prerequisites: Option<Box<OrderedSet<Object>>>,
}

impl Entry {
    pub(super) fn is_on(&self) -> bool {
        self.is_ready && self.settings.is_enabled
    }

    pub(super) fn progress(&self, frame: u64) -> Option<Progress> {
        (self.stamp.0 == frame).then_some(self.stamp.1)
    }
}

#[derive(Default)]
pub(super) struct Ticks {
    pub entries: HandleTable<Entry>,
    pub keys: FxHashMap<Object, Handle>,
    pub lists: [Vec<Handle>; 4],
    /// The group that is running, or has just ended.
    pub group: Option<TickGroup>,
    /// Those that came too late for their own group, or were put off from it.
    pub late: Vec<Handle>,
    pub put_off: Vec<Handle>,
    /// The ticks that wait for prerequisites, and how far each has come among them.
    pub waiting: Vec<(Handle, usize)>,
}

impl Ticks {
    pub fn remove(&mut self, object: Object) {
        if let Some(key) = self.keys.remove(&object) {
            self.entries.remove(key);
        }
    }

    pub fn end_frame(&mut self) {
        self.group = None;
    }

    pub(super) fn edit(&mut self, object: Object, settings: Tick, is_ready: bool, edit: impl FnOnce(&mut Entry)) {
        let new = || Entry {
            object,
            settings,
            is_ready,
            listed: [false; 4],
            stamp: (0, Progress::Done),
            since_last_run: None,
            prerequisites: None,
        };
        let key = *self.keys.entry(object).or_insert_with(|| self.entries.insert(new()));
        let entry = &mut self.entries[key.index];
        edit(entry);
        let group = entry.settings.group;
        if entry.is_on() && !std::mem::replace(&mut entry.listed[group as usize], true) {
            self.lists[group as usize].push(key);
            if self.group.is_some_and(|running| group <= running) {
                self.late.push(key);
            }
        }
    }
}
