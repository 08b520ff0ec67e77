use glam::{Quat, Vec3};

use super::{CharacterMovement, ControllerId, MovementMode, PawnId, PlayerStateId, special_move, special_move::Moves};
use crate::world::{Actor, ActorId, Component, Impact, ThisActor, ThisComponent, World};

/// What a controller possesses. It faces its -Z.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BasePawn {
    /// Where the camera is without a spring arm, in metres above the pawn's place.
    pub eye_height: f32,
    /// A pawn without a [`CharacterMovement`] flies at this many m/s, through everything.
    pub free_speed: f32,
    pub(super) controller: ControllerId,
    pub(super) player_state: PlayerStateId,
    pub(super) input: Vec3,
    pub(super) moves: Moves,
    pub(super) hooks: &'static PawnHooks,
}

actor_role!(Pawn, PawnId, BasePawn, PawnHooks, pawn, as_pawn, "`Pawn`, `Character` or `SpectatorPawn`");
hooks! {
    /// A pawn's hooks, with what each does by default. The last four are a character's.
    Pawn: Actor, ThisActor, PawnId, BasePawn, PawnHooks;
    /// A controller has taken it. This runs on the server.
    pub(super) fn possessed_by(controller: ControllerId);
    /// Its controller has let it go.
    pub(super) fn unpossessed();
    /// It has another player state. This runs on every machine.
    pub(super) fn on_player_state_changed();
    /// `Jump` and `Crouch` do that, and an action with the name of a special move asks for the move.
    pub fn on_action(action: &str, is_pressed: bool) = on_action;
    /// `MoveForward`, `MoveRight` and `MoveUp` add movement input, by the control rotation.
    pub fn on_axis(axis: &str, value: f32, seconds: f32) = on_axis;
    /// Its movement has another mode now.
    pub(super) fn on_movement_mode_changed(old: MovementMode);
    /// It has fallen onto a floor.
    pub(super) fn landed(floor: Impact);
    /// Its velocity in [`MovementMode::Custom`]. The owner and the server must agree on it.
    pub(super) fn custom_velocity(input: Vec3, seconds: f32) -> Vec3;
    /// It is below the map's `kill_y`. It is destroyed, and its controller restarted if it may be.
    pub(super) fn fell_out_of_world() = fell_out_of_world;
}

impl Component for BasePawn {
    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        let pawn = PawnId(this.actor());
        // A character's movement does all of this.
        if this.world.part::<CharacterMovement>(pawn.0).is_some() {
            return this.stop_ticking();
        }
        pawn.fly_freely(this.world, seconds);
        special_move::advance(this.world, pawn, seconds);
    }
}

impl BasePawn {
    pub(super) fn set_controller(&mut self, controller: ControllerId) {
        (self.controller, self.moves.requests) = (controller, 0);
    }
}

impl PawnId {
    /// Its controller. A client knows only its own.
    pub fn controller(self, world: &World) -> Option<ControllerId> {
        self.get(world)?.controller.alive(world)
    }

    /// Its controller's player state, on every machine.
    pub fn player_state(self, world: &World) -> Option<PlayerStateId> {
        self.get(world)?.player_state.alive(world)
    }

    /// Whether a local player or an AI of this machine controls it.
    pub fn is_locally_controlled(self, world: &World) -> bool {
        self.controller(world).is_some_and(|controller| controller.is_local(world))
    }

    /// Adds to the direction in which it is to move in this frame.
    pub fn add_movement_input(self, world: &mut World, input: Vec3) {
        self.edit(world, |own| own.input += if input.is_finite() { input } else { Vec3::ZERO });
    }

    pub(super) fn fly_freely(self, world: &mut World, seconds: f32) {
        let speed = self.get(world).map_or(0.0, |own| own.free_speed);
        if speed > 0.0
            && let Ok(at) = world.transform(self)
        {
            let step = self.consume_movement_input(world) * speed * seconds;
            _ = world.set_translation(self, at.translation + step);
        }
    }

    /// The sum of its movement input so far, no longer than 1.
    pub fn movement_input(self, world: &World) -> Vec3 {
        self.get(world).map_or(Vec3::ZERO, |own| own.input.clamp_length_max(1.0))
    }

    /// The same, and clears it. A pawn that moves itself calls this each tick.
    pub fn consume_movement_input(self, world: &mut World) -> Vec3 {
        self.edit(world, |own| std::mem::take(&mut own.input).clamp_length_max(1.0)).unwrap_or_default()
    }
}

fn on_action(world: &mut World, pawn: PawnId, action: &str, is_pressed: bool) {
    match (action, pawn.movement_mut(world)) {
        ("Jump", Some(movement)) if is_pressed => movement.jump(),
        ("Crouch", Some(movement)) => movement.wants_crouch = is_pressed,
        // It is refused if the pawn has no such move, or cannot do it now.
        _ if is_pressed => {
            _ = pawn.controller(world).map(|controller| controller.do_special_move(world, action, false))
        }
        _ => {}
    }
}

fn on_axis(world: &mut World, pawn: PawnId, axis: &str, value: f32, _: f32) {
    let Some(controller) = pawn.controller(world).and_then(|controller| controller.get(world)) else { return };
    let mode = pawn.movement(world).map(CharacterMovement::mode);
    let is_free = !matches!(mode, Some(MovementMode::Walking | MovementMode::Falling));
    let gaze = if is_free { controller.control_rotation() } else { Quat::from_rotation_y(controller.yaw) };
    let direction = match axis {
        "MoveForward" => gaze * Vec3::NEG_Z,
        "MoveRight" => gaze * Vec3::X,
        "MoveUp" if is_free => Vec3::Y,
        _ => return,
    };
    pawn.add_movement_input(world, direction * value);
}

fn fell_out_of_world(world: &mut World, pawn: PawnId) {
    let controller = pawn.controller(world);
    world.destroy(pawn.0);
    if let (Some(mode), Some(controller)) = (world.mode(), controller)
        && mode.player_can_restart(world, controller)
    {
        mode.restart_player(world, controller);
    }
}
