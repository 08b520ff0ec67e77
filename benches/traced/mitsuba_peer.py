"""Times the path tracer beside Mitsuba's CPU back end at equal error, and prints one line of JSON for each room.

FOLDER holds `scenarios.json`, a list of rooms with `name`, `size` and `sky`, and for each room NAME.glb, a converged
picture NAME.png, and NAME.hdr if it has a sky. A room's file has its camera and lights, and flat, untextured materials.
Each renderer is timed at two counts of samples, and its start-up is taken out as the difference. Error falls with the
root of the time, so the speed at equal error is the ratio of time × squared error.
Needs: pip install numpy pillow mitsuba,
and LLVM's shared library, which `DRJIT_LIBLLVM_PATH` can name. 19 works; 15 does not.
"""

import argparse
import json
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from PIL import Image

Array = np.ndarray[Any, Any]
Json = dict[str, Any]
FEW, MANY = 4, 64
# Mitsuba's cameras look along +Z, and the middle of its sky is at +Z.
HALF_TURN = np.diag([-1.0, 1, -1, 1])
SKY_TURN = np.array([[0.0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])


def read_glb(file: Path) -> tuple[Json, Callable[[int], Array]]:
    """Its JSON, and a reader of its accessors."""
    data = file.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20:end])

    def accessor(index: int) -> Array:
        own = gltf["accessors"][index]
        start = end + 8 + gltf["bufferViews"][own["bufferView"]].get("byteOffset", 0) + own.get("byteOffset", 0)
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[own["componentType"]]
        return np.frombuffer(data, kind, own["count"] * (3 if own["type"] == "VEC3" else 1), start).reshape(-1, 3)

    return gltf, accessor


def rgb(values: Any) -> Json:
    return {"type": "rgb", "value": [float(value) for value in values[:3]]}


def bsdf_of(material: Json) -> Json:
    base = material["pbrMetallicRoughness"]
    color = rgb(base["baseColorFactor"])
    if "KHR_materials_transmission" in material.get("extensions", {}):
        return {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}
    if base["metallicFactor"] > 0:
        return {"type": "principled", "base_color": color, "metallic": 1.0, "roughness": base["roughnessFactor"]}
    return {"type": "diffuse", "reflectance": color}


def shape_of(gltf: Json, accessor: Callable[[int], Array], primitive: Json, place: Array) -> Any:
    material, properties = gltf["materials"][primitive["material"]], mi.Properties()
    properties["bsdf"] = mi.load_dict(bsdf_of(material))
    if "emissiveFactor" in material:
        strength = material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"]
        radiance = rgb(np.multiply(material["emissiveFactor"], strength))
        properties["emitter"] = mi.load_dict({"type": "area", "radiance": radiance})
    positions, normals = (accessor(primitive["attributes"][name]) for name in ("POSITION", "NORMAL"))
    faces = accessor(primitive["indices"])
    mesh = mi.Mesh("mesh", len(positions), len(faces), props=properties, has_vertex_normals=True)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = (positions @ place[:3, :3].T + place[:3, 3]).astype("f4").ravel()
    buffers["faces"] = faces.astype("u4").ravel()
    buffers.update()
    buffers["vertex_normals"] = (normals @ np.linalg.inv(place[:3, :3])).astype("f4").ravel()
    buffers.update()
    return mesh


def mitsuba_scene(folder: Path, room: Json) -> Any:
    gltf, accessor = read_glb(folder / f"{room['name']}.glb")
    parts: list[Any] = []
    for node in gltf["nodes"]:
        place = np.array(node.get("matrix", np.eye(4))).reshape(4, 4).T
        place[:3, 3] += node.get("translation", (0, 0, 0))
        if "mesh" in node:
            parts += [shape_of(gltf, accessor, own, place) for own in gltf["meshes"][node["mesh"]]["primitives"]]
        if "camera" in node:
            fov = np.degrees(gltf["cameras"][node["camera"]]["perspective"]["yfov"])
            film = {"type": "hdrfilm", "width": room["size"][0], "height": room["size"][1], "rfilter": {"type": "box"}}
            pose = mi.ScalarTransform4f(place @ HALF_TURN)
            camera = {"type": "perspective", "fov": fov, "fov_axis": "y", "to_world": pose}
            parts.append({**camera, "film": film, "sampler": {"type": "multijitter"}})
        if "extensions" in node:
            lights = gltf["extensions"]["KHR_lights_punctual"]["lights"]
            light = lights[node["extensions"]["KHR_lights_punctual"]["light"]]
            strength = rgb(np.multiply(light["color"], light["intensity"]))
            sun = {"type": "directional", "direction": (-place[:3, 2]).tolist(), "irradiance": strength}
            lamp = {"type": "point", "position": place[:3, 3].tolist(), "intensity": strength}
            parts.append(sun if light["type"] == "directional" else lamp)
    if room["sky"]:
        sky = str(folder / f"{room['name']}.hdr")
        parts.append({"type": "envmap", "filename": sky, "to_world": mi.ScalarTransform4f(SKY_TURN)})
    named = {f"part_{index}": part for index, part in enumerate(parts)}
    return mi.load_dict({"type": "scene", "integrator": {"type": "path", "max_depth": 33}, **named})


def on_mitsuba(folder: Path, room: Json) -> Callable[[int], Array]:
    scene = mitsuba_scene(folder, room)

    def render(samples: int) -> Array:
        light = np.array(mi.render(scene, spp=samples))[..., :3].clip(0, 1)
        srgb: Array = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
        return srgb

    return render


def on_proscenium(program: Path, folder: Path, room: Json) -> Callable[[int], Array]:
    sky = [f"--env={folder / room['name']}.hdr", "--background=env"] if room["sky"] else ["--env=none"]
    flags = ["--camera=0", "--tonemap=none", "--lighting=traced", "--denoise=off", "--size={}x{}".format(*room["size"])]

    def render(samples: int) -> Array:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch) / "out.png"
            command = [str(program), "render", f"{folder / room['name']}.glb", "-o", str(out), f"--samples={samples}"]
            subprocess.run(command + flags + sky, check=True, capture_output=True)
            return read_png(out)

    return render


def read_png(file: Path) -> Array:
    return np.asarray(Image.open(file).convert("RGB"), dtype=np.float64) / 255


def measure(render: Callable[[int], Array], reference: Array) -> tuple[float, float]:
    """The seconds that `MANY` samples take, and their mean squared error."""
    seconds = {}
    # The first run compiles the kernels.
    for samples in (FEW, FEW, MANY):
        start = time.perf_counter()
        picture = render(samples)
        seconds[samples] = time.perf_counter() - start
    return (seconds[MANY] - seconds[FEW]) * MANY / (MANY - FEW), float(np.mean((picture - reference) ** 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", type=Path, default=Path("target/release/proscenium"))
    parser.add_argument("--variant", default="llvm_ad_rgb", help="Mitsuba's (default: llvm_ad_rgb)")
    args = parser.parse_args()
    mi.set_variant(args.variant)
    for room in json.loads((args.folder / "scenarios.json").read_text()):
        reference = read_png(args.folder / f"{room['name']}.png")
        ours = measure(on_proscenium(args.program.resolve(), args.folder, room), reference)
        theirs = measure(on_mitsuba(args.folder, room), reference)
        figures: Json = {
            "seconds": [ours[0], theirs[0]],
            "psnr": [-10 * np.log10(ours[1]), -10 * np.log10(theirs[1])],
            "speed_at_equal_error": theirs[0] * theirs[1] / (ours[0] * ours[1]),
        }
        print(json.dumps({"room": room["name"], **{name: np.round(own, 2).tolist() for name, own in figures.items()}}))


if __name__ == "__main__":
    main()
