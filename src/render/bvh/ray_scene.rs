use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::{
    arena::Arena,
    emitters::Emitters,
    instances::{Instances, Source},
    lights::light_records,
    tree::Reference,
};
use crate::{
    command::{SceneError, View},
    render::{geometry::Origin, gpu::Gpu, resources::Resources, scene::Scene},
};

/// Once a view's origin is this many metres from the BVH's, all instances are placed anew. Up to there, a position is good
/// to 30 µm.
const MAX_DRIFT: f32 = 256.0;

/// It is freed when no view has held it for this many frames.
const IDLE_FRAMES: u64 = 64;

/// Twin of `RayScene` in `shaders/rays/scene.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SceneUniform {
    eye: Vec3,
    root: Reference,
    first_light: u32,
    light_count: u32,
    first_emitter: u32,
    emitter_count: u32,
    emitter_power: f32,
    layers: u32,
    partition: u32,
    emitter_candidates: u32,
}

/// All that rays know of one scene.
pub struct RayScene {
    /// The last frame in which anything in it changed.
    pub changed_in: u64,
    /// A view that may trace it again holds a clone.
    pub lease: Arc<()>,
    used_in: u64,
    arena: Arena,
    /// The zero of its space.
    pub anchor: Origin,
    /// The first view of a frame keeps the anchor. Two that took it from each other would never see the scene at rest.
    anchor_used_in: Option<u64>,
    instances: Instances,
    emitters: Emitters,
    lights: Option<Range<u32>>,
    light_count: u32,
    has_rect_lights: bool,
    /// That of the scene's lights, when they were written.
    light_revision: Option<u64>,
    changed_slots: Vec<u32>,
}

impl RayScene {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            changed_in: gpu.frame,
            lease: Arc::default(),
            used_in: gpu.frame,
            arena: Arena::new(gpu),
            anchor: Origin::default(),
            anchor_used_in: None,
            instances: Instances::new(),
            emitters: Emitters::default(),
            lights: None,
            light_count: 0,
            has_rect_lights: false,
            light_revision: None,
            changed_slots: Vec::new(),
        }
    }

    /// Follows the scene's changes, for a view with this origin.
    pub fn update(
        &mut self,
        gpu: &mut Gpu,
        scene: &mut Scene,
        resources: &Resources,
        sampler: &wgpu::Sampler,
        origin: Origin,
        errors: &mut Vec<SceneError>,
    ) {
        let _span = tracing::info_span!("update BVH").entered();
        let Self { arena, instances, changed_slots, .. } = self;
        let (revision, light_count) = (arena.revision, self.light_count);
        changed_slots.clear();
        if origin.minus(&self.anchor).abs().max_element() <= MAX_DRIFT {
            self.anchor_used_in = Some(gpu.frame);
        } else if self.anchor_used_in.replace(gpu.frame) != Some(gpu.frame) {
            (self.anchor, self.light_revision) = (origin, None);
            changed_slots.extend(instances.placed.keys());
        }
        scene.take_changes(changed_slots);
        changed_slots.sort_unstable();
        changed_slots.dedup();
        let has_come_or_gone =
            instances.update(arena, Source { scene, resources, anchor: self.anchor }, changed_slots, errors);

        let materials = instances.materials.refresh(gpu, arena, &resources.materials, sampler);
        if materials.new_emitter {
            instances.find_emissive(&resources.materials);
        }
        if std::mem::take(&mut instances.has_new_emission) || materials.emission {
            errors.extend(self.emitters.list(arena, instances, &resources.materials).err());
        }
        if self.light_revision.replace(scene.lights.revision) != Some(scene.lights.revision) {
            let records = light_records(&scene.lights, self.anchor);
            errors.extend(arena.replace(&mut self.lights, &records).err());
            (self.light_count, self.has_rect_lights) = (records.len() as u32, scene.lights.has_had_rects);
        }
        arena.flush(gpu);
        self.used_in = gpu.frame;
        if has_come_or_gone || materials.any || arena.revision != revision || self.light_count != light_count {
            self.changed_in = gpu.frame;
        }
    }

    pub fn is_unused(&self, frame: u64) -> bool {
        Arc::strong_count(&self.lease) == 1 && frame.saturating_sub(self.used_in) > IDLE_FRAMES
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.arena.gpu_bytes() + self.instances.materials.atlas.bytes()
    }

    pub fn records(&self) -> &wgpu::TextureView {
        self.arena.texture()
    }

    pub fn atlas(&self) -> Option<&wgpu::TextureView> {
        self.instances.materials.atlas.view()
    }

    /// Each bin that is in use, with the key of its material.
    pub fn bins(&self) -> impl DoubleEndedIterator<Item = (usize, u32)> {
        self.instances.materials.bins.iter().map(|(bin, &material)| (bin, material))
    }

    /// One more than the last bin that is in use.
    pub fn bin_count(&self) -> u32 {
        self.bins().next_back().map_or(0, |(bin, _)| bin as u32 + 1)
    }

    /// Whether a ray may pass through any of its surfaces.
    pub fn has_see_through(&self) -> bool {
        self.instances.has_see_through
    }

    /// The overrides of `shaders/rays/` that leave out what it does not have.
    pub fn constants(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let own = [
            ("SEE_THROUGH", self.has_see_through()),
            ("VERTEX_COLORS", self.instances.has_vertex_colors),
            ("ATLAS", self.atlas().is_some()),
            ("BINS", self.bin_count() > 0),
            ("PUNCTUAL_LIGHTS", self.lights.is_some()),
            ("RECT_LIGHTS", self.has_rect_lights),
            ("EMITTERS", self.emitters.count > 0),
        ];
        own.into_iter().chain(self.instances.materials.layers.constants())
    }

    /// For a view whose eye is here, measured from this origin.
    pub fn uniform(&self, view: &View, origin: Origin, eye: Vec3A) -> SceneUniform {
        let (lights, emitters) = (self.lights.clone().unwrap_or(0..0), &self.emitters);
        SceneUniform {
            eye: (origin.minus(&self.anchor) + eye).into(),
            root: self.instances.tree.root(),
            first_light: lights.start,
            light_count: self.light_count,
            first_emitter: emitters.records.as_ref().map_or(0, |records| records.start),
            emitter_count: emitters.count,
            emitter_power: emitters.power,
            emitter_candidates: emitters.candidates,
            layers: view.layers.into(),
            partition: view.partition,
        }
    }
}
