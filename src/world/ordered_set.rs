//! A set that keeps its order when members are removed, in constant time, and that can be walked by position.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Up to this many places are simply searched. Most sets are that small, and a map for each would only miss the caches.
const FEW: usize = 8;

pub(super) struct OrderedSet<T> {
    /// `None` is where a member was. They are closed up once they are the majority.
    places: SmallVec<[Option<T>; 2]>,
    /// Empty while the places are few.
    place_of: FxHashMap<T, usize>,
    count: usize,
}

impl<T> Default for OrderedSet<T> {
    fn default() -> Self {
        Self { places: SmallVec::new(), place_of: FxHashMap::default(), count: 0 }
    }
}

impl<T: Copy + Eq + Hash> OrderedSet<T> {
    /// Adds a member at the end, or moves it there.
    pub fn push(&mut self, member: T) {
        self.remove(member);
        self.places.push(Some(member));
        self.count += 1;
        self.map_from(if self.place_of.is_empty() { 0 } else { self.places.len() - 1 });
    }

    pub fn remove(&mut self, member: T) {
        let Some(place) = self.place_of.remove(&member).or_else(|| self.find(member)) else { return };
        (self.places[place], self.count) = (None, self.count - 1);
        if self.count * 2 < self.places.len() {
            self.retain(|_| true);
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(T) -> bool) {
        if self.places.iter().all(|place| place.is_some_and(&is_kept)) {
            return;
        }
        // One by one, since clearing a map costs as much as the most that it has held.
        self.places.iter().flatten().for_each(|member| _ = self.place_of.remove(member));
        self.places.retain(|place| place.is_some_and(&is_kept));
        self.count = self.places.len();
        self.map_from(0);
    }

    fn find(&self, member: T) -> Option<usize> {
        match self.places.len() {
            ..=FEW => self.places.iter().position(|&place| place == Some(member)),
            _ => self.place_of.get(&member).copied(),
        }
    }

    fn map_from(&mut self, first: usize) {
        if self.places.len() > FEW {
            let places = self.places[first..].iter().zip(first..);
            self.place_of.extend(places.filter_map(|(&member, place)| Some((member?, place))));
        }
    }

    #[cfg(feature = "physics")]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.places.iter().flatten().copied()
    }

    /// The members that `other` lacks.
    #[cfg(feature = "physics")]
    pub fn difference(&self, other: &Self) -> impl Iterator<Item = T> {
        self.iter().filter(|&member| other.find(member).is_none())
    }

    /// The first member at or after a position, and the position after it.
    pub fn next_from(&self, position: usize) -> Option<(T, usize)> {
        self.places.get(position..)?.iter().zip(position + 1..).find_map(|(&place, next)| Some((place?, next)))
    }
}
