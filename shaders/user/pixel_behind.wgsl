// `pixel_at` in a material: the scene behind the surface. Its colour is in cd/m², as a surface's emission is.

fn hook_pixel_at(uv: vec2<f32>) -> HookPixel {
    let seen = without_fog_in_front(textureSampleLevel(scene_or_decals, lighting_sampler, uv, 0.0));
    let light = (seen.rgb + view.backdrop.rgb * saturate(1.0 - seen.a)) / max(view.exposure, 1e-20);
    let opaque = load_normal_and_depth(occlusion_map, uv);
    let color = vec4(light, max(seen.a, view.backdrop.a));
    return HookPixel(color, uv, opaque.w, opaque.xyz, view.size / view.supersampling, view.time);
}
