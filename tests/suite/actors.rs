//! The life cycle of actors and components.

use proscenium::{
    asset::{Material, Transform},
    glam::{Quat, Vec3},
    world::{
        Actor, ActorId, Component, EndPlayReason, SceneComponent, Spawn, StaticMesh, ThisActor, ThisComponent, World,
        WorldError,
    },
};

use crate::support::*;

type Act = fn(&mut World, ActorId);

/// Does something in one of its hooks.
#[derive(Default)]
struct Hero {
    acts: Option<(&'static str, Act)>,
    value: u32,
    value_at_construction: u32,
    reasons: std::rc::Rc<std::cell::RefCell<Vec<EndPlayReason>>>,
}

impl Hero {
    fn acting(hook: &'static str, act: Act) -> Spawn<Self, SceneComponent> {
        Spawn::actor(Self { acts: Some((hook, act)), ..Self::default() })
    }

    fn act(this: &mut ThisActor<'_, Self>, hook: &str) {
        if let Some((_, act)) = this.acts.filter(|(when, _)| *when == hook) {
            act(this.world, this.id());
            // It can still be reached, whatever the act did.
            this.value += 1;
        }
    }
}

macro_rules! acting_hooks {
    ($($hook:ident),*) => {$(
        fn $hook(this: &mut ThisActor<'_, Self>) {
            Self::act(this, stringify!($hook));
        }
    )*};
}

impl Actor for Hero {
    acting_hooks!(
        pre_register_all_components,
        post_actor_created,
        pre_initialize_components,
        post_initialize_components,
        begin_play,
        destroyed
    );

    fn create_components(this: &mut ThisActor<'_, Self>) {
        this.world.add_component(this.id(), Sword { is_eager: true }, Transform::IDENTITY).unwrap();
    }

    fn on_construction(this: &mut ThisActor<'_, Self>) {
        this.value_at_construction = this.value;
        Self::act(this, "on_construction");
    }

    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        Self::act(this, "tick");
    }

    fn end_play(this: &mut ThisActor<'_, Self>, reason: EndPlayReason) {
        this.reasons.borrow_mut().push(reason);
        Self::act(this, "end_play");
    }
}

struct Sword {
    is_eager: bool,
}

impl Component for Sword {
    fn auto_activate(&self) -> bool {
        self.is_eager
    }

    fn wants_initialize_component(&self) -> bool {
        self.is_eager
    }

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        assert!(this.world.is_registered(this.id()) && this.world.is_alive(this.actor()));
    }
}

const STEPS: [&str; 5] = [
    "post_spawn_initialize",
    "register_all_components",
    "incremental_register_components",
    "register_component_with_world",
    "execute_register_events",
];

pub fn logging(mut world: World) -> World {
    world.log_hooks(true);
    world
}

/// The hooks of heroes and swords, without the engine's own steps.
fn hooks(world: &mut World) -> Vec<String> {
    let log = world
        .take_hook_log()
        .into_iter()
        .filter(|call| ["Hero", "Sword"].contains(&call.class) && !STEPS.contains(&call.hook));
    log.map(|call| format!("{}.{}", call.class, call.hook)).collect()
}

const CREATION: [&str; 4] =
    ["Hero.create_components", "Hero.pre_register_all_components", "Sword.on_register", "Hero.post_actor_created"];
const INITIALIZATION: [&str; 4] = [
    "Hero.pre_initialize_components",
    "Sword.activate",
    "Sword.initialize_component",
    "Hero.post_initialize_components",
];
const CONSTRUCTION: [&str; 1] = ["Hero.on_construction"];
const BEGINNING: [&str; 2] = ["Sword.begin_play", "Hero.begin_play"];

// ACTOR-1, ACTOR-2, ACTOR-3
#[test]
fn spawning_runs_the_hooks_in_order() {
    let mut world = logging(World::without_scene());
    let owner = world.spawn(Spawn::actor(())).unwrap();
    let hero = world.spawn(Spawn::actor(Hero::default()).at(at(1.0, 2.0)).owned_by(owner)).unwrap();
    assert_eq!(hooks(&mut world), [&CREATION[..], &CONSTRUCTION, &INITIALIZATION, &BEGINNING].concat());
    assert_eq!((world.transform(hero), world.owner(hero)), (Ok(at(1.0, 2.0)), Some(owner)));

    world.spawn(Spawn::actor(Hero::default()).placed()).unwrap();
    assert_eq!(hooks(&mut world)[3], "Hero.post_load");
}

// PROXY-8, PROXY-9, ACTOR-1
#[test]
fn a_spawned_primitive_reaches_the_scene_by_the_specified_steps() {
    let mut rig = Rig::noop();
    rig.world.log_hooks(true);
    let mesh = || Spawn::component(StaticMesh::new(&cube(), Material::default()));
    rig.world.spawn(mesh()).unwrap();
    let steps = |world: &mut World| world.take_hook_log().into_iter().map(|call| call.hook).collect::<Vec<_>>();
    let expected = [
        "post_spawn_initialize",
        "register_all_components",
        "pre_register_all_components",
        "incremental_register_components",
        "register_component_with_world",
        "execute_register_events",
        "on_register",
        "create_render_state",
    ];
    assert_eq!(steps(&mut rig.world)[1..9], expected);
    rig.world.spawn_batch([mesh(), mesh()]).unwrap();
    steps(&mut rig.world);
    assert_eq!(rig.frame().added, 3);
    assert_eq!(steps(&mut rig.world), ["add_primitive", "add_primitive", "add_primitive", "batch_add_primitives"]);
}

// ACTOR-2, ACTOR-4
#[test]
fn a_component_added_later_catches_up() {
    let mut world = logging(World::without_scene());
    let actor = world.spawn(Spawn::actor(())).unwrap();
    let eager = world.add_component(actor, Sword { is_eager: true }, Transform::IDENTITY).unwrap();
    assert_eq!(
        hooks(&mut world),
        ["Sword.on_register", "Sword.activate", "Sword.initialize_component", "Sword.begin_play"]
    );
    let lazy = world.add_component(actor, Sword { is_eager: false }, Transform::IDENTITY).unwrap();
    assert_eq!(hooks(&mut world), ["Sword.on_register", "Sword.begin_play"]);
    assert!(world.is_active(eager) && !world.is_active(lazy));

    world.destroy_component(eager).unwrap();
    assert_eq!(hooks(&mut world), ["Sword.end_play", "Sword.uninitialize_component", "Sword.on_unregister"]);
    assert_eq!(world.find_component::<Sword>(actor), Some(lazy));
    let root = world.components(actor).next().unwrap();
    assert_eq!(world.destroy_component(root), Err(WorldError::RootComponent));
}

// ACTOR-3, PROXY-11
#[test]
fn registering_goes_parents_first_and_in_steps() {
    let mut rig = Rig::noop();
    let (mesh, material) = (cube(), std::sync::Arc::new(Material::default()));
    let actor = rig.world.spawn(Spawn::actor(())).unwrap();
    rig.world.unregister_all_components(actor).unwrap();
    let [child, parent, other] = [(); 3]
        .map(|()| rig.world.add_component(actor, StaticMesh::new(&mesh, &material), Transform::IDENTITY).unwrap());
    rig.world.attach(child, parent).unwrap();
    assert_eq!(rig.world.incremental_register_components(actor, 2), Ok(false));
    assert_eq!([child, parent, other].map(|component| rig.world.is_registered(component)), [false, true, false]);
    assert_eq!(rig.frame().added, 1);
    assert_eq!(rig.world.incremental_register_components(actor, 2), Ok(true));
    assert_eq!(rig.frame().added, 2);
}

// ACTOR-4, LOAD-10
#[test]
fn a_loading_world_holds_its_actors_back() {
    let mut world = logging(World::without_scene().loading());
    let spawn_another: Act = |world, _| _ = world.spawn(Spawn::actor(Hero::default()));
    world.spawn(Hero::acting("post_initialize_components", spawn_another)).unwrap();
    let doomed = world.spawn(Spawn::actor(Hero::default())).unwrap();
    assert_eq!(hooks(&mut world), [&CREATION[..], &CONSTRUCTION].concat().repeat(2));
    world.destroy(doomed);
    assert_eq!(hooks(&mut world), ["Hero.destroyed", "Sword.on_unregister"], "no end_play without begin_play");

    world.initialize_actors_for_play();
    assert_eq!(hooks(&mut world), [&INITIALIZATION[..], &CREATION, &CONSTRUCTION, &INITIALIZATION].concat());
    world.tick(0.1);
    assert_eq!(hooks(&mut world), [""; 0], "nothing ticks before its begin_play");
    world.begin_play();
    assert_eq!(hooks(&mut world), BEGINNING.repeat(2));
}

// ACTOR-5
#[test]
fn a_deferred_spawn_waits_and_its_values_are_seen() {
    let mut world = logging(World::without_scene());
    let hero = world.spawn_deferred(Spawn::actor(Hero::default())).unwrap();
    world.tick(0.1);
    assert_eq!(hooks(&mut world), CREATION);
    world.actor_mut::<Hero>(hero).unwrap().value = 7;
    world.finish_spawning(hero).unwrap();
    assert_eq!(hooks(&mut world), [&CONSTRUCTION[..], &INITIALIZATION, &BEGINNING].concat());
    assert_eq!(world.actor::<Hero>(hero).unwrap().value_at_construction, 7);
    assert_eq!(world.finish_spawning(hero), Err(WorldError::NotDeferred));
}

// ACTOR-6
#[test]
fn spawning_fails_in_a_dying_world() {
    let mut world = World::without_scene();
    let hero =
        Hero::acting("end_play", |world, _| assert_eq!(world.spawn(Spawn::actor(())), Err(WorldError::TearingDown)));
    let hero = world.spawn(hero).unwrap();

    // ACTOR-8
    let reasons = world.actor::<Hero>(hero).unwrap().reasons.clone();
    world.tear_down(EndPlayReason::Quit, None);
    assert_eq!(*reasons.borrow(), [EndPlayReason::Quit]);
}

// ACTOR-7, ACTOR-8
#[test]
fn destroying_runs_the_hooks_in_order_and_handles_read_empty() {
    let mut world = logging(World::without_scene());
    let hero = world.spawn(Spawn::actor(Hero::default()).at(at(5.0, 0.0))).unwrap();
    let (sword, reasons) =
        (world.find_component::<Sword>(hero).unwrap(), world.actor::<Hero>(hero).unwrap().reasons.clone());
    let rider = world.spawn(Spawn::component(Sword { is_eager: false }).at(at(0.0, 1.0))).unwrap();
    world.attach(rider, sword).unwrap();
    hooks(&mut world);
    assert!(world.destroy(hero) && !world.destroy(hero));
    let expected = [
        "Hero.end_play",
        "Sword.end_play",
        "Sword.uninitialize_component",
        "Hero.destroyed",
        "Sword.detach",
        "Sword.on_unregister",
    ];
    assert_eq!(hooks(&mut world), expected);
    assert_eq!(*reasons.borrow(), [EndPlayReason::Destroyed]);
    assert_eq!((world.parent(rider), world.transform(rider)), (None, Ok(at(5.0, 1.0))));

    // Its slots are taken again, and its handles stay empty.
    let next = world.spawn(Spawn::actor(Hero::default())).unwrap();
    assert!(world.actor::<Hero>(hero).is_none() && world.component::<Sword>(sword).is_err());
    assert_eq!(world.actors().collect::<Vec<_>>(), [next, rider]);
}

// ACTOR-7, ACTOR-8
#[test]
fn an_actor_can_destroy_itself_from_any_hook() {
    let before_play = [
        "pre_register_all_components",
        "post_actor_created",
        "on_construction",
        "pre_initialize_components",
        "post_initialize_components",
    ];
    for hook in before_play.into_iter().chain(["begin_play", "tick", "end_play", "destroyed"]) {
        let mut world = logging(World::without_scene());
        let hero = world.spawn(Hero::acting(hook, |world, this| _ = world.destroy(this))).unwrap();
        world.tick(0.1);
        world.destroy(hero);
        world.tick(0.1);
        let log = hooks(&mut world);
        let count = |name: &str| log.iter().filter(|call| *call == name).count();
        let plays = usize::from(!before_play.contains(&hook));
        assert_eq!(
            [count("Hero.begin_play"), count("Hero.end_play"), count("Sword.end_play"), count("Hero.destroyed")],
            [plays, plays, plays, 1],
            "{hook}"
        );
        assert_eq!(count("Sword.on_register"), count("Sword.on_unregister"), "{hook}");
        assert!(
            log.iter().skip_while(|call| *call != "Hero.destroyed").skip(1).all(|call| call == "Sword.on_unregister"),
            "{hook}: {log:?}"
        );
        assert_eq!(world.actor_count(), 0);
    }
}

// ACTOR-9
#[test]
fn transforms_compose_and_cycles_are_refused() {
    let mut world = World::without_scene();
    let turned = at(1.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians())).with_scale(Vec3::splat(2.0));
    let [top, middle, bottom] =
        [turned, at(1.0, 0.0), at(0.0, 1.0)].map(|place| world.spawn(Spawn::actor(()).at(place)).unwrap());
    world.attach(bottom, middle).and(world.attach(middle, top)).unwrap();
    assert!(world.world_transform(bottom).unwrap().translation.abs_diff_eq([-1.0, 2.0, 0.0].into(), 1e-5));
    assert_eq!(
        [world.attach(top, bottom), world.attach(top, top)],
        [Err(WorldError::AttachmentCycle), Err(WorldError::AttachmentCycle)]
    );
    let before = world.world_transform(bottom).unwrap();
    world.detach(bottom).unwrap();
    world.set_translation(top, Vec3::splat(9.0)).unwrap();
    assert!(world.world_transform(bottom).unwrap().abs_diff_eq(before, 1e-5));
}
