//! The schema of users' shaders, colour tables, particles and decals.

use std::sync::Arc;

use glam::Vec3;

use super::codec::{Encoder, Shared, Stored};
use crate::{
    asset::*,
    capture::{error::Result, input::Input},
    command::{Place, Run, SpawnHistory},
};

structs! {
    Emitter {
        1 seed, 2 rate, 3 burst, 4 burst_interval, 5 duration, 6 warm_up, 7 shape, 8 lifetime, 9 speed, 10 spread,
        11 gravity, 12 drag, 13 wind, 14 turbulence, 15 eddy_size, 16 vortex, 17 is_local, 18 form, 19 size, 20 spin,
        21 stretch, 22 size_over_life, 23 color_over_life, 24 flipbook,
    }
    Place { 1 position, 2 axes }
    Run { 1 numbers, 2 times, 3 rate, 4 places }
    SpawnHistory { 1 start, 2 now, 3 place, 4 runs }
    Decal {
        1 color, 2 color_texture = None, 3 color_strength = 1.0, 4 normal_texture = None, 5 roughness = None,
        6 roughness_texture = None, 7 metallic = 0.0, 8 emissive = Vec3::ZERO, 9 max_angle, 10 order = 0,
    }
    ShaderData { 1 name, 2 source }
    InstanceData { 1 shader, 2 params, 3 textures }
    LutData { 1 size, 2 domain, 3 entries }
}

enums! {
    EmitterShape { 0 Point, 1 Sphere(radius), 2 Box(size), 3 Disc(radius) }
    ParticleForm { 0 Billboard, 1 Streak, 2 Ribbon, 3 Mesh }
}

unshared!(Arc<Emitter>, Box<SpawnHistory>);

struct ShaderData {
    name: String,
    source: String,
}

/// Its values are stored by name, so no layout of the GPU's is in the file.
struct InstanceData {
    shader: Arc<Shader>,
    params: Vec<(String, Vec<f64>)>,
    textures: Vec<(String, TextureSlot)>,
}

struct LutData {
    size: u32,
    domain: [Vec3; 2],
    entries: Vec<Vec3>,
}

impl Shared for Shader {
    fn put_whole(&self, out: &mut Encoder) {
        ShaderData { name: self.name().into(), source: self.source().into() }.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        let ShaderData { name, source } = input.get()?;
        Ok(Self::new(&name, &source)?)
    }
}

impl Stored for ShaderInstance {
    fn put(&self, out: &mut Encoder) {
        let params = self.params().map(|(name, _, numbers)| (name.into(), numbers)).collect();
        let textures = self.textures().filter_map(|(name, slot)| Some((name.into(), slot?.clone()))).collect();
        InstanceData { shader: self.shader().clone(), params, textures }.put(out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        let InstanceData { shader, params, textures } = input.get()?;
        let mut instance = Self::new(&shader);
        params.iter().try_for_each(|(name, numbers)| instance.set_numbers(name, numbers))?;
        textures.into_iter().try_for_each(|(name, slot)| instance.set_texture(&name, slot))?;
        Ok(instance)
    }
}

impl Shared for ColorLut {
    fn put_whole(&self, out: &mut Encoder) {
        let (size, domain, entries) = self.parts();
        LutData { size: size as u32, domain, entries: entries.into() }.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        let LutData { size, domain, entries } = input.get()?;
        Ok(Self::new(size as usize, domain, entries)?)
    }
}
