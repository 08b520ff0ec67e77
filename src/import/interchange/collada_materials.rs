//! A COLLADA `<material>`: its common profile's diffuse colour or texture, shininess, emission and transparency.

use glam::{Vec3, Vec4};
use roxmltree::Node;

use super::{
    collada_meshes::Ids,
    reader::{Reader, material_of},
    xml,
};
use crate::{
    asset::{ColorSpace, Material},
    import::{Result, files::Files},
};

/// `None` if it has no effect that is known.
pub fn read(
    reader: &mut Reader<'_>,
    files: &Files,
    ids: &Ids<'_, '_>,
    source: Node<'_, '_>,
) -> Result<Option<Material>> {
    let effect = xml::find(source, &["instance_effect"]).and_then(|instance| ids.instanced(instance).ok());
    let technique = effect.and_then(|effect| xml::find(effect, &["profile_COMMON", "technique"]));
    let is_model = |node: &Node<'_, '_>| ["phong", "blinn", "lambert", "constant"].contains(&node.tag_name().name());
    let Some((effect, model)) = effect.zip(technique.and_then(|technique| technique.children().find(is_model))) else {
        return Ok(None);
    };
    let numbers = |path: [&str; 2]| {
        let node = xml::find(model, &path)?;
        xml::numbers::<f32>(node, node.text()?).ok().filter(|numbers| numbers.iter().all(|number| number.is_finite()))
    };
    let color = |name| {
        numbers([name, "color"])
            .map(|own| Vec4::from([0, 1, 2, 3].map(|i| own.get(i).copied().unwrap_or(1.0))).saturate())
    };
    let number = |name| numbers([name, "float"])?.first().copied();

    let file = xml::find(model, &["diffuse", "texture"])
        .and_then(|texture| file_of(ids, effect, texture.attribute("texture")?));
    let texture = file.map(|file| reader.texture(files, file, ColorSpace::Srgb)).transpose()?.flatten();
    let mut material =
        material_of(color("diffuse").map_or(Vec3::splat(if texture.is_some() { 1.0 } else { 0.8 }), Vec4::truncate));
    material.name = source.attribute("name").or(source.attribute("id")).unwrap_or_default().into();
    material.base_color_texture = texture.map(Into::into);
    material.emissive = color("emission").map_or(Vec3::ZERO, Vec4::truncate);
    // Walter et al. 2007 match a Phong exponent to a microfacet's alpha.
    material.roughness = number("shininess").map_or(0.5, |exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));

    let (transparent, amount) = (color("transparent").unwrap_or(Vec4::ONE), number("transparency").unwrap_or(1.0));
    let alpha = match xml::find(model, &["transparent"]).and_then(|node| node.attribute("opaque")) {
        Some("RGB_ZERO") => 1.0 - transparent.truncate().element_sum() / 3.0 * amount,
        _ => transparent.w * amount,
    };
    // Exporters disagree on which end is clear, and none means a surface that cannot be seen.
    Ok(Some(if alpha > 0.0 && alpha < 1.0 { material.blended(alpha) } else { material }))
}

/// From a sampler, through its surface, to its image. Some exporters name the image at once.
fn file_of<'a>(ids: &Ids<'a, '_>, effect: Node<'a, '_>, sampler: &'a str) -> Option<&'a str> {
    let param = |name: &str| {
        effect.descendants().find(|node| node.attribute("sid") == Some(name.trim()) && node.has_tag_name("newparam"))
    };
    let image =
        param(sampler).map_or(Some(sampler), |sampler| match xml::find(sampler, &["sampler2D", "instance_image"]) {
            Some(instance) => instance.attribute("url"),
            None => {
                xml::find(param(xml::find(sampler, &["sampler2D", "source"])?.text()?)?, &["surface", "init_from"])?
                    .text()
            }
        });
    let file = xml::find(ids.get(image?, &["image"])?, &["init_from"])?;
    xml::find(file, &["ref"]).unwrap_or(file).text().map(str::trim)
}
