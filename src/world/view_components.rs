//! The components that change the world's views: [`Fog`], [`Sky`] and [`PostProcess`].

use super::{
    ActorId, Camera, Component, ComponentId, PostProcess, RenderState, ThisComponent, Tick, World, WorldWarning,
    scene_link::SkyCache, slots::Flags,
};
use crate::{
    asset::Sky,
    command::{Background, CommandError, Fog, View, Writer, checks::check_effects},
};

macro_rules! view_components {
    ($($(#[$doc:meta])* $name:ty { $($more:item)* })*) => {$(
        $(#[$doc])*
        impl Component for $name {
            const TICK: Tick = Tick::DISABLED;

            fn on_register(this: &mut ThisComponent<'_, Self>) {
                let id = this.id();
                this.world.scene.iter_mut().for_each(|link| link.view_components.push(id));
                // With links, its changes are never sent as a plain move, and so pass through `send_view_component`.
                this.world.links_mut(id.0.index);
                this.world.mark(id.0.index, Flags::TOUCHED);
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
    /// Gives a view the world's [`Fog`], [`Sky`] and [`PostProcess`] components, but for hidden and invalid ones.
    /// [`view`](Self::view) does this by itself. A changed sky counts from the next `send_render_updates`.
    pub fn apply_view_components(&self, view: &mut View) {
        self.apply_view_components_with(view, |actor| !self.has_camera(actor));
    }

    pub(crate) fn has_camera(&self, actor: ActorId) -> bool {
        self.find_component::<Camera>(actor).is_some()
    }

    /// `counts` says whether an actor's [`PostProcess`] is for this view.
    pub(crate) fn apply_view_components_with(&self, view: &mut View, counts: impl Fn(ActorId) -> bool) {
        for id in self.shown_view_components().filter(|id| self.view_component_mistake(id.0.index).is_none()) {
            view.fog = self.component::<Fog>(id).ok().copied().or(view.fog);
            if let Ok(post_process) = self.component::<PostProcess>(id)
                && counts(self.actor_id(self.actor_at(id.0.index)))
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
        self.scene
            .iter()
            .flat_map(|link| &link.view_components)
            .copied()
            .filter(|id| self.components.get(id.0).is_some() && !self.is_hidden(id.0.index))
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

    /// What a view would be refused for, if it had this component.
    fn view_component_mistake(&self, component: u32) -> Option<CommandError> {
        let value = self.components[component].value;
        let (fog, post) = (self.classes.get::<Fog>(value), self.classes.get::<PostProcess>(value));
        if let Some(Err(error)) = post.map(|post| check_effects(&post.effects)) {
            return Some(error);
        }
        let (exposure, lens) = post.map(|post| (post.auto_exposure, post.depth_of_field)).unwrap_or_default();
        View::effects_mistake(fog.copied(), exposure, lens).map(CommandError::BadNumber)
    }

    /// Checks a component that has changed. Turns a sky's light to its sun's direction, whatever was sent of the
    /// component's own rotation.
    pub(super) fn send_view_component(&self, writer: &mut Writer, component: u32) -> Result<(), CommandError> {
        self.view_component_mistake(component).map_or(Ok(()), Err)?;
        let slot = &self.components[component];
        let Some(sky) = self.classes.get::<Sky>(slot.value).filter(|_| slot.proxy_kind.is_some()) else {
            return Ok(());
        };
        writer.set_transform(slot.proxy, sky.sun_transform())
    }
}
