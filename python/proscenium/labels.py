"""Text at points of a scene."""

import pathlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _native
from ._batch import Batch
from .objects import Object


class Font:
    """TrueType or OpenType files. What one lacks comes from the next, and last from the built-in font."""

    __slots__ = ("_native",)

    def __init__(self, *paths: _checks.Path) -> None:
        self._native = _native.Font([pathlib.Path(path).read_bytes() for path in paths])


@dataclass(frozen=True)
class Look:
    font: Font
    size: float
    in_metres: bool
    occluded: bool
    thinned: bool


class Labels(Object):
    """A set of labels. They face the camera, and only the colour output shows them."""

    __slots__ = ("_look",)

    def __init__(self, batch: Batch, look: Look) -> None:
        super().__init__(batch, 0, 1)
        self._look = look

    def update(
        self, texts: str | Iterable[str], points: ArrayLike, *, colors: ArrayLike = (1, 1, 1), priorities: ArrayLike = 0
    ) -> None:
        """Replaces them all, with any number. Of two that overlap, the greater priority stays, or the nearer."""
        strings = [texts] if isinstance(texts, str) else list(texts)
        for text in strings:
            _checks.instance("each of texts", text, str)
        count = len(strings)
        positions = _checks.floats("points", points, *([(3,)] if count == 1 else []), (count, 3))
        rgba = np.resize(_checks.colors("colors", colors, count), (count, 4)).astype(np.float32)
        ranks = np.resize(_checks.each("priorities", priorities, (), count), count).astype(np.int32)
        self._batch.stage.edit().set_labels(
            self._selection, self._look.font._native, strings, (positions, rgba, ranks), self._look
        )
