#!/usr/bin/env python3
"""Runs `proscenium bench` and the Bevy harness in turn on the same work, and prints how many times better we are.

Bevy runs both stock and tuned, and its better result counts. Exit status 1 if a case misses its target.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BACKENDS = ["auto", "vulkan", "metal", "dx12", "gl"]
LEAN = "--threads 2 --clustering none --preset-bounds "


class Case(NamedTuple):
    work: str
    tuned: str
    target: float
    key: str = "frame_ms_median"


CASES = {
    "add": Case("add --backend noop", LEAN + "--draw direct", 50),
    "remove": Case("add --backend noop", LEAN + "--draw direct", 30, "remove_ms"),
    "idle-1m": Case("idle --n 1000000 --frames 20 --backend noop", LEAN + "--draw gpu-cull --no-static-opt", 200),
    "move-all": Case("move --frames 40 --backend noop", LEAN + "--draw gpu-cull", 20),
    "move-few": Case("move --moving 1000 --backend noop", LEAN + "--draw gpu-cull --no-static-opt", 30),
    "churn": Case("churn --frames 30 --backend noop", LEAN + "--draw direct", 80),
    "skinned": Case("skinned --backend noop", LEAN + "--no-static-opt", 10),
    "lights": Case("lights --backend noop", "--threads 2 --draw cpu", 20),
    "memory": Case("idle --n 1000000 --frames 3 --backend noop", LEAN + "--draw gpu-cull", 12, "peak_rss_mib"),
    "away-1m": Case("idle --n 1000000 --frames 20 --camera away", LEAN + "--draw direct", 30),
    "draw-cubes": Case("idle --frames 5", LEAN + "--draw gpu-cull --no-static-opt", 4),
    "draw-skinned": Case("skinned --frames 5", LEAN + "--threads 1", 4),
    "draw-lights": Case("lights --frames 5", "--threads 2 --clustering cpu --z-slices 1", 8),
    "startup": Case("startup", LEAN + "--draw cpu", 4),
}


def build(folder: Path, name: str, features: list[str]) -> str:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics", *features]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{name} did not build")
    programs = [json.loads(line).get("executable") for line in done.stdout.splitlines()]
    return str(next(program for program in programs if program and Path(program).stem == name))


def measure(argv: list[str], key: str) -> float:
    done = subprocess.run(argv, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr[-800:]}\nfailed: {Path(argv[0]).name} {' '.join(argv[1:])}")
    return float(json.loads(done.stdout.splitlines()[-1])[key])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--backend", default="auto", choices=BACKENDS, help="for the cases that really draw")
    parser.add_argument("--model", help="a character in centimetres with a clip named Run (default: the demo's)")
    parser.add_argument("--program", help="the proscenium program (default: it is built)")
    parser.add_argument("--peer", help="the peer-bevy program (default: it is built)")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many runs counts (default: 3)")
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    program = args.program or build(HERE.parents[1], "proscenium", [])
    peer = args.peer or build(HERE, "peer-bevy", ["--features=gl"] if args.backend == "gl" else [])

    short = []
    print(f"{'case':14}{'ours':>10}{'Bevy':>10}{'ratio':>8}{'target':>8}")
    for name in args.cases or CASES:
        case = CASES[name]
        work = case.work.split()
        if "--backend" not in work:
            work += ["--backend", args.backend]
        if args.model and work[0] == "skinned":
            work += ["--model", args.model]
        sides = [[program, "bench", *work, "--json"], [peer, *work], [peer, *work, *case.tuned.split()]]
        rounds = [[measure(argv, case.key) for argv in sides] for _ in range(args.rounds)]
        ours, stock, tuned = map(median, zip(*rounds, strict=True))
        if ours <= 0:
            sys.exit(f"{name}: a result of {ours} is no measurement")
        ratio = min(stock, tuned) / ours
        print(f"{name:14}{ours:10.3f}{min(stock, tuned):10.3f}{ratio:8.1f}{case.target:8}", flush=True)
        if ratio < case.target:
            short.append(f"{name} {ratio:.1f}/{case.target}")
    print(f"short of target: {', '.join(short)}" if short else "all targets met")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
