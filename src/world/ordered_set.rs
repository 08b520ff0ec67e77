//! A set that keeps its order when members are removed, in constant time, and that can be walked by position.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(super) struct OrderedSet<T> {
    /// `None` is where a member was. They are closed up once they are the majority.
    places: Vec<Option<T>>,
    place_of: FxHashMap<T, usize>,
}

impl<T> Default for OrderedSet<T> {
    fn default() -> Self {
        Self { places: Vec::new(), place_of: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> OrderedSet<T> {
    /// Adds a member at the end, or moves it there.
    pub fn push(&mut self, member: T) {
        self.remove(member);
        self.place_of.insert(member, self.places.len());
        self.places.push(Some(member));
    }

    pub fn remove(&mut self, member: T) {
        let Some(place) = self.place_of.remove(&member) else { return };
        self.places[place] = None;
        if self.place_of.len() * 2 < self.places.len() {
            self.retain(|_| true);
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(T) -> bool) {
        if self.places.iter().all(|place| place.is_some_and(&is_kept)) {
            return;
        }
        self.places.iter().flatten().for_each(|member| _ = self.place_of.remove(member));
        self.places.retain(|place| place.is_some_and(&is_kept));
        self.place_of.extend(self.places.iter().flatten().copied().zip(0..));
    }

    #[cfg(feature = "physics")]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.places.iter().flatten().copied()
    }

    /// The members that `other` lacks.
    #[cfg(feature = "physics")]
    pub fn difference(&self, other: &Self) -> impl Iterator<Item = T> {
        self.iter().filter(|member| !other.place_of.contains_key(member))
    }

    /// The first member at or after a position, and the position after it.
    pub fn next_from(&self, position: usize) -> Option<(T, usize)> {
        self.places.get(position..)?.iter().zip(position + 1..).find_map(|(&place, next)| Some((place?, next)))
    }
}
