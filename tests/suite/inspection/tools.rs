//! Selecting, the gizmo, the ruler, the axis cube, the legend and standard views.

use std::f64::consts::FRAC_PI_2;

use proscenium::{
    asset::{ColorMap, ColorScale, Projection},
    embed::{Gizmo, GizmoMode, Legend, Orbit, PointerInput::*, Ruler, Side, ToolEvents, Tools},
    glam::{DAffine3, DVec3, Quat, Vec2, Vec3},
};

use super::bytes_of;
use crate::support::*;

const SITE: DVec3 = DVec3::new(512_345.678, 5_412_345.678, 250.0);

/// The flat view, with 50 pixels to a metre and its middle at (200, 200).
struct Desk {
    rig: Rig,
    tools: Tools,
    orbit: Orbit,
}

impl Desk {
    fn new() -> Self {
        let mut rig = Rig::new();
        (rig.view.size, rig.view.origin) = ((400, 400).into(), SITE);
        Self { rig, tools: Tools::default(), orbit: Orbit::default() }
    }

    /// Also returns whether a tool had the pointer.
    fn drag(&mut self, from: [f32; 2], to: [f32; 2], selects: bool) -> (ToolEvents, bool) {
        let (from, to, mut was_taken) = (Vec2::from(from), Vec2::from(to), false);
        for input in
            [if selects { PressedToSelect(from) } else { Pressed(from) }, Moved(from.midpoint(to)), Moved(to), Released]
        {
            self.tools.handle(input, self.rig.renderer.writer(), &self.rig.view, &mut self.orbit).unwrap();
            was_taken |= self.tools.has_pointer();
        }
        self.rig.renderer.flush().unwrap();
        (self.tools.take_events(), was_taken)
    }

    fn click(&mut self, at: [f32; 2]) -> ToolEvents {
        self.drag(at, at, false).0
    }
}

#[test]
fn a_click_picks_a_rectangle_selects_and_a_ruler_measures() {
    let mut desk = Desk::new();
    let cubes = [-2.0, 0.0, 2.0].map(|x| desk.rig.show(&cube(), unlit(WHITE), at(x, 0.0)));
    cubes.iter().for_each(|&cube| desk.rig.writer().set_origin(cube, SITE).unwrap());
    assert_eq!(desk.click([100.0, 200.0]).picked.unwrap().unwrap().proxy, cubes[0]);
    assert_eq!(desk.click([100.0, 20.0]).picked, Some(None));
    let (turned, was_taken) = desk.drag([100.0, 200.0], [140.0, 200.0], false);
    assert!(turned.picked.is_none() && !was_taken);

    let (events, was_taken) = desk.drag([900.0, 260.0], [220.0, -50.0], true);
    assert!(was_taken && events.selected.unwrap().iter().map(|hit| hit.proxy).eq([cubes[1], cubes[2]]));

    desk.tools.ruler = Some(Ruler::default());
    assert!(
        [[100.0, 200.0], [100.0, 20.0], [300.0, 200.0]]
            .map(|at| desk.click(at))
            .iter()
            .all(|events| events.picked.is_none())
    );
    let ruler = desk.tools.ruler.clone().unwrap();
    assert!(
        (ruler.length().unwrap() - 4.0).abs() < 1e-5
            && ruler.points[0].distance(SITE + DVec3::new(-2.0, 0.0, 0.5)) < 0.02
    );
    desk.tools.paint(&mut desk.rig.view);
    assert_eq!(color_at(&desk.rig.picture(), 1.0, -0.01), [255, 210, 60]);
}

#[test]
fn the_gizmo_moves_turns_and_scales_about_its_place() {
    let about = |step: DAffine3| DAffine3::from_translation(SITE) * step * DAffine3::from_translation(-SITE);
    let drags = [
        (GizmoMode::Move, [260.0, 200.0], [310.0, 120.0], DAffine3::from_translation(DVec3::X)),
        (GizmoMode::Move, [230.0, 170.0], [180.0, 70.0], DAffine3::from_translation(DVec3::new(-1.0, 2.0, 0.0))),
        (GizmoMode::Turn, [260.0, 140.0], [140.0, 140.0], DAffine3::from_rotation_z(FRAC_PI_2)),
        (GizmoMode::Scale, [200.0, 140.0], [230.0, 80.0], DAffine3::from_scale(DVec3::new(1.0, 2.0, 1.0))),
    ];
    let mut desk = Desk::new();
    // Both lenses show the plane of the gizmo alike.
    for lens in [desk.rig.view.projection, Projection::perspective(2.0 * 0.4f32.atan(), 0.1)] {
        for (mode, from, to, expected) in drags {
            (desk.rig.view.projection, desk.tools.gizmo) = (lens, Some(Gizmo::new(mode, (SITE, Quat::IDENTITY))));
            let (events, was_taken) = desk.drag(from, to, false);
            for point in [SITE, SITE + DVec3::ONE] {
                let miss =
                    events.moved.unwrap().transform_point3(point).distance(about(expected).transform_point3(point));
                assert!(was_taken && miss < 1e-3, "{mode:?} {from:?}: {miss}");
            }
        }
    }
}

#[test]
fn standard_views_and_the_axis_cube_follow_the_worlds_up() {
    let back_of = |orbit: &Orbit| (orbit.transform().translation - orbit.target).normalize();
    let mut desk = Desk::new();
    for (upright, front, top) in [(Quat::IDENTITY, Vec3::Z, Vec3::Y), (Orbit::Z_UP, Vec3::NEG_Y, Vec3::Z)] {
        desk.orbit.upright = upright;
        for (side, way) in [
            (Side::Top, top),
            (Side::Left, Vec3::NEG_X),
            (Side::Isometric, front + top + Vec3::X),
            (Side::Front, front),
        ] {
            desk.orbit.look_from(side);
            assert!(back_of(&desk.orbit).distance(way.normalize()) < 1e-5, "{side:?}");
        }
        // The cube's middle is at (346, 54), and this is its top right corner.
        desk.orbit.aim(&mut desk.rig.view);
        desk.tools.has_axis_cube = true;
        assert!(desk.click([366.0, 34.0]).picked.is_none());
        assert!(back_of(&desk.orbit).distance((front + top + Vec3::X).normalize()) < 1e-5);
    }
}

#[test]
fn a_legend_has_its_scales_colours_and_numbers() {
    let (mut desk, scale) = (Desk::new(), ColorScale::new(ColorMap::Plasma, [-5.0, 15.0]));
    desk.tools.paint(&mut desk.rig.view);
    assert!(desk.rig.view.overlay.is_none());
    desk.tools.legend = Some(Legend::new("Stress", &scale));
    desk.tools.paint(&mut desk.rig.view);
    let picture = desk.rig.picture();
    // The bar is 180 pixels high, and ends 16 from the corner.
    for (y, value) in [(383, -5.0), (294, 5.0), (204, 15.0)] {
        let [r, g, b, _] = pixel(&picture, 377, y);
        assert_near([r, g, b], bytes_of(scale.color_of(value)), 4);
    }
    assert!((330..365).flat_map(|x| (286..302).map(move |y| (x, y))).any(|(x, y)| pixel(&picture, x, y)[0] > 150));
}
