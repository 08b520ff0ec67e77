//! Nodes, and what stands at them.

use std::{f32::consts::FRAC_PI_4, sync::Arc};

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::{Fault, Result, document::Document, error::look_up, json, limits};
use crate::asset::{Light, MeshPart, Model, ModelScene, Node, Part, PartKind, Projection, Skeleton, Skin, Transform};

pub(super) fn convert(document: &Document<'_>, meshes: &[Option<MeshPart>]) -> Result<Model> {
    let json = &document.json;
    let skeleton = skeleton(json, meshes)?;
    limits::check_depth(&skeleton, document.limits)?;
    let skins: Vec<_> = json
        .skins
        .iter()
        .enumerate()
        .map(|(index, skin)| convert_skin(document, index, skin))
        .collect::<Result<_>>()?;
    let kinds: Vec<_> =
        (0..json.nodes.len()).map(|node| parts_at(document, node, meshes, &skins)).collect::<Result<_>>()?;

    let scene = |name: &Option<String>, roots: &[usize]| {
        let (mut parts, mut is_seen, mut stack) =
            (Vec::new(), vec![false; kinds.len()], Vec::from_iter(roots.iter().rev().copied()));
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_seen[node], true) {
                parts.extend(kinds[node].iter().map(|kind| Part { node, kind: kind.clone() }));
                stack.extend(json.nodes[node].children.iter().rev());
            }
        }
        ModelScene { name: name.clone().unwrap_or_default(), parts }
    };
    let mut scenes = Vec::new();
    for (index, source) in json.scenes.iter().enumerate() {
        source
            .nodes
            .iter()
            .try_for_each(|&node| look_up(&json.nodes, "nodes", node, format_args!("scenes[{index}]")).map(drop))?;
        scenes.push(scene(&source.name, &source.nodes));
    }
    if scenes.is_empty() {
        let roots = (0..kinds.len()).filter(|&node| skeleton.nodes()[node].parent.is_none());
        scenes.push(scene(&None, &roots.collect::<Vec<_>>()));
    }
    let shown = json.scene.unwrap_or(0);
    if !look_up(&scenes, "scenes", shown, "scene")?.parts.iter().any(|part| matches!(part.kind, PartKind::Mesh(_))) {
        document.warn("the scene has nothing to draw".into());
    }
    let cameras = json
        .cameras
        .iter()
        .enumerate()
        .map(|(index, camera)| (camera.name.clone().unwrap_or_default(), lens(document, index, camera)));
    let variants = json.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect();
    Ok(Model { scenes, scene: shown, cameras: cameras.collect(), variants, ..Model::new(skeleton, Vec::new()) })
}

fn skeleton(json: &json::Root, meshes: &[Option<MeshPart>]) -> Result<Arc<Skeleton>> {
    let mut nodes = Vec::with_capacity(json.nodes.len());
    for (index, source) in json.nodes.iter().enumerate() {
        let mut node = Node::new(source.name.clone().unwrap_or_default(), None, rest_transform(source));
        node.is_hidden = source.extensions.visibility.visible == Some(false);
        if !Affine3A::from(node.rest).is_finite() {
            return Err(Fault::at(format_args!("nodes[{index}]"), "its transform is not finite"));
        }
        if let Some(mesh) = source.mesh {
            let part = look_up(meshes, "meshes", mesh, format_args!("nodes[{index}]"))?;
            node.morph_weights =
                if source.weights.is_empty() { &json.meshes[mesh].weights } else { &source.weights }.clone();
            node.morph_weights.resize(part.as_ref().map_or(0, |part| part.mesh.data().morph_targets.len()), 0.0);
        }
        nodes.push(node);
    }
    for (parent, source) in json.nodes.iter().enumerate() {
        for &child in &source.children {
            look_up(&nodes, "nodes", child, format_args!("nodes[{parent}]"))?;
            if let Some(other) = nodes[child].parent.replace(parent).filter(|&other| other != parent) {
                return Err(Fault::at(
                    format_args!("nodes[{child}]"),
                    format_args!("it is a child of both nodes[{other}] and nodes[{parent}]"),
                ));
            }
        }
    }
    Skeleton::new(nodes).map_err(|error| Fault::at("nodes", error))
}

fn unit_rotation(rotation: Vec4) -> Quat {
    Quat::from_vec4(rotation.normalize_or(Vec4::W))
}

fn rest_transform(node: &json::Node) -> Transform {
    match node.matrix.map(|matrix| Mat4::from_cols_array(&matrix)).filter(|matrix| *matrix != Mat4::IDENTITY) {
        Some(matrix) => Affine3A::from_mat4(matrix).into(),
        None => Transform {
            translation: node.translation.into(),
            rotation: unit_rotation(node.rotation.into()),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}

fn convert_skin(document: &Document<'_>, index: usize, skin: &json::Skin) -> Result<Arc<Skin>> {
    let place = format!("skins[{index}]");
    skin.joints.iter().try_for_each(|&joint| look_up(&document.json.nodes, "nodes", joint, &place).map(drop))?;
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => document.read(accessor, &place)?,
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    if matrices.len() < skin.joints.len() {
        return Err(Fault::at(
            place,
            format_args!("it has {} joints and {} inverse bind matrices", skin.joints.len(), matrices.len()),
        ));
    }
    Ok(Skin::new(skin.joints.iter().copied().zip(matrices.into_iter().map(Affine3A::from_mat4))))
}

fn parts_at(
    document: &Document<'_>,
    index: usize,
    meshes: &[Option<MeshPart>],
    skins: &[Arc<Skin>],
) -> Result<Vec<PartKind>> {
    let (json, node, place) = (&document.json, &document.json.nodes[index], format!("nodes[{index}]"));
    let mut parts = Vec::new();
    if let Some(mut part) = node.mesh.and_then(|mesh| meshes[mesh].clone()) {
        let needed = part.mesh.joint_count();
        part.skin =
            node.skin.map(|skin| look_up(skins, "skins", skin, &place)).transpose()?.filter(|_| needed > 0).cloned();
        if let Some(joints) = part.skin.as_ref().map(|skin| skin.joints().len()).filter(|&joints| joints < needed) {
            return Err(Fault::at(
                place,
                format_args!("its mesh uses joint {}, and its skin has only {joints}", needed - 1),
            ));
        }
        part.instances = instances(document, &node.extensions.instancing.attributes, &place)?;
        if !part.instances.is_empty()
            && (part.skin.take().is_some() || !node.weights.is_empty() || !part.mesh.data().morph_targets.is_empty())
        {
            document.warn(format!("{place}: its instances are drawn without skin or morph targets"));
        }
        parts.push(PartKind::Mesh(part));
    }
    if let Some(light) = node.extensions.light.light {
        match convert_light(look_up(&json.extensions.lights.lights, "lights", light, &place)?) {
            Ok(light) => parts.push(PartKind::Light(light)),
            Err(kind) => document.warn(format!("lights[{light}]: {kind:?} is not a type of light; it is skipped")),
        }
    }
    if let Some(camera) = node.camera {
        look_up(&json.cameras, "cameras", camera, &place)?;
        parts.push(PartKind::Camera(camera));
    }
    Ok(parts)
}

fn instances(document: &Document<'_>, attributes: &json::Attributes, place: &str) -> Result<Vec<Affine3A>> {
    let read_vectors =
        |name| attributes.get(name).map_or(Ok(Vec::new()), |&accessor| document.read::<Vec3>(accessor, place));
    let (translations, scales) = (read_vectors("TRANSLATION")?, read_vectors("SCALE")?);
    let rotations =
        attributes.get("ROTATION").map_or(Ok(Vec::new()), |&accessor| document.read::<Vec4>(accessor, place))?;
    let counts = [translations.len(), rotations.len(), scales.len()];
    let count = counts.into_iter().max().unwrap_or(0);
    if counts.iter().any(|&other| other != 0 && other != count) {
        return Err(Fault::at(place, "the attributes of its instances differ in length"));
    }
    let instance = |i: usize| Transform {
        translation: translations.get(i).copied().unwrap_or(Vec3::ZERO),
        rotation: rotations.get(i).map_or(Quat::IDENTITY, |&rotation| unit_rotation(rotation)),
        scale: scales.get(i).copied().unwrap_or(Vec3::ONE),
    };
    Ok((0..count).map(|i| instance(i).into()).collect())
}

pub(super) fn convert_light(light: &json::Light) -> Result<Light, &str> {
    let (color, intensity) = (light.color.map_or(Vec3::ONE, Vec3::from), light.intensity.unwrap_or(1.0));
    let converted = match light.r#type.as_str() {
        "point" => Light::point(color, intensity),
        "spot" => {
            Light::spot(color, intensity, light.spot.inner_cone_angle, light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4))
        }
        "directional" => Light::directional(color, intensity),
        other => return Err(other),
    };
    Ok(converted.with_range(light.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY)))
}

fn lens(document: &Document<'_>, index: usize, camera: &json::Camera) -> Projection {
    let far = |lens: &json::Lens| lens.zfar.unwrap_or(f32::INFINITY);
    let perspective = camera.perspective.as_ref().map(|lens| Projection::Perspective {
        vertical_fov: lens.yfov,
        near: lens.znear,
        far: far(lens),
    });
    let orthographic = camera.orthographic.as_ref().map(|lens| Projection::Orthographic {
        height: lens.ymag.abs() * 2.0,
        near: lens.znear,
        far: far(lens),
    });
    perspective.or(orthographic).filter(Projection::is_valid).unwrap_or_else(|| {
        document.warn(format!("cameras[{index}]: its lens is not valid; a default one is used"));
        Projection::default()
    })
}
