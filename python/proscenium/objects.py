"""The things in a scene, one at a time or as arrays.

A property gives a copy that cannot be written to: assign to the property instead.
"""

from collections.abc import Iterator
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import Floats, snapshot, whole
from ._members import Joints, Members
from .parts import Part


class Object(Members):
    """One mesh or model, as `Scene.add` and `Scene.load` return it. Using one that was removed raises `ValueError`."""

    __slots__ = ()

    @property
    def id(self) -> int:
        """What the ``id`` output holds where it is seen."""
        return self._selection[0] + self._selection[1]

    @property
    def position(self) -> Floats:
        """``(3,)``, in the world."""
        return snapshot(self._get("position", 3)[0])

    @position.setter
    def position(self, position: ArrayLike) -> None:
        self._set("position", "position", position)

    @property
    def rotation(self) -> Floats:
        """A quaternion, ``(x, y, z, w)``. It can also be set from a 3 × 3 matrix."""
        return snapshot(self._get("rotation", 4)[0])

    @rotation.setter
    def rotation(self, rotation: ArrayLike) -> None:
        self._set("rotation", "rotation", rotation)

    @property
    def pose(self) -> Floats:
        """The position and the rotation as a 4 × 4 `world_from_object`, without the scale."""
        return snapshot(self._poses()[0])

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._set("pose", "pose", pose)

    @property
    def scale(self) -> Floats:
        """``(3,)``, along its own axes. It can also be set from one number."""
        return snapshot(self._get("scale", 3)[0])

    @scale.setter
    def scale(self, scale: ArrayLike) -> None:
        self._set("scale", "scale", scale)

    @property
    def color(self) -> Floats:
        """RGBA that its materials' colours are multiplied by."""
        return snapshot(self._get("color", 4)[0])

    @color.setter
    def color(self, color: ArrayLike) -> None:
        self._set("color", "color", color)

    @property
    def visible(self) -> bool:
        """If not, no output shows it, and it casts no shadow."""
        return bool(self._get("visible")[0])

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._set("visible", "visible", visible)

    @property
    def class_id(self) -> int:
        """What the ``class_id`` output holds where it is seen."""
        return int(self._get("class_id")[0])

    @class_id.setter
    def class_id(self, class_id: int) -> None:
        self._set("class_id", "class_id", class_id)

    @property
    def env(self) -> int | None:
        """The environment whose cameras alone see it. With `None`, all do."""
        partition = int(self._get("env")[0])
        return partition - 1 if partition else None

    @env.setter
    def env(self, env: int | None) -> None:
        self._set("env", "env", env)

    @property
    def joints(self) -> Floats:
        """A robot's joints, in radians or metres. Set all from an array, or some from a dict by name."""
        return snapshot(self._joints()[0].copy())

    @joints.setter
    def joints(self, joints: Joints) -> None:
        self._set_joints(joints)

    def link_pose(self, name: str) -> Floats:
        """The 4 × 4 `world_from_link` of a robot's link, or of any model's node, as it is now."""
        return np.asarray(self._link_poses(name)[0])

    @property
    def parts(self) -> list[Part]:
        """One for each of a model's nodes."""
        return [Part(self._batch, self._selection[1], *node) for node in enumerate(self.model._node_names)]

    def part(self, node: str | int) -> Part:
        """A model's node, by its index or as the first of its name."""
        names = self.model._node_names
        if isinstance(node, str) and node not in names:
            raise ValueError(f"the model has no node named {node!r}; it has {list(self.model.nodes[:64])}")
        index = names.index(node) if isinstance(node, str) else whole("node", node, 0, len(names) - 1)
        return Part(self._batch, self._selection[1], index, names[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and (self._batch.stage, self.id) == (other._batch.stage, other.id)

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


class Group(Members):
    """The objects of one `Scene.add_many`. It has the properties of `Object`, with a row for each member.

    Each can be set from a row for each member, or from one for all. ``group[i]`` is one member, and
    ``group[i:j]`` some.
    """

    __slots__ = ()

    @property
    def ids(self) -> NDArray[np.uint32]:
        """``(n,)``. They count up by one."""
        return np.arange(self._count, dtype=np.uint32) + np.uint32(self._selection[0] + self._selection[1])

    @property
    def positions(self) -> Floats:
        """``(n, 3)``."""
        return snapshot(self._get("position", 3))

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self._set("position", "positions", positions)

    @property
    def rotations(self) -> Floats:
        """``(n, 4)``. They can also be set from ``(n, 3, 3)``."""
        return snapshot(self._get("rotation", 4))

    @rotations.setter
    def rotations(self, rotations: ArrayLike) -> None:
        self._set("rotation", "rotations", rotations)

    @property
    def poses(self) -> Floats:
        """``(n, 4, 4)``."""
        return snapshot(self._poses())

    @poses.setter
    def poses(self, poses: ArrayLike) -> None:
        self._set("pose", "poses", poses)

    @property
    def scales(self) -> Floats:
        """``(n, 3)``. They can also be set from ``(n, 1)``."""
        return snapshot(self._get("scale", 3))

    @scales.setter
    def scales(self, scales: ArrayLike) -> None:
        self._set("scale", "scales", scales)

    @property
    def colors(self) -> Floats:
        """``(n, 4)``. They can also be set from ``(n, 3)``."""
        return snapshot(self._get("color", 4))

    @colors.setter
    def colors(self, colors: ArrayLike) -> None:
        self._set("color", "colors", colors)

    @property
    def visible(self) -> NDArray[np.bool_]:
        """``(n,)``."""
        return snapshot(self._get("visible") > 0)

    @visible.setter
    def visible(self, visible: ArrayLike) -> None:
        self._set("visible", "visible", visible)

    @property
    def class_ids(self) -> NDArray[np.uint32]:
        """``(n,)``."""
        return snapshot(self._get("class_id").astype(np.uint32))

    @class_ids.setter
    def class_ids(self, class_ids: ArrayLike) -> None:
        self._set("class_id", "class_ids", class_ids)

    @property
    def env(self) -> NDArray[np.int64]:
        """``(n,)``, with -1 for those that all cameras see. Set that with `None`."""
        return snapshot(self._get("env").astype(np.int64) - 1)

    @env.setter
    def env(self, env: ArrayLike | None) -> None:
        self._set("env", "env", env)

    @property
    def joints(self) -> Floats:
        """``(n, joints)``. Some can be set from a dict by name."""
        return snapshot(self._joints().copy())

    @joints.setter
    def joints(self, joints: Joints) -> None:
        self._set_joints(joints)

    def link_poses(self, name: str) -> Floats:
        """``(n, 4, 4)``."""
        return self._link_poses(name)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Object: ...

    @overload
    def __getitem__(self, index: slice) -> "Group": ...

    def __getitem__(self, index: int | slice) -> "Object | Group":
        if not isinstance(index, slice | int | np.integer):
            raise TypeError("a group takes an index or a slice: to change other rows, assign a whole array")
        chosen = range(self._selection[1], self._selection[2])[index]
        if isinstance(chosen, int):
            return Object(self._batch, chosen, 1)
        if chosen.step != 1:
            raise ValueError("a slice of a group must have a step of 1")
        return Group(self._batch, chosen.start, len(chosen))

    def __iter__(self) -> Iterator[Object]:
        return (self[index] for index in range(self._count))

    def __repr__(self) -> str:
        return f"<Group of {self._count}>"
