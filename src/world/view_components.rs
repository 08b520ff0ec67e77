//! The components that change the world's views: [`Fog`], [`Sky`] and [`PostProcess`].

use glam::Affine3A;

use super::{
    Camera, Component, ComponentId, PostProcess, RenderState, ThisComponent, Tick, World, WorldWarning,
    scene_link::SkyCache, slots::Flags,
};
use crate::{
    asset::{Sky, Transform},
    command::{Background, CommandError, Fog, View, Writer},
};

macro_rules! view_components {
    ($($(#[$doc:meta])* $name:ty { $($more:item)* })*) => {$(
        $(#[$doc])*
        impl Component for $name {
            const TICK: Tick = Tick::DISABLED;

            fn on_register(this: &mut ThisComponent<'_, Self>) {
                let id = this.id();
                this.world.scene.iter_mut().for_each(|link| link.view_components.push(id));
                this.world.refresh_sky();
            }

            fn on_unregister(this: &mut ThisComponent<'_, Self>) {
                let id = this.id();
                this.world.scene.iter_mut().for_each(|link| link.view_components.retain(|&listed| listed != id));
            }

            $($more)*
        }
    )*};
}

view_components! {
    /// The fog of the world's views. Its place does not count.
    Fog {}
    PostProcess {}
    /// The environment and background of the world's views, and a sun. Its place and rotation do not count.
    Sky {
        fn render_state(&mut self) -> Option<RenderState<'_>> {
            Some(RenderState::Light(self.sun()))
        }
    }
}

impl World {
    /// Gives a view the world's [`Fog`], [`Sky`] and [`PostProcess`] components, but for hidden ones.
    /// [`view`](Self::view) does this by itself. A changed sky counts from the next `send_render_updates`.
    pub fn apply_view_components(&self, view: &mut View) {
        self.apply_view_components_for(view, None);
    }

    /// `camera_actor` is the actor whose camera the view is from.
    pub(super) fn apply_view_components_for(&self, view: &mut View, camera_actor: Option<u32>) {
        for id in self.shown_view_components() {
            view.fog = self.component::<Fog>(id).ok().copied().or(view.fog);
            let actor = self.components[id.0.index].actor;
            if let Ok(post_process) = self.component::<PostProcess>(id)
                && (camera_actor == Some(actor) || self.find_component::<Camera>(self.actor_id(actor)).is_none())
            {
                post_process.apply(view);
            }
        }
        let cache = self.scene.as_ref().and_then(|link| link.sky.as_ref()).filter(|_| self.shown_sky().is_some());
        if let Some(environment) = cache.and_then(|cache| cache.environment.clone()) {
            (view.environment, view.background) = (Some(environment), Background::Environment);
        }
    }

    fn shown_view_components(&self) -> impl DoubleEndedIterator<Item = ComponentId> {
        self.scene.iter().flat_map(|link| &link.view_components).copied().filter(|id| {
            let slot = self.components.get(id.0);
            slot.is_some_and(|slot| !slot.flags.has(Flags::HIDDEN) && !self.actors[slot.actor].flags.has(Flags::HIDDEN))
        })
    }

    fn shown_sky(&self) -> Option<(ComponentId, Sky)> {
        self.shown_view_components().rev().find_map(|id| Some((id, *self.component::<Sky>(id).ok()?)))
    }

    /// Makes the environment anew if the sky has changed.
    pub(super) fn refresh_sky(&mut self) {
        let shown = self.shown_sky();
        let Some(link) = &mut self.scene else { return };
        // By their bits, so that a sky with NaN is not made again in each frame.
        link.sky.take_if(|cache| shown.is_none_or(|(_, sky)| sky.bits() != cache.sky.bits()));
        let Some((id, sky)) = shown.filter(|_| link.sky.is_none()) else { return };
        if link.sky.insert(SkyCache { sky, environment: sky.environment().ok() }).environment.is_none() {
            self.warn(WorldWarning::Refused { component: id, class: "Sky", error: CommandError::BadNumber("sky") });
        }
    }

    /// Turns a sky's light to its sun's direction, whatever was sent of the component's own rotation.
    pub(super) fn aim_sun(&self, writer: &mut Writer, component: u32) -> Result<(), CommandError> {
        let slot = &self.components[component];
        let Some(sky) = self.classes.get::<Sky>(slot.value).filter(|_| slot.proxy_kind.is_some()) else {
            return Ok(());
        };
        writer.set_transform(slot.proxy, Affine3A::from(Transform::IDENTITY.looking_along(-sky.to_sun())))
    }
}
