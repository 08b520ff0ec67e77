"""What is refused, and what is accepted."""

import numpy as np
import pytest
from support import REPOSITORY, middle, overhead, run_python

import proscenium as ps

BOX = ps.Mesh.box()

MISTAKES = {
    "position": lambda scene: scene.add(BOX, position=(1, 2)),
    "position holds NaN": lambda scene: scene.add(BOX, position=(0, np.nan, 0)),
    "positions": lambda scene: scene.add_many(BOX, np.zeros((5, 2))),
    "colors": lambda scene: scene.add_many(BOX, np.zeros((5, 3)), colors=np.zeros((6, 3))),
    "rotation": lambda scene: scene.add(BOX, rotation=(0, 0, 0, 0)),
    "pose": lambda scene: ps.Camera.pinhole(1, 1, 0, 0, (4, 4), np.zeros((4, 4))),
    "triangles": lambda scene: ps.Mesh(np.zeros((3, 3)), [(0, 1, 3)]),
    "normals": lambda scene: ps.Mesh(np.eye(3), [(0, 1, 2)], normals=np.ones((2, 3))),
    "fx": lambda scene: ps.Camera.pinhole(0, 1, 0, 0, (4, 4)),
    "size": lambda scene: ps.Camera.look_at((1, 0, 0), (0, 0, 0), size=(0, 4)),
    "eye to target": lambda scene: ps.Camera.look_at((0, 0, 0), (0, 0, 0)),
    "outputs.*'rgb'": lambda scene: scene.render(overhead(), "rgb"),
    "cameras .*one size": lambda scene: scene.render([overhead(4), overhead(8)]),
    "268,435,456": lambda scene: scene.render(overhead(4096, env=range(100))),
    "direction": lambda scene: scene.add_sun((0, 0, 0)),
    "directions": lambda scene: ps.Lidar([(0, 0, 0)]),
    "pixels": lambda scene: ps.Texture(np.full((2, 2, 3), 2.0)),
    "shine": lambda scene: ps.Material(shine=1),
    "paint:1": lambda scene: ps.Shader("fn surface(", "paint"),
}


# PY-7
@pytest.mark.parametrize("named", MISTAKES)
def test_a_mistake_names_its_argument_and_changes_nothing(scene, named):
    with pytest.raises((ValueError, TypeError), match=named):
        MISTAKES[named](scene)
    assert scene.bounds() is None and middle(scene, "id") == 0


# PY-7
def test_removed_objects_closed_scenes_and_bad_files_raise(scene, tmp_path):
    box = scene.add(BOX)
    box.remove()
    with pytest.raises(ValueError, match=f"id {box.id} was removed"):
        box.position = (0, 0, 0)
    with pytest.raises(FileNotFoundError, match="absent.stl"):
        scene.load(tmp_path / "absent.stl")
    (tmp_path / "broken.obj").write_text("v 0 0 0\nv 1 x 0\n")
    with pytest.raises(ValueError, match="broken.obj.*line 2"):
        scene.load(tmp_path / "broken.obj")
    scene.close()
    with pytest.raises((RuntimeError, ValueError), match="closed"):
        scene.render(overhead())


# PY-7
@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, np.asfortranarray, lambda a: a.astype(">f4"), lambda a: np.repeat(a, 2, axis=1)[:, ::2]],
)
def test_lists_and_arrays_of_any_layout_are_accepted(scene, form):
    mesh = ps.Mesh(form(np.array([(-1, -1, 0), (2, -1, 0), (-1, 2, 0)])), form(np.array([(0, 1, 2)])))
    group = scene.add_many(mesh, form(np.array([(9, 0, 0), (0, 0, 2)])))
    assert (middle(scene, "id"), middle(scene, "depth")) == (group.ids[1], pytest.approx(3))


# PY-8
def test_with_no_adapter_the_error_says_what_to_install():
    script = "import proscenium as ps\ntry: ps.Scene()\nexcept RuntimeError as error: print(error)"
    hidden = {"VK_DRIVER_FILES": "none", "VK_ICD_FILENAMES": "none", "__EGL_VENDOR_LIBRARY_FILENAMES": "none"}
    assert "mesa-vulkan-drivers" in run_python("-c", script, **hidden)


def test_what_would_be_lost_in_silence_is_a_warning(scene):
    with pytest.warns(RuntimeWarning, match="points are rounded by up to 0.2"):
        scene.add_points([(5e6 + 0.2, 0, 0), (5e6 + 1, 0, 0)])
    with pytest.warns(RuntimeWarning, match="ignore a colour's alpha"):
        scene.load(REPOSITORY / "assets/robot.glb", color=(1, 1, 1, 0.5))
