//! The materials that a scene's instances use, and the list of them that each instance has for its sections.

use std::ops::Range;

use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::{
    arena::{Arena, Pool, records_for},
    material_record::{MaterialRecord, TILE_SLOTS, Traits, emitted_power, needs_draw},
};
use crate::{
    command::SceneError,
    render::{
        gpu::Gpu,
        resources::{Materials, TextureAtlas},
        shading::Layers,
    },
};

/// Each bin is a draw in each wave. Materials past this many have only their factors.
const MAX_BINS: usize = 4096;
const LARGEST_TILE: u32 = 1024;

/// The key of each section's material.
pub type MaterialKeys = SmallVec<[u32; 4]>;

#[derive(Default)]
struct Entry {
    record: u32,
    users: u32,
    /// That of its material when it was written.
    revision: Option<u64>,
    bin: Option<usize>,
    textures: [Option<u32>; 2],
    power: f32,
}

/// What a refresh has found.
#[derive(Clone, Copy, Default)]
pub struct MaterialChanges {
    pub any: bool,
    /// Some material emits more or less than it did.
    pub emission: bool,
    /// Some material emits that did not.
    pub new_emitter: bool,
}

pub struct MaterialTable {
    entries: FxHashMap<u32, Entry>,
    /// Each with its records and its count of users.
    lists: FxHashMap<MaterialKeys, (Range<u32>, u32)>,
    emptied: Vec<MaterialKeys>,
    records: Pool<4>,
    /// The key of each material that needs a draw.
    pub bins: Slab<u32>,
    pub atlas: TextureAtlas,
    /// All that any of its materials has had.
    pub layers: Layers,
    /// That of all materials at the last refresh, unless one has been added since.
    revision: Option<u64>,
}

impl MaterialTable {
    pub fn new() -> Self {
        Self {
            entries: FxHashMap::default(),
            lists: FxHashMap::default(),
            emptied: Vec::new(),
            records: Pool::default(),
            bins: Slab::new(),
            atlas: TextureAtlas::new(LARGEST_TILE),
            layers: Layers::default(),
            revision: None,
        }
    }

    /// Adds a user to a list, and returns its first record.
    pub fn acquire(&mut self, arena: &mut Arena, keys: &MaterialKeys) -> Result<u32, SceneError> {
        if let Some((records, users)) = self.lists.get_mut(keys) {
            *users += 1;
            return Ok(records.start);
        }
        self.records.reserve(arena, keys.len())?;
        let records = arena.allocate(records_for::<u32>(keys.len()))?;
        let share = |&key: &u32| {
            let entry =
                self.entries.entry(key).or_insert_with(|| Entry { record: self.records.take(), ..Entry::default() });
            entry.users += 1;
            entry.record
        };
        arena.write(records.start, &keys.iter().map(share).collect::<MaterialKeys>());
        self.lists.insert(keys.clone(), (records.clone(), 1));
        self.revision = None;
        Ok(records.start)
    }

    pub fn release(&mut self, keys: &MaterialKeys) {
        let (_, users) = self.lists.get_mut(keys).expect("it was acquired");
        *users -= 1;
        if *users == 0 {
            self.emptied.push(keys.clone());
        }
    }

    /// Frees what has no user, and writes the materials that are new or have changed.
    pub fn refresh(
        &mut self,
        gpu: &mut Gpu,
        arena: &mut Arena,
        materials: &Materials,
        sampler: &wgpu::Sampler,
    ) -> MaterialChanges {
        self.free_unused(arena);
        let mut changes = MaterialChanges::default();
        if self.revision.replace(materials.revision) == Some(materials.revision) {
            return changes;
        }
        let mut stale: Vec<_> = self.entries.iter_mut().collect();
        stale.retain(|(key, entry)| entry.revision != Some(materials.held[**key].revision));
        // All are taken out before any is put back, since a key may have come to stand for another texture.
        stale.iter().flat_map(|(_, entry)| entry.textures).flatten().for_each(|texture| self.atlas.remove(texture));
        for (&key, entry) in stale {
            let (held, values) = (&materials.held[key], materials.values(key));
            let (surface, is_new) = (held.variant.surface, entry.revision.replace(held.revision).is_none());
            let (traits, power) = (Traits::of(values, surface), emitted_power(values, surface));
            entry.bin.take().into_iter().for_each(|bin| _ = self.bins.remove(bin));
            entry.bin = (needs_draw(values, surface) && self.bins.len() < MAX_BINS).then(|| self.bins.insert(key));
            entry.textures = [0, 1].map(|tile| held.texture(TILE_SLOTS[tile]).filter(|_| traits.tiles()[tile]));
            entry.textures.into_iter().flatten().for_each(|texture| self.atlas.add(texture));
            arena.set(entry.record, MaterialRecord::new(values, traits, entry.bin));

            self.layers.switches |= surface.layers.switches;
            changes.any = true;
            changes.emission |= power != entry.power;
            changes.new_emitter |= !is_new && entry.power == 0.0 && power > 0.0;
            entry.power = power;
        }
        self.atlas.update(gpu, &materials.textures, sampler);
        for entry in self.entries.values().filter(|entry| entry.textures != [None; 2]) {
            let mut record: MaterialRecord = arena.get(entry.record);
            record.tiles = entry.textures.map(|texture| self.atlas.packed_tile(texture));
            arena.set(entry.record, record);
        }
        changes
    }

    fn free_unused(&mut self, arena: &mut Arena) {
        for keys in self.emptied.drain(..) {
            if self.lists.get(&keys).is_none_or(|(_, users)| *users > 0) {
                continue;
            }
            self.lists.remove(&keys).into_iter().for_each(|(records, _)| arena.free(records));
            for key in keys {
                let entry = self.entries.get_mut(&key).expect("its list holds it");
                entry.users -= 1;
                if entry.users == 0 {
                    self.records.give_back(entry.record);
                    entry.bin.into_iter().for_each(|bin| _ = self.bins.remove(bin));
                    entry.textures.into_iter().flatten().for_each(|texture| self.atlas.remove(texture));
                    self.entries.remove(&key);
                }
            }
        }
    }
}
