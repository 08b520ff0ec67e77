//! The header's functions for particles, decals and the settings that go by name.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::{ffi::c_char, sync::Arc};

use super::{
    arguments::{Outcome, given, text, values},
    assets::{find_material, mesh_parts},
    context::{Context, Stage, with},
    types::*,
};
use crate::{
    asset::{Content, Decal, Emitter, Material, Mesh},
    command::{
        SetByName,
        checks::{check_decal, check_emitter, check_point_style},
    },
    embed::Orbit,
    import::{ImportOptions, load_color_lut},
};

pub(super) fn first_mesh_and_material(
    context: &Context,
    model: ProsceniumModel,
) -> Outcome<(Arc<Mesh>, Arc<Material>)> {
    let part = mesh_parts(context, model)?.next().ok_or("the model has no mesh")?;
    Ok((part.mesh.clone(), part.materials.first().ok_or("the model has no material")?.clone()))
}

/// # Safety
/// As for [`text`] and [`values`].
unsafe fn setting<'a>(name: *const c_char, numbers: *const f64, count: usize) -> Outcome<(&'a str, &'a [f64])> {
    // SAFETY: the caller's promise.
    unsafe { Ok((text(name, "name")?, values(numbers, count, "numbers")?)) }
}

fn set(settings: &mut impl SetByName, name: &str, numbers: &[f64]) -> Outcome {
    settings.set_by_name(name, numbers).map_err(|why| format!("{name}: {why}").into())
}

/// Adds a particle emitter. Each particle is a model's first mesh, with its first material; a billboard should be a unit
/// square that faces +Z. `proscenium_set` says what it does.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_emitter(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    transform: Option<&ProsceniumTransform>,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    with(renderer, |context| {
        let (out, (mesh, material)) = (given(out, "out")?, first_mesh_and_material(context, model)?);
        let object = context.stage.scene.add_emitter(Emitter::default(), material.clone(), placed(transform)?);
        *out = packed(object.0);
        Ok(context.stage.scene.set_mesh(object, &mesh, material)?)
    })
}

/// Has an emitter make this many particles at once.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_burst(renderer: ProsceniumRenderer, emitter: ProsceniumObject, count: u32) -> bool {
    with(renderer, |context| Ok(context.stage.scene.burst(object_id(emitter), count)?))
}

/// Adds a decal, which projects a model's first material along -Z through a unit cube that the transform places.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_decal(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    transform: Option<&ProsceniumTransform>,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    with(renderer, |context| {
        let (out, (_, material)) = (given(out, "out")?, first_mesh_and_material(context, model)?);
        let material = context.materials.values(&material);
        *out = packed(context.stage.scene.add_decal(Decal::from(&material), placed(transform)?).0);
        Ok(())
    })
}

/// Changes a setting of an emitter, a decal or a point cloud, such as "rate" or "pixels". docs/effects.md lists the names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, .. }, .. }| {
        // SAFETY: the caller's promise.
        let (object, (name, numbers)) = (object_id(object), unsafe { setting(name, numbers, count) }?);
        if let Ok(mut style) = scene.point_cloud(object).map(|cloud| cloud.style.clone()) {
            set(&mut style, name, numbers)?;
            check_point_style(&style)?;
            return Ok(scene.set_point_style(object, &style)?);
        }
        match scene.only_piece(object, "an emitter or a decal", |_| true)?.content.clone() {
            Content::Emitter(_, mut emitter) => {
                set(&mut *emitter, name, numbers)?;
                check_emitter(&emitter)?;
                Ok(scene.set_emitter(object, *emitter)?)
            }
            Content::Decal(mut decal) => {
                set(&mut *decal, name, numbers)?;
                check_decal(&decal)?;
                Ok(scene.set_decal(object, *decal)?)
            }
            _ => Err("the object is not an emitter or a decal".into()),
        }
    })
}

/// The same for a model's material, in all objects of that model: "alpha_mode" or "depth_fade", for example.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_material(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    material: *const c_char,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (material, (name, numbers)) = unsafe { (text(material, "material")?, setting(name, numbers, count)?) };
        let material = find_material(context, model, material)?;
        let mut values = context.materials.values(&material);
        set(&mut values, name, numbers)?;
        Ok(context.materials.update(&mut context.stage.scene, &material, values)?)
    })
}

/// The same for the view: "exposure", "background", "fog.density" or "sky.sun_direction", for example. A setting turns its
/// feature on, and "fog.on" and the like turn it off with 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_view(
    renderer: ProsceniumRenderer,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (name, numbers) = unsafe { setting(name, numbers, count) }?;
        let Some(field) = name.strip_prefix("sky.") else { return set(&mut context.stage.view, name, numbers) };
        let mut sky = context.stage.sky;
        sky.set_by_name(field, numbers).map_err(|why| format!("{name}: {why}"))?;
        if sky != context.stage.sky {
            context.stage.scene.set_sky(sky)?;
            let lit = context.stage.scene.view(context.stage.view.size, &Orbit::default());
            (context.stage.view.environment, context.stage.view.background, context.stage.sky) =
                (lit.environment, lit.background, sky);
        }
        Ok(())
    })
}

/// Grades the picture with a .cube file, or with null stops that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_color_grading(renderer: ProsceniumRenderer, path: *const c_char) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let path = (!path.is_null()).then(|| unsafe { text(path, "path") }).transpose()?;
        context.stage.view.color_grading =
            path.map(|path| load_color_lut(path, &ImportOptions::default())).transpose()?;
        Ok(())
    })
}
