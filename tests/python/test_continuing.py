"""partial_fit, and what a model remembers of how it was trained."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import saltus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"recipe": "plain", "layers": 16, "learning_rate": 0.02}


@pytest.fixture
def rows(rng):
    X = pd.DataFrame({"a": 1e4 * rng.normal(size=600), "kind": rng.choice(list("pqr"), 600)})
    return X, 500 + X.a / 100 + 100 * (X.kind == "q")


@pytest.mark.parametrize(
    "first",
    [
        lambda X, y: (X[:1], y[:1]),
        lambda X, y: (X[:200], 0 * y[:200]),
        lambda X, y: (X[:200].assign(a=np.nan), y[:200]),
        lambda X, y: (X[:200].assign(a=0.0), y[:200]),
        lambda X, y: (X[:200].assign(kind=None), y[:200]),
    ],
    ids=["one row", "constant target", "blank number", "constant number", "blank category"],
)
def test_later_chunks_are_learned_after_a_poor_first_one(rows, first):
    model = saltus.Regressor(**QUICK).partial_fit(*first(*rows))
    for _ in range(30):
        model.partial_fit(*rows)
    assert model.score(*rows) > 0.98


def test_rows_may_come_one_at_a_time(rows):
    (X, y), model = rows, saltus.Regressor(layers=16, learning_rate=0.01)
    for row in range(600):
        model.partial_fit(X[row : row + 1], y[row : row + 1])
    assert model.score(X, y) > 0.9


def test_without_its_first_chunks_a_model_learns_or_refuses(rows):
    X, y = rows
    model = pickle.loads(pickle.dumps(saltus.Regressor(**QUICK).partial_fit(X, 0 * y)))
    for _ in range(60):
        model.partial_fit(X, y)
    assert model.score(X, y) > 0.9
    model = pickle.loads(pickle.dumps(saltus.Regressor().partial_fit(X.assign(a=np.nan), y)))
    with pytest.raises(ValueError, match="'a' was blank in the first chunks"):
        model.partial_fit(X, y)


def test_weights_keep_their_ratio_between_chunks(rng):
    X, model = rng.normal(size=(128, 2)), saltus.Regressor(layers=[], learning_rate=0.01)
    model.partial_fit(X, np.tile([0.0, 10.0], 64), sample_weight=np.full(128, 50.0))
    for _ in range(300):
        model.partial_fit(X, np.zeros(128), sample_weight=np.full(128, 90.0))
        model.partial_fit(X, np.full(128, 10.0), sample_weight=np.full(128, 10.0))
    assert model.predict(X).mean() == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("kind", [saltus.Regressor, saltus.MLPRegressor])
def test_no_step_is_lost_between_threads(rng, kind):
    X = rng.normal(size=(2000, 3))
    options = {"random_state": 0, "shuffle": False}
    shared, serial = kind(**options), kind(**options)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: shared.partial_fit(X, X[:, 0]), range(16)))
    for _ in range(16):
        serial.partial_fit(X, X[:, 0])
    np.testing.assert_array_equal(shared.predict(X), serial.predict(X))


def test_a_loaded_model_has_the_options_that_were_given(cli, write, x, rng):
    write(x=x, code=rng.integers(0, 3, 400), secret=x, y=abs(x))
    words = ["--optimizer", "rmsprop", "--ignore", "secret", "--category", 2, "--epochs", 3]
    cli.train("t.csv", *words, recipe="fast")
    model, X = saltus.load("m.saltus"), pd.read_csv("t.csv", float_precision="round_trip")
    given = {name: value for name, value in model.get_params().items() if value is not None}
    assert given == {
        "recipe": "fast", "optimizer": "rmsprop", "epochs": 3, "ignore": ["secret"],
        "category": ["code"], "random_state": 0,
    }  # fmt: skip
    wanted, y = model.predict(X), X.pop("y")
    np.testing.assert_array_equal(model.fit(X, y).predict(X), wanted)
    np.testing.assert_array_equal(model.fit(X.drop(columns="secret"), y).predict(X), wanted)


def test_a_threshold_set_after_fitting_goes_everywhere(cli, x, rng):
    X, y = pd.DataFrame({"x": x}), x + rng.normal(size=400) > 0
    model = saltus.Classifier(**QUICK).fit(X, y).set_params(threshold=0.1)
    wanted = model.predict_proba(X)[:, 1] >= 0.1
    model.save("m.saltus")
    model.export("m.onnx")
    exported = onnxruntime.InferenceSession("m.onnx").run(["prediction"], {"x": x})[0]
    for predicted in [model.predict(X), saltus.load("m.saltus").predict(X), exported]:
        np.testing.assert_array_equal(predicted, wanted)
    assert model.explain(X)["threshold"] == 0.1
    assert '"threshold":0.1' in model.inspect(X, y).html
    assert sum(row[1] for row in model.inspect(X, y)["scores"]["confusion"]) == wanted.sum()
