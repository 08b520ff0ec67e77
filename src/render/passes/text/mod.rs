//! Text labels. The CPU projects and thins them, and lists a quad for each glyph. The one draw of those hides the labels
//! that are behind something.

mod atlas;
mod thinning;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use self::{atlas::GlyphAtlas, thinning::Occupancy};
use crate::{
    asset::{TextLabel, color::srgb_from_linear},
    render::{
        gpu::{BindGroupCache, Binding, Gpu, GpuBuffer, begin_pass, color_attachment},
        pipelines::{PipelineDesc, PipelineSlot, Program, RenderState, Shader, shader},
        scene::Placement,
        view::{Access, Camera, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!("common/math", "passes/text");

/// A label whose em is fewer pixels than this is not drawn.
const LEAST_EM: f32 = 2.0;
/// The room that a label keeps around itself, in ems.
const MARGIN: Vec2 = Vec2::new(0.15, 0.0);
/// A label's point may be this many pixel sizes behind a surface, and still count as on it.
const DEPTH_SLACK: f32 = 3.0;

/// Twin of `Quad` in `shaders/passes/text.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GlyphQuad {
    square: Vec4,
    anchor: Vec4,
    words: [u32; 4],
}

const QUADS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<GlyphQuad>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Uint32x4],
};

/// A label in the picture.
struct Placed {
    /// Its set among those that are shown, and its place there.
    set: u32,
    index: u32,
    priority: i32,
    depth: f32,
    /// Its point in pixels, and the least depth that does not hide it.
    anchor: Vec3,
    corner: Vec2,
    em: f32,
}

pub struct Text {
    uniform: wgpu::Buffer,
    pipeline: PipelineSlot,
    bindings: BindGroupCache,
    atlas: GlyphAtlas,
    occupancy: Occupancy,
    placed: Vec<Placed>,
    quads: Vec<GlyphQuad>,
    quad_buffer: GpuBuffer,
}

impl Pass for Text {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        let reads = &[Resource::Picture, Resource::OpaqueSurfaces][..1 + usize::from(settings.has_occluded_text)];
        settings.has_text.then_some(Access { reads, writes: &[Resource::Picture] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<Vec4>("text"),
            pipeline: PipelineSlot::default(),
            bindings: BindGroupCache::default(),
            atlas: GlyphAtlas::new(gpu),
            occupancy: Occupancy::default(),
            placed: Vec::new(),
            quads: Vec::new(),
            quad_buffer: GpuBuffer::with_usage(gpu, "glyph quads", wgpu::BufferUsages::VERTEX),
        }
    }

    fn record(&mut self, PassContext { gpu, view, camera, frame, meshes, shared, feedback, .. }: &mut PassContext<'_>) {
        let _span = tracing::info_span!("text").entered();
        gpu.mark("text");
        let sets =
            meshes.scene.unbatched.texts().filter(|(placement, _)| placement.is_shown(view.layers, view.partition));
        let sets: smallvec::SmallVec<[_; 16]> = sets.collect();
        self.place(&sets, camera, view.size.as_vec2());
        self.occupancy.reset(view.size);
        self.thin(&sets);
        feedback.stats.labels_drawn += self.placed.len() as u64;

        // A full atlas first drops the glyphs of earlier frames, and then grows.
        if !self.list_quads(gpu, &sets) {
            self.atlas.restart(gpu, false);
            while !self.list_quads(gpu, &sets) && self.atlas.restart(gpu, true) {}
            self.list_quads(gpu, &sets);
        }
        self.quads.drain(..self.quads.len().saturating_sub(gpu.caps.binding_bytes as usize / size_of::<GlyphQuad>()));
        if self.quads.is_empty() {
            return;
        }
        self.quad_buffer.upload(gpu, &self.quads);
        gpu.write(&self.uniform, 0, &[view.size.as_vec2().extend(0.0).extend(0.0)]);

        let target = frame.texture(Resource::Picture);
        let Some(pipeline) = self.pipeline.get(&mut gpu.pipelines, pipeline_desc(target.texture().format())) else {
            return;
        };
        let bindings = [
            (0, Binding::Buffer(&self.uniform)),
            (1, Binding::Texture(&self.atlas.fields)),
            (2, Binding::Sampler(&shared.sampler)),
            (3, self.atlas.segments.bound()),
            (4, frame.binding(Resource::OpaqueSurfaces).unwrap_or(Binding::Texture(&shared.fallback_data))),
        ];
        let mut pass = begin_pass(&mut gpu.encoder, "text", &[color_attachment(&target, false)], None);
        pass.set_pipeline(pipeline.render());
        pass.set_bind_group(0, self.bindings.get(&gpu.device, pipeline.layout(), &bindings), &[]);
        pass.set_vertex_buffer(0, self.quad_buffer.raw().slice(..));
        pass.draw(0..4, 0..self.quads.len() as u32);
        feedback.stats.draws += 1;
    }
}

type Sets<'a> = [(&'a Placement, &'a [TextLabel])];

impl Text {
    /// Lists the labels that reach into the picture, from the most important.
    fn place(&mut self, sets: &Sets<'_>, camera: &Camera, size: Vec2) {
        self.placed.clear();
        for (set, (placement, labels)) in (0..).zip(sets) {
            let mut relative_from_set = placement.transform_from(&camera.origin());
            relative_from_set.translation -= camera.eye();
            self.placed.extend((0..).zip(*labels).filter_map(|(index, label)| {
                let position = relative_from_set.transform_point3a(label.position.into());
                let (clip, depth) =
                    (camera.cull.clip_from_relative * position.extend(1.0), position.dot(camera.cull.forward));
                let point = (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0;
                let pixel_size = 2.0 * camera.half_extent.y * clip.w / size.y;
                let em = label.size.in_pixels(pixel_size);
                let (extent, is_in_range) = (label.text.size * em, (0.0..=clip.w).contains(&clip.z));
                let corner = point - extent * label.anchor;
                let is_seen =
                    is_in_range && em >= LEAST_EM && corner.cmplt(size).all() && (corner + extent).min_element() > 0.0;
                let anchor = point.extend(if label.is_occluded { depth - DEPTH_SLACK * pixel_size } else { f32::MIN });
                is_seen.then_some(Placed { set, index, priority: label.priority, depth, anchor, corner, em })
            }));
        }
        self.placed.sort_unstable_by(|a, b| {
            b.priority.cmp(&a.priority).then(a.depth.total_cmp(&b.depth)).then((a.set, a.index).cmp(&(b.set, b.index)))
        });
    }

    fn thin(&mut self, sets: &Sets<'_>) {
        self.placed.retain(|&Placed { set, index, corner, em, .. }| {
            let label = &sets[set as usize].1[index as usize];
            let corners = [corner - MARGIN * em, corner + (label.text.size + MARGIN) * em];
            let is_kept = !label.is_thinned || self.occupancy.is_free(corners);
            if is_kept {
                self.occupancy.take(corners);
            }
            is_kept
        });
    }

    /// Returns whether the atlas had room for every glyph.
    fn list_quads(&mut self, gpu: &mut Gpu, sets: &Sets<'_>) -> bool {
        self.quads.clear();
        let mut has_room = true;
        for &Placed { set, index, anchor, corner, em, .. } in self.placed.iter().rev() {
            let (placement, labels) = sets[set as usize];
            let label = &labels[index as usize];
            // A baseline between two rows of pixels keeps small text crisp.
            let baseline = label.text.glyphs.first().map_or(corner, |(place, _)| corner + *place * em);
            let corner = corner + baseline.round() - baseline;
            // All the halos come first, so that none covers the glyph before its own.
            let halo = label.halo * Vec3::ONE.extend(placement.tint.w);
            for (color, is_halo) in
                [(halo, 1.0), (label.color * placement.tint, 0.0)].into_iter().filter(|one| one.0.w > 0.0)
            {
                let premultiplied = color.saturate().map(srgb_from_linear).with_w(1.0) * color.w.min(1.0);
                let color = u32::from_le_bytes((premultiplied * 255.0).round().as_u8vec4().into());
                for (place, glyph) in &label.text.glyphs {
                    let Some(entry) = self.atlas.entry(gpu, glyph) else {
                        has_room = false;
                        continue;
                    };
                    let square = (corner + (*place + glyph.corner) * em).extend(glyph.side * em).extend(em);
                    let words = [entry.corner, color, entry.segments[0], entry.segments[1]];
                    self.quads.push(GlyphQuad { square, anchor: anchor.extend(is_halo), words });
                }
            }
        }
        has_room
    }
}

fn pipeline_desc(format: wgpu::TextureFormat) -> PipelineDesc {
    let program =
        Program::new(&SHADER, "text_vertex", Some("text_fragment")).with_constant("ENCODES", !format.is_srgb());
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mut state = RenderState::with_targets([wgpu::ColorTargetState { blend, ..format.into() }]);
    state.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
    state.vertex_buffers.push(Some(QUADS));
    PipelineDesc::render(program, state)
}
