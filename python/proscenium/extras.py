"""Lights, lines and points, emitters and decals. Each can be moved, hidden and removed like any object."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._batch import Batch
from .materials import Material
from .objects import Object


def rotation_between(start: _checks.Floats, end: _checks.Floats) -> _checks.Floats:
    """The shortest, as a quaternion. Both have unit length."""
    if start @ end < -1 + 1e-12:
        axis = np.cross(start, np.eye(3)[np.abs(start).argmin()])
        return np.append(axis / np.linalg.norm(axis), 0)
    return _checks.normalized("direction", np.append(np.cross(start, end), 1 + start @ end))


def shining_along(direction: ArrayLike) -> _checks.Floats:
    return rotation_between(np.array([0.0, 0.0, -1.0]), _checks.direction("direction", direction)[0])


@dataclass(frozen=True)
class LightValues:
    kind: Literal["sun", "point", "spot", "rect"]
    color: ArrayLike
    intensity: float
    shadows: bool
    range: float = np.inf
    #: The radians from the axis at which a spot light starts to fade and ends, or a rectangle's width and height.
    extent: tuple[float, float] = (0, 0)

    def native(self) -> tuple[str, list[float], float, float, tuple[float, float], bool]:
        intensity = _checks.number("intensity", self.intensity)
        if intensity < 0:
            raise ValueError("intensity is negative")
        rgb = _checks.colors("color", self.color, 1)[0, :3].tolist()
        return self.kind, rgb, intensity, _checks.positive("range", self.range), self.extent, bool(self.shadows)


class Light(Object):
    """A sun, or a point, spot or rectangular light. It shines along its -Z."""

    __slots__ = ("_values",)

    def __init__(self, batch: Batch, values: LightValues) -> None:
        super().__init__(batch, 0, 1)
        self._values = values

    def _change(self, values: LightValues) -> None:
        self._batch.stage.edit().set_light(self._selection, values.native())
        self._values = values

    @property
    def color(self) -> _checks.Floats:
        """Linear RGB."""
        return _checks.snapshot(np.array(self._values.native()[1]))

    @color.setter
    def color(self, color: ArrayLike) -> None:
        self._change(replace(self._values, color=np.array(color)))

    @property
    def intensity(self) -> float:
        """In lux for a sun, and in candela for the others."""
        return self._values.intensity

    @intensity.setter
    def intensity(self, intensity: float) -> None:
        self._change(replace(self._values, intensity=intensity))

    @property
    def direction(self) -> _checks.Floats:
        """The way that it shines."""
        return _checks.snapshot(-self._poses()[0, :3, 2])

    @direction.setter
    def direction(self, direction: ArrayLike) -> None:
        self.rotation = shining_along(direction)


def strokes_of(
    points: ArrayLike, colors: ArrayLike | None, are_dots: bool
) -> tuple[NDArray[np.float32], NDArray[np.float32] | None]:
    """The start and the end of each, and their colours."""
    if are_dots:
        segments = np.repeat(_checks.vertices("points", points, (None, 3))[:, np.newaxis], 2, axis=1)
    else:
        given = _checks.vertices("points", points, (None, 2, 3), (None, 3))
        segments = given if given.ndim == 3 else np.stack([given[:-1], given[1:]], axis=1)
    if colors is None:
        return segments, None
    return segments, np.resize(_checks.colors("colors", colors, len(segments)), (len(segments), 4)).astype(np.float32)


class Strokes(Object):
    """Lines or points, whose size is in pixels. They are not lit."""

    __slots__ = ("_are_dots",)

    def __init__(self, batch: Batch, are_dots: bool) -> None:
        super().__init__(batch, 0, 1)
        self._are_dots = are_dots

    def update(self, points: ArrayLike, *, colors: ArrayLike | None = None) -> None:
        """Replaces them all, with any number."""
        self._batch.stage.edit().set_strokes(self._selection, *strokes_of(points, colors, self._are_dots))


class Emitter(Object):
    """A source of particles, which move as `Scene.advance` moves time."""

    __slots__ = ("_settings",)

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch, 0, 1)
        self._settings: _checks.Settings = []

    def update(self, **settings: Any) -> None:
        """Changes settings such as ``rate``, ``lifetime`` and ``speed``. `docs/effects.md` lists them."""
        merged = _merged(self._settings, settings)
        self._batch.stage.edit().set_emitter(self._selection, merged)
        self._settings = merged

    def burst(self, count: int) -> None:
        """Makes this many particles at once."""
        self._batch.stage.edit().burst(self._selection, _checks.whole("count", count, 0, 2**32 - 1))


class Decal(Object):
    """A material that is projected along its -Z, on to what is in its box: a unit cube, times its scale."""

    __slots__ = ("_projected", "_settings")

    def __init__(self, batch: Batch, material: Material) -> None:
        super().__init__(batch, 0, 1)
        self._projected = material
        self._settings: _checks.Settings = []

    def update(self, **settings: Any) -> None:
        """Takes its material's values anew, and changes settings such as ``order``. `docs/effects.md` lists them."""
        merged = _merged(self._settings, settings)
        self._batch.stage.edit().set_decal(self._selection, self._projected._native, merged)
        self._settings = merged


def _merged(old: _checks.Settings, new: dict[str, Any]) -> _checks.Settings:
    return [(name, numbers) for name, numbers in old if name not in new] + _checks.settings(new)
