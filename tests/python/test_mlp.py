import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn.neural_network as theirs
from scipy import sparse

import saltus

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def X(rng):
    return rng.normal(size=(300, 7))


TARGETS = {
    "binary": lambda X: np.where(X[:, 0] > 0, "a", "b"),
    "multiclass": lambda X: X[:, :4].argmax(1),
    "multilabel": lambda X: (X[:, :3] > 0) * 1,
    "regression": lambda X: X[:, 0] * X[:, 1],
    "multioutput": lambda X: X[:, :2] ** 2,
    "poisson": lambda X: np.exp(X[:, :2]).round(),
}


def pair(task, **options):
    name = "MLPClassifier" if task in ("binary", "multiclass", "multilabel") else "MLPRegressor"
    options = {"hidden_layer_sizes": (9, 5), "max_iter": 5, "random_state": 3, **options}
    if task == "poisson":
        options["loss"] = "poisson"
    return getattr(saltus, name)(**options), getattr(theirs, name)(**options)


def assert_same(ours, reference, X, tolerance=1e-10):
    for a, b in zip(
        ours.coefs_ + ours.intercepts_, reference.coefs_ + reference.intercepts_, strict=True
    ):
        np.testing.assert_allclose(a, b, atol=tolerance)
    assert ours.loss_ == pytest.approx(reference.loss_, abs=tolerance)
    assert (ours.n_iter_, ours.t_) == (reference.n_iter_, reference.t_)
    method = "predict_proba" if hasattr(ours, "classes_") else "predict"
    np.testing.assert_allclose(
        getattr(ours, method)(X), getattr(reference, method)(X), atol=tolerance
    )
    assert {name for name in vars(reference) if name.endswith("_")} <= set(vars(ours))


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.1, "batch_size": 64},
        {"activation": "logistic", "early_stopping": True},
        {"solver": "sgd", "activation": "tanh", "learning_rate": "invscaling"},
        {"solver": "sgd", "nesterovs_momentum": False, "shuffle": False},
        {"solver": "sgd", "learning_rate": "adaptive", "tol": 1, "n_iter_no_change": 1},
        {"solver": "lbfgs", "activation": "tanh"},
    ],
)
def test_five_epochs_give_scikit_learns_weights(X, rng, task, options):
    for data, weights in [(X, None), (sparse.csc_array(X * (X > 0)), rng.uniform(size=300))]:
        ours, reference = (
            mlp.fit(data, TARGETS[task](X), weights) for mlp in pair(task, **options)
        )
        assert_same(ours, reference, data, 1e-8)


def test_warm_start_partial_fit_and_float32(X):
    y = TARGETS["multiclass"](X)
    assert_same(*(mlp.fit(X, y).fit(X, y) for mlp in pair("multiclass", warm_start=True)), X)
    assert_same(*(mlp.fit(X, y).partial_fit(X[:50], y[:50]) for mlp in pair("multiclass")), X)
    X = X.astype(np.float32)
    assert_same(*(mlp.fit(X, y) for mlp in pair("multiclass")), X, 1e-5)


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
def test_parameters_and_defaults_are_scikit_learns(name):
    ours, reference = (inspect.signature(getattr(m, name)).parameters for m in (saltus, theirs))
    shared = [(p.name, p.default, p.kind) for p in ours.values() if p.name in reference]
    assert shared == [(p.name, p.default, p.kind) for p in reference.values()]


@pytest.mark.parametrize("activation", ["prelu", "gelu", "sine"])
def test_added_activations_dropout_and_the_validation_curve(X, activation):
    options = {"dropout": 0.05, "early_stopping": True, "learning_rate_init": 0.02}
    mlp = saltus.MLPRegressor(activation=activation, random_state=0, **options).fit(X, abs(X[:, 0]))
    assert mlp.score(X, abs(X[:, 0])) > 0.8
    assert len(mlp.validation_loss_curve_) == mlp.n_iter_
    assert np.argmin(mlp.validation_loss_curve_) == np.argmax(mlp.validation_scores_)
    np.testing.assert_allclose(saltus.from_sklearn(mlp).predict(X), mlp.predict(X), atol=1e-4)


def test_class_weight_is_a_sample_weight_and_a_weightless_batch_is_harmless(X):
    y = np.arange(300) >= 200
    options = {"batch_size": 10, "shuffle": False, "max_iter": 3, "random_state": 0}
    by_class = saltus.MLPClassifier(class_weight={False: 0, True: 2}, **options).fit(X, y)
    assert_same(by_class, saltus.MLPClassifier(**options).fit(X, y, 2.0 * y), X)
    assert by_class.predict(X).mean() > 0.9


@pytest.mark.parametrize("task", TARGETS)
def test_from_sklearn(X, task, tmp_path):
    mlp = pair(task, activation="logistic")[1].fit(X, TARGETS[task](X))
    saltus.from_sklearn(mlp).save(tmp_path / "m")
    model = saltus.load(tmp_path / "m")
    if hasattr(mlp, "classes_"):
        np.testing.assert_array_equal(model.predict(X), mlp.predict(X))
        np.testing.assert_allclose(model.predict_proba(X), mlp.predict_proba(X), atol=1e-5)
    else:
        np.testing.assert_allclose(model.predict(X), mlp.predict(X), atol=1e-5)


SWAP = """
import sys, pytest, saltus, sklearn.neural_network as network
network.MLPClassifier, network.MLPRegressor = saltus.MLPClassifier, saltus.MLPRegressor
sys.exit(pytest.main(sys.argv[1:]))
"""


def test_scikit_learns_own_tests_pass_with_the_classes_swapped(tmp_path):
    file = Path(theirs.__file__).parent / "tests" / "test_mlp.py"
    # test_gradient calls a private method of scikit-learn's.
    words = [
        file,
        "-q",
        "-k",
        "not test_gradient",
        "-p",
        "no:cacheprovider",
        "-c",
        "/dev/null",
        "--rootdir",
        file.parent,
    ]
    environment = {"PYTHONPATH": str(Path(saltus.__file__).parent.parent)}
    result = subprocess.run(
        [sys.executable, "-c", SWAP, *words],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=environment,
    )
    assert result.returncode == 0, result.stdout
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) >= 53
