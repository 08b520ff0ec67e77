//! glTF files as maps.

use serde_json::{Value, json};

use super::stage::*;
use crate::gltf_file::{File, write};

/// Its mesh is a square two metres wide, which faces +Z.
fn load(scene: Value, nodes: Value) -> Game {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let children: Vec<_> =
        nodes.as_array().unwrap().iter().filter_map(|node| node["children"].as_array()).flatten().cloned().collect();
    let roots: Vec<_> = (0..nodes.as_array().unwrap().len()).filter(|&node| !children.contains(&node.into())).collect();
    (file.json["scenes"], file.json["nodes"]) = (json!([{ "nodes": roots, "extras": scene }]), nodes);
    file.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 683 }] } });
    write(folder.path(), "Level.glb", file.glb());
    let mut project = plain().with_map("Annex", || Map::default().with(prop(7.0)));
    project.config.maps = Some(folder.path().into());
    Game::new(project, "Level")
}

fn ground() -> Value {
    json!({ "mesh": 0, "rotation": Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2).to_array(), "scale": [9, 9, 9], "translation": [0, -1, 0] })
}

#[test]
fn a_sun_in_blenders_default_units_is_warned_of_unless_the_exposure_suits_it() {
    let nodes = || json!([ground(), { "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    load(json!({}), nodes()).assert_said("Level.glb: a sun of 683 lux");
    assert!(!load(json!({ "exposure": 0.004 }), nodes()).said().contains("sun"));
}

#[test]
fn a_plain_file_is_a_map_to_walk_on_whatever_other_tools_have_left_in_it() {
    let mut wall = ground();
    wall["extras"] = json!({ "class": "IfcSlab", "fire_rating": 90 });
    let mut game = load(json!({ "author": "x" }), json!([wall]));
    game.run(90);
    assert_eq!(game.map_name(), Some("Level"));
    assert_at(game.place(), [0.0, -1.0, 0.0], 0.01);
    game.assert_said("IfcSlab");
}

#[test]
fn custom_properties_give_classes_tags_collision_settings_and_sublevels() {
    let scene = json!({ "map_version": 1.0, "mode": "Hard", "gravity": "5", "always_loaded": "Annex", "cycles": { "samples": 4 } });
    let nodes = json!([
        ground(),
        { "name": "Start", "translation": [3, -1, 0], "extras": { "class": "PlayerStart", "tag": 7 } },
        { "name": "Lift", "translation": [0, 0, -5], "children": [3], "extras": { "class": "Prop", "size": 2 } },
        { "mesh": 0, "translation": [0, 0, -1], "extras": { "collision": "Box" } },
        { "mesh": 0, "translation": [0, 0, -2], "extras": { "collision": "none", "hidden": 1 } },
        { "translation": [-4, 0, 0], "scale": [1, 3, 1], "extras": { "collision": "water" } },
        { "name": "Annex", "translation": [0, 0, 30] },
    ]);
    let mut game = load(scene, nodes);
    assert_eq!((game.said(), game.gravity(), game.count("Hard")), (String::new(), 5.0, 1));
    assert_eq!(
        game.component::<ActorInfo>(game.first("PlayerStart")).map(|info| (&*info.name, &*info.tag)),
        Ok(("Start", "7"))
    );
    assert_at(game.place(), [3.0, -1.0, 0.0], 0.01);
    let props: Vec<_> = game
        .actors_of_class("Prop")
        .map(|prop| (game.actor::<Prop>(prop).unwrap().size, game.position(prop).unwrap().z))
        .collect();
    assert_eq!(props, [(2.0, -5.0), (7.0, 30.0)]);
    let lift = game.first("Prop");
    game.set_translation(lift, Vec3::NEG_Z * 7.0).unwrap();
    let impact = game.cast_ray(Vec3::ZERO, Vec3::NEG_Z * 20.0, Query::default()).unwrap();
    assert!(impact.actor == lift && (impact.distance - 8.0).abs() < 0.01);
    game.walk(Vec3::NEG_X, 80);
    assert_eq!(game.pawn().movement(&game).unwrap().mode(), MovementMode::Swimming);
}

#[test]
fn a_mistake_in_a_map_names_the_file_the_node_and_the_nearest_name() {
    let version = || json!({ "map_version": 1 });
    for (scene, extras, message) in [
        (
            version(),
            json!({ "class": "PlayerStrat" }),
            r#"the node "Door": there is no class named "PlayerStrat"; the nearest is "PlayerStart""#,
        ),
        (
            version(),
            json!({ "class": "Prop", "sise": 1 }),
            r#"the node "Door": Prop has no property named "sise"; the nearest is "size""#,
        ),
        (
            version(),
            json!({ "Class": "Prop" }),
            r#"the node "Door": Actor has no property named "Class"; the nearest is "class""#,
        ),
        (
            version(),
            json!({ "class": "Prop", "size": "big" }),
            r#"the node "Door": the property "size" of Prop: invalid type"#,
        ),
        (
            version(),
            json!({ "collision": "triger" }),
            r#"the node "Door": there is no collision named "triger"; the nearest is "trigger""#,
        ),
        (version(), json!({ "class": "Controller" }), r#"the node "Door": the class Controller is abstract"#),
        (
            json!({ "map_version": 1, "sublevel": "A" }),
            json!({}),
            r#"the scene: WorldSettings has no property named "sublevel"; the nearest is "sublevels""#,
        ),
        (
            json!({ "map_version": 1, "environment": "../sky.hdr" }),
            json!({}),
            r#"the scene: environment: "../sky.hdr" must be a file beside the map"#,
        ),
        (json!({ "map_version": 3 }), json!({}), "the scene: map_version is 3, and this program reads 1 to 2"),
    ] {
        let mut game = load(scene, json!([{ "name": "Door", "extras": extras }]));
        game.assert_said(&format!("Level.glb: {message}"));
        assert_eq!(game.map_name(), Some("Flat"));
    }
}

#[test]
fn a_maps_cameras_keep_their_lenses_and_its_static_meshes_their_morph_weights() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square().sliding());
    let offsets = file.floats("VEC3", &[[0.0, 4.0, 0.0]; 4]);
    file.primitive()["targets"] = json!([{ "POSITION": offsets }]);
    file.json["cameras"] = json!([
        { "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 4, "znear": 0.5, "zfar": 20 } },
        { "type": "perspective", "perspective": { "yfov": 0.5, "znear": 2, "zfar": 30 } },
    ]);
    // The clip moves the first node.
    file.json["nodes"] = json!([
        { "camera": 1 },
        { "camera": 0, "translation": [0, 0, 10] },
        { "mesh": 0, "weights": [0.5], "translation": [-2, 0, 0] },
        { "mesh": 0, "translation": [2, 0, 0] },
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2, 3]);
    write(folder.path(), "Level.glb", file.glb());
    let mut project = plain();
    project.config.maps = Some(folder.path().into());
    let mut game = Game::boot(project, &launch("Level"), Some(Renderer::new(&Default::default()).unwrap())).unwrap();
    game.run(1);

    let cameras: Vec<_> = game
        .actors()
        .flat_map(|actor| game.components(actor))
        .filter_map(|id| Some((id, game.component::<Camera>(id).ok()?.projection)))
        .collect();
    let with_lens = |lens| cameras.iter().find(|(_, own)| *own == lens).map(|(id, _)| *id);
    assert!(with_lens(Projection::Perspective { vertical_fov: 0.5, near: 2.0, far: 30.0 }).is_some(), "{cameras:?}");
    let fixed = with_lens(Projection::Orthographic { height: 8.0, near: 0.5, far: 20.0 }).unwrap();
    let view = game.view(fixed, (64, 64)).unwrap();
    let picture = game.engine.renderer().unwrap().read_pixels(&view).unwrap();
    let is_covered = [(-2.0, 2.0), (-2.0, 0.0), (2.0, 2.0), (2.0, 0.0)]
        .map(|(x, y)| crate::support::color_at(&picture, x, y)[0] > 200);
    assert_eq!(is_covered, [true, false, false, true]);
}

#[test]
fn properties_of_a_mesh_and_shear_are_warned_of() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    file.json["meshes"][0]["extras"] = json!({ "class": "Prop" });
    let turned = json!({ "mesh": 0, "rotation": Quat::from_rotation_z(0.7).to_array() });
    file.json["nodes"] = json!([{ "scale": [3, 1, 1], "children": [1] }, turned]);
    write(folder.path(), "Level.glb", file.glb());
    let mut project = plain();
    project.config.maps = Some(folder.path().into());
    let said = Game::new(project, "Level").said();
    assert!(said.contains("meshes[0]: its extras (class) are ignored") && said.contains("shear"), "{said}");
}

#[test]
fn a_mesh_too_large_to_collide_is_warned_of() {
    let mut vast = ground();
    vast["scale"] = json!([1e6, 1e6, 1e6]);
    let mut game = load(json!({}), json!([vast]));
    game.run(2);
    game.assert_said("collider");
}

#[test]
fn dotted_keys_give_a_map_shaders_particles_decals_fog_and_effects() {
    use crate::support::{BLUE, GREEN, RED, WHITE, assert_near, color_at, encoded};

    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let paint = "struct Params { color: vec3f }
        fn surface(s: ptr<function, Surface>) { (*s).base_color = vec4f(params.color, 1.0); }";
    write(folder.path(), "paint.wgsl", paint);
    write(folder.path(), "turn.wgsl", "fn effect(p: Pixel) -> vec4f { return p.color.brga; }");
    file.json["cameras"] =
        json!([{ "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 4, "znear": 0, "zfar": 20 } }]);
    let facing_camera = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2).to_array();
    file.json["nodes"] = json!([
        { "camera": 0, "translation": [0, 0, 10] },
        { "mesh": 0, "translation": [-2, 2, 0], "extras": { "shader.file": "paint.wgsl", "shader.color": [1, 0, 0] } },
        { "mesh": 0, "translation": [2, 2, 0] },
        { "translation": [2, 3, 0], "rotation": facing_camera, "extras": { "decal.color": "0, 1, 0, 1" } },
        { "translation": [-2, -2, 0], "extras": {
            "particles.speed": 0, "particles.size": 1, "particles.form": "Billboard", "particles.color_over_life": [0, 0, 1, 1],
        } },
    ]);
    let fog = json!({ "map_version": 2, "fog.color": [0.5, 0, 0], "fog.start": 15, "effect.file": "turn.wgsl" });
    file.json["scenes"] = json!([{ "nodes": [0, 1, 2, 3, 4], "extras": fog }]);
    write(folder.path(), "Level.glb", file.glb());
    let mut project = plain();
    project.config.maps = Some(folder.path().into());
    let mut game = Game::boot(project, &launch("Level"), Some(Renderer::new(&Default::default()).unwrap())).unwrap();
    game.run(3);

    let is_flat = |id: &ComponentId| {
        game.component::<Camera>(*id).is_ok_and(|camera| matches!(camera.projection, Projection::Orthographic { .. }))
    };
    let camera = game.actors().flat_map(|actor| game.components(actor)).find(is_flat).unwrap();
    let mut view = game.view(camera, (64, 64)).unwrap();
    view.tone_mapping = proscenium::command::ToneMapping::None;
    let picture = game.engine.renderer().unwrap().read_pixels(&view).unwrap();
    // The effect has turned red to green, green to blue, and blue to red.
    let found = [(-2.0, 2.0), (2.0, 2.5), (2.0, 1.5), (-2.0, -2.0)].map(|(x, y)| color_at(&picture, x, y));
    assert_eq!(found, [GREEN, BLUE, WHITE, RED]);
    assert_near(color_at(&picture, 3.0, -3.0), [0, encoded(0.5), 0], 2);
}

#[test]
fn a_mistake_in_a_dotted_key_is_named_with_its_node() {
    for (extras, message) in [
        (json!({ "particles.rat": 5 }), "particles.rat: there is no such setting; there are seed, rate"),
        (json!({ "particles.lifetime": 0 }), "emitter's lifetime"),
        (json!({ "decal.color": "red" }), r#"decal.color: "red" is neither numbers nor a known word"#),
        (json!({ "shader.file": "../a.wgsl" }), r#"shader.file: "../a.wgsl" must be a file beside the map"#),
    ] {
        let said = load(json!({ "map_version": 2 }), json!([{ "name": "Torch", "extras": extras }])).said();
        assert!(said.contains("Torch") && said.contains(message), "{said}");
    }
}

#[test]
fn before_version_2_a_dotted_key_leaves_its_mesh_in_place() {
    let mut floor = ground();
    floor["extras"] = json!({ "decal.type": "blood", "particles.rate": 5 });
    let mut game = load(json!({}), json!([floor]));
    game.run(90);
    assert_at(game.place(), [0.0, -1.0, 0.0], 0.01);
    game.assert_said("decal.type needs the scene's map_version to be 2");
}
