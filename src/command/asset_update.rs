//! Changes to the renderer's copies of assets. An asset is named by its `Arc`, which itself never changes.

use std::sync::Arc;

use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::CommandError;
use crate::asset::{Lods, Material, Mesh, MeshBounds, Texture, Vertices};

/// Rows of RGBA for a rectangle of a texture.
#[derive(Clone, Debug)]
pub(crate) struct TextureRegion {
    pub origin: UVec2,
    pub size: UVec2,
    pub rgba: Arc<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub(crate) struct VertexUpdate {
    pub vertices: Arc<Vertices>,
    /// If it has positions.
    pub bounds: Option<Arc<MeshBounds>>,
}

/// An update that has been checked against its asset.
#[derive(Clone, Debug)]
pub(crate) enum AssetUpdate {
    /// The material, and its new values.
    Material(Arc<Material>, Arc<Material>),
    Texture(Arc<Texture>, TextureRegion),
    Mesh(Arc<Mesh>, VertexUpdate),
    Lods(Arc<Mesh>, Arc<Lods>),
}

impl AssetUpdate {
    pub fn material(material: &Arc<Material>, values: Material) -> Result<Self, CommandError> {
        if (material.stroke_width > 0.0) != (values.stroke_width > 0.0) {
            return Err(CommandError::BadUpdate("a material cannot become a stroke, or stop being one"));
        }
        Ok(Self::Material(material.clone(), values.into()))
    }

    pub fn texture(
        texture: &Arc<Texture>,
        origin: UVec2,
        size: UVec2,
        rgba: Arc<Vec<u8>>,
    ) -> Result<Self, CommandError> {
        if texture.rgba().is_none() {
            return Err(CommandError::BadUpdate("the texture is compressed"));
        }
        if size.min_element() == 0 || origin.saturating_add(size).cmpgt(texture.size()).any() {
            return Err(CommandError::BadUpdate("the region is empty, or reaches outside the texture"));
        }
        let expected = size.x as usize * size.y as usize * 4;
        if rgba.len() != expected {
            return Err(CommandError::UpdateLength { what: "bytes of RGBA", found: rgba.len(), expected });
        }
        Ok(Self::Texture(texture.clone(), TextureRegion { origin, size, rgba }))
    }

    pub fn mesh(mesh: &Arc<Mesh>, vertices: Arc<Vertices>) -> Result<Self, CommandError> {
        let data = mesh.data();
        let held = [
            ("positions", data.positions.len()),
            ("normals", data.normals.len()),
            ("tangents", data.tangents.len()),
            ("UVs of the first set", data.uvs[0].len()),
            ("UVs of the second set", data.uvs[1].len()),
            ("colours", data.colors.len()),
        ];
        for (found, (what, expected)) in vertices.lengths().into_iter().zip(held) {
            if found != 0 && found != expected {
                return Err(CommandError::UpdateLength { what, found, expected });
            }
        }
        // A fold, unlike `all`, has no early exit, and so is vectorised.
        let numbers: &[f32] = bytemuck::cast_slice(&vertices.positions);
        if !numbers.iter().fold(true, |is_valid, number| is_valid & number.is_finite()) {
            return Err(CommandError::BadNumber("list of positions"));
        }
        let bounds = (!numbers.is_empty()).then(|| mesh.culling_bounds().moved_to(data, &vertices.positions).into());
        Ok(Self::Mesh(mesh.clone(), VertexUpdate { vertices, bounds }))
    }

    /// Drops the updates that later ones overwrite.
    pub fn keep_latest(updates: &mut Vec<Self>) {
        let mut levels = FxHashSet::default();
        let (mut materials, mut regions, mut attributes) =
            (FxHashSet::default(), FxHashSet::default(), FxHashMap::default());
        updates.reverse();
        updates.retain(|update| match update {
            Self::Material(material, _) => materials.insert(Arc::as_ptr(material)),
            Self::Texture(texture, region) => {
                !regions.contains(&(Arc::as_ptr(texture), UVec2::ZERO, texture.size()))
                    && regions.insert((Arc::as_ptr(texture), region.origin, region.size))
            }
            Self::Lods(mesh, _) => levels.insert(Arc::as_ptr(mesh)),
            Self::Mesh(mesh, update) => {
                attributes.entry(Arc::as_ptr(mesh)).or_insert_with(Overwritten::default).add(&update.vertices)
            }
        });
        updates.reverse();
    }
}

/// The vertex attributes that later updates have replaced, for a walk from the latest update to the oldest.
#[derive(Default)]
pub(crate) struct Overwritten([bool; 6]);

impl Overwritten {
    /// Returns whether any of these lists still counts.
    pub fn add(&mut self, vertices: &Vertices) -> bool {
        let before = self.0;
        self.0.iter_mut().zip(vertices.lengths()).for_each(|(is_overwritten, length)| *is_overwritten |= length > 0);
        self.0 != before
    }
}
