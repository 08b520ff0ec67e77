"""Files: glTF, STL, OBJ, PLY, COLLADA, URDF, LAS and LAZ."""

import os
import warnings
from collections.abc import Iterable, Mapping

import numpy as np

from . import _checks, _native, _process
from ._asset import Asset
from .materials import Material


class Model(Asset):
    """A loaded file, which `Scene.add` and `Scene.add_many` place. Its coordinates stay as the file has them.

    Args:
        path: A glTF, STL, OBJ, PLY, COLLADA, URDF, LAS or LAZ file. What is odd about it is a `RuntimeWarning`.
        root: The folder whose files it may read. By default that is the one above its own, and a robot's packages.
        packages: The folder of each ROS package that is not found above the file.

    Attributes:
        materials: Its materials. A change shows on every object of the model.
        nodes: The names of its nodes: for a robot, its links.
        animations: The seconds of each of its clips, by name.
        joint_names: Those of a robot's free joints, in the file's order. Mimic joints follow them.
    """

    __slots__ = ("_native", "_node_names", "_path", "animations", "joint_names", "materials", "nodes")

    def __init__(
        self,
        path: _checks.Path,
        *,
        root: _checks.Path | None = None,
        packages: Mapping[str, _checks.Path] | None = None,
    ) -> None:
        super().__init__()
        _process.claim()
        self._path = os.fspath(path)
        self._native = _native.Model(path, root, list((packages or {}).items()))
        self.materials = tuple(Material.__new__(Material)._start(native) for native in self._native.materials())
        self._node_names = self._native.nodes()
        self.nodes = tuple(name for name in self._node_names if name)
        self.animations = dict(self._native.clips())
        self.joint_names = tuple(name for name, _ in self._native.joints())
        for warning in self._native.warnings():
            warnings.warn(f"{self._path}: {warning}", RuntimeWarning, stacklevel=2)

    @property
    def joint_limits(self) -> _checks.Floats:
        """``(joints, 2)``: the least and the greatest value of each, in radians or metres. Nothing holds it to them."""
        return np.array([limits for _, limits in self._native.joints()]).reshape(-1, 2)

    @property
    def bounds(self) -> _checks.Floats | None:
        """``(2, 3)``: the least and the greatest corner of the box around it, at rest. `None` if it has no mesh."""
        corners = self._native.bounds()
        return None if corners is None else np.array(corners)

    @property
    def up(self) -> _checks.Floats:
        """Which way is up in the file: +Y for glTF and OBJ, and +Z for STL, PLY, LAS and URDF."""
        return np.array(self._native.up())

    def _parts(self) -> Iterable[Asset]:
        return self.materials

    def __repr__(self) -> str:
        return f"<Model {self._path!r}>"
