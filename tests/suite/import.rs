//! glTF files that must load, and what they must look like.

use std::path::Path;

use base64::Engine;
use image::ImageFormat;
use proscenium::{
    animation::{Animator, Playback},
    asset::{Light, Mesh, PartKind, Projection, Topology, Transform, shapes},
    command::Image,
    glam::{Vec3, Vec4},
    import::{Import, ImportOptions, load_gltf},
};
use serde_json::json;

use crate::{
    gltf_file::{File, encode, png, write},
    support::*,
};

pub fn load(file: &File) -> Import {
    let folder = tempfile::tempdir().unwrap();
    load_gltf(write(folder.path(), "model.glb", file.glb()), &ImportOptions::default()).unwrap()
}

pub fn first_mesh(import: &Import) -> &Mesh {
    let PartKind::Mesh(part) = &import.model.parts()[0].kind else { panic!("it has no mesh") };
    &part.mesh
}

pub fn picture_of(rig: &mut Rig, import: &Import, time: f32) -> Image {
    let actor = rig.world.spawn_model(&import.model, Transform::IDENTITY).unwrap();
    if let Some(clip) = import.model.clips.first() {
        rig.world.component_mut::<Animator>(actor).unwrap().play(Playback::once(clip).starting_at(time)).unwrap();
    }
    let picture = rig.picture();
    rig.world.destroy(actor);
    picture
}

/// The colour in the middle of a file's picture. It must load without a warning.
fn color_of(rig: &mut Rig, path: &Path) -> [u8; 3] {
    let import = load_gltf(path, &ImportOptions::default()).unwrap();
    assert_eq!(import.warnings, [""; 0], "{}", path.display());
    color_at(&picture_of(rig, &import, 0.0), 0.0, 0.0)
}

// FILE-3
#[test]
fn files_as_people_save_them_give_the_same_picture() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let (folder, file) = (folder.path(), File::textured("green.png"));
    write(folder, "green.png", png(GREEN));
    write(folder, "data.bin", &file.buffer);
    let text = file.text("data.bin");
    let embedded = file.text(&format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&file.buffer)
    ));
    let mut unchosen = File::textured("green.png");
    unchosen.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    let variants = [
        ("plain.gltf", text.clone().into_bytes()),
        ("embedded.gltf", embedded.into_bytes()),
        ("windows.gltf", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
        ("notepad.gltf", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("MODEL.GLB", file.glb()),
        ("binary.gltf", file.glb()),
        ("no scene 模型.glb", unchosen.glb()),
    ];
    for (name, bytes) in variants {
        assert_eq!(color_of(&mut rig, &write(folder, name, bytes)), GREEN, "{name}");
    }

    let pictures = [
        encode(image::RgbImage::from_pixel(8, 8, [128; 3].into()), ImageFormat::Jpeg),
        encode(image::GrayImage::from_pixel(3, 5, [128].into()), ImageFormat::Png),
        encode(image::ImageBuffer::from_pixel(4, 4, image::Rgb([128u16 * 257; 3])), ImageFormat::Png),
    ];
    for picture in pictures {
        write(folder, "green.png", picture);
        assert_near(color_of(&mut rig, &folder.join("plain.gltf")), [128; 3], 1);
    }
}

// FILE-2
#[test]
fn uris_are_found_however_they_are_spelled() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let spellings = [
        ("tex/caf%C3%A9%20a.png", "tex/café a.png"),
        ("100%25.png", "100%.png"),
        ("50%20off.png", "50%20off.png"),
        ("with space.png", "with space.png"),
        ("tex\\back.png", "tex/back.png"),
        ("./TEX/Case.PNG", "tex/case.png"),
    ];
    for (uri, name) in spellings {
        write(folder.path(), name, png(BLUE));
        assert_eq!(color_of(&mut rig, &write(folder.path(), "model.glb", File::textured(uri).glb())), BLUE, "{uri}");
    }
}

// FILE-2, FILE-13, FILE-14
#[test]
fn an_image_that_cannot_be_had_warns_by_name_and_draws_a_placeholder() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let outside = write(folder.path(), "outside.png", png(BLUE));
    write(folder.path(), "model/broken.png", &png(BLUE)[..40]);
    let mut huge = encode(image::RgbImage::new(8, 8), ImageFormat::Jpeg);
    let frame = huge.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    huge[frame + 5..frame + 9].fill(0xf0);
    write(folder.path(), "model/huge.jpg", huge);
    let cases = [
        ("missing.png", "was not found"),
        ("broken.png", "cannot be decoded"),
        ("huge.jpg", "cannot be decoded"),
        ("../outside.png", "is outside"),
        (outside.to_str().unwrap(), "is outside"),
        ("http://localhost/a.png", "is never fetched"),
    ];
    for (uri, cause) in cases {
        let import =
            load_gltf(write(folder.path(), "model/model.glb", File::textured(uri).glb()), &ImportOptions::default())
                .unwrap();
        assert!(
            matches!(&import.warnings[..], [warning] if warning.contains(&format!("{uri:?}")) && warning.contains(cause)),
            "{:?}",
            import.warnings
        );
        assert!(count_of(&picture_of(&mut rig, &import, 0.0), [255, 0, 255]) > 0);
    }
    let mut options = ImportOptions::default();
    options.root = Some(folder.path().into());
    let allowed =
        load_gltf(write(folder.path(), "model/model.glb", File::textured("../outside.png").glb()), &options).unwrap();
    assert_eq!(color_at(&picture_of(&mut rig, &allowed, 0.0), 0.0, 0.0), BLUE);
}

// FILE-11
#[test]
fn sparse_interleaved_and_normalized_accessors() {
    let mut file = File::square();
    // A position of three normalized shorts, two bytes of padding, then a colour of four normalized bytes.
    let vertices = [[-32_768, 0], [32_767, 0], [0, 32_767]]
        .map(|[x, y]: [i16; 2]| [bytemuck::cast_slice(&[x, y, 0, 99]), &[255, 0, 51, 255][..]].concat());
    let positions = file.accessor("VEC3", 5122, 3, &vertices.concat());
    let view = file.json["accessors"][positions]["bufferView"].as_u64().unwrap() as usize;
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[0i16, 0, 32_767])));
    file.json["accessors"][positions]["normalized"] = true.into();
    file.json["accessors"][positions]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    file.json["accessors"][1] = json!({ "bufferView": view, "byteOffset": 8, "type": "VEC4", "componentType": 5121, "normalized": true, "count": 3 });
    *file.primitive() = json!({ "attributes": { "POSITION": positions, "COLOR_0": 1 } });
    let import = load(&file);
    let data = first_mesh(&import).data();
    assert_eq!(
        (&data.positions[..], &data.colors[..]),
        (&[Vec3::NEG_X, Vec3::X, Vec3::Z][..], &[Vec4::new(1.0, 0.0, 0.2, 1.0); 3][..])
    );
}

// FILE-11
#[test]
fn strips_loops_and_fans_become_lists() {
    let modes: [(u32, Topology, &[u32]); 6] = [
        (0, Topology::Points, &[0, 1, 2, 3]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, topology, indices) in modes {
        let mut file = File::square();
        *file.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": mode, "indices": file.accessor("SCALAR", 5123, 4, &[0, 0, 1, 0, 2, 0, 3, 0]) });
        let import = load(&file);
        let data = first_mesh(&import).data();
        assert_eq!((data.sections[0].topology, &data.indices[..]), (topology, indices));
    }
}

// FILE-8
#[test]
fn a_normal_texture_without_tangents_gets_them() {
    let mut file = File::square();
    file.primitive()["attributes"]["NORMAL"] = file.floats("VEC3", &[[0.0, 0.0, 1.0]; 4]).into();
    // Tilted up the picture.
    let image = file.view(&png([128, 218, 218]));
    file.json["materials"][0] =
        json!({ "normalTexture": { "index": 0 }, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    (file.json["textures"], file.json["images"]) = (json!([{ "source": 0 }]), json!([{ "bufferView": image }]));
    let import = load(&file);
    assert_eq!(first_mesh(&import).data().tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);

    let mut rig = Rig::new();
    rig.renderer
        .writer()
        .add_light(rig.scene, &Light::directional(Vec3::ONE, 2.0), Transform::IDENTITY.looking_along(Vec3::NEG_Y))
        .unwrap();
    assert!(color_at(&picture_of(&mut rig, &import, 0.0), 0.0, 0.0)[0] > 150, "a light from straight above reaches it");
    rig.view.ambient = Vec3::splat(0.5);
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[[0.5; 2]; 4]).into();
    assert!(color_at(&picture_of(&mut rig, &load(&file), 0.0), 0.0, 0.0)[0] > 150, "four equal UVs make no NaN");
}

// FILE-7
#[test]
fn a_skin_ignores_its_nodes_transform_and_joints_need_a_skin() {
    let mut file = File::square();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", 5121, 4, &[0; 16]).into();
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4]).into();
    file.json["nodes"] = json!([{ "mesh": 0, "translation": [-2, 0, 0] }, { "translation": [2, 0, 0] }]);
    let mut rig = Rig::new();
    let mut sides = |file: &File| {
        Some(picture_of(&mut rig, &load(file), 0.0))
            .map(|picture| [-2.0, 2.0].map(|x| color_at(&picture, x, 0.0)))
            .unwrap()
    };
    assert_eq!(sides(&file), [WHITE, BLACK]);
    (file.json["skins"], file.json["nodes"][0]["skin"]) = (json!([{ "joints": [1] }]), 0.into());
    assert_eq!(sides(&file), [BLACK, WHITE]);
}

#[test]
fn nodes_and_morph_weights_animate() {
    let mut rig = Rig::new();
    assert_eq!(color_at(&picture_of(&mut rig, &load(&File::square().sliding()), 1.0), 3.0, 0.0), WHITE);

    let mut file = File::square().sliding();
    file.primitive()["targets"] = json!([{ "POSITION": file.floats("VEC3", &[[0.0, 6.0, 0.0]; 4]) }]);
    file.json["meshes"][0]["weights"] = json!([-0.5]);
    assert_eq!(color_at(&picture_of(&mut rig, &load(&file), 0.0), 0.0, -3.0), WHITE);
    file.json["animations"][0]["channels"][0]["target"]["path"] = "weights".into();
    file.json["animations"][0]["samplers"][0]["output"] = file.json["animations"][0]["samplers"][0]["input"].clone();
    assert_eq!(color_at(&picture_of(&mut rig, &load(&file), 0.5), 0.0, 3.0), WHITE);
}

#[test]
fn instances_lights_and_cameras() {
    let mut file = File::square();
    let (translations, scales) =
        (file.floats("VEC3", &[[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]), file.floats("VEC3", &[[1.0; 3], [0.5; 3]]));
    let instancing =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": translations, "SCALE": scales } } });
    file.json["nodes"] = json!([
        { "mesh": 0, "translation": [0, 1, 0], "extensions": instancing, "children": [1] },
        { "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    file.json["cameras"] = json!([{ "name": "Top", "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 2, "znear": 0, "zfar": 9 } }]);
    let spot =
        json!({ "type": "spot", "color": [1, 0, 0], "intensity": 5, "range": 7, "spot": { "outerConeAngle": 0.5 } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    let import = load(&file);
    assert_eq!(import.model.cameras, [("Top".into(), Projection::Orthographic { height: 4.0, near: 0.0, far: 9.0 })]);
    assert!(
        matches!(import.model.parts()[1].kind, PartKind::Light(light) if light == Light::spot(Vec3::X, 5.0, 0.0, 0.5).with_range(7.0))
    );
    let picture = picture_of(&mut Rig::new(), &import, 0.0);
    assert_eq!(count_of(&picture, WHITE), 16 * 16 + 8 * 8);
    assert_eq!([-2.0, 0.0, 2.0].map(|x| color_at(&picture, x, 1.0)), [WHITE, BLACK, WHITE]);
}

// PROXY-27
#[test]
fn imported_meshes_get_levels_of_detail_that_look_like_them() {
    let ball = shapes::sphere(3.0, 192);
    let mut file = File::square();
    let [positions, normals] =
        [&ball.positions, &ball.normals].map(|vectors| file.floats::<3>("VEC3", bytemuck::cast_slice(vectors)));
    let indices = file.accessor("SCALAR", 5125, ball.indices.len(), bytemuck::cast_slice(&ball.indices));
    *file.primitive() = json!({ "attributes": { "POSITION": positions, "NORMAL": normals }, "indices": indices });
    let import = load(&file);
    let data = first_mesh(&import).data();
    assert!(data.lods.len() >= 4 && data.lods.last().unwrap().sections[0].len() * 16 <= ball.indices.len());

    let mut rig = Rig::new();
    rig.renderer.writer().add_light(rig.scene, &Light::directional(Vec3::ONE, 2.0), Transform::IDENTITY).unwrap();
    // Levels are chosen for a view 2,048 pixels wide, and this one has 128.
    (rig.view.size, rig.view.lod_scale) = ((128, 128).into(), 128.0 / 2048.0);
    let coarse = picture_of(&mut rig, &import, 0.0);
    rig.view.lod_scale = f32::INFINITY;
    let fine = picture_of(&mut rig, &import, 0.0);
    assert!(coarse != fine && share_differing(&coarse.rgba, &fine.rgba, 12) < 0.02);
}
