"""A robot arm that finds a block with its wrist camera. `python arm.py --show` plays its sweep in a window."""

import pathlib
import sys

import numpy as np

import proscenium as ps

scene = ps.Scene(background=(0.5, 0.6, 0.7))
arm = scene.load(pathlib.Path(__file__).with_name("arm.urdf"))
scene.add(ps.Mesh.box((1.6, 1.6, 0.04)), position=(0.2, 0, -0.02), color=(0.35, 0.33, 0.3))
block = scene.add(ps.Mesh.box(0.06), position=(0.45, 0.2, 0.03), color=(0.8, 0.05, 0.05))
scene.add_sun(direction=(-0.4, 0.5, -1), intensity=2.0)
wrist = ps.Camera.pinhole(fx=300, fy=300, cx=239.5, cy=179.5, size=(480, 360))


def reach(waist: float) -> None:
    arm.joints = {"waist": waist, "shoulder": 0.35, "elbow": 1.35, "wrist": 1.44, "grip": 0.045}
    wrist.pose = arm.link_pose("camera")


def locate_block() -> np.ndarray | None:
    """The middle of the block's top, from the pixels that show it. `None` unless all of it is in sight."""
    out = scene.render(wrist, outputs=("depth", "id", "normal"))
    is_block = out.id[0] == block.id
    if not is_block.any() or is_block.sum() > is_block[1:-1, 1:-1].sum():
        return None
    rows, columns = np.nonzero(is_block & (out.normal[0, :, :, 2] > 0.9))
    rays = np.linalg.inv(wrist.intrinsics) @ np.stack([columns, rows, np.ones_like(rows)])
    points = wrist.pose[:3, :3] @ (rays * out.depth[0, rows, columns]) + wrist.pose[:3, 3:]
    return np.asarray((points.min(axis=1) + points.max(axis=1)) / 2)


for angle in np.linspace(-1, 1, 21):
    reach(angle)
    if (found := locate_block()) is not None:
        print(f"the block's top is at {found.round(3).tolist()}")
        reach(np.arctan2(found[1], found[0]))
        break

outside = ps.Camera.look_at(eye=(1.1, -1.0, 0.8), target=(0.2, 0, 0.25), size=wrist.size)
frames = scene.render([outside, wrist])
frames.save("arm.png", camera=0)
frames.save("wrist.png", camera=1)

if "--show" in sys.argv:

    def sweep(seconds: float) -> None:
        reach(arm.joints[0] + seconds / 2)

    scene.show(sweep)
