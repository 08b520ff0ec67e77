//! The mode's defaults for finding a start, and spawning a pawn there.

use glam::{EulerRot, Quat};

use super::{ControllerId, MatchState, ModeId, PawnId, matches};
use crate::{
    asset::Transform,
    class::{ActorInfo, WhenBlocked},
    world::{ActorId, World},
};

pub(super) fn handle_starting_new_player(world: &mut World, mode: ModeId, player: ControllerId) {
    if mode.get(world).is_some_and(|own| own.start_players_as_spectators) {
        player.client_spectate(world);
    } else if !mode.must_spectate(world, player) && mode.player_can_restart(world, player) {
        mode.restart_player(world, player);
    }
    if mode.match_state(world) == Some(MatchState::WaitingToStart) {
        matches::poll(world, mode);
    }
}

pub(super) fn player_can_restart(world: &mut World, mode: ModeId, player: ControllerId) -> bool {
    mode.match_state(world).is_none_or(|state| state == MatchState::InProgress)
        && world.is_alive(player)
        && player.can_restart_player(world)
}

fn start_spot(world: &World, controller: ControllerId) -> Option<ActorId> {
    controller.get(world)?.start_spot.filter(|&spot| world.is_alive(spot))
}

pub(super) fn restart_player(world: &mut World, mode: ModeId, controller: ControllerId) {
    if !world.is_alive(controller) {
        return;
    }
    let start = mode.find_player_start(world, controller, "").or_else(|| {
        let spot = start_spot(world, controller)?;
        world.print_warning("find_player_start found nothing, so the last start spot is used");
        Some(spot)
    });
    mode.restart_player_at_player_start(world, controller, start.unwrap_or(ActorId::NONE));
}

/// In the order of the map, then of spawning.
fn player_starts(world: &World) -> Vec<ActorId> {
    let mut starts: Vec<_> = world.actors_of_class("PlayerStart").filter(|&start| world.is_registered(start)).collect();
    starts.sort_by_key(|&start| {
        world.part::<ActorInfo>(start).map(|info| (info.placed.unwrap_or((u16::MAX, u32::MAX)), info.birth))
    });
    starts
}

pub(super) fn find_player_start(
    world: &mut World,
    mode: ModeId,
    controller: ControllerId,
    tag: &str,
) -> Option<ActorId> {
    let has_tag = |&start: &ActorId| {
        world.part::<ActorInfo>(start).is_some_and(|info| info.tag.to_lowercase() == tag.to_lowercase())
    };
    if !tag.is_empty()
        && let Some(tagged) = player_starts(world).into_iter().find(has_tag)
    {
        return Some(tagged);
    }
    if mode.should_spawn_at_start_spot(world, controller) {
        match start_spot(world, controller) {
            Some(spot) => return Some(spot),
            None => world.print_warning("should_spawn_at_start_spot said yes, but the start spot is empty or gone"),
        }
    }
    mode.choose_player_start(world, controller).or_else(|| {
        world.print("No player start is free, so the origin is used.");
        Some(world.game().settings).filter(|&settings| world.is_alive(settings))
    })
}

pub(super) fn should_spawn_at_start_spot(world: &mut World, _: ModeId, controller: ControllerId) -> bool {
    start_spot(world, controller).is_some()
}

/// Where a pawn stands at a start, and the yaw and pitch of the start.
fn standing_at(world: &World, start: ActorId) -> Option<(Transform, f32, f32)> {
    let start = Transform::from(world.world_transform(start).ok()?);
    let (yaw, pitch, _) = start.rotation.to_euler(EulerRot::YXZ);
    Some((Transform::from_translation(start.translation).with_rotation(Quat::from_rotation_y(yaw)), yaw, pitch))
}

pub(super) fn choose_player_start(world: &mut World, mode: ModeId, controller: ControllerId) -> Option<ActorId> {
    let class = mode.pawn_class_for(world, controller).and_then(|class| world.class(class).ok());
    let others = world.controllers().into_iter().filter(|&other| other != controller);
    let held: rustc_hash::FxHashSet<_> = others.filter_map(|other| start_spot(world, other)).collect();
    let ranked = player_starts(world).into_iter().filter_map(|start| {
        let (at, ..) = standing_at(world, start)?;
        let free = class.as_ref().map_or(Some(at), |class| world.room_for(class, &class.defaults, at))?;
        Some(((free != at, held.contains(&start)), start))
    });
    let mut ranked: Vec<_> = ranked.collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min()?;
    ranked.retain(|(rank, _)| *rank == best);
    world.game().dice.choice(ranked).map(|(_, start)| start)
}

pub(super) fn pawn_class_for(world: &mut World, mode: ModeId, _: ControllerId) -> Option<&'static str> {
    mode.get(world)?.pawn_class
}

pub(super) fn restart_player_at_player_start(
    world: &mut World,
    mode: ModeId,
    controller: ControllerId,
    start: ActorId,
) {
    if !world.is_alive(controller) {
        return;
    }
    let Some((at, yaw, pitch)) = standing_at(world, start) else {
        return world.print_warning("a player has no start, and gets no pawn");
    };
    if (controller.is_player_controller(world) && mode.must_spectate(world, controller))
        || controller.pawn(world).is_some()
    {
        return;
    }
    let class = mode.pawn_class_for(world, controller);
    let spawned = class
        .map(|class| world.spawn_of_kind("Pawn", class, |spawn| spawn.at(at).when_blocked(WhenBlocked::AdjustOrSpawn)));
    match spawned {
        Some(Ok(pawn)) => {
            controller.possess(world, PawnId(pawn));
            controller.set_control_rotation(world, yaw, pitch);
        }
        failed => {
            failed
                .and_then(Result::err)
                .into_iter()
                .for_each(|error| world.print_warning(format_args!("a player gets no pawn: {error}")));
            mode.failed_to_restart_player(world, controller);
        }
    }
}
