"""A ray caster in NumPy for the renderer to be checked against, and small scenes."""

import os
import pathlib
import subprocess
import sys
from typing import NamedTuple

import numpy as np

import proscenium as ps

REPOSITORY = pathlib.Path(__file__).parents[2]


class Hits(NamedTuple):
    #: In lengths of the ray.
    distance: np.ndarray
    id: np.ndarray
    normal: np.ndarray
    #: In the space of the object that is hit.
    local: np.ndarray
    #: The cosine between the ray and the normal.
    facing: np.ndarray


def cast(objects, origin, rays):
    """Möller and Trumbore's test of each ray against each triangle."""
    shape = rays.shape[:-1]
    best = Hits(np.full(shape, np.inf), np.zeros(shape, np.uint32), *np.zeros((2, *shape, 3)), np.zeros(shape))
    for thing in objects:
        rotation, position = thing.pose[:3, :3], thing.position
        corners = (thing.mesh.positions * thing.scale) @ rotation.T + position - origin
        for a, b, c in corners[thing.mesh.triangles]:
            across, lever = np.cross(rays, c - a), np.cross(-a, b - a)
            with np.errstate(all="ignore"):
                u, v, t = np.array([across @ -a, rays @ lever, np.full(shape, (c - a) @ lever)]) / (across @ (b - a))
                hit = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < best.distance)
            normal = np.cross(b - a, c - a) / np.linalg.norm(np.cross(b - a, c - a))
            best.distance[hit], best.id[hit], best.normal[hit] = t[hit], thing.id, normal * -np.sign(normal @ a)
            best.local[hit] = (rays[hit] * t[hit, None] + origin - position) @ rotation
    best.distance[best.id == 0] = 0
    return best._replace(facing=-(best.normal * rays).sum(axis=-1) / np.linalg.norm(rays, axis=-1))


def pixel_centres(camera):
    width, height = camera.size
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(float)


def see(objects, camera):
    """What a camera without distortion should see. The distances are depths."""
    rays = np.pad(pixel_centres(camera), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    return cast(objects, camera.pose[:3, 3], rays @ np.linalg.inv(camera.intrinsics).T @ camera.pose[:3, :3].T)


def project(points, pose, intrinsics):
    seen = (points - pose[:3, 3]) @ pose[:3, :3] @ intrinsics.T
    return seen[..., :2] / seen[..., 2:]


def clutter(scene, seed, scale=1.0, centre=(0, 0, 0)):
    """Turned and stretched boxes that cut into each other."""
    random = np.random.default_rng(seed)
    positions, rotations = random.uniform(-1, 1, (12, 3)) * scale + centre, random.normal(size=(12, 4))
    return scene.add_many(ps.Mesh.box(), positions, rotations=rotations, scales=random.uniform(0.3, 1, (12, 3)) * scale)


def overhead(size=32, **more):
    """It looks down at 4 × 4 m around the origin, with +X to the right and +Y at the top."""
    return ps.Camera.orthographic(4, (size, size), ps.Camera.pose_looking((0, 0, 5), (0, 0, 0)), **more)


def unlit(color=(1, 1, 1), **settings):
    return ps.Material(color, unlit=True, **settings)


def middle(scene, output="color"):
    return getattr(scene.render(overhead(), output), output)[0, 16, 16].tolist()


def run_python(*arguments, folder=None, **variables):
    """In an interpreter of its own, with no display unless one is given."""
    own = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=own | variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout
