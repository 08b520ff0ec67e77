//! Point clouds. They are drawn once, with one sample a pixel, into an image that the forward pass, the ids and a sensor's
//! channels each take in. That image also gives eye-dome lighting its neighbours.

mod detail;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec4};

use self::detail::SeenLeaf;
use crate::{
    asset::{DrawSize, color::srgb_from_linear},
    command::{PAGE_POINTS, PointPage, Segmentation, View},
    render::{
        gpu::{
            BindGroupCache, Binding, DEPTH_FORMAT, Gpu, GpuBuffer, TextureDesc, begin_pass, color_attachment,
            depth_attachment,
        },
        pipelines::{PipelineDesc, PipelineSlot, Program, RenderState, Shader, shader},
        scene::{Cloud, Placement},
        shading::{DATA_FORMAT, depth_test},
        view::{Access, Camera, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!("common/math", "common/origin", "common/view", "sections/cuts", "points/draw");

/// The strength that an alpha of 1 stands for. Twin of the constant in `shaders/points/composite.wgsl`.
const MOST_EYE_DOME: f32 = 4.0;

/// Twin of `Cloud` in `shaders/points/draw.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CloudUniform {
    relative_from_cloud: [Vec4; 3],
    tint: Vec4,
    radius: Vec2,
    entry_from_value: Vec2,
    segmentation: Segmentation,
    padding: [u32; 2],
    color_map: [[u8; 4]; 256],
}

/// Twin of `Page` there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PageInstance {
    first_point: u32,
    count: u32,
    first_id: u32,
    least_radius: f32,
}

const INSTANCES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<PageInstance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Uint32, 1 => Uint32, 2 => Uint32, 3 => Float32],
};

/// What one cloud is drawn with.
struct CloudDraw {
    uniform: wgpu::Buffer,
    pipeline: PipelineSlot,
    bindings: BindGroupCache,
    pages: std::ops::Range<u32>,
}

pub struct Points {
    draws: Vec<CloudDraw>,
    seen: Vec<SeenLeaf>,
    pages: Vec<PageInstance>,
    page_buffer: GpuBuffer,
}

impl Pass for Points {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.has_points.then_some(Access { reads: &[], writes: &[Resource::PointImage] })
    }

    fn new(gpu: &Gpu) -> Self {
        let page_buffer = GpuBuffer::with_usage(gpu, "pages of points", wgpu::BufferUsages::VERTEX);
        Self { draws: Vec::new(), seen: Vec::new(), pages: Vec::new(), page_buffer }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let _span = tracing::info_span!("points").entered();
        context.gpu.mark("points");
        // A pick draws only its own pixels, but with the points that the picture has.
        let cropped = context.settings.id_region.map(|region| {
            let mut camera = Camera::new(&View { supersampling: 1, ..context.view.clone() }, &context.gpu.caps, 0.0);
            camera.crop(region.origin, region.size);
            camera
        });
        let size = cropped.as_ref().map_or(context.target_size(), |camera| camera.cull.size);
        let targets = [DATA_FORMAT, DEPTH_FORMAT]
            .map(|format| context.frame.create_target(context.gpu, TextureDesc::drawn("points", size, format)));
        for (tile, camera) in context.cameras.iter().enumerate() {
            let mut uniform = context.uniform_of(tile);
            if let Some(camera) = &cropped {
                uniform = camera.uniform(context.view, 0.0);
            }
            context.set_camera(uniform);
            self.list_pages(context, camera, cropped.as_ref(), uniform.supersampling);
            self.draw(
                context,
                tile as u32,
                cropped.as_ref().unwrap_or(camera),
                targets.each_ref().map(|one| &one.view),
            );
        }
        context.frame.set_texture(Resource::PointImage, &targets[0].view);
    }
}

impl Points {
    /// Chooses the pages that a camera draws, and uploads them.
    fn list_pages(
        &mut self,
        context: &mut PassContext<'_>,
        camera: &Camera,
        cropped: Option<&Camera>,
        supersampling: f32,
    ) {
        let PassContext { gpu, view, meshes, frame, feedback, .. } = context;
        let is_shown = |placement: &Placement| placement.is_shown(view.layers, camera.cull.partition);
        self.seen.clear();
        for (index, (placement, cloud)) in meshes.scene.unbatched.clouds_mut().filter(|one| is_shown(one.0)).enumerate()
        {
            let (transform, leaves) = (placement.transform_from(&camera.origin()), cloud.leaves.iter().enumerate());
            self.seen.extend(
                leaves.filter_map(|(at, leaf)| SeenLeaf::of(camera, &transform, cloud.style.size, (index, at), leaf)),
            );
        }
        let (pixels, most_pages) = (view.size.as_vec2().element_product(), Cloud::most_pages(gpu));
        let coarsening = detail::coarsening(&self.seen, pixels, view.lod_scale, most_pages);
        self.seen.retain(|seen| cropped.is_none_or(|camera| camera.cull.frustum.intersects(seen.sphere)));
        self.seen.truncate(most_pages);

        self.pages.clear();
        let mut count = 0;
        for (index, (placement, cloud)) in meshes.scene.unbatched.clouds_mut().filter(|one| is_shown(one.0)).enumerate()
        {
            let start = self.seen.partition_point(|seen| seen.cloud < index);
            let seen = &self.seen[start..self.seen.partition_point(|seen| seen.cloud <= index)];
            cloud.leaves.iter_mut().for_each(|leaf| leaf.wanted = 0);
            seen.iter().for_each(|seen| cloud.leaves[seen.leaf].wanted = seen.count(coarsening));
            cloud.upload_wanted(gpu);

            let (first, transform) = (self.pages.len() as u32, placement.transform_from(&camera.origin()));
            for seen in seen {
                let (leaf, least_radius) =
                    (&cloud.leaves[seen.leaf], seen.least_diameter(coarsening) / 2.0 * supersampling);
                feedback.stats.points_drawn += u64::from(leaf.wanted);
                for (start, page) in (0..leaf.wanted).step_by(PAGE_POINTS as usize).zip(&leaf.pages) {
                    let first_id = PointPage::FIRST_ID + self.pages.len() as u32 * PAGE_POINTS;
                    self.pages.push(PageInstance {
                        first_point: page * PAGE_POINTS,
                        count: leaf.wanted - start,
                        first_id,
                        least_radius,
                    });
                    frame.point_pages.extend(cropped.map(|_| PointPage {
                        proxy: placement.id,
                        points: leaf.points.clone(),
                        first_number: leaf.first_number,
                        leaf: leaf.index,
                        start: leaf.data().points.start + start,
                        transform,
                    }));
                }
            }
            if index == self.draws.len() {
                let (uniform, (pipeline, bindings, pages)) = (gpu.uniform::<CloudUniform>("cloud"), Default::default());
                self.draws.push(CloudDraw { uniform, pipeline, bindings, pages });
            }
            self.draws[index].pages = first..self.pages.len() as u32;
            gpu.write(
                &self.draws[index].uniform,
                0,
                &[CloudUniform::new(placement, cloud, camera, cropped, supersampling)],
            );
            count += 1;
        }
        self.draws.truncate(count);
        self.page_buffer.upload(gpu, &self.pages);
    }

    fn draw(
        &mut self,
        context: &mut PassContext<'_>,
        tile: u32,
        camera: &Camera,
        [image, depth]: [&wgpu::TextureView; 2],
    ) {
        let PassContext { gpu, view, settings, meshes, shared, feedback, .. } = context;
        let (color, depth) = (color_attachment(image, tile == 0), depth_attachment(depth, true, false));
        let (mut pass, size) = (begin_pass(&mut gpu.encoder, "points", &[color], depth), camera.cull.size.as_vec2());
        pass.set_viewport(0.0, size.y * tile as f32, size.x, size.y, 0.0, 1.0);
        let cut_groups = meshes.cut_groups();
        let clouds =
            meshes.scene.unbatched.clouds_mut().filter(|one| one.0.is_shown(view.layers, camera.cull.partition));
        for ((_, cloud), draw) in clouds.zip(&mut self.draws).filter(|(_, draw)| !draw.pages.is_empty()) {
            let program = Program::new(&SHADER, "point_vertex", Some("point_fragment"))
                .with_constant("HAS_FIELD", cloud.style.field.is_some())
                .with_constant("IS_CUT", cloud.style.cut_groups & cut_groups != 0)
                .with_constant("CUT_GROUPS", cloud.style.cut_groups & cut_groups)
                .with_constant("WRITES_SEGMENTATION", !settings.shading.channels.is_empty());
            let mut state = RenderState { depth: Some(depth_test(true)), ..RenderState::with_targets([DATA_FORMAT]) };
            state.vertex_buffers.push(Some(INSTANCES));
            let Some(pipeline) = draw.pipeline.get(&mut gpu.pipelines, PipelineDesc::render(program, state)) else {
                continue;
            };
            let bindings = [(0, shared.view()), (1, Binding::Buffer(&draw.uniform)), (2, cloud.buffer.bound())];
            pass.set_pipeline(pipeline.render());
            pass.set_bind_group(0, draw.bindings.get(&gpu.device, pipeline.layout(), &bindings), &[]);
            pass.set_vertex_buffer(0, self.page_buffer.raw().slice(..));
            pass.draw(0..PAGE_POINTS * 3, draw.pages.clone());
            feedback.stats.draws += 1;
        }
    }
}

impl CloudUniform {
    fn new(
        placement: &Placement,
        cloud: &Cloud,
        camera: &Camera,
        cropped: Option<&Camera>,
        supersampling: f32,
    ) -> Self {
        let transform = placement.transform_from(&camera.origin());
        let matrix = Mat4::from(Affine3A { translation: transform.translation - camera.eye(), ..transform });
        let rows = camera.cull.size.y / if cropped.is_some() { camera.supersampling } else { 1 };
        let scale = cloud.style.field.as_ref().map(|(_, scale)| scale);
        Self {
            relative_from_cloud: [0, 1, 2].map(|row| matrix.row(row)),
            tint: placement.tint.map(srgb_from_linear).with_w(cloud.style.eye_dome / MOST_EYE_DOME),
            radius: match cloud.style.size {
                DrawSize::Pixels(pixels) => Vec2::X * pixels / 2.0 * supersampling,
                DrawSize::Metres(metres) => Vec2::Y * metres * rows as f32 / (4.0 * camera.half_extent.y),
            },
            entry_from_value: scale.map_or(Vec2::ZERO, |scale| scale.entry_from_value().into()),
            segmentation: placement.segmentation,
            padding: [0; 2],
            color_map: std::array::from_fn(|entry| scale.map_or([0; 4], |scale| scale.entries()[entry])),
        }
    }
}
