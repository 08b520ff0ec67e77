//! From a file's bytes to its JSON and its binary chunk.

use super::{Fault, ImportLimits, Result, json, limits};

pub(super) fn parse<'a>(bytes: &'a [u8], limits: &ImportLimits) -> Result<(json::Root, Option<&'a [u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let text = decode_text(text);
    // Some exporters pad the chunk with zeros.
    let text = text.trim_end_matches('\0').trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return Err(Fault::Unsupported(what_else(bytes).into()));
    }
    limits::check_json(text, limits)?;
    check_version(deserialize(text)?)?;
    Ok((deserialize(text)?, binary))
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
    let refused = match asset.min_version.filter(|least| least != "2.0") {
        Some(least) => least,
        None if version.split('.').next() == Some("2") => return Ok(()),
        None => version,
    };
    Err(Fault::Unsupported(format!("it is glTF {refused}, and only glTF 2.0 is supported")))
}

fn what_else(bytes: &[u8]) -> &'static str {
    let signatures: [(&[u8], _); 7] = [
        (b"version https://git-lfs", "it is a Git LFS pointer, not the file itself: run `git lfs pull`"),
        (b"Kaydara FBX", "it is an FBX file: export it as glTF 2.0"),
        (b"; FBX", "it is an FBX file: export it as glTF 2.0"),
        (b"BLENDER", "it is a Blender file: export it as glTF 2.0"),
        (b"PK\x03\x04", "it is a ZIP archive: unpack it first"),
        (b"<", "it is HTML or XML, not glTF"),
        (b"#?", "it is a Radiance picture, not a model"),
    ];
    let known = signatures.into_iter().find(|(signature, _)| bytes.trim_ascii_start().starts_with(signature));
    known.map_or(if bytes.is_empty() { "it is empty" } else { "it is not a glTF file" }, |(_, what)| what)
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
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
    if end > bytes.len() {
        return Err(cut_short(end));
    }
    let (mut at, mut text, mut binary) = (12, None, None);
    while at + 8 <= end {
        let chunk_end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..chunk_end).ok_or_else(|| cut_short(chunk_end))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = chunk_end;
    }
    Ok((text.ok_or_else(|| Fault::at("the GLB container", "it has no JSON chunk"))?, binary))
}
