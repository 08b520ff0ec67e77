"""Point clouds with levels of detail."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from .fields import less, offset_of, values_of
from .objects import Object

#: Points are ordered this many at a time, which bounds the memory of that work.
_PIECE = 1 << 21


class PointCloud(Object):
    """Unlit points, of which a picture draws about one a pixel. See also `color_by` and `style_points`."""

    __slots__ = ()

    def append(
        self, points: ArrayLike, *, colors: ArrayLike | None = None, fields: Mapping[str, ArrayLike] | None = None
    ) -> None:
        """Adds points, as a scan streams in.

        Args:
            points: ``(n, 3)``. Survey coordinates keep their precision. One with NaN is left out, and keeps its number.
            colors: ``(n, 3)``.
            fields: Named values, each ``(n,)``.
        """
        positions = _checks.as_array("points", points)
        positions = positions.reshape(0, 3) if positions.size == 0 else positions
        _checks.check_shape("points", positions, [(None, 3)])
        count = len(positions)
        if (
            count
            and max(np.fmax.reduce(positions, axis=None), -float(np.fmin.reduce(positions, axis=None)))
            > _checks.GREATEST
        ):
            raise ValueError(f"points holds infinity or a number past {_checks.GREATEST:.0e}")
        rgb = None if colors is None else _srgb(colors, count)
        named = [(name, values_of(f"fields[{name!r}]", values, (count,))) for name, values in (fields or {}).items()]
        offsets = self._batch.offsets
        offsets.update({name: offset_of(values) for name, values in named if count and name not in offsets})
        for piece in (slice(start, start + _PIECE) for start in range(0, count, _PIECE)):
            self._batch.stage.edit().append_points(
                self._selection,
                np.ascontiguousarray(positions[piece], np.float64),
                None if rgb is None else np.ascontiguousarray(rgb[piece]),
                [(name, less(values[piece], offsets[name])) for name, values in named],
            )


def _srgb(colors: ArrayLike, count: int) -> NDArray[np.uint8]:
    given = _checks.as_array("colors", colors)
    _checks.check_shape("colors", given, [(count, 3), (count, 4), (3,), (4,)])
    if given.dtype != np.uint8:
        linear = _checks.colors("colors", given, count)
        given = np.round(np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055) * 255)
    return np.broadcast_to(given[..., :3].astype(np.uint8, copy=False), (count, 3))
