//! The assets that the scenes share.

use std::sync::Arc;

use proscenium::{
    asset::*,
    glam::{Vec2, Vec3, Vec4},
    import::load_gltf_bytes,
};

use crate::stage::Result;

pub struct Props {
    pub floor: Arc<Mesh>,
    pub cube: Arc<Mesh>,
    pub ball: Arc<Mesh>,
    pub stroke: Arc<Mesh>,
    /// A quad with tangents, vertex colours and a second set of UVs.
    pub card: Arc<Mesh>,
    /// A ball with three levels of detail.
    pub pebble: Arc<Mesh>,
    /// A post with two sets of influences and two morph targets.
    pub post: Arc<Mesh>,
    /// A section of triangles, one of lines and one of points.
    pub sketch: Arc<Mesh>,
    pub colors: Arc<Texture>,
    pub numbers: Arc<Texture>,
    pub bumps: Arc<Texture>,
    pub compressed: Arc<Texture>,
    pub sky: Arc<Environment>,
    pub robot: Model,
}

impl Props {
    pub fn new() -> Result<Self> {
        let checker = |x: u32, y: u32| (x / 4 + y / 4).is_multiple_of(2);
        Ok(Self {
            floor: Mesh::new(shapes::plane(Vec2::splat(12.0)))?,
            cube: Mesh::new(shapes::cuboid(Vec3::ONE))?,
            ball: Mesh::new(shapes::sphere(0.7, 16))?,
            stroke: Mesh::new(shapes::stroke())?,
            card: Mesh::new(card())?,
            pebble: Mesh::new(pebble())?,
            post: Mesh::new(post())?,
            sketch: Mesh::new(sketch())?,
            colors: texture(ColorSpace::Srgb, |x, y| [x * 16, y * 16, 200, if checker(x, y) { 255 } else { 60 }])?,
            numbers: texture(ColorSpace::Linear, |x, y| [255 - x * 12, 60 + y * 12, x * y, 255 - y * 9])?,
            bumps: texture(ColorSpace::Linear, |x, y| [if checker(x, y) { 90 } else { 170 }, 100 + y * 4, 235, 255])?,
            compressed: Texture::from_basis(uastc(), ColorSpace::Srgb)?,
            sky: Environment::from_fn(16, |towards| {
                let sun = towards.dot(Vec3::new(0.6, 0.8, 0.0)).max(0.0).powi(16) * 6.0;
                Vec3::new(0.3, 0.4, 0.6) + towards * 0.25 + sun
            })?,
            robot: load_gltf_bytes("robot.glb", include_bytes!("../../assets/robot.glb"), &Default::default())?.model,
        })
    }
}

fn texture(color_space: ColorSpace, texel: impl Fn(u32, u32) -> [u32; 4]) -> Result<Arc<Texture>> {
    let rgba = (0..16 * 16).flat_map(|index| texel(index % 16, index / 16).map(|channel| channel as u8));
    Ok(Texture::new(16, 16, rgba.collect(), color_space)?)
}

fn card() -> MeshData {
    let mut card = shapes::quad(Vec2::splat(1.4));
    card.tangents = vec![Vec4::new(1.0, 0.0, 0.0, -1.0); 4];
    card.colors = vec![Vec4::ONE, Vec4::new(1.0, 0.3, 0.3, 0.8), Vec4::new(0.3, 1.0, 0.3, 1.0), Vec4::splat(0.7)];
    card.uvs[1] = card.uvs[0].iter().map(|uv| uv.perp() * 2.0).collect();
    card
}

fn pebble() -> MeshData {
    let mut pebble = shapes::sphere(0.4, 16);
    pebble.append_lod(0.2, &shapes::sphere(0.4, 6));
    pebble.append_lod(0.1, &shapes::cuboid(Vec3::splat(0.6)));
    pebble
}

fn post() -> MeshData {
    let mut post = shapes::lathe(&[0.0, 0.5, 1.0, 1.5, 2.0].map(|y| Vec2::new(0.3, y)), 8);
    let set = |joint: u16, weight: fn(f32) -> f32| {
        let of = |position: &Vec3| Influences { joints: [joint; 4], weights: [weight(position.y), 0.0, 0.0, 0.0] };
        post.positions.iter().map(of).collect()
    };
    post.influences = vec![set(0, |y| 2.0 - y), set(1, |y| y)];
    post.morph_targets = vec![MorphTarget::default(); 2];
    post.morph_targets[0].positions = post.positions.iter().map(|position| position.with_y(0.0) * position.y).collect();
    post.morph_targets[1].normals = vec![Vec3::Y; post.positions.len()];
    post.morph_targets[1].tangents = vec![Vec3::Z; post.positions.len()];
    post
}

fn sketch() -> MeshData {
    let spiral =
        |lift: f32| (0..40).map(|step| Vec2::from_angle(step as f32 * 0.4).extend(lift + step as f32 * 0.02)).collect();
    let mut sketch = MeshData::new(Topology::Triangles, vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
    sketch.append(&MeshData::new(Topology::Lines, spiral(0.0), (0..40).collect()));
    sketch.append(&MeshData::new(Topology::Points, spiral(1.0), (0..40).collect()));
    sketch
}

/// A KTX2 file of UASTC blocks that are each of one colour.
fn uastc() -> Vec<u8> {
    const SIDE: u32 = 16;
    const LEVELS: u32 = 5;
    let format_at = 80 + 24 * LEVELS;
    let mut words = vec![0, 1, SIDE, SIDE, 0, 0, 1, LEVELS, 0, format_at, 44, 0, 0, 0, 0, 0, 0];
    let mut blocks = Vec::new();
    for level in 0..LEVELS {
        let count = (SIDE >> level).div_ceil(4).pow(2);
        words.extend([format_at + 44 + blocks.len() as u32, 0, count * 16, 0, count * 16, 0]);
        let color = |block: u32| u32::from_le_bytes([(block * 16) as u8, (block % 4 * 80) as u8, 120, 255]);
        blocks.extend((0..count).flat_map(|block| (0x17 | u128::from(color(block)) << 5).to_le_bytes()));
    }
    // The data format descriptor: UASTC in sRGB, with 4×4 blocks of 16 bytes.
    words.extend([44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX]);
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &blocks].concat()
}
