//! The classes that a world knows.

use std::{
    any::{Any, TypeId},
    rc::Rc,
};

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{ActorInfo, ClassError, Classes, Defaults, builder::Declared, nearest, property::Property};
use crate::world::{ActorId, Collider, Hook, Shape, World, short_name};

#[derive(Clone)]
pub(crate) struct Class {
    pub name: &'static str,
    pub defaults: Defaults,
    /// The shape that needs room when one is spawned, and where in the actor its centre is.
    pub footprint: fn(&Defaults) -> Option<(Shape, Vec3)>,
    /// The type that the hooks of its role were made for, unless they suit any.
    pub role_type: Option<TypeId>,
    pub base_hooks: Vec<fn(&mut World, ActorId, Hook)>,
    pub(super) parent: Option<Rc<Class>>,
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

    pub fn is_a(&self, name: &str) -> bool {
        std::iter::successors(Some(self), |class| class.parent.as_deref()).any(|class| class.name == name)
    }

    fn value_type(&self) -> TypeId {
        (&*self.defaults.value as &dyn Any).type_id()
    }
}

pub(crate) struct ClassTable(pub FxHashMap<&'static str, Rc<Class>>);

impl Default for ClassTable {
    fn default() -> Self {
        let first_solid = |defaults: &Defaults| {
            let mut components = defaults.components.iter().map(|component| component.value());
            components.find_map(|(value, at)| {
                let solid = value.downcast_ref::<Collider>().filter(|collider| !collider.is_trigger)?;
                Some((solid.shape.clone(), at.translation))
            })
        };
        let actor = Class {
            name: "Actor",
            defaults: Defaults { value: Box::new(()), components: Vec::new(), info: ActorInfo::default() },
            footprint: first_solid,
            role_type: None,
            base_hooks: Vec::new(),
            parent: None,
            is_abstract: false,
            properties: vec![Property::new("tag", |info: &mut ActorInfo| &mut info.tag)],
        };
        Self([(actor.name, Rc::new(actor))].into_iter().collect())
    }
}

impl ClassTable {
    pub fn get(&self, name: &str) -> Result<&Rc<Class>, ClassError> {
        self.0
            .get(name)
            .ok_or_else(|| ClassError::UnknownClass { name: name.into(), nearest: nearest(name, self.0.keys()) })
    }

    fn build(&mut self, Declared { name, parent, value, edits }: Declared) -> Result<(), ClassError> {
        let invalid = |why: String| ClassError::Invalid { class: name, why };
        if self.0.contains_key(name) {
            return Err(invalid("another has its name".into()));
        }
        let parent = self.get(parent).map_err(|error| invalid(error.to_string()))?.clone();
        let mut class = Class { name, is_abstract: false, parent: Some(parent.clone()), ..Class::clone(&parent) };
        if let Some(value) = value.filter(|value| (&**value as &dyn Any).type_id() != parent.value_type()) {
            class.defaults.value = value;
        }
        edits.into_iter().try_for_each(|edit| edit(&mut class))?;
        if class.role_type.is_some_and(|role| role != class.value_type()) {
            return Err(invalid(format!(
                "it has a type of its own, so it needs the function that registered {}",
                parent.name
            )));
        }
        self.0.insert(name, Rc::new(class));
        Ok(())
    }
}

impl World {
    /// Builds each class's defaults, parents first. If one is refused, none is registered.
    pub fn register_classes(&mut self, Classes { mut declared, others }: Classes) -> Result<(), ClassError> {
        let mut table = ClassTable(self.resource_mut::<ClassTable>().0.clone());
        while !declared.is_empty() {
            let has_parent = |class: &Declared| table.0.contains_key(class.parent);
            let is_orphan = |class: &Declared| declared.iter().all(|other| other.name != class.parent);
            let next = declared.iter().position(has_parent).or_else(|| declared.iter().position(is_orphan));
            let class = declared.remove(next.unwrap_or(0));
            self.log_call(None, class.name, "build_defaults");
            table.build(class)?;
        }
        *self.resource_mut() = table;
        others.into_iter().for_each(|register| register(self));
        Ok(())
    }

    /// What an actor of a class starts as.
    pub fn class_defaults(&self, class: &str) -> Option<&Defaults> {
        Some(&self.resource::<ClassTable>()?.0.get(class)?.defaults)
    }

    /// Whether an actor was spawned from this class, or from one that derives from it.
    pub fn is_a(&self, actor: ActorId, class: &str) -> bool {
        self.part::<ActorInfo>(actor).and_then(|info| info.class.as_ref()).is_some_and(|own| own.is_a(class))
    }

    /// The living actors of a class, and of those that derive from it. It visits every actor.
    pub fn actors_of_class<'a>(&'a self, class: &'a str) -> impl Iterator<Item = ActorId> {
        self.actors().filter(move |&actor| self.is_a(actor, class))
    }

    pub(crate) fn class(&mut self, name: &str) -> Result<Rc<Class>, ClassError> {
        self.resource_mut::<ClassTable>().get(name).cloned()
    }

    /// A class that must derive from another.
    pub(crate) fn class_of_kind(&mut self, name: &str, kind: &str) -> Result<Rc<Class>, ClassError> {
        let all = self.resource_mut::<ClassTable>().0.values().filter(|class| class.is_a(kind));
        all.clone().find(|class| class.name == name).cloned().ok_or_else(|| ClassError::UnknownClass {
            name: name.into(),
            nearest: nearest(name, all.map(|class| class.name)),
        })
    }
}
