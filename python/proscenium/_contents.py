"""The calls of a scene that add things to it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._batch import Batch
from ._members import Fields, fields_of
from ._stage import Stage
from .clouds import PointCloud
from .extras import Decal, Emitter, Light, LightValues, Strokes, shining_along, strokes_of
from .labels import Font, Labels, Look
from .materials import Material
from .mesh import Mesh
from .model import Model
from .objects import Group, Object

_PLURALS = {field: f"{field}s" for field in ("position", "rotation", "pose", "scale", "color", "class_id")}


class Contents:
    __slots__ = ("_stage",)

    _stage: Stage

    def _adding(self, thing: Mesh | Model) -> None:
        """Hears of a mesh or model before it is added."""

    def add(
        self,
        thing: Mesh | Model,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        pose: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        color: ArrayLike | None = None,
        material: Material | None = None,
        class_id: int = 0,
        env: int | None = None,
    ) -> Object:
        """Adds a mesh or a model. The other arguments are properties of `Object`."""
        place = {"position": position, "rotation": rotation, "pose": pose, "scale": scale}
        fields = fields_of(1, {}, **place, color=color, class_id=class_id, env=env)
        return Object(self._add_batch(thing, material, 1, fields), 0, 1)

    def add_many(
        self,
        thing: Mesh | Model,
        positions: ArrayLike | None = None,
        *,
        rotations: ArrayLike | None = None,
        poses: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | None = None,
        class_ids: ArrayLike = 0,
        env: ArrayLike | None = None,
    ) -> Group:
        """Adds a copy, with an id of its own, for each row of `positions`, `poses` or `env`.

        The other arguments are properties of `Group`. ``env=range(n)`` puts one copy in each of n environments.
        """
        counted = (("positions", positions, 2), ("poses", poses, 3), ("env", env, 1))
        arrays = [(_checks.as_array(name, value), axes) for name, value, axes in counted if value is not None]
        count = next((len(array) for array, axes in arrays if array.ndim == axes or array.size == 0), None)
        if count is None:
            shapes = " and ".join(str(array.shape) for array, _ in arrays) or "none"
            raise ValueError(f"positions must be (n, 3), or poses (n, 4, 4), or env (n,): add_many got {shapes}")
        place = {"position": positions, "rotation": rotations, "pose": poses, "scale": scales}
        fields = fields_of(count, _PLURALS, **place, color=colors, class_id=class_ids, env=env)
        return Group(self._add_batch(thing, material, count, fields), 0, count)

    def load(
        self,
        path: _checks.Path,
        *,
        root: _checks.Path | None = None,
        packages: Mapping[str, _checks.Path] | None = None,
        **placement: Any,
    ) -> Object:
        """Adds a model or a scan from a file. It takes the arguments of `Model` and of `add`."""
        return self.add(Model(path, root=root, packages=packages), **placement)

    def _add_batch(self, thing: Mesh | Model, material: Material | None, count: int, fields: Fields) -> Batch:
        _checks.instance("the thing to add", thing, Mesh, Model)
        if material is not None:
            _checks.instance("material", material, Material)
        stage = self._stage
        if isinstance(thing, Model):
            key = stage.edit().add_models(thing._native, count, material._native if material else None)
        else:
            drawn = material or stage.plain_material(thing, is_blended=False)
            key = stage.edit().add_meshes(thing._native, drawn._native, count)
        self._adding(thing)
        for asset in (thing, material):
            if asset is not None:
                stage.assets.adopt(asset)
        return self._placed(Batch(stage, key, count, thing, material), fields)

    def _placed(self, batch: Batch, fields: Fields) -> Batch:
        Group(batch, 0, batch.count)._apply({**fields, "visible": np.ones(1)})
        return batch

    def _add_light(self, values: LightValues, **placement: Any) -> Light:
        fields = fields_of(1, {}, **placement)
        return Light(self._placed(Batch(self._stage, self._stage.edit().add_light(values.native()), 1), fields), values)

    def add_sun(
        self,
        direction: ArrayLike = (0, 0, -1),
        intensity: float = 3.0,
        *,
        color: ArrayLike = (1, 1, 1),
        shadows: bool = True,
        env: int | None = None,
    ) -> Light:
        """Adds light that shines along a direction. At π lux, a white surface that faces it is white."""
        values = LightValues("sun", np.array(color), intensity, shadows)
        return self._add_light(values, rotation=shining_along(direction), env=env)

    def add_point_light(
        self,
        position: ArrayLike,
        intensity: float = 10.0,
        *,
        color: ArrayLike = (1, 1, 1),
        range: float = np.inf,
        shadows: bool = False,
        env: int | None = None,
    ) -> Light:
        """Adds a lamp of this many candela, which has faded to nothing at its range."""
        values = LightValues("point", np.array(color), intensity, shadows, range)
        return self._add_light(values, position=position, env=env)

    def add_spot_light(
        self,
        position: ArrayLike,
        direction: ArrayLike,
        intensity: float = 10.0,
        *,
        angle: float = 30.0,
        color: ArrayLike = (1, 1, 1),
        range: float = np.inf,
        shadows: bool = False,
        env: int | None = None,
    ) -> Light:
        """Adds such a lamp that shines in a cone, up to `angle` degrees from its axis."""
        if _checks.positive("angle", angle) > 90:
            raise ValueError("angle must be at most 90 degrees")
        outer = float(np.radians(angle))
        values = LightValues("spot", np.array(color), intensity, shadows, range, (outer * 0.8, outer))
        return self._add_light(values, position=position, rotation=shining_along(direction), env=env)

    def add_rect_light(
        self,
        position: ArrayLike,
        direction: ArrayLike,
        intensity: float = 10.0,
        *,
        width: float = 1.0,
        height: float = 1.0,
        color: ArrayLike = (1, 1, 1),
        range: float = np.inf,
        shadows: bool = False,
        env: int | None = None,
    ) -> Light:
        """Adds such a lamp that is a panel, and shines from one side. Its width is along its own X."""
        extent = _checks.positive("width", width), _checks.positive("height", height)
        values = LightValues("rect", np.array(color), intensity, shadows, range, extent)
        return self._add_light(values, position=position, rotation=shining_along(direction), env=env)

    def _add_strokes(
        self, points: ArrayLike, colors: ArrayLike | None, width: float, are_dots: bool, placement: dict[str, Any]
    ) -> Strokes:
        strokes, fields = strokes_of(points, colors, are_dots), _fields_of_one(placement)
        key = self._stage.edit().add_strokes(width)
        self._stage.edit().set_strokes((key, 0, 1), *strokes)
        return Strokes(self._placed(Batch(self._stage, key, 1), fields), are_dots)

    def add_points(
        self, points: ArrayLike, *, colors: ArrayLike | None = None, size: float = 4.0, **placement: Any
    ) -> Strokes:
        """Adds a dot, `size` pixels across, at each of ``(n, 3)`` points. It also takes the arguments of `add`."""
        return self._add_strokes(points, colors, _checks.positive("size", size), True, placement)

    def add_lines(
        self, points: ArrayLike, *, colors: ArrayLike | None = None, width: float = 2.0, **placement: Any
    ) -> Strokes:
        """Adds a line through ``(n, 3)`` points, or ``(n, 2, 3)`` separate segments. Each segment has a colour."""
        return self._add_strokes(points, colors, _checks.positive("width", width), False, placement)

    def add_point_cloud(
        self,
        points: ArrayLike = (),
        *,
        colors: ArrayLike | None = None,
        fields: Mapping[str, ArrayLike] | None = None,
        size: float = 2.0,
        in_metres: bool = False,
        eye_dome: float = 1.0,
        **placement: Any,
    ) -> PointCloud:
        """Adds a cloud of any size. It takes the arguments of `PointCloud.append`, of `style_points` and of `add`."""
        placed = _fields_of_one(placement)
        cloud = PointCloud(self._placed(Batch(self._stage, self._stage.edit().add_point_cloud(), 1), placed), 0, 1)
        with _removed_on_error(cloud):
            cloud.style_points(size, in_metres=in_metres, eye_dome=eye_dome)
            cloud.append(points, colors=colors, fields=fields)
        return cloud

    def add_labels(
        self,
        texts: str | Iterable[str],
        points: ArrayLike,
        *,
        colors: ArrayLike = (1, 1, 1),
        priorities: ArrayLike = 0,
        size: float = 14.0,
        in_metres: bool = False,
        occluded: bool = False,
        thinned: bool = True,
        font: Font | None = None,
        **placement: Any,
    ) -> Labels:
        """Adds text at points. Nothing in it is markup. It also takes the arguments of `Labels.update` and of `add`.

        Args:
            size: Of an em, in pixels unless it is `in_metres`.
            occluded: Whether a label is left out while an opaque thing hides its point.
            thinned: Whether a label is left out where it would overlap another.
        """
        _checks.instance("font", font, Font, type(None))
        size, placed = _checks.positive("size", _checks.number("size", size)), _fields_of_one(placement)
        look = Look(font or Font(), size, bool(in_metres), bool(occluded), bool(thinned))
        labels = Labels(self._placed(Batch(self._stage, self._stage.edit().add_labels(), 1), placed), look)
        with _removed_on_error(labels):
            labels.update(texts, points, colors=colors, priorities=priorities)
        return labels

    def add_emitter(self, material: Material, mesh: Mesh | None = None, **settings: Any) -> Emitter:
        """Adds a source of unit squares, or of this mesh. It takes the settings of `Emitter.update`, and a place."""
        _checks.instance("material", material, Material)
        _checks.instance("mesh", mesh, Mesh, type(None))
        fields = _fields_of_one({name: settings.pop(name) for name in _PLACEMENT if name in settings})
        key = self._stage.edit().add_emitter(material._native, mesh._native if mesh else None)
        emitter = Emitter(self._placed(Batch(self._stage, key, 1), fields))
        self._finish(emitter, settings, material, *([mesh] if mesh else []))
        self._stage.is_animated = True
        return emitter

    def add_decal(self, material: Material, **settings: Any) -> Decal:
        """Adds a decal. It takes the settings of `Decal.update`, and a place."""
        _checks.instance("material", material, Material)
        fields = _fields_of_one({name: settings.pop(name) for name in _PLACEMENT if name in settings})
        decal = Decal(self._placed(Batch(self._stage, self._stage.edit().add_decal(), 1), fields), material)
        self._finish(decal, settings, material)
        return decal

    def _finish(self, added: Emitter | Decal, settings: dict[str, Any], *assets: Material | Mesh) -> None:
        with _removed_on_error(added):
            added.update(**settings)
        for asset in assets:
            self._stage.assets.adopt(asset)


@contextmanager
def _removed_on_error(added: Object) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError):
        added.remove()
        raise


_PLACEMENT = ("position", "rotation", "pose", "scale", "class_id", "env")


def _fields_of_one(placement: dict[str, Any]) -> Fields:
    for name in placement.keys() - {*_PLACEMENT, "color"}:
        raise TypeError(f"there is no argument named {name!r}")
    return fields_of(1, {}, **placement)
