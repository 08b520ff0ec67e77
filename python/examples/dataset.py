"""A randomised data set with COCO labels: `python dataset.py FOLDER [PICTURES]`."""

import json
import pathlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import proscenium as ps

WIDTH, HEIGHT = 320, 240
SHAPES = {"box": ps.Mesh.box(0.2), "ball": ps.Mesh.sphere(0.1), "can": ps.Mesh.cylinder(0.07, 0.2)}
COPIES, VIEWS = 5, 4
LEAST_VISIBLE = 0.2

random = np.random.default_rng(0)
scene = ps.Scene(background="environment")
pattern = ps.Texture(np.zeros((12, 12, 3)), smooth=False)
scene.add(ps.Mesh.plane(6), material=ps.Material(texture=pattern, roughness=0.8))
sun = scene.add_sun()
groups = [
    scene.add_many(mesh, np.zeros((COPIES, 3)), class_ids=category)
    for category, mesh in enumerate(SHAPES.values(), start=1)
]


def randomise() -> ps.Camera:
    """Each thing gets a cell of a grid to itself, so that none cuts into another."""
    cells = random.permutation(25)[: len(groups) * COPIES].reshape(-1, COPIES)
    for group, own in zip(groups, cells, strict=True):
        places = (np.column_stack([own % 5, own // 5]) - 2) * 0.36 + random.uniform(-0.04, 0.04, (COPIES, 2))
        turns = random.uniform(0, np.pi, COPIES)
        group.positions = np.column_stack([places, np.full(COPIES, 0.1)])
        group.rotations = np.column_stack([np.zeros((COPIES, 2)), np.sin(turns), np.cos(turns)])
        group.colors = random.random((COPIES, 3)) ** 2
    pattern.update(random.uniform(0.3, 0.6, (12, 12, 1)) * random.uniform(0.7, 1, 3))
    sun.direction, sun.intensity = (*random.uniform(-1, 1, 2), -1), random.uniform(0.5, 3)
    around = random.uniform(0, 2 * np.pi, VIEWS)
    eyes = np.column_stack([1.8 * np.cos(around), 1.8 * np.sin(around), random.uniform(0.5, 1.6, VIEWS)])
    return ps.Camera.look_at(eyes, (0, 0, 0), size=(WIDTH, HEIGHT))


def run_lengths(mask: NDArray[np.bool_]) -> dict[str, Any]:
    """COCO's: down each column in turn, starting with a run of zeros."""
    changes = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False))
    return {"size": [HEIGHT, WIDTH], "counts": np.diff([0, *changes, mask.size]).tolist()}


def main(folder: pathlib.Path, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    while len(images) < count:
        out = scene.render(randomise(), outputs=("color", "id", "boxes"))
        for camera in range(min(VIEWS, count - len(images))):
            name = f"{len(images):05}.png"
            out.save(folder / name, camera)
            images.append({"id": len(images) + 1, "file_name": name, "width": WIDTH, "height": HEIGHT})
            boxes = out.boxes[(out.boxes["camera"] == camera) & (out.boxes["class_id"] > 0)]
            for box in boxes[boxes["visible_fraction"] >= LEAST_VISIBLE]:
                annotation = {
                    "id": len(annotations) + 1,
                    "image_id": len(images),
                    "category_id": int(box["class_id"]),
                    "bbox": [int(box[field]) for field in ("x", "y", "width", "height")],
                    "area": int(box["area"]),
                    "segmentation": run_lengths(out.id[camera] == box["id"]),
                    "iscrowd": 0,
                }
                annotations.append(annotation)
    categories = [{"id": category, "name": name} for category, name in enumerate(SHAPES, start=1)]
    labels = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(labels))
    print(f"{len(images)} pictures with {len(annotations)} objects")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1] if len(sys.argv) > 1 else "dataset"), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
