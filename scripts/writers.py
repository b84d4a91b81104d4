#!/usr/bin/env python3
"""Writes grids with other programs, and holds loshu's reading of each file against the writer's own.

usage: writers.py PROGRAM

A listing of order 1 with any values prints every cell that is not missing, so all cells are compared.
"""

import decimal
import io
import itertools
import subprocess
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import numpy.typing as npt
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import rasterio

Grid = npt.NDArray[Any]
# A cell is an integer, or None where it is missing.
Rows = list[list[int | None]]
# Writes a file, and returns the writer's own reading of it.
Writer = Callable[[Path], Rows]
Cases = Iterator[tuple[str, Writer]]

RANDOM = np.random.default_rng(1)
INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
FLOATS = ["float32", "float64"]


def cells(dtype: str, shape: tuple[int, int] = (70, 37), most: int = 2**40) -> Grid:
    if dtype.startswith("float"):
        least, greatest = -2000, 2000
    else:
        least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    return RANDOM.integers(max(least, -most), min(greatest, most), shape).astype(dtype)


def plain(rows: Iterable[Iterable[Any]]) -> Rows:
    return [[None if pd.isna(cell) else int(cell) for cell in row] for row in rows]


def table_of(grid: Grid, null_share: float = 0) -> pa.Table:
    columns = [pa.array(column, mask=RANDOM.random(len(column)) < null_share) for column in grid.T]
    return pa.table(columns, names=[f"c{index}" for index in range(len(columns))])


def rows_of(table: pa.Table) -> Rows:
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    if table.num_columns == 1 and pa.types.is_nested(table.schema[0].type):
        lists = [row for (row,) in rows]
        width = max(len(row or []) for row in lists)
        return plain(row or [None] * width for row in lists)
    return plain(rows)


def tables() -> Iterator[tuple[str, pa.Table]]:
    for dtype, null_share in itertools.product([*INTEGERS, *FLOATS, "float16"], [0, 0.1]):
        yield f"{dtype} {null_share}", table_of(cells(dtype), null_share)
    for most in 1, 2, 9, 30, 100, 128, 200:
        yield f"{most} values", table_of(cells("int64", (5000, 3), most) + most, 0.01 * (most % 2))
    # The dictionary outgrows a byte, and then its page, part of the way down.
    growing = cells("int64", (6000, 2), 4)
    growing[2500:] = cells("int64", (3500, 2))
    yield "growing", table_of(growing, 0.02)
    yield "booleans", table_of(cells("uint8") > 99, 0.1)
    yield "NaN", table_of(np.where(cells("uint8") > 9, cells("float64", most=5), np.nan))
    small = table_of(cells("int16"), 0.1)
    yield "mixed", pa.table({dtype: cells(dtype, (50, 1))[:, 0] for dtype in INTEGERS + FLOATS})
    yield "all null", small.append_column("nothing", pa.nulls(len(small)))
    for digits in 9, 18, 30:
        values = [decimal.Decimal(int(cell)) for cell in cells("int16")[0]]
        column = pa.array([*values, None], pa.decimal128(digits, 2))
        yield f"decimal {digits}", pa.table({"a": column, "b": column[::-1]})
    lists = [None, *cells("int16").tolist(), None, [None, *range(5, 77, 2)]]
    for kind in pa.list_(pa.int16()), pa.large_list(pa.float64()):
        yield str(kind), pa.table({"row": pa.array(lists, kind)})
    yield "fixed lists", pa.table({"row": pa.array(lists[1:-2], pa.list_(pa.int32(), 37))})


def with_pyarrow() -> Cases:
    def parquet(table: pa.Table, options: dict[str, Any], path: Path) -> Rows:
        pq.write_table(table, path, **options)
        return rows_of(pq.read_table(path))

    def feather(table: pa.Table, codec: str, path: Path) -> Rows:
        pyarrow.feather.write_feather(table, path, compression=codec, chunksize=29)
        return rows_of(pyarrow.feather.read_table(path))

    def stream(table: pa.Table, path: Path) -> Rows:
        with pa.ipc.new_stream(str(path), table.schema) as writer:
            writer.write_table(table, max_chunksize=41)
        return rows_of(pa.ipc.open_stream(str(path)).read_all())

    small_pages = {"data_page_size": 200, "write_batch_size": 99, "dictionary_pagesize_limit": 4000}
    settings: list[dict[str, Any]] = [
        {},
        {"compression": "gzip", "row_group_size": 13, "version": "1.0"},
        {"compression": "zstd", "data_page_version": "2.0", **small_pages},
        {"compression": "brotli", "use_dictionary": False, "store_decimal_as_integer": True},
        {"compression": "lz4", "write_page_checksum": True, **small_pages},
        {"compression": "none", "use_compliant_nested_type": False, "store_schema": False},
    ]
    for name, table in tables():
        for options in settings:
            yield f"{name} {options}.parquet", partial(parquet, table, options)
        for codec in "uncompressed", "lz4", "zstd":
            yield f"{name} {codec}.feather", partial(feather, table, codec)
        yield f"{name}.arrows", partial(stream, table)
    for dtype, encoding in ("int32", "DELTA_BINARY_PACKED"), ("float32", "BYTE_STREAM_SPLIT"):
        options = {"use_dictionary": False, "column_encoding": encoding}
        yield f"{encoding}.parquet", partial(parquet, table_of(cells(dtype), 0.1), options)


def with_polars() -> Cases:
    def write(table: pa.Table, kind: str, codec: str, path: Path) -> Rows:
        frame: Any = pl.from_arrow(table)
        getattr(frame, f"write_{kind}")(path, compression=codec)
        return rows_of(getattr(pl, f"read_{kind}")(path).to_arrow())

    ways = [("parquet", "zstd"), ("parquet", "snappy"), ("ipc", "lz4"), ("ipc_stream", "zstd")]
    for (name, table), (kind, codec) in itertools.product(tables(), ways):
        yield f"{name} {codec}.{kind}", partial(write, table, kind, codec)


def with_duckdb() -> Cases:
    def write(table: pa.Table, options: str, path: Path) -> Rows:
        database = duckdb.connect()
        database.register("grid", table)
        database.execute(f"COPY grid TO '{path}' (FORMAT parquet, {options})")
        return rows_of(pa.table(database.read_parquet(str(path))))

    settings = ["COMPRESSION snappy", "COMPRESSION zstd, PARQUET_VERSION v2, ROW_GROUP_SIZE 2048"]
    for (name, table), options in itertools.product(tables(), settings):
        if "float16" not in name:
            yield f"{name} {options}.parquet", partial(write, table, options)


def with_pandas() -> Cases:
    def parquet(frame: pd.DataFrame, path: Path) -> Rows:
        frame.to_parquet(path)
        return plain(pd.read_parquet(path).astype(object).to_numpy())

    def feather(frame: pd.DataFrame, path: Path) -> Rows:
        frame.to_feather(path)
        return plain(pd.read_feather(path).astype(object).to_numpy())

    def sheet(frame: pd.DataFrame, engine: str, path: Path) -> Rows:
        with path.open("wb") as file:
            frame.to_excel(file, engine=engine)
        return plain(pd.read_excel(path, engine=engine, index_col=0).to_numpy())

    frame = pd.DataFrame(cells("int16")).add_prefix("c")
    frames = {
        "plain": frame,
        "gaps": frame.mask(frame > 30000),
        "nullable": frame.astype("Int64").mask(frame > 30000),
        "categories": frame.astype("category"),
        "named rows": frame.rename(index="row {}".format),
        "dated rows": frame.set_axis(pd.date_range("2020-01-01", periods=len(frame))),
    }
    for name, each in frames.items():
        yield f"{name}.parquet", partial(parquet, each)
        yield f"{name}.feather", partial(feather, each)
        yield f"{name}.xlsx", partial(sheet, each, "openpyxl")
        yield f"{name}.ods", partial(sheet, each, "odf")
    yield "shuffled.parquet", partial(parquet, frame.sample(frac=1, random_state=1))
    yield "two levels.parquet", partial(parquet, frame.set_index(["c0", "c1"]))


def with_gdal() -> Cases:
    def write(grid: Grid, options: dict[str, Any], path: Path) -> Rows:
        shape = {"height": len(grid), "width": len(grid[0]), "count": 1, "dtype": grid.dtype}
        with rasterio.open(path, "w", **{"driver": "GTiff", **shape, **options}) as file:
            file.write(grid, 1)
        with rasterio.open(path) as file:
            return plain(file.read(1, masked=True).tolist())

    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 32}
    layouts: list[dict[str, Any]] = [{}, {"blockysize": 1}, tiles, {"endianness": "big", "bigtiff": "yes"}]
    codecs = ["none", "lzw", "deflate", "packbits", "zstd", "lzma"]
    for dtype, layout, codec in itertools.product(INTEGERS + FLOATS, layouts, codecs):
        grid = cells(dtype)
        predictors = [1, 2, 3] if dtype in FLOATS else [1, 2]
        for predictor in predictors if codec in ("lzw", "deflate", "zstd") else [1]:
            options = {"compress": codec, "predictor": predictor, "nodata": int(grid[3, 3]), **layout}
            yield f"{dtype} {options}.tif", partial(write, grid, options)
    sparse = cells("int16", (100, 90))
    sparse[:64, 16:48] = 0
    for nodata in 0, None:
        yield f"sparse {nodata}.tif", partial(write, sparse, {"sparse_ok": True, "nodata": nodata, **tiles})
    for bits, dtype in (1, "uint8"), (4, "uint8"), (12, "uint16"), (20, "uint32"), (16, "float32"):
        yield f"{bits} bits.tif", partial(write, cells(dtype, most=2**bits), {"nbits": bits})
    lowest = float(np.finfo("float32").min)
    for marker in lowest, np.nan:
        grid = np.where(cells("uint8") > 9, cells("float32"), marker).astype("float32")
        yield f"nodata {marker}.tif", partial(write, grid, {"nodata": marker})
    yield "white is zero.tif", partial(write, cells("uint8"), {"photometric": "miniswhite"})
    yield "overviews.tif", partial(write, cells("uint8", (300, 300)), {"driver": "COG", "blocksize": 128})


def with_numpy() -> Cases:
    def write(save: Callable[..., None], grid: Grid, path: Path) -> Rows:
        with path.open("wb") as file:
            save(file, grid)
        return plain(np.load(path)["arr_0"])

    def archive(method: int, grid: Grid, path: Path) -> Rows:
        with zipfile.ZipFile(path, "w", method) as file:
            file.writestr("folder/grid.csv", pd.DataFrame(grid).to_csv())
            file.writestr("__MACOSX/folder/._grid.csv", b"\0\5")
        text = zipfile.ZipFile(path).read("folder/grid.csv")
        return plain(pd.read_csv(io.BytesIO(text), index_col=0).to_numpy())

    for dtype, save in itertools.product(INTEGERS + FLOATS, [np.savez, np.savez_compressed]):
        yield f"{dtype} {save.__name__}.npz", partial(write, save, cells(dtype, (300, 90)).T)
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2:
        yield f"method {method}.zip", partial(archive, method, cells("int16"))


def disagreement(program: str, path: Path, rows: Rows) -> str | None:
    question = ["--order", "1", "--values", "any", "--list", "--format", "csv"]
    scan = subprocess.run([program, "scan", path, *question], capture_output=True, text=True, check=False)
    if scan.returncode != 0:
        return scan.stderr.strip()
    found = [line.split(",")[1:] for line in scan.stdout.splitlines()[1:]]
    wanted = [
        [str(top), str(left), "1", str(cell)]
        for top, row in enumerate(rows)
        for left, cell in enumerate(row)
        if cell is not None
    ]
    for ours, theirs in itertools.zip_longest(found, wanted):
        if ours != theirs:
            return f"row, column, order and cell are {ours}, not {theirs}"
    return None


def main() -> int:
    warnings.simplefilter("ignore")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for cases in with_pyarrow, with_polars, with_duckdb, with_pandas, with_gdal, with_numpy:
            count = 0
            for count, (name, write) in enumerate(cases(), 1):
                path = Path(folder) / f"{cases.__name__}-{count}"
                if fault := disagreement(sys.argv[1], path, write(path)):
                    print(f"{cases.__name__}: {name}: {fault}")
                    failures += 1
            print(f"{cases.__name__}: {count} files")
    print(f"{failures} disagree")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
