//! Section planes and boxes, and their caps.

use std::sync::Arc;

use proscenium::{
    asset::{Light, Material, Mesh, Transform, shapes},
    command::{CommandError, Cut, CutShape, Instance, Outline, Outputs, Segmentation, Sensor},
    glam::{DVec3, Quat, Vec2, Vec3},
    render::Backend,
};

use super::hit_at;
use crate::support::*;

fn block(size: f32) -> Arc<Mesh> {
    Mesh::new(shapes::cuboid(Vec3::splat(size))).unwrap()
}

#[test]
fn closed_meshes_are_capped_in_their_own_material_and_open_ones_are_not() {
    for (culling, backend) in CULLINGS.into_iter().zip([Backend::Gl, Backend::Auto, Backend::Auto]) {
        let mut rig = Rig::with(|options| (options.culling, options.backend) = (culling, backend));
        rig.view.msaa = true;
        let outer = rig.show(&block(4.0), unlit(RED), at(-1.0, 0.0));
        let inner = rig.show(&Mesh::new(shapes::sphere(0.8, 16)).unwrap(), unlit(GREEN), at(-2.0, 0.0));
        // It is buried in the block, behind the cut.
        rig.show(&block(1.0), unlit(BLUE), Transform::from_xyz(0.0, 0.0, -0.6));
        let tube = shapes::lathe(&[Vec2::new(0.8, -1.0), Vec2::new(0.8, 1.0)], 16);
        rig.show(&Mesh::new(tube).unwrap(), unlit(WHITE), at(3.0, 0.0));
        let points = [(-2.0, 0.0), (0.0, 0.0), (3.0, 0.0)];
        assert_eq!(rig.colors(points), [RED, RED, WHITE]);

        rig.view.cuts = vec![Cut::plane(DVec3::ZERO, Vec3::Z)];
        assert_eq!(rig.colors(points), [GREEN, RED, BLACK]);
        for (x, proxy) in [(-2.0, inner), (0.0, outer)] {
            let hit = hit_at(&mut rig, x, 0.0).unwrap();
            assert!(hit.proxy == proxy && hit.position.z.abs() < 1e-3, "{hit:?}");
        }
        rig.view.cuts[0].is_capped = false;
        assert_eq!(rig.colors(points), [BLACK, BLUE, BLACK]);
    }
}

#[test]
fn a_cap_is_lit_as_a_face_in_its_place_would_be() {
    let picture_of = |depth: f32, cuts: Vec<Cut>| {
        let mut rig = Rig::new();
        let (scene, sun) = (rig.scene, Transform::from_xyz(1.0, 2.0, 3.0).looking_at(Vec3::ZERO));
        rig.writer()
            .add_light(scene, &Light::directional(Vec3::ONE, 3.0).with_shadow(Default::default()), sun)
            .unwrap();
        let mesh = Mesh::new(shapes::cuboid(Vec3::new(3.0, 3.0, depth))).unwrap();
        rig.show(&mesh, Material::new(Vec3::new(0.8, 0.4, 0.1)), Transform::from_xyz(0.0, 0.0, depth / 2.0 - 1.0));
        rig.show(&square(20.0), Material::default(), Transform::from_xyz(0.0, 0.0, -1.0));
        rig.look_from(Vec3::new(-4.0, 1.0, 8.0), Vec3::ZERO);
        (rig.view.shadows, rig.view.ambient, rig.view.ambient_occlusion) = (true, Vec3::splat(0.2), 0.5);
        // The shadow maps of the whole block must not be kept.
        rig.picture();
        rig.view.cuts = cuts;
        rig.picture().rgba
    };
    let (short, whole) = (picture_of(1.0, vec![]), picture_of(3.0, vec![]));
    assert!(share_differing(&picture_of(3.0, vec![Cut::plane(DVec3::ZERO, Vec3::Z)]), &short, 4) < 0.01);
    assert!(share_differing(&whole, &short, 4) > 0.1);
}

#[test]
fn boxes_keep_their_inside_or_their_outside_at_survey_coordinates() {
    let (mut rig, site) = (Rig::new(), DVec3::new(512_345.678, 5_412_345.678, 321.0));
    let proxy = rig.show(&block(6.0), unlit(RED), at(0.0, 0.0));
    rig.writer().set_origin(proxy, site).unwrap();
    rig.view.origin = site + 0.25;
    rig.view.world_from_view = Transform::from_xyz(-0.25, -0.25, 9.75).into();
    let depths = |rig: &mut Rig| [0.0, 2.0].map(|x| hit_at(rig, x, 0.0).map(|hit| (hit.depth * 1e3).round() / 1e3));

    rig.view.cuts = vec![Cut::new(CutShape::Box(Vec3::splat(2.0)), site)];
    assert_eq!((depths(&mut rig), count_of(&rig.picture(), RED)), ([Some(9.0), None], 16 * 16));
    rig.view.cuts = vec![Cut::new(CutShape::Hole(Vec3::new(2.0, 2.0, 8.0)), site + DVec3::Z * 3.0)];
    assert_eq!(depths(&mut rig), [Some(11.0), Some(7.0)]);
    rig.view.cuts.push(Cut::plane(site + DVec3::Z, Vec3::Z));
    assert_eq!((depths(&mut rig), count_of(&rig.picture(), RED)), ([Some(11.0), Some(9.0)], 48 * 48));
}

#[test]
fn a_cut_applies_to_its_groups_alone_and_to_lines_blends_and_outlines() {
    let mut rig = Rig::new();
    let mut proxies = Vec::new();
    for (y, groups, material) in [(3.0, 1, unlit(RED)), (1.0, 3, unlit(GREEN)), (-1.0, 2, unlit(BLUE).blended(1.0))] {
        let mut primitive = rig.primitive(&square(1.5), material);
        primitive.options.cut_groups = groups;
        proxies.push(rig.add(&primitive, at(0.0, y)));
    }
    let (mut line, scene) =
        (rig.primitive(&Mesh::new(shapes::stroke()).unwrap(), Material::stroke(Vec3::ONE, 4.0)), rig.scene);
    line.options.cut_groups = 2;
    let segment = Instance::segment(Vec3::new(-3.0, -3.0, 0.0), Vec3::new(3.0, -3.0, 0.0));
    rig.writer().add_instanced(scene, &line, Transform::IDENTITY, &[segment]).unwrap();
    rig.view.cuts = vec![Cut::plane(DVec3::ZERO, Vec3::X)];
    rig.view.cuts[0].groups = 2;
    let column = |x| [3.0, 1.0, -1.0, -3.0].map(|y| (x, y));
    assert_eq!(
        (rig.colors(column(-0.5)), rig.colors(column(0.5))),
        ([RED, GREEN, BLUE, WHITE], [RED, BLACK, BLACK, BLACK])
    );

    let mut outline = Outline::new([proxies[1]]);
    outline.color = Vec3::ONE;
    rig.view.outline = Some(outline);
    assert_eq!(rig.colors([(0.1, 1.0), (0.85, 1.0)]), [WHITE, BLACK]);
}

#[test]
fn sensors_measure_caps_and_a_ghost_has_a_see_through_one() {
    let mut rig = Rig::new();
    let mut primitive = rig.primitive(&block(4.0), unlit(RED));
    (primitive.options.is_ghost, primitive.options.tint[3]) = (true, 0.5);
    let proxy = rig.add(&primitive, at(0.0, 0.0));
    rig.writer().set_segmentation(proxy, Segmentation { id: 7, class_id: 0 }).unwrap();
    rig.view.cuts = vec![Cut::plane(DVec3::Z, Vec3::new(0.0, 1.0, 1.0))];
    assert_near(rig.middle(), [encoded(0.5), 0, 0], 1);

    let (mut view, mut outputs) = (rig.view.clone(), Outputs::default());
    (view.size, outputs.depth, outputs.id, outputs.normal) = ((9, 9).into(), true, true, true);
    let request =
        rig.writer().read_cameras(&view, &[Sensor::new(DVec3::Z * 10.0, Quat::IDENTITY); 10], outputs).unwrap();
    rig.renderer.flush().unwrap();
    let (images, middle) = (request.take().unwrap(), 9 * 81 + 40);
    assert!(images.id[middle] == 7 && (images.depth[middle] - 9.0).abs() < 1e-3, "{}", images.depth[middle]);
    assert!(images.normal[middle].abs_diff_eq(Vec3::new(0.0, 1.0, 1.0).normalize(), 1e-3));
}

#[test]
fn a_cut_without_a_direction_and_a_ninth_are_refused() {
    let mut rig = Rig::noop();
    for cuts in [vec![Cut::plane(DVec3::ZERO, Vec3::ZERO)], vec![Cut::plane(DVec3::ZERO, Vec3::X); 9]] {
        rig.view.cuts = cuts;
        assert!(
            matches!(rig.renderer.writer().draw(&rig.view), Err(CommandError::BadNumber(what)) if what.contains("cuts"))
        );
    }
}
