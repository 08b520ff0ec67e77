use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::{
    MovementMode,
    motion::{Motion, level, turn_between},
};
use crate::{
    animation::{AnimationGraph, Animator, Playback},
    asset::{Model, Transform},
    gameplay::PawnId,
    world::{Component, ComponentId, World},
};

/// The seconds in which the mesh catches up on two thirds of a jump of the capsule.
const SMOOTHING_SECONDS: f32 = 0.08;

/// A longer jump, in metres, is a teleport.
const LONGEST_SMOOTHED: f32 = 3.0;

const FADE_SECONDS: f32 = 0.15;

/// What a character looks like. Its model plays those of the clips `Idle`, `Walk`, `Run`, `Fall`, `Swim` and `Crouch`
/// that it has, as the character moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CharacterMesh {
    /// It is read when the character is spawned.
    pub model: Option<Arc<Model>>,
    /// The model's place at the character's feet. The default turns a glTF model, which faces +Z, to face -Z.
    pub transform: Transform,
    /// Whether the clips are chosen as above. Without it they are the game's to play.
    pub plays_clips: bool,
    /// A graph to play over those clips. It is read when the character is spawned, and is given those of these parameters
    /// that it has: `speed`, `forward`, `right` and `up` in m/s; `pitch`, of the gaze, in radians; and `falling`,
    /// `swimming` and `crouched` as 0 or 1.
    pub graph: Option<Arc<AnimationGraph>>,
    /// How far the mesh is behind the capsule, in the world, and in yaw.
    pub(in crate::gameplay) offset: Vec3,
    turn: f32,
    animator: Option<ComponentId>,
    /// The clips that it last chose from.
    gait: &'static [&'static str],
}

impl Component for CharacterMesh {
    const HAS_HOOKS: bool = false;
}

impl CharacterMesh {
    pub(super) fn new() -> Self {
        let transform = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
        Self {
            model: None,
            transform,
            plays_clips: true,
            graph: None,
            offset: Vec3::ZERO,
            turn: 0.0,
            animator: None,
            gait: &[],
        }
    }

    /// The [`Animator`] that carries the model.
    pub fn animator(&self) -> Option<ComponentId> {
        self.animator
    }
}

pub(super) fn add_model(world: &mut World, pawn: PawnId) {
    let Some(CharacterMesh { model: Some(model), transform, graph, .. }) = world.part(pawn.actor()).cloned() else {
        return;
    };
    let animator = world.add_model(pawn, &model, transform).ok();
    world.part_mut::<CharacterMesh>(pawn.actor()).into_iter().for_each(|own| own.animator = animator);
    let animator = animator.and_then(|animator| world.component_mut::<Animator>(animator).ok());
    if let Some(Err(error)) = animator.map(|animator| animator.set_graph(graph.as_ref())) {
        world.print_warning(format_args!("a character's graph does not fit its model: {error}"));
    }
}

fn set_parameters(animator: &mut Animator, motion: &Motion, pitch: f32) {
    let velocity = Quat::from_rotation_y(-motion.yaw) * motion.velocity;
    let parameters = [
        ("speed", level(velocity).length()),
        ("forward", -velocity.z),
        ("right", velocity.x),
        ("up", velocity.y),
        ("pitch", pitch),
        ("falling", (motion.mode == MovementMode::Falling).into()),
        ("swimming", (motion.mode == MovementMode::Swimming).into()),
        ("crouched", motion.is_crouched.into()),
    ];
    parameters.into_iter().for_each(|(name, value)| _ = animator.offer_parameter(name, value));
}

/// The capsule has jumped. The mesh stays where it was, for now.
pub(super) fn smooth_over(world: &mut World, pawn: PawnId, old: &Motion, new: &Motion) {
    if let Some(own) = world.part_mut::<CharacterMesh>(pawn.actor()) {
        own.offset = Some(own.offset + old.position - new.position)
            .filter(|offset| offset.length() < LONGEST_SMOOTHED)
            .unwrap_or_default();
        own.turn = turn_between(new.yaw, old.yaw + own.turn);
    }
}

fn gait_of(motion: &Motion) -> &'static [&'static str] {
    match (motion.mode, level(motion.velocity).length()) {
        (MovementMode::Swimming, _) => &["Swim", "Walk", "Idle"],
        (MovementMode::Falling | MovementMode::Flying, _) => &["Fall", "Idle"],
        _ if motion.is_crouched => &["Crouch", "Idle"],
        (_, ..0.2) => &["Idle"],
        (_, ..3.0) => &["Walk", "Run"],
        _ => &["Run", "Walk"],
    }
}

pub(super) fn update(world: &mut World, pawn: PawnId, seconds: f32) {
    let Some(motion) = pawn.movement(world).map(|own| own.motion) else { return };
    let gait = if pawn
        .running_move(world)
        .is_some_and(|(running, _)| running.montage().is_some_and(|montage| montage.slot().is_none()))
    {
        &[]
    } else {
        gait_of(&motion)
    };
    let Some(own) = world.part_mut::<CharacterMesh>(pawn.actor()) else { return };
    let is_lagging = own.offset != Vec3::ZERO || own.turn != 0.0;
    let kept = if own.offset.length() + own.turn.abs() < 1e-3 { 0.0 } else { (-seconds / SMOOTHING_SECONDS).exp() };
    (own.offset, own.turn) = (own.offset * kept, own.turn * kept);
    let (Some(animator), has_graph) = (own.animator, own.graph.is_some()) else { return };
    let is_new = std::mem::replace(&mut own.gait, gait) != gait && !gait.is_empty() && own.plays_clips;
    let next = is_new.then(|| gait.iter().find_map(|name| own.model.as_ref()?.clip(name)).map(Playback::looping));
    if is_lagging {
        let behind = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(own.turn),
            Quat::from_rotation_y(-motion.yaw) * own.offset,
        );
        let at = (behind * Affine3A::from(own.transform)).into();
        _ = world.set_transform(animator, at);
    }
    if has_graph {
        let pitch = pawn.gaze_pitch(world);
        _ = world.component_mut(animator).map(|animator| set_parameters(animator, &motion, pitch));
    }
    if let Some(next) = next
        && let Ok(animator) = world.component_mut::<Animator>(animator)
    {
        match next {
            // The clip is the model's own, so it fits.
            Some(next) => _ = animator.cross_fade(next, FADE_SECONDS),
            None => animator.stop(),
        }
    }
}
