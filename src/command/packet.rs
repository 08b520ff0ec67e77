use std::{collections::hash_map::Entry, hash::Hash, ops::Range, sync::Arc};

use glam::{Affine3, DVec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    AssetUpdate, DrawOptions, Feedback, Instance, MaterialId, MeshId, PixelFormat, Pose, ProxyId, ProxyKind, Read,
    SceneId, Segmentation, SpawnHistory, Subject, View, ViewportId,
};
use crate::asset::{Decal, Emitter, Light, MAX_PARTICLES, Material, Mesh, PointStyle, Points, TextLabel, Texture};

/// What a group of adds has in common.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub scene: SceneId,
    pub kind: ProxyKind,
    pub mesh: MeshId,
    /// In [`FramePacket::material_lists`].
    pub materials: Range<u32>,
    pub options: DrawOptions,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PrimitiveAdd {
    pub proxy: ProxyId,
    /// In [`FramePacket::templates`].
    pub template: u32,
    pub transform: Affine3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LightAdd {
    pub proxy: ProxyId,
    pub scene: SceneId,
    pub light: Light,
    pub transform: Affine3,
}

#[derive(Clone, Debug)]
pub(crate) struct DecalAdd {
    pub proxy: ProxyId,
    pub scene: SceneId,
    pub decal: Decal,
    pub transform: Affine3,
}

/// Of a point cloud or a set of labels, which starts empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnbatchedAdd {
    pub proxy: ProxyId,
    pub scene: SceneId,
    pub kind: ProxyKind,
    pub transform: Affine3,
}

/// Ranges in [`FramePacket::joints`] and [`FramePacket::morph_weights`].
#[derive(Clone, Debug)]
pub(crate) struct PoseUpdate {
    pub joints: Range<u32>,
    pub morph_weights: Range<u32>,
}

/// A column keeps the room that a burst gave it for this many frames, in case bursts are how the game works.
const FRAMES_BEFORE_SHRINKING: u32 = 64;

/// Less room than this is not worth giving back.
const KEPT_BYTES: usize = 1 << 20;

macro_rules! packet {
    ($($column:ident: $row:ty,)*) => {
        /// One frame's changes, as columns of plain data, in the order in which they are applied.
        ///
        /// The game thread owns a packet while it fills it, and the render thread while it applies it.
        #[derive(Debug, Default)]
        pub(crate) struct FramePacket {
            pub frame: u64,
            $(pub $column: Vec<$row>,)*
            pub view: Option<View>,
            /// Whether the packet comes back only when the device has finished with it.
            pub waits_for_device: bool,
            /// Whether throughput matters more than the time until it is shown.
            pub has_frame_lag: bool,
            pub feedback: Feedback,
            /// For how many frames most of its memory has been unused.
            pub roomy_frames: u32,
        }

        impl FramePacket {
            pub fn bytes(&self) -> usize {
                0 $(+ size_of_val(self.$column.as_slice()))*
            }

            /// Empties the columns and keeps their memory, unless most of it has long been idle.
            pub fn clear(&mut self) {
                let room = 0 $(+ self.$column.capacity() * size_of::<$row>())*;
                let is_roomy = room > KEPT_BYTES && room > self.bytes() * 8;
                self.roomy_frames = if is_roomy { self.roomy_frames + 1 } else { 0 };
                if self.roomy_frames > FRAMES_BEFORE_SHRINKING {
                    $(self.$column.shrink_to(self.$column.len() * 2);)*
                }
                $(self.$column.clear();)*
                (self.view, self.waits_for_device) = (None, false);
            }
        }
    };
}

packet! {
    new_scenes: SceneId,
    scene_times: (SceneId, f64),
    asset_updates: AssetUpdate,
    texture_sources: (Arc<Texture>, Option<ViewportId>),
    new_meshes: (MeshId, Arc<Mesh>),
    new_materials: (MaterialId, Arc<Material>),
    removes: ProxyId,
    templates: Template,
    material_lists: MaterialId,
    primitive_adds: PrimitiveAdd,
    light_adds: LightAdd,
    decal_adds: DecalAdd,
    unbatched_adds: UnbatchedAdd,
    restyles: (ProxyId, u32),
    transforms: (ProxyId, Affine3),
    origins: (ProxyId, DVec3),
    layers: (ProxyId, u8),
    partitions: (ProxyId, u32),
    segmentations: (ProxyId, Segmentation),
    tints: (ProxyId, [f32; 4]),
    lights: (ProxyId, Light),
    poses: (ProxyId, PoseUpdate),
    joints: Affine3,
    morph_weights: f32,
    instances: ((ProxyId, u32), Instance),
    instance_counts: (ProxyId, u32),
    instance_data: ((ProxyId, u32), Vec4),
    decals: (ProxyId, Decal),
    emitters: (ProxyId, Arc<Emitter>),
    spawn_histories: (ProxyId, Box<SpawnHistory>),
    bursts: (ProxyId, u32),
    point_styles: (ProxyId, PointStyle),
    point_appends: (ProxyId, Arc<Points>),
    text_labels: (ProxyId, Arc<[TextLabel]>),
    watches: (ProxyId, bool),
    new_viewports: (ViewportId, PixelFormat),
    draws: (ViewportId, View),
    reads: Read,
    closed_viewports: ViewportId,
    released_meshes: MeshId,
    released_materials: MaterialId,
    destroyed_scenes: SceneId,
}

impl FramePacket {
    pub fn is_empty(&self) -> bool {
        self.bytes() == 0 && self.view.is_none() && !self.waits_for_device
    }

    /// The views that it draws or reads.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        let reads = self.reads.iter().map(|read| &read.view);
        self.view.iter().chain(self.draws.iter().map(|(_, view)| view)).chain(reads)
    }

    /// Whether its pictures are kept or waited for, and so can take no shortcut.
    pub fn must_be_complete(&self) -> bool {
        self.waits_for_device || self.reads.iter().any(|read| !matches!(read.subject, Subject::Ids(_)))
    }

    pub fn materials(&self, template: &Template) -> &[MaterialId] {
        rows(&self.material_lists, &template.materials)
    }

    pub fn pose(&self, update: &PoseUpdate) -> Pose<'_> {
        Pose {
            joints: rows(&self.joints, &update.joints),
            morph_weights: rows(&self.morph_weights, &update.morph_weights),
        }
    }

    /// Gives a template these materials, and returns its index. One that repeats the last is not written again.
    pub fn push_template(&mut self, new: Template, materials: &[MaterialId]) -> u32 {
        let is_same = |last: &Template| {
            (last.scene, last.kind, last.mesh, last.options) == (new.scene, new.kind, new.mesh, new.options)
                && self.materials(last) == materials
        };
        if !self.templates.last().is_some_and(is_same) {
            self.templates.push(Template { materials: push_rows(&mut self.material_lists, materials), ..new });
        }
        self.templates.len() as u32 - 1
    }

    pub fn push_pose(&mut self, proxy: ProxyId, pose: Pose<'_>) {
        let joints = push_rows(&mut self.joints, pose.joints);
        let morph_weights = push_rows(&mut self.morph_weights, pose.morph_weights);
        self.poses.push((proxy, PoseUpdate { joints, morph_weights }));
    }

    /// Frees what a huge load has taken in the packet, once it is applied, so that the buffers that grow for it do not come on top.
    pub fn free_applied_load(&mut self) {
        const HUGE_BYTES: usize = 32 << 20;
        if size_of_val(self.primitive_adds.as_slice()) > HUGE_BYTES {
            self.primitive_adds = Vec::new();
        }
        if !self.instance_counts.is_empty() && size_of_val(self.instances.as_slice()) > HUGE_BYTES {
            self.instances = Vec::new();
        }
    }

    /// Drops the adds of proxies that were removed again, so that they never take a slot.
    pub(super) fn cancel_dead_adds(&mut self, is_alive: impl Fn(ProxyId) -> bool) {
        if !self.removes.is_empty() {
            self.primitive_adds.retain(|add| is_alive(add.proxy));
            self.light_adds.retain(|add| is_alive(add.proxy));
            self.decal_adds.retain(|add| is_alive(add.proxy));
            self.unbatched_adds.retain(|add| is_alive(add.proxy));
        }
    }

    /// Drops all that later commands have undone. A packet that cannot be sent then grows with the scene, not with
    /// time.
    pub(super) fn compact(&mut self, is_alive: impl Fn(ProxyId) -> bool + Copy) {
        // Every field is named, so a new column does not compile until it is compacted, or listed as bounded.
        let Self {
            // Compacted below.
            new_scenes: _,
            asset_updates: _,
            new_meshes: _,
            new_materials: _,
            removes: _,
            templates: _,
            material_lists: _,
            primitive_adds: _,
            light_adds: _,
            restyles: _,
            transforms: _,
            origins: _,
            layers: _,
            partitions: _,
            segmentations: _,
            tints: _,
            lights: _,
            poses: _,
            joints: _,
            morph_weights: _,
            instances: _,
            instance_counts: _,
            scene_times: _,
            texture_sources: _,
            decal_adds: _,
            instance_data: _,
            decals: _,
            emitters: _,
            spawn_histories: _,
            bursts: _,
            unbatched_adds: _,
            point_styles: _,
            point_appends: _,
            text_labels: _,
            watches: _,
            released_meshes: _,
            released_materials: _,
            destroyed_scenes: _,
            // Bounded by the viewports and requests that the caller has made.
            new_viewports: _,
            draws: _,
            reads: _,
            closed_viewports: _,
            view: _,
            frame: _,
            waits_for_device: _,
            has_frame_lag: _,
            feedback: _,
            roomy_frames: _,
        } = self;
        let added = self.primitive_adds.iter().map(|add| add.proxy).chain(self.light_adds.iter().map(|add| add.proxy));
        let added = added.chain(self.unbatched_adds.iter().map(|add| add.proxy));
        let added: FxHashSet<_> = added.chain(self.decal_adds.iter().map(|add| add.proxy)).collect();
        self.cancel_dead_adds(is_alive);
        self.removes.retain(|proxy| !added.contains(proxy));

        AssetUpdate::keep_latest(&mut self.asset_updates);
        keep_latest(&mut self.transforms, is_alive);
        keep_latest(&mut self.origins, is_alive);
        keep_latest(&mut self.tints, is_alive);
        keep_latest(&mut self.restyles, is_alive);
        keep_latest(&mut self.layers, is_alive);
        keep_latest(&mut self.partitions, is_alive);
        keep_latest(&mut self.segmentations, is_alive);
        keep_latest(&mut self.lights, is_alive);
        keep_latest(&mut self.poses, is_alive);
        keep_latest(&mut self.instances, |(proxy, _)| is_alive(proxy));
        keep_latest(&mut self.instance_counts, is_alive);
        keep_latest(&mut self.watches, is_alive);
        keep_latest(&mut self.instance_data, |(proxy, _)| is_alive(proxy));
        keep_latest(&mut self.decals, is_alive);
        keep_latest(&mut self.emitters, is_alive);
        keep_latest(&mut self.point_styles, is_alive);
        keep_latest(&mut self.text_labels, is_alive);
        self.point_appends.retain(|(proxy, _)| is_alive(*proxy));
        keep_latest(&mut self.spawn_histories, is_alive);
        keep_latest(&mut self.scene_times, |scene| !self.destroyed_scenes.contains(&scene));
        let mut totals = FxHashMap::<_, u32>::default();
        for (proxy, count) in &mut self.bursts {
            *count = *totals
                .entry(*proxy)
                .and_modify(|total| *total = (*total + *count).min(MAX_PARTICLES))
                .or_insert(*count);
        }
        keep_latest(&mut self.bursts, is_alive);
        let mut sources = FxHashSet::default();
        self.texture_sources.reverse();
        self.texture_sources.retain(|(texture, _)| sources.insert(Arc::as_ptr(texture)));
        let (old_templates, mut kept) = (std::mem::take(&mut self.templates), FxHashMap::default());
        let of_adds = self.primitive_adds.iter_mut().map(|add| &mut add.template);
        for template in of_adds.chain(self.restyles.iter_mut().map(|(_, template)| template)) {
            *template = *kept.entry(*template).or_insert_with(|| {
                self.templates.push(old_templates[*template as usize].clone());
                self.templates.len() as u32 - 1
            });
        }
        keep_ranges(&mut self.material_lists, self.templates.iter_mut().map(|template| &mut template.materials));
        keep_ranges(&mut self.joints, self.poses.iter_mut().map(|(_, pose)| &mut pose.joints));
        keep_ranges(&mut self.morph_weights, self.poses.iter_mut().map(|(_, pose)| &mut pose.morph_weights));

        let meshes = self.templates.iter().map(|template| template.mesh);
        cancel_unused(&mut self.new_meshes, |new| new.0, &mut self.released_meshes, meshes);
        let materials = self.material_lists.iter().copied();
        cancel_unused(&mut self.new_materials, |new| new.0, &mut self.released_materials, materials);
        cancel_unused(&mut self.new_scenes, |new| *new, &mut self.destroyed_scenes, std::iter::empty());
    }
}

fn rows<'a, T>(column: &'a [T], range: &Range<u32>) -> &'a [T] {
    &column[range.start as usize..range.end as usize]
}

fn push_rows<T: Copy>(column: &mut Vec<T>, rows: &[T]) -> Range<u32> {
    let start = column.len() as u32;
    column.extend_from_slice(rows);
    start..column.len() as u32
}

/// Keeps each key's last value, in its first place: instances must still be appended in order.
fn keep_latest<K: Copy + Eq + Hash, V>(column: &mut Vec<(K, V)>, is_alive: impl Fn(K) -> bool) {
    let mut places = FxHashMap::default();
    for (key, value) in std::mem::take(column).into_iter().filter(|row| is_alive(row.0)) {
        match places.entry(key) {
            Entry::Occupied(place) => column[*place.get()] = (key, value),
            Entry::Vacant(place) => {
                place.insert(column.len());
                column.push((key, value));
            }
        }
    }
}

fn keep_ranges<'a, T: Copy>(column: &mut Vec<T>, ranges: impl Iterator<Item = &'a mut Range<u32>>) {
    let old = std::mem::take(column);
    ranges.for_each(|range| *range = push_rows(column, rows(&old, range)));
}

/// Drops what was made and released in this packet, unless an add uses it.
fn cancel_unused<New, Id: Copy + Eq + Hash>(
    new: &mut Vec<New>,
    id_of: impl Fn(&New) -> Id,
    released: &mut Vec<Id>,
    used: impl Iterator<Item = Id>,
) {
    let mut unused: FxHashSet<_> = released.iter().copied().collect();
    used.for_each(|id| _ = unused.remove(&id));
    let cancelled: FxHashSet<_> =
        new.extract_if(.., |new| unused.contains(&id_of(new))).map(|new| id_of(&new)).collect();
    released.retain(|id| !cancelled.contains(id));
}
