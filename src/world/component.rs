use std::ops::{Deref, DerefMut};

use super::{
    EndPlayReason, InstancedMesh, Particles, RenderState, SkeletalMesh, StaticMesh, ThisComponent, Tick,
    components::{Camera, SceneComponent},
    this::KEPT,
};
use crate::{
    animation::Animator,
    asset::{Decal, Light, PointCloud},
};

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

impl<C: Component> Deref for ThisComponent<'_, C> {
    type Target = C;

    #[inline]
    fn deref(&self) -> &C {
        self.world.classes.get(self.world.components[self.id().0.index].value).expect(KEPT)
    }
}

impl<C: Component> DerefMut for ThisComponent<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut C {
        let component = self.id().0.index;
        self.world.touch(component).expect(KEPT)
    }
}

impl Component for Light {
    const HAS_HOOKS: bool = false;

    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::Light(*self))
    }
}

impl Component for SceneComponent {
    const HAS_HOOKS: bool = false;
}

impl Component for Camera {
    const HAS_HOOKS: bool = false;
}

impl Component for Animator {
    const HAS_HOOKS: bool = false;
}

impl Component for StaticMesh {
    const HAS_HOOKS: bool = false;

    #[inline]
    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::StaticMesh(self))
    }
}

impl Component for InstancedMesh {
    const HAS_HOOKS: bool = false;

    #[inline]
    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::InstancedMesh(self))
    }
}

impl Component for SkeletalMesh {
    const HAS_HOOKS: bool = false;

    #[inline]
    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::SkeletalMesh(self))
    }
}

impl Component for Particles {
    const HAS_HOOKS: bool = false;

    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::Particles(self))
    }
}

impl Component for Decal {
    const HAS_HOOKS: bool = false;

    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::Decal(self))
    }
}

impl Component for PointCloud {
    const HAS_HOOKS: bool = false;

    fn render_state(&mut self) -> Option<RenderState<'_>> {
        Some(RenderState::Points(self))
    }
}
