// Calls a user's `effect` for each pixel.

@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(2) var hdr_sampler: sampler;
@group(0) @binding(3) var prepass: texture_2d<u32>;
// The user's textures.
@group(0) @binding(4) var shared_texture_0: texture_2d<f32>;
@group(0) @binding(5) var shared_sampler_0: sampler;
@group(0) @binding(6) var shared_texture_1: texture_2d<f32>;
@group(0) @binding(7) var shared_sampler_1: sampler;
@group(0) @binding(8) var shared_texture_2: texture_2d<f32>;
@group(0) @binding(9) var shared_sampler_2: sampler;
@group(0) @binding(10) var shared_texture_3: texture_2d<f32>;
@group(0) @binding(11) var shared_sampler_3: sampler;
@group(0) @binding(12) var shared_texture_4: texture_2d<f32>;
@group(0) @binding(13) var shared_sampler_4: sampler;
@group(0) @binding(14) var<uniform> effect_params: HookParams;

// About the relative precision of a half float.
const SAME_COLOR: f32 = 1e-3;

var<private> hook_params: HookParams;

// A user sees the texel over the background colour, or with straight alpha if there is none.
fn pixel_from(texel: vec4<f32>, uv: vec2<f32>) -> HookPixel {
    let over = texel + view.backdrop * (1.0 - texel.a);
    let opaque = load_normal_and_depth(prepass, uv);
    return HookPixel(vec4(over.rgb / max(over.a, 1e-6), over.a), uv, opaque.w, opaque.xyz, view.size / view.supersampling, view.time);
}

fn hook_pixel_at(uv: vec2<f32>) -> HookPixel {
    return pixel_from(textureSampleLevel(hdr, hdr_sampler, uv, 0.0), uv);
}

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    hook_params = effect_params;
    let texel = textureLoad(hdr, vec2<u32>(in.pixel.xy), 0);
    let pixel = pixel_from(texel, in.uv);
    let result = hook_effect(pixel);
    let light = clamp(result.rgb, vec3(0.0), vec3(HALF_MAX));
    if view.is_background_clear > 0.0 {
        return vec4(light, 1.0) * saturate(result.a);
    }
    // The tone mapper leaves the background colour as it is. So it counts as covered only as far as it was changed.
    let scale = max(max_element(view.backdrop.rgb), 1e-3);
    let change = max_element(abs(light - pixel.color.rgb)) / scale;
    // An effect that moves pixels may bring the background colour itself here.
    let is_uncovered = change > SAME_COLOR && max_element(abs(light - view.backdrop.rgb)) < SAME_COLOR * scale;
    let alpha = select(mix(texel.a, 1.0, saturate(change)), 0.0, is_uncovered && view.backdrop.a > 0.0);
    return vec4(light - view.backdrop.rgb * (1.0 - alpha), alpha);
}
