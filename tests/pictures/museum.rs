//! A project whose config and maps use every key of their formats.

use std::path::Path;

use proscenium::{
    asset::{Transform, shapes},
    glam::Vec3,
};
use serde_json::{Value, json};

use crate::{glb::Glb, stage::Result};

const CONFIG: &str = r#"version = 1
default_map = "Museum#Door"
transition_map = "Cellar"
maps = "maps"
streaming_budget = 77

[classes]
engine = "MuseumEngine"
game_instance = "MuseumInstance"
viewport_client = "MuseumViewport"
local_player = "Visitor"
world_settings = "MuseumSettings"
default_mode = "Closed"

[net]
update_rate = 25
bytes_per_second = 31000
timeout = 7.5
client_message_bytes = 2100
server_call_bytes = 52000

[input.actions]
Roll = ["Q", "MouseRight", "PadEast"]
Menu = "Escape"

[input.axes]
Zoom = { F3 = -0.5, Wheel = 2 }
"#;

pub fn write(folder: &Path) -> Result {
    let maps = folder.join("maps");
    std::fs::create_dir_all(&maps)?;
    std::fs::write(folder.join("project.toml"), CONFIG)?;
    std::fs::write(maps.join("Museum.glb"), museum())?;
    for (name, color) in [("Annex", 1), ("Cellar", 2)] {
        let nodes = json!([{ "name": name, "mesh": color, "translation": [0, 1.5, 0], "scale": [1, 3, 1] }]);
        std::fs::write(
            maps.join(name).with_extension("glb"),
            file(Glb::default(), json!({ "map_version": 1 }), nodes, json!({})),
        )?;
    }
    let sky = image::Rgb32FImage::from_fn(16, 8, |x, y| [0.2 + x as f32 / 40.0, 0.4, 0.9 - y as f32 / 10.0].into());
    Ok(sky.save(maps.join("sky.hdr"))?)
}

fn museum() -> Vec<u8> {
    let mut glb = Glb::default();
    let settings = json!({
        "map_version": 1, "sublevels": "Cellar", "always_loaded": ["Annex"], "environment": "sky.hdr", "collision": "box",
        "mode": "Tour", "gravity": 7.5, "kill_y": -12, "background": [0.1, 0.15, 0.3], "exposure": 1.25, "bloom": 0.05,
    });
    let aimed = |along: Vec3| Transform::IDENTITY.looking_along(along).rotation.to_array();
    let light = |index: usize| json!({ "KHR_lights_punctual": { "light": index } });
    let posts = glb.floats("VEC3", &[-3.0, 0.0, 3.0].map(|x| Vec3::new(x, 0.0, 0.0)));
    let nodes = json!([
        { "name": "Floor", "mesh": 0, "translation": [0, -0.5, 0], "scale": [30, 1, 30] },
        { "name": "Start", "translation": [0, 0, 4], "extras": { "class": "PlayerStart", "tag": "Door" } },
        { "name": "Mesh", "mesh": 1, "translation": [-4, 0.5, -2], "extras": { "collision": "mesh" } },
        { "name": "Hull", "mesh": 2, "translation": [-2, 0.5, -2], "extras": { "collision": "hull", "tag": "Hull" } },
        { "name": "Ghost", "mesh": 1, "translation": [2, 0.5, -2], "extras": { "collision": "none" } },
        { "name": "Unseen", "mesh": 2, "translation": [0, 0.5, -2], "extras": { "hidden": true } },
        { "name": "Crate", "mesh": 2, "translation": [4, 0.5, -2], "extras": { "collision": "simulated", "mass": 15 } },
        { "name": "Pool", "translation": [9, 0, 0], "extras": { "collision": "water" } },
        { "name": "Gate", "translation": [-9, 1, 0], "extras": { "class": "Exhibit", "caption": "Gate", "collision": "trigger" } },
        { "name": "Pad", "translation": [-2.5, 0, 1], "children": [10], "extras": { "class": "Exhibit", "year": 1851 } },
        { "name": "Plate", "mesh": 0, "scale": [1, 0.2, 1] },
        { "name": "Lift", "mesh": 1, "translation": [2.5, 0.5, 1] },
        { "name": "Posts", "mesh": 2, "translation": [0, 2.5, -6], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": posts } } } },
        { "name": "Annex", "translation": [-6, 0, -6] },
        { "name": "Cellar", "translation": [6, 0, -6] },
        { "name": "Camera", "camera": 0, "translation": [0, 5, 10], "extras": { "tag": "Overview" } },
        { "name": "Sun", "rotation": aimed(Vec3::new(0.5, -0.7, -0.4)), "extensions": light(0) },
        { "name": "Lamp", "translation": [-3, 1.5, 0], "extensions": light(1) },
        { "name": "Spot", "translation": [3, 4, -1], "rotation": aimed(Vec3::NEG_Y), "extensions": light(2) },
    ]);
    let (input, output) =
        (glb.floats("SCALAR", &[0f32, 0.1]), glb.floats("VEC3", &[0.5, 2.0].map(|y| Vec3::new(2.5, y, 1.0))));
    let rest = json!({
        "extensionsUsed": ["KHR_lights_punctual", "EXT_mesh_gpu_instancing"],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25, "zfar": 80 } }],
        "animations": [{
            "channels": [{ "sampler": 0, "target": { "node": 11, "path": "translation" } }],
            "samplers": [{ "input": input, "output": output }],
        }],
        "extensions": { "KHR_lights_punctual": { "lights": [
            { "type": "directional", "intensity": 1.5 },
            { "type": "point", "color": [1, 0.3, 0.1], "intensity": 12, "range": 6 },
            { "type": "spot", "color": [0.2, 1, 0.3], "intensity": 60, "spot": { "innerConeAngle": 0.2, "outerConeAngle": 0.5 } },
        ] } },
    });
    file(glb, settings, nodes, rest)
}

/// A map with these nodes, whose three meshes are a grey, a red and a blue cube.
fn file(mut glb: Glb, settings: Value, nodes: Value, mut root: Value) -> Vec<u8> {
    let colors = [[0.5, 0.5, 0.5, 1.0], [0.8, 0.1, 0.1, 1.0], [0.1, 0.2, 0.8, 1.0]];
    let listed = nodes.as_array().into_iter().flatten();
    let children: Vec<_> = listed.clone().filter_map(|node| node["children"].as_array()).flatten().collect();
    let roots: Vec<_> = (0..listed.count()).filter(|&node| !children.contains(&&node.into())).collect();
    root["materials"] = colors
        .iter()
        .map(|color| json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } }))
        .collect();
    root["meshes"] = (0..3)
        .map(|material| json!({ "primitives": [glb.rigid_primitive(&shapes::cuboid(Vec3::ONE), material)] }))
        .collect();
    (root["scenes"], root["nodes"]) = (json!([{ "nodes": roots, "extras": settings }]), nodes);
    glb.finish(root)
}
