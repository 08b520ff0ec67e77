"""Shows a dancing robot in an Xlib window, through ctypes: robot.py LIBRARY MODEL [FRAMES]."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_float, c_size_t, c_uint64, c_ulong, c_void_p

PROSCENIUM_XLIB = 1


class Vec3(ctypes.Structure):
    _fields_ = [("x", c_float), ("y", c_float), ("z", c_float)]


class Transform(ctypes.Structure):
    _fields_ = [("translation", Vec3), ("rotation", c_float * 4), ("scale", Vec3)]


library = ctypes.CDLL(sys.argv[1])
library.proscenium_last_error.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    function = getattr(library, f"proscenium_{name}")
    function.restype = ctypes.c_bool
    if not function(*arguments):
        sys.exit(f"error: {library.proscenium_last_error().decode()}")


def open_window(width: int, height: int) -> tuple[c_void_p, int]:
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c_void_p
    x11.XDefaultRootWindow.restype = x11.XCreateSimpleWindow.restype = c_ulong
    x11.XInitThreads()
    display = c_void_p(x11.XOpenDisplay(None))
    if not display:
        sys.exit("error: there is no display")
    root = c_ulong(x11.XDefaultRootWindow(display))
    window: int = x11.XCreateSimpleWindow(display, root, 0, 0, width, height, 0, c_ulong(0), c_ulong(0))
    x11.XMapWindow(display, c_ulong(window))
    x11.XSync(display, 0)
    return display, window


display, window = open_window(320, 240)
renderer, model, robot, lamp = c_uint64(), c_uint64(), c_uint64(), c_uint64()
call("create_for_window", PROSCENIUM_XLIB, display, c_size_t(window), 320, 240, byref(renderer))
call("load", renderer, sys.argv[2].encode(), byref(model))
call("add", renderer, model, byref(Transform(Vec3(), (0, 0, 0, 1), Vec3(1, 1, 1))), byref(robot))
call("tint", renderer, robot, Vec3(0, 0, 1))
call("play", renderer, robot, b"Dance")
call("add_lamp", renderer, Vec3(1, 2, 2), Vec3(1, 1, 1), c_float(5), byref(lamp))
call("camera", renderer, Vec3(1, 1, 3), Vec3(0, 0.8, 0), Vec3(0, 1, 0), c_float(0.7))
for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 600):
    call("frame", renderer, c_float(1 / 60))
call("destroy", renderer)
