//! The list of emissive triangles, from which each is sampled by its power.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    arena::Arena,
    instances::{InstanceRecord, Instances},
    material_record::emitted_power,
    mesh_tree::Triangle,
};
use crate::{command::SceneError, render::resources::Materials};

/// The list is made anew when any emissive thing changes, so it is kept short. Bounced rays find the rest by chance.
const MAX_EMITTERS: usize = 1 << 18;

const MAX_CANDIDATES: usize = 8;

/// `sample_emitter` in `shaders/rays/lights.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Emitter {
    /// Its part of the range from 0 to 1.
    share: [f32; 2],
    instance: u32,
    triangle: u32,
}

#[derive(Default)]
pub struct Emitters {
    pub records: Option<Range<u32>>,
    pub count: u32,
    pub power: f32,
    /// How many triangles each sample chooses from: one for each instance, up to a limit, or more for a round lamp.
    pub candidates: u32,
}

impl Emitters {
    pub fn list(&mut self, arena: &mut Arena, instances: &Instances, materials: &Materials) -> Result<(), SceneError> {
        let (mut emitters, mut ends, mut total) = (Vec::new(), Vec::new(), 0.0);
        self.count = 0;
        for (&instance, slot) in &instances.emissive {
            let placed = &instances.placed[slot];
            let axes = arena.get::<InstanceRecord>(instance).world_from_mesh.matrix3.as_dmat3();
            let power_of = |&key: &u32| emitted_power(materials.values(key), materials.held[key].variant.surface);
            let powers: Vec<_> = placed.materials.iter().map(power_of).collect();
            let own = instances.meshes.get(placed.tree).triangles.clone().filter_map(|record| {
                let triangle: Triangle = arena.get(record);
                let [a, b, c] = triangle.positions().map(|corner| axes * corner.as_dvec3());
                let power = f64::from(powers[triangle.section as usize]) * (b - a).cross(c - a).length() / 2.0;
                (power > 0.0).then_some((record, power))
            });
            let own: Vec<_> = own.collect();
            let is_listed = emitters.len() + own.len() <= MAX_EMITTERS;
            arena.set(instance, arena.get::<InstanceRecord>(instance).with_listing(is_listed));
            for (triangle, power) in own.into_iter().filter(|_| is_listed) {
                emitters.push(Emitter { share: [0.0; 2], instance, triangle });
                ends.push([total, total + power]);
                total += power;
            }
        }
        emitters.iter_mut().zip(ends).for_each(|(emitter, ends)| emitter.share = ends.map(|end| (end / total) as f32));
        arena.replace(&mut self.records, &emitters)?;
        (self.count, self.power) = (emitters.len() as u32, total as f32);
        // A lamp of many triangles is round, and half of it faces away.
        let least = if emitters.len() > 32 { 4 } else { 1 };
        self.candidates = instances.emissive.len().clamp(least, MAX_CANDIDATES) as u32;
        Ok(())
    }
}
