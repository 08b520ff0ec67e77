//! Values as bytes. It is not serde, which has no place for what this is mostly about: an asset that many values share
//! is written once, where it is first used, and named by a number from then on.

use std::{
    any::Any,
    ops::Range,
    sync::{Arc, Weak},
};

use glam::{Affine3, Affine3A, DVec3, Mat3, Quat, UVec2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::capture::{error::Result, input::Input};

#[derive(Default)]
pub struct Encoder {
    pub bytes: Vec<u8>,
    /// By address, which the weak handle keeps from being used again.
    assets: FxHashMap<usize, (u64, Weak<dyn Any + Send + Sync>)>,
    asset_count: u64,
}

impl Encoder {
    pub(super) fn put_slice<T: Stored>(&mut self, values: &[T]) {
        (values.len() as u64).put(self);
        T::put_all(values, self);
    }

    /// A field that has its default is left out, so a reader that does not know it can still open the file.
    pub(super) fn put_field<T: Stored>(&mut self, tag: u8, value: &T, default: Option<T>) {
        let start = self.bytes.len();
        self.bytes.push(tag);
        value.put(self);
        let Some(default) = default else { return };
        let end = self.bytes.len();
        default.put(self);
        self.bytes.truncate(if self.bytes[start + 1..end] == self.bytes[end..] { start } else { end });
    }

    /// The numbers of the assets that have been dropped since the last call.
    pub fn take_dropped(&mut self) -> Vec<u64> {
        self.assets.extract_if(|_, (_, asset)| asset.strong_count() == 0).map(|(_, (number, _))| number).collect()
    }
}

impl Input {
    pub(super) fn get<T: Stored>(&mut self) -> Result<T> {
        T::get(self)
    }
}

pub(super) trait Stored: Sized {
    fn put(&self, out: &mut Encoder);

    fn get(input: &mut Input) -> Result<Self>;

    fn put_all(values: &[Self], out: &mut Encoder) {
        values.iter().for_each(|value| value.put(out));
    }

    /// The count is believed only as far as there are bytes for it.
    fn get_many(input: &mut Input, count: usize) -> Result<Vec<Self>> {
        (0..count).map(|_| input.get()).collect()
    }
}

/// An asset that is kept in an `Arc`. It is written at its first use, and named by a number from then on.
pub(super) trait Shared: Any + Send + Sync {
    fn put_whole(&self, out: &mut Encoder);

    fn get_whole(input: &mut Input) -> Result<Arc<Self>>;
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

    fn get(input: &mut Input) -> Result<Self> {
        let (number, is_new): (u64, bool) = input.get()?;
        if is_new {
            let asset = T::get_whole(input)?;
            input.assets.insert(number, asset);
        }
        input.asset(number)
    }
}

/// A struct is a tag and a value for each field, then a zero. A field with a default may be missing.
///
/// All fields must be named, so a new one does not compile until it has a tag.
macro_rules! structs {
    ($($name:ident { $($tag:literal $field:ident $(= $default:expr)?),* $(,)? $(; unstored $skipped:ident)? })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                $(out.put_field($tag, &self.$field, None $(.or(Some($default)))?);)*
                out.bytes.push(0);
            }

            fn get(input: &mut Input) -> Result<Self> {
                use crate::capture::CaptureError;
                $(let mut $field = None $(.or(Some($default)))?;)*
                loop {
                    match input.get::<u8>()? {
                        0 => break,
                        $($tag => $field = Some(input.get()?),)*
                        tag => return Err(CaptureError::UnknownTag { of: concat!(stringify!($name), " field"), tag }),
                    }
                }
                let missing = |field| CaptureError::damaged(format_args!("a {} has no {field}", stringify!($name)));
                Ok(Self { $($field: $field.ok_or_else(|| missing(stringify!($field)))?,)* $($skipped: Default::default())? })
            }
        }
    )*};
}

/// A record is these fields in this order, with no tags. It is for small types that come in great numbers and cannot grow.
macro_rules! records {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Encoder) {
                $(self.$field.put(out);)*
            }

            fn get(input: &mut Input) -> Result<Self> {
                Ok(Self { $($field: input.get()?,)* })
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

            fn get(input: &mut Input) -> Result<Self> {
                match input.get::<u8>()? {
                    $($tag => {
                        $($(let $item = input.get()?;)*)?
                        $($(let $field = input.get()?;)*)?
                        Ok(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    tag => Err(crate::capture::CaptureError::UnknownTag { of: stringify!($name), tag }),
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

            fn get(input: &mut Input) -> Result<Self> {
                input.get::<$stored>().map($from)
            }
        }
    )*};
}

/// A pointer is stored as its value, whole each time.
macro_rules! unshared {
    ($($pointer:ident<$value:ty>),*) => {$(
        impl Stored for $pointer<$value> {
            fn put(&self, out: &mut Encoder) {
                <$value>::put(self, out);
            }

            fn get(input: &mut Input) -> Result<Self> {
                input.get().map(Self::new)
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

            fn get(input: &mut Input) -> Result<Self> {
                Ok(Self::from_le_bytes(input.take(size_of::<Self>())?.as_chunks().0[0]))
            }

            fn put_all(values: &[Self], out: &mut Encoder) {
                out.bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }

            fn get_many(input: &mut Input, count: usize) -> Result<Vec<Self>> {
                let bytes = input.take(count.saturating_mul(size_of::<Self>()))?;
                Ok(bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect())
            }
        }
    )*};
}

numbers!(u8, i8, u16, u32, i32, u64, f32, f64);

conversions! {
    bool as u8: |&value| value.into(), |byte| byte != 0;
    Vec2 as [f32; 2]: Vec2::to_array, Vec2::from_array;
    Vec3 as [f32; 3]: Vec3::to_array, Vec3::from_array;
    DVec3 as [f64; 3]: DVec3::to_array, DVec3::from_array;
    Vec4 as [f32; 4]: Vec4::to_array, Vec4::from_array;
    Quat as [f32; 4]: Quat::to_array, Quat::from_array;
    UVec2 as [u32; 2]: UVec2::to_array, UVec2::from_array;
    Mat3 as [f32; 9]: Mat3::to_cols_array, |numbers| Mat3::from_cols_array(&numbers);
    Affine3 as [f32; 12]: |&matrix| bytemuck::cast(matrix), bytemuck::cast;
    Affine3A as Affine3: |&matrix| matrix.into(), Affine3A::from;
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn put(&self, out: &mut Encoder) {
        T::put_all(self, out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        let mut failure = None;
        let values = std::array::from_fn(|_| input.get().map_err(|error| failure = Some(error)).ok());
        failure.map_or_else(|| Ok(values.map(|value| value.expect("none has failed"))), Err)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Encoder) {
        out.put_slice(self);
    }

    fn get(input: &mut Input) -> Result<Self> {
        let count = usize::try_from(input.get::<u64>()?).unwrap_or(usize::MAX);
        T::get_many(input, count)
    }
}

impl Stored for String {
    fn put(&self, out: &mut Encoder) {
        out.put_slice(self.as_bytes());
    }

    fn get(input: &mut Input) -> Result<Self> {
        Self::from_utf8(input.get()?).map_err(crate::capture::CaptureError::damaged)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Encoder) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn get(input: &mut Input) -> Result<Self> {
        input.get::<bool>()?.then(|| input.get()).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Encoder) {
        self.0.put(out);
        self.1.put(out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        Ok((input.get()?, input.get()?))
    }
}

impl<T: Stored> Stored for Range<T> {
    fn put(&self, out: &mut Encoder) {
        self.start.put(out);
        self.end.put(out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        Ok(input.get()?..input.get()?)
    }
}
