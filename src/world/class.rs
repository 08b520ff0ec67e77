//! Each type of actor or component has a class: a dense store of its values, and a way to call its hooks.

use std::any::{Any, TypeId, type_name};

use rustc_hash::FxHashMap;

use super::{RenderState, StaticMesh, Tick, hook::Hook, shared_meshes::SharedMeshes};
use crate::command::{Handle, ProxyKind};

/// Where an actor's or a component's own value is.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub(super) struct Value {
    item: u32,
    class: u16,
}

/// Added to a key of the shared meshes, to tell it from an item of the class's own store.
const SHARED: u32 = 1 << 31;

impl Value {
    /// That of all actors of the type `()`.
    pub const UNIT: Self = Self { item: 0, class: 0 };

    pub fn item(self) -> usize {
        self.item as usize
    }

    #[inline]
    pub fn item_of(self, class: u16) -> Option<usize> {
        (self.class == class).then_some(self.item as usize)
    }

    /// Its key among the shared meshes, if it is one.
    #[inline]
    pub fn shared_mesh(self) -> Option<u32> {
        self.item.checked_sub(SHARED)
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
    #[inline(always)]
    fn insert(&mut self, value: T) -> u32 {
        let Some(item) = self.free.pop() else {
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
    /// Of each item that has a mesh proxy: its key in the mesh handles.
    pub primitive_keys: Vec<u32>,
    pub render_state: fn(&mut dyn AnyStore, u32) -> Option<RenderState<'_>>,
    /// Whether it activates by itself, and whether it wants to be initialized.
    pub initialization: fn(&mut dyn AnyStore, u32) -> (bool, bool),
}

impl<W> Class<W> {
    pub(super) fn new<T: 'static>(tick: Tick, hooks: Option<HookFn<W>>) -> Self {
        let store = Box::new(Store::<T> { items: Vec::new(), free: Vec::new() });
        Self {
            primitive_keys: Vec::new(),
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
    pub shared_meshes: SharedMeshes,
}

impl<W> Classes<W> {
    pub fn new() -> Self {
        let mut classes =
            Self { classes: Vec::new(), keys: FxHashMap::default(), shared_meshes: SharedMeshes::default() };
        let unit = classes.key::<()>(true, || Class::new::<()>(Tick::DISABLED, None));
        classes.store_mut(unit).insert(());
        classes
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
        if TypeId::of::<T>() == TypeId::of::<()>() && class == Value::UNIT.class {
            return Value::UNIT;
        }
        Value { item: self.store_mut::<T>(class).insert(value), class }
    }

    /// The same, but a static mesh that is like others shares their value.
    #[inline(always)]
    pub fn insert_shared<T: 'static>(&mut self, class: u16, value: T) -> Value {
        let mut value = Some(value);
        let mesh = (&mut value as &mut dyn Any).downcast_mut::<Option<StaticMesh>>();
        match mesh.and_then(|mesh| self.shared_meshes.share(mesh)) {
            Some(key) => Value { item: SHARED + key, class },
            None => self.insert(class, value.expect("only what is shared is taken")),
        }
    }

    /// Gives a shared mesh's user a copy of its own, which it may change.
    #[inline]
    pub fn unshare(&mut self, value: &mut Value) {
        if let Some(key) = value.shared_mesh() {
            let (primitive_key, mesh) = (self.shared_meshes[key].primitive_key, self.shared_meshes.copy(key));
            self.shared_meshes.release(key);
            *value = self.insert(value.class, mesh);
            self.set_primitive_key(*value, primitive_key);
        }
    }

    /// Of a value that has a proxy of this kind. It is no key if that has no mesh.
    #[inline(always)]
    pub fn primitive_key(&self, value: Value, kind: ProxyKind) -> u32 {
        match value.shared_mesh() {
            Some(key) => self.shared_meshes[key].primitive_key,
            None if kind.has_mesh() => self.class(value).primitive_keys[value.item()],
            None => u32::MAX,
        }
    }

    #[inline]
    pub fn set_primitive_key(&mut self, value: Value, primitive_key: u32) {
        if let Some(key) = value.shared_mesh() {
            self.shared_meshes[key].primitive_key = primitive_key;
            return;
        }
        let keys = &mut self.classes[usize::from(value.class)].primitive_keys;
        if value.item() >= keys.len() {
            keys.resize(value.item() + 1, 0);
        }
        keys[value.item()] = primitive_key;
    }

    #[inline(always)]
    pub fn remove(&mut self, value: Value) {
        match value.shared_mesh() {
            Some(key) => self.shared_meshes.release(key),
            None if value.class == Value::UNIT.class => {}
            None => self.classes[usize::from(value.class)].store.remove(value.item),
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
        if let Some(key) = value.shared_mesh() {
            return (&self.shared_meshes[key].mesh as &dyn Any).downcast_ref();
        }
        (&*self.class(value).store as &dyn Any).downcast_ref::<Store<T>>()?.items[value.item()].as_ref()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self, value: &mut Value) -> Option<&mut T> {
        self.unshare(value);
        item_mut(&mut *self.classes[usize::from(value.class)].store, value.item)
    }

    /// Whoever changes a mesh through it must [`unshare`](Self::unshare) that first.
    #[inline]
    pub fn render_state(&mut self, value: Value) -> Option<RenderState<'_>> {
        if let Some(key) = value.shared_mesh() {
            return Some(RenderState::StaticMesh(&mut self.shared_meshes[key].mesh));
        }
        let class = &mut self.classes[usize::from(value.class)];
        (class.render_state)(&mut *class.store, value.item)
    }

    #[inline]
    pub fn initialization(&mut self, value: Value) -> (bool, bool) {
        if value.shared_mesh().is_some() {
            return (true, true);
        }
        let class = &mut self.classes[usize::from(value.class)];
        (class.initialization)(&mut *class.store, value.item)
    }
}
