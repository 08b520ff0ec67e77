//! A local player's input, on its way to its controller and pawn.

use super::{ControllerId, Game, LocalPlayerId, bindings::Control};
use crate::world::World;

/// The gaze stops just short of straight up and down.
const MOST_PITCH: f32 = 1.5;

pub(super) fn deliver_input(world: &mut World, controller: ControllerId, player: LocalPlayerId, seconds: f32) {
    let is_running = !world.is_paused() && seconds > 0.0;
    let Game { seats, bindings, .. } = world.game();
    let Some(input) = seats.iter_mut().find(|seat| seat.player == player).map(|seat| &mut seat.input) else { return };
    let sum = |controls: &[(Control, f32)]| {
        controls.iter().map(|&(control, factor)| input.value(control, seconds) * factor).sum::<f32>()
    };
    let axes = bindings.axes.iter().filter(|_| is_running).map(|(name, controls)| (name.clone(), sum(controls)));
    let axes: Vec<_> = axes.filter(|(_, value)| value.is_normal()).collect();
    let edges = std::mem::take(&mut input.edges);
    // Axes first, so that a special move knows which way the player is heading.
    axes.iter().for_each(|(name, value)| controller.on_axis(world, name, *value, seconds));
    edges.iter().for_each(|(name, is_pressed)| controller.on_action(world, name, *is_pressed));
}

pub(super) fn on_action(world: &mut World, controller: ControllerId, action: &str, is_pressed: bool) {
    if let Some(pawn) =
        controller.pawn(world).or(controller.spectator_pawn(world)).filter(|_| !world.is_paused() || !is_pressed)
    {
        pawn.on_action(world, action, is_pressed);
    }
}

pub(super) fn on_axis(world: &mut World, controller: ControllerId, axis: &str, value: f32, seconds: f32) {
    match axis {
        "Turn" => controller.edit(world, |own| own.yaw = (own.yaw - value * seconds) % std::f32::consts::TAU),
        "LookUp" => {
            controller.edit(world, |own| own.pitch = (own.pitch + value * seconds).clamp(-MOST_PITCH, MOST_PITCH))
        }
        _ => controller
            .pawn(world)
            .or(controller.spectator_pawn(world))
            .map(|pawn| pawn.on_axis(world, axis, value, seconds)),
    };
}
