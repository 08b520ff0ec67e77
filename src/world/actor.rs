use super::{ThisActor, Tick};

/// Why play ends for an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndPlayReason {
    /// It was destroyed.
    Destroyed,
    /// Its world is making way for another.
    LevelTransition,
    /// Its level was hidden.
    RemovedFromWorld,
    /// The game is ending.
    Quit,
}

/// A game's own kind of actor. The hooks are in the order in which they run, and all are optional.
///
/// `()` is the actor that is nothing but its components.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Actor: Sized + 'static {
    /// When and how often [`tick`](Self::tick) runs at first.
    const TICK: Tick = Tick::EVERY_FRAME;

    /// A type that overrides no hook can clear this, and is then never called.
    const HAS_HOOKS: bool = true;

    /// Adds the components that the actor is born with. None is registered yet.
    fn create_components(this: &mut ThisActor<'_, Self>) {}

    /// Just before its components register.
    fn pre_register_all_components(this: &mut ThisActor<'_, Self>) {}

    /// It has been spawned. A deferred spawn stops after this.
    fn post_actor_created(this: &mut ThisActor<'_, Self>) {}

    /// In place of `post_actor_created`, for an actor that was placed in a map.
    fn post_load(this: &mut ThisActor<'_, Self>) {}

    /// Its values are final. In a world that is still loading, it stops after this.
    fn on_construction(this: &mut ThisActor<'_, Self>) {}

    /// Just before its components initialize.
    fn pre_initialize_components(this: &mut ThisActor<'_, Self>) {}

    /// It is fully formed.
    fn post_initialize_components(this: &mut ThisActor<'_, Self>) {}

    /// Play begins for it, after it has for its components.
    fn begin_play(this: &mut ThisActor<'_, Self>) {}

    /// Runs each frame, with the seconds since it last ran. Without an override, the actor leaves the tick lists.
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        this.stop_ticking();
    }

    /// Play ends for it, before it does for its components. It runs once for each `begin_play`.
    fn end_play(this: &mut ThisActor<'_, Self>, reason: EndPlayReason) {}

    /// It is being destroyed. Its components are still registered, and other actors still attached.
    fn destroyed(this: &mut ThisActor<'_, Self>) {}
}

impl Actor for () {
    const HAS_HOOKS: bool = false;
}
