use std::ops::{Deref, DerefMut};

use super::{ActorId, EndPlayReason, Impact, ThisActor, Tick, hook::Hook, this::KEPT};

/// A game's own kind of actor. The hooks are in the order in which they run, and all are optional.
///
/// In a class that extends its parent, a hook that is not overridden is the parent's.
///
/// `()` is the actor that is nothing but its components.
pub trait Actor: Sized + 'static {
    /// When and how often [`tick`](Self::tick) runs at first.
    const TICK: Tick = Tick::EVERY_FRAME;

    /// A type that overrides no hook can clear this, and is then never called.
    const HAS_HOOKS: bool = true;

    /// Adds the components that the actor is born with. None is registered yet.
    fn create_components(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::CreateComponents);
    }

    /// Just before its components register.
    fn pre_register_all_components(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::PreRegisterAllComponents);
    }

    /// It has been spawned. A deferred spawn stops after this.
    fn post_actor_created(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::PostActorCreated);
    }

    /// In place of `post_actor_created`, for an actor that was placed in a map.
    fn post_load(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::PostLoad);
    }

    /// Its values are final. In a world that is still loading, it stops after this.
    fn on_construction(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::OnConstruction);
    }

    /// Just before its components initialize.
    fn pre_initialize_components(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::PreInitializeComponents);
    }

    /// It is fully formed.
    fn post_initialize_components(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::PostInitializeComponents);
    }

    /// Play begins for it, after it has for its components.
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::BeginPlay);
    }

    /// Runs each frame, with the seconds since it last ran. Without an override, the actor leaves the tick lists.
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if !this.inherit(Hook::Tick(seconds)) {
            this.stop_ticking();
        }
    }

    /// A character or a simulated body has run into it, or it, being one, into something. The impact is on the other.
    fn hit(this: &mut ThisActor<'_, Self>, impact: Impact) {
        this.inherit(Hook::Hit(impact));
    }

    /// A collider of its own and one of the other's have come to overlap. One of the two is a trigger.
    fn begin_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        this.inherit(Hook::BeginOverlap(other));
    }

    /// They have parted, or the other's is gone.
    fn end_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        this.inherit(Hook::EndOverlap(other));
    }

    /// Play ends for it, before it does for its components. It runs once for each `begin_play`.
    fn end_play(this: &mut ThisActor<'_, Self>, reason: EndPlayReason) {
        this.inherit(Hook::EndPlay(reason));
    }

    /// It is being destroyed. Its components are still registered, and other actors still attached.
    fn destroyed(this: &mut ThisActor<'_, Self>) {
        this.inherit(Hook::Destroyed);
    }
}

impl Actor for () {
    const HAS_HOOKS: bool = false;
}

impl<A: Actor> Deref for ThisActor<'_, A> {
    type Target = A;

    #[inline]
    fn deref(&self) -> &A {
        self.world.classes.get(self.world.actor_value::<A>(self.id().0.index)).expect(KEPT)
    }
}

impl<A: Actor> DerefMut for ThisActor<'_, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut A {
        let mut value = self.world.actor_value::<A>(self.id().0.index);
        self.world.classes.get_mut(&mut value).expect(KEPT)
    }
}
