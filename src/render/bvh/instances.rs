//! The instances that rays can meet, each with a record that follows its slot of the scene.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Mat3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    arena::{Arena, Pool},
    instance_tree::InstanceTree,
    material_record::emitted_power,
    materials::{MaterialKeys, MaterialTable},
    meshes::{MeshTrees, TreeKey},
    tree::Reference,
};
use crate::{
    asset::Aabb,
    command::SceneError,
    render::{
        geometry::Origin,
        resources::{Materials, Resources},
        scene::{Batch, InstanceInfo, PAGE_SLOTS, Scene},
    },
};

/// Twins of the constants in `shaders/rays/scene.wgsl`.
const CASTS_SHADOW: u32 = 1 << 8;
const SINGLE_SIDED: u32 = 1 << 9;
/// Whether a ray stops at one of its triangles depends on that triangle's material.
const NEEDS_MATERIAL: u32 = 1 << 10;
/// The list of emitters has no room for its triangles.
const IS_UNLISTED: u32 = 1 << 11;

/// `shaders/rays/traversal.wgsl` reads the first record, and `shaders/rays/hit.wgsl` the rest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceRecord {
    inverse_axes: Mat3,
    position: Vec3,
    root: Reference,
    /// With its layers in the low byte.
    flags: u32,
    partition: u32,
    materials: u32,
    pub world_from_mesh: Affine3,
    tint: [u32; 2],
    padding: [u32; 2],
    data: [f32; 4],
}

impl InstanceRecord {
    pub fn with_listing(self, is_listed: bool) -> Self {
        Self { flags: if is_listed { self.flags & !IS_UNLISTED } else { self.flags | IS_UNLISTED }, ..self }
    }
}

pub struct Placed {
    pub record: u32,
    pub tree: TreeKey,
    pub materials: MaterialKeys,
    mesh_revision: u64,
}

/// What instances are read from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub scene: &'a Scene,
    pub resources: &'a Resources,
    /// The zero of the BVH's space.
    pub anchor: Origin,
}

pub struct Instances {
    /// By their slots.
    pub placed: FxHashMap<u32, Placed>,
    /// The slots of those with an emissive material, by their records.
    pub emissive: BTreeMap<u32, u32>,
    /// Whether any of those has changed since this was last reset.
    pub has_new_emission: bool,
    /// Whether any instance has had these.
    pub has_see_through: bool,
    pub has_vertex_colors: bool,
    pub tree: InstanceTree,
    pub meshes: MeshTrees,
    pub materials: MaterialTable,
    records: Pool<3>,
}

impl Instances {
    pub fn new() -> Self {
        Self {
            placed: FxHashMap::default(),
            emissive: BTreeMap::new(),
            has_new_emission: false,
            has_see_through: false,
            has_vertex_colors: false,
            tree: InstanceTree::new(),
            meshes: MeshTrees::default(),
            materials: MaterialTable::new(),
            records: Pool::default(),
        }
    }

    /// Brings these slots up to date. Returns whether any instance has come or gone.
    pub fn update(
        &mut self,
        arena: &mut Arena,
        source: Source<'_>,
        slots: &[u32],
        errors: &mut Vec<SceneError>,
    ) -> bool {
        // All let go first, since a key may have come to stand for another asset. Nothing is freed until the refresh.
        for old in slots.iter().filter_map(|slot| self.placed.get(slot)) {
            self.meshes.release(old.tree);
            self.materials.release(&old.materials);
        }
        let mut has_come_or_gone = false;
        for &slot in slots {
            let (old, old_mesh) = self.placed.remove(&slot).map(|placed| (placed.record, placed.mesh_revision)).unzip();
            let revision = arena.revision;
            let was_emissive = old.is_some_and(|record| self.emissive.remove(&record).is_some());
            let new = self.place(arena, source, slot, old).unwrap_or_else(|error| {
                errors.push(error);
                None
            });
            let is_emissive = new.as_ref().is_some_and(|placed| emits(placed, &source.resources.materials));
            has_come_or_gone |= old.is_some() != new.is_some();
            // Another instance may have brought their shared mesh up to date already.
            let has_changed = arena.revision != revision || old_mesh != new.as_ref().map(|placed| placed.mesh_revision);
            self.has_new_emission |= is_emissive != was_emissive || (is_emissive && has_changed);
            if let Some(placed) = new {
                self.emissive.extend(is_emissive.then_some((placed.record, slot)));
                self.placed.insert(slot, placed);
            } else if let Some(record) = old {
                self.tree.set(Reference::instance(record), None);
                self.records.give_back(record);
            }
        }
        errors.extend(self.tree.commit(arena).err());
        self.meshes.refresh(arena, &source.resources.meshes);
        has_come_or_gone
    }

    /// Looks through all instances, for when a material has begun to emit.
    pub fn find_emissive(&mut self, materials: &Materials) {
        let emissive = self.placed.iter().filter(|(_, placed)| emits(placed, materials));
        self.emissive = emissive.map(|(&slot, placed)| (placed.record, slot)).collect();
    }

    /// Writes a slot's instance, into the record that it had if any. `None` if the slot has nothing that a ray can meet.
    fn place(
        &mut self,
        arena: &mut Arena,
        source: Source<'_>,
        slot: u32,
        old: Option<u32>,
    ) -> Result<Option<Placed>, SceneError> {
        let Source { scene, resources, anchor } = source;
        let (page, index) = (&scene.pages[slot as usize / PAGE_SLOTS], slot as usize % PAGE_SLOTS);
        if !page.is_used(index) {
            return Ok(None);
        }
        let (info, mut world_from_mesh) = (page.info(index), page.transforms[index]);
        world_from_mesh.translation += Vec3::from(page.origin(index).minus(&anchor));
        world_from_mesh.matrix3 = with_volume(world_from_mesh.matrix3);
        let (batch, inverse_axes) =
            (&scene.batches[info.batch()], world_from_mesh.matrix3.as_dmat3().inverse().as_mat3());
        let Some(flags) = flags_of(&info, batch).filter(|_| inverse_axes.is_finite()) else { return Ok(None) };

        let tree = if info.pose().is_some() { TreeKey::Posed(slot) } else { TreeKey::Rigid(batch.mesh()) };
        let materials = batch.commands(0, false).map(|command| command.material).collect();
        self.records.reserve(arena, 1)?;
        let list = self.materials.acquire(arena, &materials)?;
        self.meshes
            .acquire(arena, (scene, &resources.meshes), tree, batch.mesh(), info.pose())
            .inspect_err(|_| self.materials.release(&materials))?;

        let (record, root) = (old.unwrap_or_else(|| self.records.take()), self.meshes.get(tree).root);
        let [tint_rg, tint_ba, ..] = info.streamed(index);
        let contents = InstanceRecord {
            inverse_axes,
            position: world_from_mesh.translation,
            root: root.reference,
            flags,
            partition: page.partitions.of(index),
            materials: list,
            world_from_mesh,
            tint: [tint_rg, tint_ba],
            padding: [0; 2],
            data: page.data.get(index).copied().unwrap_or(Vec4::ZERO).into(),
        };
        arena.set(record, contents);
        self.tree.set(Reference::instance(record), bounds_in_world(root.bounds(), &world_from_mesh));
        self.has_see_through |= flags & NEEDS_MATERIAL != 0;
        self.has_vertex_colors |= !resources.meshes.held.asset(batch.mesh()).data().colors.is_empty();
        Ok(Some(Placed { record, tree, materials, mesh_revision: resources.meshes.held[batch.mesh()].revision }))
    }
}

fn emits(placed: &Placed, materials: &Materials) -> bool {
    placed.materials.iter().any(|&key| emitted_power(materials.values(key), materials.held[key].variant.surface) > 0.0)
}

/// `None` if no ray can meet any of its sections.
fn flags_of(info: &InstanceInfo, batch: &Batch) -> Option<u32> {
    let surfaces = || batch.commands(0, false).map(|command| command.surface);
    let is_single_sided = surfaces().all(|surface| !surface.is_double_sided);
    let needs_material = surfaces().any(|surface| {
        !surface.is_traced()
            || surface.is_see_through()
            || surface.cuts_out()
            || surface.is_double_sided == is_single_sided
    });
    let flags = [
        (CASTS_SHADOW, info.has(InstanceInfo::CASTS_SHADOW)),
        (SINGLE_SIDED, is_single_sided),
        (NEEDS_MATERIAL, needs_material),
    ];
    let flags = flags.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit).sum::<u32>() | u32::from(info.layers());
    surfaces().any(|surface| surface.stops_rays()).then_some(flags)
}

/// A ray needs the inverse of the axes, so a mesh that is scaled flat gets a little thickness.
fn with_volume(axes: Mat3) -> Mat3 {
    let normal_of = |Mat3 { x_axis: x, y_axis: y, z_axis: z }| {
        [y.cross(z), z.cross(x), x.cross(y)]
            .into_iter()
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or_default()
    };
    // Across the flat result, and along the direction of the mesh that is lost in it.
    let (across, lost) = (normal_of(axes), normal_of(axes.transpose()).normalize_or_zero());
    let thickness = across.length().sqrt() * 1e-4;
    if axes.determinant().abs() > across.length() * thickness * 0.01 {
        return axes;
    }
    let outer = Mat3::from_cols(across * lost.x, across * lost.y, across * lost.z) * (thickness / across.length());
    // Either way across will do, but only one keeps the front in front.
    let side = if axes.determinant() < 0.0 { -1.0 } else { 1.0 };
    axes + outer * side * (axes + outer).determinant().signum()
}

/// Padded for the rounding of a ray's transform. `None` for a mesh with no triangle.
fn bounds_in_world(own: Aabb, world_from_mesh: &Affine3) -> Option<Aabb> {
    let Aabb { min, max } = Aabb::around(own.corners().map(|corner| world_from_mesh.transform_point3(corner)));
    let padding = min.abs().max(max.abs()) * 4.0 * f32::EPSILON;
    (!own.is_empty() && padding.is_finite()).then(|| Aabb { min: min - padding, max: max + padding })
}
