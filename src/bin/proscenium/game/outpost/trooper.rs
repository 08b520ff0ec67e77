//! A player's pawn: it faces where it aims, holds a rifle in both hands, and heals when it is left alone.

use std::rc::Rc;

use proscenium::{
    animation::{Animator, Ik},
    asset::Transform,
    class::Classes,
    gameplay::{BasePawn, CharacterMesh, CharacterMovement, Pawn, PawnId, SpringArm},
    glam::Vec3,
    world::{Actor, Channels, Query, Shape, ThisActor, World},
};

use super::{
    art::Art,
    fighter::{self, FULL_HEALTH, Fighter, TROOPERS},
    rifle::{self, rifle_mut},
    sprint::Sprint,
};
use crate::game::rounds::Dance;

/// In the space of the chest: the rifle, and where the left hand and the right hold it.
const RIFLE: Vec3 = Vec3::new(-0.1, 0.13, 0.34);
const GRIPS: [Vec3; 2] = [Vec3::new(-0.04, 0.08, 0.32), Vec3::new(-0.12, 0.04, 0.22)];
/// Where the camera's arm starts.
const SIGHT: Vec3 = Vec3::new(0.6, 1.6, 0.0);
/// Its player does not see it while a wall holds the camera within this many metres of there.
const TOO_NEAR: f32 = 1.0;
/// It heals once it has not been hurt for this many seconds.
const REST_SECONDS: f64 = 4.0;

#[derive(Clone, Default)]
struct Trooper {
    /// How firmly each hand holds the rifle.
    grips: [f32; 2],
}

impl Actor for Trooper {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let (pawn, world) = (this.as_pawn(), &mut *this.world);
        take_rifle(world, pawn);
        if world.has_authority(pawn) {
            _ = world.set_looping_timer(pawn.actor(), 0.1, move |world| {
                let now = world.time();
                let rested = world
                    .actor_mut::<Fighter>(pawn.actor())
                    .filter(|own| own.hurt_at.is_none_or(|then| now - then > REST_SECONDS));
                rested.into_iter().for_each(|own| own.health = FULL_HEALTH.min(own.health + 2));
            });
        }
    }

    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        Fighter::tick(&mut this.as_parent(), seconds);
        let pawn = this.as_pawn();
        let wanted = match pawn.special_move(this.world) {
            None => [1.0, 1.0],
            Some("Reload") => [0.0, 1.0],
            Some(_) => [0.0, 0.0],
        };
        this.grips = [0, 1]
            .map(|hand| this.grips[hand] + (wanted[hand] - this.grips[hand]).clamp(-6.0 * seconds, 6.0 * seconds));
        let grips = this.grips;
        hold_rifle(this.world, pawn, grips);
        place_sight(this.world, pawn, seconds);
        keep_view_clear(this.world, pawn);
    }
}

/// Over the shoulder, but not inside a wall beside it, which the camera would then look through.
fn place_sight(world: &mut World, pawn: PawnId, seconds: f32) -> Option<()> {
    let (arm, body) = world.find_component::<SpringArm>(pawn.actor()).zip(world.world_transform(pawn).ok())?;
    let [head, shoulder] = [SIGHT.with_x(0.0), SIGHT].map(|point| body.transform_point3(point));
    let wall =
        world.cast_shape(&Shape::sphere(0.28), Transform::from_translation(head), shoulder, Query::of(Channels::WORLD));
    let eased_out = world.transform(arm).ok()?.translation.x + 2.0 * seconds;
    world.set_translation(arm, SIGHT.with_x(eased_out.min(wall.map_or(SIGHT.x, |wall| wall.distance)))).ok()
}

fn keep_view_clear(world: &mut World, pawn: PawnId) -> Option<()> {
    let camera = world.position(pawn.controller(world)?.camera(world)?).ok()?;
    world.set_visible(pawn, camera.distance(rifle::sight(world, pawn)?) > TOO_NEAR).ok()
}

fn take_rifle(world: &mut World, pawn: PawnId) -> Option<()> {
    let (art, animator) = fighter::art(world, pawn).zip(world.find_component::<Animator>(pawn.actor()))?;
    let mesh = world.add_component(animator, art.rifle.clone(), Transform::from_translation(RIFLE)).ok()?;
    rifle_mut(world, pawn)?.mesh = Some(mesh);
    world.attach_to_node(mesh, animator, art.chest).ok()
}

fn hold_rifle(world: &mut World, pawn: PawnId, grips: [f32; 2]) -> Option<()> {
    let (art, mesh) = (fighter::art(world, pawn)?, rifle_mut(world, pawn)?.mesh?);
    world.set_visible(mesh, grips[1] > 0.0).ok()?;
    let animator = world.component_mut::<Animator>(world.find_component::<Animator>(pawn.actor())?).ok()?;
    let chest = animator.model_from_node(art.chest)?;
    (0..2).zip([1.0, -1.0]).try_for_each(|(hand, side)| {
        let [target, elbow] =
            [GRIPS[hand], Vec3::new(0.6 * side, -0.5, 0.0)].map(|point| chest.transform_point3(point));
        animator.set_ik(art.hands[hand], Some(Ik::two_bone(target, elbow).with_weight(grips[hand]))).ok()
    })
}

impl Pawn for Trooper {
    fn on_action(this: &mut ThisActor<'_, Self>, action: &str, is_pressed: bool) {
        let pawn = this.as_pawn();
        match action {
            "Sprint" => {
                pawn.extension_input::<Sprint>(this.world).into_iter().for_each(|is_held| *is_held = is_pressed)
            }
            "Fire" => rifle_mut(this.world, pawn).into_iter().for_each(|rifle| {
                (rifle.is_trigger_held, rifle.is_trigger_pulled) = (is_pressed, rifle.is_trigger_pulled || is_pressed);
            }),
            _ => BasePawn::on_action(this, action, is_pressed),
        }
    }
}

pub fn register(classes: &mut Classes, art: &Rc<Art>) {
    let (graph, mut arm) = (art.trooper_graph.clone(), SpringArm::new(2.8));
    // A camera that lagged would look past the sight.
    arm.lag = 0.0;
    let class = classes
        .pawn::<Trooper>("Trooper", "Fighter")
        .extends_parent()
        .defaults(|mesh: &mut CharacterMesh| mesh.graph = Some(graph))
        .defaults(|own: &mut CharacterMovement| {
            (own.walk_speed, own.faces_control_rotation, own.turn_rate) = (5.0, true, 60.0);
            (own.channels, own.passes_through) = (Channels::PAWN | TROOPERS, TROOPERS);
        })
        .component(arm, Transform::from_translation(SIGHT))
        .movement_extension("sprint", Sprint::default())
        .special_move("Dance", Dance::of(&art.model));
    rifle::add_to(class, &art.reload);
}
