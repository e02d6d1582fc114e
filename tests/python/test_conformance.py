import multiprocessing

import joblib
import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import saltus
from saltus._threads import thread_count

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def expected_failures(estimator):
    if isinstance(estimator, saltus.Classifier | saltus.Regressor):
        reason = (
            "Repeating a row changes the split, the scaling and the batches; a weight does not."
        )
        return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ["dense", "sparse"]}
    return {}


@parametrize_with_checks(
    [
        saltus.Classifier(),
        saltus.Regressor(),
        saltus.MLPClassifier(max_iter=100),
        saltus.MLPRegressor(max_iter=100),
    ],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture
def data(rng):
    X = rng.normal(size=(600, 3))
    return X, np.where(X[:, 0] * X[:, 1] > 0, "same", "opposite")


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (saltus.Classifier(recipe="plain"), "classifier__activation"),
        (saltus.MLPClassifier(random_state=0), "mlpclassifier__activation"),
    ],
)
def test_pipelines_searches_and_calibration(data, estimator, grid):
    pipeline = make_pipeline(StandardScaler(), estimator)
    search = GridSearchCV(pipeline, {grid: ["identity", "relu"]}, cv=2, n_jobs=2).fit(*data)
    assert search.best_params_ == {grid: "relu"}
    assert CalibratedClassifierCV(estimator, cv=2).fit(*data).score(*data) > 0.9


def probabilities(X, y):
    ours = saltus.Classifier(epochs=3, n_jobs=2), saltus.MLPClassifier(max_iter=3, random_state=0)
    return [estimator.fit(X, y).predict_proba(X) for estimator in ours]


def test_a_forked_child_gets_the_same_answers(data):
    here = probabilities(*data)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(probabilities, data).get(60), here)


def test_threads_keep_within_joblibs_limits(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert thread_count() == 0
    with joblib.parallel_config("loky", inner_max_num_threads=3):
        assert joblib.Parallel(2)([joblib.delayed(thread_count)()]) == [3]
    assert joblib.Parallel(2, backend="threading")([joblib.delayed(thread_count)()]) == [1]
