"""Light from all around."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _native, _process


class Environment:
    """Light from far away, as an equirectangular picture whose top is the scene's `up`.

    Args:
        radiance: ``(h, w, 3)``, linear, in cd/m². About 1 is a lit room.
    """

    __slots__ = ("_native",)

    def __init__(self, radiance: ArrayLike) -> None:
        _process.claim()
        texels = _checks.singles("radiance", radiance, (None, None, 3))
        if np.any(texels < 0):
            raise ValueError("radiance is negative")
        self._native = _native.Environment(texels.shape[1], texels.shape[0], texels)

    @classmethod
    def _of(cls, native: _native.Environment) -> "Environment":
        environment = cls.__new__(cls)
        environment._native = native
        return environment

    @classmethod
    def load(cls, path: _checks.Path) -> "Environment":
        """From a Radiance (.hdr) file."""
        _process.claim()
        return cls._of(_native.Environment.load(path))

    @staticmethod
    @functools.cache
    def studio() -> "Environment":
        """Soft lamps in a grey room: what a scene starts with."""
        _process.claim()
        return Environment._of(_native.Environment.studio())
