use std::{any::Any, marker::PhantomData, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Class, ClassError,
    defaults::{DefaultValue, Unborn},
    property::Property,
};
use crate::{
    asset::{Model, Transform},
    world::{Actor, ActorId, Component, Hook, World, short_name},
};

type Edit = Box<dyn FnOnce(&mut Class) -> Result<(), ClassError>>;
type Registration = Box<dyn FnOnce(&mut World)>;

/// A class that has been named, and whose defaults are not built yet.
pub(super) struct Declared {
    pub name: &'static str,
    pub parent: &'static str,
    /// `None` keeps its parent's type.
    pub value: Option<Box<dyn DefaultValue>>,
    pub edits: Vec<Edit>,
    /// Whether it keeps its parent's value beside its own, if it has said.
    pub extends: Option<bool>,
}

/// All that one module registers. Nothing is checked until [`World::register_classes`], so the order is free.
///
/// Every class derives from `Actor` in the end. The gameplay framework adds functions for its own kinds.
#[derive(Default)]
pub struct Classes {
    pub(super) declared: Vec<Declared>,
    /// What the layers above register that is no class of actor.
    pub(crate) others: Vec<Registration>,
}

impl Classes {
    /// A class whose actors are of type `A`. Its value starts as its parent's if that is an `A` too, and else as
    /// `A::default()`. See [`ClassBuilder::extends_parent`] for keeping a parent of another type.
    pub fn actor<A: Actor + Clone + Default>(
        &mut self,
        name: &'static str,
        parent: &'static str,
    ) -> ClassBuilder<'_, A> {
        self.declare(name, parent, Some(Box::new(A::default())))
    }

    /// A class with its parent's type and hooks, and other defaults.
    pub fn variant(&mut self, name: &'static str, parent: &'static str) -> ClassBuilder<'_, ()> {
        self.declare(name, parent, None)
    }

    fn declare<A>(
        &mut self,
        name: &'static str,
        parent: &'static str,
        value: Option<Box<dyn DefaultValue>>,
    ) -> ClassBuilder<'_, A> {
        let declared = self.declared.push_mut(Declared { name, parent, value, edits: Vec::new(), extends: None });
        ClassBuilder { declared, actor: PhantomData }
    }
}

/// Describes one class. A *part* is the actor's own or inherited value, or its first component of a type.
pub struct ClassBuilder<'a, A> {
    declared: &'a mut Declared,
    actor: PhantomData<A>,
}

impl<A> ClassBuilder<'_, A> {
    /// Keeps the parent's value beside the class's own, with its properties, replication, calls and `on_rep`s.
    ///
    /// Each hook that the class's type does not override is the parent's, and so is `TICK`. An override reaches the
    /// parent through [`as_parent`](crate::world::This::as_parent).
    pub fn extends_parent(self) -> Self {
        self.declared.extends = Some(true);
        self
    }

    /// Drops all of that, as a class with a type of its own does by default, but without the warning.
    pub fn replaces_parent(self) -> Self {
        self.declared.extends = Some(false);
        self
    }

    /// Changes the defaults of a part.
    pub fn defaults<Part: Any>(self, change: impl FnOnce(&mut Part) + 'static) -> Self {
        self.edit(|class| class.part_mut().map(change))
    }

    /// Changes the default of a property.
    pub fn set(self, property: &'static str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.edit(move |class| {
            let mut defaults = class.defaults.clone();
            class.set(&mut defaults, property, &value).map(|()| class.defaults = defaults)
        })
    }

    /// Gives each actor a copy of a component, at this place in it.
    pub fn component<C: Component + Clone>(self, component: C, transform: Transform) -> Self {
        self.change(move |class| class.defaults.add(component, transform))
    }

    /// Gives each actor a model, at this place in it.
    pub fn model(self, model: &Arc<Model>, transform: Transform) -> Self {
        let model = Unborn::model(model.clone(), transform);
        self.change(|class| class.defaults.components.push(Box::new(model)))
    }

    /// Names a field of a part, for maps to set.
    pub fn property<Part: Any, T: DeserializeOwned + 'static>(
        self,
        name: &'static str,
        field: fn(&mut Part) -> &mut T,
    ) -> Self {
        self.edit(move |class| {
            class.part_mut::<Part>()?;
            class.properties.retain(|inherited| inherited.name != name);
            class.properties.push(Property::new(name, field));
            Ok(())
        })
    }

    /// Makes it a class to derive from only.
    pub fn make_abstract(self) -> Self {
        self.change(|class| class.is_abstract = true)
    }

    /// Runs before each of an actor's own hooks, for this class and those that derive from it.
    pub(crate) fn base_hooks(self, hooks: fn(&mut World, ActorId, Hook)) -> Self {
        self.change(move |class| class.add_base_hooks(hooks))
    }

    pub(crate) fn change(self, change: impl FnOnce(&mut Class) + 'static) -> Self {
        self.edit(|class| {
            change(class);
            Ok(())
        })
    }

    pub(crate) fn edit(self, edit: impl FnOnce(&mut Class) -> Result<(), ClassError> + 'static) -> Self {
        self.declared.edits.push(Box::new(edit));
        self
    }
}

impl std::fmt::Debug for Classes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.declared.iter().map(|class| class.name)).finish()
    }
}

impl<A> std::fmt::Debug for ClassBuilder<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ClassBuilder<{}>", short_name::<A>())
    }
}
