"""`Scene.show`, on an X server of its own."""

import os
import subprocess

import pytest
from support import run_python

import proscenium as ps

SCRIPT = """
import subprocess
import numpy as np
import proscenium as ps
from PIL import ImageGrab

scene = ps.Scene(tone_mapping="none")
box = scene.add(ps.Mesh.box(), material=ps.Material(unlit=True), color=(1, 0, 0))

def count(color):
    return (np.array(ImageGrab.grab()) == color).all(axis=-1).sum()

def user():
    while not (whole := count((255, 0, 0))): yield
    box.color = (0, 1, 0)
    while count((0, 255, 0)) != whole: yield
    print("follows the scene")
    subprocess.run("xdotool mousemove 100 100 click --repeat 4 5".split(), check=True)
    while not 0 < count((0, 255, 0)) < whole / 2: yield
    print("zooms")
    subprocess.run("xdotool search --name Proscenium windowfocus --sync key Escape".split(), check=True)
    while True: yield

steps = user()
print(scene.show(lambda seconds: next(steps), size=(320, 240)).is_open)
with scene.show(block=False, size=(320, 240)) as again:
    print(again.update())
"""

TOOLS = """
import subprocess
import numpy as np
import proscenium as ps

scene = ps.Scene()
box = scene.add(ps.Mesh.box(), position=(500_000, 5_400_000, 0))

def do(line, is_done):
    with subprocess.Popen(["xdotool", *line.split()]) as hand:
        while hand.poll() is None or not is_done():
            viewer.update()

with scene.show(block=False, size=(320, 240)) as viewer:
    do("search --sync --name Proscenium windowfocus --sync key 1 sleep 0.5", lambda: True)
    do("mousemove 160 120 click 1", lambda: viewer.selection)
    print(viewer.selection[0].id == box.id)
    do("key g sleep 0.5 mousemove 220 120 mousedown 1 mousemove 250 130 mouseup 1", lambda: box.position[0] > 500_000.2)
    print(box.position[1:].round(4).tolist())
    do("key g g g m sleep 0.5 mousemove 170 120 click 1", lambda: len(viewer.measured) == 1)
    do("mousemove 190 120 click 1", lambda: len(viewer.measured) == 2)
    print(viewer.measured[:, 1].round(3).tolist())
"""


@pytest.fixture
def display():
    read, write = os.pipe()
    with subprocess.Popen(["Xvfb", "-displayfd", str(write), "-screen", "0", "320x240x24"], pass_fds=[write]) as server:
        os.close(write)
        with open(read) as said:
            yield f":{said.readline().strip()}"
        server.terminate()


def test_the_window_follows_the_scene_and_the_mouse_and_opens_again(display):
    assert run_python("-c", SCRIPT, DISPLAY=display).splitlines() == ["follows the scene", "zooms", "False", "True"]


def test_the_window_selects_moves_and_measures(display):
    assert run_python("-c", TOOLS, DISPLAY=display).splitlines() == [
        "True",
        "[5400000.0, 0.0]",
        "[5399999.5, 5399999.5]",
    ]


def test_with_no_display_the_error_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with ps.Scene(backend="noop") as scene, pytest.raises(RuntimeError, match="(?i)display"):
        scene.show()
