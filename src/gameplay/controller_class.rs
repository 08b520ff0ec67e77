//! The controller classes: their defaults, their remote calls, and what happens as one is spawned and destroyed.

use super::{
    ControllerId, HudId, PawnId, Player, PlayerStateId, Travel,
    controller::{
        BaseController, CLIENT_CAP_BANDWIDTH, CLIENT_SET_HUD, CLIENT_SET_ROTATION, CLIENT_SPECTATE, CLIENT_TRAVEL,
        ControllerHooks,
    },
    move_routes, pause, possession, rejoin,
};
use crate::{
    class::Classes,
    net::{Net, Rpc},
    world::{ActorId, Hook, World},
};

impl BaseController {
    pub(super) fn register(classes: &mut Classes) {
        let controller = Self {
            start_spot: None,
            yaw: 0.0,
            pitch: 0.0,
            wants_player_state: false,
            avoids_others: true,
            is_player: false,
            player: None,
            pawn: PawnId::default(),
            player_state: PlayerStateId::default(),
            hud: HudId::default(),
            camera: ActorId::NONE,
            spectator: PawnId::default(),
            is_carried: false,
            is_swap_pending: false,
            goal: None,
            hooks: ControllerHooks::of::<()>(),
        };
        let base = classes.variant("Controller", "Actor").make_abstract().component(controller, Default::default());
        move_routes::add_rpcs(base.replicates(|net| net.is_on = false).base_hooks(base_hooks));
        classes.variant("AiController", "Controller");
        classes
            .variant("PlayerController", "Controller")
            .defaults(|own: &mut Self| (own.is_player, own.wants_player_state) = (true, true))
            .replicates(|net| (net.is_on, net.is_owner_only, net.priority) = (true, true, 10.0))
            .replicated("player_state", |own: &mut Self| &mut own.player_state)
            .replicated("pawn", |own: &mut Self| &mut own.pawn)
            .raw_on_rep("pawn", |world, actor| possession::on_rep_pawn(world, ControllerId(actor)))
            .raw_rpc(CLIENT_SET_HUD, |world, actor, class| {
                ControllerId(actor).run_client_set_hud(world, class.as_deref())
            })
            .raw_rpc(CLIENT_CAP_BANDWIDTH, |world, actor, cap| ControllerId(actor).client_cap_bandwidth(world, cap))
            .raw_rpc(CLIENT_SPECTATE, |world, actor, (class, at)| {
                _ = world.set_translation(actor, at.into());
                ControllerId(actor).run_client_spectate(world, &class);
            })
            .raw_rpc(CLIENT_SET_ROTATION, |world, actor, angles| {
                _ = ControllerId(actor).edit(world, |own| (own.yaw, own.pitch) = angles)
            })
            .raw_rpc(CLIENT_TRAVEL, |world, _, (url, travel)| world.follow_client_travel(&url, travel))
            .raw_rpc(pause::SERVER_PAUSE, |world, actor, is_paused| {
                pause::handle_request(world, ControllerId(actor), is_paused)
            })
            .raw_rpc(SERVER_RELEASE, |world, actor, ()| {
                if ControllerId(actor).get(world).is_some_and(|own| own.is_swap_pending) {
                    world.destroy(actor);
                }
            });
    }
}

const SERVER_RELEASE: Rpc<()> = Rpc::server("server_release_swapped");

fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    let controller = ControllerId(actor);
    match hook {
        Hook::PostActorCreated | Hook::PostLoad => {
            let mut all = std::mem::take(&mut world.game().controllers);
            // Now and then, so that spawning many stays linear.
            if all.len() == all.capacity() {
                all.retain(|&one| world.is_alive(one));
            }
            all.push(controller);
            world.game().controllers = all;
        }
        Hook::PostInitializeComponents if !world.has_authority(actor) => adopt(world, controller),
        Hook::PostInitializeComponents
            if controller.player_state(world).is_none()
                && controller.get(world).is_some_and(|own| own.wants_player_state) =>
        {
            controller.init_player_state(world)
        }
        Hook::Destroyed => dismiss(world, controller),
        _ => {}
    }
}

/// A client is only ever sent its own player's controller. One that it had before has been swapped.
fn adopt(world: &mut World, controller: ControllerId) {
    let Some(&player) = world.local_players().first() else { return };
    if let Some(old) = player.controller(world) {
        old.edit(world, |own| own.player = None);
        _ = world.call_rpc(old, SERVER_RELEASE, ());
    }
    controller.bind(world, Some(Player::Local(player)));
}

fn dismiss(world: &mut World, controller: ControllerId) {
    let Some(own) = controller.get(world).cloned() else { return };
    if let (Some(mode), Some(player)) = (world.mode(), own.player) {
        mode.logout(world, controller);
        rejoin::remember(world, mode, controller);
        if let Player::Remote(connection) = player {
            pause::lift(world);
            world.kick(connection, "the server has removed its controller");
        }
    }
    possession::release(world, controller);
    let pawn = if own.is_player { own.pawn.0 } else { ActorId::NONE };
    [pawn, own.spectator.0, own.hud.0, own.camera, own.player_state.0]
        .into_iter()
        .for_each(|actor| _ = world.destroy(actor));
}

impl World {
    /// A server may send its client elsewhere, but may not make it listen.
    fn follow_client_travel(&mut self, url: &str, travel: Travel) {
        match url.parse::<super::Url>() {
            Ok(mut url) if self.resource_mut::<Net>().client.is_some() && url.option("listen").is_some() => {
                url.set_option("listen", "0");
                self.open_url(&url.to_string(), travel);
            }
            _ => self.open_url(url, travel),
        }
    }
}
