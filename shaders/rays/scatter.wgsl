// The last step of a wave: each hit emits, is lit by a sample of each kind of light, and sends its path on.

override FOG: bool = false;

// Russian roulette keeps a path's throughput from falling below this.
const LEAST_THROUGHPUT: f32 = 0.25;
// A surface that is smoother, and has next to no diffuse colour, is a mirror or glass to the denoiser.
const SHARP_ROUGHNESS: f32 = 0.1;

// A path's vertex, while it is being shaded.
struct PathVertex {
    path: u32,
    id: vec2<u32>,
    flags: u32,
    throughput: vec3<f32>,
    material: u32,
    traits: u32,
    position: vec3<f32>,
    // The triangle's normal on the side that is seen, as long as its clearance.
    lift: vec3<f32>,
}

// What a surface reflects, if a probe or the screen can tell. A probe's lacks the direct light.
struct CachedLight {
    light: vec3<f32>,
    is_found: bool,
}

// A vertex has six pairs of numbers. The pixel's position took the first.
fn vertex_random(vertex: PathVertex, pair: u32) -> vec2<f32> {
    return random_pair(vertex.id, 1u + ((vertex.flags / ONE_SURFACE) & 0xffu) * 6u + pair);
}

// Next-event estimation. Each kind of light has a shadow ray of its own, so that a sun that is shut out takes no samples
// from the sky. If the path ends here, no bounced ray shares the work.
fn direct_light(vertex: PathVertex, bsdf: Bsdf, is_last: bool) -> vec3<f32> {
    const KINDS = 3;
    if !(PUNCTUAL_LIGHTS || EMITTERS || ENVIRONMENT) {
        return vec3(0.0);
    }
    let random = vertex_random(vertex, 2u);
    var lights: array<LightSample, KINDS>;
    var count = 0;
    if PUNCTUAL_LIGHTS {
        lights[count] = sample_light(vertex, bsdf, random);
        count++;
    }
    if EMITTERS {
        lights[count] = sample_emitter(vertex.position, random);
        count++;
    }
    if ENVIRONMENT {
        lights[count] = sample_environment(random);
        count++;
    }
    var sum = vec3(0.0);
    var i = 0;
    loop {
        let light = lights[i];
        let weight = power_heuristic(light.density, select(bsdf_density(bsdf, light.direction), 0.0, is_last));
        let unshadowed = reflect_light(bsdf.surface, bsdf.lobes, light.direction) * light.lux * weight;
        if max_element(unshadowed) > 0.0 {
            let is_behind = TRANSMISSION && dot(bsdf.surface.normal, light.direction) < 0.0 && bsdf.chances.w > 0.0;
            let ray = Ray(vertex.position + select(vertex.lift, -vertex.lift, is_behind), 0.0, light.direction, light.distance);
            sum += unshadowed * trace(ray, select(PUNCTUAL_SHADOW_RAY, AREA_SHADOW_RAY, light.density > 0.0)).transmittance;
        }
        continuing {
            i++;
            break if i >= count;
        }
    }
    return sum;
}

// Sends a path on along the same ray, from just behind its hit.
fn pass_straight(vertex: PathVertex, weight: vec3<f32>) {
    let path = vertex.path;
    paths[path].start = paths[path].distance;
    paths[path].throughput = vertex.throughput * weight;
    paths[path].flags = vertex.flags + ONE_SURFACE;
    if has(vertex.traits, HAS_UNKNOWN_OPACITY) {
        // Shadow rays have stopped here, so only this path can find the lights behind.
        paths[path].density = 0.0;
    }
    enqueue(RAY_QUEUE, path);
}

fn emit(vertex: PathVertex, bsdf: Bsdf, hit: Hit, color: vec3<f32>) {
    if !bsdf.surface.is_front && !has(vertex.traits, IS_DOUBLE_SIDED) {
        return;
    }
    var radiance = bsdf.surface.emissive * (1.0 - bsdf.lobes.clearcoat_albedo);
    if has(vertex.traits, IS_UNLIT) {
        radiance += color / max(view.exposure, 1e-20);
    }
    if EMITTERS && has(vertex.traits, IS_EMITTER) && !has(load_words(hit.instance, 3u).y, INSTANCE_IS_UNLISTED) {
        let cosine = dot(normalize_or_zero(vertex.lift), bsdf.surface.to_eye);
        radiance *= power_heuristic(paths[vertex.path].density, emitter_density(vertex.material, paths[vertex.path].distance, cosine));
    }
    add_light(vertex.path, exposed(vertex.throughput * radiance, vertex.flags & BOUNCE_BITS), has(vertex.flags, IS_SHARP));
}

// Notes the depth of the first surface that turns a path, and adds the fog in front of it.
fn meet_first_surface(vertex: ptr<function, PathVertex>, direction: vec3<f32>) {
    let relative = (*vertex).position - ray_scene.eye;
    paths[(*vertex).path].depth = dot(relative, view.forward);
    if FOG {
        let fog = fog_along(direction, dot(relative, direction), relative);
        add_light((*vertex).path, (*vertex).throughput * fog.rgb, true);
        (*vertex).throughput *= 1.0 - fog.a;
    }
}

// Takes the denoiser's guides from this surface, unless it is a mirror. Returns whether it is.
fn note_guides(vertex: PathVertex, bsdf: Bsdf) -> bool {
    let lobes = bsdf.lobes;
    let matte = lobes.diffuse_albedo + lobes.sheen_color * lobes.sheen_albedo;
    let is_mirror = bsdf.surface.roughness <= SHARP_ROUGHNESS && max_element(matte) < 0.02;
    let albedo = matte + lobes.specular_albedo + lobes.transmitted_albedo + bsdf.unlit_transmission + lobes.clearcoat_albedo;
    let normal = bsdf.surface.normal;
    paths[vertex.path].guides = vec3(pack_halves(vec4(albedo * vertex.throughput, normal.x)), pack2x16float(normal.yz));
    paths[vertex.path].guide_distance += paths[vertex.path].distance;
    return is_mirror;
}

// From its first refraction by a dispersive volume on, a path has only one colour. Returns that colour's index of refraction.
fn disperse(vertex: ptr<function, PathVertex>, layers: Layers, random: f32) -> f32 {
    if (*vertex).flags >> CHANNEL_SHIFT == 0u {
        let channel = min(u32(random * 3.0), 2u);
        (*vertex).flags |= (channel + 1u) << CHANNEL_SHIFT;
        (*vertex).throughput *= select(vec3(0.0), vec3(3.0), vec3(0u, 1u, 2u) == vec3(channel));
    }
    return layers.ior + (f32((*vertex).flags >> CHANNEL_SHIFT) - 2.0) * half_dispersion(layers);
}

fn continue_path(vertex: PathVertex, next: BsdfSample, is_front: bool, random: f32) {
    let throughput = vertex.throughput * next.weight;
    let survival = min(max_element(throughput) / LEAST_THROUGHPUT, 1.0);
    if !(random < survival) {
        return;
    }
    // An interpolated normal may send a ray to the wrong side of its triangle.
    let side = normalize_or_zero(select(vertex.lift, -vertex.lift, next.is_transmitted));
    let direction = next.direction - 2.0 * side * min(dot(next.direction, side), 0.0);
    let lost_flags = FROM_CAMERA | select(SEES_BACKGROUND, 0u, next.is_transmitted && next.density == 0.0);

    let path = vertex.path;
    paths[path].origin = vertex.position + select(vertex.lift, -vertex.lift, next.is_transmitted);
    paths[path].start = 0.0;
    paths[path].direction = normalize(direction);
    paths[path].density = next.density;
    paths[path].throughput = throughput / survival;
    paths[path].flags = (vertex.flags & ~lost_flags) + ONE_SURFACE + 1u;
    if next.is_transmitted && has(vertex.traits, IS_VOLUME) {
        paths[path].medium = select(0u, vertex.material, is_front);
    }
    enqueue(RAY_QUEUE, path);
}

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= queues.count {
        return;
    }
    let path = queued(HIT_QUEUE, id.x);
    let hit = paths[path].hit;
    let direction = paths[path].direction;
    let point = hit_point(hit);
    let is_front = dot(point.facet_normal, direction) < 0.0;
    let side = select(-1.0, 1.0, is_front);
    let material = material_of(hit);
    let header = material_header(material);
    var vertex = PathVertex(path, path_id(path), paths[path].flags, paths[path].throughput, material, header.x, point.position,
        point.facet_normal * (side * point.clearance));

    var surface = plain_surface(material, hit, point.normal * side);
    if BINS && header.y != NO_BIN {
        surface = unpack_surface(surface, stored_surfaces[paths[path].rank]);
    }
    surface.to_eye = -direction;
    surface.is_front = is_front;
    if TRANSMISSION && paths[path].medium != 0u {
        vertex.throughput *= exp(-load_layers(paths[path].medium).absorption * (paths[path].distance - paths[path].start));
    }

    // For the lobe, the roulette, the coverage and the dispersion.
    let choices = vec4(vertex_random(vertex, 0u), vertex_random(vertex, 3u));
    let is_discarded = dot(surface.normal, surface.normal) == 0.0;
    if SEE_THROUGH && (is_discarded || choices.z >= coverage_of(material, vertex.traits, surface.color.a)) {
        pass_straight(vertex, vec3(1.0));
        return;
    }
    let is_volume = TRANSMISSION && has(vertex.traits, IS_VOLUME);
    if DISPERSION && is_volume && surface.layers.dispersion > 0.0 {
        surface.layers.ior = disperse(&vertex, surface.layers, choices.w);
    }
    let bsdf = bsdf_of(surface, vertex.traits);
    // Glass that is passed still emits and reflects, so those come first, and count in full.
    let passes = TRANSMISSION && has(vertex.traits, IS_CLEAR) && choices.x >= 1.0 - bsdf.chances.w;
    let unfogged = vertex;
    if has(vertex.flags, FROM_CAMERA) && !passes {
        meet_first_surface(&vertex, direction);
    }
    emit(vertex, bsdf, hit, surface.color.rgb);
    let bounces = vertex.flags & BOUNCE_BITS;
    if has(vertex.traits, IS_UNLIT) {
        return;
    }
    if has(vertex.flags, IS_SHARP) && !passes && !note_guides(vertex, bsdf) {
        vertex.flags &= ~IS_SHARP;
    }

    let is_inside = is_volume && !is_front;
    if !is_inside && bounces < slice.bounces {
        let shown = light_on_screen(vertex, bsdf);
        if shown.is_found {
            add_light(path, exposed(vertex.throughput * shown.light, bounces + 1u), false);
            return;
        }
        let cached = cached_light(vertex, bsdf);
        let light = direct_light(vertex, bsdf, cached.is_found) + cached.light;
        add_light(path, exposed(vertex.throughput * light, bounces + 1u), false);
        if cached.is_found {
            return;
        }
    }
    if passes {
        pass_straight(unfogged, bsdf.unlit_transmission / bsdf.chances.w);
    } else if bounces < slice.bounces {
        let random = vec3(vertex_random(vertex, 1u), choices.x);
        var next = sample_bsdf(bsdf, is_volume, random);
        if is_inside {
            next = sample_way_out(bsdf, random);
        }
        continue_path(vertex, next, is_front, choices.y);
    }
}
