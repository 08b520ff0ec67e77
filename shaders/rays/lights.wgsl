// Samples of the scene's punctual lights and emissive triangles.

override PUNCTUAL_LIGHTS: bool = false;
override EMITTERS: bool = false;

// With more lights than this, each sample weighs an even spread of them.
const MOST_CANDIDATES: u32 = 32u;

// Twin of `LightRecord` in `bvh/lights.rs`.
fn punctual_light(light: u32, position: vec3<f32>) -> LightSample {
    let place = load_floats(light, 0u);
    let intensity = load_floats(light, 1u);
    let back = load_floats(light, 2u).xyz;
    let header = load_words(light, 3u);
    let is_directional = header.x != 0u;
    let near = bitcast<f32>(header.z);

    let offset = place.xyz - position;
    let direction = select(normalize_or_zero(offset), back, is_directional);
    let falloff = local_falloff(max(dot(offset, offset), 1e-12), place.w, dot(back, direction) + intensity.w);
    let casts = near >= 0.0 && has(slice.shadows, select(2u, 1u, is_directional));
    let reach = select(max(length(offset) * 0.9999 - near, 0.0), FAR, is_directional);
    let lux = intensity.rgb * select(falloff, 1.0, is_directional) * f32(is_in_partition(header.y));
    return LightSample(direction, select(0.0, reach, casts), lux, 0.0);
}

// Chooses a light by what it would give with nothing in the way. Talbot, Cline and Egbert 2005, "Importance Resampling for
// Global Illumination".
fn sample_punctual(position: vec3<f32>, normal: vec3<f32>, random: vec2<f32>) -> LightSample {
    let count = min(loop_count(ray_scene.light_count), MOST_CANDIDATES);
    let stride = f32(ray_scene.light_count) / f32(count);
    var chosen = LightSample();
    var chosen_weight = 1.0;
    var total = 0.0;
    var number = random.x;
    var i = 0u;
    loop {
        let index = select(u32((f32(i) + random.y) * stride), i, count == ray_scene.light_count);
        let light = punctual_light(ray_scene.first_light + min(index, ray_scene.light_count - 1u), position);
        // A light behind the surface may still shine through it.
        let weight = max_element(light.lux) * (saturate(dot(normal, light.direction)) + 0.02);
        if choose(vec2(total, weight), &number) && weight > 0.0 {
            chosen = light;
            chosen_weight = weight;
        }
        total += weight;
        continuing {
            i++;
            break if i >= count;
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
