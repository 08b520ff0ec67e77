//! A trooper that plays by itself: an ally, or a player with `--bot`.

use proscenium::{
    class::Classes,
    gameplay::{BaseController, Controller, ControllerId},
    glam::{Vec3, Vec3Swizzles},
    world::{Actor, Channels, Query, ThisActor, World},
};

use super::{
    fighter::{BODY, nearest},
    rifle::{rifle_mut, sight},
    sprint::Sprint,
};

/// It fires at a raider within the first distance, and backs away from one within the second. In metres.
const FIRING_RANGE: f32 = 14.0;
const TOO_CLOSE: f32 = 5.0;

/// Returns whether the controller has a trooper.
pub fn fight(world: &mut World, controller: ControllerId) -> bool {
    let Some((pawn, eye)) = controller
        .pawn(world)
        .filter(|pawn| world.is_a(pawn.actor(), "Trooper"))
        .and_then(|pawn| Some((pawn, sight(world, pawn)?)))
    else {
        return false;
    };
    let raiders: Vec<_> = nearest(world, "Raider", eye).into_iter().map(|(_, feet)| feet + Vec3::Y * BODY).collect();
    let mut in_range = raiders.iter().copied().take_while(|at| at.distance(eye) < FIRING_RANGE);
    let target = in_range.find(|&at| world.cast_ray(eye, at, Query::of(Channels::WORLD)).is_none());
    rifle_mut(world, pawn).into_iter().for_each(|rifle| rifle.is_trigger_held = target.is_some());
    pawn.extension_input::<Sprint>(world).into_iter().for_each(|is_held| *is_held = target.is_none());
    match (target, raiders.first()) {
        (Some(target), _) => {
            // Its aim wanders by a hand's width or two, and it strafes to and fro.
            let (time, away) = (world.time() as f32, (eye - target).with_y(0.0).normalize_or_zero());
            let wander = Vec3::new((time * 5.0).sin(), (time * 3.1).sin() + 0.6, (time * 4.3).cos()) * 0.4;
            look_along(world, controller, target + wander - eye);
            controller.stop_moving(world);
            let backs = if target.distance(eye) < TOO_CLOSE { 1.0 } else { 0.0 };
            pawn.add_movement_input(world, away * backs + away.cross(Vec3::Y) * (time * 1.7).sin().signum() * 0.7);
        }
        (None, Some(&raider)) => {
            controller.move_to(world, raider, 1.0);
            let velocity = pawn.movement(world).map_or(Vec3::ZERO, |own| own.velocity().with_y(0.0));
            velocity.try_normalize().into_iter().for_each(|way| look_along(world, controller, way));
        }
        (None, None) => controller.move_to(world, Vec3::new(4.0, 0.0, 4.0), 3.0),
    }
    true
}

fn look_along(world: &mut World, controller: ControllerId, way: Vec3) {
    if let Some(own) = controller.get_mut(world) {
        (own.yaw, own.pitch) = ((-way.x).atan2(-way.z), way.y.atan2(way.xz().length()));
    }
}

#[derive(Clone, Default)]
struct Ally;

impl Actor for Ally {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let controller = this.as_controller();
        fight(this.world, controller);
    }
}

impl Controller for Ally {}

pub fn register(classes: &mut Classes) {
    classes
        .controller::<Ally>("Ally", "AiController")
        .defaults(|base: &mut BaseController| base.wants_player_state = true);
}
