//! How a class says what it replicates.

use std::{any::Any, rc::Rc};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Condition, Replication, Rpc,
    schema::{Field, Handler, MOST_FIELDS, Schema},
};
use crate::{
    asset::Transform,
    class::{Class, ClassBuilder, ClassError, Unknown},
    world::{Actor, ActorId, Component, ThisActor, ThisComponent, World},
};

fn replication_of(class: &mut Class) -> Result<&mut Replication, ClassError> {
    if class.defaults.get::<Replication>().is_none() {
        class.defaults.add(Replication::new(), Transform::IDENTITY);
        class.add_base_hooks(super::proxies::base_hooks);
    }
    class.part_mut()
}

impl<A> ClassBuilder<'_, A> {
    /// Makes the class replicate, and changes how. Its other network functions do the first by themselves.
    pub fn replicates(self, change: impl FnOnce(&mut Replication) + 'static) -> Self {
        self.edit(|class| replication_of(class).map(change))
    }

    /// Has the server keep a field of a part the same on clients. It may hold [`ActorId`]s.
    pub fn replicated<Part: Any, T>(self, name: &'static str, field: fn(&mut Part) -> &mut T) -> Self
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + 'static,
    {
        self.replicated_when(Condition::Always, name, field)
    }

    /// The same, for some clients or at some times only.
    pub fn replicated_when<Part: Any, T>(
        self,
        condition: Condition,
        name: &'static str,
        field: fn(&mut Part) -> &mut T,
    ) -> Self
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + 'static,
    {
        self.defaults(|_: &mut Part| {}).edit_schema(move |schema| {
            schema.fields.push(Field { name, condition, access: Rc::new(field), on_rep: Vec::new() });
            (schema.fields.len() > MOST_FIELDS).then(|| format!("it replicates more than {MOST_FIELDS} properties"))
        })
    }

    pub(crate) fn raw_on_rep(self, name: &'static str, hook: impl Fn(&mut World, ActorId) + 'static) -> Self {
        self.edit_schema(move |schema| match schema.fields.iter().rposition(|field| field.name == name) {
            Some(index) => {
                schema.fields[index].on_rep.push(Rc::new(hook));
                None
            }
            None => Some(format!(
                "it has {}",
                Unknown::among("replicated property", name, schema.fields.iter().map(|field| field.name))
            )),
        })
    }

    pub(crate) fn raw_rpc<T: DeserializeOwned + 'static>(
        self,
        rpc: Rpc<T>,
        run: impl Fn(&mut World, ActorId, T) + 'static,
    ) -> Self {
        self.handler(Handler::new(rpc, |_, _| true, run))
    }

    /// As [`on_rep`](Self::on_rep), for the actor's first component of a type.
    pub fn component_on_rep<C: Component>(self, name: &'static str, hook: fn(&mut ThisComponent<'_, C>)) -> Self {
        self.defaults(|_: &mut C| {}).raw_on_rep(name, move |world, actor| with_component(world, actor, "on_rep", hook))
    }

    /// As [`rpc`](Self::rpc), for the actor's first component of a type. The call is made on the actor.
    pub fn component_rpc<C: Component, T: DeserializeOwned + 'static>(
        self,
        rpc: Rpc<T>,
        run: fn(&mut ThisComponent<'_, C>, T),
    ) -> Self {
        let has_part = |world: &World, actor| world.find_component::<C>(actor).is_some();
        self.defaults(|_: &mut C| {}).handler(Handler::new(rpc, has_part, move |world, actor, arguments| {
            with_component(world, actor, rpc.name(), |this| run(this, arguments))
        }))
    }

    fn handler(self, handler: Handler) -> Self {
        self.edit_schema(move |schema| {
            match schema.rpcs.iter_mut().find(|inherited| inherited.name == handler.name) {
                Some(inherited) => *inherited = handler,
                None => schema.rpcs.push(handler),
            }
            (schema.rpcs.len() > 256).then(|| "it has more than 256 calls".into())
        })
    }

    /// Makes a name a part of what client and server must agree on.
    pub(crate) fn agreed_name(self, name: &'static str) -> Self {
        self.edit_schema(move |schema| {
            schema.names.push(name);
            None
        })
    }

    /// The edit returns what is wrong, if anything.
    fn edit_schema(self, edit: impl FnOnce(&mut Schema) -> Option<String> + 'static) -> Self {
        self.edit(|class| {
            let wrong = edit(Rc::make_mut(&mut replication_of(class)?.schema));
            wrong.map_or(Ok(()), |why| Err(ClassError::Invalid { class: class.name, why }))
        })
    }
}

impl<A: Actor> ClassBuilder<'_, A> {
    /// Runs on a client when a replicated property has changed there. For first values, that is before `begin_play`.
    pub fn on_rep(self, name: &'static str, hook: fn(&mut ThisActor<'_, A>)) -> Self {
        self.raw_on_rep(name, move |world, actor| with_this(world, actor, "on_rep", hook))
    }

    /// Says what a remote call does. It replaces a parent class's call of the same name.
    pub fn rpc<T: DeserializeOwned + 'static>(self, rpc: Rpc<T>, run: fn(&mut ThisActor<'_, A>, T)) -> Self {
        let has_part = |world: &World, actor| world.actor::<A>(actor).is_some();
        self.handler(Handler::new(rpc, has_part, move |world, actor, arguments| {
            with_this(world, actor, rpc.name(), |this| run(this, arguments))
        }))
    }
}

/// A child class that replaces its parent's type has no `A`, and so skips the hook.
fn with_this<A: Actor>(
    world: &mut World,
    actor: ActorId,
    name: &'static str,
    hook: impl FnOnce(&mut ThisActor<'_, A>),
) {
    if world.actor::<A>(actor).is_some() {
        world.log_hook(actor, name);
        world.guarded(|world| hook(&mut ThisActor::new(world, actor)));
    }
}

fn with_component<C: Component>(
    world: &mut World,
    actor: ActorId,
    name: &'static str,
    hook: impl FnOnce(&mut ThisComponent<'_, C>),
) {
    if let Some(component) = world.find_component::<C>(actor).filter(|&component| world.is_alive(component)) {
        world.log_hook(actor, name);
        world.guarded(|world| hook(&mut ThisComponent::new(world, component)));
    }
}
