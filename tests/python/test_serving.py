"""Distilled models, and prediction on a few rows of a frame."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import saltus


def shops(rng, rows):
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.integers(0, 9, rows)})
    X["shop"] = rng.choice([f"s{i}" for i in range(12)], rows)
    X["open"] = rng.random(rows) < 0.5
    X.loc[::7, "a"] = np.nan
    y = X.a.fillna(2) * X.b / 4 + X.shop.str[1:].astype(int) % 3 + X.open
    return X, y + rng.normal(size=rows) / 2


@pytest.mark.parametrize("task", ["number", "count", "binary", "multiclass"])
def test_a_distilled_model_is_one_network_like_its_teacher(rng, task):
    (X, y), (new, _) = shops(rng, 2000), shops(rng, 1000)
    teacher = {
        "number": lambda: saltus.Regressor(recipe="fast").fit(X, y),
        "count": lambda: saltus.Regressor(recipe="fast", exposure="b").fit(X, abs(y) * X.b),
        "binary": lambda: saltus.Classifier(recipe="fast").fit(X, y > 1),
        "multiclass": lambda: saltus.Classifier(recipe="fast").fit(X, np.digitize(y, [0, 2]) * 5),
    }[task]()
    student = teacher.distill(X, epochs=4)
    assert (student.inspect()["networks"], teacher.inspect()["networks"]) == (1, 4)
    outputs = [getattr(m, "predict_proba", m.predict)(new) for m in (student, teacher)]
    assert np.mean(abs(outputs[0] - outputs[1])) < 0.04 * np.std(outputs[1])
    assert (
        np.mean(np.isclose(student.predict(new), teacher.predict(new), rtol=0.1, atol=0.1)) > 0.95
    )


def test_distilling_passes_over_rows_of_bare_separators(cli, write, rng):
    x = rng.normal(size=(2, 100))
    cli.train(write(a=x[0], b=x[1], y=x[0] * x[1]), "--epochs", 1, recipe="plain")
    lines = Path("t.csv").read_text().splitlines()
    Path("gaps.csv").write_text("\n".join([*lines[:40], ",,", *lines[40:]]))
    predictions = []
    for name in ("t", "gaps"):
        cli.run("distill", "m.saltus", f"{name}.csv", "--epochs", 1, "-o", f"{name}.saltus")
        predictions.append(cli.run("predict", f"{name}.saltus", "t.csv").stdout)
    assert predictions[0] == predictions[1]


def test_a_distilled_model_of_30_columns_fits_in_100_kb(cli, write, rng):
    columns = {f"x{i}": rng.normal(size=9000).round(4) for i in range(30)}
    y = sum(columns[f"x{i}"] * columns[f"x{i + 1}"] for i in range(0, 24, 2))
    assert cli.train(write(**columns, y=y), "--epochs", 6, "--monotone", "x29=+")["derived"]
    cli.run(
        "distill", "m.saltus", write("rows.csv", **columns), "-o", "small.saltus", "--epochs", 1
    )
    note = cli.run("export", "small.saltus", "-o", "small.h").stdout
    assert int(re.search(r"needs ([\d,]+) bytes of flash", note)[1].replace(",", "")) < 100_000
    rows = pd.DataFrame(columns).iloc[[0] * 200].assign(x29=np.linspace(-3, 3, 200))
    assert np.diff(saltus.load("small.saltus").predict(rows)).min() > -1e-5


@pytest.mark.parametrize(
    "convert", [lambda X: X, pl.from_pandas, lambda X: X.astype({"shop": "category"})]
)
def test_one_row_of_a_frame_predicts_as_it_does_among_many(rng, convert):
    X, y = shops(rng, 600)
    X["code"] = rng.choice([101, 205, 307], 600)
    model = saltus.Classifier(recipe="fast", category="code").fit(X, y > 1)
    X = X[:40].assign(extra="unused").iloc[:, ::-1].copy()
    X.loc[1:4, "shop"] = [None, " S3 ", "elsewhere", ""]
    X.loc[5, "a"] = 1e6
    X = convert(X)
    with warnings.catch_warnings(action="ignore"):
        wanted = model.predict_proba(X)
    for row in range(40):
        with warnings.catch_warnings(record=True, action="always") as caught:
            np.testing.assert_allclose(
                model.predict_proba(X[row : row + 1])[0], wanted[row], atol=1e-6
            )
        assert len(caught) == (row in (3, 5))
    with pytest.raises(ValueError, match="no column 'b'"):
        model.predict(X[["a", "shop", "open", "code"]][:1])
