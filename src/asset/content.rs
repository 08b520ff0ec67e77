//! The one rule for what each part of a model becomes, in a scene of objects, a world or a map.

use std::sync::Arc;

use super::{Decal, Emitter, Light, MeshPart, Model, Part, PartKind, PointCloud, Projection, TextLabel};

/// The kind of proxy or component that a part becomes, with all that it needs.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    StaticMesh(MeshPart),
    /// With the morph weights that its node has at rest.
    SkeletalMesh(MeshPart, Vec<f32>),
    InstancedMesh(MeshPart),
    Light(Light),
    Camera(Projection),
    /// With the mesh of each particle.
    Emitter(MeshPart, Box<Emitter>),
    Decal(Box<Decal>),
    Points(PointCloud),
    /// Only a scene of objects has these.
    Text(Arc<[TextLabel]>),
}

impl Content {
    pub fn mesh(&self) -> Option<&MeshPart> {
        match self {
            Self::StaticMesh(part)
            | Self::SkeletalMesh(part, _)
            | Self::InstancedMesh(part)
            | Self::Emitter(part, _) => Some(part),
            Self::Light(_) | Self::Camera(_) | Self::Decal(_) | Self::Points(_) | Self::Text(_) => None,
        }
    }

    pub fn mesh_mut(&mut self) -> Option<&mut MeshPart> {
        match self {
            Self::StaticMesh(part)
            | Self::SkeletalMesh(part, _)
            | Self::InstancedMesh(part)
            | Self::Emitter(part, _) => Some(part),
            Self::Light(_) | Self::Camera(_) | Self::Decal(_) | Self::Points(_) | Self::Text(_) => None,
        }
    }

    /// Whether its node's transform places it. A skinned mesh is placed by its joints alone.
    pub fn follows_node(&self) -> bool {
        !matches!(self, Self::SkeletalMesh(MeshPart { skin: Some(_), .. }, _))
    }
}

impl Model {
    /// Without an animator, morph weights never change, so a mesh whose weights are all zero stays static.
    pub(crate) fn content_of(&self, part: &Part, has_animator: bool) -> Content {
        match &part.kind {
            PartKind::Light(light) => Content::Light(*light),
            PartKind::Points(cloud) => Content::Points(cloud.clone()),
            PartKind::Camera(camera) => {
                Content::Camera(self.cameras.get(*camera).map(|(_, lens)| *lens).unwrap_or_default())
            }
            PartKind::Mesh(mesh) if !mesh.instances.is_empty() => Content::InstancedMesh(mesh.clone()),
            PartKind::Mesh(mesh) => {
                let weights = self.skeleton.nodes().get(part.node).map_or(&[][..], |node| &node.morph_weights);
                let may_have_weights = has_animator || weights.iter().any(|&weight| weight != 0.0);
                if mesh.skin.is_some() || (may_have_weights && !mesh.mesh.data().morph_targets.is_empty()) {
                    Content::SkeletalMesh(mesh.clone(), weights.into())
                } else {
                    Content::StaticMesh(mesh.clone())
                }
            }
        }
    }
}
