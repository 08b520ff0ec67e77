//! Text labels.

use proscenium::{
    asset::{AssetError, DrawSize, Font, TextLabel, Transform},
    command::{Image, ToneMapping},
    glam::{Vec2, Vec3, Vec4},
    render::Backend,
};

use crate::support::*;

/// It has Arabic and Hebrew. `scripts/install-packages` installs it.
fn dejavu() -> Font {
    Font::new(std::fs::read("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf").unwrap()).unwrap()
}

fn label(font: &Font, text: &str, position: Vec3, edit: impl FnOnce(&mut TextLabel)) -> TextLabel {
    let mut label = TextLabel::new(font.shape(text), position);
    (label.anchor, label.halo) = (Vec2::splat(0.5), Vec4::ZERO);
    edit(&mut label);
    label
}

fn picture_of(rig: &mut Rig, labels: Vec<TextLabel>) -> Image {
    let proxy = rig.renderer.writer().add_labels(rig.scene, labels, Transform::IDENTITY).unwrap();
    let picture = rig.picture();
    rig.writer().remove(proxy).unwrap();
    picture
}

fn ink(picture: &Image, channel: usize) -> f32 {
    picture.rgba.iter().skip(channel).step_by(4).map(|&byte| f32::from(byte) / 255.0).sum()
}

#[test]
fn text_is_sharp_at_any_size_in_its_exact_colour() {
    for backend in [Backend::Auto, Backend::Gl] {
        let (mut rig, font) = (Rig::with(|options| options.backend = backend), dejavu());
        (rig.view.size, rig.view.tone_mapping) = ((512, 512).into(), ToneMapping::Aces);
        let inks = [30.0, 120.0, 600.0].map(|em| {
            let picture =
                picture_of(&mut rig, vec![label(&font, "L", Vec3::ZERO, |label| label.size = DrawSize::Pixels(em))]);
            // An upright L has one soft pixel along each edge, however large, and no rounded corner.
            let soft = 512 * 512 - count_of(&picture, BLACK) - count_of(&picture, WHITE);
            assert!((soft as f32) < 2.6 * em, "{soft} at {em}");
            ink(&picture, 0) / (em * em)
        });
        // Its stem is 202 by 1493 of 2048 units, and its foot 727 by 170.
        let area = (202.0 * 1493.0 + 727.0 * 170.0) / 2048f32.powi(2);
        assert!(
            (inks[0] / area - 1.0).abs() < 0.15 && inks[1..].iter().all(|ink| (ink / area - 1.0).abs() < 0.004),
            "{inks:?}"
        );
    }
}

#[test]
fn a_label_in_metres_shrinks_with_distance_and_one_in_pixels_does_not() {
    let (mut rig, font) = (Rig::new(), dejavu());
    for (size, ratio) in [(DrawSize::Metres(3.0), 4.0), (DrawSize::Pixels(30.0), 1.0)] {
        let [near, far] = [5.0, 10.0].map(|distance| {
            rig.look_from(Vec3::Z * distance, Vec3::ZERO);
            ink(&picture_of(&mut rig, vec![label(&font, "█", Vec3::ZERO, |label| label.size = size)]), 0)
        });
        assert!((near / far / ratio - 1.0).abs() < 0.1, "{near} {far}");
    }
}

#[test]
fn text_is_shaped_in_its_script_and_direction_and_is_never_markup() {
    let (mut rig, font) = (Rig::new(), Font::default().with_fallback(&dejavu()));
    rig.view.size = (160, 48).into();
    let mut drawn = |text: &str| {
        picture_of(&mut rig, vec![label(&font, text, Vec3::ZERO, |label| label.size = DrawSize::Pixels(24.0))])
    };
    // Letters join, as their presentation forms do. U+202D keeps those in the order given.
    assert_eq!(drawn("بيت"), drawn("\u{202d}\u{fe96}\u{fef4}\u{fe91}"));
    assert_eq!(drawn("aאבגb"), drawn("\u{202d}aגבאb"));
    assert_eq!(drawn("e\u{301}"), drawn("é"));
    assert!(drawn("אבג") != drawn("גבא") && ink(&drawn("\u{10ffff}"), 0) > 10.0);

    let text = "<b>%s {x}</b> \\n &amp;\r\nsecond\tline";
    let (shaped, plain) = (font.shape(text), font.shape("x"));
    assert!(shaped.as_str() == text && shaped.size().y == 2.0 * plain.size().y && shaped.size().x > 9.0);
    assert_eq!(font.shape("").size(), Vec2::ZERO);
    assert_eq!(Font::new(b"not a font").unwrap_err(), AssetError::NotAFont);
}

#[test]
fn a_label_hides_behind_things_only_if_asked_and_not_behind_its_own_surface() {
    let (mut rig, font) = (Rig::new(), dejavu());
    rig.show(&square(9.0), unlit(BLACK), at(0.0, 0.0).with_rotation(proscenium::glam::Quat::from_rotation_y(1.0)));
    rig.show(&square(9.0), unlit(BLACK).blended(0.5), Transform::from_xyz(0.0, 0.0, 6.0));
    for (z, is_occluded, shows) in [(-2.0, false, true), (-2.0, true, false), (0.0, true, true), (11.0, false, false)] {
        let picture =
            picture_of(&mut rig, vec![label(&font, "█", Vec3::Z * z, |label| label.is_occluded = is_occluded)]);
        assert_eq!(count_of(&picture, WHITE) > 50, shows, "{z} {is_occluded}");
    }
}

#[test]
fn overlapping_labels_are_thinned_by_priority_and_then_by_depth() {
    let (mut rig, font) = (Rig::new(), dejavu());
    let colored = |channel: usize, x: f32, z: f32, priority, is_thinned| {
        label(&font, "██", Vec3::new(x, 0.0, z), |label| {
            (label.color, label.priority, label.is_thinned) = (Vec3::AXES[channel].extend(1.0), priority, is_thinned)
        })
    };
    let mut shown = |labels| {
        let picture = picture_of(&mut rig, labels);
        [0, 1, 2].map(|channel| ink(&picture, channel) > 0.0)
    };
    // The blue one overlaps only the green one, which is gone.
    let row = |priority, is_thinned| {
        vec![colored(0, -2.0, 2.0, 0, true), colored(1, 0.0, 1.0, priority, is_thinned), colored(2, 2.0, 0.0, 0, true)]
    };
    assert_eq!(shown(row(0, true)), [true, false, true]);
    assert_eq!(shown(row(1, true)), [false, true, false]);
    assert_eq!(shown(row(0, false)), [true, true, false]);
}

#[test]
fn ten_thousand_labels_of_many_glyphs_are_one_draw() {
    let (mut rig, font) = (Rig::new(), dejavu());
    let text = |index: u32| char::from_u32(0x400 + index % 250).unwrap().to_string();
    let at = |index: u32| Vec3::new((index % 100) as f32, (index / 100) as f32, 0.0) * 0.07 - 3.5;
    let labels: Vec<_> =
        (0..10_000).map(|index| label(&font, &text(index), at(index), |label| label.is_thinned = false)).collect();
    let first = picture_of(&mut rig, labels[..1].into());
    for half in labels.chunks(5000) {
        rig.renderer.writer().add_labels(rig.scene, half, Transform::IDENTITY).unwrap();
    }
    let stats = rig.frame();
    assert_eq!((stats.draws, stats.labels_drawn), (1, 10_000));
    rig.view.layers = 2;
    let again = rig.renderer.writer().add_labels(rig.scene, &labels[..1], Transform::IDENTITY).unwrap();
    rig.writer().set_layers(again, 2).unwrap();
    assert!(rig.picture() == first && ink(&first, 0) > 5.0, "the atlas has grown, and draws the same");
}
