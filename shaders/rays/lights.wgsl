// Samples of the scene's lights and emissive triangles.

override PUNCTUAL_LIGHTS: bool = false;
override RECT_LIGHTS: bool = false;
override EMITTERS: bool = false;

// With more lights than this, each sample weighs an even spread of them.
const MOST_CANDIDATES: u32 = 32u;

// Twin of `LightRecord` in `bvh/lights.rs`, as it is seen from one point.
struct Light {
    offset: vec3<f32>,
    inverse_range_squared: f32,
    // Zero if it is in another partition.
    intensity: vec3<f32>,
    cone_offset: f32,
    back: vec3<f32>,
    half_width: vec3<f32>,
    half_height: f32,
    is_directional: bool,
    casts_shadow: bool,
    near: f32,
}

fn load_light(index: u32, position: vec3<f32>) -> Light {
    let first = ray_scene.first_light;
    let place = load_floats(first, index * 5u);
    let intensity = load_floats(first, index * 5u + 1u);
    let back = load_floats(first, index * 5u + 2u).xyz;
    var extent = vec4(0.0);
    if RECT_LIGHTS {
        extent = load_floats(first, index * 5u + 3u);
    }
    let header = load_words(first, index * 5u + 4u);
    let is_directional = header.x != 0u;
    let near = bitcast<f32>(header.z);
    let casts_shadow = near >= 0.0 && has(slice.shadows, select(2u, 1u, is_directional));
    return Light(place.xyz - position, place.w, intensity.rgb * f32(is_in_partition(header.y)), intensity.w, back, extent.xyz,
        extent.w, is_directional, casts_shadow, near);
}

fn area_of(light: Light) -> f32 {
    return 4.0 * length(light.half_width) * light.half_height;
}

fn half_sides_of(light: Light) -> mat2x3<f32> {
    return mat2x3(light.half_width, normalize(cross(light.back, light.half_width)) * light.half_height);
}

fn shadow_reach(light: Light, distance: f32) -> f32 {
    return select(0.0, select(max(distance * 0.9999 - light.near, 0.0), FAR, light.is_directional), light.casts_shadow);
}

// It is exact for a punctual light. For a rectangle it is only good enough to choose by.
fn from_middle(light: Light) -> LightSample {
    let direction = select(normalize_or_zero(light.offset), light.back, light.is_directional);
    let distance_squared = max(dot(light.offset, light.offset), 1e-12);
    let cone = dot(light.back, direction) + light.cone_offset;
    var falloff = select(local_falloff(distance_squared, light.inverse_range_squared, cone), 1.0, light.is_directional);
    if RECT_LIGHTS && light.half_height > 0.0 {
        let fade = rect_fade(light.offset, half_sides_of(light), light.inverse_range_squared);
        falloff = fade * saturate(cone) / (distance_squared + area_of(light) / PI);
    }
    return LightSample(direction, shadow_reach(light, length(light.offset)), light.intensity * falloff, 0.0);
}

// No bounced ray meets a rectangle. So that a mirror finds it, some samples take their direction from the BSDF: the more, the
// narrower its lobe is beside the light. This is one-sample multiple importance sampling.
fn sample_rect(light: Light, bsdf: Bsdf, random: vec3<f32>) -> LightSample {
    let half_sides = half_sides_of(light);
    let solid_angle = area_of(light) / (dot(light.offset, light.offset) + area_of(light) / PI);
    let alpha = select(bsdf.lobes.alpha, min(bsdf.lobes.alpha, bsdf.lobes.clearcoat_alpha), CLEARCOAT && bsdf.chances.z > 0.0);
    let chance = 0.5 * solid_angle / (solid_angle + 4.0 * PI * alpha * alpha);

    var direction = normalize_or_zero(light.offset + half_sides * (random.xy * 2.0 - 1.0));
    var is_met = true;
    let height = dot(light.offset, light.back);
    if random.z < chance {
        let bounce = sample_bsdf(bsdf, false, vec3(random.xy, random.z / chance));
        direction = bounce.direction;
        let point = direction * (height / max(dot(direction, light.back), 1e-9)) - light.offset;
        let is_within = all(abs(point * half_sides) <= (half_sides[0] + half_sides[1]) * half_sides);
        is_met = is_within && bounce.density > 0.0 && dot(direction, light.back) > 0.0;
    }
    let cosine = max(dot(direction, light.back), 1e-9);
    let distance = height / cosine;
    let density = mix(distance * distance / (area_of(light) * cosine), bsdf_density(bsdf, direction), chance);
    let fade = rect_fade(light.offset, half_sides, light.inverse_range_squared);
    let lux = light.intensity * (fade / max(area_of(light) * density, 1e-30));
    return LightSample(direction, shadow_reach(light, distance), select(vec3(0.0), lux, is_met && height > 0.0), 0.0);
}

// Chooses a light by what it would give with nothing in the way. Talbot, Cline and Egbert 2005, "Importance Resampling for
// Global Illumination".
fn sample_light(vertex: PathVertex, bsdf: Bsdf, random: vec2<f32>) -> LightSample {
    let count = min(loop_count(ray_scene.light_count), MOST_CANDIDATES);
    let stride = f32(ray_scene.light_count) / f32(count);
    var chosen = LightSample();
    var chosen_index = 0u;
    var chosen_weight = 1.0;
    var total = 0.0;
    var number = random.x;
    var i = 0u;
    loop {
        let index = min(select(u32((f32(i) + random.y) * stride), i, count == ray_scene.light_count), ray_scene.light_count - 1u);
        let candidate = from_middle(load_light(index, vertex.position));
        // A light behind the surface may still shine through it.
        let weight = max_element(candidate.lux) * (saturate(dot(bsdf.surface.normal, candidate.direction)) + 0.02);
        if choose(vec2(total, weight), &number) && weight > 0.0 {
            chosen = candidate;
            chosen_index = index;
            chosen_weight = weight;
        }
        total += weight;
        continuing {
            i++;
            break if i >= count;
        }
    }
    if RECT_LIGHTS {
        let light = load_light(chosen_index, vertex.position);
        if light.half_height > 0.0 {
            chosen = sample_rect(light, bsdf, vec3(vertex_random(vertex, 4u), vertex_random(vertex, 5u).x));
        }
    }
    chosen.lux *= total / chosen_weight * stride;
    return chosen;
}

// With which one of `sample_emitter`'s candidates is a point that is this far away, and is seen at this cosine.
fn emitter_density(material: u32, distance: f32, cosine: f32) -> f32 {
    let share = f32(ray_scene.emitter_candidates) * emitted_power(material) / ray_scene.emitter_power;
    return share * distance * distance / max(abs(cosine), 1e-9);
}

// A point of an emissive triangle, by its power. Twin of `Emitter` in `bvh/emitters.rs`.
fn emitter_point(random: vec2<f32>) -> Hit {
    var first = 0u;
    var count = loop_count(ray_scene.emitter_count);
    loop {
        let skipped = count / 2u;
        first += select(0u, skipped, load_floats(ray_scene.first_emitter, first + skipped).x <= random.x);
        count -= skipped;
        continuing {
            break if count <= 1u;
        }
    }
    let emitter = load_words(ray_scene.first_emitter, first);
    let range = bitcast<vec2<f32>>(emitter.xy);
    let root = sqrt(saturate((random.x - range.x) / max(range.y - range.x, 1e-12)));
    return Hit(root * vec2(1.0 - random.y, random.y), emitter.z, emitter.w);
}

// Resamples a few points by how they face and how near they are, so that a room's lamp is not lost among a town's.
fn sample_emitter(position: vec3<f32>, random: vec2<f32>) -> LightSample {
    let count = loop_count(ray_scene.emitter_candidates);
    var hit = Hit();
    var chosen_weight = 1.0;
    var total = 0.0;
    var number = min(f32(hash(bitcast<u32>(random.x) ^ hash(bitcast<u32>(random.y)))) / 4294967296.0, BELOW_ONE);
    var i = 0u;
    loop {
        let candidate = emitter_point(vec2((f32(i) + random.x) / f32(count), random.y));
        let point = hit_point(candidate);
        let offset = position - point.position;
        // It may be double-sided.
        let weight = (saturate(dot(point.facet_normal, normalize_or_zero(offset))) + 0.1) / max(dot(offset, offset), 1e-12);
        if choose(vec2(total, weight), &number) {
            hit = candidate;
            chosen_weight = weight;
        }
        total += weight;
        continuing {
            i++;
            break if i >= count;
        }
    }

    let point = hit_point(hit);
    let material = material_of(hit);
    let traits = material_header(material).x;
    let distance = distance(point.position, position);
    let direction = normalize_or_zero(point.position - position);
    let cosine = -dot(point.facet_normal, direction);
    var radiance = load_floats(material, 1u).rgb * sample_atlas(material, EMISSIVE_TILE, hit).rgb;
    if SEE_THROUGH {
        radiance *= coverage_of(material, traits, plain_color(material, hit).a * sample_atlas(material, BASE_COLOR_TILE, hit).a);
    }
    let shines = is_shown(load_words(hit.instance, 3u)) && (cosine > 0.0 || has(traits, IS_DOUBLE_SIDED));
    let density = max(emitter_density(material, distance, cosine), 1e-20);
    return LightSample(direction, distance * 0.999, select(vec3(0.0), radiance / density * (total / chosen_weight), shines), density);
}
