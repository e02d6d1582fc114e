"""`compare` beside scikit-learn's three activations, and the cost of recording diagnostics."""

import json
import subprocess
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from common import SALTUS, measure, print_table, seconds
from sklearn.neural_network import MLPClassifier, MLPRegressor
from suite import preparation, tables


def training_seconds(*words: object) -> float:
    command = list(map(str, [SALTUS, "train", *words, "--recipe", "plain", "--json"]))
    return float(
        json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["seconds"]
    )


def main(folder: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    rows: list[list[object]] = [
        ["First 10,000 rows of", "compare, s", "scikit-learn, s", "Ratio", "Cost of recording"]
    ]
    for table in tables(folder):
        if len(table.y) < 10_000 or (names and table.name not in names):
            continue
        X, y = table.X[:10_000], table.y[:10_000]
        inputs = preparation().fit_transform(X)
        kind, targets = (
            (MLPRegressor, (y - y.mean()) / y.std()) if table.is_regression else (MLPClassifier, y)
        )
        networks = [kind(activation=name, random_state=0) for name in ["logistic", "tanh", "relu"]]
        theirs = sum(seconds(lambda n=n, x=inputs, t=targets: n.fit(x, t)) for n in networks)
        with tempfile.TemporaryDirectory() as scratch:
            pd.DataFrame(X).assign(target=y).to_csv(file := Path(scratch, "t.csv"), index=False)
            ours, _ = measure(SALTUS, "compare", file, "--target", "target")
            words = [file, "--target", "target", "-o", Path(scratch, "m")]
            pairs = [
                (training_seconds(*words), training_seconds(*words, "--report", Path(scratch, "r")))
                for _ in range(5)
            ]
        bare, recorded = map(min, zip(*pairs, strict=True))
        rows.append(
            [
                table.name,
                f"{ours:.1f}",
                f"{theirs:.1f}",
                f"{ours / theirs:.2f}",
                f"{recorded / bare - 1:+.1%}",
            ]
        )
    print_table(rows)
