//! The header's functions for users' shaders.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::ffi::c_char;

use super::{
    arguments::{Outcome, given, text, values},
    assets::find_material,
    context::{Context, with},
    types::*,
};
use crate::asset::{ColorSpace, Shader, ShaderInstance, Texture};

const STALE_SHADER: &str = "the shader handle is null, was destroyed, or belongs to another renderer";

fn instance<'a>(context: &'a Context, shader: ProsceniumShader) -> Outcome<&'a ShaderInstance> {
    Ok(context.materials.shaders.get(unpacked(shader)).ok_or(STALE_SHADER)?)
}

/// Passes a change of a shader on to the materials that use it.
fn follow(Context { materials, stage, .. }: &mut Context, shader: ProsceniumShader) -> Outcome {
    Ok(materials.follow_shader(&mut stage.scene, unpacked(shader))?)
}

fn edit(renderer: u64, shader: ProsceniumShader, edit: impl FnOnce(&mut ShaderInstance) -> Outcome) -> bool {
    with(renderer, |context| {
        edit(context.materials.shaders.get_mut(unpacked(shader)).ok_or(STALE_SHADER)?)?;
        follow(context, shader)
    })
}

/// Checks WGSL, and makes a shader of it, with values of its own for its parameters. Errors start with `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_create_shader(
    renderer: ProsceniumRenderer,
    name: *const c_char,
    source: *const c_char,
    out: Option<&mut ProsceniumShader>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (out, shader) = (given(out, "out")?, unsafe { Shader::new(text(name, "name")?, text(source, "source")?) }?);
        *out = packed(context.materials.shaders.insert(ShaderInstance::new(&shader)));
        Ok(())
    })
}

/// Replaces a shader's WGSL wherever it is used. Its values stay. After a failure, so does the old WGSL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_reload_shader(
    renderer: ProsceniumRenderer,
    shader: ProsceniumShader,
    source: *const c_char,
) -> bool {
    edit(renderer, shader, |instance| {
        // SAFETY: the caller's promise.
        let (old, source) = (instance.shader(), unsafe { text(source, "source") }?);
        let new = Shader::new(old.name(), source)?;
        if (old.is_effect() && !new.is_effect()) || (old.is_material() && !new.is_material()) {
            return Err(format!("{} cannot change between a material and an effect", old.name()).into());
        }
        instance.set_shader(&new);
        Ok(())
    })
}

/// Frees a shader. The materials and the camera that used it are drawn without it.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_destroy_shader(renderer: ProsceniumRenderer, shader: ProsceniumShader) -> bool {
    with(renderer, |context| {
        context.materials.shaders.remove(unpacked(shader)).ok_or(STALE_SHADER)?;
        follow(context, shader)
    })
}

/// Sets a member of a shader's `Params` from as many numbers as its type has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_param(
    renderer: ProsceniumRenderer,
    shader: ProsceniumShader,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> bool {
    // SAFETY: the caller's promise.
    edit(renderer, shader, |instance| unsafe {
        Ok(instance.set_numbers(text(name, "name")?, values(numbers, count, "numbers")?)?)
    })
}

/// Sets a shader's texture from `width * height * 4` bytes of RGBA, in rows from top to bottom.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_shader_texture(
    renderer: ProsceniumRenderer,
    shader: ProsceniumShader,
    name: *const c_char,
    width: u16,
    height: u16,
    rgba: *const u8,
    is_srgb: bool,
) -> bool {
    edit(renderer, shader, |instance| {
        // SAFETY: the caller's promise.
        let (name, rgba) =
            unsafe { (text(name, "name")?, values(rgba, usize::from(width) * usize::from(height) * 4, "rgba")?) };
        let color_space = if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear };
        Ok(instance.set_texture(name, Texture::new(width.into(), height.into(), rgba.into(), color_space)?)?)
    })
}

/// Gives a model's material a shader, in all objects of that model, or with 0 takes it away. `material` is its name, or
/// its index as text. If the shader moves vertices, set the material's "max_displacement" too. A material that the model's
/// clips animate does not follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_use_shader(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    material: *const c_char,
    shader: ProsceniumShader,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let material = find_material(context, model, unsafe { text(material, "material") }?)?;
        if shader != 0 && !instance(context, shader)?.shader().is_material() {
            return Err("the shader has no vertex, surface or lighting function".into());
        }
        Ok(context.materials.set_shader(
            &mut context.stage.scene,
            &material,
            (shader != 0).then(|| unpacked(shader)),
        )?)
    })
}

/// Replaces the camera's post effects with `count` shaders, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_effects(
    renderer: ProsceniumRenderer,
    shaders: *const ProsceniumShader,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let shaders = unsafe { values(shaders, count, "shaders") }?;
        let effects = shaders.iter().map(|&shader| instance(context, shader).cloned()).collect::<Outcome<Vec<_>>>()?;
        if let Some(other) = effects.iter().find(|effect| !effect.shader().is_effect()) {
            return Err(format!("{} has no effect function", other.shader().name()).into());
        }
        context.stage.effects = shaders.iter().copied().map(unpacked).collect();
        Ok(())
    })
}

/// Sets what shaders read as `instance_data`, from four numbers for each of `count` instances, from `first` on. A model
/// counts as one instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_instance_data(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    first: usize,
    data: *const f32,
    count: usize,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let data = bytemuck::pod_collect_to_vec(unsafe { values(data.cast::<[f32; 4]>(), count, "data") }?);
        Ok(context.stage.scene.set_instance_data(object_id(object), first, &data)?)
    })
}
