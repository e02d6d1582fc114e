import _thread
import datetime
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

import saltus

QUICK = {"recipe": "plain", "layers": 16, "learning_rate": 0.02, "epochs": 30}


@pytest.fixture
def X(rng):
    return rng.normal(size=(300, 3)).astype(np.float32).astype(np.float64)


@pytest.fixture
def columns(rng):
    def blanked(values):
        return [None if i % 17 == 3 else value for i, value in enumerate(values)]

    start = datetime.datetime(2024, 1, 1)
    return {
        "size": blanked(rng.normal(size=300).round(3).tolist()),
        "count": blanked(rng.integers(0, 9, 300).tolist()),
        "city": blanked(rng.choice(["Köln", "Rome", "007"], 300).tolist()),
        "flag": blanked((rng.random(300) < 0.5).tolist()),
        "when": blanked(
            [start + datetime.timedelta(hours=int(h)) for h in rng.integers(0, 9000, 300)]
        ),
    }


def test_every_training_flag_is_a_parameter(cli):
    training = cli.run("train", "--help").stdout.split("Most used:")[1].split("\nOptions:")[0]
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  --([\w-]+)", training, re.M)}
    parameters = {*saltus.Classifier().get_params(), *saltus.Regressor().get_params()}
    assert flags - parameters == {"target", "task", "sample_weight", "seed", "threads", "report"}


def test_arrays_of_any_type_and_order_give_one_model(X):
    wanted = saltus.Regressor(**QUICK).fit(X, X[:, 0]).predict(X)
    frozen = X.copy()
    frozen.flags.writeable = False
    for same in [
        X.astype(np.float32),
        np.asfortranarray(X),
        frozen,
        X[::-1].copy()[::-1],
        X.tolist(),
        X.astype(object),
        pd.DataFrame(X),
    ]:
        np.testing.assert_array_equal(
            saltus.Regressor(**QUICK).fit(same, X[:, 0]).predict(same), wanted
        )


def test_frames_and_files_give_one_model(cli, write, columns):
    y = np.where([city == "Rome" for city in columns["city"]], "yes", "no")
    words = ["--layers", 16, "--learning-rate", 0.02, "--epochs", 30]
    cli.train(write(**columns, y=y), *words, recipe="plain")
    wanted = cli.numbers("t.csv", column="p_yes")
    frame = pd.DataFrame(columns)
    zoned = frame.assign(when=frame.when.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    for same in [
        frame,
        frame.convert_dtypes(),
        frame.astype({"city": "category"}),
        zoned,
        pd.read_csv("t.csv", dtype=str).drop(columns="y"),
        pl.DataFrame(columns),
    ]:
        fitted = saltus.Classifier(**QUICK).fit(same, pd.Series(y, name="y"))
        np.testing.assert_array_equal(fitted.predict_proba(same)[:, 1], wanted)
        np.testing.assert_array_equal(saltus.load("m.saltus").predict_proba(same)[:, 1], wanted)
    fitted.save("m.saltus")
    np.testing.assert_array_equal(cli.numbers("t.csv", column="p_yes"), wanted)
    assert cli.json("evaluate", "m.saltus", "t.csv")["accuracy"] == fitted.score(frame, y) == 1


def test_columns_match_by_name_and_surprises_are_warnings(columns, X):
    frame = pd.DataFrame(columns)
    model = saltus.Regressor(**QUICK, missing=-999).fit(frame, X[:, 0])
    wanted = model.predict(frame)
    np.testing.assert_array_equal(model.predict(frame.iloc[:, ::-1].assign(extra=1)), wanted)
    np.testing.assert_array_equal(model.predict(frame.fillna({"size": -999})), wanted)
    with pytest.raises(ValueError, match="no column 'city'"):
        model.predict(frame.drop(columns="city"))
    with pytest.warns(UserWarning, match="'city' has 300 cells"):
        model.predict(frame.assign(city="Oslo"))


def test_row_numbers_are_ignored_in_a_frame_but_not_in_an_array(X):
    X[:, 1] = np.arange(300)
    assert saltus.Regressor(**QUICK).fit(X, X[:, 0]).summary_["ignored"] == {}
    with pytest.warns(UserWarning, match="'b' is ignored.*`number`"):
        saltus.Regressor(**QUICK).fit(pd.DataFrame(X, columns=list("abc")), X[:, 0])


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 1],
        [0, 2, 900],
        [False, True],
        ["10", "9", "Z"],
        ["NA", "да"],
        [1.0, 2.0],
        [1, 10**17 + 1],
    ],
)
def test_labels_come_back_as_they_went_in(X, labels, tmp_path):
    y = np.array(labels)[np.digitize(X[:, 0], [-0.4, 0.4][: len(labels) - 1])]
    model = saltus.Classifier(**QUICK).fit(X, y)
    assert (model.predict(X).dtype, model.classes_.tolist()) == (y.dtype, labels)
    np.testing.assert_array_equal(
        model.classes_[model.predict_proba(X).argmax(1)], model.predict(X)
    )
    model.save(tmp_path / "m")
    for twin in [model, saltus.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))]:
        assert np.mean(twin.predict(X) == y) > 0.95
        np.testing.assert_array_equal(twin.predict_proba(X), model.predict_proba(X))


def test_a_loaded_estimator_refits_to_the_same_model(X, tmp_path):
    model = saltus.Regressor(epochs=3, random_state=5).fit(X, X[:, 0])
    model.save(tmp_path / "m")
    np.testing.assert_array_equal(
        saltus.load(tmp_path / "m").fit(X, X[:, 0]).predict(X), model.predict(X)
    )


def test_missing_targets_are_left_out(X):
    y = pd.Series(np.where(X[:, 0] > 0, "a", "b")).mask(np.arange(300) < 7)
    with pytest.warns(UserWarning, match="left out 7 rows"):
        assert saltus.Classifier(**QUICK).fit(X, y).classes_.tolist() == ["a", "b"]


def test_own_validation_set_history_callback_and_hidden_layers(X):
    seen = []
    model = saltus.Regressor(recipe="plain", layers=[8, 5], scaling="none").fit(
        X[:200],
        X[:200, 0],
        X_val=X[200:],
        y_val=X[200:, 0],
        callback=lambda epoch: seen.append(epoch) or len(seen) < 4,
    )
    assert model.history_["validation_loss"] == [epoch["validation_loss"] for epoch in seen]
    assert model.history_["epoch"] == [1, 2, 3, 4]
    error = np.mean((model.predict(X[200:]) - X[200:, 0]) ** 2) / 2
    assert min(model.history_["validation_loss"]) == pytest.approx(error, rel=1e-4)
    assert (model.hidden(X, 0).shape, model.hidden(X).shape) == ((300, 8), (300, 5))
    with pytest.raises(ZeroDivisionError):
        model.fit(X, X[:, 0], callback=lambda _: 1 / 0)


def test_weights_move_the_decision(X, rng):
    y = X[:, 0] + rng.normal(size=300) > 0
    by_class = saltus.Classifier(**QUICK, class_weight={True: 9}).fit(X, y)
    by_row = saltus.Classifier(**QUICK).fit(X, y, sample_weight=np.where(y, 9, 1))
    np.testing.assert_array_equal(by_class.predict_proba(X), by_row.predict_proba(X))
    assert by_class.predict(X).mean() > 0.7
    with pytest.raises(ValueError, match="row 2: the weight"):
        by_row.fit(X, y, sample_weight=np.where(np.arange(300) == 1, -1, 1))


@pytest.mark.parametrize("model", [saltus.Classifier(), saltus.MLPClassifier()])
def test_partial_fit_with_a_declared_class_and_then_a_new_one(X, model):
    y = np.where(X[:, 0] > 0, "a", "b")
    for _ in range(50):
        model.partial_fit(X, y, classes=["a", "b", "c"])
    before = model.predict_proba(X)
    assert (before.shape, model.score(X, y) > 0.9) == ((300, 3), True)
    with pytest.raises(ValueError, match="'d'"):
        model.partial_fit(X[:2], ["a", "d"])
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_errors_are_pythons_own_and_name_keywords(X, tmp_path):
    with pytest.raises(ValueError, match="`learning_rate` must be above 0"):
        saltus.Regressor(learning_rate=-1).fit(X, X[:, 0])
    with pytest.raises(ValueError, match="`activation` takes one of identity"):
        saltus.Regressor(activation="swoosh").fit(X, X[:, 0])
    with pytest.raises(ValueError, match="diverged in epoch"):
        saltus.Regressor(
            recipe="plain", activation="identity", optimizer="sgd", learning_rate=1
        ).fit(X, X[:, 0])
    with pytest.raises(FileNotFoundError):
        saltus.load(tmp_path / "absent")
    assert np.float32(1e-38) / 4 > 0  # subnormal numbers still work here


def test_ctrl_c_from_another_thread_ends_a_fit(X):
    # The timer can only run if the fit has let go of the GIL.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        saltus.Regressor(epochs=10**9, patience=0, time_limit=100).fit(X, X[:, 0])


def test_threads_share_a_model(X):
    model = saltus.Regressor(**QUICK).fit(X, X[:, 0])
    with ThreadPoolExecutor(8) as pool:
        for answer in pool.map(model.predict, [X] * 32):
            np.testing.assert_array_equal(answer, model.predict(X))


def test_the_lab(X, tmp_path):
    y = X[:, 0] * X[:, 1] > 0
    ranking = saltus.compare(saltus.Classifier(layers=8, activation=["identity", "tanh"]), X, y)
    assert [one["activation"] for one in ranking["results"]] == ["tanh", "identity"]
    model = saltus.Classifier(**QUICK).fit(X, y)
    report = model.inspect(X, y)
    assert report["importance"][-1]["name"] == "column_3"
    assert "gradient" in repr(report)
    assert report._repr_html_().count("<") == 2  # all of the page is inside the frame's attribute
    report.save(tmp_path / "r.html")
    assert "Learning curve" in (tmp_path / "r.html").read_text()
    assert model.explain(X, -1)["output"] == model.predict_proba(X)[-1, 1]
    assert saltus.activations("relu", at=[-1, 2])["activations"][0]["values"] == [0, 2]
    with pytest.warns(UserWarning, match="no better"):
        saltus.Classifier(recipe="plain", layers=[], epochs=1).fit(X, y)


def test_export_and_import(X, tmp_path):
    model = saltus.Regressor(**QUICK).fit(X, X[:, 0])
    assert "flash" in model.export(tmp_path / "m.h")[0]
    model.export(tmp_path / "m.json")
    np.testing.assert_array_equal(
        saltus.import_json(tmp_path / "m.json").predict(X), model.predict(X)
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel", "regression"])
def test_a_few_rows_are_predicted_just_as_many_are(rng, task):
    X = rng.normal(size=(200, 4))
    X[:, 1], X[::7, 2], X[::5, 3] = 1, np.nan, -999
    y = {
        "binary": np.where(X[:, 0] > 0, "10", "9"),  # the library sorts these by value
        "multiclass": np.digitize(X[:, 0], [-1, 1]) * 3,
        "multilabel": np.c_[X[:, 0] > 0, X[:, 0] > 1],
        "regression": X[:, 0],
    }[task]
    kind = saltus.Regressor if task == "regression" else saltus.Classifier
    model = kind(members=2, epochs=3, missing=-999).fit(X, y)
    for method in [model.predict, getattr(model, "predict_proba", model.predict)]:
        for rows in [X, np.asfortranarray(X, np.float32)]:
            np.testing.assert_array_equal(method(rows[:9]), method(rows)[:9])
    with pytest.warns(UserWarning, match="far outside"):
        model.predict(X[:1] + 100)
    with pytest.raises(ValueError, match="holds infinity"):
        model.predict(X[:1] * np.inf)


@pytest.mark.parametrize("labels", [("false", "true"), ("-1", "+1"), ("01", "02")])
def test_a_loaded_model_pickles_however_its_labels_are_spelled(cli, write, x, labels):
    cli.train(write(x=x, y=np.where(x > 0, *labels)), "--epochs", 2)
    model = saltus.load("m.saltus")
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict(x[:, None]), model.predict(x[:, None]))
