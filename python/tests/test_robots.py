"""Files, and robots' joints."""

import numpy as np
import pytest
from support import REPOSITORY, middle

import proscenium as ps

ARM = REPOSITORY / "python/examples/arm.urdf"


def hand_position(waist, shoulder, elbow):
    reach = 0.4 * np.sin(shoulder) + 0.32 * np.sin(shoulder + elbow)
    return reach * np.cos(waist), reach * np.sin(waist), 0.2 + 0.4 * np.cos(shoulder) + 0.32 * np.cos(shoulder + elbow)


def test_joints_are_set_by_array_or_by_name_and_mimics_follow(scene):
    arm = scene.load(ARM, position=(1, 2, 3))
    assert arm.joint_names == ("waist", "shoulder", "elbow", "wrist", "grip")
    np.testing.assert_allclose(arm.model.joint_limits[:2], [(-np.inf, np.inf), (-1.5, 1.5)])
    arm.joints = [0.5, 0.3, 0.9, 0, 0]
    arm.joints = {"elbow": 1.1, "grip": 0.04}
    np.testing.assert_allclose(arm.link_pose("hand")[:3, 3] - (1, 2, 3), hand_position(0.5, 0.3, 1.1), atol=1e-6)
    fingers = [np.linalg.inv(arm.link_pose("hand")) @ arm.link_pose(f"{side}_finger") for side in ("left", "right")]
    assert [finger[1, 3] for finger in fingers] == pytest.approx([0.04, -0.04], abs=1e-6)
    with pytest.raises(ValueError, match="'knee'"):
        arm.joints = {"knee": 1}


# PY-5
def test_each_environment_has_its_own_robot(scene):
    arms, waists = scene.add_many(ps.Model(ARM), env=range(10)), np.linspace(0, 5, 10)
    arms.joints = {"waist": waists, "shoulder": 1.2}
    hands = arms.link_poses("hand")[:, :3, 3]
    np.testing.assert_allclose(hands, [hand_position(waist, 1.2, 0) for waist in waists], atol=1e-6)
    for shift, expected in ((0, arms.ids), (1, np.zeros(10))):
        cameras = ps.Camera.look_at(hands + (0, 0, 1), hands, size=(9, 9), env=np.roll(range(10), shift))
        assert np.array_equal(scene.render(cameras, "id").id[:, 4, 4], expected)


def test_a_part_keeps_its_coordinates_and_takes_a_colour(scene, tmp_path):
    corners = "".join(f"vertex {x} {y} 1\n" for x, y in [(-1, -1), (2, -1), (-1, 2)])
    part = tmp_path / "pièce 1.stl"
    part.write_text(f"solid a\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid a\n")
    loaded = scene.load(part, position=(0, 0, 0.5), color=(1, 0, 0))
    assert (middle(scene, "depth"), middle(scene, "id")) == (pytest.approx(3.5), loaded.id)
    assert middle(scene)[0] > 2 * middle(scene)[1]
    assert loaded.model.bounds.tolist() == [[-1, -1, 1], [2, 2, 1]]


def test_a_clip_moves_only_as_time_is_advanced(scene):
    robot = scene.load(REPOSITORY / "assets/robot.glb")
    assert scene.up.tolist() == [0, 1, 0]
    robot.play("Walk")
    camera = scene.framing_camera((64, 64))
    first, second = (scene.render(camera, "depth").depth for _ in range(2))
    scene.advance(0.25)
    assert np.array_equal(first, second) and (scene.render(camera, "depth").depth != first).sum() > 50
