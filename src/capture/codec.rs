//! Values as bytes. It is not serde, which has no place for what this is mostly about: an asset that many values share
//! is written once, where it is first used, and named by a number from then on.

use std::{
    any::Any,
    ops::Range,
    sync::{Arc, Weak},
};

use glam::{Affine3, Affine3A, Quat, UVec2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::CaptureError;

pub(super) type Result<T> = std::result::Result<T, CaptureError>;

#[derive(Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    /// By address, which the weak handle keeps from being used again.
    assets: FxHashMap<usize, (u64, Weak<dyn Any + Send + Sync>)>,
    asset_count: u64,
}

impl Encoder {
    pub fn put_slice<T: Stored>(&mut self, values: &[T]) {
        (values.len() as u64).put(self);
        T::put_all(values, self);
    }

    /// The numbers of the assets that have been dropped since the last call.
    pub fn take_dropped(&mut self) -> Vec<u64> {
        self.assets.extract_if(|_, (_, asset)| asset.strong_count() == 0).map(|(_, (number, _))| number).collect()
    }
}

#[derive(Default)]
pub(super) struct Decoder {
    bytes: Vec<u8>,
    at: usize,
    pub assets: FxHashMap<u64, Arc<dyn Any + Send + Sync>>,
}

impl Decoder {
    pub fn load(&mut self, bytes: Vec<u8>) {
        (self.bytes, self.at) = (bytes, 0);
    }

    pub fn is_empty(&self) -> bool {
        self.at == self.bytes.len()
    }

    pub fn get<T: Stored>(&mut self) -> Result<T> {
        T::get(self)
    }

    fn take(&mut self, count: usize) -> Result<&[u8]> {
        let taken = self.bytes[self.at..].get(..count).ok_or_else(|| CaptureError::damaged("a command ends early"))?;
        self.at += count;
        Ok(taken)
    }
}

pub(super) trait Stored: Sized {
    fn put(&self, out: &mut Encoder);

    fn get(input: &mut Decoder) -> Result<Self>;

    fn put_all(values: &[Self], out: &mut Encoder) {
        values.iter().for_each(|value| value.put(out));
    }

    /// The count is believed only as far as there are bytes for it.
    fn get_many(input: &mut Decoder, count: usize) -> Result<Vec<Self>> {
        (0..count).map(|_| input.get()).collect()
    }
}

/// What is kept in an `Arc`.
pub(super) trait Shared: Any + Send + Sync {
    fn put_whole(&self, out: &mut Encoder);

    fn get_whole(input: &mut Decoder) -> Result<Arc<Self>>;
}

impl<T: Shared> Stored for Arc<T> {
    fn put(&self, out: &mut Encoder) {
        let (address, new) = (Arc::as_ptr(self).addr(), out.asset_count + 1);
        let number = out.assets.entry(address).or_insert_with(|| (new, Arc::downgrade(self) as _)).0;
        (number, number == new).put(out);
        if number == new {
            out.asset_count = new;
            self.put_whole(out);
        }
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        let (number, is_new): (u64, bool) = input.get()?;
        if is_new {
            let asset = T::get_whole(input)?;
            input.assets.insert(number, asset);
        }
        let known = input.assets.get(&number).and_then(|asset| asset.clone().downcast().ok());
        known.ok_or_else(|| CaptureError::damaged("a command names an asset that is not there"))
    }
}

/// A struct is these fields, in this order. All must be named, so a new one does not compile until it has a place.
macro_rules! structs {
    ($($name:ident { $($field:ident),* $(; unstored $skipped:ident)? })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                $(self.$field.put(out);)*
            }

            fn get(input: &mut Decoder) -> Result<Self> {
                Ok(Self { $($field: input.get()?,)* $($skipped: Default::default())? })
            }
        }
    )*};
}

/// An enum is a variant's number in one byte, then its fields.
macro_rules! enums {
    ($($name:ident { $($tag:literal $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        out.bytes.push($tag);
                        $($($item.put(out);)*)?
                        $($($field.put(out);)*)?
                    })*
                }
            }

            fn get(input: &mut Decoder) -> Result<Self> {
                match input.get::<u8>()? {
                    $($tag => {
                        $($(let $item = input.get()?;)*)?
                        $($(let $field = input.get()?;)*)?
                        Ok(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    tag => Err(super::CaptureError::damaged(format_args!("{tag} is no {}", stringify!($name)))),
                }
            }
        }
    )*};
}

/// A type is stored as another.
macro_rules! conversions {
    ($($name:ty as $stored:ty: $to:expr, $from:expr;)*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                let to: fn(&Self) -> $stored = $to;
                to(self).put(out);
            }

            fn get(input: &mut Decoder) -> Result<Self> {
                input.get::<$stored>().map($from)
            }
        }
    )*};
}

macro_rules! numbers {
    ($($name:ty),*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                out.bytes.extend(self.to_le_bytes());
            }

            fn get(input: &mut Decoder) -> Result<Self> {
                Ok(Self::from_le_bytes(input.take(size_of::<Self>())?.as_chunks().0[0]))
            }

            fn put_all(values: &[Self], out: &mut Encoder) {
                out.bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }

            fn get_many(input: &mut Decoder, count: usize) -> Result<Vec<Self>> {
                let bytes = input.take(count.saturating_mul(size_of::<Self>()))?;
                Ok(bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect())
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, f32);

conversions! {
    bool as u8: |&value| value.into(), |byte| byte != 0;
    Vec2 as [f32; 2]: Vec2::to_array, Vec2::from_array;
    Vec3 as [f32; 3]: Vec3::to_array, Vec3::from_array;
    Vec4 as [f32; 4]: Vec4::to_array, Vec4::from_array;
    Quat as [f32; 4]: Quat::to_array, Quat::from_array;
    UVec2 as [u32; 2]: UVec2::to_array, UVec2::from_array;
    Affine3 as [f32; 12]: |&matrix| bytemuck::cast(matrix), bytemuck::cast;
    Affine3A as Affine3: |&matrix| matrix.into(), Affine3A::from;
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn put(&self, out: &mut Encoder) {
        T::put_all(self, out);
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        let mut failure = None;
        let values = std::array::from_fn(|_| input.get().map_err(|error| failure = Some(error)).ok());
        failure.map_or_else(|| Ok(values.map(|value| value.expect("none has failed"))), Err)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Encoder) {
        out.put_slice(self);
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        let count = usize::try_from(input.get::<u64>()?).unwrap_or(usize::MAX);
        T::get_many(input, count)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Encoder) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        input.get::<bool>()?.then(|| input.get()).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Encoder) {
        self.0.put(out);
        self.1.put(out);
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        Ok((input.get()?, input.get()?))
    }
}

impl<T: Stored> Stored for Range<T> {
    fn put(&self, out: &mut Encoder) {
        self.start.put(out);
        self.end.put(out);
    }

    fn get(input: &mut Decoder) -> Result<Self> {
        Ok(input.get()?..input.get()?)
    }
}
