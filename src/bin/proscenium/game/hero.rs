//! The robot, and its three special moves. A roll cuts a slide short, a mantle cuts either short, and whatever is asked
//! for during a roll follows it.

use std::sync::Arc;

use anyhow::{Context, Result};
use proscenium::{
    animation::Montage,
    asset::{Model, Sound, Transform},
    class::Classes,
    gameplay::{CharacterMesh, CharacterMovement, MovementMode, Pawn, PawnId, SpecialMove, SpringArm},
    glam::Vec3,
    world::{Actor, Channels, Query, ThisActor, World},
};

use super::{colors, rounds::Dance, sounds::Sounds};

#[derive(Clone, Default)]
struct Hero {
    /// That its shell has now.
    color: Option<Vec3>,
}

impl Actor for Hero {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let (id, color) = (this.id(), colors::color_of_player(this.world, this.as_pawn()));
        if let Some(color) = color.filter(|&color| this.color.replace(color) != Some(color)) {
            colors::paint(this.world, id, color);
        }
    }
}

impl Pawn for Hero {}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Roll,
    Slide,
    Mantle,
}

struct Stunt {
    kind: Kind,
    montage: Montage,
    sound: Arc<Sound>,
}

impl SpecialMove for Stunt {
    fn montage(&self) -> Option<&Montage> {
        Some(&self.montage)
    }

    fn locks_input(&self) -> bool {
        true
    }

    fn crouches(&self) -> bool {
        self.kind != Kind::Mantle
    }

    fn can_do_special_move(&self, world: &mut World, pawn: PawnId) -> bool {
        match self.kind {
            Kind::Mantle => faces_a_ledge(world, pawn),
            _ => pawn.movement(world).is_some_and(|movement| movement.mode() == MovementMode::Walking),
        }
    }

    fn can_override_move_with(&self, _: &World, _: PawnId, new: &str) -> bool {
        self.kind == Kind::Slide && new == "Roll"
    }

    fn can_override_special_move(&self, _: &World, _: PawnId, old: &str) -> bool {
        self.kind == Kind::Mantle && old != "Mantle"
    }

    fn can_chain_move(&self, _: &World, _: PawnId, _: &str) -> bool {
        self.kind == Kind::Roll
    }

    fn on_event(&self, world: &mut World, pawn: PawnId, _: &str) {
        world.play_sound(&self.sound, world.position(pawn).ok());
    }
}

/// Whether there is a floor just ahead that is too high for a step, and within the clip's climb.
fn faces_a_ledge(world: &mut World, pawn: PawnId) -> bool {
    let Ok(at) = world.transform(pawn) else { return false };
    let ahead = at.translation + at.rotation * Vec3::NEG_Z * 0.8;
    let top = world.cast_ray(ahead + Vec3::Y * 1.38, ahead + Vec3::Y * 0.45, Query::of(Channels::WORLD));
    top.is_some_and(|top| top.distance > 0.0 && top.normal.y > 0.9)
}

const STUNTS: [(&str, Kind); 3] = [("Roll", Kind::Roll), ("Slide", Kind::Slide), ("Mantle", Kind::Mantle)];

pub fn montages(robot: &Model) -> Result<Vec<Montage>> {
    let root = robot.skeleton.find("Root").context("the robot has no root")?;
    STUNTS
        .iter()
        .map(|(name, _)| Ok(Montage::with_root_motion(robot.clip(name).context("the robot lacks a clip")?, root)))
        .collect()
}

pub fn register(classes: &mut Classes, robot: &Arc<Model>, montages: &[Montage], sounds: &Sounds) {
    let (dance, robot) = (Dance::of(robot), robot.clone());
    let hero = classes
        .pawn::<Hero>("Hero", "Character")
        .special_move("Dance", dance)
        .defaults(|mesh: &mut CharacterMesh| mesh.model = Some(robot))
        .defaults(|movement: &mut CharacterMovement| {
            (movement.height, movement.crouched_height, movement.radius) = (1.5, 1.0, 0.3)
        })
        .component(SpringArm::new(4.5), Transform::from_xyz(0.0, 1.9, 0.0));
    STUNTS.into_iter().zip(montages).fold(hero, |hero, ((name, kind), montage)| {
        hero.special_move(name, Stunt { kind, montage: montage.clone(), sound: sounds.thud.clone() })
    });
}
