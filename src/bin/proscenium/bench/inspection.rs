//! The workloads of text labels and point clouds.

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    asset::{Font, PointCloud, PointData, Points, TextLabel, color},
    glam::{Vec2, Vec3},
};

use super::scenes::Grid;
use crate::demo::noise::random;

/// Of the scanned ground, in metres.
pub const SCAN_WIDTH: f32 = 100.0;
/// A scan arrives in this many strips.
const STRIPS: usize = 50;

/// A number on each cell. None is thinned away.
pub fn labels(n: usize, grid: Grid) -> Vec<TextLabel> {
    let font = Font::default();
    let label = |i: usize| {
        let mut label = TextLabel::new(font.shape(&format!("P{i}")), grid.cell(i));
        label.is_thinned = false;
        label
    };
    (0..n).map(label).collect()
}

/// Coloured points at random on rolling ground.
pub fn scan(n: usize) -> Result<PointCloud> {
    let colors: [_; 256] = std::array::from_fn(|height| {
        (color::hsl(240.0 - height as f32, 0.7, 0.5).map(color::srgb_from_linear) * 255.0).as_u8vec3().to_array()
    });
    let strip = |strip: usize| -> Result<Arc<Points>> {
        let point = |i: usize| {
            let at = (Vec2::new((strip as f32 + random(i as u32, 1)) / STRIPS as f32, random(i as u32, 2)) - 0.5)
                * SCAN_WIDTH;
            Vec3::new(at.x, 4.0 * (at.x * 0.2).sin() * (at.y * 0.15).cos(), at.y)
        };
        let mut data = PointData::new((n * strip / STRIPS..n * (strip + 1) / STRIPS).map(point).collect());
        data.colors = data.positions.iter().map(|position| colors[(position.y * 31.0 + 128.0) as usize]).collect();
        Ok(Points::new(&data)?)
    };
    Ok(PointCloud::new((0..STRIPS).map(strip).collect::<Result<_>>()?))
}
