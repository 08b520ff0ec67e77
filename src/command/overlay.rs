use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use super::{View, Viewport, ViewportId};
use crate::asset::Texture;

/// A corner of an overlay's triangle.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct OverlayVertex {
    /// In pixels from the view's top left.
    pub position: Vec2,
    /// In its texture, from 0 to 1.
    pub uv: Vec2,
    /// sRGB with premultiplied alpha. It multiplies the texture's bytes, which are the same.
    pub color: [u8; 4],
}

#[derive(Clone, Debug)]
pub(crate) enum Picture {
    White,
    Texture(Arc<Texture>),
    Viewport(ViewportId),
}

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub picture: Picture,
    pub indices: std::ops::Range<u32>,
    /// The top left, and just past the bottom right.
    pub clip: [UVec2; 2],
}

/// Flat, textured triangles that are drawn over a finished picture, in order.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub(crate) vertices: Vec<OverlayVertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) sheets: Vec<Sheet>,
}

impl Overlay {
    /// Adds triangles, cut off outside a rectangle of pixels. One with an index past the vertices is left out. The
    /// texture is uploaded once, and kept until its last `Arc` is dropped.
    pub fn add_triangles(
        &mut self,
        texture: &Arc<Texture>,
        vertices: &[OverlayVertex],
        indices: &[u32],
        clip: [UVec2; 2],
    ) {
        self.add(Picture::Texture(texture.clone()), vertices, indices, clip);
    }

    /// Adds a viewport's latest picture, stretched between two corners. Its format must not be one that decodes sRGB.
    pub fn add_viewport(&mut self, viewport: &Viewport, corners @ [min, max]: [UVec2; 2]) {
        let vertex = |uv: Vec2| OverlayVertex {
            position: min.as_vec2() + (max.as_vec2() - min.as_vec2()) * uv,
            uv,
            color: [255; 4],
        };
        let vertices = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(vertex);
        self.add(Picture::Viewport(*viewport.0), &vertices, &[0, 1, 2, 0, 2, 3], corners);
    }

    /// Adds lines between points of a view's world, this many pixels wide, in a [vertex's colour](OverlayVertex::color).
    /// Nothing hides them. One without a length is a square dot.
    pub fn add_lines(&mut self, view: &View, lines: impl IntoIterator<Item = [Vec3; 2]>, color: [u8; 4], width: f32) {
        let (camera, near) = (view.world_from_view, view.projection.near_and_far().0);
        let (forward, mut vertices) = (-Vec3::from(camera.z_axis).normalize_or_zero(), Vec::new());
        for [from, to] in lines {
            // An end that is too near moves along the line to a little past the near plane.
            let room =
                [from, to].map(|end| (end - Vec3::from(camera.translation)).dot(forward) - near - near.abs() * 0.1);
            let cut = from.lerp(to, room[0] / (room[0] - room[1]));
            let ends =
                [(from, room[0]), (to, room[1])].map(|(end, room)| view.project(if room < 0.0 { cut } else { end }));
            let ([Some(from), Some(to)], true) = (ends, room[0].max(room[1]) >= 0.0) else { continue };
            let along = (to - from).normalize_or(Vec2::X) * width / 2.0;
            let corners = [
                from - along + along.perp(),
                from - along - along.perp(),
                to + along - along.perp(),
                to + along + along.perp(),
            ];
            vertices.extend(corners.map(|position| OverlayVertex { position, uv: Vec2::ZERO, color }));
        }
        let quads =
            (0..vertices.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        self.add(Picture::White, &vertices, &quads.collect::<Vec<_>>(), [UVec2::ZERO, view.size]);
    }

    /// Adds all of another, over what is there.
    pub fn append(&mut self, other: &Self) {
        let (base, start) = (self.vertices.len() as u32, self.indices.len() as u32);
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|index| base + index));
        let shifted =
            |sheet: &Sheet| Sheet { indices: start + sheet.indices.start..start + sheet.indices.end, ..sheet.clone() };
        self.sheets.extend(other.sheets.iter().map(shifted));
    }

    /// Whether it draws nothing.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    fn add(&mut self, picture: Picture, vertices: &[OverlayVertex], indices: &[u32], clip: [UVec2; 2]) {
        let (base, start) = (self.vertices.len() as u32, self.indices.len() as u32);
        let whole = indices
            .as_chunks::<3>()
            .0
            .iter()
            .filter(|corners| corners.iter().all(|&index| (index as usize) < vertices.len()));
        self.indices.extend(whole.flatten().map(|index| base + index));
        self.vertices.extend(vertices);
        self.sheets.push(Sheet { picture, indices: start..self.indices.len() as u32, clip });
    }
}
