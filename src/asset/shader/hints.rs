//! Plainer words for naga's messages about the mistakes that people make most.

/// A part of a message, and what takes that message's place. These name types by numbers that mean nothing to a user.
const REPLACEMENTS: [(&str, &str); 4] = [
    ("doesn't match the type stored in", "the value has another type than what it is assigned to"),
    ("does not match the declared return type", "the function must end by returning a value of its declared type"),
    ("host-shareable", "a member of Params must be an f32, an i32, a u32, a vector of those, or a mat4x4f"),
    ("expected statement, found \"\"", "a closing brace is missing"),
];

/// A part of a message, and what is added to it.
const ADDITIONS: [(&str, &str); 6] = [
    ("`var` instead of `let`", "an argument cannot be changed either, but for the pointer of `vertex` or `surface`"),
    ("expected assignment or increment", "a variable is declared with `let` or `var`"),
    ("identifier: `time`", "it is a member of Vertex, Surface and Pixel"),
    ("identifier: `params`", "declare `struct Params` first"),
    ("identifier: `mod`", "WGSL has the operator %"),
    ("identifier: `texture`", "WGSL has textureSample(name, name_sampler, uv)"),
];

pub(super) fn explain(message: String) -> String {
    let find =
        |table: &[(&str, &'static str)]| table.iter().find(|(part, _)| message.contains(part)).map(|&(_, words)| words);
    match (find(&REPLACEMENTS), find(&ADDITIONS)) {
        (Some(replacement), _) => replacement.into(),
        (None, Some(addition)) => format!("{message}; {addition}"),
        (None, None) => message,
    }
}
