// The general entry points of every mesh pass. They carry all attributes, which is slower, and so are used only for
// particles, for see-through shadows, and for users' shaders that need them.

// Whether this is the pass of ids.
override IDS: bool = false;
// Whether an instance's data is its vertices' second set of UVs.
override INSTANCE_UVS: bool = false;

// An instance, or one of an emitter's particles.
struct Expanded {
    world_from_mesh: mat4x3<f32>,
    color: vec4<f32>,
    // A scale and an offset.
    uv_transform: vec4<f32>,
    data: vec4<f32>,
    is_alive: bool,
}

struct GeneralVaryings {
    @builtin(position) @invariant clip: vec4<f32>,
    // These five are as in `DetailedVaryings`.
    @location(0) position: vec4<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) tangent: vec4<f32>,
    @location(4) uvs: vec4<f32>,
    @location(5) custom: vec4<f32>,
    @location(6) @interpolate(flat) instance_data: vec4<f32>,
    @location(7) @interpolate(flat) id: u32,
}

fn general_varyings(drawn: Instance, slot: u32, in: ShapeInput, detail: DetailInput, instance_index: u32) -> GeneralVaryings {
    var instance = drawn;
    let expanded = expand_instance(instance, slot, in, instance_index);
    instance.world_from_mesh = expanded.world_from_mesh;
    var tint = instance.tint;
    if IDS {
        // The id has taken the place of the red and green.
        tint.x = extras_of(slot).tint.x;
    }
    let uv = detail.uvs.xy * expanded.uv_transform.xy + expanded.uv_transform.zw;
    attributes = Attributes(uv, detail.color * unpack_tint(tint) * expanded.color, vec4(0.0), expanded.data);

    let vertex = place(instance, in, detail.tangent);
    let clip = select(vec4(0.0, 0.0, -1.0, 1.0), project(vertex.position), expanded.is_alive);
    let position = vec4(vertex.position, mean_scale(instance.world_from_mesh));
    let second_uv = select(detail.uvs.zw, expanded.data.xy, INSTANCE_UVS);
    return GeneralVaryings(clip, position, vertex.normal, attributes.color, vertex.tangent, vec4(attributes.uv, second_uv),
        attributes.custom, expanded.data, instance.tint.x);
}

@vertex
fn general_vertex(
    drawn: InstanceInput,
    in: ShapeInput,
    detail: DetailInput,
    @builtin(instance_index) instance_index: u32,
) -> GeneralVaryings {
    return general_varyings(instance_of(drawn), slot_of(drawn), in, detail, instance_index);
}

fn general_surface(in: GeneralVaryings, is_front: bool) -> Surface {
    attributes = Attributes(in.uvs.xy, in.color, in.custom, in.instance_data);
    return material_surface(DetailedVaryings(in.clip, in.position, in.normal, in.color, in.tangent, in.uvs), is_front);
}

fn general_alpha(in: GeneralVaryings, is_front: bool) -> f32 {
    return apply_surface_hook(general_surface(in, is_front), in.clip.xy).color.a;
}

@fragment
fn general_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(general_surface(in, is_front), in.clip, in.uvs.xy);
}

@fragment
fn general_record(in: GeneralVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    return record(general_surface(in, is_front), in.clip);
}

@fragment
fn general_depth_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) {
    cut_out(general_alpha(in, is_front), in.position.xyz);
}

// The share of light that one crossing of a surface stops.
fn opacity_of(surface: Surface) -> f32 {
    var passed = vec3(0.0);
    if TRANSMISSION {
        let layers = surface.layers;
        // Light crosses a volume's surface twice.
        let half_way = sqrt(saturate(surface.color.rgb)) * exp(-layers.absorption * layers.thickness / 2.0);
        let tint = select(saturate(surface.color.rgb), half_way, layers.thickness > 0.0);
        passed = tint * layers.transmission * (1.0 - saturate(surface.metallic));
    }
    return (1.0 - dot(passed, vec3(0.2126, 0.7152, 0.0722))) * select(1.0, saturate(surface.color.a), BLENDED);
}

// Covers up to four texels of each 2 × 2, which `filter_shadow` weighs equally wherever it is. A finer pattern would show.
@fragment
fn general_partial_depth_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) {
    let surface = apply_surface_hook(general_surface(in, is_front), in.clip.xy);
    cut_out(surface.color.a, surface.position);
    let texel = vec2<u32>(in.clip.xy) & vec2(1u);
    // The back starts at another texel, so that the two sides of a solid stop more than one.
    let rank = ((texel.x ^ texel.y) * 2u + texel.y + u32(!is_front)) & 3u;
    if opacity_of(surface) * 4.0 < f32(rank) + 0.5 {
        discard;
    }
}

@fragment
fn general_solid_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) {
    if general_alpha(in, is_front) < SOLID_ALPHA {
        discard;
    }
    cut_away(in.position.xyz);
}

@fragment
fn general_id_fragment(in: GeneralVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<u32> {
    let bits = id_bits(in.id, in.position.xyz, in.normal, is_front);
    cut_out(general_alpha(in, is_front), in.position.xyz);
    return bits;
}
