//! Events that any code can subscribe to.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Console, GameEvent};
use crate::world::World;

/// A subscriber to events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscription(usize);

type Subscriber = Box<dyn FnMut(&mut World, &GameEvent)>;

#[derive(Default)]
struct Events {
    /// A subscriber is out of its place while it runs.
    subscribers: Vec<(Subscription, Option<Subscriber>)>,
    count: usize,
    queue: VecDeque<GameEvent>,
    is_delivering: bool,
    warned: FxHashSet<String>,
}

impl World {
    /// Calls back for every event from now on, across maps. An event that a subscriber causes waits for the current one.
    pub fn subscribe(&mut self, subscriber: impl FnMut(&mut World, &GameEvent) + 'static) -> Subscription {
        let events = self.resource_mut::<Events>();
        events.count += 1;
        events.subscribers.push((Subscription(events.count), Some(Box::new(subscriber))));
        Subscription(events.count)
    }

    /// Ends a subscription.
    pub fn unsubscribe(&mut self, subscription: Subscription) {
        self.resource_mut::<Events>().subscribers.retain(|(own, _)| *own != subscription);
    }

    /// Prints a line on the console.
    pub fn print(&mut self, text: impl ToString) {
        self.broadcast(GameEvent::Message(text.to_string()));
    }

    pub(crate) fn print_warning(&mut self, text: impl ToString) {
        self.broadcast(GameEvent::Warning(text.to_string()));
    }

    /// For what would otherwise be said in every frame.
    pub(crate) fn warn_once(&mut self, text: String) {
        let warned = &mut self.resource_mut::<Events>().warned;
        if warned.len() < 256 && warned.insert(text.clone()) {
            self.print_warning(text);
        }
    }

    pub(crate) fn broadcast(&mut self, event: GameEvent) {
        event.name().into_iter().for_each(|name| self.log_call(None, "Event", name));
        self.resource_mut::<Console>().note(&event);
        let events = self.resource_mut::<Events>();
        events.queue.push_back(event);
        if std::mem::replace(&mut events.is_delivering, true) {
            return;
        }
        while let Some(event) = self.resource_mut::<Events>().queue.pop_front() {
            let mut last = 0;
            while let Some((id, place)) =
                self.resource_mut::<Events>().subscribers.iter_mut().find(|(id, _)| id.0 > last)
            {
                let (id, mut subscriber) = (*id, place.take());
                subscriber.iter_mut().for_each(|subscriber| subscriber(self, &event));
                let subscribers = &mut self.resource_mut::<Events>().subscribers;
                subscribers.iter_mut().filter(|(own, _)| *own == id).for_each(|(_, place)| *place = subscriber.take());
                last = id.0;
            }
        }
        self.resource_mut::<Events>().is_delivering = false;
    }
}
