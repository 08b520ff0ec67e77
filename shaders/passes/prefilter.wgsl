// Filters an environment's picture into one face of one level of a cube map.

// Twin of `PrefilterUniform` in `resources/environment.rs`.
struct Job {
    face: u32,
    face_size: f32,
    // The GGX lobe's roughness squared. At 1 the lobe is the cosine, which is the diffuse one too.
    alpha: f32,
    // Zero sums every texel of the picture's level `coarse_level`, which has no noise even around a sun.
    samples: u32,
    coarse_level: i32,
    coarse_width: u32,
    coarse_height: u32,
    // The solid angle of a texel on the equator of the picture's level 0.
    texel_solid_angle: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

fn cube_direction(face: u32, st: vec2<f32>) -> vec3<f32> {
    switch face {
        case 0u: { return vec3(1.0, -st.y, -st.x); }
        case 1u: { return vec3(-1.0, -st.y, st.x); }
        case 2u: { return vec3(st.x, 1.0, st.y); }
        case 3u: { return vec3(st.x, -1.0, -st.y); }
        case 4u: { return vec3(st.x, -st.y, 1.0); }
        default: { return vec3(-st.x, -st.y, -1.0); }
    }
}

// The mean radiance over a solid angle around a direction.
fn blurred(direction: vec3<f32>, solid_angle: f32) -> vec3<f32> {
    let level = max(0.5 * log2(solid_angle / job.texel_solid_angle), 0.0);
    return textureSampleLevel(picture, picture_sampler, equirect_uv(direction), level).rgb;
}

// Křivánek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling", with the view along the normal.
fn sample_lobe(normal: vec3<f32>) -> vec4<f32> {
    let tangent = normalize(cross(select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let frame = mat3x3(tangent, cross(normal, tangent), normal);
    var sum = vec4(0.0);
    for (var i = 0u; i < job.samples; i++) {
        let u = (f32(i) + 0.5) / f32(job.samples);
        let cos2 = (1.0 - u) / (1.0 + (job.alpha * job.alpha - 1.0) * u);
        let golden_turn = f32(i) * 2.39996323;
        let halfway = vec3(vec2(cos(golden_turn), sin(golden_turn)) * sqrt(saturate(1.0 - cos2)), sqrt(cos2));
        let to_light = 2.0 * halfway.z * halfway - vec3(0.0, 0.0, 1.0);
        let density = distribution_ggx(halfway.z, job.alpha) / 4.0;
        sum += vec4(blurred(frame * to_light, 2.0 / (f32(job.samples) * density)), 1.0) * max(to_light.z, 0.0);
    }
    return sum;
}

fn sum_lobe(normal: vec3<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var y = 0u; y < job.coarse_height; y++) {
        let polar = (f32(y) + 0.5) / f32(job.coarse_height) * PI;
        let ring = sin(polar);
        let height = cos(polar);
        for (var x = 0u; x < job.coarse_width; x++) {
            let azimuth = ((f32(x) + 0.5) / f32(job.coarse_width) - 0.5) * 2.0 * PI;
            let n_dot_l = saturate(dot(normal, vec3(ring * cos(azimuth), height, ring * sin(azimuth))));
            let weight = distribution_ggx(sqrt(0.5 + 0.5 * n_dot_l), job.alpha) * n_dot_l * ring;
            sum += vec4(textureLoad(picture, vec2(x, y), job.coarse_level).rgb, 1.0) * weight;
        }
    }
    return sum;
}

@fragment
fn fullscreen_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let normal = normalize(cube_direction(job.face, pixel.xy / job.face_size * 2.0 - 1.0));
    var sum: vec4<f32>;
    if job.alpha == 0.0 {
        sum = vec4(blurred(normal, 4.0 * PI / (6.0 * job.face_size * job.face_size)), 1.0);
    } else if job.samples > 0u {
        sum = sample_lobe(normal);
    } else {
        sum = sum_lobe(normal);
    }
    return vec4(sum.rgb / max(sum.a, 1e-12), 1.0);
}
