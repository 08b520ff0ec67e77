//! Clustered light culling: the list of lights for each cluster, which is one depth slice of one screen tile.
//! Decals are listed in the same way, in a second grid of clusters that follows the lights'.
//!
//! The CPU finds each light's box of clusters, which also says how long the lists will be. The lists are then made by
//! whichever processor culls.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, UVec4, Vec2, Vec4};
use smallvec::SmallVec;

use crate::render::{
    Culling,
    cull::CullView,
    device::Caps,
    geometry::FourSpheres,
    gpu::{Binding, Dispatch, Gpu, GpuBuffer, WORKGROUP},
    pipelines::{Kernel, PipelineDesc, Shader, shader},
    resources::TextureAtlas,
    scene::{GpuDecal, Lights, Scene},
    view::{Access, Camera, Pass, PassContext, Resource, ViewSettings},
};
use crate::{
    asset::Sphere,
    command::{SceneError, SceneId},
};

pub static SHADER: Shader = shader!("common/math", "compute/clusters");

/// In the order in which they run.
static KERNELS: [Kernel; 5] = [
    Kernel(&SHADER, "count_lights"),
    Kernel(&SHADER, "sum_groups"),
    Kernel(&SHADER, "allocate_lists"),
    Kernel(&SHADER, "fill_lists"),
    Kernel(&SHADER, "sort_lists"),
];

const MAX_SLICES: u32 = 32;

/// How fine a grid is worth listing.
#[derive(Clone, Copy)]
struct Budget {
    /// A tile is at least 2 to this power pixels wide.
    finest_tile_shift: u32,
    tiles: usize,
    /// In all lists: this many, and so many more for each light.
    entries: (usize, usize),
}

impl Budget {
    fn of(caps: &Caps) -> Self {
        match caps.culling {
            // It shades blocks of 4 by 4 pixels, and a light costs it far more to shade than to list.
            _ if caps.is_software => Self { finest_tile_shift: 2, tiles: 16_384, entries: (1 << 18, 256) },
            // A GPU shades 32 or 64 pixels together, and lists millions of entries in a fraction of a frame.
            Culling::Gpu => Self { finest_tile_shift: 3, tiles: 8192, entries: (1 << 22, 256) },
            _ => Self { finest_tile_shift: 3, tiles: 8192, entries: (1 << 16, 64) },
        }
    }
}

/// Twin of `Grid` in `shaders/lighting/lights.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grid {
    size: UVec3,
    directional_count: u32,
    tile_shift: u32,
    slice_shift: u32,
    depth_bias: f32,
    first_depth: f32,
}

impl Grid {
    /// A grid of at most this many tiles, none finer than the shift, over the depths that the lights span.
    fn new(
        camera: &Camera,
        (nearest, farthest): (f32, f32),
        (tiles, finest_shift): (u32, u32),
        directional_count: u32,
    ) -> Self {
        let slices = tiles.min(MAX_SLICES);
        let tiles_of = |shift: u32| camera.cull.size.map(|side| side.div_ceil(1 << shift));
        let tile_shift = (finest_shift..).find(|&shift| tiles_of(shift).element_product() <= tiles).unwrap_or(31);
        // Without perspective, depth is moved into one octave, where slices are even.
        let depth_bias = if camera.cull.has_perspective { 0.0 } else { farthest - 2.0 * nearest };
        let first_depth = (nearest + depth_bias).max(f32::MIN_POSITIVE);
        let span = (farthest + depth_bias).max(first_depth).to_bits() - first_depth.to_bits();
        let slice_shift = (0..31).find(|shift| span >> shift < slices).unwrap_or(31);
        let size = tiles_of(tile_shift).extend((span >> slice_shift) + 1);
        Self { size, directional_count, tile_shift, slice_shift, depth_bias, first_depth }
    }

    /// A float's bits grow about as its logarithm, and are the same on both processors. Twin of `cluster_index` in
    /// `shaders/lighting/lights.wgsl`.
    #[inline]
    fn slices_at(&self, depths: Vec4) -> UVec4 {
        let bits: UVec4 = bytemuck::cast((depths + self.depth_bias).max(Vec4::splat(self.first_depth)));
        ((bits - self.first_depth.to_bits()) >> self.slice_shift).min(UVec4::splat(self.size.z - 1))
    }
}

/// Twin of `Job` in `shaders/compute/clusters.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JobUniform {
    size: UVec3,
    box_count: u32,
    first_entry: u32,
    padding: [u32; 3],
}

/// The first and last cluster that a light reaches along each axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightBox {
    light: u32,
    ranges: [[u16; 2]; 3],
}

impl LightBox {
    #[inline]
    fn volume(&self) -> usize {
        self.ranges.iter().map(|&[first, last]| usize::from(last - first) + 1).product()
    }

    fn for_each_cluster(&self, size: UVec3, mut visit: impl FnMut(usize)) {
        let [xs, ys, zs] = self.ranges.map(|[first, last]| usize::from(first)..usize::from(last) + 1);
        for z in zs {
            for y in ys.clone() {
                xs.clone().for_each(|x| visit((z * size.y as usize + y) * size.x as usize + x));
            }
        }
    }
}

/// The tiles that four edges fall in; an edge between two gets either. Adding 2²³ rounds all four into their floats'
/// low bits at once, where `as` would check each one's range.
#[inline]
fn tiles_at(edges: Vec4, tiles: u32) -> UVec4 {
    let rounded = (edges - 0.5).clamp(Vec4::ZERO, Vec4::splat((tiles - 1) as f32)) + (1 << 23) as f32;
    bytemuck::cast::<_, UVec4>(rounded) & 0xffff
}

/// Four slots of lights or decals, of which some are in view.
struct InView {
    /// With X and Y in view space, and depth as Z.
    reaches: FourSpheres,
    first_slot: u32,
    /// A bit for each that is in view.
    lanes: u32,
    is_decal: bool,
}

/// All that a view's lists of lights depend on.
#[derive(Clone, Copy, PartialEq)]
struct Listing {
    scene: SceneId,
    lights_revision: u64,
    camera: CullView,
    exposure: f32,
}

pub struct LightClusters {
    grid: wgpu::Buffer,
    /// Each cluster's start and length in `lists`.
    ranges: GpuBuffer,
    lists: GpuBuffer,
    in_view: Vec<InView>,
    /// The decals in view, from the lowest to the topmost.
    decals: Vec<GpuDecal>,
    decal_bounds: Vec<Sphere>,
    decal_buffer: Option<GpuBuffer>,
    boxes: Vec<LightBox>,
    cpu_ranges: Vec<[u32; 2]>,
    cpu_lists: Vec<u32>,
    job: wgpu::Buffer,
    box_buffer: GpuBuffer,
    dispatches: [Dispatch; 5],
    /// What the lists were made for, if there are no decals, and how many lights they have.
    listed: Option<(Listing, usize)>,
}

impl Pass for LightClusters {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access {
            reads: &[],
            writes: &[Resource::LightGrid, Resource::LightRanges, Resource::LightLists, Resource::Decals],
        })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            grid: gpu.uniform::<Grid>("light grid"),
            ranges: GpuBuffer::new(gpu, "clusters"),
            lists: GpuBuffer::new(gpu, "light lists"),
            in_view: Vec::new(),
            decals: Vec::new(),
            decal_bounds: Vec::new(),
            decal_buffer: None,
            boxes: Vec::new(),
            cpu_ranges: Vec::new(),
            cpu_lists: Vec::new(),
            job: gpu.uniform::<JobUniform>("light listing"),
            box_buffer: GpuBuffer::new(gpu, "light boxes"),
            dispatches: Default::default(),
            listed: None,
        }
    }

    fn prewarm(caps: &Caps) -> Vec<PipelineDesc> {
        KERNELS.into_iter().filter(|_| caps.culling == Culling::Gpu).map(Into::into).collect()
    }

    fn record(
        &mut self,
        PassContext { gpu, view, camera, cameras, frame, meshes, resources, feedback, .. }: &mut PassContext<'_>,
    ) {
        gpu.mark("lights");
        self.find_decals(gpu, meshes.scene, camera, &resources.decal_atlas, &mut feedback.errors);
        let (lights, exposure) = (&meshes.scene.lights, view.greatest_exposure());
        let listing = Listing { scene: view.scene, lights_revision: lights.revision, camera: camera.cull, exposure };
        let can_be_kept = cameras.len() == 1 && self.decal_buffer.is_none();
        let count = match self.listed {
            Some((listed, count)) if can_be_kept && listed == listing => count,
            _ if cameras.len() > 1 => self.build_for_all(gpu, lights, camera),
            _ => self.build(gpu, lights, camera, exposure),
        };
        (self.listed, feedback.stats.lights_in_view) = (can_be_kept.then_some((listing, count)), count as u64);
        self.decal_buffer.iter().for_each(|buffer| frame.set_buffer(Resource::Decals, buffer.raw()));
        frame.set_buffer(Resource::LightGrid, &self.grid);
        frame.set_buffer(Resource::LightRanges, self.ranges.raw());
        frame.set_buffer(Resource::LightLists, self.lists.raw());
    }
}

impl LightClusters {
    /// Uploads the decals in view.
    fn find_decals(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        camera: &Camera,
        atlas: &TextureAtlas,
        errors: &mut Vec<SceneError>,
    ) {
        let (origin, limit) = (camera.origin(), gpu.caps.binding_bytes);
        self.decals.clear();
        self.decal_bounds.clear();
        for decal in scene.decals.stacked(camera.cull.partition) {
            let bounds = decal.bounds(&origin);
            if bounds.radius() > 0.0 && camera.cull.frustum.intersects(bounds) {
                self.decals.push(decal.for_gpu(&origin, camera.eye(), atlas));
                self.decal_bounds.push(bounds);
            }
        }
        let bytes = size_of_val(self.decals.as_slice()) as u64;
        if bytes > limit {
            errors.push(SceneError::BufferLimit { what: "the decals in view", bytes, limit });
            self.decals.clear();
            self.decal_bounds.clear();
        }
        self.decal_bounds.resize(self.decals.len().next_multiple_of(4), Sphere::default());
        self.decal_buffer.take_if(|_| !scene.decals.are_used());
        if scene.decals.are_used() {
            self.decal_buffer.get_or_insert_with(|| GpuBuffer::new(gpu, "decals")).upload(gpu, &self.decals);
        }
    }

    /// Returns how many lights reach into the view.
    fn build(&mut self, gpu: &mut Gpu, lights: &Lights, camera: &Camera, exposure: f32) -> usize {
        let _span = tracing::info_span!("cluster lights").entered();
        let depths = self.find_in_view(lights, camera, exposure);
        let count: usize = self.in_view.iter().map(|four| four.lanes.count_ones() as usize).sum();
        let directional = &lights.directional(camera.cull.partition).collect::<SmallVec<[_; 16]>>();
        // A few lights need few clusters. For many wide lights, the grid is coarsened until the lists fit.
        let Budget { finest_tile_shift, tiles, entries } = Budget::of(&gpu.caps);
        let budget = (entries.0 + count * entries.1).min(gpu.caps.binding_bytes as usize / 8);
        let mut tiles = (count * count).clamp(1, tiles) as u32;
        let (grid, entries) = loop {
            let grid = Grid::new(camera, depths, (tiles, finest_tile_shift), directional.len() as u32);
            let entries = self.find_boxes(&grid, camera);
            if entries <= budget || tiles == 1 {
                break (grid, entries);
            }
            tiles = tiles.div_ceil(4);
        };
        gpu.write(&self.grid, 0, &[grid]);
        let size = grid.size.with_z(grid.size.z << u32::from(self.decal_buffer.is_some()));
        if gpu.caps.culling == Culling::Gpu && count > 0 {
            self.list_on_gpu(gpu, size, directional, entries);
        } else {
            self.list_on_cpu(gpu, size, directional, entries);
        }
        let local = self.in_view.iter().filter(|four| !four.is_decal).map(|four| four.lanes.count_ones() as usize);
        local.sum::<usize>() + directional.len()
    }

    /// One cluster with every light, which serves any camera. Returns how many lights that is.
    fn build_for_all(&mut self, gpu: &mut Gpu, lights: &Lights, camera: &Camera) -> usize {
        let directional = &lights.directional(0).collect::<SmallVec<[_; 16]>>();
        let grid = Grid::new(camera, (1.0, 1.0), (1, 0), directional.len() as u32);
        gpu.write(&self.grid, 0, &[grid]);
        self.boxes.clear();
        self.boxes.extend(lights.local_slots().map(|light| LightBox { light, ranges: [[0; 2]; 3] }));
        self.list_on_cpu(gpu, grid.size, directional, self.boxes.len());
        self.boxes.len() + directional.len()
    }

    /// Returns the depths that they span.
    fn find_in_view(&mut self, lights: &Lights, camera: &Camera, exposure: f32) -> (f32, f32) {
        let (axes, eye) = (camera.relative_from_view, camera.eye());
        let (mut nearest, mut farthest) = (Vec4::MAX, Vec4::splat(camera.near));
        self.in_view.clear();
        let mut test = |reaches: FourSpheres, first_slot, is_decal| {
            let radius = reaches.radius;
            let is_in_view = camera.cull.frustum.intersects_each(reaches) & radius.cmpne(Vec4::ZERO);
            if is_in_view.any() {
                let relative = reaches.relative_to(eye);
                let (x, y, z) =
                    (relative.along(axes.x_axis), relative.along(axes.y_axis), relative.along(-axes.z_axis));
                nearest = Vec4::select(is_in_view, (z - radius).min(nearest), nearest);
                farthest = Vec4::select(is_in_view, (z + radius).max(farthest), farthest);
                self.in_view.push(InView {
                    reaches: FourSpheres { x, y, z, radius },
                    first_slot,
                    lanes: is_in_view.bitmask(),
                    is_decal,
                });
            }
        };
        lights
            .local(exposure, camera.cull.partition)
            .zip((0..).step_by(4))
            .for_each(|(reaches, first_slot)| test(reaches, first_slot, false));
        let decals = self.decal_bounds.as_chunks().0.iter().zip((0..).step_by(4));
        decals.for_each(|(&bounds, first_slot)| test(FourSpheres::new(bounds), first_slot, true));
        let farthest = farthest.max_element();
        (nearest.min_element().clamp(camera.near, farthest), farthest)
    }

    /// Returns how many entries the lists will have.
    fn find_boxes(&mut self, grid: &Grid, camera: &Camera) -> usize {
        let middle = camera.cull.size.as_vec2() / (2 << grid.tile_shift) as f32;
        let (scale, near_plane) = (middle / camera.half_extent * Vec2::new(1.0, -1.0), Vec4::splat(camera.near));
        let axis = middle - camera.center * scale;
        let mut entries = 0;
        self.boxes.clear();
        for &InView { reaches: FourSpheres { x, y, z, radius }, first_slot, lanes, is_decal } in &self.in_view {
            let (near, far) = ((z - radius).max(near_plane), (z + radius).max(near_plane));
            // A side of the box around each sphere, at whichever depth puts it farthest out.
            let side = |center: Vec4, outward: f32| {
                let edge = center + radius * outward;
                let depth = Vec4::select((edge * outward).cmpgt(Vec4::ZERO), near, far);
                if !camera.cull.has_perspective {
                    return edge;
                }
                // For a sphere that is wholly in front of the eye, the tangent is tighter.
                let to_tangent = (center * center + z * z - radius * radius).sqrt();
                let tangent = (center * z + radius * to_tangent * outward) / (z * z - radius * radius);
                Vec4::select(z.cmpgt(radius * 2.0), tangent, edge / depth)
            };
            let column = |outward| tiles_at(side(x, outward) * scale.x + axis.x, grid.size.x);
            let row = |outward| tiles_at(side(y, outward) * scale.y + axis.y, grid.size.y);
            let (left, top) = (column(-1.0), row(1.0));
            let slice = |depths| grid.slices_at(depths) + if is_decal { grid.size.z } else { 0 };
            let ranges = [(left, column(1.0).max(left)), (top, row(-1.0).max(top)), (slice(near), slice(far))];
            for lane in (0..4).filter(|lane| lanes >> lane & 1 == 1) {
                let range = |axis: usize| [ranges[axis].0[lane] as u16, ranges[axis].1[lane] as u16];
                let light = LightBox { light: first_slot + lane as u32, ranges: [range(0), range(1), range(2)] };
                entries += light.volume();
                self.boxes.push(light);
            }
        }
        entries
    }

    /// `size` counts the slices of both grids.
    fn list_on_cpu(&mut self, gpu: &mut Gpu, size: UVec3, directional: &[u32], entries: usize) {
        let (ranges, lists) = (&mut self.cpu_ranges, &mut self.cpu_lists);
        ranges.clear();
        ranges.resize(size.element_product() as usize, [0; 2]);
        self.boxes.iter().for_each(|light| light.for_each_cluster(size, |cluster| ranges[cluster][1] += 1));
        let mut end = directional.len() as u32;
        for range in ranges.iter_mut() {
            end += std::mem::replace(range, [end, 0])[1];
        }
        lists.clear();
        lists.extend(directional);
        lists.resize(directional.len() + entries, 0);
        for light in &self.boxes {
            light.for_each_cluster(size, |cluster| {
                let [start, length] = &mut ranges[cluster];
                lists[(*start + *length) as usize] = light.light;
                *length += 1;
            });
        }
        self.ranges.upload(gpu, ranges);
        self.lists.upload(gpu, lists);
    }

    fn list_on_gpu(&mut self, gpu: &mut Gpu, size: UVec3, directional: &[u32], entries: usize) {
        let box_count = self.boxes.len() as u32;
        gpu.write(
            &self.job,
            0,
            &[JobUniform { size, box_count, first_entry: directional.len() as u32, padding: [0; 3] }],
        );
        self.box_buffer.upload(gpu, &self.boxes);
        self.lists.reserve(gpu, (directional.len() + entries) * 4);
        gpu.write(self.lists.raw(), 0, directional);
        let cluster_groups = size.element_product().div_ceil(WORKGROUP);
        let range_bytes = (size.element_product() + cluster_groups) as usize * 8;
        self.ranges.reserve(gpu, range_bytes);
        gpu.encoder.clear_buffer(self.ranges.raw(), 0, Some(range_bytes as u64));

        let (job, ranges) = ((0, Binding::Buffer(&self.job)), (1, self.ranges.bound()));
        let (boxes, lists) = ((2, self.box_buffer.bound()), (3, self.lists.bound()));
        let steps: [(&[_], u32); 5] = [
            (&[job, ranges, boxes], box_count),
            (&[job, ranges], cluster_groups),
            (&[job, ranges], cluster_groups),
            (&[job, ranges, boxes, lists], box_count),
            (&[job, ranges, lists], cluster_groups),
        ];
        for ((dispatch, kernel), (bindings, groups)) in self.dispatches.iter_mut().zip(KERNELS).zip(steps) {
            dispatch.run(gpu, kernel, bindings, groups);
        }
    }
}
