//! Textures that show a viewport's picture, or a texture of the host's, in place of their own texels.
//!
//! The picture is copied. That gives it mipmaps and the texture's colour space, and lets a view see its own picture.

use std::sync::Weak;

use rustc_hash::FxHashMap;

use super::{edits::Edits, material::Materials};
use crate::{
    asset::Texture,
    command::{SceneError, ViewportId},
    render::{gpu::Gpu, shading::Layouts},
};

/// All textures of the host's that are shown, each with the asset that shows it.
pub type HostTextures = Vec<(Weak<Texture>, wgpu::TextureView)>;

#[derive(Default)]
pub struct LiveTextures {
    pub(super) sources: Edits<Texture, Option<ViewportId>>,
    of_host: HostTextures,
    /// Each viewport's picture, with the frame that drew it.
    pub pictures: FxHashMap<ViewportId, (wgpu::TextureView, u64)>,
}

impl LiveTextures {
    pub fn set_host_textures(
        &mut self,
        gpu: &mut Gpu,
        materials: &mut Materials,
        new: HostTextures,
        errors: &mut Vec<SceneError>,
    ) {
        let old = std::mem::replace(&mut self.of_host, new);
        let is_gone = |asset: &&Weak<Texture>| !self.of_host.iter().any(|(kept, _)| kept.ptr_eq(asset));
        for texture in old.iter().map(|(asset, _)| asset).filter(is_gone).filter_map(Weak::upgrade) {
            materials.restore_texture(gpu, &texture, errors);
        }
    }

    /// Copies the pictures that are newer than their copies. A host's texture counts as new in each frame.
    pub fn copy(&self, gpu: &mut Gpu, materials: &mut Materials, layouts: &Layouts, errors: &mut Vec<SceneError>) {
        let of_viewports = self.sources.iter().filter_map(|(texture, id)| {
            let (picture, drawn_in) = self.pictures.get(id.as_ref()?)?;
            Some((texture, (picture, *drawn_in)))
        });
        let frame = gpu.frame;
        let of_host = self.of_host.iter().filter_map(|(texture, picture)| Some((texture.upgrade()?, (picture, frame))));
        for (texture, picture) in of_viewports.chain(of_host) {
            materials.copy_to_texture(gpu, layouts, &texture, picture, errors);
        }
    }
}
