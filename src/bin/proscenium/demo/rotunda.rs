//! The stage: steps, a ring of columns, and a golden armillary that turns.

use std::{f32::consts::TAU, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Light, Material, Mesh, Transform, color, shapes},
    glam::{Quat, Vec2, Vec3},
    world::{Component, Spawn, StaticMesh, ThisComponent, World},
};

use super::lathe::{joined, stepped, turned};

pub const FLOOR_HEIGHT: f32 = 0.6;
pub const FLOOR_RADIUS: f32 = 6.8;
pub const STEPS_RADIUS: f32 = 7.8;
const COLUMNS: u32 = 12;
const COLUMN_RADIUS: f32 = 6.1;
const COLUMN_TOP: f32 = 5.4;

/// A mesh that turns about an axis of its parent's.
struct Spinner {
    mesh: StaticMesh,
    radians_a_second: Vec3,
}

impl Component for Spinner {
    fn render_state(&mut self) -> Option<proscenium::world::RenderState<'_>> {
        self.mesh.render_state()
    }

    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        let transform = this.transform();
        let turned = Quat::from_scaled_axis(this.radians_a_second * seconds) * transform.rotation;
        this.set_transform(transform.with_rotation(turned.normalize()));
    }
}

pub fn spawn(world: &mut World) -> Result<()> {
    let stone = Arc::new(Material::new(color::hex(0xe2_d5_c3)).with_roughness(0.7));
    let gold = Arc::new(Material::new(Vec3::new(1.0, 0.72, 0.3)).with_metallic(1.0).with_roughness(0.28));
    let polished = Arc::new(Material::new(color::hex(0x9a_8f_94)).with_roughness(0.3));

    let (top, inner, outer) = (COLUMN_TOP, COLUMN_RADIUS - 0.42, COLUMN_RADIUS + 0.42);
    let steps = [
        (STEPS_RADIUS, -0.3),
        (STEPS_RADIUS, 0.2),
        (7.3, 0.2),
        (7.3, 0.4),
        (FLOOR_RADIUS, 0.4),
        (FLOOR_RADIUS, FLOOR_HEIGHT),
        (5.3, FLOOR_HEIGHT),
    ];
    let cornice = [
        (inner, top),
        (outer, top),
        (outer, top + 0.45),
        (outer + 0.2, top + 0.55),
        (outer + 0.2, top + 0.72),
        (inner, top + 0.72),
        (inner, top),
    ];
    let plinth = [(0.95, FLOOR_HEIGHT), (0.95, 0.85), (0.6, 0.95), (0.38, 1.9), (0.62, 2.05), (0.0, 2.05)];
    let mut building = joined(&[stepped(&steps, 64), stepped(&cornice, 64), stepped(&plinth, 24)]);
    building.append(&turned(&[(5.3, FLOOR_HEIGHT), (0.0, FLOOR_HEIGHT)], 64));
    building.append(&stepped(&[(outer + 0.02, top + 0.16), (outer + 0.02, top + 0.28)], 64));
    let rotunda = world
        .spawn(Spawn::component(StaticMesh::new(&Mesh::new(building)?, vec![stone.clone(), polished, gold.clone()])))?;

    let base = stepped(&[(0.46, FLOOR_HEIGHT), (0.46, 0.78), (0.33, 0.92)], 16);
    let shaft = turned(&[(0.31, 0.9), (0.31, 2.2), (0.24, top - 0.35)], 16);
    let capital = stepped(&[(0.24, top - 0.36), (0.41, top - 0.14), (0.41, top)], 16);
    let column = Mesh::new(joined(&[base, shaft, capital]))?;
    for index in 0..COLUMNS {
        let at = Vec2::from_angle((index as f32 + 0.5) / COLUMNS as f32 * TAU) * COLUMN_RADIUS;
        world.add_component(rotunda, StaticMesh::new(&column, &stone), Transform::from_xyz(at.x, 0.0, at.y))?;
    }

    let heart = StaticMesh::new(
        &Mesh::new(shapes::sphere(0.42, 24))?,
        Material::new(Vec3::ZERO).with_emissive(Vec3::new(24.0, 11.0, 3.0)),
    );
    let heart = world.add_component(rotunda, heart, Transform::from_xyz(0.0, 3.5, 0.0))?;
    world.add_component(heart, Light::point(Vec3::new(1.0, 0.6, 0.28), 26.0).with_range(9.0), Transform::IDENTITY)?;
    let mut parent = heart;
    for (radius, axis) in [(1.4, Vec3::Y * 0.41), (1.12, Vec3::X * 0.73), (0.85, Vec3::Y * -1.07)] {
        let section: Vec<_> = (0..=8)
            .map(|step| Vec2::from_angle(step as f32 / 8.0 * TAU) * Vec2::new(0.05, 0.1) + Vec2::X * radius)
            .collect();
        let hoop = shapes::lathe(&section, 40)
            .transformed(Transform::IDENTITY.with_rotation(Quat::from_rotation_x(TAU / 4.0)));
        parent = world.add_component(
            parent,
            Spinner { mesh: StaticMesh::new(&Mesh::new(hoop)?, &gold), radians_a_second: axis },
            Transform::IDENTITY,
        )?;
    }
    Ok(())
}
