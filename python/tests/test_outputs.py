"""Depth, ids, normals, flow and boxes, against geometry that is worked out here."""

import numpy as np
import pytest
from support import REPOSITORY, clutter, middle, overhead, pixel_centres, project, see, unlit

import proscenium as ps

GEOMETRY = ("depth", "id", "normal")


def off_centre_camera(eye, target, **more):
    return ps.Camera.pinhole(110, 95, 44.2, 38.9, (96, 72), ps.Camera.pose_looking(eye, target), **more)


def assert_agrees(out, index, truth, where=True):
    """A ray that grazes an edge may fall on either side, since a rasteriser rounds its vertices."""
    is_same = (out.id[index] == truth.id) & (np.abs(out.normal[index] - truth.normal).max(axis=-1) < 2e-3)
    assert (truth.id > 0).mean() > 0.1 and is_same.mean() > 0.998
    np.testing.assert_allclose(out.depth[index][is_same & where], truth.distance[is_same & where], rtol=1e-4)
    assert np.array_equal(out.id[index] > 0, out.depth[index] > 0)
    np.testing.assert_allclose(np.linalg.norm(out.normal[index], axis=-1), out.id[index] > 0, atol=1e-3)


# PY-1, PY-2
@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("scale", [0.03, 1, 250])
def test_depth_ids_and_normals_are_those_of_the_ray_through_each_pixels_centre(antialias, scale):
    with ps.Scene(antialias=antialias) as scene:
        boxes, camera = clutter(scene, 1, scale), off_centre_camera(np.array([3, 2, 1.5]) * scale, (0, 0, 0))
        for outputs in (GEOMETRY, ("color", *GEOMETRY)):
            assert_agrees(scene.render(camera, outputs), 0, see(boxes, camera))


def test_a_floor_is_measured_from_a_tenth_of_a_metre_to_a_kilometre(scene):
    floor = scene.add(ps.Mesh.plane())
    for height in (0.05, 2, 100):
        floor.scale = 2000 * height
        camera = ps.Camera.look_at((0, 0, height), (2 * height, 0, 0), fov=50, size=(32, 256))
        depth, truth = scene.render(camera, "depth").depth[0], see([floor], camera).distance
        is_in_range = (truth > 0.1) & (truth < 1000)
        assert is_in_range.mean() > 0.5
        np.testing.assert_allclose(depth[is_in_range], truth[is_in_range], rtol=1e-4)


def test_positions_keep_their_precision_far_from_the_origin(scene):
    site = np.array([4.2e6, -6.1e5, 300])
    boxes, camera = clutter(scene, 2, centre=site), off_centre_camera(site + (3, 2, 1.5), site)
    assert_agrees(scene.render(camera, GEOMETRY), 0, see(boxes, camera))


# PY-4
@pytest.mark.parametrize("count", [3, 150])
def test_each_of_many_cameras_sees_what_it_would_alone(scene, count):
    boxes, angles = clutter(scene, 3), np.linspace(0, 6, count)
    boxes.colors = np.random.default_rng(0).random((12, 3))
    cameras = [off_centre_camera((4 * np.cos(angle), 4 * np.sin(angle), 1), (0, 0, 0)) for angle in angles]
    out = scene.render(cameras, ("color", *GEOMETRY))
    for index in (0, count // 2, count - 1):
        truth = see(boxes, cameras[index])
        assert_agrees(out, index, truth, where=truth.facing > (0 if count <= 8 else 0.1))
        difference = np.abs(scene.render(cameras[index]).color[0].astype(int) - out.color[index])
        assert (difference > 2).mean() < 0.002


def test_outputs_have_the_stated_shapes_types_and_blanks(scene):
    scene.background = (0, 0, 1)
    out = scene.render([overhead(8)] * 2, ("color", "depth", "id", "class_id", "normal", "flow", "boxes"))
    assert out.color.dtype == np.uint8 and np.array_equal(out.color, np.tile([0, 0, 255, 255], (2, 8, 8, 1)))
    blanks = [(out.depth, (), "f4"), (out.id, (), "u4"), (out.class_id, (), "u4")]
    for array, more, kind in [*blanks, (out.normal, (3,), "f4"), (out.flow, (2,), "f4")]:
        assert (array.shape, array.dtype, array.any()) == ((2, 8, 8, *more), kind, False)
    assert len(out.boxes) == 0
    with pytest.raises(AttributeError, match="add 'depth' to outputs"):
        _ = scene.render(overhead()).depth


def test_alpha_is_straight(scene):
    scene.background = "transparent"
    scene.add(ps.Mesh.plane(), material=unlit((1, 0, 0, 0.5)))
    assert middle(scene) == pytest.approx([255, 0, 0, 128], abs=1)


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("camera_step", [(0, 0, 0), (0.1, -0.2, 0.05)])
def test_flow_is_how_far_each_point_has_moved_in_the_picture(scene, camera_step, count):
    boxes, camera, random = clutter(scene, 4), off_centre_camera((3, 2, 1.5), (0, 0, 0)), np.random.default_rng(5)
    assert not scene.render([camera] * count, "flow").flow.any()
    poses_before, camera_before = boxes.poses, camera.pose
    boxes[:8].positions = boxes[:8].positions + random.uniform(-0.2, 0.2, (8, 3))
    boxes[4:].rotations = boxes[4:].rotations + random.uniform(-0.1, 0.1, (8, 4))
    camera.pose = ps.Camera.pose_looking(np.add((3, 2, 1.5), camera_step), (0, 0, 0))

    out, truth = scene.render([camera] * count, ("flow", "id")), see(boxes, camera)
    seen = (out.id[-1] == truth.id) & (truth.id > 0)
    before = poses_before[truth.id[seen] - boxes.ids[0]]
    points = np.einsum("nij,nj->ni", before[:, :3, :3], truth.local[seen]) + before[:, :3, 3]
    expected = pixel_centres(camera)[seen] - project(points, camera_before, camera.intrinsics)
    assert np.abs(expected).max() > 3 and np.quantile(np.abs(out.flow[-1][seen] - expected), 0.998) < 0.02
    assert not out.flow[out.id == 0].any()
    assert np.abs(scene.render([camera] * count, "flow").flow).max() < 1e-3


def test_flow_follows_a_skinned_clip(scene):
    robot = scene.load(REPOSITORY / "assets/robot.glb")
    robot.play("Walk")
    camera = scene.framing_camera((128, 128))
    scene.render(camera, "flow")
    scene.advance(0.15)
    out = scene.render(camera, ("flow", "id"))
    speeds = np.linalg.norm(out.flow[out.id == robot.id], axis=-1)
    assert speeds.max() > 2 and speeds.min() < speeds.max() / 3


def test_boxes_agree_with_the_ids_and_fractions_with_each_object_alone(scene):
    boxes = clutter(scene, 6)
    boxes.class_ids = np.arange(12) % 3 + 5
    cameras = [off_centre_camera(eye, (0, 0, 0)) for eye in [(3, 2, 1.5), (-2, 1, -1)]]
    out = scene.render(cameras, ("id", "class_id", "boxes"))
    seen = [(index, id) for index in range(2) for id in np.unique(out.id[index]) if id]
    assert [(box["camera"], box["id"]) for box in out.boxes] == seen
    for box in out.boxes:
        camera, thing = box["camera"], boxes[int(box["id"] - boxes.ids[0])]
        rows, columns = np.nonzero(out.id[camera] == thing.id)
        expected = (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1, len(rows), thing.class_id)
        assert box[["x", "y", "width", "height", "area", "class_id"]].item() == expected
        assert set(out.class_id[camera, rows, columns]) == {thing.class_id}
        alone = (see([thing], cameras[camera]).id > 0).sum()
        assert box["visible_fraction"] == pytest.approx(len(rows) / alone, abs=0.02)
    assert out.boxes["visible_fraction"].min() < 0.5
    assert np.array_equal(scene.render(cameras, "boxes").boxes, out.boxes)
