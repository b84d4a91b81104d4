#!/usr/bin/env python3
"""Races loshu against the C programs in peers/ and against itself, and prints Markdown tables.

Every count of a random grid is checked. Needs gcc, and the packages in requirements.txt. Exits 1 if a
target is missed.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import grids
import oracle
from timing import Command, Timing, build_peer, race, rewrite

# file, order, values, peer, target. `floor` only reads the file, so its target is the most time that
# loshu may take, as a multiple. The others' is the least speed-up.
MAIN_RACES = [
    ("digits.csv", 3, "normal", "plain", 10),
    ("bytes.csv", 3, "normal", "plain", 10),
    ("bytes.csv", 4, "normal", "plain", 8),
    ("u8.npy", 3, "normal", "floor", 1.5),
    ("u8.npy", 4, "normal", "floor", 2.5),
    ("i64.npy", 3, "normal", "floor", 1.3),
]
OTHER_RACES = [
    ("digits.csv", 3, "any", "plain", 6),
    ("wide.txt", 4, "any", "plain", 4),
    ("narrow.csv", 3, "normal", "plain", 5),
    ("long.csv", 3, "normal", "floor", 6),
    ("floats.txt", 3, "normal", "floor", 10),
    ("u8.npy", 8, "any", "floor", 4),
    ("i64.npy", 4, "any", "floor", 2),
    ("halves.npy", 3, "normal", "floor", 3),
    ("constant.npy", 32, "any", "floor", 25),
]
TEXTS = "signed.csv outliers.csv thousands.csv wide.txt billions.csv aligned.txt decimals.csv column.txt".split()
# The most time that text may take at each instruction set, over `floor`'s.
TEXT_TARGETS = {"avx512": 2.5, "avx2": 4, "sse4.2": 6, "neon": 6}
CLASSES = ["semi", "magic", "pandiagonal", "associative", "ultra"]
GOALS = ["-n 4", "-n 20", "-n 3..12", "--largest", "-n 3.. --limit 5"]


@dataclass
class Bench:
    """Runs in a scratch folder."""

    program: Path
    mib: int
    width: int
    seed: int
    missed: list[str] = field(default_factory=list)

    def scan(self, path: Path | str, flags: str = "") -> Command:
        return [self.program, "scan", path, *flags.split()]

    def has_level(self, level: str) -> bool:
        return subprocess.run([self.program, "enumerate", "3", "--simd", level], capture_output=True).returncode == 0

    def random_file(self, name: str) -> grids.Grid:
        grid = grids.make(name, self.mib, self.width, self.seed)
        grids.write(Path(name), grid)
        rewrite(Path(name))
        return grid

    def judge(self, name: str, is_met: bool) -> str:
        self.missed += [] if is_met else [name]
        return "" if is_met else ", missed"


def header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def ms(timing: Timing) -> str:
    return f"{timing.median * 1000:.0f} ms"


def check_count(name: str, grid: grids.Grid, order: int, values: str, timings: list[Timing]) -> None:
    if grid.min() == grid.max():
        wanted = (grid.shape[0] - order + 1) * (grid.shape[1] - order + 1)
    else:
        wanted = oracle.count(grid, order, values == "normal")
    for timing in timings:
        if timing.output != str(wanted):
            sys.exit(f"{name}, order {order}, {values}: loshu counted {timing.output}, and the answer is {wanted}")


def peers(bench: Bench) -> None:
    def report(name: str, question: str, ours: Timing, peer: str, theirs: Timing, target: float) -> None:
        if peer == "floor":
            figure, goal = f"{ours.over(theirs):.2f}× its time", f"at most {target}"
            is_met = ours.over(theirs) <= target
        else:
            figure, goal = f"{theirs.over(ours):.1f}× its speed", f"at least {target}"
            is_met = theirs.over(ours) >= target
        row(f"`{name}`", question, ms(ours), f"`{peer}`", ms(theirs), figure, goal + bench.judge(name, is_met))

    header("Input", "Order, values", "loshu", "Peer", "Its time", "Ratio", "Target")
    for entry in MAIN_RACES + OTHER_RACES:
        name, order, values, peer, target = entry
        grid = bench.random_file(name)
        # Most machines have no AVX-512, so the main races must hold without it.
        levels = ["", " --simd avx2"] if entry in MAIN_RACES and bench.has_level("avx512") else [""]
        rival = [build_peer(peer, Path.cwd()), name] + ([] if peer == "floor" else [order, values])
        theirs, *ours = race(rival, *(bench.scan(name, f"-n {order} --values {values}{level}") for level in levels))
        check_count(name, grid, order, values, ours)
        for level, timing in zip(levels, ours, strict=True):
            report(name + level, f"{order}, {values}", timing, peer, theirs, target)
        os.remove(name)
    counted, theirs = race([bench.program, "enumerate", 5], [build_peer("order5", Path.cwd())], rounds=5)
    assert counted.output == theirs.output
    report("enumerate", "5, normal", counted, "order5", theirs, 1.7)


def text(bench: Bench) -> None:
    levels = [level for level in TEXT_TARGETS if bench.has_level(level)]
    header("Input", *(f"`{level}`, at most {TEXT_TARGETS[level]}" for level in levels))
    floor = build_peer("floor", Path.cwd())
    for name in TEXTS:
        grid = bench.random_file(name)
        order, values = (4, "any") if grid.max() > 1000 else (3, "normal")
        flags = f"-n {order} --values {values}" + (f" --width {bench.width}" if name == "column.txt" else "")
        reading, *ours = race([floor, name], *(bench.scan(name, f"{flags} --simd {level}") for level in levels))
        check_count(name, grid, order, values, ours)
        ratios = {level: timing.over(reading) for level, timing in zip(levels, ours, strict=True)}
        row(f"`{name}`", *(f"{x:.1f}×{bench.judge(name, x <= TEXT_TARGETS[level])}" for level, x in ratios.items()))
        os.remove(name)


def questions(bench: Bench) -> None:
    noise = grids.make("bytes.csv", bench.mib, bench.width, bench.seed)
    sparse = noise * (noise < 13)
    smooth = grids.terrain(*noise.shape)
    header("Grid", "Question", "Over the time of", "Ratio", "At most")
    for name, grid, looser, stricter, target in [
        ("95% zeros", sparse, "-n 4 --values any", "-n 4 --values any --class pandiagonal", 3),
        ("95% zeros", sparse, "-n 8 --values any", "-n 8 --values any --class associative", 3),
        ("300 × 300 zeros", 0 * noise[:300, :300], "-n 3..60 --values any", "-n 3..60 --values any --class ultra", 3),
        ("Smooth", smooth, "--largest --values any", "--largest --values distinct", 1.5),
        ("1500 × 1500 zeros", 0 * noise[:1500, :1500], "-n 3.. --values any", "-n 3.. --values any --limit 1", 0.05),
    ]:
        np.save("grid.npy", grid)
        loose, strict = race(bench.scan("grid.npy", looser), bench.scan("grid.npy", stricter), rounds=5)
        verdict = f"{target}{bench.judge(stricter, strict.over(loose) <= target)}"
        row(name, f"`{stricter}`", f"`{looser}`", f"{strict.over(loose):.2f}×", verdict)


def patterns(bench: Bench) -> None:
    """For each grid and goal, the slowest class and values over the loosest."""
    header("Grid", *(f"`{goal}`" for goal in GOALS))
    rules = [
        f"--values {values} --class {name}"
        for values, name in itertools.product(["any", "distinct", "normal"], CLASSES)
    ]
    for name, grid in grids.patterns(1500, bench.seed).items():
        np.save("grid.npy", grid)
        figures = []
        for goal in GOALS:
            timings = race(*(bench.scan("grid.npy", f"{goal} {each} -f csv") for each in rules), rounds=3, keep=False)
            figures.append(f"{max(timing.over(timings[0]) for timing in timings):.1f}× {ms(timings[0])}")
        row(name, *figures)


def paths(bench: Bench) -> None:
    """Each special path must clearly beat the general one, on the nearest input that it cannot take."""

    def compare(name: str, general: str, special_text: bytes, general_text: bytes, flags: str = "") -> None:
        Path("special.csv").write_bytes(special_text)
        Path("general.csv").write_bytes(general_text)
        report(name, general, bench.scan(rewrite(Path("special.csv"))), bench.scan(rewrite(Path("general.csv")), flags))

    def report(name: str, general: str, special_scan: Command, general_scan: Command) -> None:
        ours, theirs = race(special_scan, general_scan, rounds=7)
        row(name, general, f"{theirs.over(ours):.1f}×{bench.judge(name, theirs.over(ours) >= 1.2)}")

    header("Path", "Over", "Speed-up, at least 1.2")
    grid = grids.make("bytes.csv", bench.mib // 2, bench.width, bench.seed)
    plain = grids.as_text(grid)
    compare("Plain numbers", "Blocks, which `--nodata 999` needs", plain, plain, "--nodata 999")
    digits = grids.make("digits.csv", bench.mib // 2, 8000, bench.seed)
    compare("Single digits", "Rows of 100", grids.as_text(digits), grids.as_text(digits.reshape(-1, 100)))
    floats = grids.as_text(grid[: len(grid) // 8] % 10, spell=lambda words: words + ".000000000000000000e+00")
    compare("`%e`", "The strict reader, on `%E`", floats, floats.upper())
    lines = grids.as_text(grids.make("narrow.csv", bench.mib // 8, 8, bench.seed)).splitlines()
    numbered = b",a,b,c,d,e,f,g,h" + b"".join(b"\n%d,%s" % pair for pair in enumerate(lines))
    compare("Row numbers", "Words as labels", numbered, numbered.replace(b"\n", b"\nr"))
    bench.random_file("u8.npy")
    magic, semi = (bench.scan("u8.npy", f"--values any --class {name}") for name in ("magic", "semi"))
    report("The centre at order 3", "`--class semi`", magic, semi)


GROUPS: list[Callable[[Bench], None]] = [peers, text, questions, patterns, paths]


def main() -> int:
    groups = {group.__name__: group for group in GROUPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(groups)}; the default is all")
    parser.add_argument("--mib", type=int, default=512)
    parser.add_argument("--width", type=int, default=8192)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_intermixed_args()
    if unknown := set(args.groups) - set(groups):
        parser.error(f"no such group: {', '.join(unknown)}")
    bench = Bench(args.program.resolve(), args.mib, args.width, args.seed)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in args.groups or groups:
            groups[name](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
