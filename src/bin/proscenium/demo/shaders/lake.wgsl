// The lake: ripples, the bed seen through shallow water, and reflections that are traced across the screen.

const STEPS = 36;

// The slope of a sum of waves. Each fades out before it is finer than a pixel.
fn ripples(at: vec2f, time: f32) -> vec2f {
    let pixel = length(fwidth(at));
    var slope = vec2f(0.0);
    for (var i = 0.0; i < 6.0; i += 1.0) {
        let way = vec2f(cos(i * 2.4 + 1.2), sin(i * 2.4 + 1.2));
        let frequency = 1.7 * pow(1.55, i);
        let phase = dot(at + slope * 30.0, way) * frequency + sqrt(frequency) * time * 1.1;
        slope += way * cos(phase) * 0.003 * saturate(1.5 - pixel * frequency);
    }
    return slope;
}

// How far a point lies behind what the screen shows in its direction.
fn depth_behind(point: vec3f) -> f32 {
    let seen = screen_from_world(point);
    return seen.z - pixel_at(seen.xy).depth;
}

// Where in a span of a ray it goes behind the scene, by bisection.
fn first_hidden(start: vec3f, direction: vec3f, whole: vec2f) -> f32 {
    var span = whole;
    for (var i = 0; i < 4; i++) {
        let middle = (span.x + span.y) / 2.0;
        span = select(vec2f(middle, span.y), vec2f(span.x, middle), depth_behind(start + direction * middle) > 0.0);
    }
    return span.y;
}

// What a ray meets, and in alpha how far that can be trusted. One that meets nothing sees the sky on the screen.
fn trace(start: vec3f, direction: vec3f) -> vec4f {
    // In metres along the ray: the current step, and the last two points that nothing hides. Either may lie on
    // the edge of a lantern, whose colour would bleed in, so the darker one counts.
    var span = vec2f(0.0, 0.25);
    var clear = vec2f(0.0);
    for (var i = 0; i < STEPS; i++) {
        let point = start + direction * span.y;
        let behind = depth_behind(point);
        // Near things are taken to be thin, so that a ray can pass behind them, and far ones to be hills.
        let thickness = span.y - span.x + pow((screen_from_world(point).z - behind) / 30.0, 4.0) * 0.5;
        if behind <= 0.0 {
            clear = vec2f(clear.y, span.y);
        } else if behind < thickness {
            clear = vec2f(first_hidden(start, direction, span));
            break;
        }
        span = vec2f(span.y, span.y * 1.15 + 0.25);
    }
    let seen = screen_from_world(start + direction * clear.y);
    let color = min(pixel_at(seen.xy).color, pixel_at(screen_from_world(start + direction * clear.x).xy).color);
    return vec4f(color.rgb, saturate(seen.y * 12.0) * step(0.0, seen.z));
}

fn surface(s: ptr<function, Surface>) {
    let slope = ripples((*s).world_position.xz, (*s).time);
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));
    let fresnel = 0.25 + 0.75 * pow(1.0 - saturate(dot(normal, (*s).view_direction)), 3.0);
    let reflected = trace((*s).world_position, reflect(-(*s).view_direction, normal));
    let bed = pixel_at((*s).screen_uv);
    // At a blade's edge the pixel's depth may be the blade's, in front of the water.
    let passed = exp(-abs(bed.depth - (*s).depth) * vec3f(1.6, 1.1, 1.0));

    (*s).normal = normal;
    (*s).emissive = mix(bed.color.rgb * passed, reflected.rgb * reflected.a, fresnel * (1.0 - passed.b));
    // The environment's reflection fills in where the screen has none.
    (*s).occlusion = 1.0 - reflected.a;
}
