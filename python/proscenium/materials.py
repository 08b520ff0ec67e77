"""How a surface looks: textures, users' shaders and materials."""

import os
import pathlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _native
from ._asset import Asset


class Texture(Asset):
    """A picture for a material or a shader.

    Args:
        pixels: ``(h, w)``, ``(h, w, 3)`` or ``(h, w, 4)``, as ``uint8`` or as floats from 0 to 1. The top row is first.
        srgb: Whether they are colours. Clear it for normals, roughness and other data.
        smooth: Whether texels blend into each other when they are magnified.
        repeat: Whether it tiles where UVs are outside 0 to 1. If not, its edge goes on.
    """

    __slots__ = ("_native", "_rgba")

    def __init__(self, pixels: ArrayLike, *, srgb: bool = True, smooth: bool = True, repeat: bool = False) -> None:
        rgba = _rgba(pixels, None, None)
        self._start(_native.Texture(rgba.shape[1], rgba.shape[0], rgba, srgb, smooth, repeat))

    def _start(self, native: _native.Texture) -> "Texture":
        super().__init__()
        self._native = native
        return self

    @classmethod
    def load(cls, path: _checks.Path, *, srgb: bool = True, smooth: bool = True, repeat: bool = False) -> "Texture":
        """From a PNG, JPEG, WebP or KTX2 file."""
        return cls.__new__(cls)._start(_native.Texture.load(path, srgb, smooth, repeat))

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self._native.size()

    def update(self, pixels: ArrayLike) -> None:
        """Replaces all its pixels, wherever it is used. Its size stays."""
        if not self._native.can_update():
            raise ValueError("a compressed texture cannot be updated")
        self._rgba = _rgba(pixels, *self.size)
        self._changed()

    def _send(self, scene: _native.Scene) -> None:
        scene.update_texture(self._native, self._rgba)


def _rgba(pixels: ArrayLike, width: int | None, height: int | None) -> NDArray[np.uint8]:
    array = _checks.as_array("pixels", pixels)
    _checks.check_shape("pixels", array, [(height, width), (height, width, 3), (height, width, 4)])
    if array.dtype != np.uint8:
        most = 1 if array.dtype.kind in "bf" else 255
        if not np.all((array >= 0) & (array <= most)):
            raise ValueError(f"pixels of {array.dtype} must be from 0 to {most}")
        array = np.rint(array * (255 / most))
    rgba = np.full((*array.shape[:2], 4), 255, np.uint8)
    rgba[..., : array.shape[2] if array.ndim == 3 else 3] = np.atleast_3d(array)
    return rgba


class Shader(Asset):
    """Your own WGSL, for a material or as a post effect. `docs/shaders.md` says how to write one.

    Args:
        source: The WGSL. A mistake in it raises `ValueError`, with its line.
        name: What errors call it.
        params: Values for the members of its ``Params``, and a `Texture` for each of its textures.
    """

    __slots__ = ("_native", "_textures")

    def __init__(self, source: str, /, name: str = "shader", **params: ArrayLike | Texture) -> None:
        super().__init__()
        self._native = _native.Shader(name, source)
        self._textures: dict[str, Texture] = {}
        self.update(**params)

    @classmethod
    def load(cls, path: _checks.Path, /, **params: ArrayLike | Texture) -> "Shader":
        """From a file."""
        return cls(pathlib.Path(path).read_text("utf-8-sig"), os.fspath(path), **params)

    def update(self, /, **params: ArrayLike | Texture) -> None:
        """Changes parameters and textures, wherever it is used."""
        textures = {name: value for name, value in params.items() if isinstance(value, Texture)}
        numbers = _checks.settings({name: value for name, value in params.items() if name not in textures})
        self._native = self._native.updated(numbers, {name: texture._native for name, texture in textures.items()})
        self._textures.update(textures)
        self._changed()

    def _parts(self) -> Iterable[Asset]:
        return self._textures.values()

    def _reads_time(self) -> bool:
        return self._native.reads_time()


_TEXTURES = ("texture", "metallic_roughness_texture", "normal_texture", "occlusion_texture", "emissive_texture")


class Material(Asset):
    """A glTF metallic-roughness material. A change shows on every object that has it.

    Args:
        color: RGB or RGBA. With an alpha below 1, it is blended.
        settings: Any of these:

            - ``metallic`` (0), ``roughness`` (0.5), ``emissive`` (RGB, in cd/m²), ``unlit`` and ``double_sided`` (on).
            - ``texture``, ``metallic_roughness_texture``, ``normal_texture``, ``occlusion_texture`` and
              ``emissive_texture``: a `Texture`, an array or a file for one, or `None`.
            - ``shader``: a `Shader` or `None`. If it moves vertices, give ``max_displacement`` too.
            - ``alpha_mode`` (``"opaque"``, ``"mask"``, ``"blend"``, ``"add"`` or ``"multiply"``) and ``alpha_cutoff``.
            - ``transmission``, ``thickness``, ``ior``, ``clearcoat``, and the rest of `docs/effects.md`.
    """

    __slots__ = ("_blends_by_color", "_native", "_shader", "_textures")

    def __init__(self, color: ArrayLike = (1, 1, 1), **settings: Any) -> None:
        self._start(_native.Material())
        self.update(**{"color": color, "double_sided": True, **settings})
        self._settle()

    def _start(self, native: _native.Material) -> "Material":
        super().__init__()
        self._native: _native.Material = native
        self._blends_by_color = False
        self._shader: Shader | None = None
        self._textures: dict[str, Texture | None] = {}
        return self

    def _settle(self) -> None:
        """No renderer has it yet, so its values can be its first, and need no update."""
        self._native, self._is_edited = self._native.copy(), False

    def update(self, **settings: Any) -> None:
        """Changes any of the settings that it is made with."""
        shader = settings.pop("shader", self._shader)
        if shader is not None:
            _checks.instance("shader", shader, Shader)
            if not shader._native.is_material():
                raise ValueError("shader has no vertex, surface or lighting function")
        textures = {name: _texture(name, settings.pop(name)) for name in _TEXTURES if name in settings}
        blends_by_color = self._blends_by_color and not settings.keys() & {"alpha_mode", "alpha_cutoff"}
        if "color" in settings:
            rgba = settings["base_color"] = _checks.colors("color", settings.pop("color"), 1)[0]
            if not settings.keys() & {"alpha_mode", "alpha_cutoff"} and (blends_by_color or self._native.is_opaque()):
                blends_by_color = bool(rgba[3] < 1)
                settings["alpha_mode"] = "blend" if blends_by_color else "opaque"
        natives = {name: texture._native if texture else None for name, texture in textures.items()}
        self._native = self._native.updated(_checks.settings(settings), natives, shader and shader._native)
        self._shader, self._blends_by_color = shader, blends_by_color
        self._textures.update(textures)
        if shader is not None:
            shader._users.add(self)
        self._changed()

    @property
    def name(self) -> str:
        """As its file has it."""
        return self._native.name()

    @property
    def color(self) -> _checks.Floats:
        """Linear RGBA."""
        return _checks.snapshot(np.array(self._native.factors()[0]))

    @color.setter
    def color(self, color: ArrayLike) -> None:
        self.update(color=color)

    @property
    def metallic(self) -> float:
        """From 0 to 1."""
        return self._native.factors()[1]

    @metallic.setter
    def metallic(self, metallic: float) -> None:
        self.update(metallic=metallic)

    @property
    def roughness(self) -> float:
        """From 0 to 1."""
        return self._native.factors()[2]

    @roughness.setter
    def roughness(self, roughness: float) -> None:
        self.update(roughness=roughness)

    def _notice(self, asset: Asset) -> None:
        if asset is self._shader:
            self.update()

    def _parts(self) -> Iterable[Asset]:
        return [part for part in (self._shader, *self._textures.values()) if part is not None]

    def _send(self, scene: _native.Scene) -> None:
        scene.update_material(self._native)

    def __repr__(self) -> str:
        return f"<Material {self.name!r}>"


def _texture(name: str, value: Texture | ArrayLike | _checks.Path | None) -> Texture | None:
    if value is None or isinstance(value, Texture):
        return value
    srgb = name in ("texture", "emissive_texture")
    if isinstance(value, str | os.PathLike):
        return Texture.load(value, srgb=srgb)
    return Texture(_checks.as_array(name, value), srgb=srgb)
