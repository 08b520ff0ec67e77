//! Fields that are set by name.

use std::{any::Any, rc::Rc};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Defaults;

/// `None` if the defaults lack its part, as those of a child class with another type do.
type Setter = dyn Fn(&mut Defaults, &Value) -> Option<Result<(), String>>;

#[derive(Clone)]
pub(super) struct Property {
    pub name: &'static str,
    pub set: Rc<Setter>,
}

impl Property {
    pub fn new<Part: Any, T: DeserializeOwned + 'static>(name: &'static str, field: fn(&mut Part) -> &mut T) -> Self {
        let set = move |defaults: &mut Defaults, value: &Value| {
            let field = field(defaults.get_mut()?);
            Some(convert(value).map(|value| *field = value))
        };
        Self { name, set: Rc::new(set) }
    }
}

/// As editors write values: Blender 3 has only 0 and 1 for truth, and a number may be typed into a text field or the
/// other way round.
pub(crate) fn convert<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).or_else(|error| {
        let others: Vec<Value> = match value {
            Value::Number(number) => {
                let whole = number.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
                let truth = whole.filter(|whole| (0..=1).contains(whole)).map(|whole| whole == 1);
                vec![truth.into(), whole.into(), number.to_string().into()]
            }
            Value::String(text) => vec![serde_json::from_str(&text.to_lowercase()).unwrap_or_default()],
            _ => Vec::new(),
        };
        let mut others = others.iter().filter(|other| !other.is_null());
        others.find_map(|other| T::deserialize(other).ok()).ok_or_else(|| error.to_string())
    })
}
