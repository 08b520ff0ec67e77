"""All that one call has added to a scene."""

from dataclasses import dataclass, field

from . import _checks, _native
from ._stage import Stage
from .materials import Material
from .mesh import Mesh
from .model import Model


@dataclass(frozen=True)
class Style:
    """How a part is shown."""

    visible: bool = True
    color: tuple[float, ...] = (1, 1, 1, 1)
    material: Material | None = None
    ghost: float | None = None
    cut_groups: int | None = None

    @property
    def native_material(self) -> _native.Material | None:
        return self.material._native if self.material else None


@dataclass
class Batch:
    stage: Stage
    #: The first member's id.
    key: int
    count: int
    source: Mesh | Model | None = None
    #: The caller's own.
    material: Material | None = None
    is_blended: bool = False
    joints: _checks.Floats | None = None
    #: By member and node, which is `None` for the whole.
    styles: dict[tuple[int, int | None], Style] = field(default_factory=dict)
    #: The name of the cloud's field that colours it, or `None` for values; their range; and their offset.
    colored_by: tuple[str | None, tuple[float, float], float] | None = None
    #: What has been taken from each of a cloud's fields, so that single precision holds it.
    offsets: dict[str, float] = field(default_factory=dict)
