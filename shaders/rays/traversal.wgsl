// Walks the two-level BVH: a tree of instances, each of which leads to a tree of triangles in its mesh's space.

// Whether any instance has a material that some rays pass through.
override SEE_THROUGH: bool = false;

// Entries past it are dropped. The trees of a million triangles and a million instances together need about 40.
const STACK_SIZE: u32 = 48u;

// A camera ray sees what the rasteriser would: no back of a single-sided triangle.
const CAMERA_RAY: u32 = 0u;
const BOUNCED_RAY: u32 = 1u;
// Shadow rays stop at the first opaque triangle. One towards an area must pass exactly what a bounced ray passes straight.
const AREA_SHADOW_RAY: u32 = 2u;
const PUNCTUAL_SHADOW_RAY: u32 = 3u;

// A see-through triangle counts as nearer or farther by this share, which settles its order against one in its plane.
const COPLANAR_BIAS: f32 = 1e-4;

struct Ray {
    origin: vec3<f32>,
    start: f32,
    direction: vec3<f32>,
    end: f32,
}

struct Traced {
    // Its instance is 0 if there is none.
    hit: Hit,
    distance: f32,
    // Of a shadow ray.
    transmittance: vec3<f32>,
}

struct Crossing {
    barycentrics: vec2<f32>,
    // Negative for a miss.
    distance: f32,
    is_front: bool,
}

fn safe_inverse(direction: vec3<f32>) -> vec3<f32> {
    return 1.0 / select(direction, vec3(1e-20), abs(direction) < vec3(1e-20));
}

// The distance at which a ray enters a box, or `FAR`.
fn enter_box(least: vec3<f32>, greatest: vec3<f32>, origin: vec3<f32>, inverse: vec3<f32>, start: f32, end: f32) -> f32 {
    let a = (least - origin) * inverse;
    let b = (greatest - origin) * inverse;
    let entry = max(max_element(min(a, b)), start);
    let exit = min(min_element(max(a, b)), end);
    return select(FAR, entry, entry <= exit * (1.0 + 2.0 * COPLANAR_BIAS));
}

// Möller and Trumbore 1997, "Fast, Minimum Storage Ray-Triangle Intersection". The edges are widened by a rounding error,
// so that no ray slips between two triangles.
fn cross_triangle(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, origin: vec3<f32>, direction: vec3<f32>) -> Crossing {
    let normal = cross(b - a, c - a);
    let determinant = -dot(direction, normal);
    let swept = cross(origin - a, direction);
    let found = vec3(dot(c - a, swept), -dot(b - a, swept), dot(origin - a, normal)) * (1.0 / determinant);
    let is_inside = determinant != 0.0 && min(found.x, found.y) >= -2e-6 && found.x + found.y <= 1.0 + 2e-6;
    return Crossing(found.xy, select(-1.0, found.z, is_inside), determinant > 0.0);
}

// What glass lets through in a straight line. For a volume that stands in for the caustic of a punctual light, which no
// bounced ray can find.
fn straight_transmittance(material: u32, traits: u32, hit: Hit, color: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    let layers = load_layers(material);
    let cosine = saturate(abs(dot(hit_point(hit).normal, direction)));
    let reflected = mix(head_on_reflectance(vec3(layers.ior)).x, 1.0, schlick_weight(cosine)) * layers.specular;
    let half_way = layers.thickness * mean_scale(hit_transform(hit)) / 2.0;
    let tint = select(color, sqrt(max(color, vec3(0.0))) * exp(-layers.absorption * half_way), has(traits, IS_VOLUME));
    return tint * ((1.0 - reflected) * layers.transmission * (1.0 - saturate(load_floats(material, 2u).x)));
}

// Asks a triangle's material what becomes of a ray that crosses it.
fn consider(traced: ptr<function, Traced>, hit: Hit, crossing: Crossing, ray: Ray, kind: u32) {
    let material = material_of(hit);
    let traits = material_header(material).x;
    let color = plain_color(material, hit) * sample_atlas(material, BASE_COLOR_TILE, hit);
    let is_unknown = has(traits, HAS_UNKNOWN_OPACITY) && kind != PUNCTUAL_SHADOW_RAY;
    let coverage = select(coverage_of(material, traits, color.a), 1.0, is_unknown);
    let is_unseen = kind == CAMERA_RAY && (has(traits, IS_RASTERISED) || !(crossing.is_front || has(traits, IS_DOUBLE_SIDED)));

    // A sheet lies on top of what is in its plane. The floor under a solid is hit before the solid is left.
    let bias = select(-f32(has(traits, IS_BLENDED | IS_TRANSMISSIVE)), 1.0, has(traits, IS_VOLUME));
    let distance = crossing.distance * (1.0 + bias * COPLANAR_BIAS);
    if has(traits, IS_HIDDEN) || is_unseen || coverage == 0.0 || distance <= ray.start || distance >= (*traced).distance {
        return;
    }
    if kind < AREA_SHADOW_RAY {
        (*traced).hit = hit;
        (*traced).distance = distance;
        return;
    }
    var passed = vec3(0.0);
    if TRANSMISSION && !is_unknown && (has(traits, IS_CLEAR) || (has(traits, IS_VOLUME) && kind == PUNCTUAL_SHADOW_RAY)) {
        passed = straight_transmittance(material, traits, hit, color.rgb, ray.direction);
    }
    (*traced).transmittance *= mix(vec3(1.0), passed, coverage);
}

// Nodes, triangles and instances all take one record, so each turn of the inner loop reads the same four cells whichever
// it is at. Materials are read outside it, since a software adapter runs both sides of a branch.
fn trace(ray: Ray, kind: u32) -> Traced {
    var traced = Traced(Hit(), ray.end, vec3(1.0));
    var stack: array<u32, STACK_SIZE>;
    var depth = 0u;
    // A ray with a NaN would enter every box.
    let is_finite = (bitcast<u32>(dot(ray.origin + ray.direction, vec3(1.0))) & 0x7fffffffu) < 0x7f800000u;
    var reference = select(NO_REFERENCE, ray_scene.root, is_finite);

    // In the space of the instance that is being walked, if any, with the stack's depth on entering it.
    var origin = ray.origin;
    var direction = ray.direction;
    var instance = 0u;
    var instance_flags = 0u;
    var instance_depth = STACK_SIZE;
    loop {
        var candidate = Hit();
        var candidate_crossing = Crossing();
        loop {
            let at = reference & 0x3fffffffu;
            let record_kind = reference >> 30u;
            let cells = array(load_words(at, 0u), load_words(at, 1u), load_words(at, 2u), load_words(at, 3u));
            let a = bitcast<vec4<f32>>(cells[0]);
            let b = bitcast<vec4<f32>>(cells[1]);
            let c = bitcast<vec4<f32>>(cells[2]);
            reference = NO_REFERENCE;

            if record_kind == NODE_KIND {
                let inverse = safe_inverse(direction);
                let left = enter_box(a.xyz, b.xyz, origin, inverse, ray.start, traced.distance);
                let right = enter_box(c.xyz, bitcast<vec3<f32>>(cells[3].xyz), origin, inverse, ray.start, traced.distance);
                let children = select(vec2(cells[2].w, cells[0].w), vec2(cells[0].w, cells[2].w), left <= right);
                reference = select(NO_REFERENCE, children.x, min(left, right) < FAR);
                if max(left, right) < FAR && depth < STACK_SIZE - 1u {
                    stack[depth] = children.y;
                    depth++;
                }
            } else if record_kind == TRIANGLE_KIND {
                let crossing = cross_triangle(a.xyz, b.xyz, c.xyz, origin, direction);
                let is_culled = kind == CAMERA_RAY && !crossing.is_front && has(instance_flags, INSTANCE_SINGLE_SIDED);
                let is_met = crossing.distance > ray.start && !is_culled;
                if SEE_THROUGH && has(instance_flags, INSTANCE_NEEDS_MATERIAL) {
                    if is_met && crossing.distance * (1.0 - COPLANAR_BIAS) < traced.distance {
                        candidate = Hit(crossing.barycentrics, instance, at);
                        candidate_crossing = crossing;
                    }
                } else if is_met && crossing.distance < traced.distance {
                    traced = Traced(Hit(crossing.barycentrics, instance, at), crossing.distance, vec3(0.0));
                    depth = select(depth, 0u, kind >= AREA_SHADOW_RAY);
                }
            } else if record_kind == INSTANCE_KIND {
                if is_shown(cells[3]) && (kind != PUNCTUAL_SHADOW_RAY || has(cells[3].y, INSTANCE_CASTS_SHADOW)) {
                    let mesh_from_world = unpack_affine(a, b, c);
                    // The last column is the instance's place, and is subtracted first to keep the precision.
                    origin = linear_part(mesh_from_world) * (ray.origin - mesh_from_world[3]);
                    direction = linear_part(mesh_from_world) * ray.direction;
                    reference = cells[3].x;
                    instance = at;
                    instance_flags = cells[3].y;
                    instance_depth = depth;
                }
            }

            if reference == NO_REFERENCE && depth > 0u {
                if depth == instance_depth {
                    origin = ray.origin;
                    direction = ray.direction;
                    instance_depth = STACK_SIZE;
                }
                depth--;
                reference = stack[depth];
            }
            continuing {
                break if reference == NO_REFERENCE || candidate.instance != 0u;
            }
        }
        if SEE_THROUGH && candidate.instance != 0u {
            consider(&traced, candidate, candidate_crossing, ray, kind);
        }
        continuing {
            break if !SEE_THROUGH || reference == NO_REFERENCE || (kind >= AREA_SHADOW_RAY && max_element(traced.transmittance) <= 0.0);
        }
    }
    return traced;
}
