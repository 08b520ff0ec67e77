// In place of `rays/probes.wgsl` for paths that go on to their ends.

fn cached_light(vertex: PathVertex, bsdf: Bsdf) -> CachedLight {
    return CachedLight();
}
