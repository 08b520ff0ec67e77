"""A model's parts, and what a pixel shows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._batch import Batch, Style
from .materials import Material


@dataclass(frozen=True)
class Hit:
    """What a pixel shows.

    Attributes:
        id: The object's.
        node: For a model, the index that `Object.part` takes.
        name: That node's, or if it has none, that of the nearest above it that has: a robot's link.
        index: The number of the instance or point, if the thing has any.
        position: In the world.
    """

    id: int
    node: int | None
    name: str
    index: int | None
    position: tuple[float, ...]


def hits_of(rows: list[tuple[int, int | None, str, int | None, list[float]]]) -> list[Hit]:
    return [Hit(id, node, name, index, tuple(position)) for id, node, name, index, position in rows]


def restyle(batch: Batch, member: int, node: int | None, **changes: Any) -> None:
    style = replace(batch.styles.get((member, node), Style()), **changes)
    if isinstance(style.ghost, bool) or not 0 <= _checks.number("ghost", style.ghost or 0) <= 1:
        raise ValueError("ghost must be an opacity from 0 to 1, or None")
    if style.ghost is not None and batch.source is None:
        raise TypeError("only a mesh or a model can be a ghost")
    if style.cut_groups is not None:
        _checks.whole("cut_groups", style.cut_groups, 0, 255)
    batch.stage.edit().set_style((batch.key, member, member + 1), node, style)
    batch.styles[member, node] = style


class Part:
    """A node of one object, with all below it, as `Object.part` returns it. Other objects of the model do not change.

    Attributes:
        node: Its index in the model.
        name: The node's.
    """

    __slots__ = ("_batch", "_member", "name", "node")

    def __init__(self, batch: Batch, member: int, node: int, name: str) -> None:
        self._batch, self._member, self.node, self.name = batch, member, node, name

    def _style(self) -> Style:
        return self._batch.styles.get((self._member, self.node), Style())

    def _restyle(self, **changes: Any) -> None:
        restyle(self._batch, self._member, self.node, **changes)

    @property
    def visible(self) -> bool:
        """If not, nothing below it shows either."""
        return self._style().visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._restyle(visible=bool(visible))

    @property
    def color(self) -> _checks.Floats:
        """RGBA that its materials' colours are multiplied by."""
        return _checks.snapshot(np.array(self._style().color, float))

    @color.setter
    def color(self, color: ArrayLike) -> None:
        self._restyle(color=tuple(_checks.colors("color", color, 1)[0].tolist()))

    @property
    def material(self) -> Material | None:
        """What takes the place of all its materials."""
        return self._style().material

    @material.setter
    def material(self, material: Material | None) -> None:
        _checks.instance("material", material, Material, type(None))
        self._restyle(material=material)
        if material is not None:
            self._batch.stage.assets.adopt(material)

    @property
    def ghost(self) -> float | None:
        """An opacity at which it is see-through, whatever its materials."""
        return self._style().ghost

    @ghost.setter
    def ghost(self, ghost: float | None) -> None:
        self._restyle(ghost=ghost)

    @property
    def cut_groups(self) -> int | None:
        """As for an object. With `None`, it has those of what is above it."""
        return self._style().cut_groups

    @cut_groups.setter
    def cut_groups(self, groups: int | None) -> None:
        self._restyle(cut_groups=groups)

    def move(self, step: ArrayLike) -> None:
        """Moves it by a vector of the world, or by a 4 × 4 transform of the world."""
        given, matrix = _checks.floats("step", step, (3,), (4, 4)), np.eye(4)
        if given.ndim == 1:
            matrix[:3, 3] = given
        rows = (matrix if given.ndim == 1 else given).ravel().tolist()
        self._batch.stage.edit().move_part((self._batch.key, self._member, self._member + 1), self.node, rows)

    def __repr__(self) -> str:
        return f"<Part {self.node} {self.name!r}>"
