//! Clips, fades and poses, by number and by pixel.

use std::{f32::consts::PI, sync::Arc};

use proscenium::{
    animation::{Animator, Playback, posed_bounds},
    asset::{
        AssetError, Channel, Clip, Influences, Interpolation, Mesh, MeshPart, Model, Node, Part, PartKind, Property,
        Skeleton, Skin, Transform,
    },
    glam::{Affine3A, Quat, Vec3},
    world::{Spawn, StaticMesh},
};

use crate::support::*;

/// One metre wide and two tall, from the origin up. Joint 0 holds its foot, and joint 1 its top.
pub fn two_joint_strip() -> Arc<Mesh> {
    let mut data = square(1.0).data().clone().transformed(at(0.0, 1.0).with_scale(Vec3::new(1.0, 2.0, 1.0)));
    let influences = data
        .positions
        .iter()
        .map(|position| Influences { joints: [(position.y > 1.0).into(), 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
    data.influences = vec![influences.collect()];
    Mesh::new(data).unwrap()
}

fn clip(node: usize, property: Property, interpolation: Interpolation, times: &[f32], values: &[f32]) -> Arc<Clip> {
    Clip::new("clip", vec![Channel::new(node, property, interpolation, times.into(), values.into()).unwrap()])
}

/// The strip, with a clip in which its joint "Tip" goes 2 m to the right in a second.
pub fn waving_model() -> Model {
    let skeleton =
        Skeleton::new(vec![Node::new("Tip", Some(1), at(0.0, 2.0)), Node::new("Root", None, at(0.0, 0.0))]).unwrap();
    let mut part = MeshPart::new(two_joint_strip(), [Arc::new(unlit(WHITE))]);
    part.skin = Some(Skin::new([(1, Affine3A::IDENTITY), (0, at(0.0, -2.0).into())]));
    let mut model = Model::new(skeleton, vec![Part::new(1, PartKind::Mesh(part))]);
    model.clips.push(clip(
        0,
        Property::Translation,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[0.0, 2.0, 0.0, 2.0, 2.0, 0.0],
    ));
    model
}

fn one_node() -> Animator {
    let mut node = Node::new("Node", None, Transform::IDENTITY);
    node.morph_weights = vec![0.25, 0.25];
    Animator::new(&Skeleton::new(vec![node]).unwrap())
}

fn posed_at(clip: &Arc<Clip>, time: f32) -> Animator {
    let mut animator = one_node();
    animator.play(Playback::once(clip).starting_at(time)).unwrap();
    animator.update();
    animator
}

fn x_after(animator: &mut Animator, seconds: f32) -> f32 {
    animator.advance(seconds);
    animator.update();
    animator.model_from_node(0).unwrap().translation.x
}

fn along_x(interpolation: Interpolation, times: &[f32], xs: &[f32]) -> Arc<Clip> {
    clip(0, Property::Translation, interpolation, times, &xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
}

#[test]
fn the_three_interpolations() {
    let samples = |clip: Arc<Clip>| [0.0, 1.5, 2.0, 3.0, 9.0].map(|time| x_after(&mut posed_at(&clip, time), 0.0));
    assert_eq!(samples(along_x(Interpolation::Step, &[1.0, 3.0], &[2.0, 6.0])), [2.0, 2.0, 2.0, 6.0, 6.0]);
    assert_eq!(samples(along_x(Interpolation::Linear, &[1.0, 3.0], &[2.0, 6.0])), [2.0, 3.0, 4.0, 6.0, 6.0]);
    // These are the values and slopes of t³, which a cubic reproduces exactly.
    assert_eq!(
        samples(along_x(Interpolation::CubicSpline, &[1.0, 3.0], &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0])),
        [1.0, 3.375, 8.0, 27.0, 27.0]
    );
}

#[test]
fn rotations_take_the_short_arc_at_an_even_pace() {
    let keys = [Quat::IDENTITY, -Quat::from_rotation_z(PI * 2.0 / 3.0)].map(|key| key.to_array());
    let turn = clip(0, Property::Rotation, Interpolation::Linear, &[0.0, 1.0], keys.as_flattened());
    assert!(posed_at(&turn, 0.25).model_from_node(0).unwrap().abs_diff_eq(Affine3A::from_rotation_z(PI / 6.0), 1e-4));
}

#[test]
fn morph_weights_come_from_rest_then_clips_then_code() {
    assert_eq!(one_node().morph_weights(0), [0.25, 0.25]);
    let mut animator =
        posed_at(&clip(0, Property::MorphWeights, Interpolation::Linear, &[0.0, 1.0], &[0.0, 1.0, 1.0, 0.0]), 0.25);
    assert_eq!(animator.morph_weights(0), [0.25, 0.75]);
    animator.pose_morph_weights(0, &[1.0]).unwrap();
    animator.update();
    assert_eq!(animator.morph_weights(0), [1.0, 0.75]);
}

#[test]
fn clips_loop_hold_and_cross_fade() {
    let (ramp, far) =
        (along_x(Interpolation::Linear, &[0.0, 1.0], &[0.0, 1.0]), along_x(Interpolation::Step, &[0.0], &[10.0]));
    let mut animator = one_node();
    animator.play(Playback::once(&ramp)).unwrap();
    assert!(x_after(&mut animator, 1.25) == 1.0 && !animator.is_playing());
    animator.play(Playback::looping(&ramp).with_speed(-1.0)).unwrap();
    assert_eq!(x_after(&mut animator, 1.25), 0.75);
    animator.cross_fade(Playback::once(&far), 1.0).unwrap();
    // The old clip plays on while it fades: it is at 0.5, then at 0.25.
    assert_eq!([0.25, 0.25, 0.5].map(|seconds| x_after(&mut animator, seconds)), [2.875, 5.125, 10.0]);
    animator.stop();
    assert_eq!(x_after(&mut animator, 0.0), 0.0);
    assert!(animator.play(Playback::once(&clip(5, Property::Scale, Interpolation::Step, &[0.0], &[1.0; 3]))).is_err());
}

#[test]
fn bad_assets_name_their_fault() {
    let node = |parent| Node::new("", Some(parent), Transform::IDENTITY);
    assert_eq!(Skeleton::new(vec![node(1), node(1)]).unwrap_err(), AssetError::NodeCycle(1));
    let channel = |times: &[f32], values: usize| {
        Channel::new(0, Property::Scale, Interpolation::Linear, times.into(), vec![1.0; values]).unwrap_err()
    };
    assert_eq!(channel(&[1.0, 0.0], 6).to_string(), "the key times are out of order");
    assert_eq!(channel(&[0.0, 1.0], 5).to_string(), "an animation channel has 5 values where 6 are needed");
    let mut data = cube().data().clone();
    data.indices[7] = 24;
    assert_eq!(Mesh::new(data).unwrap_err().to_string(), "a vertex index is 24, but there are only 24");
}

// PROXY-4, PROXY-15
#[test]
fn a_model_animates_carries_what_is_attached_and_is_posed_by_name() {
    let (mut rig, model) = (Rig::new(), waving_model());
    let (actor, tip) = (rig.world.spawn_model(&model, at(-1.0, -1.0)).unwrap(), model.skeleton.find("Tip").unwrap());
    let hat = rig.world.spawn(Spawn::component(StaticMesh::new(&square(0.5), unlit(RED))).at(at(0.0, 1.0))).unwrap();
    rig.world.attach_to_node(hat, actor, tip).unwrap();
    let tops_and_hats = |rig: &mut Rig, x| rig.colors([(x, 0.9), (x, 2.0)]);
    assert_eq!(tops_and_hats(&mut rig, -1.0), [WHITE, RED]);

    rig.world.component_mut::<Animator>(actor).unwrap().play(Playback::once(&model.clips[0])).unwrap();
    rig.world.tick(1.0);
    assert_eq!([tops_and_hats(&mut rig, 1.0), tops_and_hats(&mut rig, -1.0)], [[WHITE, RED], [BLACK, BLACK]]);
    assert_eq!(posed_bounds(&model, rig.world.component(actor).unwrap()).max, Vec3::new(2.5, 2.0, 0.0));
    rig.world.tick(1.0);
    assert_eq!(rig.frame().packet_bytes, 0, "a clip that has ended sends nothing");

    rig.world.component_mut::<Animator>(actor).unwrap().pose_node(tip, Some(at(-2.0, 2.0))).unwrap();
    assert_eq!(tops_and_hats(&mut rig, -3.0), [WHITE, RED]);
}

#[test]
fn a_crowd_is_posed_like_its_members() {
    let (mut world, model) = (proscenium::world::World::without_scene(), waving_model());
    let crowd: Vec<_> = (0..256).map(|_| world.spawn_model(&model, at(0.0, 0.0)).unwrap()).collect();
    for (i, &actor) in crowd.iter().enumerate().skip(1) {
        world
            .component_mut::<Animator>(actor)
            .unwrap()
            .play(Playback::once(&model.clips[0]).starting_at(i as f32 / 512.0))
            .unwrap();
    }
    world.tick(0.5);
    for (i, &actor) in crowd.iter().enumerate() {
        let expected = if i == 0 { 0.0 } else { 1.0 + i as f32 / 256.0 };
        assert_eq!(world.component::<Animator>(actor).unwrap().model_from_node(0).unwrap().translation.x, expected);
    }
}
