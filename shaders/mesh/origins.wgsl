// For a scene or a view with origins: each instance's origin, measured from the view's.

// Shorter than the page if none of its instances has an origin.
@group(1) @binding(3) var<storage> origins: array<Origin>;

fn offset_from_view(slot: u32) -> vec3<f32> {
    var own = Origin();
    if slot < arrayLength(&origins) {
        own = origins[slot];
    }
    return origin_minus(own, view.origin);
}
