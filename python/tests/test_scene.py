"""What can be put in a scene, and changed there."""

import io

import numpy as np
import pytest
from PIL import Image
from support import REPOSITORY, clutter, middle, overhead, unlit

import proscenium as ps

RED, GREEN, BLUE, BLACK = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]


def test_an_object_is_moved_recoloured_hidden_and_removed(scene):
    plate = scene.add(ps.Mesh.plane(), material=unlit(), color=(1, 0, 0), position=(9, 0, 0), class_id=4)
    assert middle(scene) == BLACK
    plate.position = (0, 0, 1)
    assert [middle(scene, name) for name in ("color", "depth", "id", "class_id")] == [RED, pytest.approx(4), 1, 4]
    plate.color, plate.class_id = (0, 1, 0), 9
    assert (middle(scene), middle(scene, "class_id")) == (GREEN, 9)
    plate.visible = False
    assert middle(scene, "id") == 0
    plate.visible = True
    assert middle(scene, "id") == plate.id
    plate.remove()
    assert middle(scene, "id") == 0 and scene.add(ps.Mesh.box()).id != plate.id


# PY-3
def test_the_first_picture_is_complete_and_the_same_scene_gives_the_same_bytes():
    pictures = []
    for _ in range(2):
        with ps.Scene() as scene:
            clutter(scene, 9).material = ps.Material(texture=np.random.default_rng(0).random((64, 64, 3)))
            scene.load(REPOSITORY / "assets/robot.glb", position=(1, 1, 0))
            scene.add_sun((-1, 0, -1))
            pictures += [scene.render(ps.Camera.look_at((3, 2, 2), (0, 0, 0), size=(96, 72))).color for _ in range(2)]
    assert len(np.unique(pictures[0])) > 100 and all(np.array_equal(pictures[0], other) for other in pictures)


# PY-5
def test_a_group_is_added_and_moved_with_one_array(scene):
    cells = np.array([(x, y, 0) for y in (1.5, 0.5, -0.5, -1.5) for x in (-1.5, -0.5, 0.5, 1.5)])
    colors = np.eye(3)[np.arange(16) % 3]
    tiles = scene.add_many(ps.Mesh.plane(), positions=cells, colors=colors, material=unlit())
    out = scene.render(overhead(4), ("color", "id"))
    assert np.array_equal(out.id.ravel(), tiles.ids) and np.array_equal(out.color.reshape(16, 4)[:, :3], colors * 255)
    tiles.positions = cells[::-1]
    tiles[3].visible = False
    assert np.array_equal(scene.render(overhead(4), "id").id.ravel()[::-1], tiles.ids * (np.arange(16) != 3))


# PY-5
@pytest.mark.parametrize("count", [3, 200])
def test_environments_share_what_has_none_and_do_not_see_each_other(scene, count):
    heights = np.linspace(1, 4, count)
    floor = scene.add(ps.Mesh.plane(4))
    plates = scene.add_many(ps.Mesh.plane(), heights[:, None] * (0, 0, 1), env=range(count))
    out = scene.render(overhead(16, env=range(count)), ("depth", "id"))
    assert np.array_equal(out.id[:, 8, 8], plates.ids) and set(out.id[:, 0, 0]) == {floor.id}
    np.testing.assert_allclose(out.depth[:, 8, 8], 5 - heights, rtol=1e-4)
    assert middle(scene, "id") == floor.id


@pytest.mark.parametrize("shadows", [False, True])
@pytest.mark.parametrize("count", [3, 12])
def test_lights_and_shadows_stay_in_their_environment(shadows, count):
    with ps.Scene(environment=None, shadows=shadows) as scene:
        scene.add(ps.Mesh.plane(4))
        scene.add_sun((1, 0, -1), color=(0, 0, 1))
        scene.add_point_light((0, 0, 1), 3, color=(1, 0, 0), env=0)
        scene.add(ps.Mesh.box(0.5), position=(-1, 0, 1), env=1)
        colors = scene.render(overhead(env=range(count))).color[:3, 16, 16]
        assert (colors[:, 0] > 100).tolist() == [True, False, False]
        assert (colors[:, 2] > 100).tolist() == [True, not shadows, True]


@pytest.mark.parametrize("size", [0.01, 1, 1000])
def test_a_suns_shadows_fit_a_scene_of_any_size(size):
    with ps.Scene(environment=None) as scene:
        scene.add(ps.Mesh.plane(20 * size))
        scene.add_sun((1, 0, -1))
        scene.add(ps.Mesh.box(size), position=(0, 0, size / 2))
        eye, clip = (size, 0, 8 * size), {"near": size, "far": 100 * size}
        camera = ps.Camera.look_at(eye, (size, 0, 0), up=(0, 1, 0), fov=45, size=(64, 64), **clip)
        row = scene.render(camera).color[0, 32, :, 0]
        assert row[32] < 10 and row[40] > 100


def test_traced_light_comes_from_a_glowing_surface(scene):
    scene.environment = None
    scene.add(ps.Mesh.plane(4))
    scene.add(ps.Mesh.box(0.5), position=(1, 0, 0.5), material=ps.Material(emissive=(20, 0, 0)))
    assert middle(scene, "color")[0] == 0
    scene.configure(lighting="traced", samples=4, bounces=2, denoise=False)
    red, green, *_ = middle(scene, "color")
    assert red > 60 and green == 0
    with pytest.raises(ValueError, match="samples"):
        scene.configure(samples=0)


def test_bounds_follow_an_updated_mesh(scene):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0.0]])
    mesh = ps.Mesh(corners, [[0, 1, 2]])
    scene.add(mesh)
    mesh.update(corners * 3)
    assert scene.bounds().tolist() == [[0, 0, 0], [3, 3, 0]]


def test_a_wide_panel_gives_a_surface_its_own_luminance(scene):
    scene.environment = None
    scene.add(ps.Mesh.plane(4), material=ps.Material(roughness=1))
    panel = scene.add_rect_light((0, 0, 0.1), (0, 0, -1), intensity=0.216 * 200, width=20, height=10)
    assert abs(middle(scene)[0] - 128) <= 2
    panel.direction = (0, 0, 1)
    assert middle(scene) == BLACK


def test_lights_are_changed_and_the_environment_lights_from_its_up(scene):
    scene.environment = None
    scene.add(ps.Mesh.plane(4), material=ps.Material(roughness=1))
    lamp = scene.add_spot_light((0, 0, 1), (0, 0, -1), intensity=1, color=(0, 1, 0))
    dim = middle(scene)
    lamp.intensity = 2
    assert dim[0] == 0 and middle(scene)[1] > dim[1] > 100
    lamp.direction = (1, 0, 0)
    assert middle(scene) == BLACK
    scene.environment = ps.Environment(np.repeat([[[1, 0, 0]], [[0, 0, 1]]], 8, axis=0).repeat(32, axis=1))
    assert np.argmax(middle(scene)[:3]) == 0
    scene.up = (0, 0, -1)
    assert np.argmax(middle(scene)[:3]) == 2


def test_the_sky_is_blue_overhead(scene):
    scene.add_sky((1, 0, 1))
    red, _, blue, _ = scene.render(ps.Camera.look_at((0, 0, 0), (-1, 0, 2), size=(9, 9))).color[0, 4, 4].tolist()
    assert blue > red + 20


def test_textures_meshes_and_materials_are_updated_in_every_scene(scene):
    corners = np.array([(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)])
    mesh = ps.Mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 1), (1, 1), (1, 0), (0, 0)])
    texture = ps.Texture(np.uint8([[RED], [GREEN]]))
    material = unlit(texture=texture)
    with ps.Scene(antialias=False, tone_mapping="none") as other:

        def top_and_bottom():
            first, second = (own.render(overhead()).color[0, (4, 28), 16].tolist() for own in (scene, other))
            assert first == second
            return first

        for own in (scene, other):
            own.add(mesh, material=material)
        assert top_and_bottom() == [RED, GREEN]
        texture.update(np.ones((2, 1, 3)))
        material.color = (0, 0, 1)
        assert top_and_bottom() == [BLUE, BLUE]
        mesh.update(np.maximum(corners, (-2, 0, 0)))
        assert top_and_bottom() == [BLUE, BLACK]


PAINT = """
struct Params { color: vec3f }
fn surface(s: ptr<function, Surface>) { s.base_color = vec4f(params.color, 1.0); }
"""


def test_a_users_shader_takes_parameters_and_an_effect_changes_only_the_colour(scene):
    shader = ps.Shader(PAINT, color=(1, 0, 0))
    plate = scene.add(ps.Mesh.plane(), material=unlit(shader=shader))
    assert middle(scene) == RED
    shader.update(color=(0, 1, 0))
    assert middle(scene) == GREEN
    scene.effects = [ps.Shader("fn effect(p: Pixel) -> vec4f { return p.color.rbga; }")]
    assert (middle(scene), middle(scene, "id")) == (BLUE, plate.id)


def test_points_and_lines_have_their_size_in_pixels_and_an_id(scene):
    dots = scene.add_points([(-1, 1, 0), (1, 1, 0)], colors=[(1, 0, 0), (0, 1, 0)], size=6)
    line = scene.add_lines([(-2, -1, 0), (2, -1, 0)], color=(0, 0, 1), width=2)
    out = scene.render(overhead(), ("color", "id"))
    assert out.color[0, (8, 8, 24), (8, 24, 16)].tolist() == [RED, GREEN, BLUE]
    assert (out.id == line.id).sum() == 64 and (out.id == dots.id).sum() == pytest.approx(2 * np.pi * 9, abs=9)
    dots.update([(0, 0, 0)], colors=(0, 1, 0))
    assert middle(scene) == GREEN


def test_particles_decals_and_fog_show(scene):
    scene.add(ps.Mesh.plane(4), material=unlit())
    scene.add_decal(ps.Material((1, 0, 0)))
    assert middle(scene) == RED
    scene.add_emitter(unlit((0, 1, 0)), position=(0, 0, 1), rate=0, speed=0, size=1).burst(1)
    scene.advance(0.1)
    assert middle(scene) == GREEN
    scene.configure(fog={"density": 100})
    assert middle(scene) != GREEN
    scene.configure(fog=None)
    assert middle(scene) == GREEN


def test_a_notebook_gets_pictures(scene, tmp_path):
    scene.add(ps.Mesh.box(), material=unlit((1, 0, 0)))
    out = scene.render(overhead(), ("color", "depth", "id", "normal", "flow", "boxes"))
    strip = np.array(Image.open(io.BytesIO(out._repr_png_())))
    assert strip.shape == (32, 160, 4) and np.array_equal(strip[:, :32], out.color[0])
    assert list(Image.open(io.BytesIO(scene._repr_png_())).getpixel((320, 240))) == RED
    out.save(tmp_path / "out.png")
    assert np.array_equal(Image.open(tmp_path / "out.png"), out.color[0])


def test_fog_thins_towards_the_scenes_up(scene):
    scene.configure(fog={"density": 1, "thickness": 1, "color": (1, 1, 1)})
    cameras = ps.Camera.look_at((0, 0, 8), [(0, 0, 9), (0, 0, 0)], size=(9, 9))
    upwards, downwards = scene.render(cameras).color[:, 4, 4, 0]
    assert upwards < 5 and downwards > 250
