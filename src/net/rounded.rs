//! Numbers that are sent in steps. A change within a step is not sent at all, and small numbers take few bytes.

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A number that is replicated in steps of 1 / `PER_UNIT`. It always arrives finite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rounded<const PER_UNIT: u32>(pub f32);

/// Three of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoundedVec3<const PER_UNIT: u32>(pub Vec3);

impl<const PER_UNIT: u32> Rounded<PER_UNIT> {
    fn steps(self) -> i32 {
        (self.0 * PER_UNIT as f32).round() as i32
    }
}

impl<const PER_UNIT: u32> PartialEq for Rounded<PER_UNIT> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.steps() == other.steps()
    }
}

impl<const PER_UNIT: u32> Serialize for Rounded<PER_UNIT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.steps().serialize(serializer)
    }
}

impl<'de, const PER_UNIT: u32> Deserialize<'de> for Rounded<PER_UNIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const { assert!(PER_UNIT > 0) };
        Ok(Self(i32::deserialize(deserializer)? as f32 / PER_UNIT as f32))
    }
}

impl<const PER_UNIT: u32> RoundedVec3<PER_UNIT> {
    fn each(self) -> [Rounded<PER_UNIT>; 3] {
        self.0.to_array().map(Rounded)
    }
}

impl<const PER_UNIT: u32> PartialEq for RoundedVec3<PER_UNIT> {
    fn eq(&self, other: &Self) -> bool {
        self.each() == other.each()
    }
}

impl<const PER_UNIT: u32> Serialize for RoundedVec3<PER_UNIT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.each().serialize(serializer)
    }
}

impl<'de, const PER_UNIT: u32> Deserialize<'de> for RoundedVec3<PER_UNIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<[Rounded<PER_UNIT>; 3]>::deserialize(deserializer)?.map(|one| one.0).into()))
    }
}
