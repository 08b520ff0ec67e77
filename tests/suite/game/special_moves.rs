//! Special moves on one machine.

use proscenium::animation::{Animator, Montage};

use super::stage::*;

/// Its name, and its clip.
struct Stunt(&'static str, Option<Montage>);

impl SpecialMove for Stunt {
    fn montage(&self) -> Option<&Montage> {
        self.1.as_ref()
    }

    fn locks_input(&self) -> bool {
        self.0 == "Hold"
    }

    fn can_do_special_move(&self, world: &mut World, _: PawnId) -> bool {
        !(is_on("cannot") || is_on("the server cannot") && world.net_mode() != NetMode::Client)
    }

    fn can_owner_force(&self, _: &World, _: PawnId) -> bool {
        !is_on("no force")
    }

    fn can_override_move_with(&self, _: &World, _: PawnId, _: &str) -> bool {
        is_on("yields")
    }

    fn can_override_special_move(&self, _: &World, _: PawnId, _: &str) -> bool {
        is_on("overrides")
    }

    fn can_chain_move(&self, _: &World, _: PawnId, _: &str) -> bool {
        is_on("chains")
    }

    fn on_event(&self, _: &mut World, _: PawnId, event: &str) {
        note(event);
    }

    fn ended(&self, _: &mut World, _: PawnId, is_interrupted: bool) {
        note(format!("{} {}", self.0, if is_interrupted { "stopped" } else { "finished" }));
    }
}

pub const CORRECT: Rpc<()> = Rpc::server("correct");

/// Its pawns have `Hold` and `Wave`, which last, and the robot's `Roll` and `Mantle`.
pub fn acrobats() -> Project {
    let robot =
        proscenium::import::load_gltf_bytes("robot", include_bytes!("../../../assets/robot.glb"), &Default::default())
            .unwrap()
            .model;
    let mut project = project(move |classes| {
        let montage = |name| {
            Some(
                Montage::with_root_motion(robot.clip(name).unwrap(), robot.skeleton.find("Root").unwrap())
                    .with_event(0.0, "Start"),
            )
        };
        let stunts = [
            Stunt("Hold", None),
            Stunt("Wave", None),
            Stunt("Roll", montage("Roll")),
            Stunt("Mantle", montage("Mantle")),
        ];
        let model = Some(robot.clone().into());
        let class = classes
            .pawn::<()>("Acrobat", "Character")
            .defaults(|mesh: &mut CharacterMesh| mesh.model = model)
            .rpc(CORRECT, |this, ()| {
                this.as_pawn()
                    .controller(this.world)
                    .unwrap()
                    .client_to_server_do_special_move(this.world, Some("Wave"))
                    .unwrap();
            });
        stunts.into_iter().fold(class, |class, stunt| class.special_move(stunt.0, stunt));
        classes.variant("Circus", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Acrobat"));
    });
    project.config.classes.default_mode = "Circus".into();
    project
}

fn ask(game: &mut Game, name: &str) -> Result<MoveOutcome, MoveError> {
    game.player().do_special_move(game, name, false)
}

fn holding(switches: &[&'static str]) -> Game {
    switch_on(&[]);
    let mut game = Game::new(acrobats(), "");
    assert_eq!(ask(&mut game, "Hold"), Ok(MoveOutcome::Started));
    game.take_hook_log();
    switch_on(switches);
    game
}

// MOVE-1, MOVE-2, MOVE-3, MOVE-7, MOVE-8
#[test]
fn override_is_tested_first_then_chaining_and_else_the_request_is_rejected() {
    trace_hooks();
    let started = "Wave.can_do_special_move Hold.ended Wave.started";
    for (switches, outcome, hooks) in [
        (&["yields", "chains"][..], Ok(MoveOutcome::Started), started.to_owned()),
        (&["overrides", "chains"], Ok(MoveOutcome::Started), format!("Wave.can_override_special_move {started}")),
        (&["chains"], Ok(MoveOutcome::Pending), "Wave.can_override_special_move Wave.can_chain_move".into()),
        (&[], Err(MoveError::Rejected), "Wave.can_override_special_move Wave.can_chain_move".into()),
        (&["yields", "cannot"], Err(MoveError::Rejected), "Wave.can_do_special_move".into()),
    ] {
        let mut game = holding(switches);
        assert_eq!(ask(&mut game, "Wave"), outcome);
        assert_eq!(game.hooks().join(" "), format!("Acrobat.do_special_move Wave.can_override_move_with {hooks}"));
        assert_eq!(
            game.pawn().special_move(&game),
            Some(if outcome == Ok(MoveOutcome::Started) { "Wave" } else { "Hold" })
        );
    }
    let mut game = holding(&["cannot"]);
    assert_eq!(
        [ask(&mut game, "Hold"), ask(&mut game, "Fly")],
        [Err(MoveError::Rejected), Err(MoveError::Unknown("Fly".into()))]
    );
    game.hooks();
    let player = game.player();
    assert_eq!(player.do_special_move(&mut game, "Hold", true), Ok(MoveOutcome::Started));
    assert_eq!([(); 2].map(|()| player.end_special_move(&mut game)), [Ok(MoveOutcome::Ended), Ok(MoveOutcome::Idle)]);
    assert!(game.hooks().iter().all(|hook| !hook.contains("can_")));
}

// MOVE-3, MOVE-8, MOVE-9
#[test]
fn the_one_pending_slot_holds_the_latest_until_the_old_move_ends() {
    trace_hooks();
    let pending = |switches: &[&'static str]| {
        let mut game = holding(&["chains"]);
        ask(&mut game, "Roll").and(ask(&mut game, "Wave")).unwrap();
        assert_eq!(game.pawn().pending_special_move(&game), Some("Wave"));
        switch_on(switches);
        (game.pawn(), game)
    };
    for (switches, next) in [(&[][..], Some("Wave")), (&["cannot"], None)] {
        let (pawn, mut game) = pending(switches);
        pawn.end_special_move(&mut game).unwrap();
        assert_eq!((pawn.special_move(&game), pawn.pending_special_move(&game)), (next, None));
    }
    let (pawn, mut game) = pending(&["yields"]);
    ask(&mut game, "Roll").unwrap();
    assert_eq!(pawn.pending_special_move(&game), None);
    let (pawn, mut game) = pending(&[]);
    game.destroy(pawn.actor());
    let hooks = game.hooks();
    assert_eq!([times(&hooks, "Hold.ended"), times(&hooks, "started")], [1, 0]);
}

// CHAR-7
#[test]
fn root_motion_replaces_input_collides_fires_events_and_ends_with_its_clip() {
    let map = || floor().with(block([-9.0, 0.0, -9.0], [9.0, 1.2, -6.0]));
    let mut game = Game::new(acrobats().with_map("Test", map), "Test");
    game.run(1);
    let (pawn, animator) = (game.pawn(), game.find_component::<Animator>(game.pawn().actor()).unwrap());
    let clip = |game: &Game| game.component::<Animator>(animator).unwrap().playback().unwrap().clip.name().to_owned();
    assert_eq!(clip(&game), "Idle");
    switch_on(&["chains"]);
    ask(&mut game, "Roll").and(ask(&mut game, "Roll")).unwrap();
    game.run(1);
    game.walk(Vec3::X, 37);
    assert_at(game.place(), [0.0, 0.0, -4.2 * 38.0 / 39.0], 0.02);
    let own = game.component::<Animator>(animator).unwrap();
    assert!(
        clip(&game) == "Roll"
            && own.model_from_node(own.skeleton().find("Root").unwrap()).unwrap().translation.length() < 1e-5
    );
    game.run(60);
    assert_at(game.place(), [0.0, 0.0, -5.64], 0.02);
    assert_eq!((notes().join(", "), clip(&game)), (["Start, Effort, Roll finished"; 2].join(", "), "Idle".into()));

    ask(&mut game, "Mantle").unwrap();
    game.run(90);
    assert!(
        (game.place().y - 1.2).abs() < 0.01 && game.place().z < -6.3 && pawn.special_move(&game).is_none(),
        "{}",
        game.place()
    );
    let before = (ask(&mut game, "Hold"), game.place()).1;
    pawn.movement_mut(&mut game).unwrap().jump();
    game.walk(Vec3::X, 20);
    assert_eq!(game.place(), before);
}
