//! What a capture of any version is read into: the writer's calls. Handles are those of the recorded program.

use std::sync::Arc;

use glam::{Affine3, DVec3, Vec4};

use crate::{
    asset::{Decal, Emitter, Light, Lods, Material, Mesh, PointStyle, Points, TextLabel, Texture, Vertices},
    command::*,
};

/// What a group of adds has in common: a packet's template.
pub(super) struct AddTemplate {
    pub scene: SceneId,
    pub kind: ProxyKind,
    pub mesh: MeshId,
    pub materials: Vec<MaterialId>,
    pub options: DrawOptions,
}

/// A `u32` beside a proxy is an index into the chunk's templates, unless it is named.
pub(super) enum Command {
    ForgetAssets(Vec<u64>),
    CreateScene(SceneId),
    AddMesh(MeshId, Arc<Mesh>),
    AddMaterial(MaterialId, Arc<Material>),
    Remove(ProxyId),
    Templates(Vec<AddTemplate>),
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
    /// The window's view, if that is not the frame's picture.
    Draw(View),
    /// A read besides the frame's picture: of pixels, or with a region, of ids.
    Read(View, Option<Region>),
    /// The material, and its new values.
    UpdateMaterial(Arc<Material>, Box<Material>),
    UpdateTexture(Arc<Texture>, TextureRegion),
    UpdateMesh(Arc<Mesh>, Arc<Vertices>),
    Origin(ProxyId, DVec3),
    Time(SceneId, f64),
    TextureSource(Arc<Texture>, Option<ViewportId>),
    InstanceData {
        proxy: ProxyId,
        index: u32,
        data: Vec4,
    },
    AddDecal(ProxyId, SceneId, Decal, Affine3),
    Decal(ProxyId, Decal),
    Emitter(ProxyId, Arc<Emitter>),
    SpawnHistory(ProxyId, Box<SpawnHistory>),
    Burst {
        proxy: ProxyId,
        count: u32,
    },
    Partition {
        proxy: ProxyId,
        partition: u32,
    },
    Segmentation(ProxyId, Segmentation),
    ReadSensors(View, Arc<SensorRead>),
    AddUnbatched(ProxyId, SceneId, ProxyKind, Affine3),
    PointStyle(ProxyId, PointStyle),
    AppendPoints(ProxyId, Arc<Points>),
    Text(ProxyId, Vec<TextLabel>),
    UpdateLods(Arc<Mesh>, Arc<Lods>),
}
