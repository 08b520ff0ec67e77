//! Simple shapes around the origin, with normals and UVs. [`Mesh::new`](super::Mesh::new) makes meshes of them.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{MeshData, Topology};

/// A box with these edge lengths: 24 vertices and 12 triangles.
pub fn cuboid(size: Vec3) -> MeshData {
    let faces = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    rectangles(&faces, size, 0.5)
}

/// A rectangle in the XZ plane that faces +Y.
pub fn plane(size: Vec2) -> MeshData {
    rectangles(&[Vec3::Y], Vec3::new(size.x, 0.0, size.y), 0.0)
}

/// A rectangle in the XY plane that faces +Z.
pub fn quad(size: Vec2) -> MeshData {
    rectangles(&[Vec3::Z], size.extend(0.0), 0.0)
}

/// A line from the origin to +X, which a [stroke](super::Material::stroke) widens on screen.
pub fn stroke() -> MeshData {
    let line =
        MeshData::new(Topology::Triangles, vec![Vec3::ZERO, Vec3::X, Vec3::X, Vec3::ZERO], vec![0, 1, 2, 0, 2, 3]);
    MeshData { normals: vec![Vec3::NEG_Y, Vec3::NEG_Y, Vec3::Y, Vec3::Y], ..line }
}

/// A sphere with `segments` around its equator.
pub fn sphere(radius: f32, segments: u32) -> MeshData {
    let rings = (segments / 2).max(2);
    let profile: Vec<_> = (0..=rings)
        .map(|ring| {
            let (sin, cos) = (ring as f32 / rings as f32 * PI).sin_cos();
            Vec2::new(if ring == rings { 0.0 } else { sin }, -cos) * radius
        })
        .collect();
    lathe(&profile, segments)
}

/// Turns a profile of (radius, height) points, listed from bottom to top, around the Y axis.
///
/// The surface is smooth; a point that is given twice makes a crease.
pub fn lathe(profile: &[Vec2], segments: u32) -> MeshData {
    let segments = segments.max(3);
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (ring, &point) in profile.iter().enumerate() {
        let below = profile[ring.saturating_sub(1)];
        let above = *profile.get(ring + 1).unwrap_or(&point);
        let along = (point - below).normalize_or_zero() + (above - point).normalize_or_zero();
        let outward = if point.x == 0.0 { Vec2::new(0.0, -along.x) } else { -along.perp() }.normalize_or_zero();
        for segment in 0..=segments {
            let (sin, cos) = ((segment % segments) as f32 / segments as f32 * TAU).sin_cos();
            let here = positions.len() as u32;
            positions.push(Vec3::new(point.x * sin, point.y, point.x * cos));
            normals.push(Vec3::new(outward.x * sin, outward.y, outward.x * cos));
            uvs.push(Vec2::new(
                segment as f32 / segments as f32,
                1.0 - ring as f32 / (profile.len() - 1).max(1) as f32,
            ));
            if segment < segments && above != point {
                let up = here + segments + 1;
                indices.extend((point.x > 0.0).then_some([here, here + 1, up + 1]).into_iter().flatten());
                indices.extend((above.x > 0.0).then_some([here, up + 1, up]).into_iter().flatten());
            }
        }
    }
    MeshData { normals, uvs: [uvs, Vec::new()], ..MeshData::new(Topology::Triangles, positions, indices) }
}

fn rectangles(facing: &[Vec3], size: Vec3, lift: f32) -> MeshData {
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &normal in facing {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        let right = up.cross(normal);
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| positions.len() as u32 + corner));
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            positions.push((normal * lift + right * (uv.x - 0.5) + up * (0.5 - uv.y)) * size);
            normals.push(normal);
            uvs.push(uv);
        }
    }
    MeshData { normals, uvs: [uvs, Vec::new()], ..MeshData::new(Topology::Triangles, positions, indices) }
}
