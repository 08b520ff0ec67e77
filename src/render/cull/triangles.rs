//! Triangle culling for software rasterisers, in passes with one sample a pixel.
//!
//! In a small picture most of a mesh's triangles face away or fall between the pixels' centres. A software rasteriser
//! spends several times as long as this to find that out. A triangle is dropped only if no rounding could make
//! it cover a centre, so the picture stays the same.

use std::ops::Range;

use glam::{Affine3, BVec3A, Mat4, Vec2Swizzles, Vec3, Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::{CullView, DirectDraw};
use crate::{
    asset::{Influences, MeshData, Sphere, unpack_affine},
    render::{
        gpu::{Gpu, GpuBuffer},
        resources::Meshes,
        scene::{DrawCommand, PAGE_SLOTS, Scene},
        shading::SurfaceKey,
    },
};

/// The index page of a draw whose indices are those that a [`TriangleCuller`] has kept.
pub const CULLED_INDICES: u16 = u16::MAX;

/// An instance that is culled needs a draw of its own, which costs as much as this many triangles.
const FEWEST_TRIANGLES: u32 = 64;

/// A mesh is culled if it has more than a triangle for this many pixels of its bounding sphere.
const PIXELS_PER_TRIANGLE: f32 = 1.0;

/// In pixels: several times as far as rounding and a rasteriser's grid move a vertex.
const TOLERANCE: f32 = 1.0 / 64.0;

/// They then take 64 MiB. What comes after is drawn whole.
const MAX_INDICES: usize = 1 << 24;

/// Fewer triangles than this are not worth another thread.
const TRIANGLES_PER_TASK: usize = 1 << 15;
const MOST_TASKS: usize = 32;
/// Adding this and taking it away rounds to a whole number, with no call.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// One section of one instance.
struct Job {
    /// Its index among the draws.
    draw: usize,
    /// Its index in its page.
    slot: usize,
    mesh: u32,
    clip_from_mesh: Mat4,
    /// Of the picture, twice.
    size: Vec4,
}

/// What one thread works with.
#[derive(Default)]
struct Task {
    jobs: Range<usize>,
    /// Each vertex's X and Y in the picture, and then both negated. So the least of three is the box around them. Pixels'
    /// centres are at whole numbers here, and Y runs up, so that a front face is counter-clockwise.
    corners: Vec<Vec4>,
    clip_from_joints: Vec<Mat4>,
    triangles: Vec<[u32; 3]>,
    /// The indices to draw, and how many of them each job has.
    kept: Vec<u32>,
    counts: Vec<u32>,
}

/// Its lists keep their memory from pass to pass.
#[derive(Default)]
pub struct TriangleCuller {
    pub buffer: Option<GpuBuffer>,
    /// Spare, for splitting the solid ones.
    draws: Vec<DirectDraw>,
    jobs: Vec<Job>,
    tasks: Vec<Task>,
    indices: Vec<u32>,
}

impl TriangleCuller {
    /// Replaces the draws of finely divided instances with draws of the triangles that may show. `slots` are their instances.
    pub fn cull<'a>(
        &mut self,
        gpu: &mut Gpu,
        (scene, meshes): (&Scene, &Meshes),
        (solid, slots): (&mut Vec<DirectDraw>, &[u32]),
        view_of: impl Fn(u32) -> &'a CullView,
    ) {
        self.split_draws(scene, meshes, (solid, slots), view_of);
        let Self { jobs, tasks, indices, buffer, .. } = self;
        if jobs.is_empty() {
            return;
        }
        let _span = tracing::info_span!("cull triangles").entered();
        let triangles: usize = jobs.iter().map(|job| solid[job.draw].command.index_count as usize / 3).sum();
        let count = (triangles / TRIANGLES_PER_TASK).clamp(1, jobs.len().min(MOST_TASKS));
        tasks.resize_with(tasks.len().max(count), Task::default);
        let tasks = &mut tasks[..count];
        for (number, task) in tasks.iter_mut().enumerate() {
            task.jobs = jobs.len() * number / count..jobs.len() * (number + 1) / count;
        }
        let source = |job: &Job| {
            let DirectDraw { page, command, .. } = &solid[job.draw];
            let (mesh, placed) = (meshes.held.asset(job.mesh), &meshes.held[job.mesh]);
            let pose = scene.pages[*page].info(job.slot).pose();
            Source {
                positions: meshes.attributes(job.mesh).positions,
                influences: mesh.data().influences.first().map_or(&[], Vec::as_slice),
                joints: pose.map_or(&[], |block| scene.poses.read(block, mesh).0),
                triangles: meshes
                    .indices_at(job.mesh, command.index_page, command.first_index, command.index_count)
                    .as_chunks()
                    .0,
                first_vertex: placed.vertices.range.start,
                surface: command.surface,
            }
        };
        let run = |task: &mut Task| {
            task.kept.clear();
            task.counts.clear();
            jobs[task.jobs.clone()].iter().for_each(|job| task.cull(job, &source(job)));
        };
        if let [only] = tasks {
            run(only)
        } else {
            tasks.par_iter_mut().for_each(run)
        }

        indices.clear();
        for task in tasks.iter() {
            if indices.len() + task.kept.len() > MAX_INDICES {
                continue;
            }
            let mut first = indices.len() as u32;
            indices.extend(&task.kept);
            for (job, &count) in jobs[task.jobs.clone()].iter().zip(&task.counts) {
                let command = &mut solid[job.draw].command;
                (command.index_page, command.first_index, command.index_count) = (CULLED_INDICES, first, count);
                first += count;
            }
        }
        solid.retain(|draw| draw.command.index_count > 0);
        let new_buffer = || GpuBuffer::with_usage(gpu, "culled indices", wgpu::BufferUsages::INDEX);
        buffer.get_or_insert_with(new_buffer).upload(gpu, indices);
    }

    /// Gives each instance that is worth culling a draw of its own, and a job.
    fn split_draws<'a>(
        &mut self,
        scene: &Scene,
        meshes: &Meshes,
        (solid, slots): (&mut Vec<DirectDraw>, &[u32]),
        view_of: impl Fn(u32) -> &'a CullView,
    ) {
        let Self { jobs, draws, .. } = self;
        jobs.clear();
        for draw in solid.drain(..) {
            let (view, page, mut rest) = (view_of(draw.tile), &scene.pages[draw.page], draw.instances.clone());
            let index_of = |listed: u32| slots[listed as usize] as usize % PAGE_SLOTS;
            let mesh = scene.batches[page.info(index_of(rest.start)).batch()].mesh();
            if can_be_culled(&draw.command, meshes.held.asset(mesh).data()) {
                let is_worth_culling =
                    |&listed: &u32| is_finely_divided(&draw.command, view, view.sphere_of(page, index_of(listed)));
                for listed in draw.instances.clone().filter(is_worth_culling) {
                    draws.extend(
                        (rest.start < listed).then(|| DirectDraw { instances: rest.start..listed, ..draw.clone() }),
                    );
                    let mut relative_from_mesh = unpack_affine(&view.transform_of(page, index_of(listed)));
                    relative_from_mesh.translation -= view.frustum.eye;
                    let clip_from_mesh = view.clip_from_relative * Mat4::from(relative_from_mesh);
                    let size = view.size.as_vec2().xyxy();
                    jobs.push(Job { draw: draws.len(), slot: index_of(listed), mesh, clip_from_mesh, size });
                    rest.start = listed + 1;
                    draws.push(DirectDraw { instances: listed..rest.start, ..draw.clone() });
                }
            }
            draws.extend((!rest.is_empty()).then_some(DirectDraw { instances: rest, ..draw }));
        }
        std::mem::swap(solid, draws);
    }
}

/// What a job reads of its mesh and its pose.
struct Source<'a> {
    positions: &'a [Vec3],
    influences: &'a [Influences],
    /// Empty unless it is skinned.
    joints: &'a [Affine3],
    triangles: &'a [[u32; 3]],
    first_vertex: u32,
    surface: SurfaceKey,
}

/// Whether it has enough triangles, and only its transform and four joints place each vertex.
fn can_be_culled(&DrawCommand { surface, index_count, .. }: &DrawCommand, mesh: &MeshData) -> bool {
    // All the mesh's vertices are projected, which does not pay for a small section.
    let is_large = index_count >= 3 * FEWEST_TRIANGLES && mesh.positions.len() <= index_count as usize * 2;
    is_large
        && surface.is_plain_triangles()
        && !surface.is_morphed
        && (!surface.is_deformed || mesh.influences.len() <= 1)
}

/// Whether a box, given by its middle and half its size, falls between the pixels' centres.
#[inline]
pub(super) fn covers_no_center([middle, half]: [Vec3A; 2], transform: &Affine3, view: &CullView) -> bool {
    let (matrix, clip_from_relative) = (unpack_affine(transform), &view.clip_from_relative);
    let relative = matrix.transform_vector3a(middle) + (matrix.translation - view.frustum.eye);
    let clip = clip_from_relative * relative.extend(1.0);
    let center = clip.xyxy() / clip.wwww();
    let (mut reach, mut nearest) = (Vec4::ZERO, clip.wwww());
    for axis in [matrix.x_axis * half.x, matrix.y_axis * half.y, matrix.z_axis * half.z] {
        let step = clip_from_relative * axis.extend(0.0);
        (reach, nearest) = (reach + (step.xyxy() - center * step.wwww()).abs(), nearest - step.wwww().abs());
    }
    let size = view.size.as_vec2().xyxy();
    let centers = centers_in(to_pixels(center, size) - reach / nearest * size / 2.0);
    nearest.x > 0.0 && (centers + centers.zwxy()).cmpgt(Vec4::ZERO).any() && reach.x < nearest.x
}

/// From X and Y in the clip square, twice, to one of [`Task::corners`].
#[inline(always)]
fn to_pixels(point: Vec4, size: Vec4) -> Vec4 {
    (point * size + (size - 1.0)) * Vec4::new(0.5, 0.5, -0.5, -0.5)
}

/// Twin of `deform` in `shaders/mesh/deform.wgsl`, with the weights rounded as the GPU has them, but for a factor.
#[inline(always)]
fn skin(position: Vec4, influences: &Influences, clip_from_joints: &[Mat4]) -> Option<Vec4> {
    let weights = Vec4::from(influences.weights).max(Vec4::ZERO);
    let rounded = weights * (f32::from(u16::MAX) / weights.element_sum().max(f32::MIN_POSITIVE)) + ROUNDER - ROUNDER;
    let weighted = influences.joints.into_iter().zip(rounded.to_array()).filter(|(_, weight)| *weight > 0.0);
    weighted.map(|(joint, weight)| clip_from_joints[usize::from(joint)] * position * weight).reduce(|a, b| a + b)
}

/// Never if it reaches behind the eye, where it could not be projected.
fn is_finely_divided(command: &DrawCommand, view: &CullView, sphere: Sphere) -> bool {
    let (clip, relative) = (&view.clip_from_relative, sphere.center() - view.frustum.eye);
    let nearest = if view.has_perspective { relative.dot(view.forward) - sphere.radius() } else { 1.0 };
    let radius = sphere.radius() * clip.row(1).xyz().length() * view.size.y as f32 / 2.0 / nearest;
    nearest > 0.0 && std::f32::consts::PI * radius * radius < (command.index_count / 3) as f32 * PIXELS_PER_TRIANGLE
}

impl Task {
    fn cull(&mut self, job: &Job, source: &Source<'_>) {
        let &Source { positions, influences, joints, triangles, first_vertex, surface } = source;
        let (SurfaceKey { is_mirrored, is_double_sided, .. }, size) = (surface, job.size);
        let corner = |clip: Vec4| to_pixels(clip.xyxy() / clip.wwww(), size);
        let positions = positions.iter().map(|position| position.extend(1.0));
        self.corners.clear();
        if joints.is_empty() {
            self.corners.extend(positions.map(|position| corner(job.clip_from_mesh * position)));
        } else {
            self.clip_from_joints.clear();
            self.clip_from_joints
                .extend(joints.iter().map(|joint| job.clip_from_mesh * Mat4::from(unpack_affine(joint))));
            self.corners.extend(positions.zip(influences).map(|(position, influences)| {
                corner(
                    skin(position, influences, &self.clip_from_joints).unwrap_or_else(|| job.clip_from_mesh * position),
                )
            }));
        }

        // Which triangles stay is as good as random, so both steps write every one and count those that do, with no branch.
        self.triangles.resize(self.triangles.len().max(triangles.len()), [0; 3]);
        let (corners, kept) = (&self.corners[..], &mut self.triangles[..]);
        let mut boxed = 0;
        for &[a, b, c] in triangles {
            let centers = centers_in(corners[a as usize].min(corners[b as usize]).min(corners[c as usize]));
            kept[boxed] = [a, b, c];
            boxed += usize::from((centers + centers.zwxy()).cmple(Vec4::ZERO).all());
        }
        let (shows_ccw, shows_cw) = (!is_mirrored || is_double_sided, is_mirrored || is_double_sided);
        let mut covering = 0;
        for next in 0..boxed {
            let [a, b, c] = kept[next];
            let [ccw, cw] = may_cover([corners[a as usize], corners[b as usize], corners[c as usize]]);
            kept[covering] = [a, b, c];
            covering += usize::from((ccw & shows_ccw) | (cw & shows_cw));
        }
        self.kept.extend(kept[..covering].as_flattened().iter().map(|index| index + first_vertex));
        self.counts.push(3 * covering as u32);
    }
}

/// The first centre in a box on each axis, and minus the last.
#[inline(always)]
fn centers_in(bounds: Vec4) -> Vec4 {
    bounds + (0.5 - TOLERANCE) + ROUNDER - ROUNDER
}

/// Whether a triangle may cover a centre if it is counter-clockwise, and if it is clockwise.
#[inline(always)]
fn may_cover([a, b, c]: [Vec4; 3]) -> [bool; 2] {
    let bounds = a.min(b).min(c);
    let centers = centers_in(bounds);
    // Twice the area of three points in the box changes by less than this if each moves by the tolerance.
    let slack = 4.0 * TOLERANCE * (4.0 * TOLERANCE - bounds.element_sum());
    // Twice the areas between the first centre and each edge. They sum to twice the triangle's.
    let (xs, ys) = (Vec3A::new(a.x, b.x, c.x) - centers.x, Vec3A::new(a.y, b.y, c.y) - centers.y);
    let areas = xs.cross(ys);
    let has_one_center = centers.element_sum() == 0.0;
    let tested = Vec3A::select(BVec3A::splat(has_one_center), areas, Vec3A::splat(areas.element_sum()));
    [tested.min_element() >= -slack, tested.max_element() <= slack]
}
