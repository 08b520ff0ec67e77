//! Draws overlays: 2D textured triangles over a finished picture. All views share its textures.

use std::sync::{Arc, Weak};

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{
    asset::{ColorSpace, Texture, color},
    command::{Overlay, OverlayVertex, Picture, SceneError, TextureRegion},
    render::{
        gpu::{Binding, Gpu, TextureDesc, begin_pass, bind_group, default_view, operations, size_of_view},
        pipelines::{PipelineDesc, PipelineSlot, Program, RenderState, Shader, shader},
        resources::Resources,
    },
};

pub static OVERLAY: Shader = shader!("common/math", "passes/overlay");

const VERTICES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<OverlayVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
};

fn pipeline_desc(format: wgpu::TextureFormat) -> PipelineDesc {
    let program = Program::new(&OVERLAY, "overlay_vertex", Some("fullscreen_fragment"));
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mut state = RenderState::with_targets([wgpu::ColorTargetState { blend, ..format.into() }]);
    state.vertex_buffers.push(Some(VERTICES));
    PipelineDesc::render(program.with_constant("ENCODES", !format.is_srgb()), state)
}

#[derive(Default)]
pub struct OverlayRenderer {
    /// By the address of their assets.
    textures: FxHashMap<usize, (Weak<Texture>, wgpu::TextureView)>,
    white: Option<Arc<Texture>>,
    shared: Option<(wgpu::Buffer, wgpu::Sampler)>,
    /// Vertices, then indices.
    geometry: Option<wgpu::Buffer>,
}

impl OverlayRenderer {
    pub fn free_unused(&mut self) {
        self.textures.retain(|_, (asset, _)| asset.strong_count() > 0);
    }

    pub fn update_texture(&self, gpu: &mut Gpu, texture: &Arc<Texture>, region: &TextureRegion) {
        if let Some((_, view)) = self.textures.get(&Arc::as_ptr(texture).addr()) {
            gpu.write_region(view.texture(), 0, region.origin, region.size, &region.rgba);
        }
    }

    /// With a backdrop, it clears the target to that linear colour first. Returns what it had to leave out.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        resources: &Resources,
        pipeline: &mut PipelineSlot,
        overlay: &Overlay,
        backdrop: Option<Vec3>,
        target: &wgpu::TextureView,
    ) -> Option<SceneError> {
        gpu.mark("overlay");
        let (size, format) = (size_of_view(target), target.texture().format());
        let mut skipped = None;
        let views = overlay.sheets.iter().map(|sheet| self.view_of(gpu, resources, &sheet.picture));
        let pictures: Vec<_> = views.map(|view| view.map_err(|error| skipped = Some(error)).ok().flatten()).collect();
        let (uniform, sampler) = self.shared.get_or_insert_with(|| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            let sampler = wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() };
            (gpu.uniform::<Vec4>("overlay"), gpu.device.create_sampler(&sampler))
        });
        let split = size_of_val(overlay.vertices.as_slice()) as u64;
        let bytes = split + size_of_val(overlay.indices.as_slice()) as u64;
        let limit = gpu.caps.buffer_bytes;
        if bytes >= limit {
            // The backdrop must still be drawn.
            self.draw(gpu, resources, pipeline, &Overlay::default(), backdrop, target);
            return Some(SceneError::BufferLimit { what: "an overlay's triangles", bytes, limit });
        }
        self.geometry.take_if(|buffer| buffer.size() <= bytes);
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX;
        let geometry = self
            .geometry
            .get_or_insert_with(|| gpu.buffer("overlay", (bytes + 4).next_power_of_two().min(limit), usage));
        gpu.write(uniform, 0, &[size.as_vec2().extend(0.0).extend(0.0)]);
        gpu.write(geometry, 0, &overlay.vertices);
        gpu.write(geometry, split, &overlay.indices);

        let clear = backdrop.unwrap_or_default();
        let [r, g, b] = if format.is_srgb() { clear } else { clear.map(color::srgb_from_linear) }.as_dvec3().into();
        let ops = operations(wgpu::Color { r, g, b, a: 1.0 }, backdrop.is_some(), true);
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut pass = begin_pass(&mut gpu.encoder, "overlay", &[Some(attachment)], None);
        let Some(pipeline) = pipeline.get(&mut gpu.pipelines, pipeline_desc(format)) else { return skipped };
        pass.set_pipeline(pipeline.render());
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
                pass.set_bind_group(0, &bind_group(&gpu.device, pipeline.layout(), &entries), &[]);
            }
            pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
            pass.draw_indexed(sheet.indices.clone(), 0, 0..1);
        }
        skipped
    }

    /// `None` for a viewport that has not been drawn yet.
    fn view_of(
        &mut self,
        gpu: &mut Gpu,
        resources: &Resources,
        picture: &Picture,
    ) -> Result<Option<wgpu::TextureView>, SceneError> {
        let asset = match picture {
            Picture::Viewport(id) => return Ok(resources.live.pictures.get(id).map(|(picture, _)| picture.clone())),
            Picture::Texture(asset) => asset,
            Picture::White => self.white.get_or_insert_with(|| {
                Texture::new(1, 1, vec![255; 4], ColorSpace::Linear).expect("one texel has four bytes")
            }),
        };
        let ((width, height), limit) = (asset.size().into(), gpu.caps.texture_size);
        let rgba = asset.rgba().filter(|_| asset.size().max_element() <= limit);
        let rgba = rgba.ok_or(SceneError::OverlayTexture { width, height, limit })?;
        let (_, view) = self.textures.entry(Arc::as_ptr(asset).addr()).or_insert_with(|| {
            let texture = gpu.texture(TextureDesc::sampled("overlay", asset.size(), wgpu::TextureFormat::Rgba8Unorm));
            gpu.write_texture(&texture, 0, resources.materials.textures.edits.get(asset).map_or(rgba, |edited| edited));
            (Arc::downgrade(asset), default_view(&texture))
        });
        Ok(Some(view.clone()))
    }
}
