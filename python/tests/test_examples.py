"""The examples, and the manual's code."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from support import REPOSITORY, run_python

EXAMPLES = REPOSITORY / "python/examples"


def test_the_arm_finds_its_block(tmp_path):
    said = run_python(EXAMPLES / "arm.py", folder=tmp_path)
    assert json.loads(said[said.index("[") :]) == pytest.approx([0.45, 0.2, 0.06], abs=0.003)
    pixels = np.array(Image.open(tmp_path / "wrist.png")).astype(int)
    assert (pixels[..., 0] > 2 * pixels[..., 1]).sum() > 500


def test_the_data_sets_masks_agree_with_its_boxes(tmp_path):
    run_python(EXAMPLES / "dataset.py", tmp_path, 6)
    labels = json.loads((tmp_path / "labels.json").read_text())
    assert [np.shape(Image.open(tmp_path / image["file_name"]).convert("L")) for image in labels["images"]] == [
        (240, 320)
    ] * 6
    assert {annotation["category_id"] for annotation in labels["annotations"]} == {1, 2, 3}
    for annotation in labels["annotations"]:
        runs = annotation["segmentation"]["counts"]
        x, y = np.nonzero(np.repeat(np.arange(len(runs)) % 2, runs).reshape(320, 240))
        assert [*annotation["bbox"], annotation["area"]] == [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1, len(x)]


def test_all_of_mujocos_geoms_are_drawn(tmp_path):
    assert run_python(EXAMPLES / "mujoco_poses.py", folder=tmp_path) == "5 of 5 geoms are in sight\n"


@pytest.mark.parametrize("manual", ["docs/python.md", "python/README.md"])
def test_the_manuals_code_runs(manual, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / manual).read_text("utf-8"), re.DOTALL)
    shutil.copy(EXAMPLES / "arm.urdf", tmp_path)
    assert run_python("-W", "error", "-c", "\n".join(blocks), folder=tmp_path)
