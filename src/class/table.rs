//! The classes that a world knows.

use std::{
    any::{Any, TypeId},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{
    ActorInfo, Class, ClassError, Classes, Defaults, builder::Declared, defaults::Lineage, nearest, property::Property,
};
use crate::world::{ActorId, Collider, World, WorldWarning};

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
            defaults: Defaults {
                value: Box::new(()),
                inherited: Vec::new(),
                components: Vec::new(),
                info: ActorInfo::default(),
            },
            footprint: first_solid,
            role_type: None,
            role_hooks: None,
            yields_name: false,
            lineage: Rc::new(Lineage { names: vec!["Actor"], base_hooks: Vec::new(), parent_roles: Vec::new() }),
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

    fn build(&mut self, declared: Declared) -> Result<Option<WorldWarning>, ClassError> {
        let Declared { name, parent, value, edits, extends } = declared;
        let invalid = |why: String| ClassError::Invalid { class: name, why };
        if self.0.get(name).is_some_and(|other| !other.yields_name) {
            return Err(invalid("another has its name".into()));
        }
        let parent = self.get(parent).map_err(|error| invalid(error.to_string()))?.clone();
        let mut class = Class { name, is_abstract: false, yields_name: false, ..Class::clone(&parent) };
        Rc::make_mut(&mut class.lineage).names.push(name);
        let value = value.filter(|value| (&**value as &dyn Any).type_id() != parent.value_type());
        let has_parent_value = parent.value_type() != TypeId::of::<()>();
        let is_parent_lost = value.is_some() && has_parent_value && extends.is_none();
        match value {
            Some(value) if extends == Some(true) && has_parent_value => class.extend_with(value).map_err(invalid)?,
            Some(value) => class.replace_with(value),
            None => {}
        }
        edits.into_iter().try_for_each(|edit| edit(&mut class))?;
        if class.role_type.is_some_and(|role| !class.value_types().any(|own| own == role)) {
            return Err(invalid(format!(
                "it has a type of its own, so it needs the function that registered {}, or extends_parent()",
                parent.name
            )));
        }
        self.0.insert(name, Rc::new(class));
        Ok(is_parent_lost.then_some(WorldWarning::ParentLost { class: name, parent: parent.name }))
    }
}

impl World {
    /// Builds each class's defaults, parents first. If one is refused, none is registered.
    pub fn register_classes(&mut self, Classes { mut declared, others }: Classes) -> Result<(), ClassError> {
        let mut table = ClassTable(self.resource_mut::<ClassTable>().0.clone());
        let mut warnings = Vec::new();
        while !declared.is_empty() {
            let is_replaced = |name| declared.iter().any(|other: &Declared| other.name == name);
            let has_parent = |class: &Declared| {
                table.0.get(class.parent).is_some_and(|parent| !parent.yields_name || !is_replaced(parent.name))
            };
            let is_orphan = |class: &Declared| declared.iter().all(|other| other.name != class.parent);
            let next = declared.iter().position(has_parent).or_else(|| declared.iter().position(is_orphan));
            let class = declared.remove(next.unwrap_or(0));
            self.log_call(None, class.name, "build_defaults");
            warnings.extend(table.build(class)?);
        }
        *self.resource_mut() = table;
        warnings.into_iter().for_each(|warning| self.warn(warning));
        others.into_iter().for_each(|register| register(self));
        Ok(())
    }

    /// What an actor of a class starts as.
    pub fn class_defaults(&self, class: &str) -> Option<&Defaults> {
        Some(&self.resource::<ClassTable>()?.0.get(class)?.defaults)
    }

    /// Whether an actor was spawned from this class, or from one that derives from it.
    pub fn is_a(&self, actor: ActorId, class: &str) -> bool {
        self.part::<ActorInfo>(actor)
            .and_then(|info| info.lineage.as_ref())
            .is_some_and(|own| own.names.contains(&class))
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
