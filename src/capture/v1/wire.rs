//! How version 1 lays out values: little-endian, with fields in order and no tags.

use std::{any::Any, marker::PhantomData, sync::Arc};

use crate::capture::{error::Result, input::Input};

/// A layout of bytes.
pub(super) trait Wire {
    /// What it is read into.
    type Live;

    fn read(input: &mut Input) -> Result<Self::Live>;

    /// The count is believed only as far as there are bytes for it.
    fn read_many(input: &mut Input, count: usize) -> Result<Vec<Self::Live>> {
        (0..count).map(|_| Self::read(input)).collect()
    }
}

/// Fields in order, then the expression that makes the live value of them.
macro_rules! records {
    ($($name:ident { $($field:ident: $layout:ty),* $(,)? } -> $live:ty = $make:expr;)*) => {$(
        pub(super) struct $name;

        impl Wire for $name {
            type Live = $live;

            #[allow(clippy::field_reassign_with_default, reason = "fields that came later keep their defaults")]
            fn read(input: &mut Input) -> Result<$live> {
                $(let $field = <$layout>::read(input)?;)*
                Ok($make)
            }
        }
    )*};
}

/// Fields in order, each read into the field of that name of a live value.
macro_rules! structs {
    ($($name:ident { $($field:ident: $layout:ty),* $(,)? } -> $live:ty = $base:expr;)*) => {
        records! {$(
            $name { $($field: $layout),* } -> $live = {
                let mut value: $live = $base;
                $(value.$field = $field;)*
                value
            };
        )*}
    };
}

/// A variant's number in one byte, then its fields.
macro_rules! enums {
    ($($name:ident -> $live:ty {
        $($tag:literal $variant:ident $(($($item:ty),*))? $({ $($field:ident: $layout:ty),* })?),* $(,)?
    })*) => {$(
        pub(super) struct $name;

        impl Wire for $name {
            type Live = $live;

            fn read(input: &mut Input) -> Result<$live> {
                type Live = $live;
                match u8::read(input)? {
                    $($tag => Ok(Live::$variant $(($(<$item>::read(input)?),*))? $({ $($field: <$layout>::read(input)?),* })?),)*
                    tag => Err(crate::capture::CaptureError::damaged(format_args!("{tag} is no {}", stringify!($name)))),
                }
            }
        }
    )*};
}

macro_rules! numbers {
    ($($name:ty),*) => {$(
        impl Wire for $name {
            type Live = Self;

            fn read(input: &mut Input) -> Result<Self> {
                Ok(Self::from_le_bytes(input.take(size_of::<Self>())?.as_chunks().0[0]))
            }

            fn read_many(input: &mut Input, count: usize) -> Result<Vec<Self>> {
                let bytes = input.take(count.saturating_mul(size_of::<Self>()))?;
                Ok(bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect())
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, f32);

records! {
    Bool { byte: u8 } -> bool = byte != 0;
    Vec2 { numbers: [f32; 2] } -> glam::Vec2 = numbers.into();
    Vec3 { numbers: [f32; 3] } -> glam::Vec3 = numbers.into();
    Vec4 { numbers: [f32; 4] } -> glam::Vec4 = numbers.into();
    Quat { numbers: [f32; 4] } -> glam::Quat = glam::Quat::from_array(numbers);
    UVec2 { numbers: [u32; 2] } -> glam::UVec2 = numbers.into();
    Affine { columns: [f32; 12] } -> glam::Affine3 = glam::Affine3::from_cols_array(&columns);
    IndexRange { start: u32, end: u32 } -> std::ops::Range<u32> = start..end;
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    type Live = [T::Live; N];

    fn read(input: &mut Input) -> Result<Self::Live> {
        let mut failure = None;
        let values = std::array::from_fn(|_| T::read(input).map_err(|error| failure = Some(error)).ok());
        failure.map_or_else(|| Ok(values.map(|value| value.expect("none has failed"))), Err)
    }
}

/// A `u64` count, then the values.
impl<T: Wire> Wire for Vec<T> {
    type Live = Vec<T::Live>;

    fn read(input: &mut Input) -> Result<Self::Live> {
        let count = usize::try_from(u64::read(input)?).unwrap_or(usize::MAX);
        T::read_many(input, count)
    }
}

/// A [`Bool`], then the value if that is true.
impl<T: Wire> Wire for Option<T> {
    type Live = Option<T::Live>;

    fn read(input: &mut Input) -> Result<Self::Live> {
        Bool::read(input)?.then(|| T::read(input)).transpose()
    }
}

/// An asset's `u64` number, a [`Bool`] that is true at its first use, and then the asset.
pub(super) struct Shared<T>(PhantomData<T>);

impl<Asset: Any + Send + Sync, T: Wire<Live = Arc<Asset>>> Wire for Shared<T> {
    type Live = Arc<Asset>;

    fn read(input: &mut Input) -> Result<Arc<Asset>> {
        let number = u64::read(input)?;
        if Bool::read(input)? {
            let asset = T::read(input)?;
            input.assets.insert(number, asset);
        }
        input.asset(number)
    }
}
