// Reflections from the screen. Where a glossy path meets a point that the last frame showed, it takes that frame's light, which
// has no noise, and has decals and users' lighting. The BVH finds the point, so none of a depth buffer's gaps show.

// The last frame's cells: their guides, and the exposed light of their opaque surfaces.
@group(0) @binding(45) var screen_guides: texture_2d<u32>;
@group(0) @binding(46) var screen_light: texture_2d<f32>;

// A smoother surface looks too different from the camera and from a mirror.
const LEAST_SCREEN_ROUGHNESS: f32 = 0.5;

fn light_on_screen(vertex: PathVertex, bsdf: Bsdf) -> CachedLight {
    let is_matte = bsdf.surface.roughness >= LEAST_SCREEN_ROUGHNESS && bsdf.chances.x > 0.5 && bsdf.chances.w == 0.0;
    // The samples of emitters have found a share of their light already.
    let is_dark = max_element(bsdf.surface.emissive) == 0.0;
    if vertex.path < bounced.first_screen_path || !is_matte || !is_dark || has(vertex.traits, IS_BLENDED) {
        return CachedLight();
    }
    let relative = vec4(vertex.position - ray_scene.eye, 1.0);
    let clip = bounced.previous_clip_from_relative * relative;
    let size = vec2<f32>(textureDimensions(screen_guides));
    let place = (clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5) * size - 0.5;
    if any(place < vec2(0.0)) || any(place >= size - 1.0) {
        return CachedLight();
    }
    let depth = dot(bounced.previous_depth, relative);
    var light = vec3(0.0);
    var is_seen = true;
    // All four cells around must show this surface, or its neighbours' light would bleed in.
    for (var i = 0; i < 4; i++) {
        let at = vec2<i32>(place) + vec2(i & 1, i >> 1u);
        let offset = place - vec2<f32>(at);
        let guide = unpack_guide(textureLoad(screen_guides, at, 0));
        let gap = abs(guide.distance + dot(guide.slope, offset) - depth);
        is_seen &= gap < 0.005 * abs(depth) && dot(guide.normal, normalize_or_zero(vertex.lift)) > 0.8;
        light += textureLoad(screen_light, at, 0).rgb * (1.0 - abs(offset.x)) * (1.0 - abs(offset.y));
    }
    return CachedLight(light / max(bounced.previous_exposure, 1e-20), is_seen);
}
