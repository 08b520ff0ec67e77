// Puts both lobes' denoised light into the one texture that the forward pass has room for.

@group(0) @binding(0) var diffuse: texture_2d<f32>;
@group(0) @binding(1) var glossy: texture_2d<f32>;
@group(0) @binding(2) var guides: texture_2d<u32>;

@fragment
fn fullscreen_fragment(in: FullscreenVaryings) -> @location(0) vec4<u32> {
    let at = vec2<i32>(in.pixel.xy);
    let guide = unpack_guide(textureLoad(guides, at, 0));
    return pack_gathered(Gathered(textureLoad(diffuse, at, 0).rgb, textureLoad(glossy, at, 0).rgb, guide.normal, guide.distance));
}
