//! Draws overlays: 2D textured triangles over a finished picture. All views share its textures.

use std::{
    ops::Range,
    sync::{Arc, Weak},
};

use glam::{UVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    asset::{ColorSpace, Texture, color},
    command::{Overlay, OverlayVertex, Picture, SceneError, Sheet, TextureRegion},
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

/// Each vertex's picture, among those that its draw binds.
const SLOTS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: 4,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![3 => Uint32],
};

/// Twin of the number of pictures in `shaders/passes/overlay.wgsl`.
const BOUND_PICTURES: usize = 4;
/// An overlay with more sheets than this binds several pictures at once. One with fewer keeps the simpler shader.
const FEW_SHEETS: usize = 256;

/// Sheets that follow each other, and are one draw.
struct Run {
    indices: Range<u32>,
    clip: [UVec2; 2],
    /// Indices of the frame's pictures.
    pictures: SmallVec<[usize; BOUND_PICTURES]>,
}

fn pipeline_desc(format: wgpu::TextureFormat, binds_several: bool) -> PipelineDesc {
    let program = Program::new(&OVERLAY, "overlay_vertex", Some("fullscreen_fragment"));
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mut state = RenderState::with_targets([wgpu::ColorTargetState { blend, ..format.into() }]);
    state.vertex_buffers.extend([Some(VERTICES), Some(SLOTS)]);
    PipelineDesc::render(
        program.with_constant("ENCODES", !format.is_srgb()).with_constant("BINDS_SEVERAL", binds_several),
        state,
    )
}

#[derive(Default)]
pub struct OverlayRenderer {
    /// By the address of their assets.
    textures: FxHashMap<usize, (Weak<Texture>, wgpu::TextureView)>,
    white: Option<Arc<Texture>>,
    shared: Option<(wgpu::Buffer, wgpu::Sampler)>,
    /// Vertices, then their slots, then indices.
    geometry: Option<wgpu::Buffer>,
    slots: Vec<u32>,
    runs: Vec<Run>,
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
        let binds_several = overlay.sheets.len() > FEW_SHEETS;
        let (pictures, skipped) = self.list_runs(gpu, resources, overlay, target, binds_several);
        let (uniform, sampler) = self.shared.get_or_insert_with(|| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            let sampler = wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() };
            (gpu.uniform::<Vec4>("overlay"), gpu.device.create_sampler(&sampler))
        });
        let slots_at = size_of_val(overlay.vertices.as_slice()) as u64;
        let split = slots_at + size_of_val(self.slots.as_slice()) as u64;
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
        gpu.write(geometry, slots_at, &self.slots);
        gpu.write(geometry, split, &overlay.indices);

        let clear = backdrop.unwrap_or_default();
        let [r, g, b] = if format.is_srgb() { clear } else { clear.map(color::srgb_from_linear) }.as_dvec3().into();
        let ops = operations(wgpu::Color { r, g, b, a: 1.0 }, backdrop.is_some(), true);
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut pass = begin_pass(&mut gpu.encoder, "overlay", &[Some(attachment)], None);
        let Some(pipeline) = pipeline.get(&mut gpu.pipelines, pipeline_desc(format, binds_several)) else {
            return skipped;
        };
        pass.set_pipeline(pipeline.render());
        pass.set_vertex_buffer(0, geometry.slice(..));
        pass.set_vertex_buffer(1, geometry.slice(slots_at..));
        pass.set_index_buffer(geometry.slice(split..), wgpu::IndexFormat::Uint32);
        let (mut groups, mut bound) = (FxHashMap::default(), None);
        for Run { indices, clip: [min, max], pictures: own } in &self.runs {
            if bound.replace(own) != Some(own) {
                let group = groups.entry(own).or_insert_with(|| {
                    let views = (2..).zip(own.iter().cycle().take(BOUND_PICTURES));
                    let views = views.map(|(binding, &picture)| (binding, Binding::Texture(&pictures[picture])));
                    let entries =
                        [(0, Binding::Buffer(uniform)), (1, Binding::Sampler(sampler))].into_iter().chain(views);
                    bind_group(&gpu.device, pipeline.layout(), &entries.collect::<Vec<_>>())
                });
                pass.set_bind_group(0, &*group, &[]);
            }
            pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
            pass.draw_indexed(indices.clone(), 0, 0..1);
        }
        skipped
    }

    /// Joins sheets into runs. Returns the pictures that those name, and what it had to leave out.
    fn list_runs(
        &mut self,
        gpu: &mut Gpu,
        resources: &Resources,
        overlay: &Overlay,
        target: &wgpu::TextureView,
        binds_several: bool,
    ) -> (Vec<wgpu::TextureView>, Option<SceneError>) {
        let (mut pictures, mut known, mut skipped) = (Vec::new(), FxHashMap::default(), None);
        let (size, most) = (size_of_view(target), if binds_several { BOUND_PICTURES } else { 1 });
        self.runs.clear();
        self.slots.clear();
        self.slots.resize(overlay.vertices.len(), 0);
        for Sheet { picture, indices, clip } in &overlay.sheets {
            let key = match picture {
                Picture::White => (0, None),
                Picture::Texture(texture) => (Arc::as_ptr(texture).addr(), None),
                Picture::Viewport(id) => (0, Some(*id)),
            };
            let picture = *known.entry(key).or_insert_with(|| {
                let view = self.view_of(gpu, resources, picture).map_err(|error| skipped = Some(error)).ok()?;
                pictures.push(view.filter(|view| view != target)?);
                Some(pictures.len() - 1)
            });
            let clip = clip.map(|corner| corner.min(size));
            let Some(picture) = picture.filter(|_| clip[0].cmplt(clip[1]).all()) else { continue };
            let takes = |run: &Run| {
                (run.indices.end, run.clip) == (indices.start, clip)
                    && (run.pictures.len() < most || run.pictures.contains(&picture))
            };
            if !self.runs.last().is_some_and(takes) {
                self.runs.push(Run { indices: indices.clone(), clip, pictures: SmallVec::new() });
            }
            let Some(run) = self.runs.last_mut() else { continue };
            run.indices.end = indices.end;
            let slot = run.pictures.iter().position(|&own| own == picture).unwrap_or_else(|| {
                run.pictures.push(picture);
                run.pictures.len() - 1
            });
            if slot > 0 {
                let vertices = &overlay.indices[indices.start as usize..indices.end as usize];
                vertices.iter().for_each(|&vertex| self.slots[vertex as usize] = slot as u32);
            }
        }
        (pictures, skipped)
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
