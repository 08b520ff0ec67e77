//! The schema of commands. A command's fields are fixed, so new data is a new command.

use super::codec::{Encoder, Stored};
use crate::{
    capture::{
        command::{AddTemplate, Command},
        error::Result,
        input::Input,
    },
    command::*,
};

records! {
    Handle { index, generation }
    Instance { transform, tint }
    Segmentation { id, class_id }
}

structs! {
    DrawOptions {
        1 tint = [1.0; 4], 2 draw_distance = f32::INFINITY, 3 casts_shadow = true, 4 layers = 1, 5 min_lod = 0,
        6 forced_lod = None, 7 is_ghost = false, 8 cut_groups = 1,
    }
    TextureRegion { 1 origin, 2 size, 3 rgba }
    AddTemplate { 1 scene, 2 kind, 3 mesh, 4 materials, 5 options }
}

conversions! {
    SceneId as Handle: |id| id.0, SceneId;
    MeshId as Handle: |id| id.0, MeshId;
    MaterialId as Handle: |id| id.0, MaterialId;
    ProxyId as Handle: |id| id.0, ProxyId;
    ViewportId as Handle: |id| id.0, ViewportId;
}

enums! {
    ProxyKind { 0 StaticMesh, 1 SkeletalMesh, 2 InstancedMesh, 3 Light, 4 Emitter, 5 Decal, 6 Points, 7 Labels }
    Command {
        0 ForgetAssets(numbers),
        1 CreateScene(scene),
        2 AddMesh(id, mesh),
        3 AddMaterial(id, material),
        4 Remove(proxy),
        5 Templates(templates),
        6 Add(proxy, template, transform),
        7 AddLight(proxy, scene, light, transform),
        8 Restyle(proxy, template),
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
        23 Draw(view),
        24 Read(view, ids),
        25 UpdateMaterial(material, values),
        26 UpdateTexture(texture, region),
        27 UpdateMesh(mesh, vertices),
        28 Origin(proxy, origin),
        29 Time(scene, seconds),
        30 TextureSource(texture, viewport),
        31 InstanceData { proxy, index, data },
        32 AddDecal(proxy, scene, decal, transform),
        33 Decal(proxy, decal),
        34 Emitter(proxy, emitter),
        35 SpawnHistory(proxy, history),
        36 Burst { proxy, count },
        37 Partition { proxy, partition },
        38 Segmentation(proxy, segmentation),
        39 ReadSensors(view, read),
        40 AddUnbatched(proxy, scene, kind, transform),
        41 PointStyle(proxy, style),
        42 AppendPoints(proxy, points),
        43 Text(proxy, labels),
        44 UpdateLods(mesh, lods),
    }
}
