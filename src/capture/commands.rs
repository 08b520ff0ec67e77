//! The schema of commands: the writer's calls, not the packet's columns. Handles are those of the recorded program.

use std::sync::Arc;

use glam::Affine3;

use super::codec::{Decoder, Encoder, Result, Stored};
use crate::{
    asset::{Light, Material, Mesh},
    command::*,
};

/// What a group of adds has in common.
pub(super) struct Look {
    pub scene: SceneId,
    pub kind: ProxyKind,
    pub mesh: MeshId,
    pub materials: Vec<MaterialId>,
    pub options: DrawOptions,
}

/// A `u32` beside a proxy is an index into the chunk's looks, unless it is named.
pub(super) enum Command {
    ForgetAssets(Vec<u64>),
    CreateScene(SceneId),
    AddMesh(MeshId, Arc<Mesh>),
    AddMaterial(MaterialId, Arc<Material>),
    Remove(ProxyId),
    Looks(Vec<Look>),
    Add(ProxyId, u32, Affine3),
    AddLight(ProxyId, SceneId, Light, Affine3),
    Restyle(ProxyId, u32),
    Move(ProxyId, Affine3),
    Layers(ProxyId, u8),
    Tint(ProxyId, [f32; 4]),
    Light(ProxyId, Light),
    Pose {
        proxy: ProxyId,
        joints: Vec<Affine3>,
        morph_weights: Vec<f32>,
    },
    Instance {
        proxy: ProxyId,
        index: u32,
        instance: Instance,
    },
    Truncate {
        proxy: ProxyId,
        count: u32,
    },
    CreateViewport(ViewportId, PixelFormat),
    CloseViewport(ViewportId),
    DrawTo(ViewportId, View),
    /// The frame's picture. What follows it belongs to the next frame.
    Show(View),
    ReleaseMesh(MeshId),
    ReleaseMaterial(MaterialId),
    DestroyScene(SceneId),
}

structs! {
    Handle { index, generation }
    DrawOptions { tint, draw_distance, casts_shadow, layers, min_lod, forced_lod }
    Instance { transform, tint }
    Look { scene, kind, mesh, materials, options }
}

conversions! {
    SceneId as Handle: |id| id.0, SceneId;
    MeshId as Handle: |id| id.0, MeshId;
    MaterialId as Handle: |id| id.0, MaterialId;
    ProxyId as Handle: |id| id.0, ProxyId;
    ViewportId as Handle: |id| id.0, ViewportId;
}

enums! {
    ProxyKind { 0 StaticMesh, 1 SkeletalMesh, 2 InstancedMesh, 3 Light }
    Command {
        0 ForgetAssets(numbers),
        1 CreateScene(scene),
        2 AddMesh(id, mesh),
        3 AddMaterial(id, material),
        4 Remove(proxy),
        5 Looks(looks),
        6 Add(proxy, look, transform),
        7 AddLight(proxy, scene, light, transform),
        8 Restyle(proxy, look),
        9 Move(proxy, transform),
        10 Layers(proxy, layers),
        11 Tint(proxy, tint),
        12 Light(proxy, light),
        13 Pose { proxy, joints, morph_weights },
        14 Instance { proxy, index, instance },
        15 Truncate { proxy, count },
        16 CreateViewport(viewport, format),
        17 CloseViewport(viewport),
        18 DrawTo(viewport, view),
        19 Show(view),
        20 ReleaseMesh(mesh),
        21 ReleaseMaterial(material),
        22 DestroyScene(scene),
    }
}
