//! Events that any code can subscribe to.

use std::collections::VecDeque;

use super::{Console, ControllerId, Url};
use crate::world::World;

/// Something that the engine or the framework did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GameEvent {
    /// The engine, game instance, viewport client and first local player exist.
    PostEngineInit,
    /// A frame is about to start.
    BeginFrame,
    /// It has been sent to the renderer.
    EndFrame,
    /// The engine is about to exit. The world is still whole.
    PreExit,
    /// It has exited. Nothing comes after this.
    PostExit,
    /// This is about to be loaded, and the old world is still whole.
    PreLoadMap(Url),
    /// A map of this name has been loaded.
    PostLoadMap(String),
    /// A new world has its map and its subsystems.
    WorldInit,
    /// It is about to begin play.
    WorldBeginPlay,
    /// Its actors have ended.
    WorldCleanup,
    /// This sublevel is in play.
    LevelShown(String),
    /// It no longer is.
    LevelHidden(String),
    /// A player has joined.
    PostLogin(ControllerId),
    /// One is leaving.
    Logout(ControllerId),
    /// A URL, a map or a connection has failed, for this reason.
    Failure(String),
    /// Something was worked around.
    Warning(String),
    /// A line for the console.
    Message(String),
}

impl GameEvent {
    /// As the log of hooks has it. Those of each frame, and texts, are not logged.
    fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::PostEngineInit => "post_engine_init",
            Self::PreExit => "pre_exit",
            Self::PreLoadMap(_) => "pre_load_map",
            Self::PostLoadMap(_) => "post_load_map",
            Self::WorldInit => "world_init",
            Self::WorldBeginPlay => "world_begin_play",
            Self::WorldCleanup => "world_cleanup",
            Self::LevelShown(_) => "level_shown",
            Self::LevelHidden(_) => "level_hidden",
            Self::PostLogin(_) => "post_login_event",
            Self::Logout(_) => "logout_event",
            Self::Failure(_) => "failure",
            Self::BeginFrame | Self::EndFrame | Self::PostExit | Self::Warning(_) | Self::Message(_) => return None,
        })
    }
}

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
