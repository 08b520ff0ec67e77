// Projects the decals of a surface's cluster onto it, from the lowest to the topmost.

// Twin of `GpuDecal` in `scene/decals.rs`.
struct Decal {
    // Dotted with a point, each gives one of its coordinates in the box, from -0.5 to 0.5.
    rows: mat3x4<f32>,
    color: vec4<f32>,
    emissive: vec3<f32>,
    color_strength: f32,
    // Of its colour, normals and roughness.
    tiles: vec3<u32>,
    // Negative if the surface keeps its own.
    roughness: f32,
    metallic: f32,
    min_cosine: f32,
}

@group(0) @binding(14) var<storage> decals: array<Decal>;

// `footprint` is the length of a pixel in UV. A decal without this texture gets `absent`.
fn sample_tile(tile: u32, uv: vec2<f32>, footprint: f32, absent: vec4<f32>) -> vec4<f32> {
    if tile == 0u {
        return absent;
    }
    let size = exp2(f32(tile >> 28u));
    let level = clamp(log2(max(footprint * size, 1.0)), 0.0, f32(tile >> 28u));
    // Half a texel from the edge, so that no neighbour bleeds in.
    let texel = tile_texel(tile, uv, exp2(ceil(level)) / 2.0);
    return textureSampleLevel(scene_or_decals, lighting_sampler, texel / vec2<f32>(textureDimensions(scene_or_decals)), level);
}

// `steps` are the surface's derivatives along the screen's X and Y.
fn project_decal(decal: Decal, base: Surface, steps: mat2x3<f32>) -> Surface {
    let inside = vec4(base.position, 1.0) * decal.rows;
    let back = normalize(decal.rows[2].xyz);
    let facing = dot(base.geometric_normal, back) - decal.min_cosine;
    if max_element(abs(inside)) > 0.5 || facing <= 0.0 {
        return base;
    }
    let uv = vec2(0.5 + inside.x, 0.5 - inside.y);
    let footprint = max(length((vec4(steps[0], 0.0) * decal.rows).xy), length((vec4(steps[1], 0.0) * decal.rows).xy));
    let texel = sample_tile(decal.tiles.x, uv, footprint, vec4(1.0));
    // It fades over the last fifth of the angles that it allows, and over the last tenth of its depth at each end.
    let fade = saturate(5.0 * facing / (1.0 - decal.min_cosine)) * saturate(5.0 - 10.0 * abs(inside.z));
    let cover = saturate(decal.color.a * texel.a) * fade;

    var surface = base;
    surface.color = vec4(mix(base.color.rgb, decal.color.rgb * texel.rgb, cover * decal.color_strength), base.color.a);
    surface.metallic = mix(base.metallic, decal.metallic, cover * decal.color_strength);
    surface.emissive = base.emissive * (1.0 - cover * decal.color_strength) + decal.emissive * texel.rgb * cover;
    if decal.roughness >= 0.0 {
        let roughness = decal.roughness * sample_tile(decal.tiles.z, uv, footprint, vec4(1.0)).g;
        surface.roughness = mix(base.roughness, roughness, cover);
    }
    if decal.tiles.y != 0u {
        let normal = base.geometric_normal;
        let tangent = normalize_or_zero(decal.rows[0].xyz - normal * dot(normal, decal.rows[0].xyz));
        let bitangent = cross(normal, tangent) * sign(dot(cross(normal, tangent), decal.rows[1].xyz));
        let bump = sample_tile(decal.tiles.y, uv, footprint, vec4(0.0)).xyz * 2.0 - 1.0;
        surface.normal = normalize_or_zero(mix(base.normal, mat3x3(tangent, bitangent, normal) * bump, cover));
    }
    return surface;
}

fn apply_decals(base: Surface, pixel: vec2<f32>, steps: mat2x3<f32>) -> Surface {
    // The decals' clusters follow the lights'.
    let cluster = clusters[cluster_index(pixel, base.position) + grid.size.x * grid.size.y * grid.size.z];
    var surface = base;
    var i = 0u;
    if cluster.y > 0u {
        loop {
            surface = project_decal(decals[light_lists[cluster.x + i]], surface, steps);
            continuing {
                i++;
                break if i >= cluster.y;
            }
        }
    }
    return surface;
}
