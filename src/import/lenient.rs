//! JSON values as careless exporters write them: `5126.0` or `"5126"` for a number, `null` or `-1` for what is absent.

use std::cell::Cell;

use serde::de::{
    Deserializer, IntoDeserializer, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};
use serde_json::{Error, Value};

/// Reads a value as the type that is asked for, if it plainly means one.
#[derive(Clone, Copy)]
pub(super) struct Lenient<'a> {
    pub value: &'a Value,
    /// What was last mended. A whole number with a fraction of zero is not noted, since glTF allows it.
    pub mended: &'a Cell<Option<&'static str>>,
}

impl<'a> Lenient<'a> {
    fn of(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    fn noting<T>(self, what: &'static str, result: T) -> T {
        self.mended.set(Some(what));
        result
    }

    /// Whether a field stands for its own absence.
    fn is_absent(self, key: &str, field: &Value) -> bool {
        const HAVE_DEFAULTS: [&str; 7] =
            ["byteOffset", "byteStride", "magFilter", "minFilter", "wrapS", "wrapT", "texCoord"];
        const VECTORS: [&str; 6] = ["matrix", "translation", "rotation", "scale", "offset", "color"];
        let is_attribute = key.starts_with(|first: char| first.is_ascii_uppercase());
        match field {
            Value::Null => self.noting("null for what is absent", true),
            Value::Number(number)
                if number.as_f64() == Some(-1.0) && (is_attribute || HAVE_DEFAULTS.contains(&key)) =>
            {
                self.noting("-1 for what is absent", true)
            }
            // Only in a translation is zero a harmless stand-in for a missing number.
            Value::Array(items) if VECTORS.contains(&key) => {
                let is_broken = items.is_empty() || (key != "translation" && items.contains(&Value::Null));
                is_broken && self.noting("a vector that lacks numbers", true)
            }
            _ => false,
        }
    }

    fn number(self) -> Option<f64> {
        match self.value {
            Value::String(text) => text
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(|number| self.noting("a number in quotes", number)),
            other => other.as_f64(),
        }
    }
}

impl<'a> IntoDeserializer<'a, Error> for Lenient<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Methods that read as another one does.
macro_rules! read_as {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Lenient<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value.deserialize_any(visitor)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.number().filter(|number| number.fract() == 0.0 && (0.0..2f64.powi(53)).contains(number)) {
            Some(whole) => visitor.visit_u64(whole as u64),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.number() {
            Some(number) => visitor.visit_f64(number),
            None if self.value.is_null() => self.noting("null for a number", visitor.visit_f64(0.0)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let word = self.value.as_str().and_then(|text| text.to_lowercase().parse().ok());
        match word.or_else(|| self.number().map(|number| number != 0.0)) {
            Some(meant) => self.noting("a number or a text for true or false", visitor.visit_bool(meant)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Number(number) => self.noting("a number for a text", visitor.visit_string(number.to_string())),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_f64() {
            Some(-1.0) => self.noting("-1 for what is absent", visitor.visit_none()),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = match self.value {
            Value::Array(items) => items,
            Value::Object(fields) if fields.is_empty() => self.noting("{} for an empty list", &[][..]),
            _ => return self.deserialize_any(visitor),
        };
        SeqDeserializer::new(items.iter().map(|item| self.of(item))).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        let Some(items) = self.value.as_array().filter(|items| items.len() == length + 1) else {
            return self.deserialize_seq(visitor);
        };
        let kept = self.noting("a vector with a number too many", &items[..length]);
        SeqDeserializer::new(kept.iter().map(|item| self.of(item))).deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Value::Object(fields) = self.value else { return self.deserialize_any(visitor) };
        let present = fields.iter().filter(|(key, field)| !self.is_absent(key, field));
        MapDeserializer::new(present.map(|(key, field)| (key.as_str(), self.of(field)))).deserialize_any(visitor)
    }

    read_as!(deserialize_u64: deserialize_u32());
    read_as!(deserialize_f64: deserialize_f32());
    read_as!(deserialize_map: deserialize_struct(&'static str, &'static [&'static str]));

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct enum identifier ignored_any
    }
}
