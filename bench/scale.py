"""How the default recipe's time and memory grow, from 100,000 rows of 50 columns to a million."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import SALTUS, measure, print_table


def main() -> None:
    rows: list[list[object]] = [["Rows", "Seconds", "Peak memory, MB", "Float32 data, MB"]]
    for count in [100_000, 1_000_000]:
        X = np.random.default_rng(0).standard_normal((count, 50), np.float32)
        frame = pl.DataFrame(X).with_columns(y=np.sin(X[:, 0]) + X[:, 1] * X[:, 2] > X[:, 3])
        with tempfile.TemporaryDirectory() as folder:
            frame.write_csv(file := Path(folder, "table.csv"))
            taken, memory = measure(SALTUS, "train", file, "--target", "y", "-o", Path(folder, "m"))
        rows.append([f"{count:,}", f"{taken:.1f}", f"{memory:.0f}", f"{X.nbytes / 1e6:.0f}"])
    print_table(rows)
