//! The header's types and functions for point clouds and scalar fields.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::ffi::c_char;

use super::{
    arguments::{Outcome, named, text, values},
    context::{Context, Stage, with},
    functions::add,
    types::*,
};
use crate::{
    asset::{ColorMap, ColorScale, PointCloud, PointData, Points, Transform},
    embed::Legend,
};

/// A value for each point.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumField {
    name: *const c_char,
    values: *const f32,
}

/// A colour map over a range of values.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumColorScale {
    /// "viridis", "plasma", "inferno", "magma", "cividis", "turbo", "blue-red", "gray" or "categories".
    map: *const c_char,
    min: f32,
    max: f32,
}

/// # Safety
/// As for [`text`].
unsafe fn color_scale(scale: Option<&ProsceniumColorScale>) -> Outcome<Option<ColorScale>> {
    let Some(&ProsceniumColorScale { map, min, max }) = scale else { return Ok(None) };
    let range = Some([min, max]).filter(|_| (max - min).is_finite()).ok_or("the range is not finite")?;
    // SAFETY: the caller's promise.
    Ok(Some(ColorScale::new(named("colour map", ColorMap::ALL, unsafe { text(map, "map") }?)?, range)))
}

/// Adds a point cloud with levels of detail, which has no points yet. `proscenium_set` gives their size.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_point_cloud(renderer: ProsceniumRenderer, out: Option<&mut ProsceniumObject>) -> bool {
    add(renderer, out, |context| Ok(context.stage.scene.add_point_cloud(PointCloud::default(), Transform::IDENTITY)))
}

/// Adds `count` points to a cloud, measured from its origin. `rgb` is null, or has three bytes of sRGB for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_append_points(
    renderer: ProsceniumRenderer,
    cloud: ProsceniumObject,
    positions: *const ProsceniumVec3,
    rgb: *const u8,
    count: usize,
    fields: *const ProsceniumField,
    field_count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let data = unsafe {
            let read = |field: &ProsceniumField| {
                Ok((
                    text(field.name, "a field's name")?.to_owned(),
                    values(field.values, count, "a field's values")?.to_vec(),
                ))
            };
            PointData {
                positions: bytemuck::pod_collect_to_vec(values(positions, count, "positions")?),
                colors: values(rgb.cast::<[u8; 3]>(), count, "rgb").unwrap_or_default().into(),
                fields: values(fields, field_count, "fields")?.iter().map(read).collect::<Outcome<_>>()?,
            }
        };
        Ok(context.stage.scene.append_points(object_id(cloud), Points::new(&data)?)?)
    })
}

/// Gives a model's object a value for each vertex, through all its meshes in turn, or one value for the whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_field(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    field: *const f32,
    count: usize,
) -> bool {
    // SAFETY: the caller's promise.
    with(renderer, |context| {
        Ok(context.stage.scene.set_field(object_id(object), unsafe { values(field, count, "field") }?)?)
    })
}

/// Colours an object by its values, or with a null `scale` by its own colours again. For a cloud, `field` is "x", "y", "z"
/// or the name of one of its own; for the values of `proscenium_set_field`, it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_color_by(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    field: *const c_char,
    scale: Option<&ProsceniumColorScale>,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, .. }, .. }| {
        // SAFETY: the caller's promise.
        let (object, scale) = (object_id(object), unsafe { color_scale(scale) }?);
        let Ok(cloud) = scene.point_cloud(object) else { return Ok(scene.color_by(object, scale.as_ref())?) };
        let mut style = cloud.style.clone();
        // SAFETY: the caller's promise.
        style.field =
            scale.map(|scale| unsafe { text(field, "field") }.map(|name| (name.into(), scale))).transpose()?;
        if let Some((name, _)) =
            style.field.as_ref().filter(|(name, _)| !cloud.bounds().is_empty() && cloud.range_of(name).is_none())
        {
            return Err(format!("the cloud has no field named {name:?}").into());
        }
        Ok(scene.set_point_style(object, &style)?)
    })
}

/// Shows the key to a scale in the bottom right corner, or with a null `scale` hides it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_legend(
    renderer: ProsceniumRenderer,
    title: *const c_char,
    scale: Option<&ProsceniumColorScale>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let legend =
            unsafe { color_scale(scale)?.map(|scale| text(title, "title").map(|title| Legend::new(title, &scale))) };
        context.stage.tools.legend = legend.transpose()?;
        Ok(())
    })
}
