//! What an AI sees and hears.

use super::stage::*;

#[derive(Clone, Default)]
struct Guard;
impl Actor for Guard {}

impl Controller for Guard {
    fn on_stimulus(_: &mut ThisActor<'_, Self>, stimulus: Stimulus) {
        note(match stimulus {
            Stimulus::Seen(_, at) => format!("seen {:.0} {:.0}", at.x, at.z),
            Stimulus::Lost(_, at) => format!("lost {:.0} {:.0}", at.x, at.z),
            Stimulus::Heard(_, at) => format!("heard {:.0} {:.0}", at.x, at.z),
            _ => unreachable!(),
        });
    }
}

#[test]
fn a_guard_sees_what_is_ahead_near_and_not_hidden_and_hears_what_is_loud_enough() {
    let register = |classes: &mut Classes| {
        _ = classes.controller::<Guard>("Guard", "AiController").component(Senses::default(), Transform::IDENTITY)
    };
    let map = || floor().with(start("", xyz(0.0, 0.0, 9.0))).with(block([3.0, 0.0, -6.0], [9.0, 3.0, -5.0]));
    let mut game = Game::new(project(register).with_map("Test", map), "Test");
    let (guard, body, player) = (game.make("Guard"), game.make("Character"), game.pawn());
    let (controller, pawn) = (ControllerId::of(&game, guard).unwrap(), PawnId::of(&game, body).unwrap());
    controller.possess(&mut game, pawn);
    let places: [([f32; 2], &[&str]); 7] = [
        ([0.0, 9.0], &[]),
        ([0.0, -40.0], &[]),
        ([8.0, -9.0], &[]),
        ([1.0, -9.0], &["seen 1 -9"]),
        ([2.0, 9.0], &[]),
        ([8.0, -9.0], &["lost 2 9"]),
        ([-5.0, -5.0], &["seen -5 -5"]),
    ];
    for ([x, z], expected) in places {
        game.set_translation(player, Vec3::new(x, 0.0, z)).unwrap();
        game.run(15);
        assert_eq!(notes(), expected, "at {x} {z}");
    }
    assert_eq!(
        game.component::<Senses>(game.find_component::<Senses>(guard).unwrap()).unwrap().seen()[0].0,
        player.actor()
    );
    for (source, z, loudness) in [(player.actor(), 25.0, 1.0), (player.actor(), 26.0, 2.0), (body, 1.0, 1.0)] {
        game.make_noise(source, Vec3::Z * z, loudness);
    }
    game.destroy(player.actor());
    game.run(15);
    assert_eq!(notes(), ["heard 0 26", "lost -5 -5"]);
}
