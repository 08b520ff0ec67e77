use std::hash::{BuildHasher, Hash, Hasher, RandomState};

/// A slot, and which of its successive occupants is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Handle {
    pub index: u32,
    pub generation: u32,
}

impl Handle {
    #[inline]
    pub fn slot(self) -> usize {
        self.index as usize
    }
}

impl Hash for Handle {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(bytemuck::cast(*self));
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Handle);
    )*};
}

handles! {
    /// A set of proxies that a view can draw.
    SceneId,
    /// A mesh that the renderer holds.
    MeshId,
    /// A material that the renderer holds.
    MaterialId,
    /// A primitive, light, emitter or decal in a scene.
    ProxyId,
}

/// What a [`Viewport`](super::Viewport) is known by in packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ViewportId(pub Handle);

/// Mints handles, and keeps a value for each.
///
/// Generations start from a random number, so another table's handle is as stale here as a released one.
#[derive(Debug)]
pub(crate) struct HandleTable<T> {
    slots: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
    first_generation: u32,
}

impl<T> Default for HandleTable<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), first_generation: RandomState::new().hash_one(()) as u32 }
    }
}

impl<T> HandleTable<T> {
    pub fn reserve(&mut self, additional: usize) {
        self.slots.reserve(additional.saturating_sub(self.free.len()));
    }

    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Handle {
        let Some(index) = self.free.pop() else {
            self.slots.push((self.first_generation, Some(value)));
            return Handle { index: self.slots.len() as u32 - 1, generation: self.first_generation };
        };
        let (generation, slot) = &mut self.slots[index as usize];
        *slot = Some(value);
        Handle { index, generation: *generation }
    }

    #[inline(always)]
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let (generation, slot) = self.slots.get_mut(handle.slot()).filter(|slot| slot.0 == handle.generation)?;
        let value = slot.take()?;
        *generation = generation.wrapping_add(1);
        self.free.push(handle.index);
        Some(value)
    }

    /// Removes many, and moves those that were not stale to the start of the list. Returns how many they are.
    #[inline]
    pub fn remove_each<Id: Copy>(&mut self, ids: &mut [Id], handle_of: impl Fn(Id) -> Handle) -> usize {
        let (slots, mut kept) = (&mut self.slots[..], 0);
        for place in 0..ids.len() {
            let handle = handle_of(ids[place]);
            if let Some(slot) =
                slots.get_mut(handle.slot()).filter(|slot| slot.0 == handle.generation && slot.1.is_some())
            {
                *slot = (handle.generation.wrapping_add(1), None);
                (ids[kept], kept) = (ids[place], kept + 1);
            }
        }
        self.free.extend(ids[..kept].iter().map(|&id| handle_of(id).index));
        kept
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.get(handle.slot()).filter(|slot| slot.0 == handle.generation)?.1.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slots.get_mut(handle.slot()).filter(|slot| slot.0 == handle.generation)?.1.as_mut()
    }

    /// Whatever is in a slot now.
    #[inline]
    pub fn at_mut(&mut self, index: u32) -> Option<&mut T> {
        self.slots[index as usize].1.as_mut()
    }

    /// Drops what is in a live slot.
    #[inline(always)]
    pub fn remove_at(&mut self, index: u32) {
        let (generation, slot) = &mut self.slots[index as usize];
        (*generation, *slot) = (generation.wrapping_add(1), None);
        self.free.push(index);
    }

    /// The handle of whatever is in a slot now.
    #[inline]
    pub fn handle_at(&self, index: u32) -> Handle {
        Handle { index, generation: self.slots[index as usize].0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        let slots = self.slots.iter().zip(0..);
        slots
            .filter_map(|((generation, slot), index)| Some((Handle { index, generation: *generation }, slot.as_ref()?)))
    }
}

/// For links between live entries, which need no generation.
impl<T> std::ops::Index<u32> for HandleTable<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.slots[index as usize].1.as_ref().expect("links lead to live slots")
    }
}

impl<T> std::ops::IndexMut<u32> for HandleTable<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.slots[index as usize].1.as_mut().expect("links lead to live slots")
    }
}
