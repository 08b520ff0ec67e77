//! Lines, trails, points and grids in a [`Scene`]. Each segment or dot is an instance, and a pick gives its index.

use std::sync::{Arc, Weak};

use glam::Vec3;

use super::{ObjectError, ObjectId, Scene};
use crate::{
    asset::{Material, Mesh, shapes},
    command::{Instance, checks::check_instances},
};

/// The segments of a square grid in the XZ plane, this many cells from the origin each way, for
/// [`Scene::add_strokes`]. Turned by [`Orbit::Z_UP`](super::Orbit::Z_UP), it lies in the XY plane.
pub fn grid(cell: f32, cells: u16) -> Vec<Instance> {
    let (cells, reach) = (i32::from(cells), cell * f32::from(cells));
    let line = |across: Vec3, along: Vec3| Instance::segment(across - along * reach, across + along * reach);
    (-cells..=cells)
        .map(|step| step as f32 * cell)
        .flat_map(|at| [line(Vec3::X * at, Vec3::Z), line(Vec3::Z * at, Vec3::X)])
        .collect()
}

fn polyline(points: &[Vec3]) -> Vec<Instance> {
    points.windows(2).map(|ends| Instance::segment(ends[0], ends[1])).collect()
}

fn dots(points: &[Vec3]) -> Vec<Instance> {
    points.iter().map(|&point| Instance::segment(point, point)).collect()
}

impl Scene {
    /// Adds [segments](Instance::segment) of this linear colour and width in pixels. Each may have a tint of its own.
    pub fn add_strokes(&mut self, segments: Vec<Instance>, color: Vec3, width: f32) -> ObjectId {
        let mesh = self.stock.stroke.get_or_init(|| Mesh::new(shapes::stroke()).expect("the shape is valid")).clone();
        let material = self.stroke_material(width.max(1.0));
        let strokes = self.add_instances(&mesh, material, segments);
        self.objects[strokes.0.index].pieces[0].color = color.map(|value| value.max(0.0)).min(Vec3::splat(1e6));
        strokes
    }

    /// It is white, so that strokes of all colours are drawn together.
    fn stroke_material(&mut self, width: f32) -> Arc<Material> {
        let materials = &mut self.stroke_materials;
        materials.get(&width.to_bits()).and_then(Weak::upgrade).unwrap_or_else(|| {
            if materials.len() == materials.capacity() {
                materials.retain(|_, material| material.strong_count() > 0);
            }
            let material = Arc::new(Material::stroke(Vec3::ONE, width));
            materials.insert(width.to_bits(), Arc::downgrade(&material));
            material
        })
    }

    /// Adds a line through these points, with round joins.
    pub fn add_line(&mut self, points: &[Vec3], color: Vec3, width: f32) -> ObjectId {
        self.add_strokes(polyline(points), color, width)
    }

    /// Adds a round dot, this many pixels across, at each point.
    pub fn add_points(&mut self, points: &[Vec3], color: Vec3, size: f32) -> ObjectId {
        self.add_strokes(dots(points), color, size)
    }

    /// Replaces a line's points.
    pub fn set_line(&mut self, line: ObjectId, points: &[Vec3]) -> Result<(), ObjectError> {
        self.set_instances(line, polyline(points))
    }

    /// Replaces a cloud's points.
    pub fn set_points(&mut self, cloud: ObjectId, points: &[Vec3]) -> Result<(), ObjectError> {
        self.set_instances(cloud, dots(points))
    }

    /// Draws a line on to this point from the last one given here. Past `most` segments, the new one takes the place of
    /// the oldest. Only that one is uploaded.
    pub fn extend_trail(&mut self, line: ObjectId, point: Vec3, most: usize) -> Result<(), ObjectError> {
        let held =
            self.only_piece(line, "a line", |piece| piece.instances.is_some())?.instances.as_ref().map_or(0, Vec::len);
        let last = self.edit(line)?.trail.map_or(point, |(last, _)| last);
        self.edit_if(check_instances(&[Instance::segment(last, point)]), line, |object| {
            let (from, next) = object.trail.unwrap_or((point, held));
            let (index, piece) = (if next < most { next } else { 0 }, &mut object.pieces[0]);
            object.trail = Some((point, index + 1));
            let segments = piece.instances.get_or_insert_default();
            segments.resize(held.min(most).max(index + 1), Instance::segment(from, point));
            segments[index] = Instance::segment(from, point);
            let edited = if piece.edited.is_empty() { index..index } else { piece.edited.clone() };
            piece.edited = edited.start.min(index)..edited.end.max(index + 1).min(segments.len());
        })
    }
}
