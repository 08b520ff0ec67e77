use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::{Viewport, ViewportId};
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

    /// Adds all of another, over what is there.
    pub fn append(&mut self, other: &Self) {
        let (base, start) = (self.vertices.len() as u32, self.indices.len() as u32);
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|index| base + index));
        let shifted =
            |sheet: &Sheet| Sheet { indices: start + sheet.indices.start..start + sheet.indices.end, ..sheet.clone() };
        self.sheets.extend(other.sheets.iter().map(shifted));
    }

    /// Moves all that it has right and down: for a view that is shown in a part of a window.
    pub fn translate(&mut self, pixels: UVec2) {
        self.vertices.iter_mut().for_each(|vertex| vertex.position += pixels.as_vec2());
        self.sheets.iter_mut().for_each(|sheet| sheet.clip = sheet.clip.map(|corner| corner.saturating_add(pixels)));
    }

    /// Whether it draws nothing.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    pub(crate) fn add(&mut self, picture: Picture, vertices: &[OverlayVertex], indices: &[u32], clip: [UVec2; 2]) {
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
