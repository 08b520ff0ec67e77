"""Colours by a scalar field."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._batch import Batch
from .mesh import Mesh
from .model import Model


@dataclass(frozen=True)
class Legend:
    """The key to a colour scale, as `Object.color_by` returns it. `Scene.legend` shows one."""

    title: str
    colormap: str
    range: tuple[float, float]

    def _native(self) -> tuple[str, tuple[str, tuple[float, float]], float]:
        least, greatest = range_of(self.range)
        offset = offset_of(np.array([least, greatest]))
        return self.title, (self.colormap, (least - offset, greatest - offset)), offset


def values_of(name: str, values: ArrayLike, *shapes: _checks.Shape) -> NDArray[Any]:
    """They may be NaN."""
    array = _checks.as_array(name, values)
    _checks.check_shape(name, array, shapes)
    return array


def range_of(values: ArrayLike) -> tuple[float, float]:
    ends = values_of("range", values, (2,))
    if not np.isfinite(ends).all():
        raise ValueError("range holds NaN or infinity")
    return float(ends[0]), float(ends[1])


def _whole_range(values: NDArray[Any]) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)


def offset_of(values: NDArray[Any]) -> float:
    """What to take from values that are large and close together, such as times, for single precision to hold them."""
    least, greatest = _whole_range(values)
    return least if abs(least) > max(1e4, 10 * (greatest - least)) else 0.0


def less(values: NDArray[Any], offset: float) -> NDArray[np.float32]:
    return np.ascontiguousarray(values.astype(np.float64) - offset if offset else values, np.float32)


def color_batch(
    batch: Batch, field: str | ArrayLike | None, colormap: str, range: ArrayLike | None, title: str | None
) -> Legend:
    members = (batch.key, 0, batch.count)
    name, values, of_cloud = field if isinstance(field, str) else None, None, batch.stage.native.point_fields(members)
    if field is None:
        if batch.colored_by is None:
            raise TypeError("it has no field yet: give one")
        name, whole, offset = batch.colored_by
    elif of_cloud is not None:
        if name is None:
            raise TypeError("a cloud takes the name of a field: give the values with its points")
        if not of_cloud:
            raise ValueError("the cloud has no points yet: append the first of them before this")
        _, ends, offset = of_cloud[_checks.choice("field", name, [own for own, *_ in of_cloud])]
        offset += batch.offsets.get(name, 0.0)
        whole = range_of(np.add(ends, offset))
    else:
        given = _mesh_values(batch, field)
        whole, offset = _whole_range(given), offset_of(given)
        values = less(given, offset)
    least, greatest = whole if range is None else range_of(range)
    batch.stage.edit().color_by(members, name, values, (colormap, (least - offset, greatest - offset)))
    if values is not None and isinstance(batch.source, Mesh) and batch.source._is_edited and len(values) != batch.count:
        # The copy that carries the values starts as the mesh was made.
        batch.stage.assets._notice(batch.source)
    batch.colored_by = name, whole, offset
    return Legend((name or "") if title is None else title, colormap, (least, greatest))


def _mesh_values(batch: Batch, field: str | ArrayLike) -> NDArray[Any]:
    if isinstance(field, str):
        of_file = dict(batch.source._native.fields()) if isinstance(batch.source, Model) else {}
        if field not in of_file:
            raise ValueError(f"it has no field named {field!r}; it has {list(of_file)}")
        return of_file[field]
    vertices = batch.source._native.counts()[0] if isinstance(batch.source, Mesh) else None
    return values_of("field", field, (batch.count,), (vertices,))
