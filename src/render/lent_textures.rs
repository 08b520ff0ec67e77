//! The game thread's list of the host's textures that materials show.

use std::sync::Arc;

use super::{
    RenderError,
    device::try_validated,
    gpu::{Binding, bind_group},
    resources::HostTextures,
};
use crate::asset::Texture;

#[derive(Default)]
pub(super) struct LentTextures {
    pub list: HostTextures,
    is_changed: bool,
}

impl LentTextures {
    pub fn set(
        &mut self,
        device: &wgpu::Device,
        texture: &Arc<Texture>,
        source: Option<&wgpu::TextureView>,
    ) -> Result<(), RenderError> {
        source.map_or(Ok(()), |source| check(device, source))?;
        self.list.retain(|(listed, _)| listed.as_ptr() != Arc::as_ptr(texture));
        self.list.extend(source.map(|source| (Arc::downgrade(texture), source.clone())));
        self.is_changed = true;
        Ok(())
    }

    /// The list, if the render thread's copy is out of date.
    pub fn take_changed(&mut self) -> Option<HostTextures> {
        self.is_changed |= self.list.extract_if(.., |(texture, _)| texture.strong_count() == 0).count() > 0;
        std::mem::take(&mut self.is_changed).then(|| self.list.clone())
    }
}

/// Binds it as the copy will, so that the caller gets the error, and no frame fails.
fn check(device: &wgpu::Device, source: &wgpu::TextureView) -> Result<(), RenderError> {
    let ty = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let bound = try_validated(device, || {
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("probe"), entries });
        bind_group(device, &layout, &[(0, Binding::Texture(source))])
    });
    bound.map(drop).map_err(|error| RenderError::HostTexture(error.to_string()))
}
