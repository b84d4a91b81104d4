#!/usr/bin/env python3
"""Races loshu against the C programs in peers/, checks its answers, and prints a Markdown table.

Needs gcc, and the packages in requirements.txt. Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import grids
import oracle
from timing import build_peer, race, rewrite

# file, order, values, peer, target. `floor` only reads the file, so its target is the most time that
# loshu may take, as a multiple. The others' is the least speed-up.
RACES = [
    ("digits.csv", 3, "normal", "plain", 10),
    ("digits.csv", 3, "any", "plain", 6),
    ("bytes.csv", 3, "normal", "plain", 10),
    ("bytes.csv", 4, "normal", "plain", 8),
    ("wide.txt", 4, "any", "plain", 4),
    ("narrow.csv", 3, "normal", "plain", 5),
    ("long.csv", 3, "normal", "floor", 6),
    ("floats.txt", 3, "normal", "floor", 10),
    ("u8.npy", 3, "normal", "floor", 1.5),
    ("u8.npy", 4, "normal", "floor", 2.5),
    ("u8.npy", 8, "any", "floor", 4),
    ("i64.npy", 3, "normal", "floor", 1.3),
    ("i64.npy", 4, "any", "floor", 2),
    ("constant.npy", 32, "any", "floor", 25),
    ("enumerate", 5, "normal", "order5", 1.7),
]


def answer(grid: grids.Grid, order: int, values: str) -> str:
    if grid.min() == grid.max():
        return str((grid.shape[0] - order + 1) * (grid.shape[1] - order + 1))
    return str(oracle.count(grid, order, values == "normal"))


def run_race(
    args: argparse.Namespace, folder: Path, name: str, order: int, values: str, peer: str, target: float
) -> bool:
    program = build_peer(peer, folder)
    if name == "enumerate":
        ours, theirs = race([args.program, name, order], [program], rounds=5)
        wanted = theirs.output
    else:
        path, grid = folder / name, grids.make(name, args.mib, args.width, args.seed)
        grids.write(path, grid)
        wanted = answer(grid, order, values)
        scan = [args.program, "scan", rewrite(path), "--order", order, "--values", values]
        ours, theirs = race(scan, [program, path] + ([] if peer == "floor" else [order, values]))
        path.unlink()
    if ours.output != wanted:
        sys.exit(f"{name}, order {order}, {values}: loshu counted {ours.output}, and the answer is {wanted}")
    if peer == "floor":
        ratio = ours.over(theirs)
        met, figure = ratio <= target, f"{ratio:.2f}× its time | at most {target}"
    else:
        ratio = theirs.over(ours)
        met, figure = ratio >= target, f"{ratio:.1f}× its speed | at least {target}"
    times = f"{ours.median * 1000:.0f} ms | `{peer}` | {theirs.median * 1000:.0f} ms"
    print(f"| `{name}` | {order}, {values} | {times} | {figure}{'' if met else ', missed'} |", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("names", nargs="*", help="files to race on, or `enumerate`; the default is all")
    parser.add_argument("--mib", type=int, default=512)
    parser.add_argument("--width", type=int, default=8192)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_intermixed_args()
    print("| Input | Order, values | loshu | Peer | Its time | Ratio | Target |\n|---|---|--:|---|--:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        met = [run_race(args, Path(folder), *entry) for entry in RACES if entry[0] in (args.names or [entry[0]])]
    return 0 if met and all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
