"""What a scene and its objects share."""

from . import _native
from ._asset import Assets
from .materials import Material, Shader
from .mesh import Mesh


class Stage:
    """Objects hold this, and not their scene, so that there is no cycle and a scene is freed with its last user."""

    def __init__(self, native: _native.Scene) -> None:
        self._native, self.assets = native, Assets()
        #: It counts calls that change the picture, for a viewer that draws only then.
        self.revision = 0
        #: Whether anything may move by itself as time passes.
        self.is_animated = False
        self.effects: tuple[Shader, ...] = ()
        self._plain: dict[tuple[bool, bool], Material] = {}

    @property
    def native(self) -> _native.Scene:
        """For a call that changes nothing."""
        return self._native

    def edit(self) -> _native.Scene:
        self.revision += 1
        return self._native

    def ready(self) -> _native.Scene:
        """With its assets up to date."""
        if any(effect in self.assets.stale for effect in self.effects):
            self._native.set_effects([effect._native for effect in self.effects])
        self.assets.send(self._native)
        return self._native

    def plain_material(self, mesh: Mesh, is_blended: bool) -> Material:
        """White, for objects that have only a colour. They share it, and so are drawn together."""
        key = (mesh._is_closed, is_blended)
        if key not in self._plain:
            mode = "blend" if is_blended else "opaque"
            self._plain[key] = Material(double_sided=not mesh._is_closed, alpha_mode=mode)
        return self._plain[key]

    def close(self) -> None:
        self._native.close()
