//! What samples depend on, so that a pass can tell whether those that it has still hold.

use std::sync::{Arc, Weak};

use crate::{
    asset::{Environment, Uses},
    command::SceneId,
    render::{
        bvh::{RayScene, SceneUniform},
        view::{PassContext, ViewUniform},
    },
};

/// All that decides the light in a scene, wherever it is seen from.
#[derive(PartialEq)]
pub struct Illumination {
    scene: (SceneId, u64),
    shown: (u8, u32),
    environment: Option<usize>,
    ambient: (glam::Vec3, glam::Quat),
    /// If a shader reads it.
    time: Option<f32>,
    bounces: u32,
    switches: [bool; 3],
}

pub struct Subject {
    pub illumination: Illumination,
    camera: (SceneUniform, [u8; size_of::<ViewUniform>()]),
    /// They keep its BVH, and its environment's address, from being given up.
    _held: (Arc<()>, Option<Weak<Environment>>),
}

impl Subject {
    pub fn of(context: &PassContext<'_>, rays: &RayScene, bounces: u32) -> Self {
        let PassContext { view, camera, meshes, .. } = context;
        let surfaces = meshes.scene.batches.surfaces();
        let illumination = Illumination {
            scene: (view.scene, rays.changed_in),
            shown: (view.layers, view.partition),
            environment: view.environment.as_ref().map(|environment| Arc::as_ptr(environment).addr()),
            ambient: (view.ambient, view.environment_rotation),
            time: view.time.filter(|_| surfaces.iter().any(|surface| surface.stops_rays() && surface.uses(Uses::TIME))),
            bounces,
            switches: [view.shadows, view.local_shadows, view.auto_exposure.is_some()],
        };
        let mut uniform = context.view_uniform();
        uniform.time = 0.0;
        Self {
            illumination,
            camera: (rays.uniform(view, camera.origin(), camera.eye()), bytemuck::cast(uniform)),
            _held: (rays.lease.clone(), view.environment.as_ref().map(Arc::downgrade)),
        }
    }
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        self.illumination == other.illumination && self.camera == other.camera
    }
}
