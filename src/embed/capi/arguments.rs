//! Checking what C passes.

use std::{
    error::Error,
    ffi::{CStr, c_char},
};

pub(super) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(super) fn given<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    argument.ok_or_else(|| format!("{name} is null").into())
}

/// # Safety
/// The pointer is null, or leads to text that ends in a zero and outlives `'a`.
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller's promise.
    let text = given((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }), name)?;
    text.to_str().map_err(|_| format!("{name} is not UTF-8").into())
}

/// # Safety
/// The pointer is null, or leads to `count` values that outlive `'a`.
pub(super) unsafe fn values<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    // SAFETY: the caller's promise.
    let values = (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) });
    given(values.or((count == 0).then_some(&[])), name)
}

/// One of a list of named things.
pub(super) fn named<T: Copy>(what: &str, all: &[(&str, T)], name: &str) -> Outcome<T> {
    let names = || all.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = all.iter().find(|(own, _)| *own == name).map(|(_, value)| *value);
    found.ok_or_else(|| format!("there is no {what} named {name:?}; there are {}", names()).into())
}
