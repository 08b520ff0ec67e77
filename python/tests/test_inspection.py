"""Parts, cuts, labels, edges, clouds and fields."""

import numpy as np
import pytest
from support import middle, overhead, unlit

import proscenium as ps

SITE = np.array([512_345.678, 5_412_345.678, 250.0])
WHITE, BLACK = [255, 255, 255, 255], [0, 0, 0, 255]


@pytest.fixture
def scene():
    with ps.Scene(tone_mapping="none", antialias=False) as scene:
        yield scene


def row(scene, camera=None):
    """At x = -1, 0 and 1."""
    return scene.render(camera or overhead()).color[0, 16, [8, 16, 24], :3].tolist()


def over_site(size=32):
    return ps.Camera.orthographic(4, (size, size), ps.Camera.pose_looking(SITE + (0, 0, 5), SITE))


def write_plates(path):
    text = ""
    for number, (name, x) in enumerate([("Left", -1), ("Maß {0}", 1)]):
        text += f"o {name}\n" + "".join(f"v {x + u} {v} 0\n" for u, v in [(-0.4, -1), (0.4, -1), (0.4, 1), (-0.4, 1)])
        text += "f " + " ".join(str(4 * number + corner) for corner in range(1, 5)) + "\n"
    path.write_text(text, encoding="utf-8")
    return path


def test_a_hit_names_a_part_which_can_be_restyled_and_moved(scene, tmp_path):
    model, camera = scene.load(write_plates(tmp_path / "a.obj"), material=unlit(), position=SITE), over_site()
    hit = scene.pick(camera, (24, 16))
    assert (hit.id, hit.name) == (model.id, "Maß {0}") and np.allclose(
        hit.position, SITE + (1.0625, -0.0625, 0), rtol=0, atol=1e-3
    )
    assert scene.pick(camera, (16, 16)) is None
    assert [hit.name for hit in scene.select(camera, (0, 0), (31, 31))] == [part.name for part in model.parts]

    left, right = model.part("Left"), model.part(hit.node)
    left.color, right.material = (1, 0, 0), unlit((0, 0, 1))
    right.ghost = 0.5
    assert np.allclose(row(scene, camera), [[255, 0, 0], [0, 0, 0], [0, 0, 188]], atol=1)
    assert scene.pick(camera, (24, 16), see_through=False) is None
    right.visible = False
    left.move((1, 0, 0))
    assert row(scene, camera) == [[0, 0, 0], [255, 0, 0], [0, 0, 0]]
    model.explode(2)
    assert row(scene, camera)[0] == [255, 0, 0]
    with pytest.raises(ValueError, match="no node named 'Lid'"):
        model.part("Lid")


def test_every_output_follows_a_cut(scene):
    box = scene.add(ps.Mesh.box(2), material=unlit())
    scene.cuts = [ps.Cut.plane((0, 0, 0.25), (0, 0, 1))]
    assert middle(scene, "depth") == pytest.approx(4.75, abs=1e-3) and middle(scene, "id") == box.id
    assert scene.render(overhead(), "boxes").boxes["visible_fraction"].tolist() == [1]
    scene.cuts = [ps.Cut.box((0, 0, 0), (0.5, 9, 9), hole=True)]
    assert middle(scene, "id") == 0 and middle(scene)[:3] == BLACK[:3]
    box.cut_groups, box.ghost = 0, 0.5
    # Its front and its back, which together let a quarter through.
    assert middle(scene)[0] == pytest.approx(225, abs=1)
    with pytest.raises(ValueError, match="8 cuts"):
        scene.cuts = scene.cuts * 9


def test_a_cloud_streams_in_at_survey_coordinates_and_is_picked_by_point(scene):
    cloud, camera = scene.add_point_cloud(size=5, eye_dome=0), over_site()
    cloud.append(SITE + [(-1, 0, 0), (np.nan, 0, 0)], colors=np.uint8([10, 20, 30]), fields={"heat": [0, 0]})
    cloud.append(SITE + [(0, 0, 0), (1.001, 0, 0)], colors=[(1, 0, 0), (0, 1, 0)], fields={"heat": [np.nan, 8]})
    assert row(scene, camera) == [[10, 20, 30], [255, 0, 0], [0, 255, 0]]
    hit = scene.pick(camera, (24, 16))
    assert (hit.id, hit.index) == (cloud.id, 3) and np.allclose(hit.position, SITE + (1.001, 0, 0), rtol=0, atol=1e-4)
    assert np.allclose(scene.bounds(), SITE + [(-1, 0, 0), (1.001, 0, 0)], rtol=0, atol=1e-4)
    assert cloud.color_by("heat", colormap="gray") == ps.Legend("heat", "gray", (0, 8))
    assert row(scene, camera) == [[0] * 3, [128] * 3, [255] * 3]
    assert cloud.color_by("x").range == pytest.approx((SITE[0] - 1, SITE[0] + 1.001), abs=1e-4, rel=0)
    with pytest.raises(ValueError, match="heat, x, y, z"):
        cloud.color_by("cold")


def test_a_field_of_times_keeps_its_precision(scene):
    times = 1.7e9 + np.array([0, 0.1, 0.255])
    cloud = scene.add_point_cloud([(-1, 0, 0), (0, 0, 0), (1, 0, 0)], fields={"time": times}, size=5, eye_dome=0)
    assert cloud.color_by("time", colormap="gray").range == pytest.approx(times[[0, 2]], abs=1e-4, rel=0)
    assert np.allclose(row(scene), [[0] * 3, [100] * 3, [255] * 3], atol=1)


def test_members_and_vertices_take_a_field_in_exact_colours(scene):
    scene.configure(tone_mapping="aces", exposure=3)
    boxes = scene.add_many(ps.Mesh.box(0.5), [(-1, 0, 0), (0, 0, 0), (1, 0, 0)], colors=(1, 1, 1))
    own = row(scene)
    boxes.color_by([0, 100, 255], colormap="gray")
    assert np.allclose(row(scene), [[0] * 3, [100] * 3, [255] * 3], atol=1)
    boxes.color_by(colormap="gray", range=(100, 0))
    assert row(scene) == [[255] * 3, [0] * 3, [0] * 3]
    boxes.uncolor()
    assert row(scene) == own
    boxes.remove()

    plate = scene.add(ps.Mesh.plane(1))
    plate.mesh.update(plate.mesh.positions * 4)
    row(scene)
    scene.legend = plate.color_by(plate.mesh.positions[:, 0], colormap="gray", title="x")
    picture = scene.render(overhead(256)).color[0]
    assert np.allclose(picture[20, [64, 128, 192], 0], [64, 128, 192], atol=2) and picture[238, 233, 0] < 5
    with pytest.raises(ValueError, match="colormap must be one of viridis"):
        plate.color_by(colormap="jet")
    with pytest.raises(ValueError, match="field has the shape"):
        plate.color_by([1, 2, 3])


def test_labels_edges_and_the_grid_are_drawn_in_the_colour_alone(scene):
    labels, camera = (
        scene.add_labels(["<b>H", "H"], [SITE, SITE], colors=[(0, 1, 0), (1, 0, 0)], priorities=[1, 0], size=40),
        over_site(128),
    )
    frames = scene.render(camera, ("color", "id"))
    assert (
        (frames.color[..., :3] == (0, 255, 0)).all(axis=-1).sum() > 50
        and not frames.color[..., 0].any()
        and not frames.id.any()
    )
    labels.update([], [])
    assert not scene.render(camera).color[..., :3].any()

    scene.configure(grid=True)
    assert 0.01 < (scene.render(camera).color[..., 0] > 20).mean() < 0.6
    scene.add(ps.Mesh.box(2), position=SITE)
    scene.configure(grid=None, edges={"paper": (1, 1, 1), "color": (1, 0, 0, 1)})
    line = scene.render(camera).color[0, 64, :, :3].tolist()
    assert line[64] == WHITE[:3] and line.count([255, 0, 0]) == 2


@pytest.mark.parametrize(
    ("up", "side", "way"),
    [((0, 0, 1), "front", (0, 1, 0)), ((0, 0, 1), "top", (0, 0, -1)), ((0, 1, 0), "front", (0, 0, -1))],
)
def test_standard_views_follow_the_up(up, side, way):
    with ps.Scene(backend="noop", up=up) as scene:
        pose = scene.framing_camera(side=side).pose
        assert np.allclose(pose[:3, 2], way) and np.allclose(pose[:3, 0], (1, 0, 0))
