//! A view's cuts as shaders read them, and the draws that cap them.
//!
//! A solid's cap takes two draws of its triangles. The first counts, in the stencil buffer, the faces that each pixel's ray
//! crosses behind the cut. Where front and back faces do not cancel, the ray met the cut inside the solid. There the second
//! draw shades the cut, and writes its depth.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec4};
use rustc_hash::FxHashSet;

use super::{ViewUniform, mesh_drawer::MeshDrawer};
use crate::{
    command::Cut,
    render::{
        cull::DirectDraw,
        scene::{DrawCommand, PAGE_SLOTS},
        shading::{CapStep, SurfaceKey},
    },
};

/// Twin of `Cut` in `shaders/common/view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CutUniform {
    faces: [u32; 2],
    groups: u32,
    flags: u32,
}

/// Twin of the whole of `View` there. A view without cuts uploads only the first field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CutViewUniform {
    view: ViewUniform,
    count: [u32; 4],
    cuts: [CutUniform; Cut::LIMIT],
    faces: [Vec4; Cut::LIMIT * 6],
    padding: [Vec4; 7],
}

const _: () = assert!(size_of::<CutViewUniform>().is_multiple_of(256));

impl CutViewUniform {
    pub fn new(view: ViewUniform, cuts: &[Cut]) -> Self {
        let (mut uniform, mut end) = (Self { view, count: [cuts.len() as u32; 4], ..Self::zeroed() }, 0);
        let eye = DVec3::from(view.origin) + view.eye.as_dvec3();
        for (own, cut) in uniform.cuts.iter_mut().zip(cuts) {
            let first = end;
            for (normal, distance) in cut.faces_from(eye) {
                uniform.faces[end as usize] = normal.extend(distance);
                end += 1;
            }
            let flags = u32::from(cut.is_hole()) | u32::from(cut.is_capped) << 1;
            *own = CutUniform { faces: [first, end], groups: cut.groups.into(), flags };
        }
        uniform
    }
}

/// One listed instance that a cut may pass through.
struct Crossed {
    radius: f32,
    slot: usize,
    /// Of any of its sections, for this instance alone.
    draw: DirectDraw,
    is_on_holes: bool,
}

fn crossed_instances(meshes: &MeshDrawer<'_>) -> Vec<Crossed> {
    let (culler, mut seen, mut crossed) = (&*meshes.cpu_culler, FxHashSet::default(), Vec::new());
    let draws = culler.solid.iter().chain(&culler.unordered).chain(&culler.blended);
    for draw in draws.filter(|draw| draw.command.surface.particles.is_none() && !draw.command.surface.is_stroke) {
        let page = &meshes.scene.pages[draw.page];
        let cuts = meshes.cuts.iter().filter(|cut| cut.is_capped && cut.groups & draw.command.surface.cut_groups != 0);
        for (cut, listed) in cuts.flat_map(|cut| draw.instances.clone().map(move |listed| (cut, listed))) {
            let slot = culler.slots[listed as usize] as usize % PAGE_SLOTS;
            let (sphere, is_on_holes) = (page.local_sphere(slot), cut.is_hole());
            let center = DVec3::from(page.origin(slot)) + sphere.center().as_dvec3();
            if cut.may_cross(center, sphere.radius()) && seen.insert((draw.tile, draw.page, slot, is_on_holes)) {
                let draw = DirectDraw { instances: listed..listed + 1, ..draw.clone() };
                crossed.push(Crossed { radius: sphere.radius(), slot, draw, is_on_holes });
            }
        }
    }
    crossed
}

/// The draws of the caps of what was culled last. `is_wanted` is asked about the surface that gives each its material.
pub(super) fn cap_draws(meshes: &MeshDrawer<'_>, is_wanted: impl Fn(SurfaceKey) -> bool) -> Vec<DirectDraw> {
    let (mut crossed, mut draws) = (crossed_instances(meshes), Vec::new());
    // The caps on holes are behind the others. Where solids overlap, the smaller one shows.
    crossed.sort_by(|a, b| b.is_on_holes.cmp(&a.is_on_holes).then(b.radius.total_cmp(&a.radius)));
    for Crossed { slot, draw, is_on_holes, .. } in crossed {
        let batch = &meshes.scene.batches[meshes.scene.pages[draw.page].info(slot).batch()];
        let commands: Vec<_> = batch.commands(draw.command.lod.into(), false).collect();
        let solids = meshes.resources.meshes.held.asset(batch.mesh()).solids().iter();
        for sections in solids.filter(|sections| is_wanted(commands[sections[0]].surface)) {
            let main = commands[sections[0]];
            for step in [false, true].map(|fills| CapStep { fills, is_on_holes }) {
                draws.extend(sections.iter().map(|&section| {
                    let DrawCommand { index_page, first_index, index_count, .. } = commands[section];
                    let command = DrawCommand {
                        surface: main.surface.as_cap(step),
                        index_page,
                        first_index,
                        index_count,
                        ..main
                    };
                    DirectDraw { command, ..draw.clone() }
                }));
            }
        }
    }
    draws
}
