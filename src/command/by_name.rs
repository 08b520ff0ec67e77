//! Setting fields by name, from plain numbers: what maps and other languages have in common.

use std::ops::Range;

use glam::{DVec3, Quat, Vec3, Vec4};

use super::{
    AutoExposure, Background, CommandError, DepthOfField, Edges, Fog, Grid, Lighting, PathTracing, ToneMapping,
    Transparency, View,
};
use crate::asset::{
    AlphaMode, Decal, DrawSize, Emitter, EmitterShape, Material, ParticleForm, PointStyle, Sky, TextureSlot,
};

trait FromNumbers: Sized {
    /// Completes "it takes".
    const EXPECTED: &str;

    fn from_numbers(numbers: &[f64]) -> Option<Self>;
}

macro_rules! from_numbers {
    ($($name:ty, $expected:literal: $pattern:pat => $value:expr;)*) => {$(
        impl FromNumbers for $name {
            const EXPECTED: &str = $expected;

            fn from_numbers(numbers: &[f64]) -> Option<Self> {
                #[allow(irrefutable_let_patterns, reason = "a list takes any numbers")]
                if let $pattern = numbers { $value } else { None }
            }
        }
    )*};
}

fn whole<T: TryFrom<i64>>(number: f64) -> Option<T> {
    T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0)
}

fn floats(numbers: &[f64]) -> Vec<f32> {
    numbers.iter().map(|&number| number as f32).collect()
}

from_numbers! {
    f32, "a number": &[number] => Some(number as f32);
    Option<f32>, "a number": &[number] => Some(Some(number as f32));
    bool, "0 or 1": &[number] => whole::<u8>(number).filter(|&bit| bit < 2).map(|bit| bit == 1);
    Option<bool>, "0 or 1": numbers => bool::from_numbers(numbers).map(Some);
    i8, "a whole number from -128 to 127": &[number] => whole(number);
    u8, "a whole number from 0 to 255": &[number] => whole(number);
    i32, "a whole number": &[number] => whole(number);
    u32, "a whole number from 0 on": &[number] => whole(number);
    [u32; 2], "two whole numbers": &[first, second] => Some([whole(first)?, whole(second)?]);
    [f32; 2], "one number or two": numbers @ ([_] | [_, _]) => Some([numbers[0] as f32, numbers[numbers.len() - 1] as f32]);
    // Editors store a colour with its alpha.
    Vec3, "three numbers": numbers @ ([_, _, _] | [_, _, _, _]) => Some(Vec3::from_slice(&floats(numbers)));
    Option<Vec3>, "three numbers, or none": numbers => if numbers.is_empty() { Some(None) } else { Vec3::from_numbers(numbers).map(Some) };
    DVec3, "three numbers": &[x, y, z] => Some(DVec3::new(x, y, z));
    Transparency, "per pixel (0) or sorted (1)": &[number] => [Self::PerPixel, Self::Sorted].get(whole::<usize>(number)?).copied();
    Vec4, "four numbers": numbers @ [_, _, _, _] => Some(Vec4::from_slice(&floats(numbers)));
    Quat, "a quaternion's X, Y, Z and W": numbers => Vec4::from_numbers(numbers)?.try_normalize().map(Quat::from_vec4);
    Option<Range<f32>>, "two numbers, or none": numbers @ ([] | [_, _]) =>
        Some(<[f32; 2]>::from_numbers(numbers).map(|[start, end]| start..end));
    ToneMapping, "neutral (0), aces (1), agx (2) or none (3)": &[number] =>
        [Self::Neutral, Self::Aces, Self::Agx, Self::None].get(whole::<usize>(number)?).copied();
    Lighting, "direct (0), bounced (1) or traced (2)": &[number] => [Self::Direct, Self::Bounced, Self::Traced].get(whole::<usize>(number)?).copied();
    Background, "a colour, transparent (0) or environment (1)": numbers => match *numbers {
        [choice] => [Self::Transparent, Self::Environment].get(whole::<usize>(choice)?).copied(),
        _ => Vec3::from_numbers(numbers).filter(|color| color.is_finite()).map(Self::Color),
    };
    Vec<f32>, "a list of numbers": numbers => Some(floats(numbers));
    Vec<Vec4>, "four numbers for each colour": numbers =>
        numbers.len().is_multiple_of(4).then(|| floats(numbers).chunks(4).map(Vec4::from_slice).collect());
    ParticleForm, "billboard (0), streak (1), ribbon (2) or mesh (3)": &[number] =>
        [Self::Billboard, Self::Streak, Self::Ribbon, Self::Mesh].get(whole::<usize>(number)?).copied();
    AlphaMode, "opaque (0), mask (1), blend (2), add (3) or multiply (4)": &[number] =>
        [Self::Opaque, Self::Mask(0.5), Self::Blend, Self::Add, Self::Multiply].get(whole::<usize>(number)?).copied();
}

/// Why a setting was refused. It does not repeat the setting's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

fn parse<T: FromNumbers>(numbers: &[f64]) -> Result<T, SettingError> {
    let value = T::from_numbers(numbers).filter(|_| !numbers.iter().any(|number| number.is_nan()));
    value.ok_or_else(|| SettingError(format!("it takes {}, and not {numbers:?}", T::EXPECTED)))
}

/// Settings that can be changed by name, for a file format or another language. `docs/effects.md` lists the names.
pub trait SetByName {
    /// A view refuses a value that is out of range here. For the others, the writer does.
    fn set_by_name(&mut self, name: &str, numbers: &[f64]) -> Result<(), SettingError>;
}

fn unknown(known: &[&str]) -> SettingError {
    SettingError(format!("there is no such setting; there are {}", known.join(", ")))
}

/// Each entry is a name, then the field that it sets if that has another, and a constructor for the field's value.
macro_rules! set_by_name {
    ($($type:ty { $($name:ident $(=> $($field:ident).+ $(as $wrap:path)?)?),* $(,)? })*) => {$(
        impl SetByName for $type {
            fn set_by_name(&mut self, name: &str, numbers: &[f64]) -> Result<(), SettingError> {
                match name {
                    $(stringify!($name) => set_by_name!(@set self, numbers, $name $(=> $($field).+ $(as $wrap)?)?),)*
                    _ => return Err(unknown(&[$(stringify!($name)),*])),
                }
                Ok(())
            }
        }
    )*};
    (@set $own:ident, $numbers:ident, $name:ident) => { $own.$name = parse($numbers)? };
    (@set $own:ident, $numbers:ident, $name:ident => $($field:ident).+ $(as $wrap:path)?) => {
        $own.$($field).+ = $($wrap)?(parse($numbers)?)
    };
}

set_by_name! {
    Emitter {
        seed, rate, burst, burst_interval, duration, warm_up, sphere => shape as EmitterShape::Sphere,
        box => shape as EmitterShape::Box, disc => shape as EmitterShape::Disc, lifetime, speed, spread, gravity, drag,
        wind, turbulence, eddy_size, vortex, is_local, form, size, spin, stretch, size_over_life, color_over_life, flipbook,
    }
    Decal { color, color_strength, roughness, metallic, emissive, max_angle, order }
    Material {
        alpha_mode, unlit, double_sided, takes_decals, max_displacement, depth_test => depth.test,
        depth_write => depth.write, depth_bias => depth.bias, depth_fade => depth.fade, base_color, metallic, roughness,
        emissive, alpha_cutoff => alpha_mode as AlphaMode::Mask, normal_scale, ior, specular => specular.strength,
        transmission => transmission.strength, thickness => transmission.thickness, clearcoat => clearcoat.strength,
        clearcoat_roughness => clearcoat.roughness, sheen_color => sheen.color, sheen_roughness => sheen.roughness,
        is_exact,
    }
    PointStyle { pixels => size as DrawSize::Pixels, metres => size as DrawSize::Metres, eye_dome, cut_groups }
    Fog { color, density, start, height, thickness, sun_glow }
    Sky { sun_direction, illuminance, haze, ground_color }
    AutoExposure { compensation, range, adaptation_time }
    DepthOfField { focus_distance, aperture }
    Edges { color, width, crease_angle, paper }
    Grid { position, rotation, color }
    PathTracing { samples, bounces, denoise }
}

impl Material {
    /// What [`SetByName`] does for numbers, for the textures of glTF's core material. The base colour's is `texture`.
    pub fn set_texture_by_name(&mut self, name: &str, texture: Option<TextureSlot>) -> Result<(), SettingError> {
        let slot = match name {
            "texture" => &mut self.base_color_texture,
            "metallic_roughness_texture" => &mut self.metallic_roughness_texture,
            "normal_texture" => &mut self.normal_texture,
            "occlusion_texture" => &mut self.occlusion_texture,
            "emissive_texture" => &mut self.emissive_texture,
            _ => return Err(SettingError(format!("a material has no texture named {name}"))),
        };
        *slot = texture;
        Ok(())
    }
}

/// Any setting turns it on, from its defaults. `on` does only that, or turns it off.
impl<T: SetByName + Default> SetByName for Option<T> {
    fn set_by_name(&mut self, name: &str, numbers: &[f64]) -> Result<(), SettingError> {
        if name != "on" {
            return self.get_or_insert_default().set_by_name(name, numbers);
        }
        *self = parse::<bool>(numbers)?.then(|| self.take().unwrap_or_default());
        Ok(())
    }
}

impl SetByName for View {
    fn set_by_name(&mut self, name: &str, numbers: &[f64]) -> Result<(), SettingError> {
        let mut view = self.clone();
        macro_rules! set {
            ($($field:ident),*; $($group:ident),*) => {
                match name.split_once('.').unwrap_or((name, "")) {
                    $((stringify!($field), "") => view.$field = parse(numbers)?,)*
                    $((stringify!($group), field) => view.$group.set_by_name(field, numbers)?,)*
                    _ => return Err(unknown(&[$(stringify!($field),)* $(concat!(stringify!($group), ".*")),*])),
                }
            };
        }
        set!(
            exposure, tone_mapping, background, ambient, environment_rotation, layers, partition, msaa, supersampling,
            shadows, shadow_range, shadow_detail, ambient_occlusion, bloom, refraction_layers, lod_scale, lighting,
            probe_spacing, see_through_shadows, temporal_antialiasing, transparency;
            fog, auto_exposure, depth_of_field, path_tracing, edges, grid
        );
        view.mistake().map_or(Ok(()), |what| Err(SettingError(CommandError::BadNumber(what).to_string())))?;
        *self = view;
        Ok(())
    }
}
