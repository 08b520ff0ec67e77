//! Picks, ids, depths, outlines and projection.

use proscenium::{
    asset::{AlphaMode, Transform},
    command::{Hit, Instance, Outline, Pose},
    glam::{Affine3, Vec2, Vec3},
};

use crate::{animation::two_joint_strip, support::*};

/// At a point of the flat view.
fn pick(rig: &mut Rig, x: f32, y: f32, see_through: bool) -> Option<Hit> {
    let pixel = rig.view.project(Vec3::new(x, y, 0.0)).unwrap().as_uvec2();
    let request = rig.renderer.writer().pick(&rig.view, pixel, see_through).unwrap();
    rig.renderer.wait_for(request).unwrap()
}

// EMBED-5
#[test]
fn a_pick_finds_blended_things_on_request_instances_and_posed_skins() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        let wall = rig.show(&square(2.0), unlit(WHITE), at(-2.0, 2.0));
        let glass = rig.show(&square(2.0), unlit(RED).blended(0.5), Transform::from_xyz(-2.0, 2.0, 1.0));
        let mut hole = unlit(RED).blended(0.1);
        hole.alpha_mode = AlphaMode::Mask(0.5);
        rig.show(&square(2.0), hole, Transform::from_xyz(-2.0, 2.0, 2.0));
        let found =
            [false, true].map(|through| pick(&mut rig, -2.0, 2.0, through).map(|hit| (hit.proxy, hit.instance)));
        assert_eq!(found, [Some((wall, None)), Some((glass, None))]);

        let (tile, scene) = (rig.primitive(&square(0.5), unlit(GREEN)), rig.scene);
        let places: Vec<_> = (0..6).map(|x| Instance::new(Transform::from_xyz(x as f32, 0.0, 0.5))).collect();
        let tiles = rig.writer().add_instanced(scene, &tile, at(-3.0, -3.0), &places).unwrap();
        let hit = pick(&mut rig, 1.0, -3.0, false).unwrap();
        assert_eq!((hit.proxy, hit.instance), (tiles, Some(4)));
        assert!(hit.position.abs_diff_eq(Vec3::new(1.0, -3.0, 0.5), 0.07) && (hit.depth - 9.5).abs() < 1e-3);

        let strip = rig.primitive(&two_joint_strip(), unlit(BLUE));
        let joints = [Affine3::from_translation(Vec3::X * 3.0); 2];
        let pose = Pose::new(&joints, &[]);
        let skin = rig.writer().add_skeletal(scene, &strip, at(0.0, 0.0), pose).unwrap();
        assert_eq!([3.0, 0.0].map(|x| pick(&mut rig, x, 1.0, false).map(|hit| hit.proxy)), [Some(skin), None]);
    }
}

// EMBED-5
#[test]
fn a_pick_of_what_dies_before_the_answer_names_it_and_never_its_successor() {
    let mut rig = Rig::new();
    let primitive = rig.primitive(&square(2.0), unlit(WHITE));
    let doomed = rig.add(&primitive, at(0.0, 0.0));
    let request = rig.renderer.writer().pick(&rig.view, (32, 32), false).unwrap();
    rig.renderer.end_frame().unwrap();
    assert!(request.take().is_none());
    rig.writer().remove(doomed).unwrap();
    let successor = rig.add(&primitive, at(0.0, 0.0));
    assert_eq!(rig.renderer.wait_for(request).unwrap().unwrap().proxy, doomed);
    assert_eq!(pick(&mut rig, 0.0, 0.0, false).unwrap().proxy, successor);
}

#[test]
fn ids_and_depths_agree_with_the_picture_and_with_projection() {
    let mut rig = Rig::new();
    rig.look_from(Vec3::new(3.0, 2.0, 4.0), Vec3::ZERO);
    rig.view.size = (90, 50).into();
    let cube = rig.show(&cube(), unlit(WHITE), at(0.0, 0.0));
    let request = rig.renderer.writer().read_ids(&rig.view, false).unwrap();
    let (picture, ids) = (rig.picture(), rig.renderer.wait_for(request).unwrap());
    assert!(count_of(&picture, WHITE) > 100);
    for (index, depth) in (0..).zip(ids.depths()) {
        let (x, y) = (index % 90, index / 90);
        let hit = ids.hit((x, y));
        assert_eq!((hit.is_some(), depth.is_finite()), (pixel(&picture, x, y)[0] == 255, hit.is_some()));
        if let Some(hit) = hit {
            assert!(hit.proxy == cube && (hit.position.abs().max_element() - 0.5).abs() < 2e-3, "{hit:?}");
            assert!(rig.view.project(hit.position).unwrap().abs_diff_eq(Vec2::new(x as f32, y as f32) + 0.5, 1e-2));
        }
    }
    assert_eq!(rig.view.project(Vec3::new(6.0, 4.0, 8.0)), None);
}

#[test]
fn an_outline_goes_around_the_selection_and_shows_through_what_is_in_front() {
    let mut rig = Rig::new();
    let selected = rig.show(&square(2.0), unlit(WHITE), at(0.0, 0.0));
    rig.show(&square(2.0), unlit(BLUE), Transform::from_xyz(1.5, 0.0, 1.0));
    let mut outline = Outline::new([selected]);
    outline.color = Vec3::X;
    rig.view.outline = Some(outline);
    let points = [(0.0, 0.0), (-1.05, 0.0), (1.05, 0.0), (-1.5, 0.0), (2.0, 0.0)];
    assert_eq!(rig.colors(points), [WHITE, RED, RED, BLACK, BLUE]);
    rig.writer().remove(selected).unwrap();
    assert_eq!(count_of(&rig.picture(), RED), 0);
}
