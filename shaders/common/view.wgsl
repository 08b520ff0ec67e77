// Group 0: the camera of a pass.
//
// "Relative" space is world space moved so that the eye is at the origin. Shading in it keeps its precision far from
// the world's origin.

// Twin of `FogUniform` in `view/camera.rs`.
struct Fog {
    color: vec3<f32>,
    // Of the density at the eye's height.
    log_density: f32,
    to_sun: vec3<f32>,
    start: f32,
    // The illuminance that it scatters.
    sunlight: vec3<f32>,
    falloff: f32,
}

// The view's own camera, which a pass for shadows or picking does not draw with. Twin of `CameraUniform` in
// `view/camera.rs`.
struct Camera {
    clip_from_relative: mat4x4<f32>,
    // In the pass's relative space.
    position: vec3<f32>,
    perspective: f32,
    forward: vec3<f32>,
    // 1 if the pass draws with it.
    is_this_pass: f32,
}

// Twin of `CutUniform` in `view/sections.rs`.
struct Cut {
    first_face: u32,
    end_face: u32,
    groups: u32,
    flags: u32,
}

// Twin of `ViewUniform` in `view/camera.rs`.
struct View {
    clip_from_relative: mat4x4<f32>,
    eye: vec3<f32>,
    exposure: f32,
    forward: vec3<f32>,
    // 1 for a perspective lens, 0 for an orthographic one.
    perspective: f32,
    // With `center`, these two reach the corners of the view.
    right: vec3<f32>,
    environment_scale: f32,
    up: vec3<f32>,
    ambient: vec3<f32>,
    occlusion_radius: f32,
    // The colour behind everything, if its alpha is 1.
    backdrop: vec4<f32>,
    // A quaternion.
    environment_from_world: vec4<f32>,
    // Of the target or its tile, in its own pixels, and how many of those make one of the picture's.
    size: vec2<f32>,
    supersampling: f32,
    // 1 if the background is transparent.
    is_background_clear: f32,
    // What `eye` and the lights are measured from.
    origin: Origin,
    fog: Fog,
    camera: Camera,
    // The sun that is drawn over the environment's picture, in the environment's space.
    sun_direction: vec3<f32>,
    time: f32,
    sun_illuminance: vec3<f32>,
    // The row of the target that the picture starts at. Sensors share a target, each with a tile below the last.
    top: f32,
    // The ray through the middle of the picture, to a depth of 1. It is `forward`, unless the lens is off centre.
    center: vec3<f32>,
    // For flow: what the sensor's last read, or the view's last frame, was drawn with.
    seconds_since_last_read: f32,
    previous_clip_from_relative: mat4x4<f32>,
    // The way to a sensor's sun and its illuminance, if it has no other light.
    to_only_light: vec3<f32>,
    // A lidar sees through what is nearer.
    least_range: f32,
    only_light: vec3<f32>,
    // Only a view with cuts has these. Twin of `CutViewUniform` in `view/sections.rs`.
    cut_count: vec4<u32>,
    cuts: array<Cut, 8>,
    // Planes in relative space.
    cut_faces: array<vec4<f32>, 48>,
}

@group(0) @binding(0) var<uniform> view: View;

fn in_environment(direction: vec3<f32>) -> vec3<f32> {
    return rotate(view.environment_from_world, direction);
}
