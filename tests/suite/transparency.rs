//! Blended, masked and clear things: over each other, over the background, and from afar.

use proscenium::{
    asset::{AlphaMode, ColorSpace, Environment, Material, Mesh, MeshData, Texture, Topology, Transform},
    command::{Background, Image, ToneMapping},
    glam::{Quat, Vec3, Vec3A, Vec4},
    import::{ImportOptions, load_gltf},
};

use crate::{
    gltf_file::{File, encode, write},
    import::picture_of,
    support::*,
};

/// One mesh of two triangles that face +Z: a red one, and after it a blue one behind it.
fn red_before_blue(alpha: f32) -> MeshData {
    let triangle = |z: f32| [Vec3::new(-2.0, -2.0, z), Vec3::new(2.0, -2.0, z), Vec3::new(0.0, 2.0, z)];
    let mut data = MeshData::new(Topology::Triangles, [triangle(0.5), triangle(0.0)].concat(), (0..6).collect());
    data.colors = [[Vec4::new(1.0, 0.0, 0.0, alpha); 3], [Vec4::new(0.0, 0.0, 1.0, 1.0); 3]].concat();
    data
}

// FILE-18
#[test]
fn a_blended_mesh_hides_its_far_parts_where_its_alpha_is_one() {
    for (culling, msaa) in CULLINGS.into_iter().zip([true, false, true]) {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.view.msaa = msaa;
        rig.show(&Mesh::new(red_before_blue(1.0)).unwrap(), unlit(WHITE).blended(1.0), at(-2.0, 0.0));
        rig.show(&Mesh::new(red_before_blue(0.5)).unwrap(), unlit(WHITE).blended(1.0), at(2.0, 0.0));
        let [solid, faint] = rig.colors([(-2.0, 0.0), (2.0, 0.0)]);
        assert_eq!(solid, RED);
        assert_near(faint, [encoded(0.5), 0, encoded(0.5)], 1);
    }
}

/// The square, 16 pixels wide, with a texture of 256, on a transparent background.
fn cut_out(alpha_mode: &str, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<[u8; 4]> {
    let (mut rig, folder, mut file) = (Rig::new(), tempfile::tempdir().unwrap(), File::textured("a.png"));
    let texture = image::RgbaImage::from_fn(256, 256, |x, y| texel(x, y).into());
    write(folder.path(), "a.png", encode(texture, image::ImageFormat::Png));
    file.json["materials"][0]["alphaMode"] = alpha_mode.into();
    let import = load_gltf(write(folder.path(), "model.glb", file.glb()), &ImportOptions::default()).unwrap();
    // So that pixels fall between texels, as they do anywhere but in a flat view.
    rig.view.world_from_view.translation += Vec3A::new(0.03, 0.04, 0.0);
    rig.view.background = Background::Transparent;
    picture_of(&mut rig, &import, 0.0).rgba.as_chunks().0.to_vec()
}

// FILE-19
#[test]
fn thin_blades_keep_their_coverage_from_afar() {
    for period in [4, 5, 8] {
        let picture = cut_out("MASK", |x, _| [0, 255, 0, if x % period == 0 { 255 } else { 0 }]);
        let covered = picture.iter().filter(|pixel| pixel[3] == 255).count() as f32 / 256.0;
        assert!((0.5..1.6).contains(&(covered * period as f32)), "{covered} for 1 in {period}");
    }
}

// FILE-19
#[test]
fn the_colour_of_invisible_texels_does_not_show() {
    for alpha_mode in ["MASK", "BLEND"] {
        let picture =
            cut_out(alpha_mode, |x, y| if (x / 23 + y / 23) % 2 == 0 { [0, 255, 0, 255] } else { [255, 0, 0, 0] });
        let seen: Vec<_> = picture.iter().filter(|pixel| pixel[3] > 30).collect();
        assert!(seen.len() > 100 && seen.iter().all(|pixel| pixel[0] < 30), "{alpha_mode}: {seen:?}");
    }
}

// FILE-19
#[test]
fn a_cut_out_that_is_updated_in_place_stays_one() {
    let (mut rig, mut material) = (Rig::new(), unlit(WHITE).blended(1.0));
    let stripes = |seen: [u8; 4]| [seen, [255, 0, 0, 0]].concat().repeat(64 * 32);
    let texture =
        Texture::new(64, 64, stripes([0, 255, 0, 255]), ColorSpace::Srgb).unwrap().for_alpha_mode(AlphaMode::Blend);
    material.base_color_texture = Some(texture.clone().into());
    rig.show(&square(2.0), material, at(0.0, 0.0));
    assert_near(rig.middle(), [0, 188, 0], 2);
    rig.writer().update_texture(&texture, (0, 0), (64, 64), stripes([0, 0, 255, 255])).unwrap();
    assert_near(rig.middle(), [0, 0, 188], 2);
}

#[test]
fn a_blended_surface_looks_the_same_over_a_backdrop_as_over_a_wall() {
    for tone_mapping in [ToneMapping::None, ToneMapping::Neutral, ToneMapping::Aces] {
        let mut rig = Rig::new();
        (rig.view.tone_mapping, rig.view.background) = (tone_mapping, Background::Color(Vec3::ZERO));
        rig.show(&square(4.0), unlit(BLACK), Transform::from_xyz(-2.0, 0.0, -1.0));
        rig.show(&square(4.0), Material::unlit(Vec3::new(6.0, 2.0, 0.2)).blended(0.1), at(0.0, 0.0));
        let [over_wall, over_backdrop] = rig.colors([(-1.0, 0.0), (1.0, 0.0)]);
        assert!(over_wall[0] > 180);
        assert_near(over_backdrop, over_wall, 1);

        rig.view.background = Background::Color(Vec3::splat(0.5));
        assert_eq!(rig.colors([(3.0, 0.0)]), [[188; 3]], "the bare backdrop is not tone-mapped");
    }
}

#[test]
fn a_blended_surface_elsewhere_leaves_bright_edges_smooth() {
    let mut rig = Rig::new();
    (rig.view.msaa, rig.view.background) = (true, Background::Color(Vec3::ZERO));
    rig.show(&square(3.0), Material::unlit(Vec3::splat(20.0)), at(0.0, 0.0).with_rotation(Quat::from_rotation_z(0.3)));
    let partial = |picture: Image| 64 * 64 - count_of(&picture, BLACK) - count_of(&picture, WHITE);
    let alone = partial(rig.picture());
    rig.show(&square(1.0), unlit(BLACK).blended(0.5), at(3.0, 3.0));
    assert!(alone > 60 && partial(rig.picture()) == alone);
}

// FILE-18
#[test]
fn clear_glass_lets_a_transparent_background_through() {
    let (mut rig, mut glass) = (Rig::new(), Material::default().with_roughness(0.0));
    glass.transmission.strength = 1.0;
    rig.view.environment = Environment::from_fn(4, |_| Vec3::ONE).ok();
    rig.view.background = Background::Transparent;
    rig.show(&square(4.0), unlit(RED), Transform::from_xyz(-2.0, 0.0, -1.0));
    rig.show(&square(4.0), glass, at(0.0, 0.0));
    let picture = rig.picture();
    let [over_wall, over_nothing] = [24, 40].map(|x| pixel(&picture, x, 32));
    assert!(over_wall[0] > 240 && over_wall[3] == 255 && (5..25).contains(&over_nothing[3]), "{over_nothing:?}");
}
