//! The built-in components. [`Light`], [`Decal`], [`Animator`](crate::animation::Animator),
//! [`Fog`](crate::command::Fog) and [`Sky`](crate::asset::Sky) are components as they are.

mod appearance;
mod instanced;
mod particles;
mod post_process;
mod skeletal;

use std::sync::Arc;

pub(super) use appearance::Changes;
pub use appearance::{Appearance, Materials};
pub use instanced::InstancedMesh;
pub use particles::Particles;
pub use post_process::PostProcess;
pub use skeletal::SkeletalMesh;

use crate::{
    asset::{Decal, Light, Mesh, PointCloud, Projection},
    command::ProxyKind,
};

/// A place and nothing more, for others to attach to.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneComponent;

/// A lens, for [`World::view`](super::World::view). It looks along its -Z.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Camera {
    /// The lens.
    pub projection: Projection,
}

impl Camera {
    /// A camera with this lens.
    pub fn new(projection: Projection) -> Self {
        Self { projection }
    }
}

/// A mesh, drawn once. The default has no mesh, and so no proxy.
#[derive(Clone, Debug, Default)]
pub struct StaticMesh {
    appearance: Appearance,
}

impl StaticMesh {
    /// A mesh with one material, or one for each section.
    #[inline]
    pub fn new(mesh: &Arc<Mesh>, materials: impl Into<Materials>) -> Self {
        Self { appearance: Appearance::new(mesh, materials.into()) }
    }
}

macro_rules! deref_to_appearance {
    ($($name:ident),*) => {$(
        impl std::ops::Deref for $name {
            type Target = Appearance;

            #[inline]
            fn deref(&self) -> &Appearance {
                &self.appearance
            }
        }

        impl std::ops::DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut Appearance {
                &mut self.appearance
            }
        }
    )*};
}

deref_to_appearance!(StaticMesh, InstancedMesh, SkeletalMesh, Particles);

impl RenderState<'_> {
    #[inline]
    pub(super) fn appearance(&self) -> Option<&Appearance> {
        match self {
            Self::StaticMesh(mesh) => Some(mesh),
            Self::InstancedMesh(mesh) => Some(mesh),
            Self::SkeletalMesh(mesh) => Some(mesh),
            Self::Particles(particles) => Some(particles),
            Self::Light(_) | Self::Decal(_) | Self::Points(_) => None,
        }
    }

    #[inline]
    pub(super) fn assets(&self) -> Option<&(Arc<Mesh>, Materials)> {
        self.appearance()?.assets.as_ref()
    }

    /// The kind of proxy that it needs, if any, and what has changed since it was last asked.
    #[inline]
    pub(super) fn take_changes(&mut self) -> (Option<ProxyKind>, Changes) {
        let (kind, appearance) = match self {
            Self::StaticMesh(mesh) => (ProxyKind::StaticMesh, &mut mesh.appearance),
            Self::InstancedMesh(mesh) => (ProxyKind::InstancedMesh, &mut mesh.appearance),
            Self::SkeletalMesh(mesh) => (ProxyKind::SkeletalMesh, &mut mesh.appearance),
            Self::Particles(particles) => (ProxyKind::Emitter, &mut particles.appearance),
            Self::Decal(_) => return (Some(ProxyKind::Decal), Changes::NONE),
            Self::Points(_) => return (Some(ProxyKind::Points), Changes::NONE),
            Self::Light(_) => return (Some(ProxyKind::Light), Changes::NONE),
        };
        (appearance.assets.is_some().then_some(kind), std::mem::replace(&mut appearance.changes, Changes::NONE))
    }
}

/// What a component's proxy is made from. The world copies the values, and clears their dirty flags.
#[derive(Debug)]
#[non_exhaustive]
pub enum RenderState<'a> {
    /// A static mesh proxy.
    StaticMesh(&'a mut StaticMesh),
    /// An instanced mesh proxy.
    InstancedMesh(&'a mut InstancedMesh),
    /// A skeletal mesh proxy.
    SkeletalMesh(&'a mut SkeletalMesh),
    /// A light proxy.
    Light(Light),
    /// An emitter proxy.
    Particles(&'a mut Particles),
    /// A decal proxy.
    Decal(&'a Decal),
    /// A point cloud proxy. Any change to the component makes a new one.
    Points(&'a PointCloud),
}
