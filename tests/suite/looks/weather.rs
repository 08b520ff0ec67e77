//! Fog and the physical sky.

use proscenium::{
    asset::{AlphaMode, Mesh, Sky, Transform, shapes},
    command::{Background, CommandError, Fog},
    glam::{Vec2, Vec3},
    world::Spawn,
};

use super::*;
use crate::shading::matte;

#[test]
fn fog_follows_beers_law_from_its_start() {
    let mut rig = Rig::new();
    rig.view.background = Background::Color(Vec3::Y);
    let mut glow = unlit(BLUE);
    glow.alpha_mode = AlphaMode::Add;
    rig.show(&square(1.0), unlit(BLUE), Transform::from_xyz(-3.0, 0.0, 9.0));
    rig.show(&square(1.0), unlit(BLUE), Transform::from_xyz(-1.0, 0.0, 3.0));
    rig.show(&square(1.0), unlit(BLUE).blended(1.0), Transform::from_xyz(1.0, 0.0, -2.0));
    rig.show(&square(1.0), glow, Transform::from_xyz(3.0, 0.0, -2.0));
    let mut fog = Fog::new(Vec3::X, 0.1);
    fog.start = 2.0;
    rig.view.fog = Some(fog);
    let through = |metres: f32| [1.0 - (-0.1 * metres).exp(), 0.0, (-0.1 * metres).exp()];
    let expected = [through(0.0), through(5.0), through(10.0), [1.0, 0.0, through(10.0)[2]], [1.0, 0.0, 0.0]];
    let found = rig.colors([(-3.0, 0.0), (-1.0, 0.0), (1.0, 0.0), (3.0, 0.0), (0.0, 3.0)]);
    found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected.map(encoded), 2));

    rig.view.fog = Some(Fog::new(Vec3::X, -1.0));
    assert_eq!(rig.renderer.writer().draw(&rig.view), Err(CommandError::BadNumber("fog")));
}

#[test]
fn height_fog_is_the_integral_of_its_density_along_the_ray() {
    let mut rig = Rig::new();
    rig.show(&Mesh::new(shapes::plane(Vec2::splat(9.0))).unwrap(), unlit(BLACK), at(0.0, 0.0));
    let mut fog = Fog::new(Vec3::ONE, 0.1);
    (fog.height, fog.thickness, rig.view.size) = (1.0, 2.0, (65, 65).into());
    rig.view.fog = Some(fog);
    for eye in [Vec3::new(0.0, 8.0, 6.0), Vec3::new(0.0, 1.0, 4.0)] {
        rig.look_from(eye, Vec3::ZERO);
        let density = |step: u16| 0.1 * ((1.0 - eye.y * (f32::from(step) + 0.5) / 1000.0) / 2.0).exp();
        let depth = (0..1000).map(density).sum::<f32>() * eye.length() / 1000.0;
        assert_near(rig.middle(), grey(1.0 - (-depth).exp()), 2);
    }
}

#[test]
fn the_sky_is_blue_at_noon_and_red_at_sunset_and_its_sun_casts_shadows() {
    let mut rig = Rig::new();
    rig.view.shadows = true;
    rig.show(&Mesh::new(shapes::plane(Vec2::splat(20.0))).unwrap(), matte(), at(0.0, 0.0));
    rig.show(&cube(), matte(), at(2.0, 4.0));
    let actor = rig.world.spawn(Spawn::component(Sky::new(Vec3::new(0.5, 1.0, 0.0)))).unwrap();
    let seen = |rig: &mut Rig, eye: Vec3, target: Vec3| {
        rig.look_from(eye, target);
        rig.world.send_render_updates(rig.renderer.writer());
        rig.world.apply_view_components(&mut rig.view);
        rig.middle()
    };
    let [r, g, b] = seen(&mut rig, Vec3::Y, Vec3::new(-1.0, 2.0, 0.0));
    assert!(b > g + 20 && g > r + 10 && r > 30, "{r} {g} {b}");
    assert_eq!(seen(&mut rig, Vec3::new(0.0, 1.0, 5.0), Vec3::new(0.5, 2.0, 5.0)), WHITE);
    rig.view.exposure = 0.5;
    let [shade, lit] = [0.0, 4.0].map(|x| seen(&mut rig, Vec3::new(x, 2.0, 3.0), Vec3::X * x));
    assert!(lit[0] > 180 && shade[0] < lit[0] / 2 && shade[2] > shade[0] + 20, "{shade:?} {lit:?}");

    let sky = rig.world.find_component::<Sky>(actor).unwrap();
    rig.world.component_mut::<Sky>(sky).unwrap().sun_direction = Vec3::new(1.0, 0.02, 0.0);
    let [r, _, b] = seen(&mut rig, Vec3::Y, Vec3::new(1.0, 1.04, 0.2));
    assert!(r > b + 40, "{r} {b}");
    assert!(seen(&mut rig, Vec3::new(4.0, 2.0, 3.0), Vec3::X * 4.0)[0] < lit[0] / 2);
}

#[test]
fn what_lies_behind_clear_glass_or_water_is_fogged_once() {
    let mut rig = Rig::new();
    rig.view.fog = Some(Fog::new(Vec3::X * 0.5, 0.07));
    rig.show(&square(8.0), unlit(GREEN), Transform::from_xyz(0.0, 0.0, -2.0));
    let mut glass = Material::new(Vec3::ONE).with_roughness(0.0);
    (glass.metallic, glass.transmission.strength, glass.ior) = (0.0, 1.0, 1.0);
    rig.show(&square(2.0), glass, at(-2.0, 0.0));
    rig.show(&square(2.0), shaded(&painted("pixel_at((*s).screen_uv).color.rgb")), at(2.0, 0.0));
    let [bare, through @ ..] = rig.colors([(0.0, 0.0), (-2.0, 0.0), (2.0, 0.0)]);
    through.into_iter().for_each(|found| assert_near(found, bare, 3));
}

#[test]
fn a_world_warns_of_invalid_fog_and_draws_on_and_a_moved_sky_keeps_its_sun() {
    let mut rig = Rig::new();
    rig.show(&square(2.0), matte(), at(0.0, 0.0));
    let sky = rig.world.spawn(Spawn::component(Sky::new(Vec3::new(1.0, 1.0, 0.2)))).unwrap();
    let lit = rig.middle();
    rig.world.set_translation(sky, Vec3::X).unwrap();
    assert!(lit[0] > 50 && rig.middle() == lit);

    rig.world.destroy(sky);
    rig.world.spawn(Spawn::component(Fog::new(Vec3::ONE, -1e-4))).unwrap();
    rig.world.apply_view_components(&mut rig.view);
    assert_eq!((rig.middle(), rig.world.take_warnings().len()), (BLACK, 1));
}
