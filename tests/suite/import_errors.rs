//! Files that must be refused, each with one message that names the file and the cause.

use proscenium::import::{ImportOptions, load_environment, load_gltf};
use serde_json::{Value, json};

use crate::gltf_file::{File, write};

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let message = load_gltf(write(folder.path(), "bad.glb", bytes), &ImportOptions::default()).unwrap_err().to_string();
    assert!(message.contains("bad.glb: ") && message.contains(cause), "{message}");
}

// FILE-3
#[test]
fn other_kinds_of_file_are_refused_as_what_they_are() {
    assert_refused("", "it is empty");
    assert_refused("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer");
    assert_refused(b"Kaydara FBX Binary  \0\x1a\0", "FBX");
    assert_refused(r#"{"asset": {"version": "1.0"}, "meshes": {"box": {}}}"#, "glTF 1.0");
    assert_refused(b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", "glTF 1.0");
    assert_refused(r#"{"name": "a package"}"#, "JSON, but not glTF");

    let (folder, options) = (tempfile::tempdir().unwrap(), ImportOptions::default());
    let cases: [(_, &[u8], _); 6] = [
        ("a.obj", b"# a comment\nv 0 0 0\n", "a Wavefront OBJ file: export it as glTF 2.0"),
        ("a.STL", &[0; 84], "an STL file"),
        ("a.usdz", b"PK\x03\x04", "a USDZ file"),
        ("a.zip", b"PK\x03\x04", "a ZIP archive"),
        ("a.dae", b"<?xml", "a COLLADA"),
        ("a.glb", b"ply\nformat ascii 1.0\n", "a PLY file"),
    ];
    for (name, bytes, cause) in cases {
        let message = load_gltf(write(folder.path(), name, bytes), &options).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

// FILE-1
#[test]
fn an_unknown_extension_is_refused_if_required_and_else_warns() {
    let (mut file, folder) = (File::square(), tempfile::tempdir().unwrap());
    file.json["extensionsUsed"] = json!(["ACME_sparkle"]);
    let import = load_gltf(write(folder.path(), "model.glb", file.glb()), &ImportOptions::default()).unwrap();
    assert_eq!(import.warnings, ["ACME_sparkle is not supported, and is ignored"]);
    file.json["extensionsRequired"] = json!(["ACME_sparkle"]);
    assert_refused(file.glb(), "requires ACME_sparkle");
}

// FILE-2, FILE-13
#[test]
fn damage_is_named_by_its_place() {
    assert_refused(&File::square().glb()[..200], "cut short");
    assert_refused(&File::square().text("data.bin")[..200], "cut short");
    assert_refused(File::square().text("data.bin"), "buffers[0]: \"data.bin\" was not found");
    let cases = [
        ("/accessors/0/count", json!(4_000_000_000u64), "accessors[0]: its 4000000000 elements"),
        (
            "/accessors/0",
            json!({ "type": "VEC3", "componentType": 5126, "count": 40_000_000 }),
            "accessors[0]: it claims",
        ),
        ("/accessors/0/count", json!(3), "primitives[0]: an index is 3"),
        ("/accessors/0/count", json!("four"), "accessors[0].count"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "bufferViews[1]: it ends"),
        ("/meshes/0/primitives/0/indices", json!(9), "accessors[9]"),
        ("/nodes/0", json!({ "children": [0] }), "node 0 is its own ancestor"),
        ("/nodes/0/mesh", json!(1), "nodes[0]: it refers to meshes[1]"),
    ];
    for (pointer, value, cause) in cases {
        let mut file = File::square();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(file.glb(), cause);
    }
}

fn numbers_in(value: &Value, path: &str, found: &mut Vec<String>) {
    match value {
        Value::Number(_) => found.push(path.into()),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| numbers_in(item, &format!("{path}/{index}"), found))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| numbers_in(field, &format!("{path}/{key}"), found))
        }
        _ => {}
    }
}

// FILE-13
#[test]
fn no_wrong_number_and_no_cut_panics() {
    let folder = tempfile::tempdir().unwrap();
    let loads = |bytes: &[u8]| load_gltf(write(folder.path(), "model.glb", bytes), &ImportOptions::default()).is_ok();
    let (mut file, mut pointers, mut refused) = (File::textured("none.png").sliding(), Vec::new(), 0);
    numbers_in(&file.json, "", &mut pointers);
    for pointer in &pointers {
        for wrong in [json!(0), json!(1), json!(3), json!(-1), json!(5126), json!(u64::MAX), json!(1e39)] {
            let right = std::mem::replace(file.json.pointer_mut(pointer).unwrap(), wrong);
            refused += usize::from(!loads(&file.glb()));
            *file.json.pointer_mut(pointer).unwrap() = right;
        }
    }
    assert!(refused > pointers.len() * 3);
    let whole = file.glb();
    assert!(loads(&whole) && (0..whole.len()).step_by(7).all(|end| !loads(&whole[..end])));
}

#[test]
fn a_bad_environment_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("hello", "not a Radiance"),
        ("\x76\x2f\x31\x01", "an OpenEXR picture: convert it"),
        ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n", "and the limit is 1073741824"),
        ("#?RADIANCE\n\n-Y 4 +X 8\n", "the picture"),
    ];
    for (text, cause) in cases {
        let message =
            load_environment(write(folder.path(), "sky.hdr", text), &ImportOptions::default()).unwrap_err().to_string();
        assert!(message.contains("sky.hdr") && message.contains(cause), "{message}");
    }
}
