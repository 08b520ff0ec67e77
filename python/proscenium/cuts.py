"""Planes and boxes that cut a scene open."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from .extras import rotation_between

MOST_CUTS = 8


@dataclass(frozen=True)
class Cut:
    """A section plane or box, for `Scene.cuts`. Make it with `plane` or `box`.

    Attributes:
        capped: Whether the cut faces of closed meshes are filled in, in their own material.
        groups: It cuts what has any of these bits in its `cut_groups`.
    """

    shape: Literal["plane", "box", "hole"]
    position: tuple[float, ...]
    rotation: tuple[float, ...]
    size: tuple[float, ...]
    capped: bool
    groups: int

    @classmethod
    def plane(cls, point: ArrayLike, normal: ArrayLike, *, capped: bool = True, groups: int = 255) -> "Cut":
        """A plane through a point, which removes the side that its normal points to."""
        rotation = rotation_between(np.array([0.0, 0.0, 1.0]), _checks.direction("normal", normal)[0])
        place = tuple(_checks.floats("point", point, (3,)).tolist()), tuple(rotation.tolist())
        return cls("plane", *place, (0, 0, 0), bool(capped), _checks.whole("groups", groups, 0, 255))

    @classmethod
    def box(
        cls,
        center: ArrayLike,
        size: ArrayLike,
        *,
        rotation: ArrayLike = (0, 0, 0, 1),
        hole: bool = False,
        capped: bool = True,
        groups: int = 255,
    ) -> "Cut":
        """A box that removes all outside it, or if it is a `hole`, all inside."""
        lengths = np.broadcast_to(_checks.floats("size", size, (), (3,)), 3)
        if np.any(lengths < 0):
            raise ValueError("size is negative")
        place = (
            tuple(_checks.floats("center", center, (3,)).tolist()),
            tuple(_checks.rotations("rotation", rotation, 1)[0].tolist()),
        )
        return cls(
            "hole" if hole else "box",
            *place,
            tuple(lengths.tolist()),
            bool(capped),
            _checks.whole("groups", groups, 0, 255),
        )
