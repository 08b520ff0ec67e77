"""What a render or a scan gives. The arrays are yours: nothing writes to them again."""

import math
import pathlib
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _checks, _native
from ._stage import Stage

#: A row of `Frames.boxes`. Twin of `box_row` in `src/readings.rs`.
BOX = np.dtype(
    [(name, np.uint32) for name in ("camera", "id", "class_id", "x", "y", "width", "height", "area")]
    + [("visible_fraction", np.float32)]
)

#: The axis that an output has after the pixel's or the ray's.
_CHANNELS = {"color": (4,), "normal": (3,), "flow": (2,)}

_MOST_SHOWN = 64


def names_of(outputs: str | Iterable[str], known: tuple[str, ...]) -> list[str]:
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    return [known[_checks.choice("outputs", name, known)] for name in names]


class _Outputs:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], shape: tuple[int, ...]) -> None:
        self._count = shape[0]
        self._arrays = {
            name: array.view(BOX) if name == "boxes" else array.reshape(*shape, *_CHANNELS.get(name, ()))
            for name, array in arrays.items()
        }

    def _get(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise AttributeError(f"{name} was not asked for: add {name!r} to outputs")
        return self._arrays[name]

    @property
    def id(self) -> NDArray[np.uint32]:
        """The `id` of the object that is seen, or 0."""
        return self._get("id")

    @property
    def class_id(self) -> NDArray[np.uint32]:
        """Its `class_id`, or 0."""
        return self._get("class_id")

    @property
    def normal(self) -> NDArray[np.float32]:
        """With a last axis of 3: the unit normal in the world, on the side that is seen, or zeros."""
        return self._get("normal")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {', '.join(f'{name} {own.shape}' for name, own in self._arrays.items())}>"


class Frames(_Outputs):
    """The outputs of `Scene.render`, each ``(cameras, h, w)`` or with one more axis. A notebook shows them."""

    NAMES = ("color", "depth", "id", "class_id", "normal", "flow", "boxes")

    @property
    def color(self) -> NDArray[np.uint8]:
        """With a last axis of 4: sRGB with straight alpha."""
        return self._get("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """In metres along the camera's axis, or 0."""
        return self._get("depth")

    @property
    def flow(self) -> NDArray[np.float32]:
        """With a last axis of 2: the pixels, right and down, that the point has moved since the render before."""
        return self._get("flow")

    @property
    def boxes(self) -> NDArray[np.void]:
        """A structured array with a row for each object that each camera sees.

        Its fields are ``camera``, ``id`` and ``class_id``; the box's ``x``, ``y``, ``width`` and ``height``, as COCO
        has them; the ``area`` that is seen, in pixels; and the ``visible_fraction`` of its part in the picture.
        """
        return self._get("boxes")

    def save(self, path: _checks.Path, camera: int = 0) -> None:
        """Writes one camera's colour to a PNG file."""
        if pathlib.Path(path).suffix.lower() != ".png":
            raise ValueError(f"path must end in .png, which {str(path)!r} does not")
        pathlib.Path(path).write_bytes(_png(self.color[_checks.whole("camera", camera, 0, self._count - 1)]))

    def _repr_png_(self) -> bytes | None:
        """Each camera's outputs side by side, in a grid of cameras."""
        panes = [_as_rgba(name, array[:_MOST_SHOWN]) for name, array in self._arrays.items() if name != "boxes"]
        if not panes or self._count == 0:
            return None
        strips = np.concatenate(panes, axis=2)
        columns = math.ceil(math.sqrt(len(strips) / len(panes)))
        grid = np.pad(strips, ((0, -len(strips) % columns), (0, 0), (0, 0), (0, 0)))
        return _png(np.vstack([np.hstack(list(row)) for row in grid.reshape(-1, columns, *grid.shape[1:])]))


class Scan(_Outputs):
    """The outputs of `Scene.scan`. Each has an axis of lidars, then those of the directions."""

    NAMES = ("range", "id", "class_id", "normal")

    @property
    def range(self) -> NDArray[np.float32]:
        """In metres along the ray, or 0 where there is no return."""
        return self._get("range")


def _png(rgba: NDArray[np.uint8]) -> bytes:
    return _native.encode_png(rgba.shape[1], rgba.shape[0], np.ascontiguousarray(rgba))


def _as_rgba(name: str, array: NDArray[Any]) -> NDArray[np.uint8]:
    """An output as colours for a person to look at."""
    if name == "color":
        return array
    if name == "depth":
        rgb = np.where(array > 0, 255 * array[array > 0].min(initial=1e30) / np.maximum(array, 1e-6), 0)[..., None]
    elif name == "normal":
        rgb = np.where(array.any(axis=-1, keepdims=True), array * 127 + 128, 0)
    elif name == "flow":
        rgb = np.pad(array * (127 / max(np.abs(array).max(initial=0), 1e-3)), [(0, 0)] * 3 + [(0, 1)]) + 128
    else:
        rgb = array[..., None].astype(np.int64) * (67, 151, 29) % 256
    rgba = np.full((*array.shape[:3], 4), 255, np.uint8)
    rgba[..., :3] = rgb
    return rgba


Result = TypeVar("Result", Frames, Scan)


class Pending(Generic[Result]):
    """A render or a scan that has been started. Later changes to the scene do not reach it."""

    def __init__(
        self, stage: Stage, native: _native.Pending, finish: Callable[[dict[str, NDArray[Any]]], Result]
    ) -> None:
        self._stage, self._native, self._lock = stage, native, threading.Lock()
        self._finish: Callable[[dict[str, NDArray[Any]]], Result] = finish
        self._result: Result | None = None

    def result(self) -> Result:
        """Waits for it, without the GIL. What the renderer had to skip is a `RuntimeWarning`."""
        with self._lock:
            if self._result is None:
                arrays, skipped = self._stage.native.collect(self._native)
                self._result = self._finish(arrays)
                for message in skipped:
                    warnings.warn(message, RuntimeWarning, stacklevel=2)
            return self._result
