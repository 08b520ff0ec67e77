// Owen-scrambled Sobol points. Burley 2020, "Practical Hash-based Owen Scrambling".
//
// The first 2ⁿ samples of a pixel are stratified in each pair of dimensions, so a picture can be stopped or continued at
// any count.

const BELOW_ONE: f32 = 0.99999994;

fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// Each bit is flipped by a hash of the bits below it.
fn scramble(value: u32, seed: u32) -> u32 {
    var x = value + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Sobol's second dimension, with its bits reversed. Its matrix is Pascal's triangle modulo 2.
fn sobol_reversed(index: u32) -> u32 {
    var x = index ^ (index >> 16u);
    x ^= (x >> 8u) & 0x00ff00ffu;
    x ^= (x >> 4u) & 0x0f0f0f0fu;
    x ^= (x >> 2u) & 0x33333333u;
    return x ^ ((x >> 1u) & 0x55555555u);
}

// `id` is a pixel and the number of its sample. Each `pair` of dimensions has the points in another order.
fn random_pair(id: vec2<u32>, pair: u32) -> vec2<f32> {
    let seed = hash(hash(id.x) + pair);
    let index = reverseBits(scramble(reverseBits(id.y), seed));
    let bits = reverseBits(vec2(scramble(index, hash(seed + 1u)), scramble(sobol_reversed(index), hash(seed + 2u))));
    return vec2<f32>(bits >> vec2(8u)) / 16777216.0;
}
