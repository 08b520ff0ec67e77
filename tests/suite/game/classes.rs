//! Classes, their defaults, and spawning from them.

use super::stage::*;

#[derive(Clone, Default)]
struct Other;
impl Actor for Other {}

fn world_with(register: impl FnOnce(&mut Classes)) -> Result<World, ClassError> {
    let (mut world, mut classes) = (World::without_scene(), Classes::default());
    world.log_hooks(true);
    register(&mut classes);
    world.register_classes(classes).map(|()| world)
}

// BOOT-4
#[test]
fn defaults_are_inherited_built_without_hooks_and_never_changed_by_an_instance() {
    let mut world = world_with(|classes| {
        classes.variant("Big", "Lamp").defaults(|prop: &mut Prop| prop.size *= 10.0);
        classes.actor::<Other>("Torch", "Lamp").defaults(|light: &mut Light| light.intensity += 1.0);
        let lamp =
            classes.actor::<Prop>("Lamp", "Actor").property("size", |prop: &mut Prop| &mut prop.size).set("size", 2);
        lamp.component(Light::point(Vec3::ONE, 5.0), xyz(0.0, 1.0, 0.0))
            .property("candela", |light: &mut Light| &mut light.intensity);
    })
    .unwrap();
    assert!(world.take_hook_log().iter().all(|call| call.hook == "build_defaults") && world.actor_count() == 0);
    let changed =
        world.spawn_class(SpawnClass::new("Big").set("candela", 9).with(|prop: &mut Prop| prop.size += 1.0)).unwrap();
    let [plain, torch] = ["Big", "Torch"].map(|class| world.spawn_class(SpawnClass::new(class)).unwrap());
    let candela = |actor| world.component::<Light>(world.find_component::<Light>(actor).unwrap()).unwrap().intensity;
    assert_eq!([changed, plain, torch].map(candela), [9.0, 5.0, 6.0]);
    assert_eq!([changed, plain].map(|actor| world.actor::<Prop>(actor).unwrap().size), [21.0, 20.0]);
    assert_eq!(world.class_defaults("Lamp").unwrap().get::<Prop>().unwrap().size, 2.0);
    assert!(world.is_a(torch, "Lamp") && !world.is_a(torch, "Big") && world.class_name(torch) == Some("Torch"));
}

#[test]
fn a_mistake_in_a_class_is_named() {
    let error = |register: fn(&mut Classes)| world_with(register).unwrap_err().to_string();
    assert!(
        error(|classes| _ = classes.variant("Door", "Acter"))
            .contains(r#"no class named "Acter"; the nearest is "Actor""#)
    );
    assert!(error(|classes| _ = classes.variant("Actor", "Actor")).contains("another has its name"));
    assert!(
        error(|classes| _ = classes.variant("Door", "Actor").set("tags", 1))
            .contains(r#"Door has no property named "tags"; the nearest is "tag""#)
    );
    assert!(error(|classes| _ = classes.mode::<Rules>("Mine", "Actor")).contains("Mine has no BaseMode"));
    let mismatched = project(|classes| _ = classes.actor::<Other>("Odd", "Rules"));
    assert!(
        Game::boot(mismatched, &launch(""), None)
            .err()
            .unwrap()
            .to_string()
            .contains("needs the function that registered Rules")
    );
}

// ACTOR-6
#[test]
fn a_spawn_fails_for_an_unknown_or_abstract_class_and_follows_its_policy_when_blocked() {
    use WhenBlocked::*;
    let mut world = world_with(|classes| {
        classes
            .variant("Thing", "Actor")
            .make_abstract()
            .component(Collider::solid(Shape::sphere(0.5)), Transform::IDENTITY);
        classes.variant("Ball", "Thing");
    })
    .unwrap();
    assert_eq!(world.spawn_class(SpawnClass::new("Thing")), Err(ClassError::Abstract("Thing")));
    assert!(
        matches!(world.spawn_class(SpawnClass::new("Bal")), Err(ClassError::UnknownClass { nearest: Some(name), .. }) if name == "Ball")
    );
    for (x, size) in [(0.0, 1.0), (100.0, 20.0)] {
        world
            .spawn(
                proscenium::world::Spawn::component(Collider::solid(Shape::cuboid(Vec3::splat(size))))
                    .at(xyz(x, 0.0, 0.0)),
            )
            .unwrap();
    }
    let mut moved_by = |x: f32, policy| {
        let ball = world.spawn_class(SpawnClass::new("Ball").at(xyz(x, 0.0, 0.0)).when_blocked(policy)).ok()?;
        let moved = world.position(ball).unwrap().distance(Vec3::X * x);
        world.destroy(ball).then_some(moved > 0.9)
    };
    let policies = [Spawn, AdjustOrSpawn, AdjustOrFail, Fail];
    assert_eq!(policies.map(|policy| moved_by(50.0, policy)), [Some(false); 4]);
    assert_eq!(policies.map(|policy| moved_by(0.0, policy)), [Some(false), Some(true), Some(true), None]);
    assert_eq!(policies.map(|policy| moved_by(100.0, policy)), [Some(false), Some(false), None, None]);
}
