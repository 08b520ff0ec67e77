//! What plays by itself: the arena's bots, and a player with `--bot`.

use proscenium::{
    class::Classes,
    gameplay::{BaseController, Controller, ControllerId},
    glam::{Vec2, Vec3},
    world::{Actor, ThisActor, World},
};

use super::props::{Pickup, Portal};

#[derive(Clone, Copy, Default)]
pub struct Brain {
    /// Seconds until it looks for a better goal.
    patience: f32,
    target: Option<Vec3>,
}

impl Brain {
    pub fn think(&mut self, world: &mut World, controller: ControllerId, seconds: f32) {
        let Some((pawn, here)) = controller.pawn(world).and_then(|pawn| Some((pawn, world.position(pawn).ok()?)))
        else {
            return;
        };
        self.patience -= seconds;
        let has_stopped = controller.goal(world).is_none();
        if !has_stopped && self.patience > 0.0 {
            return;
        }
        // It has stopped short, or under what it wanted: it climbs if it can, and else tries another way.
        let has_failed = has_stopped && self.target.take().is_some_and(|target| target.distance(here) > 0.9);
        if has_failed && controller.do_special_move(world, "Mantle", false).is_err() {
            let away = Vec2::from_angle(world.random() * std::f32::consts::TAU) * 6.0;
            controller.move_to(world, here + Vec3::new(away.x, 0.0, away.y), 0.5);
            pawn.movement_mut(world).into_iter().for_each(|movement| movement.jump());
            self.patience = 1.5;
            return;
        }
        let is_wanted = |&actor: &_| {
            world.actor::<Portal>(actor).is_some_and(|portal| portal.destination == "Arena")
                || world.actor::<Pickup>(actor).is_some_and(|pickup| !pickup.is_taken)
        };
        let places = world
            .actors()
            .filter(|&actor| world.is_registered(actor))
            .filter(is_wanted)
            .filter_map(|actor| world.position(actor).ok());
        let effort = |place: &Vec3| ((*place - here) * Vec3::new(1.0, 6.0, 1.0)).length();
        (self.target, self.patience) = (places.min_by(|a, b| effort(a).total_cmp(&effort(b))), 1.2);
        let Some(target) = self.target else { return };
        controller.move_to(world, target, 0.3);
        if target.distance(here) > 7.0 && !has_stopped && world.random() < 0.6 {
            let stunt = if world.random() < 0.6 { "Roll" } else { "Slide" };
            _ = controller.do_special_move(world, stunt, false);
        }
    }
}

#[derive(Clone, Default)]
struct Bot(Brain);

impl Actor for Bot {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        let (mut brain, controller) = (this.0, this.as_controller());
        brain.think(this.world, controller, seconds);
        this.0 = brain;
    }
}

impl Controller for Bot {}

pub fn register(classes: &mut Classes) {
    classes
        .controller::<Bot>("Bot", "AiController")
        .defaults(|base: &mut BaseController| base.wants_player_state = true);
}
