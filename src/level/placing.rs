//! From a map's placements to dormant actors.

use std::rc::Rc;

use glam::Affine3A;

use super::{Map, MapError, Placement, effect_keys::is_effect_key, map::Piece};
use crate::{
    animation::{Animator, Playback},
    asset::Transform,
    class::{Class, ClassError, Defaults, Unknown, Value, nearest},
    world::{ActorId, ComponentId, Object, SceneComponent, Spawn, World, WorldError},
};

/// What the reader takes for itself. A key that is left over may be a slip for one of them.
const SCENE_KEYS: &[&str] = &["map_version", "sublevels", "always_loaded", "environment", "collision"];
const NODE_KEYS: &[&str] = &["class", "collision", "mass", "hidden"];

/// A placement that is known to be right.
pub(crate) struct Prepared {
    placement: Placement,
    pub instance: Option<(Rc<Class>, Defaults)>,
}

impl Map {
    /// Checks every class and override, and returns the warnings too. With a class for them, the world settings come
    /// first.
    pub(crate) fn prepare(
        mut self,
        world: &mut World,
        settings_class: Option<&str>,
    ) -> Result<(Vec<Prepared>, Vec<String>), MapError> {
        let overrides = std::mem::take(&mut self.settings);
        let mut pieces: Vec<_> = self.settings_pieces.drain(..).map(|piece| (piece, Transform::IDENTITY)).collect();
        // A sublevel has no settings, so its fog and the like get an actor of their own.
        if settings_class.is_none() && !pieces.is_empty() {
            self.placements.push(Placement { pieces: std::mem::take(&mut pieces), ..Placement::default() });
        }
        let settings =
            settings_class.map(|class| (Placement { overrides, pieces, ..Placement::of_class(class) }, true));
        let placements = std::mem::take(&mut self.placements).into_iter().map(|placement| (placement, false));
        let mut prepared = Vec::new();
        for (mut placement, is_settings) in settings.into_iter().chain(placements) {
            let (place, reserved) = match is_settings {
                true => ("the scene".into(), SCENE_KEYS),
                false => (format!("the node {:?}", placement.name), NODE_KEYS),
            };
            let overrides = std::mem::take(&mut placement.overrides);
            let name = placement.class.as_deref().or((!overrides.is_empty()).then_some("Actor"));
            let found = name.map(|name| world.class(name).and_then(|class| Ok((class.instance()?, class)))).transpose();
            let instance = match found {
                Ok(Some((mut defaults, class))) => {
                    self.apply(&overrides, (&class, &mut defaults), &place, reserved)?;
                    Some((class, defaults))
                }
                Ok(None) => None,
                Err(error) => self.mistake(&place, error).map(|()| None)?,
            };
            prepared.push(Prepared { placement, instance });
        }
        Ok((prepared, self.warnings))
    }

    fn apply(
        &mut self,
        overrides: &[(String, Value)],
        (class, defaults): (&Class, &mut Defaults),
        place: &str,
        reserved: &[&str],
    ) -> Result<(), MapError> {
        for (key, value) in overrides {
            match class.set(defaults, key, value) {
                Ok(()) => {}
                Err(ClassError::UnknownProperty { .. }) if self.lacks_effect_keys && is_effect_key(key) => {
                    self.mistake(place, format_args!("{key} needs the scene's map_version to be 2"))?
                }
                Err(ClassError::UnknownProperty { nearest: own, .. }) => {
                    let nearest = nearest(key, reserved.iter().copied().chain(own.as_deref()));
                    self.mistake(
                        place,
                        format_args!("{} has {}", class.name, Unknown::with("property", key, &nearest)),
                    )?;
                }
                Err(error) => self.mistake(place, error)?,
            }
        }
        Ok(())
    }
}

impl Prepared {
    /// `key` is its level, and its place among that one's actors.
    pub fn place(self, world: &mut World, level: Transform, key: (u16, u32)) -> ActorId {
        let Placement { name, transform, pieces, .. } = self.placement;
        let at = if level == Transform::IDENTITY {
            transform
        } else {
            (Affine3A::from(level) * Affine3A::from(transform)).into()
        };
        let actor = match self.instance {
            Some((class, mut defaults)) => {
                (defaults.info.name, defaults.info.placed) = (name, Some(key));
                world.create_from(class, defaults, at, None).ok()
            }
            None => world.place(Spawn::component(SceneComponent).at(at)).ok(),
        };
        let actor = actor.unwrap_or(ActorId::NONE);
        // It fails only if a hook has destroyed the actor.
        _ = pieces.into_iter().try_for_each(|(piece, at)| add_piece(world, actor.into(), piece, at).map(drop));
        actor
    }
}

fn add_piece(world: &mut World, parent: Object, piece: Piece, at: Transform) -> Result<ComponentId, WorldError> {
    match piece {
        Piece::Collider(collider) => world.add_component(parent, collider, at),
        Piece::Part(content) => world.add_content(parent, content, at, None),
        Piece::Fog(fog) => world.add_component(parent, fog, at),
        Piece::Sky(sky) => world.add_component(parent, sky, at),
        Piece::PostProcess(post_process) => world.add_component(parent, post_process, at),
        Piece::Moving(model, riders) => {
            let animator = world.add_model(parent, &model, at)?;
            world.component_mut::<Animator>(animator)?.play(Playback::looping(&model.clips[0]))?;
            for (node, piece, at) in riders {
                let rider = add_piece(world, animator.into(), piece, at)?;
                world.attach_to_node(rider, animator, node)?;
            }
            Ok(animator)
        }
    }
}
