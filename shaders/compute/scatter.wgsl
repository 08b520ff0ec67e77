// Writes scattered changes into an array, one word an invocation. See `gpu/array.rs`.

// The words in one element and the number of changes; then, for each change, its index and its words.
@group(0) @binding(0) var<storage> changes: array<u32>;
@group(0) @binding(1) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(64)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let words = changes[0];
    let invocation = workgroup_index(group) * 64u + lane;
    let change = invocation / words;
    if change < changes[1] {
        let word = invocation % words;
        let at = 2u + change * (words + 1u);
        destination[changes[at] * words + word] = changes[at + 1u + word];
    }
}
