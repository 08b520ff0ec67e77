//! A game's own state in a character's moves: predicted, corrected and replayed with them.

use glam::Vec3;
use serde::{Serialize, de::DeserializeOwned};

use super::motion::{Drive, Motion, MovementMode, Step};
use crate::{
    gameplay::PawnId,
    world::{Component, World},
};

/// The inputs of all extensions in one move. More would not let the unanswered moves fit one message.
pub(super) const MOST_INPUT_BYTES: usize = 24;

/// State that takes part in each step of a character, such as stamina for a sprint or the cooldown of a dash. Add it with
/// [`ClassBuilder::movement_extension`](crate::class::ClassBuilder::movement_extension).
///
/// The owning client steps it at once, and the server repeats the step from the same input. If the two then differ, the
/// client takes the server's state and replays its later steps. Other clients get it as a replicated property.
/// Neither the state nor the input may hold an [`ActorId`](crate::world::ActorId).
pub trait MovementExtension: Clone + PartialEq + Serialize + DeserializeOwned + 'static {
    /// What the controller asks for, through [`PawnId::extension_input`]. It is sent with each move, in at most 24 bytes for
    /// all extensions of a class. On the server it is whatever the client chose to send.
    type Input: Clone + Default + Serialize + DeserializeOwned;

    /// Runs before the character moves. It must give the same result from the same state, input and step.
    ///
    /// The input stays as this leaves it, so clear what is to act once, such as a press.
    fn step(&mut self, input: &mut Self::Input, step: &mut MoveStep, world: &mut World, pawn: PawnId);
}

/// The step that a character is about to make. An extension may change all but the first four fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MoveStep {
    /// At most 0.05.
    pub seconds: f32,
    /// Whether the step was made before, and is repeated after a correction. Start no sound or effect then.
    pub is_replay: bool,
    /// Of the feet. In a replay, the actor itself is elsewhere.
    pub position: Vec3,
    /// The angle about +Y that it faces, from -Z.
    pub yaw: f32,
    /// Where it is asked to go, no longer than 1.
    pub direction: Vec3,
    /// Whether it is asked to jump.
    pub jumps: bool,
    /// A factor for its top speed in this step.
    pub speed_scale: f32,
    /// Its velocity before the step.
    pub velocity: Vec3,
    /// Its mode before the step.
    pub mode: MovementMode,
    /// A velocity in place of what the direction would give. Floors and gravity still hold, except in
    /// [`MovementMode::Custom`].
    pub forced_velocity: Option<Vec3>,
}

/// The component that holds an extension.
#[derive(Clone)]
pub(super) struct Extended<T: MovementExtension> {
    pub state: T,
    pub input: T::Input,
}

impl<T: MovementExtension> Component for Extended<T> {
    const HAS_HOOKS: bool = false;
}

/// Appends to the bytes.
type Write = fn(&World, PawnId, &mut Vec<u8>) -> postcard::Result<()>;

/// An extension's functions, without its type. Those that read take their share off the front of the bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extension {
    write_input: Write,
    write_state: Write,
    read_state: fn(&mut World, PawnId, &mut &[u8]),
    step: fn(&mut World, PawnId, &mut &[u8], &mut MoveStep),
}

fn write(value: Option<&impl Serialize>, bytes: &mut Vec<u8>) -> postcard::Result<()> {
    value.map_or(Ok(()), |value| postcard::to_extend(value, std::mem::take(bytes)).map(|all| *bytes = all))
}

fn read<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).map(|(value, rest)| (value, *bytes = rest).0).ok()
}

impl Extension {
    pub fn of<T: MovementExtension>() -> Self {
        Self {
            write_input: |world, pawn, bytes| write(world.part::<Extended<T>>(pawn.0).map(|own| &own.input), bytes),
            write_state: |world, pawn, bytes| write(pawn.extension::<T>(world), bytes),
            read_state: |world, pawn, bytes| {
                read::<T>(bytes).zip(pawn.extension_mut(world)).into_iter().for_each(|(new, own)| *own = new);
            },
            step: |world, pawn, bytes, step| {
                let Some(mut state) = pawn.extension::<T>(world).cloned() else { return };
                let (mut input, is_replay) = (read(bytes).unwrap_or_default(), step.is_replay);
                state.step(&mut input, step, world, pawn);
                match world.part_mut::<Extended<T>>(pawn.0) {
                    Some(own) if is_replay => own.state = state,
                    Some(own) => *own = Extended { state, input },
                    None => {}
                }
            },
        }
    }
}

impl PawnId {
    /// A character's extension of this type.
    pub fn extension<T: MovementExtension>(self, world: &World) -> Option<&T> {
        world.part::<Extended<T>>(self.0).map(|own| &own.state)
    }

    /// The same, to change on the server. The owning client is corrected to it.
    pub fn extension_mut<T: MovementExtension>(self, world: &mut World) -> Option<&mut T> {
        world.part_mut::<Extended<T>>(self.0).map(|own| &mut own.state)
    }

    /// Its input for the next steps, to set on the machine that controls the character.
    pub fn extension_input<T: MovementExtension>(self, world: &mut World) -> Option<&mut T::Input> {
        world.part_mut::<Extended<T>>(self.0).map(|own| &mut own.input)
    }
}

fn extensions(world: &World, pawn: PawnId) -> smallvec::SmallVec<[Extension; 2]> {
    pawn.movement(world).map(|own| own.extensions[..].into()).unwrap_or_default()
}

fn write_all(world: &mut World, pawn: PawnId, part: fn(&Extension) -> Write, limit: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let why = match extensions(world, pawn).iter().try_for_each(|one| part(one)(world, pawn, &mut bytes)) {
        Ok(()) if bytes.len() <= limit => return bytes,
        Ok(()) => format!("their inputs take more than {limit} bytes"),
        Err(error) => error.to_string(),
    };
    let class = world.class_name(pawn.0).unwrap_or_default();
    world.warn_once(format!("the movement extensions of {class} cannot be sent: {why}"));
    Vec::new()
}

pub(super) fn inputs(world: &mut World, pawn: PawnId) -> Vec<u8> {
    write_all(world, pawn, |one| one.write_input, MOST_INPUT_BYTES)
}

pub(super) fn states(world: &mut World, pawn: PawnId) -> Vec<u8> {
    write_all(world, pawn, |one| one.write_state, usize::MAX)
}

/// Of the states. It is 0 without any.
pub(super) fn checksum(states: &[u8]) -> u32 {
    states.iter().fold(0, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub(super) fn set_states(world: &mut World, pawn: PawnId, mut bytes: &[u8]) {
    extensions(world, pawn).iter().for_each(|one| (one.read_state)(world, pawn, &mut bytes));
}

/// Lets each extension change a step, and the motion that it starts from.
pub(super) fn apply(
    world: &mut World,
    pawn: PawnId,
    (motion, step): (Motion, Step),
    mut inputs: &[u8],
    is_replay: bool,
) -> (Motion, Step) {
    let all = extensions(world, pawn);
    if all.is_empty() {
        return (motion, step);
    }
    let Motion { position, yaw, velocity, mode, .. } = motion;
    let Step { seconds, input: direction, jumps, speed_scale, .. } = step;
    let mut open = MoveStep {
        seconds,
        is_replay,
        position,
        yaw,
        direction,
        jumps,
        speed_scale,
        velocity,
        mode,
        forced_velocity: None,
    };
    all.iter().for_each(|one| (one.step)(world, pawn, &mut inputs, &mut open));
    let drive = match (open.forced_velocity, step.drive) {
        (Some(velocity), _) => Drive::Velocity(velocity),
        // That was the velocity of the custom mode, which it has left.
        (None, Drive::Velocity(_)) if open.mode != MovementMode::Custom => Drive::Input,
        (None, drive) => drive,
    };
    let (input, jumps, speed_scale) = (open.direction.clamp_length_max(1.0), open.jumps, open.speed_scale);
    (Motion { velocity: open.velocity, mode: open.mode, ..motion }, Step { input, jumps, speed_scale, drive, ..step })
}
