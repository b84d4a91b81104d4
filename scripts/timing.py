"""Times commands in turn, so that a slow spell of the machine falls on all of them alike."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[object]
PEERS = Path(__file__).resolve().parent / "peers"


@dataclass
class Timing:
    seconds: list[float]
    output: str

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def over(self, other: "Timing") -> float:
        """The median ratio of this command's time to the other's, round by round."""
        return statistics.median(mine / theirs for mine, theirs in zip(self.seconds, other.seconds, strict=True))


def run(*command: object, keep: bool = True) -> str:
    stdout = subprocess.PIPE if keep else subprocess.DEVNULL
    done = subprocess.run(list(map(str, command)), stdout=stdout, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed: {done.stderr}")
    return (done.stdout or "").strip()


def race(*commands: Command, rounds: int = 11, keep: bool = True, warm_up: bool = True) -> list[Timing]:
    timings = [Timing([], "") for _ in commands]
    for number in range(rounds + warm_up):
        for command, timing in zip(commands, timings, strict=True):
            start = time.perf_counter()
            timing.output = run(*command, keep=keep)
            if number >= warm_up:
                timing.seconds.append(time.perf_counter() - start)
    return timings


def build_peer(name: str, folder: Path) -> Path:
    run("gcc", "-O3", "-march=native", "-fopenmp", PEERS / f"{name}.c", "-o", folder / name)
    return folder / name


def rewrite(path: Path) -> Path:
    """Puts a file in the page cache as a large write leaves it, and waits for the disk."""
    copy = path.with_name("copy")
    with path.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target, 64 << 20)
    os.sync()
    return copy.replace(path)
