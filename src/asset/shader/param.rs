//! The members of a shader's `Params`, and their values.

use std::fmt;

use glam::{IVec2, IVec3, IVec4, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Float,
    Signed,
    Unsigned,
}

/// The type of a shader's parameter. It displays as in WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParamType {
    pub(super) scalar: Scalar,
    pub(super) count: usize,
}

impl ParamType {
    /// How many numbers it has: 1 to 4, or 16 for a matrix.
    pub fn count(self) -> usize {
        self.count
    }

    /// Whether they are whole.
    pub fn is_integer(self) -> bool {
        self.scalar != Scalar::Float
    }

    /// `None` if a number is not of this type.
    pub(super) fn encode(self, numbers: &[f64]) -> Option<ParamValue> {
        let word = |&number: &f64| match self.scalar {
            Scalar::Float => Some((number as f32).to_bits()),
            Scalar::Signed => (f64::from(number as i32) == number).then_some((number as i32).cast_unsigned()),
            Scalar::Unsigned => (f64::from(number as u32) == number).then_some(number as u32),
        };
        let words = numbers.iter().map(word).collect::<Option<_>>()?;
        (numbers.len() == self.count).then_some(ParamValue { kind: self, words })
    }

    pub(super) fn decode(self, word: u32) -> f64 {
        match self.scalar {
            Scalar::Float => f32::from_bits(word).into(),
            Scalar::Signed => word.cast_signed().into(),
            Scalar::Unsigned => word.into(),
        }
    }
}

impl fmt::Display for ParamType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.scalar {
            Scalar::Float => 'f',
            Scalar::Signed => 'i',
            Scalar::Unsigned => 'u',
        };
        match self.count {
            1 => write!(f, "{letter}32"),
            16 => write!(f, "mat4x4{letter}"),
            count => write!(f, "vec{count}{letter}"),
        }
    }
}

/// A value for a shader's parameter. It converts from `f32`, `i32`, `u32`, glam's vectors of those, and `Mat4`.
#[derive(Clone, Debug)]
pub struct ParamValue {
    pub(super) kind: ParamType,
    pub(super) words: SmallVec<[u32; 4]>,
}

macro_rules! values {
    ($($scalar:ident: $($name:ty),*;)*) => {$($(
        impl From<$name> for ParamValue {
            fn from(value: $name) -> Self {
                let words = SmallVec::from_slice(bytemuck::cast_slice(&[value]));
                Self { kind: ParamType { scalar: Scalar::$scalar, count: words.len() }, words }
            }
        }
    )*)*};
}

values! {
    Float: f32, Vec2, Vec3, Vec4, Mat4;
    Signed: i32, IVec2, IVec3, IVec4;
    Unsigned: u32, UVec2, UVec3, UVec4;
}

/// A member of `Params`.
#[derive(Debug)]
pub(super) struct Param {
    pub name: String,
    pub kind: ParamType,
    /// In words of four bytes.
    pub offset: usize,
}

impl Param {
    pub fn words(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.kind.count
    }
}
