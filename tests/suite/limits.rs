//! What a file may ask for.

use std::io::Cursor;

use proscenium::{
    capture::Replay,
    import::{ImportLimits, ImportOptions, load_gltf},
};
use serde_json::json;

use crate::{
    gltf_file::{File, encode, write},
    support::*,
};

fn chain(count: usize) -> File {
    let mut file = File::square();
    let link = |index| if index + 1 < count { json!({ "children": [index + 1] }) } else { json!({ "mesh": 0 }) };
    file.json["nodes"] = (0..count).map(link).collect();
    file
}

#[test]
fn a_caller_sets_each_limit_and_a_refusal_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = File::textured("a.png");
    file.json["nodes"] = chain(10).json["nodes"].take();
    write(folder.path(), "a.png", encode(image::RgbImage::new(64, 64), image::ImageFormat::Png));
    let path = write(folder.path(), "model.glb", file.glb());
    let load = |edit: fn(&mut ImportLimits)| {
        let mut options = ImportOptions::default();
        edit(&mut options.limits);
        load_gltf(&path, &options).map_or_else(|error| error.to_string(), |import| import.warnings.concat())
    };
    let cases: [(fn(&mut ImportLimits), _); 7] = [
        (|limits| limits.file_bytes = 100, "bytes, and the limit is 100"),
        (|limits| limits.json_values = 20, "values in its JSON, and the limit is 20"),
        (|limits| limits.nodes = 9, "model.glb: it has 10 nodes, and the limit is 9"),
        (|limits| limits.node_depth = 9, "10 levels of nodes, and the limit is 9"),
        (|limits| limits.image_bytes = 16_383, "16384 bytes of texels, and the limit is 16383; a placeholder"),
        (|limits| limits.decoded_bytes = 100, "unpacked as far as meshes[0], and the limit is 100"),
        (|limits| limits.decoded_bytes = 20_000, "unpacked as far as images[0], and the limit is 20000"),
    ];
    cases.into_iter().for_each(|(edit, cause)| assert!(load(edit).contains(cause), "{}", load(edit)));
    assert_eq!(load(|limits| (limits.nodes, limits.node_depth, limits.image_bytes) = (10, 10, 16_384)), "");

    let capture = || Cursor::new(include_bytes!("../fixtures/version-1.capture"));
    assert!(Replay::with_limit(capture(), 100).unwrap_err().to_string().ends_with("and the limit is 100"));
    assert_eq!(Replay::with_limit(capture(), 100_000).unwrap().frame_count(), 6);
}

// FILE-13
#[test]
#[cfg(target_os = "linux")]
fn small_files_that_would_unpack_past_the_defaults_are_refused_within_four_gibibytes() {
    if !is_own_process("ulimit -v 4194304") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path| load_gltf(path, &ImportOptions::default()).unwrap_err().to_string();
    let refused = |file: &File| refusal(write(folder.path(), "model.glb", file.glb()));
    let many = |value: &serde_json::Value, count| serde_json::Value::from(vec![value.clone(); count]);

    let mut file = File::square();
    let points = file.floats("VEC3", &vec![[0.0; 3]; 100_000]);
    let primitive = json!({ "attributes": { "POSITION": points }, "mode": 0 });
    file.json["meshes"][0]["primitives"] = many(&primitive, 5000);
    assert!(refused(&file).contains("as far as meshes[0], and the limit is 17179869184"));
    file.json["meshes"][0]["primitives"] = json!([primitive]);
    file.primitive()["targets"] = many(&json!({}), 10_000);
    assert!(refused(&file).contains("as far as meshes[0]"));

    let mut file = File::square();
    let places = file.floats("VEC3", &vec![[0.0; 3]; 100_000]);
    file.json["nodes"] = many(
        &json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } }),
        5000,
    );
    assert!(refused(&file).contains("as far as nodes["));

    let mut file = File::textured("a.png");
    write(folder.path(), "a.png", encode(image::GrayImage::new(8192, 8192), image::ImageFormat::Png));
    file.json["images"] = many(&json!({ "uri": "a.png" }), 60);
    assert!(refused(&file).contains("as far as images[47]"));

    let sparse = folder.path().join("sparse.glb");
    std::fs::File::create(&sparse).unwrap().set_len(5 << 30).unwrap();
    assert!(refusal(sparse).contains("5368709120 bytes, and the limit is 4294967296"));
}

#[test]
fn a_chain_ten_thousand_deep_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "chain.glb", chain(10_000).sliding().glb());
    let line = "render chain.glb -o out.png --size 32x32 --quality fast --tonemap none --time 0.5";
    succeeded(program(folder.path()).args(line.split(' ')).output().unwrap());
    assert!(count_where(&read_png(folder.path().join("out.png")), |rgb| rgb == WHITE) > 20);
}
