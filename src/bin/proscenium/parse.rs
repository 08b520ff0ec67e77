//! Parsers of the values that flags take.

use std::{path::PathBuf, str::FromStr};

use proscenium::{
    asset::color,
    command::Background,
    glam::{DVec3, UVec2, Vec3},
};

/// Parses one of a table's names, for a type of the library's.
pub fn choice<T: Copy + Send + Sync + 'static>(
    table: &'static [(&'static str, T)],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let names = PossibleValuesParser::new(table.iter().map(|(name, _)| name));
    names.try_map(|given| table.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or("not a choice"))
}

pub fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, listed)| listed == value).map_or("other", |(name, _)| name)
}

pub fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub fn size(text: &str) -> Result<UVec2, &'static str> {
    list(text, &['x', 'X', '×'])
        .map(UVec2::from_array)
        .filter(|size| size.min_element() > 0)
        .ok_or("expected a width and a height, such as 1280x720")
}

pub fn triple(text: &str) -> Result<DVec3, &'static str> {
    list(text, &[','])
        .map(DVec3::from_array)
        .filter(|triple| triple.as_vec3().is_finite())
        .ok_or("expected three numbers, with commas between")
}

pub fn orbit(text: &str) -> Result<Vec3, &'static str> {
    Some(triple(text)?.as_vec3()).filter(|orbit| orbit.z >= 0.0).ok_or("the radius cannot be negative")
}

pub fn number_in(text: &str, least: f32, most: f32) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("expected a number from {least} to {most}"))
}

pub fn background(text: &str) -> Result<Background, &'static str> {
    match text.trim_start_matches('#') {
        "env" => Ok(Background::Environment),
        "transparent" => Ok(Background::Transparent),
        digits => {
            let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6 && !digits.starts_with('+'));
            rgb.map(|rgb| Background::Color(color::hex(rgb)))
                .ok_or("expected env, transparent or six hexadecimal digits")
        }
    }
}

pub fn one_or_two(text: &str, least: f32) -> Result<(f32, Option<f32>), String> {
    let (first, second) = text.split_once(',').map_or((text, None), |(first, second)| (first, Some(second)));
    let number = |text: &str| number_in(text.trim(), least, 1e6);
    Ok((number(first)?, second.map(number).transpose()?))
}

pub fn named_numbers(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    let parsed = text.split_once('=').and_then(|(name, numbers)| {
        Some((name.trim().into(), numbers.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?))
    });
    parsed.ok_or("expected a name and numbers, such as glow=1,0.5,0; a picture is set with --texture")
}

pub fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=')
        .map(|(name, file)| (name.trim().into(), file.into()))
        .ok_or("expected a name and a file, such as ripples=ripples.png")
}
