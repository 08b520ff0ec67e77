"""A scene, its look, and the calls that measure it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _native, _process
from ._contents import Contents
from ._stage import Stage
from .camera import Camera
from .cuts import MOST_CUTS, Cut
from .environment import Environment
from .extras import Light, rotation_between
from .fields import Legend
from .lidar import Lidar
from .materials import Shader
from .mesh import Mesh
from .model import Model
from .outputs import Frames, Pending, Scan, names_of
from .parts import Hit, hits_of
from .viewer import Orbit, Viewer, bounds_of

Lighting: TypeAlias = Environment | _checks.Path | bool | None
Background: TypeAlias = ArrayLike | Literal["environment", "transparent"]

_BACKENDS = ("auto", "vulkan", "metal", "dx12", "gl", "noop")
_VIEW_NAMES = {"antialias": "msaa"} | {name: f"path_tracing.{name}" for name in ("samples", "bounces", "denoise")}
_Y = np.array([0.0, 1.0, 0.0])


class Scene(Contents):
    """Things to look at, with a renderer of its own. It needs no display, and any thread may use it.

    Args:
        antialias: Whether colour gets four samples a pixel. The other outputs never do.
        shadows: Whether lights cast shadows. Each camera then has passes of its own.
        environment: The light from all around: see the property.
        background: See the property.
        up: See the property.
        backend: ``"auto"``, ``"vulkan"``, ``"metal"``, ``"dx12"``, ``"gl"``, or ``"noop"``, which draws nothing.
        adapter: A part of a graphics adapter's name, or its index. By default it is the fastest.
        settings: Those of `configure`.
    """

    __slots__ = (
        "__weakref__",
        "_background",
        "_cuts",
        "_environment",
        "_grid",
        "_legend",
        "_takes_up",
        "_time",
        "_up",
    )

    def __init__(
        self,
        *,
        antialias: bool = True,
        shadows: bool = True,
        environment: Lighting = True,
        background: Background = (0, 0, 0),
        up: ArrayLike | None = None,
        backend: str = "auto",
        adapter: str | int | None = None,
        **settings: Any,
    ) -> None:
        _process.claim()
        _checks.choice("backend", backend, _BACKENDS)
        self._stage = Stage(_native.Scene(backend, None if adapter is None else str(adapter)))
        _process.close_at_exit(self._stage)
        self._time = 0.0
        # Whether there is a grid that follows `up`.
        self._grid = False
        self.cuts, self.legend = (), None
        self.environment, self.background, self.up = environment, background, (0, 0, 1) if up is None else up
        self._takes_up = up is None
        self.configure(antialias=antialias, shadows=shadows, **settings)

    def render(self, cameras: Camera | Sequence[Camera], outputs: str | Iterable[str] = ("color",)) -> Frames:
        """Draws the scene as it stands for all these cameras at once, and waits for the arrays.

        Args:
            cameras: One `Camera` or a list of them, each of which may be many. All have one size.
            outputs: Any of ``"color"``, ``"depth"``, ``"id"``, ``"class_id"``, ``"normal"``, ``"flow"`` and
                ``"boxes"``.
        """
        return self.start_render(cameras, outputs).result()

    def start_render(
        self, cameras: Camera | Sequence[Camera], outputs: str | Iterable[str] = ("color",)
    ) -> Pending[Frames]:
        """The same without waiting, so that a simulation can step while the render thread draws."""
        names = names_of(outputs, Frames.NAMES)
        listed = list(cameras) if isinstance(cameras, Iterable) else [cameras]
        for camera in listed:
            _checks.instance("each of cameras", camera, Camera)
        sizes = {camera.size for camera in listed}
        if len(sizes) != 1:
            raise ValueError(f"cameras must all have one size, not {sorted(sizes)}" if sizes else "cameras is empty")
        table, (width, height) = np.concatenate([camera._table for camera in listed]), sizes.pop()
        started, shape = self._stage.ready().start(table, (width, height), names, None), (len(table), height, width)
        return Pending(self._stage, started, lambda arrays: Frames({name: arrays[name] for name in names}, shape))

    def scan(self, lidar: Lidar, outputs: str | Iterable[str] = ("range", "id")) -> Scan:
        """Casts a lidar's rays, and waits for any of ``"range"``, ``"id"``, ``"class_id"`` and ``"normal"``."""
        return self.start_scan(lidar, outputs).result()

    def start_scan(self, lidar: Lidar, outputs: str | Iterable[str] = ("range", "id")) -> Pending[Scan]:
        """The same without waiting."""
        _checks.instance("lidar", lidar, Lidar)
        names = {name: "depth" if name == "range" else name for name in names_of(outputs, Scan.NAMES)}
        started = self._stage.ready().start(lidar._table, (1, 1), list(names.values()), lidar._native)
        shape = (len(lidar), *lidar.directions.shape[:-1])
        return Pending(self._stage, started, lambda arrays: Scan({name: arrays[names[name]] for name in names}, shape))

    def configure(self, **settings: Any) -> None:
        """Changes the look of every picture.

        Args:
            settings: Any of these, and the rest of the view's in `docs/effects.md`:

                - ``antialias``, ``shadows``, ``exposure``, ``ambient`` (RGB), ``ambient_occlusion`` and ``bloom``.
                - ``shadow_range``: the distances from a camera that a sun's shadows cover: by default, the whole scene.
                - ``lighting``: ``"direct"``, ``"bounced"`` or ``"traced"``.
                - ``samples``, ``bounces`` and ``denoise``, for traced lighting.
                - ``tone_mapping``: ``"neutral"``, ``"aces"``, ``"agx"`` or ``"none"``.
                - ``fog``, ``auto_exposure`` and ``depth_of_field``: a dict of settings, or `None` for off.
                - ``edges`` and ``grid``: the same, or `True`. ``edges={"paper": (1, 1, 1)}`` is a hidden-line drawing.
                - ``transparency``: ``"per_pixel"`` or ``"sorted"``.
                - ``color_grading``: a .cube file, or `None`.
        """
        flat: dict[str, Any] = {}
        for name, value in settings.items():
            if name in ("fog", "auto_exposure", "depth_of_field", "edges", "grid"):
                flat[f"{name}.on"] = value is not None and value is not False
                flat.update({f"{name}.{own}": value[own] for own in value} if isinstance(value, Mapping) else {})
            elif name != "color_grading":
                flat[_VIEW_NAMES.get(name, name)] = value
        is_level = bool(flat.get("grid.on", self._grid)) and "grid.rotation" not in flat
        if is_level:
            flat["grid.rotation"] = rotation_between(_Y, self._up)
        self._stage.edit().configure(_checks.settings(flat))
        self._grid = is_level
        if "color_grading" in settings:
            self._stage.edit().set_color_grading(settings["color_grading"])

    @property
    def environment(self) -> Environment | None:
        """The light from all around. Set it from an `Environment`, an .hdr file, `True` for a studio, or `None`."""
        return self._environment

    @environment.setter
    def environment(self, environment: Lighting) -> None:
        if isinstance(environment, str | os.PathLike):
            environment = Environment.load(environment)
        elif environment is None or isinstance(environment, bool):
            environment = Environment.studio() if environment else None
        else:
            _checks.instance("environment", environment, Environment)
        self._stage.edit().set_environment(environment._native if environment else None)
        self._environment = environment

    @property
    def background(self) -> Background:
        """What shows where nothing is: a colour, ``"environment"`` or ``"transparent"``."""
        return self._background

    @background.setter
    def background(self, background: Background) -> None:
        if not isinstance(background, str):
            rgba = _checks.colors("background", background, 1)[0]
            if 0 < rgba[3] < 1:
                raise ValueError("background must be opaque or transparent")
            background = _checks.snapshot(rgba[:3]) if rgba[3] else "transparent"
        self._stage.edit().configure(_checks.settings({"background": background}))
        self._background = background

    @property
    def up(self) -> _checks.Floats:
        """Where the environment has its top, and the viewer its up. No output but the colour depends on it.

        It is +Z, unless the first thing to be added is a model, whose own it then takes.
        """
        return _checks.snapshot(self._up)

    @up.setter
    def up(self, up: ArrayLike) -> None:
        unit = _checks.direction("up", up)[0]
        self._stage.edit().configure(_checks.settings({"environment_rotation": rotation_between(_Y, unit)}))
        self._up, self._takes_up = unit, False
        self.configure()

    def _adding(self, thing: Mesh | Model) -> None:
        if self._takes_up:
            self.up = thing.up if isinstance(thing, Model) else self._up

    def add_sky(self, sun_direction: ArrayLike, **settings: Any) -> Light:
        """Makes a clear sky the environment and the background, and adds its sun.

        Args:
            sun_direction: Towards the sun.
            settings: ``illuminance``, ``haze`` and ``ground_color``.
        """
        to_sun = _checks.direction("sun_direction", sun_direction)[0]
        upright = _checks.pose_matrices(np.zeros((1, 3)), rotation_between(_Y, self._up)[np.newaxis])[0, :3, :3]
        sky, color, lux = _native.Environment.sky(_checks.settings({**settings, "sun_direction": to_sun @ upright}))
        self.environment, self.background, self._takes_up = Environment._of(sky), "environment", False
        return self.add_sun(-to_sun, lux, color=color)

    @property
    def effects(self) -> tuple[Shader, ...]:
        """Your own post effects, in order. They change only the colour."""
        return self._stage.effects

    @effects.setter
    def effects(self, effects: Iterable[Shader]) -> None:
        effects = tuple(effects)
        for effect in effects:
            _checks.instance("each of effects", effect, Shader)
            if not effect._native.is_effect():
                raise ValueError("one of effects has no effect function")
            self._stage.assets.adopt(effect)
        self._stage.edit().set_effects([effect._native for effect in effects])
        self._stage.effects = effects

    @property
    def cuts(self) -> tuple[Cut, ...]:
        """Up to eight cuts. Every output follows them, and so do shadows and picking."""
        return self._cuts

    @cuts.setter
    def cuts(self, cuts: Iterable[Cut]) -> None:
        cuts = tuple(cuts)
        for cut in cuts:
            _checks.instance("each of cuts", cut, Cut)
        if len(cuts) > MOST_CUTS:
            raise ValueError(f"a scene can have {MOST_CUTS} cuts, not {len(cuts)}")
        self._stage.edit().set_cuts(cuts)
        self._cuts = cuts

    @property
    def legend(self) -> Legend | None:
        """A key in the bottom right corner of each colour picture, unless its camera has distortion."""
        return self._legend

    @legend.setter
    def legend(self, legend: Legend | None) -> None:
        _checks.instance("legend", legend, Legend, type(None))
        self._stage.edit().set_legend(None if legend is None else legend._native())
        self._legend = legend

    def pick(self, camera: Camera, pixel: Sequence[int], *, see_through: bool = True) -> Hit | None:
        """What a camera sees at ``(x, y)``. `see_through` says whether glass, ghosts and blended things count."""
        return next(iter(self.select(camera, pixel, pixel, see_through=see_through)), None)

    def select(
        self, camera: Camera, start: Sequence[int], end: Sequence[int], *, see_through: bool = True
    ) -> list[Hit]:
        """One hit on each part, instance and point that a camera sees between two pixels, both included."""
        _checks.instance("camera", camera, Camera)
        if len(camera) != 1:
            raise ValueError(f"camera must be one camera, not {len(camera)}")
        width, height = camera.size
        corners = [(_checks.whole("x", x, 0, width - 1), _checks.whole("y", y, 0, height - 1)) for x, y in (start, end)]
        return hits_of(self._stage.ready().select(camera._table, camera.size, corners, bool(see_through)))

    @property
    def time(self) -> float:
        """The seconds of all calls of `advance`."""
        return self._time

    def advance(self, seconds: float) -> None:
        """Moves clips, particles and shaders on. Nothing else does, so the same calls give the same pictures."""
        step = _checks.number("seconds", seconds)
        if step < 0:
            raise ValueError("seconds is negative")
        self._stage.edit().advance(step)
        self._time += step

    def bounds(self, env: int | None = None) -> _checks.Floats | None:
        """``(2, 3)``: the least and the greatest corner of a box around all that is visible. `None` if nothing is."""
        return bounds_of(self._stage, env)

    def framing_camera(
        self, size: Sequence[int] = (640, 480), *, side: str | None = None, env: int | None = None
    ) -> Camera:
        """A camera that sees the whole scene, upright, from one of `Viewer.SIDES` or from near the front."""
        width, height = _checks.picture_size(size)
        orbit = Orbit(self._up, self.bounds(env), width / height)
        if side is not None:
            orbit.look_from(side)
        return orbit.camera(size, env)

    def show(
        self,
        step: Callable[[float], object] | None = None,
        *,
        block: bool = True,
        size: Sequence[int] = (1280, 720),
        title: str = "Proscenium",
        env: int | None = None,
    ) -> Viewer:
        """Opens a window on the scene, which shows each change. Call it on the main thread.

        Args:
            step: Called before each frame, with the seconds since the last.
            block: Whether to stay until the window is closed, with time running. If not, call `Viewer.update` yourself.
            size: The window's.
            title: The window's.
            env: The environment that it shows.
        """
        if step is not None and not block:
            raise TypeError("step is called only with block=True")
        viewer = Viewer(self._stage, self._up, size, title, env)

        def tick(seconds: float) -> None:
            if self._stage.is_animated or self._stage.assets.reads_time:
                self.advance(seconds)
            if step is not None:
                step(seconds)

        if block:
            viewer._run(tick)
        return viewer

    @property
    def adapter(self) -> str:
        """The name of what it draws with."""
        return self._stage.native.adapter()

    def close(self) -> None:
        """Frees the renderer now. That also happens when the scene and its objects are no longer used."""
        self._stage.close()

    def __enter__(self) -> "Scene":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes:
        camera = self.framing_camera()
        return _native.encode_png(*camera.size, self._stage.ready().picture(camera._table, camera.size, None))
