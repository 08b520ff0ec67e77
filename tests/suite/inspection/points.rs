//! Point clouds.

use std::sync::Arc;

use proscenium::{
    asset::{ColorMap, ColorScale, DrawSize, PointData, PointStyle, Points, Transform},
    command::{CommandError, Cut, Outputs, ProxyId, Segmentation, Sensor, ToneMapping},
    glam::{DVec3, Quat, Vec3},
    render::Backend,
};

use super::{bytes_of, hit_at};
use crate::support::*;

fn flat(size: DrawSize) -> PointStyle {
    let mut style = PointStyle::default();
    (style.size, style.eye_dome) = (size, 0.0);
    style
}

fn add_cloud(rig: &mut Rig, style: &PointStyle, data: &PointData) -> ProxyId {
    let proxy = rig.renderer.writer().add_point_cloud(rig.scene, style, Transform::IDENTITY).unwrap();
    rig.writer().append_points(proxy, &Points::new(data).unwrap()).unwrap();
    proxy
}

/// Random points on a square of 6 m.
fn carpet(count: usize, seed: u64) -> PointData {
    let mut random = fastrand::Rng::with_seed(seed);
    PointData::new((0..count).map(|_| Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.0) * 6.0).collect())
}

#[test]
fn points_are_round_exact_and_hidden_by_meshes_and_a_pick_gives_their_number_and_place() {
    for backend in [Backend::Auto, Backend::Gl] {
        let (mut rig, site) =
            (Rig::with(|options| options.backend = backend), DVec3::new(512_345.678, 5_412_345.678, 321.0));
        (rig.view.msaa, rig.view.tone_mapping, rig.view.origin) = (true, ToneMapping::Aces, site);
        let mut data = PointData::new(vec![Vec3::new(-2.0, 0.0, 1.0), Vec3::NAN, Vec3::new(2.0, 0.0, -1.0)]);
        data.colors = vec![RED, WHITE, [10, 200, 90]];
        let cloud = add_cloud(&mut rig, &flat(DrawSize::Pixels(10.0)), &data);
        rig.writer().set_origin(cloud, site).unwrap();
        let picture = rig.picture();
        assert!([RED, [10, 200, 90]].iter().all(|&color| (74..=84).contains(&count_of(&picture, color))));

        let late = Vec3::new(0.012, 2.034, 0.5);
        rig.writer().append_points(cloud, &Points::new(&PointData::new(vec![late])).unwrap()).unwrap();
        assert_eq!(hit_at(&mut rig, 2.0, 0.2).map(|hit| (hit.proxy, hit.instance)), Some((cloud, Some(2))));
        let hit = hit_at(&mut rig, 0.3, 2.3).unwrap();
        assert!(hit.instance == Some(3) && hit.precise_position.distance(site + late.as_dvec3()) < 1e-5);

        let wall = rig.show(&square(8.0), unlit(BLACK), at(0.0, 0.0));
        rig.writer().set_origin(wall, site).unwrap();
        assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [RED, BLACK]);
        assert_eq!(hit_at(&mut rig, 2.0, 0.0).map(|hit| hit.proxy), Some(wall));
        rig.view.cuts = vec![Cut::plane(site, Vec3::NEG_X)];
        assert_eq!(rig.colors([(-2.0, 0.0), (0.0, 2.0)]), [BLACK, WHITE]);
    }
}

#[test]
fn points_in_metres_shrink_with_distance() {
    let mut rig = Rig::new();
    add_cloud(&mut rig, &flat(DrawSize::Metres(2.0)), &PointData::new(vec![Vec3::ZERO]));
    assert!(count_of(&rig.picture(), WHITE).abs_diff(201) < 10);
    let [near, far] = [5.0, 10.0].map(|distance| {
        rig.look_from(Vec3::Z * distance, Vec3::ZERO);
        count_of(&rig.picture(), WHITE) as f32
    });
    assert!((near / far - 4.0).abs() < 0.3, "{near} {far}");
}

#[test]
fn a_frame_follows_the_pixels_and_still_has_no_holes_and_keeps_a_lone_point() {
    let mut rig = Rig::new();
    let mut data = carpet(1_000_000, 1);
    data.positions.push(Vec3::new(3.6, 3.6, 0.0));
    let cloud = add_cloud(&mut rig, &flat(DrawSize::Pixels(2.0)), &data);
    let (picture, stats) = (rig.picture(), *rig.renderer.stats());
    assert!(stats.points == 1_000_001 && stats.points_drawn < 3 * 48 * 48, "{}", stats.points_drawn);
    assert!(
        (9..55).all(|x| (9..55).all(|y| pixel(&picture, x, y) == [255; 4])) && color_at(&picture, 3.6, 3.6) == WHITE
    );
    assert!(stats.scene_bytes < 1 << 20 && rig.frame().upload_bytes < 8192);

    // Close up, the point that is picked is the one that was given.
    rig.look_from(Vec3::Z * 0.3, Vec3::ZERO);
    let request = rig.renderer.writer().read_ids_in(&rig.view, [(40, 40), (20, 20)], true).unwrap();
    rig.renderer.flush().unwrap();
    let hits: Vec<_> = request.take().unwrap().hits().collect();
    assert!(hits.len() > 50 && hits.iter().all(|hit| hit.proxy == cloud));
    assert!(hits.iter().all(|hit| hit.position.distance(data.positions[hit.instance.unwrap() as usize]) < 2e-6));
}

#[test]
fn many_overlapping_pieces_of_a_scan_share_one_budget() {
    let mut rig = Rig::noop();
    rig.view.size = (400, 400).into();
    let (cloud, piece) =
        (add_cloud(&mut rig, &PointStyle::default(), &carpet(0, 0)), Points::new(&carpet(50_000, 2)).unwrap());
    (0..200).for_each(|_| rig.writer().append_points(cloud, &piece).unwrap());
    let stats = rig.frame();
    assert!(stats.points == 10_000_000 && (60_000..=160_000).contains(&stats.points_drawn), "{}", stats.points_drawn);
}

#[test]
fn a_field_colours_points_and_a_new_range_uploads_none() {
    let (mut rig, mut data, mut style) = (Rig::new(), carpet(40_000, 3), flat(DrawSize::Pixels(3.0)));
    let value_at = |position: &Vec3| if position.y > 2.0 { f32::NAN } else { position.x.floor() + 1000.0 };
    data.fields = vec![("class".into(), data.positions.iter().map(value_at).collect())];
    let cloud = add_cloud(&mut rig, &style, &data);
    let mut uploads = Vec::new();
    for (name, range, value) in
        [("class", [997.0, 1003.0], 1001.0), ("class", [1000.0, 1004.0], 1001.0), ("z", [-1.0, 3.0], 0.0)]
    {
        let scale = ColorScale::new(ColorMap::Plasma, range);
        style.field = Some((name.into(), scale.clone()));
        rig.writer().set_point_style(cloud, &style).unwrap();
        let [known, top] = rig.colors([(1.5, 0.0), (1.5, 2.6)]);
        assert_eq!((known, top == [128; 3]), (bytes_of(scale.color_of(value)), name == "class"));
        uploads.push(rig.renderer.stats().upload_bytes);
    }
    assert!(uploads[1] * 20 < uploads[0], "{uploads:?}");
}

#[test]
fn eye_dome_lighting_darkens_what_lies_beside_something_nearer() {
    let (mut rig, mut data) = (Rig::new(), carpet(40_000, 4));
    data.positions.iter_mut().for_each(|position| position.z = if position.x > 0.0 { 3.0 } else { 0.0 });
    add_cloud(&mut rig, &PointStyle::default(), &data);
    let [far, beside, near] = rig.colors([(-2.0, 0.0), (-0.2, 0.0), (0.2, 0.0)]);
    assert!(far == WHITE && near == WHITE && beside[0] < 200, "{beside:?}");
}

#[test]
fn sensors_see_points_with_their_label() {
    let (mut rig, mut outputs) = (Rig::new(), Outputs::default());
    let cloud = add_cloud(&mut rig, &PointStyle::default(), &carpet(40_000, 5));
    rig.writer().set_segmentation(cloud, Segmentation { id: 3, class_id: 4 }).unwrap();
    (outputs.color, outputs.depth, outputs.id, outputs.class_id) = (true, true, true, true);
    let sensors: Vec<_> = (5..15).map(|z| Sensor::new(DVec3::Z * f64::from(z), Quat::IDENTITY)).collect();
    let request = rig.renderer.writer().read_cameras(&rig.view, &sensors, outputs).unwrap();
    rig.renderer.flush().unwrap();
    let images = request.take().unwrap();
    for (middle, depth) in (32 * 64 + 32..).step_by(64 * 64).zip(5..15) {
        assert_eq!((images.color[middle], images.id[middle], images.class_id[middle]), ([255; 4], 3, 4));
        assert!((images.depth[middle] - depth as f32).abs() < 1e-4);
    }
}

#[test]
fn mistakes_in_points_are_named() {
    let (mut rig, mut data) = (Rig::noop(), carpet(3, 0));
    data.colors = vec![RED];
    assert_eq!(Points::new(&data).unwrap_err().to_string(), "the list of colours has 1 values where 3 are needed");
    let refused =
        rig.renderer.writer().add_point_cloud(rig.scene, &flat(DrawSize::Pixels(f32::NAN)), Transform::IDENTITY);
    assert_eq!(refused, Err(CommandError::BadNumber("style of points")));
    let (mesh, points): (_, Arc<Points>) =
        (rig.show(&cube(), unlit(RED), at(0.0, 0.0)), Points::new(&carpet(3, 0)).unwrap());
    assert!(matches!(rig.writer().append_points(mesh, &points), Err(CommandError::WrongKind(_))));
}
