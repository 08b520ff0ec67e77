"""Lidars: any pattern of rays."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _native
from ._rig import Rig


class Lidar(Rig):
    """Rays from one point, for `Scene.scan`. With many poses, it is that many lidars.

    A range is exact within a triangle, and an edge is placed to within half the resolution.

    Args:
        directions: ``(..., 3)``, in the lidar's own space. The outputs have the same leading axes.
        pose: The 4 × 4 `world_from_lidar`, or ``(n, 4, 4)``.
        near: What is nearer is passed through, as the lidar's own housing should be.
        far: What is farther gives no return.
        resolution: In degrees. The cost grows with its inverse square, and hardly with the number of rays.
        env: The environment that it sees, besides what all share.
    """

    __slots__ = ("_directions", "_native")

    def __init__(
        self,
        directions: ArrayLike,
        pose: ArrayLike | None = None,
        *,
        near: float = 0.01,
        far: float = np.inf,
        resolution: float = 0.1,
        env: ArrayLike | None = None,
    ) -> None:
        super().__init__(pose, env)
        given = _checks.as_array("directions", directions)
        rays = _checks.floats("directions", given, (*[None] * max(given.ndim - 1, 0), 3))
        self._directions = _checks.normalized("one of the directions", rays)
        if rays.size == 0:
            raise ValueError("directions is empty")
        if _checks.positive("near", near) >= _checks.positive("far", far):
            raise ValueError("far must be beyond near")
        angle = float(np.radians(_checks.positive("resolution", resolution)))
        self._native = _native.Lidar(self._directions.astype(np.float32), near, far, angle)

    @staticmethod
    def spinning(elevations: ArrayLike, columns: int = 1024) -> _checks.Floats:
        """The ``(beams, columns, 3)`` directions of a lidar that turns about its Z, from +X towards +Y.

        Each beam has an elevation in degrees.
        """
        up = np.radians(_checks.floats("elevations", elevations, (None,)))[:, np.newaxis]
        around = np.linspace(0, 2 * np.pi, _checks.whole("columns", columns, 1, 1 << 22), endpoint=False)
        return np.stack(np.broadcast_arrays(np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)), -1)

    @property
    def directions(self) -> _checks.Floats:
        """With unit length."""
        return _checks.snapshot(self._directions)

    def __repr__(self) -> str:
        return f"<{'Lidar' if self._is_one else f'{len(self)} Lidars'} of {self._directions.size // 3} rays>"
