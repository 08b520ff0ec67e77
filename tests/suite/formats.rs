//! STL, OBJ, PLY, COLLADA and URDF files.

use std::path::Path;

use proscenium::{
    animation::{Animator, posed_bounds},
    asset::{Material, Model, Transform},
    glam::Vec3,
    import::{Import, ImportOptions, load_model},
};

use crate::{
    gltf_file::{png, write},
    support::*,
};

/// A triangle from the origin to (2, 0, 0) and (0, 1, 3).
const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 3.0];
const TEXT_STL: &str = "solid a\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 3\nendloop\n\
                        endfacet\nendsolid a\n";
const OBJ: &str = "v 0 0 0\nv 2 0 0\nv 0 1 3\nf 1 2 3\n";

fn binary_stl(header: &str, count: u32) -> Vec<u8> {
    let triangle = [&[0; 12][..], &CORNERS.map(f32::to_le_bytes).concat(), &[0; 2]].concat();
    [format!("{header:80}").as_bytes(), &count.to_le_bytes(), &triangle].concat()
}

fn ply(format: &str, body: &[u8]) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\ncomment by hand\nelement vertex 3\nproperty float x\nproperty float y\n\
         property float z\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
    );
    [header.as_bytes(), body].concat()
}

fn collada(asset: &str, node: &str) -> String {
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse><color>0 1 0 1</color></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="Paint"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="s"><float_array id="a" count="9">0 0 0 2 0 0 0 1 3</float_array>
<technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist count="1" material="slot"><input semantic="VERTEX" source="#v" offset="0"/><vcount>3</vcount><p>0 1 2</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node id="n">{node}<instance_geometry url="#g"><bind_material>
<technique_common><instance_material symbol="slot" target="#m"/></technique_common></bind_material></instance_geometry>
</node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##
    )
}

fn robot_with(geometry: &str) -> String {
    format!(r#"<robot name="r"><link name="a"><visual><geometry>{geometry}</geometry></visual></link></robot>"#)
}

fn triangles() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.stl", TEXT_STL.into()),
        (
            "b.STL",
            format!("\u{feff}{}", TEXT_STL.to_uppercase().replace(" A\n", " Maß\n").replace('\n', "\r\n")).into(),
        ),
        ("c.stl", binary_stl("", 1)),
        ("d.stl", binary_stl("solid part, as CAD programs write it", 1)),
        ("e.stl", binary_stl("streamed", 0)),
        ("f.stl", TEXT_STL.replace("normal 0 0 0", "normal -1.#IND00 -1.#IND00 1.#QNAN").into()),
        ("a.obj", OBJ.into()),
        ("d.obj", format!("vn -nan(ind) -nan(ind) 0\n{OBJ}").into()),
        ("b.obj", "\u{feff}# ½\r\no Maß\r\nv 0 0 0\r\nv\t2 0 \\\r\n0\r\nv 0 1e0 3\r\ns off\r\nf -3 -2 -1 # end".into()),
        ("c.obj", OBJ.replace("v 0 0 0", "v 0 0 0 1 0.5 0").replace("v 2 0 0", "v 2 0 0 1").into()),
        ("a.ply", ply("ascii", b"0 0 0\n2 0 0\n0 1 3\n3 0 1 2\n")),
        ("b.ply", ply("binary_little_endian", &[CORNERS.map(f32::to_le_bytes).concat(), vec![3, 0, 1, 2]].concat())),
        ("c.ply", ply("binary_big_endian", &[CORNERS.map(f32::to_be_bytes).concat(), vec![3, 0, 1, 2]].concat())),
        ("a.dae", collada("", "").into()),
        ("b.dae", collada(r#"<unit meter="0.01"/><up_axis>Z_UP</up_axis>"#, "<scale>100 100 100</scale>").into()),
        ("a.urdf", robot_with(r#"<mesh filename="a.stl"/>"#).into()),
    ]
}

fn load(file: impl AsRef<Path>) -> Import {
    load_model(file, &ImportOptions::default()).unwrap()
}

#[track_caller]
fn assert_bounds(model: &Model, min: [f32; 3], max: [f32; 3]) {
    let bounds = posed_bounds(model, &Animator::new(&model.skeleton));
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-5) && bounds.max.abs_diff_eq(max.into(), 1e-5), "{bounds:?}");
}

/// The colours of its materials, unlit, at these points of the flat view.
fn colors<const N: usize>(model: &Model, points: [(f32, f32); N]) -> [[u8; 3]; N] {
    let mut rig = Rig::new();
    rig.world.spawn_model(model, Transform::IDENTITY).unwrap();
    for material in model.materials() {
        let mut values = Material::clone(material);
        values.unlit = true;
        rig.writer().update_material(material, values).unwrap();
    }
    rig.colors(points)
}

#[test]
fn every_form_gives_the_same_triangle_in_the_files_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in triangles() {
        let import = load(write(folder.path(), name, bytes));
        assert_eq!((import.contents.triangles, &import.warnings), (1, &vec![]), "{name}");
        assert_bounds(&import.model, [0.0; 3], [2.0, 1.0, 3.0]);
        assert_eq!(import.model.up, if name.ends_with("obj") || name == "a.dae" { Vec3::Y } else { Vec3::Z }, "{name}");
    }
}

#[test]
fn an_obj_file_has_its_materials_textures_and_concave_faces() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "my wood.png", png(BLUE));
    write(
        folder.path(),
        "my look.mtl",
        "newmtl red one\nKd 1 0 0\nnewmtl wood\nKd 1 1 1\nmap_Kd -bm 1 C:\\art\\my wood.png\n",
    );
    let obj = "mtllib my look.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv -2 0 0\nvt 0 0\n\
               usemtl red one\nf 3 4 5 6 1 2\nusemtl wood\nf 1/1 7/1 6/1\n";
    let import = load(write(folder.path(), "a.obj", obj));
    assert_eq!(colors(&import.model, [(1.5, 0.5), (1.3, 1.3), (-0.5, 0.5)]), [RED, BLACK, BLUE]);
    assert!(import.warnings.is_empty() && import.files.iter().any(|file| file.ends_with("my wood.png")));

    std::fs::remove_file(folder.path().join("my look.mtl")).unwrap();
    assert!(load(folder.path().join("a.obj")).warnings[0].contains("my look.mtl"));
}

#[test]
fn a_scan_keeps_its_colours_and_survey_coordinates_and_drops_points_with_no_return() {
    let folder = tempfile::tempdir().unwrap();
    let cloud = "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n\
                 property float intensity\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n\
                 4999999.0625 0.0625 0 7 255 0 0\nnan nan nan 0 0 0 0\n5000001.0625 0.0625 0 7 0 128 0\n";
    let mut options = ImportOptions::default();
    options.recenters = true;
    let import = load_model(write(folder.path(), "a.ply", cloud), &options).unwrap();
    assert_eq!(import.origin.x, 5e6);
    assert_eq!(colors(&import.model, [(-0.95, 0.05), (1.05, 0.05), (0.05, 0.05)]), [RED, [0, 128, 0], BLACK]);

    let surveyed = "v 5000000.1 0 0\nv 5000000.2 0 0\nv 5000000.1 0.1 0\nf 1 2 3\n";
    let import = load_model(write(folder.path(), "a.obj", surveyed), &options).unwrap();
    assert_eq!(import.origin.x, 5e6);
    assert_bounds(&import.model, [0.1, 0.0, 0.0], [0.2, 0.1, 0.0]);
}

#[test]
fn a_robot_finds_its_packages_and_places_its_visuals() {
    let folder = tempfile::tempdir().unwrap();
    let robot = r#"<robot name="r"><material name="red"><color rgba="1 0 0 1"/></material>
        <link name="base"><visual><geometry><mesh filename="package://bot/meshes/a.dae"/></geometry></visual></link>
        <link name="tip"><visual><origin xyz="1 0 0"/><material name="red"/>
          <geometry><mesh filename="package://parts/a.stl" scale="0.5 1 1"/></geometry></visual></link>
        <joint name="j" type="revolute"><parent link="base"/><child link="tip"/>
          <origin xyz="-1 0 0" rpy="0 0 3.1415927"/><limit lower="-1" upper="2"/></joint></robot>"#;
    let file = write(folder.path(), "workspace/bot/urdf/r.urdf", robot);
    write(folder.path(), "workspace/bot/meshes/a.dae", collada("<up_axis>Y_UP</up_axis>", ""));
    write(folder.path(), "elsewhere/a.stl", TEXT_STL);

    let mut options = ImportOptions::default();
    let refusal = |options: &ImportOptions| load_model(&file, options).unwrap_err().to_string();
    assert!(refusal(&options).contains("outside"), "{}", refusal(&options));
    options.finds_packages = true;
    assert!(refusal(&options).contains("the package \"parts\""), "{}", refusal(&options));
    options.packages.push(("parts".into(), folder.path().join("elsewhere")));
    let model = load_model(&file, &options).unwrap().model;
    assert_bounds(&model, [-3.0, -1.0, 0.0], [2.0, 1.0, 3.0]);
    assert_eq!(colors(&model, [(0.4, 0.3), (-2.2, -0.2)]), [GREEN, RED]);
    assert_eq!(model.robot.unwrap().joints()[0].limits, [-1.0, 2.0]);

    let inspect = ["inspect", "workspace/bot/urdf/r.urdf", "--package", "parts=elsewhere"];
    assert!(succeeded(program(folder.path()).args(inspect).output().unwrap()).contains("\"j\", -1 to 2 rad"));
}

#[test]
fn a_mimic_joint_rests_at_its_offset_and_may_follow_another() {
    let folder = tempfile::tempdir().unwrap();
    let slider = |name: &str, mimic: &str| {
        format!(
            r#"<link name="{name}"/><joint name="{name}" type="prismatic"><parent link="base"/><child link="{name}"/>{mimic}</joint>"#
        )
    };
    let joints = [
        slider("c", r#"<mimic joint="b" multiplier="3"/>"#),
        slider("b", r#"<mimic joint="a" multiplier="-1" offset="0.5"/>"#),
        slider("a", ""),
    ];
    let model =
        load(write(folder.path(), "a.urdf", format!(r#"<robot>{}<link name="base"/></robot>"#, joints.concat()))).model;
    assert_eq!([0, 1, 2].map(|node| model.skeleton.nodes()[node].rest.translation.x), [1.5, 0.5, 0.0]);
    let robot = model.robot.unwrap();
    let posed: Vec<_> = robot.poses(&[2.0]).map(|(node, place)| (node, place.translation.x)).collect();
    assert_eq!(posed, [(2, 2.0), (0, -4.5), (1, -1.5)]);
}

#[test]
fn the_programs_camera_and_sky_stand_on_the_files_up() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "pole.urdf", robot_with(r#"<box size="0.1 0.1 2"/>"#));
    let render = |flags: &str| {
        let line = format!("render pole.urdf -o out.png --size 64x64 {flags}");
        succeeded(program(folder.path()).args(line.split_whitespace()).output().unwrap());
        read_png(folder.path().join("out.png"))
    };
    let is_tall = |flags: &str| {
        let [left, top, right, bottom] = box_around(&render(flags), |rgb| rgb != BLACK).unwrap();
        bottom - top > 4 * (right - left)
    };
    assert!(is_tall("--background 000000") && !is_tall("--background 000000 --up y"));
    let under_the_sky = render("--sky 40 --orbit 0,90,5");
    let ([red, _, blue, _], [ground_red, _, ground_blue, _]) = (under_the_sky[(5, 2)].0, under_the_sky[(5, 61)].0);
    assert!(blue > red + 20 && ground_blue < ground_red + 20);
}

#[test]
fn a_broken_or_oversized_file_gets_an_error_that_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let joint = |parent, child| {
        format!(r#"<joint name="{child}" type="fixed"><parent link="{parent}"/><child link="{child}"/></joint>"#)
    };
    let linked = |joints: String| format!(r#"<robot><link name="a"/><link name="b"/>{joints}</robot>"#).into_bytes();
    let huge = String::from_utf8(ply("ascii", b"0 0 0")).unwrap().replace("vertex 3", "vertex 4000000000");
    let cases: [(&str, Vec<u8>, &str); 17] = [
        ("a.stl", vec![], "it is empty"),
        ("a.stl", b"version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS pointer"),
        ("a.stl", binary_stl("", 4_000_000_000), "counts 4000000000 triangles, and the file ends after 1"),
        ("a.stl", TEXT_STL.replace("2 0 0", "2 x 0").into(), "the STL text"),
        ("a.obj", "v 0 0 0\n\nv 1 x 0\n".into(), "line 3"),
        ("a.obj", OBJ.replace("f 1 2 3", "f 1 2 9").into(), "a face uses a vertex that is not there"),
        ("a.stl", "solid a\nendsolid a\n".into(), "read as STL, it has no triangles, lines or points"),
        ("a.obj", "Dear reader,\n".into(), "read as OBJ, it has no triangles, lines or points"),
        ("a.ply", ply("ascii", b"0 0 0\n2 0 0\n0 1 3\n3 0 1"), "face 0 of 1: the file ends here"),
        ("a.ply", ply("ascii", b"0 0 0\n2 0 0\n0 1 3\n3 0 1 7"), "it uses vertex 7, and there are only 3"),
        ("a.ply", huge.into(), "it counts 4000000000 of \"vertex\""),
        ("a.dae", "<a>".repeat(100_000).into(), "levels of XML elements"),
        ("a.urdf", "<sdf/>".into(), "starts with <sdf>, not <robot>"),
        ("a.urdf", "<robot><xacro:include filename=\"b\"/></robot>".into(), "run `xacro`"),
        ("a.urdf", robot_with(r#"<mesh filename="absent.stl"/>"#).into(), "absent.stl"),
        ("a.urdf", linked(joint("a", "c")), "there is no link named \"c\""),
        ("a.urdf", linked(joint("a", "b") + &joint("b", "a")), "its joints form a circle"),
    ];
    for (name, bytes, cause) in cases {
        let error = load_model(write(folder.path(), name, bytes), &Default::default()).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error} does not say {cause}");
    }
    let mut options = ImportOptions::default();
    options.limits.decoded_bytes = 64;
    for (name, bytes) in triangles() {
        let error = load_model(write(folder.path(), name, bytes), &options).unwrap_err().to_string();
        assert!(error.contains("64"), "{error}");
    }
}

#[test]
fn damaged_files_never_panic() {
    let (folder, mut random, mut refused) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3), 0);
    let arm = ("arm.urdf", include_bytes!("../../python/examples/arm.urdf").to_vec());
    for (name, whole) in triangles().into_iter().chain([arm]) {
        for _ in 0..300 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            let insertions: [&[u8]; 7] = [b"", b"-1", b"99999999999", b" ", b"\n", b"nan", &[random.u8(..)]];
            bytes.splice(at..(at + random.usize(..3)).min(whole.len()), insertions[random.usize(..7)].iter().copied());
            refused += usize::from(load_model(write(folder.path(), name, bytes), &Default::default()).is_err());
        }
        write(folder.path(), name, whole);
    }
    assert!((400..4500).contains(&refused), "{refused}");
}
