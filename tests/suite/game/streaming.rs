//! Sublevels.

use proscenium::render::Backend;

use super::stage::*;
use crate::support::options;

/// Its wing has a prop, and ten blocks of three components each.
fn with_wing(budget: usize) -> Game {
    let wing = || {
        (0..10).fold(Map::default().with(prop(1.0)), |map, x| {
            map.with(block([x as f32, 0.0, 0.0], [x as f32 + 1.0, 1.0, 1.0]))
        })
    };
    let home =
        || floor().with_sublevel(Sublevel::new("Wing").at(xyz(0.0, 5.0, 0.0))).with_sublevel(Sublevel::new("Lost"));
    let mut project = plain().with_map("Home", home).with_map("Wing", wing);
    project.config.streaming_budget = budget;
    let renderer =
        Renderer::new(&options(|options| (options.backend, options.frame_lag) = (Backend::Noop, false))).unwrap();
    Game::boot(project, &launch("Home"), Some(renderer)).unwrap()
}

fn meshes(game: &mut Game) -> u64 {
    game.engine.renderer().unwrap().stats().static_meshes - 1
}

fn collides(game: &mut Game) -> bool {
    game.cast_ray(Vec3::new(9.5, 9.0, 0.5), Vec3::new(9.5, 4.0, 0.5), Query::default()).is_some()
}

// STREAM-1, STREAM-2, PROXY-8, PROXY-11
#[test]
fn a_loaded_level_is_dormant_and_a_shown_one_registers_within_its_budget() {
    trace_hooks();
    for budget in [0, 6] {
        let mut game = with_wing(budget);
        game.stream_level("Wing", LevelState::Loaded).unwrap();
        game.run_until(|world| world.level_state("Wing") == Some(LevelState::Loaded));
        game.run(3);
        let prop = game.first("Prop");
        assert_eq!((meshes(&mut game), collides(&mut game), game.actor::<Prop>(prop).unwrap().ticks), (0, false, 0));

        game.stream_level("Wing", LevelState::Visible).unwrap();
        let mut frames = 0;
        while game.level_state("Wing") != Some(LevelState::Visible) {
            let before = (meshes(&mut game), game.hooks()).0;
            game.run(1);
            frames += 1;
            assert!(meshes(&mut game) - before <= 2 && frames < 40);
        }
        assert_order(
            &game.hooks(),
            "Prop.pre_initialize_components Prop.post_initialize_components Prop.begin_play Event.level_shown",
        );
        assert!(frames >= 5 && meshes(&mut game) == 10 && collides(&mut game));
    }
}

// STREAM-2, STREAM-3
#[test]
fn hiding_keeps_state_unloading_drops_it_and_the_latest_request_wins() {
    trace_hooks();
    let mut game = with_wing(4);
    let flushed = |game: &mut Game, state| {
        game.stream_level("Wing", state).unwrap();
        game.flush_streaming();
        assert_eq!(game.level_state("Wing"), Some(state));
        game.run(2);
        game.hooks()
    };
    flushed(&mut game, LevelState::Visible);
    let prop = game.first("Prop");
    assert_order(&flushed(&mut game, LevelState::Loaded), "Prop.end_play Collider.on_unregister Event.level_hidden");
    assert_eq!((meshes(&mut game), collides(&mut game)), (0, false));
    assert_eq!(times(&flushed(&mut game, LevelState::Visible), "Prop.begin_play"), 1);
    let own = game.actor::<Prop>(prop).unwrap();
    assert_eq!((own.ticks, &own.ends[..]), (4, &[EndPlayReason::RemovedFromWorld][..]));
    flushed(&mut game, LevelState::Unloaded);
    assert!(!game.is_alive(prop));

    let (mut random, before) = (fastrand::Rng::with_seed(2), game.actor_count());
    for _ in 0..200 {
        game.stream_level(
            "Wing",
            random
                .choice([LevelState::Unloaded, LevelState::Loaded, LevelState::Visible, LevelState::Visible])
                .unwrap(),
        )
        .unwrap();
        game.run(random.usize(..8));
    }
    let hooks = [game.hooks(), flushed(&mut game, LevelState::Unloaded)].concat();
    assert_eq!(
        (game.actor_count(), meshes(&mut game), times(&hooks, "Prop.begin_play")),
        (before, 0, times(&hooks, "Prop.end_play"))
    );

    assert_eq!(game.stream_level("Wnig", LevelState::Visible).unwrap_err().nearest.as_deref(), Some("Wing"));
    game.stream_level("Lost", LevelState::Visible).unwrap();
    game.run(2);
    game.assert_said(r#"no map named "Lost""#);
}
