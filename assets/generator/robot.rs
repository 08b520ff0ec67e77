//! A small robot, 1.5 m tall and facing +Z, with a skin and its clips.

use std::f32::consts::TAU;

use proscenium::{
    asset::{Influences, MeshData, Transform, shapes},
    glam::{Affine3A, EulerRot, FloatExt, Mat4, Quat, Vec2, Vec3},
};
use serde_json::{Value, json};

use crate::{
    glb::Glb,
    stances::{self, Stance, dance, stride},
};

pub const HIPS: usize = 0;
pub const CHEST: usize = 1;
pub const HEAD: usize = 2;
/// The left one, then the right. Each is followed by the joint below it.
pub const SHOULDERS: [usize; 2] = [3, 5];
pub const THIGHS: [usize; 2] = [7, 9];

/// Each joint's name, parent, and place in the model.
pub const JOINTS: [(&str, Option<usize>, Vec3); 11] = [
    ("Hips", None, Vec3::new(0.0, 0.62, 0.0)),
    ("Chest", Some(HIPS), Vec3::new(0.0, 0.82, 0.0)),
    ("Head", Some(CHEST), Vec3::new(0.0, 1.1, 0.0)),
    ("LeftShoulder", Some(CHEST), Vec3::new(0.25, 1.0, 0.0)),
    ("LeftElbow", Some(3), Vec3::new(0.25, 0.78, 0.0)),
    ("RightShoulder", Some(CHEST), Vec3::new(-0.25, 1.0, 0.0)),
    ("RightElbow", Some(5), Vec3::new(-0.25, 0.78, 0.0)),
    ("LeftThigh", Some(HIPS), Vec3::new(0.1, 0.6, 0.0)),
    ("LeftKnee", Some(7), Vec3::new(0.1, 0.32, 0.0)),
    ("RightThigh", Some(HIPS), Vec3::new(-0.1, 0.6, 0.0)),
    ("RightKnee", Some(9), Vec3::new(-0.1, 0.32, 0.0)),
];

/// The node above the hips, after the joints and the mesh. The clips of special moves carry it along.
const ROOT: usize = JOINTS.len() + 1;

pub fn robot() -> Vec<u8> {
    figure(false, |glb| {
        vec![
            clip(glb, "Walk", 1.0, |phase| stride(phase, 0.5)),
            clip(glb, "Run", 0.6, |phase| stride(phase, 0.95)),
            clip(glb, "Dance", 1.4, dance),
            clip(glb, "Idle", 3.0, stances::idle),
            clip(glb, "Fall", 0.8, stances::fall),
            clip(glb, "Swim", 1.2, stances::swim),
            clip(glb, "Crouch", 1.0, stances::crouch),
            special_move(glb, "Roll", 0.65, stances::roll, |share| Vec3::Z * 4.2 * share),
            special_move(glb, "Slide", 0.8, stances::slide, |share| Vec3::Z * 6.0 * share * (1.4 - 0.4 * share)),
            special_move(glb, "Mantle", 0.7, stances::mantle, |share| {
                Vec3::new(0.0, 1.4 * share.smoothstep(0.0, 0.55), 1.1 * share.smoothstep(0.5, 1.0))
            }),
        ]
    })
}

/// The robot with nodes for its hands, and the clips of a shooter.
pub fn trooper() -> Vec<u8> {
    figure(true, |glb| {
        vec![
            clip(glb, "Idle", 1.5, stances::idle),
            clip(glb, "Walk", 0.9, |phase| stride(phase, 0.5)),
            clip(glb, "Run", 0.6, |phase| stride(phase, 0.9)),
            clip(glb, "Sprint", 0.45, |phase| stride(phase, 1.15)),
            clip(glb, "Back", 0.6, |phase| stride(-phase, 0.7)),
            clip(glb, "Left", 0.5, |phase| stances::side_step(phase, 1.0)),
            clip(glb, "Right", 0.5, |phase| stances::side_step(phase, -1.0)),
            clip(glb, "Fall", 0.8, stances::fall),
            clip(glb, "Crouch", 1.0, stances::crouch),
            clip(glb, "Dance", 1.4, dance),
            clip(glb, "Aim", 1.0, |_| stances::aim(0.0)),
            clip(glb, "AimUp", 1.0, |_| stances::aim(1.0)),
            clip(glb, "AimDown", 1.0, |_| stances::aim(-1.0)),
            clip(glb, "Recoil", 0.12, |phase| stances::aim(0.12 * (phase / 2.0).sin())),
            clip(glb, "Reload", 1.3, stances::reload),
            clip(glb, "Swipe", 0.8, stances::swipe),
        ]
    })
}

/// Its shell is white, to be tinted.
fn figure(has_hands: bool, clips: impl FnOnce(&mut Glb) -> Vec<Value>) -> Vec<u8> {
    let mut glb = Glb::default();
    let mut nodes: Vec<_> = (0..JOINTS.len()).map(joint_node).collect();
    nodes.push(json!({ "name": "Robot", "mesh": 0, "skin": 0 }));
    nodes.push(json!({ "name": "Root", "children": [HIPS] }));
    for (name, shoulder) in ["LeftHand", "RightHand"].into_iter().zip(SHOULDERS).filter(|_| has_hands) {
        nodes[shoulder + 1]["children"] = json!([nodes.len()]);
        nodes.push(json!({ "name": name, "translation": [0, -0.21, 0] }));
    }
    let primitives: Vec<_> = (0..).zip(body()).map(|(material, pieces)| glb.primitive(&pieces, material)).collect();
    let inverse_binds = glb.floats("MAT4", &JOINTS.map(|(_, _, at)| Mat4::from(Affine3A::from_translation(-at))));
    let animations = clips(&mut glb);
    let dielectric = |shade: f64, roughness: f64| json!({ "baseColorFactor": [shade, shade, shade, 1], "metallicFactor": 0, "roughnessFactor": roughness });
    glb.finish(json!({
        "extensionsUsed": ["KHR_materials_emissive_strength"],
        "scene": 0,
        "scenes": [{ "nodes": [ROOT, JOINTS.len()] }],
        "nodes": nodes,
        "meshes": [{ "primitives": primitives }],
        "skins": [{ "joints": Vec::from_iter(0..JOINTS.len()), "inverseBindMatrices": inverse_binds }],
        "animations": animations,
        "materials": [
            { "name": "Shell", "pbrMetallicRoughness": dielectric(0.9, 0.35) },
            { "name": "Dark", "pbrMetallicRoughness": dielectric(0.03, 0.25) },
            {
                "name": "Eyes",
                "pbrMetallicRoughness": dielectric(0.0, 0.5),
                "emissiveFactor": [0.3, 0.8, 1],
                "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
            },
        ],
    }))
}

fn joint_node(joint: usize) -> Value {
    let (name, parent, at) = JOINTS[joint];
    let translation = at - parent.map_or(Vec3::ZERO, |parent| JOINTS[parent].2);
    let mut node = json!({ "name": name, "translation": translation.to_array() });
    let children: Vec<_> = (0..JOINTS.len()).filter(|&child| JOINTS[child].1 == Some(joint)).collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

/// A profile of (radius, height) points, turned around the Y axis.
fn turned(profile: &[(f32, f32)], segments: u32) -> MeshData {
    shapes::lathe(&profile.iter().copied().map(Vec2::from).collect::<Vec<_>>(), segments)
}

/// A shape that follows `upper`, and below that one's child `lower` follows it, bending smoothly between them.
fn skinned(shape: MeshData, at: Vec3, scale: Vec3, [upper, lower]: [usize; 2]) -> MeshData {
    let mut shape = shape.transformed(Transform::from_translation(at).with_scale(scale));
    let bend = JOINTS[if JOINTS[lower].1 == Some(upper) { lower } else { upper }].2.y;
    let influences = shape.positions.iter().map(|position| {
        let share = position.y.smoothstep(bend - 0.07, bend + 0.07);
        // glTF wants no joint twice, and joint 0 where there is no weight.
        let only = |joint: usize| Influences { joints: [joint as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        match share {
            _ if upper == lower => only(upper),
            1.0 => only(upper),
            0.0 => only(lower),
            _ => Influences { joints: [upper as u16, lower as u16, 0, 0], weights: [share, 1.0 - share, 0.0, 0.0] },
        }
    });
    shape.influences = vec![influences.collect()];
    shape
}

/// The pieces of the shell, of the dark parts and of the eyes.
fn body() -> [Vec<MeshData>; 3] {
    let torso =
        turned(&[(0.0, 0.52), (0.13, 0.55), (0.185, 0.66), (0.195, 0.82), (0.2, 0.97), (0.14, 1.07), (0.0, 1.1)], 12);
    let arm =
        turned(&[(0.0, 0.53), (0.06, 0.57), (0.06, 0.64), (0.042, 0.73), (0.045, 0.83), (0.062, 1.0), (0.0, 1.06)], 6);
    let leg = turned(&[(0.0, 0.05), (0.07, 0.07), (0.055, 0.27), (0.06, 0.37), (0.08, 0.58), (0.0, 0.64)], 6);
    let ball = |segments, at: Vec3, radii, joint| skinned(shapes::sphere(1.0, segments), at, radii, [joint; 2]);

    let mut shell = vec![
        skinned(torso, Vec3::ZERO, Vec3::new(1.0, 1.0, 0.8), [CHEST, HIPS]),
        ball(12, Vec3::Y * 1.29, Vec3::new(0.25, 0.21, 0.22), HEAD),
    ];
    let mut dark = vec![ball(10, Vec3::new(0.0, 1.29, 0.085), Vec3::new(0.2, 0.13, 0.155), HEAD)];
    let mut eyes = Vec::new();
    for (side, (shoulder, thigh)) in [1.0, -1.0].into_iter().zip(SHOULDERS.into_iter().zip(THIGHS)) {
        shell.push(skinned(arm.clone(), Vec3::X * 0.25 * side, Vec3::ONE, [shoulder, shoulder + 1]));
        shell.push(skinned(leg.clone(), Vec3::X * 0.1 * side, Vec3::ONE, [thigh, thigh + 1]));
        dark.push(ball(6, Vec3::new(0.1 * side, 0.055, 0.04), Vec3::new(0.085, 0.06, 0.14), thigh + 1));
        eyes.push(ball(6, Vec3::new(0.075 * side, 1.3, 0.222), Vec3::new(0.03, 0.045, 0.016), HEAD));
    }
    [shell, dark, eyes]
}

const KEYS: u32 = 16;

/// With root motion, and an event `Effort` a quarter of the way in.
fn special_move(glb: &mut Glb, name: &str, seconds: f32, stance: fn(f32) -> Stance, way: fn(f32) -> Vec3) -> Value {
    let mut clip = clip(glb, name, seconds, stance);
    let places: Vec<_> = (0..=KEYS).map(|key| way(key as f32 / KEYS as f32)).collect();
    let sampler = json!({ "input": clip["samplers"][0]["input"], "output": glb.floats("VEC3", &places) });
    let channel = json!({ "sampler": JOINTS.len() + 1, "target": { "node": ROOT, "path": "translation" } });
    for (list, item) in [("samplers", sampler), ("channels", channel)] {
        clip[list].as_array_mut().expect("a clip has both").push(item);
    }
    clip["extras"] = json!({ "event_Effort": seconds / 4.0 });
    clip
}

fn clip(glb: &mut Glb, name: &str, seconds: f32, stance: impl Fn(f32) -> Stance) -> Value {
    let fractions = (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let times = glb.floats("SCALAR", &fractions.clone().map(|fraction| fraction * seconds).collect::<Vec<_>>());
    let stances: Vec<_> = fractions.map(|fraction| stance(fraction * TAU)).collect();

    let heights: Vec<_> = stances.iter().map(|(lift, _)| JOINTS[HIPS].2 + Vec3::Y * lift).collect();
    let mut outputs = vec![(HIPS, "translation", glb.floats("VEC3", &heights))];
    for joint in 0..JOINTS.len() {
        let turns = stances.iter().map(|(_, turns)| turns[joint]);
        let rotations: Vec<_> = turns.map(|turn| Quat::from_euler(EulerRot::XYZ, turn.x, turn.y, turn.z)).collect();
        outputs.push((joint, "rotation", glb.floats("VEC4", &rotations)));
    }
    let samplers: Vec<_> = outputs.iter().map(|(_, _, output)| json!({ "input": times, "output": output })).collect();
    let channel = |(sampler, (node, path, _))| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    json!({ "name": name, "samplers": samplers, "channels": Vec::from_iter(outputs.into_iter().enumerate().map(channel)) })
}
