"""Training's time and memory as tables grow, and Parquet beside pyarrow."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from common import SALTUS, in_turn, measure, print_table

import saltus
from saltus import _core

COLUMNS = 30


def numbers(rows: int, seed: int) -> pl.DataFrame:
    """A smooth target with a noise of 0.5, sorted by that target."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    inner, outer = fixed.normal(size=(COLUMNS, 12)) / 4, fixed.normal(size=12)
    X = rng.standard_normal((rows, COLUMNS)).round(4)
    y = np.tanh(X @ inner) @ outer + X[:, 0] * X[:, 1] + rng.normal(0, 0.5, rows)
    return pl.DataFrame(X).with_columns(y=y.round(4)).sort("y")


def main(rows: str = "1000000", memory: str = "300MB") -> None:
    table: list[list[object]] = [["File", "`--memory`", "Seconds", "Peak memory, MB", "Test RMSE"]]
    frame, test = numbers(int(rows), 1), numbers(100_000, 2)
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(csv := Path(folder, "t.csv"))
        frame.write_parquet(parquet := Path(folder, "t.parquet"))
        del frame
        for file in (csv, parquet):
            for limit in ([], ["--memory", memory]):
                model = Path(folder, "m")
                taken, peak = measure(SALTUS, "train", file, "--target", "y", "-o", model, *limit)
                error = np.std(saltus.load(model).predict(test) - test["y"].to_numpy())
                given = memory if limit else ""
                table.append([file.suffix, given, f"{taken:.1f}", f"{peak:.0f}", f"{error:.4f}"])
        print_table(table)
        readers = {
            "saltus": lambda: _core.read(parquet, None, {}),
            "pyarrow": lambda: pq.read_table(parquet),
        }
        times = in_turn(readers, 7)
    print_table([["Reading Parquet", "Seconds"], *([k, f"{v:.3f}"] for k, v in times.items())])
