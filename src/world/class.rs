//! Each type of actor or component has a class: a dense store of its values, and a way to call its hooks.

use std::any::{Any, TypeId, type_name};

use rustc_hash::FxHashMap;

use super::{
    Actor, Component, RenderState, Tick, World,
    hooks::{self, Hook},
};
use crate::command::Handle;

/// Where an actor's or a component's own value is.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub(super) struct Value {
    item: u32,
    class: u16,
}

impl Value {
    pub fn item(self) -> usize {
        self.item as usize
    }

    #[inline]
    pub fn item_of(self, class: u16) -> Option<usize> {
        (self.class == class).then_some(self.item as usize)
    }
}

pub(super) struct Store<T> {
    pub items: Vec<Option<T>>,
    free: Vec<u32>,
}

trait AnyStore: Any {
    fn remove(&mut self, item: u32);
}

impl<T> Store<T> {
    /// Values with nothing to them, such as `()`, all share the first item.
    const IS_SHARED: bool = size_of::<T>() == 0 && !std::mem::needs_drop::<T>();

    #[inline(always)]
    fn insert(&mut self, value: T) -> u32 {
        let reused = if Self::IS_SHARED { (!self.items.is_empty()).then_some(0) } else { self.free.pop() };
        let Some(item) = reused else {
            self.items.push(Some(value));
            return self.items.len() as u32 - 1;
        };
        self.items[item as usize] = Some(value);
        item
    }
}

impl<T: 'static> AnyStore for Store<T> {
    fn remove(&mut self, item: u32) {
        self.items[item as usize] = None;
        self.free.push(item);
    }
}

#[inline]
fn item_mut<T: 'static>(store: &mut dyn AnyStore, item: u32) -> Option<&mut T> {
    (store as &mut dyn Any).downcast_mut::<Store<T>>()?.items[item as usize].as_mut()
}

pub(super) type HookFn = fn(&mut World, Handle, Hook);

pub(super) struct Class {
    pub name: &'static str,
    type_id: TypeId,
    pub tick: Tick,
    pub hooks: Option<HookFn>,
    store: Box<dyn AnyStore>,
    is_shared: bool,
    render_state: fn(&mut dyn AnyStore, u32) -> Option<RenderState<'_>>,
    /// Whether it activates by itself, and whether it wants to be initialized.
    wishes: fn(&mut dyn AnyStore, u32) -> (bool, bool),
}

impl Class {
    fn new<T: 'static>(tick: Tick, hooks: Option<HookFn>) -> Self {
        let store = Box::new(Store::<T> { items: Vec::new(), free: Vec::new() });
        Self {
            is_shared: Store::<T>::IS_SHARED,
            name: short_name::<T>(),
            type_id: TypeId::of::<T>(),
            tick,
            hooks,
            store,
            render_state: |_, _| None,
            wishes: |_, _| (false, false),
        }
    }
}

/// A type's name without its module.
pub(crate) fn short_name<T>() -> &'static str {
    let name = type_name::<T>();
    let path = &name[..name.find('<').unwrap_or(name.len())];
    &name[path.rfind(':').map_or(0, |colon| colon + 1)..]
}

#[derive(Default)]
pub(super) struct Classes {
    classes: Vec<Class>,
    /// One type may be both an actor and a component.
    keys: FxHashMap<(TypeId, bool), u16>,
}

impl Classes {
    pub fn of_actor<A: Actor>(&mut self) -> u16 {
        self.key::<A>(true, || Class::new::<A>(A::TICK, A::HAS_HOOKS.then_some(hooks::call_actor::<A>)))
    }

    pub fn of_component<C: Component>(&mut self) -> u16 {
        self.key::<C>(false, || Class {
            render_state: |store, item| item_mut::<C>(store, item)?.render_state(),
            wishes: |store, item| {
                item_mut::<C>(store, item)
                    .map_or((false, false), |value| (value.auto_activate(), value.wants_initialize_component()))
            },
            ..Class::new::<C>(C::TICK, C::HAS_HOOKS.then_some(hooks::call_component::<C>))
        })
    }

    fn key<T: 'static>(&mut self, is_actor: bool, class: impl FnOnce() -> Class) -> u16 {
        *self.keys.entry((TypeId::of::<T>(), is_actor)).or_insert_with(|| {
            self.classes.push(class());
            (self.classes.len() - 1) as u16
        })
    }

    #[inline]
    pub fn store_mut<T: 'static>(&mut self, class: u16) -> &mut Store<T> {
        (&mut *self.classes[usize::from(class)].store as &mut dyn Any)
            .downcast_mut()
            .expect("the class is of this type")
    }

    #[inline(always)]
    pub fn insert<T: 'static>(&mut self, class: u16, value: T) -> Value {
        Value { item: self.store_mut::<T>(class).insert(value), class }
    }

    #[inline(always)]
    pub fn remove(&mut self, value: Value) {
        let class = &mut self.classes[usize::from(value.class)];
        if !class.is_shared {
            class.store.remove(value.item);
        }
    }

    #[inline]
    pub fn class(&self, value: Value) -> &Class {
        &self.classes[usize::from(value.class)]
    }

    #[inline]
    pub fn is<T: 'static>(&self, value: Value) -> bool {
        self.class(value).type_id == TypeId::of::<T>()
    }

    /// `None` if it is of another type.
    #[inline]
    pub fn get<T: 'static>(&self, value: Value) -> Option<&T> {
        (&*self.class(value).store as &dyn Any).downcast_ref::<Store<T>>()?.items[value.item()].as_ref()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self, value: Value) -> Option<&mut T> {
        item_mut(&mut *self.classes[usize::from(value.class)].store, value.item)
    }

    #[inline]
    pub fn render_state(&mut self, value: Value) -> Option<RenderState<'_>> {
        let class = &mut self.classes[usize::from(value.class)];
        (class.render_state)(&mut *class.store, value.item)
    }

    #[inline]
    pub fn wishes(&mut self, value: Value) -> (bool, bool) {
        let class = &mut self.classes[usize::from(value.class)];
        (class.wishes)(&mut *class.store, value.item)
    }
}
