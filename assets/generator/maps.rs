//! The sample game's maps, as a level editor would export them: nodes with custom properties.

use std::f32::consts::FRAC_PI_2;

use Paint::*;
use proscenium::{
    asset::{Transform, color, shapes},
    glam::{Quat, Vec3},
};
use serde_json::{Value, json};

use crate::glb::Glb;

#[derive(Clone, Copy)]
enum Paint {
    Sand,
    Stone,
    Slate,
    Coral,
    Teal,
    Wood,
    Water,
    Glow,
    White,
}

/// In the order of `Paint`.
const COLORS: [u32; 9] = [0xc9b99b, 0x9c948c, 0x565d70, 0xd9735a, 0x4aa5a0, 0xa9743f, 0x2f8fd0, 0x7a5cff, 0xffffff];

#[derive(Default)]
struct Level {
    nodes: Vec<Value>,
}

impl Level {
    /// A box between two corners. Its collider is a box too.
    fn block(&mut self, name: &str, paint: Paint, min: [f32; 3], max: [f32; 3]) -> &mut Value {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        let (translation, scale) = (((min + max) / 2.0).to_array(), (max - min).to_array());
        self.nodes.push_mut(json!({ "name": name, "mesh": paint as usize, "translation": translation, "scale": scale }))
    }

    /// A slab whose top runs from one point to another.
    fn ramp(&mut self, from: [f32; 3], to: [f32; 3], width: f32) {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let rotation = Transform::IDENTITY.looking_along(to - from).rotation;
        let (translation, scale) = ((from + to) / 2.0 - rotation * Vec3::Y * 0.2, [width, 0.4, from.distance(to)]);
        let node = json!({ "name": "Ramp", "mesh": Teal as usize, "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale });
        self.nodes.push(node);
    }

    /// An empty that faces the origin.
    fn marker(&mut self, class: &str, at: [f32; 3]) -> &mut Value {
        let rotation = Quat::from_rotation_y(at[0].atan2(at[2])).to_array();
        self.nodes
            .push_mut(json!({ "name": class, "translation": at, "rotation": rotation, "extras": { "class": class } }))
    }

    fn crate_at(&mut self, [x, y, z]: [f32; 3]) {
        let node = self.block("Crate", Wood, [x - 0.4, y, z - 0.4], [x + 0.4, y + 0.8, z + 0.4]);
        node["extras"] = json!({ "class": "Crate", "collision": "simulated", "mass": 15 });
    }

    /// In the north of the lobby.
    fn portal(&mut self, x: f32, frame: Paint, destination: &str, motto: &str) {
        for left in [x - 2.2, x + 1.6] {
            self.block("Post", frame, [left, 0.0, -8.4], [left + 0.6, 3.4, -7.6]);
        }
        self.block("Lintel", frame, [x - 2.5, 3.4, -8.5], [x + 2.5, 4.0, -7.5]);
        // It stops a hero in the portal, who could else cross it within one slow frame.
        self.block("Back", frame, [x - 1.6, 0.0, -8.4], [x + 1.6, 3.4, -8.3]);
        let portal = self.block("Portal", Glow, [x - 1.6, 0.0, -8.1], [x + 1.6, 3.4, -7.9]);
        portal["extras"] =
            json!({ "class": "Portal", "collision": "trigger", "destination": destination, "motto": motto });
    }

    /// Around a square, with a gap of this width in the north.
    fn walls(&mut self, half: f32, height: f32, gap: f32) {
        let (out, gap) = (half + 0.6, gap / 2.0);
        self.block("Wall", Slate, [-out, -1.0, half], [out, height, out]);
        self.block("Wall", Slate, [-out, -1.0, -half], [-half, height, half]);
        self.block("Wall", Slate, [half, -1.0, -half], [out, height, half]);
        self.block("Wall", Slate, [-out, -1.0, -out], [-gap, height, -half]);
        self.block("Wall", Slate, [gap, -1.0, -out], [out, height, -half]);
    }

    fn finish(mut self, mut settings: Value, has_sun: bool) -> Vec<u8> {
        let sun = Transform::IDENTITY.looking_along(Vec3::new(0.6, -0.62, -0.35)).rotation.to_array();
        self.nodes.extend(has_sun.then(
            || json!({ "name": "Sun", "rotation": sun, "extensions": { "KHR_lights_punctual": { "light": 0 } } }),
        ));
        let mut glb = Glb::default();
        let mut cube = glb.rigid_primitive(&shapes::cuboid(Vec3::ONE), 0);
        let meshes = (0..COLORS.len()).map(|material| {
            cube["material"] = material.into();
            json!({ "primitives": [cube] })
        });
        let meshes: Vec<_> = meshes.collect();
        let surface = |rgb, alpha| json!({ "baseColorFactor": color::hex(rgb).extend(alpha).to_array(), "metallicFactor": 0, "roughnessFactor": 0.8 });
        let mut materials = COLORS.map(|rgb| json!({ "pbrMetallicRoughness": surface(rgb, 1.0) }));
        for paint in [Water, Glow] {
            materials[paint as usize] =
                json!({ "pbrMetallicRoughness": surface(COLORS[paint as usize], 0.7), "alphaMode": "BLEND" });
        }
        materials[Glow as usize]["emissiveFactor"] = json!([0.45, 0.3, 1]);
        (settings["map_version"], settings["collision"]) = (1.into(), "box".into());
        glb.finish(json!({
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "directional", "color": [1, 0.88, 0.72], "intensity": 2.6 }] } },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()), "extras": settings }],
            "nodes": self.nodes,
            "meshes": meshes,
            "materials": materials,
        }))
    }
}

pub fn lobby() -> Vec<u8> {
    let mut level = Level::default();
    level.block("Floor", Sand, [-11.0, -1.0, -11.0], [11.0, 0.0, 11.0]);
    level.block("Carpet", Stone, [-1.8, 0.0, -8.0], [1.8, 0.01, 9.0])["extras"] = json!({ "collision": "none" });
    level.walls(11.0, 2.2, 0.01);
    level.portal(0.0, Slate, "Arena", "Race for gems");
    level.portal(7.0, Coral, "Outpost", "Hold out together");
    for (hue, (x, z)) in (0..).step_by(60).zip([-4.5, 4.5].into_iter().flat_map(|x| [-4.0, -1.0, 2.0].map(|z| (x, z))))
    {
        let pad = level.block("Pad", White, [x - 0.9, 0.0, z - 0.9], [x + 0.9, 0.08, z + 0.9]);
        pad["extras"] = json!({ "class": "ColorPad", "collision": "trigger", "hue": hue });
    }
    [[-7.5, 0.0, -7.5], [-8.4, 0.0, -7.3], [-7.9, 0.81, -7.4], [9.0, 0.0, 3.0]]
        .into_iter()
        .for_each(|at| level.crate_at(at));
    for x in [-0.9, 0.9] {
        level.marker("PlayerStart", [x, 0.0, 5.0])["rotation"] = json!([0, 0, 0, 1]);
    }
    level.finish(json!({ "mode": "LobbyMode" }), true)
}

pub fn arena() -> Vec<u8> {
    let mut level = Level::default();
    // The floor goes around the pool, which is in the south-east.
    level.block("Floor", Sand, [-20.0, -3.0, -20.6], [8.0, 0.0, 20.0]);
    level.block("Floor", Sand, [8.0, -3.0, -20.6], [20.0, 0.0, 6.0]);
    level.block("Floor", Sand, [8.0, -3.0, 16.0], [20.0, 0.0, 20.0]);
    level.block("Floor", Sand, [17.0, -3.0, 6.0], [20.0, 0.0, 16.0]);
    level.block("Pool", Stone, [8.0, -3.0, 6.0], [17.0, -2.4, 16.0]);
    level.ramp([15.5, -2.4, 11.0], [15.5, 0.0, 6.0], 3.0);
    level.block("Water", Water, [8.01, -2.39, 6.01], [16.99, -0.15, 15.99])["extras"] = json!({ "collision": "water" });
    level.walls(20.0, 2.6, 5.0);

    // Two decks: one with steps, one with a slope, and a platform between them.
    level.block("Deck", Stone, [-15.0, 0.0, -14.0], [-8.0, 2.0, -7.0]);
    level.block("Deck", Stone, [8.0, 0.0, -14.0], [15.0, 2.0, -7.0]);
    for step in (1..=5u8).map(f32::from) {
        level.block("Step", Coral, [-13.5, 0.0, -7.7 + step * 0.7], [-9.5, 2.0 - step / 3.0, -7.0 + step * 0.7]);
    }
    level.ramp([11.5, 0.0, -1.5], [11.5, 2.0, -7.0], 4.0);
    let platform = level.block("Platform", Coral, [-7.9, 1.7, -12.0], [-4.9, 2.0, -9.0]);
    platform["extras"] = json!({ "class": "Platform", "travel": [12.8, 0, 0], "seconds": 10 });

    // A ledge to mantle onto, and a beam to slide under.
    level.block("Ledge", Teal, [-2.0, 0.0, -2.0], [2.0, 1.2, 2.0]);
    level.block("Beam", Coral, [-15.0, 1.15, 8.0], [-9.0, 1.9, 9.0]);
    for x in [-15.6, -9.0] {
        level.block("Post", Slate, [x, 0.0, 7.9], [x + 0.6, 2.2, 9.1]);
    }
    [[-5.0, 0.0, 7.0], [-5.9, 0.0, 7.3], [5.0, 0.0, 3.0]].into_iter().for_each(|at| level.crate_at(at));

    for (tag, at) in [
        ("South", [0.0, 0.0, 13.0]),
        ("West", [-15.0, 0.0, 2.0]),
        ("East", [15.0, 0.0, 2.0]),
        ("North", [0.0, 0.0, -7.0]),
    ] {
        level.marker("PlayerStart", at)["extras"]["tag"] = tag.into();
    }
    let pickups = [
        [0.0, 1.2, 0.0],
        [-11.5, 2.0, -10.5],
        [11.5, 2.0, -10.5],
        [-12.0, 0.0, 12.0],
        [11.5, -0.9, 12.0],
        [-6.0, 0.0, 3.0],
        [6.0, 0.0, -3.0],
        [4.0, 0.0, 10.0],
        [0.0, 0.0, -17.0],
    ];
    pickups.into_iter().for_each(|at| _ = level.marker("Pickup", at));
    let gate = level.block("Gate", White, [-12.0, -5.0, -40.0], [12.0, 10.0, -13.0]);
    gate["extras"] = json!({ "class": "StreamingVolume", "collision": "trigger", "hidden": true, "level": "Wing" });
    level.nodes.push(json!({ "name": "Wing", "translation": [0, 0, -20.6] }));
    level.finish(json!({ "mode": "ArenaMode", "sublevels": "Wing", "kill_y": -12 }), true)
}

pub fn wing() -> Vec<u8> {
    let mut level = Level::default();
    level.block("Bridge", Wood, [-2.5, -0.5, -5.0], [2.5, 0.0, 0.0]);
    level.block("Terrace", Stone, [-7.0, -0.5, -15.0], [7.0, 0.0, -5.0]);
    for (x, z) in [(-6.5, -14.5), (5.7, -14.5), (-6.5, -6.3), (5.7, -6.3)] {
        level.block("Column", Teal, [x, 0.0, z], [x + 0.8, 4.5, z + 0.8]);
    }
    level.block("Roof", Coral, [-7.0, 4.5, -15.0], [7.0, 4.9, -5.0]);
    [-3.0, 0.0, 3.0].into_iter().for_each(|x| _ = level.marker("Pickup", [x, 0.0, -11.0]));
    level.finish(json!({}), false)
}

/// A fort in a yard. Each quarter is the one before, turned.
pub fn outpost() -> Vec<u8> {
    let mut level = Level::default();
    level.block("Floor", Sand, [-24.0, -1.0, -24.0], [24.0, 0.0, 24.0]);
    level.block("Court", Stone, [-9.0, 0.0, -9.0], [9.0, 0.02, 9.0])["extras"] = json!({ "collision": "none" });
    level.walls(24.0, 4.0, 0.01);
    for quarter in 0..4 {
        let turned = |point: [f32; 3]| (0..quarter).fold(Vec3::from(point), |at, _| Vec3::new(-at.z, at.y, at.x));
        let mut block = |name, paint, min, max| {
            let (a, b) = (turned(min), turned(max));
            level.block(name, paint, a.min(b).into(), a.max(b).into());
        };
        // The fort's wall has a gap, with a screen before it.
        block("Rampart", Slate, [-9.0, 0.0, -9.6], [2.0, 2.6, -9.0]);
        block("Rampart", Slate, [5.5, 0.0, -9.6], [9.6, 2.6, -9.0]);
        block("Screen", Teal, [0.5, 0.0, -13.6], [7.0, 2.2, -13.0]);
        block("Barrier", Wood, [-6.5, 0.0, -5.6], [-3.5, 0.9, -5.0]);
        block("Container", Coral, [-12.0, 0.0, -18.5], [-6.0, 2.4, -16.0]);
        block("Stack", Wood, [13.0, 0.0, -15.0], [14.6, 1.6, -13.4]);
        block("Shed", Slate, [16.5, 0.0, -19.0], [21.0, 3.0, -18.4]);
        level.marker("RaiderGate", turned([21.0, 0.0, -21.5]).into());
        level.marker("PlayerStart", turned([4.0, 0.0, 1.5]).into())["rotation"] =
            json!(Quat::from_rotation_y(-FRAC_PI_2 * quarter as f32).to_array());
    }
    // A lookout, which raiders climb by its ramp or by a leap.
    level.block("Lookout", Coral, [-2.0, 0.0, -2.0], [2.0, 1.6, 2.0]);
    level.ramp([0.0, 0.0, 6.5], [0.0, 1.6, 2.0], 2.0);
    level.nodes.push(json!({
        "name": "Leap",
        "translation": [0, 0, -3.5],
        "extras": { "class": "NavLink", "end": [0, 1.6, 2.3], "two_way": true },
    }));
    level.finish(json!({ "mode": "OutpostMode", "kill_y": -12 }), true)
}
