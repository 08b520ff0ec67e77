"""What cameras and lidars have in common: a table with a row for each pose."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks

# The columns. Twins of the fields of `SensorRow` in `src/readings.rs`.
POSITION, ROTATION, PARTITION = slice(0, 3), slice(3, 7), 7
FX, FY, CX, CY, NEAR, FAR, HEIGHT = range(8, 15)
DISTORTION = slice(15, 23)


class Rig:
    __slots__ = ("_is_one", "_table")

    def __init__(self, pose: ArrayLike | None, env: ArrayLike | None, others: int = 1) -> None:
        """There are as many rows as there are poses, environments or `others`."""
        pose = np.eye(4) if pose is None else _checks.floats("pose", pose, (4, 4), (None, 4, 4))
        counts = [len(pose) if pose.ndim == 3 else 1, len(_checks.partitions("env", env, None)), others]
        self._table = np.zeros((next((count for count in counts if count != 1), 1), DISTORTION.stop))
        self._is_one = pose.ndim == 2 and len(self._table) == 1
        self.pose, self.env = pose, env

    @property
    def pose(self) -> _checks.Floats:
        """The 4 × 4 `world_from_sensor`, or ``(n, 4, 4)`` if it was made with many."""
        matrices = _checks.pose_matrices(self._table[:, POSITION], self._table[:, ROTATION])
        return _checks.snapshot(matrices[0] if self._is_one else matrices)

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._table[:, POSITION], self._table[:, ROTATION] = _checks.poses("pose", pose, len(self))

    @property
    def env(self) -> NDArray[np.int64]:
        """``(n,)``: the environment that each sees, besides what all share; -1 for none. Set that with `None`."""
        return _checks.snapshot(self._table[:, PARTITION].astype(np.int64) - 1)

    @env.setter
    def env(self, env: ArrayLike | None) -> None:
        self._table[:, PARTITION] = _checks.partitions("env", env, len(self))

    def __len__(self) -> int:
        return len(self._table)
