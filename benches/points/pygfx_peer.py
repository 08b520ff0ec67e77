"""Times a point cloud on Proscenium or pygfx, and prints the result as JSON.

The cloud is that of `proscenium bench points`: coloured points at random on 100 m of rolling ground. Each frame turns
the camera by a degree, draws round points of 2 pixels with no MSAA or shading, and reads the picture into NumPy.
Needs: pip install numpy pillow pygfx
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# From the eye to its picture.
Peer = Callable[[Array], Array]
WIDTH, HEIGHT, FOV, SIZE = 1280, 720, 45.0, 2.0


def on_proscenium(points: Array, colors: Array) -> Peer:
    import proscenium as ps

    scene = ps.Scene(antialias=False, shadows=False, environment=None, tone_mapping="none")
    scene.add_point_cloud(points, colors=colors, size=SIZE, eye_dome=0)
    return lambda eye: scene.render(ps.Camera.look_at(eye, (0, 0, 0), fov=FOV, size=(WIDTH, HEIGHT), near=1)).color[0]


def on_pygfx(points: Array, colors: Array) -> Peer:
    import pygfx as gfx

    target = gfx.Texture(dim=2, size=(WIDTH, HEIGHT, 1), format="rgba8unorm")
    renderer, scene = gfx.WgpuRenderer(target, pixel_ratio=1, ppaa="none"), gfx.Scene()
    material = gfx.PointsMaterial(size=SIZE, color_mode="vertex", aa=False)
    # A binding holds at most 128 MiB.
    for start in range(0, len(points), 5_000_000):
        piece = slice(start, start + 5_000_000)
        scene.add(gfx.Points(gfx.Geometry(positions=points[piece], colors=colors[piece] / np.float32(255)), material))
    fov = np.degrees(2 * np.arctan(np.tan(np.radians(FOV / 2)) * (1 + WIDTH / HEIGHT) / 2))  # Across the mean side.
    camera = gfx.PerspectiveCamera(fov, WIDTH / HEIGHT, depth_range=(1, 1000))
    camera.world.reference_up = (0, 0, 1)

    def draw(eye: Array) -> Array:
        camera.local.position = eye
        camera.look_at((0, 0, 0))
        renderer.render(scene, camera, clear=True, flush=False)
        return np.asarray(renderer.snapshot())

    return draw


def scan(count: int) -> tuple[Array, Array]:
    """In the order of a scanner that sweeps along X."""
    points, colors = np.random.default_rng(1).random((count, 3), np.float32), np.full((count, 3), 90, np.uint8)
    for strip in range(50):
        rows = slice(count * strip // 50, count * (strip + 1) // 50)
        x, y = (points[rows, 0] + strip) * 2 - 50, points[rows, 1] * 100 - 50
        points[rows] = np.column_stack([x, y, 4 * np.sin(x * 0.2) * np.cos(y * 0.15)])
        colors[rows, 0] = points[rows, 2] * 31 + 128
    return points, colors


def main() -> None:
    peers = {"proscenium": on_proscenium, "pygfx": on_pygfx}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("--points", type=int, default=5_000_000)
    parser.add_argument("--frames", type=int, default=5, help="how many are timed, after the first (default: 5)")
    parser.add_argument("--save", metavar="PNG", help="write the last picture")
    args = parser.parse_args()
    points, colors = scan(args.points)
    stamps = [time.perf_counter()]
    draw = peers[args.peer](points, colors)
    for angle in np.radians(np.arange(args.frames + 1)):
        picture = draw(np.array([80 * np.sin(angle), -80 * np.cos(angle), 50]))
        stamps.append(time.perf_counter())
    first, *frames = np.diff(stamps)
    report = {
        "peer": args.peer,
        "points": args.points,
        "first_picture_s": round(first, 2),
        "frame_ms": round(np.median(frames) * 1000),
        "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        # The peers should agree on it.
        "covered": round(float((picture[..., 1] > 0).mean()), 3),
    }
    print(json.dumps(report))
    if args.save:
        from PIL import Image

        Image.fromarray(picture[..., :3]).save(args.save)


if __name__ == "__main__":
    main()
