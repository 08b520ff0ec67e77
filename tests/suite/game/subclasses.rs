//! Classes that extend a parent of another type, and components with calls of their own.

use super::{stage::*, wire::*};

#[derive(Clone, Default)]
struct Combatant {
    health: u32,
    ticks: u32,
}

impl Actor for Combatant {
    const TICK: Tick = Tick::EVERY_FRAME.with_interval(0.5);

    fn begin_play(_: &mut ThisActor<'_, Self>) {
        note("combatant begins");
    }

    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        this.ticks += 1;
    }
}

impl Pawn for Combatant {
    fn on_action(this: &mut ThisActor<'_, Self>, action: &str, _: bool) {
        note(format!("combatant at {} does {action}", this.health));
    }

    fn possessed_by(_: &mut ThisActor<'_, Self>, _: ControllerId) {
        note("combatant is possessed");
    }
}

#[derive(Clone, Default)]
struct Boss {
    rage: u32,
}

impl Actor for Boss {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        Combatant::begin_play(&mut this.as_parent());
        this.rage = this.as_parent::<Combatant>().health / 100;
        note("boss begins");
    }
}

impl Pawn for Boss {
    fn on_action(this: &mut ThisActor<'_, Self>, action: &str, is_pressed: bool) {
        note(format!("boss at {} roars", this.rage));
        BasePawn::on_action(this, action, is_pressed);
    }
}

#[derive(Clone, Default)]
struct FinalBoss;
impl Actor for FinalBoss {}

#[derive(Clone, Default)]
struct Shield {
    charge: u8,
}
impl Component for Shield {}

const HURT: Rpc<u32> = Rpc::server("hurt");
const CHARGE: Rpc<u8> = Rpc::server("charge");

fn register(classes: &mut Classes) {
    classes
        .pawn::<Combatant>("Combatant", "Character")
        .property("health", |own: &mut Combatant| &mut own.health)
        .replicated("health", |own: &mut Combatant| &mut own.health)
        .on_rep("health", |this| note(format!("health is {}", this.health)))
        .rpc(HURT, |this, damage| this.health -= damage)
        .component(Shield::default(), Transform::IDENTITY)
        .replicated("charge", |own: &mut Shield| &mut own.charge)
        .component_on_rep::<Shield>("charge", |this| note(format!("charge is {}", this.charge)))
        .component_rpc::<Shield, _>(CHARGE, |this, charge| this.charge = charge);
    classes.pawn::<Boss>("Boss", "Combatant").set("health", 500).extends_parent();
    classes.actor::<FinalBoss>("FinalBoss", "Boss").extends_parent().defaults(|own: &mut Combatant| own.health = 900);
    classes.variant("Lair", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("FinalBoss"));
}

#[test]
fn a_class_that_extends_others_has_their_state_and_hooks_and_can_call_them() {
    let mut game = Game::new(project(register), "Flat?game=Lair");
    assert_eq!(notes(), ["combatant is possessed", "combatant begins", "boss begins"]);
    game.pawn().on_action(&mut game, "Punch", true);
    assert_eq!(notes(), ["boss at 9 roars", "combatant at 900 does Punch"]);
    game.run(100);
    let (last, first) = (game.pawn().actor(), game.make("Boss"));
    assert_eq!(game.actor::<Combatant>(last).unwrap().ticks, 4);
    assert_eq!(game.actor::<Combatant>(first).unwrap().health, 500);
    assert!(game.actor::<FinalBoss>(last).is_some() && game.actor::<FinalBoss>(first).is_none());

    game.destroy(first);
    let plain = game.make("Character");
    assert!(game.actor::<Combatant>(plain).is_none(), "its slot has nothing left of the boss");
    assert_eq!(game.said(), "");
}

#[test]
fn inherited_calls_and_those_of_components_cross_the_network() {
    let mut party = Party::host(|| project(register), "Flat?game=Lair").with(1);
    let client = &mut party.clients[0];
    let pawn = client.pawn();
    client.call_rpc(pawn, HURT, 25).and(client.call_rpc(pawn, CHARGE, 7)).unwrap();
    notes();
    party.run(20);
    assert_eq!(notes(), ["health is 875", "charge is 7"]);
}

#[test]
fn a_class_that_drops_its_parents_type_is_warned_of_and_its_dead_calls_fail() {
    let mut game = Game::new(
        project(|classes| {
            register(classes);
            classes.pawn::<Boss>("Careless", "Combatant");
            classes.pawn::<()>("Deliberate", "Combatant").replaces_parent();
        }),
        "Flat",
    );
    game.run(1);
    let said = game.said();
    assert!(
        said.contains("Careless has a type of its own")
            && said.contains("extends_parent")
            && !said.contains("Deliberate")
    );
    let actor = game.make("Deliberate");
    assert_eq!(game.call_rpc(actor, HURT, 1), Err(RpcError::Unknown("hurt")));
    assert_eq!(game.call_rpc(actor, CHARGE, 1), Ok(()));
}
