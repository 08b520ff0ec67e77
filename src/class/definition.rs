//! One class: its defaults, its properties and what it derives from.

use std::{
    any::{Any, TypeId},
    rc::Rc,
};

use glam::Vec3;
use serde_json::Value;

use super::{
    ClassError, Defaults,
    defaults::{DefaultValue, Lineage},
    nearest,
    property::Property,
};
use crate::world::{ActorId, Hook, Shape, World, short_name};

#[derive(Clone)]
pub(crate) struct Class {
    pub name: &'static str,
    pub defaults: Defaults,
    /// The shape that needs room when one is spawned, and where in the actor its centre is.
    pub footprint: fn(&Defaults) -> Option<(Shape, Vec3)>,
    /// The type that the hooks of its role were made for, unless they suit any.
    pub role_type: Option<TypeId>,
    /// The table of those hooks.
    pub role_hooks: Option<&'static dyn Any>,
    /// Whether a game's class of the same name takes its place. A built-in class that is newer than some games does.
    pub yields_name: bool,
    pub lineage: Rc<Lineage>,
    pub(super) is_abstract: bool,
    pub(super) properties: Vec<Property>,
}

impl Class {
    pub fn part_mut<Part: Any>(&mut self) -> Result<&mut Part, ClassError> {
        self.defaults.get_mut().ok_or(ClassError::NoPart { class: self.name, part: short_name::<Part>() })
    }

    /// Sets a property in a copy of its defaults.
    pub fn set(&self, defaults: &mut Defaults, name: &str, value: &Value) -> Result<(), ClassError> {
        let property = self.properties.iter().find(|property| property.name == name);
        let set = property.and_then(|property| (property.set)(defaults, value)).ok_or_else(|| {
            let others = self.properties.iter().map(|property| property.name).filter(|&other| other != name);
            ClassError::UnknownProperty { class: self.name, name: name.into(), nearest: nearest(name, others) }
        })?;
        set.map_err(|why| ClassError::BadValue { class: self.name, name: name.into(), why })
    }

    pub fn add_base_hooks(&mut self, hooks: fn(&mut World, ActorId, Hook)) {
        Rc::make_mut(&mut self.lineage).base_hooks.push(hooks);
    }

    pub fn is_a(&self, name: &str) -> bool {
        self.lineage.names.contains(&name)
    }

    pub(super) fn value_type(&self) -> TypeId {
        (&*self.defaults.value as &dyn Any).type_id()
    }

    /// Its own type, and then those that it extends.
    pub(super) fn value_types(&self) -> impl Iterator<Item = TypeId> {
        [&self.defaults.value].into_iter().chain(&self.defaults.inherited).map(|value| (&**value as &dyn Any).type_id())
    }

    /// Gives a copy of a parent class a value of its own, and keeps the parent's. The error is a reason for refusing.
    pub(super) fn extend_with(&mut self, value: Box<dyn DefaultValue>) -> Result<(), String> {
        let own_type = (&*value as &dyn Any).type_id();
        if !value.has_hooks() {
            return Err("it extends its parent, so its type must leave HAS_HOOKS on".into());
        }
        if self.value_types().any(|inherited| inherited == own_type) {
            return Err("it extends a class that already has a value of its type".into());
        }
        Rc::make_mut(&mut self.lineage).parent_roles.extend(self.role_hooks.map(|hooks| (own_type, hooks)));
        let parent = std::mem::replace(&mut self.defaults.value, value);
        self.defaults.inherited.insert(0, parent);
        Ok(())
    }

    /// The same, but drops the parent's value, and all that the parent has inherited.
    pub(super) fn replace_with(&mut self, value: Box<dyn DefaultValue>) {
        (self.defaults.value, self.defaults.inherited) = (value, Vec::new());
        Rc::make_mut(&mut self.lineage).parent_roles.clear();
    }
}
