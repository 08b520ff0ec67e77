//! Scalar fields, and colours that skip tone mapping.

use std::sync::Arc;

use proscenium::{
    asset::{ColorMap, ColorScale, Material, Mesh, Transform, Vertices, color, shapes},
    command::{Instance, ToneMapping},
    glam::{Vec2, Vec3},
};

use super::bytes_of;
use crate::support::*;

#[test]
fn an_exact_colour_passes_every_tone_mapping_and_its_neighbour_does_not() {
    for culling in CULLINGS {
        let (mut rig, orange) = (Rig::with(|options| options.culling = culling), color::hex(0xff_60_10));
        (rig.view.msaa, rig.view.bloom, rig.view.exposure, rig.view.occlusion_culling) = (true, 0.1, 3.0, true);
        rig.show(&square(6.0), Material::exact(orange), at(0.0, 0.0));
        rig.show(&square(2.0), Material::unlit(orange), Transform::from_xyz(2.0, 0.0, 1.0));
        for tone_mapping in [ToneMapping::Neutral, ToneMapping::Aces, ToneMapping::Agx] {
            rig.view.tone_mapping = tone_mapping;
            let [exact, mapped] = rig.colors([(-1.0, 0.0), (2.0, 0.0)]);
            assert!(exact == [0xff, 0x60, 0x10] && mapped != exact, "{tone_mapping:?}: {exact:?}");
        }
    }
}

#[test]
fn a_field_on_vertices_is_mapped_for_each_pixel_and_a_new_range_uploads_no_vertex() {
    let (mut rig, mut scale) = (Rig::new(), ColorScale::new(ColorMap::Viridis, [-4.0, 4.0]));
    rig.view.tone_mapping = ToneMapping::Aces;
    assert_eq!([-9.0, 9.0].map(|value| bytes_of(scale.color_of(value))), [[0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]]);
    let mut data = shapes::quad(Vec2::splat(8.0));
    data.append(&shapes::sphere(1.0, 128).transformed(Transform::from_xyz(0.0, 0.0, -3.0)));
    let values: Vec<_> = data.positions.iter().map(|position| position.x).collect();
    let (mesh, material) = (Mesh::new(data.with_field(&values)).unwrap(), Arc::new(scale.vertex_material()));
    let primitive = rig.primitive(&mesh, material.clone());
    rig.add(&primitive, at(0.0, 0.0));
    let check = |rig: &mut Rig, scale: &ColorScale| {
        let picture = rig.picture();
        for x in [-3.9375, -1.0625, 0.0625, 0.5625, 3.0625] {
            assert_near(color_at(&picture, x, 0.0), bytes_of(scale.color_of(x)), 2);
        }
    };
    check(&mut rig, &scale);

    scale.range = [1.0, -2.0];
    rig.writer().update_material(&material, scale.vertex_material()).unwrap();
    assert!(rig.frame().scene_upload_bytes < 2048);
    check(&mut rig, &scale);
    rig.writer().update_mesh(&mesh, Vertices::of_field(&vec![f32::NAN; values.len()])).unwrap();
    assert_eq!(rig.middle(), [128; 3]);
}

#[test]
fn each_instance_shows_its_own_value() {
    for map in [ColorMap::Turbo, ColorMap::Categories] {
        let (mut rig, scale, values) = (Rig::new(), ColorScale::new(map, [0.0, 15.0]), [2.0, 11.0, f32::NAN]);
        rig.view.tone_mapping = ToneMapping::Neutral;
        let (primitive, scene) = (rig.primitive(&cube(), scale.instance_material()), rig.scene);
        let instances = [-2.0, 0.0, 2.0].map(|x| Instance::new(at(x, 0.0)));
        let proxy =
            rig.writer().add_instanced(scene, &primitive, Transform::from_translation(Vec3::ZERO), &instances).unwrap();
        rig.writer().set_instance_field(proxy, 0, &values).unwrap();
        assert_eq!(
            rig.colors([(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0)]),
            values.map(|value| bytes_of(scale.color_of(value)))
        );
    }
}
