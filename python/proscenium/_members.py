"""What one object and a group of them have in common."""

import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._batch import Batch, Style
from .fields import Legend, color_batch
from .materials import Material
from .mesh import Mesh
from .model import Model
from .parts import restyle

Fields: TypeAlias = dict[str, _checks.Floats]
Joints: TypeAlias = ArrayLike | Mapping[str, ArrayLike]


def fields_of(count: int, names: Mapping[str, str], **given: Any) -> Fields:
    """Checks the values that are not `None`, and puts them in the native form. `names` renames arguments."""
    fields: Fields = {}
    for field, value in given.items():
        name = names.get(field, field)
        if field == "env":
            fields[field] = _checks.partitions(name, value, count)
        elif value is None:
            continue
        elif field == "pose":
            if given.get("position") is not None or given.get("rotation") is not None:
                raise TypeError(f"{name} takes the place of a position and a rotation: give one or the other")
            fields["position"], fields["rotation"] = _checks.poses(name, value, count)
        elif field == "position":
            fields[field] = _checks.each(name, value, (3,), count)
        elif field == "rotation":
            fields[field] = _checks.rotations(name, value, count)
        elif field == "scale":
            fields[field] = _scales(name, value, count)
        elif field == "color":
            fields[field] = _checks.colors(name, value, count)
        else:
            fields[field] = _checks.indices(name, value, count)
    return fields


def _scales(name: str, value: ArrayLike, count: int) -> _checks.Floats:
    scales = _checks.floats(name, value, (), (3,), (count,), (count, 1), (count, 3))
    # Three numbers are one scale for all, even in a group of three.
    rows = scales.reshape(-1, 3) if scales.shape[-1:] == (3,) else np.repeat(scales.reshape(-1, 1), 3, axis=1)
    return np.ascontiguousarray(rows)


class Members:
    """Some neighbouring members of a batch."""

    __slots__ = ("_batch", "_count", "_selection")

    def __init__(self, batch: Batch, start: int, count: int) -> None:
        self._batch, self._count, self._selection = batch, count, (batch.key, start, start + count)

    def _get(self, field: str, *shape: int) -> _checks.Floats:
        return self._batch.stage.native.get(self._selection, field).reshape(self._count, *shape)

    def _set(self, field: str, name: str, value: Any) -> None:
        if value is None and field != "env":
            raise TypeError(f"{name} cannot be None")
        self._apply(fields_of(self._count, {field: name}, **{field: value}))

    def _apply(self, fields: Fields) -> None:
        batch = self._batch
        for field, values in fields.items():
            batch.stage.edit().set(self._selection, field, values)
        is_plain_model = isinstance(batch.source, Model) and batch.material is None
        if "color" in fields and is_plain_model and np.any(fields["color"][:, 3] < 1):
            advice = 'set its ghost, or add it with material=Material(alpha_mode="blend")'
            warnings.warn(f"a model's opaque materials ignore a colour's alpha: {advice}", RuntimeWarning, stacklevel=4)
        if "color" in fields and isinstance(batch.source, Mesh) and batch.material is None:
            is_partial = batch.is_blended and self._count < batch.count
            colors = batch.stage.native.get((batch.key, 0, batch.count), "color") if is_partial else fields["color"]
            if batch.is_blended != np.any(colors.reshape(-1, 4)[:, 3] < 1):
                batch.is_blended = not batch.is_blended
                _restyle(batch, batch.source, None)

    def _poses(self) -> _checks.Floats:
        return _checks.pose_matrices(self._get("position", 3), self._get("rotation", 4))

    def _whole(self, action: str) -> Batch:
        if self._count != self._batch.count:
            raise TypeError(f"only a whole group can {action}: hide a member with `visible`, or add it by itself")
        return self._batch

    def remove(self) -> None:
        """Takes it out of its scene for good. Its id is never used again."""
        self._batch.stage.edit().remove(self._whole("be removed").key)

    @property
    def mesh(self) -> Mesh:
        """Its mesh, if that is what it is."""
        if not isinstance(self._batch.source, Mesh):
            raise AttributeError("it is not a mesh")
        return self._batch.source

    @mesh.setter
    def mesh(self, mesh: Mesh) -> None:
        _checks.instance("mesh", mesh, Mesh)
        if not isinstance(self._batch.source, Mesh):
            raise TypeError("only a mesh can be given another")
        _restyle(self._whole("change its mesh"), mesh, self._batch.material)

    @property
    def material(self) -> Material | None:
        """The material that a mesh was given. For a model's, see `Model.materials`."""
        return self._batch.material

    @material.setter
    def material(self, material: Material | None) -> None:
        _checks.instance("material", material, Material, type(None))
        _restyle(self._whole("change its material"), self.mesh, material)

    @property
    def model(self) -> Model:
        """The file that it is from."""
        if not isinstance(self._batch.source, Model):
            raise AttributeError("it is not a model")
        return self._batch.source

    def play(
        self, clip: str | int = 0, *, time: float = 0.0, speed: float = 1.0, loop: bool = True, fade: float = 0.0
    ) -> None:
        """Plays a model's clip, by name or index, from this time on, as `Scene.advance` moves time.

        It fades in over `fade` seconds. With a speed of 0 it holds the pose.
        """
        names = [name for name, _ in self.model._native.clips()]
        if not names:
            raise ValueError("the model has no animation")
        index = _checks.choice("clip", clip, names) if isinstance(clip, str) else clip
        timing = (_checks.number("time", time), _checks.number("speed", speed), loop)
        playback = (_checks.whole("clip", index, 0, len(names) - 1), *timing)
        self._batch.stage.edit().play(self._selection, self.model._native, playback, _checks.number("fade", fade))
        self._batch.stage.is_animated = True

    def stop(self) -> None:
        """Returns a model to its rest pose."""
        self._batch.stage.edit().play(self._selection, self.model._native, None, 0.0)

    def pose_node(self, name: str, pose: ArrayLike) -> None:
        """Holds a model's node at this 4 × 4 `parent_from_node`, whatever its clips say."""
        matrix = _checks.floats("pose", pose, (4, 4))
        self._batch.stage.edit().pose_node(self._selection, name, matrix.ravel().tolist())

    def _style(self) -> Style:
        return self._batch.styles.get((self._selection[1], None), Style())

    def _restyle(self, **changes: Any) -> None:
        batch = self._whole("be a ghost or change its groups") if isinstance(self._batch.source, Mesh) else self._batch
        # Bare meshes all have the style of the first.
        for member in range(*self._selection[1:])[: 1 if isinstance(batch.source, Mesh) else None]:
            restyle(batch, member, None, **changes)

    @property
    def ghost(self) -> float | None:
        """An opacity at which it is see-through, whatever its materials."""
        return self._style().ghost

    @ghost.setter
    def ghost(self, ghost: float | None) -> None:
        self._restyle(ghost=ghost)

    @property
    def cut_groups(self) -> int:
        """Eight bits by which a `Cut` chooses its meshes. The default is 1, and with 0 nothing cuts them."""
        groups = self._style().cut_groups
        return 1 if groups is None else groups

    @cut_groups.setter
    def cut_groups(self, groups: int) -> None:
        self._restyle(cut_groups=groups)

    def explode(self, amount: float) -> None:
        """Moves each of a model's meshes away from its middle, by this many times its distance. 0 puts them back."""
        self._batch.stage.edit().explode(self._selection, _checks.number("amount", amount))

    def color_by(
        self,
        field: str | ArrayLike | None = None,
        *,
        colormap: str = "viridis",
        range: ArrayLike | None = None,
        title: str | None = None,
    ) -> Legend:
        """Colours it by a field, exactly and unlit, and returns a key for `Scene.legend`. NaN is grey.

        Args:
            field: A value for each member or each vertex; or the name of a field of a cloud or a PLY file. A cloud also
                has ``"x"``, ``"y"`` and ``"z"``. With `None` the field stays, and no vertex is uploaded.
            colormap: ``"viridis"``, ``"plasma"``, ``"inferno"``, ``"magma"``, ``"cividis"``, ``"turbo"``,
                ``"blue-red"``, ``"gray"``, or for whole numbers, ``"categories"``.
            range: The values of the first and last colour. By default they are the least and the greatest.
            title: The key's. By default it is the field's name.
        """
        return color_batch(self._whole("be coloured by a field"), field, colormap, range, title)

    def uncolor(self) -> None:
        """Gives it its own colours again, after `color_by`."""
        self._whole("be coloured by a field").stage.edit().color_by(self._selection, None, None, None)

    def style_points(self, size: float = 2.0, *, in_metres: bool = False, eye_dome: float = 1.0) -> None:
        """Sets the size of a cloud's points, and how strongly they are darkened beside nearer ones."""
        if _checks.number("eye_dome", eye_dome) < 0:
            raise ValueError("eye_dome is negative")
        settings = {
            "metres" if in_metres else "pixels": _checks.positive("size", _checks.number("size", size)),
            "eye_dome": eye_dome,
        }
        self._batch.stage.edit().style_points(self._selection, _checks.settings(settings))

    @property
    def joint_names(self) -> tuple[str, ...]:
        """Those of a robot's free joints, in the order of `joints`."""
        return self.model.joint_names

    def _joints(self) -> _checks.Floats:
        if self._batch.joints is None:
            self._batch.joints = np.zeros((self._batch.count, len(self.joint_names)))
        return self._batch.joints[self._selection[1] : self._selection[2]]

    def _set_joints(self, joints: Joints) -> None:
        names, values = self.joint_names, self._joints().copy()
        if isinstance(joints, Mapping):
            for name, value in joints.items():
                column = _checks.choice("a name in joints", name, names)
                values[:, column] = _checks.each(f"joints[{name!r}]", value, (), self._count)
        else:
            values[:] = _checks.each("joints", joints, (len(names),), self._count)
        self._batch.stage.edit().set_joints(self._selection, values.astype(np.float32))
        self._joints()[:] = values

    def _link_poses(self, name: str) -> _checks.Floats:
        _checks.choice("name", name, self.model.nodes)
        return self._batch.stage.native.locate(self._selection, name).reshape(-1, 4, 4)


def _restyle(batch: Batch, mesh: Mesh, material: Material | None) -> None:
    drawn = material or batch.stage.plain_material(mesh, batch.is_blended)
    batch.stage.edit().set_mesh(batch.key, mesh._native, drawn._native)
    batch.source, batch.material = mesh, material
    batch.stage.assets.adopt(mesh)
    batch.stage.assets.adopt(drawn)
