// The first step of a wave: each path's ray is traced. One that leaves the scene ends here.

// Whether any material needs a draw.
override BINS: bool = false;

fn escape(path: u32, direction: vec3<f32>, flags: u32) {
    var throughput = paths[path].throughput;
    var radiance = view.ambient;
    if ENVIRONMENT {
        let uv = equirect_uv(in_environment(direction));
        radiance += environment_radiance(uv) * power_heuristic(paths[path].density, environment_density(uv));
    }
    if has(flags, FROM_CAMERA) {
        // The forward pass draws the background. Alpha can only let all its colours through alike, so the rest is added here.
        paths[path].uncovered = min_element(throughput);
        throughput -= min_element(throughput);
    }
    if has(flags, SEES_BACKGROUND) && view.backdrop.a > 0.0 {
        radiance = view.backdrop.rgb / max(view.exposure, 1e-20);
    }
    add_light(path, exposed(throughput * radiance, flags & BOUNCE_BITS), has(flags, IS_SHARP));
}

@compute @workgroup_size(64)
fn extend(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= queues.count {
        return;
    }
    let path = queued(RAY_QUEUE, id.x);
    let direction = paths[path].direction;
    let flags = paths[path].flags;
    let to_far_plane = min((slice.far - slice.near) / max(dot(direction, view.forward), 1e-6), FAR);
    let ray = Ray(paths[path].origin, paths[path].start, direction, select(FAR, to_far_plane, has(flags, FROM_CAMERA)));
    let traced = trace(ray, select(BOUNCED_RAY, CAMERA_RAY, has(flags, FROM_CAMERA)));
    if traced.hit.instance == 0u {
        escape(path, direction, flags);
        return;
    }
    paths[path].hit = traced.hit;
    paths[path].distance = traced.distance;
    if BINS {
        let bin = material_header(material_of(traced.hit)).y;
        paths[path].bin = bin;
        if bin != NO_BIN {
            paths[path].rank = atomicAdd(&bins[bin].count, 1u);
        }
    }
    enqueue(HIT_QUEUE, path);
}
