use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Dead entries are looked for at least this often.
const SWEEP_FRAMES: u32 = 64;

/// The current contents of the assets that were updated in place, by the asset's address.
///
/// An edit lasts as long as its asset, with or without a GPU copy. New copies and snapshots are made from it.
pub struct Edits<Asset, Edit> {
    /// The weak handle keeps the address from being reused.
    entries: FxHashMap<usize, (Weak<Asset>, Edit)>,
    count_after_sweep: usize,
    frames_since_sweep: u32,
}

impl<Asset, Edit> Default for Edits<Asset, Edit> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), count_after_sweep: 0, frames_since_sweep: 0 }
    }
}

impl<Asset, Edit> Edits<Asset, Edit> {
    pub fn get(&self, asset: &Arc<Asset>) -> Option<&Edit> {
        self.entries.get(&Arc::as_ptr(asset).addr()).map(|(_, edit)| edit)
    }

    pub fn get_or_insert_with(&mut self, asset: &Arc<Asset>, first: impl FnOnce() -> Edit) -> &mut Edit {
        &mut self.entries.entry(Arc::as_ptr(asset).addr()).or_insert_with(|| (Arc::downgrade(asset), first())).1
    }

    pub fn iter(&self) -> impl Iterator<Item = (Arc<Asset>, &Edit)> {
        self.entries.values().filter_map(|(asset, edit)| Some((asset.upgrade()?, edit)))
    }

    /// Call it once a frame. Now and then it drops the edits of dead assets, so that the cost is spread thin.
    pub fn free_unused(&mut self) {
        self.frames_since_sweep += 1;
        if self.frames_since_sweep >= SWEEP_FRAMES || self.entries.len() > self.count_after_sweep * 2 {
            self.entries.retain(|_, (asset, _)| asset.strong_count() > 0);
            (self.count_after_sweep, self.frames_since_sweep) = (self.entries.len(), 0);
        }
    }
}
