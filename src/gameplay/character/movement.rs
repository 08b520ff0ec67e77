use glam::Vec3;

use super::{
    MovementMode,
    extension::Extension,
    messages,
    motion::{HOVER, Motion},
    net_state,
};
use crate::{
    gameplay::PawnId,
    nav::NavAgent,
    world::{Channels, ComponentId, Query, Shape, World},
};

/// A character's movement. It replicates by itself. Speeds are in m/s, and lengths in metres.
///
/// A game that changes a setting during play must do so on the server and on the owning client alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CharacterMovement {
    /// Of its capsule. This and the two heights are read when it is spawned.
    pub radius: f32,
    /// Standing.
    pub height: f32,
    /// Crouched.
    pub crouched_height: f32,
    /// The property `walk_speed`.
    pub walk_speed: f32,
    /// While crouched.
    pub crouch_speed: f32,
    /// In water.
    pub swim_speed: f32,
    /// While flying.
    pub fly_speed: f32,
    /// Upwards, as it leaves the floor. The property `jump_speed`.
    pub jump_speed: f32,
    /// In m/s², with input.
    pub acceleration: f32,
    /// In m/s², without.
    pub braking: f32,
    /// The share of its acceleration that it has in the air.
    pub air_control: f32,
    /// The highest step that it walks up or down.
    pub step_height: f32,
    /// The steepest floor, in radians.
    pub slope: f32,
    /// In radians a second.
    pub turn_rate: f32,
    /// Whether it turns with its controller's gaze, and not to where it is going.
    pub faces_control_rotation: bool,
    /// In newtons, on a simulated body that it walks into.
    pub push_force: f32,
    /// Whether it is to crouch. It stands up again once there is room.
    pub wants_crouch: bool,
    /// What its capsule is. Keep [`Channels::PAWN`] in it, and add a bit for a team.
    pub channels: Channels,
    /// It passes through solids with any of these channels, such as its own team's. The default is none.
    pub passes_through: Channels,
    pub(super) extensions: Vec<Extension>,
    /// The channels that it last gave its collider.
    pub(super) written_channels: Channels,
    pub(super) wants_jump: bool,
    pub(super) motion: Motion,
    /// Standing and crouched.
    pub(super) shapes: [(Shape, Vec3); 2],
    pub(super) collider: Option<ComponentId>,
    /// The place and rotation that it last gave its actor. Any other is the game's doing.
    pub(super) written: Option<(Vec3, glam::Quat)>,
    pub(super) replicated: messages::Replicated,
    /// On a client that does not own it: how much longer it goes on without news.
    pub(super) coasting: f32,
    pub(super) prediction: net_state::Prediction,
    pub(super) judge: net_state::Judge,
}

impl CharacterMovement {
    pub(super) fn new() -> Self {
        Self {
            radius: 0.35,
            height: 1.8,
            crouched_height: 1.0,
            walk_speed: 6.0,
            crouch_speed: 3.0,
            swim_speed: 3.0,
            fly_speed: 6.0,
            jump_speed: 4.2,
            acceleration: 30.0,
            braking: 30.0,
            air_control: 0.2,
            step_height: 0.45,
            slope: std::f32::consts::FRAC_PI_4,
            turn_rate: 12.0,
            faces_control_rotation: false,
            push_force: 400.0,
            wants_crouch: false,
            channels: Channels::PAWN,
            passes_through: Channels::NONE,
            extensions: Vec::new(),
            written_channels: Channels::PAWN,
            wants_jump: false,
            motion: Motion::default(),
            shapes: [(); 2].map(|()| (Shape::sphere(1.0), Vec3::ZERO)),
            collider: None,
            written: None,
            replicated: Default::default(),
            coasting: 0.0,
            prediction: Default::default(),
            judge: Default::default(),
        }
    }

    /// How it moves now.
    pub fn mode(&self) -> MovementMode {
        self.motion.mode
    }

    /// Apart from that of a floor that carries it.
    pub fn velocity(&self) -> Vec3 {
        self.motion.velocity
    }

    /// Whether it is crouched.
    pub fn is_crouched(&self) -> bool {
        self.motion.is_crouched
    }

    /// Jumps in its next move, if it has a floor then, or is at the surface of water.
    pub fn jump(&mut self) {
        self.wants_jump = true;
    }

    /// How often the server has corrected this client, or on the server, has sent a correction.
    pub fn corrections(&self) -> u32 {
        self.prediction.corrections + self.judge.corrections
    }

    /// Its size, for paths.
    pub fn nav_agent(&self) -> NavAgent {
        NavAgent { radius: self.radius, height: self.height, step_height: self.step_height, slope: self.slope }
    }

    /// The solids that block it.
    pub(in crate::gameplay) fn query(&self, pawn: PawnId) -> Query {
        Query::default().ignoring(pawn).excluding(self.passes_through)
    }

    /// With the place of its centre above the feet.
    pub(super) fn capsule(&self, is_crouched: bool) -> (Shape, Vec3) {
        let height = if is_crouched { self.crouched_height } else { self.height }.max(2.0 * self.radius);
        (Shape::capsule(self.radius, height), Vec3::Y * (height / 2.0 + HOVER))
    }

    pub(super) fn form(&mut self, collider: Option<ComponentId>) {
        self.written_channels = self.channels;
        (self.shapes, self.collider) = ([false, true].map(|is_crouched| self.capsule(is_crouched)), collider);
    }

    pub(in crate::gameplay) fn reset_prediction(&mut self) {
        (self.prediction, self.judge) = Default::default();
    }
}

impl PawnId {
    /// A character's movement.
    pub fn movement(self, world: &World) -> Option<&CharacterMovement> {
        world.part(self.actor())
    }

    /// The same, to change.
    pub fn movement_mut(self, world: &mut World) -> Option<&mut CharacterMovement> {
        world.part_mut(self.actor())
    }

    /// How far above the horizon its controller looks, in radians. Other clients know it if the character
    /// [turns with the gaze](CharacterMovement::faces_control_rotation).
    pub(crate) fn gaze_pitch(self, world: &World) -> f32 {
        let own = self.controller(world).and_then(|controller| Some(controller.get(world)?.pitch));
        own.or_else(|| Some(self.movement(world)?.replicated.pitch.0)).unwrap_or(0.0)
    }

    /// Changes how a character moves. The server's word counts.
    pub fn set_movement_mode(self, world: &mut World, mode: MovementMode) {
        let old = self.movement_mut(world).map(|own| std::mem::replace(&mut own.motion.mode, mode));
        old.filter(|&old| old != mode).into_iter().for_each(|old| self.on_movement_mode_changed(world, old));
    }

    /// Throws a character into the air at this velocity.
    pub fn launch(self, world: &mut World, velocity: Vec3) {
        if let Some(own) = self.movement_mut(world).filter(|_| velocity.is_finite()) {
            own.motion.velocity = velocity;
            self.set_movement_mode(world, MovementMode::Falling);
        }
    }
}
