use std::{
    ops::{Index, IndexMut},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use slab::Slab;

struct Entry<Asset, Copy> {
    /// Holding it keeps its address from being reused.
    asset: Arc<Asset>,
    copy: Copy,
    users: u32,
}

/// One GPU copy of each asset, found by the asset's address, with a count of its users.
pub struct Cache<Asset, Copy> {
    entries: Slab<Entry<Asset, Copy>>,
    keys: FxHashMap<usize, u32>,
}

impl<Asset, Copy> Default for Cache<Asset, Copy> {
    fn default() -> Self {
        Self { entries: Slab::new(), keys: FxHashMap::default() }
    }
}

impl<Asset, Copy> Cache<Asset, Copy> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds a user to the asset's copy, if it has one.
    pub(super) fn share(&mut self, asset: &Arc<Asset>) -> Option<u32> {
        self.key_of(asset).inspect(|&key| self.retain(key))
    }

    pub(super) fn key_of(&self, asset: &Arc<Asset>) -> Option<u32> {
        self.keys.get(&Arc::as_ptr(asset).addr()).copied()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut Copy)> {
        self.entries.iter_mut().map(|(key, entry)| (key as u32, &mut entry.copy))
    }

    /// Takes a new copy, with one user.
    pub(super) fn insert(&mut self, asset: &Arc<Asset>, copy: Copy) -> u32 {
        let key = self.entries.insert(Entry { asset: asset.clone(), copy, users: 1 }) as u32;
        self.keys.insert(Arc::as_ptr(asset).addr(), key);
        key
    }

    pub fn retain(&mut self, key: u32) {
        self.entries[key as usize].users += 1;
    }

    /// Returns the copy if that was its last user.
    pub(super) fn release(&mut self, key: u32) -> Option<Copy> {
        let users = &mut self.entries[key as usize].users;
        *users -= 1;
        (*users == 0).then(|| {
            let entry = self.entries.remove(key as usize);
            self.keys.remove(&Arc::as_ptr(&entry.asset).addr());
            entry.copy
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|(key, _)| key as u32)
    }

    pub(super) fn get_mut(&mut self, key: u32) -> Option<&mut Copy> {
        self.entries.get_mut(key as usize).map(|entry| &mut entry.copy)
    }

    pub fn asset(&self, key: u32) -> &Arc<Asset> {
        &self.entries[key as usize].asset
    }
}

impl<Asset, Copy> IndexMut<u32> for Cache<Asset, Copy> {
    fn index_mut(&mut self, key: u32) -> &mut Copy {
        &mut self.entries[key as usize].copy
    }
}

impl<Asset, Copy> Index<u32> for Cache<Asset, Copy> {
    type Output = Copy;

    fn index(&self, key: u32) -> &Copy {
        &self.entries[key as usize].copy
    }
}
