"""From a 3D scene to NumPy arrays: colour, depth, ids, normals, flow, boxes and lidar, for many cameras in one call.

Lengths are in metres. Colours are linear, from 0 to 1, or sRGB if they are ``uint8``. Quaternions are ``(x, y, z, w)``.
"""

from ._native import VERSION
from .camera import Camera
from .clouds import PointCloud
from .cuts import Cut
from .environment import Environment
from .extras import Decal, Emitter, Light, Strokes
from .fields import Legend
from .labels import Font, Labels
from .lidar import Lidar
from .materials import Material, Shader, Texture
from .mesh import Mesh
from .model import Model
from .objects import Group, Object
from .outputs import Frames, Pending, Scan
from .parts import Hit, Part
from .scene import Scene
from .viewer import Viewer

__version__ = VERSION
__all__ = [
    "Camera",
    "Cut",
    "Decal",
    "Emitter",
    "Environment",
    "Font",
    "Frames",
    "Group",
    "Hit",
    "Labels",
    "Legend",
    "Lidar",
    "Light",
    "Material",
    "Mesh",
    "Model",
    "Object",
    "Part",
    "Pending",
    "PointCloud",
    "Scan",
    "Scene",
    "Shader",
    "Strokes",
    "Texture",
    "Viewer",
]
