//! Nodes, and what stands at them.

use std::{f32::consts::FRAC_PI_4, sync::Arc};

use glam::{Affine3A, DVec3, Mat4, Quat, Vec3, Vec4};

use super::{Fault, Result, document::Document, error::look_up, json, limits, mend, origin::Site};
use crate::asset::{Light, MeshPart, Model, ModelScene, Node, Part, PartKind, Projection, Skeleton, Skin, Transform};

/// Rounding of a mesh's place by this share of its radius is warned of.
const VISIBLE_ROUNDING: f64 = 0.02;

/// How far a model was moved.
#[derive(Default)]
pub(super) struct Recentered {
    pub origin: DVec3,
    /// What was added to each node's translation. Empty if nothing was.
    pub shifts: Vec<DVec3>,
}

pub(super) fn convert(
    document: &Document<'_>,
    meshes: &[Option<MeshPart>],
    recenters: bool,
) -> Result<(Model, Recentered)> {
    let json = &document.json;
    let skeleton = skeleton(document, meshes)?;
    limits::check_depth(&skeleton, document.limits)?;
    let (skeleton, recentered) = recenter(document, skeleton, meshes, recenters)?;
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
    let mut shown = json.scene.unwrap_or(0);
    if shown >= scenes.len() {
        document.warn(format!("scene: there is no scenes[{shown}]; the first is shown"));
        shown = 0;
    }
    if !scenes[shown].parts.iter().any(|part| matches!(part.kind, PartKind::Mesh(_))) {
        document.warn("the scene has nothing to draw".into());
    }
    let cameras = json
        .cameras
        .iter()
        .enumerate()
        .map(|(index, camera)| (camera.name.clone().unwrap_or_default(), lens(document, index, camera)));
    let variants = json.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect();
    let model =
        Model { scenes, scene: shown, cameras: cameras.collect(), variants, ..Model::new(skeleton, Vec::new()) };
    Ok((model, recentered))
}

fn recenter(
    document: &Document<'_>,
    skeleton: Arc<Skeleton>,
    meshes: &[Option<MeshPart>],
    recenters: bool,
) -> Result<(Arc<Skeleton>, Recentered)> {
    let json = &document.json;
    let Some(site) = Site::of(json, &skeleton, meshes) else { return Ok((skeleton, Recentered::default())) };
    if !(recenters && site.can_recenter) {
        let (distance, step) = (site.origin.length(), site.origin.length() * f64::from(f32::EPSILON));
        if step > site.radius * VISIBLE_ROUNDING {
            document.warn(format!(
                "most of it stands {:.0} km from the origin, where places are rounded by up to {step:.2} m",
                distance / 1000.0
            ));
        }
        return Ok((skeleton, Recentered::default()));
    }
    let (shifts, mut nodes) = (site.shifts(json, &skeleton), skeleton.nodes().to_vec());
    for ((node, source), shift) in nodes.iter_mut().zip(&json.nodes).zip(&shifts) {
        node.rest.translation = (source.parent_from_node().translation + shift).as_vec3();
    }
    let skeleton = Skeleton::new(nodes).map_err(|error| Fault::at("nodes", error))?;
    Ok((skeleton, Recentered { origin: site.origin, shifts }))
}

fn skeleton(document: &Document<'_>, meshes: &[Option<MeshPart>]) -> Result<Arc<Skeleton>> {
    let json = &document.json;
    let mut nodes = Vec::with_capacity(json.nodes.len());
    for (index, source) in json.nodes.iter().enumerate() {
        let mut node = Node::new(source.name.clone().unwrap_or_default(), None, rest_transform(source));
        node.is_hidden = source.extensions.visibility.visible == Some(false);
        if !Affine3A::from(node.rest).is_finite() {
            return Err(Fault::at(format_args!("nodes[{index}]"), "its transform is not finite"));
        }
        if source.matrix().is_some_and(|matrix| !node.rest.is_all_of(matrix.as_mat4())) {
            document.warn(format!("nodes[{index}]: its matrix has shear or perspective, which is left out"));
        }
        if source.matrix().is_some_and(|matrix| source.contradicts(matrix)) {
            document
                .warn(format!("nodes[{index}]: it has a matrix, so its translation, rotation and scale are ignored"));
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
    match node.matrix() {
        Some(matrix) => Affine3A::from_mat4(matrix.as_mat4()).into(),
        None => Transform {
            translation: DVec3::from(node.translation).as_vec3(),
            rotation: unit_rotation(node.rotation.map(|part| part as f32).into()),
            scale: node.scale.map_or(Vec3::ONE, |scale| DVec3::from(scale).as_vec3()),
        },
    }
}

fn convert_skin(document: &Document<'_>, index: usize, skin: &json::Skin) -> Result<Arc<Skin>> {
    let place = format!("skins[{index}]");
    skin.joints.iter().try_for_each(|&joint| look_up(&document.json.nodes, "nodes", joint, &place).map(drop))?;
    let mut matrices = match skin.inverse_bind_matrices {
        Some(accessor) => document.read(accessor, &place)?,
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    if matrices.len() < skin.joints.len() {
        return Err(Fault::at(
            place,
            format_args!("it has {} joints and {} inverse bind matrices", skin.joints.len(), matrices.len()),
        ));
    }
    if mend::replace_non_finite(&mut matrices, Mat4::IDENTITY) {
        document.warn(format!("{place}: inverse bind matrices that are not finite are taken for the identity"));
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
        if node.skin.is_some() && needed == 0 {
            document.warn(format!("{place}: it has a skin, and its mesh has no joint weights; it is drawn unskinned"));
        }
        part.instances = instances(document, &node.extensions.instancing.attributes, &place)?;
        let radius = part.mesh.bounds().radius();
        let is_rounded = |one: &Affine3A| {
            let size = radius * one.matrix3.x_axis.length();
            size > 0.0 && one.translation.length() * f32::EPSILON > size * VISIBLE_ROUNDING as f32
        };
        if part.instances.iter().any(is_rounded) {
            document.warn(format!("{place}: its instances stand so far out that their places are visibly rounded"));
        }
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
    let mut instances: Vec<_> = (0..count).map(|i| Affine3A::from(instance(i))).collect();
    // Scaled to nothing rather than dropped, so that the others keep their indices.
    let broken =
        instances.iter_mut().filter(|instance| !instance.is_finite()).map(|instance| *instance = Affine3A::ZERO);
    if broken.count() > 0 {
        document.warn(format!("{place}: instances that are not finite are not drawn"));
    }
    for name in attributes.keys().filter(|name| !["TRANSLATION", "ROTATION", "SCALE"].contains(&name.as_str())) {
        document.warn(format!("{place}: its instances' {name} is ignored"));
    }
    Ok(instances)
}

pub(super) fn convert_light(light: &json::Light) -> Result<Light, &str> {
    let (color, intensity) = (light.color.map_or(Vec3::ONE, Vec3::from), light.intensity.unwrap_or(1.0));
    let converted = match light.r#type.to_lowercase().as_str() {
        "point" => Light::point(color, intensity),
        "spot" => {
            Light::spot(color, intensity, light.spot.inner_cone_angle, light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4))
        }
        "directional" => Light::directional(color, intensity),
        _ => return Err(&light.r#type),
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
