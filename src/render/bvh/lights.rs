//! The scene's lights, as the kernels read them.

use bytemuck::{Pod, Zeroable};

use crate::{
    asset::LightShape,
    render::{
        geometry::Origin,
        scene::{GpuLight, Lights},
    },
};

/// `load_light` in `shaders/rays/lights.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LightRecord {
    light: GpuLight,
    is_directional: u32,
    partition: u32,
    /// What is nearer to it casts no shadow. It is negative if nothing does.
    near: f32,
    padding: u32,
}

pub fn light_records(lights: &Lights, anchor: Origin) -> Vec<LightRecord> {
    let records = lights.all(anchor).map(|(own, light, partition)| LightRecord {
        light,
        is_directional: (own.shape == LightShape::Directional).into(),
        partition,
        near: own.shadow.map_or(-1.0, |shadow| shadow.near.max(0.0)),
        padding: 0,
    });
    records.collect()
}
