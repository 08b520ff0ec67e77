use std::fmt;

use crate::world::WorldError;

/// Why a class could not be registered, or an actor of it spawned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ClassError {
    #[error("there is {}", Unknown::with("class", name, nearest))]
    UnknownClass { name: String, nearest: Option<String> },
    #[error("{class} has {}", Unknown::with("property", name, nearest))]
    UnknownProperty { class: &'static str, name: String, nearest: Option<String> },
    #[error("the property {name:?} of {class}: {why}")]
    BadValue { class: &'static str, name: String, why: String },
    #[error("the class {0} is abstract")]
    Abstract(&'static str),
    #[error("the class {class} has no {part}: it does not derive from a class with one")]
    NoPart { class: &'static str, part: &'static str },
    #[error("the class {class} cannot be registered: {why}")]
    Invalid { class: &'static str, why: String },
    #[error("there is no room for a {0}")]
    Blocked(&'static str),
    #[error("the {0} destroyed itself while it was spawning")]
    Vanished(&'static str),
    #[error(transparent)]
    World(#[from] WorldError),
}

/// The most alike of the names.
pub(crate) fn nearest(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    // A name may be of any length, and the distance costs the product of two.
    let name: String = name.to_lowercase().chars().take(64).collect();
    let distance = |known: &str| strsim::damerau_levenshtein(&name, &known.to_lowercase());
    known.into_iter().map(|known| (distance(known.as_ref()), known.as_ref().to_owned())).min().map(|(_, known)| known)
}

/// Says that nothing has a name, and which name is nearest.
pub(crate) struct Unknown(String);

impl Unknown {
    pub fn among(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::with(what, name, &nearest(name, known))
    }

    pub fn with(what: &str, name: &str, nearest: &Option<String>) -> Self {
        let hint = nearest.as_ref().map(|nearest| format!("; the nearest is {nearest:?}"));
        Self(format!("no {what} named {name:?}{}", hint.unwrap_or_default()))
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
