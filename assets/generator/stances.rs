//! The robot's poses. Each takes a phase that runs through one turn in the course of its clip.

use std::f32::consts::TAU;

use proscenium::glam::{FloatExt, Vec3};

use crate::robot::{CHEST, HEAD, HIPS, JOINTS, SHOULDERS, THIGHS};

/// How high the hips are lifted, and each joint's turn about X, Y and Z.
pub type Stance = (f32, [Vec3; JOINTS.len()]);

pub fn stride(phase: f32, reach: f32) -> Stance {
    let mut turns = [Vec3::ZERO; JOINTS.len()];
    for (side, (shoulder, thigh)) in [1.0, -1.0].into_iter().zip(SHOULDERS.into_iter().zip(THIGHS)) {
        let (swing, forward) = (phase.sin() * side, -phase.cos() * side);
        turns[thigh].x = swing * reach;
        turns[thigh + 1].x = (0.25 + forward.max(0.0) * 1.6) * reach;
        turns[shoulder] = Vec3::new(-swing * reach, 0.0, 0.14 * side);
        turns[shoulder + 1].x = -(1.0 + 0.3 * swing) * reach;
    }
    turns[CHEST] = Vec3::new(0.15, -0.3 * phase.sin(), 0.0) * reach;
    turns[HEAD] = -turns[CHEST] * 0.7;
    (0.05 * reach * ((2.0 * phase).cos() - 0.5), turns)
}

pub fn dance(phase: f32) -> Stance {
    let mut turns = [Vec3::ZERO; JOINTS.len()];
    let (sway, dip) = (phase.sin(), 0.5 + 0.5 * (2.0 * phase).cos());
    for (side, (shoulder, thigh)) in [1.0, -1.0].into_iter().zip(SHOULDERS.into_iter().zip(THIGHS)) {
        turns[thigh] = Vec3::new(-0.45 * dip, 0.0, 0.12 * side);
        turns[thigh + 1].x = 0.9 * dip;
        turns[shoulder].z = 2.1 * side + 0.45 * sway;
        turns[shoulder + 1].z = 0.5 * side + 0.4 * sway;
    }
    (turns[HIPS].y, turns[CHEST].z, turns[HEAD].z) = (0.35 * sway, 0.16 * sway, 0.2 * sway);
    (-0.06 * dip, turns)
}

/// Both sides alike: how far the thighs, knees, shoulders and elbows are bent, and how far the arms are spread.
fn limbs([thigh, knee, shoulder, elbow]: [f32; 4], spread: f32) -> [Vec3; JOINTS.len()] {
    let mut turns = [Vec3::ZERO; JOINTS.len()];
    for (side, (arm, leg)) in [1.0, -1.0].into_iter().zip(SHOULDERS.into_iter().zip(THIGHS)) {
        (turns[leg].x, turns[leg + 1].x, turns[arm + 1].x) = (-thigh, knee, -elbow);
        turns[arm] = Vec3::new(-shoulder, 0.0, spread * side);
    }
    turns
}

/// From 0 up to 1 and back, staying there for most of the clip.
fn held(phase: f32) -> f32 {
    (phase / TAU).smoothstep(0.0, 0.15) * (1.0 - (phase / TAU).smoothstep(0.8, 1.0))
}

pub fn idle(phase: f32) -> Stance {
    let breath = 0.5 + 0.5 * phase.sin();
    (-0.012 * breath, limbs([0.12 * breath, 0.24 * breath, 0.0, 0.25], 0.12 + 0.03 * breath))
}

pub fn fall(phase: f32) -> Stance {
    (0.0, limbs([0.5, 0.8, 0.3, 0.4], 1.1 + 0.2 * phase.sin()))
}

pub fn swim(phase: f32) -> Stance {
    let mut turns = limbs([0.4 + 0.4 * phase.sin(), 0.7 + 0.6 * phase.sin(), 1.3, 0.4], 0.6 + 0.5 * phase.cos());
    (turns[HIPS].x, turns[HEAD].x) = (0.6, -0.5);
    (0.25, turns)
}

pub fn crouch(_: f32) -> Stance {
    let mut turns = limbs([1.25, 2.1, 0.7, 1.0], 0.15);
    (turns[CHEST].x, turns[HEAD].x) = (0.7, -0.5);
    (-0.31, turns)
}

pub fn roll(phase: f32) -> Stance {
    let tuck = held(phase);
    let mut turns = limbs([2.0, 2.2, 1.0, 1.6].map(|bend| bend * tuck), 0.15);
    (turns[HIPS].x, turns[CHEST].x, turns[HEAD].x) =
        (TAU * (phase / TAU).smoothstep(0.0, 0.95), 0.9 * tuck, 0.6 * tuck);
    (-0.1 * tuck, turns)
}

pub fn slide(phase: f32) -> Stance {
    let low = held(phase);
    let mut turns = limbs([0.35, 0.3, -0.9, 0.2].map(|bend| bend * low), 0.15 + 0.4 * low);
    (turns[HIPS].x, turns[HEAD].x) = (-1.05 * low, 0.7 * low);
    (-0.42 * low, turns)
}

pub fn mantle(phase: f32) -> Stance {
    let (effort, reach) = (held(phase), 1.0 - (phase / TAU).smoothstep(0.1, 0.6));
    let mut turns =
        limbs([1.5 * (1.0 - reach), 1.7 * (1.0 - reach), 0.3 + 2.3 * reach, 0.5].map(|bend| bend * effort), 0.2);
    turns[CHEST].x = 0.6 * effort;
    (-0.15 * effort, turns)
}

/// To its left for 1, and to its right for -1.
pub fn side_step(phase: f32, way: f32) -> Stance {
    let (lift, mut turns) = stride(phase, 0.35);
    for (side, thigh) in [1.0, -1.0].into_iter().zip(THIGHS) {
        let raised = (-phase.cos() * side).max(0.0);
        turns[thigh] = Vec3::new(-0.2 - 0.5 * raised, 0.0, 0.2 * side - 0.4 * way * phase.sin() * side);
        turns[thigh + 1].x = 0.4 + raised;
    }
    (lift - 0.02, turns)
}

/// With a rifle at the chest, this many radians above the horizon.
pub fn aim(pitch: f32) -> Stance {
    let mut turns = limbs([0.0, 0.0, 0.5, 1.2], 0.0);
    turns[CHEST].x = -pitch;
    (0.0, turns)
}

/// The left hand goes to the hip and back.
pub fn reload(phase: f32) -> Stance {
    let ((_, mut turns), reach) = (aim(-0.3 * held(phase)), (phase / 2.0).sin());
    turns[SHOULDERS[0]] += Vec3::new(1.2, 0.0, 0.5) * reach;
    turns[HEAD].x = 0.35 * held(phase);
    (0.0, turns)
}

/// Both arms go up, and come down at the middle of the clip.
pub fn swipe(phase: f32) -> Stance {
    let [raised, struck, rested] =
        [[0.0, 0.35], [0.4, 0.55], [0.65, 1.0]].map(|[from, to]| (phase / TAU).smoothstep(from, to));
    let mut turns = limbs([0.0, 0.0, 2.9 * raised - 2.0 * struck - 0.9 * rested, 0.4], 0.2);
    turns[CHEST].x = -0.3 * raised + 0.8 * struck - 0.5 * rested;
    (0.0, turns)
}
