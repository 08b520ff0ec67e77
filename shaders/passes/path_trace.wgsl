// The two ends of a slice of paths: the camera's rays, and the film that sums what they found.

@group(0) @binding(34) var film: texture_storage_2d_array<r32float, read_write>;

fn pixel_at_index(index: u32) -> vec2<u32> {
    return vec2(index % u32(view.size.x), index / u32(view.size.x));
}

@compute @workgroup_size(64)
fn start_paths(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = slice.pixel_count * slice.sample_count;
    if id.x >= count {
        return;
    }
    let own = path_id(id.x);
    let at = (vec2<f32>(pixel_at_index(own.x)) + random_pair(own, 0u)) / view.size * 2.0 - 1.0;
    let across = view.right * at.x - view.up * at.y;
    let to_unit_depth = view.center + across * view.perspective;

    var path = Path();
    path.origin = ray_scene.eye + across * (1.0 - view.perspective) + to_unit_depth * slice.near;
    path.direction = normalize(to_unit_depth);
    path.throughput = vec3(1.0);
    path.flags = FROM_CAMERA | SEES_BACKGROUND | IS_SHARP;
    path.depth = FAR;
    paths[id.x] = path;
    queues.entries[id.x] = id.x;
    if id.x == 0u {
        atomicStore(&queues.appended, count);
    }
}

fn load_sums(pixel: vec2<u32>, first: i32) -> vec4<f32> {
    let sums = vec4(textureLoad(film, pixel, first).x, textureLoad(film, pixel, first + 1).x,
        textureLoad(film, pixel, first + 2).x, textureLoad(film, pixel, first + 3).x);
    return select(sums, vec4(0.0), slice.first_sample == 0u);
}

fn store_sums(pixel: vec2<u32>, first: i32, sums: vec4<f32>) {
    for (var i = 0; i < 4; i++) {
        textureStore(film, pixel, first + i, vec4(sums[i]));
    }
}

// Samples are added one by one, so the sums do not depend on how the picture was sliced.
@compute @workgroup_size(64)
fn add_to_film(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= slice.pixel_count {
        return;
    }
    let pixel = pixel_at_index(slice.first_pixel + id.x);
    var light = load_sums(pixel, FILM_LIGHT);
    var sharp = load_sums(pixel, FILM_SHARP_LIGHT);
    var albedo = load_sums(pixel, FILM_ALBEDO);
    var normal = load_sums(pixel, FILM_NORMAL);
    albedo.w = select(albedo.w, -FAR, slice.first_sample == 0u);
    let count = loop_count(slice.sample_count);
    for (var path = id.x * count; path < (id.x + 1u) * count; path++) {
        let own = paths[path].light;
        let guides = paths[path].guides;
        let first_guides = unpack_halves(guides.xy);
        light += finite_or_zero(vec4(own, brightness(own) * brightness(own)));
        sharp += finite_or_zero(vec4(paths[path].sharp_light, paths[path].uncovered));
        albedo = vec4(albedo.rgb + finite_or_zero(first_guides).rgb, max(albedo.w, paths[path].depth));
        normal += finite_or_zero(vec4(first_guides.w, unpack2x16float(guides.z), paths[path].guide_distance));
    }
    store_sums(pixel, FILM_LIGHT, light);
    store_sums(pixel, FILM_SHARP_LIGHT, sharp);
    store_sums(pixel, FILM_ALBEDO, albedo);
    store_sums(pixel, FILM_NORMAL, normal);
}
