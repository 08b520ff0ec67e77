//! From a file's bytes to its JSON and its binary chunk.

use std::{cell::Cell, path::Path};

use super::{
    Fault, ImportLimits, Result,
    formats::{self, Wanted},
    json,
    lenient::Lenient,
    limits, near_json,
};

pub(super) struct Parsed<'a> {
    pub json: json::Root,
    pub binary: Option<&'a [u8]>,
    pub warnings: Vec<String>,
}

/// `name` only helps to say what a file is that is not glTF.
pub(super) fn parse<'a>(bytes: &'a [u8], name: &Path, limits: &ImportLimits) -> Result<Parsed<'a>> {
    let mut warnings = Vec::new();
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes, &mut warnings)? } else { (bytes, None) };
    let text = decode_text(text);
    // Some exporters pad the chunk with zeros.
    let text = text.trim_end_matches('\0').trim_start_matches('\u{feff}');
    if !["{", "//", "/*"].iter().any(|start| text.trim_start().starts_with(start)) || text.starts_with("//Maya") {
        return Err(formats::refusal(bytes, name, Wanted::Model));
    }
    limits::check_json(text, limits)?;
    // The strict reader needs no copy of the whole tree, and nearly every file passes it.
    let json = match deserialize(text).and_then(check_version).and_then(|()| deserialize(text)) {
        Err(fault @ Fault::Invalid { .. }) => deserialize_leniently(text, fault, &mut warnings)?,
        strict => strict?,
    };
    Ok(Parsed { json, binary, warnings })
}

/// `fault` is the strict reader's.
fn deserialize_leniently(text: &str, fault: Fault, warnings: &mut Vec<String>) -> Result<json::Root> {
    fn read<'a, T: serde::Deserialize<'a>>(source: Lenient<'a>) -> Result<T> {
        serde_path_to_error::deserialize(source).map_err(|error| Fault::at(error.path(), error.inner()))
    }
    let value = serde_json::from_str(text).or_else(|syntax| {
        warnings.push(format!("the JSON is not valid ({syntax}); it is read as it was probably meant"));
        near_json::parse(text).ok_or(fault)
    })?;
    let source = Lenient { value: &value, mended: &Cell::default() };
    check_version(read(source)?)?;
    let root = read(source)?;
    warnings
        .extend(source.mended.get().map(|what| format!("the JSON has {what}; it is read as it was probably meant")));
    Ok(root)
}

/// Windows editors also save text as UTF-16.
fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>()).into()
}

fn deserialize<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        let cause = error.inner();
        match (cause.is_eof(), cause.is_data()) {
            (true, _) => Fault::at("the JSON", format_args!("it is cut short at line {}", cause.line())),
            (_, true) => Fault::at(error.path(), cause),
            _ => Fault::at("the JSON", cause),
        }
    })
}

fn check_version(header: json::Header) -> Result<()> {
    let asset =
        header.asset.ok_or_else(|| Fault::Unsupported("it is JSON, but not glTF: it has no \"asset\"".into()))?;
    let version = asset.version.as_str().map_or_else(|| asset.version.to_string(), Into::into);
    let refused = match asset.min_version.filter(|least| least != "2.0" && least != "2") {
        Some(least) => least,
        None if version.split('.').next() == Some("2") || asset.version.is_null() => return Ok(()),
        None => version,
    };
    Err(Fault::Unsupported(format!("it is glTF {refused}, and only glTF 2.0 is supported")))
}

fn split_glb<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Result<(&'a [u8], Option<&'a [u8]>)> {
    let cut_short = |needed: usize| {
        Fault::at("the GLB container", format_args!("it is cut short: it has {} of {needed} bytes", bytes.len()))
    };
    let word = |at: usize| {
        bytes
            .get(at..at + 4)
            .map(|word| u32::from_le(bytemuck::pod_read_unaligned(word)) as usize)
            .ok_or_else(|| cut_short(at + 4))
    };
    let version = word(4)?;
    if version != 2 {
        return Err(Fault::Unsupported(format!("it is glTF {version}.0, and only glTF 2.0 is supported")));
    }
    let end = word(8)?;
    let (mut at, mut text, mut binary) = (12, None, None);
    while at + 8 <= end.min(bytes.len()) {
        let chunk_end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..chunk_end).ok_or_else(|| cut_short(chunk_end.max(end)))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = chunk_end;
    }
    if end > bytes.len() {
        binary.ok_or_else(|| cut_short(end))?;
        warnings
            .push(format!("the GLB header claims {end} bytes, and there are {}; its chunks are whole", bytes.len()));
    }
    Ok((text.ok_or_else(|| Fault::at("the GLB container", "it has no JSON chunk"))?, binary))
}
