"""A window on a live scene."""

import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

from . import _checks, _native
from ._stage import Stage
from .camera import Camera
from .parts import Hit, hits_of

_FOV = 45.0
#: Right, front and up.
_SIDES = {
    "front": (0, 1, 0),
    "back": (0, -1, 0),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "top": (0, 0, 1),
    "bottom": (0, 0, -1),
    "isometric": (1, 1, 1),
}
_GIZMOS = (None, "move", "turn", "scale")
_FRAME_SECONDS = 1 / 60


class Orbit:
    """A camera that circles a point, at two angles about an up."""

    def __init__(self, up: _checks.Floats, bounds: _checks.Floats | None, aspect: float) -> None:
        # glTF's front is +Z. With Z up it is -Y, as in Blender and most CAD programs.
        front = np.array([0.0, -1.0, 0.0] if abs(up[2]) > 0.5 else [0.0, 0.0, 1.0])
        right = _checks.normalized("up", np.cross(up, front))
        self._axes = np.stack([right, np.cross(right, up), up], axis=1)
        self.around, self.elevation = np.radians(30.0), np.radians(20.0)
        self.fit(bounds, aspect)

    def fit(self, bounds: _checks.Floats | None, aspect: float) -> None:
        bounds = np.zeros((2, 3)) if bounds is None else bounds
        half_angle = np.arctan(np.tan(np.radians(_FOV / 2)) * min(aspect, 1))
        self.target = bounds.mean(axis=0)
        self.distance = float(np.linalg.norm(bounds[1] - self.target) / np.sin(half_angle)) or 1.0

    def camera(self, size: Sequence[int], env: int | None) -> Camera:
        level = np.cos(self.elevation)
        back = self._axes @ (np.sin(self.around) * level, np.cos(self.around) * level, np.sin(self.elevation))
        eye, near = self.target + back * self.distance, self.distance / 1000
        rise = np.sin(self.elevation)
        up = self._axes @ (-np.sin(self.around) * rise, -np.cos(self.around) * rise, level)
        return Camera.look_at(eye, self.target, up, _FOV, size, near=near, env=env)

    def look_from(self, side: str) -> None:
        _checks.choice("side", side, list(_SIDES))
        self.look_from_direction(self._axes @ _SIDES[side])

    def look_from_direction(self, direction: _checks.Floats) -> None:
        """From straight above, the front is at the bottom."""
        right, front, up = direction @ self._axes
        across = np.hypot(right, front)
        self.around, self.elevation = np.arctan2(right, front) if across > 1e-4 else 0.0, np.arctan2(up, across)

    def steer(self, turn: _checks.Floats, slide: _checks.Floats, notches: float) -> None:
        """Drags are in view heights."""
        self.around -= turn[0] * 2 * np.pi
        self.elevation = np.clip(self.elevation + turn[1] * 2 * np.pi, -np.pi / 2, np.pi / 2)
        right_and_down = self.camera((1, 1), None).pose[:3, :2]
        self.target = self.target - right_and_down @ slide * (2 * self.distance * np.tan(np.radians(_FOV / 2)))
        self.distance = float(np.clip(self.distance * 0.88**notches, 1e-6, 1e7))


def bounds_of(stage: Stage, env: int | None) -> _checks.Floats | None:
    corners = stage.ready().bounds(int(_checks.partitions("env", env, 1)[0]))
    return None if corners is None else np.array(corners)


class Viewer:
    """The window of `Scene.show`. Drag to turn, right-drag to slide, scroll to zoom; F frames all, Esc closes.

    Click or Shift-drag to select. G takes the next gizmo, M the ruler, C the axis cube, and 1 to 7 the `SIDES`.

    Attributes:
        selection: What is outlined, and what the gizmo moves.
        gizmo: ``"move"``, ``"turn"``, ``"scale"`` or `None`.
        ruler: Whether clicks measure, and do not select.
        axis_cube: Whether there is a cube in the corner, which takes the camera to the side that is clicked.
    """

    SIDES = tuple(_SIDES)

    def __init__(self, stage: Stage, up: _checks.Floats, size: Sequence[int], title: str, env: int | None) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("only the main thread can show a window")
        width, height = _checks.picture_size(size)
        self._stage, self._env, self._orbit = stage, env, Orbit(up, bounds_of(stage, env), width / height)
        self._window: _native.Window | None = _native.Window(title, (width, height))
        self._tools = _native.Tools()
        self._drawn: tuple[object, ...] = ()
        self.selection: list[Hit] = []
        self.gizmo: str | None = None
        self.ruler = self.axis_cube = False

    @property
    def measured(self) -> _checks.Floats:
        """``(n, 3)``: none, one or both of the ruler's ends."""
        return np.array(self._tools.ruler_points()).reshape(-1, 3)

    @property
    def is_open(self) -> bool:
        """Until it is closed, by the user or by `close`."""
        return self._window is not None

    def update(self) -> bool:
        """Follows the mouse, and draws the scene if anything has changed. Returns `is_open`."""
        if self._window is None:
            return False
        heard = self._window.input()
        if heard["close"]:
            self.close()
            return False
        width, height = self._window.size()
        if width * height == 0:
            return True
        for key in heard["keys"]:
            self._press(key, width / height)
        is_taken = self._follow_pointer(heard["pointer"])
        turn = np.zeros(2) if is_taken else np.array(heard["turn"])
        self._orbit.steer(turn / height, np.array(heard["slide"]) / height, heard["notches"])
        if self.gizmo is not None:
            _checks.choice("gizmo", self.gizmo, ("move", "turn", "scale"))
        tools = (bool(self.axis_cube), bool(self.ruler), self.gizmo, [(hit.id, hit.node) for hit in self.selection])
        self._tools.set(*tools, self._window.scale())

        camera = self._orbit.camera((width, height), self._env)
        now = (self._stage.revision, camera._table.tobytes(), tools)
        is_touched = is_taken or (heard["pointer"] and any(tools[:3]))
        if is_touched or heard["redraw"] or self._stage.assets.stale or now != self._drawn:
            self._drawn = now
            self._window.present(self._stage.ready().picture(camera._table, camera.size, self._tools), width, height)
        return True

    def _press(self, key: str, aspect: float) -> None:
        if key == "f":
            self._orbit.fit(bounds_of(self._stage, self._env), aspect)
        elif key == "g":
            self.gizmo = _GIZMOS[(_GIZMOS.index(self.gizmo) + 1) % len(_GIZMOS)]
        elif key == "m":
            self.ruler = not self.ruler
        elif key == "c":
            self.axis_cube = not self.axis_cube
        elif key in "1234567":
            self._orbit.look_from(self.SIDES[int(key) - 1])

    def _follow_pointer(self, events: list[tuple[str, list[float]]]) -> bool:
        """Returns whether a tool has had it."""
        outcome = self._tools.handle(self._stage.native, events)
        if outcome["selected"] is not None:
            self.selection = hits_of(outcome["selected"])
        if outcome["side"] is not None:
            self._orbit.look_from_direction(np.array(outcome["side"]))
        return outcome["is_taken"]

    def close(self) -> None:
        """Closes the window. The scene stays."""
        window, self._window = self._window, None
        if window is not None:
            window.close()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, step: Callable[[float], object]) -> None:
        with self:
            last = time.monotonic()
            while self.update():
                time.sleep(max(last + _FRAME_SECONDS - time.monotonic(), 0))
                now = time.monotonic()
                step(now - last)
                last = now
