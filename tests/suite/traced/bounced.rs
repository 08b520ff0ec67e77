//! Bounced light in real time.

use proscenium::{
    asset::{ColorSpace, Decal, Environment, Light, Material, Shadow, Texture, Transform},
    command::{FrameStats, PixelFormat, ProxyId, Viewport},
    glam::{Quat, Vec3},
};

use super::*;
use crate::{effects::chalk, shading::matte};

fn bounced() -> Rig {
    let mut rig = Rig::new();
    (rig.view.lighting, rig.view.shadows) = (Lighting::Bounced, true);
    rig
}

fn add_box(rig: &mut Rig, material: Material, center: Vec3, size: Vec3) -> ProxyId {
    rig.show(&cube(), material, Transform::from_translation(center).with_scale(size))
}

/// A sealed box of 8 × 3 × 4 m, with a wall of 10 cm across it at x = 0. The camera is in the right half, and faces that
/// wall. Returns the wall.
fn add_two_rooms(rig: &mut Rig) -> ProxyId {
    add_box(rig, double_sided(chalk(Vec3::splat(0.6))), Vec3::ZERO, Vec3::new(8.0, 3.0, 4.0));
    rig.look_from(Vec3::new(3.5, 0.0, 0.0), Vec3::new(0.0, -0.3, 1.0));
    add_box(rig, chalk(Vec3::splat(0.6)), Vec3::ZERO, Vec3::new(0.1, 3.2, 4.2))
}

fn add_glowing_box(rig: &mut Rig, x: f32, radiance: f32) -> ProxyId {
    add_box(rig, chalk(Vec3::ZERO).with_emissive(Vec3::splat(radiance)), Vec3::new(x, 1.0, -1.5), Vec3::splat(0.5))
}

fn mean_of(picture: &Image) -> Vec3 {
    mean_around(picture, (0.0, 0.0), 4.0)
}

/// Shows frames as a window would, one step of light each. Reading the view itself would converge it.
struct Screen {
    viewport: Viewport,
    /// Of another scene, which has only the viewport's picture.
    view: proscenium::command::View,
}

impl Screen {
    fn new(rig: &mut Rig) -> Self {
        let writer = rig.renderer.writer();
        let (viewport, scene) = (writer.create_viewport(PixelFormat::Rgba8Unorm), writer.create_scene());
        let texture = Texture::new(1, 1, vec![0; 4], ColorSpace::Srgb).unwrap();
        writer.set_texture_source(&texture, Some(&viewport)).unwrap();
        let material = with(unlit(WHITE), |it| it.base_color_texture = Some(texture.into()));
        let primitive = rig.primitive(&square(8.0), material);
        rig.writer().add(scene, &primitive, Transform::IDENTITY).unwrap();
        Self { viewport, view: with(Rig::noop().view, |view| view.scene = scene) }
    }

    fn draw(&self, rig: &mut Rig) -> FrameStats {
        rig.renderer.writer().draw_to(&self.viewport, &rig.view).unwrap();
        rig.renderer.flush().unwrap();
        *rig.renderer.stats()
    }

    fn mean_after(&self, rig: &mut Rig, frames: u32) -> Vec3 {
        mean_of(&self.picture_after(rig, frames))
    }

    fn picture_after(&self, rig: &mut Rig, frames: u32) -> Image {
        for _ in 1..frames {
            self.draw(rig);
        }
        rig.renderer.writer().draw_to(&self.viewport, &rig.view).unwrap();
        rig.renderer.read_pixels(&self.view).unwrap()
    }
}

#[test]
fn a_closed_glowing_box_has_the_sum_of_all_its_bounces() {
    let (mut rig, albedo, glow) = (bounced(), Vec3::new(0.2, 0.5, 0.75), 0.1);
    add_box(
        &mut rig,
        double_sided(chalk(albedo).with_emissive(Vec3::splat(glow))),
        Vec3::ZERO,
        Vec3::new(3.0, 2.0, 4.0),
    );
    rig.look_from(Vec3::new(0.3, 0.2, 1.0), Vec3::ZERO);
    assert_close(mean_of(&rig.picture()) * (1.0 - albedo) / glow, Vec3::ONE, 0.05, "the ratio to the formula");
}

#[test]
fn no_light_leaks_through_a_wall_of_ten_centimetres() {
    let mut rig = bounced();
    let wall = add_two_rooms(&mut rig);
    add_glowing_box(&mut rig, -1.0, 1000.0);
    rig.view.environment = Some(Environment::studio());
    for spacing in [0.25, 2.0] {
        rig.view.probe_spacing = spacing;
        assert_eq!(count_of(&rig.picture(), BLACK), 64 * 64);
    }
    rig.writer().remove(wall).unwrap();
    assert!(mean_of(&rig.picture()).min_element() > 0.9);
}

#[test]
fn a_lamp_s_bounces_are_the_path_tracer_s() {
    let mut rig = bounced();
    add_two_rooms(&mut rig);
    let lamp = Light::spot(Vec3::ONE, 20.0, 0.4, 0.6).with_shadow(Shadow::default());
    light(&mut rig, lamp, at_depth(2.0, 0.0, -1.0).looking_along(Vec3::new(0.1, 1.0, 0.0)));
    let [direct, picture, reference] = [Lighting::Direct, Lighting::Bounced, Lighting::Traced].map(|lighting| {
        (rig.view.lighting, rig.view.path_tracing.samples) = (lighting, 16);
        mean_of(&rig.picture())
    });
    assert!(direct.x < reference.x / 4.0, "{direct} {reference}");
    // Probes stand off the floor, and so nearer to the bright patch on the ceiling.
    assert_close(picture / reference, Vec3::ONE, 0.15, "the ratio to the traced light");
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera() {
    let mut rig = bounced();
    rig.show(&square(8.0), matte().with_metallic(1.0).with_roughness(0.0), at(0.0, 0.0));
    rig.show(
        &square(2.0),
        unlit(RED),
        at_depth(2.0, 0.0, 12.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI)),
    );
    let [seen, beside] = rig.colors([(2.0, 0.0), (0.5, 0.0)]);
    assert_near(seen, RED, 3);
    assert_near(beside, BLACK, 3);
}

#[test]
fn a_drawn_mirror_takes_what_the_screen_shows_and_the_rest_from_the_rays() {
    let mut rig = bounced();
    rig.view.ambient = Vec3::ONE;
    // The mirror is on the right, and shows the wall on the left. Rays see no decal, so red comes from the screen.
    let turned = |x, angle| at(x, 0.0).with_rotation(Quat::from_rotation_y(angle));
    let quarter = std::f32::consts::FRAC_PI_4;
    rig.show(&square(4.0), matte().with_metallic(1.0).with_roughness(0.0), turned(2.0, -quarter));
    rig.show(&square(4.0), chalk(Vec3::ONE), turned(-2.0, quarter));
    let paint = Decal::new(Vec3::X.extend(1.0));
    rig.renderer
        .writer()
        .add_decal(rig.scene, &paint, turned(-2.0, quarter).with_scale(Vec3::new(4.0, 4.0, 0.1)))
        .unwrap();
    rig.show(&square(1.0), chalk(Vec3::ONE), at_depth(-2.0, -1.0, 5.0).with_scale(Vec3::new(2.0, 1.5, 1.0)));
    let picture = Screen::new(&mut rig).picture_after(&mut rig, 20);
    let [shown, hidden] = [1.0, -1.0].map(|y| mean_around(&picture, (2.0, y), 0.25));
    assert!(shown.x > 0.7 && shown.y < 0.05 && hidden.min_element() > 0.7, "{shown} {hidden}");
}

#[test]
fn a_drawn_view_follows_a_light_and_a_door_within_a_second_on_a_fixed_budget() {
    let mut rig = bounced();
    let (wall, glowing) = (add_two_rooms(&mut rig), add_glowing_box(&mut rig, 3.0, 8.0));
    let screen = Screen::new(&mut rig);
    let lit = mean_of(&rig.picture());
    assert_close(screen.mean_after(&mut rig, 60) / lit, Vec3::ONE, 0.1, "from the first frame");

    rig.writer().set_transform(glowing, at_depth(-1.0, 1.0, -1.5).with_scale(Vec3::splat(0.5))).unwrap();
    let budget = screen.draw(&mut rig).paths_traced;
    assert!(screen.mean_after(&mut rig, 1).x > lit.x / 2.0, "one frame is one step");
    assert_close(screen.mean_after(&mut rig, 58) / lit, Vec3::ZERO, 0.1, "with the light behind the wall");

    rig.writer().remove(wall).unwrap();
    assert_eq!(screen.draw(&mut rig).paths_traced, budget);
    let open = screen.mean_after(&mut rig, 59);
    assert_close(open / mean_of(&rig.picture()), Vec3::ONE, 0.1, "with the wall gone");
}

#[test]
fn the_bounces_of_a_removed_lamp_fade_from_a_settled_view() {
    let mut rig = bounced();
    rig.view.size = (16, 16).into();
    add_two_rooms(&mut rig);
    let lamp = rig.renderer.writer().add_light(rig.scene, &Light::point(Vec3::ONE, 3.0), at(2.0, 0.0)).unwrap();
    let screen = Screen::new(&mut rig);
    let lit = screen.mean_after(&mut rig, 100);
    rig.writer().remove(lamp).unwrap();
    assert_close(screen.mean_after(&mut rig, 60) / lit, Vec3::ZERO, 0.03, "the share that is left");
}

#[test]
fn a_still_view_settles_and_a_read_picture_owes_nothing_to_earlier_frames() {
    let scene = || {
        let mut rig = bounced();
        rig.view.size = (16, 16).into();
        (add_two_rooms(&mut rig), add_glowing_box(&mut rig, 3.0, 8.0), rig).2
    };
    let mut rig = scene();
    assert!((0..5).all(|_| rig.frame().is_incomplete));
    assert!(rig.picture() == scene().picture() && !rig.frame().is_incomplete);

    rig.view.exposure = 2.0;
    let frames = (0..200).take_while(|_| rig.frame().is_incomplete).count();
    assert_eq!((frames, rig.frame().paths_traced), (95, 0));
}
