// Water: ripples that bend what is behind them, a colour that deepens with depth, and foam at the shore.
//     proscenium view assets/robot.glb --material examples/shaders/water.wgsl --sky 30 --param murk=-0.5

struct Params {
    // From -1, which is clear, up.
    murk: f32,
}

// The slope of a sum of waves that run every way.
fn ripples(at: vec2f, time: f32) -> vec2f {
    var slope = vec2f(0.0);
    for (var i = 0.0; i < 6.0; i += 1.0) {
        let way = vec2f(cos(i * 2.4), sin(i * 2.4));
        let frequency = 3.0 * pow(1.45, i);
        slope += way * cos(dot(at, way) * frequency + sqrt(frequency) * time * 1.5) * 0.035;
    }
    return slope;
}

fn surface(s: ptr<function, Surface>) {
    let slope = ripples((*s).world_position.xz, (*s).time);
    (*s).normal = normalize((*s).normal - vec3f(slope.x, 0.0, slope.y));

    // The bent ray must not take in what stands in front of the water.
    let straight = pixel_at((*s).screen_uv);
    var behind = pixel_at((*s).screen_uv + slope * 0.1 * saturate(straight.depth - (*s).depth));
    if behind.depth < (*s).depth {
        behind = straight;
    }
    let thickness = clamp(behind.depth - (*s).depth, 0.0, 2.0);
    let passed = exp(-thickness * (1.0 + params.murk) * vec3f(0.9, 0.3, 0.2));
    let foam = 1.0 - smoothstep(0.0, 0.06, thickness + slope.x * 0.2);

    (*s).emissive = behind.color.rgb * passed * (1.0 - foam);
    (*s).base_color = vec4f(mix(vec3f(0.01, 0.1, 0.14) * (1.0 - passed), vec3f(0.8), foam), 1.0);
    (*s).metallic = 0.0;
    (*s).roughness = 0.06 + foam * 0.6;
}
