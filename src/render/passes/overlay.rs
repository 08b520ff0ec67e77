//! Flat triangles over a finished picture.

use std::sync::{Arc, Weak};

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::operations;
use crate::{
    asset::{ColorSpace, Texture, color},
    command::{Overlay, Picture, ViewportId},
    render::{
        gpu::{Binding, Gpu, TextureDesc, bind_group, default_view, size_of_view},
        pipelines::Screen,
    },
};

#[derive(Default)]
pub struct OverlayPass {
    /// By the address of their assets.
    textures: FxHashMap<usize, (Weak<Texture>, wgpu::TextureView)>,
    pub viewports: FxHashMap<ViewportId, wgpu::TextureView>,
    white: Option<Arc<Texture>>,
    shared: Option<(wgpu::Buffer, wgpu::Sampler)>,
    /// Vertices, then indices.
    geometry: Option<wgpu::Buffer>,
}

impl OverlayPass {
    pub fn free_unused(&mut self) {
        self.textures.retain(|_, (asset, _)| asset.strong_count() > 0);
    }

    /// With a backdrop, it clears the target to that linear colour first.
    pub fn draw(&mut self, gpu: &mut Gpu, overlay: &Overlay, backdrop: Option<Vec3>, target: &wgpu::TextureView) {
        gpu.mark("overlay");
        let (size, format) = (size_of_view(target), target.texture().format());
        let pictures: Vec<_> = overlay.sheets.iter().map(|sheet| self.view_of(gpu, &sheet.picture)).collect();
        let (uniform, sampler) = self.shared.get_or_insert_with(|| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            let sampler = wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() };
            (gpu.uniform::<Vec4>("overlay"), gpu.device.create_sampler(&sampler))
        });
        let split = size_of_val(overlay.vertices.as_slice()) as u64;
        let bytes = split + size_of_val(overlay.indices.as_slice()) as u64;
        if bytes >= gpu.caps.buffer_bytes / 2 {
            return;
        }
        self.geometry.take_if(|buffer| buffer.size() <= bytes);
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX;
        let geometry =
            self.geometry.get_or_insert_with(|| gpu.buffer("overlay", (bytes + 4).next_power_of_two(), usage));
        gpu.write(uniform, 0, &[size.as_vec2().extend(0.0).extend(0.0)]);
        gpu.write(geometry, 0, &overlay.vertices);
        gpu.write(geometry, split, &overlay.indices);

        let clear = backdrop.unwrap_or_default();
        let [r, g, b] = if format.is_srgb() { clear } else { clear.map(color::srgb_from_linear) }.as_dvec3().into();
        let ops = operations(wgpu::Color { r, g, b, a: 1.0 }, backdrop.is_some(), true);
        let (pipeline, layout) = gpu.pipelines.screen(Screen::Overlay(format));
        let mut pass = gpu.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("overlay"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, geometry.slice(..));
        pass.set_index_buffer(geometry.slice(split..), wgpu::IndexFormat::Uint32);
        let mut bound = None;
        for (sheet, picture) in overlay.sheets.iter().zip(&pictures) {
            let [min, max] = sheet.clip.map(|corner| corner.min(size));
            let Some(picture) = picture.as_ref().filter(|&picture| picture != target && min.cmplt(max).all()) else {
                continue;
            };
            if bound.replace(picture) != Some(picture) {
                let entries =
                    [(0, Binding::Buffer(uniform)), (1, Binding::Texture(picture)), (2, Binding::Sampler(sampler))];
                pass.set_bind_group(0, &bind_group(&gpu.device, layout, &entries), &[]);
            }
            pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
            pass.draw_indexed(sheet.indices.clone(), 0, 0..1);
        }
    }

    fn view_of(&mut self, gpu: &mut Gpu, picture: &Picture) -> Option<wgpu::TextureView> {
        let asset = match picture {
            Picture::Viewport(id) => return self.viewports.get(id).cloned(),
            Picture::Texture(asset) => asset,
            Picture::White => self.white.get_or_insert_with(|| {
                Texture::new(1, 1, vec![255; 4], ColorSpace::Linear).expect("one texel has four bytes")
            }),
        };
        let rgba = asset.rgba().filter(|_| asset.size().max_element() <= gpu.caps.texture_size)?;
        let (_, view) = self.textures.entry(Arc::as_ptr(asset).addr()).or_insert_with(|| {
            let texture = gpu.texture(TextureDesc::sampled("overlay", asset.size(), wgpu::TextureFormat::Rgba8Unorm));
            gpu.write_texture(&texture, 0, rgba);
            (Arc::downgrade(asset), default_view(&texture))
        });
        Some(view.clone())
    }
}
