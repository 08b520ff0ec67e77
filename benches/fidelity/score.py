#!/usr/bin/env python3
"""Scores Proscenium's pictures against path-traced references, beside other renderers' pictures of the same scenes.

FOLDER holds your copy of Khronos's glTF Render Fidelity suite. docs/rendering.md describes its layout.
Needs numpy and pillow.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

QUALITIES = ["default", "best"]


@dataclass
class Scenario:
    name: str
    reference: Path
    # What `proscenium render` needs to draw it.
    arguments: list[str]

    @staticmethod
    def parse(folder: Path, entry: dict[str, Any]) -> "Scenario":
        orbit = entry["orbit"]
        arguments = [
            str(folder / entry["model"]),
            f"--env={folder / entry['environment']}",
            "--size={}x{}".format(*entry["size"]),
            "--target={},{},{}".format(*entry["target"]),
            f"--orbit={orbit['theta']},{orbit['phi']},{orbit['radius']}",
            f"--fov={entry['vertical_fov']}",
            f"--background={'env' if entry['skybox'] else 'transparent'}",
            "--tonemap=aces",
        ]
        reference = folder / "fidelity" / entry["name"] / f"{entry['reference']}.png"
        return Scenario(entry["name"], reference, arguments)


def read_scenarios(folder: Path) -> list[Scenario]:
    entries = json.loads((folder / "fidelity" / "scenarios.json").read_bytes())["scenarios"]
    return [Scenario.parse(folder, entry) for entry in entries if entry["reference_kind"] == "path-traced"]


def read_over_white(file: Path) -> NDArray[np.float64]:
    """RGB from 0 to 1, still encoded as in the file."""
    with Image.open(file) as image:
        color, alpha = np.split(np.array(image.convert("RGBA")) / 255.0, [3], axis=2)
    return np.asarray(1.0 + (color - 1.0) * alpha, dtype=np.float64)


def psnr(picture: Path, reference: Path) -> float:
    error = float(np.mean(np.square(read_over_white(picture) - read_over_white(reference))))
    return -10.0 * math.log10(error) if error > 0.0 else math.inf


def score(scenario: Scenario, program: Path, peers: list[str], out: Path) -> list[float]:
    """Proscenium's score at each quality, then each peer's."""
    pictures = [out / f"{scenario.name}-{quality}.png" for quality in QUALITIES]
    for quality, picture in zip(QUALITIES, pictures, strict=True):
        command = [str(program), "render", *scenario.arguments, f"--quality={quality}", "-o", str(picture)]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode != 0:
            sys.exit(f"{scenario.name} did not render at {quality}:\n{run.stderr}")
    pictures += [scenario.reference.with_name(f"{peer}.png") for peer in peers]
    return [psnr(picture, scenario.reference) for picture in pictures]


def print_row(name: str, cells: list[str]) -> None:
    print(name.ljust(32) + "".join(cell.rjust(14) for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "target/release/proscenium")
    parser.add_argument("--peers", nargs="*", default=["filament"], metavar="RENDERER", help="default: filament")
    parser.add_argument("--only", nargs="+", metavar="SCENARIO", help="default: all with a path-traced reference")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave Proscenium's pictures")
    args = parser.parse_args()

    scenarios = [one for one in read_scenarios(args.folder) if args.only is None or one.name in args.only]
    unknown = set(args.only or []) - {one.name for one in scenarios}
    if unknown or not scenarios:
        sys.exit(f"there is no path-traced scenario {', '.join(sorted(unknown)) or 'at all'} in {args.folder}")

    print_row("PSNR, dB", QUALITIES + args.peers)
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        out = args.keep or Path(temporary)
        out.mkdir(parents=True, exist_ok=True)
        for scenario in scenarios:
            rows.append(score(scenario, args.program.resolve(), args.peers, out))
            print_row(scenario.name, [f"{value:.2f}" for value in rows[-1]])
    print_row(f"Mean of {len(rows)}", [f"{fmean(column):.2f}" for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
