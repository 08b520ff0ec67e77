//! Edges, hidden-line drawings and the grid.

use proscenium::{
    asset::{Mesh, Transform, shapes},
    command::{Background, Cut, Edges, Grid, Image},
    glam::{DVec3, Quat, Vec2, Vec3, Vec4},
    render::Backend,
};

use crate::support::*;

/// How many dark lines a row of pixels crosses.
fn lines_in_row(picture: &Image, y: u32) -> usize {
    let is_dark: Vec<_> = (0..picture.width).map(|x| pixel(picture, x, y)[0] < 200).collect();
    is_dark.windows(2).filter(|pair| pair == &[false, true]).count()
}

fn drawing_rig(backend: Backend, msaa: bool) -> Rig {
    let mut rig = Rig::with(|options| options.backend = backend);
    (rig.view.size, rig.view.msaa) = ((128, 128).into(), msaa);
    (rig.view.edges, rig.view.background) = (Some(Edges::hidden_line()), Background::Color(Vec3::ONE));
    rig
}

#[test]
fn a_hidden_line_drawing_has_creases_and_silhouettes_unbroken_and_nothing_else() {
    for (backend, msaa) in [(Backend::Auto, true), (Backend::Gl, false)] {
        let mut rig = drawing_rig(backend, msaa);
        let turned = at(0.0, 2.0).with_rotation(Quat::from_rotation_y(0.5));
        rig.show(&Mesh::new(shapes::cuboid(Vec3::splat(3.0))).unwrap(), unlit(BLACK), turned);
        rig.show(&cube(), unlit(BLACK), Transform::from_xyz(0.0, 2.0, -4.0));
        // One mesh, whose two balls hide each other.
        let mut balls = shapes::sphere(1.5, 48).transformed(Transform::from_xyz(-1.0, 0.0, 0.0));
        balls.append(&shapes::sphere(1.5, 48).transformed(Transform::from_xyz(1.0, 0.0, -4.0)));
        rig.show(&Mesh::new(balls).unwrap(), unlit(BLACK), at(0.0, -2.0));
        let picture = rig.picture();
        for y in (11..53).chain(90..102) {
            assert_eq!(lines_in_row(&picture, y), 3, "row {y}, {backend:?}");
        }
    }
}

#[test]
fn a_floor_at_a_grazing_angle_has_no_false_edges_and_a_step_in_one_mesh_has_one() {
    let mut rig = drawing_rig(Backend::Auto, false);
    let mut floor = shapes::plane(Vec2::splat(2000.0));
    floor.append(&shapes::plane(Vec2::new(1.0, 6.0)).transformed(Transform::from_xyz(0.0, 0.3, 0.0)));
    rig.show(&Mesh::new(floor).unwrap(), unlit(BLACK), at(0.0, 0.0));
    rig.look_from(Vec3::new(0.0, 1.0, 5.0), Vec3::Y);
    let picture = rig.picture();
    assert!((66..128).all(|y| pixel(&picture, 2, y)[0] == 255));
    assert_eq!(lines_in_row(&picture, 90), 2);
}

#[test]
fn edges_lie_over_the_shading_in_their_own_colour_and_go_round_caps_and_ghosts() {
    let (mut rig, mut edges) = (Rig::new(), Edges::default());
    (edges.color, edges.width) = (Vec4::new(0.0, 1.0, 0.0, 1.0), 3.0);
    rig.show(&Mesh::new(shapes::sphere(2.0, 32)).unwrap(), unlit(RED), at(0.0, 0.0));
    let mut ghost = rig.primitive(&square(6.0), unlit(BLACK));
    (ghost.options.is_ghost, ghost.options.tint[3], ghost.options.cut_groups) = (true, 0.0, 0);
    rig.add(&ghost, Transform::from_xyz(0.0, 0.0, 4.0));
    (rig.view.edges, rig.view.cuts) = (Some(edges), vec![Cut::plane(DVec3::Z * 3f64.sqrt(), Vec3::new(0.0, 0.0, 1.0))]);
    rig.view.edges.iter_mut().for_each(|edges| edges.crease_angle = 0.4);
    let [cap, rim, side, silhouette, faint] =
        rig.colors([(0.0, 0.0), (0.95, 0.0), (1.4, 0.0), (1.95, 0.0), (2.95, 0.0)]);
    assert_eq!([cap, rim, side, silhouette], [RED, GREEN, RED, GREEN]);
    assert!((60..120).contains(&faint[1]), "{faint:?}");
}

#[test]
fn the_grid_has_lines_at_whole_metres_far_out_and_hides_behind_things() {
    let (mut rig, mut grid) = (Rig::new(), Grid::default());
    (grid.rotation, grid.color) = (proscenium::embed::Orbit::Z_UP, Vec4::ONE);
    (rig.view.size, rig.view.grid) = ((256, 256).into(), Some(grid));
    let near_zero = rig.picture();
    rig.view.origin = DVec3::new(600_000.0, 5_400_000.0, 0.0);
    assert_eq!(share_differing(&rig.picture().rgba, &near_zero.rgba, 2), 0.0);
    let [tenth, metre, between] = [0.0, 1.0, 1.5].map(|x| color_at(&near_zero, x, 0.5)[0]);
    assert!(tenth > metre && metre > 100 && between == 0, "{tenth} {metre} {between}");

    rig.view.origin = DVec3::ZERO;
    rig.show(&square(2.0), unlit(RED), at(0.0, 0.0));
    assert_eq!(count_of(&rig.picture(), RED), 64 * 64);
    rig.look_from(Vec3::new(0.0, 0.0, 1.0), Vec3::new(100.0, 100.0, 0.0));
    assert!(count_of(&rig.picture(), BLACK) < 256 * 250);
}
