// A material at one point: all that shading needs, whether the point is a fragment or a ray's hit.

// Twins of `Layers` in `shading/surface.rs`.
override CLEARCOAT: bool = false;
override SHEEN: bool = false;
override ANISOTROPY: bool = false;
override IRIDESCENCE: bool = false;
override TRANSMISSION: bool = false;
override DISPERSION: bool = false;

// What the extensions add. Twin of `LayersUniform` in `resources/material_uniform.rs`.
struct Layers {
    specular_color: vec3<f32>,
    specular: f32,
    sheen_color: vec3<f32>,
    sheen_roughness: f32,
    // For each metre.
    absorption: vec3<f32>,
    ior: f32,
    // A direction as long as its strength.
    anisotropy: vec2<f32>,
    transmission: f32,
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    iridescence: f32,
    // In nanometres: the least, and the greatest or, once textured, the actual.
    film_thickness: vec2<f32>,
    film_ior: f32,
    dispersion: f32,
}

struct Surface {
    // In relative space.
    position: vec3<f32>,
    // The normal before the normal texture, on the side that is seen.
    geometric_normal: vec3<f32>,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    color: vec4<f32>,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3<f32>,
    layers: Layers,
    clearcoat_normal: vec3<f32>,
    // The way that anisotropy stretches highlights.
    grain: vec3<f32>,
    is_front: bool,
}
