use glam::{EulerRot, Quat, Vec3};

use super::{
    HudId, LocalPlayerId, PawnId, PlayerStateId, Travel, bindings, camera, hud, move_routes, possession, seamless,
    steering,
};
use crate::{
    asset::Transform,
    class::{ClassError, Classes},
    net::{ConnectionId, Net, Replication, Rpc},
    world::{Actor, ActorId, Component, Hook, ThisActor, ThisComponent, Tick, World},
};

/// Who is behind a player controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Someone at this machine.
    Local(LocalPlayerId),
    /// A client of this server.
    Remote(ConnectionId),
}

/// The will of a player or an AI. It possesses a pawn, and outlives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BaseController {
    /// Where it last started, or is to start. It may be any actor.
    pub start_spot: Option<ActorId>,
    /// The angle of its gaze about +Y, from -Z, in radians.
    pub yaw: f32,
    /// And above the horizon.
    pub pitch: f32,
    /// Whether an AI has a player state, as a bot needs, and so is carried by seamless travel.
    pub wants_player_state: bool,
    pub(super) is_player: bool,
    pub(super) player: Option<Player>,
    pub(super) pawn: PawnId,
    pub(super) player_state: PlayerStateId,
    pub(super) hud: HudId,
    pub(super) camera: ActorId,
    pub(super) spectator: PawnId,
    /// Whether the mode has yet to handle it after a seamless travel.
    pub(super) is_carried: bool,
    pub(super) is_swap_pending: bool,
    pub(super) goal: Option<steering::Goal>,
    hooks: &'static ControllerHooks,
}

actor_role!(
    Controller,
    ControllerId,
    BaseController,
    ControllerHooks,
    controller,
    as_controller,
    "`PlayerController` or `AiController`"
);
hooks! {
    /// A controller's hooks, with what each does by default.
    Controller: Actor, ThisActor, ControllerId, BaseController, ControllerHooks;
    /// Spawns a player state of the mode's class.
    pub fn init_player_state() = init_player_state;
    /// Whether it has a player state, is no spectator, and its machine has the current map.
    pub fn can_restart_player() -> bool = can_restart_player;
    /// Clears the start spot.
    pub fn reset() = reset;
    /// It has taken a pawn. This runs on the server.
    pub(super) fn on_possess(pawn: PawnId);
    /// It has let one go.
    pub(super) fn on_unpossess(pawn: PawnId);

    /// A bound action has been pressed or let go. It passes that on to its pawn.
    pub fn on_action(action: &str, is_pressed: bool) = bindings::on_action;
    /// A bound axis has a value in this frame. `Turn` and `LookUp` are its own; the rest it passes on.
    pub fn on_axis(axis: &str, value: f32, seconds: f32) = bindings::on_axis;
    /// Where a local player's camera is: at the end of its pawn's spring arm, at its camera, or at its eyes.
    pub fn calc_camera(seconds: f32) -> Transform = camera::calc_camera;
    /// A [`ControllerId::move_to`] has ended: at the goal, or stuck.
    pub(super) fn on_move_completed(has_arrived: bool);

    /// On the player's machine: replaces any HUD with one of this class.
    pub(super) fn client_set_hud as run_client_set_hud(class: Option<&str>) = hud::client_set_hud;
    /// On the player's machine: the server will send it at most this many bytes a second.
    pub(super) fn client_cap_bandwidth(bytes_per_second: u32);
    /// On the player's machine: spawns a spectator pawn of this class, which lasts until it has a real one.
    pub(super) fn client_spectate as run_client_spectate(class: &str) = possession::client_spectate;

    /// On a client: adds the actors of its own to carry into the next map. It is asked for each leg.
    pub(super) fn get_seamless_travel_actor_list(to_transition: bool, actors: &mut Vec<ActorId>);
    /// On the player's machine: it has arrived in the transition map, or in the final one.
    pub(crate) fn notify_loaded_world(map: &str, is_final: bool);
    /// A new controller is about to take its place.
    pub fn seamless_travel_to(new: ControllerId);
    /// It takes an old controller's place. It resets, copies and destroys that one's player state.
    pub fn seamless_travel_from(old: ControllerId) = seamless_travel_from;
    /// On the server: it has arrived, kept or swapped. Its old HUD is not replaced yet.
    pub fn post_seamless_travel();
}

pub(super) const CLIENT_CAP_BANDWIDTH: Rpc<u32> = Rpc::client("client_cap_bandwidth");
const CLIENT_SET_HUD: Rpc<Option<String>> = Rpc::client("client_set_hud");
const CLIENT_SPECTATE: Rpc<(String, [f32; 3])> = Rpc::client("client_spectate");
const CLIENT_SET_ROTATION: Rpc<(f32, f32)> = Rpc::client("client_set_rotation");
const CLIENT_TRAVEL: Rpc<(String, Travel)> = Rpc::client("client_travel");
const SERVER_RELEASE: Rpc<()> = Rpc::server("server_release_swapped");

impl Component for BaseController {
    /// So that an action can end a pause.
    const TICK: Tick = Tick::EVERY_FRAME.even_while_paused();

    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        let controller = ControllerId(this.actor());
        if let Some(Player::Local(player)) = this.player {
            bindings::deliver_input(this.world, controller, player, seconds);
        }
        if this.goal.is_some() && !this.world.is_paused() {
            steering::steer(this.world, controller, seconds);
        }
    }
}

impl BaseController {
    /// Its yaw and pitch.
    pub fn control_rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    pub(super) fn register(classes: &mut Classes) {
        let controller = Self {
            start_spot: None,
            yaw: 0.0,
            pitch: 0.0,
            wants_player_state: false,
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
            .raw_rpc(SERVER_RELEASE, |world, actor, ()| {
                if ControllerId(actor).get(world).is_some_and(|own| own.is_swap_pending) {
                    world.destroy(actor);
                }
            });
    }
}

impl ControllerId {
    /// Whether it derives from `PlayerController`.
    pub fn is_player_controller(self, world: &World) -> bool {
        self.get(world).is_some_and(|own| own.is_player)
    }

    /// Who is behind it.
    pub fn player(self, world: &World) -> Option<Player> {
        self.get(world)?.player
    }

    /// Whether its decisions are made on this machine: by a local player, or by an AI.
    pub fn is_local(self, world: &World) -> bool {
        self.get(world).is_some_and(|own| !own.is_player || matches!(own.player, Some(Player::Local(_))))
    }

    /// What it possesses.
    pub fn pawn(self, world: &World) -> Option<PawnId> {
        self.get(world)?.pawn.alive(world)
    }

    /// The pawn that it watches from, while it has no other. It exists on the player's machine alone.
    pub fn spectator_pawn(self, world: &World) -> Option<PawnId> {
        self.get(world)?.spectator.alive(world)
    }

    /// Its player state.
    pub fn player_state(self, world: &World) -> Option<PlayerStateId> {
        self.get(world)?.player_state.alive(world)
    }

    /// A local player's HUD.
    pub fn hud(self, world: &World) -> Option<HudId> {
        self.get(world)?.hud.alive(world)
    }

    /// The actor that a local player sees through. Its root is a [`Camera`](crate::world::Camera).
    pub fn camera(self, world: &World) -> Option<ActorId> {
        Some(self.get(world)?.camera).filter(|&camera| world.is_alive(camera))
    }

    /// Whether it has been swapped for another, and waits for its client to let go of it.
    pub fn is_swap_pending(self, world: &World) -> bool {
        self.get(world).is_some_and(|own| own.is_swap_pending)
    }

    /// Where its pawn is, or last was.
    pub fn focal_location(self, world: &World) -> Vec3 {
        let pawn = self.pawn(world).or(self.spectator_pawn(world));
        world.position(pawn.map_or(self.0, PawnId::actor)).unwrap_or_default()
    }

    /// Turns its gaze, here and on its player's machine.
    pub fn set_control_rotation(self, world: &mut World, yaw: f32, pitch: f32) {
        self.edit(world, |own| (own.yaw, own.pitch) = (yaw, pitch));
        _ = world.call_rpc(self, CLIENT_SET_ROTATION, (yaw, pitch));
    }

    /// Has [`Controller::client_set_hud`] run on its player's machine.
    pub fn client_set_hud(self, world: &mut World, class: Option<&str>) {
        _ = world.call_rpc(self, CLIENT_SET_HUD, class.map(Into::into));
    }

    /// Has [`Controller::client_spectate`] run on its player's machine, above its start spot.
    pub fn client_spectate(self, world: &mut World) {
        let class = world.mode().and_then(|mode| mode.get(world)).map_or("SpectatorPawn", |mode| mode.spectator_class);
        let at = self.get(world).and_then(|own| world.position(own.start_spot?).ok()).unwrap_or_default();
        _ = world.call_rpc(self, CLIENT_SPECTATE, (class.into(), (at + Vec3::Y * 2.0).into()));
    }

    /// Sends its player's machine to another map or server. That is never seamless.
    pub fn client_travel(self, world: &mut World, url: &str, travel: Travel) {
        _ = world.call_rpc(self, CLIENT_TRAVEL, (url.into(), travel));
    }

    pub(super) fn is_spectator_only(self, world: &World) -> bool {
        self.player_state(world).and_then(|state| state.get(world)).is_some_and(|state| state.spectator_only)
    }

    /// Whether it is neither on its way here nor on its way out.
    pub(super) fn is_settled(self, world: &World) -> bool {
        self.get(world).is_some_and(|own| !own.is_carried && !own.is_swap_pending)
    }

    pub(super) fn spawn_for(world: &mut World, class: &str, player: Player, at: Transform) -> Result<Self, ClassError> {
        let set_role = |net: &mut Replication| net.is_autonomous = matches!(player, Player::Remote(_));
        world.spawn_of_kind("PlayerController", class, |spawn| spawn.at(at).with(set_role)).map(Self)
    }

    /// Gives it its player, or parts it from the one that it has.
    pub(super) fn bind(self, world: &mut World, player: Option<Player>) {
        self.edit(world, |own| own.player = player);
        match player {
            Some(Player::Local(player)) => {
                world
                    .game()
                    .seats
                    .iter_mut()
                    .filter(|seat| seat.player == player)
                    .for_each(|seat| seat.controller = self);
                camera::spawn_camera(world, self);
            }
            Some(Player::Remote(connection)) => {
                world.part_mut::<Replication>(self.0).into_iter().for_each(|net| net.connection = Some(connection));
                possession::note_viewer(world, self);
            }
            None => {}
        }
    }

    /// Takes a player controller from its player, who then has none.
    pub fn detach_player(self, world: &mut World) {
        world
            .game()
            .seats
            .iter_mut()
            .filter(|seat| seat.controller == self)
            .for_each(|seat| seat.controller = Self::default());
        world.part_mut::<Replication>(self.0).into_iter().for_each(|net| net.connection = None);
        self.bind(world, None);
    }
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

fn init_player_state(world: &mut World, controller: ControllerId) {
    let class = world.mode().and_then(|mode| mode.get(world)).map_or("PlayerState", |mode| mode.player_state_class);
    let is_bot = !controller.is_player_controller(world);
    world.game().last_player_id += 1;
    let id = world.game().last_player_id;
    let name = |own: &mut super::BasePlayerState| {
        (own.name, own.player_id, own.is_bot) = (format!("{} {id}", if is_bot { "Bot" } else { "Player" }), id, is_bot);
    };
    match world.spawn_of_kind("PlayerState", class, |spawn| spawn.owned_by(controller).with(name)) {
        Ok(state) => _ = controller.edit(world, |own| own.player_state = PlayerStateId(state)),
        Err(error) => world.print_warning(format_args!("a controller gets no player state: {error}")),
    }
}

fn can_restart_player(world: &mut World, controller: ControllerId) -> bool {
    controller.player_state(world).is_some() && !controller.is_spectator_only(world) && controller.is_settled(world)
}

fn reset(world: &mut World, controller: ControllerId) {
    controller.edit(world, |own| own.start_spot = None);
}

fn seamless_travel_from(world: &mut World, new: ControllerId, old: ControllerId) {
    old.player_state(world).into_iter().for_each(|state| seamless::hand_over_state(world, state, new, false));
}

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
        if let Player::Remote(connection) = player {
            world.kick(connection, "the server has removed its controller");
        }
    }
    possession::release(world, controller);
    let pawn = if own.is_player { own.pawn.0 } else { ActorId::NONE };
    [pawn, own.spectator.0, own.hud.0, own.camera, own.player_state.0]
        .into_iter()
        .for_each(|actor| _ = world.destroy(actor));
}
