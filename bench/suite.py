"""A folder of shuffled tables, with a manifest.json that lists each one's name, file, target and
task."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


@dataclass
class Table:
    name: str
    is_regression: bool
    X: Any
    y: Any

    def splits(self) -> Iterator[tuple[Any, Any, Any, Any]]:
        """The last fifth is the test part; under 2,000 rows, each fifth is in turn."""
        fifths = np.arange(len(self.y)) * 5 // len(self.y)
        for fifth in range(5) if len(self.y) < 2000 else [4]:
            test = fifths == fifth
            yield self.X[~test], self.y[~test], self.X[test], self.y[test]


def tables(folder: str) -> Iterator[Table]:
    for entry in json.loads(Path(folder, "manifest.json").read_text()):
        X = pd.read_csv(Path(folder, entry["file"]))
        y = X.pop(entry["target"]).to_numpy()
        yield Table(entry["name"], entry["task"] == "regression", X, y)


def preparation() -> Any:
    """What scikit-learn's MLP needs before it: filling, scaling and one-hot categories."""
    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
