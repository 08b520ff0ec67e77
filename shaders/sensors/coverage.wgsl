// Counts the pixels that each object would cover if nothing hid it. It is drawn with no depth test.

// A bit for each pixel of each object's rectangle, so that a pixel under several of its triangles counts once.
@group(0) @binding(18) var<storage, read_write> coverage: array<atomic<u32>>;

// In place of its class, the segmentation has one more than the object's row.
fn note_coverage(pixel: vec2<f32>, segmentation: vec2<u32>) {
    if segmentation.y == 0u {
        return;
    }
    let object = &objects[segmentation.y - 1u];
    let at = vec2<u32>(pixel) - (*object).corner;
    if any(at >= (*object).size) {
        return;
    }
    let index = at.y * (*object).size.x + at.x;
    let bit = 1u << (index % 32u);
    if (atomicOr(&coverage[(*object).first_word + index / 32u], bit) & bit) == 0u {
        atomicAdd(&(*object).covered, 1u);
        atomicAdd(&(*object).unhidden, u32(textureLoad(seen_ids, vec2<u32>(pixel), 0).x == segmentation.x));
    }
}
