#!/usr/bin/env python3
"""Measures the figures for batches and dump formats in docs/performance.md, and prints them as Markdown rows.

Needs gzip, GNU time, the packages in requirements.txt and 4 GiB of disk.
"""

import argparse
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import rasterio

import grids
import oracle
from measure import row, save
from timing import Timing, race, run

RANDOM = np.random.default_rng(1)
COLUMNS = 1021


def write_tiff(name: str, heights: grids.Grid, repeats: int = 1) -> None:
    rows, columns = heights.shape
    shape = {"height": rows * repeats, "width": columns, "count": 1, "dtype": "int16"}
    with rasterio.open(name, "w", tiled=True, compress="deflate", predictor=2, bigtiff="if_safer", **shape) as file:
        for repeat in range(repeats):
            file.write(heights, 1, window=((rows * repeat, rows * (repeat + 1)), (0, columns)))


def write_folder(name: str, files: int, shape: tuple[int, int]) -> None:
    np.savetxt("one.csv", RANDOM.integers(0, 256, shape), "%d", ",")
    text = Path("one.csv").read_bytes()
    Path(name).mkdir()
    for number in range(files):
        Path(name, f"{number}.csv").write_bytes(text)


def against_loading(loshu: str, name: str, load: Callable[[str], grids.Grid], order: int, values: str) -> None:
    """Times a whole scan against only loading the file in this process."""
    wanted = oracle.count(load(name), order, values == "normal")
    os.sync()
    ours, theirs = Timing([], ""), Timing([], "")
    for _ in range(11):
        start = time.perf_counter()
        load(name)
        middle = time.perf_counter()
        run(loshu, "scan", name, "--order", order, "--values", values, "--expect", wanted)
        ours.seconds.append(time.perf_counter() - middle)
        theirs.seconds.append(middle - start)
    row(f"`{name}`; over only loading it", f"{ours.median * 1000:.0f} ms; {ours.over(theirs):.2f}×")


def load_with_polars(name: str) -> grids.Grid:
    return pl.read_parquet(name).to_numpy()


def load_with_gdal(name: str) -> grids.Grid:
    heights: grids.Grid = rasterio.open(name, num_threads="all_cpus").read(1)
    return heights


def threads(loshu: str) -> None:
    Path("packed").mkdir()
    for number in range(16):
        shape = ["--rows", 777, "--columns", 6007, "--range", "0..255"]
        run(loshu, "generate", *shape, "--seed", number, "-o", f"packed/{number}.csv.gz")
    write_folder("small", 4000, (60, 60))
    os.sync()
    for what, folder in ("16 gzip files", "packed"), ("4,000 small files", "small"):
        two, one = race(*([loshu, "scan", folder, "-j", count] for count in (2, 1)))
        row(f"{what}: two threads; over one", f"{two.median * 1000:.0f} ms; {two.over(one):.2f}×")
    listing = ["sh", "-c", '"$0" enumerate 5 --limit 2000000 -f csv > listing.csv', loshu]
    written, checked = race(listing, [loshu, "check", "listing.csv"], keep=False)
    row("`check` of a CSV listing", f"{2 / checked.median:.1f} million squares a second; {checked.over(written):.1f}×")


def formats(loshu: str) -> None:
    cells = RANDOM.integers(1, 17, (2**27 // COLUMNS, COLUMNS), dtype=np.uint8)
    pd.DataFrame(cells.astype(np.int64)).rename(columns=str).to_parquet("pandas.parquet")
    pl.DataFrame(cells, orient="row").write_parquet("polars.parquet")
    for name in "pandas.parquet", "polars.parquet":
        against_loading(loshu, name, load_with_polars, 3, "normal")
    write_tiff("terrain.tif", grids.terrain(2**27 // 6007, 6007))
    against_loading(loshu, "terrain.tif", load_with_gdal, 4, "any")

    boards = cells.ravel()[: cells.size // 81 * 81].reshape(-1, 9, 9)
    paths = save("stack.npy", boards), save("tall.npy", boards.reshape(-1, 9))
    stack, tall = race(*([loshu, "scan", path, "--total"] for path in paths))
    row("A stack of 9 × 9 boards, over one tall grid", f"{stack.over(tall):.2f}×")


def growth(loshu: str) -> None:
    group = pa.table({f"c{column}": RANDOM.integers(1, 17, 420_700, dtype=np.uint8) for column in range(COLUMNS)})
    for size in 1, 10:
        with pq.ParquetWriter(f"{size}.parquet", group.schema) as writer:
            for _ in range(size):
                writer.write_table(group)
        write_tiff(f"{size}.tif", grids.terrain(3584, 60_000), size)
        write_folder(f"{size}.d", 10_000 * size, (10, 20))
    os.sync()
    for what, ending in ("4 GiB of cells in Parquet", "parquet"), ("In TIFF", "tif"), ("100,000 files", "d"):
        ten, one = race([loshu, "scan", f"10.{ending}"], [loshu, "scan", f"1.{ending}"], rounds=7, keep=False)
        run("time", "-f", "%M", "-o", "peak", loshu, "scan", f"10.{ending}", keep=False)
        peak = int(Path("peak").read_text()) / 1024
        row(f"{what}; over a tenth; peak memory", f"{ten.median:.1f} s; {ten.over(one):.1f}×; {peak:.0f} MiB")


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    program = parser.parse_args().program
    for group in threads, formats, growth:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            group(program)


if __name__ == "__main__":
    main()
