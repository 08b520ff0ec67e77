use std::sync::Arc;

use glam::Vec4;

use crate::{
    asset::{Material, Mesh},
    command::DrawOptions,
};

/// What a mesh component's setters have changed since it was last sent.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Changes(u8);

impl Changes {
    pub const NONE: Self = Self(0);
    pub const RENDER_STATE: Self = Self(1);
    pub const TINT: Self = Self(2);
    pub const POSE: Self = Self(4);
    pub const EMITTER: Self = Self(8);

    #[inline]
    pub fn has(self, changes: Self) -> bool {
        self.0 & changes.0 != 0
    }

    pub(super) fn add(&mut self, changes: Self) {
        self.0 |= changes.0;
    }
}

/// One material for all of a mesh's sections, or one for each.
#[derive(Clone, Debug)]
pub struct Materials(Held);

#[derive(Clone, Debug)]
enum Held {
    One(Arc<Material>),
    Each(Arc<[Arc<Material>]>),
}

impl Materials {
    /// The materials.
    pub fn as_slice(&self) -> &[Arc<Material>] {
        match &self.0 {
            Held::One(material) => std::slice::from_ref(material),
            Held::Each(materials) => materials,
        }
    }

    #[inline]
    pub(in crate::world) fn address(&self) -> usize {
        match &self.0 {
            Held::One(material) => Arc::as_ptr(material).addr(),
            Held::Each(materials) => Arc::as_ptr(materials).addr(),
        }
    }
}

impl From<&Arc<Material>> for Materials {
    #[inline]
    fn from(material: &Arc<Material>) -> Self {
        Self(Held::One(material.clone()))
    }
}

/// A material of its own. Components that share an `Arc` are drawn together; this one is drawn apart.
impl From<Material> for Materials {
    fn from(material: Material) -> Self {
        Self(Held::One(Arc::new(material)))
    }
}

impl From<&Arc<[Arc<Material>]>> for Materials {
    fn from(materials: &Arc<[Arc<Material>]>) -> Self {
        Self(Held::Each(materials.clone()))
    }
}

impl From<Vec<Arc<Material>>> for Materials {
    fn from(materials: Vec<Arc<Material>>) -> Self {
        Self(Held::Each(materials.into()))
    }
}

/// What the components with a mesh share, and dereference to. A tint changes the proxy in place; all else replaces it.
#[derive(Debug)]
pub struct Appearance {
    pub(in crate::world) assets: Option<(Arc<Mesh>, Materials)>,
    options: DrawOptions,
    pub(super) changes: Changes,
}

impl Appearance {
    #[inline]
    pub(super) fn new(mesh: &Arc<Mesh>, materials: Materials) -> Self {
        Self { assets: Some((mesh.clone(), materials)), ..Self::default() }
    }

    /// The mesh, if it has one.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.assets.as_ref().map(|(mesh, _)| mesh)
    }

    /// The materials; none if it has no mesh.
    pub fn materials(&self) -> &[Arc<Material>] {
        self.assets.as_ref().map_or(&[], |(_, materials)| materials.as_slice())
    }

    /// How it is drawn.
    #[inline]
    pub fn options(&self) -> &DrawOptions {
        &self.options
    }

    /// Replaces the mesh and its materials.
    pub fn set_mesh(&mut self, mesh: &Arc<Mesh>, materials: impl Into<Materials>) {
        self.assets = Some((mesh.clone(), materials.into()));
        self.changes.add(Changes::RENDER_STATE);
    }

    /// Leaves it with no mesh, and so no proxy.
    pub fn clear_mesh(&mut self) {
        self.assets = None;
    }

    /// Replaces the materials, if it has a mesh.
    pub fn set_materials(&mut self, materials: impl Into<Materials>) {
        if let Some(mesh) = self.mesh().cloned() {
            self.set_mesh(&mesh, materials);
        }
    }

    /// Sets the linear RGBA that the base colour is multiplied by.
    pub fn set_tint(&mut self, tint: Vec4) {
        self.options.tint = tint.into();
        self.changes.add(Changes::TINT);
    }

    /// Changes shadow casting, the draw distance or the levels of detail.
    pub fn options_mut(&mut self) -> &mut DrawOptions {
        self.changes.add(Changes::RENDER_STATE);
        &mut self.options
    }
}

impl Default for Appearance {
    #[inline]
    fn default() -> Self {
        Self { assets: None, options: DrawOptions::default(), changes: Changes::RENDER_STATE }
    }
}

/// A copy has never been sent, whatever it is assigned to.
impl Clone for Appearance {
    #[inline]
    fn clone(&self) -> Self {
        Self { assets: self.assets.clone(), options: self.options, changes: Changes::RENDER_STATE }
    }
}
