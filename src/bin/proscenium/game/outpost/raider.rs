//! The enemy. It goes for whom it sees, else for what it last noticed, and swipes when it is close.

use std::rc::Rc;

use proscenium::{
    animation::Montage,
    asset::Transform,
    class::Classes,
    gameplay::{CharacterMesh, CharacterMovement, Controller, PawnId, Senses, SpecialMove, Stimulus},
    glam::Vec3,
    world::{Actor, Channels, ThisActor, Tick, World},
};

use super::{
    art::Art,
    fighter::{self, Fighter, RAIDERS, TROOPERS, nearest},
};

/// It starts a swipe within the first distance, and that lands within the second. In metres.
const SWIPE_FROM: f32 = 1.5;
const SWIPE_REACH: f32 = 1.7;
const SWIPE_DAMAGE: u32 = 20;

struct Swipe(Montage);

impl SpecialMove for Swipe {
    fn montage(&self) -> Option<&Montage> {
        Some(&self.0)
    }

    fn on_event(&self, world: &mut World, pawn: PawnId, _: &str) {
        let Some(here) = world.position(pawn).ok().filter(|_| world.has_authority(pawn)) else { return };
        if let Some(&(victim, _)) =
            nearest(world, "Trooper", here).first().filter(|(_, at)| at.distance(here) < SWIPE_REACH)
        {
            fighter::hurt(world, victim.actor(), SWIPE_DAMAGE);
        }
    }
}

#[derive(Clone, Default)]
struct Hunter {
    /// Where it last saw or heard a trooper.
    lead: Option<Vec3>,
}

impl Actor for Hunter {
    const TICK: Tick = Tick::EVERY_FRAME.with_interval(0.15);

    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let (controller, lead, world) = (this.as_controller(), this.lead.take(), &mut *this.world);
        let Some(here) = controller.pawn(world).and_then(|pawn| world.position(pawn).ok()) else {
            world.destroy(controller.actor());
            return;
        };
        let senses =
            world.find_component::<Senses>(controller.actor()).and_then(|own| world.component::<Senses>(own).ok());
        let is_seen =
            |pawn: PawnId| senses.is_some_and(|senses| senses.seen().iter().any(|(seen, _)| *seen == pawn.actor()));
        let troopers = nearest(world, "Trooper", here);
        let (seen, closest) =
            (troopers.iter().find(|(pawn, _)| is_seen(*pawn)).map(|(_, at)| *at), troopers.first().map(|(_, at)| *at));
        // With nothing to go by, it heads for where the nearest is now, and so a round always comes to an end.
        let guess = closest.filter(|_| controller.goal(world).is_none());
        seen.or(lead).or(guess).into_iter().for_each(|goal| controller.move_to(world, goal, 0.9));
        if closest.is_some_and(|at| at.distance(here) < SWIPE_FROM) {
            _ = controller.do_special_move(world, "Swipe", false);
        }
    }
}

impl Controller for Hunter {
    fn on_stimulus(this: &mut ThisActor<'_, Self>, stimulus: Stimulus) {
        if let Stimulus::Lost(_, at) | Stimulus::Heard(_, at) = stimulus {
            this.lead = Some(at);
        }
    }
}

pub fn register(classes: &mut Classes, art: &Rc<Art>) {
    let (graph, [body, head], mut senses) = (art.raider_graph.clone(), fighter::hit_shapes(RAIDERS), Senses::default());
    senses.sees = TROOPERS;
    classes.controller::<Hunter>("Hunter", "AiController").component(senses, Transform::IDENTITY);
    classes.variant("RaiderGate", "Actor");
    classes
        .variant("Raider", "Fighter")
        .defaults(|own: &mut Fighter| own.color = Vec3::new(0.45, 0.015, 0.01))
        .defaults(|mesh: &mut CharacterMesh| mesh.graph = Some(graph))
        .defaults(|own: &mut CharacterMovement| (own.walk_speed, own.channels) = (4.2, Channels::PAWN | RAIDERS))
        .component(body.0, body.1)
        .component(head.0, head.1)
        .special_move("Swipe", Swipe(art.swipe.clone()));
}
