use super::{EndPlayReason, InstancedMesh, SkeletalMesh, StaticMesh, ThisComponent, Tick};
use crate::asset::Light;

/// What a component's proxy is made from. The world copies the values, and clears their dirty flags.
#[derive(Debug)]
#[non_exhaustive]
pub enum RenderState<'a> {
    /// A static mesh proxy.
    StaticMesh(&'a mut StaticMesh),
    /// An instanced mesh proxy.
    InstancedMesh(&'a mut InstancedMesh),
    /// A skeletal mesh proxy.
    SkeletalMesh(&'a mut SkeletalMesh),
    /// A light proxy.
    Light(Light),
}

/// A part of an actor, with a place of its own. The hooks are in the order in which they run, and all are optional.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Component: Sized + 'static {
    /// When and how often [`tick`](Self::tick) runs at first.
    const TICK: Tick = Tick::EVERY_FRAME;

    /// A type that overrides no hook can clear this, and is then never called but for its render state.
    const HAS_HOOKS: bool = true;

    /// What it renders as, if anything. It is asked when the component registers, and at the end of each frame in
    /// which the component was borrowed mutably.
    fn render_state(&mut self) -> Option<RenderState<'_>> {
        None
    }

    /// Whether initializing activates it.
    fn auto_activate(&self) -> bool {
        true
    }

    /// Whether `initialize_component` and `uninitialize_component` run.
    fn wants_initialize_component(&self) -> bool {
        true
    }

    /// It has joined the world. Its render state is made next.
    fn on_register(this: &mut ThisComponent<'_, Self>) {}

    /// It has become active. Only active components tick.
    fn activate(this: &mut ThisComponent<'_, Self>) {}

    /// Its actor is initializing its components.
    fn initialize_component(this: &mut ThisComponent<'_, Self>) {}

    /// Play begins for it, before it does for its actor.
    fn begin_play(this: &mut ThisComponent<'_, Self>) {}

    /// Runs each frame, with the seconds since it last ran. Without an override, the component leaves the tick lists.
    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        this.stop_ticking();
    }

    /// It has been made inactive.
    fn deactivate(this: &mut ThisComponent<'_, Self>) {}

    /// Play ends for it, after it has for its actor. It runs once for each `begin_play`.
    fn end_play(this: &mut ThisComponent<'_, Self>, reason: EndPlayReason) {}

    /// Undoes `initialize_component`.
    fn uninitialize_component(this: &mut ThisComponent<'_, Self>) {}

    /// It has left the world, and its proxy is gone.
    fn on_unregister(this: &mut ThisComponent<'_, Self>) {}
}
