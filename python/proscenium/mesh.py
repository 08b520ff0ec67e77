"""Triangles, from arrays or as simple shapes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _native
from ._asset import Asset

Attributes = list[NDArray[np.float32] | None]

_MOST_SEGMENTS = 4096


class Mesh(Asset):
    """Geometry that any number of objects and scenes can share.

    A box, sphere, cylinder or capsule is seen only from outside, unless it is given a `Material`, as a room should be.

    Args:
        positions: ``(n, 3)``.
        triangles: ``(m, 3)`` indices, counter-clockwise from the front.
        normals: ``(n, 3)``. Without them, triangles are flat.
        uvs: ``(n, 2)``, with (0, 0) at a texture's top left.
        colors: ``(n, 3)`` or ``(n, 4)``, multiplied into the colour.
    """

    __slots__ = ("_edits", "_is_closed", "_native")

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        points = _checks.vertices("positions", positions, (None, 3))
        corners = _checks.floats("triangles", triangles, (None, 3))
        if corners.size == 0:
            raise ValueError("triangles is empty")
        if corners.min() < 0 or corners.max() >= len(points) or np.any(corners % 1):
            raise ValueError(f"triangles must hold whole numbers from 0 to {len(points) - 1}: the indices of positions")
        _, *others = _attributes(len(points), None, normals, uvs, colors)
        self._start(_native.Mesh(points, corners.astype(np.uint32), *others), is_closed=False)

    def _start(self, native: _native.Mesh, is_closed: bool) -> "Mesh":
        super().__init__()
        self._native, self._is_closed = native, is_closed
        self._edits: Attributes = [None] * 4
        return self

    @classmethod
    def _lathe(cls, radii: ArrayLike, heights: ArrayLike, segments: int) -> "Mesh":
        profile = np.column_stack([radii, heights]).astype(np.float32)
        native = _native.Mesh.lathe(profile, _checks.whole("segments", segments, 3, _MOST_SEGMENTS))
        return cls.__new__(cls)._start(native, is_closed=True)

    @classmethod
    def box(cls, size: ArrayLike = 1.0) -> "Mesh":
        """A box around the origin, with these three edge lengths, or one for all."""
        x, y, z = np.broadcast_to(_lengths("size", size, 3), 3)
        return cls.__new__(cls)._start(_native.Mesh.cuboid((x, y, z)), is_closed=True)

    @classmethod
    def plane(cls, size: ArrayLike = 1.0) -> "Mesh":
        """A rectangle in the XY plane that faces +Z."""
        x, y = np.broadcast_to(_lengths("size", size, 2), 2)
        return cls.__new__(cls)._start(_native.Mesh.quad((x, y)), is_closed=False)

    @classmethod
    def sphere(cls, radius: float = 0.5, *, segments: int = 48, rings: int | None = None) -> "Mesh":
        """A sphere with `segments` around the Z axis, and `rings` from pole to pole: by default, half as many."""
        radii, heights = _half_circle(_length("radius", radius), _rings(segments, rings))
        return cls._lathe(radii, heights, segments)

    @classmethod
    def cylinder(cls, radius: float = 0.5, height: float = 1.0, *, segments: int = 48) -> "Mesh":
        """A cylinder around the origin, along Z."""
        radius, half = _length("radius", radius), _length("height", height) / 2
        return cls._lathe([0, *[radius] * 4, 0], [*[-half] * 3, *[half] * 3], segments)

    @classmethod
    def capsule(cls, radius: float = 0.5, height: float = 1.0, *, segments: int = 48) -> "Mesh":
        """Such a cylinder with a half sphere added to each end."""
        middle, half = (_rings(segments, None) + 1) // 2, _length("height", height) / 2
        radii, heights = _half_circle(_length("radius", radius), 2 * middle)
        ends = [*heights[: middle + 1] - half, *heights[middle:] + half]
        return cls._lathe(np.insert(radii, middle, radii[middle]), ends, segments)

    @property
    def positions(self) -> NDArray[np.float32]:
        """``(n, 3)``."""
        edited = self._edits[0]
        return _checks.snapshot(self._native.positions().reshape(-1, 3) if edited is None else edited)

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """``(m, 3)``."""
        return _checks.snapshot(self._native.triangles().reshape(-1, 3))

    def update(
        self,
        positions: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """Replaces attributes that the mesh was made with, wherever it is used. Its triangles stay."""
        counts = self._native.counts()
        given = _attributes(counts[0], positions, normals, uvs, colors)
        for name, count, new in zip(("positions", "normals", "uvs", "colors"), counts, given, strict=True):
            if new is not None and count == 0:
                raise ValueError(f"{name} cannot be updated, since the mesh was made without")
        self._edits = [old if new is None else new for old, new in zip(self._edits, given, strict=True)]
        self._changed()

    def _send(self, scene: _native.Scene) -> None:
        scene.update_mesh(self._native, self._edits)

    def __repr__(self) -> str:
        return f"<Mesh of {self._native.counts()[0]} vertices>"


def _attributes(
    count: int, positions: ArrayLike | None, normals: ArrayLike | None, uvs: ArrayLike | None, colors: ArrayLike | None
) -> Attributes:
    return [
        None if positions is None else _checks.vertices("positions", positions, (count, 3)),
        None if normals is None else _checks.singles("normals", normals, (count, 3)),
        None if uvs is None else _checks.singles("uvs", uvs, (count, 2)),
        None if colors is None else np.resize(_checks.colors("colors", colors, count), (count, 4)).astype(np.float32),
    ]


def _lengths(name: str, value: ArrayLike, count: int) -> _checks.Floats:
    lengths = _checks.floats(name, value, (), (count,))
    if np.any(lengths < 0):
        raise ValueError(f"{name} is negative")
    return lengths


def _length(name: str, value: float) -> float:
    return _checks.positive(name, _checks.number(name, value))


def _rings(segments: int, rings: int | None) -> int:
    half = max(_checks.whole("segments", segments, 3, _MOST_SEGMENTS) // 2, 2)
    return half if rings is None else _checks.whole("rings", rings, 2, _MOST_SEGMENTS)


def _half_circle(radius: float, steps: int) -> tuple[_checks.Floats, _checks.Floats]:
    angles = np.linspace(0, np.pi, steps + 1)
    radii = radius * np.sin(angles)
    radii[-1] = 0
    return radii, -radius * np.cos(angles)
