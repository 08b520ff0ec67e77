//! JSON as careless exporters write it: `5126.0` or `"5126"` for a number, `null` or `-1` for what is absent, `NaN`,
//! comments and trailing commas.

use std::cell::Cell;

use serde::de::{
    Deserializer, IntoDeserializer, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};
use serde_json::{Error, Value};

/// Parses what is nearly JSON.
pub(super) fn parse(text: &str) -> Option<Value> {
    serde_json_lenient::from_str_lenient(&with_finite_numbers(text)).ok()
}

/// Replaces what Python and C print for numbers that are not finite with `null`.
fn with_finite_numbers(text: &str) -> String {
    const WORDS: [&str; 7] = ["-Infinity", "Infinity", "NaN", "-nan", "nan", "-inf", "inf"];
    let (mut out, mut rest, mut is_in_string, mut is_escaped) = (String::with_capacity(text.len()), text, false, false);
    while let Some(next) = rest.chars().next() {
        if !is_in_string && let Some(after) = WORDS.iter().find_map(|word| rest.strip_prefix(word)) {
            out.push_str("null");
            rest = after;
            continue;
        }
        is_in_string ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        out.push(next);
        rest = &rest[next.len_utf8()..];
    }
    out
}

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

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Value::Object(fields) = self.value else { return self.deserialize_any(visitor) };
        let present =
            fields.iter().filter(|(_, field)| !field.is_null() || self.noting("null for what is absent", false));
        MapDeserializer::new(present.map(|(key, field)| (key.as_str(), self.of(field)))).deserialize_any(visitor)
    }

    read_as!(deserialize_u64: deserialize_u32());
    read_as!(deserialize_f64: deserialize_f32());
    read_as!(deserialize_seq: deserialize_tuple(usize));
    read_as!(deserialize_map: deserialize_struct(&'static str, &'static [&'static str]));

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct enum identifier ignored_any
    }
}
