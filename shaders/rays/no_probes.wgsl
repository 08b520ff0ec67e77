// In place of `rays/probes.wgsl` and `rays/screen.wgsl` for paths that go on to their ends.

fn cached_light(vertex: PathVertex, bsdf: Bsdf) -> CachedLight {
    return CachedLight();
}

fn light_on_screen(vertex: PathVertex, bsdf: Bsdf) -> CachedLight {
    return CachedLight();
}
