// Builds one level of the depth pyramid: each texel is the farthest depth of the four below it.

@group(0) @binding(0) var coarser: texture_storage_2d<r32float, write>;
@group(0) @binding(1) var finer: texture_2d<f32>;
@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var multisampled_depth: texture_depth_multisampled_2d;

fn below(texel: vec3<u32>, corner: u32, size: vec2<u32>) -> vec2<u32> {
    return min(texel.xy * 2u + vec2(corner & 1u, corner >> 1u), size - 1u);
}

fn store(texel: vec3<u32>, farthest: f32) {
    if all(texel.xy < textureDimensions(coarser)) {
        textureStore(coarser, texel.xy, vec4(farthest));
    }
}

@compute @workgroup_size(8, 8)
fn reduce_level(@builtin(global_invocation_id) texel: vec3<u32>) {
    var farthest = 1.0;
    for (var i = 0u; i < 4u; i++) {
        farthest = min(farthest, textureLoad(finer, below(texel, i, textureDimensions(finer)), 0).r);
    }
    store(texel, farthest);
}

@compute @workgroup_size(8, 8)
fn reduce_depth(@builtin(global_invocation_id) texel: vec3<u32>) {
    var farthest = 1.0;
    for (var i = 0u; i < 4u; i++) {
        farthest = min(farthest, textureLoad(depth, below(texel, i, textureDimensions(depth)), 0));
    }
    store(texel, farthest);
}

@compute @workgroup_size(8, 8)
fn reduce_multisampled_depth(@builtin(global_invocation_id) texel: vec3<u32>) {
    var farthest = 1.0;
    for (var i = 0u; i < 16u; i++) {
        let pixel = below(texel, i >> 2u, textureDimensions(multisampled_depth));
        farthest = min(farthest, textureLoad(multisampled_depth, pixel, i32(i & 3u)));
    }
    store(texel, farthest);
}
