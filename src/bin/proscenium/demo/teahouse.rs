//! The interior: a teahouse on stilts, across the water from the rotunda. Most of its light has bounced.

use anyhow::Result;
use proscenium::{
    asset::{Material, Mesh, MeshData, Transform, color, shapes},
    embed::Orbit,
    glam::Vec3,
    world::{Spawn, StaticMesh, World},
};

use super::lathe::{joined, turned};

/// The middle of its floor.
pub const PLACE: Vec3 = Vec3::new(3.0, 1.2, 38.0);

/// From a back corner, towards the window.
pub fn orbit() -> Orbit {
    Orbit::new(PLACE + Vec3::new(0.7, 1.15, -1.0), -26f32.to_radians(), 85f32.to_radians(), 4.8)
}

/// Boxes, each from its least corner to its greatest.
fn boxes(corners: &[[[f32; 3]; 2]]) -> MeshData {
    let one = |&[least, greatest]: &[[f32; 3]; 2]| {
        let (least, greatest) = (Vec3::from(least), Vec3::from(greatest));
        shapes::cuboid(greatest - least).transformed(Transform::from_translation(least.midpoint(greatest)))
    };
    joined(&corners.iter().map(one).collect::<Vec<_>>())
}

fn ball(radius: f32, x: f32, y: f32, z: f32) -> MeshData {
    shapes::sphere(radius, 32).transformed(Transform::from_xyz(x, y, z))
}

pub fn spawn(world: &mut World) -> Result<()> {
    let plaster = boxes(&[
        [[-3.2, 0.0, 3.5], [3.2, 3.0, 3.7]],
        [[-3.2, 3.0, -3.2], [3.2, 3.2, 3.7]],
        // Around the window that faces the rotunda.
        [[-3.2, 0.0, -3.2], [-1.2, 3.0, -3.0]],
        [[1.2, 0.0, -3.2], [3.2, 3.0, -3.0]],
        [[-1.2, 0.0, -3.2], [1.2, 0.9, -3.0]],
        [[-1.2, 2.4, -3.2], [1.2, 3.0, -3.0]],
        // Around the one that lets the sun in.
        [[-3.2, 0.0, -3.0], [-3.0, 3.0, -2.5]],
        [[-3.2, 0.0, -0.7], [-3.0, 3.0, 3.5]],
        [[-3.2, 0.0, -2.5], [-3.0, 0.9, -0.7]],
        [[-3.2, 2.6, -2.5], [-3.0, 3.0, -0.7]],
    ]);
    let stilt = |x: f32, z: f32| [[x - 0.15, -3.0, z - 0.15], [x + 0.15, -0.2, z + 0.15]];
    let leg = |x: f32, z: f32| [[x - 0.04, 0.0, z - 0.04], [x + 0.04, 0.42, z + 0.04]];
    let timber = joined(&[
        boxes(&[[[-3.6, -0.2, -3.6], [3.6, 0.0, 4.1]], [[-3.8, 3.2, -3.8], [3.8, 3.4, 4.3]]]),
        boxes(&[stilt(-3.0, -3.0), stilt(3.0, -3.0), stilt(-3.0, 3.5), stilt(3.0, 3.5)]),
        boxes(&[
            [[0.0, 0.42, -1.7], [1.6, 0.48, -0.7]],
            leg(0.1, -1.6),
            leg(1.5, -1.6),
            leg(0.1, -0.8),
            leg(1.5, -0.8),
        ]),
    ]);
    let vase = turned(&[(0.0, 0.0), (0.2, 0.0), (0.34, 0.35), (0.3, 0.7), (0.12, 1.0), (0.17, 1.2), (0.0, 1.1)], 32);

    let matte = |rgb| Material::new(color::hex(rgb)).with_roughness(0.9);
    let metal = |color, roughness| Material::new(color).with_metallic(1.0).with_roughness(roughness);
    let mut glass = Material::new(Vec3::ONE).with_roughness(0.0);
    (glass.transmission.strength, glass.transmission.thickness) = (1.0, 0.36);
    let parts = [
        (plaster, matte(0xe8_e2_d6)),
        (timber, Material::new(color::hex(0xb8_8a_5c)).with_roughness(0.35)),
        (boxes(&[[[3.0, 0.0, -3.0], [3.2, 3.0, 3.5]]]), matte(0xd9_6c_4a)),
        (boxes(&[[[-0.6, 0.0, -2.2], [2.2, 0.02, -0.1]]]), matte(0x2a_8c_8c)),
        (boxes(&[[[2.97, 1.1, -2.7], [3.0, 2.4, -1.3]]]), metal(Vec3::splat(0.9), 0.0)),
        (vase.transformed(Transform::from_xyz(2.3, 0.0, -2.4)), metal(Vec3::new(1.0, 0.72, 0.3), 0.25)),
        (ball(0.18, 0.5, 0.66, -1.1), glass),
        (ball(0.22, 1.2, 2.45, -1.4), matte(0).with_emissive(Vec3::new(30.0, 24.0, 16.0))),
    ];
    for (shape, material) in parts {
        let part = StaticMesh::new(&Mesh::new(shape)?, material);
        world.spawn(Spawn::component(part).at(Transform::from_translation(PLACE)))?;
    }
    Ok(())
}
