//! The land: an island with a path, hills around a lake, and thousands of instances of grass, flowers and trees.

use std::f32::consts::TAU;

use anyhow::Result;
use proscenium::{
    asset::{Material, Mesh, MeshData, Shader, ShaderInstance, Topology, Transform, color},
    command::Instance,
    glam::{FloatExt, Quat, Vec2, Vec3, Vec4},
    world::{InstancedMesh, Spawn, StaticMesh, World},
};

use super::{
    lathe::{joined, stepped, turned},
    noise::{noise, random},
    rotunda::STEPS_RADIUS,
};

/// The middle of the path that rings the rotunda.
pub const PATH_RADIUS: f32 = 9.3;
const PATH_EDGE: f32 = 10.8;

/// The lake lies between about these two distances from the rotunda.
const NEAR_SHORE: f32 = 13.0;
pub const FAR_SHORE: f32 = 52.0;
pub const WATER_LEVEL: f32 = -0.3;

fn height(at: Vec2) -> f32 {
    let distance = at.length();
    let wavy = distance * (0.8 + 0.4 * noise(at.normalize_or_zero() * 2.2 + 9.0, 2));
    let bed = wavy.max(distance * 0.93).smoothstep(NEAR_SHORE - 1.6, NEAR_SHORE + 2.6)
        - wavy.smoothstep(FAR_SHORE - 10.0, FAR_SHORE + 8.0);
    let hills = noise(at / 38.0 + 3.0, 3) * 9.0 * distance.smoothstep(FAR_SHORE, 110.0);
    hills - bed * 1.2 + (noise(at / 130.0 + 11.0, 4) - 0.2) * 110.0 * distance.smoothstep(130.0, 380.0)
}

fn on_ground(at: Vec2) -> Vec3 {
    Vec3::new(at.x, height(at), at.y)
}

fn grass_color(at: Vec2) -> Vec3 {
    color::hex(0x4d_7a_2e).lerp(color::hex(0x9a_a2_3c), noise(at / 6.0, 2).smoothstep(0.3, 0.75))
}

pub fn spawn(world: &mut World) -> Result<()> {
    let matte = std::sync::Arc::new(Material::default().with_roughness(1.0));
    let mut land = StaticMesh::new(&Mesh::new(land())?, &matte);
    land.options_mut().casts_shadow = false;
    world.spawn(Spawn::component(land))?;

    let mut leafy = Material::default().with_roughness(0.9);
    (leafy.double_sided, leafy.max_displacement) = (true, 0.3);
    leafy.shader = Some(ShaderInstance::new(&Shader::new("grass.wgsl", include_str!("shaders/grass.wgsl"))?));
    let leafy = std::sync::Arc::new(leafy);
    let tufts =
        scatter(1, 16_000, PATH_EDGE..NEAR_SHORE + 3.0, 0.8..2.2, |_, at| Some((grass_color(at) * 1.25).extend(1.0)));
    let petals = [0xff_f4_e0, 0xff_b8_30, 0xf0_4a_6e, 0x9d_7b_ff].map(color::hex);
    let flowers = scatter(2, 3_000, PATH_EDGE..NEAR_SHORE + 3.0, 0.9..1.7, |index, at| {
        let kind = (noise(at / 5.0 + 40.0, 1) * 5.0 + random(index, 9)) as usize % petals.len();
        (noise(at / 3.0 + 20.0, 2) > 0.48).then(|| petals[kind].extend(1.0))
    });
    for (mesh, instances) in [(tuft(), tufts), (flower(), flowers)] {
        let mut field = InstancedMesh::new(&Mesh::new(mesh)?, &leafy, instances);
        (field.options_mut().casts_shadow, field.options_mut().draw_distance) = (false, 80.0);
        world.spawn(Spawn::component(field))?;
    }

    let needles = |index| color::hex(0x24_4f_33).lerp(color::hex(0x5c_72_2c), random(index, 9)).extend(1.0);
    let trees = scatter(3, 4_200, FAR_SHORE..230.0, 0.7..1.6, |index, at| {
        (noise(at / 26.0 + 5.0, 2) > 0.47).then(|| needles(index))
    });
    world.spawn(Spawn::component(InstancedMesh::new(&Mesh::new(tree())?, &matte, trees)))?;
    Ok(())
}

/// Up to `count` instances on the dry land of a ring, denser towards its middle. `tint` may turn a place down.
fn scatter(
    stream: u32,
    count: u32,
    ring: std::ops::Range<f32>,
    scales: std::ops::Range<f32>,
    tint: impl Fn(u32, Vec2) -> Option<Vec4>,
) -> Vec<Instance> {
    let instances = (0..count).filter_map(|index| {
        let chance = |purpose: u32| random(index, stream * 16 + purpose);
        let at = Vec2::from_angle(chance(0) * TAU) * (ring.start + (ring.end - ring.start) * chance(1).powf(1.6));
        let scale = Vec3::splat(scales.start + (scales.end - scales.start) * chance(2));
        let transform =
            Transform { translation: on_ground(at), rotation: Quat::from_rotation_y(chance(3) * TAU), scale };
        let tint = tint(index, at).filter(|_| transform.translation.y > WATER_LEVEL - 0.06)?;
        Some(Instance::new(transform).with_tint(tint))
    });
    instances.collect()
}

/// Rings that widen with distance, so that triangles are about one size on screen.
fn land() -> MeshData {
    let near = [STEPS_RADIUS - 0.2, PATH_EDGE - 0.3, PATH_EDGE + 0.2];
    let radii: Vec<_> = near
        .into_iter()
        .chain((0..50).map(|ring| 11.6 * 1.08f32.powi(ring)))
        .map(|radius| (radius, 0.0))
        .rev()
        .collect();
    let mut land = turned(&radii, 120);
    for (position, normal) in land.positions.iter_mut().zip(&mut land.normals) {
        let at = Vec2::new(position.x, position.z);
        *position = on_ground(at);
        *normal = (on_ground(at + Vec2::Y) - *position).cross(on_ground(at + Vec2::X) - *position).normalize();
        land.colors.push(if at.length() < PATH_EDGE {
            color::hex(0xb5_9c_7c).extend(1.0)
        } else {
            (grass_color(at) * 0.75).extend(1.0)
        });
    }
    land
}

/// Three blades, dark at the root. Their normals lean up, so that a field shades like the ground under it.
fn tuft() -> MeshData {
    let blades = (0..3).map(|blade| Quat::from_rotation_y(blade as f32 * 2.2));
    let corners = [Vec3::new(-0.028, 0.0, 0.05), Vec3::new(0.028, 0.0, 0.05), Vec3::new(0.02, 0.3, 0.15)];
    let mut tuft = MeshData::new(
        Topology::Triangles,
        blades.clone().flat_map(|turn| corners.map(|corner| turn * corner)).collect(),
        (0..9).collect(),
    );
    tuft.normals = blades.flat_map(|turn| [turn * Vec3::new(0.0, 0.5, 0.85); 3]).collect();
    tuft.colors = [0.55, 0.55, 1.0].repeat(3).into_iter().map(|shade| Vec3::splat(shade).extend(1.0)).collect();
    tuft
}

fn flower() -> MeshData {
    turned(&[(0.0, 0.26), (0.05, 0.32), (0.0, 0.335)], 5)
}

fn tree() -> MeshData {
    let tiers = [(1.7, 0.8, 3.6), (1.3, 2.4, 5.0), (0.85, 3.9, 6.4)]
        .map(|(radius, bottom, top)| stepped(&[(0.0, bottom), (radius, bottom), (0.0, top)], 7));
    let mut tree = joined(&[joined(&tiers), turned(&[(0.22, -0.6), (0.16, 0.9)], 4)]);
    tree.normals.clear();
    tree
}
