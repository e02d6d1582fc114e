"""Paths and Arrow streams in place of arrays."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import saltus

SOURCES = {
    "csv": lambda _: "t.csv",
    "parquet": lambda _: "t.parquet",
    "file": lambda _: saltus.File("t.xlsx", sheet="second"),
    "dataset": lambda _: ds.dataset("t.parquet"),
    "query": lambda _: duckdb.sql("select * from 't.parquet'"),
    "reader": lambda frame: pa.table(frame).to_reader(50),
    "polars": lambda _: pl.read_parquet("t.parquet"),
    "pandas": lambda frame: frame,
}


@pytest.fixture
def frame(cli, rng):
    a = rng.normal(size=300).round(4)
    frame = pd.DataFrame({"a": a, "kind": rng.choice(["p", "q"], 300), "y": (a > 0) * 3})
    frame.to_csv("t.csv", index=False)
    frame.to_parquet("t.parquet")
    with pd.ExcelWriter("t.xlsx", engine="xlsxwriter") as book:
        frame[:5].to_excel(book, sheet_name="first", index=False)
        frame.to_excel(book, sheet_name="second", index=False)
    return frame


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("kind", [saltus.Classifier, saltus.Regressor])
def test_a_source_fits_and_predicts_as_a_frame_does(frame, source, kind):
    expected = kind(recipe="fast").fit(frame[["a", "kind"]], frame.y)
    model = kind(recipe="fast").fit(SOURCES[source](frame), "y")
    assert model.summary_["task"] == expected.summary_["task"]
    assert model.feature_names_in_.tolist() == ["a", "kind"]
    np.testing.assert_array_equal(model.predict(SOURCES[source](frame)), expected.predict(frame))


def test_validation_rows_and_several_targets_go_by_name_too(frame):
    frame[:40].to_parquet("val.parquet")
    model = saltus.Regressor(epochs=1).fit("t.csv", ("y", "a"), X_val="val.parquet")
    assert model.predict("t.csv").shape == (300, 2)
    assert model.summary_["validation"]["rows"] == 40


def test_errors_name_the_file_and_the_keyword(frame):
    with pytest.raises(ValueError, match="several sheets. Pass `sheet`"):
        saltus.Regressor().fit("t.xlsx", "y")
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        saltus.Regressor().fit("absent.csv", "y")
    with pytest.raises(ValueError, match="`memory` takes a size"):
        saltus.Regressor(memory="lots").fit("t.csv", "y")


def test_progress_is_shown_on_request(frame, capsys):
    saltus.Regressor(epochs=3).fit("t.csv", "y")
    assert capsys.readouterr().err == ""
    seen = []
    saltus.Regressor(epochs=3, verbose=True).fit("t.parquet", "y", callback=seen.append)
    shown = capsys.readouterr().err
    assert "reading row" in shown
    assert "epoch 3  loss" in shown
    assert len(seen) == 3
