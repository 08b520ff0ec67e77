//! The data of the `stream` workload: two frames of video and of a waving sheet, which take turns.

use std::{
    hint::black_box,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use proscenium::{
    asset::{ColorSpace, Mesh, MeshData, Texture, Topology, Vertices},
    glam::{UVec2, Vec2, Vec3},
};

use super::scenes::Grid;

const VIDEO: UVec2 = UVec2::new(1920, 1080);

pub struct Stream {
    pub texture: Arc<Texture>,
    pub mesh: Arc<Mesh>,
    pub frames: [(Arc<Vec<u8>>, Arc<Vertices>); 2],
}

impl Stream {
    /// A square sheet of this width in metres, with at least this many vertices.
    pub fn new(vertex_count: usize, width: f32) -> Result<Self> {
        let side = Grid::holding(vertex_count, 2).side.max(2);
        let uvs: Vec<_> =
            (0..side * side).map(|i| UVec2::new(i % side, i / side).as_vec2() / (side - 1) as f32).collect();
        let frames = [0u8, 1].map(|frame| {
            let texel = |i: u32| [(i % VIDEO.x / 8) as u8, (i / VIDEO.x / 5) as u8, frame * 255, 255];
            let phase = |uv: &Vec2| uv.x * 20.0 + f32::from(frame);
            let positions = uvs.iter().map(|uv| Vec3::new(uv.x - 0.5, 0.5 - uv.y, phase(uv).sin() / 40.0) * width);
            let normals = uvs.iter().map(|uv| Vec3::new(-phase(uv).cos() / 2.0, 0.0, 1.0).normalize());
            let rgba: Vec<_> = (0..VIDEO.element_product()).flat_map(texel).collect();
            (Arc::new(rgba), Arc::new(Vertices::new(positions.collect(), normals.collect())))
        });
        let corners = (0..side * (side - 1)).filter(|i| i % side != side - 1);
        let indices = corners.flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1]).collect();
        let (rgba, vertices) = &frames[0];
        let mut data = MeshData::new(Topology::Triangles, vertices.positions.clone(), indices);
        (data.normals, data.uvs[0]) = (vertices.normals.clone(), uvs);
        Ok(Self {
            texture: Texture::new(VIDEO.x, VIDEO.y, rgba.to_vec(), ColorSpace::Srgb)?,
            mesh: Mesh::new(data)?,
            frames,
        })
    }

    /// The median time that a plain copy of one frame's bytes takes, into memory that is reused.
    pub fn time_copy(&self) -> Duration {
        let (mut rgba, mut vertices) = (self.frames[0].0.to_vec(), Vertices::clone(&self.frames[0].1));
        let time = |(from_rgba, from_vertices): &(Arc<Vec<u8>>, Arc<Vertices>)| {
            let started = Instant::now();
            black_box(&mut rgba).copy_from_slice(from_rgba);
            black_box(&mut vertices.positions).copy_from_slice(&from_vertices.positions);
            black_box(&mut vertices.normals).copy_from_slice(&from_vertices.normals);
            started.elapsed()
        };
        let mut times: Vec<_> = self.frames.iter().cycle().take(41).map(time).collect();
        times.sort_unstable();
        times[times.len() / 2]
    }
}
