"""Colours by a scalar field."""

from dataclasses import dataclass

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


def values_of(name: str, values: ArrayLike, *shapes: _checks.Shape) -> NDArray[np.float32]:
    """They may be NaN."""
    array = _checks.as_array(name, values)
    _checks.check_shape(name, array, shapes)
    return np.ascontiguousarray(array, np.float32)


def range_of(values: ArrayLike) -> tuple[float, float]:
    ends = values_of("range", values, (2,))
    if not np.isfinite(ends).all():
        raise ValueError("range holds NaN or infinity")
    return float(ends[0]), float(ends[1])


def color_batch(
    batch: Batch, field: str | ArrayLike | None, colormap: str, range: ArrayLike | None, title: str | None
) -> Legend:
    members = (batch.key, 0, batch.count)
    name, values, of_cloud = field if isinstance(field, str) else None, None, batch.stage.native.point_fields(members)
    if field is None:
        if batch.colored_by is None:
            raise TypeError("it has no field yet: give one")
        name, whole = batch.colored_by
    elif of_cloud is not None:
        if name is None:
            raise TypeError("a cloud takes the name of a field: give the values with its points")
        # A scan may be yet to stream in.
        ranges = dict(of_cloud) or {name: [0, 1]}
        _checks.choice("field", name, list(ranges))
        whole = range_of(ranges[name])
    else:
        values = _mesh_values(batch, field)
        finite = values[np.isfinite(values)]
        whole = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    legend = Legend((name or "") if title is None else title, colormap, whole if range is None else range_of(range))
    batch.stage.edit().color_by(members, name, values, (colormap, legend.range))
    if values is not None and isinstance(batch.source, Mesh) and batch.source._is_edited and len(values) != batch.count:
        # The copy that carries the values starts as the mesh was made.
        batch.stage.assets._notice(batch.source)
    batch.colored_by = name, whole
    return legend


def _mesh_values(batch: Batch, field: str | ArrayLike) -> NDArray[np.float32]:
    if isinstance(field, str):
        of_file = dict(batch.source._native.fields()) if isinstance(batch.source, Model) else {}
        if field not in of_file:
            raise ValueError(f"it has no field named {field!r}; it has {list(of_file)}")
        return of_file[field]
    vertices = batch.source._native.counts()[0] if isinstance(batch.source, Mesh) else None
    return values_of("field", field, (batch.count,), (vertices,))
