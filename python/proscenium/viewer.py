"""A window on a live scene."""

import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

from . import _checks, _native
from ._stage import Stage
from .camera import Camera

_FOV = 45.0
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
        return Camera.look_at(eye, self.target, self._axes[:, 2], _FOV, size, near=near, env=env)

    def steer(self, turn: _checks.Floats, slide: _checks.Floats, notches: float) -> None:
        """Drags are in view heights."""
        self.around -= turn[0] * 2 * np.pi
        self.elevation = np.clip(self.elevation + turn[1] * 2 * np.pi, -1.57, 1.57)
        right_and_down = self.camera((1, 1), None).pose[:3, :2]
        self.target = self.target - right_and_down @ slide * (2 * self.distance * np.tan(np.radians(_FOV / 2)))
        self.distance = float(np.clip(self.distance * 0.88**notches, 1e-6, 1e7))


def bounds_of(stage: Stage, env: int | None) -> _checks.Floats | None:
    corners = stage.ready().bounds(int(_checks.partitions("env", env, 1)[0]))
    return None if corners is None else np.array(corners)


class Viewer:
    """The window of `Scene.show`. Drag to turn, right-drag to slide, scroll to zoom; F frames all, Esc closes."""

    def __init__(self, stage: Stage, up: _checks.Floats, size: Sequence[int], title: str, env: int | None) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("only the main thread can show a window")
        width, height = _checks.picture_size(size)
        self._stage, self._env, self._orbit = stage, env, Orbit(up, bounds_of(stage, env), width / height)
        self._window: _native.Window | None = _native.Window(title, (width, height))
        self._drawn_revision = -1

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
        self._orbit.steer(np.array(heard["turn"]) / height, np.array(heard["slide"]) / height, heard["notches"])
        if heard["refit"]:
            self._orbit.fit(bounds_of(self._stage, self._env), width / height)
        is_steered = any((*heard["turn"], *heard["slide"], heard["notches"], heard["refit"], heard["redraw"]))
        if is_steered or self._stage.assets.stale or self._stage.revision != self._drawn_revision:
            self._drawn_revision = self._stage.revision
            camera = self._orbit.camera((width, height), self._env)
            self._window.present(self._stage.ready().picture(camera._table, camera.size), width, height)
        return True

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
