//! How the scene's pictures are made, and from where.

use proscenium::{
    asset::{Aabb, Environment, Projection, ShaderInstance, Transform},
    command::View,
    embed::Orbit,
    glam::{DVec3, Quat, Vec3},
};
use serde_json::{Value, json};

use crate::{
    assets::Assets,
    objects::Objects,
    packet::{Camera, Id, Lighting, Result, Settings},
};

pub struct Look {
    view: View,
    /// Whether it has had a light that may be a sun, whose shadows must be fitted to the scene.
    pub has_lights: bool,
}

impl Look {
    pub fn new(objects: &Objects) -> Self {
        let mut view = View::new(objects.scene.id(), (1, 1), Transform::IDENTITY);
        view.see_through_shadows = true;
        Self { view, has_lights: false }
    }

    /// With a mistake in one setting, none changes.
    pub fn configure(&mut self, settings: &Settings) -> Result<()> {
        let mut view = self.view.clone();
        settings.apply(&mut view).map(|()| self.view = view)
    }

    pub fn set_environment(&mut self, assets: &Assets, lighting: Lighting) -> Result<()> {
        self.view.environment = match lighting {
            Lighting::None => None,
            Lighting::Studio => Some(Environment::studio()),
            Lighting::Loaded(id) => Some(assets.get::<std::sync::Arc<Environment>>(id)?.clone()),
        };
        Ok(())
    }

    pub fn set_effects(&mut self, assets: &Assets, shaders: &[Id]) -> Result<()> {
        let effect = |&id: &Id| match assets.get::<ShaderInstance>(id)? {
            instance if instance.shader().is_effect() => Ok(instance.clone()),
            instance => Err(format!("{} has no effect function", instance.shader().name()).into()),
        };
        self.view.effects = shaders.iter().map(effect).collect::<Result<_>>()?;
        Ok(())
    }

    /// Call it after the scene's update.
    pub fn view_from(&self, camera: &Camera, objects: &mut Objects) -> View {
        let (mut view, eye) = (self.view.clone(), camera.eye());
        (view.size, view.origin, view.world_from_view) = (camera.size(), eye, rotation_of(camera).into());
        view.projection = Projection::perspective(camera.fov.to_radians(), camera.near);
        if self.has_lights && view.shadows && view.shadow_range.is_none() {
            view.shadow_range = objects.extent().map(|[least, greatest]| {
                // With room for an animation to move in.
                let (distance, reach) =
                    (least.midpoint(greatest).distance(eye), least.distance(greatest) * 0.75 + 1e-3);
                (distance - reach) as f32..(distance + reach) as f32
            });
            view.shadow_range.take_if(|range| range.is_empty());
        }
        view
    }
}

pub fn rotation_of(camera: &Camera) -> Transform {
    let (forward, up) = ((DVec3::from(camera.target) - camera.eye()).normalize().as_vec3(), Vec3::from(camera.up));
    let right = forward.cross(up).try_normalize().unwrap_or_else(|| forward.any_orthonormal_vector());
    Transform::IDENTITY.with_rotation(Quat::from_rotation_axes(right, right.cross(forward), -forward))
}

/// Where a camera sees all of a box from, as the program's viewer does.
pub fn framing(corners: Option<[DVec3; 2]>, [width, height]: [u32; 2], fov: f32, up: Vec3) -> Value {
    let [least, greatest] = corners.unwrap_or_default();
    let (target, half) = (least.midpoint(greatest), (greatest - least).as_vec3() / 2.0);
    let mut orbit = Orbit::default();
    orbit.upright = Quat::from_rotation_arc(Vec3::Y, up.normalize());
    orbit.fit(Aabb { min: -half, max: half }, fov.to_radians(), width as f32 / height as f32);
    let eye = target + orbit.transform().translation.as_dvec3();
    json!({ "eye": eye.to_array(), "target": target.to_array(), "near": orbit.radius / 200.0 })
}
