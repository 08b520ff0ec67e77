// Makes a mip level from the one above it with a box filter. Twin of `halve` in `asset/mipmaps.rs`.

override WEIGHS_BY_ALPHA: bool = false;

@group(0) @binding(0) var source: texture_2d<f32>;

@fragment
fn downsample(in: FullscreenVaryings) -> @location(0) vec4<f32> {
    let size = textureDimensions(source);
    let texel = vec2<u32>(in.pixel.xy);
    // With an odd size the last texel takes in three, so that none is lost.
    let first = texel * 2u;
    let end = select(first + 2u, size, texel + 1u == max(size / 2u, vec2(1u)));
    var sum = vec4(0.0);
    var total = 0.0;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let own = textureLoad(source, vec2(x, y), 0);
            let weight = select(1.0, own.a + 1e-5, WEIGHS_BY_ALPHA);
            sum += vec4(own.rgb * weight, own.a);
            total += weight;
        }
    }
    return vec4(sum.rgb / total, sum.a / f32((end.x - first.x) * (end.y - first.y)));
}
