"""Arrays and frames enter as typed columns, and are matched by name."""

import datetime
import decimal
import pickle
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import saltus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"recipe": "plain", "layers": 16, "learning_rate": 0.02, "epochs": 30}
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


@pytest.fixture
def frame(rng):
    return pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))


@pytest.mark.parametrize("make", [*FRAMES, lambda c: pd.DataFrame(c, dtype=object)])
def test_a_model_from_a_decimal_comma_file_takes_numbers_as_they_are(cli, rng, make):
    x = rng.uniform(0, 5000, 400).round(2)
    pd.DataFrame({"x": x, "y": 2 * x}).to_csv("t.csv", sep=";", decimal=",", index=False)
    cli.train(
        "t.csv", "--missing", -999, "--decimal", ",", "--layers", "none", "--learning-rate", 0.05
    )
    predicted = saltus.load("m.saltus").predict(make({"x": [1.234, -999.0]}))
    np.testing.assert_allclose(predicted, [2.468, 2 * x.mean()], atol=100)


@pytest.mark.parametrize(
    ("labels", "marker"),
    [([0, 1], 0), ([0, 1, 2], 0), ([-1, 1], -1), (["x", "unknown"], "unknown")],
)
def test_a_missing_marker_removes_no_label(frame, labels, marker):
    y = np.array(labels)[np.digitize(frame.a, [-0.4, 0.4][: len(labels) - 1])]
    model = saltus.Classifier(**QUICK, missing=marker).fit(frame, y)
    assert (model.summary_["rows"], model.inspect(frame, y)["scores"]["rows"]) == (400, 400)
    assert model.score(frame, y) > 0.95


def test_in_a_file_a_marker_stays_a_label_only_if_it_is_a_class_code(cli, write, x):
    write(x=x, y=np.where(np.arange(400) < 10, -999, x > 0))
    summary = cli.train("t.csv", "--missing", "0,-999", "--epochs", 3)
    assert (summary["labels"], summary["rows_without_target"]) == (["0", "1"], 10)
    assert cli.json("evaluate", "m.saltus", "t.csv")["rows"] == 390


@pytest.mark.parametrize("make", [*FRAMES, lambda c: np.column_stack(list(c.values()))])
@pytest.mark.parametrize("marker", [-999.9, 99999999])
def test_a_marker_matches_in_the_columns_own_precision(x, make, marker):
    marked, blank = (np.where(x > 1, cell, x).astype("f") for cell in (marker, np.nan))
    model = saltus.Regressor(**QUICK, missing=marker).fit(make({"x": marked}), x)
    wanted = saltus.Regressor(**QUICK).fit(make({"x": blank}), x).predict(make({"x": blank}))
    np.testing.assert_array_equal(model.predict(make({"x": marked})), wanted)
    assert model.predict(make({"x": marked[x > 1][:1]})) == wanted[x > 1][0]


@pytest.mark.parametrize("make", FRAMES)
@pytest.mark.parametrize("first", [2**60, -(2**62), 2**63 + 5])
def test_64_bit_codes_are_exact(cli, write, rng, make, first):
    k = rng.integers(0, 6, 300)
    codes = np.array([first + int(i) for i in k], "u8" if first > 2**63 else "i8")
    model = saltus.Regressor(**QUICK).fit(make({"code": codes}), k)
    assert model.score(make({"code": codes}), k) > 0.99
    model.save("m.saltus")
    np.testing.assert_allclose(cli.numbers(write(code=codes)), k, atol=0.2)
    assert saltus.Regressor(**QUICK).fit(codes[:, None], k).score(codes[:, None], k) > 0.99


@pytest.mark.parametrize("series", [pd.Series, pl.Series, pa.array, list])
@pytest.mark.parametrize("origin", [datetime.timedelta(0), datetime.datetime(1970, 1, 1)])
def test_durations_and_dates_as_targets_are_seconds(frame, series, origin):
    seconds = 1000 + 100 * frame.a
    y = [None, *(origin + datetime.timedelta(seconds=s) for s in seconds[1:])]
    model = saltus.Regressor(**QUICK).fit(frame, series(y))
    assert model.summary_["rows_without_target"] == 1
    assert model.score(frame, seconds) > 0.99


def test_a_date_target_in_a_file_is_seconds(cli, write, x):
    days = (100 + 10 * x).round()
    cli.train(write(x=x, y=np.datetime64("1970-01-01") + days.astype("m8[D]")))
    np.testing.assert_allclose(cli.numbers("t.csv") / 86400, days, atol=2)


@pytest.mark.parametrize("series", [lambda v: pd.Series(pd.array(v)), pl.Series, pa.array])
@pytest.mark.parametrize(("labels", "kind"), [([False, True], "b"), ([2**60, 2**60 + 1], "i")])
def test_nullable_labels_have_the_plain_type(frame, series, labels, kind):
    y = [None, *(labels[int(a > 0)] for a in frame.a[1:])]
    model = saltus.Classifier(**QUICK).fit(frame, series(y))
    assert (model.classes_.tolist(), model.classes_.dtype.kind) == (labels, kind)
    assert np.mean(model.predict(frame)[1:] == y[1:]) > 0.95


def test_every_arrow_type_gives_the_model_of_the_same_values(rng):
    k, when = rng.integers(0, 100, 200), datetime.datetime(2024, 1, 1)
    values = {
        "number": [None if i % 9 == 0 else int(i) for i in k],
        "text": [None if i % 7 == 0 else f"a long category {i % 3}"[i % 2 * 10 :] for i in k],
        "day": [when + datetime.timedelta(days=int(i)) for i in k],
        "span": [datetime.timedelta(seconds=int(i)) for i in k],
    }
    model = saltus.Regressor(**QUICK).fit(pd.DataFrame(values), k)
    wanted, table = model.predict(pd.DataFrame(values)), pa.table(values)
    types = {
        "number": ["i1", "u1", "i2", "u2", "i4", "u4", "u8", "f4", pa.decimal128(24, 2)],
        "text": [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())],
        "day": [pa.date32(), pa.date64(), pa.timestamp("ns", "UTC"), pa.timestamp("s")],
        "span": [pa.duration("s"), pa.duration("ns")],
    }
    for name, kinds in types.items():
        for kind in kinds:
            column = table[name].cast(kind)
            other = table.set_column(list(values).index(name), name, column)
            chunked = pa.concat_tables([other[:13], other[13:]])
            np.testing.assert_array_equal(model.predict(chunked), wanted, str(kind))
    negative = pa.table({**values, "number": [decimal.Decimal("-1.25")] * 200})
    np.testing.assert_array_equal(
        model.predict(negative), model.predict(pd.DataFrame(values).assign(number=-1.25))
    )
    nested = table.append_column("list", pa.array([[1]] * 200))
    np.testing.assert_array_equal(model.predict(nested), wanted)
    with pytest.raises(ValueError, match="column 'list' is not of numbers.*`ignore`"):
        saltus.Regressor(**QUICK).fit(nested, k)


@pytest.mark.parametrize(
    "turn",
    [
        lambda f: dd.from_pandas(f, 2),
        lambda f: pl.from_pandas(f).lazy(),
        lambda f: f.to_records(index=False),
        pa.table,
    ],
)
def test_any_frame_with_names_is_matched_by_name(frame, turn):
    model = saltus.Regressor(**QUICK).fit(frame, frame.a)
    turned = turn(frame[["c", "a", "b"]])
    np.testing.assert_array_equal(model.predict(turned), model.predict(frame))
    again = saltus.Regressor(**QUICK).fit(turned, frame.a)
    np.testing.assert_array_equal(again.predict(frame), model.predict(frame))


@pytest.mark.parametrize("names", [["a", 1, 2], [0, 1, 2], [5, 3, 9]])
def test_integer_names_are_names(frame, names):
    X = frame.set_axis(names, axis=1)
    model = saltus.Regressor(**QUICK).fit(X, frame.a)
    np.testing.assert_array_equal(model.predict(X[names[::-1]]), model.predict(X))


def test_a_columns_name_is_not_respelled_as_an_option(frame):
    model = saltus.Regressor(**QUICK).fit(frame.rename(columns={"a": "x --seed"}), frame.a)
    with pytest.raises(ValueError, match="no column 'x --seed'"):
        model.predict(frame)


def test_estimators_pickled_by_an_earlier_release_predict_as_they_did():
    saved = Path(__file__).parent.parent / "saved"
    rows = pd.read_csv(saved / "rows.csv", comment="#", index_col="id")
    prices = rows.pop("price")
    for file in saved.glob("*.pickle"):
        for name, (model, wanted) in pickle.loads(file.read_bytes()).items():
            X = rows[model.feature_names_in_].fillna(0) if name == "mlp" else rows
            predict = getattr(model, "predict_proba", model.predict)
            np.testing.assert_allclose(predict(X), wanted, rtol=1e-4, atol=1e-6)
            if name == "partial":
                assert len(model.partial_fit(rows, prices).history_["epoch"]) == 2
