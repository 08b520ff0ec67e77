//! A scene's point clouds and sets of labels. They have no instances, and each kind has a pass of its own.

use std::sync::Arc;

use glam::{Affine3A, Vec4};
use slab::Slab;

use super::{cloud::Cloud, is_shown_in};
use crate::{
    asset::TextLabel,
    command::{ProxyId, Segmentation},
    render::geometry::Origin,
};

/// What the instances of other proxies hold.
pub struct Placement {
    pub id: ProxyId,
    pub(super) transform: Affine3A,
    pub(super) origin: Origin,
    pub(super) partition: u32,
    pub layers: u8,
    pub tint: Vec4,
    pub segmentation: Segmentation,
}

impl Placement {
    pub fn is_shown(&self, layers: u8, partition: u32) -> bool {
        self.layers & layers != 0 && is_shown_in(partition, self.partition)
    }

    /// Its transform, measured from a view's origin.
    pub fn transform_from(&self, view: &Origin) -> Affine3A {
        Affine3A { translation: self.transform.translation + self.origin.minus(view), ..self.transform }
    }
}

pub(super) enum Content {
    Cloud(Box<Cloud>),
    Text(Arc<[TextLabel]>),
}

#[derive(Default)]
pub struct Unbatched(pub(super) Slab<(Placement, Content)>);

impl Unbatched {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_clouds(&self) -> bool {
        self.clouds().next().is_some()
    }

    pub fn clouds(&self) -> impl Iterator<Item = &Cloud> {
        self.0
            .iter()
            .filter_map(|(_, (_, content))| if let Content::Cloud(cloud) = content { Some(&**cloud) } else { None })
    }

    pub fn clouds_mut(&mut self) -> impl Iterator<Item = (&Placement, &mut Cloud)> {
        self.0.iter_mut().filter_map(|(_, (placement, content))| match content {
            Content::Cloud(cloud) => Some((&*placement, &mut **cloud)),
            Content::Text(_) => None,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Placement, &[TextLabel])> {
        self.0.iter().filter_map(|(_, (placement, content))| match content {
            Content::Text(labels) => Some((placement, &**labels)),
            Content::Cloud(_) => None,
        })
    }
}
