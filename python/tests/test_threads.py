"""Renders in flight, threads, forks and the interpreter's exit."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import clutter, overhead, run_python

import proscenium as ps


# PY-6
def test_a_started_render_shows_its_own_moment_and_its_arrays_are_never_written_again(scene):
    plate, started = scene.add(ps.Mesh.plane(4)), []
    for height in range(5):
        plate.position = (0, 0, height)
        started.append(scene.start_render(overhead(), "depth"))
    del started[2]
    depths = [pending.result().depth for pending in reversed(started)]
    plate.remove()
    for _ in range(8):
        scene.render(overhead(), "depth")
    assert [float(np.median(depth)) for depth in depths] == pytest.approx([1, 2, 4, 5])


# PY-6
def test_another_thread_runs_while_one_waits(scene):
    clutter(scene, 0)
    pending, may_run, order = scene.start_render(overhead(1024)), threading.Event(), []
    other = threading.Thread(target=lambda: may_run.wait() and order.append("other"))
    other.start()
    # Now a thread loses the GIL only when it lets go.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        pending.result()
        order.append("waiter")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert order == ["other", "waiter"]


def test_threads_share_a_scene(scene):
    def depth_in(env):
        scene.add(ps.Mesh.plane(), position=(0, 0, env / 4), env=env)
        return scene.render(overhead(env=env), "depth").depth[0, 16, 16]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(depth_in, range(16))) == pytest.approx(5 - np.arange(16) / 4)


START = """
import os, sys, threading
import proscenium as ps
scene = ps.Scene()
box = scene.add(ps.Mesh.box())
camera = ps.Camera.look_at((3, 0, 0), (0, 0, 0), size=(64, 64))
scene.render(camera)
pending = scene.start_render(camera)
"""


# PY-7
def test_the_interpreter_exits_cleanly_with_work_in_flight():
    forever = """
def draw():
    while True: scene.render(camera)
threading.excepthook = lambda _: None
threading.Thread(target=draw, daemon=True).start()
scene.render(camera)
print("done")
"""
    assert run_python("-c", START + forever) == "done\n"


# PY-7
def test_a_forked_child_gets_an_error_and_the_parent_goes_on():
    fork = """
if (child := os.fork()) == 0:
    for call in (lambda: scene.render(camera), pending.result, box.remove, ps.Scene):
        try: call()
        except RuntimeError as error: print("spawn" in str(error))
    sys.exit()
print(os.waitpid(child, 0)[1], scene.render(camera, "id").id.max())
"""
    assert run_python("-c", START + fork).split() == ["True"] * 4 + ["0", "1"]
