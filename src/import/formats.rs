//! Names the well-known formats that are not read, so that a refusal can say what a file is.

use std::path::Path;

use super::error::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Model,
    Environment,
}

/// What it is called, what it holds, how it may start, and how its name may end.
type Format = (&'static str, Wanted, &'static [&'static [u8]], &'static [&'static str]);

const FORMATS: &[Format] = {
    use Wanted::{Environment, Model};
    &[
        ("a glTF file", Model, &[b"glTF"], &[]),
        ("an FBX file", Model, &[b"Kaydara FBX", b"; FBX"], &["fbx"]),
        ("a Blender file", Model, &[b"BLENDER"], &["blend", "blend1"]),
        ("a USDZ file", Model, &[], &["usdz"]),
        ("a USD file", Model, &[b"#usda", b"PXR-USDC"], &["usd", "usda", "usdc"]),
        ("a Wavefront OBJ file", Model, &[b"mtllib ", b"v ", b"o "], &["obj"]),
        ("an STL file", Model, &[b"solid"], &["stl"]),
        ("a PLY file", Model, &[b"ply\n", b"ply\r"], &["ply"]),
        ("a COLLADA (DAE) file", Model, &[], &["dae"]),
        ("a 3MF file", Model, &[], &["3mf"]),
        ("a 3DS file", Model, &[], &["3ds"]),
        ("a STEP file", Model, &[b"ISO-10303"], &["step", "stp"]),
        ("an IGES file", Model, &[], &["iges", "igs"]),
        ("an Alembic (ABC) file", Model, &[b"Ogawa"], &["abc"]),
        ("a VRML or X3D file", Model, &[b"#VRML"], &["wrl", "x3d"]),
        ("a SketchUp (SKP) file", Model, &[], &["skp"]),
        ("a Maya file", Model, &[b"//Maya"], &["ma", "mb"]),
        ("a 3ds Max file", Model, &[], &["max"]),
        ("a LAS or LAZ point cloud", Model, &[b"LASF"], &[]),
        ("a Radiance picture", Environment, &[b"#?"], &[]),
        ("an OpenEXR picture", Environment, &[b"\x76\x2f\x31\x01"], &["exr"]),
        ("a PNG picture", Environment, &[b"\x89PNG"], &[]),
        ("a JPEG picture", Environment, &[b"\xff\xd8\xff"], &[]),
        ("a TIFF picture", Environment, &[b"II*\0", b"MM\0*"], &[]),
        ("a WebP picture", Environment, &[], &["webp"]),
        ("a KTX texture", Environment, &[b"\xabKTX"], &[]),
        ("a DDS texture", Environment, &[b"DDS "], &[]),
    ]
};

/// Whether a file is no model at all, whatever its name says.
pub(super) fn is_stand_in(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 5] = [b"version https://git-lfs", b"PK\x03\x04", b"\x1f\x8b\x08", b"<!DOCTYPE html", b"<html"];
    bytes.is_empty() || starts.iter().any(|start| bytes.trim_ascii_start().starts_with(start))
}

/// Containers, which say less than the name of a file does.
const WRAPPERS: [(&[u8], &str); 3] = [
    (b"PK\x03\x04", "it is a ZIP archive: unpack it first"),
    (b"\x1f\x8b", "it is compressed with gzip: unpack it first"),
    (b"<", "it is HTML or XML"),
];

pub(super) fn refusal(bytes: &[u8], name: &Path, wanted: Wanted) -> Fault {
    let starts_with = |signature: &[u8]| bytes.trim_ascii_start().starts_with(signature);
    let ending = name.extension().unwrap_or_default();
    let by_content = FORMATS.iter().find(|format| format.2.iter().any(|signature| starts_with(signature)));
    let by_name = || FORMATS.iter().find(|format| format.3.iter().any(|own| ending.eq_ignore_ascii_case(own)));
    let (expected, remedy) = match wanted {
        Wanted::Model => ("a glTF file", "export it as glTF 2.0"),
        Wanted::Environment => ("a Radiance (.hdr) picture", "convert it to Radiance (.hdr)"),
    };
    let wrapper = WRAPPERS.iter().find(|(signature, _)| starts_with(signature));
    Fault::Unsupported(match (by_content.or_else(by_name), wrapper) {
        _ if bytes.is_empty() => "it is empty".into(),
        _ if starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer, not the file itself: run `git lfs pull`".into()
        }
        (Some(&(what, holds, ..)), _) if holds == wanted => format!("it is {what}: {remedy}"),
        (Some((what, ..)), _) => format!("it is {what}, not {expected}"),
        (None, Some((_, why))) => why.to_string(),
        (None, None) => format!("it is not {expected}"),
    })
}
