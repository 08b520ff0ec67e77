//! Blend spaces, state machines, layers, montage slots and IK.

use std::sync::Arc;

use proscenium::{
    animation::*,
    asset::{Channel, Clip, Interpolation, Node, Property, Skeleton, Transform},
    glam::{Quat, Vec2, Vec3},
};

use crate::{animation::waving_model, support::*};

const HIPS: usize = 0;
const LEG: usize = 1;
const CHEST: usize = 2;
const ARM: usize = 3;

fn body() -> Animator {
    let parents = [None, Some(HIPS), Some(HIPS), Some(CHEST)];
    Animator::new(&Skeleton::new(parents.map(|parent| Node::new("", parent, Transform::IDENTITY)).into()).unwrap())
}

fn channel(node: usize, seconds: f32, [from, to]: [Vec3; 2]) -> Channel {
    let values = [from, to].map(<[f32; 3]>::from).concat();
    Channel::new(node, Property::Translation, Interpolation::Linear, [0.0, seconds].into(), values).unwrap()
}

/// The nodes go from the origin to a point.
fn slide(nodes: &[usize], seconds: f32, to: Vec3) -> Arc<Clip> {
    Clip::new("", nodes.iter().map(|&node| channel(node, seconds, [Vec3::ZERO, to])).collect())
}

fn hold(nodes: &[usize], at: Vec3) -> Arc<Clip> {
    Clip::new("", nodes.iter().map(|&node| channel(node, 1.0, [at; 2])).collect())
}

fn playing(layers: impl Into<Vec<Layer>>) -> Animator {
    let mut animator = body();
    animator.set_graph(Some(&AnimationGraph::new(layers).unwrap())).unwrap();
    animator
}

fn place(animator: &mut Animator, node: usize) -> Vec3 {
    animator.update();
    animator.model_from_node(node).unwrap().translation.into()
}

#[track_caller]
fn assert_at(animator: &mut Animator, node: usize, expected: [f32; 3]) {
    let found = place(animator, node);
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} is not {expected:?}");
}

#[test]
fn clips_of_different_lengths_blend_in_step_and_line_up_at_an_event() {
    // Each shows its own phase on an axis of its own.
    let (walk, run) = (slide(&[LEG], 2.0, Vec3::X), slide(&[LEG], 1.0, Vec3::Y));
    let mut animator =
        playing([Layer::new("Base").looping("Move", BlendSpace::line("speed", [(2.0, &walk), (6.0, &run)]).unwrap())]);
    animator.set_parameter("speed", 3.0).unwrap();
    animator.advance(1.75 * 1.4);
    assert_at(&mut animator, LEG, [0.75 * 0.4, 0.25 * 0.4, 0.0]);
    animator.set_parameter("speed", 60.0).unwrap();
    assert_at(&mut animator, LEG, [0.0, 0.4, 0.0]);

    let late = Clip::with_events("", vec![channel(LEG, 1.0, [Vec3::ZERO, Vec3::Y])], vec![(0.75, "Step".into())]);
    let space = BlendSpace::line("speed", [(-1.0, &walk), (1.0, &late)]).unwrap().synced_at("Step");
    let mut animator = playing([Layer::new("Base").looping("Move", space)]);
    animator.advance(0.75);
    assert_at(&mut animator, LEG, [0.5 * 0.5, 0.5 * 0.25, 0.0]);
}

#[test]
fn a_plane_gives_each_clip_alone_at_its_point_and_no_jump_between() {
    let points = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::new(0.3, -2.0)];
    let clips = points.map(|point| hold(&[LEG], point.extend(1.0)));
    let space = BlendSpace::plane(["x", "y"], points.into_iter().zip(&clips)).unwrap();
    let mut animator = playing([Layer::new("Base").looping("Move", space)]);
    let mut at = |point: Vec2| {
        animator.set_parameter("x", point.x).and(animator.set_parameter("y", point.y)).unwrap();
        place(&mut animator, LEG)
    };
    points.into_iter().for_each(|point| assert!(at(point).abs_diff_eq(point.extend(1.0), 1e-5)));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let point = Vec2::new(random.f32(), random.f32()) * 6.0 - 3.0;
        assert!((at(point).z - 1.0).abs() < 1e-5, "the weights sum to 1");
        assert!(at(point).distance(at(point + 0.001)) < 0.01);
    }
}

#[test]
fn a_state_machine_fades_when_its_tests_hold() {
    let layer = Layer::new("Base")
        .looping("Idle", &hold(&[LEG], Vec3::X))
        .looping("Fall", &hold(&[LEG], Vec3::Y))
        .once("Land", &slide(&[LEG], 1.0, Vec3::Z))
        .transition_to("Fall", 0.4, &[When::Above("falling", 0.5)])
        .transition("Fall", "Land", 0.0, &[When::Below("falling", 0.5)])
        .transition("Land", "Idle", 0.0, &[When::Finished]);
    let mut animator = playing([layer]);
    let mut step = |falling: f32, seconds: f32, state: &str, leg: [f32; 3]| {
        animator.set_parameter("falling", falling).unwrap();
        animator.advance(seconds);
        assert_eq!(animator.state("Base"), Some(state));
        assert_at(&mut animator, LEG, leg);
    };
    step(0.0, 5.0, "Idle", [1.0, 0.0, 0.0]);
    step(1.0, 0.1, "Fall", [0.75, 0.25, 0.0]);
    step(1.0, 0.2, "Fall", [0.25, 0.75, 0.0]);
    step(0.0, 0.5, "Land", [0.0, 0.0, 0.5]);
    step(0.0, 0.7, "Land", [0.0, 0.0, 1.0]);
    step(0.0, 0.0, "Idle", [1.0, 0.0, 0.0]);
}

#[test]
fn a_montage_in_a_masked_slot_leaves_the_legs_walking_and_an_additive_layer_adds() {
    let lean = Layer::new("Lean").additive(&hold(&[ARM], Vec3::Z)).looping("On", &hold(&[ARM], Vec3::Z * 3.0));
    let mut animator = playing([Layer::new("Upper").masked(CHEST, 1.0), lean]);
    animator.play(Playback::looping(&slide(&[LEG, ARM], 10.0, Vec3::X * 10.0))).unwrap();
    animator.set_layer_weight("Lean", 0.5).unwrap();
    let reload = Montage::new(&hold(&[LEG, ARM], Vec3::Y));
    animator.play_montage(&reload.clone().in_slot("Upper"), 0.5).unwrap();
    for (seconds, leg, arm) in
        [(0.25, 0.25, [0.125, 0.5]), (0.5, 0.75, [0.0, 1.0]), (0.25, 1.0, [0.5, 0.5]), (1.0, 2.0, [2.0, 0.0])]
    {
        animator.advance(seconds);
        assert_at(&mut animator, LEG, [leg, 0.0, 0.0]);
        assert_at(&mut animator, ARM, [arm[0], arm[1], 1.0]);
    }
    animator.play_montage(&reload, 0.0).unwrap();
    assert_at(&mut animator, LEG, [0.0, 1.0, 0.0]);
    animator.stop_montage(None).unwrap();
    assert_at(&mut animator, LEG, [2.0, 0.0, 0.0]);
}

#[test]
fn a_limb_reaches_its_target_from_any_pose_and_a_head_turns_within_its_limit() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    for _ in 0..200 {
        let mut node = |parent, length: f32| {
            Node::new(
                "",
                parent,
                Transform::from_xyz(0.0, length, 0.0).with_rotation(Quat::from_scaled_axis(vector() * 2.0)),
            )
        };
        let mut nodes = vec![node(None, 0.0), node(Some(0), 0.0), node(Some(1), 0.5), node(Some(2), 0.4)];
        nodes[0].rest.scale = Vec3::splat(2.0);
        let (mut animator, target, pole) =
            (Animator::new(&Skeleton::new(nodes).unwrap()), vector() * 1.5, vector() * 3.0);
        animator.set_ik(3, Some(Ik::two_bone(target, pole))).unwrap();
        assert!(place(&mut animator, 3).distance(target.clamp_length(0.2, 1.8)) < 5e-3);
        assert!(place(&mut animator, 2).reject_from(target).dot(pole.reject_from(target)) > -5e-3);
    }

    let mut animator = body();
    for (goal, angle) in
        [(Ik::look_at(Vec3::X, Vec3::Z, 3.0), 90.0), (Ik::look_at(Vec3::X, Vec3::Z, 1.0).with_weight(0.5), 28.65f32)]
    {
        animator.set_ik(CHEST, Some(goal)).unwrap();
        animator.update();
        let gaze = animator.model_from_node(ARM).unwrap().transform_vector3(Vec3::Z);
        assert!(gaze.abs_diff_eq(Quat::from_rotation_y(angle.to_radians()) * Vec3::Z, 1e-3), "{gaze}");
    }
}

#[test]
fn mistakes_are_named() {
    let (clip, mut animator) = (hold(&[9], Vec3::X), playing([Layer::new("Upper")]));
    let errors = [
        AnimationGraph::new([Layer::new("").empty("Off").transition_to("On", 0.0, &[])]).err(),
        BlendSpace::line("x", [(1.0, &clip), (1.0, &clip)]).err(),
        animator.set_parameter("sped", 1.0).err(),
        animator.play_montage(&Montage::new(&hold(&[0], Vec3::X)).in_slot("Uper"), 0.0).err(),
        animator.set_ik(LEG, Some(Ik::two_bone(Vec3::X, Vec3::Y))).err(),
        animator
            .set_graph(Some(&AnimationGraph::new([Layer::new("").looping("", &clip)]).unwrap()))
            .err()
            .map(Into::into),
    ];
    let causes = [
        "state named \"On\"",
        "point of its own",
        "parameter named \"sped\"",
        "layer named \"Uper\"",
        "grandparent",
        "no node 9",
    ];
    errors
        .into_iter()
        .zip(causes)
        .for_each(|(error, cause)| assert!(error.unwrap().to_string().contains(cause), "{cause}"));
}

#[test]
fn a_world_plays_a_graph_and_draws_its_pose() {
    let (mut rig, model) = (Rig::new(), waving_model());
    let actor = rig.world.spawn_model(&model, at(0.0, 0.0)).unwrap();
    let layer = Layer::new("").empty("Rest").once("Wave", &model.clips[0]).transition_to(
        "Wave",
        0.0,
        &[When::Above("go", 0.0)],
    );
    rig.world
        .component_mut::<Animator>(actor)
        .unwrap()
        .set_graph(Some(&AnimationGraph::new([layer]).unwrap()))
        .unwrap();
    for (go, colors) in [(0.0, [WHITE, BLACK]), (1.0, [BLACK, WHITE])] {
        rig.world.component_mut::<Animator>(actor).unwrap().set_parameter("go", go).unwrap();
        (0..3).for_each(|_| rig.world.tick(0.5));
        assert_eq!(rig.colors([(0.0, 1.9), (1.9, 1.9)]), colors);
    }
}
