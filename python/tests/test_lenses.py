"""Cameras against OpenCV, and lidars against a ray caster."""

import cv2
import numpy as np
import pytest
from support import cast, clutter, overhead, pixel_centres

import proscenium as ps

INTRINSICS = np.array([[260.0, 0, 163.3], [0, 240, 115.8], [0, 0, 1]])
POSE = ps.Camera.pose_looking((0.5, -3, 1), (0, 0, 0.2), up=(0.2, 0, 1))
LENSES = [None, (-0.28, 0.07, 0.002, -0.003), (0.15, -0.05, 0, 0.001, 0.01), (0.5, 0.1, 0, 0, 0.01, 0.7, 0.2, 0.02)]


def camera_with(distortion):
    return ps.Camera.pinhole(260, 240, 163.3, 115.8, (320, 240), POSE, distortion=distortion)


def opencv_pixels(points, distortion):
    from_world = np.linalg.inv(POSE)
    turn = cv2.Rodrigues(from_world[:3, :3])[0]
    return cv2.projectPoints(points, turn, from_world[:3, 3], INTRINSICS, np.array(distortion or [0.0] * 4))[0][:, 0]


# PY-1
@pytest.mark.parametrize("distortion", LENSES)
def test_markers_are_seen_where_opencv_projects_them(scene, distortion):
    x, y = np.meshgrid(np.linspace(-1.4, 1.4, 6), np.linspace(-1, 1, 5))
    points = np.column_stack([x.ravel(), y.ravel(), np.full(30, 3)]) @ POSE[:3, :3].T + POSE[:3, 3]
    markers = scene.add_many(ps.Mesh.sphere(0.07), points, material=ps.Material(unlit=True))
    out = scene.render(camera_with(distortion), ("id", "color"))
    found = np.array([np.argwhere(out.id[0] == id).mean(axis=0)[::-1] for id in markers.ids])
    errors = found - opencv_pixels(points, distortion)
    assert np.abs(errors).max() < 0.3 and np.abs(errors.mean(axis=0)).max() < 0.06
    assert ((out.color[0, :, :, 0] > 160) != (out.id[0] > 0)).mean() < 0.005


@pytest.mark.parametrize("distortion", LENSES[1:])
def test_depth_through_a_distorting_lens_is_that_of_opencvs_ray(scene, distortion):
    wall, camera = scene.add(ps.Mesh.plane(100), rotation=(0.6, 0.1, 0, 0.8)), camera_with(distortion)
    pixels, until = pixel_centres(camera).reshape(-1, 1, 2), (cv2.TERM_CRITERIA_COUNT, 200, 0)
    flat = cv2.undistortPoints(pixels, INTRINSICS, np.array(distortion), criteria=until).reshape(240, 320, 2)
    rays = np.pad(flat, ((0, 0), (0, 0), (0, 1)), constant_values=1) @ POSE[:3, :3].T
    np.testing.assert_allclose(scene.render(camera, "depth").depth[0], cast([wall], POSE[:3, 3], rays).distance, 1e-4)


def test_flow_through_a_distorting_lens_is_in_its_pixels(scene):
    start, end = np.array([[-1.2, 0, 0.9], [-1.0, 0, 0.8]])
    marker, camera = scene.add(ps.Mesh.sphere(0.05), position=start), camera_with(LENSES[1])
    scene.render(camera, "flow")
    marker.position = end
    out = scene.render(camera, ("flow", "id"))
    before, after = opencv_pixels(np.array([start, end]), LENSES[1])
    np.testing.assert_allclose(out.flow[out.id > 0].mean(axis=0), after - before, atol=0.3)


def test_look_at_has_a_vertical_field_of_view_and_any_up(scene):
    scene.add(ps.Mesh.plane((2, 1)), position=(1, 0.5, 0))
    for up, box in [((0, 1, 0), (30, 10, 20, 10)), ((1, 0, 0), (20, 0, 10, 20))]:
        camera = ps.Camera.look_at((0, 0, 2), (0, 0, 0), up=up, fov=90, size=(60, 40))
        assert scene.render(camera, "boxes").boxes[["x", "y", "width", "height"]].item() == box


def test_near_and_far_cut_what_is_outside_them(scene):
    scene.add_many(ps.Mesh.plane(), [(0, 0, 4), (0, 0, 1)])
    ranges = [(0.5, 9), (2, 9), (2, 3)]
    depths = scene.render([overhead(near=near, far=far) for near, far in ranges], "depth").depth[:, 16, 16]
    assert depths.tolist() == pytest.approx([1, 4, 0])


def test_a_lidar_measures_any_rays_from_each_of_its_poses(scene):
    boxes = clutter(scene, 7)
    room = scene.add(ps.Mesh(ps.Mesh.box().positions, ps.Mesh.box().triangles), scale=(9, 8, 7))
    poses = ps.Camera.pose_looking([(2, 2, 1), (-2.5, 0, 0)], (0, 0, 0))
    for directions in (np.random.default_rng(8).normal(size=(5000, 3)), ps.Lidar.spinning([-15, 0, 40], 500)):
        lidar = ps.Lidar(directions, poses, resolution=0.2)
        scan = scene.scan(lidar, ("range", "id", "normal"))
        assert scan.range.shape == (2, *directions.shape[:-1])
        for index, pose in enumerate(poses):
            truth = cast([*boxes, room], pose[:3, 3], lidar.directions @ pose[:3, :3].T)
            is_same = (scan.id[index] == truth.id) & (np.abs(scan.normal[index] - truth.normal).max(axis=-1) < 2e-3)
            assert is_same.mean() > 0.985
            np.testing.assert_allclose(scan.range[index][is_same], truth.distance[is_same], rtol=1e-3)


def test_a_lidar_passes_through_what_is_too_near_and_misses_what_is_too_far(scene):
    scene.add_many(ps.Mesh.plane(100), [(0, 0, 0.2), (0, 0, 3)])
    lidar = ps.Lidar([(0, 0, 1), (0.8, 0, 0.6), (0, 0, -1)], near=1, far=4)
    assert scene.scan(lidar).range[0].tolist() == pytest.approx([3, 0, 0])
