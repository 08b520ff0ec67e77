use std::sync::Arc;

use glam::Vec3;

use crate::{
    asset::Environment,
    class::Classes,
    command::{Background, View},
    world::Component,
};

/// The component of a map's first actor. All of its fields but the environment are properties, which the map's scene
/// sets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldSettings {
    /// The class of mode, in place of the project's default.
    pub mode: Option<String>,
    /// In m/s².
    pub gravity: f32,
    /// A character below this height has fallen out of the world.
    pub kill_y: f32,
    /// The light from the sky. With none, it is [`Environment::studio`].
    pub environment: Option<Arc<Environment>>,
    /// A linear colour behind everything. With none, a map's own environment shows, or a pale blue.
    pub background: Option<[f32; 3]>,
    /// As [`View::exposure`].
    pub exposure: f32,
    /// As [`View::bloom`].
    pub bloom: f32,
}

impl Component for WorldSettings {
    const HAS_HOOKS: bool = false;
}

impl WorldSettings {
    pub(super) fn register(classes: &mut Classes) {
        let settings = Self {
            mode: None,
            gravity: 9.8,
            kill_y: -100.0,
            environment: None,
            background: None,
            exposure: 1.0,
            bloom: 0.0,
        };
        classes
            .variant("WorldSettings", "Actor")
            .component(settings, Default::default())
            .property("mode", |own: &mut Self| &mut own.mode)
            .property("gravity", |own: &mut Self| &mut own.gravity)
            .property("kill_y", |own: &mut Self| &mut own.kill_y)
            .property("background", |own: &mut Self| &mut own.background)
            .property("exposure", |own: &mut Self| &mut own.exposure)
            .property("bloom", |own: &mut Self| &mut own.bloom);
    }

    pub(crate) fn light(&self, view: &mut View, studio: &Arc<Environment>) {
        // A sky component has given the view its environment already.
        let environment = view.environment.take().or(self.environment.clone());
        view.background = match (self.background, &environment) {
            (Some(color), _) => Background::Color(color.into()),
            (None, Some(_)) => Background::Environment,
            (None, None) => Background::Color(Vec3::new(0.35, 0.5, 0.7)),
        };
        view.environment = environment.or(Some(studio.clone()));
        (view.exposure, view.bloom) = (self.exposure.clamp(0.0, 1e9), self.bloom.clamp(0.0, 1.0));
    }
}
