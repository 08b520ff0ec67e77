"""Cameras, as OpenCV has them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._rig import CX, CY, DISTORTION, FAR, FX, FY, HEIGHT, NEAR, Rig


class Camera(Rig):
    """One camera, or many of one size. Make it with `pinhole`, `look_at` or `orthographic`.

    X runs right, Y down and Z forward, and the centre of the first pixel is (0, 0). Any argument but the size can be
    given with a row for each camera.
    """

    __slots__ = ("_size",)

    def __init__(self, size: Sequence[int], pose: ArrayLike | None, env: ArrayLike | None, count: int) -> None:
        super().__init__(pose, env, count)
        self._size = _checks.picture_size(size)

    @classmethod
    def pinhole(
        cls,
        fx: ArrayLike,
        fy: ArrayLike,
        cx: ArrayLike,
        cy: ArrayLike,
        size: Sequence[int],
        pose: ArrayLike | None = None,
        *,
        distortion: ArrayLike | None = None,
        near: float = 0.01,
        far: float = np.inf,
        env: ArrayLike | None = None,
    ) -> "Camera":
        """A calibrated camera.

        Args:
            fx, fy, cx, cy: The intrinsics, in pixels.
            size: The width and the height.
            pose: The 4 × 4 `world_from_camera`.
            distortion: ``k1, k2, p1, p2``, and perhaps ``k3`` to ``k6``, as OpenCV lists them.
            near, far: What is outside these depths is not drawn.
            env: The environment that it sees, besides what all share.
        """
        lens = {FX: ("fx", fx), FY: ("fy", fy), CX: ("cx", cx), CY: ("cy", cy)}
        count = max(len(_checks.each(name, value, (), None)) for name, value in lens.values())
        camera = cls(size, pose, env, count)._between(near, far)
        for column, (name, value) in lens.items():
            camera._table[:, column] = _checks.each(name, value, (), len(camera))
            if column in (FX, FY) and np.any(camera._table[:, column] <= 0):
                raise ValueError(f"{name} must be above 0")
        if distortion is not None:
            camera._table[:, DISTORTION] = _coefficients(distortion, len(camera))
        return camera

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike | None = None,
        fov: ArrayLike = 45.0,
        size: Sequence[int] = (640, 480),
        *,
        near: float = 0.01,
        far: float = np.inf,
        env: ArrayLike | None = None,
    ) -> "Camera":
        """A camera with square pixels and a vertical `fov` in degrees. `up` is +Z, or +Y for one that looks along Z."""
        (width, height), angles = _checks.picture_size(size), _checks.floats("fov", fov, (), (None,))
        if np.any((angles <= 0) | (angles >= 180)):
            raise ValueError("fov must be between 0 and 180 degrees")
        focal, middle = height / 2 / np.tan(np.radians(angles) / 2), ((width - 1) / 2, (height - 1) / 2)
        return cls.pinhole(focal, focal, *middle, size, cls.pose_looking(eye, target, up), near=near, far=far, env=env)

    @classmethod
    def orthographic(
        cls,
        height: float,
        size: Sequence[int],
        pose: ArrayLike | None = None,
        *,
        near: float = 0.01,
        far: float = 1000.0,
        env: ArrayLike | None = None,
    ) -> "Camera":
        """A camera whose rays are parallel, and that sees this many metres from top to bottom."""
        camera = cls(size, pose, env, 1)._between(near, _checks.number("far", far))
        camera._table[:, HEIGHT] = _checks.positive("height", _checks.number("height", height))
        return camera

    @staticmethod
    def pose_looking(eye: ArrayLike, target: ArrayLike, up: ArrayLike | None = None) -> _checks.Floats:
        """The pose that `look_at` gives: ``(4, 4)``, or ``(n, 4, 4)`` if any argument has rows."""
        eyes = _checks.floats("eye", eye, (3,), (None, 3))
        targets = _checks.floats("target", target, (3,), (len(eyes) if eyes.ndim == 2 else None, 3))
        forward = _checks.normalized("the way from eye to target", targets - eyes)
        if up is None:
            up = np.where(np.abs(forward[..., 2:]) < 1 - 1e-9, (0.0, 0.0, 1.0), (0.0, 1.0, 0.0))
        ups = _checks.floats("up", up, (3,), (len(forward) if forward.ndim == 2 else None, 3))
        right = np.cross(forward, _checks.normalized("up", ups))
        if np.any(np.linalg.norm(right, axis=-1) < 1e-9):
            raise ValueError("up lies along the way from eye to target")
        right = _checks.normalized("up", right)
        poses = np.zeros((*right.shape[:-1], 4, 4))
        for column, vector in enumerate((right, np.cross(forward, right), forward, eyes)):
            poses[..., :3, column] = vector
        poses[..., 3, 3] = 1
        return poses

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._size

    @property
    def intrinsics(self) -> _checks.Floats:
        """OpenCV's 3 × 3 camera matrix, or ``(n, 3, 3)``."""
        if self._table[:, HEIGHT].any():
            raise AttributeError("an orthographic camera has no intrinsics")
        matrices = np.tile(np.eye(3), (len(self), 1, 1))
        matrices[:, (0, 1, 0, 1), (0, 1, 2, 2)] = self._table[:, FX : CY + 1]
        return _checks.snapshot(matrices[0] if self._is_one else matrices)

    def _between(self, near: float, far: float) -> "Camera":
        if _checks.positive("near", near) >= _checks.positive("far", far):
            raise ValueError("far must be beyond near")
        self._table[:, NEAR], self._table[:, FAR] = near, far
        return self

    def __repr__(self) -> str:
        return f"<{'Camera' if self._is_one else f'{len(self)} Cameras'} of {self._size[0]}x{self._size[1]}>"


def _coefficients(distortion: ArrayLike, count: int) -> _checks.Floats:
    given = _checks.floats("distortion", distortion, (None,), (None, 1), (1, None), (count, None))
    # OpenCV gives a row or a column.
    rows = given.reshape(1, -1) if 1 in given.shape else np.atleast_2d(given)
    if rows.shape[1] < 4 or rows[:, 8:].any():
        raise ValueError("distortion must be k1, k2, p1, p2, and perhaps k3 to k6: there is no prism or tilt")
    return np.pad(rows[:, :8], ((0, 0), (0, max(8 - rows.shape[1], 0))))
