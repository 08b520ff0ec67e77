//! The program, without a window.

use std::{path::Path, process::Output};

use proscenium::{asset::shapes, glam::Vec3};
use serde_json::{Value, json};

use crate::{
    gltf_file::{File, encode, png, write},
    support::*,
};

fn run(folder: &Path, line: &str) -> Output {
    program(folder).args(line.split_whitespace()).output().unwrap()
}

fn rendered(folder: &Path, flags: &str) -> image::RgbaImage {
    succeeded(run(folder, &format!("render model.glb -o out.png --size 40x40 --tonemap none {flags}")));
    read_png(folder.join("out.png"))
}

/// The first and last column that are white.
fn white_columns(picture: &image::RgbaImage) -> Option<(u32, u32)> {
    let columns = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 == [255; 4]).map(|(x, ..)| x);
    columns.clone().min().zip(columns.max())
}

#[test]
fn render_takes_its_camera_pose_and_background_from_flags() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut file) = (folder.path(), File::square().sliding());
    file.json["nodes"] = json!([{ "mesh": 0 }, { "name": "Side", "camera": 0, "translation": [-2, 0, 5] }]);
    file.json["cameras"] =
        json!([{ "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 4, "znear": 0, "zfar": 9 } }]);
    file.json["scenes"] = json!([{ "nodes": [0, 1] }, { "name": "Empty" }]);
    write(folder, "model.glb", file.glb());
    // At 90° from 4 m, the view is 8 m wide, and a metre is 5 pixels.
    let cases = [
        ("--orbit 0,90,4 --fov 90", Some((15, 24))),
        ("--orbit 0,90,4 --fov 90 --target -2,0,0", Some((25, 34))),
        ("--orbit 0,90,0 --fov 90 --target 0,0,4 --animation Slide --time 1", Some((30, 39))),
        ("--orbit 180,90,4", None),
        ("--camera Side", Some((25, 34))),
        ("--scene Empty", None),
    ];
    for (flags, columns) in cases {
        assert_eq!(white_columns(&rendered(folder, flags)), columns, "{flags}");
    }
    assert_eq!(rendered(folder, "--background transparent --quality best")[(0, 0)].0, [0; 4]);
    assert_eq!(rendered(folder, "--background 1a2B3c --env none")[(0, 0)].0, [0x1a, 0x2b, 0x3c, 255]);
    write(
        folder,
        "sky.hdr",
        encode(image::Rgb32FImage::from_pixel(16, 8, [0.25, 0.0, 0.5].into()), image::ImageFormat::Hdr),
    );
    assert_eq!(rendered(folder, "--background env --env sky.hdr --exposure 2")[(0, 0)].0, [188, 0, 255, 255]);
}

// FILE-4, FILE-12, FILE-14
#[test]
fn any_model_is_framed_and_may_read_textures_beside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "textures/a.png", png(WHITE));
    let pictures = [(1.0, 0.0), (0.0005, 0.0), (5000.0, 0.0), (1.0, 100_000.0)].map(|(scale, x)| {
        let mut file = File::textured("../textures/a.png");
        file.json["nodes"][0] = json!({ "mesh": 0, "scale": [scale, scale, scale], "translation": [x, 0, 0] });
        write(folder.path(), "models/model.glb", file.glb());
        white_columns(&rendered(&folder.path().join("models"), "--env none")).unwrap()
    });
    assert!(pictures.iter().all(|&(first, last)| (2..12).contains(&first) && (28..38).contains(&last)), "{pictures:?}");
    assert_eq!(white_columns(&rendered(&folder.path().join("models"), "--env none --root .")), None);
}

// FILE-12
#[test]
fn a_surveyed_model_is_drawn_and_aimed_at_in_its_own_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let [near, far] = [0.0, 6e6].map(|x| {
        let mut file = File::square();
        file.json["nodes"][0] = json!({ "mesh": 0, "scale": vec![0.1; 3], "translation": [x + 0.3, 0, 0] });
        write(folder.path(), "model.glb", file.glb());
        white_columns(&rendered(folder.path(), &format!("--orbit 0,90,0.4 --fov 90 --target {},0,0", x + 0.2)))
    });
    assert_eq!([near, far], [Some((20, 29)); 2]);
    assert!(succeeded(run(folder.path(), "inspect model.glb")).contains("[6000000.2000, -0.1000, 0.0000]"));
}

/// A lit wall 8 m wide, with a point light a metre in front of it.
fn lamp_by_a_wall(candelas: f32) -> File {
    let mut file = File::square();
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "doubleSided": true });
    file.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": candelas }] } });
    let lamp = json!({ "translation": [0, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    (file.json["nodes"], file.json["scenes"]) =
        (json!([{ "mesh": 0, "scale": [4, 4, 4] }, lamp]), json!([{ "nodes": [0, 1] }]));
    file
}

// FILE-20
#[test]
fn a_light_shines_out_of_its_bulb_and_a_shade_still_casts_its_shadow() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), lamp_by_a_wall(10.0));
    let bulb = &shapes::cuboid(Vec3::splat(0.2));
    // The same section has a second bulb, as in a chandelier.
    let corners =
        |y: f32| bulb.indices.iter().map(move |&index| (bulb.positions[index as usize] + Vec3::Y * y).to_array());
    let corners: Vec<_> = corners(0.0).chain(corners(3.0)).collect();
    let (positions, wall) = (file.floats("VEC3", &corners), file.json["meshes"][0].clone());
    file.json["meshes"] = json!([wall, { "primitives": [{ "attributes": { "POSITION": positions }, "material": 0 }] }]);
    file.json["nodes"][1]["mesh"] = 1.into();
    let shade = json!({ "mesh": 0, "scale": vec![0.2; 3], "translation": [0.5, 0, 0.5] });
    file.json["nodes"].as_array_mut().unwrap().push(shade);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    write(folder.path(), "model.glb", file.glb());
    let picture = rendered(folder.path(), "--env none --orbit 0,90,4 --target 0,0,0 --fov 90");
    assert!(picture[(14, 20)][0] > 200 && picture[(25, 20)][0] < 20, "{:?}", [picture[(14, 20)], picture[(25, 20)]]);

    // A room is no bulb, however wide the ground is.
    (file.json["nodes"][0]["scale"], file.json["nodes"][1]["scale"]) = (json!([90, 90, 90]), json!([8, 8, 8]));
    write(folder.path(), "model.glb", file.glb());
    assert!(rendered(folder.path(), "--env none --orbit 0,90,4 --target 0,0,0 --fov 90")[(8, 20)][0] < 20);
}

// FILE-20
#[test]
fn lights_that_turn_a_model_white_are_warned_of_with_an_exposure_that_suits_them() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "model.glb", lamp_by_a_wall(50_000.0).glb());
    let said = |flags: &str| {
        let output = run(folder.path(), &format!("render model.glb -o out.png --backend noop {flags}"));
        String::from_utf8(output.stderr).unwrap()
    };
    let warning = said("");
    assert_eq!(said(warning.split_once("try ").unwrap().1), "");
}

#[test]
fn inspect_reports_without_a_gpu() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "model.glb", File::textured("missing.png").sliding().glb());
    let report: Value = serde_json::from_str(&succeeded(run(folder.path(), "inspect model.glb --json"))).unwrap();
    let counts = ["meshes", "triangles", "materials", "textures", "skins", "animations", "lights", "cameras"]
        .map(|key| report[key].as_u64().unwrap());
    assert_eq!(counts, [1, 2, 1, 1, 0, 1, 0, 0]);
    assert_eq!(
        (&report["bounds"], &report["extensions"]),
        (&json!({ "min": [-1.0, -1.0, 0.0], "max": [1.0, 1.0, 0.0] }), &json!(["KHR_materials_unlit"]))
    );
    assert!(report["warnings"][0].as_str().unwrap().contains("missing.png"));
    assert!(succeeded(run(folder.path(), "inspect model.glb")).contains("\"Slide\", 1.00 s"));
}

#[test]
fn failures_have_one_message_and_the_right_status() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "model.glb", File::square().sliding().glb());
    write(folder.path(), "out.png", "kept");
    let cases = [
        ("render absent.glb -o out.png", 1, "absent.glb"),
        ("view out.png", 1, "out.png: it is not a glTF file"),
        (
            "render model.glb -o out.png --backend noop --animation Walk",
            1,
            "model.glb: there is no animation \"Walk\"; it has 0 \"Slide\"",
        ),
        ("render model.glb -o out.png --backend noop --size 99999x1", 1, "99999x1"),
        ("render model.glb -o out.png --backend noop --adapter Voodoo", 1, "Voodoo"),
        ("render model.glb -o absent/out.png --backend noop", 1, "absent/out.png"),
        ("render model.glb", 2, "--output"),
        ("render -o out.png --size 0x5", 2, "--size"),
        ("bench move --n 5 --moving 6", 2, "only 5"),
    ];
    for (line, status, cause) in cases {
        let output = run(folder.path(), line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && message.contains(cause) && output.stdout.is_empty(),
            "{line}: {message}"
        );
        assert!(status == 2 || message.lines().count() == 1, "{message}");
    }
    assert_eq!(std::fs::read(folder.path().join("out.png")).unwrap(), b"kept");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_demo_is_rendered_and_without_an_adapter_the_remedy_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let output = run(folder.path(), "--size 320x180");
    assert!(String::from_utf8_lossy(&output.stderr).contains("demo.png"));
    succeeded(output);
    succeeded(run(folder.path(), "render -o later.png --size 320x180 --time 1"));
    succeeded(run(folder.path(), "render -o inline.png --size 320x180 --threading inline"));
    let [demo, later, inline] = ["demo.png", "later.png", "inline.png"].map(|name| read_png(folder.path().join(name)));
    assert!(demo == inline && (0.02..0.5).contains(&share_differing(&demo, &later, 8)));

    let output = run(folder.path(), "render -o out.png --backend metal");
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
}

#[test]
fn every_workload_runs_through_both_apis() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, workloads) in [
        ("--backend noop", 43),
        ("--backend noop --api packets --culling cpu", 26),
        ("--backend noop --camera away --culling cpu", 43),
    ] {
        let lines = succeeded(run(folder.path(), &format!("bench --n 200 --frames 2 --json {flags}")));
        assert_eq!(lines.lines().count(), workloads);
        for report in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let keys = ["n", "frames", "frame_ms_median", "frame_ms_p99", "rate", "peak_rss_mib"];
            assert!(
                keys.iter().all(|key| report[key].as_f64() > Some(0.0))
                    && report["cpu_ms"].is_number()
                    && report["rate_unit"].is_string(),
                "{report}"
            );
            assert_eq!(report["remove_ms"].is_number(), report["workload"] == "add" || report["workload"] == "spawn");
        }
    }
    let table = succeeded(run(folder.path(), "bench --n 200 --frames 2 --backend noop"));
    assert!(table.contains("cubes moved/s") && table.matches("times as fast").count() == 3, "{table}");
}

#[test]
fn the_scaling_mode_runs_both_sizes_and_flags_by_their_ratio() {
    let folder = tempfile::tempdir().unwrap();
    let lines = succeeded(run(folder.path(), "bench add --scaling --n 200 --frames 2 --backend noop --json"));
    let rows: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(rows.iter().map(|row| &row["workload"]).eq(["add", "remove"]));
    for row in rows {
        let [ms, larger, growth] = ["ms", "ms_at_10n", "growth"].map(|key| row[key].as_f64().unwrap());
        assert!(
            (larger / ms / growth - 1.0).abs() < 1e-9 && row["flagged"] == (growth > 20.0) && row["n"] == 200,
            "{row}"
        );
    }
    let table = succeeded(run(folder.path(), "bench chain --scaling --n 200 --frames 2 --backend noop"));
    assert!(table.contains("ms at 10n") && table.contains("more than 20 times as long"), "{table}");
}

#[test]
fn both_apis_draw_the_same_workload_and_a_profile_has_every_track() {
    let folder = tempfile::tempdir().unwrap();
    for workload in ["move", "skinned"] {
        let [actors, packets] = ["actors", "packets"].map(|api| {
            let line = format!("bench {workload} --n 27 --frames 3 --culling gpu --json --api {api} --screenshot out.png --profile trace.json");
            assert_eq!(serde_json::from_str::<Value>(&succeeded(run(folder.path(), &line))).unwrap()["drawn"], 27);
            read_png(folder.path().join("out.png"))
        });
        assert!(
            actors == packets && actors.pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count() > 300,
            "{workload}"
        );
    }
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    let has = |name: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["name"] == name || event["args"]["name"] == name)
    };
    assert!(["main", "render", "end_frame", "batch_add_primitives", "forward"].into_iter().all(has));
    // Not every device has timestamps, but Mesa's have.
    assert!(has("GPU") || !cfg!(target_os = "linux"));
}

#[test]
fn paths_may_have_spaces_and_accents() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("Mes modèles 四");
    let image =
        crate::gltf_file::encode(image::RgbImage::from_pixel(4, 4, [0, 255, 0].into()), image::ImageFormat::Png);
    write(&folder, "fond d'écran.png", image);
    let model = write(&folder, "le carré.glb", File::textured("fond%20d'%C3%A9cran.png").glb());
    let (picture, capture) = (folder.join("résultat é.png"), folder.join("trames à voir"));
    let mut render = program(temporary.path());
    render.arg("render").arg(&model).arg("-o").arg(&picture).arg("--record").arg(&capture);
    succeeded(render.args(["--size", "32x32", "--tonemap", "none"]).output().unwrap());
    assert_eq!(read_png(&picture)[(16, 16)].0[..3], GREEN);
    succeeded(program(&folder).args(["replay", "trames à voir", "-o", "encore à.png"]).output().unwrap());
    assert_eq!(read_png(folder.join("encore à.png")), read_png(&picture));

    let missing = program(&folder).args(["render", "déjà vu.glb", "-o", "a.png"]).output().unwrap();
    assert!(String::from_utf8(missing.stderr).unwrap().contains("déjà vu.glb"));
}
