//! Users' shaders, as the registry knows them.

use std::{
    hash::{Hash, Hasher},
    num::NonZeroU32,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use rustc_hash::FxHashMap;

use crate::asset;

/// A user's shader. It does not keep the asset alive, so that its pipelines can be freed when that is dropped.
#[derive(Debug)]
pub struct UserShader {
    /// Never used again for another.
    pub id: NonZeroU32,
    pub name: String,
    pub(super) text: Arc<str>,
    /// It keeps the asset's address from being reused.
    pub(super) asset: Weak<asset::Shader>,
    is_refused: AtomicBool,
}

impl UserShader {
    /// Whether the device has refused any of its pipelines. None of them is used then, so that all passes agree.
    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }

    /// Returns whether that is news.
    pub(super) fn refuse(&self) -> bool {
        !self.is_refused.swap(true, Ordering::Relaxed)
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.asset.strong_count() == 0
    }
}

impl PartialEq for UserShader {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for UserShader {}

impl Hash for UserShader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

#[derive(Default)]
pub struct UserShaders {
    /// By the address of their assets.
    ids: FxHashMap<usize, NonZeroU32>,
    shaders: FxHashMap<NonZeroU32, Arc<UserShader>>,
    registered: u32,
    /// How many the device has refused.
    pub refusals: u64,
}

impl UserShaders {
    pub(super) fn refusing(assets: &[Weak<asset::Shader>]) -> Self {
        let mut shaders = Self::default();
        assets.iter().filter_map(Weak::upgrade).for_each(|asset| _ = shaders.register(&asset).refuse());
        shaders
    }

    pub fn register(&mut self, asset: &Arc<asset::Shader>) -> &Arc<UserShader> {
        let id = *self.ids.entry(Arc::as_ptr(asset).addr()).or_insert_with(|| {
            self.registered += 1;
            NonZeroU32::new(self.registered).expect("it has just been raised")
        });
        self.shaders.entry(id).or_insert_with(|| {
            let (name, text) = (asset.name().into(), asset.linked().clone());
            Arc::new(UserShader { id, name, text, asset: Arc::downgrade(asset), is_refused: false.into() })
        })
    }

    /// `None` once it has been refused or dropped.
    pub fn usable(&self, id: NonZeroU32) -> Option<&Arc<UserShader>> {
        self.shaders.get(&id).filter(|shader| !shader.is_refused())
    }

    pub(super) fn free_dropped(&mut self) {
        self.shaders.retain(|_, shader| !shader.is_dropped());
        self.ids.retain(|_, id| self.shaders.contains_key(id));
    }
}
