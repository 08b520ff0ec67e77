// Group 2: a glTF metallic-roughness material, and the surface that it makes at a fragment.

override BLENDED: bool = false;
// Whether it is a ghost of an opaque material, whose own alpha means nothing.
override IGNORES_ALPHA: bool = false;

// Twin of `Factors` and `TextureTransforms` in `resources/material_uniform.rs`.
struct Material {
    base_color: vec4<f32>,
    emissive: vec3<f32>,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    // Zero without a normal texture.
    normal_scale: f32,
    occlusion_strength: f32,
    stroke_width: f32,
    depth_fade: f32,
    layers: Layers,
    // Core glTF's five textures, the five shared ones of `material/layers.wgsl`, and two for its stand-ins.
    placements: array<Placement, 12>,
    // For each texture of a layer, which of the shared ones it is.
    shared_indices: array<vec4<u32>, 4>,
    // Of a user's shader.
    @align(16) params: HookParams,
}

// Picks a UV set and transforms it in one step: each row is dotted with both sets.
struct Placement {
    u: vec4<f32>,
    v: vec4<f32>,
    offset: vec4<f32>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_color_texture: texture_2d<f32>;
@group(2) @binding(2) var base_color_sampler: sampler;
@group(2) @binding(3) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(4) var metallic_roughness_sampler: sampler;
@group(2) @binding(5) var normal_texture: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_texture: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;

fn place_uv(placement: Placement, uvs: vec4<f32>) -> vec2<f32> {
    return vec2(dot(placement.u, uvs), dot(placement.v, uvs)) + placement.offset.xy;
}

fn sample_placed(picture: texture_2d<f32>, picture_sampler: sampler, placement: i32, uvs: vec4<f32>) -> vec4<f32> {
    return textureSample(picture, picture_sampler, place_uv(material.placements[placement], uvs));
}

fn sample_base_color(uvs: vec4<f32>) -> vec4<f32> {
    return with_own_alpha(sample_placed(base_color_texture, base_color_sampler, 0, uvs));
}

fn with_own_alpha(color: vec4<f32>) -> vec4<f32> {
    return vec4(color.rgb, select(color.a, 1.0, IGNORES_ALPHA));
}

fn direction_to_eye(position: vec3<f32>) -> vec3<f32> {
    return select(-view.forward, normalize_or_zero(-position), view.perspective > 0.0);
}

// On the side that is seen. A zero normal asks for flat shading.
fn seen_normal(position: vec3<f32>, vertex_normal: vec3<f32>, is_front: bool) -> vec3<f32> {
    let facet = cross(normalize_or_zero(dpdx(position)), normalize_or_zero(dpdy(position)));
    let flat_normal = select(-facet, facet, dot(facet, direction_to_eye(position)) > 0.0);
    let smooth_normal = select(-vertex_normal, vertex_normal, is_front);
    return normalize_or_zero(select(flat_normal, smooth_normal, dot(vertex_normal, vertex_normal) > 0.0));
}

// The surface that the material's factors make.
fn plain_surface(position: vec3<f32>, vertex_normal: vec3<f32>, color: vec4<f32>, is_front: bool) -> Surface {
    let to_eye = direction_to_eye(position);
    let normal = seen_normal(position, vertex_normal, is_front);
    // The varying comes first: lavapipe 22 searches a stored value for uniforms to inline, and crashes on a material's.
    let base_color = color * with_own_alpha(material.base_color);
    return Surface(position, normal, normal, to_eye, base_color, material.metallic, material.roughness, 1.0, material.emissive,
        material.layers, normal, vec3(0.0), is_front);
}

// Applies every texture but the base colour's.
fn map_surface(plain: Surface, uvs: vec4<f32>, tangent: vec4<f32>, is_front: bool) -> Surface {
    var surface = plain;
    let packed = sample_placed(metallic_roughness_texture, metallic_roughness_sampler, 1, uvs);
    surface.roughness *= packed.g;
    surface.metallic *= packed.b;
    let occlusion = sample_placed(occlusion_texture, occlusion_sampler, 3, uvs).r;
    surface.occlusion = mix(1.0, occlusion, material.occlusion_strength);
    surface.emissive *= sample_placed(emissive_texture, emissive_sampler, 4, uvs).rgb;

    let uv = place_uv(material.placements[2], uvs);
    let bump = sample_placed(normal_texture, normal_sampler, 2, uvs).xyz * 2.0 - 1.0;
    let side = select(-1.0, 1.0, is_front);
    let frame = tangent_frame(plain.position, plain.normal * side, tangent, uv);
    let bumped = frame * vec3(bump.xy * material.normal_scale, max(bump.z, 1e-3));
    surface.normal = normalize_or_zero(bumped) * side;
    return surface;
}

// The vertex's tangent frame; without one, the frame that the triangle's UVs imply (Schüler 2013, "Normal Mapping
// Without Precomputed Tangents").
fn tangent_frame(position: vec3<f32>, normal: vec3<f32>, tangent: vec4<f32>, uv: vec2<f32>) -> mat3x3<f32> {
    let across_y = cross(dpdy(position), normal);
    let across_x = cross(normal, dpdx(position));
    let orientation = sign(dot(dpdx(position), across_y));
    let along_u = (across_y * dpdx(uv).x + across_x * dpdy(uv).x) * orientation;
    let along_v = (across_y * dpdx(uv).y + across_x * dpdy(uv).y) * orientation;
    if dot(tangent.xyz, tangent.xyz) == 0.0 {
        // V runs down the picture, and a normal texture's Y runs up it.
        return mat3x3(normalize_or_zero(along_u), normalize_or_zero(-along_v), normal);
    }
    let t = normalize_or_zero(tangent.xyz - normal * dot(normal, tangent.xyz));
    return mat3x3(t, cross(normal, t) * select(1.0, -1.0, tangent.w < 0.0), normal);
}
