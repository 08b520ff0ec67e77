//! An OBJ file's materials, read as Blender writes them: colours are linear, and `Ns` stands for roughness.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec2, Vec3};

use super::reader::{Reader, material_of, text_of};
use crate::{
    asset::{AlphaMode, ColorSpace, Material, Texture, TextureSlot},
    import::{Result, files::Files},
};

/// The materials of all libraries so far, in the parser's order, each with the files beside its library.
#[derive(Default)]
pub struct Libraries(Vec<(tobj::Material, Arc<Files>)>);

impl Libraries {
    /// Takes one name, which may have spaces, or else several. One that cannot be had is a warning.
    pub fn load(
        &mut self,
        reader: &mut Reader<'_>,
        files: &Files,
        names: &str,
    ) -> (Vec<tobj::Material>, HashMap<String, usize>) {
        let are_several = names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let mut materials = Vec::new();
        for name in if are_several { names.split_whitespace().collect() } else { vec![names.trim_matches('"')] } {
            let library = reader.read_beside(files, name).and_then(|(path, bytes)| {
                let parsed = tobj::load_mtl_buf(&mut plain_mtl(&text_of(&bytes)).as_bytes());
                Ok((path, parsed.map_err(|error| format!("{name:?}: {error}"))?.0))
            });
            match library {
                Ok((path, own)) => {
                    let beside = Arc::new(files.moved(path.parent().unwrap_or(&path), files.root()));
                    self.0.extend(own.iter().map(|material| (material.clone(), beside.clone())));
                    materials.extend(own);
                }
                Err(why) => reader.warn(format_args!("{why}; its materials are drawn grey")),
            }
        }
        let indices = materials.iter().enumerate().map(|(index, material)| (material.name.clone(), index)).collect();
        (materials, indices)
    }

    pub fn convert(&self, reader: &mut Reader<'_>) -> Result<Vec<Arc<Material>>> {
        self.0.iter().map(|(source, files)| convert(reader, files, source).map(Arc::new)).collect()
    }
}

/// The parser wants three numbers for a colour and a value after each keyword, and gives up on the whole file otherwise.
fn plain_mtl(text: &str) -> String {
    let plain = |line: &str| {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace)?;
        let numbers: Vec<_> =
            rest.split_whitespace().filter(|word| word.parse::<f32>().is_ok_and(f32::is_finite)).collect();
        Some(match (keyword, &numbers[..]) {
            ("Kd" | "Ke" | "Ks", [r, g, b, ..]) => format!("{keyword} {r} {g} {b}\n"),
            ("Kd" | "Ke" | "Ks", [grey, ..]) => format!("{keyword} {grey} {grey} {grey}\n"),
            ("Ns" | "d" | "Tr" | "Pr" | "Pm", [number, ..]) => format!("{keyword} {number}\n"),
            ("newmtl" | "map_Kd" | "map_Ke" | "map_d" | "map_Bump" | "map_bump" | "bump" | "norm", _) => {
                format!("{keyword} {}\n", rest.trim())
            }
            _ => return None,
        })
    };
    text.split(['\n', '\r']).filter_map(plain).collect()
}

fn convert(reader: &mut Reader<'_>, files: &Files, source: &tobj::Material) -> Result<Material> {
    let number = |key: &str| source.unknown_param.get(key).and_then(|text| text.parse::<f32>().ok());
    let mut map = |statement: Option<&String>, color_space| {
        statement.map_or(Ok(None), |statement| texture_slot(reader, files, statement, color_space))
    };
    let base_color_texture = map(source.diffuse_texture.as_ref(), ColorSpace::Srgb)?;
    let emissive_texture = map(source.unknown_param.get("map_Ke"), ColorSpace::Srgb)?;
    let normal_texture = map(source.unknown_param.get("norm").or(source.normal_texture.as_ref()), ColorSpace::Linear)?;

    // Some exporters write black beside a texture.
    let factor = |color: Option<[f32; 3]>, texture: &Option<TextureSlot>, absent: f32| match color.map(Vec3::from) {
        Some(Vec3::ZERO) | None if texture.is_some() => Vec3::ONE,
        color => color.unwrap_or(Vec3::splat(absent)).max(Vec3::ZERO),
    };
    // Exporters disagree on which end of `d` and `Tr` is clear, and none means a surface that cannot be seen.
    let alpha = source.dissolve.or(number("Tr").map(|clear| 1.0 - clear)).filter(|&alpha| alpha > 0.0).unwrap_or(1.0);
    let mut material = material_of(factor(source.diffuse, &base_color_texture, 0.8));
    material.emissive = factor(source.emissive, &emissive_texture, 0.0);
    material.name = source.name.as_str().into();
    let from_shininess = source.shininess.map(|exponent| 1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
    material.roughness = number("Pr").or(from_shininess).unwrap_or(0.5).clamp(0.0, 1.0);
    material.metallic = number("Pm").unwrap_or(0.0).clamp(0.0, 1.0);
    material.normal_texture = normal_texture.filter(|slot| is_normal_map(&slot.texture));
    (material.base_color_texture, material.emissive_texture) = (base_color_texture, emissive_texture);
    if alpha < 1.0 {
        material = material.blended(alpha);
    } else if source.dissolve_texture.is_some() {
        material.alpha_mode = AlphaMode::Mask(0.5);
    }
    Ok(material)
}

/// `bump` is heights, which are grey and are not used, or from Blender normals, which are blue.
fn is_normal_map(texture: &Texture) -> bool {
    let texels = texture.rgba().unwrap_or_default().as_chunks::<4>().0;
    texels.iter().filter(|[r, _, b, _]| b > r).count() * 2 > texels.len()
}

/// From a statement's options, such as `-s 2 2 1`, and its file's name, which may have spaces.
fn texture_slot(
    reader: &mut Reader<'_>,
    files: &Files,
    statement: &str,
    color_space: ColorSpace,
) -> Result<Option<TextureSlot>> {
    let (mut rest, mut scale, mut offset) = (statement, Vec2::ONE, Vec2::ZERO);
    while let Some((option, after)) = rest.split_once(' ').filter(|(option, _)| option.starts_with('-')) {
        let mut numbers = Vec::new();
        rest = after.trim_start();
        while let Some((word, after)) =
            rest.split_once(' ').filter(|(word, _)| numbers.is_empty() || word.parse::<f32>().is_ok())
        {
            numbers.push(word.parse::<f32>().ok().filter(|number| number.is_finite()).unwrap_or(0.0));
            rest = after.trim_start();
        }
        match (option, &numbers[..]) {
            ("-s", &[u, v, ..]) => scale = Vec2::new(u, v),
            ("-o", &[u, v, ..]) => offset = Vec2::new(u, v),
            _ => {}
        }
    }
    // The file's V runs up, and ours down.
    let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
    Ok(reader.texture(files, rest.trim_matches('"'), color_space)?.map(|texture| TextureSlot {
        scale,
        offset,
        ..texture.into()
    }))
}
