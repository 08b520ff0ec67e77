//! Triangle culling for software rasterisers, in sensors' passes with one sample a pixel.
//!
//! In a small picture most of a mesh's triangles face away or fall between the pixels' centres. A software rasteriser
//! spends several times as long as this to find that out. A triangle is dropped only if no rounding could make
//! it cover a centre, so the picture stays the same.

use glam::{BVec3A, Mat4, Vec2, Vec2Swizzles, Vec3, Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::{CpuCuller, CullView, DirectDraw, cpu::CulledTriangles};
use crate::{
    asset::{Sphere, Topology, Uses, unpack_affine},
    render::{
        gpu::{Gpu, GpuBuffer},
        resources::Resources,
        scene::{DrawCommand, PAGE_SLOTS, Scene},
        shading::SurfaceKey,
    },
};

/// The index page of a draw whose indices are the [`CulledTriangles`].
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

/// One section of one instance.
struct Job<'a> {
    /// Its index among the draws.
    draw: usize,
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    first_vertex: u32,
    clip_from_mesh: Mat4,
    size: Vec2,
}

#[derive(Default)]
struct Scratch {
    /// Each vertex's X and Y in the picture, and then both negated. So the least of three is the box around them. Pixels'
    /// centres are at whole numbers here, and Y runs up, so that a front face is counter-clockwise.
    corners: Vec<Vec4>,
    triangles: Vec<[u32; 3]>,
}

impl CpuCuller {
    /// Replaces the solid draws of finely divided instances with draws of the triangles that may show.
    pub fn cull_triangles<'a>(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        resources: &Resources,
        view_of: impl Fn(u32) -> &'a CullView,
    ) {
        let _span = tracing::info_span!("cull triangles").entered();
        let jobs = self.split_draws(scene, resources, view_of);
        let triangles: usize = jobs.iter().map(|job| job.triangles.len()).sum();
        let tasks = jobs.par_iter().with_min_len(jobs.len() * TRIANGLES_PER_TASK / triangles.max(1));
        let kept: Vec<_> = tasks
            .map_init(Scratch::default, |scratch, job| scratch.cull(job, self.solid[job.draw].command.surface))
            .collect();

        let CulledTriangles { indices, buffer, .. } = &mut self.triangles;
        indices.clear();
        for (job, own) in jobs.iter().zip(kept) {
            let command = &mut self.solid[job.draw].command;
            if indices.len() + own.len() <= MAX_INDICES {
                (command.index_page, command.first_index, command.index_count) =
                    (CULLED_INDICES, indices.len() as u32, own.len() as u32);
                indices.extend(own);
            }
        }
        self.solid.retain(|draw| draw.command.index_count > 0);
        if !indices.is_empty() {
            let new_buffer = || GpuBuffer::with_usage(gpu, "culled indices", wgpu::BufferUsages::INDEX);
            buffer.get_or_insert_with(new_buffer).upload(gpu, indices);
        }
    }

    /// Gives each instance that is worth culling a draw of its own.
    fn split_draws<'a, 'r>(
        &mut self,
        scene: &Scene,
        resources: &'r Resources,
        view_of: impl Fn(u32) -> &'a CullView,
    ) -> Vec<Job<'r>> {
        let (mut jobs, draws) = (Vec::new(), &mut self.triangles.draws);
        for draw in self.solid.drain(..) {
            let (view, page, mut rest) = (view_of(draw.tile), &scene.pages[draw.page], draw.instances.clone());
            let index_of = |listed: u32| self.slots[listed as usize] as usize % PAGE_SLOTS;
            if let Some(mesh) =
                is_rigid(&draw.command).then(|| scene.batches[page.infos[index_of(rest.start)].batch()].mesh())
            {
                let (placed, positions) = (&resources.meshes.held[mesh], resources.meshes.attributes(mesh).positions);
                let first = (draw.command.first_index - placed.indices.range.start) as usize;
                let indices =
                    &resources.meshes.held.asset(mesh).data().indices[first..][..draw.command.index_count as usize];
                // All the mesh's vertices are projected, which does not pay for a small section.
                let is_worth_culling = |&listed: &u32| {
                    positions.len() <= indices.len() * 2
                        && is_finely_divided(&draw.command, view, view.sphere_of(page, index_of(listed)))
                };
                for listed in draw.instances.clone().filter(is_worth_culling) {
                    draws.extend(
                        (rest.start < listed).then(|| DirectDraw { instances: rest.start..listed, ..draw.clone() }),
                    );
                    let mut relative_from_mesh = unpack_affine(&self.sensed[listed as usize].instance.transform);
                    relative_from_mesh.translation -= view.frustum.eye;
                    jobs.push(Job {
                        draw: draws.len(),
                        positions,
                        triangles: indices.as_chunks().0,
                        first_vertex: placed.vertices.range.start,
                        clip_from_mesh: view.clip_from_relative * Mat4::from(relative_from_mesh),
                        size: view.size.as_vec2(),
                    });
                    rest.start = listed + 1;
                    draws.push(DirectDraw { instances: listed..rest.start, ..draw.clone() });
                }
            }
            draws.extend((!rest.is_empty()).then_some(DirectDraw { instances: rest, ..draw }));
        }
        std::mem::swap(&mut self.solid, draws);
        jobs
    }
}

/// Whether it has enough triangles, and only its transform places them.
fn is_rigid(DrawCommand { surface, index_count, .. }: &DrawCommand) -> bool {
    let is_moved =
        surface.is_deformed || surface.is_stroke || surface.particles.is_some() || surface.uses(Uses::VERTEX);
    surface.topology == Topology::Triangles && *index_count >= 3 * FEWEST_TRIANGLES && !is_moved
}

/// Never if it reaches behind the eye, where it could not be projected.
fn is_finely_divided(command: &DrawCommand, view: &CullView, sphere: Sphere) -> bool {
    let (clip, relative) = (&view.clip_from_relative, sphere.center() - view.frustum.eye);
    let nearest = if view.has_perspective { relative.dot(view.forward) - sphere.radius() } else { 1.0 };
    let radius = sphere.radius() * clip.row(1).xyz().length() * view.size.y as f32 / 2.0 / nearest;
    nearest > 0.0 && std::f32::consts::PI * radius * radius < (command.index_count / 3) as f32 * PIXELS_PER_TRIANGLE
}

impl Scratch {
    /// Returns the indices to draw.
    fn cull(&mut self, job: &Job<'_>, SurfaceKey { is_mirrored, is_double_sided, .. }: SurfaceKey) -> Vec<u32> {
        let sign = Vec4::new(1.0, 1.0, -1.0, -1.0);
        let (scale, offset) = (job.size.xyxy() / 2.0 * sign, (job.size.xyxy() - 1.0) / 2.0 * sign);
        self.corners.clear();
        self.corners.extend(job.positions.iter().map(|&position| {
            let clip = job.clip_from_mesh * position.extend(1.0);
            clip.xyxy() / clip.wwww() * scale + offset
        }));

        // Which triangles stay is as good as random, so both steps write every one and count those that do, with no branch.
        self.triangles.resize(self.triangles.len().max(job.triangles.len()), [0; 3]);
        let (corners, kept) = (&self.corners[..], &mut self.triangles[..]);
        let mut boxed = 0;
        for &[a, b, c] in job.triangles {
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
        kept[..covering].as_flattened().iter().map(|index| index + job.first_vertex).collect()
    }
}

/// The first centre in a box on each axis, and minus the last.
#[inline(always)]
fn centers_in(bounds: Vec4) -> Vec4 {
    // Adding this and taking it away rounds to a whole number, with no call.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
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
