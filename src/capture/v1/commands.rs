//! The commands of version 1.

use super::{
    assets::{Light, Material, Mesh},
    views::*,
    wire::*,
};
use crate::{
    capture::{command as capture, error::Result, input::Input},
    command as live,
};

structs! {
    DrawOptions {
        tint: [f32; 4], draw_distance: f32, casts_shadow: Bool, layers: u8, min_lod: u8, forced_lod: Option<u8>,
    } -> live::DrawOptions = Default::default();
}

records! {
    Instance { transform: Affine, tint: Vec4 } -> live::Instance = live::Instance::new(transform).with_tint(tint);
    AddTemplate { scene: SceneId, kind: ProxyKind, mesh: MeshId, materials: Vec<MaterialId>, options: DrawOptions }
        -> capture::AddTemplate = capture::AddTemplate { scene, kind, mesh, materials, options };
}

enums! {
    ProxyKind -> live::ProxyKind { 0 StaticMesh, 1 SkeletalMesh, 2 InstancedMesh, 3 Light }
    Command -> capture::Command {
        0 ForgetAssets(Vec<u64>),
        1 CreateScene(SceneId),
        2 AddMesh(MeshId, Shared<Mesh>),
        3 AddMaterial(MaterialId, Shared<Material>),
        4 Remove(ProxyId),
        5 Templates(Vec<AddTemplate>),
        6 Add(ProxyId, u32, Affine),
        7 AddLight(ProxyId, SceneId, Light, Affine),
        8 Restyle(ProxyId, u32),
        9 Move(ProxyId, Affine),
        10 Layers(ProxyId, u8),
        11 Tint(ProxyId, [f32; 4]),
        12 Light(ProxyId, Light),
        13 Pose { proxy: ProxyId, joints: Vec<Affine>, morph_weights: Vec<f32> },
        14 Instance { proxy: ProxyId, index: u32, instance: Instance },
        15 Truncate { proxy: ProxyId, count: u32 },
        16 CreateViewport(ViewportId, PixelFormat),
        17 CloseViewport(ViewportId),
        18 DrawTo(ViewportId, View),
        19 Show(View),
        20 ReleaseMesh(MeshId),
        21 ReleaseMaterial(MaterialId),
        22 DestroyScene(SceneId),
    }
}
