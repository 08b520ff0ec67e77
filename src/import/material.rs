use std::sync::Arc;

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Fault, Result,
    document::Document,
    error::look_up,
    images, json,
    material_fields::{FACTORS, SPECULAR_GLOSSINESS, SPECULAR_GLOSSINESS_FACTORS, TEXTURES},
};
use crate::asset::{AlphaMode, ColorSpace, Filter, Material, Sampler, Texture, TextureSlot, Wrap};

/// A material, and the file's UV sets that become a mesh's two.
pub(super) struct Converted {
    pub material: Arc<Material>,
    pub uv_sets: [Option<usize>; 2],
}

type Textures = FxHashMap<(usize, ColorSpace), Option<Arc<Texture>>>;
/// Each with its index in [`TEXTURES`].
type Infos = Vec<(usize, json::TextureInfo)>;

/// The file's materials, and then glTF's default one.
pub(super) fn convert_all(document: &Document<'_>) -> Result<Vec<Converted>> {
    let sources = || document.json.materials.iter().chain([&Value::Null]).enumerate();
    let infos: Vec<_> = sources().map(|(index, source)| texture_infos(index, source)).collect::<Result<_>>()?;
    let mut wanted = FxHashSet::default();
    for (index, infos) in infos.iter().enumerate() {
        for (slot, info) in infos {
            let texture = look_up(&document.json.textures, "textures", info.index, format_args!("materials[{index}]"))?;
            let place = format!("textures[{}]", info.index);
            texture.sampler.map(|sampler| look_up(&document.json.samplers, "samplers", sampler, &place)).transpose()?;
            match texture.image() {
                Some(image) => look_up(&document.json.images, "images", image, &place)
                    .map(|_| _ = wanted.insert((image, TEXTURES[*slot].1)))?,
                None => document
                    .warn(format!("{place}: it has no image of a kind that is supported; a placeholder is drawn")),
            }
        }
    }
    document.progress.expect(wanted.len().saturating_sub(document.json.images.len()));
    let decode = |key: (usize, ColorSpace)| Ok((key, document.progress.step(|| document.texture(key.0, key.1))?));
    let textures: Textures = wanted.into_par_iter().map(decode).collect::<Result<_>>()?;
    sources().zip(&infos).map(|((index, source), infos)| convert(document, index, source, infos, &textures)).collect()
}

fn fault(index: usize, pointer: &str, why: impl std::fmt::Display) -> Fault {
    Fault::at(format_args!("materials[{index}]{}", pointer.replace('/', ".")), why)
}

fn texture_infos(index: usize, source: &Value) -> Result<Infos> {
    let mut found = TEXTURES.map(|(pointer, _)| source.pointer(pointer));
    if let Some(old) = source.pointer(SPECULAR_GLOSSINESS) {
        (found[0], found[1], found[6]) = (old.get("diffuseTexture"), None, found[7]);
    }
    let present =
        found.into_iter().enumerate().filter_map(|(slot, info)| Some((slot, info.filter(|info| !info.is_null())?)));
    present
        .map(|(slot, info)| {
            Ok((slot, json::TextureInfo::deserialize(info).map_err(|error| fault(index, TEXTURES[slot].0, error))?))
        })
        .collect()
}

fn uv_set(info: &json::TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord)
}

/// Leaves the field as it is if the file has no value for it.
fn read_factor(value: Option<&Value>, field: &mut [f32]) -> Result<(), String> {
    let Some(value) = value.filter(|value| !value.is_null() && !field.is_empty()) else { return Ok(()) };
    let given = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let numbers: Option<Vec<_>> = given.iter().map(|number| Some(number.as_f64()?.clamp(-1e30, 1e30) as f32)).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == field.len());
    field.copy_from_slice(&numbers.ok_or_else(|| format!("{value} is not {} number(s)", field.len()))?);
    Ok(())
}

fn convert(
    document: &Document<'_>,
    index: usize,
    source: &Value,
    infos: &Infos,
    textures: &Textures,
) -> Result<Converted> {
    let mut material = Material::default().with_metallic(1.0).with_roughness(1.0);
    material.name = source["name"].as_str().unwrap_or_default().into();
    material.double_sided = source["doubleSided"] == true;
    material.unlit = source.pointer("/extensions/KHR_materials_unlit").is_some();
    material.alpha_mode = match source["alphaMode"].as_str() {
        Some("MASK") => AlphaMode::Mask(0.5),
        Some("BLEND") => AlphaMode::Blend,
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some(other) => {
            document.warn(format!("materials[{index}]: {other:?} is not an alpha mode; it is drawn opaque"));
            AlphaMode::Opaque
        }
    };
    for (pointer, field) in FACTORS {
        read_factor(source.pointer(pointer), field(&mut material)).map_err(|why| fault(index, pointer, why))?;
    }
    if let Some(old) = source.pointer(SPECULAR_GLOSSINESS) {
        for (pointer, field) in SPECULAR_GLOSSINESS_FACTORS {
            field(&mut material).fill(1.0);
            read_factor(old.pointer(pointer), field(&mut material)).map_err(|why| fault(index, pointer, why))?;
        }
        (material.metallic, material.ior, material.roughness) = (0.0, 0.0, 1.0 - material.roughness);
    }

    let mut used: Vec<_> = infos.iter().map(|(_, info)| uv_set(info)).collect();
    used.sort_unstable();
    used.dedup();
    if used.len() > 2 {
        document.warn(format!("materials[{index}]: it uses {} UV sets, and only the first two are kept", used.len()));
    }
    // The first two sets keep their numbers, so that a mesh's variants agree on them.
    let uv_sets = if used == [1] { [None, Some(1)] } else { [used.first().copied(), used.get(1).copied()] };
    for &(slot, ref info) in infos {
        let (texture, color_space) = (&document.json.textures[info.index], TEXTURES[slot].1);
        let picture = texture.image().and_then(|image| textures[&(image, color_space)].clone());
        let json::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        // In a slot of numbers, no texture at all is the least wrong.
        *material.slots_mut()[slot] = picture
            .or_else(|| (color_space == ColorSpace::Srgb).then(images::placeholder))
            .map(|picture| TextureSlot {
                texture: picture,
                sampler: texture
                    .sampler
                    .map_or_else(Sampler::default, |sampler| convert_sampler(&document.json.samplers[sampler])),
                uv_set: (Some(uv_set(info)) == uv_sets[1]).into(),
                scale: scale.map_or(Vec2::ONE, Vec2::from),
                rotation,
                offset: offset.into(),
            });
    }
    Ok(Converted { material: Arc::new(material), uv_sets })
}

/// The numbers are OpenGL's.
fn convert_sampler(sampler: &json::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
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
