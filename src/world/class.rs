//! Each type of actor or component has a class: a dense store of its values, and a way to call its hooks.

use std::any::{Any, TypeId, type_name};

use rustc_hash::FxHashMap;

use super::{RenderState, Tick, hook::Hook};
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

pub(super) trait AnyStore: Any {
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
pub(super) fn item_mut<T: 'static>(store: &mut dyn AnyStore, item: u32) -> Option<&mut T> {
    (store as &mut dyn Any).downcast_mut::<Store<T>>()?.items[item as usize].as_mut()
}

/// `W` is the world, which owns the classes.
pub(super) type HookFn<W> = fn(&mut W, Handle, Hook);

pub(super) struct Class<W> {
    pub name: &'static str,
    pub type_id: TypeId,
    pub tick: Tick,
    pub hooks: Option<HookFn<W>>,
    pub store: Box<dyn AnyStore>,
    pub is_shared: bool,
    pub render_state: fn(&mut dyn AnyStore, u32) -> Option<RenderState<'_>>,
    /// Whether it activates by itself, and whether it wants to be initialized.
    pub initialization: fn(&mut dyn AnyStore, u32) -> (bool, bool),
}

impl<W> Class<W> {
    pub(super) fn new<T: 'static>(tick: Tick, hooks: Option<HookFn<W>>) -> Self {
        let store = Box::new(Store::<T> { items: Vec::new(), free: Vec::new() });
        Self {
            is_shared: Store::<T>::IS_SHARED,
            name: short_name::<T>(),
            type_id: TypeId::of::<T>(),
            tick,
            hooks,
            store,
            render_state: |_, _| None,
            initialization: |_, _| (false, false),
        }
    }
}

/// A type's name without its module.
pub(crate) fn short_name<T>() -> &'static str {
    let name = type_name::<T>();
    let path = &name[..name.find('<').unwrap_or(name.len())];
    &name[path.rfind(':').map_or(0, |colon| colon + 1)..]
}

pub(super) struct Classes<W> {
    classes: Vec<Class<W>>,
    /// One type may be both an actor and a component.
    keys: FxHashMap<(TypeId, bool), u16>,
}

impl<W> Classes<W> {
    pub fn new() -> Self {
        Self { classes: Vec::new(), keys: FxHashMap::default() }
    }

    pub(super) fn key<T: 'static>(&mut self, is_actor: bool, class: impl FnOnce() -> Class<W>) -> u16 {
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
    pub fn class(&self, value: Value) -> &Class<W> {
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
    pub fn initialization(&mut self, value: Value) -> (bool, bool) {
        let class = &mut self.classes[usize::from(value.class)];
        (class.initialization)(&mut *class.store, value.item)
    }
}
