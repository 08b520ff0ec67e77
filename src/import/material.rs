use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Result, error::look_up, images, json};
use crate::asset::{AlphaMode, ColorSpace, Filter, Material, Sampler, Texture, TextureSlot, Wrap};

/// A material, and the file's UV sets that become a mesh's two.
pub(super) struct Converted {
    pub material: Arc<Material>,
    pub uv_sets: [usize; 2],
}

type Textures = FxHashMap<(usize, ColorSpace), Option<Arc<Texture>>>;

/// The file's materials, and then glTF's default one.
pub(super) fn convert_all(document: &Document<'_>) -> Result<Vec<Converted>> {
    let mut wanted = FxHashSet::default();
    for (index, material) in document.json.materials.iter().enumerate() {
        for (info, color_space) in
            infos(material).into_iter().filter_map(|(info, color_space)| Some((info?, color_space)))
        {
            let texture = look_up(&document.json.textures, "textures", info.index, format_args!("materials[{index}]"))?;
            let place = format!("textures[{}]", info.index);
            texture.sampler.map(|sampler| look_up(&document.json.samplers, "samplers", sampler, &place)).transpose()?;
            match texture.source {
                Some(image) => look_up(&document.json.images, "images", image, &place)
                    .map(|_| _ = wanted.insert((image, color_space)))?,
                None => document.warn(format!("{place}: it has no PNG or JPEG image; a placeholder is drawn")),
            }
        }
    }
    let decode = |key: (usize, ColorSpace)| Ok((key, document.texture(key.0, key.1)?));
    let textures: Textures = wanted.into_par_iter().map(decode).collect::<Result<_>>()?;
    let default = json::Material::default();
    let all = document.json.materials.iter().chain([&default]).enumerate();
    Ok(all.map(|(index, material)| convert(document, index, material, &textures)).collect())
}

fn infos(material: &json::Material) -> [(Option<&json::TextureInfo>, ColorSpace); 5] {
    let pbr = &material.pbr_metallic_roughness;
    [
        (pbr.base_color_texture.as_ref(), ColorSpace::Srgb),
        (pbr.metallic_roughness_texture.as_ref(), ColorSpace::Linear),
        (material.normal_texture.as_ref(), ColorSpace::Linear),
        (material.occlusion_texture.as_ref(), ColorSpace::Linear),
        (material.emissive_texture.as_ref(), ColorSpace::Srgb),
    ]
}

fn uv_set(info: &json::TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord)
}

fn convert(document: &Document<'_>, index: usize, source: &json::Material, textures: &Textures) -> Converted {
    let mut used: Vec<_> = infos(source).iter().filter_map(|(info, _)| info.map(uv_set)).collect();
    used.sort_unstable();
    used.dedup();
    if used.len() > 2 {
        document.warn(format!("materials[{index}]: it uses {} UV sets, and only the first two are kept", used.len()));
    }
    let uv_sets = [used.first().copied().unwrap_or(0), used.get(1).copied().unwrap_or(usize::MAX)];
    let slot = |info: &json::TextureInfo, color_space| {
        let texture = &document.json.textures[info.index];
        let picture = texture.source.and_then(|image| textures[&(image, color_space)].clone());
        let json::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        Some(TextureSlot {
            // In a slot of numbers, no texture at all is the least wrong.
            texture: picture.or_else(|| (color_space == ColorSpace::Srgb).then(images::placeholder))?,
            sampler: texture
                .sampler
                .map_or_else(Sampler::default, |sampler| convert_sampler(&document.json.samplers[sampler])),
            uv_set: (uv_set(info) == uv_sets[1]).into(),
            // V runs down, so the extension's counter-clockwise turn is a negative angle.
            transform: Affine2::from_scale_angle_translation(
                scale.map_or(Vec2::ONE, Vec2::from),
                -rotation,
                offset.into(),
            ),
        })
    };
    let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
        infos(source).map(|(info, color_space)| slot(info?, color_space));
    let pbr = &source.pbr_metallic_roughness;
    let material = Material {
        base_color: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from),
        base_color_texture,
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        metallic_roughness_texture,
        normal_texture,
        normal_scale: source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_texture,
        occlusion_strength: source.occlusion_texture.as_ref().and_then(|info| info.strength).unwrap_or(1.0),
        emissive: Vec3::from(source.emissive_factor) * source.extensions.emission.emissive_strength.unwrap_or(1.0),
        emissive_texture,
        alpha_mode: match source.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some(other) => {
                document.warn(format!("materials[{index}]: {other:?} is not an alpha mode; it is drawn opaque"));
                AlphaMode::Opaque
            }
        },
        double_sided: source.double_sided,
        unlit: source.extensions.unlit.is_some(),
    };
    Converted { material: Arc::new(material), uv_sets }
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
