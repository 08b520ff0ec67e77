//! The header's type and functions for text labels.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::ffi::c_char;

use super::{
    arguments::{Outcome, text, values},
    context::{Stage, with},
    functions::add,
    types::*,
};
use crate::{
    asset::{DrawSize, Font, TextLabel},
    command::checks::check_text_labels,
};

/// Text at a point. It faces the camera.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumLabel {
    /// Nothing in it is markup.
    text: *const c_char,
    position: ProsceniumVec3,
    color: ProsceniumVec3,
    /// Of an em, in pixels. 0 stands for 14.
    size: f32,
    /// Whether the size is in metres instead.
    is_in_metres: bool,
    /// Whether it is left out while an opaque thing hides its point.
    is_occluded: bool,
    /// Whether it stays where it overlaps a label that comes before it.
    may_overlap: bool,
    /// Labels come in order of this, from the greatest, and then from the nearest.
    priority: i32,
}

/// # Safety
/// As for [`values`], and for each label, [`text`].
unsafe fn shaped(stage: &mut Stage, labels: *const ProsceniumLabel, count: usize) -> Outcome<Vec<TextLabel>> {
    let font = stage.font.get_or_insert_default();
    let shape = |given: &ProsceniumLabel| {
        // SAFETY: the caller's promise.
        let plain = TextLabel::new(font.shape(unsafe { text(given.text, "a label's text") }?), vector(given.position));
        let size = if given.is_in_metres { DrawSize::Metres(given.size) } else { DrawSize::Pixels(given.size) };
        Ok(TextLabel {
            size: if given.size == 0.0 { plain.size } else { size },
            color: vector(given.color).extend(1.0),
            is_occluded: given.is_occluded,
            is_thinned: !given.may_overlap,
            priority: given.priority,
            ..plain
        })
    };
    // SAFETY: the caller's promise.
    let labels = unsafe { values(labels, count, "labels") }?.iter().map(shape).collect::<Outcome<Vec<_>>>()?;
    check_text_labels(&labels)?;
    Ok(labels)
}

/// Has later text use a TrueType or OpenType file. What it lacks comes from the fonts before it, and last from the built-in
/// one, which has Latin, Greek and Cyrillic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_add_font(renderer: ProsceniumRenderer, path: *const c_char) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let path = unsafe { text(path, "path") }?;
        let read = || Outcome::Ok(Font::new(std::fs::read(path)?)?);
        let font =
            read().map_err(|why| format!("{path}: {why}"))?.with_fallback(context.stage.font.get_or_insert_default());
        context.stage.tools.set_font(font.clone());
        context.stage.font = Some(font);
        Ok(())
    })
}

/// Adds a set of `count` labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_add_labels(
    renderer: ProsceniumRenderer,
    labels: *const ProsceniumLabel,
    count: usize,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    add(renderer, out, |context| {
        // SAFETY: the caller's promise.
        let labels = unsafe { shaped(context.stage, labels, count) }?;
        Ok(context.stage.scene.add_labels(labels))
    })
}

/// Replaces all the labels of a set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_labels(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    labels: *const ProsceniumLabel,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let labels = unsafe { shaped(context.stage, labels, count) }?;
        Ok(context.stage.scene.set_labels(object_id(object), labels)?)
    })
}
