"""Measures what Proscenium's Python package costs at scale, and prints it as JSON. The first two run on `noop`.

`envs`: a step of 1,024 environments, each with ten moving objects and a 64x64 camera, beside copying its arrays.
`move`: moving 100,000 objects from one array, with a frame's render, to set beside `proscenium bench move`.
`memory`: the resident memory over 100,000 renders with all outputs, in which objects also come and go.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import numpy as np

import proscenium as ps


def median_ms(step: Callable[[int], object], steps: int = 200) -> float:
    times = []
    for index in range(10 + steps):
        start = time.perf_counter()
        step(index)
        times.append(time.perf_counter() - start)
    return round(statistics.median(times[10:]) * 1000, 2)


def waiting_and_overlapping(start: Callable[[int], ps.Pending[ps.Frames]]) -> dict[str, float]:
    """A step that waits for its own arrays, and one that collects those of the step before."""
    waiting_ms, pending = median_ms(lambda index: start(index).result()), [start(0)]

    def overlap(index: int) -> None:
        pending.append(start(index))
        pending.pop(0).result()

    return {"render_ms": waiting_ms, "start_render_ms": median_ms(overlap)}


def envs() -> dict[str, object]:
    count, each, random = 1024, 5, np.random.default_rng(1)
    scene = ps.Scene(backend="noop", antialias=False, shadows=False)
    scene.add_sun()
    scene.add(ps.Mesh.plane(4))
    owners, places = np.repeat(np.arange(count), each), random.uniform(-0.5, 0.5, (2, count * each, 3))
    groups = [scene.add_many(mesh, env=owners) for mesh in (ps.Mesh.box(0.1), ps.Mesh.sphere(0.05))]
    poses = [ps.Camera.pose_looking(random.uniform(1.5, 2, (count, 3)), (0, 0, 0)) for _ in range(2)]
    cameras = ps.Camera.pinhole(80, 80, 31.5, 31.5, (64, 64), poses[0], env=range(count))

    def measure(outputs: tuple[str, ...]) -> dict[str, float]:
        def start(index: int) -> ps.Pending[ps.Frames]:
            cameras.pose = poses[index % 2]
            for group, own in zip(groups, places, strict=True):
                group.positions = own + index * 1e-4
            return scene.start_render(cameras, outputs)

        # Into memory that is there already, which is the quickest that a copy can be.
        arrays = [getattr(start(0).result(), name) for name in outputs]
        pairs = [(array.copy(), array) for array in arrays]

        def copy(_: int) -> None:
            for pair in pairs:
                np.copyto(*pair)

        return {**waiting_and_overlapping(start), "copy_ms": median_ms(copy)}

    return {"color_and_depth": measure(("color", "depth")), "color": measure(("color",))}


def move() -> dict[str, object]:
    # The cube grid of `bench move`, with a camera that looks away from it.
    side, scene = 47, ps.Scene(backend="noop", antialias=False, shadows=False, environment=None)
    grid = np.stack(np.unravel_index(np.arange(100_000), (side, side, side)), axis=1) * 2.0
    cubes, steps = scene.add_many(ps.Mesh.box(), grid), [grid + (0, 0.1 * np.sin(index), 0) for index in range(2)]
    camera = ps.Camera.look_at((-10, 0, 0), (-20, 0, 0), size=(64, 64))

    def start(index: int) -> ps.Pending[ps.Frames]:
        cubes.positions = steps[index % 2]
        return scene.start_render(camera)

    return {**waiting_and_overlapping(start)}


def memory() -> dict[str, object]:
    scene, mesh, camera = ps.Scene(), ps.Mesh.box(), ps.Camera.look_at((3, 2, 1), (0, 0, 0), size=(16, 16))
    crates, passing, sizes = scene.add_many(mesh, np.zeros((10, 3))), scene.add(mesh), []
    for index in range(100_000):
        passing.remove()
        crates.positions, passing = np.full((10, 3), np.sin(index)), scene.add(mesh)
        scene.render(camera, ps.Frames.NAMES)
        if index % 10_000 == 9_999:
            with open("/proc/self/statm") as statistics_file:
                sizes.append(round(int(statistics_file.read().split()[1]) * 4096 / 2**20, 1))
    return {"adapter": scene.adapter, "mib_each_10000": sizes}


def main() -> None:
    workloads = {"envs": envs, "move": move, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", choices=workloads)
    workload = parser.parse_args().workload
    print(json.dumps({"workload": workload, **workloads[workload]()}))


if __name__ == "__main__":
    main()
