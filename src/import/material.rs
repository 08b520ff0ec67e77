use std::{cell::Cell, sync::Arc};

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Fault, Result,
    document::Document,
    error::look_up,
    images, json,
    lenient::Lenient,
    limits,
    material_fields::{FACTORS, SPECULAR_GLOSSINESS, SPECULAR_GLOSSINESS_FACTORS, TEXTURES},
};
use crate::asset::{AlphaMode, ColorSpace, Filter, Material, Sampler, Texture, TextureSlot, Wrap};

/// A material, and the file's UV sets that become a mesh's two.
pub(super) struct Converted {
    pub material: Arc<Material>,
    pub uv_sets: [Option<usize>; 2],
}

type Textures = FxHashMap<(usize, ColorSpace), Option<Arc<Texture>>>;

/// A material's reference to a texture that the file has.
struct TextureUse {
    /// In [`TEXTURES`].
    slot: usize,
    texture: usize,
    info: json::TextureInfo,
}

/// The file's materials, and then glTF's default one.
pub(super) fn convert_all(document: &Document<'_>) -> Result<Vec<Converted>> {
    let sources = || document.json.materials.iter().chain([&Value::Null]).enumerate();
    let infos: Vec<_> =
        sources().map(|(index, source)| texture_infos(document, index, source)).collect::<Result<_>>()?;
    let mut wanted = FxHashSet::default();
    for &TextureUse { slot, texture, .. } in infos.iter().flatten() {
        let place = format!("textures[{texture}]");
        match document.json.textures[texture].image(document.decoders) {
            Some(image) => look_up(&document.json.images, "images", image, &place)
                .map(|_| _ = wanted.insert((image, TEXTURES[slot].1)))?,
            None => {
                document.warn(format!("{place}: it has no image of a kind that is supported; a placeholder is drawn"))
            }
        }
    }
    document.progress.expect(wanted.len().saturating_sub(document.json.images.len()));
    let decode = |key: (usize, ColorSpace)| Ok((key, document.progress.step(|| document.texture(key.0, key.1))?));
    let textures: Textures = wanted.into_par_iter().map(decode).collect::<Result<_>>()?;
    let converted =
        sources().zip(&infos).map(|((index, source), infos)| convert(document, index, source, infos, &textures));
    let mut converted = converted.collect::<Result<Vec<_>>>()?;
    prepare_cut_outs(document, converted.iter_mut().filter_map(|own| Arc::get_mut(&mut own.material)).collect())?;
    Ok(converted)
}

/// Gives masked and blended materials base colours whose mipmaps suit their alpha.
fn prepare_cut_outs(document: &Document<'_>, materials: Vec<&mut Material>) -> Result<()> {
    // By the texture's address, and the cutoff in the texture's own bytes.
    let mut users = FxHashMap::<_, Vec<&mut Arc<Texture>>>::default();
    for Material { base_color_texture, alpha_mode, base_color, .. } in materials {
        let cutoff = match *alpha_mode {
            AlphaMode::Opaque => continue,
            AlphaMode::Mask(cutoff) => Some((cutoff / base_color.w * 255.0).ceil() as u8),
            AlphaMode::Blend | AlphaMode::Add | AlphaMode::Multiply => None,
        };
        if let Some(TextureSlot { texture, .. }) = base_color_texture {
            users.entry((Arc::as_ptr(texture).addr(), cutoff)).or_default().push(texture);
        }
    }
    let copies = users.values().map(|users| users[0].rgba().map_or(0, <[u8]>::len) as u64 / 3 * 4).sum();
    limits::check("bytes of masked and blended textures", copies, document.limits.decoded_bytes)?;
    users.into_par_iter().for_each(|((_, cutoff), users)| {
        let alpha_mode = cutoff.map_or(AlphaMode::Blend, |cutoff| AlphaMode::Mask(f32::from(cutoff) / 255.0));
        let prepared = users[0].for_alpha_mode(alpha_mode);
        users.into_iter().for_each(|texture| *texture = prepared.clone());
    });
    Ok(())
}

fn fault(index: usize, pointer: &str, why: impl std::fmt::Display) -> Fault {
    Fault::at(place(index, pointer), why)
}

fn place(index: usize, pointer: &str) -> String {
    format!("materials[{index}]{}", pointer.replace('/', "."))
}

/// Reads one field of a material, with a warning if it had to be mended.
fn read<T: DeserializeOwned>(
    document: &Document<'_>,
    index: usize,
    pointer: &str,
    value: &Value,
) -> serde_json::Result<T> {
    let mended = Cell::default();
    let field = T::deserialize(Lenient { value, mended: &mended })?;
    if let Some(what) = mended.get() {
        document.warn(format!("{}: it has {what}; it is read as it was probably meant", place(index, pointer)));
    }
    Ok(field)
}

fn texture_infos(document: &Document<'_>, index: usize, source: &Value) -> Result<Vec<TextureUse>> {
    let mut found = TEXTURES.map(|(pointer, _)| source.pointer(pointer));
    if let Some(old) = source.pointer(SPECULAR_GLOSSINESS).filter(|old| !old.is_null()) {
        (found[0], found[1], found[6]) = (old.get("diffuseTexture"), None, found[7]);
    }
    let mut uses = Vec::new();
    for (slot, value) in found.into_iter().enumerate() {
        let (Some(value), pointer) = (value.filter(|value| !value.is_null()), TEXTURES[slot].0) else { continue };
        let info: json::TextureInfo =
            read(document, index, pointer, value).map_err(|error| fault(index, pointer, error))?;
        match info.index.filter(|&texture| texture < document.json.textures.len()) {
            Some(texture) => uses.push(TextureUse { slot, texture, info }),
            None => {
                document.warn(format!("{}: it names no texture of the file, and is ignored", place(index, pointer)))
            }
        }
    }
    Ok(uses)
}

fn uv_set(info: &json::TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord)
}

/// Leaves as it is what the file has no number for.
fn read_factor(document: &Document<'_>, index: usize, pointer: &str, source: &Value, field: &mut [f32]) {
    let Some(value) = source.pointer(pointer).filter(|value| !value.is_null() && !field.is_empty()) else { return };
    let given = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut is_whole = given.len() == field.len();
    for (own, given) in field.iter_mut().zip(given) {
        match read::<f64>(document, index, pointer, given).ok().filter(|_| !given.is_null()) {
            Some(number) => *own = number.clamp(-1e30, 1e30) as f32,
            None => is_whole = false,
        }
    }
    if !is_whole {
        let (place, count) = (place(index, pointer), field.len());
        document.warn(format!("{place}: it is not {count} number(s); those that are missing get their defaults"));
    }
}

fn convert(
    document: &Document<'_>,
    index: usize,
    source: &Value,
    infos: &[TextureUse],
    textures: &Textures,
) -> Result<Converted> {
    let mut material = Material::default().with_metallic(1.0).with_roughness(1.0);
    material.name = source["name"].as_str().unwrap_or_default().into();
    material.double_sided = read(document, index, "/doubleSided", &source["doubleSided"]).unwrap_or(false);
    material.unlit = source.pointer("/extensions/KHR_materials_unlit").is_some_and(|unlit| !unlit.is_null());
    material.alpha_mode = match source["alphaMode"].as_str().map(str::to_uppercase).as_deref() {
        Some("MASK") => AlphaMode::Mask(0.5),
        Some("BLEND") => AlphaMode::Blend,
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some(other) => {
            document.warn(format!("materials[{index}]: {other:?} is not an alpha mode; it is drawn opaque"));
            AlphaMode::Opaque
        }
    };
    for (pointer, field) in FACTORS {
        read_factor(document, index, pointer, source, field(&mut material));
    }
    if let Some(old) = source.pointer(SPECULAR_GLOSSINESS).filter(|old| !old.is_null()) {
        for (pointer, field) in SPECULAR_GLOSSINESS_FACTORS {
            field(&mut material).fill(1.0);
            read_factor(document, index, pointer, old, field(&mut material));
        }
        (material.metallic, material.ior, material.roughness) = (0.0, 0.0, 1.0 - material.roughness);
    }

    let mut used: Vec<_> = infos.iter().map(|used| uv_set(&used.info)).collect();
    used.sort_unstable();
    used.dedup();
    if used.len() > 2 {
        document.warn(format!("materials[{index}]: it uses {} UV sets, and only the first two are kept", used.len()));
    }
    // The first two sets keep their numbers, so that a mesh's variants agree on them.
    let uv_sets = if used == [1] { [None, Some(1)] } else { [used.first().copied(), used.get(1).copied()] };
    for &TextureUse { slot, texture, ref info } in infos {
        let (texture, color_space) = (&document.json.textures[texture], TEXTURES[slot].1);
        let picture = texture.image(document.decoders).and_then(|image| textures[&(image, color_space)].clone());
        let json::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        // In a slot of numbers, no texture at all is the least wrong.
        *material.slots_mut()[slot] = picture
            .or_else(|| (color_space == ColorSpace::Srgb).then(images::placeholder))
            .map(|picture| TextureSlot {
                texture: picture,
                sampler: texture.sampler.map_or_else(Sampler::default, |sampler| convert_sampler(document, sampler)),
                uv_set: (Some(uv_set(info)) == uv_sets[1]).into(),
                scale: scale.map_or(Vec2::ONE, Vec2::from),
                rotation,
                offset: offset.into(),
            });
    }
    Ok(Converted { material: Arc::new(material), uv_sets })
}

/// The numbers are OpenGL's.
fn convert_sampler(document: &Document<'_>, index: usize) -> Sampler {
    use Filter::{Linear, Nearest};
    let Some(sampler) = document.json.samplers.get(index) else {
        document.warn(format!("there is no samplers[{index}]; the default is used"));
        return Sampler::default();
    };
    let is_filter = |filter| matches!(filter, 0 | 9728 | 9729 | 9984..=9987);
    let is_wrap = |wrap| matches!(wrap, 0 | 10497 | 33071 | 33648);
    if !(is_filter(sampler.mag_filter)
        && is_filter(sampler.min_filter)
        && is_wrap(sampler.wrap_s)
        && is_wrap(sampler.wrap_t))
    {
        document
            .warn(format!("samplers[{index}]: it has a filter or a wrap mode that glTF lacks; the default is used"));
    }
    let (minify, mipmap) = match sampler.min_filter {
        9728 => (Nearest, None),
        9729 => (Linear, None),
        9984 => (Nearest, Some(Nearest)),
        9985 => (Linear, Some(Nearest)),
        9986 => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { magnify: if sampler.mag_filter == 9728 { Nearest } else { Linear }, minify, mipmap, wrap }
}
