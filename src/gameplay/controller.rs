use glam::{EulerRot, Quat, Vec3};

use super::{
    BasePawn, ControllerId, HudId, PawnId, Player, PlayerStateId, Stimulus, Travel, camera, hud, player_input,
    seamless, steering,
};
use crate::{
    asset::Transform,
    class::ClassError,
    net::{Net, Replication, Rpc},
    world::{Actor, ActorId, Component, ThisActor, ThisComponent, Tick, World},
};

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
    /// Whether [`ControllerId::move_to`] steers around other characters.
    pub avoids_others: bool,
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
    pub(super) goal: Option<Box<steering::Goal>>,
    pub(super) hooks: &'static ControllerHooks,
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
    pub fn on_action(action: &str, is_pressed: bool) = player_input::on_action;
    /// A bound axis has a value in this frame. `Turn` and `LookUp` are its own; the rest it passes on.
    pub fn on_axis(axis: &str, value: f32, seconds: f32) = player_input::on_axis;
    /// Where a local player's camera is: at the end of its pawn's spring arm, at its camera, or at its eyes.
    pub fn calc_camera(seconds: f32) -> Transform = camera::calc_camera;
    /// A [`ControllerId::move_to`] has ended: at the goal, or stuck.
    pub(super) fn on_move_completed(has_arrived: bool);
    /// Its path has come to a [`NavLink`](crate::nav::NavLink). It launches its pawn on an arc to the end.
    pub(super) fn take_link(start: Vec3, end: Vec3) = steering::take_link;
    /// Its [`Senses`](super::Senses) have noticed something.
    pub(super) fn on_stimulus(stimulus: Stimulus);

    /// On the player's machine: replaces any HUD with one of this class.
    pub(super) fn client_set_hud as run_client_set_hud(class: Option<&str>) = hud::client_set_hud;
    /// On the player's machine: the server will send it at most this many bytes a second.
    pub(super) fn client_cap_bandwidth(bytes_per_second: u32);
    /// On the player's machine: spawns a spectator pawn of this class, which lasts until it has a real one.
    pub(super) fn client_spectate as run_client_spectate(class: &str) = client_spectate;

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
pub(super) const CLIENT_SET_HUD: Rpc<Option<String>> = Rpc::client("client_set_hud");
pub(super) const CLIENT_SPECTATE: Rpc<(String, [f32; 3])> = Rpc::client("client_spectate");
pub(super) const CLIENT_SET_ROTATION: Rpc<(f32, f32)> = Rpc::client("client_set_rotation");
pub(super) const CLIENT_TRAVEL: Rpc<(String, Travel)> = Rpc::client("client_travel");
impl Component for BaseController {
    /// So that an action can end a pause.
    const TICK: Tick = Tick::EVERY_FRAME.even_while_paused();

    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        let controller = ControllerId(this.actor());
        if let Some(Player::Local(player)) = this.player {
            player_input::deliver_input(this.world, controller, player, seconds);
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
                note_viewer(world, self);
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

/// Relevance is measured from a remote player's pawn, or from where that last was.
pub(super) fn note_viewer(world: &mut World, controller: ControllerId) {
    let viewer = controller.pawn(world).map_or(controller.0, PawnId::actor);
    if let (Some(Player::Remote(id)), Some(server)) =
        (controller.player(world), &mut world.resource_mut::<Net>().server)
    {
        server.connection(id).into_iter().for_each(|connection| connection.viewer = viewer);
    }
}

pub(super) fn client_spectate(world: &mut World, controller: ControllerId, class: &str) {
    if !controller.is_local(world) || controller.spectator_pawn(world).is_some() || !world.is_alive(controller) {
        return;
    }
    let at = Transform::from_translation(controller.focal_location(world));
    match world.spawn_of_kind("SpectatorPawn", class, |spawn| {
        spawn.at(at).with(|own: &mut BasePawn| own.set_controller(controller))
    }) {
        Ok(pawn) => _ = controller.edit(world, |own| own.spectator = PawnId(pawn)),
        Err(error) => world.print_warning(format_args!("a spectator gets no pawn: {error}")),
    }
}
