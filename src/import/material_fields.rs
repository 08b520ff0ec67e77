//! Where each number and texture of a material is in its JSON. Loading and animation pointers both go by these.

use crate::asset::{
    AlphaMode,
    ColorSpace::{self, Linear, Srgb},
    Material, MaterialField, SLOTS,
};

type Factor = (&'static str, fn(&mut Material) -> &mut [f32]);

pub(super) fn numbers<T: bytemuck::Pod>(value: &mut T) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(value))
}

macro_rules! factors {
    ($($pointer:literal => $($field:ident).+ $([$index:literal])?,)*) => {
        pub(super) const FACTORS: &[Factor] = &[
            $(($pointer, |material| numbers(&mut material.$($field).+ $([$index])?)),)*
            ("/alphaCutoff", |material| match &mut material.alpha_mode {
                AlphaMode::Mask(cutoff) => numbers(cutoff),
                _ => &mut [],
            }),
        ];
    };
}

factors! {
    "/pbrMetallicRoughness/baseColorFactor" => base_color,
    "/pbrMetallicRoughness/metallicFactor" => metallic,
    "/pbrMetallicRoughness/roughnessFactor" => roughness,
    "/normalTexture/scale" => normal_scale,
    "/occlusionTexture/strength" => occlusion_strength,
    "/emissiveFactor" => emissive,
    "/extensions/KHR_materials_emissive_strength/emissiveStrength" => emissive_strength,
    "/extensions/KHR_materials_ior/ior" => ior,
    "/extensions/KHR_materials_specular/specularFactor" => specular.strength,
    "/extensions/KHR_materials_specular/specularColorFactor" => specular.color,
    "/extensions/KHR_materials_clearcoat/clearcoatFactor" => clearcoat.strength,
    "/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor" => clearcoat.roughness,
    "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale" => clearcoat.normal_scale,
    "/extensions/KHR_materials_sheen/sheenColorFactor" => sheen.color,
    "/extensions/KHR_materials_sheen/sheenRoughnessFactor" => sheen.roughness,
    "/extensions/KHR_materials_anisotropy/anisotropyStrength" => anisotropy.strength,
    "/extensions/KHR_materials_anisotropy/anisotropyRotation" => anisotropy.rotation,
    "/extensions/KHR_materials_iridescence/iridescenceFactor" => iridescence.strength,
    "/extensions/KHR_materials_iridescence/iridescenceIor" => iridescence.ior,
    "/extensions/KHR_materials_iridescence/iridescenceThicknessMinimum" => iridescence.thickness[0],
    "/extensions/KHR_materials_iridescence/iridescenceThicknessMaximum" => iridescence.thickness[1],
    "/extensions/KHR_materials_transmission/transmissionFactor" => transmission.strength,
    "/extensions/KHR_materials_volume/thicknessFactor" => transmission.thickness,
    "/extensions/KHR_materials_volume/attenuationColor" => transmission.attenuation_color,
    "/extensions/KHR_materials_volume/attenuationDistance" => transmission.attenuation_distance,
    "/extensions/KHR_materials_dispersion/dispersion" => transmission.dispersion,
}

/// These mean the same as the factors that they are put in, once the material has an infinite index of refraction and
/// no metal. Glossiness is then turned into roughness.
pub(super) const SPECULAR_GLOSSINESS_FACTORS: &[Factor] = &[
    ("/diffuseFactor", |material| numbers(&mut material.base_color)),
    ("/specularFactor", |material| numbers(&mut material.specular.color)),
    ("/glossinessFactor", |material| numbers(&mut material.roughness)),
];
pub(super) const SPECULAR_GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

/// In the order of [`Material::slots`]. Alpha is linear either way, so a texture that is read for its alpha is sRGB,
/// like the colours that are usually packed with it.
pub(super) const TEXTURES: [(&str, ColorSpace); SLOTS] = [
    ("/pbrMetallicRoughness/baseColorTexture", Srgb),
    ("/pbrMetallicRoughness/metallicRoughnessTexture", Linear),
    ("/normalTexture", Linear),
    ("/occlusionTexture", Linear),
    ("/emissiveTexture", Srgb),
    ("/extensions/KHR_materials_specular/specularTexture", Srgb),
    ("/extensions/KHR_materials_specular/specularColorTexture", Srgb),
    ("/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture", Srgb),
    ("/extensions/KHR_materials_clearcoat/clearcoatTexture", Linear),
    ("/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture", Linear),
    ("/extensions/KHR_materials_clearcoat/clearcoatNormalTexture", Linear),
    ("/extensions/KHR_materials_sheen/sheenColorTexture", Srgb),
    ("/extensions/KHR_materials_sheen/sheenRoughnessTexture", Srgb),
    ("/extensions/KHR_materials_anisotropy/anisotropyTexture", Linear),
    ("/extensions/KHR_materials_iridescence/iridescenceTexture", Linear),
    ("/extensions/KHR_materials_iridescence/iridescenceThicknessTexture", Linear),
    ("/extensions/KHR_materials_transmission/transmissionTexture", Linear),
    ("/extensions/KHR_materials_volume/thicknessTexture", Linear),
];

/// The field that a pointer names, from the material on.
pub(super) fn field_at(pointer: &str) -> Option<MaterialField> {
    let Some((texture, part)) = pointer.split_once("/extensions/KHR_texture_transform/") else {
        return FACTORS.iter().find(|(known, _)| *known == pointer).map(|&(_, field)| MaterialField::Factor(field));
    };
    let slot = TEXTURES.iter().position(|(known, _)| *known == texture)?;
    Some(MaterialField::Placement(
        slot,
        match part {
            "offset" => |slot| numbers(&mut slot.offset),
            "rotation" => |slot| numbers(&mut slot.rotation),
            "scale" => |slot| numbers(&mut slot.scale),
            _ => return None,
        },
    ))
}
