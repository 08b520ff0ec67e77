//! Lists the objects that each camera may see, and counts how many of the pixels that each covers are not hidden.

use glam::{UVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::{
    asset::{Aabb, Sphere},
    command::SceneError,
    render::{
        cull::{CpuCuller, CullView},
        gpu::{BindGroupCache, Binding, DEPTH_FORMAT, Gpu, GpuBuffer, TextureDesc, begin_pass, depth_attachment},
        scene::{PAGE_SLOTS, Scene},
        shading::{Channel, MeshPass},
        view::{Access, Camera, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, SeenObject, ViewSettings},
    },
};

pub struct Coverage {
    pipelines: MeshPipelines,
    bindings: BindGroupCache,
    objects: Vec<SeenObject>,
    /// Of each tile and id.
    rows: FxHashMap<(u32, u32), u32>,
    object_buffer: GpuBuffer,
    bits: GpuBuffer,
}

impl Pass for Coverage {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.sensing.map(|_| Access { reads: &[Resource::Channels], writes: &[Resource::SeenObjects] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            pipelines: MeshPipelines::default(),
            bindings: BindGroupCache::default(),
            objects: Vec::new(),
            rows: FxHashMap::default(),
            object_buffer: GpuBuffer::new(gpu, "seen objects"),
            bits: GpuBuffer::new(gpu, "coverage"),
        }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (Some(sensing), size) = (context.settings.sensing, context.target_size()) else { return };
        let Some(ids) = context.frame.channels.get(Channel::Id).cloned() else { return };
        context.gpu.mark("coverage");
        context.set_cameras(|uniform| uniform);
        let PassContext { gpu, cameras, frame, meshes, resources, shared, feedback, .. } = context;
        meshes.list_tiles(gpu, cameras, true);
        let words = self.list_objects(meshes.cpu_culler, meshes.scene, cameras, sensing.first_sensor);
        let (bytes, limit) = ((words * 4).max(size_of_val(&self.objects[..]) as u64), gpu.caps.binding_bytes);
        if bytes > limit {
            return feedback.errors.push(SceneError::BufferLimit { what: "the objects' boxes", bytes, limit });
        }
        meshes.cpu_culler.upload_sensed(gpu);
        self.object_buffer.upload(gpu, &self.objects);
        self.bits.reserve(gpu, words as usize * 4);
        gpu.encoder.clear_buffer(self.bits.raw(), 0, Some(words * 4));
        frame.set_buffer(Resource::SeenObjects, self.object_buffer.raw());
        frame.seen_objects = self.objects.len() as u32;

        let bindings = [
            (0, shared.view()),
            (16, self.object_buffer.bound()),
            (17, Binding::Texture(&ids)),
            (18, self.bits.bound()),
        ];
        let group = self.bindings.get(&gpu.device, resources.layouts.coverage_view(), &bindings);
        self.pipelines.prepare(MeshPass::Coverage, meshes);
        // A pass takes its size from an attachment. This one is not tested or written.
        let depth = frame.create_target(gpu, TextureDesc::drawn("coverage", size, DEPTH_FORMAT));
        let mut pass = begin_pass(&mut gpu.encoder, "coverage", &[], depth_attachment(&depth.view, true, false));
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, group).draw_sensed();
    }
}

impl Coverage {
    /// Gives each tile's ids a row each, and each instance its row. Returns how many words of bits they need.
    fn list_objects(&mut self, culler: &mut CpuCuller, scene: &Scene, cameras: &[Camera], first_sensor: u32) -> u64 {
        let tiles: Vec<_> = culler.tiles().collect();
        self.objects.clear();
        self.rows.clear();
        let instances = tiles.iter().zip(&culler.sensed).zip(&culler.slots);
        for ((&tile, instance), &slot) in instances.filter(|((_, instance), _)| instance.segmentation.id != 0) {
            let row = *self.rows.entry((tile, instance.segmentation.id)).or_insert_with(|| {
                let (sensor, segmentation) = (first_sensor + tile, instance.segmentation);
                self.objects.push(SeenObject {
                    tile,
                    sensor,
                    segmentation,
                    start: UVec2::MAX,
                    ..bytemuck::Zeroable::zeroed()
                });
                self.objects.len() as u32 - 1
            });
            let (view, object) = (&cameras[tile as usize].cull, &mut self.objects[row as usize]);
            let (start, end) =
                pixels_of(view, view.sphere_of(&scene.pages[slot as usize / PAGE_SLOTS], slot as usize % PAGE_SLOTS));
            (object.start, object.end) = (object.start.min(start), object.end.max(end));
        }

        self.objects.sort_unstable_by_key(|object| (object.tile, object.segmentation.id));
        let mut words = 0;
        for (row, object) in (0..).zip(&mut self.objects) {
            object.corner = object.start + UVec2::Y * object.tile * cameras[0].cull.size.y;
            object.size = object.end.saturating_sub(object.start);
            (object.first_word, object.start, object.end) = (words as u32, UVec2::MAX, UVec2::ZERO);
            words += u64::from(object.size.element_product().div_ceil(32));
            self.rows.insert((object.tile, object.segmentation.id), row);
        }
        for (&tile, instance) in tiles.iter().zip(&mut culler.sensed) {
            instance.segmentation.class_id = self.rows.get(&(tile, instance.segmentation.id)).map_or(0, |row| row + 1);
        }
        words
    }
}

/// The first pixel that a sphere may cover, and the one after the last.
fn pixels_of(view: &CullView, sphere: Sphere) -> (UVec2, UVec2) {
    let (center, size) = (Vec3::from(sphere.center() - view.frustum.eye), view.size.as_vec2());
    let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for corner in (Aabb { min: center - sphere.radius(), max: center + sphere.radius() }).corners() {
        let clip = view.clip_from_relative * corner.extend(1.0);
        if clip.w <= 0.0 {
            return (UVec2::ZERO, view.size);
        }
        let pixel = (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0;
        (min, max) = (min.min(pixel), max.max(pixel));
    }
    let margin = view.margin + 1.0;
    ((min - margin).clamp(Vec2::ZERO, size).as_uvec2(), (max + margin).clamp(Vec2::ZERO, size).as_uvec2())
}
