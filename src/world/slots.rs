//! What the world keeps for every actor and component. What only some need lives in side tables.

use glam::{Affine3, Quat, Vec3};

use super::class::Value;
use crate::{
    asset::Transform,
    command::{ProxyId, ProxyKind},
};

/// In place of an index.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags(u16);

impl Flags {
    pub const HAS_HOOKS: Self = Self(1);
    /// Pending destruction.
    pub const DYING: Self = Self(1 << 1);
    /// Between `begin_play` and `end_play`.
    pub const BEGUN: Self = Self(1 << 2);
    pub const HIDDEN: Self = Self(1 << 3);

    // Of actors.
    pub const HAS_OWNER: Self = Self(1 << 4);
    pub const HAS_TIMERS: Self = Self(1 << 5);
    /// Components that are added to it register at once.
    pub const REGISTERS: Self = Self(1 << 6);

    /// It was spawned from a registered class.
    pub const HAS_CLASS: Self = Self(1 << 7);
    /// Only its server may destroy it.
    pub const PROTECTED: Self = Self(1 << 8);

    // Of components.
    pub const REGISTERED: Self = Self(1 << 4);
    pub const INITIALIZED: Self = Self(1 << 5);
    pub const NEEDS_UNINITIALIZE: Self = Self(1 << 6);
    pub const ACTIVE: Self = Self(1 << 7);
    pub const WATCHED: Self = Self(1 << 8);
    /// An animator in the list of those that were borrowed mutably.
    pub const REPOSED: Self = Self(1 << 9);
    /// An animator in the list of those that play.
    pub const PLAYING: Self = Self(1 << 10);
    /// The renderer refused its proxy, so any change tries again.
    pub const REFUSED: Self = Self(1 << 11);

    // A component with any of these is in the dirty list.
    pub const MOVED: Self = Self(1 << 12);
    pub const TOUCHED: Self = Self(1 << 13);
    pub const POSED: Self = Self(1 << 14);
    pub const REBUILD: Self = Self(1 << 15);
    pub const DIRTY: Self = Self(0xf << 12);

    /// Whether it has any of them.
    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// Returns whether that changed them.
    #[inline]
    pub fn set(&mut self, flags: Self, on: bool) -> bool {
        let old = self.0;
        self.0 = if on { old | flags.0 } else { old & !flags.0 };
        self.0 != old
    }

    /// Clears them, and returns those that were set.
    #[inline]
    pub fn take(&mut self, flags: Self) -> Self {
        let taken = Self(self.0 & flags.0);
        self.set(flags, false);
        taken
    }

    #[inline]
    pub fn when(self, on: bool) -> Self {
        if on { self } else { Self(0) }
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// How far along its life an actor is. A stage is entered before its hooks run, so that none runs twice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Creating,
    Deferred,
    Constructed,
    PreInitialized,
    Initialized,
    Playing,
}

#[derive(Clone, Copy)]
pub(super) struct ActorSlot {
    pub value: Value,
    pub flags: Flags,
    pub stage: Stage,
}

impl ActorSlot {
    /// An actor in play that is only its root.
    pub const PLAIN: Self =
        Self { value: Value::UNIT, flags: Flags(Flags::REGISTERS.0 | Flags::BEGUN.0), stage: Stage::Playing };
}

/// An actor has its root component's index and generation. The column ends after the last actor that is not plain.
#[derive(Default)]
pub(super) struct ActorSlots(Vec<ActorSlot>);

impl ActorSlots {
    #[inline]
    pub fn set_plain(&mut self, actor: u32) {
        if let Some(slot) = self.0.get_mut(actor as usize) {
            *slot = ActorSlot::PLAIN;
        }
    }
}

impl std::ops::Index<u32> for ActorSlots {
    type Output = ActorSlot;

    #[inline]
    fn index(&self, actor: u32) -> &ActorSlot {
        self.0.get(actor as usize).unwrap_or(&ActorSlot::PLAIN)
    }
}

impl std::ops::IndexMut<u32> for ActorSlots {
    #[inline]
    fn index_mut(&mut self, actor: u32) -> &mut ActorSlot {
        if actor as usize >= self.0.len() {
            self.0.resize(actor as usize + 1, ActorSlot::PLAIN);
        }
        &mut self.0[actor as usize]
    }
}

pub(super) struct ComponentSlot {
    pub transform: PackedTransform,
    /// A key of the world's links. Without them it is the only component of its actor, and is attached to nothing.
    pub links: u32,
    /// Means something only while `proxy_kind` is set.
    pub proxy: ProxyId,
    pub value: Value,
    pub flags: Flags,
    pub proxy_kind: Option<ProxyKind>,
}

impl ComponentSlot {
    #[inline]
    pub fn new(value: Value, transform: Transform, flags: Flags) -> Self {
        let (transform, proxy) = (transform.into(), ProxyId(bytemuck::Zeroable::zeroed()));
        Self { transform, links: NONE, proxy, value, flags, proxy_kind: None }
    }
}

const _: () = assert!(size_of::<ActorSlot>() == 10 && size_of::<Option<ComponentSlot>>() == 64);

/// A [`Transform`] without the padding that its quaternion's alignment adds to it and to whatever holds it.
#[derive(Clone, Copy)]
pub(super) struct PackedTransform {
    pub translation: Vec3,
    rotation: [f32; 4],
    scale: Vec3,
}

impl From<Transform> for PackedTransform {
    #[inline]
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation, rotation: rotation.into(), scale }
    }
}

impl PackedTransform {
    #[inline(always)]
    pub fn matrix(&self) -> Affine3 {
        self.unpack().to_packed_affine()
    }

    #[inline]
    pub fn unpack(&self) -> Transform {
        Transform { translation: self.translation, rotation: Quat::from_array(self.rotation), scale: self.scale }
    }
}
