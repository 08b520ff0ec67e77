//! What outlives maps: the engine, the game instance, the viewport client, local players and subsystems.

use std::{
    any::Any,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use crate::{
    class::{ClassError, Classes, nearest},
    command::{Handle, HandleTable},
    world::World,
};

/// Names an object that is no actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectKey(Handle);

impl Default for ObjectKey {
    fn default() -> Self {
        Self(Handle { index: u32::MAX, generation: 0 })
    }
}

#[derive(Clone, Copy)]
pub(super) struct ObjectClass {
    pub name: &'static str,
    pub hooks: &'static dyn Any,
    pub make: fn() -> Box<dyn Any>,
}

#[derive(Default)]
pub(crate) struct Objects {
    classes: Vec<ObjectClass>,
    all: HandleTable<(ObjectClass, Box<dyn Any>)>,
    /// Freed between frames, since a hook of theirs may be running.
    retired: Vec<ObjectKey>,
}

impl Objects {
    pub fn register<T: Default + 'static, Hooks: Any>(
        classes: &mut Classes,
        name: &'static str,
        hooks: &'static Hooks,
    ) {
        let class = ObjectClass { name, hooks, make: || Box::new(T::default()) };
        classes.others.push(Box::new(move |world| world.resource_mut::<Self>().classes.push(class)));
    }

    pub fn create<Hooks: Any>(world: &mut World, name: &str) -> Result<ObjectKey, ClassError> {
        let of_role = world.resource_mut::<Self>().classes.iter().filter(|class| class.hooks.is::<Hooks>());
        let class = of_role.clone().rfind(|class| class.name == name).copied();
        let unknown =
            || ClassError::UnknownClass { name: name.into(), nearest: nearest(name, of_role.map(|class| class.name)) };
        let class = class.ok_or_else(unknown)?;
        Ok(Self::insert(world, class))
    }

    pub(super) fn insert(world: &mut World, class: ObjectClass) -> ObjectKey {
        ObjectKey(world.resource_mut::<Self>().all.insert((class, (class.make)())))
    }

    pub fn enter<Hooks: Any>(world: &mut World, key: ObjectKey, hook: &'static str) -> Option<&'static Hooks> {
        let (class, _) = *world.resource::<Self>()?.all.get(key.0)?;
        world.log_call(None, class.name, hook);
        class.hooks.downcast_ref()
    }

    pub fn get<T: Any>(world: &World, key: ObjectKey) -> Option<&T> {
        world.resource::<Self>()?.all.get(key.0)?.1.downcast_ref()
    }

    pub fn get_mut<T: Any>(world: &mut World, key: ObjectKey) -> Option<&mut T> {
        world.resource_mut::<Self>().all.get_mut(key.0)?.1.downcast_mut()
    }

    pub fn retire(world: &mut World, key: ObjectKey) {
        world.resource_mut::<Self>().retired.push(key);
    }

    pub fn free_retired(&mut self) {
        self.retired.drain(..).for_each(|key| _ = self.all.remove(key.0));
    }
}

/// What the hook of an object that is no actor has in place of `self`: it dereferences to the object, and holds the
/// world.
pub struct ThisObject<'w, T> {
    /// The current world. During boot and between maps it has no actors.
    pub world: &'w mut World,
    key: ObjectKey,
    value: PhantomData<T>,
}

impl<'w, T> ThisObject<'w, T> {
    pub(crate) fn new(world: &'w mut World, key: ObjectKey) -> Self {
        Self { world, key, value: PhantomData }
    }

    pub(crate) fn id(&self) -> ObjectKey {
        self.key
    }

    /// The class of an object has no parent.
    pub(crate) fn parent_role<Hooks>(&self) -> Option<&'static Hooks> {
        None
    }
}

const KEPT: &str = "an object outlives its hooks";

impl<T: Any> Deref for ThisObject<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        Objects::get(self.world, self.key).expect(KEPT)
    }
}

impl<T: Any> DerefMut for ThisObject<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        Objects::get_mut(self.world, self.key).expect(KEPT)
    }
}
