//! glTF extensions, from a file to its picture.

use proscenium::{
    animation::{Animator, Playback},
    asset::{Material, PartKind, Projection, Transform},
    glam::Vec3,
    import::{Import, ImportOptions, Loading, load_gltf_bytes},
    world::Camera,
};
use serde_json::{Value, json};

use crate::{
    gltf_file::{File, png, write},
    import::{load, picture_of},
    support::*,
};

fn material_of(import: &Import) -> &Material {
    let PartKind::Mesh(part) = &import.model.parts()[0].kind else { panic!("it has no mesh") };
    &part.materials[0]
}

fn with_textures(mut file: File, colors: &[[u8; 3]]) -> File {
    file.json["images"] =
        colors.iter().map(|&color| json!({ "bufferView": file.view(&png(color)) })).collect::<Value>();
    file.json["textures"] = (0..colors.len()).map(|source| json!({ "source": source })).collect();
    file
}

#[test]
fn every_material_extension_is_read() {
    let (mut file, texture) = (with_textures(File::square(), &[WHITE]), json!({ "index": 0 }));
    let extensions = json!({
        "KHR_materials_emissive_strength": { "emissiveStrength": 1 },
        "KHR_materials_ior": { "ior": 2 },
        "KHR_materials_specular": { "specularFactor": 3, "specularColorFactor": [4, 4, 4], "specularTexture": texture, "specularColorTexture": texture },
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 5, "clearcoatRoughnessFactor": 6, "clearcoatNormalTexture": { "index": 0, "scale": 7 },
            "clearcoatTexture": texture, "clearcoatRoughnessTexture": texture,
        },
        "KHR_materials_sheen": { "sheenColorFactor": [8, 8, 8], "sheenRoughnessFactor": 9, "sheenColorTexture": texture, "sheenRoughnessTexture": texture },
        "KHR_materials_anisotropy": { "anisotropyStrength": 10, "anisotropyRotation": 11, "anisotropyTexture": texture },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 12, "iridescenceIor": 13, "iridescenceThicknessMinimum": 14, "iridescenceThicknessMaximum": 15,
            "iridescenceTexture": texture, "iridescenceThicknessTexture": texture,
        },
        "KHR_materials_transmission": { "transmissionFactor": 16, "transmissionTexture": texture },
        "KHR_materials_volume": { "thicknessFactor": 17, "attenuationColor": [18, 18, 18], "attenuationDistance": 19, "thicknessTexture": texture },
    });
    file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["materials"][0]["extensions"] = extensions;
    let import = load(&file);
    let Material { emissive_strength, ior, specular, clearcoat, sheen, anisotropy, iridescence, transmission, .. } =
        material_of(&import);
    let factors = [
        &[*emissive_strength, *ior, specular.strength, specular.color.z][..],
        &[clearcoat.strength, clearcoat.roughness, clearcoat.normal_scale, sheen.color.z, sheen.roughness],
        &[anisotropy.strength, anisotropy.rotation, iridescence.strength, iridescence.ior],
        &iridescence.thickness,
        &[
            transmission.strength,
            transmission.thickness,
            transmission.attenuation_color.z,
            transmission.attenuation_distance,
        ],
    ];
    assert_eq!(factors.concat(), (1..=19).map(|number| number as f32).collect::<Vec<_>>());
    let textures = [
        [&specular.texture, &specular.color_texture, &clearcoat.texture, &clearcoat.roughness_texture],
        [&clearcoat.normal_texture, &sheen.color_texture, &sheen.roughness_texture, &anisotropy.texture],
        [&iridescence.texture, &iridescence.thickness_texture, &transmission.texture, &transmission.thickness_texture],
    ];
    assert!(textures.as_flattened().iter().all(|slot| slot.is_some()));

    file.json["materials"][0]["extensions"]["KHR_materials_ior"]["ior"] = "glass".into();
    let warnings = load_gltf_bytes("bad.glb", &file.glb(), &ImportOptions::default()).unwrap().warnings;
    assert!(warnings.concat().contains("materials[0].extensions.KHR_materials_ior.ior: it is not 1"), "{warnings:?}");
}

#[test]
fn a_specular_glossiness_material_looks_like_its_metallic_twin() {
    let mut rig = Rig::new();
    let sun = proscenium::asset::Light::directional(Vec3::ONE, 1.0);
    rig.renderer.writer().add_light(rig.scene, &sun, Transform::IDENTITY).unwrap();
    let mut color = |material: Value| {
        let mut file = with_textures(File::square(), &[[255, 188, 0]]);
        file.json["materials"][0] = material;
        color_at(&picture_of(&mut rig, &load(&file), 0.0), 0.0, 0.0)
    };
    let texture = json!({ "index": 0 });
    let twins = [
        (
            json!({ "baseColorTexture": texture, "roughnessFactor": 0.7 }),
            json!({ "diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": texture, "glossinessFactor": 0.3 }),
        ),
        (
            json!({ "baseColorTexture": texture, "metallicFactor": 0 }),
            json!({ "diffuseTexture": texture, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0 }),
        ),
    ];
    for (new, old) in twins {
        let expected = color(json!({ "pbrMetallicRoughness": new }));
        assert!(expected[0] > expected[2] + 80);
        assert_near(color(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": old } })), expected, 1);
    }
}

#[test]
fn a_variant_changes_materials_and_can_be_chosen_by_name() {
    let mut file = with_textures(File::square(), &[GREEN]);
    let green = json!({ "extensions": { "KHR_materials_unlit": {} }, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "texCoord": 1 } } });
    file.json["materials"].as_array_mut().unwrap().push(green);
    file.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "Plain" }, { "name": "Green" }] } });
    file.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } });
    file.primitive()["attributes"]["TEXCOORD_1"] = 1.into();
    let (mut rig, mut import) = (Rig::new(), load(&file));
    assert_eq!(import.warnings, [""; 0]);
    for (variant, expected) in [(Some(1), GREEN), (None, WHITE), (Some(0), WHITE)] {
        import.model.choose_variant(variant);
        assert_eq!(color_at(&picture_of(&mut rig, &import, 0.0), 0.0, 0.0), expected);
    }
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "model.glb", file.glb());
    let line = "render model.glb -o out.png --size 8x8 --tonemap none --env none --variant Green";
    succeeded(program(folder.path()).args(line.split(' ')).output().unwrap());
    assert_eq!(read_png(folder.path().join("out.png"))[(4, 4)].0[..3], GREEN);
}

/// Adds a clip in which the pointer goes from the first key to the second in a second.
fn pointing<const N: usize>(mut file: File, pointer: &str, keys: [[f32; N]; 2]) -> File {
    let (input, output) =
        (file.floats("SCALAR", &[[0.0], [1.0]]), file.floats(["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1], &keys));
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    file.json["animations"] = json!([{ "channels": [{ "sampler": 0, "target": target }], "samplers": [{ "input": input, "output": output }] }]);
    file
}

#[test]
fn pointers_animate_nodes_materials_textures_lights_and_visibility() {
    let mut lit = File::square();
    lit.json["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
    lit.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 9 }] } });
    lit.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let mut striped = with_textures(File::square(), &[WHITE]);
    let halves = image::RgbImage::from_fn(8, 1, |x, _| if x < 4 { RED } else { BLUE }.into());
    striped.json["images"][0]["bufferView"] =
        striped.view(&crate::gltf_file::encode(halves, image::ImageFormat::Png)).into();
    striped.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    let mut morphed = File::square();
    morphed.primitive()["targets"] = json!([{ "POSITION": morphed.floats("VEC3", &[[0.0, 3.0, 0.0]; 4]) }]);
    let mut nested = File::square();
    nested.json["nodes"] =
        json!([{ "children": [1], "extensions": { "KHR_node_visibility": { "visible": false } } }, { "mesh": 0 }]);

    let mut rig = Rig::new();
    assert_eq!(count_of(&picture_of(&mut rig, &load(&nested), 0.0), WHITE), 0);
    let offset = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset";
    let cases = [
        (pointing(morphed, "/meshes/0/weights", [[0.0], [1.0]]), [WHITE, BLACK]),
        (pointing(File::square(), "/nodes/0/translation", [[0.0; 3], [3.0, 0.0, 0.0]]), [WHITE, BLACK]),
        (
            pointing(
                File::square(),
                "/materials/0/pbrMetallicRoughness/baseColorFactor",
                [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]],
            ),
            [RED, GREEN],
        ),
        (pointing(striped, offset, [[0.0; 2], [0.5, 0.0]]), [BLUE, RED]),
        (
            pointing(lit, "/extensions/KHR_lights_punctual/lights/0/color", [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
            [GREEN, BLUE],
        ),
        (pointing(nested, "/nodes/0/extensions/KHR_node_visibility/visible", [[0.0], [1.0]]), [BLACK, WHITE]),
    ];
    for (file, expected) in cases {
        let import = load(&file);
        let actor = rig.world.spawn_model(&import.model, Transform::IDENTITY).unwrap();
        rig.world.component_mut::<Animator>(actor).unwrap().play(Playback::once(&import.model.clips[0])).unwrap();
        let before = rig.colors([(0.5, 0.0)])[0];
        (0..4).for_each(|_| rig.world.tick(0.25));
        assert_eq!([before, rig.colors([(0.5, 0.0)])[0]], expected, "{}", file.json["animations"]);
        assert_eq!(rig.renderer.stats().materials, 1);
        rig.world.destroy(actor);
    }
}

#[test]
fn a_pointer_animates_a_lens_and_an_unknown_one_is_named() {
    let mut file = File::square();
    file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.5 } }]);
    file.json["nodes"][0]["camera"] = 0.into();
    let (mut rig, import) = (Rig::noop(), load(&pointing(file, "/cameras/0/perspective/yfov", [[1.0], [2.0]])));
    let actor = rig.world.spawn_model(&import.model, Transform::IDENTITY).unwrap();
    rig.world.component_mut::<Animator>(actor).unwrap().play(Playback::once(&import.model.clips[0])).unwrap();
    rig.world.tick(0.5);
    let camera = rig.world.find_component::<Camera>(actor).unwrap();
    assert_eq!(rig.world.view(camera, (8, 8)).unwrap().projection, Projection::perspective(1.5, 0.5));

    let unknown = load(&pointing(File::square(), "/materials/7/alphaCutoff", [[0.0], [1.0]]));
    assert_eq!(unknown.warnings, ["animations[0]: channels that animate \"/materials/7/alphaCutoff\" are skipped"]);
}

#[test]
fn a_load_runs_in_the_background_and_ends_at_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "model.glb", with_textures(File::square(), &[RED]).glb());
    for (path, loads) in [(path, true), (folder.path().join("absent.glb"), false)] {
        let loading = Loading::start(path, &ImportOptions::default());
        while (0.0..1.0).contains(&loading.progress()) {
            std::thread::yield_now();
        }
        assert_eq!((loading.progress(), loading.finish().is_ok()), (1.0, loads));
    }
}

// FILE-14
#[test]
fn a_file_in_memory_reads_only_the_folder_that_it_is_given() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), ImportOptions::default());
    let bytes = File::textured(write(folder.path(), "a.png", png(RED)).to_str().unwrap()).glb();
    assert!(load_gltf_bytes("model", &bytes, &options).unwrap().warnings[0].contains("no folder may be read"));
    options.root = Some(folder.path().into());
    assert_eq!(load_gltf_bytes("model", &bytes, &options).unwrap().warnings, [""; 0]);
}

#[test]
fn an_animated_material_keeps_its_proxies_and_is_its_instances_own() {
    use proscenium::animation::{Animator, Playback};
    let keys = [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    let model = load(&pointing(File::square(), "/materials/0/pbrMetallicRoughness/baseColorFactor", keys)).model;
    let (mut rig, playback) = (Rig::new(), Playback::once(&model.clips[0]));
    let [playing, _] = [-3.0, 0.0].map(|x| rig.world.spawn_model(&model, at(x, 0.0)).unwrap());
    rig.world.component_mut::<Animator>(playing).unwrap().play(playback.clone()).unwrap();
    let mut objects = proscenium::embed::Scene::new(rig.writer());
    let object = objects.add_model(&model, at(0.0, 0.0));
    objects.animator(object).unwrap().play(playback).unwrap();
    objects.update(rig.writer(), 0.0).unwrap();
    assert_eq!(rig.colors([(-3.0, 0.0), (0.0, 0.0)]), [RED, WHITE]);

    rig.world.tick(1.0);
    objects.update(rig.writer(), 1.0).unwrap();
    assert_eq!(rig.colors([(-3.0, 0.0), (0.0, 0.0)]), [BLUE, WHITE]);
    let stats = rig.renderer.stats();
    assert_eq!([stats.added, stats.removed, stats.draw_commands_built], [0; 3]);
    rig.view.scene = objects.id();
    assert_eq!(rig.middle(), BLUE);
}
