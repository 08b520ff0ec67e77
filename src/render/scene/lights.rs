use std::{collections::BTreeSet, f32::consts::FRAC_PI_2};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec3A, Vec4};

use super::{is_shown_in, slots::SlotSet};
use crate::{
    asset::{Light, LightShape, Shadow, Sphere},
    command::SceneError,
    render::{
        geometry::{FourSpheres, Origin},
        gpu::{Gpu, GpuArray},
    },
};

/// Twin of `Light` in `shaders/lighting/lights.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuLight {
    position: Vec3,
    inverse_range_squared: f32,
    intensity: Vec3,
    cone_offset: f32,
    back: Vec3,
    shadow_maps: u32,
    half_width: Vec3,
    half_height: f32,
}

/// A light without a range is cut off where its exposed illuminance falls below this. On a white surface that is half
/// of the darkest step of an 8-bit picture.
const MIN_ILLUMINANCE: f32 = 0.0005;

struct PlacedLight {
    light: Light,
    origin: Origin,
    /// Measured from its origin.
    position: Vec3,
    back: Vec3,
    /// Its transform's X axis, as it was given.
    right: Vec3,
}

/// A point or spot light that casts shadows.
#[derive(Clone, Copy)]
pub struct LocalCaster {
    pub slot: u32,
    pub shadow: Shadow,
    /// Measured from the view's origin.
    pub reach: Sphere,
    /// Its own origin, and its position from there. They do not change as the view's origin does.
    pub place: (Origin, Vec3),
    /// A spot light's direction and outer angle.
    pub cone: Option<(Vec3, f32)>,
}

pub struct Lights {
    pub gpu_lights: GpuArray<GpuLight>,
    /// Each light's bounding sphere. The radius is 0 for a free slot or a directional light, and negative for a light without
    /// a range: see [`effective_radii`]. The length is a multiple of four.
    spheres: Vec<Sphere>,
    /// Advances when any light is added, changed or removed.
    pub revision: u64,
    /// Whether it has ever had a rectangular light. Only then do shaders have the code for one.
    pub has_had_rects: bool,
    proxies: Vec<Option<PlacedLight>>,
    /// The directional lights, with shadow casters first.
    directional: Vec<u32>,
    /// The point and spot lights that cast shadows.
    local_casters: BTreeSet<u32>,
    /// Of each slot. It ends after the last light that has had one.
    partitions: Vec<u32>,
    slots: SlotSet,
    /// What `gpu_lights` and `spheres` are measured from: the origin of the last view.
    base: Origin,
}

impl Lights {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            gpu_lights: GpuArray::new(gpu, "lights"),
            spheres: Vec::new(),
            revision: 0,
            has_had_rects: false,
            proxies: Vec::new(),
            directional: Vec::new(),
            local_casters: BTreeSet::new(),
            partitions: Vec::new(),
            slots: SlotSet::default(),
            base: Origin::default(),
        }
    }

    /// A light, and a transform that would place it again.
    pub(super) fn get(&self, slot: u32) -> Option<(Light, Affine3A)> {
        let PlacedLight { light, position, back, right, .. } = *self.proxies[slot as usize].as_ref()?;
        Some((light, Affine3A::from_cols(right.into(), back.cross(right).into(), back.into(), position.into())))
    }

    /// Each light, with what shaders read of it if it is measured from this origin, and its partition.
    pub fn all(&self, from: Origin) -> impl Iterator<Item = (Light, GpuLight, u32)> {
        self.proxies.iter().enumerate().filter_map(move |(slot, proxy)| {
            let PlacedLight { light, origin, position, .. } = proxy.as_ref()?;
            let position = position + Vec3::from(origin.minus(&from));
            Some((*light, GpuLight { position, shadow_maps: 0, ..self.gpu_lights[slot] }, self.partition(slot as u32)))
        })
    }

    /// Those that shine in a view of this partition, with shadow casters first.
    pub fn directional(&self, partition: u32) -> impl Iterator<Item = u32> + Clone {
        self.directional.iter().copied().filter(move |&slot| is_shown_in(partition, self.partition(slot)))
    }

    /// The direction against which the first directional light shines, and its illuminance.
    pub fn sun(&self, partition: u32) -> Option<(Vec3, Vec3)> {
        self.directional(partition)
            .next()
            .map(|slot| self.gpu_lights[slot as usize])
            .map(|light| (light.back, light.intensity))
    }

    /// The shadow settings of the first directional lights, and the direction against which each shines.
    pub fn shadow_casters(&self, partition: u32) -> impl Iterator<Item = (Shadow, Vec3)> + Clone {
        let proxies = self.directional(partition).filter_map(|slot| self.proxies[slot as usize].as_ref());
        proxies.map_while(|proxy| Some((proxy.light.shadow?, proxy.back)))
    }

    /// The point and spot lights, in whichever partition.
    pub fn local_slots(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.spheres).filter(|(_, sphere)| sphere.radius() != 0.0).map(|(slot, _)| slot)
    }

    pub fn has_partitions(&self) -> bool {
        self.partitions.iter().any(|&partition| partition != 0)
    }

    /// Whether any light casts shadows, in whichever partition.
    pub fn has_casters(&self) -> bool {
        let first_sun = self.directional.first().and_then(|&slot| self.get(slot));
        !self.local_casters.is_empty() || first_sun.is_some_and(|(light, ..)| light.shadow.is_some())
    }

    pub fn local_casters(&self, exposure: f32, partition: u32) -> impl Iterator<Item = LocalCaster> {
        let shown = self.local_casters.iter().filter(move |&&slot| is_shown_in(partition, self.partition(slot)));
        shown.filter_map(move |&slot| {
            let PlacedLight { light, origin, position, back, .. } = self.proxies[slot as usize].as_ref()?;
            let cone =
                if let LightShape::Spot { outer_angle, .. } = light.shape { Some((-*back, outer_angle)) } else { None };
            let reach = self.spheres[slot as usize];
            let radius = effective_radii(Vec4::splat(reach.radius()), exposure.sqrt()).x;
            Some(LocalCaster {
                slot,
                shadow: light.shadow?,
                reach: Sphere::new(reach.center(), radius),
                place: (*origin, *position),
                cone,
            })
        })
    }

    /// Tells each of those its maps, as `local_shadow` in `shaders/lighting/shadow.wgsl` reads them.
    pub fn assign_shadow_maps(&mut self, gpu: &mut Gpu, maps_of: impl Fn(u32) -> u32) {
        for &slot in &self.local_casters {
            let (light, shadow_maps) = (self.gpu_lights[slot as usize], maps_of(slot));
            if light.shadow_maps != shadow_maps {
                self.gpu_lights.set(slot as usize, GpuLight { shadow_maps, ..light });
            }
        }
        self.gpu_lights.flush(gpu);
    }

    /// The sphere that each slot lights at this exposure, four slots at a time. The radius is 0 where there is no point
    /// or spot light that shines in this partition.
    pub fn local(&self, exposure: f32, partition: u32) -> impl Iterator<Item = FourSpheres> {
        let sqrt_exposure = exposure.sqrt();
        self.spheres.as_chunks().0.iter().zip((0..).step_by(4)).map(move |(&(mut spheres), first)| {
            for (sphere, &own) in spheres.iter_mut().zip(self.partitions.get(first..).unwrap_or_default()) {
                if !is_shown_in(partition, own) {
                    *sphere = Sphere::default();
                }
            }
            let spheres = FourSpheres::new(spheres);
            FourSpheres { radius: effective_radii(spheres.radius, sqrt_exposure), ..spheres }
        })
    }

    pub(super) fn insert(&mut self, gpu: &Gpu, light: Light, transform: &Affine3A) -> Result<u32, SceneError> {
        let (bytes, limit) = (((self.slots.used() + 1) * size_of::<GpuLight>()) as u64, gpu.caps.binding_bytes);
        if bytes > limit {
            return Err(SceneError::BufferLimit { what: "a scene's lights", bytes, limit });
        }
        let slot = self.slots.take();
        if slot == self.proxies.len() {
            self.proxies.push(None);
            self.spheres.resize((slot + 1).next_multiple_of(4), Sphere::default());
            self.gpu_lights.grow(slot + 1);
        }
        self.proxies[slot] =
            Some(PlacedLight { light, origin: Origin::default(), position: Vec3::ZERO, back: Vec3::Z, right: Vec3::X });
        self.set_transform(slot as u32, transform);
        self.relist(slot as u32);
        Ok(slot as u32)
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.revision += 1;
        self.proxies[slot as usize] = None;
        self.spheres[slot as usize] = Sphere::default();
        self.slots.give_back(slot as usize);
        self.set_partition(slot, 0);
        self.relist(slot);
    }

    pub(super) fn set_transform(&mut self, slot: u32, transform: &Affine3A) {
        self.edit(slot, |proxy| {
            proxy.position = transform.translation.into();
            proxy.back = transform.matrix3.z_axis.normalize_or(Vec3A::Z).into();
            proxy.right = transform.matrix3.x_axis.into();
        });
    }

    pub(super) fn origin(&self, slot: u32) -> Origin {
        self.proxies[slot as usize].as_ref().map_or_else(Origin::default, |proxy| proxy.origin)
    }

    pub(super) fn set_origin(&mut self, slot: u32, origin: Origin) {
        self.edit(slot, |proxy| proxy.origin = origin);
    }

    pub(super) fn partition(&self, slot: u32) -> u32 {
        self.partitions.get(slot as usize).copied().unwrap_or(0)
    }

    pub(super) fn set_partition(&mut self, slot: u32, partition: u32) {
        if partition != self.partition(slot) {
            self.revision += 1;
            self.partitions.resize(self.partitions.len().max(slot as usize + 1), 0);
            self.partitions[slot as usize] = partition;
        }
    }

    /// Measures all lights from a view's origin. Shaders then need no origin for each light.
    pub fn rebase(&mut self, gpu: &mut Gpu, origin: Origin) {
        if std::mem::replace(&mut self.base, origin) != origin {
            (0..self.proxies.len() as u32).for_each(|slot| self.pack(slot));
            self.gpu_lights.flush(gpu);
        }
    }

    pub(super) fn set_light(&mut self, slot: u32, light: Light) {
        self.edit(slot, |proxy| proxy.light = light);
        self.relist(slot);
    }

    fn edit(&mut self, slot: u32, edit: impl FnOnce(&mut PlacedLight)) {
        self.revision += 1;
        if let Some(proxy) = &mut self.proxies[slot as usize] {
            edit(proxy);
        }
        self.pack(slot);
    }

    /// Writes a light's bounds, and what shaders read of it.
    fn pack(&mut self, slot: u32) {
        let Some(PlacedLight { light, origin, position, back, right }) = self.proxies[slot as usize] else { return };
        let position = position + Vec3::from(origin.minus(&self.base));
        let intensity = (light.color * light.intensity).max(Vec3::ZERO);
        let radius =
            if light.range.is_finite() { light.range } else { -(intensity.max_element() / MIN_ILLUMINANCE).sqrt() };
        // The cone's edge as in the KHR_lights_punctual specification.
        let (cone_scale, cone_offset, radius) = match light.shape {
            LightShape::Point => (0.0, 1.0, radius),
            LightShape::Directional => (1.0, 0.0, 0.0),
            LightShape::Rect { width, height } => (1.0, 0.0, radius + (width.hypot(height) / 2.0).copysign(radius)),
            LightShape::Spot { inner_angle, outer_angle } => {
                let outer = outer_angle.min(FRAC_PI_2).cos();
                let scale = (inner_angle.cos() - outer).max(0.001).recip();
                (scale, -outer * scale, radius)
            }
        };
        let (mut half_width, mut half_height) = (Vec3::ZERO, 0.0);
        if let LightShape::Rect { width, height } = light.shape {
            let across = right.reject_from_normalized(back).normalize_or(back.any_orthonormal_vector());
            (half_width, half_height, self.has_had_rects) = (across * width / 2.0, height / 2.0, true);
        }
        self.spheres[slot as usize] = Sphere::new(position.into(), radius);
        let inverse_range_squared = light.range.powi(-2);
        self.gpu_lights.set(
            slot as usize,
            GpuLight {
                position,
                inverse_range_squared,
                intensity,
                cone_offset,
                back: back * cone_scale,
                shadow_maps: 0,
                half_width,
                half_height,
            },
        );
    }

    /// Whether a point or spot light that casts shadows has an origin.
    pub fn has_caster_with_origin(&self) -> bool {
        self.local_casters.iter().any(|&slot| !self.origin(slot).is_zero())
    }

    fn relist(&mut self, slot: u32) {
        let light = |slot: u32| self.proxies[slot as usize].as_ref().map(|proxy| proxy.light);
        if light(slot).is_some_and(|light| light.shape != LightShape::Directional && light.shadow.is_some()) {
            self.local_casters.insert(slot);
        } else {
            self.local_casters.remove(&slot);
        }
        self.directional.retain(|&listed| listed != slot);
        if light(slot).is_some_and(|light| light.shape == LightShape::Directional) {
            self.directional.push(slot);
            self.directional.sort_unstable_by_key(|&slot| (light(slot).and_then(|light| light.shadow).is_none(), slot));
        }
    }
}

/// Turns the negative radii of lights without a range into how far they reach.
#[inline]
fn effective_radii(radii: Vec4, sqrt_exposure: f32) -> Vec4 {
    Vec4::select(radii.cmplt(Vec4::ZERO), radii * -sqrt_exposure, radii)
}
