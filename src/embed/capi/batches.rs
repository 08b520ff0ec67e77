//! The header's functions that add and move many objects in one call.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use super::{
    arguments::{Outcome, given, values},
    context::with,
    functions::add_model,
    types::*,
};
use crate::{asset::Transform, embed::ObjectError};

/// # Safety
/// As for [`values`].
unsafe fn places(transforms: *const ProsceniumTransform, count: usize) -> Outcome<Vec<Transform>> {
    // SAFETY: the caller's promise.
    let transforms = unsafe { values(transforms, count, "transforms") }?.iter().enumerate();
    transforms
        .map(|(index, one)| placed(Some(one)).map_err(|why| format!("transforms[{index}]: {why}").into()))
        .collect()
}

/// Adds a model at each of `count` places, as `proscenium_add` would, and writes their handles to `out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_add_many(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    transforms: *const ProsceniumTransform,
    count: usize,
    out: *mut ProsceniumObject,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (places, out) = (unsafe { places(transforms, count) }?, given((!out.is_null()).then_some(out), "out")?);
        for (index, place) in places.into_iter().enumerate() {
            let object = add_model(context, model, place)?;
            // SAFETY: the caller promises room for `count` handles.
            unsafe { out.add(index).write(packed(object.0)) };
        }
        Ok(())
    })
}

/// Moves each of `count` objects to its transform. If the call fails, none has moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_move_many(
    renderer: ProsceniumRenderer,
    objects: *const ProsceniumObject,
    transforms: *const ProsceniumTransform,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (objects, places) = unsafe { (values(objects, count, "objects")?, places(transforms, count)?) };
        let scene = &mut context.stage.scene;
        if let Some(index) = objects.iter().position(|&object| scene.objects.get(unpacked(object)).is_none()) {
            return Err(format!("objects[{index}]: {}", ObjectError::Gone).into());
        }
        Ok(objects.iter().zip(places).try_for_each(|(&object, place)| scene.set_transform(object_id(object), place))?)
    })
}
