//! Files that are a little off the specification, or that say more than is drawn.

use std::f32::consts::FRAC_1_SQRT_2;

use proscenium::{
    asset::PartKind,
    command::Background,
    glam::DVec3,
    import::{Import, ImportOptions, load_environment_with_warnings, load_gltf},
};
use serde_json::{Value, json};

use crate::{
    gltf_file::{File, png, write},
    import::{load, picture_of},
    support::*,
};

/// The whole square, in pixels of the flat view.
const SQUARE: usize = 16 * 16;

#[track_caller]
fn assert_warns(import: &Import, text: &str) {
    let is_right = if text.is_empty() { import.warnings.is_empty() } else { import.warnings.concat().contains(text) };
    assert!(is_right, "{text:?} is not {:?}", import.warnings);
}

// FILE-15
#[test]
fn json_as_careless_exporters_write_it_is_read() {
    let (mut rig, folder, mut file) = (Rig::new(), tempfile::tempdir().unwrap(), File::square());
    file.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorFactor": [0, 1, 0, 1] });
    write(folder.path(), "data.bin", &file.buffer);
    let text = serde_json::from_str::<Value>(&file.text("data.bin")).unwrap().to_string();
    let cases = [
        ("5126", "5126.0", ""),
        (r#""count":4"#, r#""count":4e0"#, ""),
        (r#""mesh":0"#, r#""mesh":0.0,"name":"NaN, [1,]""#, ""),
        (r#""count":4"#, r#""count":"4""#, "a number in quotes"),
        (r#""mesh":0"#, r#""mesh":0,"children":null"#, "null for what is absent"),
        (r#""mesh":0"#, r#""mesh":0,"skin":-1"#, "-1 for what is absent"),
        (r#""mesh":0"#, r#""mesh":0,"name":7"#, "a number for a text"),
        (r#""mesh":0"#, r#""mesh":0,"children":{}"#, "{} for an empty list"),
        (r#""mesh":0"#, r#""mesh":0,"#, "the JSON is not valid"),
        (r#""mesh":0"#, r#""mesh":0 /* the square */"#, "the JSON is not valid"),
        (r#""mesh":0"#, r#""mesh":0,"translation":[NaN,0,0],"extras":[-Infinity]"#, "the JSON is not valid"),
        (r#""mesh":0"#, r#""mesh":0,"scale":[-nan(ind),1.#INF00,1]"#, "a vector that lacks numbers"),
        (r#""mesh":0"#, r#""mesh":0,"matrix":[],"translation":[]"#, "a vector that lacks numbers"),
        (r#""mesh":0"#, r#""mesh":0,"scale":[1,1,1,1]"#, "a number too many"),
        (r#""mesh":0"#, r#""mesh":0,"name":"C:\users\new""#, "the JSON is not valid"),
        (r#"{"asset""#, "//a 3\" pipe\n{\"extras\":NaN,\"asset\"", "the JSON is not valid"),
        (r#""POSITION":0"#, r#""POSITION":0,"NORMAL":-1"#, "-1 for what is absent"),
        (r#""baseColorFactor""#, r#""baseColorTexture":{"index":null},"baseColorFactor""#, "names no texture"),
        ("VEC3", "vec3", ""),
        ("[0,1,0,1]", "[0,1,0]", "baseColorFactor: it is not 4 number(s)"),
        ("[0,1,0,1]", r#"["0","1","0","1"]"#, "a number in quotes"),
        (r#""scene":0"#, r#""scene":3"#, "there is no scenes[3]"),
        (r#""2.0""#, "2", ""),
    ];
    for (right, careless, warning) in cases {
        assert!(text.contains(right), "{right}");
        let path = write(folder.path(), "model.gltf", text.replace(right, careless));
        let import = load_gltf(path, &ImportOptions::default()).unwrap_or_else(|error| panic!("{careless}: {error}"));
        assert_warns(&import, warning);
        assert_eq!(count_of(&picture_of(&mut rig, &import, 0.0), GREEN), SQUARE, "{careless}");
    }
}

fn attribute(file: &mut File, name: &str, accessor: usize) {
    file.primitive()["attributes"][name] = accessor.into();
}

// FILE-16, FILE-17
#[test]
fn data_that_is_a_little_off_is_mended_and_what_is_not_drawn_is_told_of() {
    const NAN: f32 = f32::NAN;
    let cases: [(fn(&mut File), _, _); 16] = [
        (
            |file| {
                let corners = file.floats("VEC3", &[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [NAN; 3]]);
                attribute(file, "POSITION", corners);
            },
            "some positions are not finite",
            SQUARE / 2,
        ),
        (
            |file| {
                let colors = file.floats("VEC3", &[[1.0; 3], [1.0; 3], [1.0; 3], [f32::INFINITY; 3]]);
                attribute(file, "COLOR_0", colors);
            },
            "some colours are not finite",
            SQUARE,
        ),
        (
            |file| {
                let colors = file.accessor("VEC4", 5121, 4, &[255; 16]);
                attribute(file, "COLOR_0", colors);
            },
            "COLOR_0 is not marked as normalized",
            SQUARE,
        ),
        (|file| file.json["accessors"][1]["count"] = 3.into(), "TEXCOORD_0 has 3 elements", SQUARE),
        (
            |file| {
                file.primitive()["indices"] = file.accessor("SCALAR", 5124, 3, bytemuck::bytes_of(&[0, 1, 2])).into()
            },
            "",
            SQUARE / 2,
        ),
        (|file| file.json["nodes"][0]["extensions"] = json!({ "MSFT_lod": {} }), "MSFT_lod is not supported", SQUARE),
        (|file| file.primitive()["material"] = 5.into(), "there is no materials[5]", 0),
        (
            |file| {
                let matrix = [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
                file.json["nodes"][0] = json!({ "mesh": 0, "matrix": matrix, "translation": [1, 0, 0] });
            },
            "its translation, rotation and scale are ignored",
            SQUARE * 2,
        ),
        (
            |file| {
                *file = File::square().sliding();
                file.json["animations"][0]["channels"][0]["target"]["path"] = "rotation".into();
            },
            "where 4 are needed; the channel is skipped",
            SQUARE,
        ),
        (|file| attribute(file, "NORMAL", 1), "NORMAL has 2 numbers in each element", SQUARE),
        (|file| file.json["accessors"][2]["count"] = 5.into(), "lacks a corner", SQUARE / 2),
        (|file| file.primitive()["targets"] = json!([{ "COLOR_0": 0 }]), "morph targets of COLOR_0", SQUARE),
        (|file| file.primitive()["targets"] = json!([{ "TEXCOORD_0": 1 }]), "morph targets of TEXCOORD_0", SQUARE),
        (
            |file| file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0, 1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1]),
            "nodes[0]: its matrix has shear",
            SQUARE,
        ),
        (
            |file| file.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 3, 0, 1, 0, 0, 1]),
            "",
            SQUARE * 2,
        ),
        (|file| file.json["materials"][0]["extensions"]["ACME_fur"] = json!({}), "ACME_fur is not supported", SQUARE),
    ];
    let mut rig = Rig::new();
    for (edit, warning, pixels) in cases {
        let mut file = File::square();
        edit(&mut file);
        let import = load(&file);
        assert_warns(&import, warning);
        let white = count_of(&picture_of(&mut rig, &import, 0.0), WHITE);
        assert!(white.abs_diff(pixels) <= 16, "{warning}: {white}");
    }
}

// FILE-16
#[test]
fn a_clip_plays_its_finite_keys_in_order() {
    let mut file = File::square().sliding();
    let input = file.floats("SCALAR", &[[1.0], [0.5], [0.0]]);
    let output = file.floats("VEC3", &[[3.0, 0.0, 0.0], [f32::NAN; 3], [0.0; 3]]);
    file.json["animations"][0]["samplers"][0] = json!({ "input": input, "output": output, "interpolation": "linear" });
    let import = load(&file);
    assert_warns(&import, "keys that are not finite are left out");
    let picture = picture_of(&mut Rig::new(), &import, 0.5);
    assert_eq!([0.4, 0.6, 2.4, 2.6].map(|x| color_at(&picture, x, 0.0)), [BLACK, WHITE, WHITE, BLACK]);
}

// FILE-2
#[test]
fn a_file_is_found_whether_its_accents_are_composed_or_not() {
    let (composed, decomposed) = ("caf\u{e9}.png", "cafe\u{301}.png");
    for (on_disk, uri) in [(composed, decomposed), (decomposed, composed), (decomposed, "CAF%C3%89.png")] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), on_disk, png(GREEN));
        let path = write(folder.path(), "model.glb", File::textured(uri).glb());
        let import = load_gltf(path, &ImportOptions::default()).unwrap();
        assert_eq!(count_of(&picture_of(&mut Rig::new(), &import, 0.0), GREEN), SQUARE, "{uri}");
    }
}

// FILE-11
#[test]
fn lines_without_normals_keep_their_emission() {
    let mut file = File::square();
    file.primitive()["mode"] = 3.into();
    file.json["materials"][0] =
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] }, "emissiveFactor": [0, 0, 1] });
    assert!(count_of(&picture_of(&mut Rig::new(), &load(&file), 0.0), [255, 0, 255]) > 50);
}

#[test]
fn dispersion_and_metadata_are_read() {
    let mut file = File::square();
    file.json["extensionsRequired"] = json!(["KHR_materials_dispersion", "KHR_xmp_json_ld"]);
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_dispersion": { "dispersion": 0.25 } });
    file.json["asset"]["extensions"] = json!({ "KHR_xmp_json_ld": { "packet": 1 } });
    let packet = json!({
        "@context": { "dc": "http://purl.org/dc/elements/1.1/" },
        "dc:title": { "@type": "rdf:Alt", "rdf:_1": { "@language": "ja", "@value": "四角" } },
        "dc:subject": { "@set": ["flat", "white"] },
    });
    file.json["extensions"] = json!({ "KHR_xmp_json_ld": { "packets": [{ "dc:title": "a node's" }, packet] } });
    let import = load(&file);
    let PartKind::Mesh(part) = &import.model.parts()[0].kind else { panic!("it has no mesh") };
    assert_eq!(part.materials[0].transmission.dispersion, 0.25);
    assert_eq!(import.metadata, [("dc:title".into(), "四角".into()), ("dc:subject".into(), "flat, white".into())]);
}

// FILE-12
#[test]
fn a_surveyed_model_is_recentred_on_request_and_else_warned_of() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    // A root that turns Z up to Y up, with its parts far out.
    let upright = [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2].map(f64::from);
    let part = |x: f64| json!({ "mesh": 0, "rotation": upright, "scale": vec![0.125; 3], "translation": [x, 5e6, 0] });
    let root = json!({ "rotation": [-upright[0], 0, 0, upright[3]], "children": [1, 2] });
    file.json["nodes"] = json!([root, part(6e6 - 0.125), part(6e6 + 0.375)]);
    let (path, mut options) = (write(folder.path(), "site.glb", file.glb()), ImportOptions::default());
    assert_warns(&load_gltf(&path, &options).unwrap(), "7810 km from the origin");

    options.recenters = true;
    let import = load_gltf(&path, &options).unwrap();
    assert_warns(&import, "");
    assert_eq!(import.origin, DVec3::new(6e6, 0.0, -5e6));
    let picture = picture_of(&mut Rig::new(), &import, 0.0);
    let row = [-0.3, -0.2, -0.05, 0.05, 0.2, 0.3, 0.45, 0.55].map(|x| color_at(&picture, x, 0.0) == WHITE);
    assert_eq!(row, [false, true, true, false, false, true, true, false]);

    file.json["nodes"].as_array_mut().unwrap().push(json!({ "mesh": 0 }));
    let import = load_gltf(write(folder.path(), "site.glb", file.glb()), &options).unwrap();
    assert_warns(&import, "km from the origin");
    assert_eq!(import.origin, DVec3::ZERO, "a mesh at the origin keeps its precision");
}

// FILE-17
#[test]
fn what_a_radiance_header_says_is_honoured_or_told_of() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    rig.view.background = Background::Environment;
    let cases = [
        ("", 8, [255; 3], ""),
        ("EXPOSURE=2\n", 8, [188; 3], ""),
        ("COLORCORR=1 2 1\n", 8, [255, 188, 255], ""),
        ("EXPOSURE=0\n", 8, [255; 3], "not a positive number"),
        ("GAMMA=2.2\n", 8, [255; 3], "GAMMA=2.2 is ignored"),
        ("PRIMARIES=0.708 0.292 0.17 0.797 0.131 0.046 0.3127 0.329\n", 8, [255; 3], "PRIMARIES="),
        ("", 4, [255; 3], "it is 4x4"),
    ];
    for (line, width, color, warning) in cases {
        let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n{line}\n-Y 4 +X {width}\n");
        let path =
            write(folder.path(), "sky.hdr", [header.as_bytes(), &[128, 128, 128, 129].repeat(4 * width)].concat());
        let (sky, warnings) = load_environment_with_warnings(path, &ImportOptions::default()).unwrap();
        assert!(warnings.concat().contains(warning) && warnings.is_empty() == warning.is_empty(), "{warnings:?}");
        rig.view.environment = Some(sky);
        assert_near(rig.middle(), color, 1);
    }
}
