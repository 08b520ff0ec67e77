//! A file's own lights. glTF says nothing of shadows or exposure, so the program has to judge both.

use proscenium::{
    animation::{Animator, posed_bounds},
    asset::{AlphaMode, Light, LightShape, MeshPart, Model, Part, PartKind, Section, Shadow, Topology},
    glam::{Affine3A, Vec3},
};

/// A bulb reaches no farther from its light than this share of the model's radius.
const LARGEST_BULB: f32 = 0.25;
/// Nor farther than this many metres, unless it glows all over: a room shuts its light in too.
const LARGEST_DULL_BULB: f32 = 0.5;
/// At an exposure of 1, this many lux turn all but the darkest colours white.
const GLARING_LUX: f32 = 50.0;

/// Makes every light cast shadows, except of the bulb that it is in.
pub fn add_shadows(model: &mut Model) {
    let animator = Animator::new(&model.skeleton);
    let place_of = |part: &Part| animator.model_from_node(part.node).unwrap_or_default();
    let is_local = |part: &Part| matches!(part.kind, PartKind::Light(light) if light.shape != LightShape::Directional);
    let has_local = model.scenes.iter().flat_map(|scene| &scene.parts).any(is_local);
    let most = if has_local { posed_bounds(model, &animator).radius() * LARGEST_BULB } else { 0.0 };
    for scene in &mut model.scenes {
        let meshes: Vec<_> = (scene.parts.iter().filter(|_| has_local))
            .filter_map(|part| if let PartKind::Mesh(mesh) = &part.kind { Some((mesh, place_of(part))) } else { None })
            .flat_map(|(mesh, place)| {
                let instances = if mesh.instances.is_empty() { &[Affine3A::IDENTITY] } else { &mesh.instances[..] };
                instances.iter().map(move |&instance| (mesh, place * instance))
            })
            .map(|(mesh, place)| (mesh, place, place.inverse()))
            .collect();
        let bulb_around = |light: Vec3| {
            let around = meshes.iter().filter(|(part, _, mesh_from_model)| {
                let (bounds, light) = (part.mesh.bounds(), mesh_from_model.transform_point3(light));
                light.clamp(bounds.min, bounds.max) == light
            });
            around.map(|&(part, place, _)| bulb_reach(part, place, light, most)).fold(0.0, f32::max)
        };
        let nears: Vec<_> = (scene.parts.iter())
            .map(|part| if is_local(part) { bulb_around(place_of(part).translation.into()) } else { 0.0 })
            .collect();
        for (part, near) in scene.parts.iter_mut().zip(nears) {
            if let PartKind::Light(light) = &mut part.kind {
                light.shadow.insert(Shadow::default()).near = near;
            }
        }
    }
}

/// How far from a light a mesh's bulb reaches; 0 if it has none. A bulb is a small shell that shuts the light in, or
/// that glows and nearly does. One section may hold many, as a chandelier's does.
fn bulb_reach(part: &MeshPart, model_from_mesh: Affine3A, light: Vec3, most: f32) -> f32 {
    // Off the axes, so that no ray runs along an edge of a box.
    let ways = [Vec3::new(1.0, 0.11, 0.23), Vec3::new(-0.19, 1.0, 0.07), Vec3::new(0.13, -0.17, 1.0)];
    let data = part.mesh.data();
    let reach_of = |(index, section): (usize, &Section)| {
        let material = part.materials.get(index).or(part.materials.first())?;
        if section.topology != Topology::Triangles || material.alpha_mode == AlphaMode::Blend {
            return None;
        }
        let glows = material.emissive != Vec3::ZERO;
        let most = if glows && material.emissive_texture.is_none() { most } else { most.min(LARGEST_DULL_BULB) };
        let from_light = |corner: u32| model_from_mesh.transform_point3(data.positions[corner as usize]) - light;
        let triangles = data.indices[section.indices.start as usize..section.indices.end as usize].as_chunks().0;
        let near: Vec<_> =
            triangles.iter().map(|corners| corners.map(from_light)).filter(|one| reach(one) <= most).collect();
        let first_met = |way| near.iter().filter(|one| is_towards(one, way)).map(reach).reduce(f32::min);
        let met: Vec<_> = ways.into_iter().flat_map(|way| [way, -way]).filter_map(first_met).collect();
        // The rest of the shell is not much farther than what the rays have met.
        let shell = met.iter().copied().fold(0.0, f32::max) * 2.0;
        let is_bulb = met.len() >= if glows { 4 } else { 6 };
        is_bulb.then(|| near.iter().map(reach).filter(|&reach| reach <= shell).fold(0.0, f32::max) * 1.01)
    };
    data.sections.iter().enumerate().filter_map(reach_of).fold(0.0, f32::max)
}

/// The distance of a triangle's farthest corner from the origin.
fn reach(triangle: &[Vec3; 3]) -> f32 {
    triangle.iter().map(|corner| corner.length()).fold(0.0, f32::max)
}

/// Whether a ray from the origin meets a triangle.
fn is_towards([a, b, c]: &[Vec3; 3], way: Vec3) -> bool {
    let winding = a.dot(b.cross(*c));
    winding != 0.0 && [a.cross(*b), b.cross(*c), c.cross(*a)].iter().all(|side| side.dot(way) * winding.signum() >= 0.0)
}

/// A warning, if the lights are of a real strength that this exposure turns all white.
pub fn glare(model: &Model, exposure: f32) -> Option<String> {
    let lights = || {
        model
            .parts()
            .iter()
            .filter_map(|part| if let PartKind::Light(light) = part.kind { Some((part.node, light)) } else { None })
    };
    lights().next()?;
    let animator = Animator::new(&model.skeleton);
    let bounds = posed_bounds(model, &animator);
    let lux_of = |(node, light): (usize, Light)| {
        let distance =
            bounds.center().distance(animator.model_from_node(node)?.translation.into()).max(bounds.radius() / 2.0);
        let falloff = match light.shape {
            LightShape::Directional => 1.0,
            _ if distance >= light.range => 0.0,
            _ => distance.powi(-2),
        };
        Some(light.intensity * light.color.max_element() * falloff)
    };
    let lux = lights().filter_map(lux_of).fold(0.0, f32::max);
    (lux.is_finite() && lux * exposure > GLARING_LUX).then(|| {
        format!(
            "its lights give about {lux:.0} lux, which turns it white: try --exposure {:.1e}",
            std::f32::consts::PI / lux
        )
    })
}
