use std::ops::Index;

use glam::{Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

use crate::{
    asset::{MAX_LODS, Mesh, MeshData, ParticleForm, Sphere, Topology},
    command::DrawOptions,
    render::{
        resources::{ChangedAssets, MaterialVariant, Resources},
        shading::{Ghost, SurfaceKey},
    },
};

/// What moves the vertices of a batch's instances, besides their transforms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Deformer {
    None,
    Pose,
    Particles(ParticleForm),
}

/// What instances must share to be drawn together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct BatchKey {
    pub mesh: u32,
    pub materials: SmallVec<[u32; 4]>,
    pub deformer: Deformer,
    pub is_ghost: bool,
    pub cut_groups: u8,
}

/// How to draw one section of one level of detail. The fields are in the order that draws are sorted by, from the
/// most expensive state to change to the cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawCommand {
    pub surface: SurfaceKey,
    pub vertex_page: u16,
    pub index_page: u16,
    pub deformation_page: Option<u16>,
    pub material: u32,
    pub first_index: u32,
    pub index_count: u32,
    pub lod: u8,
}

/// A mesh with its materials, and the commands that draw it, built once.
pub struct Batch {
    /// Around the mesh, however its materials' shaders displace it.
    pub sphere: Sphere,
    pub max_displacement: f32,
    /// The middle and half the size of its mesh's box, if it is all solid triangles that only a transform places.
    pub rigid_box: Option<[Vec3A; 2]>,
    /// The screen sizes below which each level after the first is drawn, then zeros.
    pub lod_sizes: [Vec4; 2],
    pub lod_count: u8,
    /// Whether any section always needs sorting, or is drawn for particles. The CPU then culls its instances.
    pub is_blended: bool,
    /// That of its widest stroke, in pixels; 0 if it has none.
    pub stroke_width: f32,
    /// Whether it has a stroke's material on another mesh than a stroke's. It is then drawn as if it had no width.
    misuses_stroke: bool,
    /// The middle of each section, by which it is sorted.
    pub section_centers: Vec<Vec3>,
    /// Every section of the first level, then of the next.
    commands: Vec<DrawCommand>,
    key: BatchKey,
    users: u32,
}

impl Batch {
    fn new(key: BatchKey, resources: &Resources) -> Self {
        let (mesh, placed) = (resources.meshes.held.asset(key.mesh), &resources.meshes.held[key.mesh]);
        let data = mesh.data();
        let lods = placed.lods(data);
        let material_of = |section: usize| key.materials[section.min(key.materials.len() - 1)];
        let variant_of = |section| resources.materials.held[material_of(section)].variant;
        let stroke_width = (0..data.sections.len()).map(|section| variant_of(section).stroke_width).fold(0.0, f32::max);
        let misuses_stroke =
            stroke_width > 0.0 && (!is_stroke_shape(mesh) || matches!(key.deformer, Deformer::Particles(_)));
        let surface_of = |section| {
            let variant = variant_of(section);
            surface_key(data, section, variant, &key, variant.stroke_width > 0.0 && !misuses_stroke)
        };
        let displacements = (0..data.sections.len()).map(|section| variant_of(section).max_displacement);
        let max_displacement = displacements.fold(0.0, f32::max);
        let surfaces: Vec<_> = (0..data.sections.len()).map(surface_of).collect();
        let command = |lod, section: usize| {
            let (index_page, indices) = placed.indices_of(data, lod, section);
            DrawCommand {
                surface: surfaces[section],
                vertex_page: placed.vertices.page,
                index_page,
                deformation_page: placed
                    .deformations
                    .as_ref()
                    .filter(|_| key.deformer == Deformer::Pose)
                    .map(|allocation| allocation.page),
                material: material_of(section),
                first_index: indices.start,
                index_count: indices.len() as u32,
                lod: lod as u8,
            }
        };
        let is_rigid =
            |surface: &SurfaceKey| surface.is_plain_triangles() && !surface.is_deformed && !surface.is_see_through();
        let aabb = placed.bounds.aabb;
        let lod_sizes: [f32; MAX_LODS] =
            std::array::from_fn(|lod| lods.get(lod).map_or(0.0, |lod| lod.screen_size.min(1e6)));
        Self {
            sphere: placed.bounds.sphere.padded(max_displacement),
            max_displacement,
            rigid_box: surfaces
                .iter()
                .all(is_rigid)
                .then(|| [aabb.center(), (aabb.max - aabb.min) / 2.0].map(Into::into)),
            lod_sizes: bytemuck::cast(lod_sizes),
            lod_count: lods.len() as u8 + 1,
            is_blended: surfaces.iter().any(|surface| surface.is_always_sorted() || surface.particles.is_some()),
            stroke_width: if misuses_stroke { 0.0 } else { stroke_width },
            misuses_stroke,
            section_centers: placed.bounds.section_centers.clone(),
            commands: (0..(lods.len() + 1) * surfaces.len())
                .map(|i| command(i / surfaces.len(), i % surfaces.len()))
                .collect(),
            key,
            users: 0,
        }
    }

    pub fn mesh(&self) -> u32 {
        self.key.mesh
    }

    pub fn deformer(&self) -> Deformer {
        self.key.deformer
    }

    /// These options, with those that all its instances share.
    pub fn with_shared_options(&self, options: DrawOptions) -> DrawOptions {
        DrawOptions { is_ghost: self.key.is_ghost, cut_groups: self.key.cut_groups, ..options }
    }

    pub fn materials(&self) -> &[u32] {
        &self.key.materials
    }

    /// One for each section.
    pub fn commands(&self, lod: usize, is_mirrored: bool) -> impl Iterator<Item = DrawCommand> {
        let sections = self.section_centers.len();
        let commands = self.commands[lod * sections..][..sections].iter();
        commands.map(move |command| DrawCommand { surface: SurfaceKey { is_mirrored, ..command.surface }, ..*command })
    }
}

/// Triangles along the unit X axis, like `shapes::stroke`.
fn is_stroke_shape(mesh: &Mesh) -> bool {
    let is_triangles = mesh.data().sections.iter().all(|section| section.topology == Topology::Triangles);
    is_triangles && (mesh.bounds().min, mesh.bounds().max) == (Vec3::ZERO, Vec3::X)
}

fn surface_key(
    data: &MeshData,
    section: usize,
    material: MaterialVariant,
    &BatchKey { deformer, is_ghost, cut_groups, .. }: &BatchKey,
    is_stroke: bool,
) -> SurfaceKey {
    let section = &data.sections[section];
    let first_vertex = data.indices.get(section.indices.start as usize);
    let has_normals =
        first_vertex.and_then(|&vertex| data.normals.get(vertex as usize)).is_some_and(|normal| *normal != Vec3::ZERO);
    let geometry = SurfaceKey {
        is_stroke,
        topology: section.topology,
        is_deformed: deformer == Deformer::Pose,
        is_morphed: deformer == Deformer::Pose && !data.morph_targets.is_empty(),
        is_unlit: !has_normals,
        particles: if let Deformer::Particles(form) = deformer { Some(form) } else { None },
        ghost: if is_ghost { Ghost::WithAlpha } else { Ghost::No },
        cut_groups,
        ..material.surface
    };
    material.on_geometry_of(geometry, !data.colors.is_empty())
}

#[derive(Default)]
pub struct Batches {
    batches: Slab<Batch>,
    keys: FxHashMap<BatchKey, u32>,
    /// Those that had no user at some point in this frame. They stay until it ends, in case an add wants them.
    emptied: Vec<u32>,
    /// Each kind of surface in the scene, so that its pipelines can be built before it comes into view.
    surfaces: Vec<SurfaceKey>,
    /// How many sections of batches have each of those.
    surface_users: Vec<u32>,
    /// How many batches have a stroke's material on the wrong mesh.
    pub misused_strokes: u32,
    /// The widest stroke that it has had, in pixels.
    pub stroke_width: f32,
}

impl Batches {
    pub fn surfaces(&self) -> &[SurfaceKey] {
        &self.surfaces
    }

    pub fn has_order_independent(&self) -> bool {
        self.surfaces.iter().any(|surface| surface.is_order_independent())
    }

    /// Adds the number of commands that it had to build to `built`.
    pub(super) fn find_or_build(&mut self, key: BatchKey, resources: &mut Resources, built: &mut u64) -> u32 {
        if let Some(&batch) = self.keys.get(&key) {
            return batch;
        }
        resources.meshes.held.retain(key.mesh);
        key.materials.iter().for_each(|&material| resources.materials.held.retain(material));
        let batch = Batch::new(key.clone(), resources);
        *built += batch.commands.len() as u64;
        self.add_surfaces(&batch);
        let index = self.batches.insert(batch) as u32;
        self.keys.insert(key, index);
        // The adds that asked for it may all have been cancelled.
        self.emptied.push(index);
        index
    }

    /// The batch that differs from this one only in its deformer.
    pub(super) fn with_deformer(&mut self, batch: u32, deformer: Deformer, resources: &mut Resources) -> u32 {
        self.find_or_build(BatchKey { deformer, ..self[batch].key.clone() }, resources, &mut 0)
    }

    /// The batches that use one of these assets.
    pub(super) fn using(&self, changed: &ChangedAssets) -> impl Iterator<Item = u32> {
        let has_changed = |key: &BatchKey| {
            changed.meshes.binary_search(&key.mesh).is_ok()
                || key.materials.iter().any(|material| changed.materials.binary_search(material).is_ok())
        };
        self.batches.iter().filter(move |(_, batch)| has_changed(&batch.key)).map(|(index, _)| index as u32)
    }

    /// Brings a batch up to date with its mesh and materials. Returns how many commands changed.
    pub(super) fn refresh(&mut self, index: u32, resources: &Resources) -> usize {
        let old = &self.batches[index as usize];
        let new = Batch { users: old.users, ..Batch::new(old.key.clone(), resources) };
        let changed = if new.commands == old.commands { 0 } else { new.commands.len() };
        self.add_surfaces(&new);
        let old = std::mem::replace(&mut self.batches[index as usize], new);
        self.remove_surfaces(&old);
        changed
    }

    fn add_surfaces(&mut self, batch: &Batch) {
        self.stroke_width = self.stroke_width.max(batch.stroke_width.min(1e4));
        self.misused_strokes += u32::from(batch.misuses_stroke);
        for DrawCommand { surface, .. } in batch.commands(0, false) {
            match self.surfaces.iter().position(|&known| known == surface) {
                Some(index) => self.surface_users[index] += 1,
                None => {
                    self.surfaces.push(surface);
                    self.surface_users.push(1);
                }
            }
        }
    }

    fn remove_surfaces(&mut self, batch: &Batch) {
        self.misused_strokes -= u32::from(batch.misuses_stroke);
        for DrawCommand { surface, .. } in batch.commands(0, false) {
            let index = self.surfaces.iter().position(|&known| known == surface).expect("it was added with the batch");
            self.surface_users[index] -= 1;
            if self.surface_users[index] == 0 {
                self.surfaces.remove(index);
                self.surface_users.remove(index);
            }
        }
    }

    #[inline]
    pub(super) fn retain(&mut self, batch: u32) {
        self.batches[batch as usize].users += 1;
    }

    #[inline]
    pub(super) fn release(&mut self, batch: u32) {
        let users = &mut self.batches[batch as usize].users;
        *users -= 1;
        if *users == 0 {
            self.emptied.push(batch);
        }
    }

    pub(super) fn free_unused(&mut self, resources: &mut Resources, mut on_free: impl FnMut(u32)) {
        let mut emptied = std::mem::take(&mut self.emptied);
        for index in emptied.drain(..).map(|index| index as usize) {
            if self.batches.get(index).is_some_and(|batch| batch.users == 0) {
                let batch = self.batches.remove(index);
                on_free(index as u32);
                self.remove_surfaces(&batch);
                self.keys.remove(&batch.key);
                resources.meshes.release(batch.key.mesh);
                batch.key.materials.iter().for_each(|&material| resources.materials.release(material));
            }
        }
        self.emptied = emptied;
    }
}

impl Index<u32> for Batches {
    type Output = Batch;

    #[inline]
    fn index(&self, batch: u32) -> &Batch {
        &self.batches[batch as usize]
    }
}
